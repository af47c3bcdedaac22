"""Whether the observations are a frame's rows or its columns."""

import numpy as np

from clustory.reading.columns import blocks, vocabulary
from clustory.reading.columns.ids import label_column, short_forms
from clustory.reading.columns.names import Names
from clustory.reading.layout.frame import Column, Frame
from clustory.records.base import Choice
from clustory.settings import Reading

MIN_SAMPLES = 3
MIN_UNNAMED_FEATURES = 50
MIN_AGREEMENT = 0.7  # samples of one experiment rank its features much alike
NOT_GROUPS = {"", "unit", "units", "panel", "category", "method", "description"}


def choose_orientation(frame: Frame, settings: Reading, sample_ids: set[str]) -> Choice:
    """Rows, unless there is a reason for columns. `sample_ids` are those of the sample sheet."""

    def choice(value: str, reason: str) -> Choice:
        return Choice("observations", value, reason)

    if frame.pivoted_into is not None:
        return choice("rows", "the pivoted table has a row for each")
    names = Names(frame.names)
    if any(map(names.matching, [*settings.categorical, *settings.ordinal])):
        return choice("rows", "the settings name columns as variables")
    label = label_column(frame, None)
    samples = [c for c in frame.columns if c is not label and blocks.could_be_sample(c)]
    if sample_ids:
        labels = [c for c in frame.columns[:10] if c is label or len(c.words) > c.count]
        in_rows = max((_share_named(c.texts.to_pylist(), sample_ids) for c in labels), default=0)
        in_columns = _share_named([column.name for column in samples], sample_ids)
        if max(in_rows, in_columns) >= 0.5:
            side = "columns" if in_columns > in_rows else "rows"
            return choice(side, f"the sample sheet names the {side}")
    if frame.export:
        side = frame.export.observations
        return choice(side, f"the table is laid out as {frame.export.tool} writes it")
    if (
        len(samples) >= MIN_SAMPLES
        and frame.has_header
        and (reason := _why_columns(frame, label, samples))
    ):
        return choice("columns", reason)
    return choice("rows", "nothing marks the columns as samples")


def _share_named(names: list[str], sample_ids: set[str]) -> float:
    if not names or len(names) > 2 * len(sample_ids):
        return 0
    return max(len(sample_ids.intersection(form)) for form in [names, *short_forms(names)]) / len(
        names
    )


def _why_columns(frame: Frame, label: Column | None, samples: list[Column]) -> str | None:
    names = [column.name for column in samples]
    head = label.title if label else ""
    labels = label.texts.slice(0, 100_000).to_pylist() if label else []
    # Samples share one unit, where variables such as length and GC content do not.
    if vocabulary.look_like_features(names) or not blocks.are_alike(samples):
        return None
    if not vocabulary.look_like_samples(labels) and (groups := _row_of_groups(frame, names)):
        return f"the row {groups} puts the columns into groups"
    # "Sample" may head the ids below it, or label the header row itself.
    stems, like_samples = set(map(vocabulary.stem, names)), vocabulary.look_like_samples(names)
    in_groups = len(stems) > 1 and like_samples
    if vocabulary.OBSERVATION_LIST.fullmatch(head) and not (
        head.casefold() == "sample" and in_groups
    ):
        return None
    names_each_row = label is not None and label.distinct * 2 > len(frame.lines)
    if label and names_each_row:
        if vocabulary.VARIABLE_LIST.fullmatch(head) and not vocabulary.look_like_samples(labels):
            return f"the rows are named by {head}"
        if vocabulary.look_like_features(labels):
            return "the rows are named like genes or other features"
        if vocabulary.SPECIES.fullmatch(head) and vocabulary.look_like_sites(names):
            return "the rows are species, and the columns sites"
        is_time = vocabulary.TIME_AXIS.fullmatch(head) and vocabulary.look_like_wells(names)
        if blocks.is_axis(label) and (vocabulary.SPECTRAL_AXIS.fullmatch(head) or is_time):
            return f"{head} is an axis, along which each column was measured"
    if vocabulary.look_like_samples(labels):
        return None
    if blocks.positions(frame):
        return "the rows are places in a genome"
    if len(blocks.statistics(frame.names)) >= 2:
        return "each row has the statistics of a test across the columns"
    # A short table that names no rows lists no features, and wt1, wt2, ... alone are weights.
    could_list_features = len(frame.lines) >= MIN_UNNAMED_FEATURES or names_each_row
    if like_samples and could_list_features and stems != {"wt"}:
        return "the columns are named like samples"
    is_tall = len(frame.lines) >= max(MIN_UNNAMED_FEATURES, 5 * len(samples))
    could_be = is_tall and vocabulary.look_like_replicates(names) and blocks.span_decades(samples)
    if could_be and np.median(blocks.agreement(samples)) > MIN_AGREEMENT:
        return "the columns are named like replicates, and rank the rows alike"
    return None


def _row_of_groups(frame: Frame, names: list[str]) -> str | None:
    for caption in frame.captions:
        levels = {caption.cells[name] for name in names} - {""}
        is_named = vocabulary.GROUP_ROW.fullmatch(caption.label)
        could_be = not caption.is_above and caption.label.casefold() not in NOT_GROUPS
        is_short = all(level.count(" ") < 3 for level in levels)
        if (is_named or could_be) and is_short and 1 < len(levels) <= max(2, len(names) / 2):
            return caption.label
    return None
