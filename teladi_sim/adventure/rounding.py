"""A coarser model, for adventures past exact reach: amounts are rounded to a grid, by lot.

A hull of 13 may become 12 three times in four, and otherwise 16. Rounding always one way, or to
the nearest, would make small losses free or ruinous, and best play would seek that out.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from teladi_sim.adventure.boxes import Box, box_of
from teladi_sim.adventure.index import distinct
from teladi_sim.adventure.states import Column, States
from teladi_sim.dice.rolls import Array

_MONEY = ("account", "goods", "memory")
_RESOURCES = ("resource", "set aside")
_BITS = (12, 10, 8, 7, 6, 5, 4, 3, 2, 1)


class Grid(NamedTuple):
    """How many binary digits amounts keep after their first. None is all of them."""

    money: int | None
    resources: int | None

    def bits(self, column: Column) -> int | None:
        return (
            self.money
            if column.kind in _MONEY
            else self.resources
            if column.kind in _RESOURCES
            else None
        )


_GRIDS = (*(Grid(bits, None) for bits in _BITS), *(Grid(1, bits) for bits in _BITS), Grid(0, 0))
"""From fine to coarse. Money gives first: one credit seldom matters, and one unit of fuel may."""


def is_amount(column: Column) -> bool:
    return column.kind in (*_MONEY, *_RESOURCES)


class Rounded(NamedTuple):
    corners: States
    """Of the grid's cells: first one for every state, then a second, and so on."""
    chances: Array
    """By corner and state."""


def rounded(states: States, most: int) -> Rounded:
    """On the finest grid that has at most so many cells in use. Every amount keeps its mean."""
    box = box_of(states)

    def is_enough(grid: Grid) -> bool:
        lows = states.columns | {c: low for c, (low, _) in _cells(states, box, grid).items()}
        return len(distinct(list(lows.values()))[0]) <= most

    if (finest := bisect_left(_GRIDS, True, key=is_enough)) == len(_GRIDS):
        # There are too many columns for any grid, so each state goes as one that is listed near it.
        run = -(-len(states) // most)
        return Rounded(states.take(np.arange(len(states)) // run * run), np.ones((1, len(states))))
    cells = _cells(states, box, _GRIDS[finest])
    shares = {c: (states[c] - low) / np.maximum(high - low, 1) for c, (low, high) in cells.items()}
    # One lot decides for all columns: each is rounded up if the lot is below its share.
    edges = np.sort([np.zeros(len(states)), *shares.values(), np.ones(len(states))], axis=0)
    corners = {column: np.tile(values, len(cells) + 1) for column, values in states.columns.items()}
    for column, (low, high) in cells.items():
        corners[column] = np.where(edges[:-1] < shares[column], high, low).ravel()
    return Rounded(States(corners), np.diff(edges, axis=0))


def _cells(states: States, box: Box, grid: Grid) -> dict[Column, tuple[Array, Array]]:
    """The grid's values on either side of each amount."""
    cells = {}
    for column, values in states.columns.items():
        low, high, step = box[column]
        if step and (bits := grid.bits(column)) is not None:
            unit = step if low % step == 0 else 1
            units = values.astype(np.int64) // unit
            shift = np.maximum(np.frexp(units)[1] - 1 - bits, 0)
            if shift.any():
                below = units >> shift
                sides = ((below + side << shift) * unit for side in (0, 1))
                cells[column] = tuple(side.clip(low, high) for side in sides)
    return cells
