"""Telling states apart: which rows of a table are equal, and which have been met before."""

from collections.abc import Iterator, Sequence

import numpy as np

from teladi_sim.adventure.boxes import (
    ZERO,
    Box,
    Keyed,
    Range,
    Table,
    box_of,
    in_columns,
    joint,
    keys_in,
    keys_of,
    size_of,
)
from teladi_sim.adventure.money import highest_of, lowest_of
from teladi_sim.adventure.states import States, joined
from teladi_sim.dice.rolls import Array

_SMALL_TABLE = 1 << 13  # a dense table of this size is always worth it
_SLOTS_A_ROW = 24  # and a larger one, up to this sparseness
_FEW_PLACES = 16
_SCRAMBLE = 0x5851F42D4C957F2D  # any large odd number


def distinct(columns: Sequence[Array]) -> tuple[Array, Array]:
    """One row of each kind, and for every row the place of its kind among those."""
    count = len(columns[0])
    if count == 1:
        return np.zeros(1, np.intp), np.zeros(1, np.int32)
    ranges = [Range.of(values) for values in columns]
    size = size_of(ranges)
    if size <= max(_SMALL_TABLE, _SLOTS_A_ROW * count):
        key = keys_of(columns, ranges, count).astype(np.intp, copy=False)
        table = np.full(size, -1, np.int32)
        table[key] = np.arange(count, dtype=np.int32)
        kinds = (table >= 0).nonzero()[0]
        rows = table.take(kinds).astype(np.intp)
        table[kinds] = np.arange(len(kinds), dtype=np.int32)
        return rows, table.take(key, mode="wrap")
    # A hash brings equal rows together, and only their values decide.
    key = columns[0].astype(np.int64, copy=False)
    for values in columns[1:]:
        key = key * _SCRAMBLE + values
    order = key.argsort()
    differs = np.zeros(count, bool)
    for values in columns:
        ordered = values.take(order)
        differs[1:] |= ordered[1:] != ordered[:-1]
    places = np.empty(count, np.int32)
    places[order] = differs.cumsum()
    differs[0] = True
    return order[differs], places


def distinct_among(tables: Sequence[Table]) -> tuple[Table, Array]:
    """Each state once, and for every row its place among those. Any keys are all of one box."""
    if keyed := [table for table in tables if isinstance(table, Keyed)]:
        keys, places = _distinct_keys(np.concatenate([table.keys for table in keyed]))
        return Keyed(keyed[0].box, keys), places
    states = joined(list(map(in_columns, tables)))
    rows, places = distinct(list(states.columns.values()))
    return states.take(rows), places


def _distinct_keys(keys: Array) -> tuple[Array, Array]:
    """As `distinct`, in half the time, as a key needs no row to stand for it."""
    low = lowest_of(keys)
    if (size := highest_of(keys) - low + 1) > max(_SMALL_TABLE, _SLOTS_A_ROW * len(keys)):
        rows, places = distinct([keys])
        return keys.take(rows), places
    slots, is_there = np.subtract(keys, low, dtype=np.intp), np.zeros(size, bool)
    is_there[slots] = True
    kinds, table = is_there.nonzero()[0], np.empty(size, np.int32)
    table[kinds] = np.arange(len(kinds), dtype=np.int32)
    return np.add(kinds, low, dtype=keys.dtype, casting="unsafe"), table.take(slots, mode="wrap")


def places_of(numbers: Array | Sequence[int], size: int) -> Array:
    """For each number below `size`, its place among these, or -1."""
    places = np.full(size, -1)
    places[numbers] = np.arange(len(numbers))
    return places


def groups(columns: Sequence[Array]) -> Iterator[tuple[int, Array | None]]:
    """One row of each kind, with all the rows of that kind. None stands for every row."""
    rows, places = distinct(columns)
    return zip(rows.tolist(), rows_by_place(places, len(rows)), strict=True)


def rows_by_place(places: Array | None, count: int) -> Sequence[Array | None]:
    """The rows that have each place below `count`."""
    if places is None or count == 1:
        return [None]
    if count <= _FEW_PLACES:
        return [(places == place).nonzero()[0] for place in range(count)]
    return np.split(places.argsort(kind="stable"), np.bincount(places).cumsum()[:-1])


def merged(states: States) -> States:
    """Equal rows as one, with their weights added."""
    assert states.weights is not None
    rows, places = distinct(list(states.columns.values()))
    weights = np.bincount(places, states.weights).astype(states.weights.dtype, copy=False)
    return states.take(rows, weights)


