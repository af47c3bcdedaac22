"""How often the tests of annotations call one that is pure chance significant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

import clustory
from clustory.records.associations import LEVEL

TABLES, ANNOTATIONS = 5, 100  # of each design, and in each table
Rng = np.random.Generator
Draw = Callable[[Rng, int], np.ndarray]


def gaussian(columns: int) -> Draw:
    """Variables with one common factor."""
    return lambda rng, rows: rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1)) / 2


def counts(rng: Rng, rows: int) -> np.ndarray:
    """The first tenth of the rows also vary along a direction of their own."""
    values = rng.negative_binomial(1, 0.2, (rows, 30))
    values[: rows // 10, 0] += rng.integers(0, 90, rows // 10)
    return values


def long_tails(rng: Rng, rows: int) -> np.ndarray:
    """A few rows hold much of the variance."""
    return rng.normal(size=(rows, 40)) * rng.lognormal(0, 1, (rows, 1))


def levels(count: int) -> Draw:
    """Equally common ones."""
    return lambda rng, rows: np.char.add("l", rng.integers(count, size=rows).astype(str))


def rare_level(rng: Rng, rows: int) -> np.ndarray:
    """Three rows have it."""
    return np.where(rng.permutation(rows) < 3, "rare", "usual")


def few_known(rng: Rng, rows: int) -> np.ndarray:
    """Only the first tenth of the rows have a level."""
    return np.where(np.arange(rows) < rows // 10, levels(3)(rng, rows), "")


def skewed(rng: Rng, rows: int) -> np.ndarray:
    """A number with a long tail."""
    return rng.lognormal(0, 1.5, rows)


def within_pairs(rng: Rng, rows: int) -> np.ndarray:
    """One of each two neighbouring rows is treated."""
    return np.where(rng.permuted(np.tile([0, 1], (rows // 2, 1)), axis=1).ravel(), "yes", "no")


@dataclass(frozen=True)
class Design:
    """A kind of table, and of annotation that has nothing to do with it."""

    rows: int
    values: Draw
    annotation: Draw
    settings: dict[str, Any] = field(default_factory=dict)


BRAY, PAIRED = {"distance": "braycurtis"}, {"remove": "donor"}
DESIGNS = {
    "12 x 500, two levels": Design(12, gaussian(500), levels(2)),
    "40 x 5, a skewed number": Design(40, gaussian(5), skewed),
    "200 x 5, 40 levels": Design(200, gaussian(5), levels(40)),
    "600 x 30, Bray-Curtis": Design(600, counts, levels(3), BRAY),
    "600 x 30, correlation": Design(600, counts, levels(3), {"distance": "correlation"}),
    "600 x 30, a tenth annotated": Design(600, counts, few_known),
    "6,000 x 30, a tenth annotated": Design(6000, counts, few_known),
    "600 x 2,000, three levels": Design(600, gaussian(2000), levels(3)),
    "1,000 x 40, long tails, a rare level": Design(1000, long_tails, rare_level),
    "1,000 x 40, long tails, a skewed number": Design(1000, long_tails, skewed),
    "1,000 x 40, long tails, 100 levels": Design(1000, long_tails, levels(100)),
    "8 pairs removed": Design(16, gaussian(200), within_pairs, PAIRED),
    "30 pairs removed, Bray-Curtis": Design(60, counts, within_pairs, PAIRED | BRAY),
    "300 pairs removed": Design(600, gaussian(10), within_pairs, PAIRED),
    "30 pairs and a number removed": Design(60, gaussian(10), skewed, {"remove": ["donor", "age"]}),
}


def null_p_values(design: Design, rng: Rng, annotations: int = ANNOTATIONS) -> list[pd.Series]:
    """PERMANOVA's for one table, and those against the partitions and the components."""
    rows = design.rows
    notes: dict[str, Any] = {f"note{n}": design.annotation(rng, rows) for n in range(annotations)}
    if "remove" in design.settings:
        notes |= {"donor": [f"d{row // 2}" for row in range(rows)], "age": rng.normal(size=rows)}
    table = pd.DataFrame(design.values(rng, rows)).add_prefix("v").join(pd.DataFrame(notes))
    settings: dict[str, Any] = {
        "annotations": list(notes),
        "transform": "none",
        "k": 3,
    } | design.settings
    found = clustory.analyse(table, observations="rows", **settings)
    links = found.table("associations").dropna(subset="p")
    of_axis = links["with"].str.startswith("PC")
    return [found.table("permanova").p, links.p[~of_axis], links.p[of_axis]]


def main() -> None:
    """The percentage of p at or under 0.05, for each design and test."""
    print("| Design | PERMANOVA | Partitions | Components |\n|---|--:|--:|--:|")
    for name, design in DESIGNS.items():
        rng = np.random.default_rng(crc32(name.encode()))
        tests = zip(*(null_p_values(design, rng) for _ in range(TABLES)), strict=True)
        rates = (f"{100 * (pd.concat(each) <= LEVEL).mean():.1f}" for each in tests)
        print(f"| {name} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
