"""Phrases that several analyses share."""

from collections.abc import Callable, Iterable, Sequence
from typing import SupportsFloat

from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.odds import STAND_IN_TRIALS
from teladi_sim.game.character import Build
from teladi_sim.inputs.names import listed
from teladi_sim.results import units


def stat_name(stat: str) -> str:
    """Capitalised as games do, unless the designer has styled it."""
    return stat.capitalize() if stat.islower() else stat


def amount(value: SupportsFloat) -> str:
    return units.number(float(value))


def stat_at(stat: str, value: SupportsFloat) -> str:
    return f"{stat_name(stat)} {amount(value)}"


def range_text(low: SupportsFloat, high: SupportsFloat) -> str:
    return amount(low) if low == high else f"{amount(low)} to {amount(high)}"


def build_columns(builds: Sequence[Build]) -> dict[str, list[str | None]]:
    """`faction` and `role`, less any that the game lacks."""
    columns = {"faction": [b.faction for b in builds], "role": [b.role for b in builds]}
    return {name: column for name, column in columns.items() if any(column)}


def all_at(names: Iterable[object], values: Array, level: float) -> str:
    """Everyone whose value is this one, so that a tie singles nobody out."""
    tied = (name for name, value in zip(names, values, strict=True) if abs(value - level) < 1e-9)
    return listed(tied, most=3)


def extremes(names: Sequence[object], values: Array, shown: Callable[[float], str]) -> list[str]:
    """The highest value and the lowest, each with who has it."""
    return [f"{shown(end)} ({all_at(names, values, end)})" for end in (values.max(), values.min())]


def stand_in_note(is_exact: bool) -> tuple[str, ...]:
    note = f"Some dice are past exact reach, so their odds come from {STAND_IN_TRIALS:,} rolls."
    return () if is_exact else (note,)
