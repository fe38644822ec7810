"""Millions of trials at once, rolled die by die, with trials that stand alike kept in one pile.

Only the size of each pile is kept. Dice are rolled for it by `splitting`, and no odds are used.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import TypeAlias

import numpy as np

from teladi_sim.dice.packing import every_fall
from teladi_sim.dice.rolls import (
    Apply,
    Array,
    Die,
    Exploding,
    Join,
    Joined,
    Keep,
    Listed,
    Roll,
    Then,
    combined,
    dice_in,
    joined_parts,
)
from teladi_sim.dice.splitting import split, split_evenly
from teladi_sim.dice.tally import DENSE_SPAN, Tally
from teladi_sim.dice.trials import inserted

_TRIAL_RUN = 1 << 15
_LARGEST_WHOLE = 128  # a die with more sides is added up digit by digit
_SMALLEST_DIGIT = 4

# Work is counted in cells: what it takes to keep track of one result for one pile.
_FEW_CELLS, _MOST_CELLS = 1 << 13, 1 << 19  # for one die
_CALL_WORK = 10_000
_UNEVEN_WORK = 6  # times as much, where some results have more falls than others
_DICE_A_CELL = 100  # that can be rolled one by one in the same time
_COUNTING_DICE = 4  # and so many in the time that it takes to count a trial's result
_TRIALS_A_CELL = 1_000  # with fewer, rolling several dice at once does not pay

Held: TypeAlias = Sequence[Array]
"""What the trials in each pile have rolled so far, as columns."""
Step: TypeAlias = Callable[[Held, Array], Held]
"""What is held after one more result."""


@dataclass(frozen=True)
class Piles:
    source: Array  # which of the piles that the roll began with
    held: Held
    sizes: Array

    def __getitem__(self, rows: Array) -> "Piles":
        return Piles(self.source[rows], [column[rows] for column in self.held], self.sizes[rows])

    def holding(self, *held: Array) -> "Piles":
        return Piles(self.source, held, self.sizes)


def count_piled(roll: Roll, trials: int, rng: np.random.Generator) -> Tally:
    piles = _Dealer(rng).deal(roll, np.array([trials]))
    return Tally.of(piles.held[0], piles.sizes)


@lru_cache(maxsize=256)
def piles_pay(roll: Roll, trials: int) -> bool:
    """Whether so many trials stand alike that piles are quicker than rolling them one by one.

    It is tried on a stream of its own, so that the choice of method cannot bias a result.
    """
    trial_run = _TrialRun(trials * (dice_in(roll) + _COUNTING_DICE) / _DICE_A_CELL)
    try:
        _Dealer(np.random.default_rng(0), trial_run.spend).deal(roll, np.array([_TRIAL_RUN]))
    except _ScatteredError:
        return False
    return True


class _ScatteredError(Exception):
    """Too few trials stand alike for piles to pay."""


@dataclass
class _TrialRun:
    work_left: float

    def spend(self, sizes: Array, cells_a_pile: float) -> None:
        # Piles of one and of two tell how many more a long run would have (Chao's estimate).
        unseen = np.sum(sizes == 1) ** 2 / (2 * np.sum(sizes == 2) + 2)
        cells = float(sizes.size + unseen) * cells_a_pile
        self.work_left -= _CALL_WORK + cells
        if self.work_left < 0 or cells > _MOST_CELLS:
            raise _ScatteredError


@dataclass(frozen=True)
class _Dealer:
    rng: np.random.Generator
    spend: Callable[[Array, float], None] = lambda _sizes, _cells: None
    """Is told of the work for each die, before it is done."""

    def deal(self, roll: Roll, sizes: Array) -> Piles:
        """Make the roll for every trial in piles of these sizes. The new piles hold its result."""
        piles = Piles(np.arange(sizes.size), (), sizes)
        if _listed(roll):
            return self._after(piles, roll, _appended)
        match roll:
            case Joined(rule):
                parts = _in_digits(roll) if rule is np.add else joined_parts(roll)
                while parts:
                    handful, parts = _next_handful(rule, parts, piles)
                    step = partial(_applied, rule) if piles.held else _appended
                    piles = self._after(piles, handful, step)
                return piles
            case Apply(rule, (*parts, last)):
                for part in parts:
                    piles = self._after(piles, part, _appended)
                return self._after(piles, last, partial(_applied, rule))
            case Exploding():
                return self._exploded(roll, piles)
            case Keep(worth=worth) if not worth.extras:
                return self._kept(roll, piles)
            case Then(first, after):
                piles, ended = self.deal(first, sizes), []
                for result in np.unique(piles.held[0]).tolist():
                    alike = piles[piles.held[0] == result].holding()
                    ended.append(self._after(alike, after(result), _appended))
                return _merged(*ended)
        raise _ScatteredError

    def _after(self, piles: Piles, roll: Roll, step: Step) -> Piles:
        if (falls := _listed(roll)) is None:
            dealt = self.deal(roll, piles.sizes)
            before = piles[dealt.source]
            return _merged(Piles(before.source, step(before.held, dealt.held[0]), dealt.sizes))
        rows, results = piles.sizes.size, falls.results
        is_even = falls.total == results.size
        self.spend(piles.sizes, results.size * (1 if is_even else _UNEVEN_WORK))
        held = step([column.repeat(results.size) for column in piles.held], np.tile(results, rows))
        matters = np.append(reduce(np.logical_or, [each[1:] != each[:-1] for each in held]), True)
        if is_even and matters.mean() > 1 / 2:
            sizes = split_evenly(piles.sizes, results.size, self.rng)
        else:
            sizes = split(piles.sizes, falls.weights.astype(int), matters, self.rng)
        return _merged(Piles(piles.source.repeat(results.size), held, sizes)[sizes.nonzero()[0]])

    def _exploded(self, roll: Exploding, piles: Piles) -> Piles:
        piles, ended = piles.holding(np.zeros(piles.sizes.size, int)), []
        while piles.sizes.size:
            piles = self._after(piles, roll.link, partial(_linked, roll.join))
            worth, explodes = piles.held
            ended.append(piles.holding(worth)[explodes == 0])
            piles = piles.holding(worth)[explodes == 1]
        return _merged(*ended)

    def _kept(self, pool: Keep, piles: Piles) -> Piles:
        """Hold the dice at one end, in order, and before them the worth of any that are kept."""
        ranks, worth = pool.ranks, pool.worth
        most, highest, are_kept = pool.shortest_end

        def step(held: Held, die: Array) -> Held:
            so_far, *ranked = held
            ranked, pushed_out = inserted(ranked, die, highest=highest)
            if len(ranked) < most:
                return so_far, *ranked, pushed_out
            return so_far if are_kept else worth.join(so_far, worth(pushed_out)), *ranked

        piles = piles.holding(np.zeros(piles.sizes.size, int))
        for die, count in pool.dice:
            for _ in range(count):
                piles = self._after(piles, die, step)
        kept = piles.held[-len(ranks) :] if are_kept else ()
        return _merged(piles.holding(reduce(worth.join, map(worth, kept), piles.held[0])))


def _appended(held: Held, result: Array) -> Held:
    return *held, result


def _applied(rule: Callable[..., Array], held: Held, result: Array) -> Held:
    return (rule(*held, result),)


def _linked(join: Join, held: Held, link: Array) -> Held:
    return join(held[0], link >> 1), link & 1


@lru_cache(maxsize=256)
def _listed(roll: Roll) -> Tally | None:
    """How many falls give each result, if there are few enough to list."""
    falls = every_fall(roll)
    return None if falls is None else Tally.of(falls)


def _in_digits(roll: Joined) -> list[Roll]:
    """The parts of a sum, with each large die as its digits: `d1000` is 20 d50 + 4 d5 + d4.

    The coarsest come first, while the totals, and so the piles, are still few.
    """
    digits: list[tuple[int, Roll]] = []
    for part in joined_parts(roll):
        unit, last = 1, part
        if isinstance(part, Die) and part.sides > _LARGEST_WHOLE:
            while (left := part.sides // unit) > _LARGEST_WHOLE:
                base = next(n for n in range(_SMALLEST_DIGIT, left + 1) if left % n == 0)
                digits.append((unit, Listed(tuple(range(0, base * unit, unit)))))
                unit *= base
            last = Listed(tuple(range(part.lowest, part.highest + 1, unit)))
        digits.append((unit, last))
    return [digit for _, digit in sorted(digits, key=lambda each: -each[0])]


def _next_handful(join: Join, parts: list[Roll], piles: Piles) -> tuple[Roll, list[Roll]]:
    """As many parts as it pays to roll at once, and the rest. That saves bits, but adds piles."""
    most_results = (_FEW_CELLS + piles.sizes.sum() / _TRIALS_A_CELL) / piles.sizes.size
    count = 1
    while count < len(parts):
        falls = _listed(combined(join, parts[: count + 1]))
        if falls is None or falls.results.size > most_results:
            break
        count += 1
    return combined(join, parts[:count]), parts[count:]


def _merged(*parts: Piles) -> Piles:
    """One pile for all the trials that came from the same one and hold the same."""
    source, sizes, *held = map(
        np.concatenate, zip(*((part.source, part.sizes, *part.held) for part in parts), strict=True)
    )
    kinds = source
    for column in map(_numbered, held):
        kinds = _numbered(kinds * (column.max() + 1) + column)
    merged = np.bincount(kinds, sizes).astype(np.int64)
    examples = np.empty(merged.size, int)
    examples[kinds] = np.arange(kinds.size)
    return Piles(source, held, merged[kinds])[examples[merged > 0]]


def _numbered(values: Array) -> Array:
    """Small whole numbers, that are equal where the values are."""
    lowest = values.min()
    if values.dtype.kind == "i" and int(values.max()) - int(lowest) < DENSE_SPAN * values.size:
        return np.subtract(values, lowest, dtype=int)
    return np.unique(values, return_inverse=True)[1]
