"""The summary to hand on: a row for each cluster, on a slide. Lengths are in inches."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from clustory.analysis.assessment.marker_values import MarkerValues
from clustory.analysis.assessment.markers import ranked_rows
from clustory.analysis.numerics.matrices import blocks
from clustory.figures.fitting_text import shorten, width_of, wrap
from clustory.figures.layout import MARGIN
from clustory.figures.number_formats import estimate_text, number, p_equals, percent
from clustory.figures.palette import INK, MUTED
from clustory.figures.view import SHAKY, View
from clustory.records.associations import LEVEL
from clustory.records.outcomes import Estimates
from clustory.wording import counted

WIDTH, HEIGHT, EDGE, GAP = 10, 5.625, 0.4, 0.22
NAME_WIDTH, OUTCOME_STEP, MAX_TRAIT_STEP = 2.0, 1.4, 3.0
TOP, BOTTOM = 1.28, HEIGHT - 0.45  # of the rows
MAX_ROWS, MAX_OUTCOMES, MAX_TRAITS = 20, 2, 3
MIN_STACKED_HEIGHT, MAX_ROW_HEIGHT = 0.55, 2.0
BACKGROUND, TRACK = "#eff2f5", "#d5dbe1"


@dataclass(frozen=True)
class Fact:
    """One number of a cluster, beside that of all observations."""

    label: str
    text: str
    overall: str
    scale: tuple[float, float, float, float]  # the bar's start, the value, the overall one, the end


def summary(figure: Figure, view: View) -> None:
    """Each cluster's name, size, outcomes and leading markers, in the shape of a slide.

    Each row is a cluster, with the variables that set it apart best. Where it fits, a bar runs
    from the value in all observations, which is the dark tick, to the cluster's own.

    These are averages, and members differ. The clusters were made from the variables, so some
    difference in those is certain.
    """
    figure.set_size_inches(WIDTH, HEIGHT - MARGIN)  # `draw` adds the margin
    ax = figure.add_axes(
        (0, 0, 1, 1), xlim=(0, WIDTH), ylim=(HEIGHT - MARGIN, 0), xticks=[], yticks=[]
    )
    ax.set_axis_off()
    shown, outcomes = min(view.selected.k, MAX_ROWS), view.leading_outcomes[:MAX_OUTCOMES]
    traits = _traits(view, shown, MAX_TRAITS - (len(outcomes) > 1))
    facts = [fact for some in traits for fact in some]
    starts = [EDGE + 0.17 + NAME_WIDTH + GAP + n * OUTCOME_STEP for n in range(len(outcomes) + 1)]
    step = min((WIDTH - EDGE + GAP / 2 - starts[-1]) / max(1, *map(len, traits)), MAX_TRAIT_STEP)
    sheet = _Sheet(ax, min((BOTTOM - TOP) / shown, MAX_ROW_HEIGHT))
    sheet.make_room_for(facts, step - 0.8 * GAP)
    _write_frame(sheet, view, shown, facts)
    for start, found in zip(starts, outcomes, strict=False):
        overall = f"overall {estimate_text(found, found.estimate[-1])}"
        overall += f", {p_equals(found.p)}" * bool(found.p >= LEVEL)
        sheet.write(start, TOP - 0.09, overall, 7, MUTED)
        title = _lines(found.title, OUTCOME_STEP - GAP / 2, 8.5, 2)
        sheet.write(start, TOP - 0.23 - 0.07 * title.count("\n"), title, 8.5, bold=True)
    heading = "What sets it apart" * bool(facts)
    sheet.write(starts[-1], TOP - (0.23 if outcomes else 0.12), heading, 8.5, bold=True)

    sizes, is_shaky = view.description.shapes.size, view.jaccard_of(view.selected).round(2) < SHAKY
    for row, name in enumerate(view.clusters.names[:shown]):
        name = f"Cluster {name}" if name.isdecimal() and not view.clusterings.annotation else name
        size = f"{sizes[row]:,} ({percent(sizes[row] / sizes.sum())})"
        sheet.start_row(row, view.clusters.colours[row])
        sheet.write_name(name, size, "shaky" * bool(is_shaky[row]))
        for start, found in zip(starts, outcomes, strict=False):
            sheet.write_outcome(start, OUTCOME_STEP - GAP, _outcome(found, row))
        for place, fact in enumerate(traits[row]):
            sheet.write_trait(starts[-1] + place * step, step - GAP, fact)
        if facts and not traits[row]:
            nothing = "No single variable is specific to it"
            sheet.write(starts[-1], sheet.middle, nothing, sheet.small, MUTED)
    ax.add_collection(PolyCollection(sheet.boxes, facecolors=sheet.fills, linewidths=0), False)


def _write_frame(sheet: "_Sheet", view: View, shown: int, facts: list[Fact]) -> None:
    verdict, column = view.verdict.verdict, view.clusterings.annotation
    groups = counted(view.selected.k, "group" if column else "cluster")
    title = f"{groups} among {counted(len(view.prepared.ids), 'observation')}"
    sheet.write(EDGE, 0.42, title, 19, bold=True)
    about = f"The groups are those of {shorten(column, 3, 9)}. " if column else ""
    sheet.write(EDGE, 0.71, f"{about}The test for groups in these data: {verdict}.", 9, MUTED)
    remarks = [
        "A tick marks the overall value."
        if sheet.is_stacked
        else "Overall values follow in brackets.",
        f"Numbers are means {view.marker_units}." * any("%" not in each.text for each in facts),
        "† Median." * any(each.label.endswith("†") for each in facts),
        "“in 50%”: detected in half." * any(each.text.startswith("in") for each in facts),
        view.clusters_left_out(shown),
    ]
    sheet.write(EDGE, HEIGHT - 0.27, " ".join(filter(None, remarks)), 7, MUTED)


def _outcome(found: Estimates, cluster: int) -> Fact:
    value, overall = found.estimate[cluster], found.estimate[-1]
    low, high = np.fmin.reduce(found.estimate), np.fmax.reduce(found.estimate)
    return Fact("", estimate_text(found, value), "", (min(low, 0), value, overall, high))


def _traits(view: View, clusters: int, most: int) -> list[list[Fact]]:
    """Each cluster's leading markers: as a share, or as a mean or median in the markers' units."""
    found = view.description.profiles
    leading = [found.leading(cluster, most) for cluster in range(clusters)]
    wanted = sorted({each for some in leading for each in some})
    amounts = MarkerValues(view.table, view.prepared)
    rows = ranked_rows(amounts, np.ones(len(view.prepared.ids), int))
    weights = found.known / found.known.sum(axis=0).clip(1)
    whole = {}  # by variable: whether it is a flag, and three quantiles
    for some in blocks(len(wanted), len(rows)):
        columns = amounts.values(np.array(wanted[some]), rows).T
        for each, column in zip(wanted[some], columns, strict=True):
            known = column[np.isfinite(column)]
            whole[each] = np.isin(known, [0, 1]).all(), *np.quantile(known, [0.05, 0.5, 0.95])

    def trait(cluster: int, variable: int) -> Fact:
        name, (is_flag, low, median, high) = found.variables[variable], whole[variable]
        mean, share = np.nansum(
            weights[:, variable] * [found.mean[:, variable], found.detected[:, variable]], axis=1
        )
        if is_flag or (found.units[variable] and not median):  # most have none of it
            name = name.replace("=", ": ", 1) if found.one_hot[variable] else name
            own, overall = found.detected[cluster, variable], share
            return Fact(
                name, "in " * (not is_flag) + percent(own), percent(overall), (0, own, overall, 1)
            )
        is_skewed = found.skewed[variable]
        averages = (found.median if is_skewed else found.mean)[:, variable]
        own, overall = averages[cluster], float(median if is_skewed else mean)
        scale = np.nanmin([low, *averages]), own, overall, np.nanmax([high, *averages])
        return Fact(name + " †" * bool(is_skewed), *_told_apart(own, overall), scale)

    return [[trait(cluster, each) for each in some] for cluster, some in enumerate(leading)]


def _told_apart(own: float, overall: float) -> tuple[str, str]:
    """With more digits if three would make them look the same."""
    texts = ((number(own, digits), number(overall, digits)) for digits in range(3, 12))
    return next((pair for pair in texts if pair[0] != pair[1]), (number(own), number(overall)))


class _Sheet:
    """Writes rows of one height. A tall one stacks a fact's label, numbers and bar."""

    def __init__(self, ax: Axes, height: float) -> None:
        self.ax, self.height, self.is_stacked = ax, height, height >= MIN_STACKED_HEIGHT
        self.small = min(6 + 5 * height, 8 + 1.3 * height)  # sizes of text, in points
        self.large = min(8 + 9 * height, 24) if self.is_stacked else self.small
        self.middle, self.colour = 0.0, INK  # of the present row
        self.boxes: list[list[tuple[float, float]]] = []
        self.fills: list[str] = []

    def make_room_for(self, facts: list[Fact], width: float) -> None:
        """Shrink the large numbers until each fits beside its overall value."""
        for fact in facts if self.is_stacked else []:
            room = width - width_of(f"  overall {fact.overall}", self.small - 1)
            self.large = max(min(self.large, room / width_of(fact.text, 1, bold=True)), 6)

    def write(
        self, x: float, y: float, text: str, size: float, colour: str = INK, bold: bool = False
    ) -> float:
        """Text whose capitals are centred on y. Returns where it ends."""
        weight = "bold" if bold else "normal"
        if text:
            drop = (0.36 + 0.6 * text.count("\n")) * size / 72
            self.ax.text(x, y + drop, text, size=size, color=colour, weight=weight, linespacing=1.2)
        return x + width_of(text, size, bold)

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        """A rectangle from x, centred on y."""
        top, bottom = y - height / 2, y + height / 2
        self.boxes.append([(x, top), (x + width, top), (x + width, bottom), (x, bottom)])
        self.fills.append(colour)

    def start_row(self, row: int, colour: str) -> None:
        """Draw its band. What follows is written in it."""
        self.middle, self.colour = TOP + (row + 0.5) * self.height, colour
        height = self.height - min(0.1, 0.1 * self.height)
        self.box(EDGE, self.middle, WIDTH - 2 * EDGE, height, BACKGROUND)
        self.box(EDGE, self.middle, 0.07, height, colour)

    def write_name(self, name: str, size: str, remark: str) -> None:
        """The cluster's name, with its size below or beside it."""
        x, y, points = EDGE + 0.17, self.middle, self.small + 3 * self.is_stacked
        if self.is_stacked:
            name = _lines(name, NAME_WIDTH, points, max(1, int(self.height / 0.36)))
            self.write(x, y - 0.011 * self.small, name, points, bold=True)
            y += (0.6 * name.count("\n") + 0.75) * points / 72
            self.write(x, y, f"{size}  {remark}", self.small, MUTED)
        else:
            size = f"{remark}  {size}".strip()
            room = NAME_WIDTH - width_of(size, self.small)
            self.write(x, y, _lines(name, room - 0.05, points, self.lines), points, bold=True)
            self.write(x + room, y, size, self.small, MUTED)

    @property
    def lines(self) -> int:
        """How many a name or a label may take."""
        return 2 if self.height > (0.9 if self.is_stacked else 0.31) else 1

    def write_outcome(self, x: float, width: float, fact: Fact) -> None:
        """Its number and its bar."""
        if self.is_stacked:
            self.write_trait(x, width, fact)
        else:
            self.write(x, self.middle, fact.text, self.small, bold=True)
            self.draw_bar(x + 0.45 * width, self.middle, 0.55 * width, 0.06, fact)

    def write_trait(self, x: float, width: float, fact: Fact) -> None:
        """In a low row, an arrow takes the place of the bar."""
        y, unit = self.middle, self.large / 72
        if self.is_stacked:
            label = _lines(fact.label, width, self.small, self.lines, bold=False)
            lift = 0.55 * unit + (0.6 + 0.6 * label.count("\n")) * self.small / 72
            self.write(x, y - lift, label, self.small)
            text = shorten(fact.text, width + GAP / 2, self.large, bold=True)
            end = self.write(x, y + 0.02, text, self.large, bold=True) + 0.06
            baseline = y + 0.02 + (self.large - self.small + 1) / 200
            overall = f"overall {fact.overall}" * bool(fact.overall)
            self.write(end, baseline, overall, self.small - 1, MUTED)
            self.draw_bar(x, y + 0.03 + 0.8 * unit, width, 0.25 * unit, fact)
        else:
            tip = 0.035 * np.sign(fact.scale[1] - fact.scale[2])
            self.boxes.append([(x, y + tip), (x + 0.08, y + tip), (x + 0.04, y - tip)])
            self.fills.append(self.colour)
            room = width - 0.12 - width_of(f"{fact.text} ({fact.overall})", self.small)
            label = _lines(fact.label, room, self.small, self.lines, bold=False)
            end = self.write(x + 0.12, y, label, self.small)
            end = self.write(end + 0.05, y, fact.text, self.small, bold=True)
            self.write(end + 0.04, y, f"({fact.overall})", self.small, MUTED)

    def draw_bar(self, x: float, y: float, width: float, height: float, fact: Fact) -> None:
        """From the overall value to the cluster's own, on a track."""
        low, *values, high = fact.scale
        if high > low and np.isfinite(values).all():
            own, overall = (x + width * (value - low) / (high - low) for value in values)
            self.box(x, y, width, height, TRACK)
            self.box(overall, y, own - overall, height, self.colour)
            self.box(overall - 0.007, y, 0.014, 1.9 * height, INK)


def _lines(text: str, width: float, size: float, most: int, bold: bool = True) -> str:
    """Wrapped to at most so many lines, the last of which is shortened if need be."""
    lines = wrap(text, width, size, bold).split("\n")
    lines[most - 1 :] = [" ".join(lines[most - 1 :])] if len(lines) >= most else []
    return "\n".join(shorten(line, width, size, bold) for line in lines)
