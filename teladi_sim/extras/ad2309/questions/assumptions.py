"""How far does each conclusion move when the assumed values do?"""

from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from teladi_sim.balance.variations import Change, assumed_otherwise
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.character import (
    SKILL_KEYS,
    average_or_better,
    enough_build_points,
    highest_ratings,
    points_needed_roll,
    pool_sizes,
    raised,
)
from teladi_sim.extras.ad2309.checks import (
    SUCCESS,
    action_chances,
    just_short,
    prospects,
    quickest,
    stress_effect,
)
from teladi_sim.extras.ad2309.combat import HIT, MISS, attack_chances
from teladi_sim.extras.ad2309.duel import attacks_by_aim
from teladi_sim.extras.ad2309.measures import KEYS
from teladi_sim.extras.ad2309.questions.duels import duel_gains
from teladi_sim.extras.ad2309.questions.given import average_shot, damage_keys, stress_text
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.numbers import PLACES
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result
from teladi_sim.results.units import Unit

_UNMOVED = 1e-9


def _times(factor: float) -> Change:
    return lambda value: round(value * factor, None if isinstance(value, int) else PLACES)


def _plus(amount: int) -> Change:
    return lambda value: value + amount


# A description, a pattern of keys, and the change to each. None takes a rule's other reading.
_NUDGES: tuple[tuple[str, str, Change | None], ...] = (
    ("half the build points", "creation.build_points", _times(0.5)),
    ("half again the build points", "creation.build_points", _times(1.5)),
    ("attributes at twice the price", "creation.price", _times(2)),
    ("skills start 2 lower", "creation.untrained", _plus(-2)),
    ("skills start 2 higher", "creation.untrained", _plus(2)),
    ("pools half the size", "pools.*.points", _times(0.5)),
    ("pools half again the size", "pools.*.points", _times(1.5)),
    ("skills at twice the cost", "skills.*.*", _times(2)),
    ("stress 2 harsher", "stress.*.modifier", _plus(-2)),
    ("stress 2 milder", "stress.*.modifier", _plus(2)),
    ("fumble ranges twice as wide", "stress.*.fumble", _times(2)),
    ("the other reading of fumbles", "action.fumble", None),
    ("time-frame modifiers halved", "maneuver.frames.*.modifier", _times(0.5)),
    ("time-frame modifiers doubled", "maneuver.frames.*.modifier", _times(2)),
    ("maneuvers a tenth slower", "maneuver.done.*", _times(1.1)),
    ("maneuvers a tenth quicker", "maneuver.done.*", _times(0.9)),
    ("half the part-done work", "maneuver.partly.*", _times(0.5)),
    ("the other reading of stress in attacks", "attack.stress", None),
    ("directions turned by 15°", "deviation.top_face", _plus(15)),
    ("the other reading of near misses", "deviation.same_location", None),
    ("half the deviation", "weapons.*.deviation", _times(0.5)),
    ("twice the deviation", "weapons.*.deviation", _times(2)),
    ("weapons 2 less accurate", "weapons.*.modifier", _plus(-2)),
    ("weapons 2 more accurate", "weapons.*.modifier", _plus(2)),
    ("a body 15% smaller", "body.*.x|y|width|height", _times(0.85)),
    ("a body 15% larger", "body.*.x|y|width|height", _times(1.15)),
    ("equal damage everywhere", "body.*.blood|structure", lambda _: 1),
    ("half the blood", "health.blood", _times(0.5)),
    ("twice the blood", "health.blood", _times(2)),
    ("half the structure", "health.structure", _times(0.5)),
    ("twice the structure", "health.structure", _times(2)),
    ("the other order in duels", "duel.order", None),
)


def nudged(rules: Ad2309Rules) -> dict[str, Ad2309Rules]:
    """A variant for each nudge. Sourced values stay as they are."""
    variants = {name: assumed_otherwise(rules, keys, change) for name, keys, change in _NUDGES}
    return {name: variant for name, variant in variants.items() if variant}


