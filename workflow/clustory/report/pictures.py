"""Figures as the page embeds them."""

import base64
import io
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup
from PIL import Image

from clustory.figures.catalogue import FIGURES

MAX_PICTURE_BYTES = 3_600_000  # for all of a page's figures together
LIGHT_BYTES = 150_000  # a PNG this small is flat colour, which JPEG would only make larger
CSS_PIXELS_PER_PIXEL = 0.6


@dataclass(frozen=True)
class Picture:
    """A figure with its caption, its image as a data address, and its size in CSS pixels."""

    name: str
    file: str  # the best of its files in the dataset's folder
    title: str
    reading: str
    caution: str
    source: Markup
    width: int
    height: int


def load_pictures(files: list[Path], formats: Collection[str]) -> dict[str, Picture]:
    """The PNGs as they are, except that the heaviest become JPEGs until all fit.

    Args:
        files: The figures' PNG files.
        formats: The formats in which the figures were saved, such as `pdf`.
    """
    suffix = next((each for each in ("pdf", "svg") if each in formats), "png")
    contents = {file.stem: ("png", file.read_bytes()) for file in files}
    for name in sorted(contents, key=lambda name: -len(contents[name][1])):
        total = sum(len(content) for _, content in contents.values())
        if total > MAX_PICTURE_BYTES and len(contents[name][1]) > LIGHT_BYTES:
            lighter = _as_jpeg(contents[name][1])
            if len(lighter) < len(contents[name][1]):
                contents[name] = "jpeg", lighter
    return {name: _picture(name, suffix, *content) for name, content in contents.items()}


def _as_jpeg(png: bytes) -> bytes:
    jpeg = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(jpeg, "jpeg", quality=75, subsampling="4:4:4")
    return jpeg.getvalue()


def _picture(name: str, suffix: str, kind: str, content: bytes) -> Picture:
    width, height = (
        round(side * CSS_PIXELS_PER_PIXEL) for side in Image.open(io.BytesIO(content)).size
    )
    source = Markup(f"data:image/{kind};base64,{base64.b64encode(content).decode()}")
    entry, file = FIGURES[name], f"figures/{name}.{suffix}"
    return Picture(name, file, entry.title, *entry.caption(), source, width, height)
