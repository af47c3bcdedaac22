"""Figures as the page embeds them."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np
from markupsafe import Markup
from PIL import Image

from clustory.figures.catalogue import FIGURES, Entry, Section
from clustory.figures.view import View

MAX_PICTURE_BYTES = 1_300_000  # for all of a page's figures together, if they can be made to fit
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

    They stay as they are, except that the heaviest get a palette of 256 colours until all fit.
    """
    suffix = next((each for each in ("pdf", "svg") if each in results.settings.formats), "png")
    drawn = {file.stem: file for file in files}
    contents = {
        name: drawn[name].read_bytes()
        for name, entry in FIGURES.items()
        if name in drawn
        and (results.prepared.variables or not entry.shows_variables)
        and entry.on_page_if(results)
    }
    for name in sorted(contents, key=lambda name: -len(contents[name])):
        if sum(map(len, contents.values())) > MAX_PICTURE_BYTES:
            contents[name] = min(contents[name], _with_palette(contents[name]), key=len)
    sections: dict[Section, list[Picture]] = {section: [] for section in get_args(Section)}
    for name, content in contents.items():
        sections[FIGURES[name].section].append(_picture(name, suffix, content))
    return sections


def _with_palette(png: bytes) -> bytes:
    image = Image.open(io.BytesIO(png)).quantize(method=Image.Quantize.FASTOCTREE)
    # Each colour is the mean of those that it stands for, which makes the paper slightly grey.
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    colours[colours.sum(axis=1).argmax()] = 255
    image.putpalette(colours.ravel().tolist())
    image.save(lighter := io.BytesIO(), "png", compress_level=3)
    return lighter.getvalue()


def _picture(name: str, suffix: str, content: bytes) -> Picture:
    width, height = (
        round(side * CSS_PIXELS_PER_PIXEL) for side in Image.open(io.BytesIO(content)).size
    )
    source = Markup(f"data:image/png;base64,{base64.b64encode(content).decode()}")
    return Picture(FIGURES[name], f"figures/{name}.{suffix}", source, width, height)
