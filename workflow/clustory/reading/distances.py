"""A matrix of distances that the user brings: square or one triangle, with or without names."""

from pathlib import Path

import numpy as np

from clustory.errors import UserError, listed
from clustory.reading.columns.annotations import as_annotation
from clustory.reading.columns.ids import checked_ids, without_people
from clustory.reading.columns.names import Names, tidy
from clustory.reading.formats.grid import Grid
from clustory.reading.layout.frame import Column, Frame, column_names, grid_columns
from clustory.reading.layout.spelling import Missing, is_number
from clustory.reading.loading import load, read_file
from clustory.reading.problems import naming_the_file
from clustory.reading.triangles import complete_matrix
from clustory.reading.vocabulary import extended_by
from clustory.records.base import Floats
from clustory.records.data import Annotation, ColumnRole, Table
from clustory.settings import Reading
from clustory.settings.distance_table import check_distance_rows


def read_distances(settings: Reading, data: object = None) -> Table:
    """Read a matrix of distances, as a table with `distances` and no variables.

    Args:
        settings: How to read. With `data`, its `path` only names the matrix in messages.
        data: A DataFrame or a square array, in place of the file. It is never changed.
    """
    with naming_the_file(settings.path), extended_by(settings.vocabulary):
        frame = _load(settings, data)
        if isinstance(frame, Frame):
            ids, values, annotations = _of_frame(frame, settings)
        elif isinstance(frame.values, np.ndarray):
            ids, values, annotations = None, frame.values, []
        else:
            raise UserError("a sparse matrix cannot hold every distance. Give a dense one.")
        check_distance_rows("precomputed", len(values))
        names = ids or [str(number + 1) for number in range(len(values))]
        square, layout, remarks = complete_matrix(values, names)
    table = Table(
        ids=names,
        variables=[],
        values=np.empty((len(names), 0)),
        categorical=[],
        annotations=annotations,
        how_read=frame.how_read | {"Layout": f"distances, as {layout}"},
        roles=[ColumnRole(each.name, "annotation", "no row has its name") for each in annotations],
        notes=remarks,
        numbered=ids is None,
        missing_values=settings.missing_values,
        named=settings.annotations,
        distances=square,
    )
    return without_people(table, settings)


def _load(settings: Reading, data: object) -> Frame | Table:
    """The search for a table's extent would take a triangle's short rows for titles."""
    content = read_file(Path(settings.path), settings) if data is None else load(settings, data)
    return _of_grid(content, settings) if isinstance(content, Grid) else content


def _of_grid(grid: Grid, settings: Reading) -> Frame:
    starts = grid.rows(np.arange(len(grid.fields)), 3)
    rows = np.flatnonzero(
        [any(row) or count > 3 for row, count in zip(starts, grid.fields, strict=True)]
    )
    rows = rows[rows >= (settings.header_row or 1) - 1]
    while (
        len(rows) and grid.fields[rows[0]] < grid.fields.max() - 1 and starts[rows[0]][0][:1] == "#"
    ):
        rows = rows[1:]
    if len(rows) and grid.fields[rows[0]] == 1 and starts[rows[0]][0] == str(len(rows) - 1):
        rows = rows[1:]  # PHYLIP's first line counts the others
    if len(rows) < 2:
        raise UserError("there are fewer than two rows of distances. Export the matrix again.")
    check_distance_rows("precomputed", len(rows) - 1)
    (top,) = grid.rows(rows[:1])
    below = [starts[row][0] for row in rows[1:]]
    has_header = settings.header_row != 0 and bool(settings.header_row or _is_header(top, below))
    titles, rows = (top, rows[1:]) if has_header else ([""] * len(top), rows)
    if has_header and titles[0] == below[0] and grid.fields[rows].max() > len([*filter(None, top)]):
        titles = ["", *titles[:-1]]  # R leaves out the corner above the rows' names
    names, _ = column_names([tidy(title) for title in titles])
    columns, _ = grid_columns(grid, rows, names, titles, settings)
    return Frame(columns, rows + 1, has_header, grid.how_read, grid.notes)


