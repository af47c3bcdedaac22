"""Each stage's threads, memory and time, from the shape of the data.

The factors were fitted to measured jobs: `make benchmark PARTS=memory` checks them.
"""

import math
from dataclasses import dataclass
from importlib.util import find_spec

from clustory import limits
from clustory.analysis.space import SEARCH_COLUMNS, components_used
from clustory.pipeline.plan import Plan
from clustory.reading.sizes import reading_megabytes
from clustory.reading.sources import files_in, sources_among
from clustory.records.shape import Shape
from clustory.settings import Dataset
from clustory.settings.distance_table import takes_values_as_measured
from clustory.settings.transform_table import TRANSFORMS

BASE_MB = 450  # Python, the libraries, and compiling the kernels on first use
MEMORY_MARGIN, TIME_MARGIN = 1.25, 5
MAX_THREADS = 8
SECONDS_PER_THREAD = 1.5
LONG_SECONDS = 30
SERIAL = {
    "partition",
    "report",
    "workbook",
    "matrix",
    "associations",
    "labelled_cells",
}


@dataclass(frozen=True)
class Needs:
    """What one job is expected to take."""

    stage: str
    data_mb: float
    seconds: float  # on one core

    @property
    def mem_mb(self) -> int:
        """The memory to ask for."""
        return int(BASE_MB + MEMORY_MARGIN * self.data_mb)

    @property
    def minutes(self) -> int:
        """The time to ask for."""
        return 5 + math.ceil(TIME_MARGIN * self.seconds / 60)

    def threads_among(self, cores: int | None) -> int:
        """Short jobs leave half the cores free: their serial parts then run side by side."""
        wanted = 1 if self.stage in SERIAL else math.ceil(self.seconds / SECONDS_PER_THREAD)
        runs_alone = (
            self.stage in ("read", "scale", "pca", "figures") or self.seconds > LONG_SECONDS
        )
        return max(1, min(wanted, MAX_THREADS, cores // 2 if cores and not runs_alone else wanted))


def prepared_columns(shape: Shape, dataset: Dataset) -> int:
    """How many variables the prepared matrix has, at most."""
    tables = dataset.tables.values()
    keeps_all = dataset.top_variables == "auto" and takes_values_as_measured(dataset.distance)
    top = None if keeps_all else dataset.top_variables
    tops = [x.top_variables if "top_variables" in x.model_fields_set else top for x in tables]
    most = sum(limits.most_variables(shape.columns, each) for each in tops or [top])
    return min(most, shape.columns) + shape.encoded_columns


def leaves_no_zeros(dataset: Dataset) -> bool:
    """Whether its transform needs the whole table as an array."""
    return dataset.transform != "auto" and not TRANSFORMS[dataset.transform].keeps_zeros


def reading_needs(given: object) -> Needs:
    """What reading a source takes, or all those of some inputs."""
    tables = [sources_among([each]) for each in (given if isinstance(given, list) else [given])]
    megabytes = sum(
        reading_megabytes(file, len(stacked))
        for stacked in tables
        for source in stacked
        if source.data is None
        for file in files_in(source.path)
    )
    return Needs("read", megabytes, megabytes / 250)


def needs(stage: str, shape: Shape, plan: Plan) -> Needs:
    """What one kind of job takes, for a table of this shape."""
    dataset = plan.dataset
    if stage == "read":
        return reading_needs(plan.inputs)
    rows, columns = shape.rows, prepared_columns(shape, dataset)
    # The coordinates of another distance are exact, come from landmarks, or are its rows scaled.
    is_exact = dataset.distance == "precomputed" or rows <= limits.LANDMARKS
    axes = columns
    if takes_values_as_measured(dataset.distance):
        axes = rows if is_exact else limits.LANDMARK_AXES
    width = components_used(rows, axes, dataset.space) or axes
    side = min(rows, columns, 4000)
    ks = plan.sizes.kmeans or [60]
    mapped_rows = min(rows, limits.REFERENCE_ROWS)
    edges = mapped_rows * limits.tsne_neighbours(rows, max(30, *dataset.tsne.perplexity))

    # The arrays that jobs hold, in megabytes.
    per_column = 8e-6 * rows
    whole_table, whole, space = 8e-6 * shape.stored_values, per_column * columns, per_column * width
    # Large ones are read by blocks, unless they are joined to categories or to other tables.
    most = math.inf if shape.encoded_columns or dataset.tables else limits.MAX_HELD_BYTES / 2e6
    table, matrix = min(whole_table, most), min(whole, most)
    scores = per_column * min(columns, SEARCH_COLUMNS)
    graph, map_graph = per_column * limits.searched_neighbours(rows), 8e-6 * edges
    ids = 20 * per_column
    compared = min(rows, limits.EXACT_NEIGHBOUR_ROWS)
    searched = rows if rows <= 50_000 else 30_000
    searching = searched * sum(ks) * dataset.kmeans.restarts * min(width + 10, 60) * 4e-9
    indexing = 200 if rows > limits.EXACT_NEIGHBOUR_ROWS else 0
    # For tables/labelled.csv, a large table is read again unless it is very wide.
    own_rows = plan.source if shape.columns <= limits.MAX_LABELLED_COLUMNS else None
    other_file = {
        "annotations": plan.sample_sheet,
        "scale": plan.removing_sample_sheet,
        "assigned": plan.new_rows,
        "labelled": own_rows or plan.sample_sheet,
        "labelled_cells": plan.inputs,
    }.get(stage)
    extra_maps = 600 + 2 * space if set(dataset.embeddings) - {"tsne"} else 0

    placed = min(per_column * axes, most) * (dataset.distance != "euclidean")
    paired = min(rows, limits.MAX_DISTANCE_ROWS) * (dataset.distance != "euclidean")
    pairs, pairs_seconds = 8e-6 * paired**2, paired**2 * (columns + 100) * 2e-10
    filled_in = 2 * per_column * shape.columns * leaves_no_zeros(dataset)
    design = min(50 * per_column, 8e-6 * limits.MAX_REMOVED_CELLS) * 3 * bool(plan.remove)
    design += (3 * 8e-6 * min(rows, 10_000) * columns + 4e-5 * side**2) * bool(plan.remove)  # local
    preparing = table + 2 * matrix + filled_in + design
    preparing_seconds = (whole_table + whole) / 300
    if takes_values_as_measured(dataset.distance):
        landmarks = rows if is_exact else limits.LANDMARKS
        preparing += 3 * whole + placed + 4e-5 * landmarks**2
        preparing_seconds += landmarks * (landmarks**2 + rows * (columns + 50) * 2) * 3e-10

    def copies(count: int, size: float) -> float:
        return size + min((count - 1) * size, limits.MAX_HELD_BYTES / 2e6)  # large ones are files

    megabytes, seconds = {
        "scale": (preparing, preparing_seconds),
        "pca": (2 * matrix + copies(5, scores) + 8e-5 * side**2, whole * (side + 600) / 4e5),
        "removal": (preparing + matrix + 4e-5 * side**2, preparing_seconds + whole / 100),
        "neighbours": (
            copies(3, space) + graph + indexing,
            rows * compared * (width + 30) * 4.5e-11,
        ),
        "map": (copies(3, max(space, scores)) + graph + 6 * map_graph + extra_maps, graph / 4),
        "partition": (matrix + scores + 8 * graph, graph / 3),
        "verdict": (matrix + copies(3, scores) + 100, 3 + scores / 50),
        "borders": (matrix + copies(2, scores) + 100, 1 + scores / 100),
        "kmeans": (space + copies(3, scores), searching + space / 30),
        "tree": _tree_costs(rows, columns if plan.tree_distance.metric else axes, plan),
        "stability": (matrix + 2 * scores + 150, (dataset.resamples or 20) / 7 + scores / 30),
        "description": (
            2 * table + matrix + copies(2, scores) + 200,
            whole_table / 200 + space / 60,
        ),
        "model": (table + matrix + copies(2, scores) + 100, 1 + whole / 2000),
        "contributions": (matrix + 4e-2 * columns, 2),
        "contrasts": (2 * table + 200, len(dataset.contrasts) * table / 100),
        "assigned": (3 * matrix + graph, matrix / 50),
        "figures": (2 * table + matrix + scores + ids, 6),
        "labelled": (ids + 100, 1 + bool(own_rows) * whole_table / 60),
        "associations": (ids + copies(3, scores) + matrix + design, 2 + whole / 200),
        "labelled_cells": (3 * whole_table + 2 * scores, whole_table / 100),
        "report": (2 * ids + table + matrix, 1),
        "workbook": (ids, 3),
        "pca_scores": (copies(2, scores), scores / 50),
        "matrix": (2 * whole, whole / 50),
        "candidates": (
            copies(3, max(space, scores)) + 10 * per_column + 150,
            min(rows, 5000) / 2000 + min(rows / 5e4, 6),
        ),
        "selected": (space + copies(4, scores) + 50, 1 + space / 30),
        "judgement": (space + graph + 60 * per_column, 1 + rows / 3e5),
        "modules": (matrix + 100 + 2 * matrix * min(1, 3000 / rows) + 10 * per_column, 1),
    }.get(stage, (0, 1))
    if stage in ("tree", "associations"):  # these take the distances themselves
        megabytes, seconds = megabytes + 3 * pairs, seconds + pairs_seconds
    return Needs(stage, ids + placed + megabytes + reading_needs(other_file).data_mb, seconds)


def _tree_costs(rows: int, columns: int, plan: Plan) -> tuple[float, float]:
    metric = plan.tree_distance.metric or "euclidean"
    width = components_used(rows, columns, plan.tree_distance.space) or columns
    per_value = {"manhattan": 4e-10, "minkowski": 1e-8}.get(metric, 2.5e-11)
    copies = 1 if find_spec("fastcluster") else 2  # SciPy copies the distances
    points, megabytes, seconds = 8e-6 * rows * width, 0.0, 0.0
    for linkage in plan.dataset.hierarchy.linkage:
        leaves = rows if rows <= limits.exact_tree_rows(linkage, width) else limits.TREE_CELLS
        no_matrix = limits.ward_needs_no_matrix(linkage, leaves, width)
        # Without a matrix, pruning holds each row's distance to a few centres.
        distances = 4e-6 * (leaves**1.5 if no_matrix else copies * leaves**2)
        megabytes = max(
            megabytes, distances + points + min(points, limits.MAX_HELD_BYTES / 2e6) + 1e-4 * rows
        )
        seconds = max(seconds, rows * leaves * (width * per_value + 1e-8))
    return megabytes, seconds
