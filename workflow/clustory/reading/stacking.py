"""Several files as one table: their observations, on the variables that all of them have."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from clustory.analysis.numerics import matrices
from clustory.errors import UserError, listed, naming
from clustory.reading.columns.names import Names, folded
from clustory.reading.merging import (
    OwnColumn,
    Piece,
    have_own_rows,
    merge_annotations,
    merge_origins,
    own_columns,
)
from clustory.reading.sources import Source
from clustory.records.base import Choice, Ints, Note, labelled_notes
from clustory.records.data import Annotation, ColumnRole, Spelling, Table
from clustory.records.origin import Origin
from clustory.settings import Reading
from clustory.settings.loader import file_stem
from clustory.wording import counted, told_apart

SOURCE, OWN_SOURCE = "source", "source (original)"
SOURCE_ROLE = ColumnRole(SOURCE, "annotation", "each row's file")
SETTING_OF_ROLE = {
    "measurement": "columns",
    "categorical": "categorical",
    "annotation": "annotations",
}
POOLED = ("ordinal", "missing_codes")  # what any file shows of these holds for all


def source_names(sources: list[Source]) -> list[str]:
    """Each file's stem or, if stems repeat, those parts of the paths that differ."""
    paths = [Path(source.path).absolute() for source in sources]
    if len(set(stems := list(map(file_stem, paths)))) == len(stems):
        return stems
    backwards = [[stem, *path.parent.parts[:0:-1]] for stem, path in zip(stems, paths, strict=True)]
    differing = [parts for parts in zip(*backwards, strict=False) if len(set(parts)) > 1]
    names = ["/".join(parts) for parts in zip(*reversed(differing), strict=True)]
    return told_apart(names or stems)


def stacked_ids(names: list[str], ids: list[list[str]]) -> list[str]:
    """All files' ids in turn. If any repeats, each starts with the name of its file."""
    every = [each for own in ids for each in own]
    if len(set(every)) == len(every):
        return every
    return told_apart(f"{name}_{x}" for name, own in zip(names, ids, strict=True) for x in own)


def source_of(table: Table) -> Annotation | None:
    """Each row's file, if the table was stacked."""
    found = (each for each in table.annotations if each.name == SOURCE)
    return next(found, None) if SOURCE_ROLE in table.roles else None


def other_keys(table: Table) -> list[list[str]]:
    """What else a sample sheet may go by: each stacked row's id in its own file, or its source."""
    if not (source := source_of(table)):
        return []
    names = [[*(source.levels or []), ""][code] for code in source.values]
    own = [each.removeprefix(f"{name}_") for each, name in zip(table.ids, names, strict=True)]
    return [own] * (own != table.ids) + [names]


def stack_files(
    sources: list[Source], settings: Reading, read: Callable[[Reading, Source], Table]
) -> Table:
    """Read each file, and again if it was not read as the largest was. Then stack them."""
    sources = list(map(_without_counter, sources))
    tables = [read(settings, source) for source in sources]
    lead = max(tables, key=lambda table: len(table.ids) * len(table.variables))
    choices = _pool_choices([lead, *tables])
    pieces = []
    for name, source, table in zip(source_names(sources), sources, tables, strict=True):
        if changes := _differences(table, lead, choices):
            with naming("with the settings that suit the largest file"):
                table = read(settings.model_copy(update=changes), source)
        own = settings.model_copy(update={"path": source.path})
        pieces.append(Piece(name, table, own, source.data))
    named = list(dict.fromkeys([SOURCE, *(name for table in tables for name in table.named)]))
    return replace(_stack(pieces, lead), choices=choices, named=named)


def _without_counter(source: Source) -> Source:
    """A slice of a DataFrame counts on from the slice before, which gives it no ids."""
    index = getattr(source.data, "index", None)
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return replace(source, data=source.data.reset_index(drop=True))
    return source


