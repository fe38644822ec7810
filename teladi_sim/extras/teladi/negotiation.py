"""Negotiation: a `Check` whose outcomes are the table's rows, and an ability's second roll."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any, Literal, TypeAlias

import numpy as np

from teladi_sim.dice.exact import exact
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Apply, Array, Roll
from teladi_sim.dice.tally import ROUNDING
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.teladi.ruleset import Negotiation
from teladi_sim.formulas.rational import Rational, maximum
from teladi_sim.game.ability import ROUNDED
from teladi_sim.game.character import Build, Character, specialist
from teladi_sim.game.check import Check, Outcome, thresholds
from teladi_sim.game.ruleset import Game

Side: TypeAlias = Literal["buy", "sell"]
SIDES: tuple[Side, ...] = ("buy", "sell")


@dataclass(frozen=True, eq=False)
class Haggle:
    """One negotiation, by someone in particular."""

    per_cents: Rational
    """Each gain that can come up, in the player's favour, from the worst up."""
    roll: Roll
    """Gives a position among those."""

    @cached_property
    def gains(self) -> tuple[Fraction, ...]:
        return tuple(self.per_cents.tolist())

    @cached_property
    def chances(self) -> Array:
        ways = odds(self.roll)
        return ways.weights_of(np.arange(len(self.per_cents))) / ways.total

    @cached_property
    def mean(self) -> float:
        mean = float(self.chances @ self.per_cents.as_float())
        return 0.0 if abs(mean) < ROUNDING else mean


def negotiates_twice(character: Character) -> bool:
    return character.granted("negotiations") > 1


@lru_cache(maxsize=64)
def roles_that_haggle_twice(rules: Game) -> tuple[str, ...]:
    return tuple(r for r in rules.roles if negotiates_twice(specialist(rules, Build(role=r))))


def someone_haggles_twice(rules: Game) -> bool:
    return bool(roles_that_haggle_twice(rules))


@lru_cache(maxsize=64)
def _as_check(negotiation: Negotiation) -> Check:
    """Each outcome is worth its gain. There is one more for totals beyond each end of the table."""
    first, last = negotiation.table[0], negotiation.table[-1]
    below, above = (first.gain, last.gain) if negotiation.outside == "clamp" else (0, 0)
    rows = {row.lowest: (str(row), row.gain) for row in negotiation.table}
    outcomes = thresholds(rows | {last.highest + 1: ("above the table", above)})
    return Check.of(
        negotiation.dice,
        [*outcomes, Outcome.of("below the table", below)],
        value=ROUNDED[negotiation.fractions].format("roll + stat"),
    )


def table_total(negotiation: Negotiation, dice: Any, value: Any) -> Array:
    """The whole number that is looked up in the table."""
    total = dict(_as_check(negotiation).let)["value"]
    return total.evaluate({"roll": dice, "stat": value}).floor()


def table_gain(negotiation: Negotiation, totals: Array) -> Array:
    check = _as_check(negotiation)
    return check.worths[check.judged({"value": totals}, totals.shape)]


def both_gains(negotiation: Negotiation, side: Side, first: Rational, second: Rational) -> Rational:
    match negotiation.second_roll:
        case "best":
            return maximum(first, second)
        case "add":
            return first + second
        case "compound":
            # A second discount is off a smaller price; a second mark-up is on a larger one.
            overlap = first * second / 100
            return first + second + (overlap if side == "sell" else -overlap)


@lru_cache(maxsize=1024)
def haggle(negotiation: Negotiation, value: Fraction, *, twice: bool, side: Side) -> Haggle:
    """The first roll is always made. The second is if it pays, as it always does under `best`."""
    once = _one_roll(negotiation, value)
    if not twice or (negotiation.second_roll != "best" and once.mean <= 0):
        return once
    pairs = both_gains(negotiation, side, once.per_cents[:, None], once.per_cents)
    _, first, positions = np.unique(pairs.as_float(), return_index=True, return_inverse=True)
    rule = partial(_looked_up, positions.reshape(pairs.shape))
    return Haggle(pairs.reshape(-1)[first], Apply(rule, (once.roll, once.roll)))


@lru_cache(maxsize=1024)
def _one_roll(negotiation: Negotiation, value: Fraction) -> Haggle:
    check = _as_check(negotiation)
    row, by_row = check.roll(value), check.worths
    gains = np.unique(by_row[ways.results] if (ways := exact(row)) else by_row)
    positions = gains.searchsorted(by_row)
    return Haggle(Rational.of(gains), Apply(partial(_looked_up, positions), (row,)))


def _looked_up(table: Array, *positions: Array) -> Array:
    return table[positions]


def mean_gain(negotiation: Negotiation, values: Any, *, twice: bool, side: Side) -> Array:
    """The expected gain at each value, in per cent."""
    values = Rational.of(values)
    if odds(parse(negotiation.dice)).results.dtype.kind == "i":
        # Values that round to the same whole number then have the same totals.
        values = Rational.of(table_total(negotiation, 0, values))
    deals = (
        haggle(negotiation, one, twice=twice, side=side) for one in values.reshape(-1).tolist()
    )
    return np.reshape([deal.mean for deal in deals], values.shape)
