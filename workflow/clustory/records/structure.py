"""Components, neighbours, k-means fits, trees and maps of the prepared matrix."""

from dataclasses import dataclass

from clustory.records.base import Floats, Ints, Note


@dataclass(frozen=True)
class Pca:
    """The leading components. A table with one variable, or two rows, has only one.

    With another `distance` than the Euclidean they are its principal coordinates. The loadings are
    then correlations, the total is that of the positive eigenvalues, and noise is a broken stick.
    """

    mean: Floats
    loadings: Floats  # variables by components
    scores: Floats  # observations by components
    variance: Floats
    total_variance: float
    noise_variance: Floats  # what shuffled columns give each component
    above_noise: int
    notes: list[Note]
    distance: str = "euclidean"
    # For coordinates or the user's own embedding, the columns of `Prepared.points` by axes.
    directions: Floats | None = None

    @property
    def has_correlations(self) -> bool:
        """Whether the axes are no sums of the variables, so that `loadings` are correlations."""
        return self.directions is not None

    @property
    def of_distances(self) -> bool:
        """Whether these are principal coordinates."""
        return self.distance != "euclidean"

    @property
    def axis(self) -> str:
        """What an axis is called, before its number."""
        return "PCo" if self.of_distances else "PC"

    @property
    def noun(self) -> str:
        """The word for an axis, with or without "principal" before it."""
        return "coordinate" if self.of_distances else "component"

    @property
    def rotation(self) -> Floats:
        """What turns the centred `Prepared.points` into scores."""
        return self.loadings if self.directions is None else self.directions

    @property
    def proportion(self) -> Floats:
        """Each component's share of the total variance."""
        return self.variance / self.total_variance


@dataclass(frozen=True)
class Neighbours:
    """Each row's nearest other rows, nearest first."""

    indices: Ints
    distances: Floats
    notes: list[Note]
    among: Ints | None = None  # in a very large table, the rows that can be neighbours, ascending


@dataclass(frozen=True)
class Piece:
    """What a shard has made of a pass over the table. See analysis/numerics/passes.py."""

    number: int
    arrays: dict[str, Floats]


@dataclass(frozen=True)
class Restart:
    """Where k-means ended from one random start."""

    k: int
    number: int
    wcss: float
    centres: Floats


@dataclass(frozen=True)
class KMeansFit:
    """The best k-means partition found for one k."""

    k: int
    labels: Ints  # from 1, by decreasing size
    wcss: float  # of all rows, in the space analysed
    restart_wcss: Floats  # on the rows and components searched
    searched_wcss: float  # likewise, after the local search
    notes: list[Note]
    columns: int = 0  # of the space analysed: all of `Prepared.points`, or so many components
    searched_columns: int = 0  # likewise, of the space searched
    refined: bool = True  # False if there was no local search, and the best restart was kept


@dataclass(frozen=True)
class Tree:
    """A hierarchical clustering, with the order of its leaves."""

    linkage: str
    metric: str
    merges: Floats  # left, right, height, size, in SciPy's convention
    order: Ints  # the leaves from left to right
    splits: Ints  # for each merge, the position in `order` where its right branch starts
    notes: list[Note]
    columns: int = 0  # as for k-means; 0 if it was given the distances
    p: float | None = None  # the power of a Minkowski metric
    cells: int | None = None  # the number of k-means cells, if it joins those and not the rows
    of_coordinates: bool = False  # the metric is taken in the coordinates of another `distance`


@dataclass(frozen=True)
class VariableTree:
    """The heatmaps' variables, clustered by correlation."""

    variables: Ints  # columns of the prepared matrix; the tree's leaves index this array
    tree: Tree
    labels: Ints  # their modules, each of which is one branch
    notes: list[Note]


@dataclass(frozen=True)
class Map:
    """The observations in two dimensions, and how to read the picture."""

    name: str  # its table's name: pca, tsne, tsne_p50, umap, ...
    title: str  # such as "t-SNE, perplexity 30"
    axes: list[str]
    caution: str  # what not to conclude from it
    citation: str
    points: Floats  # observations by 2
    recall: Floats  # each point's share of true neighbours kept
    recall_neighbours: int
    notes: list[Note]


@dataclass(frozen=True)
class OwnMaps:
    """The maps that came with the user's file."""

    maps: list[Map]
    notes: list[Note]


@dataclass(frozen=True)
class Modules:
    """Clusters of all the analysed variables."""

    labels: Ints  # by variable, from 1 by decreasing size
    correlation: Floats  # each variable's mean with the others of its module; NaN if it is alone
    scores: Floats  # observations by modules: the mean of their variables' z-scores
    notes: list[Note]
    chance: float = 0  # the highest mean correlation in as many modules of shuffled variables
