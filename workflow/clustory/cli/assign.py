"""`clustory assign`: label new rows with a saved model."""

import sys
from pathlib import Path

from clustory.analysis.arguments import check_whole
from clustory.cli.terminal import say
from clustory.errors import UserError
from clustory.pipeline.model_file import open_model
from clustory.pipeline.new_rows import label_rows, remarks_on
from clustory.reading.sources import files_in
from clustory.settings.loader import parse_assignments
from clustory.wording import counted, printable

NOT_CSV = {".xlsx", ".xls", ".ods", ".parquet", ".h5ad", ".tsv", ".gz", ".zip", ".clustory"}


def assign_file(
    model: Path, file: Path, output: Path, assignments: list[str], cores: int | None
) -> None:
    """Write the rows of `file`, with their clusters, to `output`."""
    if cores is not None:
        check_whole("--cores", cores, 1)
    model, file, output = (path.expanduser() for path in (model, file, output))
    saved = open_model(model)
    # For a model of several tables, each is given as NAME=FILE.
    words = [word.partition("=") for word in [str(file), *assignments]]
    tables = {name: Path(x).expanduser() for name, _, x in words if name in saved.template.parts}
    settings = parse_assignments(x for x in assignments if x.partition("=")[0] not in tables)
    tables |= {} if words[0][0] in tables else {"": file}
    inputs = [model, *(each for path in tables.values() for each in files_in(str(path)))]
    if sample_sheet := settings.get("metadata"):
        settings["metadata"] = Path(str(sample_sheet)).expanduser()
        inputs += files_in(str(settings["metadata"]))
    _check_output(output, inputs)
    found, assigned = label_rows(saved, tables, settings, cores)
    try:
        found.write_csv(output)
    except OSError as error:
        raise UserError(
            f"{output} cannot be written ({error.strerror}). Choose another --output."
        ) from None
    rows, placed = counted(len(found.labels), "row"), (found.labels > 0).sum()
    lines = [f"Wrote {rows} to {output}, {placed:,} of them in a cluster."]
    lines += [f"  {remark}" for remark in remarks_on(assigned, saved.names)]
    say("\n".join(map(printable, lines)), sys.stdout)


def _check_output(output: Path, inputs: list[Path]) -> None:
    place = output.resolve()
    if place.exists() and any(each.exists() and place.samefile(each) for each in inputs):
        raise UserError(f"--output {output} is an input, which is never replaced. Choose another.")
    if (place.exists() and not place.is_file()) or output.suffix.lower() in NOT_CSV:
        raise UserError(f"--output {output} is not a CSV file. Name one, such as labelled.csv.")
