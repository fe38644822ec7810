"""Making sure that every character of a name can be printed."""

import warnings
from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager

FAMILY = "DejaVu Sans"
BUNDLED_FONTS = Path(mpl.get_data_path()) / "fonts" / "ttf"


@cache
def _characters(file: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(file).get_charmap())


@cache
def font_with(character: str) -> font_manager.FontEntry | None:
    """The first installed font that has the character, trying the house font first."""
    fonts = sorted(
        # Matplotlib's other fonts hold mathematical symbols, or a box for every character.
        (
            font
            for font in font_manager.fontManager.ttflist
            if Path(font.fname).is_file()
            and (font.name == FAMILY or Path(font.fname).parent != BUNDLED_FONTS)
        ),
        key=lambda font: (
            font.name != FAMILY,
            font.style != "normal",
            font.weight != 400,
            font.fname,
        ),
    )
    return next((font for font in fonts if ord(character) in _characters(font.fname)), None)


def fallback_fonts(text: str) -> list[font_manager.FontEntry]:
    """The fonts that the text needs besides the house font."""
    fonts = (font_with(character) for character in sorted(set(text)) if not character.isascii())
    return list({font.name: font for font in fonts if font and font.name != FAMILY}.values())


def printable(text: str) -> str:
    """Replace each character that no font has with its code, and warn of it."""
    return text if text.isascii() else "".join(map(_printable_character, text))


@cache  # which also means that each character is warned of once
def _printable_character(character: str) -> str:
    if character.isascii() or font_with(character):
        return character
    code = f"[U+{ord(character):04X}]"
    warnings.warn(f"No installed font has {character!r}, so it is printed as {code}.", stacklevel=1)
    return code
