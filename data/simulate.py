"""Write the made-up data of the guides into data/simulated/. Run: python data/simulate.py"""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray

FOLDER = Path(__file__).parent / "simulated"

# For each kind of cell: how many there are, and the genes that only it expresses highly.
T_CELL = ["CD3D", "CD3E", "CD3G", "CD2", "TRAC", "LCK", "CD7", "LAT"]
CELLS = {
    "helper T": (160, [*T_CELL, "CD4", "IL7R", "CCR7", "LTB"]),
    "killer T": (100, [*T_CELL, "CD8A", "CD8B", "GZMK", "CCL5"]),
    "monocyte": (140, ["CD14", "LYZ", "S100A8", "S100A9", "FCN1", "CST3", "VCAN", "AIF1"]),
    "B": (100, ["CD19", "MS4A1", "CD79A", "CD79B", "CD22", "BANK1", "TCL1A", "IGHM"]),
}
# For each segment: its share, mean age, orders a year, basket, days since the last order,
# and usual plan and channel.
SEGMENTS = [
    (0.5, 29, 14, 25, 15, "basic", "app"),
    (0.3, 47, 7, 140, 35, "plus", "web"),
    (0.2, 58, 2, 55, 220, "none", "shop"),
]


def counts_around(means: NDArray, dispersion: float, rng: Generator) -> NDArray:
    """Negative binomial counts."""
    return rng.poisson(means * rng.gamma(1 / dispersion, dispersion, means.shape))


def write(text: str, name: str) -> None:
    """A name that ends in .gz is compressed, with no date in it."""
    file, content = FOLDER / name, text.encode()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(gzip.compress(content, mtime=0) if file.suffix == ".gz" else content)


def bulk(rng: Generator) -> None:
    """Four donors who differ more than the treatment makes them, and one swap in the sheet."""
    genes, donor, treated = 1200, np.arange(24) // 6, np.arange(24) % 6 >= 3
    response = rng.normal(0, 1, genes) * (rng.random(genes) < 0.08)
    logs = rng.normal(4, 1.6, genes) + rng.normal(0, 0.45, (4, genes))[donor]
    means = np.exp(logs + np.outer(treated, response)) * rng.uniform(0.7, 1.4, (24, 1))
    samples = [f"S{n:02}" for n in range(1, 25)]
    names = pd.Index([f"G{n:04}" for n in range(1, genes + 1)], name="gene")
    counts = pd.DataFrame(counts_around(means, 0.03, rng).T, names, [f"{s}.bam" for s in samples])
    write(counts.to_csv(sep="\t"), "counts.tsv.gz")
    treated[[7, 10]] = treated[[10, 7]]
    sheet = {
        "sample": samples,
        "donor": np.array(list("ABCD"))[donor],
        "treatment": np.where(treated, "drug", "control"),
    }
    write(pd.DataFrame(sheet).to_csv(index=False), "samples.csv")


def cells(rng: Generator) -> None:
    """Blood cells as Cell Ranger writes them. The two kinds of T cell differ only a little."""
    markers = list(dict.fromkeys(gene for _, own in CELLS.values() for gene in own))
    genes = markers + [f"G{n:03}" for n in range(1, 301 - len(markers))]
    base = rng.normal(-1.2, 1.2, len(genes))
    lineages = rng.normal(0, 1.2, (3, len(genes))) * (rng.random((3, len(genes))) < 0.4)
    means = []
    for (size, own), lineage in zip(CELLS.values(), lineages[[0, 0, 1, 2]], strict=True):
        mean = np.exp(base + lineage)
        mean[: len(markers)] = np.where(np.isin(markers, own), 4, 0.05)
        means += [mean] * size
    depths = rng.lognormal(0, 0.25, (len(means), 1))
    counts = counts_around(rng.permutation(means) * depths, 0.2, rng)
    write_10x(counts, genes, "blood", rng)
    # The second day shifts every gene, and the monocytes' further. It alone has a fifth kind.
    day = np.array(means) * rng.lognormal(0, 0.4, len(genes))
    day[260:400] *= rng.lognormal(0, 0.6, len(genes))
    day[:40] = np.exp(base + rng.normal(0, 1, len(genes)))
    day[:40, : len(markers)] = 0.05
    write_10x(counts_around(rng.permutation(day)[:400], 0.2, rng), genes, "day2", rng)


def write_10x(counts: NDArray, genes: list[str], folder: str, rng: Generator) -> None:
    """Cells by genes, with made-up barcodes."""
    entries = [f"{g + 1} {c + 1} {counts[c, g]}\n" for c, g in np.argwhere(counts)]
    header = "%%MatrixMarket matrix coordinate integer general\n"
    header += f"{len(genes)} {len(counts)} {len(entries)}\n"
    write(header + "".join(entries), f"{folder}/matrix.mtx.gz")
    barcodes = (
        "".join(letters) + "-1\n" for letters in rng.choice(list("ACGT"), (len(counts), 16))
    )
    write("".join(barcodes), f"{folder}/barcodes.tsv.gz")
    features = (f"SIM{n:03}\t{gene}\tGene Expression\n" for n, gene in enumerate(genes, 1))
    write("".join(features), f"{folder}/features.tsv.gz")


