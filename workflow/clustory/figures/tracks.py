"""What runs along observations that stand in a row: strips of colour, and their ids."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from clustory.figures.averaging import even_sample
from clustory.figures.fitting_text import short_names, widest
from clustory.figures.layout import usable_width
from clustory.figures.palette import INK, WHITE, Colouring
from clustory.figures.style import SMALL, TINY
from clustory.records.base import Flags, Ints

TRACK_HEIGHT = 0.12
MAX_TRACK_COLUMNS = 2000
MAX_ID_WIDTH = 1.2


def row_names(figure: Figure, names: list[str]) -> list[str]:
    """The names of tracks or variables, cut to fit on the right of a heatmap."""
    return short_names(names, min(1.5, 0.3 * usable_width(figure)))


def name_rows(ax: Axes, names: list[str], rows: Ints | None = None, size: float = SMALL) -> None:
    """Name these rows of a heatmap on its right, or else all. Row i lies from i to i + 1."""
    ax.tick_params(length=0, pad=3, labelcolor=INK, labelleft=False, labelright=True)
    places = np.arange(len(names)) if rows is None else rows
    ax.set_yticks(places + 0.5, names, size=size)


def embolden(axis: Axis, bold: Flags) -> None:
    """Set these ids along an axis in bold, if it shows ids."""
    for label in compress(axis.get_ticklabels(), bold):
        label.set_fontweight("bold")


def draw_tracks(ax: Axes, tracks: list[Colouring], names: list[str], order: Ints) -> None:
    """A strip for each colouring, in which observation `order[i]` lies from i to i + 1."""
    rows = order[even_sample(len(order), MAX_TRACK_COLUMNS)]
    strips = np.stack([track.paint(rows) for track in tracks])
    ax.imshow(strips, extent=(0, len(order), len(tracks), 0))
    ax.set(xticks=[], frame_on=False)
    ax.hlines(np.arange(1, len(tracks)), 0, len(order), WHITE, linewidth=1)
    name_rows(ax, names)


@dataclass(frozen=True)
class IdLabels:
    """Each id under its column if there is room, or else their number."""

    count: int
    names: list[str]
    size: float = SMALL
    upright: bool = False

    @classmethod
    def fit(cls, ids: list[str], order: Ints, width: float) -> "IdLabels":
        """For the observations in this order, across an axis `width` inches long."""
        step = width / len(order)
        if step < TINY / 72 * 1.05:
            return cls(len(order), [])
        size = SMALL if step > 1.15 * SMALL / 72 else TINY
        names = short_names([ids[row] for row in order], MAX_ID_WIDTH, size)
        return cls(len(order), names, size, upright=widest(names, size) > step - 0.07)

    @property
    def height(self) -> float:
        """The room that the labels take, in inches."""
        return 0.05 + (widest(self.names, self.size) if self.upright else 0.11)

    def draw(self, ax: Axes) -> None:
        """Label the x axis, on which the i-th observation lies from i to i + 1."""
        places = np.arange(len(self.names)) + 0.5
        ax.set_xticks(places, self.names, size=self.size, rotation=90 * self.upright)
        if not self.names:
            ax.set_xlabel(f"{self.count:,} observations")
