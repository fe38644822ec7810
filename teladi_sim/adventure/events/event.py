"""What every kind of event, and every outcome, has in a file."""

from abc import abstractmethod
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
)

from teladi_sim.adventure.effects import Change, Effects, Landing
from teladi_sim.adventure.money import MAX_CREDITS
from teladi_sim.adventure.parts import Part
from teladi_sim.adventure.scope import Names
from teladi_sim.adventure.setting import Setting
from teladi_sim.formulas.formula import Formula, FormulaField, formula
from teladi_sim.game.difficulties import MAX_DIFFICULTY
from teladi_sim.game.resources import CREDITS, AmountField
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.model import Model, Name, Text, converted
from teladi_sim.inputs.names import pick
from teladi_sim.inputs.numbers import as_decimal, as_real

MAX_TAGS = 50


def as_difficulty(typed: Any) -> float | Formula:
    """A number, within its limits, or else a formula."""
    if isinstance(typed, Formula):
        return typed
    if isinstance(typed, str) and not _is_a_number(typed):
        return formula(typed)
    return as_decimal(typed, -MAX_DIFFICULTY, MAX_DIFFICULTY)


def _is_a_number(text: str) -> bool:
    with suppress(ValueError):
        float(text.replace(",", "").replace("−", "-"))
        return True
    return False


def as_typed(difficulty: float | Formula) -> float | str:
    return difficulty.text if isinstance(difficulty, Formula) else difficulty


Difficulty = Annotated[Any, converted(lambda typed, _: as_difficulty(typed), as_typed)]


def _within_limits(typed: Any) -> Any:
    if _is_a_number(typed) if isinstance(typed, str) else type(typed) in (int, float):
        return as_real(typed, -MAX_CREDITS, MAX_CREDITS)
    return typed


OutcomeAmount = Annotated[AmountField, BeforeValidator(_within_limits)]


class Outcome(Model):
    """Its other keys are resources, which are known only once there is a game."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, OutcomeAmount]

    credits: OutcomeAmount | None = None
    next: Name | None = None

    def changes(
        self, key: str, names: Names, known: Collection[str] = (), rolls: Collection[str] = ()
    ) -> list[Change]:
        """Amounts may read what is `known` as well as the state. Some of that may be `rolls`."""
        changes = []
        for typed, amount in {CREDITS: self.credits, **(self.model_extra or {})}.items():
            if amount is not None:
                with at(f"{key}.{typed}"):
                    keys = [*names.resources, *type(self).model_fields]
                    target = pick(typed, keys, "resource" if names.resources else "key")
                    if amount.formula.constant is None:
                        amount.require_known([*names.known, *known], [*names.pools, *rolls])
                changes.append(Change(f"{key}.{typed}", target, amount))
        return changes


NOTHING = Outcome.model_construct()


class Event(Model):
    id: Name
    text: Text = ""
    when: FormulaField | None = None
    tags: Annotated[list[Name], Field(max_length=MAX_TAGS)] = []
    next: Name | None = None
    """Where an outcome leads if it does not say. By default, to the event below."""

    @abstractmethod
    def parts(self, setting: Setting) -> Sequence[Part]:
        """Play starts with the first."""

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        """Each outcome, with its key. Empty if they all lead the same way and change nothing."""
        return ()

    @property
    def may_be_passed_over(self) -> bool:
        return self.when is not None

    @property
    def has_money(self) -> bool:
        return any(outcome.credits for _, outcome in self.branches())

    def landing(self, setting: Setting) -> Landing:
        """For an event whose outcomes are just its branches."""
        changes = [outcome.changes(key, setting.names) for key, outcome in self.branches()]
        return Landing(Effects(setting.names, changes), range(len(changes)))

    def provides(self) -> Collection[Hashable]:
        """What other events may depend on."""
        return ()

    def require(self, provided: Collection[Hashable]) -> None:
        """Refuse an adventure whose events do not provide what this one depends on."""
