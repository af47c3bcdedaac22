"""Partitions against each other, and annotations against them."""

import numpy as np
from matplotlib.figure import Figure

from clustory.analysis.agreement import name_among
from clustory.analysis.numerics.labels import cross_table
from clustory.figures.cells import MAX_CELL_TEXTS, Side, add_grid
from clustory.figures.layout import add_footnote, add_heading, explain_empty_figure, usable_width
from clustory.figures.number_formats import score
from clustory.figures.palette import STRENGTH, Ramp
from clustory.figures.view import View
from clustory.records.associations import LEVEL
from clustory.wording import joined

MIN_CELL_WIDTH = 0.24  # in inches, with room for its number
MAX_COMPARED, MAX_LINKED_PARTITIONS = 14, 6
MAX_CROSSED_CLUSTERS = 60
UNIT = Ramp(STRENGTH, 0, 1)


def agreement(figure: Figure, view: View) -> None:
    """The adjusted Rand index between all partitions and categorical annotations.

    How alike each pair of groupings is: 1 if they are the same, and about 0 if they agree only by
    chance.

    Methods that see the same distances can agree on slices of one population, and groupings with
    different numbers of groups can't reach 1.
    """
    pairs = view.agreement.pairs
    compared = {name for pair in pairs for name in (pair.a, pair.b)}
    titles = {each.name: each.title for each in view.partitions if each.name in compared}
    every = [each.name for each in view.clusterings.partitions]
    annotations = [name_among(each.name, every) for each in view.shown_annotations]
    annotations = [name for name in annotations if name in compared]
    room, total = min(MAX_COMPARED, _columns_that_fit(figure)), len(titles) + len(annotations)
    names = [*[*titles][: max(room - len(annotations), room * 2 // 3)], *annotations][:room]
    place = {name: index for index, name in enumerate(names)}
    index = np.where(np.eye(len(names)), 1, np.nan)
    for pair in pairs:
        if pair.a in place and pair.b in place:
            a, b = place[pair.a], place[pair.b]
            index[a, b] = index[b, a] = pair.adjusted_rand
    side = Side([titles.get(name, name) for name in names])
    annotated = not set(names).issubset(titles)
    add_heading(figure, "Agreement between partitions" + " and annotations" * annotated)
    if not names:
        explain_empty_figure(figure, "There is nothing to compare.")
        return
    ramp = Ramp(STRENGTH, 0, 1, clipped=(True, False))
    texts = [list(map(score, row)) for row in index]
    add_grid(figure, index, ramp, "Adjusted Rand index", side, side, texts)
    if total > len(names):
        add_footnote(figure, f"{len(names)} of {total:,} are shown. All are in agreement.csv.")


def _columns_that_fit(figure: Figure) -> int:
    """Of a grid whose every cell has its number, beside the rows' names."""
    return max(int(0.62 * usable_width(figure) / MIN_CELL_WIDTH), 2)


def crosstab(figure: Figure, view: View) -> None:
    """The members that the k-means clusters share with those of the first tree's cut.

    How the members of each k-means cluster are shared among the tree's clusters. One dark cell in
    each row and column means that the two methods found the same groups.

    Cluster numbers only rank by size, so the same group can have different numbers in the two. One
    that matches a described cluster has that cluster's colour.
    """
    kmeans = view.main_kmeans
    cut = min(view.cuts_of(view.trees[0]), key=lambda each: abs(each.k - kmeans.k))
    counts = cross_table(kmeans.labels, cut.labels)
    shown = slice(MAX_CROSSED_CLUSTERS)
    # Each column goes under the row that holds most of it, so that agreement is a diagonal.
    order = np.argsort(counts[shown, shown].argmax(axis=0), kind="stable")
    shares = (counts / counts.sum(axis=1, keepdims=True))[shown, order]
    texts = [[f"{count:,}" if count else "" for count in row] for row in counts[shown, order]]
    down, across = view.colours_of(kmeans), view.colours_of(cut)
    rows = Side(down.names[shown], kmeans.title, down.colours[shown])
    columns = Side([across.names[n] for n in order], cut.title, [across.colours[n] for n in order])
    add_heading(figure, "k-means against the tree's cut")
    add_grid(figure, shares, UNIT, "Share of the row", rows, columns, texts)
    if max(kmeans.k, cut.k) > MAX_CROSSED_CLUSTERS:
        add_footnote(figure, f"The {MAX_CROSSED_CLUSTERS} largest clusters of each are shown.")


def associations(figure: Figure, view: View) -> None:
    """Each annotation's effect size against the partitions and the leading components.

    How much each annotation has to do with each partition and leading axis, from 0 (nothing) to 1
    (entirely). A strong link to something technical, such as a batch or a date, is a warning.

    A link is not a cause. In a large table even a trivial link has a small p, so go by the effect
    size.
    """
    found = {(each.annotation, each.target): each for each in view.associations.tests}
    add_heading(figure, "How closely each annotation follows the clusters and the leading axes")
    if not found:
        explain_empty_figure(
            figure,
            "No annotation could be tested: none puts the rows in groups or in order."
            if view.annotations.columns
            else "There are no annotations to test.",
        )
        return
    tested, tested_with = (dict.fromkeys(side) for side in zip(*found, strict=True))
    titles = {partition.name: partition.title for partition in view.partitions}
    every = [each.name for each in view.clusterings.partitions]
    axes = [name for name in tested_with if name not in every]
    room = _columns_that_fit(figure)
    shown = min(MAX_LINKED_PARTITIONS, max(room - len(axes), room // 2))
    targets = [*[name for name in titles if name in tested_with][:shown], *axes][:room]
    names = [each.name for each in view.ranked_annotations if each.name in tested]
    names = names[: MAX_CELL_TEXTS // len(targets)]
    cells = [[found.get((name, target)) for target in targets] for name in names]
    effects = np.array([[cell.effect if cell else np.nan for cell in row] for row in cells])
    texts = [
        [score(cell.effect) + "*" * (cell.p_adjusted < LEVEL) if cell else "" for cell in row]
        for row in cells
    ]
    columns = Side([titles.get(target, target) for target in targets])
    add_grid(figure, effects, UNIT, "Effect size", Side(names), columns, texts)
    rest = f"{len(names)} of {len(tested):,} annotations are shown." * (len(tested) > len(names))
    measures = sorted({cell.measure for row in cells for cell in row if cell})
    which = f"Each is the {joined(measures, 'or')}, as tables/associations.csv says."
    add_footnote(figure, which, f"* Adjusted p under {LEVEL}.", rest)
