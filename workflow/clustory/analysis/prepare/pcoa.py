"""For a distance other than the Euclidean: the distances, and points that stand in for them."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import squareform

from clustory.analysis import coordinates
from clustory.analysis.numerics import dissimilarities, matrices
from clustory.analysis.numerics.matrices import Matrix
from clustory.analysis.numerics.pairwise import (
    check_directions,
    of_subset,
    on_unit_sphere,
    pairwise,
)
from clustory.analysis.numerics.parallel import blocks, in_threads
from clustory.analysis.prepare import batch_effects, scaling
from clustory.analysis.prepare.landmarks import RANDOM_LANDMARKS, choose_landmarks
from clustory.errors import UserError, listed
from clustory.limits import LANDMARK_AXES, LANDMARKS
from clustory.records.base import Flags, Floats, Ints, Note
from clustory.records.data import Annotation, Table
from clustory.records.prepared import Coordinates, Filling, Preparation, Prepared, Transform
from clustory.settings.distance_table import ANGULAR, DISTANCES, distance_name
from clustory.wording import counted

POOR_FIT = 0.5  # a negative eigenvalue of this size, against the first, makes the note a warning
NOT_PRESENT = {"0", "-", "f", "n", "no", "false", "none", "absent", "neg", "negative"}
REACH = 1.1  # a new row may be so much further from its nearest than any old row is


def skipped_values(original: Matrix, kept: Ints, missing: str) -> Flags | None:
    """Which values of the `kept` columns the distances skip, if they skip any."""
    if missing != "pairwise":
        return None
    columns = matrices.lazy_columns(original, kept)
    return np.concatenate([np.isnan(columns[rows]) for rows in matrices.row_blocks(columns)])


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
    prepared: Prepared, absent: Flags | None, table: Table, design: Floats | None, threads: int = 1
) -> Prepared:
    """Add points whose Euclidean distances stand for the distances between the prepared rows.

    Args:
        prepared: Its preparation names the distance.
        absent: For gower, which measurements of the prepared matrix were missing.
        table: What it was prepared from.
        design: The effects to remove from the distances, as observations by columns.
        threads: How many processors to use.
    """
    steps = prepared.preparation
    if steps.distance in ANGULAR:
        return _with_directions(prepared)
    rows = _rows_to_compare(prepared.matrix, absent, table, prepared.rows, steps)
    ranges: Floats = np.ones(rows.shape[1])
    if DISTANCES[steps.distance].mixed:
        ranges = np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0)
        rows /= ranges
    if len(rows) > LANDMARKS:
        prepared = _with_landmarks(prepared, rows, ranges, design, threads)
    else:
        square, unknown = _square(rows, steps)
        pairs = counted(unknown.sum() // 2, "pair")
        notes = _unknown_notes(unknown.sum(axis=1) > 0, pairs, prepared)
        prepared = replace(prepared, notes=prepared.notes + notes)
        prepared = _with_coordinates(prepared, square, rows, ranges, design)
    if design is not None:  # so that the heatmaps and markers show what the distances now hold
        slopes = batch_effects.take_out(prepared.matrix[:, : len(steps.kept)], design)
        prepared = replace(prepared, removed_slopes=slopes)
    if prepared.distances is None and not np.array_equal(rows, prepared.matrix):
        return replace(prepared, compared=rows)
    return prepared


def distances_among(prepared: Prepared, rows: Ints, threads: int = 1) -> Floats:
    """The distances themselves among some `rows`, which are in order, as SciPy's condensed vector.

    Unless they are stored, what `remove` takes from the distances is fitted to these rows alone.
    """
    steps = prepared.preparation
    if prepared.distances is not None:
        return of_subset(prepared.distances, len(prepared.ids), rows)
    whole = prepared.matrix if prepared.compared is None else prepared.compared
    values = np.asarray(matrices.take(whole, rows), float)
    if steps.distance in ANGULAR:
        return pairwise(values, steps.distance, threads=threads)
    square = _square(values, steps)[0]
    if steps.effects:
        design = batch_effects.design_of(prepared.removed, steps.effects)[rows]
        design -= design.mean(axis=0)
        square = coordinates.regress_out(coordinates.inner_products(square), design)
    return np.asarray(squareform(square, checks=False))


def _with_directions(prepared: Prepared) -> Prepared:
    distance, matrix = prepared.preparation.distance, prepared.matrix
    check_directions(matrix, distance, prepared.ids, "`distance`")
    points = matrices.by_blocks(matrix, lambda block: on_unit_sphere(block, distance))
    if matrices.squared_lengths(points, points[0]).max() < dissimilarities.ROUNDING:
        raise UserError(coordinates.ALL_ALIKE)
    return replace(prepared, placed=points)


def _square(rows: Floats, steps: Preparation) -> tuple[Floats, Flags]:
    """All distances among the compared `rows`, and which are the mean for want of shared values."""
    square = dissimilarities.among(rows, steps.distance, _categories(steps))
    if (unknown := np.isnan(square)).any():
        square[unknown] = np.nansum(square) / max(1, (~unknown).sum() - len(square))
    return square, unknown


def _unknown_notes(flags: Flags, pairs: str, prepared: Prepared) -> list[Note]:
    if not (names := [prepared.ids[row] for row in np.flatnonzero(flags)]):
        return []
    text = (
        f"The mean distance stands in for {pairs} of observations"
        f" with no variable in common, among {listed(names)}."
    )
    return [Note("warning", text, names)]


def _categories(steps: Preparation) -> int:
    """How many of the compared columns are codes of levels."""
    return len(steps.encodings) if DISTANCES[steps.distance].mixed else 0


def _mean_squares(square: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", square, square) / len(square))


def _reach(square: Floats) -> float:
    return REACH * float(square.min(axis=1, where=square > 0, initial=square.max()).max())


def _with_coordinates(
    prepared: Prepared, square: Floats, rows: Floats, ranges: Floats, design: Floats | None
) -> Prepared:
    count, mean_squares, reach = len(square), _mean_squares(square), _reach(square)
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


def _with_landmarks(
    prepared: Prepared, rows: Floats, ranges: Floats, design: Floats | None, threads: int
) -> Prepared:
    """Landmark MDS: each row is placed by its distances to a few, whose coordinates are exact."""
    steps = prepared.preparation
    chosen = choose_landmarks(rows, prepared.matrix, steps.distance, _categories(steps), threads)
    landmarks = rows[chosen]
    square = _square(landmarks, steps)[0]
    points, eigenvalues = coordinates.principal_coordinates(coordinates.inner_products(square))
    points = points[:, :LANDMARK_AXES]
    found = Coordinates(
        points, eigenvalues, landmarks, ranges, _mean_squares(square), 0, None, True
    )
    placed, gaps, lengths, unknown = _project(rows, found, steps, threads)
    # The variance on all axes, of which the negative ones count as among the landmarks.
    variance = lengths.mean() - np.square(placed.mean(axis=0)).sum()
    variance *= eigenvalues[eigenvalues > 0].sum() / eigenvalues.sum()
    left_out = max(0.0, variance - placed.var(axis=0).sum())
    slopes = None if design is None else batch_effects.take_out(placed, design)
    found = replace(found, reach=max(_reach(square), REACH * gaps.max()), slopes=slopes)
    share = float(1 - left_out / (left_out + placed.var(axis=0).sum()))
    text = (
        f"Each observation was placed by its {distance_name(steps.distance)} distances to"
        f" {len(landmarks):,} landmarks: {RANDOM_LANDMARKS:,} random observations, and others far"
        f" from those, so that rare groups are kept. About {share:.0%} of the variance is in the"
        f" leading {counted(placed.shape[1], 'coordinate')}, and no more were computed."
    )
    notes = [Note("approximated", text), _note_on(found, steps.distance)]
    return replace(
        prepared,
        preparation=replace(steps, coordinates=found),
        placed=placed,
        placed_share=share,
        notes=prepared.notes + _unknown_notes(unknown, "some pairs", prepared) + notes,
    )


def _note_on(found: Coordinates, distance: str) -> Note:
    name, share = distance_name(distance), found.negative_share
    name += " distances among the landmarks" if found.of_landmarks else " distances"
    kept = counted(int((found.eigenvalues > 0).sum()), "principal coordinate")
    if not share:
        return Note("adjusted", f"The {name} are kept exactly by their {kept}.")
    worst = -found.eigenvalues[-1] / found.eigenvalues[0]
    text = (
        f"No set of points has exactly these {name}: negative eigenvalues"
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
    For an angle, the rows are only scaled to unit length, and one with no direction gets NaN.
    """
    if not (found := steps.coordinates):

        def direction(block: Floats) -> Floats:
            unit = on_unit_sphere(block, steps.distance)
            return np.where(unit.any(axis=1, keepdims=True), unit, np.nan)

        return matrices.by_blocks(rows, direction)
    rows = _rows_to_compare(rows, absent, table, np.arange(len(rows)), steps) / found.ranges
    shifts = None if design is None or found.slopes is None else design @ found.slopes
    placed, gaps = _project(rows, found, steps, 1, shifts)[:2]
    placed[gaps > found.reach] = np.nan
    return placed


