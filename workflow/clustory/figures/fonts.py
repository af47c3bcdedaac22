"""Which installed fonts a figure's text needs, whatever its script."""

from collections.abc import Iterable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from matplotlib.font_manager import (
    FontEntry,
    FontPath,
    FontProperties,
    findfont,
    findSystemFonts,
    fontManager,
    get_font,
)

PREFERRED_FONTS = ["Arial", "Liberation Sans"]
BUNDLED_FONT = "DejaVu Sans"
# The families that the figure being drawn needs besides.
FALLBACKS: ContextVar[tuple[str, ...]] = ContextVar("fallbacks", default=())


def font_families() -> list[str]:
    """Matplotlib takes each character from the first of these families that has it."""
    return [*_first_installed(*PREFERRED_FONTS), BUNDLED_FONT, *FALLBACKS.get()]


@cache
def _first_installed(*families: str) -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in families if name in installed][:1]


def lacking_in(font: str | Path, characters: Iterable[str]) -> set[str]:
    """Those of the printable characters that the font in this file cannot write."""
    loaded = get_font(font)
    return {c for c in set(characters) if c.isprintable() and not loaded.get_char_index(ord(c))}


def lacking_in_families(families: list[str], text: str) -> set[str]:
    """The characters of the text that none of these families can write."""
    lacking = {character for character in text if not character.isascii()}
    for family in families:
        lacking = lacking and lacking_in(findfont(FontProperties(family=[family])), lacking)
    return lacking


def fallbacks_for(characters: set[str]) -> list[str]:
    """Few installed families that together can write as many of these characters as any can."""
    if not characters:
        return []
    # Chinese and Japanese share characters, and write some of them differently.
    region = " JP" if any("ぁ" <= character <= "ヿ" for character in characters) else " SC"
    fonts = sorted(
        installed_fonts(),
        key=lambda f: ("Sans" not in f.name, "Mono" in f.name, region not in f.name, f.name),
    )
    families = []
    while characters:
        best, fewest = "", characters
        for font in fonts:
            with suppress(OSError, RuntimeError):  # removed since it was listed, or damaged
                lacking = lacking_in(FontPath(font.fname, font.index), characters)
                if len(lacking) < len(fewest):
                    best, fewest = font.name, lacking
            if not fewest:
                break
        if not best:
            break
        families.append(best)
        characters = fewest
    return families


@cache
def installed_fonts() -> list[FontEntry]:
    """The upright faces, with any that were installed since matplotlib last listed them."""
    for file in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError):  # such as a font of pictures
            fontManager.addfont(file)
    # A font of last resort has a box for every character.
    real = (font for font in fontManager.ttflist if "lastresort" not in font.fname.lower())
    return [font for font in real if font.style == "normal" and font.weight in (400, 500)]
