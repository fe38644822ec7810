"""Rolling one die for every trial in many piles, and counting what each pile shows.

Each trial reads random bits of its own, one at a time. Only the number of ones in a pile is kept,
so a bit costs a sixty-fourth of a random word, and no trial needs memory.
"""

import numpy as np

from teladi_sim.dice.packing import draw
from teladi_sim.dice.rolls import Array

# With so few trials left, in all and for each group, it is quicker to finish them one by one.
_FEW, _FEW_A_GROUP = 1 << 13, 16
_LOW_BITS = np.array([(1 << bits) - 1 for bits in range(64)], np.uint64)


def split(sizes: Array, ways: Array, matters: Array, rng: np.random.Generator) -> Array:
    """How many trials show each result, pile after pile. `ways` counts the falls of each result.

    A trial's bits are the digits of a binary fraction, which times the falls names one fall. They
    are read until it is known between which results the fall lies, at each step that `matters`
    to its pile. Trials that are not told apart are counted under any one of their results.
    """
    ends = np.tile(ways.cumsum(), sizes.size)
    falls, result_of = int(ends[-1]), np.arange(ways.size).repeat(ways)
    steps = np.flatnonzero(matters | (ends == falls))
    next_step = ends[steps].repeat(np.diff(steps, prepend=-1))
    counts = np.zeros(ends.size, np.int64)
    # With `digits` read, a group's trials lie from `low` to `low + falls`, in falls / 2**digits.
    row, low, digits = np.arange(sizes.size) * ways.size, np.zeros(sizes.size, np.int64), 0
    while True:
        cell = row + result_of[low >> digits]
        is_open = next_step[cell] << digits < low + falls
        np.add.at(counts, cell, sizes * ~is_open)
        still_open = (is_open & (sizes > 0)).nonzero()[0]
        row, low, sizes = row[still_open], low[still_open], sizes[still_open]
        if (left := int(sizes.sum())) <= _FEW + _FEW_A_GROUP * sizes.size:
            fall = (low.repeat(sizes) + draw(falls, left, rng)) >> digits
            return counts + np.bincount(row.repeat(sizes) + result_of[fall], minlength=counts.size)
        row, low = np.concatenate([row, row]), np.concatenate([2 * low, 2 * low + falls])
        sizes, digits = _halved(sizes, rng), digits + 1


def split_evenly(sizes: Array, sides: int, rng: np.random.Generator) -> Array:
    """The same for a die whose every face matters, with far less work for each of them.

    Its faces go in blocks of powers of two, as 20 is 16 and 4. Within one, each bit halves them.
    """
    powers = [1 << n for n in reversed(range(sides.bit_length()))]
    widths = [power for power in powers if sides & power]
    in_blocks = split(sizes, np.array(widths), np.ones(sizes.size * len(widths), bool), rng)
    blocks = dict(zip(widths, in_blocks.reshape(sizes.size, -1).T, strict=True))
    counts = blocks[powers[0]]
    for power in powers[1:]:
        counts = _halved(counts, rng)
        if power in blocks:
            counts = np.concatenate([counts, blocks[power]])
    return counts.reshape(sides, -1).T.ravel()


def _halved(sizes: Array, rng: np.random.Generator) -> Array:
    """Give each trial a random bit. Returns the zeros in each group, and then the ones in each."""
    whole_words = sizes >> 6
    lasts = (whole_words + 1).cumsum() - 1
    words = rng.bit_generator.random_raw(int(lasts[-1]) + 1)
    words[lasts] &= _LOW_BITS[sizes & 63]
    ones = np.add.reduceat(np.bitwise_count(words), lasts - whole_words, dtype=np.uint32)
    return np.concatenate([sizes - ones, ones])