def ad2309_assumptions(*, rules: Rules = None) -> Result:
    """Each `conclusion` as it is `now`, and its `lowest` and `highest` as assumed values change.

    One sort of value is changed at a time. The notes say whether each piece of advice holds.
    """
    rules = rules_for(Ad2309Rules, rules)
    figures, advice = _conclusions(rules)
    cases = {name: _conclusions(variant) for name, variant in nudged(rules).items()}
    data = pd.DataFrame(
        _spread(name, *figure, {case: found[name][0] for case, (found, _) in cases.items()})
        for name, figure in figures.items()
    )
    dissent = {
        question: {
            case: said[question] for case, (_, said) in cases.items() if said[question] != answer
        }
        for question, answer in advice.items()
    }
    firm = int(data["moved_most_by"].eq("").sum())
    shaky = sum(map(bool, dissent.values()))
    about = About(
        headline=f"Over {units.counted(len(cases), 'change')} to the assumed values, {firm} of "
        f"{len(data)} figures do not move at all, and {shaky} of {len(advice)} pieces of advice "
        "can be overturned."
        if cases
        else "None of these figures rests on an assumed number.",
        notes=tuple(
            _advice_note(question, advice[question], dissent[question])
            for question in advice
            if cases
        ),
        assumed=rules.assumed_among(*_keys(rules)),
        units=dict.fromkeys(("now", "lowest", "highest"), "number"),
        charts=()
        if not cases
        else (
            Bars(
                data=data[data["unit"] != "number"],
                title="Each chance as it is now, and how far the assumed values move it",
                label="conclusion",
                value="now",
                interval=("lowest", "highest"),
                dots=True,
            ),
        ),
    )
    return Result.of(data, about)


def _keys(rules: Ad2309Rules) -> list[str]:
    """All but the armour that nobody in these conclusions wears."""
    return [
        *(key for key in KEYS if key != "armour"),
        *SKILL_KEYS,
        *damage_keys(average_shot(rules)),
    ]


def _advice_note(question: str, answer: str, dissent: dict[str, str]) -> str:
    others = listed((f"{other} ({case})" for case, other in dissent.items()), "or", most=4)
    return f"{question}: {answer}" + (f". It can become {others}." if dissent else ", throughout.")


def _spread(name: str, now: float, unit: Unit, others: dict[str, float]) -> dict[str, Any]:
    moved = {case: value for case, value in others.items() if abs(value - now) > _UNMOVED}
    return {
        "conclusion": name,
        "now": now,
        "lowest": min([now, *moved.values()]),
        "highest": max([now, *moved.values()]),
        "moved_most_by": max(moved, key=lambda case: abs(moved[case] - now), default=""),
        "unit": unit,
    }


def _conclusions(rules: Ad2309Rules) -> tuple[dict[str, tuple[float, Unit]], dict[str, str]]:
    """The figures and the advice, for average characters."""
    shot, stressful = average_shot(rules), [s for s, level in rules.stress.items() if level.dice]
    skills = highest_ratings(rules, pool_sizes(rules, raised(rules, {}, {})), {})
    attack = attack_chances(rules, shot)
    attacks = attacks_by_aim(rules, shot)
    figures: dict[str, tuple[float, Unit]] = {
        "Attribute rolled average or better": (average_or_better(rules), "chance"),
        "Build points to reach the average": (odds(points_needed_roll(rules)).mean, "number"),
        "Characters with enough build points": (enough_build_points(rules), "chance"),
        "Highest rating of a typical skill": (fmean(skills.values()), "number"),
        "Attack hits where aimed": (attack[HIT], "chance"),
        "Attack misses altogether": (attack[MISS], "chance"),
        "Attacks to down, at the best aim": (min(attacks.values()), "number"),
    }
    advice = {f"The best aim with the {shot.weapon}": min(attacks, key=attacks.__getitem__)}
    for edge, gain in duel_gains(rules, shot).items():
        figures[f"Duels gained by {edge}"] = (gain, "points")
    for stress in stressful:
        success = action_chances(rules, stress, shot.skill)[SUCCESS]
        helps = float(stress_effect(rules, stress, just_short(rules)))
        figures[f"Action succeeds, {stress} stress"] = (success, "chance")
        figures[f"Most that {stress} stress helps"] = (helps, "points")
    for stress in stressful[-1:]:
        hit = attack_chances(rules, replace(shot, stress=stress))[HIT]
        figures[f"Attack hits, {stress} stress"] = (hit, "chance")
    for stress in rules.stress:
        (options,) = prospects(rules, stress, np.array([shot.skill]))
        advice[f"The best time frame {stress_text(rules, stress)}"] = quickest(options)
    return figures, advice
