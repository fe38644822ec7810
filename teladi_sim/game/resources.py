"""Resources, such as hull or luck, and the amounts by which outcomes change them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    model_validator,
)

from teladi_sim.dice import notation
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Formula, Scope, formula, identifier
from teladi_sim.game.rolls import NamedRoll, every_fall, handfuls, in_cases, pools
from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.model import BadKeyError, Model, Name, converted, distinct_keys, whole

MAX_RESOURCES = 30
MAX_RESOURCE = 10**9
MAX_AMOUNT_FALLS = 10_000

CREDITS = "credits"
RESERVED = frozenset(
    (CREDITS, "won", "stat", "difficulty", "next", "name", "when", "weight", "text")
)
"""An outcome's keys, and the names that formulas already have."""

Level = Annotated[int, whole(-MAX_RESOURCE, MAX_RESOURCE)]


class Resource(Model):
    """A whole number that play changes. A change stops at the bounds."""

    start: Level
    min: Level = 0
    max: Level | None = None
    each: bool = False
    """Whether every member has their own."""

    @model_validator(mode="after")
    def _starts_within_bounds(self) -> Self:
        if self.start < self.min:
            raise InputError(f"it starts at {self.start:,}, below its min of {self.min:,}")
        if self.max is not None and self.start > self.max:
            raise InputError(f"it starts at {self.start:,}, above its max of {self.max:,}")
        return self


def pooled(resources: Mapping[str, Resource]) -> list[str]:
    """Those that formulas read like a roll, with a die for each member."""
    return [identifier(name) for name, resource in resources.items() if resource.each]


def _as_table(resource: Any) -> Any:
    return resource if isinstance(resource, Mapping | Resource) else {"start": resource}


def _freely_named(resources: dict[str, Resource]) -> dict[str, Resource]:
    require_identifiers(resources, taken=RESERVED)
    return resources


def require_identifiers(names: Collection[str], taken: Collection[str]) -> None:
    """Names that formulas can tell from one another and from those `taken`."""
    seen = set(taken)
    for name in names:
        spelled = identifier(name)
        if spelled in seen:
            raise BadKeyError(
                [name], f"{quoted(name)} already means something. Choose another name"
            )
        seen.add(spelled)


Resources = Annotated[
    dict[Name, Annotated[Resource, BeforeValidator(_as_table)]],
    Field(max_length=MAX_RESOURCES),
    distinct_keys,
    AfterValidator(_freely_named),
]


@dataclass(frozen=True)
class Amount:
    """A number or a formula, which may have dice in it. It is rounded down."""

    text: str
    formula: Formula
    rolls: tuple[NamedRoll, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """What it reads besides its own dice."""
        holes = (hole.names for roll in self.rolls for hole in roll.holes)
        return self.formula.names.union(*holes) - {roll.name for roll in self.rolls}

    def require_known(self, names: Collection[str], pools: Collection[str]) -> None:
        own = [roll.name for roll in self.rolls]
        self.formula.require_known([*names, *own], [*pools, *own])
        for roll in self.rolls:
            for hole in roll.holes:
                hole.require_known(names, pools)

    def spread(self, scope: Scope, cases: int = 1) -> list[tuple[Array | float, Array]]:
        """Each thing that it may come to, with its chance. Either may differ from case to case.

        Arrays in `scope` have one entry for each case.
        """
        if not self.rolls:
            return [(1.0, self.formula.evaluate(scope).floor())]
        merged: dict[tuple[bytes, bytes], tuple[Any, Array]] = {}
        columns = in_cases(scope, np.s_[:, None])
        for handful, among in handfuls(self.rolls, [self.formula], columns, cases):
            falls = every_fall(handful)
            if falls.weights.size > MAX_AMOUNT_FALLS:
                raise InputError(
                    f"{quoted(self.text)}: its dice can fall in over {MAX_AMOUNT_FALLS:,} ways"
                )
            applies = True if among.size == cases else np.isin(np.arange(cases), among)
            for fall, chance in enumerate(falls.weights / falls.weights.sum()):
                seen = pools(handful, [results[fall] for results in falls.results])
                comes_to = self.formula.evaluate({**scope, **seen}, applies).floor() * applies
                key = comes_to.tobytes(), among.tobytes()
                merged[key] = chance * applies + merged.get(key, (0,))[0], comes_to
        return list(merged.values())


@lru_cache(maxsize=4096)
def amount(typed: str | float, dialect: str | None = None) -> Amount:
    if not isinstance(typed, str):
        return Amount(formula(typed).text, formula(typed))
    text, dice = notation.dice_in_formula(typed, dialect)
    rolls = tuple(NamedRoll.of(name, plain) for name, plain in dice.items())
    return Amount(typed, formula(text), rolls)


def _as_amount(typed: Any, info: ValidationInfo) -> Amount:
    if isinstance(typed, Amount):
        return typed
    if isinstance(typed, bool) or not isinstance(typed, str | int | float):
        raise InputError(f"expected a number, or a formula in quotes, not {quoted(typed)}")
    return amount(typed, (info.context or {}).get("dialect"))


def _as_typed(one: Amount) -> str | int:
    constant = one.formula.constant
    return int(constant) if constant is not None and constant.denominator == 1 else one.text


AmountField = Annotated[Amount, converted(_as_amount, _as_typed)]
