"""The transforms: each is fitted once, and can be applied again to new rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.lazy_matrix import LazyMatrix
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.prepare.vst import fit_stabiliser, stabilise
from clustory.errors import UserError, listed, nearest
from clustory.records.base import Flags, Floats
from clustory.records.prepared import Transform
from clustory.settings.transform_table import TRANSFORMS

COFACTOR_ROWS = 20_000


def flag_variables(wanted: Sequence[str], variables: list[str]) -> Flags:
    """Which variables `transform_only` names; all, if it names none."""
    named = set(wanted)
    if unknown := sorted(named - set(variables)):
        guess = nearest(unknown[0], variables)
        raise UserError(
            f"`transform_only` names {listed(unknown)}, but the table's variables are"
            f" {listed(variables)}." + (f" Did you mean '{guess}'?" if guess else "")
        )
    return np.array([not named or name in named for name in variables], dtype=bool)


def totals_of(values: Matrix) -> Floats:
    """Each row's sum, without its missing values."""
    return matrices.row_sums(values)[0]


def fit_transform(values: Matrix, name: str, applies: Flags) -> Transform:
    """`values` has no missing value, and `applies` flags the variables to transform."""
    spec = TRANSFORMS[name]
    total = float(np.median(totals_of(values))) if spec.total == "median" else spec.total or 0.0
    scales = cofactors(values) if spec.cofactors else np.ones(len(applies))
    fitted = Transform(name, applies, total, scales)
    fit_rest = globals().get(f"fit_{name}")
    return fit_rest(values, fitted) if fit_rest else fitted


def cofactors(values: Matrix) -> Floats:
    """Where each variable's arcsinh turns from linear to logarithmic: its typical size.

    Negative values show the noise around zero. The linear part must cover that noise, or the
    transform would split it in two.
    """
    sample = matrices.take(values, sample_rows(values.shape[0], COFACTOR_ROWS))
    found = np.ones(values.shape[1])
    for columns in matrices.blocks(values.shape[1], sample.shape[0]):
        block = matrices.dense(sample[:, columns])
        typical = moments.medians(np.where(block != 0, np.abs(block), np.nan))
        noise = moments.medians(np.where(block < 0, -block, np.nan))
        found[columns] = np.nan_to_num(np.fmax(typical, 2 * noise), nan=1)
    return found


def transformed(values: Matrix, transform: Transform) -> LazyMatrix:
    """`values`, which have none missing, are left as they are."""
    return matrices.lazy_copy(values).then(lambda block, _: _change(block, transform))


def _change(block: Matrix, transform: Transform) -> None:
    spec = TRANSFORMS[transform.name]
    if spec.whole_rows:
        globals()[transform.name](block, transform)
    if spec.total is not None:
        totals = totals_of(block)
        matrices.multiply_rows(block, transform.total / np.where(totals > 0, totals, 1))
    if spec.function is None:
        return
    entries = matrices.stored(block)
    columns = block.indices if matrices.is_sparse(block) else slice(None)
    chosen = slice(None) if transform.applies.all() else transform.applies[columns]
    if spec.cofactors:
        entries[..., chosen] /= transform.cofactors[columns][chosen]
    entries[..., chosen] = spec.function(entries[..., chosen])


# A transform of whole rows is a function of its name, which changes an array in place. If it has
# more to learn from the table, `fit_` and its name does that.


def fit_clr(values: Floats, fitted: Transform) -> Transform:
    """The pseudocount: none if there is no zero, 1 for counts, else half of the least amount."""
    if values.all():
        return fitted
    least = float(values.min(where=values > 0, initial=np.inf))
    return replace(fitted, pseudocount=1.0 if least >= 1 else least / 2)


def clr(values: Floats, fitted: Transform) -> None:
    """Centred log-ratios. A new row with a zero that no pseudocount covers gets no values."""
    values += fitted.pseudocount
    values[values == 0] = np.nan
    np.log(values, out=values)
    values -= values.mean(axis=1, keepdims=True)


def fit_vst(values: Floats, fitted: Transform) -> Transform:
    """The size factors' reference, and the dispersion's trend."""
    return replace(fitted, stabiliser=fit_stabiliser(values))


def vst(values: Floats, fitted: Transform) -> None:
    """Counts on a scale of stable variance."""
    assert fitted.stabiliser
    stabilise(values, fitted.stabiliser)
