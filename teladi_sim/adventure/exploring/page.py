"""One step's moves, to be looked up by the keys of states.

A step touches only some of the columns. Each set of values for those is a *case*, and what an
outcome does in a case is one number, to be added to the key of any state that is in it.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.boxes import Box, Keyed, size_of
from teladi_sim.adventure.index import places_of
from teladi_sim.adventure.money import lowest_of
from teladi_sim.adventure.parts import Move, rows_where
from teladi_sim.dice.rolls import Array

Ways: TypeAlias = list[tuple[int, Keyed, Array | slice]]
"""Each way that is taken, with its states, and their places among the pairs of outcome and row."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One move, as it was made in the page's cases."""

    move: Move
    outcomes: Array
    odds: Array
    places: Array | None
    """By case: its place among the move's rows, or -1. None if the move has them all."""
    box: Box
    """Of the states that it leads to."""
    finer: int
    """How many keys that has for each one between events."""
    changes: Array
    """By outcome and row."""
    ways: Sequence[int]
    way: Array | None
    """Likewise: its place among the `ways`, from 1. None if every outcome takes the only one."""

    def made(self, keys: Array, cases: Array) -> "Made | None":
        """None if it is open in none of these states."""
        rows = None
        if self.places is not None:
            cases = self.places.take(cases, mode="wrap")
            if (rows := rows_where(cases >= 0)) is not None:
                if not len(rows):
                    return None
                keys, cases = keys.take(rows, mode="wrap"), cases.take(rows, mode="wrap")
        after = self.changes.take(cases, axis=1, mode="wrap")
        after += keys * self.finer if self.finer > 1 else keys
        action, _, situation, option = self.move
        move = Move(action, rows, None if situation is None else situation.take(cases), option)
        return Made(self, move, self._parted(after.ravel(), cases))

    def _parted(self, after: Array, cases: Array) -> Ways:
        if self.way is None:
            return [(self.ways[0], Keyed(self.box, after), slice(None))]
        taken = self.way.take(cases, axis=1, mode="wrap").ravel()
        return [
            (way, Keyed(self.box, after.take(slots, mode="wrap")), slots)
            for number, way in enumerate(self.ways, 1)
            if len(slots := (taken == number).nonzero()[0])
        ]


class Made(NamedTuple):
    entry: Entry
    move: Move
    ways: Ways


class Page:
    """`box` is of its states, in which what is kept during an event makes the lowest digits.

    `own` is the part of that which it touches, and `tried` has each case's key in that part.
    """

    def __init__(
        self, box: Box, finer: int, own: Box, tried: Array, entries: Sequence[Entry]
    ) -> None:
        self.box, self._finer, self._entries = box, finer, entries
        self._terms = _terms(box, own)
        self._cases = places_of(tried, size_of(own.values()))

    def moves(self, keys: Array) -> list[Made] | None:
        """None if any of these states is in a case that has not been tried."""
        own = reduce(
            operator.iadd, [(keys // by if by > 1 else keys) * weight for by, weight in self._terms]
        )
        if lowest_of(cases := self._cases.take(own, mode="wrap")) < 0:
            return None
        keys = keys // self._finer if self._finer > 1 else keys
        return [made for entry in self._entries if (made := entry.made(keys, cases))]


def _terms(box: Box, own: Box) -> list[tuple[np.int32, np.int32]]:
    """A key in `own` is the sum of `key // stride * weight` from a key in the whole box, as a digit
    is what one division leaves over from the next."""
    terms, stride, own_stride, carried = [], 1, 1, 0
    for column, each in reversed(list(box.items())):
        if each.step:
            weight = own_stride if column in own else 0
            if weight != carried:
                terms.append((stride, weight - carried))
            stride, carried = stride * each.size, weight * each.size
            own_stride = carried or own_stride
    return [(np.int32(stride), np.int32(weight)) for stride, weight in terms or [(1, 0)]]
