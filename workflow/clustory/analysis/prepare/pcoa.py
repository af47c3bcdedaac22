"""For a distance other than the Euclidean: the distances, and points that stand in for them."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import squareform

from clustory.analysis import coordinates
from clustory.analysis.numerics import dissimilarities, matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.pairwise import check_directions
from clustory.analysis.numerics.parallel import blocks
from clustory.analysis.prepare import batch_effects, scaling
from clustory.errors import UserError, listed
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Coordinates, Filling, Preparation, Prepared, Transform
from clustory.settings.distance_table import DISTANCES, distance_name
from clustory.wording import counted

POOR_FIT = 0.5  # a negative eigenvalue of this size, against the first, makes the note a warning
NOT_PRESENT = {"0", "-", "f", "n", "no", "false", "none", "absent", "neg", "negative"}
REACH = 1.1  # a new row may be so much further from its nearest than any old row is


def skipped_values(original: Matrix, missing: str) -> Flags | None:
    """Which values the distances skip, if they skip any."""
    return np.isnan(matrices.dense(original)) if missing == "pairwise" else None


def _rows_to_compare(
    matrix: Floats, absent: Flags | None, table: Table, rows: Ints, steps: Preparation
) -> Floats:
    """A copy of the prepared measurements with NaN where they are `absent`, then the categories.

    Gower's distance takes each as a code, and Jaccard's each level as something that is present.
    """
    measured = matrix[:, : len(steps.kept)]
    columns = [measured if absent is None else np.where(absent, np.nan, measured)]
    by_name = {column.name: column for column in table.categorical}
    for encoding in steps.encodings:
        column = by_name[encoding.name]
        if not DISTANCES[steps.distance].mixed:
            levels = [level for level in encoding.levels if level.casefold() not in NOT_PRESENT]
            columns.append(np.nan_to_num(scaling.indicators(column, rows, levels)))
            continue
        code_of = {level: code for code, level in enumerate(encoding.levels)}
        codes = np.array([*(code_of.get(level, -1) for level in column.levels or []), np.nan])
        columns.append(codes[column.values[rows], None])
    return np.hstack(columns)


def add_coordinates(
    prepared: Prepared, absent: Flags | None, table: Table, design: Floats | None
) -> Prepared:
    """Add the distances between the prepared rows, and their principal coordinates.

    Args:
        prepared: Its preparation names the distance.
        absent: For gower, which measurements of the prepared matrix were missing.
        table: What it was prepared from.
        design: The effects to remove from the distances, as observations by columns.
    """
    steps, distance = prepared.preparation, prepared.preparation.distance
    rows = _rows_to_compare(prepared.matrix, absent, table, prepared.rows, steps)
    ranges: Floats = np.ones(rows.shape[1])
    check_directions(rows, distance, prepared.ids, "`distance`")
    if DISTANCES[distance].mixed:
        ranges = np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0)
        rows /= ranges
    square = dissimilarities.among(rows, distance, _categories(steps))
    if (unknown := np.isnan(square)).any():
        square[unknown] = np.nansum(square) / max(1, (~unknown).sum() - len(square))
        names = [prepared.ids[row] for row in np.flatnonzero(unknown.any(axis=1))]
        text = (
            f"The mean distance stands in for {counted(unknown.sum() // 2, 'pair')} of observations"
            f" with no variable in common, among {listed(names)}."
        )
        prepared = replace(prepared, notes=[*prepared.notes, Note("warning", text, names)])
    if design is not None:  # so that the heatmaps and markers show what the distances now hold
        slopes = batch_effects.take_out(prepared.matrix[:, : len(steps.kept)], design)
        prepared = replace(prepared, removed_slopes=slopes)
    return _with_coordinates(prepared, square, rows, ranges, design)


def _categories(steps: Preparation) -> int:
    """How many of the compared columns are codes of levels."""
    return len(steps.encodings) if DISTANCES[steps.distance].mixed else 0


def _with_coordinates(
    prepared: Prepared, square: Floats, rows: Floats, ranges: Floats, design: Floats | None
) -> Prepared:
    count = len(square)
    mean_squares = np.einsum("ij,ij->j", square, square) / count
    reach = REACH * float(square.min(axis=1, where=square > 0, initial=square.max()).max())
    products, weighted = coordinates.inner_products(square), None
    if design is not None:
        weighted = batch_effects.fit_slopes(products, design)
        square = coordinates.regress_out(products, design)
    points, eigenvalues = coordinates.principal_coordinates(products)
    # Copies must stay copies, which the eigenvectors' last bits would undo.
    first = (square == 0).argmax(axis=1)
    for row in np.flatnonzero(first < np.arange(count)):
        if np.allclose(square[row], square[first[row]], rtol=1e-12, atol=0):
            points[row] = points[first[row]]
    slopes = None if weighted is None else weighted @ points / eigenvalues[: points.shape[1]]
    found = Coordinates(points, eigenvalues, rows, ranges, mean_squares, reach, slopes)
    return replace(
        prepared,
        preparation=replace(prepared.preparation, coordinates=found),
        distances=squareform(square, checks=False),
        notes=[*prepared.notes, _note_on(found, prepared.preparation.distance)],
    )


def _note_on(found: Coordinates, distance: str) -> Note:
    name, share = distance_name(distance), found.negative_share
    kept = counted(found.points.shape[1], "principal coordinate")
    if not share:
        return Note("adjusted", f"The {name} distances are kept exactly by their {kept}.")
    worst = -found.eigenvalues[-1] / found.eigenvalues[0]
    text = (
        f"No set of points has exactly these {name} distances: negative eigenvalues"
        f" ({(found.eigenvalues < 0).sum():,}) make up {100 * share:.2g}% of all eigenvalues by"
        f" size, and the largest is {100 * worst:.3g}% of the first. Their axes were left out,"
        f" which leaves {kept} and makes some distances longer."
    )
    return Note("warning" if worst > POOR_FIT else "approximated", text)


def place(
    rows: Floats, absent: Flags | None, table: Table, steps: Preparation, design: Floats | None
) -> Floats:
    """New rows in the principal coordinates, from their distances to the old (Gower 1968).

    `rows` are those of `table` as the prepared matrix, and the rest is as for `add_coordinates`. A
    row that is far from all old ones gets NaN, since the coordinates cannot show how it differs.
    """
    found = steps.coordinates
    assert found
    positive = found.eigenvalues[: found.points.shape[1]]
    # An axis that is small beside the negative ones would magnify a new row's misfit, so on such
    # an axis the row stays near to its nearest old row. An old row gets exactly its own place.
    trust = positive / (positive - min(0, found.eigenvalues[-1]))
    rows = _rows_to_compare(rows, absent, table, np.arange(len(rows)), steps)
    placed = np.empty((len(rows), len(positive)))
    for some in blocks(len(rows), dissimilarities.BLOCK_ROWS):
        apart = dissimilarities.between(
            rows[some] / found.ranges, found.rows, steps.distance, _categories(steps)
        )
        closest = np.nan_to_num(apart, nan=np.inf)
        products = -0.5 * np.nan_to_num(apart**2 - found.mean_squares)
        projected = products @ found.points / positive
        if design is not None and found.slopes is not None:
            projected -= design[some] @ found.slopes
        anchors = found.points[closest.argmin(axis=1)]
        placed[some] = anchors + trust * (projected - anchors)
        placed[some][closest.min(axis=1) > found.reach] = np.nan
    return placed


def on_leading_axes(steps: Preparation, count: int) -> Preparation:
    """With only the first `count` principal coordinates. `place` treats each axis on its own."""
    found = steps.coordinates
    assert found
    slopes = None if found.slopes is None else found.slopes[:, :count]
    return replace(steps, coordinates=replace(found, points=found.points[:, :count], slopes=slopes))


def in_no_order(steps: Preparation) -> Preparation:
    """With its observations sorted by their place, and so not telling whose values they are."""
    if not (found := steps.coordinates):
        return steps
    order = np.argsort(found.points[:, 0], kind="stable")
    parts = {name: getattr(found, name)[order] for name in ("points", "rows", "mean_squares")}
    return replace(steps, coordinates=replace(found, **parts))


def of_given_distances(table: Table, removed: list[Annotation], missing: str) -> Prepared:
    """A precomputed matrix with these annotations' effects removed. It has no variables."""
    if table.distances is None:
        raise UserError(
            "`distance: precomputed` needs a matrix of distances, and this table was read as"
            " observations by variables. Read it with read_distances()."
        )
    rows, notes = batch_effects.rows_with_values(
        removed, np.arange(len(table.ids)), table.ids, missing
    )
    ids, removed = [table.ids[row] for row in rows], [column.at(rows) for column in removed]
    effects, design, doubts = batch_effects.fit_design(removed, ids)
    matrix, one_hot, nothing = np.empty((len(rows), 0)), np.empty(0, bool), np.empty(0)
    steps = Preparation(
        "error",
        "none",
        "none",
        filling=Filling(nothing),
        fitted_transform=Transform("none", one_hot, 0, nothing),
        effects=effects,
        distance="precomputed",
    )
    prepared = Prepared(ids, [], matrix, rows, one_hot, steps, notes + doubts, removed=removed)
    return _with_coordinates(prepared, table.distances[np.ix_(rows, rows)], matrix, nothing, design)
