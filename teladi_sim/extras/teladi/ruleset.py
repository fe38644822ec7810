"""The tables that Teladi Gain adds to a game: negotiation, trade, votes and boarding.

A game of one's own may have any of them. `data/rulesets/teladi-gain.toml` explains each key.
"""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from teladi_sim.dice.notation import Dice
from teladi_sim.game.ability import Ability, AnyKind, Kind, Kinds, Rounding, Stat
from teladi_sim.game.difficulties import Difficulty
from teladi_sim.game.goals import Mix, Strength
from teladi_sim.game.ruleset import Game, Mixes, Role, Roles
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.model import BadKeyError, Model, Weight, by_kind, decimal, whole

_READINGS = {
    "negotiation.fractions": "A negotiator's total is rounded down.",
    "negotiation.outside": "A total beyond the negotiation table takes the nearest row.",
    "negotiation.second_roll": "The gains of two negotiation rolls add up.",
    "vote.count": "In a vote, each side adds up its voters' strength.",
}


class TableRow(Model):
    lowest: Annotated[int, whole(-10_000, 10_000)] = Field(alias="from")
    highest: Annotated[int, whole(-10_000, 10_000)] = Field(alias="to")
    gain: Annotated[float, decimal(-99, 99)]

    def __str__(self) -> str:
        return f"{self.lowest} to {self.highest}"


class Negotiation(Model):
    stat: Stat
    dice: Dice
    fractions: Rounding = "down"
    outside: Literal["clamp", "no-change"] = "clamp"
    second_roll: Literal["add", "compound", "best"] = "add"
    table: Annotated[list[TableRow], Field(min_length=1, max_length=200)]

    @field_validator("table")
    @classmethod
    def _in_order(cls, table: list[TableRow]) -> list[TableRow]:
        for index, row in enumerate(table):
            if row.lowest > row.highest:
                raise BadKeyError([index], f"the row {row} runs backwards")
        rows = sorted(table, key=lambda row: row.lowest)
        for lower, upper in pairwise(rows):
            if upper.lowest <= lower.highest:
                raise InputError(f"the rows {lower} and {upper} overlap")
        return rows

    @model_validator(mode="after")
    def _keeps_prices_positive(self) -> Self:
        if self.second_roll == "add" and any(abs(row.gain) >= 50 for row in self.table):
            raise BadKeyError(
                ["table"],
                "two gains of 50% or more would add up to the whole price. "
                'Use smaller ones, or second_roll = "compound"',
            )
        return self


class Trade(Model):
    spread: Annotated[float, decimal(0, 99.9)]


class Vote(Model):
    stat: Stat
    dice: Dice
    count: Literal["sum", "highest"] = "sum"


class Operation(Model):
    """One boarding operation. The party is beaten back when it takes more than `hits` hits."""

    difficulty: Difficulty
    progress: Annotated[int, whole(1, 60)]
    enemy_hits: Annotated[int, whole(0, 60)]
    hits: Annotated[int, whole(0, 60)]
    rounds: Annotated[int, whole(1, 60)]


class Boarding(Model):
    stat: Stat
    operation: Operation


class SecondNegotiation(Kind):
    kind: Literal["second-negotiation"]

    def ability(self, repair: Rounding) -> Ability:
        return Ability(self.name, grants=(("negotiations", 2),))


class ExtraActions(Kind):
    kind: Literal["extra-actions"]
    actions: Annotated[int, whole(1, 10)] = 2

    def ability(self, repair: Rounding) -> Ability:
        return Ability(self.name, grants=(("actions", self.actions),))


class TeladiRole(Role):
    ability: Annotated[AnyKind, by_kind(Kinds | SecondNegotiation | ExtraActions)] | None = None


class TeladiMix(Mix):
    trades: Weight = 1
    boardings: Weight = 1

    def has_events(self, stats: Iterable[str]) -> bool:
        return bool(self.trades or self.boardings) or super().has_events(stats)


class TeladiStrength(Strength):
    trade_gain: Annotated[float, decimal(0.1, 1000)] = 20
    boarding_successes: Annotated[float, decimal(0.1, 100)] = 4


class TeladiRules(Game):
    GAME: ClassVar[str] = "teladi-gain"

    roles: Roles[TeladiRole] = Field({}, validate_default=True)
    mixes: Mixes[TeladiMix] = Field({"even": {}}, validate_default=True)
    strength: TeladiStrength = Field({}, validate_default=True)
    negotiation: Negotiation | None = None
    trade: Trade | None = None
    vote: Vote | None = None
    boarding: Boarding | None = None

    def supplied(self) -> Mapping[str, str]:
        parts = {key: why for key, why in _READINGS.items() if getattr(self, key.split(".")[0])}
        return {**super().supplied(), **parts}

    def stat_behind(self, ability: Ability) -> str | None:
        parts = {"negotiations": self.negotiation, "actions": self.boarding}
        used = (parts[what] for what, times in ability.grants if times > 1)
        return next((part.stat for part in used if part), ability.stat)


RULESET = TeladiRules
