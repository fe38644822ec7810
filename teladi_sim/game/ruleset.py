"""The model of a game's file, and the checks and abilities that it turns into."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Self, TypeAlias, TypeVar

import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import FormulaField, Scope, identifier
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.ability import (
    Abilities,
    Ability,
    AbilityTable,
    AnyKind,
    Kinds,
    Rounding,
    Stat,
)
from teladi_sim.game.check import Check
from teladi_sim.game.check_table import DEFAULT_READINGS, CheckTable, require_known_before_rolling
from teladi_sim.game.difficulties import Span, in_reach, least_with_dice
from teladi_sim.game.goals import MIDDLING, SUPPLIED, DifficultyBand, Mix, Strength, Target
from teladi_sim.game.resources import CREDITS, Resources, pooled, require_identifiers
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.model import (
    BadKeyError,
    Model,
    Name,
    by_kind,
    converted,
    decimal,
    declares,
    distinct_keys,
    under,
    validated,
)
from teladi_sim.inputs.names import fold, pick, require_distinct
from teladi_sim.inputs.numbers import PLACES
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.inputs.tables import Key, join_key

MAX_STATS = 30
MAX_FACTIONS = 200
MAX_ROLES = 50
MAX_CHECKS = 20
MAX_STAT = 100
MAX_EXPERIENCE = 100

TENTH = Fraction(1, 10)

Modifiers = Annotated[dict[Stat, Annotated[float, decimal(-MAX_STAT, MAX_STAT)]], distinct_keys]


def _faction(table: Any, info: ValidationInfo) -> Any:
    """Its modifiers and its `abilities` share one table. A stat may itself be called that."""
    if not isinstance(table, Mapping):
        raise InputError("expected a table")
    require_distinct(table)
    lists = [key for key in table if fold(key) == "abilities" and isinstance(table[key], list)]
    faction = validated(Modifiers, {key: table[key] for key in table if key not in lists}, info)
    for key in lists:
        with under("abilities"):
            faction["abilities"] = validated(Abilities, table[key], info)
    return faction


def _faction_table(faction: dict[str, Any]) -> dict[str, Any]:
    return {
        key: [ability.as_table() for ability in value] if isinstance(value, list) else value
        for key, value in faction.items()
    }


Faction = Annotated[dict[str, Any], converted(_faction, _faction_table)]


class Creation(Model):
    experience: Annotated[float, decimal(0, MAX_EXPERIENCE)]
    cap: Annotated[float, decimal(0, MAX_STAT)]
    step: Annotated[float, decimal(0.001, MAX_EXPERIENCE)] | None = None

    @property
    def smallest_step(self) -> Fraction:
        return fraction(self.step or 10**-PLACES)

    @property
    def search_step(self) -> Fraction:
        return fraction(self.step) if self.step else TENTH


class Role(Model):
    bonus: Modifiers = {}
    ability: Annotated[AnyKind, by_kind(Kinds)] | None = None
    abilities: Abilities | None = None


RoleT = TypeVar("RoleT", bound=Role)
MixT = TypeVar("MixT", bound=Mix)
Roles: TypeAlias = Annotated[
    Mapping[Name, RoleT], Field(max_length=MAX_ROLES), distinct_keys, declares("role")
]
Mixes: TypeAlias = Annotated[
    Mapping[Name, MixT], Field(min_length=1, max_length=20), distinct_keys, declares("mix")
]


class Repair(Model):
    fractions: Rounding


class Game(Ruleset):
    """Any game of stats, characters and checks. An extra's subclass adds tables of its own."""

    stats: Annotated[list[Name], Field(min_length=1, max_length=MAX_STATS), declares("stat")]
    creation: Creation
    resources: Resources = {}
    lose_when: FormulaField | None = None
    check: CheckTable
    checks: Annotated[dict[Name, CheckTable], Field(max_length=MAX_CHECKS), distinct_keys] = {}
    abilities: Abilities = []
    factions: Annotated[
        dict[Name, Faction], Field(max_length=MAX_FACTIONS), distinct_keys, declares("faction")
    ] = Field({}, validate_default=True)
    roles: Roles[Role] = Field({}, validate_default=True)
    repair: Repair | None = None
    mixes: Mixes[Mix] = Field({"even": {}}, validate_default=True)
    strength: Strength = Field({}, validate_default=True)
    targets: Annotated[dict[Name, Target], Field(max_length=100), distinct_keys] = {}

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        checks = self._built_checks("")
        with under("resources"):
            own = (name for check in checks.values() for name in check.readable)
            require_identifiers(self.resources, [*map(identifier, self.stats), *own])
        if self.lose_when:
            with under("lose_when"):
                readable = [*map(identifier, self.resources), CREDITS]
                self.lose_when.require_known(readable, pooled(self.resources))
        for path, ability in self._built_abilities(""):
            with under(*path, "dice"):
                _require_dice_fit(ability, list(checks.values()))
        for name, mix in self.mixes.items():
            if not mix.has_events(self.stats):
                raise BadKeyError(["mixes", name], "every event has a weight of 0")
        return self

    def supplied(self) -> Mapping[str, str]:
        if self.check.outcomes is not None:
            return SUPPLIED
        return {
            "check.ties": "A total must be above the difficulty to succeed.",
            "check.partial": "A total above the difficulty rounded down is a partial success.",
            "check.partial_worth": f"A partial is worth {DEFAULT_READINGS['partial_worth']:g} "
            "of a success.",
            **SUPPLIED,
        }

    def part(self, key: str) -> Any:
        """An optional table, for a question that makes no sense without it."""
        if not (table := getattr(self, key, None)):
            raise InputError(f"{self.origin}: {key}: this game has none")
        return table

    @cached_property
    def every_check(self) -> Mapping[str | None, Check]:
        """By name. The usual one comes first, under None."""
        return self._built_checks(f"{self.origin}: ")

    def check_name(self, typed: str | None) -> str | None:
        return None if typed is None else pick(typed, self.part("checks"), "check")

    def check_named(self, typed: str | None = None) -> Check:
        return self.every_check[self.check_name(typed)]

    def novice(self, check: str | None = None) -> Fraction:
        """Where a check's odds are read from: 0, unless nobody has that or it has no dice."""
        lowest = max(min(self.lowest_values.values()), Fraction(0))
        return least_with_dice(self.check_named(check), lowest, fraction(self.creation.cap))

    @cached_property
    def lowest_values(self) -> Mapping[str, Fraction]:
        """The least that any build starts with in each stat."""
        tables = self.factions.values(), [role.bonus for role in self.roles.values()]

        def least(stat: str) -> Fraction:
            added = sum(fraction(min((t.get(stat, 0) for t in some), default=0)) for some in tables)
            return min(Fraction(added), fraction(self.creation.cap))

        return {stat: least(stat) for stat in self.stats}

    def span(self, check: str | None = None) -> Span:
        """The difficulties that a game master picks from. Just 0, where a check takes none."""
        name = self.check_name(check)
        made, written = self.every_check[name], self._check_tables()[name].difficulties
        step = Fraction(1) if self.creation.search_step.denominator == 1 else TENTH
        step = fraction(written.step) if written and written.step else step
        whole = Span(Fraction(0), Fraction(0), step)
        if not written or written.has_share:
            whole = Span(*in_reach(made, self.novice(name), fraction(self.creation.cap)), step)
        with at(f"{made.place}.difficulties"):
            return written.within(whole) if written and made.takes_difficulty else whole

    def difficulties(self, check: str | None = None) -> Rational:
        return self.span(check).values

    def mix_named(self, typed: str | None = None) -> str:
        usual = self.strength.mix or next(iter(self.mixes))
        return usual if typed is None else pick(typed, self.mixes, "mix")

    def mix_difficulties(self, mix: Mix, check: str | None = None) -> tuple[Rational, Array]:
        """The difficulties that come up, and their chances. Only the usual check has bands."""
        if not self.check_named(check).takes_difficulty:
            return Rational.of([0]), np.ones(1)
        chances: dict[Fraction, float] = {}
        for band in mix.difficulties if check is None else [DifficultyBand(**MIDDLING)]:
            with at(f"{self.origin}: mixes: difficulties"):
                values = band.within(self.span(check)).values
            for place in range(values.shape[0] if band.weight else 0):
                value = values[place].item()
                chances[value] = chances.get(value, 0) + band.weight / values.shape[0]
        weights = np.array([chances[value] for value in sorted(chances)])
        return Rational.of(sorted(chances)), weights / weights.sum()

    def abilities_of(
        self, faction: str | None = None, role: str | None = None
    ) -> tuple[Ability, ...]:
        """Everybody's, then the role's, then the faction's."""
        owners = (("abilities",), ("roles", role), ("factions", faction))
        return tuple(one for owner in owners for one in self.every_ability.get(owner, ()))

    @cached_property
    def every_ability(self) -> Mapping[tuple[str | None, ...], list[Ability]]:
        """By owner: `("abilities",)` for everybody, `("roles", NAME)` or `("factions", NAME)`."""
        by_owner: dict[tuple[str | None, ...], list[Ability]] = {}
        for path, ability in self._built_abilities(f"{self.origin}: "):
            owner = path[: 1 if path[0] == "abilities" else 2]
            by_owner.setdefault(owner, []).append(ability)
        return by_owner

    @property
    def all_abilities(self) -> list[Ability]:
        """Whoever owns them."""
        return [one for owned in self.every_ability.values() for one in owned]

    @property
    def has_decisions(self) -> bool:
        """Whether the rules alone give a crew anything to decide."""
        return any(one.is_decision for one in self.all_abilities)

    @property
    def ability_tags(self) -> list[str]:
        return sorted({one.tag for one in self.all_abilities if one.tag})

    def stat_behind(self, ability: Ability) -> str | None:
        """The stat that an ability works on, if there is just one."""
        return ability.stat

    @cached_property
    def supplies_at_start(self) -> Scope:
        """What abilities read of the resources and `credits`, where no adventure is played."""
        return {CREDITS: 0} | {identifier(name): one.start for name, one in self.resources.items()}

    def _check_tables(self) -> dict[str | None, CheckTable]:
        return dict([(None, self.check), *self.checks.items()])

    def _built_checks(self, origin: str) -> dict[str | None, Check]:
        built = {}
        for name, table in self._check_tables().items():
            path = check_key(name)
            with under(*path):
                built[name] = table.check(join_key(path), self.resources, self.check, origin)
        return built

    def _built_abilities(self, origin: str) -> Iterator[tuple[tuple[Any, ...], Ability]]:
        lists: dict[tuple[str, ...], list[AbilityTable]] = {("abilities",): self.abilities}
        for name, role in self.roles.items():
            lists["roles", name, "abilities"] = role.abilities or []
            if role.ability:
                key = join_key(path := ("roles", name, "ability"))
                built = role.ability.ability(self.repair.fractions if self.repair else "down")
                yield path, replace(built, keys=(key, *built.keys), place=origin + key)
        for name, faction in self.factions.items():
            if isinstance(faction.get("abilities"), list):
                lists["factions", name, "abilities"] = faction["abilities"]
        for owner, tables in lists.items():
            key = join_key(owner)
            with under(*owner):
                require_distinct(table.name for table in tables)
            for position, table in enumerate(tables):
                with under(*owner, position):
                    place = f"{origin}{key}[{quoted(table.name)}]"
                    built = table.ability(self.stats, self.resources, keys=(key,), place=place)
                yield (*owner, position), built


def check_key(name: str | None) -> Key:
    """Where a file has this kind of check. None is the usual one."""
    return ("check",) if name is None else ("checks", name)


def _require_dice_fit(ability: Ability, checks: list[Check]) -> None:
    if not ability.dice:
        return
    fitting = [check for check in checks if check.with_dice(ability.dice) is not check]
    rolls = [roll.name for check in checks for roll in check.rolls]
    for roll in ability.dice if len(ability.dice) > 1 or not fitting else ():
        pick(roll.name, rolls, "roll")
    for check in fitting:
        unread = [] if check.takes_difficulty else ["difficulty"]
        known = [name for name in check.readable if name not in unread]
        require_known_before_rolling(ability.dice, check, known)
