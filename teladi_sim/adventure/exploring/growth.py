"""A graph while it is being found: numbering its states, within the limit on memory."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from teladi_sim.adventure.boxes import Table
from teladi_sim.adventure.graph import Graph, Layer
from teladi_sim.adventure.index import compact
from teladi_sim.adventure.parts import ANY_CREW, Move
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import States, TooManyStatesError
from teladi_sim.adventure.steps import Step
from teladi_sim.dice.rolls import Array

_EDGES_A_STATE = 6  # with more on average, edges and not states are what fills memory
_CELLS_A_STATE = 2  # likewise, for the columns of the rows that wait their turn
_CELLS_KEPT_A_STATE = 10  # and for the columns of the states that have numbers
_STATES_A_LAYER = 100  # what a layer costs, however small


class Arrival(NamedTuple):
    """States that some edges lead to, until they have numbers."""

    states: Table
    targets: Array
    slots: Array | slice
    source: Layer
    played: int
    """None of their runs has had more events in this playing, unless a state came back."""
    are_distinct: bool = False


@dataclass(eq=False)
class Growth:
    graph: Graph
    most_states: float
    advance: Callable[[int], None]
    any_odds: bool
    edges: int = 0
    cells_waiting: int = 0
    passed_limit: bool = False
    """Whether it has gone on past `max_events`."""
    _cells_kept: int = 0

    def layer(self, step: Step, kept: Table, ending: Ending | None = None) -> Layer:
        """Give these states the next numbers."""
        graph, count = self.graph, len(kept)
        graph.size += count
        self._cells_kept += kept.cells
        self.require_room()
        self.advance(count)
        kept = compact(kept) if isinstance(kept, States) else kept
        layer = Layer(step, slice(graph.size - count, graph.size), kept, ending)
        (graph.layers if ending is None else graph.endings).append(layer)
        return layer

    def require_room(self) -> None:
        states = self.graph.size + _STATES_A_LAYER * len(self.graph.layers)
        edges, kept = self.edges / _EDGES_A_STATE, self._cells_kept / _CELLS_KEPT_A_STATE
        if max(states, edges, kept, self.cells_waiting / _CELLS_A_STATE) > self.most_states:
            raise TooManyStatesError

    def edges_for(
        self, layer: Layer, move: Move, outcomes: Array, played: int
    ) -> tuple[Array, int]:
        """Room for a move's targets, and how many events its runs have then had."""
        step, count = layer.step, len(layer if move.rows is None else move.rows)
        self.edges += len(outcomes) * count
        self.require_room()
        played = 0 if step.begins else played + step.plays(move)
        if played > step.playing.max_events and not self.graph.counted:
            self.passed_limit = self.graph.may_be_cut = True
        return np.zeros((len(outcomes), count), np.int32), played

    def followed(self, step: Step, move: Move) -> tuple[Array, Array]:
        """The outcomes that get edges, and their chances by outcome and situation."""
        if not self.any_odds or step.part.layout == ANY_CREW:
            return move.action.possible
        odds = np.ones_like(move.action.chances.T)
        return np.arange(len(odds)), odds


def fanned(
    states: States, situation: Array | None, outcomes: Array, odds: Array
) -> tuple[States, Array, Array | None]:
    """A row for each outcome that each state can have, with its place among all such pairs."""
    outcome = outcomes.repeat(len(states))
    if situation is None or odds.all():
        return states.repeated(len(outcomes)), outcome, None
    slots = (odds > 0).take(situation, axis=1).ravel().nonzero()[0]
    outcome, rows = outcome.take(slots), slots - slots // len(states) * len(states)
    return states.take(rows), outcome, slots


def within(slots: Array | None, rows: Array | None) -> Array | slice:
    if rows is None:
        return slice(None) if slots is None else slots
    return rows if slots is None else slots.take(rows)
