"""The maps and partitions on offer. A method's options become its section of the settings.

A map is a module of analysis/maps/ with `embed(inputs: MapInputs, **options) -> Layout`. A
partition method is a function of analysis/partitions/algorithms.py. Each is named as its key here.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any


@dataclass(frozen=True)
class Option:
    """A method's setting: a positive number, whole if its default is, or a list of them."""

    default: float
    meaning: str


@dataclass(frozen=True)
class Method:
    """What the report and the settings need to know of a method."""

    title: str
    citation: str
    caution: str = ""
    requires: tuple[str, str] | None = None  # an optional module, and the package that has it
    options: dict[str, Option] = field(default_factory=dict)


PCA = Method(
    "PCA",
    "Pearson K (1901), Philosophical Magazine 2:559-572",
    "Points that overlap here may differ in later components.",
)
PCOA = Method(
    "PCoA",
    "Gower JC (1966), Biometrika 53:325-338",
    "Points that overlap here may differ in later coordinates, and a gradient can look arched.",
)
ISLANDS = "The distances between islands, and their sizes, mean little."

MAPS = {
    "tsne": Method("t-SNE", "van der Maaten L, Hinton G (2008), JMLR 9:2579-2605", ISLANDS),
    "umap": Method(
        "UMAP",
        "McInnes L, Healy J, Melville J (2018), arXiv:1802.03426",
        ISLANDS,
        requires=("umap", "umap-learn"),
    ),
    "kernel_pca": Method(
        "Kernel PCA",
        "Schölkopf B, Smola A, Müller KR (1998), Neural Computation 10:1299-1319",
        "Arcs and horseshoes come from the kernel, and need not be in the data.",
    ),
    "ica": Method(
        "ICA",
        "Hyvärinen A (1999), IEEE Transactions on Neural Networks 10:626-634",
        "The axes are the least bell-shaped directions, which may be those of a few outliers.",
    ),
}

LEIDEN = "Traag VA, Waltman L, van Eck NJ (2019), Scientific Reports 9:5233"
RESOLUTION = Option(1.0, "Report the partition at each of these too. Higher is finer.")

PARTITIONS = {
    "leiden": Method("Leiden", LEIDEN, options={"resolution": RESOLUTION}),
    "leiden_shared": Method(
        "Leiden on shared neighbours", LEIDEN, options={"resolution": RESOLUTION}
    ),
    "mixture": Method(
        "Gaussian mixture",
        "Fraley C, Raftery AE (2002), Journal of the American Statistical Association 97:611-631",
        options={"k": Option(2, "Report a mixture of so many Gaussians too.")},
    ),
}


def variants(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One set of options for each combination of those that are lists."""
    choices = [value if isinstance(value, list) else [value] for value in options.values()]
    return [dict(zip(options, values, strict=True)) for values in product(*choices)]


def option_suffix(options: Mapping[str, float]) -> str:
    """`_h2.5` for a height of 2.5."""
    return "".join(f"_{name[0]}{value:.12g}" for name, value in options.items())


NEIGHBOUR_MAPS = ("tsne", "umap")  # those that are made from the neighbours
