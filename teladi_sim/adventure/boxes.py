"""A box of states, with a range for each column, in which every state is one number: its key."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.money import NARROW, highest_of, kind_for, lowest_of
from teladi_sim.adventure.states import Column, States
from teladi_sim.dice.rolls import Array

_NARROW_SPAN = 256
_SAMPLE = 16


class Range(NamedTuple):
    """A column's values are among `low`, `low + step` and so on to `high`."""

    low: int
    high: int
    step: int

    @staticmethod
    def of(values: Array, narrow: int = _NARROW_SPAN) -> "Range":
        """No common factor is sought in values that are `narrow`, or less, apart."""
        low, high = lowest_of(values), highest_of(values)
        if high - low <= narrow:
            return Range(low, high, int(high > low))
        # Credits often move by thousands. Guess the factor from a sample, and check the guess.
        above = np.subtract(values, low, dtype=np.int32 if max(high, -low) < NARROW else np.int64)
        step = math.gcd(high - low, *above[:: len(values) // _SAMPLE + 1].tolist())
        if step > 1 and np.count_nonzero(above // step * step != above):
            step = int(np.gcd.reduce(above))
        return Range(low, high, step)

    @property
    def size(self) -> int:
        return (self.high - self.low) // self.step + 1 if self.step else 1

    def union(self, other: "Range") -> "Range":
        step = math.gcd(self.step, other.step, self.low - other.low)
        return Range(min(self.low, other.low), max(self.high, other.high), step)

    def widened(self, other: "Range") -> "Range":
        """The union, with room to spare on any side where it grew."""
        low, high, step = self.union(other)
        spare = (high - low) // (2 * step) * step if step else 0
        return Range(low - spare * (low < self.low), high + spare * (high > self.high), step)


Box: TypeAlias = Mapping[Column, Range]
"""Its columns are the digits of a key, the highest first."""
ZERO = Range(0, 0, 0)


def box_of(states: States) -> Box:
    return {column: Range.of(values) for column, values in states.columns.items()}


def range_in(column: Column, values: Array) -> Range:
    """For a box that is to grow, in which the unit that money moves by matters however few."""
    return Range.of(values, 0) if column.kind == "account" else Range.of(values)


def joint(first: Box, second: Box, join: Callable[[Range, Range], Range] = Range.union) -> Box:
    return {c: join(first.get(c, ZERO), second.get(c, ZERO)) for c in {**first, **second}}


def size_of(ranges: Collection[Range]) -> int:
    return math.prod([(high - low) // step + 1 for low, high, step in ranges if step])


def keys_of(columns: Sequence[Array | None], ranges: Collection[Range], count: int) -> Array:
    """Each row as one number, below the `size_of` the ranges. A column of None is all zeros."""
    bits, kind = (32, np.int32) if size_of(ranges) < NARROW else (64, np.int64)
    key: Array | None = None
    offset, shift = 0, 1
    for values, (low, high, step) in zip(columns, ranges, strict=True):
        if step:
            size = (high - low) // step + 1
            offset, shift = offset * size + low // step, shift * size
            if values is not None:
                digits = values // kind_for(step)(step) if step > 1 else values
                if key is None:
                    key = digits.astype(kind)
                else:
                    key *= shift
                    np.add(key, digits, out=key, casting="unsafe")
                shift = 1
    if key is None:
        key = np.zeros(count, kind)
    elif shift > 1:
        key *= shift
    half = 1 << bits - 1
    key -= (offset + half) % (2 * half) - half  # both may have wrapped around, and alike
    return key


def keys_in(box: Box, states: States) -> Array:
    return keys_of(list(map(states.columns.get, box)), box.values(), len(states))


@dataclass(slots=True)
class Keyed:
    """A table of states in four bytes a row."""

    box: Box
    keys: Array

    @classmethod
    def whole(cls, box: Box) -> "Keyed":
        return cls(box, np.arange(size_of(box.values()), dtype=np.int32))

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def cells(self) -> int:
        """That it would have with its columns."""
        return len(self.keys) * len(self.box)

    def take(self, rows: Array | None) -> "Keyed":
        return self if rows is None else Keyed(self.box, self.keys.take(rows))

    def between(self, start: int, stop: int) -> "Keyed":
        return Keyed(self.box, self.keys[start:stop])

    def states(self) -> States:
        columns, keys = {}, self.keys
        for column, each in reversed(list(self.box.items())):
            higher = keys // each.size
            digits = np.subtract(keys, higher * each.size, dtype=kind_for(each.low, each.high))
            digits = digits * each.step if each.step > 1 else digits
            columns[column], keys = digits + each.low if each.low else digits, higher
        return States(columns)


Table: TypeAlias = States | Keyed


def in_columns(table: Table) -> States:
    return table if isinstance(table, States) else table.states()


def box_around(tables: Iterable[Table]) -> Box:
    boxes = ({c: range_in(c, v) for c, v in in_columns(one).columns.items()} for one in tables)
    return reduce(joint, boxes)
