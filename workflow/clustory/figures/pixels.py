"""A figure as a PNG file."""

import math
import struct
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.ft2font import LoadFlags
from zlib_ng import zlib_ng

from clustory.figures.remembering import fonts_for
from clustory.figures.style import NO_LIGATURES, styled
from clustory.records.base import Ints

SIGNATURE = b"\x89PNG\r\n\x1a\n"
RGBA = 6  # PNG's number for this colour type
METRES_PER_INCH = 0.0254


def as_png(figure: Figure) -> bytes:
    """The file's content."""
    renderer = _Renderer(*figure.canvas.get_width_height(), figure.dpi)
    with styled():
        figure.draw(renderer)
    return _encoded(np.asarray(renderer.buffer_rgba()), figure.dpi)


class _Renderer(RendererAgg):
    """Agg, with quicker ways for level and upright texts, and for images that are not turned."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self._draw_pixels = vars(self).pop("draw_image")

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """As one stamp, to the nearest pixel, where Agg would place each letter from Python."""
        if ismath or angle not in (0, 90):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        colour = tuple(round(255 * channel) for channel in gc.get_rgb()[:3])
        stamp, right, up = _stamp(s, prop.copy(), self.dpi, colour, angle == 90)
        self._draw_pixels(gc, round(x + right), round(self.height - y + up), stamp)

    def option_scale_image(self) -> bool:
        return True

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        """Scaled by picking its pixels, where Agg would go through floats."""
        if transform is not None:
            (left, top), (right, bottom) = transform.transform([(0, 0), (1, 1)]) + np.r_[x, y]
            x, columns = _nearest(left, right, im.shape[1], self.width)
            y, rows = _nearest(top, bottom, im.shape[0], self.height)
            whole_pixels = np.ascontiguousarray(im).view(np.uint32)
            im = whole_pixels.take(columns, axis=1).take(rows, axis=0).view(np.uint8)
        self._draw_pixels(gc, x, y, im)


@lru_cache(maxsize=500)
def _stamp(
    text: str, prop: FontProperties, dpi: float, colour: tuple[int, ...], upright: bool
) -> tuple[Ints, int, int]:
    """The text's pixels from the bottom row up, and their corner's place from its baseline."""
    font = get_font(fonts_for(fontManager, prop))
    font.clear()
    font.set_size(prop.get_size_in_points(), dpi)
    font.set_text(text, flags=LoadFlags.NO_HINTING, features=NO_LIGATURES)
    font.draw_glyphs_to_bitmap()
    ink = np.asarray(font.get_image())
    ascent = font.get_width_height()[1] - font.get_descent()  # FreeType counts in 64ths
    right, up = math.ceil(font.get_bitmap_offset()[0] / 64), ascent // 64 + 1 - len(ink)
    if upright:
        ink, right, up = np.rot90(ink), -up - len(ink), right
    stamp = np.empty((*ink.shape, 4), np.uint8)
    stamp[..., :3], stamp[..., 3] = colour, ink[::-1]
    return stamp, right, up


def _nearest(start: float, end: float, count: int, limit: float) -> tuple[int, Ints]:
    """The first pixel that cells from `start` to `end` cover, and the cell in each from there."""
    first, last = np.clip(np.floor(np.sort([start, end]) + 0.5), 0, limit).astype(int)
    cells = (np.arange(first, last) + 0.5 - start) / (end - start) * count
    return int(first), cells.astype(np.intp).clip(0, count - 1)


def _encoded(pixels: Ints, dpi: float) -> bytes:
    """With no filter, which suits flat colour. Pillow tries every filter on every row."""
    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each starts with its filter, 0 for none
    rows[:, 1:] = pixels.reshape(height, -1)
    per_metre = round(dpi / METRES_PER_INCH)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, RGBA, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT" + zlib_ng.compress(rows.data, 2),
        b"IEND",
    ]
    return SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib_ng.crc32(chunk))
        for chunk in chunks
    )
