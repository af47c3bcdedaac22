"""The files that cover several datasets: whether they are ours, and whether they are still true."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from clustory.errors import UserError
from clustory.files import digest

INDEX, COMPARISON = "index.html", "comparison.csv"
SIGNATURES = {
    INDEX: '<p class="about">clustory</p>',
    COMPARISON: '"a","b","observations","rand","adjusted_rand"',
}


def mark_of(names: Iterable[str]) -> str:
    """Written into an index that lists exactly these datasets, all finished."""
    return f"datasets-{digest('/'.join(names))[:16]}"


def lists_as_finished(results: Path, names: Iterable[str]) -> bool:
    """Whether the index shows these datasets' results, and no others."""
    return mark_of(names) in _text(results / INDEX)


def check_free(results: Path) -> None:
    """Refuse to replace a file that no run made."""
    for name, signature in SIGNATURES.items():
        if (results / name).exists() and signature not in _text(results / name):
            raise UserError(
                f"{results / name} was not made by clustory, and would be replaced."
                " Move it, or set `results` to another folder."
            )


def drop_if_it_lists(folder: Path) -> None:
    """Delete the index and the comparison beside a dataset's folder, if they show that dataset."""
    for name, mention in {
        INDEX: f'href="{quote(folder.name)}/',
        COMPARISON: f'"{folder.name}",',
    }.items():
        text = _text(folder.parent / name)
        if SIGNATURES[name] in text and mention in text:
            (folder.parent / name).unlink(missing_ok=True)


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
