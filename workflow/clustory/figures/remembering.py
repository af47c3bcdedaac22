"""Keep what matplotlib would work out again for every text and every PDF.

It has no hooks for these, so three of its private functions are replaced while a figure is drawn
or saved. Tests compare the figures with and without them, and pyproject.toml holds its version.
"""

import io
import string
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from fontTools import subset
from matplotlib.backends import _backend_pdf_ps as embedding
from matplotlib.font_manager import FontManager, FontProperties, get_font
from matplotlib.text import Text

MAX_LAYOUTS = 20_000
# Every PDF embeds these, so that one cut of a font serves them all. They also let a user retype.
USUAL_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " −–≤≥≈…×·²“”’"
OUTLINE_TABLES = ("head", "hhea", "hmtx", "maxp", "loca", "glyf", "cmap", "name", "post", "OS/2")

_find_fonts = vars(FontManager)["_find_fonts_by_props"]
_lay_out = vars(Text)["_get_layout"]
_fonts: dict[Any, Any] = {}
_layouts: dict[Any, Any] = {}


@contextmanager
def remembering() -> Iterator[None]:
    """Only for use with our own style, as matplotlib's settings are not part of the keys."""
    with ExitStack() as restoring:
        replacements: list[tuple[Any, str, Callable[..., Any]]] = [
            (FontManager, "_find_fonts_by_props", fonts_for),
            (Text, "_get_layout", _known_layout),
            (embedding, "get_glyphs_subset", _known_cut),
        ]
        for owner, name, replacement in replacements:
            restoring.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, replacement)
        yield


def fonts_for(manager: FontManager, font: Any, *others: Any, **options: Any) -> Any:
    """The files of the font's families."""
    if others or options or not isinstance(font, FontProperties):
        return _find_fonts(manager, font, *others, **options)
    key = tuple(vars(font).values())
    if key not in _fonts:
        _fonts[key] = _find_fonts(manager, font)
    return _fonts[key]


def _known_layout(text: Any, renderer: Any) -> Any:
    if text.get_wrap():  # then it depends on where the text stands
        return _lay_out(text, renderer)
    key = (
        text.get_text(),
        *vars(text.get_fontproperties()).values(),
        text.get_horizontalalignment(),
        text.get_verticalalignment(),
        text._multialignment,
        text._linespacing,
        text.get_rotation(),
        text.get_rotation_mode(),
        text.get_usetex(),
        text.get_parse_math() and "$" in text.get_text(),
        text.get_figure(root=True).dpi,
        type(getattr(renderer, "_renderer", renderer)),  # PDF's and SVG's share a wrapper
    )
    if key not in _layouts:
        if len(_layouts) >= MAX_LAYOUTS:
            _layouts.clear()
        _layouts[key] = _lay_out(text, renderer)
    return _layouts[key]


def _known_cut(file: Any, glyphs: Any) -> AbstractContextManager[Any]:
    usual = map(get_font(file).get_char_index, map(ord, USUAL_CHARACTERS))
    return nullcontext(_cut(file, frozenset([*glyphs, *usual])))


@lru_cache(maxsize=32)
def _cut(file: Any, glyphs: frozenset[int]) -> Any:
    """Only the outlines: a PDF has no use for a font's hints and layout tables."""
    options = subset.Options(hinting=False, recommended_glyphs=True, font_number=file.face_index)
    cutter, content = subset.Subsetter(options), io.BytesIO()
    cutter.populate(gids=glyphs)
    with subset.load_font(file, options) as font:
        for table in set(font.reader.keys()).difference(OUTLINE_TABLES, ["CFF "]):
            del font[table]
        cutter.subset(font)
        font.save(content)
    saved = SimpleNamespace(save=lambda target, **_: target.write(content.getvalue()))
    return SimpleNamespace(font=saved, glyph_index_map=cutter.glyph_index_map)
