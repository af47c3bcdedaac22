"""What a reader would see in a figure."""

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

from clustory.figures import fonts, style


@pytest.fixture(autouse=True)
def bundled_fonts_only(monkeypatch):
    """Text is measured in the font that comes with matplotlib, whatever else is installed."""
    monkeypatch.setattr(fonts, "PREFERRED_FONTS", [])
    monkeypatch.setattr(fonts, "installed_fonts", list)


def shown_texts(figure):
    """Without ticks that lie beyond their axis, or whose axis is hidden."""
    texts = [*figure.texts, *(text for each in figure.legends for text in each.get_texts())]
    for ax in figure.axes:
        texts += [each for each in ax.get_children() if isinstance(each, Text)]
        for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
            axis.get_tightbbox()  # puts its label and ticks in place
            low, high = sorted(axis.get_view_interval())
            ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            texts += [axis.label, *(text for t in ticks for text in (t.label1, t.label2))]
    return [text for text in texts if text.get_visible() and text.get_text().strip()]


def labels_in(figure):
    return [text.get_text().replace("\n", " ") for text in shown_texts(figure)]


def words_in(figure):
    return " ".join(labels_in(figure))


def text_faults(figure):
    """Texts that overlap each other, run off the figure or are too small to read."""
    with style.house_style():
        for legend in figure.legends:
            legend.draw(figure.canvas.get_renderer())  # puts its texts in place
        texts = shown_texts(figure)
        boxes = np.array([text.get_window_extent().extents for text in texts]) / figure.dpi
    low, high = boxes[:, :2], boxes[:, 2:]
    shared = np.minimum(high, high[:, None]) - np.maximum(low, low[:, None])
    pairs = np.argwhere(np.triu(shared.min(axis=2) > 0.005, 1))
    outside = ((low < 0) | (high > figure.get_size_inches())).any(axis=1)
    return [
        *(("overlap", texts[a].get_text(), texts[b].get_text()) for a, b in pairs),
        *(("outside", texts[each].get_text()) for each in np.flatnonzero(outside)),
        *(("small", text.get_text()) for text in texts if text.get_size() < 5.5),
    ]


def legends_in(figure):
    """Each legend of swatches, as a colour for each name."""
    return [
        {
            text.get_text(): to_hex(swatch.get_facecolor())
            for text, swatch in zip(each.get_texts(), each.legend_handles, strict=True)
        }
        for each in figure.legends
        if len(each.get_patches()) == len(each.get_texts())
    ]
