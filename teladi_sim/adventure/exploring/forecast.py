"""A guess at where a loop's states will go, and for how long, from where they have gone so far.

A wrong guess costs only time: play that leaves the box is worked out in full again.
"""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from teladi_sim.adventure.boxes import ZERO, Box, Range, joint
from teladi_sim.adventure.states import Column
from teladi_sim.adventure.steps import Step

_FEW = 32  # a column with no more values than this may come to any of them
_FAR = 32  # another goes this many times as far as it has so far, towards a bound
_NEAR = 2  # or this many, where it has none


class Forecast(NamedTuple):
    box: Box
    """What is alike in all the states of a round comes first, so that their keys lie together."""
    further: float
    """How many times the rounds so far it will take to cross that."""


def forecast(step: Step, first: Box, lately: Box, now: Box, touched: Iterable[Column]) -> Forecast:
    """From its `first` states, those of its last round, and those that wait for the next."""
    so_far = {**dict.fromkeys(touched, ZERO), **reduce(joint, [first, lately, now])}
    countdowns: list[float] = []
    box, drifts = {}, [0.0]
    for column in sorted(so_far, key=lambda column: (now.get(column, ZERO).size, column)):
        start, seen = first.get(column, ZERO), so_far[column]
        fall, rise = start.low - seen.low, seen.high - start.high
        box[column] = ahead = _ahead(seen, fall, rise, *_bounds(step, column))
        moves = (fall, seen.low - ahead.low), (rise, ahead.high - seen.high)
        times = [room / moved for moved, room in moves if moved]
        (drifts if now.get(column, ZERO).step else countdowns).extend(times)
    return Forecast(box, min(countdowns, default=max(drifts)))


def _ahead(seen: Range, fall: int, rise: int, least: int, most: int | None) -> Range:
    low, high, step = seen
    if not (fall or rise):
        return seen
    if most is not None and most - least <= _FEW:
        return Range(least, most, 1)
    fall = min(_FAR * fall, low - least)
    rise = _NEAR * rise if most is None else min(_FAR * rise, most - high)
    return Range(low - fall // step * step, high + rise // step * step, step)


def _bounds(step: Step, column: Column) -> tuple[int, int | None]:
    if column.kind != "resource":
        return 0, step.memories.get(column)
    resource = step.playing.names.resources[column.name]
    return resource.min, resource.max
