"""Ranges of difficulty. Unless a file gives numbers, they follow the dice and the cap."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from teladi_sim.dice.hands import hand
from teladi_sim.estimate.odds import odds
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.check import Check
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.model import Model, decimal
from teladi_sim.inputs.numbers import as_chance, as_decimal

MAX_DIFFICULTY = 100_000
MOST_STEPS = 4_000

_RARE = 0.004  # just under the chance of 3 on 3d6
_SETTLED = 1e-12
_PROBES = 200

Difficulty = Annotated[float, decimal(-MAX_DIFFICULTY, MAX_DIFFICULTY)]


def _number_or_share(value: Any) -> float | str:
    if isinstance(value, str) and value.strip().endswith("%"):
        return f"{100 * as_chance(value):g}%"
    return as_decimal(value, -MAX_DIFFICULTY, MAX_DIFFICULTY)


_End = Annotated[float | str, BeforeValidator(_number_or_share)]


class Span(NamedTuple):
    lowest: Fraction
    highest: Fraction
    step: Fraction

    @property
    def values(self) -> Rational:
        """Every step from the lowest. In a very wide span, every tenth or hundredth step."""
        step = self.step
        while (self.highest - self.lowest) / step > MOST_STEPS:
            step *= 10
        steps = np.arange((self.highest - self.lowest) // step + 1)
        return Rational.of(steps) * step + self.lowest


class Ends(Model):
    """Each end is a difficulty, or a share such as "30%" of the way along a wider span."""

    lowest: _End = Field("0%", alias="from")
    highest: _End = Field("100%", alias="to")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if type(self.lowest) is type(self.highest):
            self.within(Span(Fraction(0), Fraction(100), Fraction(1, 1000)))
        return self

    @property
    def has_share(self) -> bool:
        return isinstance(self.lowest, str) or isinstance(self.highest, str)

    def within(self, span: Span) -> Span:
        def placed(end: float | str) -> Fraction:
            if not isinstance(end, str):
                return fraction(end)
            steps = fraction(as_chance(end)) * (span.highest - span.lowest) / span.step
            return span.lowest + round(steps) * span.step

        lowest, highest = placed(self.lowest), placed(self.highest)
        if isinstance(self.lowest, str) and not isinstance(self.highest, str):
            lowest = min(lowest, highest)  # the dice may start above the one end that is given
        if lowest > highest:
            raise InputError(f"`from` is above `to`: {float(lowest):g} and {float(highest):g}")
        return Span(lowest, highest, span.step)


class DifficultyRange(Ends):
    step: Annotated[float, decimal(0.001, 1000)] | None = None


@lru_cache(maxsize=256)
def least_with_dice(check: Check, lowest: Fraction, cap: Fraction) -> Fraction:
    """The first stat from `lowest` up that has dice to roll: `1d(stat)!` has none below 2."""
    for stat in (lowest, *map(Fraction, range(math.floor(lowest) + 1, math.ceil(cap)))):
        with suppress(InputError):
            check.handfuls(stat, 1)
            return stat
    return lowest


@lru_cache(maxsize=256)
def in_reach(check: Check, novice: Fraction, cap: Fraction) -> tuple[Fraction, Fraction]:
    """From a difficulty that a novice is sure of, to the last that the cap can hope for."""
    if not check.takes_difficulty:
        return Fraction(0), Fraction(0)
    stats = Rational.of([[novice], [cap]])
    totals = [_usual_totals(one.text) for dice, _ in check.handfuls(stats, 1) for one in dice]
    if check.rises:
        lows, highs = zip(*totals, strict=True)
        lowest = min(lows) + novice
        return Fraction(math.ceil(lowest) - 1), Fraction(math.ceil(max(highs) + cap) - 1)
    reach = 2 * math.ceil(sum(max(map(abs, ends)) for ends in totals) + cap) + 10
    reach = min(reach, MAX_DIFFICULTY)
    low, high = _where_odds_move(check, stats, -reach, reach)
    return Fraction(low), Fraction(high)


def _usual_totals(dice: str) -> tuple[Fraction, Fraction]:
    """Rare totals are left out, as is a long tail: exploding dice do not make a game harder."""
    tally = odds(hand(dice).total)
    low, middle, high = map(fraction, tally.quantiles(np.array([_RARE, 0.5, 1 - _RARE])).tolist())
    is_tail = tally.results[-1] > high and tally.mean - low < high - tally.mean - 1
    return low, min(high, 2 * middle - low + 1) if is_tail else high


def _where_odds_move(check: Check, stats: Rational, low: int, high: int) -> tuple[int, int]:
    """A formula may read a difficulty in any way at all, so try it, coarsely at first."""
    spacing = -(-(high - low) // _PROBES)
    tried = np.arange(low // spacing, high // spacing + 1) * spacing
    try:
        chances = check.chances(stats, tried, roughly=True)
    except InputError:  # as when the difficulty is a divisor, or a number of sides
        # Then it is on the scale of a stat, so try a few from 1 to about twice the cap.
        spacing, apart = 1, math.ceil(stats[-1].item() / 10) or 1
        tried = 1 + apart * np.arange(_PROBES // 10)
        chances = check.chances(stats, tried, roughly=True)
    from_easiest, from_hardest = (abs(chances - chances[:, [end]]).max(axis=2) for end in (0, -1))
    moving = [np.flatnonzero(gaps.max(axis=0) > _RARE) for gaps in (from_easiest, from_hardest)]
    if not moving[0].size:
        return 0, 0
    first, last = int(tried[moving[0][0] - 1]), int(tried[moving[1][-1]])
    if spacing > 1 and 2 * (last + spacing - first) < high - low:
        return _where_odds_move(check, stats, first - spacing, last + 2 * spacing)
    if from_hardest[-1, -2] > _SETTLED:  # a long tail, as when the difficulty is a pool of dice
        halfway = int(tried[(2 * from_hardest[-1] <= from_hardest[-1].max()).argmax()])
        last = min(last, 2 * halfway - first + 1)
    return first, max(last, first + 1)
