"""`clustory run`: the workflow, with our own parsing of settings and a short terminal."""

import argparse
import hashlib
import json
import os
import re
import runpy
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, TextIO

from platformdirs import user_cache_path

from clustory.cli.terminal import Progress, say
from clustory.logs import COMPILING
from clustory.runner import handlers
from clustory.settings import Dataset
from clustory.settings.loader import ASSIGNMENT, TOP_LEVEL, merged, parse_assignments, read_config

HELP = """\
usage: clustory run [SETTING=VALUE ...] [TARGET ...] [OPTION ...]

Analyse each dataset of ./config.yaml, redoing only what has changed.

  SETTING=VALUE       outranks the file for every dataset, as in k=3 or hierarchy.linkage=average;
                      data=my.csv runs one file instead. `clustory settings` lists them all
  TARGET              make only this, as in results/my/tables/clusters.csv or verdicts

  -c, --cores N       how many processors to use (default: all)
  -d, --directory D   work in this folder, and read its config.yaml
  -n, --dry-run       list what would run, and why
  -F, --forceall      redo everything, as after upgrading a library
  -v, --verbose       show all of Snakemake's output
  --unlock            free a folder after its run was killed
  --workflow-profile slurm
                      run on Slurm

Any other option goes to Snakemake: see `snakemake --help`."""

PROGRESS = re.compile(r"\d+ of \d+ steps \(.*\) done|[^\n]+: [^\n]+: \d+%")
OF_RULES = ("--set-", "--group", "--batch", "--consider-ancient")
NOTHING_TO_DO = "Nothing to be done"
LAST_LINES = 15


def snakefile() -> Path:
    """A checkout's own comes first, because an editable install leaves a stale bundled copy."""
    package = Path(__file__).parents[1]
    in_checkout = (package.parent / "setup.smk").exists()
    return (package.parents[1] if in_checkout else package / "bundled") / "Snakefile"


def run(words: list[str]) -> int:
    """Run Snakemake in this process, so that it gets the user's signals. Returns its status."""
    assignments, words = settings_among(words)
    targets = list(takewhile(lambda word: not word.startswith("-"), words))
    own, others = _parser().parse_known_args(words[len(targets) :])
    if own.help:
        print(HELP)
        return 0
    config: dict[str, Any] = {}
    for given in (*map(read_config, own.configfile), parse_assignments(assignments + own.config)):
        config = merged(config, given)

    hidden = own.directory.absolute() / ".snakemake"
    arguments = targets
    arguments += ["--configfile", str(_save_config(config, hidden))] if config else []
    arguments += ["--directory", str(own.directory), "--snakefile", str(snakefile()), *others]
    arguments += _profile_option(own.workflow_profile)
    _find_room_for_caches(hidden / "cache")
    if own.verbose:
        return _snakemake(arguments)

    endings: list[tuple[str, bool]] = []
    handlers.listeners.append(lambda text, explained: endings.append((text, explained)))
    log = hidden / "log" / f"{time.strftime('%Y-%m-%dT%H%M%S')}.{os.getpid()}.clustory.log"
    with _errors_into(log) as terminal, _showing_progress(log, terminal):
        status = _snakemake(arguments)
    output = log.read_text(encoding="utf-8", errors="replace")
    if endings:
        text, explained = endings[-1]
        if not explained:  # the cause may be in Snakemake's last lines, as with a refused Slurm job
            last = "\n".join(output.replace(text, "").strip().splitlines()[-LAST_LINES:])
            text = f"{last}\n\n{text}"
        say(text or "Done.", sys.stderr if status else sys.stdout)
    elif not status and NOTHING_TO_DO in output:
        with chdir(hidden.parent):
            found = handlers.findings(handlers.runs[-1]).values()
            say("\n\n".join(["Everything is up to date.", *found]), sys.stdout)
    else:  # no job ran, so Snakemake's own words are the answer
        sys.stderr.write(re.sub(r"(?m)^Using workflow specific profile.*\n", "", output))
    return status


def settings_among(words: list[str]) -> tuple[list[str], list[str]]:
    """Our settings, wherever they stand, and the other words.

    Some of Snakemake's options take NAME=VALUE too. So after an option only our own names are
    settings, and none after an option that names rules, since `scale` and `kmeans` are both.
    """
    settings: list[str] = []
    others: list[str] = []
    option = ""
    for word in words:
        option = word if word.startswith("-") else option
        is_known = re.split("[.=]", word)[0] in {*TOP_LEVEL, *Dataset.model_fields}
        is_ours = not option or (is_known and not option.startswith(OF_RULES))
        (settings if ASSIGNMENT.match(word) and is_ours else others).append(word)
    return settings, others


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("clustory run", add_help=False, allow_abbrev=False)
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true")
    parser.add_argument("-d", "--directory", type=Path, default=Path())
    parser.add_argument("--workflow-profile")
    parser.add_argument("-C", "--config", nargs="*", action="extend", default=[])
    parser.add_argument(
        "--configfile", "--configfiles", nargs="+", action="extend", type=Path, default=[]
    )
    return parser


def _profile_option(name: str | None) -> list[str]:
    """Snakemake would take any folder named slurm for the profile, so ours is named in full."""
    if name == "slurm" and not Path("profiles/slurm").exists():
        name = str(snakefile().parent / "profiles/slurm")
    return ["--workflow-profile", name] if name else []


def _find_room_for_caches(spare: Path) -> None:
    """Snakemake does not start without a cache folder, and each job would compile anew."""
    usual = user_cache_path()
    with suppress(OSError):
        usual.mkdir(parents=True, exist_ok=True)
    if not os.access(usual, os.W_OK):
        os.environ["XDG_CACHE_HOME"] = str(spare)
        os.environ.setdefault("NUMBA_CACHE_DIR", str(spare / "numba"))
        os.environ.setdefault("MPLCONFIGDIR", str(spare / "matplotlib"))


def _save_config(config: dict[str, Any], folder: Path) -> Path:
    """Snakemake takes JSON as it stands, and a cluster's jobs can read the file too."""
    text = json.dumps(config)
    file = folder / "clustory" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def _snakemake(arguments: list[str]) -> int:
    sys.argv = ["snakemake", *arguments]
    try:
        runpy.run_module("snakemake", run_name="__main__")
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code, file=sys.stderr, flush=True)
            return 1
        return end.code or 0
    return 0


@contextmanager
def _errors_into(log: Path) -> Iterator[TextIO]:
    """Send standard error, the jobs' too, to a file. Yields the stream that it was."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.dup(2), "w", errors="replace") as terminal, log.open("ab") as file:
        os.dup2(file.fileno(), 2)
        try:
            yield terminal
        finally:
            sys.stderr.flush()
            os.dup2(terminal.fileno(), 2)


@contextmanager
def _showing_progress(log: Path, terminal: TextIO) -> Iterator[None]:
    progress, finished = Progress(terminal), threading.Event()

    def follow() -> None:
        with log.open(encoding="utf-8", errors="replace") as lines:
            while not finished.wait(0.2):
                if COMPILING in (text := lines.read()):
                    progress.keep(COMPILING)
                if news := list(filter(PROGRESS.fullmatch, text.splitlines())):
                    progress.show(news[-1])

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        finished.set()
        follower.join()
        progress.end()
