"""What `remove` changed: how much it took, which annotations went with it, and what is left."""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from clustory.analysis.numerics import designs, matrices, moments
from clustory.analysis.numerics.designs import is_testable
from clustory.analysis.prepare.local_correction import MIXING_NEIGHBOURS, mixing
from clustory.errors import listed
from clustory.records.associations import LEVEL
from clustory.records.base import Floats, Ints, Note
from clustory.records.data import Annotation

ENTIRELY = 1 - 1e-9
NOTABLE_SHARE = 0.2  # beyond what so many columns would predict by chance
NEARLY_ALL = 0.9  # so much is lost that it matters whether or not it is chance


def predicted_share(annotation: Annotation, removed: Sequence[Annotation]) -> tuple[float, bool]:
    """How much of an annotation's variance the removed ones predict, and whether that is notable.

    Of many levels, one that is lost whole counts too, although the share may then be small.
    """
    rows = np.flatnonzero(designs.known(annotation))
    held = designs.standardised(removed, len(annotation.values))[rows]
    basis = designs.basis_of(held - held.mean(axis=0))
    if not (used := basis.shape[1]):
        return 0.0, False
    if annotation.levels is None:
        fitted = basis.T @ designs.standardised([annotation.at(rows)], len(rows))
        share, df = float((fitted**2).sum() / len(rows)), 1
    else:
        codes = annotation.at(rows).values
        sizes = np.bincount(codes)
        squares = sum(np.bincount(codes, column) ** 2 for column in basis.T)
        df = len(sizes) - 1
        share = float((squares / sizes).sum() / df)
    left = len(rows) - 1 - used
    if share >= NEARLY_ALL or left < 1:
        return min(share, 1.0), True
    # The mean over its levels hides a division of them that the removed ones fix entirely.
    overlap = min(share * df / min(df, used), ENTIRELY)
    chance = max(df, used) / (len(rows) - 1)
    ratio = overlap / (1 - overlap) * (1 - chance) / chance  # the F of Pillai's trace
    p = fdtrc(df * used, min(df, used) * (len(rows) - 1 - max(df, used)), ratio)
    return share, bool(p < LEVEL and overlap - chance >= NOTABLE_SHARE * (1 - chance))


def testable_after(
    annotations: Sequence[Annotation], removed: Sequence[Annotation]
) -> list[Annotation]:
    """Those that were not removed, by name or with another. A test of these would find nothing."""
    if not removed:
        return list(annotations)
    names = {each.name for each in removed}
    return [
        each
        for each in annotations
        if each.name not in names
        and not (is_testable(each) and predicted_share(each, removed)[0] >= ENTIRELY)
    ]


def confounding(annotations: Sequence[Annotation], removed: Sequence[Annotation]) -> list[Note]:
    """A warning for the annotations that went entirely with the removed ones, and one for parts."""
    names = [each.name for each in removed]
    others = [each for each in annotations if each.name not in names and is_testable(each)]
    found = {each.name: predicted_share(each, removed) for each in others}
    shares = {name: share for name, (share, is_notable) in found.items() if is_notable}
    whole = [f"“{name}”" for name, share in shares.items() if share >= ENTIRELY]
    partly = [
        f"“{name}” ({min(share, 0.99):.0%})"
        for name, share in sorted(shares.items(), key=lambda item: -item[1])
        if share < ENTIRELY
    ]
    subject = f"What was removed ({listed([f'“{name}”' for name in names])})"
    texts = [
        f"{subject} is entirely confounded with {listed(whole)}. Any real difference by"
        f" {'that' if len(whole) == 1 else 'those'} was removed too, and no method can tell them"
        " apart. Do not read its absence as a finding.",
        f"{subject} is confounded with {listed(partly)}, and predicts that share of its variance."
        " Up to that share of any real difference by it was removed too.",
    ]
    pairs = zip(texts, (whole, partly), strict=True)
    return [Note("warning", text, items) for text, items in pairs if items]


def mixing_left(neighbours: Ints, removed: Sequence[Annotation]) -> dict[str, tuple[float, float]]:
    """The `mixing` of each removed grouping, unless the nearest are most of the observations."""
    groupings = [each for each in removed if each.levels and is_testable(each)]
    enough = len(neighbours) > 2 * MIXING_NEIGHBOURS
    return {each.name: mixing(neighbours, each.values) for each in groupings if enough}


def removed_share(before: Floats, removed: Sequence[Annotation]) -> float:
    """The share of these points' variance that the removed annotations account for."""
    basis = designs.basis_of(designs.standardised(removed, len(before)))
    _, _, mean, variance = moments.summary(before)
    fitted = sum(basis[rows].T @ (before[rows] - mean) for rows in matrices.row_blocks(before))
    return float(np.square(fitted).sum() / len(before) / variance.sum())
