"""A table of states: a row for each, and a column for each thing that a run carries along."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from teladi_sim.adventure.money import MAX_CREDITS, NARROW, highest_of
from teladi_sim.dice.rolls import Array


class TooManyStatesError(Exception):
    """The exact answer is out of reach."""


class Column(NamedTuple):
    """One thing that a run carries from step to step.

    A `memory` or a count of what was `used` is dropped once no event to come can read it. What is
    kept `during` an event is dropped when that is over.
    """

    kind: Literal[
        "account", "goods", "resource", "set aside", "memory", "used", "during", "count", "flag"
    ]
    name: str
    owner: str = ""
    """A crew member, or else the company."""


CREDITS = Column("account", "credits")
PAID = Column("account", "paid")
"""What the company has paid each member. They share evenly, so one column serves them all."""
PLAYED = Column("count", "played")
"""Events in this playing. It is absent wherever `max_events` cannot matter."""
TOO_RICH = Column("flag", "too rich")


def own_account(member: str) -> Column:
    """What a member has gained on their own."""
    return Column("account", "own", member)


@dataclass(slots=True)
class States:
    columns: dict[Column, Array]
    """One that is absent is all zeros. Arrays are replaced, never changed in place."""
    weights: Array | None = None
    """Each row's chance, or its number of runs. None when every row counts once."""
    most_rolls: int = 0
    """No run here has made more rolls than this."""

    def __len__(self) -> int:
        return len(self.columns[CREDITS])

    def __getitem__(self, column: Column) -> Array:
        values = self.columns.get(column)
        return np.zeros(len(self), np.int32) if values is None else values

    def __setitem__(self, column: Column, values: Array | int) -> None:
        if not isinstance(values, np.ndarray):
            values = np.full(len(self), values, np.int32)
        self.columns[column] = values

    @property
    def cells(self) -> int:
        return len(self.columns[CREDITS]) * len(self.columns)

    @property
    def total(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    def earnings(self, member: str) -> Array:
        return np.add(self[PAID], self[own_account(member)], dtype=np.int64)

    def add(self, column: Column, amounts: Array) -> None:
        self.hold(column, self.columns[column] + amounts if column in self.columns else amounts)

    def hold(self, column: Column, values: Array) -> None:
        """A row that would pass `MAX_CREDITS` is held there, and marked as `TOO_RICH`."""
        highest = highest_of(values)
        if highest > NARROW:
            values = values.astype(np.int64, copy=False)
        if highest > MAX_CREDITS:
            self.columns[TOO_RICH] = self[TOO_RICH] | (values > MAX_CREDITS)
            values = np.minimum(values, MAX_CREDITS)
        self.columns[column] = values

    def drop(self, *kinds: str) -> None:
        for column in [column for column in self.columns if column.kind in kinds]:
            del self.columns[column]

    def take(self, rows: Array | None, weights: Array | None = None) -> "States":
        """These rows (None: all), with their own weights unless others are given."""
        if rows is None:
            return States(dict(self.columns), self.weights, self.most_rolls)
        if weights is None and self.weights is not None:
            weights = self.weights.take(rows)
        # No row is out of range, and "wrap" is the quickest mode.
        columns = {c: values.take(rows, None, None, "wrap") for c, values in self.columns.items()}
        return States(columns, weights, self.most_rolls)

    def repeated(self, times: int) -> "States":
        """The whole table, so many times over."""
        if times == 1:
            return self.take(None)
        return States({c: np.concatenate([values] * times) for c, values in self.columns.items()})

    def between(self, start: int, stop: int) -> "States":
        return States({column: values[start:stop] for column, values in self.columns.items()})

    def one_a_row(self) -> "States":
        if self.weights is None:
            return self
        columns = {column: values.repeat(self.weights) for column, values in self.columns.items()}
        return States(columns, None, self.most_rolls)


def joined(tables: Sequence[States]) -> States:
    """One table. Once any part has a row for each run, so has the whole."""
    if len(tables) == 1:
        return tables[0]
    weights = [table.weights for table in tables if table.weights is not None]
    if len(weights) < len(tables):
        tables, weights = [table.one_a_row() for table in tables], []
    columns = dict.fromkeys(column for table in tables for column in table.columns)
    return States(
        {column: np.concatenate([table[column] for table in tables]) for column in columns},
        np.concatenate(weights) if weights else None,
        max(table.most_rolls for table in tables),
    )
