"""Rolling for real: one result a trial, or a tally of any number of trials in bounded memory."""

import operator
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import TypeAlias

import numpy as np

from teladi_sim.dice.packing import WORD_VALUES, count_sliced, draw, every_fall, filled
from teladi_sim.dice.rolls import Apply, Array, Die, Exploding, Keep, Roll, dice_in
from teladi_sim.dice.tally import Tally

_MOST_SLICED_RESULTS = 48  # each costs a pass, so with more a table look-up is quicker
_MOST_RANKED = 12  # to keep more dice than this, sorting is quicker than ranking one by one
_BATCH = 1 << 16
_POOL_BATCH_DICE = 1 << 21

Sampler: TypeAlias = Callable[[int, np.random.Generator], Array]


def sample(roll: Roll, trials: int, rng: np.random.Generator) -> Array:
    """The result of each trial."""
    return _sampler(roll)(trials, rng)


def tally(roll: Roll, trials: int, rng: np.random.Generator) -> Tally:
    """How often each result comes up in exactly `trials` rolls, of which there is at least one."""
    if falls := _sliceable(roll):
        return count_sliced(falls, trials, rng)
    sampler = _sampler(roll)
    batches = (min(_BATCH, trials - done) for done in range(0, trials, _BATCH))
    return reduce(operator.add, (Tally.of(sampler(batch, rng)) for batch in batches))


def trials_a_chunk(roll: Roll) -> int:
    """Some tens of milliseconds' work: enough to hand to a worker, and soon over after Ctrl-C."""
    return 1 << 26 if _sliceable(roll) else max((1 << 23) // dice_in(roll), 1 << 12)


@lru_cache(maxsize=256)
def _sliceable(roll: Roll) -> Tally | None:
    falls = _falls(roll)
    if falls is None:
        return None
    counted = Tally.of(falls)
    return counted if counted.results.size <= _MOST_SLICED_RESULTS else None


def _falls(roll: Roll) -> Array | None:
    if isinstance(roll, Keep) and isinstance(roll.die, Die):
        if roll.die.sides**roll.count > WORD_VALUES or roll.count > 16:
            return None
        dice = np.meshgrid(*[roll.die.faces] * roll.count)
        return _kept_sum(np.stack(dice).reshape(roll.count, -1), roll)
    return every_fall(roll)


@lru_cache(maxsize=64)
def _sampler(roll: Roll) -> Sampler:
    if (falls := _falls(roll)) is not None:
        if falls.size == 1:
            return lambda trials, _: falls.repeat(trials)
        return partial(draw, filled(falls))
    match roll:
        case Apply(rule, parts):
            samplers = [_sampler(part) for part in parts]
            return lambda trials, rng: rule(*(sampler(trials, rng) for sampler in samplers))
        case Keep():
            return _pool_sampler(roll)
        case Exploding(die):
            return _exploding_sampler(die)
        case Die():
            raise AssertionError("every die fits in a word")


def _exploding_sampler(die: Die) -> Sampler:
    """One word stands for the die and its next few rerolls, so that few trials need another."""
    chain, rerolls = die.faces, 0
    while chain.size * die.sides <= WORD_VALUES // 8:
        first = die.faces[:, None]
        chain = np.where(first == die.highest, first + chain, first).ravel()
        rerolls += 1
    table, all_top_faces = filled(chain), die.highest * (rerolls + 1)

    def sampler(trials: int, rng: np.random.Generator) -> Array:
        results = draw(table, trials, rng)
        unfinished = np.flatnonzero(results == all_top_faces)
        if unfinished.size:
            results[unfinished] += sampler(unfinished.size, rng)
        return results

    return sampler


def _pool_sampler(pool: Keep) -> Sampler:
    if isinstance(pool.die, Die):  # narrow numbers are ranked several times as fast
        one_die: Sampler = partial(draw, filled(pool.die.faces.astype(np.int16)))
    else:
        one_die = _sampler(pool.die)
    batch = min(_POOL_BATCH_DICE // pool.count, _BATCH // 4)

    def sampler(trials: int, rng: np.random.Generator) -> Array:
        sizes = [min(batch, trials - done) for done in range(0, trials, batch)]
        pools = (one_die(pool.count * size, rng).reshape(pool.count, size) for size in sizes)
        return np.concatenate([_kept_sum(dice, pool) for dice in pools])

    return sampler


def _kept_sum(dice: Array, pool: Keep) -> Array:
    """Add up the kept dice of each column."""
    dropped = pool.count - pool.keep
    if min(pool.keep, dropped) > _MOST_RANKED:
        # The dice are alike, so they may be dealt to the trials along either axis.
        ranked = np.sort(dice.reshape(-1, pool.count))
        kept = ranked[:, dropped:] if pool.highest else ranked[:, : pool.keep]
        return kept.sum(axis=1, dtype=np.int64)
    if dropped < pool.keep:
        return dice.sum(axis=0) - _extreme_sum(dice, dropped, highest=not pool.highest)
    return _extreme_sum(dice, pool.keep, highest=pool.highest)


def _extreme_sum(dice: Array, keep: int, *, highest: bool) -> Array:
    better, worse = (np.maximum, np.minimum) if highest else (np.minimum, np.maximum)
    best: list[Array] = []
    for die in dice:
        for rank, holder in enumerate(best):
            best[rank], die = better(holder, die), worse(holder, die)
        if len(best) < keep:
            best.append(die)
    return np.array(best).sum(axis=0, dtype=np.int64)
