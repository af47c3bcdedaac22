"""The colours that the figures and the page share."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from clustory.figures.averaging import even_sample
from clustory.records.base import Floats, Ints

INK, MUTED, GREY, FAINT, WHITE = "#1d2733", "#5c6773", "#bcc2c9", "#e8ebee", "#ffffff"
ACCENT, ALERT = "#0072b2", "#d55e00"

# Okabe and Ito's scheme for clusters and Paul Tol's for annotations, so that the two look unlike.
CLUSTER_START = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#e3d534")
LEVEL_START = (
    *("#332288", "#44aa99", "#cc6677", "#ddcc77", "#882255"),
    *("#88ccee", "#117733", "#aa4499", "#999933"),
)
COLOURS_IN_A_SCHEME = 150

SEQUENTIAL = (
    *("#440154", "#46327e", "#365c8d", "#277f8e"),
    *("#1fa187", "#4ac16d", "#a0da39", "#fde725"),
)
DIVERGING = ("#2166ac", "#67a9cf", "#d1e5f0", "#f9f9f9", "#fddbc7", "#ef8a62", "#b2182b")
STRENGTH = ("#f7fafc", "#c6dbef", "#6baed6", "#2171b5", "#08306b")
# For numeric annotations, in turn.
NUMBER_SCALES = (
    SEQUENTIAL,
    ("#fdd49e", "#fc8d59", "#d7301f", "#7f0000"),
    ("#fcc5c0", "#f768a1", "#ae017e", "#49006a"),
    ("#d9f0a3", "#78c679", "#238443", "#004529"),
)
SHADES = 129

# Linear RGB as seen without green cones, and without red ones (Machado et al. 2009).
DEUTAN = np.array([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]])
PROTAN = np.array([[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]])
LUMA = np.array([0.299, 0.587, 0.114])


def rgb(colours: list[str] | tuple[str, ...]) -> Ints:
    """Colours such as `#0072b2` as rows of red, green and blue, from 0 to 255."""
    return np.frombuffer(bytes.fromhex("".join(colours).replace("#", "")), np.uint8).reshape(-1, 3)


def ink_on(background: Ints) -> str:
    """The colour of text that can be read on this RGB background."""
    return INK if background @ LUMA > 140 else WHITE


def _as_seen(colours: Ints) -> Floats:
    """Each colour as seen with normal vision, with deuteranopia and with protanopia."""
    linear = (colours / 255) ** 2.2
    return np.stack(
        [(linear @ eye.T).clip(0, 1) ** (1 / 2.2) for eye in (np.eye(3), DEUTAN, PROTAN)]
    )


@cache
def schemes() -> tuple[list[str], list[str]]:
    """The colours for clusters and those for annotations' levels. No colour is in both.

    Each scheme goes on with the colour that is farthest from all before it, to every eye. A colour
    of the other scheme counts as twice as far away, because fewer figures show both.
    """
    steps = np.linspace(20, 235, 11).astype(np.uint8)
    choices = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    brightness, chroma = choices @ LUMA, np.ptp(choices, axis=1)
    choices = choices[(brightness > 45) & (brightness < 200) & (chroma > 40) & (chroma < 155)]
    seen = _as_seen(choices)

    def distances(colour: str) -> Floats:
        offsets = seen - _as_seen(rgb([colour]))
        normal, deutan, protan = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
        return np.minimum(deutan, protan) + normal / 2

    both = list(CLUSTER_START), list(LEVEL_START)
    room = [np.min([distances(colour) for colour in (*each, GREY, INK)], axis=0) for each in both]
    while len(both[1]) < COLOURS_IN_A_SCHEME:
        for own, colours in enumerate(both):
            best = np.minimum(room[own], 2 * room[1 - own]).argmax()
            colours.append("#" + choices[best].tobytes().hex())
            room[own] = np.minimum(room[own], distances(colours[-1]))
    return both


@dataclass(frozen=True)
class Categories:
    """A colour for each observation, through its category."""

    title: str
    codes: Ints  # from 0, into the two lists
    names: list[str]
    colours: list[str]

    def paint(self, rows: Ints | slice = slice(None)) -> Ints:
        """The RGB colours of these observations."""
        return rgb(self.colours)[self.codes[rows]]


@dataclass(frozen=True)
class Ramp:
    """A continuous scale. Values beyond its ends take the ends' colours, and NaN is grey."""

    stops: tuple[str, ...]
    low: float
    high: float
    clipped: tuple[bool, bool] = (False, False)

    @property
    def shades(self) -> Ints:
        """The scale's RGB colours, from low to high."""
        at = np.linspace(0, 1, SHADES), np.linspace(0, 1, len(self.stops))
        shades = np.stack([np.interp(*at, channel) for channel in rgb(self.stops).T], axis=1)
        return shades.round().astype(np.uint8)

    def paint(self, values: Floats) -> Ints:
        """The RGB colour of each value, along a new last axis."""
        table = np.vstack([self.shades, rgb([GREY])])
        share = ((values - self.low) / (self.high - self.low)).clip(0, 1)
        return table[np.nan_to_num((share * (SHADES - 1)).round(), nan=SHADES).astype(np.intp)]


@dataclass(frozen=True)
class Numbers:
    """A colour for each observation, through its place on a scale."""

    title: str
    values: Floats
    ramp: Ramp

    def paint(self, rows: Ints | slice = slice(None)) -> Ints:
        """The RGB colours of these observations."""
        return self.ramp.paint(self.values[rows])


Colouring = Categories | Numbers


def ramp_for(values: Floats, centred: bool = False) -> Ramp:
    """A scale over all but the most extreme values, so that an outlier can't hide the rest."""
    known = values[np.isfinite(values)]
    if known.size == 0:
        return Ramp(SEQUENTIAL, 0, 1)
    least, most = float(known.min()), float(known.max())
    sample = known[even_sample(known.size, 50_000)]
    if centred:
        bulk, extreme = float(np.quantile(np.abs(sample), 0.98, method="lower")), max(most, -least)
        reach = float(f"{bulk:.2g}") or extreme or 1
        return Ramp(DIVERGING, -reach, reach, (least < -reach, most > reach))
    low = float(np.quantile(sample, 0.01, method="higher"))
    high = float(np.quantile(sample, 0.99, method="lower"))
    # An extreme that is not far out may as well be on the scale.
    slack = (high - low) / 2
    low, high = least if low - least < slack else low, most if most - high < slack else high
    if high <= low:
        low, high = least, most if most > least else least + max(abs(least), 1)
    return Ramp(SEQUENTIAL, low, high, (least < low, most > high))
