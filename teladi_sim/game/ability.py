"""Abilities: as a file writes them, and as the one value that every rule reads."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import Field, PlainSerializer, model_validator

from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Formula, FormulaField, Scope, formula, identifier
from teladi_sim.formulas.rational import Rational, where
from teladi_sim.game.check import named_rolls
from teladi_sim.game.check_table import CheckDice
from teladi_sim.game.resources import CREDITS, Level
from teladi_sim.game.rolls import NamedRoll
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.model import (
    BadKeyError,
    Model,
    Name,
    distinct_keys,
    refers_to,
    under,
    whole,
)
from teladi_sim.inputs.names import fold, pick

MAX_TRIES = 100
MAX_ABILITIES = 20
MAX_USES = 100

REPEAT_REPAIR = "repeat repair"
"""The tag of a repair that has been made before."""

Stat = Annotated[Name, refers_to("stat")]
Rounding: TypeAlias = Literal["down", "nearest", "up"]
Helps: TypeAlias = Literal["self", "others", "crew"]

ROUNDED: Mapping[Rounding, str] = {
    "down": "floor({})",
    "nearest": "floor({} + 1/2)",
    "up": "ceil({})",
}
"""Each reading of a fraction, as a formula around one."""


class Boost(NamedTuple):
    """What an ability brings. Each part broadcasts against the scope that it was read in."""

    applies: Array
    bonus: Rational
    """0 where it does not apply."""
    tries: Array
    """1 where it does not apply."""


@dataclass(frozen=True)
class Ability:
    name: str
    stat: str | None = None
    tag: str | None = None
    """Folded."""
    when: Formula | None = None
    helps: Helps = "self"
    bonus: Formula | None = None
    tries: Formula | None = None
    """A file's `rolls`."""
    dice: tuple[NamedRoll, ...] = ()
    reroll: bool = False
    uses: int | None = None
    cost: tuple[tuple[str, int], ...] = ()
    """By resource, as the ruleset spells it, or `credits`."""
    takes_over: bool = False
    """Whether its owner may make a crewmate's check."""
    grants: tuple[tuple[str, int], ...] = ()
    """Numbers for an extra's rules, such as `actions` in a round."""
    keys: tuple[str, ...] = field(default=(), compare=False)
    """The ruleset keys that it rests on, its own first."""
    place: str = field(default="ability", compare=False)

    @property
    def is_decision(self) -> bool:
        return self.uses is not None or bool(self.cost)

    @property
    def reads(self) -> frozenset[str]:
        return frozenset().union(*(one.names for one in (self.when, self.bonus, self.tries) if one))

    def suits(self, stat: str, tags: Collection[str]) -> bool:
        """Whether it can bear on a check of this stat, with these folded tags."""
        return not self.grants and self.stat in (None, stat) and self.tag in (None, *tags)

    def boost(self, scope: Scope) -> Boost:
        """`scope` has the owner's stats, the resources and `credits`."""
        with at(self.place):
            applies = self.when.holds(scope) if self.when else np.array(True)
            bonus = self.bonus.evaluate(scope, applies) if self.bonus else Fraction(0)
            tries = self.tries.evaluate(scope, applies).floor() if self.tries else np.array(1)
            tries = np.where(applies & (abs(tries) > 1), tries, 1)
            if abs(tries).max() > MAX_TRIES:
                raise InputError(f"rolls: {abs(tries).max():,} is over the limit of {MAX_TRIES}")
        return Boost(applies, where(applies, bonus, 0), tries)


class AbilityTable(Model):
    name: Name
    stat: Stat | None = None
    tag: Name | None = None
    when: FormulaField | None = None
    helps: Helps | None = None
    bonus: FormulaField | None = None
    rolls: FormulaField | None = None
    dice: CheckDice | None = None
    reroll: bool | None = None
    uses: Annotated[int, whole(0, MAX_USES)] | None = None
    cost: Annotated[dict[Name, Level], distinct_keys] | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        before_the_roll = any(one is not None for one in (self.bonus, self.rolls, self.dice))
        if not (before_the_roll or self.reroll):
            raise InputError("an ability needs a `bonus`, `rolls`, `dice` or `reroll`")
        if self.reroll and self.uses is None and not self.cost:
            raise BadKeyError(["reroll"], "a reroll needs `uses` or a `cost`, or it never ends")
        if self.rolls and not -MAX_TRIES <= (self.rolls.constant or 0) <= MAX_TRIES:
            raise BadKeyError(["rolls"], f"over the limit of {MAX_TRIES}")
        return self

    def ability(
        self, stats: Collection[str], resources: Collection[str], **details: Any
    ) -> Ability:
        readable = [*map(identifier, [*stats, *resources]), CREDITS, "stat"]
        for key in ("when", "bonus", "rolls"):
            if written := getattr(self, key):
                with under(key):
                    written.require_known(readable, ())
                    for name in (name for name in written.names if readable.count(name) > 1):
                        raise InputError(
                            f"{quoted(written.text)}: {quoted(name)} could mean two things. "
                            "Rename the stat"
                        )
        with under("cost"):
            cost = {
                pick(name, [*resources, CREDITS], "resource"): n
                for name, n in (self.cost or {}).items()
            }
        return Ability(
            self.name,
            self.stat,
            self.tag and fold(self.tag),
            self.when,
            self.helps or "self",
            self.bonus,
            self.rolls,
            named_rolls(self.dice) if self.dice else (),
            bool(self.reroll),
            self.uses,
            tuple(cost.items()),
            **details,
        )


Abilities = Annotated[list[AbilityTable], Field(max_length=MAX_ABILITIES)]


class Kind(Model):
    """A role's `ability`: shorthand for a common sort. An extra may add kinds of its own."""

    name: Name = "Unnamed ability"

    @abstractmethod
    def ability(self, repair: Rounding) -> Ability:
        """Its `keys` are those that it rests on besides its own."""


class TakeCheck(Kind):
    kind: Literal["take-check"]
    stat: Stat

    def ability(self, repair: Rounding) -> Ability:
        return Ability(self.name, self.stat, takes_over=True)


class KeepHighest(Kind):
    kind: Literal["keep-highest"]
    stat: Stat
    dice: Annotated[int, whole(1, MAX_TRIES)] = 2

    def ability(self, repair: Rounding) -> Ability:
        return Ability(self.name, self.stat, tries=formula(self.dice))


class RepeatRepair(Kind):
    kind: Literal["repeat-repair"]
    stat: Stat

    def ability(self, repair: Rounding) -> Ability:
        by_stat = formula(f"max({ROUNDED[repair].format('stat')}, 1)")
        return Ability(self.name, self.stat, REPEAT_REPAIR, tries=by_stat, keys=("repair",))


Kinds: TypeAlias = TakeCheck | KeepHighest | RepeatRepair
AnyKind = Annotated[Kind, PlainSerializer(Kind.as_table)]
"""Written out with the keys of its own kind."""
