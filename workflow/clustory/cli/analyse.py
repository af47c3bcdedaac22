"""`clustory analyse`: one table, without Snakemake."""

import logging
import sys
from pathlib import Path

from clustory.analysis.arguments import check_whole
from clustory.cli import INTERRUPTED
from clustory.cli.forks import write_in_forks
from clustory.cli.terminal import Progress, say
from clustory.errors import ERROR_PREFIX, explain
from clustory.machine import usable_cores
from clustory.pipeline import feasibility
from clustory.pipeline.folder import Folder
from clustory.pipeline.plan import Plan
from clustory.pipeline.recipes import Recipes
from clustory.pipeline.run import Run
from clustory.reading.formats import format_of
from clustory.reading.problems import naming_the_file
from clustory.runner.closing import describe
from clustory.settings.loader import load_settings, parse_assignments


class _ShowProgress(logging.Handler):
    """Counts the steps as they start, and adds what a long one says of itself."""

    def __init__(self, recipes: Recipes, progress: Progress) -> None:
        super().__init__()
        self._recipes, self._progress, self._doing = recipes, progress, ""
        self._started = 0
        steps = [path for path in recipes if path.startswith("work/")] + recipes.published()
        # A figure is one step for all its formats, and only the workflow needs work/shape.json.
        self._total = len({path.removesuffix(Path(path).suffix) for path in steps}) - 1

    def emit(self, record: logging.LogRecord) -> None:
        if path := getattr(record, "making", None):
            self._started += 1
            stage = (self._recipes[path].function.__doc__ or "").rstrip(".")
            what = stage if path.startswith("work/") else f"Write {path}"
            self._doing = f"{self._started} of {max(self._started, self._total)} steps: {what}"
            self._progress.show(self._doing)
        elif record.levelno == logging.INFO:
            self._progress.show(f"{self._doing} ({record.getMessage()})")


def analyse_file(file: str, assignments: list[str], cores: int | None, verbose: bool) -> int:
    """Write results/NAME/, show the findings, and return the exit status."""
    if cores is not None:
        check_whole("--cores", cores, 1)
    settings = load_settings({**parse_assignments(assignments), "data": file})
    (name,) = settings.datasets
    plan, folder = Plan.of(settings, name, True), Folder(Path(settings.results, name))
    with naming_the_file(file):
        format_of(Path(plan.source.path))  # so that a mistyped name leaves no folder
    folder.check_free_for(plan)
    folder.open(plan, current={})
    log_file, progress = folder.path / "logs/analyse.log", Progress(sys.stderr)
    recipes = Recipes(plan)
    shown = logging.StreamHandler() if verbose else _ShowProgress(recipes, progress)
    log = _start_log(log_file, shown)
    try:
        _analyse(Run(recipes, cores or usable_cores()), folder)
    except (Exception, KeyboardInterrupt) as error:
        log.debug("failed", exc_info=True)
        progress.end()
        if isinstance(error, KeyboardInterrupt):
            say(f"{ERROR_PREFIX}{name}: it failed to finish, as it was stopped.", sys.stderr)
            return INTERRUPTED
        say(f"{ERROR_PREFIX}{name}: {explain(error, 'the analysis', log_file)}", sys.stderr)
        return 1
    progress.end()
    say(describe(name, folder.path, has_report=True), sys.stdout)
    return 0


def _analyse(run: Run, folder: Folder) -> None:
    feasibility.check_installed([run.recipes.plan])
    paths = run.recipes.published()
    folder.note_made("analyse", dict.fromkeys(paths, ""))
    if sys.platform == "linux" and run.threads > 1:
        write_in_forks(run, paths, folder.path)
    else:
        run.read()
        run.write(paths, folder.path)
    folder.drop_replaced()


def _start_log(file: Path, shown: logging.Handler) -> logging.Logger:
    """Libraries' warnings go to the file alone."""
    file.parent.mkdir(exist_ok=True)
    logging.raiseExceptions = False
    logging.basicConfig(
        filename=file, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s"
    )
    logging.captureWarnings(True)
    log = logging.getLogger("clustory")
    log.setLevel(logging.DEBUG)
    log.addHandler(shown)
    return log
