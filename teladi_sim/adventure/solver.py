"""Best play, or any other policy, solved on the graph of an adventure's states."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from typing import Any

import numpy as np

from teladi_sim.adventure.boxes import in_columns
from teladi_sim.adventure.cutoff import is_never_cut, is_seldom_cut
from teladi_sim.adventure.decisions import Allow, Decision, Restriction, side_by_side
from teladi_sim.adventure.exploring.explorer import MAX_STATES, Explorer
from teladi_sim.adventure.graph import Block, Graph, Layer
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import PolicyName, first_of
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution, is_won
from teladi_sim.adventure.states import TooManyStatesError
from teladi_sim.adventure.sweeps import Picks, at_endings, backwards, expected, worths
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.progress import progress_bar
from teladi_sim.inputs.errors import InputError

EQUAL = 1e-12
"""Options whose worths differ by less than this share are equal but for rounding."""

_EQUAL_LENGTHS = 1e-9
_VALUES_AT_ONCE = 1 << 22
_NARROWEST, _WIDEST = 64, 60_000  # the states that a step of a rough model takes on at once
_USUAL_COLUMNS = 6
_LEAST_ROOM = 300_000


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
        to_win = to_win or self.plan.plays_to_win
        return self._solved(
            lambda graph: _Solving(graph, policy, to_win, allow, self.progress, equal=equal)
        )

    def solve_each(
        self,
        restrictions: Sequence[Restriction],
        read: Callable[[Solution], Array],
        policy: PolicyName = "best",
        otherwise: Allow | None = None,
    ) -> list[Any]:
        """What `read` gives for the start, under each restriction alone.

        As many as fit are solved abreast, along a last axis of the solution that it is given.
        """
        results: list[Any] = []

        def solving(graph: Graph) -> _Solving:
            some = restrictions[len(results) :][: max(_VALUES_AT_ONCE // graph.size, 1)]
            allow = side_by_side(some, otherwise)
            return _Solving(graph, policy, self.plan.plays_to_win, allow, False, (len(some),))

        with progress_bar(len(restrictions), "versions", self.progress) as advance:
            while len(results) < len(restrictions):
                results += (found := read(self._solved(solving))).tolist()
                advance(len(found))
        return results

    def _solved(self, solving_on: Callable[[Graph], "_Solving"]) -> Solution:
        """Counting events multiplies the states, so that is done only if the limit matters."""
        if graph := self._graph(counted=False):
            solving = solving_on(graph)
            self.uncounted = solving.solution(rough=self.is_rough)
            if self.is_rough or solving.stands(self.uncounted):
                return self.uncounted
        if not (graph := self._graph(counted=True)):
            raise TooManyStatesError
        return solving_on(graph).solution(rough=False)

    @property
    def endings(self) -> set[Ending | None]:
        """Those that any play, in what it has explored, can come to."""
        return {end.ending for graph in self._graphs.values() if graph for end in graph.endings}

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
            if explorer.growth.passed_limit:  # the trouble may lie beyond `max_events`
                return None
            if isinstance(error, InputError):
                raise
        self._graphs[True] = None
        return None

    def _rough_graph(self, advance: Callable[[int], None]) -> Graph:
        """As fine as fits. The coarsest comes first, to see how many layers must share the room."""
        coarsest = Explorer(self.plan, False, math.inf, _NARROWEST, advance).explore()
        room = max(self._most_states // 2, _LEAST_ROOM)
        columns = max(len(in_columns(layer.kept).columns) for layer in coarsest.layers)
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
    progress: bool | None
    abreast: tuple[int, ...] = ()
    """The shape of one state's values."""
    equal: float = EQUAL

    def solution(self, *, rough: bool) -> Solution:
        graph = self.graph
        self.values = values = at_endings(graph, self._goal, self.abreast)
        self.scale = -min([0, *(float(values[end.span].min()) for end in graph.endings)])
        if self.scale:
            for layer in graph.layers:
                values[layer.span] = -self.scale
        decisions = [layer for layer in graph.layers if layer.step.decision]
        narrowed = {one: some for one in decisions if (some := self._narrowed(one)) is not None}
        if self.policy == "best":
            pick = partial(_shortest, graph, self._best(narrowed), self.abreast, self.progress)
        else:
            picks = {layer: narrowed.get(layer, layer.open) for layer in decisions}
            if self.policy == "first":
                picks = {layer: first_of(some) for layer, some in picks.items()}
            self._sweep(lambda layer: expected(layer, values, picks))
            pick = partial(dict, picks)
        return Solution(graph, self.policy, self.to_win, pick, values, rough)

    def _goal(self, layer: Layer) -> Array | float:
        won = is_won(layer)
        return float(won) if self.to_win else self.graph.plan.goal_of(layer.states(), won)

    def _narrowed(self, layer: Layer) -> Array | None:
        """The options that are allowed. None if those are all that are open."""
        wanted = self.allow(Decision(layer.step, layer.states, layer.open)) if self.allow else None
        if wanted is None:
            return None
        is_open = layer.open[..., None] if self.abreast else layer.open
        narrowed = is_open & wanted
        return narrowed | is_open & ~narrowed.any(axis=0)

    def _sweep(
        self, update: Callable[[Layer], Array], last: Callable[[Layer], Array] | None = None
    ) -> None:
        with progress_bar(math.inf, "states solved", self.progress) as advance:
            self.settled = backwards(
                self.graph.blocks, self.values, update, last=last, scale=self.scale, advance=advance
            )

    def _best(self, narrowed: Picks) -> dict[Layer, Array]:
        """Set the values, and give the options that have them."""
        equals = {}

        def most_worth(layer: Layer, *, note: bool = False) -> Array:
            table = worths(layer, self.values, -np.inf)
            if not layer.step.decision:
                return table[0]
            if layer in narrowed:
                np.copyto(table, -np.inf, where=~narrowed[layer])
            best = np.maximum.reduce(table)
            if note:
                equals[layer] = table >= best - self.equal * (abs(best) + self.scale)
            return best

        self._sweep(most_worth, partial(most_worth, note=True))
        return equals

    def stands(self, solution: Solution) -> bool:
        """Whether the solution, which took no account of `max_events`, is right all the same."""
        if not self.graph.may_be_cut:
            return True
        if not self.settled:
            return False
        may_stall = self.policy == "best" and not self.to_win and self._stalling_pays()
        with progress_bar(math.inf, "states checked", self.progress) as advance:
            if may_stall or self.abreast:
                picks = None if may_stall else solution.picks
                return is_never_cut(self.graph, picks, self.abreast, advance)
            return is_seldom_cut(solution, advance)

    def _stalling_pays(self) -> bool:
        """Whether the goal is anywhere better met by being stopped than by playing on."""

        def pays(layer: Layer) -> bool:
            ahead = self.values[layer.span].T
            return bool((self._goal(layer) > ahead + EQUAL * abs(ahead)).any())

        try:
            return any(pays(layer) for layer in self.graph.layers if layer.step.opens)
        except InputError:  # if it is ever read there, counting will say so
            return True


def _shortest(
    graph: Graph, equals: dict[Layer, Array], abreast: tuple[int, ...], progress: bool | None
) -> Picks:
    """Of equal options, keep the first with the fewest events left. So the crew never idles."""
    left = np.zeros((graph.size, *abreast))

    def fewest(layer: Layer, *, note: bool = False) -> Array:
        table = worths(layer, left, np.inf)
        least = table[0]
        if layer in equals:
            table = np.where(equals[layer], table, np.inf)
            least = np.minimum.reduce(table)
            if note:
                equals[layer] = first_of(table <= least + _EQUAL_LENGTHS * (least + 1))
        return (least.T + layer.plays).T if layer.step.opens else least

    def has_no_tie(block: Block) -> bool:
        some = (equals[layer] for layer in block.layers if layer in equals)
        return all(np.count_nonzero(options) == options[0].size for options in some)

    blocks = list(dropwhile(has_no_tie, graph.blocks))
    last, within = partial(fewest, note=True), _EQUAL_LENGTHS / 100
    with progress_bar(math.inf, "ties broken", progress) as advance:
        backwards(
            blocks, left, fewest, last=last, within=within, idling_costs=True, advance=advance
        )
    return equals
