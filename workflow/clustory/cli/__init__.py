"""The `clustory` command."""

import argparse
import gc
import logging
import os
import sys
from pathlib import Path

from clustory import __version__
from clustory.cli.terminal import INTERRUPTED
from clustory.errors import UserError, writing
from clustory.machine import ONE_LIBRARY_THREAD, tune_memory, usable_cores


def main() -> None:
    """Run the command in `sys.argv`, and end the process with its status."""
    tune_memory()
    try:
        with writing():
            if sys.argv[1:2] == ["run"]:  # it passes on the options that it does not know
                from clustory.cli.run import run

                sys.exit(run(sys.argv[2:]))
            _dispatch(*_parser().parse_known_args())
    except UserError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("Error: it was stopped before it finished. Run again to go on.", file=sys.stderr)
        sys.exit(INTERRUPTED)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("clustory", description="A report on a table's structure.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    analyse = commands.add_parser("analyse", help="analyse one table, into results/NAME/")
    analyse.add_argument("file", help="the table, or several to stack")
    analyse.add_argument(
        "settings",
        nargs="*",
        metavar="SETTING=VALUE",
        help="as in k=3 or hierarchy.linkage=average; `clustory settings` lists them",
    )
    analyse.add_argument(
        "-c", "--cores", type=int, help="how many processors to use (default: all)"
    )
    analyse.add_argument("-v", "--verbose", action="store_true", help="show every step")
    assign = commands.add_parser("assign", help="label new rows with a saved model")
    assign.add_argument("model", type=Path, help="a model.clustory, from a folder of results")
    assign.add_argument("file", type=Path, help="the new rows, or NAME=FILE for each table")
    assign.add_argument(
        "settings",
        nargs="*",
        metavar="SETTING=VALUE",
        help="where the file differs from the table, as in separator=tab or sheet=2",
    )
    assign.add_argument("-o", "--output", type=Path, required=True, help="the CSV file to write")
    assign.add_argument("-c", "--cores", type=int, help="how many processors to use (default: all)")
    init = commands.add_parser("init", help="look at a table and write a config.yaml that fits it")
    init.add_argument("file", type=Path)
    init.add_argument("--metadata", type=Path, metavar="SHEET", help="a sample sheet")
    commands.add_parser(
        "run", help="run ./config.yaml through Snakemake, redoing only what changed"
    )
    calibrate = commands.add_parser("calibrate", help="measure the verdict's errors and power")
    calibrate.add_argument("--draws", type=int, default=200, help="tables of each kind")
    calibrate.add_argument("--threads", type=int, default=usable_cores())
    commands.add_parser("schema", help="print config.yaml's JSON Schema, for editors")
    commands.add_parser("settings", help="print the settings reference")
    return parser


def _dispatch(arguments: argparse.Namespace, others: list[str]) -> None:
    """Each command imports only what it needs. `others` are the words after an option."""
    if arguments.command == "analyse":
        os.environ.update(ONE_LIBRARY_THREAD)  # before NumPy reads it
        gc.disable()  # importing leaves no garbage
        from clustory.cli.analyse import analyse_file

        gc.freeze()
        gc.enable()

        settings = arguments.settings + others
        status = analyse_file(arguments.file, settings, arguments.cores, arguments.verbose)
        logging.shutdown()
        os._exit(status)  # every file is closed, and unloading the libraries is slow
    elif arguments.command == "assign":
        from clustory.cli.assign import assign_file

        settings = arguments.settings + others
        assign_file(arguments.model, arguments.file, arguments.output, settings, arguments.cores)
    elif others:
        _parser().error(f"unrecognized arguments: {' '.join(others)}")
    elif arguments.command == "init":
        from clustory.cli.starter import start

        start(arguments.file, arguments.metadata)
    elif arguments.command == "calibrate":
        from clustory.calibration.rates import calibrate

        print(calibrate(arguments.draws, arguments.threads))
    else:
        from clustory.settings import reference

        print(reference.schema() if arguments.command == "schema" else reference.manual(), end="")
