"""Hundreds of versions of an adventure, each with one event changed, solved on one graph.

Each such event begins with a choice among its versions, and the crew is held to one of them.

Where the crew decides nothing else, runs come to the event as they did before, and fare as they did
once it is behind them for good, so only the states between its first visit and its last are solved
again. A crew that decides may do so differently from the start, so then whole solves go abreast.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.cutoff import is_never_cut
from teladi_sim.adventure.decisions import Decision, Restriction
from teladi_sim.adventure.exploring.explorer import MAX_STATES
from teladi_sim.adventure.graph import START, Block, Graph, Layer
from teladi_sim.adventure.methods import MAX_WORK
from teladi_sim.adventure.parts import Apply, Move, Part
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import PolicyName
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution, is_won
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.states import CREDITS, Column, States, TooManyStatesError
from teladi_sim.adventure.sweeps import at_endings, backwards, expected
from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import InputError

_Version: TypeAlias = tuple[str, int]
"""An event, and the plan that it is taken from."""
_Measure: TypeAlias = Callable[[Layer], Array | float]

_CHOSEN = Column("during", "version")


class Shifted(NamedTuple):
    means: dict[str, Array]
    """Of `won`, `profit` and `goal`: for the first plan, and then for it with each event in turn
    taken from each of the other plans in turn."""
    may_be_unfinished: bool


def one_at_a_time(
    plans: Sequence[Plan], labels: Sequence[str], policy: PolicyName, progress: bool | None
) -> Shifted | None:
    """None if the exact answer is out of this method's reach."""
    versions = [("", 0), *((label, n) for label in labels for n in range(1, len(plans)))]
    plan, measures = _with_choices(plans, set(labels)), _measures(plans[0])
    try:
        solver = Solver(plan, progress, MAX_STATES if plans[0].is_solved else MAX_WORK)
        if plans[0].has_decisions or not (rows := _by_changes(solver, versions, measures.values())):
            rows = _abreast(solver, versions, measures.values(), policy)
    except (TooManyStatesError, InputError):  # perhaps only where several changes would lead
        return None
    means = dict(zip(measures, np.transpose(rows), strict=True))
    means = {"won": means["won"], "profit": np.zeros(len(rows))} | means
    shifted = Shifted(means, bool(solver.endings & {Ending.OUT_OF_EVENTS, Ending.TOO_RICH}))
    return shifted if all(one.odds_are_exact for one in (plan, *plans)) else None


def _measures(plan: Plan) -> dict[str, _Measure]:
    def profit(end: Layer) -> Array:
        states = end.states()
        return sum(map(states.earnings, plan.crew), states[CREDITS] - plan.credits)

    def goal(end: Layer) -> Array:
        return plan.goal_of(end.states(), is_won(end))

    measures: dict[str, _Measure] = {"won": is_won}
    measures |= {"profit": profit} if plan.has_money else {}
    return measures if plan.plays_to_win else measures | {"goal": goal}


def _with_choices(plans: Sequence[Plan], labels: Collection[str]) -> Plan:
    steps = list(plans[0].steps)
    for step in (step for step in plans[0].steps if step.label in labels):
        parts = [plan.steps[step.position].part for plan in plans]
        steps[step.position] = replace(step, part=(_Choosing if step.opens else _Chosen)(parts))
    return replace(plans[0], steps=steps)


class _Choosing(Part):
    """An event's first part in several plans: the options of the first, then the second's."""

    decision = "choice"

    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts, self.memories = parts, parts[0].memories
        self.options = [option for part in parts for option in part.options or [""]]

    def moves(self, states: States) -> Iterator[Move]:
        for plan, part in enumerate(self.parts):
            first = plan * len(self.options) // len(self.parts)
            for move in part.moves(states):
                noted = replace(move.action, apply=partial(_noted, plan, move.action.apply))
                yield move._replace(action=noted, option=first + move.option)


class _Chosen(Part):
    """A later part in several plans. Each row plays that of the plan which was chosen."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts, usual = parts, parts[0]
        self.decision, self.options, self.memories = usual.decision, usual.options, usual.memories

    def moves(self, states: States) -> Iterator[Move]:
        for plan, part in enumerate(self._parts):
            if len(rows := (states[_CHOSEN] == plan).nonzero()[0]):
                yield from (move.among(rows) for move in part.moves(states.take(rows)))


def _noted(plan: int, apply: Apply | None, states: States, outcome: Array) -> None:
    states[_CHOSEN] = plan
    if apply:
        apply(states, outcome)


def _held_to(plan: int, decision: Decision) -> Array | None:
    if not isinstance(part := decision.step.part, _Choosing):
        return None
    return (np.arange(len(part.options)) * len(part.parts) // len(part.options) == plan)[:, None]


def _abreast(
    solver: Solver, versions: Sequence[_Version], measures: Iterable[_Measure], policy: PolicyName
) -> list[Sequence[float]]:
    def read(solution: Solution) -> Array:
        means = (solution.wins if one is is_won else solution.means(one) for one in measures)
        return np.column_stack([some[START] for some in means])

    held = [Restriction(label, partial(_held_to, plan)) for label, plan in versions]
    return solver.solve_each(held, read, policy, partial(_held_to, 0))


def _by_changes(
    solver: Solver, versions: Sequence[_Version], measures: Iterable[_Measure]
) -> list[Sequence[float]]:
    """A row for each version, or none at all if this cannot be trusted to be exact."""
    solution = solver.solve("first")
    graph = solution.graph
    if graph.may_be_cut and not graph.counted and not is_never_cut(graph, None):
        return []
    stretches, columns = _stretches(graph), []
    for measure in measures:
        lowest = at_endings(graph, measure).min()  # sweeps work upwards from 0
        values = solution.means(measure) - lowest
        changes = [_change(solution, values, stretches[one[0]], *one) for one in versions]
        columns.append(np.add(changes, values[START] + lowest))
    return list(zip(*columns, strict=True))


def _stretches(graph: Graph) -> Mapping[str, list[Block]]:
    """For each event, the part of the graph from its first visit to its last."""
    places = defaultdict(list)
    for place, block in enumerate(graph.blocks):
        for layer in block.layers:
            if layer.step.decision:
                places[layer.step.label].append(place)
    return defaultdict(
        list, {e: graph.blocks[some[0] : some[-1] + 1] for e, some in places.items()}
    )


def _change(
    solution: Solution, values: Array, stretch: list[Block], label: str, plan: int
) -> float:
    """It is the sum, over the old visits to the event, of what the new version adds to each."""
    layers = [layer for block in stretch for layer in block.layers]
    picks = {layer: solution.picks[layer] for layer in layers if layer.step.decision}
    own = [layer for layer in picks if layer.step.label == label]
    for layer in own:
        picks[layer] = np.where(layer.open[plan], plan, 0) == np.arange(len(layer.open))[:, None]
    before = [values[layer.span].copy() for layer in layers]
    for layer in layers:
        values[layer.span] = 0
    backwards(stretch, values, lambda layer: expected(layer, values, picks))
    change = sum(
        solution.visits[layer.span] @ (values[layer.span] - expected(layer, values, solution.picks))
        for layer in own
    )
    for layer, old in zip(layers, before, strict=True):
        values[layer.span] = old
    return float(change)
