"""The arguments that several analyses take, their wording, and the ruleset keys behind them."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.extras.ad2309.checks import Prospect, prospects
from teladi_sim.extras.ad2309.combat import Shot
from teladi_sim.extras.ad2309.ruleset import MAX_RATING, Ad2309Rules
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.names import pick
from teladi_sim.inputs.numbers import Number, as_whole
from teladi_sim.inputs.tables import join_key
from teladi_sim.results import units

ATTACK_KEYS = ("attack.dice", "attack.aware", "attack.needed")


def rating(name: str, value: Number) -> int:
    with at(name):
        return as_whole(value, -MAX_RATING, MAX_RATING)


def one_of(names: Iterable[str], typed: str | None, what: str) -> str:
    """The name that was typed, or else the first."""
    return next(iter(names)) if typed is None else pick(typed, names, what)


def stress_level(rules: Ad2309Rules, typed: str | None) -> str:
    return rules.calm if typed is None else pick(typed, rules.stress, "stress level")


class Task(NamedTuple):
    """An action or a maneuver, as a user describes it."""

    value: int
    """The skill with the modifier."""
    stress: str
    text: str

    @classmethod
    def of(cls, rules: Ad2309Rules, skill: Number, modifier: Number, stress: str | None) -> Self:
        own, added = rating("skill", skill), rating("modifier", modifier)
        level = stress_level(rules, stress)
        return cls(own + added, level, f"{_skill_text(own, added)}, {stress_text(rules, level)}")


def skill_range(rules: Ad2309Rules) -> Array:
    """Every rating from weak to strong."""
    return np.arange(rules.scale.weak, rules.scale.strong + 1)


def every_prospect(rules: Ad2309Rules) -> list[dict[str, Prospect]]:
    """By time frame, at each skill and stress."""
    return [one for stress in rules.stress for one in prospects(rules, stress, skill_range(rules))]


def shot_of(
    rules: Ad2309Rules,
    skill: Number,
    dodge: Number,
    *,
    modifier: Number = 0,
    unaware: bool = False,
    weapon: str | None = None,
    aim: str | None = None,
    armour: str | None = None,
) -> Shot:
    return Shot(
        skill=rating("skill", skill),
        dodge=rating("dodge", dodge),
        modifier=rating("modifier", modifier),
        aware=not unaware,
        weapon=one_of(rules.weapons, weapon, "weapon"),
        aim=one_of(rules.body, aim, "location"),
        stress=rules.calm,
        armour=one_of(rules.armour, armour, "armour"),
    )


def stress_keys(rules: Ad2309Rules, *levels: str) -> list[str]:
    can_fumble = any(rules.stress[name].fumble is not None for name in levels)
    named = [join_key(("stress", name)) for name in levels]
    stressed = any(name != rules.calm for name in levels)
    return named + ["action.fumble"] * can_fumble + ["action.stress"] * stressed


def damage_keys(*shots: Shot) -> list[str]:
    """What any count of attacks to bring a character down reads."""
    gear = [key for shot in shots for key in (("weapons", shot.weapon), ("armour", shot.armour))]
    return [*ATTACK_KEYS, "deviation", "body", *map(join_key, gear), "health", "duel"]


def _skill_text(skill: int, modifier: int) -> str:
    modified = f" with a modifier of {units.signed(modifier)}" if modifier else ""
    return f"skill {units.signed(skill)}{modified}"


def stress_text(rules: Ad2309Rules, stress: str) -> str:
    return "when calm" if stress == rules.calm else f"under {stress} stress"


def armour_text(rules: Ad2309Rules, armour: str) -> str:
    worn = rules.armour[armour]
    return f" in {armour.removesuffix(' armour')} armour" if worn.blood or worn.structure else ""


def shot_text(rules: Ad2309Rules, shot: Shot) -> str:
    defender = "an aware" if shot.aware else "an unaware"
    return (
        f"{_skill_text(shot.skill, shot.modifier)} against {defender} defender "
        f"with dodge {units.signed(shot.dodge)}{armour_text(rules, shot.armour)}"
    )


def average_shot(rules: Ad2309Rules) -> Shot:
    """One average person's attack on another, with the default weapon and aim."""
    return shot_of(rules, rules.scale.average, rules.scale.average)
