"""Phrases that several analyses share."""

from teladi_sim.inputs.numbers import SCALE
from teladi_sim.inputs.tables import join_key
from teladi_sim.results import units
from teladi_sim.teladi.character import Build

CHECK_KEYS = ("check.dice", "check.ties", "check.partial")
"""The ruleset keys that every check reads."""
CHARACTER_KEYS = ("stats", "creation", "factions", "roles")


def stat_name(stat: str) -> str:
    """Capitalised as the game does, unless the designer has styled it."""
    return stat.capitalize() if stat.islower() else stat


def amount(thousandths: float) -> str:
    return units.number(thousandths / SCALE)


def stat_at(stat: str, thousandths: int) -> str:
    return f"{stat_name(stat)} {amount(thousandths)}"


def keys_of(build: Build) -> list[str]:
    """The ruleset keys that a character of this build reads."""
    tables = zip(("factions", "roles"), build, strict=True)
    keys = [join_key((table, name)) for table, name in tables if name]
    return [*keys, "creation"] if build.faction else keys
