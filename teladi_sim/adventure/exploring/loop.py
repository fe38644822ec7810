"""A loop while it is explored: the states that have been met in it, and its atlas if one pays."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from operator import attrgetter

from teladi_sim.adventure.boxes import Keyed, Table, box_around, in_columns, joint, keys_in, size_of
from teladi_sim.adventure.exploring.atlas import Atlas, touched_by
from teladi_sim.adventure.exploring.forecast import forecast
from teladi_sim.adventure.exploring.growth import Growth
from teladi_sim.adventure.exploring.page import Made, Page
from teladi_sim.adventure.graph import Layer
from teladi_sim.adventure.index import Index
from teladi_sim.adventure.states import CREDITS, States, TooManyStatesError
from teladi_sim.adventure.steps import Step
from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import InputError

# In what an atlas saves on one edge, which is about 15 ns.
_A_LAYER = 6_000  # that it saves besides
_A_PAGE = 13_000  # that it costs for each step, and again for each further set of odds
_AN_EDGE_TRIED = 3

_MOST_EDGES = 4_000_000  # that are expected. Twice as many take about 200 MB, for a moment
_FEWEST_LAYERS = 3  # most retries are over sooner


class Loop:
    """`step` is any of its steps. An event that no run comes back to is a loop of one round."""

    def __init__(self, step: Step, growth: Growth) -> None:
        self._step, self._growth = step, growth
        self._first_layer, self._first_edge = len(growth.graph.layers), growth.edges
        self._known: dict[Step, Index] = defaultdict(Index)
        self._unlisted: dict[Step, list[Layer]] = defaultdict(list)
        self._pages: dict[Step, Page] = {}
        self._next_try = _FEWEST_LAYERS * _A_LAYER
        self.end, self.rounds = step.loop_end, 0
        self.repeats = False
        """Whether a state may have come back."""

    def as_kept(self, step: Step, table: Table) -> Table:
        """As keys while there is an atlas, and otherwise in columns."""
        if not (page := self._pages.get(step)):
            return in_columns(table)
        if isinstance(table, Keyed) and table.box is page.box:
            return table
        return Keyed(page.box, keys_in(page.box, in_columns(table)))

    def remember(self, layer: Layer) -> None:
        self._unlisted[layer.step].append(layer)

    def find(self, step: Step, table: Table) -> Array | None:
        """As an index does, among the states that this step has had."""
        known = self._known[step]
        for layer in self._unlisted.pop(step, ()):
            numbers = range(layer.span.start, layer.span.stop)
            known.add(_for_an_index(self.as_kept(step, layer.kept)), numbers)
        met = known.find(_for_an_index(table))
        self.repeats |= met is not None
        return met

    def look_up(self, step: Step, table: Table) -> list[Made] | None:
        """The step's moves, if there is an atlas. Once play leaves one, it is given up."""
        if (page := self._pages.get(step)) and isinstance(table, Keyed):
            if moves := page.moves(table.keys):
                return moves
            self._go_by({})
        return None

    def begin_round(self, rounds: int, waiting: Iterable[Table]) -> None:
        self.rounds, edges = rounds, self._growth.edges - self._first_edge
        work = _A_LAYER * (len(self._growth.graph.layers) - self._first_layer) + edges
        if rounds >= self._step.playing.max_events:  # from here on, states count their events
            if self._pages:
                self._go_by({})
        elif not self._pages and work >= self._next_try:
            self._next_try = 2 * work
            with suppress(TooManyStatesError, InputError):  # if play comes there, it will say so
                self._make_atlas(waiting, work, edges)

    def _make_atlas(self, waiting: Iterable[Table], work: int, edges: int) -> None:
        """If it should save more than it costs. It would have saved `work` on these `edges`."""
        every = self._growth.graph.plan.steps
        steps = every[bisect_left(every, self.end, key=attrgetter("loop_end")) : self.end + 1]
        if (touched := touched_by(steps)) is None:
            return
        met = [layer.kept for layer in self._between_events]
        lately = met[-sum(step.opens for step in steps) :]
        first, last, now = map(box_around, (met[:1], lately, waiting))
        box, further = forecast(self._step, first, last, now, chain(*touched.values()))
        cases = sum(size_of([box[c] for c in touched[step]]) for step in steps if step.opens)
        pages = sum(size_of([box[c] for c in step.part.odds_read if c in box]) for step in steps)
        saving = work * (further + 1 / self.rounds) - _A_PAGE * pages
        most_edges = min(saving / _AN_EDGE_TRIED, _MOST_EDGES)
        if cases * edges / sum(map(len, met)) <= most_edges:
            room = joint(box, box_around(met))
            self._go_by(Atlas(touched, box, room, self._growth, 2 * most_edges).pages)

    def _go_by(self, pages: dict[Step, Page]) -> None:
        """A state that comes back does so between events, so only those need be known again."""
        self._pages = pages
        self._known.clear()
        self._unlisted.clear()
        for layer in self._between_events:
            self.remember(layer)

    @property
    def _between_events(self) -> list[Layer]:
        return [one for one in self._growth.graph.layers[self._first_layer :] if one.step.opens]


def _for_an_index(table: Table) -> States:
    """Keys go as the one column that every table has."""
    return table if isinstance(table, States) else States({CREDITS: table.keys})
