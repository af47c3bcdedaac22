"""`clustory init` writes settings that fit."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from clustory.cli.starter import start
from clustory.errors import UserError
from clustory.reading import read_table
from clustory.settings import Settings


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written():
    config = yaml.safe_load(Path("config.yaml").read_text(encoding="utf-8"))
    (settings,) = Settings(**config).datasets.values()
    return settings


def init(file, metadata=None):
    start(Path(file), metadata and Path(metadata))
    return written()


def counts(genes):
    rng = np.random.default_rng(0)
    values = rng.poisson(rng.lognormal(2, 2, (len(genes), 1)), (len(genes), 4))
    return pd.DataFrame(values, genes, ["a", "b", "c", "d"])


def test_a_label_is_not_measured(checkout, capsys):
    settings = init(checkout / "data/digits.csv.gz")
    assert (settings.annotations, settings.transform) == (["digit"], "none")
    assert "1,797 observations" in capsys.readouterr().out


def test_genes_in_rows_are_turned_and_logged():
    counts([f"ENSG{i:011}" for i in range(2500)]).to_csv("counts.csv")
    settings = init("counts.csv")
    assert (settings.observations, settings.transform) == ("columns", "lognorm")
    assert read_table(settings).ids == ["a", "b", "c", "d"]


def test_the_sample_sheet_shows_the_orientation(save):
    counts([f"m{i}" for i in range(30)]).to_csv("t.csv")
    settings = init("t.csv", save("id,dose\nd,x\nc,y\nb,x\na,y\n", "sheet.csv"))
    assert settings.observations == "columns" and settings.metadata.endswith("sheet.csv")


def test_a_row_of_text_shows_the_orientation(save):
    text = "what,a,b,c\ngroup,ill,well,ill\nu,1.5,2,3\nv,4,1,2\nw,7,7,1\n"
    assert init(save(text)).observations == "columns"


def test_awkward_names_survive_yaml(save):
    text = "NO,x,1e3: #code\nu,<LOD,7\nv,2.5,9\nw,4,7\nz,1,9\n"
    settings = init(save(text, "my table (2).csv"))
    assert (settings.id, settings.annotations) == ("NO", ["1e3: #code"])
    assert read_table(settings).variables == ["x"]


@pytest.mark.parametrize(
    "cell, words", [("1,234", "decimal"), ("about 10", "about 10"), ("inf", "infinite")]
)
def test_what_only_the_user_knows_is_left_to_them(save, cell, words):
    with pytest.raises(UserError, match=f"will not run yet.*{words}"):
        init(save(f"id;x;y\na;{cell};1\nb;870;5\nc;12;2\n"))
    assert written().decimal is None and not written().missing_values


def test_no_config_is_written_for_a_file_without_data(save):
    with pytest.raises(UserError, match="no data"):
        init(save("id,x\n"))
    assert not Path("config.yaml").exists()


def test_a_config_is_never_overwritten(checkout):
    Path("config.yaml").write_text("mine")
    with pytest.raises(UserError, match="already exists"):
        init(checkout / "data/iris.csv")
    assert Path("config.yaml").read_text() == "mine"


def test_a_private_number_is_not_listed_and_so_not_shown():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    table.columns = ["Q1", "Q2", "LocationLatitude"]
    table.insert(0, "ResponseId", [f"R_{row}" for row in range(20)])
    table.assign(StartDate="2024-01-01", Progress=100).to_csv("survey.csv", index=False)
    settings = init("survey.csv")
    assert settings.annotations == ["Progress"] and read_table(settings).variables == ["Q1", "Q2"]
