"""The exact distribution of a roll, where it is within reach."""

import math
from functools import lru_cache

import numpy as np

from teladi_sim.dice.ranking import kept_odds
from teladi_sim.dice.rolls import Apply, Die, Exploding, Keep, Listed, Roll, Then, constant
from teladi_sim.dice.tally import Tally, pooled

EXPLOSION_TAIL = 1e-15  # for one die, so that the largest pool loses less than 1e-12

# Each bound keeps one step to about a second and a few hundred megabytes.
_MAX_COMBINATIONS = 5_000_000
_MAX_CONVOLUTION = 2_000_000_000
_MAX_WORK = 100_000_000
_MAX_BRANCHES = 1_000

# BLAS shares a longer product among threads, which on a busy machine is many times slower.
_CONVOLVED_AT_ONCE = 2_048


@lru_cache(maxsize=1024)
def exact(roll: Roll) -> Tally | None:
    """The ways in which each result can come up, or None if counting them would take too long."""
    match roll:
        case Die():
            return Tally(roll.faces, np.ones(roll.sides))
        case Listed(faces):
            return Tally.of(np.array(faces))
        case Exploding():
            return _exploding(roll)
        case Keep():
            return _kept(roll, _MAX_WORK)
        case Then():
            return _followed(roll, 2 * _MAX_WORK)
        case Apply():
            return _applied(roll)


def _exploding(roll: Exploding) -> Tally | None:
    if (link := exact(roll.link)) is None:
        return None
    worths, explodes, chances = link.results >> 1, link.results % 2 == 1, link.chances
    rolling, ended, work, reached = Tally(np.zeros(1, int), np.ones(1)), [], 0, 1.0
    while reached > EXPLOSION_TAIL and (reached := rolling.total):
        work += rolling.results.size * worths.size
        if work > 4 * _MAX_COMBINATIONS:
            return None
        results = roll.join(rolling.results[:, None], worths)
        weights = rolling.weights[:, None] * chances
        ended.append(Tally.of(results[:, ~explodes], weights[:, ~explodes]))
        rolling = Tally.of(results[:, explodes], weights[:, explodes])
    return pooled([*ended, rolling])  # the last reroll stands, whatever it shows


def _kept(pool: Keep, most_work: float) -> Tally | None:
    dice = [(tally, count) for die, count in pool.dice if (tally := exact(die))]
    if len(dice) < len(pool.dice):
        return None
    return kept_odds(dice, pool, lambda face: exact(pool.worth.of(constant(face))), most_work)


def _followed(roll: Then, most_work: float) -> Tally | None:
    if (first := exact(roll.first)) is None:
        return None
    likely = first.chances > EXPLOSION_TAIL / _MAX_BRANCHES
    if (branches := int(likely.sum())) > _MAX_BRANCHES:
        return None
    parts = []
    # The largest comes first, as it is the likeliest to be out of reach.
    results, chances = first.results[likely][::-1].tolist(), first.chances[likely][::-1]
    for result, chance in zip(results, chances, strict=True):
        match after := roll.after(result):
            case Keep():
                part = _kept(after, most_work / branches)
            case Then():
                part = _followed(after, most_work / branches)
            case _:
                part = exact(after)
        if part is None or part.results.size * branches > _MAX_COMBINATIONS / 5:
            return None
        parts.append(Tally(part.results, part.chances * chance))
    return pooled(parts)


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
    weights = np.zeros(dense[0].size + dense[1].size - 1)
    for start in range(0, dense[1].size, _CONVOLVED_AT_ONCE):
        part = np.convolve(dense[0], dense[1][start : start + _CONVOLVED_AT_ONCE])
        weights[start : start + part.size] += part
    return Tally.of(first.results[0] + second.results[0] + np.arange(weights.size), weights)


def _extreme(first: Tally, second: Tally, *, sign: int) -> Tally:
    """The higher of two (the lower, for a sign of -1), without listing the combinations."""
    results = np.union1d(first.results, second.results)[::sign]
    a, b = first.weights_of(results), second.weights_of(results)
    return Tally.of(results, a * b.cumsum() + (a.cumsum() - a) * b)
