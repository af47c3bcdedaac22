"""The sizes at which a method changes, and the sizes and options that are refused."""

from typing import Literal

from clustory.errors import UserError

Linkage = Literal["ward", "complete", "single", "average", "centroid"]
Metric = Literal["euclidean", "manhattan", "minkowski", "correlation", "cosine"]

MAX_OBSERVATIONS = 20_000_000
MAX_CLUSTERS = 1000
# A larger array is kept in a file and read by blocks. A job then holds at most a few of this size.
MIN_MAPPED_BYTES = 2**28
MAX_HELD_BYTES = 3 * MIN_MAPPED_BYTES
MAX_SHARES = 32  # of that, among stacked files. Each mapped array keeps a file open
AUTO_TOP_VARIABLES = 2000
MAX_LABELLED_COLUMNS = 1000  # of a wider table, only the ids and annotations are handed back
MAX_DISTANCE_ROWS = 5000  # no step holds another `distance` between all pairs of more rows
# The time for principal coordinates grows with the cube of the rows, so these stand for the rest.
LANDMARKS, LANDMARK_AXES = 1000, 100
MAX_NESTED_LEVELS = 6
# The k-means fit that is set beside the described clusters, at their k.
MAX_MATCHED_K, MATCHING_RESTARTS = 200, 5
MAX_REMOVED_LEVELS, MAX_REMOVED_CELLS = 1000, 50_000_000  # cells are rows times levels

NO_NEW_ROWS = (
    "new rows cannot be placed with distance: precomputed, since the clusters have no variables to"
    " compare them on. Add the rows to the matrix, and analyse it again."
)

EXACT_TREE_ROWS = 25_000  # their distance matrix takes 2.5 GB
EXACT_WARD_ROWS = 50_000  # needs no matrix, but its time still grows with the square
WARD_MATRIX_ROWS, WARD_COLUMNS = 3000, 200
TREE_CELLS = 5000

EXACT_NEIGHBOUR_ROWS = 50_000
REFERENCE_ROWS = 250_000  # in a larger table, only so many rows can be the others' neighbours
SHARED_NEIGHBOURS = 90  # three times t-SNE's default perplexity
MIN_SEARCHED_NEIGHBOURS = 15  # as Leiden's graph takes
LARGE_MAP_ROWS, LARGE_MAP_NEIGHBOURS = 10_000, 30


def tsne_neighbours(rows: int, perplexity: float = 30) -> int:
    """How many neighbours t-SNE heeds."""
    usual = min(int(3 * perplexity), rows - 1)
    fewer = min(usual, max(int(perplexity), LARGE_MAP_NEIGHBOURS))
    return fewer if rows > LARGE_MAP_ROWS else usual


def searched_neighbours(rows: int) -> int:
    """How many every row gets. Where most rows are not mapped, t-SNE searches on its own."""
    return MIN_SEARCHED_NEIGHBOURS if rows > 4 * REFERENCE_ROWS else tsne_neighbours(rows)


def ward_needs_no_matrix(linkage: str, rows: int, columns: int) -> bool:
    """With few rows or many columns, the distance matrix is the quicker way."""
    return linkage == "ward" and rows > WARD_MATRIX_ROWS and columns <= WARD_COLUMNS


def exact_tree_rows(linkage: str, columns: int) -> int:
    """Up to how many rows the tree is exact."""
    no_matrix = ward_needs_no_matrix(linkage, EXACT_WARD_ROWS, columns)
    return EXACT_WARD_ROWS if no_matrix else EXACT_TREE_ROWS


def most_variables(width: int, top_variables: int | str | None) -> int:
    """How many of `width` variables this setting keeps, at most."""
    return min(
        width, AUTO_TOP_VARIABLES if top_variables == "auto" else int(top_variables or width)
    )


def check_k(k: int, available: int, what: str) -> None:
    """Refuse more clusters than there are of `what`, or than the limit."""
    if k > available:
        raise UserError(
            f"k is {k}, but there are only {available:,} {what}. Lower k, or set it to auto."
        )
    if k > MAX_CLUSTERS:
        raise UserError(f"k is {k}, and the limit is {MAX_CLUSTERS}. Lower k.")


def check_tree_options(linkage: str, metric: str, p: float | None) -> None:
    """Refuse a linkage, metric and power that do not go together."""
    if linkage in ("ward", "centroid") and metric != "euclidean":
        raise UserError(
            f"{linkage} linkage is defined only for euclidean distances, not {metric}."
            " Set linkage to average, complete or single, or metric to euclidean."
        )
    if metric == "minkowski" and p is None:
        raise UserError("the minkowski metric needs its power. Add, for example, p: 3.")
    if metric != "minkowski" and p is not None:
        raise UserError("p belongs to the minkowski metric. Set that metric, or remove p.")
