"""The crew, as a file gives it and as characters, and all else that an event is played with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import BeforeValidator

from teladi_sim.adventure.money import Credits
from teladi_sim.adventure.scope import Names
from teladi_sim.game.attempt import Attempt
from teladi_sim.game.character import (
    Build,
    ByStat,
    Character,
    all_in,
    filled_in_turn,
    named_build,
    speciality,
    spending,
    with_experience,
)
from teladi_sim.game.check import Check
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.model import Model, Name
from teladi_sim.inputs.names import as_name, fold, pick
from teladi_sim.inputs.numbers import as_decimal

T = TypeVar("T")

SPECIALIST: Literal["specialist"] = "specialist"


def _experience(xp: Any) -> Any:
    if isinstance(xp, str) and fold(xp) == SPECIALIST:
        return SPECIALIST
    if not isinstance(xp, dict):
        raise InputError(f'expected a table of stats and experience, or "{SPECIALIST}"')
    amounts = {}
    for stat, amount in xp.items():
        with at(as_name(stat)):
            amounts[stat] = as_decimal(amount)
    return amounts


class Member(Model):
    name: Name
    faction: Name | None = None
    role: Name | None = None
    xp: Annotated[dict[str, float] | Literal["specialist"], BeforeValidator(_experience)] = {}
    credits: Credits = 0
    learns: list[Name] = []
    """The stats that a campaign's experience goes to first."""

    def character(self, rules: Game) -> Character:
        """As they start."""
        with at(f"crew[{quoted(self.name)}]"):
            for key, choices in (("faction", rules.factions), ("role", rules.roles)):
                if choices and getattr(self, key) is None:
                    raise InputError(f"{key}: this key is required")
            build = named_build(rules, self.faction, self.role)
            self._wishes(rules)
            with at("xp"):
                return with_experience(rules, build, self._spent(rules, build))

    def _spent(self, rules: Game, build: Build) -> ByStat:
        if not isinstance(self.xp, str):
            return spending(rules, self.xp)
        if not build.role:
            raise InputError("a specialist needs a role, which says what their stat is")
        return all_in(rules, speciality(rules, build.role))

    def _wishes(self, rules: Game) -> list[str]:
        with at("learns"):
            return [pick(stat, rules.stats, "stat") for stat in self.learns]

    def grown(self, rules: Game, character: Character, experience: Fraction) -> Character:
        """Experience fills each stat to the cap in turn. What is then left is lost."""
        role = character.build.role
        own = [speciality(rules, role)] if role else []
        order = dict.fromkeys([*self._wishes(rules), *own, *rules.stats])
        gains = filled_in_turn(rules, character.stats, experience, order)
        stats = {stat: value + gains[stat] for stat, value in character.stats.items()}
        return Character(character.build, stats, character.abilities)


class Player(NamedTuple):
    """A member under some rules, at some point of a campaign."""

    name: str
    character: Character
    credits: int


@dataclass(frozen=True, eq=False)
class Setting:
    """What an event needs to know to be made ready for play."""

    rules: Game
    crew: Sequence[Player]
    names: Names
    capacity: int | None
    known: dict[Any, Any] = field(default_factory=dict)
    """What was worked out under these rules, for any crew."""
    attempts: dict[Check, dict[Any, Attempt]] = field(default_factory=dict)
    """This crew's, which events with the same check share."""

    @cached_property
    def characters(self) -> list[Character]:
        return [one.character for one in self.crew]

    def seats(self, key: str, names: Sequence[str] | None) -> list[int]:
        """The places in the crew of these members. None is everyone."""
        members = self.names.members
        with at(key):
            return [members.index(pick(name, members, "crew member")) for name in names or members]

    def named(self, key: str, names: Sequence[str] | None) -> list[Player]:
        return [self.crew[seat] for seat in self.seats(key, names)]

    def once(self, work: Callable[..., T], *arguments: Any) -> T:
        """`work(rules, *arguments)`, which is worked out only the first time."""
        key = (work, *arguments)
        if key not in self.known:
            self.known[key] = work(self.rules, *arguments)
        return self.known[key]
