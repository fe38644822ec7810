"""Rolling for real: one result a trial, or a tally of any number of trials in bounded memory."""

import math
import operator
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import TypeAlias

import numpy as np

from teladi_sim.dice.packing import (
    WORD_VALUES,
    batches,
    count_drawn,
    count_sliced,
    draw,
    every_fall,
)
from teladi_sim.dice.pools import kept_sum
from teladi_sim.dice.rolls import Apply, Array, Die, Exploding, Keep, Roll, dice_in
from teladi_sim.dice.tally import Tally

_MOST_SLICED_RESULTS = 48  # each costs a pass, so with more it is quicker to count every fall
_BATCH = 1 << 18  # long enough for threads not to queue for the GIL
_POOL_BATCH_DICE = 1 << 21
_MOST_EXPLOSIONS = 200  # for choosing a width: even a coin gets there once in 1e60 rolls
_NEVER_LARGER_THAN_A_SUM = (np.add, np.maximum, np.minimum, np.negative)

Sampler: TypeAlias = Callable[[int, np.random.Generator], Array]


def sample(roll: Roll, trials: int, rng: np.random.Generator) -> Array:
    """The result of each trial."""
    return _widened(_sampler(roll)(trials, rng))


def tally(roll: Roll, trials: int, rng: np.random.Generator) -> Tally:
    """How often each result comes up in exactly `trials` rolls, of which there is at least one."""
    if few_results := _sliceable(roll):
        return count_sliced(few_results, trials, rng)
    if (falls := every_fall(roll)) is not None:
        return count_drawn(falls, trials, rng)
    sampler = _sampler(roll)
    return reduce(operator.add, (Tally.of(sampler(size, rng)) for size in batches(trials, _BATCH)))


def trials_a_chunk(roll: Roll) -> int:
    """Some tens of milliseconds' work: enough to hand to a worker, and soon over after Ctrl-C."""
    return 1 << 26 if _sliceable(roll) else max((1 << 26) // (dice_in(roll) + 3), 1 << 10)


@lru_cache(maxsize=256)
def _sliceable(roll: Roll) -> Tally | None:
    falls = every_fall(roll)
    if falls is None:
        return None
    counted = Tally.of(falls)
    return counted if counted.results.size <= _MOST_SLICED_RESULTS else None


def _reach(roll: Roll) -> float:
    """A bound on the size of a result. What a game's own rule returns has none."""
    match roll:
        case Die(lowest, highest):
            return max(-lowest, highest)
        case Exploding(die):
            return _MOST_EXPLOSIONS * _reach(die)
        case Keep(die, keep=keep):
            return keep * _reach(die)
        case Apply(rule, parts):
            return sum(map(_reach, parts)) if rule in _NEVER_LARGER_THAN_A_SUM else math.inf


def _narrowest(roll: Roll) -> type | None:
    """Narrow numbers are added and ranked several times as fast. None if they might overflow."""
    reach = _reach(roll)
    return np.int16 if reach < 1 << 15 else np.int32 if reach < 1 << 31 else None


def _widened(results: Array) -> Array:
    return results.astype(np.int64, copy=False) if results.dtype.kind == "i" else results


@lru_cache(maxsize=256)
def _sampler(roll: Roll) -> Sampler:
    falls, narrow = every_fall(roll), _narrowest(roll)
    match roll:
        case Die(lowest, sides=sides) if sides > 1:
            offset = np.array(lowest, narrow)
            return lambda n, rng: np.add(draw(sides, n, rng), offset, dtype=offset.dtype)
        case Apply(rule, parts) if falls is None:
            samplers = [_sampler(part) for part in parts]
            if narrow:
                return lambda n, rng: rule(*(part(n, rng) for part in samplers), dtype=narrow)
            return lambda n, rng: rule(*(_widened(part(n, rng)) for part in samplers))
        case Keep() if falls is None:
            return _pool_sampler(roll)
        case Exploding(die):
            return _exploding_sampler(die, narrow)
    assert falls is not None
    return partial(_look_up, falls.astype(narrow) if narrow else falls)


def _look_up(falls: Array, trials: int, rng: np.random.Generator) -> Array:
    if falls.size == 1:
        return falls.repeat(trials)
    return falls.take(draw(falls.size, trials, rng), mode="clip")  # the quickest mode


def _exploding_sampler(die: Die, narrow: type | None) -> Sampler:
    """One word stands for the die and its next few rerolls, so that few trials need another."""
    chain, rerolls = die.faces, 0
    while chain.size * die.sides <= WORD_VALUES // 32:
        first = die.faces[:, None]
        chain = np.where(first == die.highest, first + chain, first).ravel()
        rerolls += 1
    table, all_top_faces = chain.astype(narrow), die.highest * (rerolls + 1)

    def sampler(trials: int, rng: np.random.Generator) -> Array:
        results = _look_up(table, trials, rng)
        unfinished = np.flatnonzero(results == all_top_faces)
        if unfinished.size:
            results[unfinished] += sampler(unfinished.size, rng)
        return results

    return sampler


def _pool_sampler(pool: Keep) -> Sampler:
    one_die = _sampler(pool.die)
    batch = min(_POOL_BATCH_DICE // pool.count, _BATCH)

    def sampler(trials: int, rng: np.random.Generator) -> Array:
        pools = (one_die(pool.count * size, rng) for size in batches(trials, batch))
        return np.concatenate([kept_sum(dice, pool) for dice in pools])

    return sampler
