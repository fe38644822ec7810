"""The part of a ruleset that says what counts as balanced: event mixes and designers' targets."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from teladi_sim.game.ability import Stat
from teladi_sim.game.difficulties import Difficulty, Ends
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.model import (
    Chance,
    Model,
    Name,
    Weight,
    by_kind,
    distinct_keys,
    refers_to,
    whole,
)

SUPPLIED = {
    "mixes": "Every stat is called on equally often, at middling difficulties.",
    "strength": "The size of a crew, and how large a difference is unfair, are our choices.",
}
"""What is assumed where a file that extends nothing leaves these keys out."""

MAX_EVENTS = 100

MixName = Annotated[Name, refers_to("mix")]


class DifficultyBand(Ends):
    """Its shares are of the check's own range."""

    weight: Weight = 1


MIDDLING = {"from": "30%", "to": "90%"}


class Mix(Model):
    """How often each sort of event comes up."""

    checks: Annotated[dict[Stat, Weight], distinct_keys] = {}
    difficulties: list[DifficultyBand] = Field(
        [MIDDLING], min_length=1, max_length=100, validate_default=True
    )
    repeat_repairs: Chance = 0.4
    tags: Annotated[dict[Name, Chance], distinct_keys] = {}
    """The share of checks that have each tag."""
    other_checks: Annotated[dict[Name, Chance], distinct_keys] = {}
    """The share of checks that are of each further kind."""
    personal: Chance = 0.4
    partial_worth: Chance | None = None

    @model_validator(mode="after")
    def _has_difficulties(self) -> Self:
        if not any(band.weight for band in self.difficulties):
            raise InputError("every band of difficulties has a weight of 0")
        return self

    def check_weight(self, stat: str) -> float:
        return self.checks.get(stat, 1)

    def has_events(self, stats: Iterable[str]) -> bool:
        return any(map(self.check_weight, stats))


class Strength(Model):
    mix: MixName | None = None
    """The first by default."""
    crew_size: Annotated[int, whole(1, 50)] = 4
    tolerance: Chance = 0.05
    events: Annotated[int, whole(1, MAX_EVENTS)] = 10


class _Target(Model):
    at_least: Chance | None = None
    at_most: Chance | None = None

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise InputError("a target needs `at_least`, `at_most` or both")
        if self.bounds[0] > self.bounds[1]:
            raise InputError("`at_least` is above `at_most`")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return self.at_least or 0.0, 1.0 if self.at_most is None else self.at_most


class FactionGap(_Target):
    kind: Literal["faction-gap"]
    mix: MixName | None = None


class RoleGap(_Target):
    kind: Literal["role-gap"]
    mix: MixName | None = None


class SpecialistOdds(_Target):
    kind: Literal["specialist-odds"]
    difficulty: Difficulty
    role: Annotated[Name, refers_to("role")] | None = None
    faction: Annotated[Name, refers_to("faction")] | None = None


_Targets: TypeAlias = FactionGap | RoleGap | SpecialistOdds
Target = Annotated[_Targets, by_kind(_Targets)]
