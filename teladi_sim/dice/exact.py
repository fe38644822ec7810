"""The exact distribution of a roll, where it is within reach."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from teladi_sim.dice.rolls import (
    Apply,
    Array,
    Die,
    Exploding,
    Join,
    Keep,
    Listed,
    Roll,
    Then,
    constant,
)
from teladi_sim.dice.tally import Tally, pooled

EXPLOSION_TAIL = 1e-15  # for one die, so that the largest pool loses less than 1e-12

# Each bound keeps one step to about a second and a few hundred megabytes.
_MAX_COMBINATIONS = 5_000_000
_MAX_CONVOLUTION = 2_000_000_000
_MAX_WORK = 100_000_000
_MAX_BRANCHES = 1_000

# BLAS shares a longer product among threads, which on a busy machine is many times slower.
_CONVOLVED_AT_ONCE = 2_048

_NOTHING = Tally(np.zeros(1, int), np.ones(1))
_CALL = 500  # what a call of numpy costs, in elements
_WHOLE_WAYS = 2**40  # up to here, rounding a chance gives back the very number of ways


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
    rolling, ended, work, reached = _NOTHING, [], 0, 1.0
    while reached > EXPLOSION_TAIL and (reached := rolling.total):
        work += rolling.results.size * worths.size
        if work > 4 * _MAX_COMBINATIONS:
            return None
        results = roll.join(rolling.results[:, None], worths)
        weights = rolling.weights[:, None] * chances
        ended.append(Tally.of(results[:, ~explodes], weights[:, ~explodes]))
        rolling = Tally.of(results[:, explodes], weights[:, explodes])
    return pooled([*ended, rolling])  # the last reroll stands, whatever it shows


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


def _kept(pool: Keep, most_work: float) -> Tally | None:
    """The faces are gone through from one end. None as soon as that looks too much work.

    A state says how many dice of each kind have yet to show theirs, and holds the odds of what the
    dice kept so far are worth.
    """
    dice = [(tally, count) for die, count in pool.dice if (tally := exact(die))]
    if len(dice) < len(pool.dice):
        return None
    size, join = pool.count, pool.worth.join
    downwards = size - pool.ranks.start <= pool.ranks.stop
    start = size - pool.ranks.stop if downwards else pool.ranks.start
    stop = start + len(pool.ranks)
    faces = _faces_in_turn([die for die, _ in dice], downwards=downwards)
    states = {tuple(count for _, count in dice): _NOTHING}
    ended: list[Tally] = []
    for turn, (face, kind, chance) in enumerate(faces):
        if (worth := exact(pool.worth.of(constant(face)))) is None:
            return None
        worth = Tally(worth.results, worth.chances)
        worths, work = [_NOTHING], 0
        reached: dict[tuple[int, ...], list[Tally]] = defaultdict(list)
        for waiting, so_far in states.items():
            shown = size - sum(waiting)
            for more, share in _how_many(waiting[kind], chance, stop - shown):
                kept = max(shown + more, start) - max(shown, start)
                while len(worths) <= kept:
                    worths.append(pooled([_joined(join, worths[-1], worth)]))
                work += _CALL + so_far.results.size * worths[kept].results.size
                if work * (len(faces) - turn) > most_work:
                    return None
                left = (*waiting[:kind], waiting[kind] - more, *waiting[kind + 1 :])
                into = ended if shown + more == stop else reached[left]
                into.append(_joined(join, so_far, worths[kept], share))
        most_work -= work
        states = {waiting: pooled(parts) for waiting, parts in reached.items()}
        ended = [pooled(ended)] if len(ended) > _CALL else ended
    odds = pooled(ended)
    if sum(count * math.log2(die.total) for die, count in dice) < math.log2(_WHOLE_WAYS):
        ways = odds.weights * math.prod(die.total**count for die, count in dice)
        if np.allclose(ways, ways.round(), rtol=1e-13, atol=0):
            return Tally(odds.results, ways.round())
    return odds


def _faces_in_turn(dice: Sequence[Tally], *, downwards: bool) -> list[tuple[int, int, float]]:
    """Each face, its kind of die, and its chance on a die that shows none of those before it."""
    faces = []
    for kind, die in enumerate(dice):
        left = die.weights.cumsum() if downwards else die.weights[::-1].cumsum()[::-1]
        chances = (die.weights / left).tolist()
        faces += [(f, kind, p) for f, p in zip(die.results.tolist(), chances, strict=True)]
    return sorted(faces, reverse=downwards)


@lru_cache(maxsize=4096)
def _how_many(dice: int, chance: float, most: int) -> list[tuple[int, float]]:
    """How many of the dice show a face, with the chance of that. `most` stands for more too."""
    if chance >= 1:
        return [(min(dice, most), 1.0)]
    counts = np.arange(dice + 1)
    logs = _log_choices(dice) + counts * math.log(chance) + (dice - counts) * math.log1p(-chance)
    shares = np.bincount(counts.clip(max=most), np.exp(logs))
    return [(count, share) for count, share in enumerate(shares.tolist()) if share]


@lru_cache(maxsize=1024)
def _log_choices(dice: int) -> Array:
    ways = accumulate(range(dice), lambda way, n: way * (dice - n) // (n + 1), initial=1)
    return np.array([math.log(way) for way in ways])


def _joined(join: Join, first: Tally, second: Tally, share: float = 1.0) -> Tally:
    """Every pair of results, not yet merged or in order: only fit to be `pooled`."""
    results = join(first.results, second.results[:, None])
    return Tally(results.ravel(), (first.weights * (share * second.weights)[:, None]).ravel())
