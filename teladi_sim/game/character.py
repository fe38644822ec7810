"""Character creation: experience + faction + role, then the cap."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from types import MappingProxyType
from typing import NamedTuple, Self, TypeAlias

from teladi_sim.formulas.rational import fraction
from teladi_sim.game.ability import Ability
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.names import pick, require_distinct
from teladi_sim.inputs.numbers import Number, as_decimal

MAX_CREW = 50

ByStat: TypeAlias = Mapping[str, Fraction]


class Build(NamedTuple):
    """A faction and a role, spelled as the ruleset spells them. None adds nothing."""

    faction: str | None = None
    role: str | None = None

    @classmethod
    def of_owner(cls, owner: tuple[str | None, ...]) -> Self:
        """The least that has the abilities under this key of `Game.every_ability`."""
        return cls(role=owner[1]) if owner[0] == "roles" else cls(*owner[1:])

    def __str__(self) -> str:
        return " ".join(name for name in self if name) or "Anyone"


@dataclass(frozen=True)
class Character:
    build: Build
    stats: ByStat
    """Final values."""
    abilities: tuple[Ability, ...]

    def __hash__(self) -> int:
        return hash((self.build, *self.stats.values()))

    def granted(self, what: str) -> int:
        """How many they get of something that abilities grant, where anyone else gets one."""
        return max((dict(ability.grants).get(what, 1) for ability in self.abilities), default=1)


def all_builds(rules: Game) -> list[Build]:
    factions: list[str | None] = [*rules.factions] or [None]
    roles: list[str | None] = [*rules.roles] or [None]
    return [Build(*names) for names in product(factions, roles)]


def named_build(rules: Game, faction: str | None, role: str | None) -> Build:
    return Build(
        None if faction is None else pick(faction, rules.part("factions"), "faction"),
        None if role is None else pick(role, rules.part("roles"), "role"),
    )


@lru_cache(maxsize=1 << 14)
def modifiers(rules: Game, build: Build) -> ByStat:
    """What the faction and the role add to each stat, in the ruleset's order of stats."""
    faction = rules.factions[build.faction] if build.faction else {}
    bonus = rules.roles[build.role].bonus if build.role else {}
    added = {s: fraction(faction.get(s, 0)) + fraction(bonus.get(s, 0)) for s in rules.stats}
    return MappingProxyType(added)


def with_experience(rules: Game, build: Build, spent: ByStat) -> Character:
    """The cap applies last, and there is no floor. The budget is the caller's concern."""
    cap = fraction(rules.creation.cap)
    stats = {
        stat: min(start + spent[stat] if stat in spent else start, cap)
        for stat, start in modifiers(rules, build).items()
    }
    return Character(build, stats, rules.abilities_of(*build))


def spending(rules: Game, xp: Mapping[str, Number]) -> ByStat:
    """Experience as a user gives it, by stat, checked against the budget and the step."""
    require_distinct(map(str, xp))
    spent, step = dict.fromkeys(rules.stats, Fraction(0)), rules.creation.step
    for typed, amount in xp.items():
        stat = pick(typed, rules.stats, "stat")
        with at(stat):
            spent[stat] = fraction(as_decimal(amount))
            if spent[stat] < 0:
                raise InputError("experience spent cannot be negative")
            if step and spent[stat] % fraction(step):
                raise InputError(f"experience is spent in steps of {step:g} (creation.step)")
    total = sum(spent.values())
    if total > fraction(rules.creation.experience):
        raise InputError(
            f"{float(total):g} experience is spent, but creation.experience "
            f"gives only {rules.creation.experience:g}"
        )
    return spent


def speciality(rules: Game, role: str) -> str:
    """The stat that a role is about: its largest bonus, or else one that its abilities use."""
    bonus = rules.roles[role].bonus
    own = (one for one in rules.abilities_of(None, role) if one not in rules.abilities_of())
    used = {rules.stat_behind(ability) for ability in own}
    return max(rules.stats, key=lambda stat: (bonus.get(stat, 0), stat in used))


def all_in(rules: Game, stat: str) -> ByStat:
    """A specialist's spending: everything on one stat, whatever the cap takes."""
    budget, step = fraction(rules.creation.experience), rules.creation.smallest_step
    return {stat: budget // step * step}


def filled_in_turn(
    rules: Game, values: ByStat, experience: Fraction, order: Iterable[str]
) -> ByStat:
    """The spending that raises each stat in `order` to the cap, for as long as experience lasts."""
    spent = {}
    for stat in order:
        spent[stat] = min(max(fraction(rules.creation.cap) - values[stat], Fraction(0)), experience)
        experience -= spent[stat]
    return spent


def spread_evenly(rules: Game) -> ByStat:
    """A generalist's spending. Where a file sets a step, the first stats get the odd ones."""
    step = rules.creation.smallest_step
    each, odd = divmod(fraction(rules.creation.experience) // step, len(rules.stats))
    odd = odd if rules.creation.step else 0
    return {stat: (each + (place < odd)) * step for place, stat in enumerate(rules.stats)}


def specialist(rules: Game, build: Build) -> Character:
    spent = all_in(rules, speciality(rules, build.role)) if build.role else spread_evenly(rules)
    return with_experience(rules, build, spent)
