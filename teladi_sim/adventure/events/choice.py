"""Events with no roll of their own: a choice among options, and an effect that simply happens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from teladi_sim.adventure.effects import RESULT, Change, Dice, Effects, Landing
from teladi_sim.adventure.events.event import Event, Outcome
from teladi_sim.adventure.parts import ANY_CREW, Action, Move, Part, rows_where
from teladi_sim.adventure.scope import Reading
from teladi_sim.adventure.setting import Setting
from teladi_sim.adventure.states import Column, States
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import FormulaField
from teladi_sim.inputs.errors import quoted
from teladi_sim.inputs.model import Name
from teladi_sim.inputs.names import require_distinct

MAX_OPTIONS = 100


class Option(Outcome):
    name: Name
    when: FormulaField | None = None


class Choice(Event):
    kind: Literal["choice"]
    options: Annotated[list[Option], Field(min_length=1, max_length=MAX_OPTIONS)]

    @field_validator("options")
    @classmethod
    def _told_apart(cls, options: list[Option]) -> list[Option]:
        require_distinct(option.name for option in options)
        return options

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        return [(f"options[{quoted(option.name)}]", option) for option in self.options]

    @property
    def may_be_passed_over(self) -> bool:
        return super().may_be_passed_over or all(option.when for option in self.options)

    def parts(self, setting: Setting) -> Sequence[Part]:
        landing, actions, whens = self.landing(setting), [], []
        with_dice: list[Sequence[Change]] = []
        for number, ((key, _), option, changes) in enumerate(
            zip(self.branches(), self.options, landing.effects.changes, strict=True)
        ):
            own = Landing(Effects(setting.names, [changes]), [number])
            if own.effects.has_dice:
                actions.append(Action([option.name], apply=partial(_chosen, number), then=1))
            else:
                actions.append(own.action([option.name]))
            with_dice.append(changes if own.effects.has_dice else ())
            whens.append(setting.names.condition(f"{key}.when", option.when))
        rolled = Landing(Effects(setting.names, with_dice), landing.ways)
        return [_Choosing(actions, whens, landing.effects), *Dice.after(rolled)]


def _chosen(option: int, states: States, _: Array) -> None:
    states[RESULT] = option


@dataclass(eq=False)
class _Choosing(Part):
    actions: Sequence[Action]
    whens: Sequence[Reading | None]
    effects: Effects
    layout = ANY_CREW

    def __post_init__(self) -> None:
        self.decision, self.options = "choice", [action.outcomes[0] for action in self.actions]

    @property
    def touches(self) -> list[Column] | None:  # type: ignore[override]
        read = [column for when in self.whens if when for column in when.columns]
        return None if self.effects.touches is None else [*read, *self.effects.touches]

    def playable(self, states: States) -> Array | np.bool_ | bool:
        if not all(self.whens):
            return True
        return reduce(np.logical_or, (when(states) for when in self.whens if when))

    def moves(self, states: States) -> Iterator[Move]:
        for option, (action, when) in enumerate(zip(self.actions, self.whens, strict=True)):
            yield Move(action, rows_where(when(states)) if when else None, option=option)


class Effect(Event):
    kind: Literal["effect"]
    effect: Outcome

    def branches(self) -> Sequence[tuple[str, Outcome]]:
        return [("effect", self.effect)]

    def parts(self, setting: Setting) -> Sequence[Part]:
        return self.landing(setting).parts([""])
