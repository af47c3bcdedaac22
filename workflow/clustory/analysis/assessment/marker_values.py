"""Every variable of the file, on the one scale in which markers are ranked and shown.

That is the file's own, unless the analysis divided each observation by its total, or standardised
it. Then the markers do so too, or depth would make a mean contradict its rank.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise, starmap
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from clustory.analysis.numerics import matrices, moments
from clustory.analysis.numerics.parallel import blocks
from clustory.analysis.numerics.passes import Pass, summing
from clustory.analysis.numerics.sorting import sorted_within
from clustory.analysis.numerics.sparse import add_rows, by_column, cut_rows
from clustory.analysis.prepare import original_values
from clustory.analysis.row_filter import take_rows
from clustory.records.base import Flags, Floats, Ints
from clustory.records.data import Table
from clustory.records.prepared import Prepared
from clustory.settings.transform_table import TRANSFORMS

BLOCK_VALUES = 2**20
# Each block costs a visit to every row, so they are few. A sparse table's visits are slower.
MAX_BLOCKS, SPARSE_BLOCK_VALUES, MAX_SPARSE_BLOCK_COLUMNS = 64, 2**22, 4096
CACHED_VALUES = 2**16  # they are then sorted in parts that stay in the cache
SIZING_VALUES, SUMMED_VALUES = 2**20, 2**24


@dataclass(frozen=True)
class Entries:
    """Some variables' values that are neither zero nor missing, by variable and then by size."""

    variables: slice
    starts: Ints  # where each variable's entries start, and then where the last one's end
    row: Ints
    value: Floats
    as_read: Floats
    missing: tuple[Ints, Ints]  # the column and row of each missing value


