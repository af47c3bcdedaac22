"""Several tables as one matrix: each prepared alone, and weighted as in multiple factor analysis.

An observation that lacks a table takes it from those that are most like it in the others. A mean
would put all that lack it in one place between the groups, where they would pass for a cluster.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.neighbours import nearest
from clustory.analysis.pca import principal_components
from clustory.analysis.prepare import batch_effects, filling, transforms
from clustory.analysis.prepare.fitting import prepare
from clustory.analysis.prepare.knn_impute import choose_donors
from clustory.analysis.row_filter import take_rows
from clustory.errors import UserError, listed, naming
from clustory.records.base import Flags, Floats, Ints, Note, labelled_choices, labelled_notes
from clustory.records.data import Annotation, Part, Table, in_table
from clustory.records.prepared import Block, Filling, Preparation, Prepared
from clustory.settings.preparing import Preparing
from clustory.wording import counted, told_apart

AS_IT_IS: dict[str, Any] = {
    "min_total": None,
    "transform": "none",
    "top_variables": None,
    "scale": "center",
}
COMPARED_COMPONENTS = 10  # of each table; in all its variables, a few rows are nearest to most
MAX_LACKING = 2 / 3  # beyond that, each donor's recipients would pass for a cluster
MIXED_DONORS = 8


def prepare_tables(
    table: Table,
    settings: Mapping[str, Preparing],
    annotations: Sequence[Annotation] | None = None,
    threads: int = 1,
) -> Prepared:
    """As `prepare`, for a table that may have parts.

    Args:
        table: One table, or several that were joined.
        settings: For each part by its name, or for the one table under "".
        annotations: Where to look up `remove`, for all rows of the table. By default, its own.
        threads: How many processors to use.
    """
    if not table.parts:
        found = prepare(table, **dict(settings[""]), annotations=annotations, threads=threads)
        return _with_embedding(found, table, threads)
    table = replace(table, annotations=list(annotations or table.annotations))
    has = np.zeros((len(table.ids), len(table.parts)), bool)
    kept, notes, parts = np.ones(len(table.ids), bool), [], []
    for number, part in enumerate(table.parts):
        own, rows = table_alone(table, part)
        options = settings[part.name].model_dump(include=set(Preparing.model_fields))
        with naming(part.name):
            parts.append(prepare(own, **options, threads=threads))
        has[rows, number] = True
        # What one table's preparation leaves out, such as a failed library, is left out of all.
        kept[np.delete(rows, parts[-1].rows)] = False
        if options["missing"] in ("drop", "error"):
            notes += _leave_out(_ids_where(table, ~has[:, number]), part.name, options["missing"])
            kept &= has[:, number]
    notes += filling.drop_notes(
        _ids_where(table, kept & ~has.any(axis=1)), "observation", "with no values"
    )
    kept &= has.any(axis=1)
    for part, is_there in zip(table.parts, has.T, strict=True):
        notes += _notes_on_filling(_ids_where(table, kept & ~is_there), part.name, kept.sum())
    if has[kept].all(axis=1).sum() < 2:
        raise UserError("fewer than 2 observations have every table. Leave a table out.")
    weights = [getattr(settings[part.name], "weight", 1.0) for part in table.parts]
    joined = _join(table, parts, weights, np.flatnonzero(kept), has[kept], threads)
    return replace(joined, notes=joined.notes + notes)


def _with_embedding(prepared: Prepared, table: Table, threads: int) -> Prepared:
    """An embedding is taken as it is, but for what is removed."""
    if not table.embedding:
        return prepared
    own, names = take_rows(table.embedding.table, prepared.rows), [x.name for x in prepared.removed]
    with naming(table.embedding.name):
        found = prepare(
            own, **AS_IT_IS, remove=names, annotations=prepared.removed, threads=threads
        )
    return replace(prepared, embedded=replace(found, rows=prepared.rows))


def table_alone(table: Table, part: Part) -> tuple[Table, Ints]:
    """A part's rows that have any value, with the whole's annotations, and their places in it."""
    own, width = part.table, len(part.names)
    missing, _ = filling.count_missing(own.values, own.categorical, np.arange(len(own.ids)))
    own = own if (missing < width).all() else take_rows(own, np.flatnonzero(missing < width))
    rows = pd.Index(table.ids).get_indexer(pd.Index(own.ids))
    mark = in_table("", part.name)
    columns = [replace(x.at(rows), name=x.name.removesuffix(mark)) for x in table.annotations]
    return replace(own, annotations=columns), rows


def _ids_where(table: Table, flags: Flags) -> list[str]:
    return list(compress(table.ids, flags))


def _leave_out(ids: list[str], name: str, missing: str) -> list[Note]:
    if ids and missing == "error":
        raise UserError(
            f"found {counted(len(ids), 'observation')} without {name}: {listed(ids)}. Change"
            " `missing: error` to auto or drop."
        )
    return filling.drop_notes(ids, "observation", f"without {name}")


def _notes_on_filling(ids: list[str], name: str, total: int) -> list[Note]:
    if len(ids) > MAX_LACKING * total:
        raise UserError(
            f"{len(ids):,} of the {total:,} observations lack {name} ({listed(ids, 3)}), too many"
            " to fill in. Check its ids, leave it out, or give it `missing: drop` to analyse only"
            " those that have it."
        )
    text = (
        f"Filled in {name} for {counted(len(ids), 'observation')} without it, from those most alike"
        f" in the other tables: {listed(ids)}."
    )
    return [Note("filled", text, ids)] if ids else []


def _join(
    table: Table, alone: list[Prepared], weights: list[float], rows: Ints, has: Flags, threads: int
) -> Prepared:
    """The measured variables of each table in turn, and then likewise the one-hot ones."""
    ids, parts = [table.ids[row] for row in rows], {}
    one_hot = np.concatenate([each.one_hot for each in alone])
    order = np.argsort(one_hot, kind="stable")
    owners = np.repeat(np.arange(len(alone)), [len(each.variables) for each in alone])[order]
    largest = max((each.matrix for each in alone), key=np.size)  # it may be in single precision
    matrix = np.full((len(rows), len(order)), np.nan, largest.dtype)
    blocks, columns, encodings, start = [], [], [], 0
    for number, (part, found) in enumerate(zip(table.parts, alone, strict=True)):
        own_ids = pd.Index(compress(ids, has[:, number]))
        stay = pd.Index(found.ids).get_indexer(own_ids)
        values = matrices.take(found.matrix, stay)
        parts[part.name] = replace(
            found,
            ids=list(own_ids),
            matrix=np.empty(0),
            rows=pd.Index(part.table.ids).get_indexer(own_ids),
            totals=found.totals[stay] if len(found.totals) else found.totals,
        )
        pca = principal_components(values, COMPARED_COMPONENTS, threads)
        is_narrow = values.shape[1] <= COMPARED_COMPONENTS
        count = None if is_narrow else np.clip(pca.above_noise, 2, COMPARED_COMPONENTS)
        block = Block(
            name=part.name,
            preparation=found.preparation,
            weight=weights[number],
            factor=float(np.sqrt(weights[number] / pca.variance[0])),
            mean=pca.mean,
            columns=np.flatnonzero(owners == number),
            axes=pca.loadings[:, :count],
        )
        place_block(matrix, np.flatnonzero(has[:, number]), values, block)
        blocks.append(block)
        columns += (start + found.columns).tolist()
        start += len(part.table.variables)
        own = [*part.table.variables, *(each.name for each in part.table.categorical)]
        names = dict(zip(own, part.names, strict=True))
        encodings += [replace(each, name=names[each.name]) for each in found.preparation.encodings]
    donors = choose_donors(matrix, int((~has).sum()))
    fill_blocks(matrix, blocks, donors, threads)

    measured = [table.variables[column] for column in columns]
    removed, slopes = _removal(table, parts, blocks, rows, len(columns))
    effects = batch_effects.fit_design(removed, ids)[0]
    none, every = np.zeros(len(columns)), np.ones(len(columns), bool)
    # To what comes later, the joined matrix is a table that only needed centring.
    preparation = Preparation(
        "neighbours",
        "none",
        "center",
        inputs=measured,
        filling=Filling(none, donors),
        fitted_transform=transforms.fit_transform(matrix[:, : len(columns)], "none", every),
        kept=np.arange(len(columns)),
        centre=none,
        spread=none + 1,
        encodings=encodings,
        effects=effects,
        blocks=blocks,
    )
    levels = [f"{each.name}={level}" for each in encodings for level in each.levels]
    return Prepared(
        ids=ids,
        variables=told_apart(measured + levels),
        matrix=matrix,
        rows=rows,
        one_hot=one_hot[order],
        preparation=preparation,
        notes=labelled_notes({name: each.notes for name, each in parts.items()}),
        columns=np.array(columns, int),
        choices=labelled_choices({name: each.choices for name, each in parts.items()}),
        filled=sum(each.filled for each in parts.values()),
        set_aside=list(dict.fromkeys(x for each in parts.values() for x in each.set_aside)),
        removed=removed,
        removed_slopes=slopes,
        parts=parts,
        has_tables=has,
    )


def _removal(
    table: Table, parts: dict[str, Prepared], blocks: list[Block], rows: Ints, measured: int
) -> tuple[list[Annotation], Floats]:
    """All that was removed from any table, and its slopes in the joined matrix."""
    known = {each.name: each for each in table.annotations}
    removed: dict[str, Annotation] = {}
    slopes: dict[tuple[str, str], Floats] = {}  # by annotation and level
    for found, block in zip(parts.values(), blocks, strict=True):
        own = iter(found.removed_slopes)
        for effect in found.preparation.effects:
            column = known.get(in_table(effect.name, block.name)) or known[effect.name]
            removed[column.name] = column.at(rows)
            for level in effect.levels or [""]:
                slope = slopes.setdefault((column.name, level), np.zeros(measured))
                slope[block.columns[: len(found.columns)]] = next(own) * block.factor
    keys = [(each.name, level) for each in removed.values() for level in each.levels or [""]]
    rows_of_design = [slopes.get(key, np.zeros(measured)) for key in keys]
    return list(removed.values()), np.reshape(rows_of_design, (len(keys), measured))


def place_block(matrix: Floats, rows: Ints, values: Floats, block: Block) -> None:
    """Put one table's prepared values, centred and weighted, in these rows of the joined matrix."""
    for some in matrices.blocks(*values.shape):
        matrix[np.ix_(rows[some], block.columns)] = (values[some] - block.mean) * block.factor


