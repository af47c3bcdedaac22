# The import path, the resources, the settings, and the last lines on the terminal.

import os
import sys
from pathlib import Path

HERE = Path(str(workflow.current_basedir))

if (HERE / "clustory").is_dir():
    # A checkout's library must win over an installed copy, here and in the jobs.
    sys.path.insert(0, str(HERE))
    search_path = filter(None, [str(HERE), os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

from clustory import machine
from clustory.runner.internals import Internals
from clustory.runner.preloader import Preloader

machine.tune_memory()
SNAKEMAKE = Internals(workflow)
if SNAKEMAKE.has_storage_provider:
    sys.exit(
        "Error: a storage provider cannot be used, because clustory keeps each dataset's results"
        " and its notes on them in one local folder. Set `results` to a mounted folder instead."
    )
# Started before our own imports, so that it loads while Snakemake plans the run.
PRELOADER = Preloader() if SNAKEMAKE.may_run_local_jobs else None

from clustory.errors import UserError, writing
from clustory.pipeline.feasibility import check_installed
from clustory.runner import handlers
from clustory.runner.project import Project
from clustory.runner.reruns import Reruns, mark_start

SNAKEMAKE.default_cores(machine.usable_cores())

# On a cluster every rule takes the one turn, so a group runs its members one after another, and
# asks for the cores and memory of its largest member rather than their sum.
SNAKEMAKE.limit_resource("turns", 1)


resource_scopes:
    turns="local",


try:
    PROJECT = Project(config)
    if SNAKEMAKE.is_cluster_job:
        os.environ[machine.SIZED_JOB] = "1"
    else:
        if not SNAKEMAKE.jobs_have_own_packages:
            check_installed(PROJECT.plans.values())
        PROJECT.check_folders()
        with writing():
            mark_start()
except UserError as error:
    sys.exit(f"Error: {error}")

RERUNS = Reruns(PROJECT, SNAKEMAKE)
handlers.runs.append(RERUNS)


onstart:
    handlers.before_jobs(RERUNS)
    if PRELOADER:
        PRELOADER.stop() if SNAKEMAKE.uses_cluster() else PRELOADER.take_jobs()


onsuccess:
    handlers.after_success(RERUNS)
    SNAKEMAKE.stop_scheduling()


onerror:
    handlers.after_failure(RERUNS)
