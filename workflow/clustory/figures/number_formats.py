"""Numbers and terms as people read them, in figures and on the page."""

import math

from clustory.records.outcomes import Estimates

SUFFIXES = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")]


def number(value: float, digits: int = 3) -> str:
    """Three significant digits, and every digit before the decimal point."""
    if not math.isfinite(value):
        return "–"
    if 10**digits - 0.5 <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def score(value: float) -> str:
    """Two decimals, for measures that run from 0 or -1 to 1."""
    return f"{round(float(value), 2) + 0.0:.2f}".replace("-", "−") if math.isfinite(value) else "–"


def percent(share: float) -> str:
    """Never rounded to none or all."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def estimate_text(of: Estimates, value: float) -> str:
    """One of an outcome's estimates, or an end of its interval."""
    if not math.isfinite(value):
        return "not reached" if of.measure == "median" else "–"
    if not of.is_share:
        return number(value)
    is_rare = of.estimate[-1] < 0.05 and 0 < value < 0.1  # whole percents would say too little
    return f"{number(100 * value, 2)}%" if is_rare else percent(value)


def with_share(axis: str, share: float) -> str:
    """A component's label on a figure."""
    return f"{axis} ({share:.1%} of the variance)"


def p_value(p: float) -> str:
    """Two significant digits, down to 0.001."""
    if not math.isfinite(p):
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.2g}"


def p_equals(p: float) -> str:
    """`p = 0.03`, or `p < 0.001`."""
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def scale_ends(low: float, high: float, clipped: tuple[bool, bool]) -> tuple[str, str]:
    """The two ends of a colour scale, with enough digits to show how far apart they are."""
    digits = 2 + math.ceil(math.log10(max(abs(low), abs(high)) / (high - low)))
    first, last = (number(end, min(max(digits, 3), 15)) for end in (low, high))
    return "≤ " * clipped[0] + first, "≥ " * clipped[1] + last


def tick_labels(ticks: list[float]) -> list[str]:
    """As short as can be, with as many digits as tell the ticks apart."""
    largest = max(map(abs, ticks), default=0)
    unit, suffix = next(
        (pair for pair in SUFFIXES if 1e4 <= largest < 1e15 and largest >= pair[0]), (1, "")
    )
    values = [0 if abs(tick) < largest * 1e-12 else tick / unit for tick in ticks]
    for digits in (4, 8, 15):
        labels = [f"{value:.{digits}g}{suffix}" if value else "0" for value in values]
        if len(set(labels)) == len(labels):
            break
    return [label.replace("-", "−") for label in labels]
