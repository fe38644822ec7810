"""Phrases that several analyses share."""

from collections.abc import Sequence

from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.numbers import SCALE
from teladi_sim.inputs.tables import join_key
from teladi_sim.results import units
from teladi_sim.teladi.character import Build
from teladi_sim.teladi.ruleset import TeladiRules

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


def build_columns(builds: Sequence[Build]) -> dict[str, list[str | None]]:
    return {"faction": [b.faction for b in builds], "role": [b.role for b in builds]}


def spending_text(rules: TeladiRules, spent: Array) -> str:
    """An allocation as `xp` takes it, the largest share first."""
    shares = sorted(zip(rules.stats, spent.tolist(), strict=True), key=lambda share: -share[1])
    return ", ".join(f"{stat}={amount(share)}" for stat, share in shares if share)