@dataclass(frozen=True)
class MarkerValues:
    """The table's variables, then a 0 or 1 for each analysed level, for the prepared rows."""

    table: Table
    prepared: Prepared
    whole: "MarkerValues | None" = None  # of which these rows are a sample

    def at(self, rows: Ints) -> "MarkerValues":
        """These prepared rows alone, in ascending order and on the same scale."""
        prepared, totals = self.prepared, self.prepared.totals
        some = replace(prepared, rows=np.arange(len(rows)), totals=totals[rows[: len(totals)]])
        return MarkerValues(take_rows(self.table, prepared.rows[rows]), some, self)

    def summing(self, labels: Ints) -> Pass:
        """The sums of `add_rows`, as clusters by variables by 4. Label 0 leaves a row out."""
        held: matrices.Matrix = self.table.values
        if not matrices.is_sparse(held):
            runs = list(matrices.blocks(len(labels), len(self.names)))
            return summing("profiles", runs, partial(self._dense_sums, labels))
        rows = self.prepared.rows
        clusters, factors = np.full(held.shape[0], -1), np.ones(held.shape[0])
        clusters[rows] = labels - 1
        factors[rows] = self._per_total(factors[rows], np.arange(len(rows)))

        def add(run: slice) -> Floats:
            sums = np.zeros((labels.max(), self.measured, 4))
            for cluster, own in enumerate(sums):  # one cluster's sums stay in the cache
                members = run.start + np.flatnonzero(clusters[run] == cluster)
                add_rows(held.data, held.indices, held.indptr, members, factors, own)
            matrices.release(held, run)
            sums[:, :, 3] *= self.prepared.preparation.missing != "low"  # they count as zeros
            return sums

        size = SUMMED_VALUES * held.shape[0] // held.nnz + 1
        return summing("profiles", blocks(held.shape[0], size), add)

    def _dense_sums(self, labels: Ints, run: slice) -> Floats:
        rows, variables = np.arange(run.start, run.stop), np.arange(self.measured)
        as_read = self._filled(
            matrices.part(self.table.values, self.prepared.rows[rows], variables), variables
        )
        values = self._scale(as_read.T, variables, rows).T
        members = csr_array(labels[run] == np.arange(1, labels.max() + 1)[:, None], dtype=float)
        is_missing = np.isnan(values)
        if is_missing.any():
            values, as_read = (np.where(is_missing, 0, each) for each in (values, as_read))
        return np.stack([members @ x for x in (values, as_read, values != 0, is_missing)], axis=2)

    @cached_property
    def names(self) -> list[str]:
        """Of the variables and the levels."""
        return self.table.variables + self.prepared.variables[len(self.prepared.columns) :]

    @property
    def measured(self) -> int:
        """How many variables come before the levels."""
        return len(self.table.variables)

    @cached_property
    def parts(self) -> list[tuple["MarkerValues", Flags, Ints]]:
        """With `tables`, each on its own scale, the rows that have it, and its variables."""
        owners = np.array(self.table.owners + self.prepared.owners[len(self.prepared.columns) :])
        return [
            (
                MarkerValues(x.table, self.prepared.parts[x.name]),
                has,
                np.flatnonzero(owners == x.name),
            )
            for x, has in zip(self.table.parts, self.prepared.has_tables.T, strict=True)
        ]

    @cached_property
    def scale(self) -> Literal["original", "median total", "standardised"]:
        """What the values are."""
        by_row = self.prepared.preparation.scale == "rows" and len(self.prepared.columns)
        if by_row and not matrices.is_sparse(self.table.values):
            return "standardised"
        return "median total" if len(self.prepared.totals) else "original"

    @property
    def transform(self) -> str:
        """What `transform_entries` makes of the values, as a phrase. Empty if it leaves them."""
        spec = TRANSFORMS[self.prepared.preparation.transform]
        if self.scale == "standardised" or not (spec.whole_rows or spec.function):
            return ""
        applies = self._transform_by_variable[0][: self.measured]
        phrase = TRANSFORMS["log1p"].description if spec.whole_rows else spec.description
        return phrase + ("" if applies.all() else ", in the variables that were so analysed")

    def values(self, variables: Ints, rows: Ints) -> Floats:
        """A few variables in these prepared rows, with NaN where a value is missing."""
        if self.parts:
            block = np.full((len(rows), len(variables)), np.nan)
            for own, has, places in self.parts:
                some, there = np.isin(variables, places), has[rows]
                wanted = np.searchsorted(places, variables[some]), has.cumsum()[rows[there]] - 1
                block[np.ix_(there, some)] = own.values(*wanted)
            return block
        block = self._as_read(variables, rows)
        measured = variables < self.measured
        block[:, measured] = self._scale(block[:, measured].T, variables[measured], rows).T
        return block

    def pieces(self) -> list[slice]:
        """Runs of variables that are small enough to sort at once."""
        step = max(1, BLOCK_VALUES // len(self.prepared.rows))
        levels = blocks(len(self.names) - self.measured, step)
        levels = [slice(each.start + self.measured, each.stop + self.measured) for each in levels]
        if not matrices.is_sparse(self.table.values):
            return blocks(self.measured, max(step, self.measured // MAX_BLOCKS)) + levels
        return [*starmap(slice, pairwise(self._sparse_cuts[0])), *levels]

    def entries(self, variables: slice) -> Iterable[Entries]:
        """One of `pieces`, in one part or several. A sparse table's zeros are never touched."""
        is_measured = variables.start < self.measured
        if is_measured and matrices.is_sparse(self.table.values):
            return self._sparse_entries(variables)
        wanted, rows = np.arange(len(self.names))[variables], np.arange(len(self.prepared.rows))
        as_read = np.ascontiguousarray(self._as_read(wanted, rows).T)
        values = self._scale(as_read, wanted, rows) if is_measured else as_read
        kept = np.flatnonzero(values != 0)
        starts = np.searchsorted(kept, np.arange(len(wanted) + 1) * len(rows))
        value = values.take(kept)
        read = value if values is as_read else as_read.take(kept)
        return [self._sort(variables, starts, kept % len(rows), value, read)]

    def transform_entries(self, entries: Entries) -> Floats:
        """Their values under the analysis's transform. A 0 would stay 0."""
        variables = np.arange(entries.variables.start, entries.variables.stop, dtype=np.int32)
        return self.transformed(entries.value, np.repeat(variables, np.diff(entries.starts)))

    def transformed(self, values: Floats, variables: Ints) -> Floats:
        """Values under that transform, with one of `variables` for each along the first axis."""
        if self.parts:
            values = values.copy()
            for own, _, places in self.parts:
                some = np.isin(variables, places)
                values[some] = own.transformed(values[some], places.searchsorted(variables[some]))
            return values
        return values if self.scale == "standardised" else self._transform(values.T, variables).T

    def _transform(self, values: Floats, variables: Ints) -> Floats:
        spec = TRANSFORMS[self.prepared.preparation.transform]
        function = np.log1p if spec.whole_rows else spec.function  # those would change the zeros
        if function is None:
            return values
        applies, cofactors = self._transform_by_variable
        scaled = values / cofactors[variables] if spec.cofactors else values
        if isinstance(spec.total, float):
            scaled = scaled * (spec.total / self._median_total)
        with np.errstate(invalid="ignore", divide="ignore"):  # of a variable that was dropped
            changed = function(scaled)
        return changed if applies.all() else np.where(applies[variables], changed, values)

    @cached_property
    def _transform_by_variable(self) -> tuple[Flags, Floats]:
        """A variable that was not analysed is transformed only if all the others were."""
        steps = self.prepared.preparation
        fitted = steps.fitted_transform
        assert fitted
        applies = (np.arange(len(self.names)) < self.measured) & fitted.applies.all()
        cofactors = np.ones(len(self.names))
        applies[self.prepared.columns] = fitted.applies[steps.kept]
        cofactors[self.prepared.columns] = fitted.cofactors[steps.kept]
        return applies, cofactors

    @cached_property
    def _median_total(self) -> float:
        return float(np.median((self.whole or self).prepared.totals))

    def _per_total(self, values: Floats, rows: Ints) -> Floats:
        totals = self.prepared.totals
        # Dividing first gives equal shares the very same value, so that they tie.
        return values / totals.take(rows) * self._median_total if len(totals) else values

    def _scale(self, as_read: Floats, variables: Ints, rows: Ints) -> Floats:
        """Both are variables by rows."""
        values = self._per_total(as_read, rows)
        if self.scale == "standardised":
            centre, spread = self._row_moments
            values = (self._transform(values, variables[:, None]) - centre[rows]) / spread[rows]
        return values

    @cached_property
    def _row_moments(self) -> tuple[Floats, Floats]:
        columns, parts = self.prepared.columns, []
        for some in matrices.blocks(len(self.prepared.rows), len(columns)):
            rows = np.arange(len(self.prepared.rows))[some]
            values = self._per_total(self._as_read(columns, rows).T, rows)
            known = np.ma.masked_invalid(self._transform(values, columns[:, None]))
            parts.append([known.mean(axis=0).filled(0), known.std(axis=0, ddof=1).filled(0)])
        centre, spread = np.hstack(parts)
        return centre, np.where(spread > 0, spread, 1)

    def _as_read(self, variables: Ints, rows: Ints) -> Floats:
        prepared, values = self.prepared, self.table.values
        block = np.empty((len(rows), len(variables)), order="F")
        measured = variables < self.measured
        columns, table_rows = variables[measured], prepared.rows[rows]
        block[:, measured] = self._filled(matrices.part(values, table_rows, columns), columns)
        if not measured.all():
            levels = variables[~measured] - self.measured + len(prepared.columns)
            block[:, ~measured] = original_values(self.table, prepared, levels, rows)
        return block

    def _filled(self, block: Floats, variables: Ints) -> Floats:
        """With `missing: low` absence tells the clusters apart, and counts as the lowest value."""
        if self.prepared.preparation.missing != "low":
            return block
        return np.where(np.isnan(block), (self.whole or self)._lowest[variables], block)

    @cached_property
    def _lowest(self) -> Floats:
        return moments.known_extremes(self.table.values)[0]

    @cached_property
    def _sparse(self) -> matrices.Matrix:
        values: matrices.Matrix = self.table.values
        return values if values.has_sorted_indices else values.sorted_indices()

    @cached_property
    def _sparse_cuts(self) -> tuple[list[int], Ints, Ints]:
        """The pieces' edges, and what `cut_rows` gives. SciPy's `tocsc` would copy the table."""
        held = self._sparse
        stride = held.nnz // SIZING_VALUES + 1
        stored = np.bincount(held.indices[::stride], minlength=self.measured) * stride
        most = max(SPARSE_BLOCK_VALUES, held.nnz / MAX_BLOCKS)
        load = np.cumsum(stored / most + 1 / MAX_SPARSE_BLOCK_COLUMNS) // 1
        edges = [0, *(end for _, end in _runs(load))]
        places, counts = cut_rows(
            held.data, held.indices, held.indptr, self.prepared.rows, np.array(edges)
        )
        return edges, places, counts

    def _sparse_entries(self, variables: slice) -> Iterator[Entries]:
        held, (edges, places, counts) = self._sparse, self._sparse_cuts
        piece, starts = edges.index(variables.start), np.r_[0, counts[variables].cumsum()]
        begins, ends = held.indptr[self.prepared.rows] + places[piece : piece + 2]
        row, as_read = by_column(held.data, held.indices, begins, ends, variables.start, starts)
        for first, last in _runs(starts[1:] // CACHED_VALUES):
            some = slice(variables.start + first, variables.start + last)
            part = slice(starts[first], starts[last])
            rows, read = row[part].astype(np.intp), as_read[part].astype(float)
            own_starts = starts[first : last + 1] - starts[first]
            yield self._sort(some, own_starts, rows, self._per_total(read, rows), read)

    def _sort(
        self, variables: slice, starts: Ints, row: Ints, value: Floats, as_read: Floats
    ) -> Entries:
        unknown = np.flatnonzero(np.isnan(value))
        # With `missing: low`, a sparse table's missing values count as zeros.
        as_zeros = self.prepared.preparation.missing == "low" and variables.start < self.measured
        counted = unknown[:0] if as_zeros and matrices.is_sparse(self.table.values) else unknown
        missing = np.searchsorted(starts, counted, side="right") - 1, row[counted]
        if len(unknown):
            starts = starts - np.searchsorted(unknown, starts)
            known = ~np.isnan(value)
            row, value, as_read = row[known], value[known], as_read[known]
        order, value = sorted_within(starts, value)
        return Entries(variables, starts, row.take(order), value, as_read.take(order), missing)


def _runs(values: Floats | Ints) -> Iterator[tuple[int, int]]:
    """The start and end of each run of equal values."""
    return pairwise([0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)])
