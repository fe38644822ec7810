"""Rolling trial by trial, in the narrowest numbers that will do: they are much the quickest."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce

import numpy as np

from teladi_sim.dice.packing import WORD_VALUES, batches, draw, every_fall
from teladi_sim.dice.rolls import (
    Apply,
    Array,
    Die,
    Exploding,
    Joined,
    Keep,
    Roll,
    Then,
    Worth,
    combined,
    joined_parts,
)
from teladi_sim.dice.tally import Tally

_BATCH = 1 << 16  # fits the cache, yet long enough for threads not to queue for the GIL
_MOST_COUNTERS = 1 << 20
_POOL_BATCH_DICE = 1 << 20
_MOST_IN_A_BLOCK = 8
_LARGEST_TABLE = 1 << 14
_MOST_RANKED = 6  # to put more dice in order than this, inserting them one by one is too slow
_LONGEST_CHAIN = 1 << 11  # a longer table of explosions wastes more words than it saves
_NEVER = 1e-60  # the chance of more explosions than a number has room for


@dataclass(frozen=True)
class Sampler:
    rolled: Callable[[int, np.random.Generator], Array]
    reach: float = math.inf  # a bound on the size of a result. What a game's rule returns has none


def sample(roll: Roll, trials: int, rng: np.random.Generator) -> Array:
    """The result of each trial."""
    return _widened(sampler(roll).rolled(trials, rng))


def count_one_by_one(roll: Roll, trials: int, rng: np.random.Generator) -> Tally:
    rolls = sampler(roll)
    results = (rolls.rolled(size, rng) for size in batches(trials, _BATCH))
    if rolls.reach >= min(trials, _MOST_COUNTERS):
        return reduce(operator.add, map(Tally.of, results))
    counts = np.zeros(2 * int(rolls.reach) + 1, np.int64)
    for batch in results:
        np.add.at(counts, batch.astype(np.intp), 1)  # those below 0 are counted from the far end
    seen = np.flatnonzero(np.roll(counts, int(rolls.reach))) - int(rolls.reach)
    return Tally(seen, counts[seen].astype(float))


def _widened(results: Array) -> Array:
    return results.astype(np.int64, copy=False) if results.dtype.kind == "i" else results


@lru_cache(maxsize=256)
def sampler(roll: Roll) -> Sampler:
    if pair := _pair(roll):
        return pair
    if (falls := every_fall(roll)) is not None and falls.size <= _LARGEST_TABLE:
        return _table(falls)
    match roll:
        case Joined():
            return _joined(roll)
        case Apply(np.positive | np.negative as rule, (part,)):
            inner = sampler(part)
            return Sampler(lambda n, rng: rule(inner.rolled(n, rng)), inner.reach)
        case Apply(rule, parts):
            return Sampler(lambda n, rng: rule(*(sample(part, n, rng) for part in parts)))
        case Keep():
            return _pool(roll)
        case Exploding():
            return _exploding(roll)
    return (
        Sampler(partial(_followed, roll))
        if isinstance(roll, Then)
        else _table(np.array(roll.faces))
    )


def _narrowest(reach: float) -> type:
    widths = (np.int8, np.int16, np.int32)
    return next((width for width in widths if reach <= np.iinfo(width).max), np.int64)


def _table(falls: Array) -> Sampler:
    reach = float(np.abs(falls).max()) if falls.dtype.kind == "i" else math.inf
    table = falls.astype(_narrowest(reach)) if reach < math.inf else falls
    if table.size == 1:
        return Sampler(lambda n, _: table.repeat(n), reach)
    if reach < 1 << 15 and np.array_equal(table, table[0] + np.arange(table.size)):
        return Sampler(lambda n, rng: _numbered(draw(table.size, n, rng), table[0]), reach)
    return Sampler(lambda n, rng: table.take(draw(table.size, n, rng), mode="wrap"), reach)


def _pair(roll: Roll) -> Sampler | None:
    """The sum of two like dice is quicker to work out from their word than to look up."""
    match roll:
        case Joined(np.add, (Die(0 | 1 as lowest, highest) as die, other)) if die == other:

            def rolled(trials: int, rng: np.random.Generator) -> Array:
                both = draw(die.sides**2, trials, rng)
                both -= both // die.sides * (die.sides - 1)
                return _numbered(both, _narrowest(2 * highest)(2 * lowest))

            return Sampler(rolled, 2 * highest) if 1 < die.sides <= WORD_VALUES else None
    return None


def _numbered(numbers: Array, lowest: np.signedinteger) -> Array:
    numbers = numbers.astype(f"u{lowest.itemsize}", copy=False).view(lowest.dtype)
    numbers += lowest
    return numbers


def _joined(roll: Joined) -> Sampler:
    """Like parts are rolled as one block, and those that need a table share one where they can."""
    join, is_narrow = roll.rule, roll.rule in (np.add, np.maximum, np.minimum)
    parts: Counter[Roll] = Counter()
    for part, count in Counter(joined_parts(roll)).items():
        falls = every_fall(part)
        most = 1 if falls is None else max(int(math.log(_LARGEST_TABLE, max(falls.size, 2))), 1)
        if is_narrow and isinstance(part, Die):  # plain dice need no table
            most = 2 if join is np.add and part.lowest in (0, 1) else 1
        parts.update(combined(join, [part] * size) for size in batches(count, most))
    blocks = [
        (sampler(part), size)
        for part, count in parts.items()
        for size in batches(count, _MOST_IN_A_BLOCK)
    ]
    reach = sum(block.reach * size for block, size in blocks) if is_narrow else math.inf
    if is_narrow and join is not np.add:
        reach = max(block.reach for block, _ in blocks)
    width = _narrowest(reach)

    def rolled(trials: int, rng: np.random.Generator) -> Array:
        dice = (block.rolled(size * trials, rng).reshape(size, trials) for block, size in blocks)
        if reach == math.inf:
            return reduce(join, (_widened(row) for rows in dice for row in rows))
        return reduce(join, (join.reduce(rows, dtype=width) for rows in dice))  # type: ignore[attr-defined]

    return Sampler(rolled, reach)


def _exploding(roll: Exploding) -> Sampler:
    """One word stands for the die and its next few rerolls, so that few trials need another."""
    link, reach = sampler(roll.link), math.inf
    if (chain := every_fall(roll.link)) is not None:
        first, share = chain[:, None], max(float(np.mean(chain & 1)), _NEVER)
        if roll.join is np.add:
            reach = link.reach * (2 + math.log(_NEVER, share))
        while chain.size * first.size <= _LONGEST_CHAIN and first.size > 1:
            went_on = 2 * roll.join(first >> 1, chain >> 1) + (chain & 1)
            chain = np.where(first & 1, went_on, first).ravel()
        link = _table(chain)
    width = _narrowest(reach)

    def rolled(trials: int, rng: np.random.Generator) -> Array:
        links = link.rolled(trials, rng)
        results: Array = (links >> 1).astype(width)
        rolling = np.flatnonzero((links & 1).astype(bool))
        while rolling.size:
            links = _widened(link.rolled(rolling.size, rng))
            results[rolling] = roll.join(results[rolling], links >> 1)
            rolling = rolling[links & 1 == 1]
        return results

    return Sampler(rolled, reach)


def _followed(roll: Then, trials: int, rng: np.random.Generator) -> Array:
    first = sample(roll.first, trials, rng)
    results = np.empty(trials, np.int64)
    for result in Tally.of(first).results.tolist():
        where = np.flatnonzero(first == result)
        results[where] = sampler(roll.after(result)).rolled(where.size, rng)
    return results


def inserted(ranked: Sequence[Array], die: Array, *, highest: bool) -> tuple[list[Array], Array]:
    """Dice in order from one end, with one more put in its place, and the last, which drops out."""
    better, worse = (np.maximum, np.minimum) if highest else (np.minimum, np.maximum)
    placed = []
    for holder in ranked:
        placed.append(better(holder, die))
        die = worse(holder, die)
    return placed, die


def _pool(pool: Keep) -> Sampler:
    kinds = [(sampler(die), count) for die, count in pool.dice]
    is_sum = pool.worth == Worth()
    reach = len(pool.ranks) * max(kind.reach for kind, _ in kinds) if is_sum else math.inf
    width = _narrowest(reach)

    def batch(trials: int, rng: np.random.Generator) -> Array:
        blocks = [kind.rolled(count * trials, rng).reshape(count, -1) for kind, count in kinds]
        dice = np.concatenate(blocks) if len(blocks) > 1 else blocks[0]
        if not is_sum:
            further = lambda die, wanted: sample(die, wanted.size, rng)  # noqa: E731
            worths = (pool.worth.given(_widened(die), further) for die in _kept(dice, pool))
            return reduce(pool.worth.join, worths)
        if pool.shortest_end[0] <= _MOST_RANKED:
            return np.sum(_kept(dice, pool), axis=0, dtype=width)
        from_start, from_stop = pool.count - pool.ranks.start, pool.count - pool.ranks.stop
        total = _top_sum(dice, from_start, width)
        return total - _top_sum(dice, from_stop, width) if from_stop else total

    def rolled(trials: int, rng: np.random.Generator) -> Array:
        sizes = batches(trials, max(_POOL_BATCH_DICE // pool.count, 1 << 11))
        return np.concatenate([batch(size, rng) for size in sizes])

    return Sampler(rolled, reach)


def _kept(dice: Array, pool: Keep) -> Sequence[Array]:
    """The dice that are kept, from a row for each die and a column for each trial."""
    most, highest, are_kept = pool.shortest_end
    if most > _MOST_RANKED:
        pools = dice.T.astype(np.promote_types(dice.dtype, np.int32), order="C")  # sorts with SIMD
        pools.sort()
        return list(pools[:, pool.ranks.start : pool.ranks.stop].T)
    ranked: list[Array] = []
    others = []
    for die in dice:
        ranked, last = inserted(ranked, die, highest=highest)
        if len(ranked) < most:
            ranked.append(last)
        elif not are_kept:
            others.append(last)
    return ranked[-len(pool.ranks) :] if are_kept else others


def _top_sum(dice: Array, keep: int, width: type) -> Array:
    """The sum of each column's highest dice. The last of them is found by halving, not sorting.

    Sums wrap around in `width`, which does no harm so long as the end result fits.
    """
    if keep == len(dice):
        return dice.sum(axis=0, dtype=width)
    lowest = dice.min()
    above = (dice - lowest).view(f"u{dice.itemsize}")
    last = np.zeros(dice.shape[1], above.dtype)
    for digit in reversed(range(int(above.max()).bit_length())):
        step = above.dtype.type(1 << digit)
        last += (_count_true(above >= last + step) >= keep) * step
    floor = last.view(dice.dtype) + lowest
    raised = np.maximum(dice, floor, out=above.view(dice.dtype)).sum(axis=0, dtype=width)
    return raised - floor * np.array(len(dice) - keep).astype(width)


def _count_true(rows: Array) -> Array:
    """For each column. Bytes are much the quickest to add, so as many rows as fit go in one."""
    blocks = (rows[n : n + 255].view(np.uint8) for n in range(0, len(rows), 255))
    counts = [block.sum(axis=0, dtype=np.uint8) for block in blocks]
    return counts[0] if len(counts) == 1 else np.add.reduce(counts, dtype=np.uint16)
