"""Finding an adventure's graph: forwards from the start, a step at a time, on whole tables."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from teladi_sim.adventure.boxes import Keyed, Table, in_columns
from teladi_sim.adventure.exploring.growth import Arrival, Growth, fanned, within
from teladi_sim.adventure.exploring.loop import Loop
from teladi_sim.adventure.exploring.page import Made
from teladi_sim.adventure.exploring.stretches import regrouped
from teladi_sim.adventure.graph import LAYER, Edges, Graph, Layer
from teladi_sim.adventure.index import distinct_among
from teladi_sim.adventure.parts import Move
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.rounding import rounded
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import PLAYED, States
from teladi_sim.adventure.steps import PASS, Queue, Step, Turn
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.chunks import reuse_memory

MAX_STATES = 20_000_000

_CELLS_AT_ONCE = 1 << 23
_ENDINGS_AT_ONCE = 1 << 18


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
        self.growth = Growth(self.graph, self.most_states, self.advance, self.any_odds)
        self._queue: Queue[Arrival] = Queue()
        self._ended: dict[tuple[Step, Ending, int], list[Arrival]] = defaultdict(list)
        """By the id of their box too, if they are keys."""
        self._rows_ended = 0
        self._loop = Loop(self.plan.steps[0], self.growth)

    def explore(self) -> Graph:
        reuse_memory()
        self._add_layers(self.plan.steps[0], (0, 0, 0), self.plan.start(), 0)
        for turn, arrivals in self._queue:
            step = self.plan.steps[turn[-1]]
            if step.loop_end != self._loop.end:
                self._loop = Loop(step, self.growth)
            if self.widest:
                arrivals = self._round(step, arrivals, self.widest)
            elif not self.counted and turn[1] > self._loop.rounds:
                waiting = chain(arrivals, self._queue.of_loop(step.loop_end))
                self._loop.begin_round(turn[1], (one.states for one in waiting))
            self._arrive(step, turn, arrivals)
            if self._rows_ended > _ENDINGS_AT_ONCE:
                self._number_endings()
        self._number_endings()
        del self._loop  # and its memory, before more is needed
        return self.graph if self.widest else regrouped(self.graph)

    def _arrive(self, step: Step, turn: Turn, arrivals: list[Arrival]) -> None:
        loop, first = self._loop, self.graph.size
        states, places = self._distinct(step, arrivals)
        # A state that comes back does so by a move back. Until one may have, others need no look.
        is_back = any(one.source.step.position >= step.position for one in arrivals)
        met = loop.find(step, states) if is_back or loop.repeats else None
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
        self._add_layers(step, turn, states, max(arrival.played for arrival in arrivals))

    def _distinct(self, step: Step | None, arrivals: list[Arrival]) -> tuple[Table, Array]:
        """Of those that come to a step, or else to an ending."""
        self.growth.cells_waiting -= sum([one.states.cells for one in arrivals])
        tables = [self._loop.as_kept(step, one.states) if step else one.states for one in arrivals]
        first, *others = arrivals
        # Where nothing has branched or met, few rows if any are equal. Two of a state do no harm.
        if not (others or self.widest) and (
            first.are_distinct or len(tables[0]) <= len(first.source)
        ):
            return tables[0], np.arange(len(tables[0]), dtype=np.int32)
        return distinct_among(tables)

    def _round(self, step: Step, arrivals: list[Arrival], widest: int) -> list[Arrival]:
        """If the states are too many, give them a layer that only rounds them."""
        if sum(len(arrival.states) for arrival in arrivals) <= widest:
            return arrivals
        states, places = self._distinct(step, arrivals)
        played = max(arrival.played for arrival in arrivals)
        if len(states) <= widest:
            self.growth.cells_waiting += sum(one.states.cells for one in arrivals)
            return arrivals
        self._number(arrivals, places + self.graph.size)
        corners, chances = rounded(in_columns(states), widest)
        targets, slots = np.zeros(chances.shape, np.int32), chances.ravel().nonzero()[0]
        move = Move(PASS, situation=np.arange(len(states)))
        layer = self.growth.layer(step.rounding, states)
        layer.edges.append(Edges(move, np.arange(len(chances)), chances, targets))
        self.growth.edges += 3 * targets.size
        self.growth.cells_waiting += len(slots) * len(corners.columns)
        return [Arrival(corners.take(slots), targets.reshape(-1), slots, layer, played)]

    @staticmethod
    def _number(arrivals: list[Arrival], numbers: Array, *, lowest: bool = False) -> None:
        done = 0
        for states, targets, slots, source, _, _ in arrivals:
            targets[slots] = theirs = numbers[done : (done := done + len(states))]
            if lowest:
                source.lowest = min(source.lowest, int(theirs.min()))

    def _number_endings(self) -> None:
        for (step, ending, _), arrivals in self._ended.items():
            states, places = self._distinct(None, arrivals)
            self._number(arrivals, places + self.graph.size)
            self.growth.layer(step, states, ending)
        self._ended.clear()
        self._rows_ended = 0

    def _add_layers(self, step: Step, turn: Turn, states: Table, played: int) -> None:
        for some in _pieces(states):
            layer = self.growth.layer(step, some)
            if step.in_loop and not self.counted:
                self._loop.remember(layer)
            if moves := self._loop.look_up(step, some):
                layer.edges = [self._follow_made(layer, turn, made, played) for made in moves]
            else:
                self._work_out(layer, turn, in_columns(some), played)

    def _follow_made(self, layer: Layer, turn: Turn, made: Made, played: int) -> Edges:
        entry, move, ways = made
        targets, played = self.growth.edges_for(layer, move, entry.outcomes, played)
        flat = targets.reshape(-1)
        for way, states, slots in ways:
            self._send(way, turn, Arrival(states, flat, slots, layer, played, move.action.notes))
        return Edges(move.small(), entry.outcomes, entry.odds, targets)

    def _work_out(self, layer: Layer, turn: Turn, states: States, played: int) -> None:
        step = layer.step
        if step.begins and self.counted:
            states[PLAYED] = 0
        elif step.opens and not self.counted and turn[1] >= step.playing.max_events:
            states[PLAYED] = turn[1]  # each round of a loop is an event at least
            self.graph.may_be_cut = True
        for move in step.moves(states):
            layer.edges.append(self._follow(layer, turn, states, move, played))

    def _follow(self, layer: Layer, turn: Turn, states: States, move: Move, played: int) -> Edges:
        step = layer.step
        outcomes, odds = self.growth.followed(step, move)
        states = states.take(move.rows)
        targets, played = self.growth.edges_for(layer, move, outcomes, played)
        at_once = max(_CELLS_AT_ONCE // states.cells, 1)
        for first in range(0, len(outcomes), at_once):
            if first:
                self.growth.require_room()
            some = slice(first, first + at_once)
            after, outcome, slots = fanned(states, move.situation, outcomes[some], odds[some])
            flat = targets[some].reshape(-1)
            for way, rows in step.follow(after, move, outcome):
                arrived = after if rows is None else after.take(rows)
                places, notes = within(slots, rows), move.action.notes
                self._send(way, turn, Arrival(arrived, flat, places, layer, played, notes))
        return Edges(move.small(), outcomes, odds, targets)

    def _send(self, way: int, turn: Turn, arrival: Arrival) -> None:
        states = arrival.states
        if way < 0:
            if isinstance(states, States):  # keys keep these, and so have a few more endings
                states.drop("count", "memory", "used", "goods")
            form = id(states.box) if isinstance(states, Keyed) else 0
            self._ended[self.plan.steps[turn[-1]], Ending(way), form].append(arrival)
            self._rows_ended += len(states)
        elif isinstance(states, Keyed) and way <= self._loop.end:
            self._queue.put(self.plan.steps[way].turn_after(turn), arrival)
        else:
            step, states = self.plan.steps[way], in_columns(states)
            step.forget(states)
            self._queue.put(self._turn(step, turn, states), arrival._replace(states=states))
        self.growth.cells_waiting += states.cells

    def _turn(self, step: Step, turn: Turn, states: States) -> Turn:
        """Counted states go by time, so that each is met only once."""
        if not self.counted:
            return step.turn_after(turn)
        if step.begins:
            states.drop("count")
            return step.playing.number, -1, step.position
        time = int(states[PLAYED][0]) if PLAYED in states.columns else step.playing.max_events + 1
        return step.playing.number, time, step.position


def _pieces(states: Table) -> list[Table]:
    if len(states) <= LAYER:
        return [states]
    return [states.between(first, first + LAYER) for first in range(0, len(states), LAYER)]