def customers(rng: Generator, numbers: range, name: str) -> None:
    """Three segments, with a few missing ages and e-mail addresses."""

    def mostly(usual: str, choices: list[str]) -> str:
        return usual if rng.random() < 0.9 else str(rng.choice(choices))

    rows = []
    for number in numbers:
        segment = rng.choice(len(SEGMENTS), p=[each[0] for each in SEGMENTS])
        _, age, orders, basket, days, plan, channel = SEGMENTS[segment]
        rows.append(
            {
                "Customer ID": f"{number:05}",
                "Email": f"customer{number}@example.com",
                "Age": max(18, round(rng.normal(age, 6))) if rng.random() > 0.03 else "",
                "Orders": 1 + rng.poisson(orders - 1),
                "Basket": round(basket * rng.lognormal(0, 0.3), 2),
                "Days since order": round(days * rng.lognormal(0, 0.4)),
                "Plan": mostly(plan, ["none", "basic", "plus"]),
                "Channel": mostly(channel, ["app", "web", "shop"]),
                "Left": "yes" if rng.random() < 0.05 + days / 400 else "no",
            }
        )
    write(pd.DataFrame(rows).to_csv(index=False), name)


def microbiome(rng: Generator) -> None:
    """Three body sites at uneven depths. Diet matters in the gut alone."""
    taxa, site = 150, np.repeat([0, 1, 2], [24, 14, 10])
    fibre = np.arange(len(site)) % 2 == 0
    logs = rng.normal(0, 2, (3, taxa))[site]
    logs += np.outer(fibre & (site == 0), rng.normal(0, 0.9, taxa))
    shares = np.exp(logs) * rng.gamma(2, size=logs.shape)
    shares /= shares.sum(axis=1, keepdims=True)
    counts = rng.multinomial(rng.integers(3_000, 20_000, len(site)), shares)
    samples = [f"M{n:02}" for n in range(1, len(site) + 1)]
    names = pd.Index([f"OTU{n:03}" for n in range(1, taxa + 1)], name="#OTU ID")
    table = pd.DataFrame(counts.T, names, samples).to_csv(sep="\t")
    write("# Constructed from biom file\n" + table, "taxa.tsv")
    sheet = {
        "sample-id": samples,
        "habitat": np.array(["gut", "mouth", "skin"])[site],
        "diet": np.where(fibre, "high fibre", "low fibre"),
    }
    write(pd.DataFrame(sheet).to_csv(sep="\t", index=False), "habitats.tsv")


def tumours(rng: Generator) -> None:
    """Four subtypes, of which each assay sets only one apart. The last 10 patients come later."""
    subtype = rng.choice(4, 130, p=[0.35, 0.3, 0.2, 0.15])
    patients = pd.Index([f"P{n:03}" for n in range(1, 131)], name="patient")

    def assay(logs: NDArray, seen: int, size: float, prefix: str) -> pd.DataFrame:
        shift = rng.normal(0, size, logs.shape[1]) * (rng.random(logs.shape[1]) < 0.5)
        names = [f"{prefix}{n:03}" for n in range(1, logs.shape[1] + 1)]
        return pd.DataFrame(logs + np.outer(subtype == seen, shift), patients, names)

    means = np.exp(assay(np.tile(rng.normal(3, 1.2, 300), (130, 1)), 1, 0.7, "G"))
    counts = counts_around(means.to_numpy() * rng.uniform(0.6, 1.6, (130, 1)), 0.1, rng)
    rna = pd.DataFrame(counts, patients, means.columns)
    betas = 1 / (1 + np.exp(assay(rng.normal(rng.normal(size=60), 0.5, (130, 60)), 2, 1.2, "cg")))
    protein = assay(rng.normal(size=(130, 16)), 3, 4, "AB").round(2)
    for rows, start in [(slice(120), ""), (slice(120, None), "new_")]:
        write(rna[rows].T.rename_axis("gene").to_csv(sep="\t"), f"tumours/{start}rna.tsv.gz")
        measured = protein[rows].sample(frac=0.9, random_state=rng)
        write(measured.to_csv(), f"tumours/{start}protein.csv")
    write(betas[:120].round(2).to_csv(), "tumours/methylation.csv.gz")
    death, last_seen = rng.exponential(np.array([3000, 2500, 1500, 400])[subtype]), 2000
    clinical = {
        "age": rng.normal(60, 10, 130).round().astype(int),
        "days": np.minimum(death, last_seen).astype(int) + 1,
        "died": (death < last_seen).astype(int),
    }
    write(pd.DataFrame(clinical, patients)[:120].to_csv(), "tumours/clinical.csv")


if __name__ == "__main__":
    bulk(np.random.default_rng(1))
    cells(np.random.default_rng(2))
    customers(np.random.default_rng(3), range(1, 401), "customers.csv")
    customers(np.random.default_rng(4), range(401, 441), "new_customers.csv")
    microbiome(np.random.default_rng(5))
    tumours(np.random.default_rng(6))
