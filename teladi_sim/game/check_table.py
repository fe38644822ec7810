"""A check as a file writes it: by its outcomes' formulas, or by `ties` and `partial`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from teladi_sim.dice.notation import DiceWithFormulas
from teladi_sim.formulas.formula import Formula, FormulaField, identifier
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.check import Check, Outcome, named_rolls
from teladi_sim.game.difficulties import DifficultyRange
from teladi_sim.game.resources import CREDITS, AmountField, Resource, pooled, require_identifiers
from teladi_sim.game.rolls import MAX_ROLLS_NAMED, NamedRoll, read_through
from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.model import (
    BadKeyError,
    Chance,
    Model,
    Name,
    by_shape,
    decimal,
    distinct_keys,
    under,
)
from teladi_sim.inputs.names import pick, require_distinct
from teladi_sim.inputs.numbers import as_decimal

MAX_OUTCOMES = 30
MAX_LET = 20
MAX_MARGIN = 100

DEFAULT_READINGS: dict[str, Any] = {"ties": "fail", "partial": "floor", "partial_worth": 0.4}

_COLUMNS = ("stat", "difficulty", "from", "to", "rung", "wanted")

_RollsByName = Annotated[
    dict[Name, DiceWithFormulas], Field(min_length=1, max_length=MAX_ROLLS_NAMED), distinct_keys
]
CheckDice = Annotated[str | dict[str, str], by_shape(_RollsByName, otherwise=DiceWithFormulas)]


def _partial_reading(value: Any) -> str | float:
    if isinstance(value, str) and not any(map(str.isdigit, value)):
        return pick(value, ("floor", "floor-inclusive"), "value")
    return as_decimal(value, 0, MAX_MARGIN)


Partial = Annotated[Literal["floor", "floor-inclusive"] | float, BeforeValidator(_partial_reading)]


class OutcomeTable(Model):
    name: Name
    when: FormulaField | None = None
    worth: Annotated[float, decimal(-1000, 1000)]
    effect: Annotated[dict[Name, AmountField], distinct_keys] | None = None


class CheckTable(Model):
    dice: CheckDice
    let: Annotated[dict[Name, FormulaField], Field(max_length=MAX_LET), distinct_keys] | None = None
    outcomes: Annotated[list[OutcomeTable], Field(max_length=MAX_OUTCOMES)] | None = None
    difficulties: DifficultyRange | None = None
    ties: Literal["fail", "succeed"] | None = None
    partial: Partial | None = None
    partial_worth: Chance | None = None

    @model_validator(mode="after")
    def _reads_only_what_it_has(self) -> Self:
        rolls = named_rolls(self.dice)
        known = ["stat", "difficulty"]
        with under("dice"):
            require_identifiers(() if isinstance(self.dice, str) else self.dice, known)
            if self.outcomes is None and len(rolls) > 1:
                raise InputError("with several rolls, a check needs `outcomes` that read them")
        known += (pools := [roll.name for roll in rolls])
        with under("let"):
            require_identifiers(self.let or (), known)
        for name, named in (self.let or {}).items():
            with under("let", name):
                named.require_known(known, pools)
            known.append(identifier(name))
        with under("dice"):
            require_known_before_rolling(rolls, Check(rolls, (), self._let), known)
        if self.outcomes is not None:
            with under("outcomes"):
                _require_sound(self.outcomes, known, pools)
        return self

    @property
    def _let(self) -> tuple[tuple[str, Formula], ...]:
        return tuple((identifier(name), named) for name, named in (self.let or {}).items())

    def check(
        self, key: str, resources: Mapping[str, Resource], fallback: "CheckTable", origin: str
    ) -> Check:
        """`key` is where the ruleset has it. Readings that it leaves out are `fallback`'s."""
        rolls, let = named_rolls(self.dice), self._let
        where: dict[str, Any] = {"place": origin + key, "range_key": f"{key}.difficulties"}
        if self.outcomes is None:
            given = DEFAULT_READINGS | fallback.as_table() | self.as_table()
            outcomes = _over_difficulty(rolls[0].name, *(given[name] for name in DEFAULT_READINGS))
            keys = tuple(
                f"{key if getattr(self, name) is not None else 'check'}.{name}"
                for name in ("dice", "ties", "partial")
            )
            return Check(rolls, outcomes, let, rises=True, keys=keys, **where)
        keys = tuple(f"{key}.{name}" for name in ("dice", "let", "outcomes"))
        readable = [*Check(rolls, (), let).readable, *map(identifier, resources), CREDITS]
        written = []
        for position, one in enumerate(self.outcomes):
            effect = []
            for name, change in (one.effect or {}).items():
                with under("outcomes", position, "effect", name):
                    change.require_known(
                        readable, [*(roll.name for roll in rolls), *pooled(resources)]
                    )
                    effect.append((pick(name, [*resources, CREDITS], "resource"), change))
            written.append(Outcome(one.name, fraction(one.worth), one.when, tuple(effect)))
        return Check(rolls, tuple(written), let, keys=keys, **where)


def require_known_before_rolling(dice: Sequence[NamedRoll], check: Check, known: list[str]) -> None:
    """A count or sides may read a check's `let` names, unless they rest on its rolls."""
    for hole in (hole for roll in dice for hole in roll.holes):
        hole.require_known(known)
        if early := read_through(hole.names, check.scope(0, 0)) & {one.name for one in check.rolls}:
            raise InputError(f"{quoted(hole.text)} reads {min(early)}, which is not rolled yet")


def _require_sound(outcomes: list[OutcomeTable], known: list[str], pools: list[str]) -> None:
    if len(outcomes) < 2:
        raise InputError("a check needs at least two outcomes")
    require_distinct(outcome.name for outcome in outcomes)
    for position, outcome in enumerate(outcomes):
        is_last = position + 1 == len(outcomes)
        if identifier(outcome.name) in _COLUMNS:
            raise BadKeyError([position, "name"], "tables have a column of this name already")
        if position and outcome.worth > outcomes[position - 1].worth:
            raise BadKeyError(
                [position, "worth"], "it is worth more than the one before. List the best first"
            )
        with under(position, "when"):
            if is_last and outcome.when:
                raise InputError("the last outcome takes whatever is left, so it has no `when`")
            if not (is_last or outcome.when):
                raise InputError("every outcome but the last needs a `when`")
            if outcome.when:
                outcome.when.require_known(known, pools)


def _over_difficulty(
    roll: str, ties: str, partial: str | float, partial_worth: float
) -> tuple[Outcome, ...]:
    """Dice + stat against the difficulty, with a partial success just below it."""
    beats = ">" if ties == "fail" else ">="
    near = {"floor": "> floor(difficulty)", "floor-inclusive": ">= floor(difficulty)"}.get(
        str(partial), f"> difficulty - {partial}"
    )
    return (
        Outcome.of("success", 1, f"{roll} + stat {beats} difficulty"),
        Outcome.of("partial", partial_worth, f"{roll} + stat {near}"),
        Outcome.of("failure", 0),
    )
