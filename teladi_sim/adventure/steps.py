"""A part of an event in its place, under the rules that all events share: `when`, `max_events`,
the account and `lose_when`."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from teladi_sim.adventure.money import lowest_of
from teladi_sim.adventure.parts import Action, DecisionKind, Fixed, Move, Part, rows_where
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.scope import Names, Reading
from teladi_sim.adventure.states import CREDITS, PLAYED, TOO_RICH, Column, States
from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import InputError

T = TypeVar("T")
Turn: TypeAlias = tuple[int, int, int]
"""When a table is played: lowest first. The last number is the position of its step."""


class _Gate(Action):
    def __reduce__(self) -> str:
        """Pickled by name, so that there is only ever one of each."""
        return "PASS" if self is PASS else "CUT"


PASS = _Gate()
"""The event is passed over."""
CUT = _Gate()
"""The run has had its `max_events`."""

_FORGOTTEN = ("memory", "used")


@dataclass(frozen=True, eq=False)
class Playing:
    """One playing of one adventure."""

    number: int
    name: str
    max_events: int
    lose_when: Sequence[Reading]
    names: Names
    own: Sequence[str]
    """The resources that start afresh with it."""


@dataclass(eq=False)
class Step:
    position: int
    playing: Playing
    part: Part
    label: str = ""
    """Its event's. The step that begins a playing has none."""
    text: str = ""
    place: str = ""
    """How messages name its event."""
    first: int = -1
    """The position of its event's first step."""
    when: Reading | None = None
    leads: Sequence[int] = ()
    """The position or `Ending` that each branch of its event leads to."""
    below: int = Ending.WON
    loop_end: int = 0
    """The last position from which a run may come back to its event, or its event's own last."""
    in_loop: bool = False
    most_left: int | None = None
    """The most events that this playing can still have. None while a loop may come."""
    memories: Mapping[Column, int] = field(default_factory=dict)
    """Those that it, or any step after it, may read."""

    @cached_property
    def opens(self) -> bool:
        return self.position == self.first

    @cached_property
    def begins(self) -> bool:
        """Whether it is no event's, but begins a playing."""
        return self.first < 0

    @property
    def decision(self) -> DecisionKind | None:
        return self.part.decision

    @property
    def options(self) -> Sequence[str]:
        return self.part.options

    @cached_property
    def rounding(self) -> "Step":
        """A step before this one in a coarse model, which is of no event."""
        return replace(self, part=Fixed(PASS), first=-1)

    def plays(self, move: Move) -> bool:
        """Whether this move is the start of an event that is played."""
        return self.opens and move.action is not PASS and move.action is not CUT

    def closes(self, move: Move) -> bool:
        action = move.action
        return action.then is None and not (self.begins or action is PASS or action is CUT)

    def turn_after(self, turn: Turn) -> Turn:
        """Events go in file order. A loop is played out, round by round, before the rest."""
        loop, rounds, source = turn
        rounds = rounds + (self.position <= source) if loop == self.loop_end else 0
        return self.loop_end, rounds, self.position

    def forget(self, states: States) -> None:
        """Drop what can no longer matter, so that more rows are equal."""
        for column in [c for c in states.columns if c.kind in _FORGOTTEN]:
            if column not in self.memories:
                del states.columns[column]
        if self.most_left is not None and self.opens and PLAYED in states.columns:
            at_risk = states[PLAYED] > self.playing.max_events - self.most_left
            if at_risk.any():
                states[PLAYED] = states[PLAYED] * at_risk
            else:
                del states.columns[PLAYED]

    def moves(self, states: States) -> list[Move]:
        moves = self.supposed_moves(states)
        self.part.exact = self.part.exact and all(move.action.exact for move in moves)
        return moves

    def supposed_moves(self, states: States) -> list[Move]:
        """In states that play may never reach."""
        try:
            moves, rows = self._gates(states) if self.opens else ([], None)
            if rows is None or len(rows):
                played = states if rows is None else states.take(rows)
                moves += [move.among(rows) for move in self.part.moves(played) if move.is_open]
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
        return moves

    def _gates(self, states: States) -> tuple[list[Move], Array | None]:
        """The moves of the rows that do not play the event, and the rows that do."""
        moves, rows = [], None
        for action, test in ((PASS, self.when), (PASS, self.part.playable), (CUT, self._in_time)):
            if test is None:
                continue
            holds = test(states if rows is None else states.take(rows))
            if holds is True or (kept := rows_where(holds)) is None:
                continue
            moves.append(Move(action, rows_where(np.logical_not(holds))).among(rows))
            rows = kept if rows is None else rows.take(kept)
            if not len(rows):
                break
        return moves, rows

    def _in_time(self, states: States) -> Array | bool:
        return PLAYED not in states.columns or states[PLAYED] < self.playing.max_events

    def follow(self, states: States, move: Move, outcome: Array) -> list[tuple[int, Array | None]]:
        """Change each row by its outcome, and say which rows go to which position or `Ending`."""
        action = move.action
        if action is PASS or action is CUT:
            return [(self.below if action is PASS else Ending.OUT_OF_EVENTS, None)]
        try:
            if action.apply:
                action.apply(states, outcome)
            if self.begins:
                return [(self.below, None)]
            if action.then is not None:
                return [(self.first + action.then, None)]
            stops = self._close(states)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
        return _parted([self.leads[way] for way in action.ways], outcome, stops)

    def _close(self, states: States) -> dict[int, Array]:
        """End the event. Where two of the stops that this gives meet, the later one prevails."""
        states.drop("during")
        if PLAYED in states.columns:
            states[PLAYED] = states[PLAYED] + 1
        stops: dict[int, Any] = {}
        if TOO_RICH in states.columns:
            stops[Ending.TOO_RICH] = states.columns.pop(TOO_RICH) > 0
        for test in self.playing.lose_when:
            if np.count_nonzero(lost := test(states)):
                stops[Ending.LOST] = lost | stops[Ending.LOST] if Ending.LOST in stops else lost
        if lowest_of(states[CREDITS]) < 0:
            stops[Ending.BANKRUPT] = states[CREDITS] < 0
        return stops


