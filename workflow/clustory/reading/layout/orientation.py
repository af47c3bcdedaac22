"""Whether the observations are a frame's rows or its columns."""

import re
from collections import Counter

import numpy as np

from clustory.analysis.prepare.audit import look_like_genes
from clustory.reading.columns import blocks, measures
from clustory.reading.columns.ids import is_counter, is_row_names, short_forms
from clustory.reading.columns.labels import genome_places, is_axis
from clustory.reading.columns.names import Names, stem
from clustory.reading.columns.strays import has_strays, is_numeric
from clustory.reading.layout.captions import annotation_rows
from clustory.reading.layout.frame import Column, Frame
from clustory.reading.vocabulary import among, are_mostly, first_fitting, is_a
from clustory.records.base import Choice, Floats
from clustory.settings import Reading

MIN_UNNAMED_FEATURES, MIN_SPECTRUM = 50, 30
MAX_AXIS = 30_000  # larger numbers are rather dates
SYMBOL = re.compile(r"[A-Z][A-Za-z]{1,6}\d{1,2}([A-Za-z]\d?)?")
UNIPROT = re.compile(r"([OPQ]\d[A-Z\d]{3}|[A-NR-Z]\d[A-Z][A-Z\d]{2})\d")


def choose_orientation(frame: Frame, settings: Reading, sample_ids: set[str]) -> Choice:
    """Rows, unless there is a reason for columns. `sample_ids` are those of the sample sheet."""

    def choice(value: str, reason: str) -> Choice:
        return Choice("observations", value, reason)

    if frame.pivoted_into is not None:
        return choice("rows", "the pivoted table has a row for each")
    named = [*settings.categorical, *settings.ordinal]
    if named and any(map(Names(frame.names).matching, named)):
        return choice("rows", "the settings name columns as variables")
    label = label_column(frame)
    samples = possible_samples(frame, label)
    if sample_ids:
        labels = [c for c in frame.columns[:10] if c is label or c.is_text]
        in_rows = max((_share_named(c.texts.to_pylist(), sample_ids) for c in labels), default=0)
        in_columns = _share_named([column.name for column in samples], sample_ids)
        if max(in_rows, in_columns) >= 0.5:
            side = "columns" if in_columns > in_rows else "rows"
            return choice(side, f"the sample sheet names the {side}")
    if frame.export:
        side = frame.export.observations
        return choice(side, f"the table is laid out as {frame.export.tool} writes it")
    is_possible = len(samples) >= measures.MIN_SAMPLES and frame.has_header
    if is_possible and (reason := _why_columns(frame, label, samples)):
        return choice("columns", reason)
    return choice("rows", "nothing marks the columns as samples")


def label_column(frame: Frame) -> Column | None:
    """The column that would name the variables if the rows are those. Its cells may repeat."""
    if frame.export and (declared := first_fitting(frame.export.id, frame.names)):
        return frame[declared]
    texts = [column for column in frame.columns if column.is_text and not has_strays(column)]
    varied = [column for column in texts if not column.recurs]
    first = frame.own[0]
    for column in [] if varied else [*frame.own[:3], frame.own[-1]]:
        if is_a(column.title, "spectral_axis") and is_axis(column):
            return column
    if is_counter(first, frame) and not is_a(first.title, "time_axis"):
        return next(iter(varied or texts), first)
    named = is_a(first.title, "id", "variable_list")
    if named or is_row_names(first, frame) or (is_axis(first) and not varied):
        return first
    return next(iter(varied or texts), None if first is frame.columns[0] else frame.columns[0])


def possible_samples(frame: Frame, label: Column | None) -> list[Column]:
    """The columns of numbers that are not named as something about each row."""
    names = [frame.own[place].name for place in blocks.spaced(len(frame.own))]
    described = set(among(names, "feature_property", "feature_size", "test_statistic"))
    numeric = (c for c in frame.own if is_numeric(c) and c is not label and not c.is_label)
    return [column for column in numeric if column.name not in described]