def _pool_choices(tables: list[Table]) -> list[Choice]:
    """The first table's, with what the others add to `POOLED`."""
    pooled = {each.setting: each for each in tables[0].choices}
    for each in (each for table in tables for each in table.choices if each.setting in POOLED):
        first = pooled.get(each.setting, each)
        pooled[each.setting] = replace(first, value=each.value | first.value)
    return list(pooled.values())


def _differences(table: Table, lead: Table, choices: list[Choice]) -> dict[str, Any]:
    """The settings with which a file is read as `lead` was, or none if it is already."""
    chosen = {each.setting: each.value for each in table.choices}
    changes = {
        each.setting: each.value
        for each in choices
        if each.setting in (*POOLED, "angles") and each.value != chosen.get(each.setting)
    }
    if not any(map(Names(table.variables).spelled_out, lead.variables)):
        return changes | {"observations": lead.how_read.get("Observations", "rows")}
    own = {role.name: role.role for role in table.roles}
    leads = {folded(role.name): role.role for role in lead.roles if role.role != "left out"}
    wanted = {name: leads.get(folded(name), role) for name, role in own.items()}
    if wanted != own:
        changes["id"] = next((name for name in wanted if wanted[name] == "id"), None)
        for role, setting in SETTING_OF_ROLE.items():
            changes[setting] = [name for name in wanted if wanted[name] == role]
    return changes


def _stack(pieces: list[Piece], lead: Table) -> Table:
    tables, names = [piece.table for piece in pieces], [piece.name for piece in pieces]
    sizes = [len(table.ids) for table in tables]
    rows: list[Ints] = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    variables, columns, others = _shared_variables(pieces)
    undetected = [
        np.zeros((len(x.ids), len(own)), bool) if x.undetected is None else x.undetected[:, own]
        for x, own in zip(tables, columns, strict=True)
        if any(each.undetected is not None for each in tables)
    ]

    # A column is spelled as in the first file that has it.
    roles = {folded(role.name): role for table in tables[::-1] for role in table.roles}
    spelled = {key: role.name for key, role in roles.items()} | {SOURCE: OWN_SOURCE}

    def merged(kind: str) -> list[Annotation]:
        placed = (
            (replace(each, name=spelled.get(folded(each.name), each.name)), own)
            for table, own in zip(tables, rows, strict=True)
            for each in getattr(table, kind)
        )
        return merge_annotations(placed, sum(sizes))

    categorical = [each for each in merged("categorical") if each.name not in others]
    ids = stacked_ids(names, [table.ids for table in tables])
    if numbered := all(table.numbered for table in tables):
        ids = [str(number + 1) for number in range(len(ids))]
    return Table(
        ids=ids,
        variables=variables,
        values=_stack_values([table.values for table in tables], columns),
        categorical=categorical,
        annotations=[
            Annotation(SOURCE, np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), names),
            *merged("annotations"),
        ],
        how_read=_how_read(pieces),
        roles=[SOURCE_ROLE, *_roles(tables, others)],
        notes=_notes(pieces, others, ids[0]),
        numbered=numbered,
        missing_values=lead.missing_values,
        spellings=_spellings(tables),
        low_fills=lead.low_fills,
        undetected=np.vstack(undetected) if undetected else None,
        origin=_origin(pieces, rows) if have_own_rows(pieces) else None,
    )


def _stack_values(held: list[matrices.Matrix], columns: list[Ints]) -> matrices.Matrix:
    """These columns of each, in the widest type, and sparse if any is."""
    widest, any_sparse = (
        np.result_type(*(x.dtype for x in held)),
        any(map(matrices.is_sparse, held)),
    )
    parts = (
        matrices.take(values[rows], columns=own).astype(widest)
        for values, own in zip(held, columns, strict=True)
        for rows in matrices.row_blocks(values)
    )
    blocks = (sparse.csr_array(x).sorted_indices() if any_sparse else x for x in parts)
    return matrices.stack(blocks, widest.itemsize * sum(each.size for each in held))


