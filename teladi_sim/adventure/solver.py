"""Best play, or any other policy, solved on the graph of an adventure's states."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from typing import TypeAlias

import numpy as np

from teladi_sim.adventure.decisions import Decision
from teladi_sim.adventure.explorer import MAX_STATES, Explorer
from teladi_sim.adventure.graph import Block, Graph, Layer
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import PolicyName, first_of
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution, at_endings
from teladi_sim.adventure.states import TooManyStatesError
from teladi_sim.adventure.sweeps import Picks, backwards, expected, worths
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.progress import progress_bar
from teladi_sim.inputs.errors import InputError

EQUAL = 1e-12
"""Options whose worths differ by less than this share are equal but for rounding."""
NEVER_CUT = 1e-10
"""`max_events` cannot matter if it stops a smaller share of runs than this."""

_EQUAL_LENGTHS = 1e-9
_STEEPNESSES = (34, 64, 200)  # see `is_never_cut`
_NARROWEST, _WIDEST = 64, 60_000  # the states that a step of a rough model takes on at once
_USUAL_COLUMNS = 6
_LEAST_ROOM = 300_000

Allow: TypeAlias = Callable[[Decision], Array | None]
"""Narrows the open options, by option and state, except where it would leave none."""


def banned(label: str | None, option: str) -> Allow:
    """The option may be taken only where nothing else is open. A `label` of None is any event."""

    def allow(decision: Decision) -> Array | None:
        if label not in (None, decision.label) or option not in decision.options:
            return None
        return np.array([[name != option] for name in decision.options])

    return allow


class Solver:
    """Explores a plan once, and solves it for any number of policies.

    Its methods raise `TooManyStatesError` past `most_states`. A `rough` one never does: it rounds
    amounts to a grid, so its figures are estimates. A `graph` of the plan, if one is at hand with
    no count of events, saves exploring it.
    """

    def __init__(
        self,
        plan: Plan,
        progress: bool | None = None,
        most_states: int = MAX_STATES,
        *,
        rough: bool = False,
        graph: Graph | None = None,
    ) -> None:
        self.plan, self.is_rough = plan, rough
        self.progress, self._most_states = progress, most_states
        self._graphs: dict[bool, Graph | None] = {False: graph} if graph else {}
        self.uncounted: Solution | None = None
        """The last solution that took no account of `max_events`, whether or not it had to."""

    def solve(
        self,
        policy: PolicyName = "best",
        *,
        to_win: bool = False,
        allow: Allow | None = None,
        equal: float = EQUAL,
    ) -> Solution:
        """Counting events multiplies the states, so that is done only if the limit matters."""
        to_win = to_win or self.plan.plays_to_win
        if graph := self._graph(counted=False):
            with progress_bar(math.inf, "states solved", self.progress) as advance:
                solving = _Solving(graph, policy, to_win, allow, equal, advance)
                self.uncounted = solving.solution(rough=self.is_rough)
                if self.is_rough or solving.stands():
                    return self.uncounted
        if not (graph := self._graph(counted=True)):
            raise TooManyStatesError
        with progress_bar(math.inf, "states solved", self.progress) as advance:
            return _Solving(graph, policy, to_win, allow, equal, advance).solution(rough=False)

    def roughened(self) -> "Solver":
        return Solver(self.plan, self.progress, self._most_states, rough=True)

    def _graph(self, *, counted: bool) -> Graph | None:
        if counted not in self._graphs:
            with progress_bar(math.inf, "states", self.progress) as advance:
                explore = (
                    self._rough_graph if self.is_rough else partial(self._exact_graph, counted)
                )
                self._graphs[counted] = explore(advance)
        return self._graphs[counted]

    def _exact_graph(self, counted: bool, advance: Callable[[int], None]) -> Graph | None:
        explorer = Explorer(self.plan, counted, self._most_states, advance=advance)
        try:
            return explorer.explore()
        except (TooManyStatesError, InputError) as error:
            if explorer.passed_limit:  # the trouble may lie where `max_events` lets no run go
                return None
            if isinstance(error, InputError):
                raise
        self._graphs[True] = None
        return None

    def _rough_graph(self, advance: Callable[[int], None]) -> Graph:
        """As fine as fits. The coarsest comes first, to see how many layers must share the room."""
        coarsest = Explorer(self.plan, False, math.inf, _NARROWEST, advance).explore()
        room = max(self._most_states // 2, _LEAST_ROOM)
        columns = max(len(layer.table.columns) for layer in coarsest.layers)
        room = room * _USUAL_COLUMNS // max(columns, _USUAL_COLUMNS)
        widest = min(room // (2 * len(coarsest.layers)), _WIDEST)
        while widest > _NARROWEST:
            with suppress(TooManyStatesError):
                return Explorer(self.plan, False, room, widest, advance).explore()
            widest //= 3
        return coarsest


@dataclass
class _Solving:
    graph: Graph
    policy: PolicyName
    to_win: bool
    allow: Allow | None
    equal: float
    advance: Callable[[int], None]

    def solution(self, *, rough: bool) -> Solution:
        graph = self.graph
        self.values = values = at_endings(graph, self._goal)
        self.scale = -min(float(values.min()), 0)
        if self.scale:
            for layer in graph.layers:
                values[layer.span] = -self.scale
        self.picks = {layer: self._allowed(layer) for layer in graph.layers if layer.step.decision}
        if self.policy == "best":
            self._play_best()
        else:
            if self.policy == "first":
                self.picks = {layer: first_of(some) for layer, some in self.picks.items()}
            self._sweep(lambda layer: expected(layer, values, self.picks))
        return Solution(graph, self.policy, self.to_win, self.picks, values, rough)

    def _goal(self, layer: Layer) -> Array | float:
        won = layer.ending == Ending.WON
        return float(won) if self.to_win else self.graph.plan.goal_of(layer.states(), won)

    def _allowed(self, layer: Layer) -> Array:
        wanted = self.allow(Decision(layer.step, layer.states, layer.open)) if self.allow else None
        if wanted is None:
            return layer.open
        narrowed = layer.open & wanted
        return np.where(narrowed.any(axis=0), narrowed, layer.open)

    def _sweep(
        self, update: Callable[[Layer], Array], last: Callable[[Layer], Array] | None = None
    ) -> None:
        blocks, values = self.graph.blocks, self.values
        self.settled = backwards(
            blocks, values, update, last=last, scale=self.scale, advance=self.advance
        )

    def _play_best(self) -> None:
        allowed, equals = self.picks, {}

        def most_worth(layer: Layer, *, note: bool = False) -> Array:
            table = worths(layer, self.values, -np.inf)
            if layer not in allowed:
                return table[0]
            if allowed[layer] is not layer.open:
                table[~allowed[layer]] = -np.inf
            best = np.maximum.reduce(table)
            if note:
                equals[layer] = table >= best - self.equal * (abs(best) + self.scale)
            return best

        self._sweep(most_worth, partial(most_worth, note=True))
        self.picks = equals | _shortest(self.graph, equals, self.advance)

    def stands(self) -> bool:
        """Whether the solution, which took no account of `max_events`, is right all the same."""
        if not self.graph.may_be_cut:
            return True
        if not self.settled:
            return False
        may_stall = self.policy == "best" and not self.to_win and self._stalling_pays()
        return is_never_cut(self.graph, None if may_stall else self.picks, self.advance)

    def _stalling_pays(self) -> bool:
        """Whether the goal is anywhere better met by being stopped than by playing on."""
        try:
            return any(
                (self._goal(layer) > (ahead := self.values[layer.span]) + EQUAL * abs(ahead)).any()
                for layer in self.graph.layers
                if layer.step.opens
            )
        except InputError:  # if it is ever read there, counting will say so
            return True


def _shortest(graph: Graph, equals: Picks, advance: Callable[[int], None]) -> dict[Layer, Array]:
    """Of equal options, the first with the fewest events left. So the crew never idles."""
    left, shortest = np.zeros(graph.size), {}

    def fewest(layer: Layer, *, note: bool = False) -> Array:
        table = worths(layer, left, np.inf)
        least = table[0]
        if layer in equals:
            table = np.where(equals[layer], table, np.inf)
            least = np.minimum.reduce(table)
            if note:
                shortest[layer] = first_of(table <= least + _EQUAL_LENGTHS * (least + 1))
        return least + layer.plays if layer.step.opens else least

    def has_no_tie(block: Block) -> bool:
        return all(
            np.count_nonzero(equals[one]) == len(one) for one in block.layers if one in equals
        )

    blocks = list(dropwhile(has_no_tie, graph.blocks))
    last, within = partial(fewest, note=True), _EQUAL_LENGTHS / 100
    backwards(blocks, left, fewest, last=last, within=within, idling_costs=True, advance=advance)
    return shortest


def is_never_cut(
    graph: Graph, picks: Picks | None, advance: Callable[[int], None] = lambda _: None
) -> bool:
    """Whether runs are next to never as long as `max_events`. With no `picks`, however they play.

    By Chernoff's bound, the chance of more than L events is at most the mean of exp(s * events / L)
    over exp(s), for any steepness s. That mean is a value like any other, and needs no counter.
    """
    return any(_cut_at_most(graph, picks, s, advance) < NEVER_CUT for s in _STEEPNESSES)


def _cut_at_most(
    graph: Graph, picks: Picks | None, steepness: float, advance: Callable[[int], None]
) -> float:
    certain, by_playing = math.exp(steepness), []
    means = at_endings(graph, lambda layer: certain if layer.ending == Ending.OUT_OF_EVENTS else 1)
    np.maximum(means, 1, out=means)  # so that a loop that never settles still gives a bound

    def update(layer: Layer) -> Array:
        mean = (
            worths(layer, means, 0).max(axis=0) if picks is None else expected(layer, means, picks)
        )
        if layer.step.opens:
            mean *= 1 + math.expm1(steepness / layer.step.playing.max_events) * layer.plays
        if layer.step.begins:  # each playing has a limit of its own
            by_playing.append(mean.max())
            return np.ones(len(layer))
        return np.minimum(mean, certain)

    backwards(graph.blocks, means, update, within=1e-4, idling_costs=True, advance=advance)
    return float(sum(by_playing)) / certain