def look_like_features(names: list[str]) -> bool:
    """Whether these are ids of genes, proteins, metabolites, peaks or taxa."""
    some = names[:: max(1, len(names) // 500)]
    proteins = [name for name in some if UNIPROT.match(name)]
    # Patients may be P10001, P10002..., but their ids all start alike.
    if len(proteins) * 2 > len(some) and len({name[:2] for name in proteins}) > 3:
        return True
    # Symbols such as TP53 have many different stems, and the ids of samples have few.
    symbols = {stem(name) for name in some if SYMBOL.fullmatch(name)}
    return (
        len(symbols) >= max(10, len(some) / 3)
        or look_like_genes(names)
        or are_mostly(some, "feature")
    )


def _share_named(names: list[str], sample_ids: set[str]) -> float:
    if not names or len(names) > 2 * len(sample_ids):
        return 0
    shared = max(len(sample_ids.intersection(form)) for form in [names, *short_forms(names)])
    return shared / len(names)


def _why_columns(frame: Frame, label: Column | None, samples: list[Column]) -> str | None:
    if look_like_features([column.name for column in samples]):
        return None
    measure = measures.find_measure(samples)
    samples = list(measure.columns.values()) if measure else samples
    samples = [samples[place] for place in blocks.spaced(len(samples))]
    names, values = [column.name for column in samples], blocks.sample_of(samples)
    # Samples share one unit, where variables such as length and GC content do not.
    if not blocks.are_alike(values):
        return None
    head = label.title if label else ""
    labels = label.texts.slice(0, 100_000).to_pylist() if label else []
    rows_are_samples, like_samples = are_mostly(labels, "sample"), are_mostly(names, "sample")
    if not rows_are_samples and (groups := _row_of_groups(frame, samples)):
        return f"the row {groups} puts the columns into groups"
    # "Sample" may head the ids below it, or label the header row itself.
    stems = set(map(stem, names))
    labels_header = head.casefold() == "sample" and len(stems) > 1 and like_samples
    if is_a(head, "observation_list") and not labels_header:
        return None
    names_each_row = label is not None and not label.recurs
    if label and names_each_row:
        if is_a(head, "variable_list") and not rows_are_samples:
            return f"the rows are named by {head}"
        if look_like_features(labels):
            return "the rows are named like genes or other features"
        if is_a(head, "species") and are_mostly(names, "site"):
            return "the rows are species, and the columns sites"
        is_time = is_a(head, "time_axis") and are_mostly(names, "well")
        if (is_a(head, "spectral_axis") or is_time) and is_axis(label):
            return f"{head} is an axis, along which each column was measured"
        if is_axis(label) and _are_spectra(label, samples):
            return f"the columns are curves of one shape along {label.name}"
    if rows_are_samples:
        return None
    beside = [frame.names[place] for place in blocks.spaced(len(frame.names))]
    if genome_places(frame):
        return "the rows are places in a genome"
    if len(blocks.statistics(beside)) >= 2:
        return "each row has the statistics of a test across the columns"
    # A short table that names no rows lists no features, and wt1, wt2, ... alone are weights.
    could_list_features = len(frame.lines) >= MIN_UNNAMED_FEATURES or names_each_row
    if like_samples and could_list_features and stems != {"wt"}:
        return "the columns are named like samples"
    if not could_list_features:
        return None
    values = values[~np.isnan(values).all(axis=1)]
    rank_alike = np.median(blocks.agreement(values)) > blocks.MIN_AGREEMENT
    if measure:
        rests = list(measure.columns)
        is_numbered = all(re.search(r"\d|\b\w$", rest) for rest in rests)
        are_features = rank_alike and (measure.known or _span_decades(values))
        are_samples = is_numbered and not are_mostly(rests, "occasion")
        if measure.known > 1 or (are_features and are_samples):
            return "several blocks of columns repeat one set of samples"
    like_replicates = _look_like_replicates(names)
    properties = among(beside, "feature_property", "variable_list")
    if len(properties) >= 2 and (like_replicates or rank_alike):
        return "the columns are alike, and stand beside descriptions of features"
    is_tall = len(frame.lines) >= max(MIN_UNNAMED_FEATURES, 5 * len(samples))
    if like_replicates and is_tall and rank_alike and _span_decades(values):
        return "the columns are named like replicates, and rank the rows alike"
    return None


def _are_spectra(axis: Column, samples: list[Column]) -> bool:
    """Smooth and alike, along what is no count, time or year, under names of one pattern."""
    start, end = np.nanmin(axis.numbers), np.nanmax(axis.numbers)
    is_series = start in (0, 1) or is_a(axis.title, "time_axis") or 1700 < start < end < 2110
    if is_series or end > MAX_AXIS or axis.count < MIN_SPECTRUM or is_a(axis.title, "id"):
        return False
    values = blocks.sample_of(samples)
    roughness = np.nanvar(np.diff(values, axis=0), axis=0) / np.nanvar(values, axis=0).clip(1e-99)
    are_numbered = len({stem(column.name) for column in samples}) * 2 <= len(samples)
    is_alike = np.median(blocks.agreement(values)) > blocks.MIN_AGREEMENT
    return bool(are_numbered and is_alike and np.median(roughness) < 0.5)


def _look_like_replicates(names: list[str]) -> bool:
    """Whether most names are several words, each numbered (liver1, liver2, ...), or S1, S2, ..."""
    numbered = Counter(stem(name) for name in names if name[-1].isdigit() and name[0].isalpha())
    stems = {word: count for word, count in numbered.items() if count > 1}
    return sum(stems.values()) >= 0.7 * len(names) and (len(stems) > 1 or set(stems) == {"s"})


def _span_decades(values: Floats) -> bool:
    """Whether the rows differ in size as abundances do, and as ratings or heights do not."""
    low, high = np.quantile(np.abs(np.nan_to_num(values)).mean(axis=1), [0.1, 0.95])
    return bool(high > 20 * low)


def _row_of_groups(frame: Frame, samples: list[Column]) -> str | None:
    rows = [(c.label, c.is_above, {c.cells[s.name] for s in samples}) for c in frame.captions]
    if frame.own[0].is_text and (count := annotation_rows(samples)):
        cells = {column.text_at(count - 1) for column in samples}
        rows.append((frame.own[0].text_at(count - 1), False, cells))
    for label, is_above, cells in rows:
        levels = cells - {""}
        could_be = label and not is_above and not is_a(label, "assay_row")
        is_short = all(level.count(" ") < 3 for level in levels)
        is_grouping = is_short and 1 < len(levels) <= max(2, len(samples) / 2)
        if is_grouping and (could_be or is_a(label, "group_row")):
            return label
    return None