def _analysed(table: Table) -> list[str]:
    return table.variables + [each.name for each in table.categorical]


def _shared_variables(pieces: list[Piece]) -> tuple[list[str], list[Ints], list[str]]:
    """Their names, each file's columns of them, and the names of the others."""
    tables = [piece.table for piece in pieces]
    lookups = [Names(_analysed(table)) for table in tables]
    every = dict.fromkeys(name for table in tables for name in _analysed(table))
    others = [name for name in every if not all(each.spelled_out(name) for each in lookups)]
    if len(others) == len(every):
        examples = "; ".join(f"{x.name} has {listed(_analysed(x.table), 3)}" for x in pieces[:4])
        raise UserError(
            f"no variable is in all the files, so they cannot be stacked: {examples}. If they hold"
            " the same observations, give them under `tables` instead."
        )
    absent = set(others)
    variables = [name for name in tables[0].variables if name not in absent]
    columns = []
    for table, lookup in zip(tables, lookups, strict=True):
        place = {name: number for number, name in enumerate(table.variables)}
        columns.append(np.array([place[lookup.spelled_out(name)[0]] for name in variables], int))
    return variables, columns, others


def _notes(pieces: list[Piece], unshared: list[str], first_id: str) -> list[Note]:
    notes = labelled_notes({piece.name: piece.table.notes for piece in pieces})
    if unshared:
        which = f"{counted(len(unshared), 'variable')} that not every file has"
        notes.append(Note("warning", f"Dropped {which}: {listed(unshared)}.", unshared, which))
    text = f"Ids repeat between the files, so each now starts with its source, as in {first_id}."
    return notes + [Note("adjusted", text)] * (first_id != pieces[0].table.ids[0])


def _how_read(pieces: list[Piece]) -> dict[str, str]:
    """What all files have in common is said once."""
    found = {}
    for key in dict.fromkeys(key for piece in pieces for key in piece.table.how_read):
        ways = {x.name: x.table.how_read[key] for x in pieces if key in x.table.how_read}
        each = "; ".join(f"{name}: {way}" for name, way in ways.items())
        found[key] = each if len(set(ways.values())) > 1 else next(iter(ways.values()))
    return found


def _roles(tables: list[Table], unshared: list[str]) -> list[ColumnRole]:
    roles = {role.name: role for table in tables for role in table.roles}
    for name in roles.keys() & unshared:
        roles[name] = ColumnRole(name, "left out", "not analysed in every file")
    return list(roles.values())


def _spellings(tables: list[Table]) -> dict[str, Spelling]:
    """With the cells of all files, since a rule must hold for each."""
    found = {}
    for name in dict.fromkeys(name for table in tables for name in table.spellings):
        each = [table.spellings[name] for table in tables if name in table.spellings]
        pairs = dict(pair for x in each for pair in zip(x.cells, x.values, strict=True))
        heading = each[0].heading if all(x.heading for x in each) else None
        found[name] = Spelling(heading, list(pairs), list(pairs.values()))
    return found


def _origin(pieces: list[Piece], rows: list[Ints]) -> Origin:
    """Every row of every file, under all the headings that any has, and then its source."""
    keyed, sources = [], []
    observations: list[int] = []
    for piece, own in zip(pieces, rows, strict=True):
        origin = piece.table.origin
        assert origin
        places = len(observations) + np.arange(len(origin.rows))
        observations += np.append(own, -1)[origin.observations].tolist()
        keys = told_apart(map(folded, origin.titles))
        for key, column in zip(keys, own_columns(piece, places), strict=True):
            keyed.append((key, replace(column, title=OWN_SOURCE) if key == SOURCE else column))
        cells = pa.chunked_array([[piece.name] * len(places)])
        sources.append((None, OwnColumn(SOURCE, cells, places)))
    return merge_origins([*keyed, *sources], np.array(observations))