def compact(states: States) -> States:
    """The same table in as few bytes as hold it. `expanded` makes it fit for arithmetic again."""
    columns = {}
    for column, values in states.columns.items():
        bits = max(-lowest_of(values), highest_of(values)).bit_length()
        columns[column] = values.astype(_WIDTHS[bits // 8], copy=False)
    return States(columns)


_WIDTHS = (np.int8, np.int16, np.int32, np.int32, *[np.int64] * 4)


def expanded(states: States) -> States:
    return States({column: values.astype(np.int64) for column, values in states.columns.items()})


class Index:
    """Distinct states, each with a number above 0.

    It makes no table until it is asked about states that its own might overlap. In a countdown,
    that is never.
    """

    def __init__(self) -> None:
        self._entries: list[tuple[States, Array | range]] = []
        self._count = 0
        self._box: Box = {}
        self._room: Box = {}
        self._boxed = self._entered = 0  # how many of the entries are in the box, and the table
        self._built_for = 0
        self._keys: Array | None = None  # in order. None if the table has a slot for every key
        self._table: Array = np.zeros(0, np.int32)

    def add(self, states: States, numbers: Array | range) -> None:
        self._entries.append((states, numbers))
        self._count += len(numbers)

    def find(self, states: States) -> Array | None:
        """Each row's number, or 0 if it has none. None if the rows lie apart from all its own."""
        for entry, _ in self._entries[self._boxed :]:
            box = box_of(entry)
            self._box = joint(self._box, box) if self._boxed else box
            self._boxed += 1
        box = box_of(states)
        pairs = ((self._box.get(column, ZERO), theirs) for column, theirs in box.items())
        if not (self._entries and all(a.low <= b.high and b.low <= a.high for a, b in pairs)):
            return None
        needed = joint(self._box, box)
        outgrown = joint(self._room, needed) != self._room
        if outgrown or (self._keys is not None and self._count > 2 * self._built_for):
            self._clear(joint(self._room, needed, Range.widened) if self._room else needed)
        self._enter()
        return self._numbers(states)

    def get(self, states: States) -> Array:
        """As `find`, for an index that is complete and has been searched: it changes nothing."""
        inside = np.ones(len(states), bool)
        for column, (low, high, step) in self._room.items():
            values = states[column].astype(np.int64, copy=False)
            inside &= (values >= low) & (values <= high)
            if step > 1:
                inside &= (values - low) // step * step == values - low
        numbers, rows = np.zeros(len(states), np.int32), inside.nonzero()[0]
        numbers[rows] = self._numbers(states.take(rows))
        return numbers

    def _numbers(self, states: States) -> Array:
        keys = self._keys_of(states)
        if self._keys is None:
            return self._table.take(keys)
        order, places = keys.argsort(), np.empty(len(keys), np.intp)  # in order, they stay in cache
        places[order] = self._keys.searchsorted(keys.take(order)).clip(max=len(self._keys) - 1)
        return np.where(self._keys.take(places) == keys, self._table.take(places), 0)

    def _clear(self, room: Box) -> None:
        self._room, self._entered, self._built_for = room, 0, self._count
        size = size_of(room.values())
        dense = size <= max(8 * _SMALL_TABLE, _SLOTS_A_ROW * self._count)
        self._table = np.zeros(size if dense else 0, np.int32)
        self._keys = None if dense else self._keys_of(self._entries[0][0])[:0]

    def _enter(self) -> None:
        if entries := self._entries[self._entered :]:
            self._entered = len(self._entries)
            keys = self._keys_of(joined([states for states, _ in entries]))
            numbers = np.concatenate([_as_array(numbers) for _, numbers in entries])
            if self._keys is None:
                self._table[keys] = numbers
                return
            order = keys.argsort()
            places = self._keys.searchsorted(keys[order])
            self._keys = np.insert(self._keys, places, keys[order])
            self._table = np.insert(self._table, places, numbers[order])

    def _keys_of(self, states: States) -> Array:
        if size_of(self._room.values()) < 2**63:
            return keys_in(self._room, states).astype(np.int64, copy=False)
        columns = [states[column].astype(np.int64, copy=False) for column in self._room]
        return np.column_stack(columns).view(f"V{8 * len(columns)}").ravel()


def _as_array(numbers: Array | range) -> Array:
    return np.arange(numbers.start, numbers.stop) if isinstance(numbers, range) else numbers
