"""A guess at the box that a loop's states will stay in, from where they have gone so far.

A wrong guess costs only time: play that leaves the box is worked out in full again.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from teladi_sim.adventure.boxes import ZERO, Box, Range, Table, box_of, in_columns, joint
from teladi_sim.adventure.states import Column
from teladi_sim.adventure.steps import Step

_FAR = 32  # times as far again as a column has moved, towards a bound
_NEAR = 2  # and where it has none


def forecast(
    step: Step, met: Sequence[Table], waiting: Iterable[Table], touched: Iterable[Column]
) -> Box:
    """`met` are the states between events so far, in order, and `waiting` those of the next round.

    What is alike in all that wait comes first, so that each round of a countdown has its keys close
    together.
    """
    now = reduce(joint, (box_of(in_columns(table)) for table in waiting))
    first, *others = (box_of(in_columns(table)) for table in met)
    seen = {**dict.fromkeys(touched, ZERO), **reduce(joint, [first, *others, now])}
    order = sorted(seen, key=lambda column: (now.get(column, ZERO).size, column))
    return {c: _ahead(first.get(c, ZERO), seen[c], *_bounds(step, c)) for c in order}


def _ahead(first: Range, seen: Range, least: int, most: int | None) -> Range:
    low, high, step = seen
    fall, rise = first.low - low, high - first.high
    if not (fall or rise):
        return seen
    if most is not None and most - least <= _FAR:
        return Range(least, most, 1)
    fall = min(_FAR * fall, low - least)
    rise = _NEAR * rise if most is None else min(_FAR * rise, most - high)
    return Range(low - fall // step * step, high + rise // step * step, step)


def _bounds(step: Step, column: Column) -> tuple[int, int | None]:
    if column.kind != "resource":
        return 0, step.memories.get(column)
    resource = step.playing.names.resources[column.name]
    return resource.min, resource.max