def _is_header(top: list[str], below: list[str]) -> bool:
    """Numbers are names if they repeat the first column, or if the rest is square without them."""
    filled = [cell for cell in top if cell]
    words = {cell.upper() for cell in top[1:] if cell and not is_number(cell)}
    if words - {"NA", "NAN", "-"}:
        return True
    names_rows = filled[-len(below) :] == below and top[0] != "0"
    return names_rows or (len(filled) == len(below) > 1 and all(map(str.isdigit, filled)))


def _of_frame(frame: Frame, settings: Reading) -> tuple[list[str] | None, Floats, list[Annotation]]:
    """The ids if there are any, the rows by columns in that order, and other columns."""
    missing, height = Missing(settings.missing_values), len(frame.lines)
    columns = list(frame.columns)
    while len(columns) > height and columns[-1].is_empty and not columns[-1].title:
        columns.pop()
    first, ids = columns[0], None
    numeric = sum(not len(column.words) for column in columns)
    titled = frame.has_header and not first.title
    if frame.index or titled or len(first.words) > first.count or numeric > height:
        advice = "Give every row of the matrix its own name."
        texts = columns.pop(0).texts.to_pylist()
        ids = checked_ids(texts, "the first column", frame.lines, "row", advice)
    named = frame.has_header and [c.title for c in columns] != [*map(str, range(len(columns)))]
    if ids and named:
        return _by_name(ids, columns, settings.annotations, missing)
    if not ids:  # then a header alone names the observations, and columns of text describe them
        described = [c for c in columns if len(c.words) > c.count and len(columns) > height]
        columns = [column for column in columns if column not in described]
        ids = [column.name for column in columns] if named and len(columns) == height else None
        return ids, _numbers(columns, height), [as_annotation(c, missing) for c in described]
    return ids, _numbers(columns, height), []


def _by_name(
    ids: list[str], columns: list[Column], described: list[str], missing: Missing
) -> tuple[list[str], Floats, list[Annotation]]:
    by_title = {tidy(column.title): column for column in columns}
    names = [tidy(each) for each in ids]
    if not by_title.keys() >= set(names) and by_title.keys() >= set(map(_as_in_r, names)):
        names = list(map(_as_in_r, names))
    of_rows = set(names)
    others = [column for column in columns if tidy(column.title) not in of_rows]
    absent = [each for each, name in zip(ids, names, strict=True) if name not in by_title]
    if absent == ids[-1:] and [c.title for c in columns[1:]] == ids[:-1] and others:
        # A triangle without its diagonal has no row for the first name, and no column for the last.
        values = np.pad(_numbers(columns, len(ids)), [(1, 0), (0, 1)], constant_values=np.nan)
        return [columns[0].title, *ids], values, []
    if absent or len(columns) - len(others) != len(ids):
        unmatched = listed([column.name for column in others]) or "a repeated name"
        raise UserError(
            "a distance matrix has the same names on its rows and its columns, but the rows have"
            f" {listed(absent) or 'nothing'} and the columns have {unmatched} that the other side"
            " lacks. Correct the names or, if these are measurements, choose another `distance`."
        )
    numeric = [column.name for column in others if column.count > len(column.words)]
    if doubtful := [name for name in numeric if not any(map(Names([name]).matching, described))]:
        raise UserError(
            f"no row is named as the column {listed(doubtful)}. Add the row or, if the column"
            " describes the observations, list it under `annotations`."
        )
    annotations = [as_annotation(column, missing) for column in others if not column.is_empty]
    return ids, _numbers([by_title[name] for name in names], len(ids)), annotations


def _as_in_r(name: str) -> str:
    """What R's read.csv makes of a name in a header."""
    dotted = "".join(each if each.isalnum() or each == "_" else "." for each in name)
    return dotted if dotted[:1].isalpha() else f"X{dotted}"


def _numbers(columns: list[Column], height: int) -> Floats:
    for column in columns:
        if column.doubt:
            raise column.doubt
        if len(column.words):
            raise UserError(
                f"{column.name} has the text {listed(column.distinct_words, 3)} among its"
                " distances. Correct it, or add it to `missing_values` if the other triangle has"
                " the distance."
            )
    values = np.column_stack([np.empty((height, 0)), *(column.numbers for column in columns)])
    if values.shape[1] == height - 1 and np.isnan(values[0]).all():
        # A lower triangle without its diagonal has nothing in its last column.
        return np.pad(values, [(0, 0), (0, 1)], constant_values=np.nan)
    return values
