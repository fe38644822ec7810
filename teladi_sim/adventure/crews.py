"""One adventure, solved for many crews.

Exploring is most of a small solve, and crews mostly differ only in their odds. So one graph is
explored for each layout, with every outcome in it, and each crew puts its own odds on that.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from teladi_sim.adventure.exploring.explorer import Explorer
from teladi_sim.adventure.graph import Edges, Graph, Layer
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.parts import ANY_CREW
from teladi_sim.adventure.plan import Plan, Planner
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.states import TooManyStatesError
from teladi_sim.adventure.steps import CUT, Step
from teladi_sim.dice.rolls import Array
from teladi_sim.game.character import Character
from teladi_sim.inputs.errors import InputError

_MOST_STATES = 100_000  # with more, it is arithmetic that a solve costs, and spare states add to it
_MOST_STATES_KEPT = 1_000_000
_GRAPHS_A_LAYOUT = 8


class Crews:
    """Solves one adventure under one ruleset, and keeps the graphs that later crews may share."""

    def __init__(self, adventure: Adventure) -> None:
        self.adventure = adventure
        self._shared: dict[Hashable, list[_Shared]] = {}
        self._states = 0
        self._shares = True

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker is sent none of the graphs."""
        return Crews, (self.adventure,)

    def won(self, planner: Planner, crew: Sequence[Character]) -> float:
        """Its chance in best play, if it plays to win. It may raise `TooManyStatesError`."""
        plan, graph = planner.plan(self.adventure, characters=crew), None
        layout = tuple(step.part.layout for step in plan.steps)
        if self._shares and None not in layout:
            try:
                graph = self._graph(layout, plan)
            except (TooManyStatesError, InputError):  # perhaps only where no crew can go
                self._shares = False
        return Solver(plan, progress=False, graph=graph).solve(to_win=True).won

    def _graph(self, layout: Hashable, plan: Plan) -> Graph | None:
        """Crews of one layout may differ in who rolls, and so in the options that are open."""
        if self._states > _MOST_STATES_KEPT:
            self._shared, self._states = {}, 0
        known = self._shared.setdefault(layout, [])
        graph = next(filter(None, (shared.for_plan(plan) for shared in known)), None)
        if graph or len(known) >= _GRAPHS_A_LAYOUT:
            return graph
        known.append(shared := self._explored(plan))
        return shared.for_plan(plan)

    def _explored(self, plan: Plan) -> "_Shared":
        graph = Explorer(plan, most_states=_MOST_STATES, any_odds=True).explore()
        if any(edges.move.action is CUT for layer in graph.layers for edges in layer.edges):
            raise TooManyStatesError  # they have no end but `max_events`
        self._states += graph.size
        return _Shared(graph)


class _Shared:
    """A graph, with where each option and outcome leads in the layers whose odds are the crew's."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._targets = {
            layer: _targets(layer) for layer in graph.layers if layer.step.part.layout != ANY_CREW
        }

    def for_plan(self, plan: Plan) -> Graph | None:
        """With this plan's odds. None if its crew has other options open."""
        layers = []
        for old in self._graph.layers:
            new = (
                self._with_odds(old, plan.steps[old.step.position]) if old in self._targets else old
            )
            if new.step.decision and not np.array_equal(new.open, old.open):
                return None
            layers.append(new)
        return replace(self._graph, plan=plan, layers=layers)

    def _with_odds(self, old: Layer, step: Step) -> Layer:
        layer = replace(old, step=step, edges=[])
        for move in step.moves(old.states()):
            odds = move.action.chances.T
            targets = self._targets[old][move.option, : len(odds)]
            targets = targets if move.rows is None else targets.take(move.rows, axis=1)
            layer.edges.append(Edges(move, np.arange(len(odds)), odds, targets))
        return layer


def _targets(layer: Layer) -> Array:
    """By option, outcome and state."""
    outcomes = max(len(edges.outcomes) for edges in layer.edges)
    targets = np.zeros((len(layer.open), outcomes, len(layer)), np.int32)
    for edges in layer.edges:
        targets[edges.move.option, : len(edges.outcomes)][:, edges.rows] = edges.targets
    return targets
