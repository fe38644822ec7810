"""Abilities that have uses or a cost: whether one can be spent, and paying for it."""

from dataclasses import dataclass

import numpy as np

from teladi_sim.adventure.effects import add
from teladi_sim.adventure.events.attempts import Attempts
from teladi_sim.adventure.scope import Names
from teladi_sim.adventure.states import CREDITS, Column, States
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import identifier
from teladi_sim.game.attempt import Aid


@dataclass(frozen=True, eq=False)
class Limited:
    """One member's copy of an ability that has uses or a cost."""

    aid: Aid
    names: Names
    name: str

    @property
    def owner(self) -> str:
        return self.names.members[self.aid.owner]

    @property
    def used(self) -> Column:
        return Column("used", self.name, self.owner)

    @property
    def paid_from(self) -> list[Column]:
        return self.names.read_by(
            (identifier(name) for name, _ in self.aid.ability.cost), self.owner
        )

    def __str__(self) -> str:
        return f"{self.owner}: {self.name}"

    def affordable(self, states: States) -> Array:
        ability = self.aid.ability
        can = (
            np.ones(len(states), bool) if ability.uses is None else states[self.used] < ability.uses
        )
        for target, cost in ability.cost:
            if target == CREDITS.name:
                can &= states[CREDITS] >= cost
            else:
                (column,) = self.names.columns(target, self.owner)
                can &= states[column] >= cost + self.names.resources[target].min
        return can

    def pay(self, states: States) -> None:
        if self.aid.ability.uses is not None:
            states[self.used] = states[self.used] + 1
        for target, cost in self.aid.ability.cost:
            add(self.names, states, target, -cost, self.owner)


def limited_in(attempts: Attempts, *, reroll: bool) -> list[Limited]:
    """Two abilities of one member may share a name, so the later is numbered."""
    found = []
    for aid in attempts.limited(reroll=reroll):
        own = dict.fromkeys(attempts.setting.characters[aid.owner].abilities)
        place = [one for one in own if one.name == aid.ability.name].index(aid.ability)
        name = f"{aid.ability.name} ({place + 1})" if place else aid.ability.name
        found.append(Limited(aid, attempts.setting.names, name))
    return found
