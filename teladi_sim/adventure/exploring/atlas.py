"""Working out a loop's moves once, for a whole box of states, with a page for each step."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from teladi_sim.adventure.boxes import ZERO, Box, Keyed, Range, keys_in, range_in, size_of
from teladi_sim.adventure.exploring.growth import Growth, fanned, within
from teladi_sim.adventure.exploring.page import Entry, Page
from teladi_sim.adventure.index import distinct, places_of
from teladi_sim.adventure.money import NARROW
from teladi_sim.adventure.parts import Move, rows_where
from teladi_sim.adventure.states import CREDITS, Column, States, TooManyStatesError, joined
from teladi_sim.adventure.steps import Step
from teladi_sim.dice.rolls import Array

_KEYS_AN_EDGE = 4  # of a page's index, which take as much memory as an edge does to work out
_IN_AN_EVENT = ("during", "flag")


def touched_by(steps: Sequence[Step]) -> dict[Step, set[Column]] | None:
    """What each step and the rest of its event depend on. None if any must not be tried by guess.

    An event that touches nothing which could end the run needs no test of that, as a run that has
    come round a loop has passed one.
    """
    touched = {}
    for _, event in groupby(steps, lambda step: step.first):
        parts = list(event)
        first = parts[0]
        own = [touches for step in parts if (touches := step.part.touches) is not None]
        if len(own) < len(parts):
            return None
        whole = {column for some in own for column in some}
        losing = {column for test in first.playing.lose_when for column in test.columns}
        # Whichever part ends the event tests `lose_when`, and whether the account is overdrawn.
        needed = (losing if losing & whole else set()) | (whole & {CREDITS})
        for step, some in zip(reversed(parts), reversed(own), strict=True):
            needed = needed | {column for column in some if column.kind not in _IN_AN_EVENT}
            touched[step] = needed
        touched[first] = needed | set(first.when.columns if first.when else ())
    return {step: touched[step] for step in steps}


class _Tried(NamedTuple):
    move: Move
    outcomes: Array
    odds: Array
    after: States
    slots: Array | None
    ways: list[tuple[int, Array | None]]


class Atlas:
    """It `covers` a box of states between events. Its keys have `room` for a larger one.

    Past `most_edges`, or at dice that are too many to count, it raises `TooManyStatesError`. That,
    or its `InputError`, may be of a state that play never reaches.
    """

    def __init__(
        self,
        touched: Mapping[Step, Collection[Column]],
        covers: Box,
        room: Box,
        growth: Growth,
        most_edges: float,
    ) -> None:
        self._touched, self._growth, self._edges_left = touched, growth, most_edges
        self._covered, self._box = covers, dict(room)
        """The room, which grows to hold every state that a move leads to."""
        self._midway: dict[int, list[States]] = defaultdict(list)
        cases, tried = {}, {}
        for step in touched:
            if step.opens or step.position in self._midway:
                played = self._as_played(step)
                cases[step] = self._first_cases(step, played) if step.opens else self._later(step)
                tried[step] = list(self._try(played, touched[step], cases[step]))
        self._boxes = {step.position: self._box_with(some) for step, some in cases.items()}
        self.pages = {step: self._page(step, some, tried.pop(step)) for step, some in cases.items()}

    def _pay(self, edges: float) -> None:
        self._edges_left -= edges
        if self._edges_left < 0:
            raise TooManyStatesError

    def _as_played(self, step: Step) -> Step:
        """Without `lose_when`, unless it has all that that reads."""
        tests = step.playing.lose_when
        if all(column in self._touched[step] for test in tests for column in test.columns):
            return step
        return replace(step, playing=replace(step.playing, lose_when=()))

    def _first_cases(self, step: Step, played: Step) -> States:
        own = {c: each for c, each in self._covered.items() if c in self._touched[step]}
        cases = Keyed.whole({CREDITS: ZERO, **own}).states()
        for test in played.playing.lose_when:
            cases = cases.take(rows_where(np.logical_not(test(cases))))
        return cases

    def _later(self, step: Step) -> States:
        """A later part of an event is tried only in the cases that the earlier ones lead to."""
        states, own = joined(self._midway.pop(step.position)), self._touched[step]
        kept = {c: values for c, values in states.columns.items() if c in own or c not in self._box}
        states = States({CREDITS: np.zeros(len(states), np.int32), **kept})
        return states.take(distinct(list(states.columns.values()))[0])

    def _try(self, step: Step, touched: Collection[Column], cases: States) -> Iterator[_Tried]:
        for move in step.supposed_moves(cases):
            if not move.action.exact:
                raise TooManyStatesError
            outcomes, odds = self._growth.followed(step, move)
            states = cases.take(move.rows)
            self._pay(len(outcomes) * len(states))
            after, outcome, slots = fanned(states, move.situation, outcomes, odds)
            before = dict(after.columns)
            ways = step.follow(after, move, outcome)
            for column, values in after.columns.items():
                if values is not before.get(column) and column.kind not in _IN_AN_EVENT:
                    assert column in touched, f"{step.place} changes {column}, and does not say so"
                    self._box[column] = self._box[column].union(range_in(column, values))
            if move.action.then is not None:
                self._midway[step.first + move.action.then].append(after)
            yield _Tried(move, outcomes, odds, after, slots, ways)

    def _box_with(self, cases: States) -> Box:
        """With lower digits for what these keep during their event."""
        kept = {c: Range.of(values, 0) for c, values in cases.columns.items() if c not in self._box}
        if size_of([*self._box.values(), *kept.values()]) >= NARROW:
            raise TooManyStatesError
        return {**self._box, **kept} if kept else self._box

    def _page(self, step: Step, cases: States, tried: Sequence[_Tried]) -> Page:
        box, touched = self._boxes[step.position], self._touched[step]
        own = {c: each for c, each in box.items() if c in touched or c not in self._box}
        self._pay(size_of(own.values()) / _KEYS_AN_EDGE)
        # The columns that it does not touch are absent. What that does to their keys cancels out.
        keys = keys_in(self._box, cases)
        entries = [self._entry(step, one, keys) for one in tried]
        return Page(box, self._finer(box), own, keys_in(own, cases), entries)

    def _entry(self, step: Step, tried: _Tried, keys: Array) -> Entry:
        move, outcomes, odds, after, slots, ways = tried
        box = self._box if move.action.then is None else self._boxes[step.first + move.action.then]
        places = None if move.rows is None else places_of(move.rows, len(keys))
        keys, finer = keys[move.where], self._finer(box)
        changes, way = (np.zeros((len(outcomes), len(keys)), kind) for kind in (np.int32, np.uint8))
        changes.ravel()[within(slots, None)] = keys_in(box, after)
        changes -= keys * finer
        for number, (_, rows) in enumerate(ways, 1):
            way.ravel()[within(slots, rows)] = number
        parting = None if len(ways) == 1 and slots is None else way
        return Entry(
            move, outcomes, odds, places, box, finer, changes, [n for n, _ in ways], parting
        )

    def _finer(self, box: Box) -> int:
        return 1 if box is self._box else size_of(box.values()) // size_of(self._box.values())
