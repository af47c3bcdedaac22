"""Containers, Slurm jobs, sites' profiles, and platforms that lack a library."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster import hierarchy

import clustory
from clustory import machine
from clustory.analysis.hierarchy import build_tree

FIRST_STEPS = "results/cars/tables/quality.csv"


@pytest.fixture
def confine(tmp_path, monkeypatch):
    """Puts the process on 64 processors, in control groups with these files."""
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "CGROUP_ROOT", tmp_path)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"own": "0::/", "cpu.max": "250000 100000", "memory.max": 10**9},
        {
            "own": "0::/job/step",
            "job/cpu.max": "300000 100000",
            "job/memory.max": 10**9,
            "job/step/cpu.max": "max 100000",
            "job/step/memory.max": "max",
        },
        {
            "own": "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n1:name=systemd:/",
            "cpu,cpuacct/cpu.cfs_quota_us": 150000,
            "cpu,cpuacct/cpu.cfs_period_us": 50000,
            "memory/memory.limit_in_bytes": 10**9,
        },
    ],
)
def test_a_control_group_limits_cores_and_memory(confine, files):
    confine(files)
    assert (machine.usable_cores(), machine.usable_memory_gb()) == (3, 1)


def test_no_limit_leaves_the_whole_machine(confine):
    whole = machine.usable_memory_gb()
    confine({"own": "1:cpu,memory:/", "cpu,memory/memory.limit_in_bytes": 2**63 - 4096})
    confine({"cpu,memory/cpu.cfs_quota_us": -1, "cpu,memory/cpu.cfs_period_us": 100000})
    os.environ.update(SLURM_MEM_PER_NODE="0")
    assert (machine.usable_cores(), machine.usable_memory_gb()) == (48, whole)


@pytest.mark.parametrize("memory", [{"SLURM_MEM_PER_NODE": "1024"}, {"SLURM_MEM_PER_CPU": "256"}])
def test_a_slurm_job_has_its_own_limits_unless_we_sized_it(confine, memory):
    whole = machine.usable_memory_gb()
    os.environ.update(memory, SLURM_CPUS_ON_NODE="4")
    assert (machine.usable_cores(), machine.usable_memory_gb()) == (4, 2**30 / 1e9)
    os.environ.update({machine.SIZED_JOB: "1", "SLURM_CPUS_PER_TASK": "2"})
    assert (machine.usable_cores(), machine.usable_memory_gb()) == (2, whole)


def test_work_is_refused_by_the_containers_memory(confine, checkout):
    confine({"own": "0::/", "memory.max": 2 * 10**8})
    with pytest.raises(clustory.UserError, match=r"the limit is 0\.2 GB"):
        clustory.analyse(checkout / "data/cars.csv").table("pca_scores")


def test_a_sites_profile_keeps_its_cores(project, checkout):
    made = project({"cars": {"path": checkout / "data/cars.csv"}})
    (made.folder / "site.yaml").write_text("cores: 200")
    assert "Provided cores: 200" in made.run(FIRST_STEPS, "--profile", made.folder / "site.yaml")


def test_run_finds_its_profile_beside_a_folder_named_slurm(tmp_path, checkout):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    (tmp_path / "slurm").mkdir()
    command = [sys.executable, "-m", "clustory", "run", f"data={checkout / 'data/cars.csv'}"]
    command += [FIRST_STEPS, "--workflow-profile", "slurm", "--dry-run", "--verbose"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and str(checkout / "profiles/slurm") in done.stderr, done.stderr


@pytest.fixture
def no_home(tmp_path):
    """An environment whose home is a file, so that not even root can write in it."""
    (tmp_path / "home").touch()
    caches = ("XDG_", "NUMBA_", "MPL")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(caches)}
    return kept | {"HOME": str(tmp_path / "home")}


def test_kernels_run_with_no_cache_folder(tmp_path, no_home):
    (tmp_path / "__pycache__").touch()
    lines = ["from clustory.analysis.numerics.compiled import kernel", "@kernel", "def add(a, b):"]
    (tmp_path / "own.py").write_text("\n".join([*lines, "  return a + b", "print(add(2, 3))"]))
    (tmp_path / "temporary").mkdir()
    environment = no_home | {"TMPDIR": str(tmp_path / "temporary")}
    said = subprocess.check_output([sys.executable, tmp_path / "own.py"], env=environment)
    assert said == b"5\n" and not any((tmp_path / "temporary").iterdir())


def test_run_needs_no_cache_folder(tmp_path, checkout, no_home):
    command = [sys.executable, "-m", "clustory", "run", f"data={checkout / 'data/cars.csv'}"]
    subprocess.run([*command, FIRST_STEPS], cwd=tmp_path, env=no_home, check=True)
    assert (tmp_path / FIRST_STEPS).exists()


@pytest.mark.parametrize("linkage", ["ward", "average", "centroid"])
def test_trees_need_no_fastcluster(blobs, monkeypatch, linkage):
    monkeypatch.setitem(sys.modules, "fastcluster", None)
    points = blobs(80, 4, 3)[0]
    expected = hierarchy.linkage(points, linkage)
    np.testing.assert_allclose(build_tree(points, linkage).merges, expected)


def test_forks_say_once_that_they_compile_and_a_later_run_does_not(tmp_path):
    script = """
from clustory.analysis.numerics.moments import _of_dense
from clustory.forks import in_forks
import numpy as np

def count_compilations():
    _of_dense(np.zeros((1, 1)))
    return len(_of_dense.stats.cache_misses)

with in_forks([count_compilations] * 2, processes=2) as counts:
    pass
print(max(counts))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for expected in 1, 0:
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert int(done.stdout) == done.stderr.count("Compiling") == expected


def test_the_run_that_compiles_rounds_as_later_runs_do(tmp_path):
    script = """
from clustory.analysis.verdict.valleys import fit_valley
import numpy as np

rng = np.random.default_rng(0)
for _ in range(200):
    positions = np.r_[rng.normal(size=50), rng.normal(6, size=90)]
    print(fit_valley(positions, np.ones(140, bool), rng.random(140) / 9, 1.1).p)
"""
    command, environment = [sys.executable, "-c", script], {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, later = (subprocess.check_output(command, env=os.environ | environment) for _ in "12")
    assert len(set(first.split())) == 200
    assert first == later
