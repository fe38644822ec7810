"""Finding an adventure's graph: forwards from the start, a step at a time, on whole tables."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from teladi_sim.adventure.graph import LAYER, Edges, Graph, Layer
from teladi_sim.adventure.index import Index, compact, distinct
from teladi_sim.adventure.loops import regrouped
from teladi_sim.adventure.parts import ANY_CREW, Move
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.rounding import rounded
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import PLAYED, States, TooManyStatesError, joined
from teladi_sim.adventure.steps import PASS, Queue, Step, Turn
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.chunks import reuse_memory

MAX_STATES = 20_000_000

_EDGES_A_STATE = 6  # with more on average, edges and not states are what fills memory
_CELLS_A_STATE = 2  # likewise, for the columns of the rows that wait their turn
_CELLS_KEPT_A_STATE = 10  # and for the columns of the states that have numbers
_STATES_A_LAYER = 100  # what a layer costs, however small
_CELLS_AT_ONCE = 1 << 23
_ENDINGS_AT_ONCE = 1 << 18


class _Arrival(NamedTuple):
    """States that some edges lead to, until they have numbers."""

    states: States
    targets: Array
    slots: Array | slice
    source: Layer
    played: int
    """None of their runs has had more events in this playing, unless a state came back."""


@dataclass(eq=False)
class Explorer:
    """`max_events` is either `counted`, or left to the solver to rule out.

    With `widest`, a step that has more states than that at once has them rounded to fewer.
    With `any_odds`, outcomes that this crew cannot roll are followed too, and odds mean nothing.
    """

    plan: Plan
    counted: bool = False
    most_states: float = MAX_STATES
    widest: int | None = None
    advance: Callable[[int], None] = lambda _: None
    any_odds: bool = False

    def __post_init__(self) -> None:
        self.graph = Graph(self.plan, self.counted)
        self.passed_limit = self._repeats = False
        self._queue: Queue[_Arrival] = Queue()
        self._ended: dict[tuple[Step, Ending], list[_Arrival]] = defaultdict(list)
        self._known: dict[Step, Index] = defaultdict(Index)
        self._edges = self._cells = self._cells_kept = self._rows_ended = 0

    def explore(self) -> Graph:
        reuse_memory()
        self._add_layers(self.plan.steps[0], (0, 0, 0), self.plan.start(), 0)
        loop = 0
        for turn, arrivals in self._queue:
            step = self.plan.steps[turn[-1]]
            if step.loop_end != loop:
                self._known.clear()
                loop, self._repeats = step.loop_end, False
            self._arrive(
                step, turn, self._round(step, arrivals, self.widest) if self.widest else arrivals
            )
            if self._rows_ended > _ENDINGS_AT_ONCE:
                self._number_endings()
        self._number_endings()
        self._known.clear()
        return self.graph if self.widest else regrouped(self.graph)

    def _arrive(self, step: Step, turn: Turn, arrivals: list[_Arrival]) -> None:
        states, places = self._distinct(arrivals)
        first, known = self.graph.size, self._known[step]
        # A state that comes back does so by a move back. Until one may have, others need no look.
        is_back = any(one.source.step.position >= step.position for one in arrivals)
        met = known.find(states) if is_back or self._repeats else None
        self._repeats |= met is not None
        if met is None or not met.any():
            self._number(arrivals, places + first)
        else:
            fresh = (met == 0).nonzero()[0]
            met[fresh] = np.arange(first, first + len(fresh))
            self._number(arrivals, met.take(places), lowest=True)
            self.graph.may_be_cut = True
            if not len(fresh):
                return
            states = states.take(fresh)
        played = max(arrival.played for arrival in arrivals)
        layers = self._add_layers(step, turn, states, played)
        if step.in_loop and not self.counted:
            for layer in layers:
                known.add(layer.table, range(layer.span.start, layer.span.stop))

    def _distinct(self, arrivals: list[_Arrival]) -> tuple[States, Array]:
        self._cells -= sum(one.states.cells for one in arrivals)
        states = joined([arrival.states for arrival in arrivals])
        if len(arrivals) == 1 and len(states) <= len(arrivals[0].source) and not self.widest:
            # Nothing has branched or met. Few rows if any are equal, and two of a state do no harm.
            return states, np.arange(len(states), dtype=np.int32)
        rows, places = distinct(list(states.columns.values()))
        return states.take(rows), places

    def _round(self, step: Step, arrivals: list[_Arrival], widest: int) -> list[_Arrival]:
        """If the states are too many, give them a layer that only rounds them."""
        if sum(len(arrival.states) for arrival in arrivals) <= widest:
            return arrivals
        states, places = self._distinct(arrivals)
        played = max(arrival.played for arrival in arrivals)
        if len(states) <= widest:
            self._cells += sum(one.states.cells for one in arrivals)
            return arrivals
        self._number(arrivals, places + self.graph.size)
        corners, chances = rounded(states, widest)
        targets, slots = np.zeros(chances.shape, np.int32), chances.ravel().nonzero()[0]
        move = Move(PASS, situation=np.arange(len(states)))
        layer = Layer(step.rounding, self._claim(states), compact(states))
        layer.edges.append(Edges(move, np.arange(len(chances)), chances, targets))
        self.graph.layers.append(layer)
        self._edges += 3 * targets.size
        self._cells += len(slots) * len(corners.columns)
        return [_Arrival(corners.take(slots), targets.reshape(-1), slots, layer, played)]

    @staticmethod
    def _number(arrivals: list[_Arrival], numbers: Array, *, lowest: bool = False) -> None:
        done = 0
        for states, targets, slots, source, _ in arrivals:
            targets[slots] = theirs = numbers[done : (done := done + len(states))]
            if lowest:
                source.lowest = min(source.lowest, int(theirs.min()))

    def _number_endings(self) -> None:
        for (step, ending), arrivals in self._ended.items():
            states, places = self._distinct(arrivals)
            self._number(arrivals, places + self.graph.size)
            span = self._claim(states)
            self.graph.endings.append(Layer(step, span, compact(states), ending))
        self._ended.clear()
        self._rows_ended = 0

    def _claim(self, states: States) -> slice:
        """The next numbers, for these states."""
        graph, count = self.graph, len(states)
        graph.size += count
        self._cells_kept += states.cells
        self._require_room()
        self.advance(count)
        return slice(graph.size - count, graph.size)

    def _require_room(self) -> None:
        states = self.graph.size + _STATES_A_LAYER * len(self.graph.layers)
        edges, kept = self._edges / _EDGES_A_STATE, self._cells_kept / _CELLS_KEPT_A_STATE
        load = max(states, edges, kept, self._cells / _CELLS_A_STATE)
        if load > self.most_states:
            raise TooManyStatesError

    def _add_layers(self, step: Step, turn: Turn, states: States, played: int) -> list[Layer]:
        layers = []
        for some in _pieces(states):
            layer = Layer(step, self._claim(some), compact(some))
            layers.append(layer)
            self.graph.layers.append(layer)
            if step.begins and self.counted:
                some[PLAYED] = 0
            elif step.opens and not self.counted and turn[1] >= step.playing.max_events:
                some[PLAYED] = turn[1]  # each round of a loop is an event at least
                self.graph.may_be_cut = True
            for move in step.moves(some):
                layer.edges.append(self._follow(layer, turn, some, move, played))
        return layers

    def _follow(self, layer: Layer, turn: Turn, states: States, move: Move, played: int) -> Edges:
        step, (outcomes, odds) = layer.step, move.action.possible
        if self.any_odds and step.part.layout != ANY_CREW:
            odds = np.ones_like(move.action.chances.T)
            outcomes = np.arange(len(odds))
        states = states.take(move.rows)
        self._edges += len(outcomes) * len(states)
        self._require_room()
        targets = np.zeros((len(outcomes), len(states)), np.int32)
        played = 0 if step.begins else played + step.plays(move)
        if played > step.playing.max_events and not self.counted:
            self.passed_limit = self.graph.may_be_cut = True
        at_once = max(_CELLS_AT_ONCE // states.cells, 1)
        for first in range(0, len(outcomes), at_once):
            if first:
                self._require_room()
            some = slice(first, first + at_once)
            after, outcome, slots = _fanned(states, move.situation, outcomes[some], odds[some])
            flat = targets[some].reshape(-1)
            for way, rows in step.follow(after, move, outcome):
                arrived = after if rows is None else after.take(rows)
                self._send(way, turn, _Arrival(arrived, flat, _within(slots, rows), layer, played))
        return Edges(_small(move), outcomes, odds, targets)

    def _send(self, way: int, turn: Turn, arrival: _Arrival) -> None:
        states = arrival.states
        if way < 0:
            states.drop("count", "memory", "used", "goods")
            self._ended[self.plan.steps[turn[-1]], Ending(way)].append(arrival)
            self._rows_ended += len(states)
        else:
            step = self.plan.steps[way]
            step.forget(states)
            self._queue.put(self._turn(step, turn, states), arrival)
        self._cells += states.cells

    def _turn(self, step: Step, turn: Turn, states: States) -> Turn:
        """Counted states go by time, so that each is met only once."""
        if not self.counted:
            return step.turn_after(turn)
        if step.begins:
            states.drop("count")
            return step.playing.number, -1, step.position
        time = int(states[PLAYED][0]) if PLAYED in states.columns else step.playing.max_events + 1
        return step.playing.number, time, step.position


def _pieces(states: States) -> list[States]:
    if len(states) <= LAYER:
        return [states]
    return [states.between(first, first + LAYER) for first in range(0, len(states), LAYER)]


def _small(move: Move) -> Move:
    """In fewer bytes, to keep."""
    rows, situation = move.rows, move.situation
    return Move(
        move.action,
        None if rows is None else rows.astype(np.uint16),
        None if situation is None else situation.astype(np.min_scalar_type(len(move.action.odds))),
        move.option,
    )


def _fanned(
    states: States, situation: Array | None, outcomes: Array, odds: Array
) -> tuple[States, Array, Array | None]:
    """A row for each outcome that each state can have, with its place among all such pairs."""
    outcome = outcomes.repeat(len(states))
    if situation is None or odds.all():
        return states.repeated(len(outcomes)), outcome, None
    slots = (odds > 0).take(situation, axis=1).ravel().nonzero()[0]
    outcome, rows = outcome.take(slots), slots - slots // len(states) * len(states)
    return states.take(rows), outcome, slots


def _within(slots: Array | None, rows: Array | None) -> Array | slice:
    if rows is None:
        return slice(None) if slots is None else slots
    return rows if slots is None else slots.take(rows)
