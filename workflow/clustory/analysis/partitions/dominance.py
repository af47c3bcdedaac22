"""Warn when one variable alone makes the clusters, or the gaps on which the verdict rests."""

import numpy as np

from clustory.analysis.numerics.labels import centres_of, sizes_of
from clustory.analysis.numerics.matrices import take
from clustory.analysis.numerics.moments import variances
from clustory.records.base import Floats, Ints, Note
from clustory.records.prepared import Prepared
from clustory.records.verdict import Verdict
from clustory.settings.distance_table import DISTANCES

MIN_SHARE = 0.5  # of all variables' variance, or of their fits
MIN_FIT, EXACT_FIT = 0.5, 0.99  # a fit is the share of a variable's variance between the groups
MIN_FIT_LEAD, MIN_VARIANCE_LEAD = 4, 9  # over the next variable
UNIT_FREE_DISTANCES = ("gower", "jaccard")


def dominance_warnings(prepared: Prepared, labels: Ints, verdict: Verdict) -> list[Note]:
    """A warning if one variable decides the clusters in `labels`, or the verdict's groups.

    The groups then follow it closely, and it either outweighs the others or they do not follow.
    """
    steps, measured = prepared.preparation, int(np.count_nonzero(~prepared.one_hot))
    names = prepared.variables[:measured] + [each.name for each in steps.encodings]
    if len(names) < 2 or prepared.embedded:
        return []
    # A categorical variable has a column for each level.
    widths = [1] * measured + [len(each.levels) for each in steps.encodings]
    starts = np.cumsum([0, *widths[:-1]])
    total = np.add.reduceat(variances(prepared.matrix), starts)

    def fits(groups: Ints) -> Floats:
        shares, centres = sizes_of(groups) / len(groups), centres_of(prepared.matrix, groups)
        between = np.add.reduceat(shares @ (centres - shares @ centres) ** 2, starts)
        return np.divide(between, total, out=np.zeros(len(total)), where=total > 0)

    fit, heaviest = fits(labels), int(total.argmax())
    has_units = heaviest < measured and steps.distance not in UNIT_FREE_DISTANCES
    share = total[heaviest] / total.sum()
    outweighs = has_units and share > MIN_SHARE and _leads(total, MIN_VARIANCE_LEAD)
    if outweighs and fit[heaviest] > MIN_FIT:
        return [_unscaled(prepared, names[heaviest], share)]
    if "groups" not in verdict.verdict and fit.max() < EXACT_FIT:  # slices lie along any axis
        return []
    found = {"the clusters": fit}
    if verdict.groups is not None:
        found["the gaps behind the verdict"] = fits(verdict.groups)
    made: dict[str, list[str]] = {}
    for what, each in found.items():
        is_most = each.max() > min(max(MIN_FIT, MIN_SHARE * each.sum()), EXACT_FIT)
        if is_most and _leads(each, MIN_FIT_LEAD):
            made.setdefault(names[each.argmax()], []).append(what)
    advice = "If it is an outcome or a label, list it under `annotations`."
    if not made and (fit >= EXACT_FIT).sum() == 1:
        name = names[fit.argmax()]
        if len(np.unique(take(prepared.matrix, columns=starts[[fit.argmax()]]))) <= len(
            np.unique(labels)
        ):
            return [Note("warning", f"The clusters follow “{name}” exactly. {advice}", [name])]
    return [
        Note("warning", f"“{name}” alone makes {' and '.join(what)}. {advice}", [name])
        for name, what in made.items()
    ]


def _leads(weights: Floats, factor: float) -> bool:
    second, first = np.sort(weights)[-2:]
    return bool(first > factor * second)


def _unscaled(prepared: Prepared, name: str, share: float) -> Note:
    steps = prepared.preparation
    advice = (
        "To even out the amounts, set `transform: log1p`."
        if DISTANCES[steps.distance].amounts
        else "To give every variable the same weight, set `scale: zscore`."
    )
    cause = f"With `scale: {steps.scale}`"
    if steps.blocks:
        cause, advice = "As weighted", "Lower its table's `weight`, or give it `scale: zscore`."
    percent = f"{share:.0%}" if share < 0.99 else "over 99%"
    text = (
        f"{cause}, “{name}” holds {percent} of the variance, so it largely"
        f" decides the clusters by itself. {advice}"
    )
    return Note("warning", text, [name])
