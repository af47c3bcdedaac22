"""`clustory analyse`: one table, without Snakemake."""

import logging
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from clustory.analysis.arguments import check_whole
from clustory.analysis.numerics.mapped import scratch_in
from clustory.cli.terminal import INTERRUPTED, Progress, say
from clustory.errors import ERROR_PREFIX, UserError, explain
from clustory.figures.catalogue import figure_names
from clustory.forks import in_forks
from clustory.library.lazy import Analysis, compute_all
from clustory.library.preload import load_presentation
from clustory.logs import COMPILING, start_log
from clustory.machine import usable_cores
from clustory.pipeline.documents import closing_lines
from clustory.pipeline.folder import Folder
from clustory.pipeline.outputs import published
from clustory.pipeline.plan import Plan
from clustory.reading.formats import format_of
from clustory.reading.problems import naming_the_file
from clustory.reading.sources import files_in, sources_among
from clustory.settings.loader import ASSIGNMENT, load_settings, parse_assignments

MAX_SMALL_BYTES = 200_000
FIRST_LATE_STAGE = "associations"  # from which scipy.stats is needed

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
        elif record.msg == COMPILING:
            self._progress.keep(COMPILING)
        else:
            self._progress.show(f"{self._step} ({record.getMessage()})")


def analyse_file(file: str, assignments: list[str], cores: int | None, verbose: bool) -> int:
    """Write results/NAME/, show the findings, and return the exit status."""
    if cores is not None:
        check_whole("--cores", cores, 1)
    words = [file, *assignments]
    files = [word for word in words if _is_file(word, is_first=word is file)]
    settings = load_settings(
        {**parse_assignments(x for x in words if x not in files), "data": files}
    )
    (name,) = settings.datasets
    plan, folder = Plan.of(settings, name, True), Folder(Path(settings.results, name))
    for source in sources_among(plan.inputs):
        with naming_the_file(source.path):
            format_of(Path(source.path))  # so that a mistyped name leaves no folder
    folder.check_free_for(plan)
    analysis = Analysis(plan, cores or usable_cores())
    log_file, progress = folder.path / "logs/analyse.log", Progress(sys.stderr)
    try:
        with (
            folder.claim(plan, published(plan, figure_names(plan.dataset), name)),
            scratch_in(folder.path / "made_from/.scratch"),
        ):
            start_log(log_file, logging.StreamHandler() if verbose else _ShowProgress(progress))
            _compute_and_write(analysis, folder.path)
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


def _is_file(word: str, is_first: bool) -> bool:
    """The first word is, unless it gives `tables`. So is a later one that is no setting."""
    if is_first:
        return not (ASSIGNMENT.match(word) and word.startswith(("tables.", "tables=")))
    return not ASSIGNMENT.match(word) and (Path(word).exists() or Path(word).suffix[1:2].isalpha())


def _compute_and_write(analysis: Analysis, folder: Path) -> None:
    """A small table is clustered as quickly as the later libraries load, so both go on at once."""
    paths = [source.path for source in sources_among(analysis.plan.inputs)]
    size = sum(file.stat().st_size for path in paths for file in files_in(path))
    if analysis.threads > 1 and size <= MAX_SMALL_BYTES:
        with in_forks([partial(_cluster, replace(analysis, threads=1))], processes=1) as records:
            list(load_presentation())
        vars(analysis).update(records[0])
    compute_all(analysis)
    from clustory.library.publishing import write_all

    write_all(analysis, folder, analysis.plan.name, processes=analysis.threads)


def _cluster(analysis: Analysis) -> dict[str, Any]:
    """A refusal is left for the parent to meet again, as not every error can be handed over."""
    with suppress(UserError):
        return compute_all(analysis, before=FIRST_LATE_STAGE)
    return {}
