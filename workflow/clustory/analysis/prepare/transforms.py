"""The transforms: each is fitted once, and can be applied again to new rows."""

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.parallel import sample_rows
from clustory.analysis.prepare import vst
from clustory.errors import UserError
from clustory.limits import MAX_DENSIFIED_CELLS
from clustory.records.base import Flags, Floats
from clustory.records.prepared import Transform

TO_ONE_TOTAL = ("logcpm", "lognorm", "hellinger", "proportions")
LEAVES_NO_ZEROS = ("clr", "vst")
USES_TOTALS = (*TO_ONE_TOTAL, *LEAVES_NO_ZEROS)  # each needs all of a row's variables
LOGS = ("log1p", "log2", "logcpm", "lognorm", *LEAVES_NO_ZEROS)
COFACTOR_ROWS = 20_000


def totals_of(values: Matrix) -> Floats:
    """Each row's sum, without its missing values."""
    return matrices.row_sums(values)[0]


def fit_transform(values: Matrix, name: str, applies: Flags) -> Transform:
    """`values` has no missing value, and `applies` flags the variables to transform."""
    total = {"logcpm": 1e6, "hellinger": 1.0, "proportions": 1.0}.get(name, 0.0)
    if name == "lognorm" and values.shape[1]:
        total = float(np.median(totals_of(values)))
    scales = cofactors(values) if name == "arcsinh" else np.ones(len(applies))
    pseudocount = _pseudocount(values) if name == "clr" else 0.0
    stabiliser = vst.fit_stabiliser(values) if name == "vst" else None
    return Transform(name, applies, total, scales, pseudocount, stabiliser)


def _pseudocount(values: Floats) -> float:
    """Nothing if there is no zero, 1 for counts, and otherwise half of the least amount."""
    if values.all():
        return 0.0
    least = float(values.min(where=values > 0, initial=np.inf))
    return 1.0 if least >= 1 else least / 2


def working_copy(values: Matrix, name: str, is_copy: bool = False, threads: int = 1) -> Matrix:
    """A copy that this transform can be applied to. It is sparse if it can stay so."""
    if name not in LEAVES_NO_ZEROS or not matrices.is_sparse(values):
        return matrices.writable(values, is_copy, threads)
    if np.prod(values.shape) > MAX_DENSIFIED_CELLS:
        raise UserError(
            f"`transform: {name}` leaves no zeros, so it takes a sparse table of at most"
            f" {MAX_DENSIFIED_CELLS:,} cells. Set `transform: lognorm`."
        )
    return np.asarray(matrices.dense(matrices.writable(values)), float)


def cofactors(values: Matrix) -> Floats:
    """Where each variable's arcsinh turns from linear to logarithmic: its typical size.

    Negative values show the noise around zero. The linear part must cover that noise, or the
    transform would split it in two.
    """
    sample = values[sample_rows(values.shape[0], COFACTOR_ROWS)]
    found = np.ones(values.shape[1])
    for columns in matrices.blocks(values.shape[1], sample.shape[0]):
        block = matrices.dense(sample[:, columns])
        typical = matrices.medians(np.where(block != 0, np.abs(block), np.nan))
        noise = matrices.medians(np.where(block < 0, -block, np.nan))
        found[columns] = np.nan_to_num(np.fmax(typical, 2 * noise), nan=1)
    return found


def apply_transform(values: Matrix, transform: Transform) -> None:
    """Transform `values` in place."""
    if transform.name == "none":
        return
    if transform.stabiliser:
        vst.stabilise(values, transform.stabiliser)
        return
    if transform.name == "clr":
        # Only a new row can have a zero that no pseudocount covers, and it gets no values.
        values += transform.pseudocount
        values[values == 0] = np.nan
        np.log(values, out=values)
        values -= values.mean(axis=1, keepdims=True)
        return
    if transform.name in TO_ONE_TOTAL:
        totals = totals_of(values)
        matrices.multiply_rows(values, transform.total / np.where(totals > 0, totals, 1))
    if transform.name == "proportions":
        return
    entries = matrices.stored(values)
    of_entry = values.indices if matrices.is_sparse(values) else slice(None)
    where = True if transform.applies.all() else transform.applies[of_entry]
    if transform.name == "arcsinh":
        np.divide(entries, transform.cofactors[of_entry], out=entries, where=where)
    functions = {"arcsinh": np.arcsinh, "log2": np.log2, "hellinger": np.sqrt}
    functions.get(transform.name, np.log1p)(entries, out=entries, where=where)
