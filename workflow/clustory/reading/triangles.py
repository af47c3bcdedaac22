"""Check a matrix of distances, and complete it if it is one triangle."""

import numpy as np

from clustory.errors import UserError
from clustory.records.base import Flags, Floats, Note

# As shares of the largest distance. Single precision leaves so much on a diagonal.
ASYMMETRY, OFF_ZERO = 1e-3, 1e-3
LARGEST = 1e100  # sums of squares of anything larger may overflow


def complete_matrix(values: Floats, ids: list[str]) -> tuple[Floats, str, list[Note]]:
    """The symmetric matrix, how it was laid out, and a note if it had to be evened out.

    `values` is rows by columns, both in the order of `ids`, with NaN for an empty cell.
    """
    height, width = values.shape
    if height != width or height < 2:
        raise UserError(
            f"a distance matrix has as many rows as columns, and at least 2, but this has"
            f" {height:,} by {width:,}. If these are measurements, choose another `distance`."
        )
    square = np.array(values, float)

    def refuse(flags: Flags, problem: str, advice: str) -> None:
        if flags.any():
            row, column = divmod(int(flags.argmax()), width)
            found = problem.format(square[row, column], square[column, row])
            raise UserError(f"the distance from {ids[row]} to {ids[column]} {found}. {advice}")

    refuse(np.abs(square) > LARGEST, "is {:g}", "Give every pair a finite distance.")
    largest, diagonal = np.nanmax(np.abs(square), initial=0), np.eye(height, dtype=bool)
    refuse(
        diagonal & (np.abs(square) > OFF_ZERO * largest),
        "is {:g}, and not 0",
        "If these are similarities or correlations, give 1 minus each.",
    )
    refuse(square < -1e-6 * largest, "is negative ({:g})", "Give distances of 0 or more.")
    layout, lower = "a square", np.tri(height, k=-1, dtype=bool)
    for half, other in ((lower, "an upper"), (lower.T, "a lower")):
        if layout == "a square" and not np.nan_to_num(square[half]).any():
            square[half], layout = np.nan, f"{other} triangle"
    square[diagonal] = 0
    square = np.where(np.isnan(square), square.T, square)
    refuse(np.isnan(square), "is missing", "Fill it in, or leave out one of the two.")
    uneven = np.abs(square - square.T)
    refuse(
        uneven > ASYMMETRY * largest,
        "is {:g}, but {:g} the other way",
        "Make the matrix symmetric, or leave one triangle empty.",
    )
    text = f"Averaged the two triangles of the matrix, which differ by up to {uneven.max():.2g}."
    notes = [Note("adjusted", text)] if uneven.max() > 1e-9 * largest else []
    return np.maximum((square + square.T) / 2, 0), layout, notes
