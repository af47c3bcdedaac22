"""From a figure's name to its files."""

import io
import logging
import threading
import unicodedata
import zlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import cache, partial
from importlib import import_module
from pathlib import Path

import pypdfium2
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure

from clustory.figures.catalogue import FIGURES
from clustory.figures.fonts import FALLBACKS, fallbacks_for, font_families, lacking_in_families
from clustory.figures.layout import MARGIN, add_footnote, explain_empty_figure, grow
from clustory.figures.palette import schemes
from clustory.figures.small_fonts import small_fonts
from clustory.figures.style import DPI, StyledFigure, house_style
from clustory.figures.view import View
from clustory.files import atomic_write
from clustory.forks import in_forks

log = logging.getLogger("clustory")

PNG_DPI = 160  # for the screen; the PDF and SVG are for print
_PDFIUM_LOCK = threading.Lock()  # it serves one thread at a time


class _MeasuringCanvas(FigureCanvasAgg):
    """Laying out needs no pixels, of which Agg would set aside new ones as the figure grows."""

    _measuring = RendererAgg(1, 1, DPI)

    def get_renderer(self) -> RendererAgg:
        return self._measuring


@cache
def preload() -> None:
    """Load what all figures share, such as before a fork: the plots, the colours and the fonts."""
    for entry in FIGURES.values():
        import_module(entry.import_path)
    schemes()
    with house_style():
        figure = StyledFigure(figsize=(1, 1))
        for weight in ("normal", "bold"):
            figure.text(0, 0, "a", weight=weight)
    _as_pdf(figure)


def draw_figures(view: View, files: Iterable[str | Path], processes: int = 1) -> None:
    """Write each file, whose stem names its figure."""
    with drawing_figures(view, files, processes):
        pass


def drawing_figures(
    view: View, files: Iterable[str | Path], processes: int
) -> AbstractContextManager[object]:
    """Likewise, in forks while the block runs. The files are whole once it has ended."""
    by_name: dict[str, list[Path]] = {}
    for file in map(Path, files):
        by_name.setdefault(file.stem, []).append(file)
    preload()
    calls = [partial(_draw_and_save, name, view, paths) for name, paths in by_name.items()]
    return in_forks(calls, processes if processes > 1 else 0)


def _draw_and_save(name: str, view: View, paths: list[Path]) -> None:
    save(draw(name, view), paths)


def draw(name: str, view: View) -> Figure:
    """The figure of this name in the catalogue, complete and ready to restyle or save."""
    return copy_context().run(_draw_in_fonts_that_serve, name, view)


def _draw_in_fonts_that_serve(name: str, view: View) -> Figure:
    """Text is laid out by its font, so a figure that needs another font is drawn again."""
    while True:
        figure = _compose(name, view)
        lacking = lacking_in_families(font_families(), figure.written)
        if not (found := [x for x in fallbacks_for(lacking) if x not in font_families()]):
            break
        FALLBACKS.set((*FALLBACKS.get(), *found))
    if lacking:
        advice = (
            "Boxes stand for characters that no installed font has, such as"
            f" {_named(min(lacking))}. Install one that does: for Chinese, Japanese and Korean,"
            " Noto Sans CJK."
        )
        log.warning("Figure %s: %s", name, advice)
        figure = _compose(name, view, advice)
    return figure


def _named(character: str) -> str:
    return f"U+{ord(character):04X} ({unicodedata.name(character, 'unnamed').lower()})"


def _compose(name: str, view: View, footnote: str = "") -> StyledFigure:
    plot = getattr(import_module(FIGURES[name].import_path), name)
    with house_style():
        # seaborn and textalloc render the figure that they add to, unless it is invisible.
        figure = StyledFigure(figsize=(view.settings.width_mm / 25.4, MARGIN), visible=False)
        _MeasuringCanvas(figure)
        if FIGURES[name].shows_variables and not view.prepared.variables:
            explain_empty_figure(figure, "A matrix of distances has no variables to show here.")
        else:
            plot(figure, view)
        add_footnote(figure, footnote)
        grow(figure, MARGIN)
        figure.finish_texts()
        figure.set_visible(True)
        FigureCanvasAgg(figure)
    return figure


def save(figure: Figure, paths: list[Path]) -> None:
    """Write the figure to each path, in the format that its suffix names: png, pdf or svg."""
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            if not axis.get_label_text():  # each format would measure the ticks to place it
                axis.set_label_coords(0, 0)
    pdf = cache(partial(_as_pdf, figure))
    for path in paths:
        with atomic_write(path) as file:
            if path.suffix == ".svg":
                figure.savefig(file, format="svg", metadata={"Date": None})
            elif path.suffix == ".pdf":
                file.write_bytes(pdf())
            else:
                _save_png(pdf(), file)


def _as_pdf(figure: Figure) -> bytes:
    """Without a date, so that the same figure gives the same bytes."""
    with small_fonts(figure):
        figure.savefig(content := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
    return content.getvalue()


def _save_png(pdf: bytes, file: Path) -> None:
    """A picture of the PDF takes an eighth of the time that drawing the figure again would."""
    with _PDFIUM_LOCK, pypdfium2.PdfDocument(pdf) as document:
        # Smoothing would blur a heatmap's cells, and mix the colours of clusters.
        bitmap = document[0].render(PNG_DPI / 72, no_smoothimage=True)
        image = bitmap.to_pil().convert("RGB")
        bitmap.close()
    # For flat colour, run lengths are quicker and smaller than the usual compression.
    image.save(file, "png", compress_level=1, compress_type=zlib.Z_RLE, dpi=(PNG_DPI, PNG_DPI))
