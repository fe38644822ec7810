"""The exact distribution of a roll, where it is within reach."""

import math
from functools import lru_cache

import numpy as np

from teladi_sim.dice.rolls import Apply, Die, Exploding, Keep, Roll
from teladi_sim.dice.tally import Tally

EXPLOSION_TAIL = 1e-15  # for one die, so that the largest pool loses less than 1e-12

# Each bound keeps one step to about a second and a few hundred megabytes.
_MAX_COMBINATIONS = 5_000_000
_MAX_CONVOLUTION = 2_000_000_000
_MAX_POOL_WORK = 40_000_000
_MAX_POOL_BITS = 5_000  # icepool counts in whole numbers, which grow this long


@lru_cache(maxsize=1024)
def exact(roll: Roll) -> Tally | None:
    """The ways in which each result can come up, or None if counting them would take too long."""
    match roll:
        case Die():
            return Tally(roll.faces, np.ones(roll.sides))
        case Exploding(die):
            return _exploding(die)
        case Keep():
            return _kept(roll)
        case Apply():
            return _applied(roll)


def _exploding(die: Die) -> Tally:
    depth = math.ceil(math.log(EXPLOSION_TAIL, 1 / die.sides))
    explosions = np.arange(depth + 1)[:, None]
    ways = float(die.sides) ** (depth - explosions) * (die.faces < die.highest)
    ways[-1, -1] = 1  # the last reroll stands, whatever it shows
    return Tally.of(explosions * die.highest + die.faces, ways)


def _kept(pool: Keep) -> Tally | None:
    die = exact(pool.die)
    assert die is not None
    faces, bits = die.results.size, pool.count * math.log2(die.total)
    work = faces**2 * pool.keep**2 * (pool.keep + 10) * (1 + bits / 300)
    if work > _MAX_POOL_WORK or bits > _MAX_POOL_BITS:
        return None
    import icepool  # only pools need it

    dice = icepool.Die(dict(zip(die.results.tolist(), map(int, die.weights), strict=True)))
    kept = (dice.highest if pool.highest else dice.lowest)(pool.count, pool.keep)
    unit = 1 << max(kept.denominator().bit_length() - 64, 0)
    return Tally.of(np.array(kept.outcomes()), np.array([n / unit for n in kept.quantities()]))


def _applied(roll: Apply) -> Tally | None:
    parts = []
    for part in roll.parts:
        if (tally := exact(part)) is None:
            return None
        parts.append(_shrunk(tally))
    combinations = math.prod(part.results.size for part in parts)
    if roll.rule is np.add and (summed := _convolved(*parts, combinations=combinations)):
        return summed
    if roll.rule is np.maximum or roll.rule is np.minimum:
        return _extreme(*parts, sign=1 if roll.rule is np.maximum else -1)
    if combinations > _MAX_COMBINATIONS:
        return None
    weights = math.prod(np.ix_(*(part.weights for part in parts)), start=np.ones(()))
    grids = np.meshgrid(*(part.results for part in parts), indexing="ij")
    return Tally.of(roll.rule(*(grid.ravel() for grid in grids)), weights)


def _shrunk(tally: Tally) -> Tally:
    """Keep weights far from overflow. Dividing by a power of two loses nothing."""
    excess = math.frexp(tally.total)[1] - 53
    return Tally(tally.results, np.ldexp(tally.weights, -excess)) if excess > 0 else tally


def _convolved(first: Tally, second: Tally, *, combinations: int) -> Tally | None:
    """A sum, without listing its combinations; None where the results lie too far apart."""
    if first.results.dtype.kind != "i" or second.results.dtype.kind != "i":
        return None
    work = math.prod(int(np.ptp(part.results)) + 1 for part in (first, second))
    if work > min(_MAX_CONVOLUTION, 100 * combinations):
        return None
    dense = [np.bincount(part.results - part.results[0], part.weights) for part in (first, second)]
    weights = np.convolve(dense[0], dense[1])
    return Tally.of(first.results[0] + second.results[0] + np.arange(weights.size), weights)


def _extreme(first: Tally, second: Tally, *, sign: int) -> Tally:
    """The higher of two (the lower, for a sign of -1), without listing the combinations."""
    results = np.union1d(first.results, second.results)[::sign]
    a, b = first.weights_of(results), second.weights_of(results)
    return Tally.of(results, a * b.cumsum() + (a.cumsum() - a) * b)
