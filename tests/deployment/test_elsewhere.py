"""The same tables from a cluster and from a conda environment as from a local run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

# A Slurm without an accounting database, on a node with two processors.
SMALL_SITE = [
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "1"),
    *("--max-threads", "2", "--retries", "0", "--resources", "mem_mb=7000"),
]


@pytest.fixture(scope="module")
def iris(checkout):
    return {"iris": {"path": checkout / "data/iris.csv", "scale": "none"}}


@pytest.fixture(scope="module")
def local(project, iris):
    made = project(iris)
    made.run()
    return made


@pytest.mark.slurm
@pytest.mark.skipif(
    os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "munged", "ip"])),
    reason="needs root, and Debian's slurm-wlm, munge and iproute2",
)
def test_slurm_gives_the_same_bytes_in_few_jobs(project, tmp_path):
    import anndata

    # Enough cells that both shards get pieces of each pass but the markers, which go by genes.
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(-1, 1.5, (6, 200))[np.arange(51_000) % 6])
    anndata.AnnData(sparse.csr_array(counts, dtype="f4")).write_h5ad(tmp_path / "cells.h5ad")
    cells = {"cells": {"path": tmp_path / "cells.h5ad", "resamples": 4}}
    local, made = project(cells), project(cells, shards=2)
    local.run()
    (made.folder / "slurm").mkdir()  # which Snakemake must not take for the profile
    command = made.command("--workflow-profile", "slurm/profile.yaml", *SMALL_SITE)
    private_slurm = ["bash", Path(__file__).with_name("one_node_slurm.sh"), tmp_path]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    subprocess.run(
        [*private_slurm, *command], cwd=made.folder, env=environment, check=True, timeout=600
    )
    assert made.tables("cells") == local.tables("cells")
    assert made.file("cells", "report.html").exists()
    for name in ("products", "searches", "k_trials", "restarts", "resamples"):
        assert all(made.file("cells", f"work/{name}_{n}_of_2/0.npy").exists() for n in (0, 1))
    jobs = (tmp_path / "finished_jobs").read_text().splitlines()
    assert all("JobState=COMPLETED" in job for job in jobs)
    assert len(jobs) == 7 + 6 * 2  # the stages, and the shards of six passes
    # A group asks for its largest member's memory, and not for the sum.
    assert max(int(re.search(r"mem=(\d+)M", job)[1]) for job in jobs) < 1200


@pytest.mark.conda
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda 24.7 or later")
def test_conda_gives_the_same_clusters(project, iris, local):
    made = project(iris)
    made.run("--software-deployment-method", "conda")
    assert made.tables("iris")["clusters.csv"] == local.tables("iris")["clusters.csv"]
    assert made.file("iris", "report.html").exists()
