"""Which colour each cluster and each level of an annotation gets.

Colours are handed out from two schemes, each colour once, so that it has one meaning in a report.
They repeat only when a scheme is used up.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import cycle

import numpy as np

from clustory.analysis.numerics.labels import cross_table
from clustory.figures.palette import (
    CLUSTER_START,
    FAINT,
    GREY,
    NUMBER_SCALES,
    Categories,
    Colouring,
    Numbers,
    ramp_for,
    schemes,
)
from clustory.records.answers import Partition
from clustory.records.base import Ints
from clustory.records.data import Annotation

MAX_COLOURED_LEVELS = 24
SAME_GROUP = 0.5  # above this Jaccard index, a cluster can match only one of another partition


def colours_except(scheme: list[str], taken: list[str]) -> Iterator[str]:
    """The scheme's free colours, again and again."""
    return cycle([colour for colour in scheme if colour not in taken] or scheme)


def matches(labels: Ints, reference: Ints) -> dict[int, int]:
    """Pairs of a cluster and a reference cluster, both from 0, that are mostly the same."""
    shared = cross_table(labels, reference)
    jaccard = shared / np.maximum(shared.sum(axis=1)[:, None] + shared.sum(axis=0) - shared, 1)
    return {int(own): int(other) for own, other in np.argwhere(jaccard > SAME_GROUP)}


def colour_partitions(
    partitions: list[Partition], names: list[str], own: Mapping[int, str], taken: list[str]
) -> dict[str, Categories]:
    """Each partition's colours, by its name.

    A cluster that is mostly the same as a recommended one takes its colour, and says so in its name
    if their numbers differ. Every other set of members gets a new colour.

    Args:
        partitions: The recommended one first.
        names: Of its clusters.
        own: The user's colours for recommended clusters, by number.
        taken: Colours not to hand out.
    """
    recommended, *others = partitions
    scheme = colours_except(schemes()[0], taken)
    numbers = range(1, recommended.k + 1)
    known = [own.get(number) or next(scheme) for number in numbers]
    coloured = {
        recommended.name: Categories(recommended.title, recommended.labels - 1, names, known)
    }
    # Some of the first colours resemble those of levels, and these clusters often have no legend.
    spare = colours_except(schemes()[0], [*taken, *known, *CLUSTER_START])
    by_members: dict[float, str] = {}  # by the sum of a random number for each member
    random = np.random.default_rng(0).random(len(recommended.labels))
    for partition in others:
        pairs = matches(partition.labels, recommended.labels)
        codes = partition.labels - 1
        colours = [
            known[pairs[n]] if n in pairs else by_members.setdefault(key, next(spare))
            for n, key in enumerate(np.bincount(codes, random))
        ]
        alike = {n: names[match] for n, match in pairs.items() if names[match] != str(n + 1)}
        shown = [
            f"{n + 1} (≈ {'cluster ' * alike[n].isdecimal()}{alike[n]})"
            if n in alike
            else f"{n + 1}"
            for n in range(partition.k)
        ]
        coloured[partition.name] = Categories(partition.title, codes, shown, colours)
    return coloured


def colour_annotations(
    annotations: list[Annotation], own: Mapping[str, str], taken: list[str]
) -> dict[str, Colouring]:
    """Each annotation's colours, by its name.

    Args:
        annotations: The first get the most distinct colours.
        own: The user's colours, by level.
        taken: Colours not to hand out.
    """
    scheme, scales = colours_except(schemes()[1], taken), cycle(NUMBER_SCALES)
    coloured: dict[str, Colouring] = {}
    for each in annotations:
        if each.levels is None:
            values = np.asarray(each.values, float)
            ramp = replace(ramp_for(values), stops=next(scales))
            coloured[each.name] = Numbers(each.name, values, ramp)
        else:
            coloured[each.name] = _by_level(each, each.levels, own, scheme)
    return coloured


def _by_level(
    annotation: Annotation, levels: list[str], own: Mapping[str, str], scheme: Iterator[str]
) -> Categories:
    """The commonest levels and those that the user coloured get a colour. The rest share a grey."""
    values = np.asarray(annotation.values)
    counts = np.bincount(values[values >= 0], minlength=len(levels))
    present = np.count_nonzero(counts)
    room = present if present <= MAX_COLOURED_LEVELS else MAX_COLOURED_LEVELS // 2
    shown = np.argsort(-counts, kind="stable")[:room].tolist()
    if own:
        shown += [place for place, level in enumerate(levels) if level in own and counts[place]]
    shown = sorted(set(shown))
    names = [levels[place] for place in shown]
    colours = [own.get(name) or next(scheme) for name in names]
    codes = np.full(len(counts) + 1, len(shown))  # the last is for -1
    codes[shown] = np.arange(len(shown))
    if present > len(shown):
        names, colours = [*names, f"({present - len(shown):,} other levels)"], [*colours, GREY]
    if (values < 0).any():
        codes[-1] = len(names)
        names, colours = [*names, "(missing)"], [*colours, FAINT]
    return Categories(annotation.name, codes[values], names, colours)
