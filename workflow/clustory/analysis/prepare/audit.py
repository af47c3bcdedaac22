"""What looks wrong in a table: some of it stops the run, the rest becomes a warning."""

import re

import numpy as np

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.prepare.auto_settings import WIDE_VARIABLES, are_counts, sample_of
from clustory.errors import UserError, listed
from clustory.records.base import Flags, Floats, Note
from clustory.records.data import Table
from clustory.settings.transform_table import TRANSFORMS

MAX_CODED_WIDTH = 200  # a wider table is not searched for codes
LARGEST = np.float64(1e100)  # sums of squares of anything larger may overflow
GENE_ID = re.compile(
    r"ENS[A-Z]*[GT]\d{6,}|FBgn\d+|WBGene\d+|AT[1-5CM]G\d{5}|Y[A-P][LR]\d{3}[WC]|[NX][MR]_\d+"
    r"|gene([-_:. ]\w|\d|[a-z]$)|\d+(_[a-z])?_at$|ILMN_\d+|cg\d{8}"
    r"|[a-z]{3}-(miR|let)-|[OA][TS][UV]_?\d+",
    re.IGNORECASE,
)
# Large families, so that any list of human or mouse genes holds several.
GENE_SYMBOL = re.compile(r"(SLC\d+A|RP[LS]|ZNF|ZFP|TMEM|CCDC|COL\d+A|CYP|ABC[A-G])\d", re.I)


def refuse_unusable(table: Table, values: Matrix, variables: list[str]) -> None:
    """Stop at the first value that no analysis could use."""
    entries, (low, high) = matrices.stored(values), matrices.bounds(values)
    if low < -LARGEST or high > LARGEST:
        value, where = _first(table.ids, values, variables, np.abs(entries) > LARGEST)
        what = f"infinite ({value})" if np.isinf(value) else f"too large to analyse ({value})"
        spellings = '"inf", "-inf"' if np.isinf(value) else f'"{value}"'
        raise UserError(
            f"the value of {where} is {what}. Correct it, or to treat it as missing"
            f" add `missing_values: [{spellings}]`."
        )


def refuse_unloggable(
    ids: list[str], values: Matrix, variables: list[str], transform: str, applies: Flags
) -> None:
    """Stop at the first value whose log does not exist, among the variables that are flagged."""
    spec = TRANSFORMS[transform]
    if not spec.logs and not spec.uses_totals:
        return
    columns = np.flatnonzero(applies)
    values, variables = matrices.take(values, columns=columns), [variables[c] for c in columns]
    entries = matrices.stored(values)
    if matrices.bounds(values)[0] < 0:
        value, where = _first(ids, values, variables, entries < 0)
        what = "the log" if spec.logs else "the share"
        raise UserError(
            f"`transform: {transform}` cannot take {what} of a negative number, and {where} is"
            f" {value:g}. If the values are already logged or scaled, set `transform: none`."
        )
    if not np.isfinite(spec.of_zero) and (
        (entries == 0).any() or entries.size < np.prod(values.shape)
    ):
        raise UserError(
            f"`transform: {transform}` cannot take the log of zero, and the table has zeros. Set"
            " `transform` to log1p or arcsinh, or if 0 means missing, add `missing_values: [0]`."
        )


def _first(ids: list[str], values: Matrix, variables: list[str], flags: Flags) -> tuple[float, str]:
    row, column = (int(found[0]) for found in matrices.locate(values, flags))
    return float(values[row, column]), f"{variables[column]} for {ids[row]}"


def refuse_distances(table: Table) -> None:
    """Stop if the table holds distances between observations, and not their variables."""
    square = _symmetric(table.values)
    if square is None or (square < 0).any() or np.nan_to_num(square.diagonal()).any():
        return
    if (square.diagonal() == 0).all() or table.ids == table.variables:
        raise UserError(
            f"the table is a distance matrix ({len(square)} x {len(square)}, symmetric or one"
            " triangle, with zeros on its diagonal), not observations by variables. Set"
            " `distance: precomputed`, or set `path` to the measurements that they came from."
        )


