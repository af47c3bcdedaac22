"""Several tables of the same observations as one, side by side. Each also stays a part of it."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from clustory.analysis.numerics import matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.errors import UserError, listed
from clustory.reading.columns.names import tidy
from clustory.reading.merging import (
    OwnColumn,
    Piece,
    have_own_rows,
    known_values,
    merge_annotations,
    merge_origins,
    own_columns,
)
from clustory.reading.sample_sheet import near_matches
from clustory.records.base import Ints, Note, labelled_choices, labelled_notes
from clustory.records.data import Part, Spelling, Table, in_table
from clustory.records.origin import Origin
from clustory.wording import counted


def join_tables(pieces: list[Piece]) -> Table:
    """Every observation that any table has, with missing values for the tables that it lacks."""
    _refuse_unjoinable(pieces)
    ids = list(dict.fromkeys(each for piece in pieces for each in piece.table.ids))
    rows = [pd.Index(ids).get_indexer(pd.Index(piece.table.ids)) for piece in pieces]
    clashes = _clashes(pieces, rows)
    tables = [_rename(piece.table, clashes, piece.name) for piece in pieces]
    placed = list(zip(tables, rows, strict=True))
    blocks = [_spread_rows(table.values, own, len(ids)) for table, own in placed]
    is_sparse = any(map(matrices.is_sparse, blocks))
    upright = [table for table in tables if table.how_read.get("Observations") != "columns"]
    # The id of a table with its observations in columns names variables.
    roles = [r for t in tables for r in t.roles if r.role != "id" or any(t is x for x in upright)]
    parts = [
        Part(
            piece.name,
            replace(piece.table, origin=None),
            piece.reading.model_dump(mode="json", exclude_defaults=True) | {"path": piece.name},
            table.variables + [each.name for each in table.categorical],
        )
        for piece, table in zip(pieces, tables, strict=True)
    ]
    return Table(
        ids=ids,
        variables=[name for table in tables for name in table.variables],
        values=sparse.hstack(list(map(sparse.csr_array, blocks)), "csr")
        if is_sparse
        else np.hstack(blocks),
        categorical=merge_annotations(((c, r) for t, r in placed for c in t.categorical), len(ids)),
        annotations=merge_annotations(((c, r) for t, r in placed for c in t.annotations), len(ids)),
        how_read={} if upright else {"Observations": "columns"},
        roles=list({role.name: role for role in roles}.values()),
        notes=labelled_notes({x.name: x.table.notes for x in pieces}) + _unmatched(pieces),
        numbered=tables[0].numbered,
        missing_values=[each for table in tables for each in table.missing_values],
        choices=labelled_choices({piece.name: piece.table.choices for piece in pieces}),
        named=[name for table in tables for name in table.named],
        spellings={name: each for table in tables for name, each in table.spellings.items()},
        origin=_origin(pieces, rows, ids, clashes) if have_own_rows(pieces) else None,
        parts=parts,
    )


def _refuse_unjoinable(pieces: list[Piece]) -> None:
    if len(pieces) > 1 and (numbered := [x.name for x in pieces if x.table.numbered]):
        raise UserError(
            f"found no ids in {listed(numbered)}, and tables are never joined by position. Give"
            " each a column of ids, with no repeats or blanks, or name it with `id`."
        )


def refuse_disjoint(table: Table) -> None:
    """Stop if two of its tables have no observation in common."""
    for one, other in combinations(table.parts, 2):
        ours, theirs = one.table.ids, other.table.ids
        if set(ours).isdisjoint(theirs):
            pairs = [f"{a} and {b}" for a, b in near_matches(ours, theirs).items()]
            advice = (
                f"Spell them alike, if these are the same: {listed(pairs, 3)}."
                if pairs
                else "Check each table's `id` and `observations`. Files that hold other"
                " observations of the same variables are stacked by a list under `path`."
            )
            raise UserError(
                f"{one.name} ({listed(ours, 3)}) and {other.name} ({listed(theirs, 3)}) have no id"
                f" in common, so they cannot be joined. {advice}"
            )


def _unmatched(pieces: list[Piece]) -> list[Note]:
    """For each table, the ids that no other has."""
    counts = Counter(each for piece in pieces for each in piece.table.ids)
    alone = {x.name: [each for each in x.table.ids if counts[each] == 1] for x in pieces}
    notes = []
    for name, own in alone.items():
        if own and len(pieces) > 1:
            guesses = near_matches(own, [x for key in alone if key != name for x in alone[key]])
            items = [f"{x} (another has {guesses[x]})" if x in guesses else x for x in own]
            text = f"No table but {name} has {counted(len(own), 'id')}: {listed(items)}."
            notes.append(Note("warning", text, items))
    return notes


def _names_in(table: Table) -> set[str]:
    others = (role.name for role in table.roles if role.role not in ("id", "observation"))
    return {*table.variables, *others, *(x.name for x in table.annotations + table.categorical)}


def _clashes(pieces: list[Piece], rows: list[Ints]) -> set[str]:
    """The names that several tables have, but for annotations that agree wherever they meet."""
    counts = Counter(name for piece in pieces for name in _names_in(piece.table))
    described: dict[str, list[pd.Series]] = {}
    for piece, own in zip(pieces, rows, strict=True):
        for column in (each for each in piece.table.annotations if counts[each.name] > 1):
            described.setdefault(column.name, []).append(known_values(column, own))
    agreed = {
        name
        for name, parts in described.items()
        if len(parts) == counts[name] and (pd.concat(parts).groupby(level=0).nunique() == 1).all()
    }
    return {name for name, count in counts.items() if count > 1} - agreed


def _rename(table: Table, clashes: set[str], label: str) -> Table:
    new = {name: in_table(name, label) for name in clashes & _names_in(table)}
    spellings = {name: each for name, each in table.spellings.items() if name not in new}
    for name in new:
        each = table.spellings.get(name, Spelling(name))
        spellings[new[name]] = replace(each, heading=each.heading and new[name])
    return replace(
        table,
        variables=[new.get(name, name) for name in table.variables],
        categorical=[replace(x, name=new.get(x.name, x.name)) for x in table.categorical],
        annotations=[replace(x, name=new.get(x.name, x.name)) for x in table.annotations],
        roles=[replace(x, name=new.get(x.name, x.name)) for x in table.roles],
        named=[*table.named, *(new[name] for name in table.named if name in new)],
        spellings=spellings,
    )


def _spread_rows(values: Matrix, rows: Ints, height: int) -> Matrix:
    """The values in these of `height` rows, and NaN in the others."""
    lacking = np.full((1, values.shape[1]), np.nan, values.dtype)
    taken = np.full(height, len(rows))
    taken[rows] = np.arange(len(rows))
    if matrices.is_sparse(values):
        return sparse.vstack([values, sparse.csr_array(lacking)], "csr")[taken]
    return np.vstack([values, lacking])[taken]


def _origin(
    pieces: list[Piece], rows: list[Ints], ids: list[str], clashes: set[str]
) -> Origin | None:
    """The ids, and then each table's other columns. A long table's rows fit beside no others."""
    keys = [next((r.name for r in x.table.roles if r.role == "id"), "id") for x in pieces]
    every = np.arange(len(ids))
    keyed: list[tuple[Hashable, OwnColumn]]
    keyed = [(None, OwnColumn(keys[0], pa.chunked_array([ids]), every))]
    for piece, own, key in zip(pieces, rows, keys, strict=True):
        origin = piece.table.origin
        assert origin
        if np.count_nonzero(origin.observations >= 0) > len(own):
            return None
        merged = {each.name for each in piece.table.annotations} - clashes
        for place, column in enumerate(own_columns(piece, np.append(own, -1)[origin.observations])):
            name = tidy(column.title)
            if name in clashes:
                column = replace(column, title=in_table(name, piece.name))
            if name != key and (name or place):  # a first column with no heading holds the ids
                keyed.append((name if name in merged else (piece.name, place), column))
    return merge_origins(keyed, every)
