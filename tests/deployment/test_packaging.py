import os
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version

import pytest
import yaml
from packaging.requirements import Requirement

from clustory import __version__

CONDA_NAMES = {"matplotlib": "matplotlib-base"}
OUTSIDE_THE_JOBS = {"snakemake", "snakemake-executor-plugin-slurm"}
SYSTEMS = {
    "x86_64-manylinux_2_28": ("linux", "x86_64"),
    "aarch64-manylinux_2_28": ("linux", "aarch64"),
    "x86_64-apple-darwin": ("darwin", "x86_64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
}
OLDEST_MACOS = "12.0"
PLATFORMS = [
    (system, python)
    for system in SYSTEMS
    for python in ("3.11", "3.12", "3.13", "3.14")
    if (system, python) != ("x86_64-apple-darwin", "3.14")  # numba has no wheel
]
# These install from source with no compiler. The Makefile says how immutables does.
FROM_SOURCE = ["connection-pool", "flowio", "immutables", "odfpy"]


def those_for(requirements, system, python):
    markers = dict(zip(["sys_platform", "platform_machine"], SYSTEMS[system], strict=True))
    markers |= {"python_version": python, "python_full_version": f"{python}.0"}
    return [each for each in requirements if not each.marker or each.marker.evaluate(markers)]


@pytest.fixture(scope="module")
def pins(checkout):
    return list(map(Requirement, (checkout / "envs/requirements.txt").read_text().splitlines()))


@pytest.fixture(scope="module")
def required(checkout):
    project = tomllib.loads((checkout / "pyproject.toml").read_text())["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    return [Requirement(line) for line in project["dependencies"] + extras]


def test_the_conda_environment_lists_what_the_package_needs(checkout, required):
    environment = yaml.safe_load((checkout / "envs/clustory.yaml").read_text())
    expected = {
        f"{CONDA_NAMES.get(needed.name, needed.name)} {needed.specifier}"
        for needed in those_for(required, *PLATFORMS[0])
        if needed.name not in OUTSIDE_THE_JOBS
    }
    *from_conda, from_pip = environment["dependencies"]
    assert {*from_conda, *from_pip["pip"]} == expected | {"python >=3.11", "pip"}
    assert environment["channels"] == ["conda-forge"]


@pytest.mark.parametrize(("system", "python"), PLATFORMS)
def test_the_pins_satisfy_the_package(required, pins, system, python):
    versions = {pin.name: str(pin.specifier)[2:] for pin in those_for(pins, system, python)}
    for needed in those_for(required, system, python):
        assert versions[needed.name] in needed.specifier, needed


@pytest.mark.wheels
@pytest.mark.parametrize(("system", "python"), PLATFORMS)
def test_the_pins_are_complete_and_have_wheels(checkout, pins, system, python):
    command = [sys.executable, "-m", "uv", "pip", "compile", checkout / "envs/requirements.txt"]
    command += ["--python-platform", system, "--python-version", python, "--only-binary", ":all:"]
    command += [f"--no-binary={name}" for name in FROM_SOURCE]
    command += ["--no-config", "--no-annotate", "--no-header"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    expected = {f"{pin.name}{pin.specifier}" for pin in those_for(pins, system, python)}
    assert set(done.stdout.split()) == expected


@pytest.mark.lowest
def test_the_installed_versions_are_the_stated_floors(required):
    for needed in those_for(required, *PLATFORMS[0]):
        if needed.name != "snakemake-executor-plugin-slurm":
            (floor,) = (each.version for each in needed.specifier if each.operator == ">=")
            assert Requirement(f"x=={floor}.*").specifier.contains(version(needed.name)), needed


def test_the_citation_is_of_this_version(checkout):
    assert yaml.safe_load((checkout / "CITATION.cff").read_text())["version"] == __version__


def test_the_wheel_runs_away_from_the_checkout(checkout, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=checkout, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")

    def clustory(*arguments):
        command, env = [sys.executable, "-m", "clustory", *arguments], {"PYTHONPATH": "installed"}
        return subprocess.run(
            command, cwd=tmp_path, env=env | {"PATH": "/usr/bin:/bin"}, check=True
        )

    clustory("init", checkout / "data/cars.csv")
    clustory("run", "results/cars/tables/pca_scores.csv")
    assert (tmp_path / "results/cars/tables/pca_scores.csv").exists()
    assert (
        "installed/clustory/bundled"
        in next(tmp_path.glob(".snakemake/log/*.snakemake.log")).read_text()
    )
