"""Several tables as one matrix: each prepared alone, and weighted as in multiple factor analysis.

An observation that lacks a table takes it from the one that is most like it in the others. A mean
would put all that lack it in one place between the groups, where they would pass for a cluster.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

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
from clustory.records.base import Floats, Ints, Note, labelled_choices, labelled_notes
from clustory.records.data import Annotation, Part, Table, in_table
from clustory.records.prepared import Block, Filling, Preparation, Prepared
from clustory.settings.preparing import Preparing
from clustory.wording import counted, told_apart

COMPARED_COMPONENTS = 10  # of each table; in all its variables, a few rows are nearest to most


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
        return prepare(table, **dict(settings[""]), annotations=annotations, threads=threads)
    table = replace(table, annotations=list(annotations or table.annotations))
    kept, notes, parts = np.ones(len(table.ids), bool), [], {}
    for part in table.parts:
        own, rows = table_alone(table, part)
        options = settings[part.name].model_dump(include=set(Preparing.model_fields))
        lacking = np.setdiff1d(np.arange(len(kept)), rows)
        notes += _notes_on_lacking(
            [table.ids[row] for row in lacking], part.name, options["missing"]
        )
        with naming(part.name):
            found = prepare(own, **options, threads=threads)
        # What one table's preparation leaves out, such as a failed library, is left out of all.
        kept[np.delete(rows, found.rows)] = False
        kept[lacking] &= options["missing"] != "drop"
        parts[part.name] = replace(found, rows=rows[found.rows])
    kept &= np.isin(np.arange(len(kept)), np.concatenate([each.rows for each in parts.values()]))
    weights = [getattr(settings[name], "weight", 1.0) for name in parts]
    joined = _join(table, parts, weights, np.flatnonzero(kept), threads)
    return replace(joined, notes=joined.notes + notes)


def table_alone(table: Table, part: Part) -> tuple[Table, Ints]:
    """A part's rows that have any value, with the whole's annotations, and their places in it."""
    own, width = part.table, len(part.names)
    missing, _ = filling.count_missing(own.values, own.categorical, np.arange(len(own.ids)))
    own = own if (missing < width).all() else take_rows(own, np.flatnonzero(missing < width))
    rows = pd.Index(table.ids).get_indexer(pd.Index(own.ids))
    mark = in_table("", part.name)
    columns = [replace(x.at(rows), name=x.name.removesuffix(mark)) for x in table.annotations]
    return replace(own, annotations=columns), rows


def _notes_on_lacking(ids: list[str], name: str, missing: str) -> list[Note]:
    which = f"{counted(len(ids), 'observation')} without {name}"
    if ids and missing == "error":
        raise UserError(f"found {which}: {listed(ids)}. Change `missing: error` to auto or drop.")
    if not ids or missing == "drop":
        return filling.drop_notes(ids, "observation", f"without {name}")
    text = f"Filled in {which} from the one most alike in the other tables: {listed(ids)}."
    return [Note("filled", text, ids)]


def _join(
    table: Table, parts: dict[str, Prepared], weights: list[float], rows: Ints, threads: int
) -> Prepared:
    """The measured variables of each table in turn, and then likewise the one-hot ones."""
    one_hot = np.concatenate([each.one_hot for each in parts.values()])
    order = np.argsort(one_hot, kind="stable")
    owners = np.repeat(np.arange(len(parts)), [len(x.variables) for x in parts.values()])[order]
    dtype = np.result_type(*(each.matrix for each in parts.values()))
    matrix = np.full((len(rows), len(order)), np.nan, dtype)
    blocks, columns, encodings, start = [], [], [], 0
    for number, (part, found) in enumerate(zip(table.parts, parts.values(), strict=True)):
        stays = np.isin(found.rows, rows)
        if stays.sum() < 2:
            raise UserError(f"fewer than 2 observations of {part.name} are left. Leave it out.")
        values = matrices.take(found.matrix, np.flatnonzero(stays))
        pca = principal_components(values, COMPARED_COMPONENTS, threads)
        block = Block(
            name=part.name,
            preparation=found.preparation,
            weight=weights[number],
            factor=float(np.sqrt(weights[number] / pca.variance[0])),
            mean=pca.mean,
            columns=np.flatnonzero(owners == number),
            axes=pca.loadings[:, : np.clip(pca.above_noise, 2, COMPARED_COMPONENTS)],
        )
        place_block(matrix, np.searchsorted(rows, found.rows[stays]), values, block)
        blocks.append(block)
        columns += (start + found.columns).tolist()
        start += len(part.table.variables)
        own = [*part.table.variables, *(each.name for each in part.table.categorical)]
        names = dict(zip(own, part.names, strict=True))
        encodings += [replace(each, name=names[each.name]) for each in found.preparation.encodings]
    has = ~np.isnan(matrix[:, [block.columns[0] for block in blocks]])
    donors = choose_donors(matrix, int((~has).sum()))
    fill_blocks(matrix, blocks, donors, threads)

    measured = [table.variables[column] for column in columns]
    removed, slopes = _removal(table, parts, blocks, rows, len(columns))
    effects = batch_effects.fit_design(removed, [table.ids[row] for row in rows])[0]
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
        ids=[table.ids[row] for row in rows],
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
        parts={name: replace(each, matrix=np.empty(0)) for name, each in parts.items()},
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
    return list(removed.values()), np.array([slopes.get(key, np.zeros(measured)) for key in keys])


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
            lenders = able[nearest(ours, theirs[able], 1, threads)[0][:, 0]]
            matrix[np.ix_(rows, block.columns)] = donors[np.ix_(lenders, block.columns)]


def _leading_scores(values: Floats, blocks: list[Block]) -> Floats:
    """A row that lacks a table is put on an axis of its own, as far off as a typical row is."""
    parts = []
    for block in blocks:
        scores = values[:, block.columns] @ block.axes
        typical = np.sqrt(np.nanmean((scores**2).sum(axis=1)))
        parts += [np.nan_to_num(scores), typical * np.isnan(scores[:, :1])]
    return np.hstack(parts)
