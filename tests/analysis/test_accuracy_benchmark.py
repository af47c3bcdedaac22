import numpy as np
import pandas as pd

from benchmarks import ablation, accuracy, labelled


def test_a_folder_of_labelled_tables_is_scored(tmp_path, capsys):
    labels = np.arange(60) % 3
    points = np.random.default_rng(0).normal(size=(60, 3)) + 12 * np.eye(3)[labels]
    pd.DataFrame(points).assign(label=labels).to_csv(tmp_path / "plain.csv", index=False)
    (tmp_path / "manifest.tsv").write_text("name\tfamily\nplain\tsimulated\n", encoding="utf-8")
    accuracy.against_peers(labelled.in_folder(tmp_path))
    assert "| simulated | 1 | 1.000 | 1.000 | 1.000 |" in capsys.readouterr().out


def test_the_ablation_shows_what_a_rule_earns(capsys):
    rng, truth = np.random.default_rng(1), np.repeat(np.arange(12), 3)
    points = rng.normal(size=(12, 60))[truth] + rng.normal(0, 0.1, (36, 60))
    ablation.switch_each_off([labelled.Labelled("sets", "simulated", pd.DataFrame(points), truth)])
    printed = capsys.readouterr().out
    assert "| Nothing | 1.000 | 1.000 | 1.000 | 12.000 |" in printed
    assert all(f"| {switch.rule} |" in printed for switch in ablation.SWITCHES)
