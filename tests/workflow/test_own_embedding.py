"""`space` as an entry of obsm."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clustory
from clustory import UserError
from clustory.pipeline.model_file import model_bytes

anndata = pytest.importorskip("anndata")
KIND, OTHER = np.arange(180) % 3, np.arange(180) // 90


def cells(seed=0):
    """The genes part the cells one way, but for one marker, and the embedding another way."""
    rng = np.random.default_rng(seed)
    rates = 2 + 6 * np.outer(OTHER, np.arange(40) % 2) + 9 * np.outer(KIND == 1, np.arange(40) == 0)
    own = rng.normal(size=(180, 5)) + 9 * np.eye(3, 5)[KIND]
    obs = pd.DataFrame({"site": np.array(["x", "y"])[OTHER]}, [f"c{n}" for n in range(180)])
    return anndata.AnnData(rng.poisson(rates).astype(float), obs, obsm={"X_own": own})


def test_the_embedding_is_clustered_and_the_variables_describe_it(tmp_path):
    old = cells()
    old.write_h5ad(tmp_path / "old.h5ad")
    found = clustory.analyse(tmp_path / "old.h5ad", space="x_own", embeddings=[], resamples=2)
    assert adjusted_rand_score(KIND, found.labels) == 1 and "the file's “X_own”" in str(found)
    assert found.verdict["verdict"] == "distinct groups"
    assert found.table("profiles").query("cluster == 2").variable.iloc[0] == "0"

    scores = found.table("pca_scores").set_index("id")
    assert scores.var(ddof=0).sum() == pytest.approx(old.obsm["X_own"].var(axis=0).sum())
    gene = found.table("matrix")["0"]
    assert found.table("pca_loadings").PC1[0] == pytest.approx(np.corrcoef(gene, scores.PC1)[0, 1])

    (tmp_path / "model").write_bytes(model_bytes(found._analysis.model))
    new = cells(1)[:, :3].copy()
    placed = clustory.assign(tmp_path / "model", new).cluster
    assert (placed == found.labels.to_numpy()).sum() > 170
    del new.obsm["X_own"]
    with pytest.raises(UserError, match=r"no entry X_own.* the same embedding"):
        clustory.assign(tmp_path / "model", new)


def test_it_follows_a_subset_and_a_removal():
    data = cells()
    data.obsm["X_own"][:, 4] += 50 * OTHER
    removed = clustory.analyse(data, space="X_own", remove="site", k=3)
    assert adjusted_rand_score(KIND, removed.labels) == 1
    part = clustory.analyse(data, space="X_own", subset={"site": "y"}, k=3)
    assert adjusted_rand_score(KIND[90:], part.labels) == 1


@pytest.mark.parametrize(
    "data, settings, words",
    [
        (cells(), {"space": "X_other"}, "no entry X_other, but holds X_own"),
        (cells().to_df(), {"space": "ful"}, "takes one AnnData. Set `space` to auto, full"),
        (cells(), {"space": "X_own", "distance": "cosine"}, "takes the Euclidean"),
    ],
)
def test_a_mistake_is_refused(data, settings, words):
    with pytest.raises(UserError, match=words):
        clustory.analyse(data, **settings)


def test_a_missing_value_is_refused_by_its_cell():
    data = cells()
    data.obsm["X_own"][7, 1] = np.nan
    with pytest.raises(UserError, match="infinite values for c7"):
        clustory.analyse(data, space="X_own")
