"""One step's moves, to be looked up by the keys of states.

A step touches only some of the columns. Each set of values for those is a *case*, and what an
outcome does in a case is one number, to be added to the key of any state that is in it.
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.boxes import Box, Keyed
from teladi_sim.adventure.parts import Action, Move, rows_where
from teladi_sim.dice.rolls import Array

_ALL = slice(None)


class Entry(NamedTuple):
    """One move. Its arrays are by case, and the last two by outcome before that."""

    action: Action
    option: int
    outcomes: Array
    odds: Array
    ways: Sequence[int]
    box: Box
    """Of the states that it leads to."""
    finer: int
    """How many keys that has for each one between events."""
    is_open: Array | None
    situation: Array | None
    changes: Array
    way: Array | None
    """Its place among the `ways`, from 1. None if every outcome takes the only one."""

    def made(self, keys: Array, cases: Array) -> "Made | None":
        """None if it is open in none of these states."""
        rows = None if self.is_open is None else rows_where(self.is_open.take(cases))
        if rows is not None:
            if not len(rows):
                return None
            keys, cases = keys.take(rows), cases.take(rows)
        after = self.changes.take(cases, axis=1, mode="wrap")
        after += keys * self.finer if self.finer > 1 else keys
        situation = None if self.situation is None else self.situation.take(cases)
        move = Move(self.action, rows, situation, self.option)
        if self.way is None:
            return self, move, [(self.ways[0], Keyed(self.box, after.ravel()), _ALL)]
        taken = self.way.take(cases, axis=1, mode="wrap").ravel()
        return (
            self,
            move,
            [
                (way, Keyed(self.box, after.take(slots, mode="wrap")), slots)
                for number, way in enumerate(self.ways, 1)
                if len(slots := (taken == number).nonzero()[0])
            ],
        )


Made: TypeAlias = tuple[Entry, Move, list[tuple[int, Keyed, Array | slice]]]
"""With each way that is taken: its states, and their places among the pairs of outcome and row."""


@dataclass(frozen=True, eq=False)
class Page:
    box: Box
    """Of its states. What is kept during an event makes the lowest digits."""
    finer: int
    """As an entry's."""
    own: Box
    """The part of the box whose keys are its cases."""
    is_tried: Array
    entries: Sequence[Entry]

    def moves(self, keys: Array) -> list[Made] | None:
        """None if any of these states is in a case that has not been tried."""
        cases = reduce(operator.iadd, (keys // stride * weight for stride, weight in self._terms))
        cases = cases.astype(np.intp)
        if np.count_nonzero(self.is_tried.take(cases)) < len(cases):
            return None
        keys = keys // self.finer if self.finer > 1 else keys
        return [made for entry in self.entries if (made := entry.made(keys, cases))]

    @cached_property
    def _terms(self) -> list[tuple[np.int32, np.int32]]:
        """A key's case is the sum of `key // stride * weight`, as a digit is what one division
        leaves over from the next."""
        terms, stride, own_stride, carried = [], 1, 1, 0
        for column, each in reversed(list(self.box.items())):
            if each.step:
                weight = own_stride if column in self.own else 0
                if weight != carried:
                    terms.append((stride, weight - carried))
                stride, carried = stride * each.size, weight * each.size
                own_stride = carried or own_stride
        return [(np.int32(stride), np.int32(weight)) for stride, weight in terms or [(1, 0)]]
