"""Small rolls, packed: one random number stands for all their dice at once."""

from collections.abc import Iterable
from functools import lru_cache, reduce

import numpy as np

from teladi_sim.dice.rolls import Apply, Array, Die, Keep, Listed, Roll

WORD_VALUES = 1 << 16

_FEWEST_PACKED = 1 << 12  # fewer numbers are quicker to ask numpy for
# The shares of random words that it pays to draw again, in place of wider words or wider numbers.
_FEW_UNFAIR, _MOST_UNFAIR = 0.005, 0.04


@lru_cache(maxsize=256)
def every_fall(roll: Roll) -> Array | None:
    """The result of each way the dice can fall, or None if there are too many for one word.

    This lists faces one by one and shares nothing with `exact`, so each is a test of the other.
    """
    match roll:
        case Die():
            return roll.faces
        case Listed(faces):
            return np.array(faces)
        case Keep(dice, ranks, worth) if not worth.extras:
            if falls := _side_by_side(die for die, count in dice for _ in range(count)):
                kept = np.sort(falls, axis=0)[ranks.start : ranks.stop]
                return reduce(worth.join, worth(kept))
        case Apply(rule, parts):
            if falls := _side_by_side(parts):
                return rule(*falls)
    return None


def _side_by_side(parts: Iterable[Roll]) -> list[Array] | None:
    """What each part shows, in each way that they can fall together."""
    falls, size = [], 1
    for part in parts:
        fall = every_fall(part)
        if fall is None or (size := size * fall.size) > WORD_VALUES:
            return None
        falls.append(fall)
    before = np.cumprod([1, *map(len, falls)])
    return [
        np.tile(fall.repeat(size // (n * fall.size)), n)
        for fall, n in zip(falls, before, strict=False)
    ]


def batches(count: int, most: int) -> list[int]:
    return [min(most, count - done) for done in range(0, count, most)]


def draw(size: int, count: int, rng: np.random.Generator) -> Array:
    """`count` fair numbers below `size`, which is from 2 to 2**32. They are as narrow as pays."""
    if count < _FEWEST_PACKED:
        return rng.integers(size, size=count, dtype=np.uint32)
    if 1 < size**2 <= 256:  # two share a byte
        both = draw(size**2, -(-count // 2), rng)
        first = both // size
        both -= first * size
        return np.concatenate([first, both])[:count]
    fitting = (n for n in (1, 2) if _unfair_share(size ** (8 // n), 8) < _MOST_UNFAIR)
    return _in_lanes(size, next(fitting, 4), count, rng)


def _unfair_share(size: int, width: int) -> float:
    """The words, so many bytes wide, that lie past the last whole multiple of `size`."""
    return 256**width % size / 256**width


def _in_lanes(size: int, width: int, count: int, rng: np.random.Generator) -> Array:
    """Numbers `width` bytes wide. Two narrow ones are the digits of one that is twice as wide."""
    if width < 4 or (width == 4 and _unfair_share(size, width) > _FEW_UNFAIR):
        both = _in_lanes(size**2, 2 * width, -(-count // 2), rng)
        # Move the first digit up into the top half, which leaves the second in the bottom half.
        first = both // size
        first *= 256**width - size
        both += first
        return both.view(f"u{width}")[:count]
    numbers = rng.bit_generator.random_raw(-(-count * width // 8)).view(f"u{width}")[:count]
    numbers //= 256**width // size
    if _unfair_share(size, width):  # those words would be a bias, so they are drawn again
        unfair = np.flatnonzero(numbers >= size)
        numbers[unfair] = rng.integers(size, size=unfair.size, dtype=numbers.dtype)
    return numbers
