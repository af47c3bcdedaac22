"""The look that all figures share, whatever the caller's own matplotlib settings."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text

from clustory.figures.fonts import BUNDLED_FONT, font_families, lacking_in_families
from clustory.figures.palette import FAINT, INK, MUTED

DPI = 200
TINY, SMALL, BODY, HEADING = 5.5, 6.5, 7.5, 8.5  # text sizes, in points
NO_LIGATURES = ("-liga",)  # one is awkward to edit, and makes a PDF embed its font twice

STYLE = {
    "figure.dpi": DPI,
    "font.size": BODY,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.labelpad": 3,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": HEADING,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # a fixed height saves measuring the axes at every draw
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in [
            ("color", MUTED),
            ("labelsize", SMALL),
            ("major.size", 2.5),
            ("major.width", 0.6),
            ("major.pad", 2),
        ]
    },
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.dashed_pattern": (4, 3),
    "image.aspect": "auto",
    "image.composite_image": False,
    "image.interpolation": "none",
    "image.interpolation_stage": "rgba",
    "legend.fontsize": SMALL,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.35,
    "pdf.compression": 3,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "clustory",
}

# Matplotlib's settings belong to the process, so threads take turns to have ours.
_STYLE_LOCK = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings in place of the caller's, which come back afterwards."""
    with _STYLE_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        now: Any = matplotlib.rcParams
        ours = _settings(*font_families())
        now.update({name: value for name, value in ours.items() if now[name] != value})
        # A character that no font has is drawn as a box, of which `draw` warns only once.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@cache
def _settings(*families: str) -> dict[str, Any]:
    """Matplotlib's defaults, with ours over them. Setting them all anew for each use is slow."""
    ours: list[Any] = ["default", {**STYLE, "font.family": list(families)}]
    with matplotlib.style.context(ours):
        settings: Any = matplotlib.rcParams
        return {name: settings[name] for name in settings if not name.startswith("backend")}


class StyledFigure(Figure):
    """A figure that keeps its look and its editable text wherever it is saved or shown."""

    def finish_texts(self) -> None:
        """Ready the texts for saving and restyling, once all are drawn."""
        for text in self.findobj(Text):
            text.set_fontfeatures(NO_LIGATURES)
            # Dollar signs in the data stay as they are, but text set later may be mathematics.
            text.set_parse_math("$" not in text.get_text())

    def savefig(self, fname: Any, **kwargs: Any) -> None:
        """As matplotlib's, which reads some settings only when it writes the file."""
        with _STYLE_LOCK:
            # By name, as reading every value would make matplotlib choose a backend.
            settings: Any = matplotlib.rcParams
            callers = {name: settings[name] for name in settings if name.startswith("pdf.")}
            with house_style():
                settings["text.parse_math"] = True  # for new ticks, as on a log axis
                if isinstance(fname, PdfPages):
                    # It embeds the fonts when it is closed, by the caller's settings, so its
                    # pages must be written by the same.
                    settings.update(callers)
                elif lacking_in_families([BUNDLED_FONT], self.written):
                    # Type 42 declares every font to be TrueType. Most CJK fonts are not, and
                    # strict PDF readers then refuse them.
                    settings["pdf.fonttype"] = 3
                super().savefig(fname, **kwargs)

    @property
    def written(self) -> str:
        """All of its text, run together."""
        return "".join(text.get_text() for text in self.findobj(Text))

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue(), {"width": round(self.get_figwidth() * 110)}
