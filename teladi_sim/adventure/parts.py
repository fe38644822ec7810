"""The one extension point. An event is one part or several. Given a table of states, a part gives
its moves: each open decision, with its chances and what each outcome does to a state.

The exact answer, the simulation, the solver and the narration all read that, and nothing else.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from teladi_sim.adventure.states import Column, States
from teladi_sim.dice.rolls import Array
from teladi_sim.game.check import Outcome

DecisionKind: TypeAlias = Literal["choice", "spend", "reroll"]
Apply: TypeAlias = Callable[[States, Array], None]
"""Changes each row of a table by its outcome. For a cluster, it must be picklable."""


class Rolled(NamedTuple):
    """One roll, made with real dice."""

    outcome: int
    dice: str = ""
    story: str = ""


@dataclass(frozen=True, eq=False)
class Odds:
    """What decides a move, in two forms: each outcome's chance, and a way to roll it for real."""

    chances: Array
    rollers: tuple[str, ...] = ()
    roll: Callable[[np.random.Generator], Rolled] | None = None
    """None if the game's dice play no part. For a cluster, it must be picklable."""
    exact: bool = True
    """False if the dice are too many to count, so that the chances are themselves simulated."""


CERTAIN = Odds(np.ones(1))


@dataclass(frozen=True, eq=False)
class Action:
    """Something that can be done, whatever the state that it is done in."""

    outcomes: Sequence[str] = ("",)
    odds: Sequence[Odds] = (CERTAIN,)
    """One for each situation."""
    apply: Apply | None = None
    ways: Sequence[int] = (0,)
    """The branch of the event that each outcome takes. Just one, if they all agree."""
    then: int | None = None
    """The part of the event that comes next. None if the event is over."""
    stands: Sequence[Outcome] = ()
    """Each outcome in the game's terms, if it is a check's and can no longer be rerolled."""
    worths: Sequence[Fraction] = ()
    """Each outcome's, if it is a check's, whether it stands or not."""
    is_second: bool = False
    """Whether it follows up a roll that is already counted as its rollers'."""
    notes: bool = False
    """Whether it keeps its outcome for a later part, so that no two lead to the same state."""

    @cached_property
    def chances(self) -> Array:
        """By situation and outcome."""
        return np.array([odds.chances for odds in self.odds])

    @cached_property
    def possible(self) -> tuple[Array, Array]:
        """The outcomes that can happen, and their chances by outcome and situation."""
        outcomes = self.chances.sum(axis=0).nonzero()[0]
        return outcomes, self.chances.T.take(outcomes, axis=0)

    @cached_property
    def exact(self) -> bool:
        return all(odds.exact for odds in self.odds)

    @cached_property
    def most_rollers(self) -> int:
        return 0 if self.is_second else max(len(odds.rollers) for odds in self.odds)


class Move(NamedTuple):
    """An action, and the rows of a table in which it is open."""

    action: Action
    rows: Array | None = None
    """None is all of them."""
    situation: Array | None = None
    """For each of those rows, which of the action's odds apply. None if there is only one."""
    option: int = 0
    """Moves of one option have no row in common."""

    def among(self, rows: Array | None) -> "Move":
        """A move that was made for these rows of a larger table, as a move of that table."""
        if rows is None:
            return self
        action, own, situation, option = self
        return Move(action, rows if own is None else rows.take(own), situation, option)

    def only(self, wanted: Array) -> "Move":
        """The move in just the rows of its table where `wanted` holds."""
        kept = (wanted if self.rows is None else wanted.take(self.rows)).nonzero()[0]
        situation = None if self.situation is None else self.situation.take(kept)
        return Move(self.action, kept, situation, self.option).among(self.rows)

    def small(self) -> "Move":
        """In fewer bytes, to keep. Its table is at most a layer."""
        action, rows, situation, option = self
        if situation is not None:
            situation = situation.astype(np.min_scalar_type(len(action.odds)), copy=False)
        return Move(action, None if rows is None else rows.astype(np.uint16), situation, option)

    @property
    def where(self) -> Array | slice:
        """Its rows, to subscript with. numpy is slow to do that by narrow numbers."""
        return slice(None) if self.rows is None else self.rows.astype(np.intp, copy=False)

    @property
    def is_open(self) -> bool:
        return self.rows is None or len(self.rows) > 0

    @property
    def chances(self) -> Array:
        """By outcome and row. There is one column for all the rows, if they are alike."""
        table = self.action.chances.T
        return table if self.situation is None else table.take(self.situation, axis=1)


def rows_where(holds: Array | np.bool_ | bool) -> Array | None:
    """As `Move.rows`."""
    if not (isinstance(holds, np.ndarray) and holds.ndim):
        return None if holds else np.zeros(0, np.intp)
    rows = holds.nonzero()[0]
    return None if len(rows) == len(holds) else rows


ANY_CREW = "any crew"
"""The `layout` of a part whose moves, and even their odds, are the same whoever plays."""


class Part(ABC):
    """A piece of an event, made ready for one crew: at most one decision, then at most one roll."""

    decision: DecisionKind | None = None
    options: Sequence[str] = ()
    memories: Mapping[Column, int] = MappingProxyType({})
    """The columns of kind `memory` and `used` that it reads, with the most that each can hold."""
    keys: Sequence[str] = ()
    """The ruleset keys that it rests on."""
    exact = True
    """False once any of its odds that play has met is not exact."""
    layout: Hashable = None
    """All about the crew that bears on where each option and outcome leads, as against its odds.
    Crews whose layouts are equal can share a graph. With None, they never do."""
    touches: Collection[Column] | None = None
    """All that it reads or changes, though it may leave out what is kept `during` its event. It may
    then be tried in states that play never reaches, which must leave no mark on it. With None, it
    never is."""
    odds_read: Collection[Column] = ()
    """Those on which its odds depend, so that each set of their values is work of its own."""

    @abstractmethod
    def moves(self, states: States) -> Iterable[Move]:
        """At least one for every row."""

    def playable(self, states: States) -> Array | np.bool_ | bool:
        """For an event's first part: where this fails, the event is passed over."""
        return True

    def seen(self, states: States) -> Array | None:
        """For a reroll: the name of the outcome that each row has before it."""
        return None

    def remarks(self, before: States, after: States) -> Iterable[str]:
        """For narration: what it did to one run, besides changing credits and resources."""
        return ()


@dataclass(eq=False)
class Fixed(Part):
    """A part that does the same in every state."""

    action: Action
    keys: Sequence[str] = ()
    layout: Hashable = None
    touches: Collection[Column] | None = None

    def __post_init__(self) -> None:
        self.exact = self.action.exact

    def moves(self, states: States) -> Iterable[Move]:
        return [Move(self.action)]
