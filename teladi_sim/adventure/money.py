"""Whole credits: exact at any size that is allowed, and never wrapped around."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.model import whole

MAX_CREDITS = 10**15
"""For any account, and for the units of any ware. Floats, as in JSON, are exact this far."""

NARROW = 2**30
"""A column of four bytes is widened once it holds more than this."""

_SMALL = 2**24  # a whole crew's outcomes can add such amounts to a narrow column
_SAFE = 2**62  # well within an int64

Credits = Annotated[int, whole(0, MAX_CREDITS)]


def packed(amounts: Sequence[int]) -> Array:
    """In as few bytes as leave room for sums. Arithmetic on four is about twice as quick."""
    return np.array(amounts, kind_for(*amounts))


def kind_for(*amounts: int) -> type:
    largest = max(map(abs, amounts))
    return np.int32 if largest < _SMALL else np.int64 if largest < _SAFE else object


def at_most(amounts: Array, limit: Array | int) -> Array:
    """Amounts that are not negative and may be packed, against a limit of any size."""
    if not isinstance(limit, int):
        return np.minimum(amounts, limit)
    return amounts.clip(0, min(limit, np.iinfo(amounts.dtype).max))  # thrice as quick as minimum


def times(amounts: Array, top: Array | int, bottom: Array | int, *, nearest: bool) -> Array:
    """`amounts * top / bottom`, rounded down, or to the `nearest` with halves up.

    Nothing here is negative. A result far past `MAX_CREDITS` is cut short, but stays past it.
    """
    half = bottom // 2 if nearest else 0
    largest = (highest_of(amounts) + 1) * highest_of(top) + highest_of(bottom)
    if largest >= _SAFE:
        unbounded = (amounts.astype(object) * top + half) // bottom
        return np.minimum(unbounded, _SAFE).astype(np.int64)
    kind = np.int32 if largest < NARROW else np.int64
    product = np.multiply(amounts, top, dtype=kind, casting="unsafe")
    if nearest:
        product += half
    if isinstance(bottom, int):
        product //= bottom
        return product
    # Floats divide twice as quickly, and this far never round up to the next whole number.
    divide = np.divide if largest < 2**53 else np.floor_divide
    return divide(product, bottom, out=product, casting="unsafe")


def highest_of(values: Array | int) -> int:
    """On a few thousand values, `argmax` takes half the time of `max`."""
    return values if isinstance(values, int) else values.item(values.argmax())


def lowest_of(values: Array) -> int:
    return values.item(values.argmin())
