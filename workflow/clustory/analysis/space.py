"""The space that is analysed: all prepared variables, or their leading components."""

import numpy as np

from clustory.records.base import Floats

AUTO_ROWS = 2000
# Distances over so many variables are mostly noise, which blurs the maps of a few hundred cells.
NOISY_VARIABLES, NOISY_ROWS = 500, 300
AUTO_COMPONENTS = 50
SEARCH_COLUMNS = 100
ROWS_PER_COMPONENT, MIN_COMPONENTS = 6, 8


def embedding_named(setting: str | int) -> str | None:
    """The entry of `obsm` that the setting `space` names, if it names one."""
    return setting if isinstance(setting, str) and setting not in ("auto", "full") else None


def _is_auto(setting: str | int) -> bool:
    """An embedding stands in for the variables, and is then treated as they would be."""
    return isinstance(setting, str) and setting != "full"


def components_used(rows: int, variables: int, setting: str | int) -> int | None:
    """How many components stand in for the variables; None if the variables are used."""
    if _is_auto(setting):
        most_rows = NOISY_ROWS if variables > NOISY_VARIABLES else AUTO_ROWS
        return AUTO_COMPONENTS if rows > most_rows and variables > AUTO_COMPONENTS else None
    return None if setting == "full" else min(int(setting), rows - 1, variables)


def analysed_points(matrix: Floats, scores: Floats, setting: str | int) -> Floats:
    """The observations as k-means, Euclidean trees and the maps see them."""
    count = components_used(matrix.shape[0], matrix.shape[1], setting)
    return np.asarray(matrix, float) if count is None else np.ascontiguousarray(scores[:, :count])


def search_points(points: Floats, scores: Floats) -> Floats:
    """Where searches run: the space itself or, if that is wide, its leading components."""
    if points.shape[1] <= SEARCH_COLUMNS:
        return points
    return np.ascontiguousarray(scores[:, :SEARCH_COLUMNS])


def candidate_components(rows: int, variables: int, setting: str | int) -> int | None:
    """As `components_used`, for the space in which partitions are found and compared.

    There a wide table always gets components: with few rows, only the first few are above noise.
    """
    if _is_auto(setting) and variables > AUTO_COMPONENTS:
        wanted = max(MIN_COMPONENTS, min(rows // ROWS_PER_COMPONENT, AUTO_COMPONENTS))
        return min(wanted, rows - 1)
    return components_used(rows, variables, setting)


def candidate_points(matrix: Floats, scores: Floats, setting: str | int) -> Floats:
    """The observations as Leiden, the mixture and the recommendation see them."""
    count = candidate_components(matrix.shape[0], matrix.shape[1], setting)
    return search_points(
        matrix if count is None else np.ascontiguousarray(scores[:, :count]), scores
    )
