"""Describe what the user picks in place of the recommendation, under the user's names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from clustory.analysis.numerics import designs
from clustory.analysis.numerics.labels import by_size
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.numerics.silhouette import EXACT_ROWS, silhouettes
from clustory.errors import UserError, listed, nearest
from clustory.limits import MAX_CLUSTERS
from clustory.records.answers import Clusterings, Partition
from clustory.records.base import Floats, Note
from clustory.records.data import Annotation
from clustory.settings.subsetting import LEVEL_NAMES
from clustory.wording import counted, told_apart

NO_LABEL = "(no label)"
OTHER_COLUMNS = ("id", "cluster", "cluster_name")  # of clusters.csv, beside the partitions


def use_instead(
    found: Clusterings,
    typed: str,
    annotations: Sequence[Annotation],
    analysed: Sequence[str],
    points: Floats,
) -> Clusterings:
    """The clusterings, with the level, partition or annotation called `typed` as the one described.

    Args:
        found: The workflow's own result.
        typed: The setting `use`. An exact match counts before one in another letter case.
        annotations: Those of the prepared rows.
        analysed: The names of the file's variables, to explain why one of them cannot be used.
        points: The observations, in the space that was analysed.
    """
    partitions = {each.name: each for each in [*found.partitions, *found.levels.values()]}
    partitions |= found.levels
    taken = [*OTHER_COLUMNS, *partitions]
    by_name = {
        each.name + " (annotation)" * (each.name in partitions): each for each in annotations
    }
    name = _match(typed, [*partitions, *by_name])
    if name is None and typed.casefold() in LEVEL_NAMES:
        raise UserError(f"`use` names {typed}, but these data have only {listed([*found.nested])}.")
    if name is None:
        raise _unknown_name_error(typed, list(partitions), list(by_name), analysed)
    if name in by_name:
        own_name = name + " (annotation)" * (name in taken)
        return _with_annotation(found, by_name[name], own_name, points)
    picked, notes = partitions[name], found.notes
    if name in found.main_levels and picked is found.recommended:
        text = f"These data have no {name} level of their own, so `use` took {picked.title}."
        notes = [*notes, Note("warning", text)]
    is_reported = any(each.name == picked.name for each in found.partitions)
    reported = found.partitions if is_reported else [*found.partitions, picked]
    return replace(found, partitions=reported, used=picked.name, notes=notes)


def with_names(found: Clusterings, names: Mapping[str, str]) -> Clusterings:
    """The clusterings with these names, by cluster number or by an annotation's level."""
    own, keys = [""] * found.selected.k, found.keys
    for typed, name in names.items():
        if (key := _match(typed, list(keys))) is None:
            known = (
                f"The labels are: {listed(found.annotation_levels, 12)}."
                if found.annotation
                else f"They are numbered from 1 to {len(own):,}."
            )
            raise UserError(
                f"`names` gives a name to {typed}, but there is no such cluster"
                f" ({found.selected.title}). {known}"
            )
        own[keys[key]] = " ".join(name.split())
    return replace(found, own_names=own)


def _match(typed: str, known: list[str]) -> str | None:
    alike = [each for each in known if each.casefold() == typed.casefold()]
    return typed if typed in known else alike[0] if len(alike) == 1 else None


def _unknown_name_error(
    typed: str, partitions: list[str], annotations: list[str], analysed: Sequence[str]
) -> UserError:
    if _match(typed, list(analysed)):
        return UserError(
            f"`use` names {typed}, which is analysed as a variable, and so cannot be judged by the"
            " others. List it under `annotations`."
        )
    guess = nearest(typed, annotations)
    advice = (
        f"Did you mean {guess}?"
        if guess
        else f"The partitions are {listed(partitions, 12)}, and the annotations are"
        f" {listed(annotations, 12) or 'none'}. To get another partition, set `k` or its method."
    )
    return UserError(f"`use` names {typed}, which is no partition or annotation. {advice}")


def _with_annotation(
    found: Clusterings, annotation: Annotation, name: str, points: Floats
) -> Clusterings:
    """Levels are numbered by size, like any clusters. The rows with no level come last."""
    known = designs.known(annotation)
    values = annotation.values[known]
    numbered = by_size(values)
    count = int(numbered.max())
    _check_groups(annotation, count, values)
    first = values[np.unique(numbered, return_index=True)[1]].tolist()
    levels = [annotation.levels[v] if annotation.levels else f"{v:.15g}" for v in first]
    labels = np.full(len(known), count + 1, np.int32)
    labels[known] = numbered
    rows = np.flatnonzero(known)[sample_rows(len(values), EXACT_ROWS)]
    width = float(silhouettes(points[rows], [labels[rows]])[0].mean())
    title, options = f"Your labels: {annotation.name}", {"annotation": annotation.name}
    partition = Partition(name, "annotation", title, dict(options), labels, width)
    notes = list(found.notes)
    if lacking := int((~known).sum()):
        levels = told_apart([*levels, NO_LABEL])
        text = (
            f"“{annotation.name}” is missing for {counted(lacking, 'observation')}, shown together"
            f" as “{levels[-1]}”."
        )
        notes.append(Note("warning", text))
    return replace(
        found,
        partitions=[*found.partitions, partition],
        used=name,
        annotation_levels=levels,
        unlabelled=count + 1 if lacking else None,
        notes=notes,
    )


def _check_groups(annotation: Annotation, count: int, values: Floats) -> None:
    start = f"`use` names {annotation.name}, which"
    if count == 1:
        raise UserError(f"{start} has only one value. Name an annotation that makes groups.")
    is_scale = annotation.levels is None and (count > len(values) / 2 or (values % 1).any())
    if is_scale or count == len(values) or count >= MAX_CLUSTERS:
        raise UserError(
            f"{start} has {count:,} different values among {counted(len(values), 'observation')}."
            f" Name an annotation that makes groups (fewer than {MAX_CLUSTERS:,}), or cut this"
            " one into ranges first."
        )