def _parted(
    leads: list[int], outcome: Array, stops: dict[int, Array]
) -> list[tuple[int, Array | None]]:
    ways, parts, gone = dict.fromkeys(leads), [], None
    for ending, stopped in reversed(stops.items()):
        parts.append((ending, rows_where(stopped if gone is None else stopped & ~gone)))
        gone = stopped if gone is None else gone | stopped
    if len(ways) == 1:
        parts.append((leads[0], None if gone is None else rows_where(~gone)))
    else:
        chosen = np.array(leads, np.int32).take(outcome, mode="wrap")
        for way in ways:
            goes = chosen == int(way)
            parts.append((way, rows_where(goes if gone is None else goes & ~gone)))
    return [(way, rows) for way, rows in parts if rows is None or len(rows)]


def open_options(step: Step, moves: Sequence[Move], count: int) -> Array:
    """By option and row. A row that does not play the event has the first, and no other."""
    is_open = np.zeros((max(len(step.options), 1), count), bool)
    for move in moves:
        is_open[move.option][move.where] = True
    return is_open


class Queue(Generic[T]):
    """What waits to be played, in the order of its turns. More may be put while it is read."""

    def __init__(self) -> None:
        self._waiting: dict[Turn, list[T]] = {}
        self._turns: list[Turn] = []

    def put(self, turn: Turn, item: T) -> None:
        if turn not in self._waiting:
            heapq.heappush(self._turns, turn)
        self._waiting.setdefault(turn, []).append(item)

    def __iter__(self) -> Iterator[tuple[Turn, list[T]]]:
        while self._turns:
            turn = heapq.heappop(self._turns)
            yield turn, self._waiting.pop(turn)

    def of_loop(self, end: int) -> Iterator[T]:
        """What waits for the loop with this last position."""
        return (one for turn, some in self._waiting.items() if turn[0] == end for one in some)
