"""`clustory init`: look at a file, say what it holds, and write a config.yaml that fits it."""

import sys
import textwrap
from pathlib import Path

import yaml

from clustory.analysis.prepare import dense_bytes, prepare
from clustory.errors import UserError, listed
from clustory.reading import read_table
from clustory.reading.interpreting import offered_categories
from clustory.reading.metadata import gather_annotations
from clustory.reading.problems import NeedsSetting
from clustory.reading.sources import Source
from clustory.records.base import Choice, Note
from clustory.records.data import Table
from clustory.settings import Dataset
from clustory.settings.loader import dataset_name
from clustory.settings.preparing import Preparing
from clustory.wording import as_yaml, counted

CONFIG = Path("config.yaml")
LARGEST_TRIAL = 2e9  # bytes; a larger matrix is left for the run to prepare
OFTEN_CHANGED = {
    "exclude": ("[]", "columns to leave out, by name or glob"),
    "transform": ("auto", "or none, lognorm, logcpm, log1p, log2, arcsinh"),
    "scale": ("auto", "or zscore, center, robust, rows, none"),
    "k": ("auto", "or a number of clusters, or a list"),
}


def start(file: Path, metadata: Path | None) -> None:
    """Describe `file`, and write what a run would choose for it. `metadata` is its sample sheet."""
    if CONFIG.exists() or CONFIG.is_symlink():
        raise UserError(
            f"{CONFIG} already exists, and is never overwritten. Add {file.name} to it by hand,"
            " or run this in another folder."
        )
    settings = Dataset(path=file.as_posix(), metadata=metadata.as_posix() if metadata else None)
    sample_sheet = Source(settings.metadata) if settings.metadata else None
    lines = [_line(f"path: {as_yaml(settings.path)}", None)]
    if sample_sheet:
        lines.append(_line(f"metadata: {as_yaml(sample_sheet.path)}", "joined by id"))
    obstacle: UserError | None = None
    choices: list[Choice] = []
    offers: list[tuple[str, object, str]] = []
    try:
        table = read_table(settings, metadata=sample_sheet)
    except NeedsSetting as error:  # with any other error, no setting would help
        obstacle = error
        offers = [(error.setting, value, "uncomment the one that fits") for value in error.choices]
    else:
        _say(f"{file}\n{_summary(table)}")
        choices, notes = list(table.choices), list(table.notes)
        try:
            more_choices, more_notes = _rehearse(table, settings, sample_sheet)
            choices, notes = choices + more_choices, notes + more_notes
        except UserError as error:
            obstacle = error
        for note in notes:
            _say(f"  - {'Warning: ' if note.kind == 'warning' else ''}{note.text}")
        if offered := offered_categories(table):
            offers = [("categorical", offered, "uncomment to analyse these as well")]

    config = _config(dataset_name(file), lines, choices, offers)
    try:
        with CONFIG.open("x", encoding="utf-8") as output:
            output.write(config)
    except OSError as error:
        raise UserError(f"cannot write {CONFIG} ({error.strerror}). Use another folder.") from None
    _say(f"\nWrote {CONFIG}:\n\n{textwrap.indent(config, '  ')}")
    if obstacle:
        raise UserError(f"{CONFIG} will not run yet: {obstacle}")
    _say("Check it, then run: clustory run")


def _say(text: str) -> None:
    """A terminal may lack some of a table's characters."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), flush=True)


def _summary(table: Table) -> str:
    lines = table.how_read | {
        "Size": f"{counted(len(table.ids), 'observation')} ({listed(table.ids[:2])}, ...)"
        f" by {counted(len(table.variables), 'variable')}",
        "Measured": listed(table.variables, 8),
        "Categories": listed([column.name for column in table.categorical], 8),
        "Annotations": listed([column.name for column in table.annotations], 8),
        "Left out": listed([column.name for column in table.roles if column.role == "left out"], 8),
    }
    width = max(map(len, lines)) + 2
    return "\n".join(f"  {key + ':':{width}}{value}" for key, value in lines.items() if value)


def _rehearse(
    table: Table, settings: Dataset, sample_sheet: Source | None
) -> tuple[list[Choice], list[Note]]:
    """Prepare and annotate the table as a run would, for its choices, notes and refusals."""
    if dense_bytes(table, settings.top_variables) > LARGEST_TRIAL:
        return [], []
    prepared = prepare(table, **settings.model_dump(include=set(Preparing.model_fields)))
    annotations = gather_annotations(table, prepared.rows, sample_sheet)
    return prepared.choices, prepared.notes + annotations.notes


def _config(
    name: str, given: list[str], choices: list[Choice], offers: list[tuple[str, object, str]]
) -> str:
    lines = list(given)
    for choice in choices:
        if choice.value and isinstance(choice.value, dict):  # a line for each column
            lines.append(_line(f"{choice.setting}:", choice.reason))
            lines += [line for key, value in choice.value.items() for line in _entry(key, value)]
        else:
            lines.append(_line(f"{choice.setting}: {as_yaml(choice.value)}", choice.reason))
    lines += [_line(f"# {setting}: {as_yaml(value)}", why) for setting, value, why in offers]
    lines += [
        _line(f"# {setting}: {default}", comment)
        for setting, (default, comment) in OFTEN_CHANGED.items()
        if all(choice.setting != setting for choice in choices)
    ]
    heading = "# `clustory run` runs this file, and `clustory settings` lists every setting."
    return "\n".join([heading, "datasets:", f"  {as_yaml(name)}:", *lines, ""])


def _entry(key: str, value: object) -> list[str]:
    """A mapping's entry, which takes two lines if its key is a long question."""
    text = yaml.safe_dump({key: value}, default_flow_style=None, allow_unicode=True, width=2**30)
    return textwrap.indent(text, " " * 6).splitlines()


def _line(setting: str, comment: str | None) -> str:
    return f"    {setting:24}  # {' '.join(comment.split())}" if comment else f"    {setting}"
