"""Copies of fonts with only the usual characters, for quick PDFs whose text can be edited.

Matplotlib cuts a font down for each PDF that embeds it. For a whole font, that takes longer than
drawing the figure.
"""

import hashlib
import os
import string
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import matplotlib
from fontTools import subset
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, findfont
from matplotlib.text import Text

from clustory.figures.fonts import lacking_in
from clustory.figures.style import house_style

USUAL_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " −–≤≥≈…×·²“”’†é"
UNUSED_TABLES = ["GPOS", "GSUB", "GDEF", "MATH", "FFTM"]  # the kerning stays, in `kern`


@contextmanager
def small_fonts(figure: Figure) -> Iterator[None]:
    """Meanwhile, each text is set in the small copy of its font, if that has its characters."""
    # A tick's label may be empty until it is drawn.
    fonts = {text: text.get_fontproperties() for text in figure.findobj(Text) if text.get_visible()}
    try:
        with house_style():
            for text, font in fonts.items():
                if not lacking_in(file := _small_copy(findfont(font)), text.get_text()):
                    small = font.copy()
                    small.set_file(file)
                    small.set_family(font.get_family()[:1])  # or each is looked up at every use
                    text.set_fontproperties(small)
        yield
    finally:
        for text, font in fonts.items():
            text.set_fontproperties(font)


@cache
def _small_copy(font: FontPath) -> Path:
    """It is kept in matplotlib's cache, under a name that changes with the font."""
    key = hashlib.sha256(f"{font.face_index}{USUAL_CHARACTERS}".encode() + Path(font).read_bytes())
    copy = Path(matplotlib.get_cachedir(), f"clustory-{key.hexdigest()[:16]}.ttf")
    if not copy.exists():
        options = subset.Options(hinting=False, legacy_kern=True, font_number=font.face_index)
        options.drop_tables += UNUSED_TABLES
        cutter = subset.Subsetter(options)
        cutter.populate(text=USUAL_CHARACTERS)
        partial = copy.with_suffix(f".{os.getpid()}")  # other jobs may be writing it too
        with subset.load_font(font.path, options) as whole:
            cutter.subset(whole)
            whole.save(partial)
        partial.replace(copy)
    return copy
