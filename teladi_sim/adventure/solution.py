"""An adventure solved for one policy: what each state is worth, and how often runs come to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np

from teladi_sim.adventure.boxes import in_columns
from teladi_sim.adventure.decisions import SolvedDecision
from teladi_sim.adventure.graph import START, Graph, Layer
from teladi_sim.adventure.index import compact
from teladi_sim.adventure.ledger import Bookkeeper, Ledger
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import Policy, PolicyName, Ranking
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import Column, States, joined
from teladi_sim.adventure.steps import Step
from teladi_sim.adventure.sweeps import (
    Flow,
    Picks,
    at_endings,
    backwards,
    expected,
    flows,
    forwards,
    listed,
    worths,
)
from teladi_sim.adventure.traces import Trace, traced
from teladi_sim.dice.rolls import Array

_TIE_BREAK = 1e-6


def is_won(ending: Layer) -> bool:
    return ending.ending == Ending.WON


@dataclass(frozen=True, eq=False)
class Solution:
    """Its arrays are by the number of the state."""

    graph: Graph
    policy_name: PolicyName
    to_win: bool
    pick: Callable[[], Picks]
    values: Array
    """The goal's mean."""
    floor: bool = False
    """True if amounts were rounded: its figures are estimates, and its play may not be the best."""

    start = START

    @cached_property
    def picks(self) -> Picks:
        """Breaking ties takes another sweep, which the goal's mean alone does not need."""
        return self.pick()

    @property
    def plan(self) -> Plan:
        return self.graph.plan

    @property
    def states(self) -> int:
        return self.graph.size - START

    @property
    def goal(self) -> float:
        return float(self.values[START])

    @property
    def won(self) -> float:
        return min(float(self.wins[START]), 1)

    @cached_property
    def wins(self) -> Array:
        """The chance to win."""
        return self.values if self.to_win else self.means(is_won)

    def means(self, at_the_end: Callable[[Layer], Array | float]) -> Array:
        """The mean, from each state, of any measure of how runs end."""
        values = at_endings(self.graph, at_the_end, self.values.shape[1:])
        lowest = min(values.min(), 0)
        values -= lowest
        for layer in self.graph.layers:
            values[layer.span] = 0
        backwards(self.graph.blocks, values, lambda layer: expected(layer, values, self.picks))
        return values + lowest

    @cached_property
    def is_won(self) -> Array:
        return at_endings(self.graph, is_won) > 0

    @cached_property
    def between_events(self) -> Array:
        between = np.ones(self.graph.size, bool)
        for layer in self.graph.layers:
            between[layer.span] = layer.step.opens or layer.step.begins
        return between

    @property
    def visits(self) -> Array:
        """The mean number of times that a run is there."""
        return self._followed[0]

    @cached_property
    def _followed(self) -> tuple[Array, Bookkeeper]:
        books = Bookkeeper(self.plan)

        def note(flow: Flow) -> None:
            layer, edges, among, weights = flow
            if (move := edges.move).situation is not None:
                move = move._replace(situation=move.situation.take(among))
            books.moved(layer.step, move, weights, len(weights))

        return forwards(self.graph, self.picks, note=note), books

    def visits_until(self, stop: Array) -> Array:
        """Of runs that halt in these states, if they are in one between two events."""
        return forwards(self.graph, self.picks, stop & self.between_events)

    @cached_property
    def ledger(self) -> Ledger:
        visits, books = self._followed
        for layer in self.graph.endings:
            if len(rows := (visits[layer.span] > 0).nonzero()[0]):
                states = layer.states(rows)
                states.weights = visits[layer.span][rows]
                assert layer.ending
                books.ended(layer.step, layer.ending, states)
        return books.ledger()

    def transitions(self, stops: Array | None = None) -> tuple[Array, Array, Array]:
        """Sources in order, targets and chances, from each of `stops` to the next.

        By default those are the start of each event, and the endings.
        """
        stops = self.between_events if stops is None else stops
        reached = (self.visits > 0).astype(float)
        moves = (flows(layer, reached[layer.span], self.picks) for layer in self.graph.layers)
        table = listed(chain.from_iterable(moves))
        order = table[0].argsort(kind="stable")
        sources, targets, chances = (column[order[table[2][order] > 0]] for column in table)
        firsts = sources.searchsorted(np.arange(self.graph.size + 1))
        outer = stops[sources]
        source, target, chance = sources[outer], targets[outer], chances[outer]
        while not (arrived := stops[target]).all():
            inner = target[~arrived]
            counts = firsts[inner + 1] - firsts[inner]
            onward = np.arange(counts.sum()) + (firsts[inner] - counts.cumsum() + counts).repeat(
                counts
            )
            source = np.append(source[arrived], source[~arrived].repeat(counts))
            target = np.append(target[arrived], targets[onward])
            chance = np.append(chance[arrived], chance[~arrived].repeat(counts) * chances[onward])
            pairs, places = np.unique(source * self.graph.size + target, return_inverse=True)
            (source, target), chance = divmod(pairs, self.graph.size), np.bincount(places, chance)
        return source, target, chance

    def decisions(self, *, everywhere: bool = False) -> list[SolvedDecision]:
        """One for each step that has one, in the states that runs come to or else `everywhere`."""
        return list(self._decisions(everywhere=everywhere))

    def _decisions(self, *, everywhere: bool) -> Iterator[SolvedDecision]:
        by_step: dict[Step, list[tuple[Layer, Array]]] = defaultdict(list)
        for layer in self.picks:
            wanted = np.ones(len(layer), bool) if everywhere else self.visits[layer.span] > 0
            if layer.step.opens:
                wanted &= layer.plays
            if wanted.any():
                by_step[layer.step].append((layer, wanted.nonzero()[0]))
        return (self._decision(by_step[step]) for step in self.plan.steps if step in by_step)

    def _decision(self, pieces: list[tuple[Layer, Array]]) -> SolvedDecision:
        pieces.sort(key=lambda piece: piece[0].span.start)

        def gathered(of: Callable[[Layer], Array]) -> Array:
            return np.concatenate([of(layer)[..., rows] for layer, rows in pieces], axis=-1)

        picks = gathered(self.picks.__getitem__)
        values = gathered(lambda layer: worths(layer, self.values, np.nan))
        return SolvedDecision(
            pieces[0][0].step,
            partial(_states_of, pieces),
            gathered(lambda layer: layer.open),
            gathered(lambda layer: np.arange(layer.span.start, layer.span.stop)),
            gathered(lambda layer: self.visits[layer.span]),
            picks / picks.sum(axis=0),
            values,
            values if self.to_win else gathered(lambda layer: worths(layer, self.wins, np.nan)),
        )

    @cached_property
    def policy(self) -> Policy:
        """For runs that are not played on the graph."""
        return self.as_policy(counts=self.graph.counted or self.floor, everywhere=self.floor)

    def as_policy(self, *, counts: bool, everywhere: bool) -> Policy:
        rankings = {}
        for one in self._decisions(everywhere=everywhere) if self.policy_name == "best" else ():
            # How far each option falls short, with ties broken as they were here.
            size = abs(best := np.nanmax(one.worths, axis=0))
            ranks = np.where(one.taken, _TIE_BREAK * size + np.finfo(float).tiny, one.worths - best)
            steady = self._steady(one) if self.floor else ()
            states = compact(one.states)
            rankings[one.step.position] = Ranking(states, ranks, steady)
        return Policy(self.policy_name, counts, rankings)

    def _steady(self, decision: SolvedDecision) -> list[Column]:
        """The columns that vary only from one of a step's layers to another."""
        tables = [in_columns(layer.kept) for layer in self.picks if layer.step is decision.step]
        columns = decision.states.columns
        return [column for column in columns if not any(np.ptp(one[column]) for one in tables)]

    def runs(self, count: int, rng: np.random.Generator) -> Trace:
        return traced(self.graph, self.picks, self.wins, self.is_won, count, rng)


def _states_of(pieces: Sequence[tuple[Layer, Array]]) -> States:
    return joined([layer.states(rows) for layer, rows in pieces])
