"""A table of runs at one point of an adventure: a row for each state, with its weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from teladi_sim.adventure.money import MAX_CREDITS
from teladi_sim.dice.rolls import Array

_SCRAMBLE = 0x5851F42D4C957F2D  # any large odd number


class Column(NamedTuple):
    """One thing that a run carries from event to event."""

    kind: Literal["credits", "paid", "traded", "cargo", "repair", "played", "too rich"]
    owner: str = ""
    """A crew member, or else the company."""
    name: str = ""


CREDITS = Column("credits")
PAID = Column("paid")
"""What payouts have brought each member. They share evenly, so one column serves them all."""
PLAYED = Column("played")
TOO_RICH = Column("too rich")


@dataclass
class Runs:
    columns: dict[Column, Array]
    """One that is absent is all zeros. Arrays are replaced, never changed in place."""
    weights: Array | None
    """Each row's chance, or its number of runs. None when every row is one run."""
    most_rolls: int = 0
    """No run here has made more rolls than this."""

    def __len__(self) -> int:
        return len(self.columns[CREDITS])

    def __getitem__(self, column: Column) -> Array:
        values = self.columns.get(column)
        return np.zeros(len(self), np.int64) if values is None else values

    @property
    def total(self) -> float:
        return len(self) if self.weights is None else float(self.weights.sum())

    def earnings(self, member: str) -> Array:
        return self[PAID] + self[Column("traded", member)]

    def add(self, column: Column, amounts: Array) -> None:
        """A row that would pass `MAX_CREDITS` is held there, and marked as `TOO_RICH`."""
        values = self.columns[column] + amounts if column in self.columns else amounts
        if values.max() > MAX_CREDITS:
            self.columns[TOO_RICH] = self[TOO_RICH] | (values > MAX_CREDITS)
            values = np.minimum(values, MAX_CREDITS)
        self.columns[column] = values

    def take(self, rows: Array, weights: Array | None = None) -> "Runs":
        """These rows, with their own weights unless others are given."""
        if weights is None and self.weights is not None:
            weights = self.weights.take(rows)
        columns = {column: values.take(rows) for column, values in self.columns.items()}
        return Runs(columns, weights, self.most_rolls)

    def merged(self) -> "Runs":
        """Equal rows as one. A hash brings them together, and only their values decide."""
        assert self.weights is not None
        first, *others = self.columns.values()
        key = first
        for values in others:
            key = key * _SCRAMBLE + values
        order = key.argsort()
        differs = np.zeros(len(self), bool)
        differs[0] = True
        for values in self.columns.values():
            ordered = values.take(order)
            differs[1:] |= ordered[1:] != ordered[:-1]
        starts = differs.nonzero()[0]
        return self.take(order.take(starts), np.add.reduceat(self.weights.take(order), starts))

    def one_a_row(self) -> "Runs":
        if self.weights is None:
            return self
        columns = {column: values.repeat(self.weights) for column, values in self.columns.items()}
        return Runs(columns, None, self.most_rolls)


def joined(tables: Sequence[Runs]) -> Runs:
    """One table. Once any part has a row for each run, so has the whole."""
    if len(tables) == 1:
        return tables[0]
    weights = [table.weights for table in tables if table.weights is not None]
    if len(weights) < len(tables):
        tables, weights = [table.one_a_row() for table in tables], []
    columns = dict.fromkeys(column for table in tables for column in table.columns)
    return Runs(
        {column: np.concatenate([table[column] for table in tables]) for column in columns},
        np.concatenate(weights) if weights else None,
        max(table.most_rolls for table in tables),
    )