def fill_blocks(matrix: Floats, blocks: list[Block], donors: Floats, threads: int = 1) -> None:
    """Give each row, in place, the tables that it lacks. Those are NaN, in `donors` too."""
    has = ~np.isnan(matrix[:, [block.columns[0] for block in blocks]])
    patterns = [each for each in np.unique(has, axis=0) if each.any() and not each.all()]
    for pattern in patterns:
        rows = np.flatnonzero((has == pattern).all(axis=1))
        present = [block for block, is_there in zip(blocks, pattern, strict=True) if is_there]
        ours, theirs = (_leading_scores(values, present) for values in (matrix[rows], donors))
        for block in (
            block for block, is_there in zip(blocks, pattern, strict=True) if not is_there
        ):
            able = np.flatnonzero(~np.isnan(donors[:, block.columns[0]]))
            lenders = nearest(ours, theirs[able], MIXED_DONORS, threads)[0]
            lent = donors[np.ix_(able, block.columns)]
            matrix[np.ix_(rows, block.columns)] = _borrow(lent, lenders, block.axes)


def _borrow(donors: Floats, lenders: Ints, axes: Floats) -> Floats:
    """The nearest lender's leading components, and a mix of all the lenders' residuals.

    Copied whole, a wide table's noise would bind its copies into a cluster. Left out, it would
    make them more alike than any measured rows. The mix has a single residual's variance.
    """
    leading = donors @ axes @ axes.T
    residuals = (donors - leading) / np.sqrt(lenders.shape[1])
    mix = sum((-1) ** rank * residuals[each] for rank, each in enumerate(lenders.T))
    return np.asarray(leading[lenders[:, 0]] + mix)


def _leading_scores(values: Floats, blocks: list[Block]) -> Floats:
    """A row that lacks a table is put on an axis of its own, as far off as a typical row is."""
    parts = []
    for block in blocks:
        scores = values[:, block.columns] @ block.axes
        typical = np.sqrt(np.nanmean((scores**2).sum(axis=1)))
        parts += [np.nan_to_num(scores), typical * np.isnan(scores[:, :1])]
    return np.hstack(parts)
