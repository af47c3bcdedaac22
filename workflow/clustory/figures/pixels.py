"""A figure as a PNG file."""

import struct
import zlib
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure

from clustory.figures.style import styled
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
    """Scales an upright image by picking its pixels. Agg goes through floats, five times slower."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self._draw_pixels = vars(self).pop("draw_image")

    def option_scale_image(self) -> bool:
        return True

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        if transform is not None:
            (left, top), (right, bottom) = transform.transform([(0, 0), (1, 1)]) + np.r_[x, y]
            x, columns = _nearest(left, right, im.shape[1], self.width)
            y, rows = _nearest(top, bottom, im.shape[0], self.height)
            whole_pixels = np.ascontiguousarray(im).view(np.uint32)
            im = whole_pixels.take(columns, axis=1).take(rows, axis=0).view(np.uint8)
        self._draw_pixels(gc, x, y, im)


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
        b"IDAT" + zlib.compress(rows.data, 2),
        b"IEND",
    ]
    return SIGNATURE + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