def look_like_genes(names: list[str]) -> bool:
    """Whether these are ids or symbols of genes, probes or taxa."""
    sample = names[:: max(1, len(names) // 5000)]
    symbols = {name for name in sample if GENE_SYMBOL.match(name)}
    families = {name[:3].upper() for name in symbols}
    return len(families) >= 3 or sum(bool(GENE_ID.match(n)) for n in sample) * 2 > len(sample)


def warnings(table: Table, kept: list[str], transform: str, distance: str) -> list[Note]:
    """What may be wrong with the table, given the variables kept and the settings that ran."""
    notes = []

    def warn(text: str, items: list[str] | None = None) -> None:
        notes.append(Note("warning", text, items or []))

    height, width = table.values.shape
    genes_in_rows = height > width and look_like_genes(table.ids)
    if genes_in_rows:
        warn(
            f"The observations look like genes ({listed(table.ids[:3])}), so genes are being"
            " clustered. To cluster the samples, swap the setting between `observations: rows`"
            " and `observations: columns`."
        )
    is_raw = transform == "none" and distance == "euclidean"
    is_wide = genes_in_rows or width >= WIDE_VARIABLES
    may_warn = is_raw or width <= MAX_CODED_WIDTH
    counts = is_wide and may_warn and are_counts(sample_of(table.values))
    if counts and is_raw:
        warn(
            "The values look like raw counts, whose largest values and totals will decide the"
            " clusters. Set `transform: lognorm`, or `log1p` if the totals are comparable."
        )
    if not counts and (codes := _among(_small_integers(table), kept)):
        warn(
            f"Numbers that may be codes were analysed as measurements: {listed(codes)}."
            " If they measure nothing, list them under `annotations` or `categorical`.",
            codes,
        )
    if (square := _symmetric(table.values)) is not None and (square.diagonal() == 1).all():
        warn(
            "The table looks like a correlation or similarity matrix, and its rows were analysed"
            " as measurements. If you have the measurements themselves, use those."
        )
    return notes


def _among(names: list[str], kept: list[str]) -> list[str]:
    analysed = set(kept)
    return [name for name in dict.fromkeys(names) if name in analysed]


def _distinct(column: Floats) -> Floats:
    return np.unique(column[~np.isnan(column)])


def _small_integers(table: Table) -> list[str]:
    """Variables that hold just 0, 1, 2... or 1, 2, 3..., unless that is the table's nature."""
    height, width = table.values.shape
    if height < 20 or not 0 < width <= MAX_CODED_WIDTH or matrices.is_sparse(table.values):
        return []
    sample = sample_of(table.values)
    whole = ~(np.nan_to_num(sample) % 1).any(axis=0)
    found = []
    for position in np.flatnonzero(whole):
        distinct = _distinct(sample[:, position])
        if 2 <= len(distinct) <= 10 and distinct[0] in (0, 1) and (np.diff(distinct) == 1).all():
            found.append(table.variables[position])
    uniform = whole.all() and np.nanmax(sample) <= 255 and width >= 10  # ratings, pixels
    return [] if uniform or len(found) * 2 > width else found


def _symmetric(values: Matrix) -> Floats | None:
    """The table if it equals its mirror image, or is one triangle beside blanks or zeros."""
    if matrices.is_sparse(values) or not 3 <= values.shape[0] == values.shape[1]:
        return None
    corner: Floats = values[:500, :500]
    mirrored = np.isclose(corner, corner.T, rtol=1e-4, atol=0) | np.isnan(corner + corner.T)
    above = np.triu_indices(len(corner), 1)
    filled = sorted(np.mean(np.nan_to_num(half[above]) != 0) for half in (corner, corner.T))
    is_padded = filled[0] == 0 and filled[1] > 0.5
    return corner if (mirrored.all() or is_padded) and np.nan_to_num(corner).any() else None
