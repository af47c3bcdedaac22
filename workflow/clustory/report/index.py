"""The page that lists several datasets, each with its verdict or with why it has none."""

import base64
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PIL import Image

from clustory.files import write_file
from clustory.pipeline.comparison import compare_datasets
from clustory.pipeline.index_file import mark_of
from clustory.report.templating import render

THUMBNAIL = (640, 640)


@dataclass(frozen=True)
class Listed:
    """One dataset on the index page."""

    folder: Path
    failure: str | None

    @property
    def link(self) -> str:
        """The folder, as the start of an address."""
        return quote(self.folder.name)

    @property
    def has_report(self) -> bool:
        """A run that was asked only for some tables has none."""
        return not self.failure and (self.folder / "report.html").exists()

    @property
    def found(self) -> Any:
        """Its verdict.json."""
        return json.loads((self.folder / "verdict.json").read_text(encoding="utf-8"))

    @property
    def thumbnail(self) -> str:
        """Its main map, small, as a data address."""
        picture, png = Image.open(self.folder / "figures/overview.png"), io.BytesIO()
        picture.thumbnail(THUMBNAIL)
        picture.save(png, "png", compress_level=3)
        return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def write_index(results: Path, names: list[str], failures: Mapping[str, str] = {}) -> None:
    """Write results/index.html. `failures` says, by name, why a dataset did not finish."""
    datasets = [Listed(results / name, failures.get(name)) for name in names]
    finished = [dataset.folder.name for dataset in datasets if dataset.has_report]
    mark = mark_of(names) if finished == names else "unfinished"
    pairs = list(zip(*compare_datasets(results, finished).values(), strict=True))
    write_file(
        results / "index.html", render("index.html", datasets=datasets, mark=mark, pairs=pairs)
    )
