"""Which tables are turned or pivoted."""

import numpy as np
import pandas as pd
import pytest

from made_up_exports import NAMES, SMALL, VALUES, N, block, long, text

RNG = np.random.default_rng(1)
STAYS_IN_ROWS = {
    "ids that start with GENE": {"": [f"GENEVA{i}" for i in range(N)], **block()},
    "patients like accessions": {"": [f"P1{i:04}" for i in range(N)], **block()},
    "properties of genes": {
        "gene": NAMES,
        "gc": 1 / SMALL,
        "exons": SMALL,
        "size": VALUES[:, 0],
        "depth": SMALL * 1e6,
    },
    "visits of patients": {"patient": NAMES, **{f"rep{i}": VALUES[:, i] for i in range(6)}},
    "years": {"place": NAMES, **{2000 + i: VALUES[:, i] for i in range(6)}},
    "two factors": {"sex": ["f", "m"] * 30, "diet": list("abc") * 20, "mass": VALUES[:, 0]},
    "scales of items": {f"{s}{i}": RNG.integers(1, 6, N) for s in "ACE" for i in (1, 2, 3)},
}


@pytest.mark.parametrize("kind", STAYS_IN_ROWS)
def test_a_plain_table_is_neither_turned_nor_pivoted(read, kind):
    assert len(read(text(STAYS_IN_ROWS[kind])).ids) == N


def test_repeated_pairs_are_named(read, refusal):
    table = long("sample", "gene", "count", visit="v1")
    twice = text(pd.concat([table, table[7:8].assign(visit="v2")]))
    said = refusal(twice)
    assert "liver_b with f1x (rows 9, 362)" in said and '"sample", "visit", "gene"' in said
    assert read(twice, pivot=["sample", "visit", "gene", "count"]).ids[-1] == "liver_b_v2"


def test_absent_pairs_are_zero_only_for_counts(read, refusal):
    assert read(text(long("site", "taxon", "count")[:-1])).values[-1, -1] == 0
    table = long("site", "analyte", "value").astype({"value": object})
    assert np.isnan(read(text(table[:-1])).values[-1, -1])
    table.loc[20, "value"] = "spilt"
    assert '"spilt" in row 22' in refusal(text(table))
