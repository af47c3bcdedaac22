"""`clustory analyse`: one table, without Snakemake."""

import logging
import sys
from pathlib import Path

from clustory.analysis.arguments import check_whole
from clustory.cli.terminal import INTERRUPTED, Progress, say
from clustory.errors import ERROR_PREFIX, explain
from clustory.library.lazy import Analysis
from clustory.library.publishing import claiming, write_all
from clustory.logs import start_log
from clustory.machine import usable_cores
from clustory.pipeline.documents import closing_lines
from clustory.pipeline.folder import Folder
from clustory.pipeline.plan import Plan
from clustory.reading.formats import format_of
from clustory.reading.problems import naming_the_file
from clustory.settings.loader import load_settings, parse_assignments

log = logging.getLogger("clustory")


class _ShowProgress(logging.Handler):
    """Shows each step as it starts, and adds what a long one says of itself."""

    def __init__(self, progress: Progress) -> None:
        super().__init__(logging.INFO)
        self._progress, self._step = progress, ""

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "is_step"):
            self._step = record.getMessage()
            self._progress.show(self._step)
        else:
            self._progress.show(f"{self._step} ({record.getMessage()})")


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
    analysis = Analysis(plan, cores or usable_cores())
    log_file, progress = folder.path / "logs/analyse.log", Progress(sys.stderr)
    try:
        with claiming(folder, analysis):
            start_log(log_file, logging.StreamHandler() if verbose else _ShowProgress(progress))
            write_all(analysis, folder.path, name, processes=analysis.threads)
    except (Exception, KeyboardInterrupt) as error:
        log.debug("failed", exc_info=True)
        progress.end()
        if isinstance(error, KeyboardInterrupt):
            say(f"{ERROR_PREFIX}{name}: it failed to finish, as it was stopped.", sys.stderr)
            return INTERRUPTED
        say(f"{ERROR_PREFIX}{name}: {explain(error, 'the analysis', log_file)}", sys.stderr)
        return 1
    progress.end()
    say(closing_lines(name, folder.path, has_report=True), sys.stdout)
    return 0
