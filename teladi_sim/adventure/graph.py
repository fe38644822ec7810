"""Every state that play can reach, numbered, with where each move leads from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from teladi_sim.adventure.boxes import Table, in_columns
from teladi_sim.adventure.index import expanded
from teladi_sim.adventure.parts import Move
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import States
from teladi_sim.adventure.steps import Step, open_options
from teladi_sim.dice.rolls import Array

START = 1
"""The number of the first state. An outcome that cannot happen leads to 0, which is no state."""
LAYER = 1 << 16
"""The most states in a layer, so that a row's place takes two bytes."""


@dataclass(eq=False, slots=True)
class Edges:
    """One move, made from the states of a layer."""

    move: Move
    outcomes: Array
    """Those of its action that can happen."""
    odds: Array
    """By those outcomes, and by situation."""
    targets: Array
    """By those outcomes, and by row of the move."""

    @property
    def rows(self) -> Array | slice:
        return self.move.where

    def chances(self, among: Array | slice = slice(None)) -> Array:
        """In a shape that broadcasts to that of `targets[:, among]`."""
        situation = self.move.situation
        return self.odds if situation is None else self.odds.take(situation[among], axis=1)

    def mean(self, values: Array) -> Array:
        """For each row, the mean of the values of the states that it leads to."""
        ahead = values.take(self.targets, axis=0, mode="wrap")
        # Not a matrix product, which would wake the BLAS threads and leave them spinning.
        return ahead[0] if len(ahead) == 1 else np.einsum("or...,or->r...", ahead, self.chances())


@dataclass(eq=False)
class Layer:
    """States that were found together at one step, or that ended there."""

    step: Step
    span: slice
    """Their numbers."""
    kept: Table
    """Its states in few bytes, which are not fit for arithmetic."""
    ending: Ending | None = None
    edges: list[Edges] = field(default_factory=list)
    lowest: float = np.inf
    """The lowest number that they lead to, if any was known before."""

    def __len__(self) -> int:
        return self.span.stop - self.span.start

    def states(self, rows: Array | None = None) -> States:
        return expanded(in_columns(self.kept.take(rows)))

    @cached_property
    def open(self) -> Array:
        return open_options(self.step, [edges.move for edges in self.edges], len(self))

    @cached_property
    def plays(self) -> Array | bool:
        """Where an event starts here, and is neither passed over nor cut short."""
        stopped = [edges.rows for edges in self.edges if not self.step.plays(edges.move)]
        if len(stopped) in (0, len(self.edges)):
            return not stopped
        plays = np.ones(len(self), bool)
        for rows in stopped:
            plays[rows] = False
        return plays


class Block(NamedTuple):
    """Layers that lead only to one another, and to later blocks."""

    layers: list[Layer]
    most_rounds: int
    """That a run can make through it, as each is an event at least."""

    @property
    def loops(self) -> bool:
        """Whether any leads to itself or to one before it."""
        return self.most_rounds > 1

    @property
    def span(self) -> slice:
        return slice(self.layers[0].span.start, self.layers[-1].span.stop)


@dataclass(eq=False)
class Graph:
    plan: Plan
    counted: bool
    """Whether its states know how many events have been played."""
    layers: list[Layer] = field(default_factory=list)
    endings: list[Layer] = field(default_factory=list)
    size: int = START
    """One more than the highest number."""
    may_be_cut: bool = False
    """Whether `max_events`, which is not counted, might stop a run."""

    @cached_property
    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        lowest = np.inf
        for layer in reversed(self.layers):
            if layer.span.stop <= lowest:  # nothing after it leads back this far
                loops = layer.lowest < layer.span.stop
                blocks.append(Block([], layer.step.playing.max_events + 2 if loops else 1))
            blocks[-1].layers.append(layer)
            lowest = min(lowest, layer.lowest)
        return [Block(layers[::-1], rounds) for layers, rounds in reversed(blocks)]

    def locate(self, number: int) -> tuple[Layer, int]:
        """A state's layer, and its row there."""
        starts, layers = self._in_order
        layer = layers[starts.searchsorted(number, side="right") - 1]
        return layer, number - layer.span.start

    @cached_property
    def _in_order(self) -> tuple[Array, list[Layer]]:
        layers = sorted([*self.layers, *self.endings], key=lambda layer: layer.span.start)
        return np.array([layer.span.start for layer in layers]), layers
