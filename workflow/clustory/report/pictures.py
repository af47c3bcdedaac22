"""Figures as the page embeds them."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from markupsafe import Markup
from PIL import Image

from clustory.figures.catalogue import FIGURES, Entry, Section
from clustory.figures.view import View

MAX_PICTURE_BYTES = 3_600_000  # for all of a page's figures together
LIGHT_BYTES = 150_000  # a PNG this small is flat colour, which JPEG would only make larger
CSS_PIXELS_PER_PIXEL = 0.75


@dataclass(frozen=True)
class Picture:
    """A figure with its image as a data address, and its size in CSS pixels."""

    entry: Entry
    file: str  # the best of its files in the dataset's folder
    source: Markup
    width: int
    height: int


def load_pictures(files: list[Path], results: View) -> dict[Section, list[Picture]]:
    """Of these PNG files, those that the page shows, by section and in the catalogue's order.

    They stay as they are, except that the heaviest become JPEGs until all fit.
    """
    suffix = next((each for each in ("pdf", "svg") if each in results.settings.formats), "png")
    drawn = {file.stem: file for file in files}
    contents = {
        name: ("png", drawn[name].read_bytes())
        for name, entry in FIGURES.items()
        if name in drawn
        and (results.prepared.variables or not entry.shows_variables)
        and entry.on_page_if(results)
    }
    for name in sorted(contents, key=lambda name: -len(contents[name][1])):
        total = sum(len(content) for _, content in contents.values())
        if total > MAX_PICTURE_BYTES and len(contents[name][1]) > LIGHT_BYTES:
            lighter = _as_jpeg(contents[name][1])
            if len(lighter) < len(contents[name][1]):
                contents[name] = "jpeg", lighter
    sections: dict[Section, list[Picture]] = {section: [] for section in get_args(Section)}
    for name, content in contents.items():
        sections[FIGURES[name].section].append(_picture(name, suffix, *content))
    return sections


def _as_jpeg(png: bytes) -> bytes:
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(jpeg, "jpeg", quality=75, subsampling="4:4:4")
    return jpeg.getvalue()


def _picture(name: str, suffix: str, kind: str, content: bytes) -> Picture:
    width, height = (
        round(side * CSS_PIXELS_PER_PIXEL) for side in Image.open(io.BytesIO(content)).size
    )
    source = Markup(f"data:image/{kind};base64,{base64.b64encode(content).decode()}")
    return Picture(FIGURES[name], f"figures/{name}.{suffix}", source, width, height)
