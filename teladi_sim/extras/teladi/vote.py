"""The vote: each voter's strength is dice + stat, and the stronger side wins."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Apply, Array, Roll, combined
from teladi_sim.estimate.odds import odds
from teladi_sim.estimate.sampling import DEFAULT_SEED, stream
from teladi_sim.extras.teladi.ruleset import Vote
from teladi_sim.formulas.rational import in_common
from teladi_sim.inputs.errors import InputError

MAX_VOTERS = 200
MOST_SPLITS = 2048
"""Where sides add up, every way to take sides is counted up to 12 voters. With more, this many."""

OUTCOMES = {"for": 1, "tie": 0, "against": -1}
"""Each outcome, and the result of `ballot` that stands for it."""


def ballot(vote: Vote, in_favour: Sequence[Fraction], against: Sequence[Fraction]) -> Roll:
    if vote.count == "sum":
        margin = _dice_margin(vote, len(in_favour), len(against))
        return Apply(partial(_winner, sum(against) - sum(in_favour)), (margin,))
    strengths = _strengths(vote, [*sorted(in_favour), *sorted(against)])
    sides = (
        combined(np.maximum, side)
        for side in (strengths[: len(in_favour)], strengths[len(in_favour) :])
    )
    return Apply(partial(_winner, 0), (Apply(np.subtract, tuple(sides)),))


def win_chance(vote: Vote, in_favour: Sequence[Fraction], against: Sequence[Fraction]) -> float:
    ways = odds(ballot(vote, in_favour, against))
    return float(ways.weights_of(np.array(OUTCOMES["for"])) / ways.total)


def _dice(vote: Vote) -> Roll:
    dice = parse(vote.dice)
    if odds(dice).results.dtype.kind != "i":
        raise InputError("vote.dice: a vote needs whole numbers, so round what these dice divide")
    return dice


def _dice_margin(vote: Vote, in_favour: int, against: int) -> Roll:
    """What one side's dice add up to, less the other's."""
    dice = _dice(vote)
    return combined(np.add, [dice] * in_favour + [Apply(np.negative, (dice,))] * against)


def _winner(tie: Fraction | int, margin: Array) -> Array:
    return (margin > math.floor(tie)).view(np.int8) - (margin < math.ceil(tie)).view(np.int8)


def _strengths(vote: Vote, values: Sequence[Fraction]) -> list[Roll]:
    """In parts so small that every one is a whole number."""
    wholes, unit = in_common(values)
    return [Apply(partial(_in_units, value, unit), (_dice(vote),)) for value in wholes]


def _in_units(value: int, unit: int, dice: Array) -> Array:
    return dice * unit + value


def swings(vote: Vote, values: Sequence[Fraction]) -> Array:
    """How much likelier each voter's side is to win than to lose, when the rest pick at random."""
    return _swings_by_sum(vote, values) if vote.count == "sum" else _swings_by_highest(vote, values)


def splits_are_sampled(vote: Vote, voters: int) -> bool:
    return vote.count == "sum" and 2 ** (voters - 1) > MOST_SPLITS


def _swings_by_sum(vote: Vote, values: Sequence[Fraction]) -> Array:
    # The two sides are alike, so the first voter may as well be in favour.
    others = len(values) - 1
    if splits_are_sampled(vote, len(values)):
        joins = stream(DEFAULT_SEED, "sides").integers(0, 2, (MOST_SPLITS, others))
    else:
        joins = np.indices([2] * others).reshape(others, -1).T
    sides = np.insert(2 * joins - 1, 0, 1, axis=1)
    wholes, unit = in_common(values)
    ties, sizes = -sides @ wholes, joins.sum(axis=1) + 1
    leads = np.ones(len(sides))  # a side with nobody against it wins
    # The dice depend only on the sides' sizes, so one tally serves many splits.
    for size in np.unique(sizes[sizes <= others]).tolist():
        margin, tie = odds(_dice_margin(vote, size, len(values) - size)), ties[sizes == size]
        wins, holds = margin.weights_from(tie // unit + 1), margin.weights_from(-(-tie // unit))
        leads[sizes == size] = (wins + holds) / margin.total - 1
    return np.maximum(leads @ sides / len(sides), 0)


def _swings_by_highest(vote: Vote, values: Sequence[Fraction]) -> Array:
    """A voter counts when nobody is stronger, and everyone as strong happens to be an ally."""
    tallies = list(map(odds, _strengths(vote, values)))
    swing = []
    for seat, own in enumerate(tallies):
        chances = own.chances
        for other in tallies[:seat] + tallies[seat + 1 :]:
            in_the_way = other.weights_from(own.results) - other.weights_of(own.results) / 2
            chances = chances * (1 - in_the_way / other.total)
        swing.append(chances.sum())
    return np.array(swing)
