"""Who rolls, from the arguments that users give: a final value, a character or a crew."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from teladi_sim.formulas.rational import fraction
from teladi_sim.game.character import (
    MAX_CREW,
    Build,
    Character,
    all_builds,
    all_in,
    modifiers,
    named_build,
    specialist,
    spending,
    with_experience,
)
from teladi_sim.game.ruleset import MAX_STAT, Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.names import fold, pick
from teladi_sim.inputs.numbers import Amounts, Number, as_amounts, as_decimal, as_list
from teladi_sim.inputs.tables import join_key

Experience: TypeAlias = Amounts
"""By stat: `{"piloting": 1.4}`, or `"piloting=1.4,morale=1.6"`."""
Crew: TypeAlias = Sequence[str | Character] | str
"""Members as `"Faction Role"`, who go all in, or as `"Faction Role: piloting=2,morale=1"`.
In one string, semicolons part them. In a game with neither, a member is `"anyone"`."""

CHARACTER_KEYS = ("stats", "creation", "factions", "roles", "abilities")


def final_value(rules: Game, value: object) -> Fraction:
    stat = as_decimal(value, -2 * MAX_STAT)
    if stat > rules.creation.cap:
        raise InputError(f"{stat:g} is above creation.cap, which is {rules.creation.cap:g}")
    return fraction(stat)


def character(
    rules: Game,
    value: Number | None,
    faction: str | None,
    role: str | None,
    xp: Experience | None,
) -> Character:
    """With `value`, every stat is that, and the faction and the role bring only their abilities."""
    build = named_build(rules, faction, role)
    if value is None:
        if faction is None and xp is None:
            by = "`faction` and `xp`" if rules.factions else "`xp`"
            raise InputError(f"give the final stat as `value`, or a character by {by}")
        with at("xp"):
            return with_experience(
                rules, build, spending(rules, as_amounts("" if xp is None else xp))
            )
    if xp is not None or (faction and ("factions", build.faction) not in rules.every_ability):
        raise InputError("`value` is the final stat, so it cannot go with `faction` or `xp`")
    with at("value"):
        stats = dict.fromkeys(rules.stats, final_value(rules, value))
    return Character(build, stats, rules.abilities_of(*build))


def crew_members(rules: Game, crew: Crew | None) -> list[Character]:
    """None is a specialist in each role, with no faction, or else one in each stat."""
    if crew is None:
        specialists = [specialist(rules, Build(role=role)) for role in rules.roles] or [
            with_experience(rules, Build(), all_in(rules, stat)) for stat in rules.stats
        ]
        return [one if rules.game else _as_any_faction_starts(rules, one) for one in specialists]
    entries = crew.split(";") if isinstance(crew, str) else as_list(crew)
    entries = [entry for entry in entries if str(entry).strip()]
    with at("crew"):
        if not 1 <= len(entries) <= MAX_CREW:
            raise InputError(f"needs from 1 to {MAX_CREW} members")
        return [one if isinstance(one, Character) else _member(rules, str(one)) for one in entries]


def character_or_crew(
    rules: Game,
    value: Number | None,
    faction: str | None,
    role: str | None,
    xp: Experience | None,
    crew: Crew | None,
) -> list[Character]:
    if crew is None:
        return [character(rules, value, faction, role, xp)]
    if any(part is not None for part in (value, faction, role, xp)):
        raise InputError("give a crew or one character, not both")
    return crew_members(rules, crew)


def keys_of(builds: Iterable[Build], *, created: bool) -> list[str]:
    """What such characters rest on. One who is not `created` has a final stat given outright."""
    tables = (pair for build in builds for pair in zip(("factions", "roles"), build, strict=True))
    keys = [join_key((table, name)) for table, name in tables if name]
    return [*keys, "creation"] if created else keys


def _as_any_faction_starts(rules: Game, one: Character) -> Character:
    """A game of one's own may keep its starting stats in its factions, and nobody has less."""
    factions = [modifiers(rules, Build(faction=name)) for name in rules.factions]
    cap, novice, stats = fraction(rules.creation.cap), rules.novice(), {}
    for stat, value in one.stats.items():
        given = max(min((added[stat] for added in factions), default=0), 0)
        stats[stat] = min(max(value + given, novice or value), cap)
    return replace(one, stats=stats)


def _member(rules: Game, entry: str) -> Character:
    builds = {str(build): build for build in all_builds(rules)}
    if ":" not in entry or fold(entry) in map(fold, builds):
        return specialist(rules, builds[pick(entry, builds, "build")])
    name, _, xp = entry.rpartition(":")
    build = builds[pick(name, builds, "build")]
    with at(str(build)):
        return with_experience(rules, build, spending(rules, as_amounts(xp)))