def _project(
    rows: Floats, found: Coordinates, steps: Preparation, threads: int, shifts: Floats | None = None
) -> tuple[Floats, Floats, Floats, Flags]:
    """The compared `rows` on the axes of `found`, less their `shifts`.

    Also each one's distance from the nearest old row, its squared distance from their centre, and
    whether any distance was unknown.
    """
    positive = found.eigenvalues[: found.points.shape[1]]
    # An axis that is small beside the negative ones would magnify a new row's misfit, so on such
    # an axis the row stays near to its nearest old row. An old row gets exactly its own place.
    # Landmarks keep only large axes, and would each gather a clump.
    trust = 1 if found.of_landmarks else positive / (positive - min(0, found.eigenvalues[-1]))
    old = np.array(found.rows, float, order="F")  # or each block would copy them
    placed, (gaps, lengths) = np.empty((len(rows), len(positive))), np.empty((2, len(rows)))
    unknown = np.empty(len(rows), bool)

    def fill(some: slice) -> None:
        apart = dissimilarities.between(rows[some], old, steps.distance, _categories(steps))
        absent, products = np.isnan(apart), found.mean_squares - apart**2
        apart[absent], products[absent] = np.inf, 0
        projected = products @ found.points / (2 * positive)
        if shifts is not None:
            projected -= shifts[some]
        anchors = found.points[apart.argmin(axis=1)]
        placed[some] = anchors + trust * (projected - anchors)
        gaps[some], unknown[some] = apart.min(axis=1), absent.any(axis=1)
        lengths[some] = found.mean_squares.mean() / 2 - products.mean(axis=1)

    in_threads(fill, blocks(len(rows), dissimilarities.BLOCK_ROWS), threads, "distances")
    return placed, gaps, lengths, unknown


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
