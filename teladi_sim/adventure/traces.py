"""Runs simulated one by one on a solved adventure, keeping every step of each."""

from dataclasses import dataclass, fields

import numpy as np

from teladi_sim.adventure.graph import START, Edges, Graph, Layer
from teladi_sim.adventure.index import places_of
from teladi_sim.adventure.methods import drawn
from teladi_sim.adventure.sweeps import Picks
from teladi_sim.dice.rolls import Array
from teladi_sim.game.check import GRADES


@dataclass(frozen=True, eq=False)
class Trace:
    """A row for each step of each event that is played, by run and then in order."""

    run: Array
    step: Array
    """Its position in the plan."""
    event: Array
    """Its place among the plan's labels."""
    option: Array
    """-1 if nothing is decided."""
    rollers: Array
    """A bit for the seat of each member who rolls. A reroll, or keeping the roll, sets it too."""
    outcome: Array
    """Its name, as an object."""
    counts_as: Array
    """Of a check's outcome that stands: its place in `GRADES`. Otherwise -1."""
    worth: Array
    """Likewise, or NaN."""
    closes: Array
    """Whether the event is over."""
    before: Array
    after: Array
    """The chance to win."""
    won: Array
    """By run."""

    @property
    def roller(self) -> Array:
        """The seat, where one member rolls. Otherwise -1."""
        share, power = np.frexp(self.rollers)
        return np.where(share == 0.5, power - 1, -1)


def traced(
    graph: Graph, picks: Picks, wins: Array, won: Array, count: int, rng: np.random.Generator
) -> Trace:
    where = np.full(count, START)
    pieces: list[list[Array]] = []

    def runs_in(span: slice) -> Array:
        return ((where >= span.start) & (where < span.stop)).nonzero()[0]

    for block in graph.blocks:
        for _ in range(block.most_rounds):
            if not len(runs_in(block.span)):
                break
            for layer in block.layers:
                if len(runs := runs_in(layer.span)):
                    pieces += _advance(graph, layer, picks, wins, where, runs, rng)
    columns = [np.concatenate(column) for column in zip(*pieces, strict=True)]
    columns = columns or [np.zeros(0, int)] * (len(fields(Trace)) - 1)
    order = columns[0].argsort(kind="stable")
    return Trace(*(column.take(order) for column in columns), won.take(where))  # type: ignore[call-arg]


def _advance(
    graph: Graph,
    layer: Layer,
    picks: Picks,
    wins: Array,
    where: Array,
    runs: Array,
    rng: np.random.Generator,
) -> list[list[Array]]:
    """Move these runs on from a layer, and give the trace's rows for each move."""
    step, rows, pieces = layer.step, where.take(runs) - layer.span.start, []
    option = np.zeros(len(runs), int)
    if layer in picks:
        picked = picks[layer].take(rows, axis=1)
        option = (picked * (1 - rng.random(picked.shape))).argmax(axis=0)
    for edges in layer.edges:
        places = places_of(np.arange(len(layer))[edges.rows], len(layer))
        making = ((option == edges.move.option) & (places.take(rows) >= 0)).nonzero()[0]
        if not len(making):
            continue
        some, among = runs.take(making), places.take(rows.take(making))
        situation = None if edges.move.situation is None else edges.move.situation.take(among)
        drew = drawn(edges.odds.T, situation, len(some), rng)
        before, where[some] = wins.take(where.take(some)), edges.targets[drew, among]
        if step.plays(edges.move) or not (step.opens or step.begins):
            told = _told(graph, layer, edges, edges.outcomes.take(drew), situation)
            row = [some, *told, before, wins.take(where.take(some))]
            pieces.append(list(np.broadcast_arrays(*row)))
    return pieces


def _told(
    graph: Graph, layer: Layer, edges: Edges, outcome: Array, situation: Array | None
) -> list[Array | float]:
    """The columns of a trace from `step` to `closes`."""
    step, action, crew = layer.step, edges.move.action, graph.plan.crew
    seats = np.array([sum(1 << crew.index(name) for name in one.rollers) for one in action.odds])
    grades = np.array([GRADES.index(one.counts_as) for one in action.stands] or [-1], np.int8)
    worths = np.array([float(one.worth) for one in action.stands] or [np.nan])
    return [
        step.position,
        graph.plan.places[step.label],
        edges.move.option if step.decision else -1,
        seats.take(0 if situation is None else situation),
        np.array(action.outcomes, object).take(outcome),
        grades.take(outcome, mode="clip"),
        worths.take(outcome, mode="clip"),
        step.closes(edges.move),
    ]
