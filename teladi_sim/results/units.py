"""How each sort of number is written, in sentences, tables and figures alike."""

import math
import re
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

Unit: TypeAlias = Literal["chance", "points", "gain", "credits", "number", "prose", "lines"]
"""`chance` runs from 0 to 1, and `points` is a difference of two. `gain` is in per cent already.
`prose` marks a column of whole sentences, and `lines` one of lines to paste into a file."""


def _minus(text: str) -> str:
    is_zero = not any(digit in text for digit in "123456789")
    return text.lstrip("+-") if is_zero else text.replace("-", "−")


def chance(value: float, places: int = 1) -> str:
    """A percentage. Only the impossible shows as 0%, and only the certain as 100%."""
    step = 10.0**-places
    if value in (0, 1):
        return f"{abs(value):.0%}"
    if 0 < 100 * value < step / 2:
        return f"<{step:.{places}f}%"
    if 0 < 100 * (1 - value) < step / 2:
        return f">{100 - step:.{places}f}%"
    return _minus(f"{value:.{places}%}")


def points(value: float, places: int = 1) -> str:
    return _minus(f"{100 * value:+.{places}f} pts")


def gap(value: float) -> str:
    """The size of a difference between two chances, for a sentence."""
    return f"{100 * abs(value):.1f} percentage points"


def gain(value: float, places: int = 2) -> str:
    return f"{signed(round(value, places))}%"


def credits(value: float, places: int = 0) -> str:  # noqa: A001 (the game's word)
    return _minus(f"{value:,.0f} Cr")


def number(value: float, places: int = 3) -> str:
    """At most `places` decimals, and none that are not needed."""
    text = f"{value:,.{places}f}"
    return _minus(text.rstrip("0").rstrip(".") if places else text)


def signed(value: float) -> str:
    return f"+{number(value)}" if value > 0 else number(value)


_IRREGULAR = {
    "die": "dice",
    "half": "halves",
    "hero": "heroes",
    "life": "lives",
    "person": "people",
    "series": "series",
    "species": "species",
}


def plural(noun: str) -> str:
    """Of our own nouns, such as 'ability' or 'kind of problem'. Never of a user's name."""
    phrase, *rest = re.split(r"( (?:of|in|with|for|to) )", noun, maxsplit=1)
    before, space, word = phrase.rpartition(" ")
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif re.search(r"[^aeiou]y$", word):
        word = f"{word[:-1]}ies"
    else:
        word += "es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s"
    return "".join([before, space, word, *rest])


def counted(amount: float, noun: str, many: str | None = None) -> str:
    """'1 ability', '2 abilities'. `many` is for a phrase: `counted(n, "run is", "runs are")`."""
    figure = number(amount)
    return f"{figure} {noun if figure == '1' else many or plural(noun)}"


_WRITERS: dict[Unit, Callable[..., str]] = {
    "chance": chance,
    "points": points,
    "gain": gain,
    "credits": credits,
}


def written(value: object, unit: Unit = "number", places: int | None = None) -> str:
    """Any cell as text. What was not computed is a dash."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if not isinstance(value, int | float):
        return str(value)
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    write = _WRITERS.get(unit, number)
    return write(value) if places is None else write(value, places)
