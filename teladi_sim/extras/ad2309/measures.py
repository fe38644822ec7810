"""What `compare` watches in AD 2309, what `tune` turns, and what the verdict says of its fun."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pandas as pd

from teladi_sim.balance.nearest import nearest, runs
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.character import average_or_better, enough_build_points
from teladi_sim.extras.ad2309.checks import FUMBLE, SUCCESS, action_chances, just_short, stress_dice
from teladi_sim.extras.ad2309.combat import OUTCOMES, attack_chances
from teladi_sim.extras.ad2309.duel import Fight, score
from teladi_sim.extras.ad2309.questions.duels import edges
from teladi_sim.extras.ad2309.questions.given import (
    Task,
    average_shot,
    every_prospect,
    stress_keys,
    stress_text,
)
from teladi_sim.extras.ad2309.questions.skill_or_luck import in_this_game, skill_or_luck
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.numbers import Number
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.results import units
from teladi_sim.results.charts import Lines
from teladi_sim.results.result import About, Result

KEYS = tuple(
    key for key in Ad2309Rules.model_fields if key not in ("pools", "skills", *Ruleset.model_fields)
)


def fun(rules: Ad2309Rules) -> str:
    sign = in_this_game(skill_or_luck(rules=rules)).headline
    return f"With no adventure to play, there are only a few signs. {sign}"


def measures(before: Ad2309Rules, after: Ad2309Rules) -> tuple[dict[str, float], dict[str, float]]:
    """Exact chances, by name. Unless a name says otherwise, everyone in it is average."""
    return _chances(before), _chances(after)


def _chances(rules: Ad2309Rules) -> dict[str, float]:
    average, shot = rules.scale.average, average_shot(rules)
    chances = {
        "A rolled attribute is average or better": average_or_better(rules),
        "Build points reach the average in everything": enough_build_points(rules),
    }
    for stress in rules.stress:
        when = stress_text(rules, stress)
        skills = {"weak": rules.scale.weak, "average": average, "strong": rules.scale.strong}
        for name, skill in skills.items():
            success = action_chances(rules, stress, skill)[SUCCESS]
            chances[f"An action succeeds {when}, at {name} skill"] = success
        chances[f"An action is fumbled {when}"] = action_chances(rules, stress, average)[FUMBLE]
    cases = every_prospect(rules)
    for frame in rules.maneuver.frames:
        done = fmean(options[frame].done for options in cases)
        chances[f"A maneuver ({frame}) is done, over all skills and stress"] = done
    for weapon in rules.weapons:
        armed = replace(shot, weapon=weapon)
        for outcome, chance in zip(OUTCOMES, attack_chances(rules, armed), strict=True):
            chances[f"An attack with the {weapon} is a {outcome}"] = chance
        chances[f"The {weapon} wins a duel against the default weapon"] = score(
            rules, Fight(armed, shot)
        )
    for armour in list(rules.armour)[1:]:
        name = f"An even duel is won in {armour.removesuffix(' armour')} armour"
        chances[name] = score(rules, Fight(shot, replace(shot, armour=armour)))
    for edge, fight in edges(shot).items():
        chances[f"An even duel is won with {edge}"] = score(rules, fight)
    return {name: float(chance) for name, chance in chances.items()}


def tune(chance: float, *, skill: Number, stress: str | None = None, rules: Rules = None) -> Result:
    """Each chance of `success` that the dice give, with its `modifier`. One is the `nearest`."""
    rules = rules_for(Ad2309Rules, rules)
    skill, stress, situation = Task.of(rules, skill, 0, stress)
    level = rules.stress[stress]
    # At each of these, one more result of the dice is enough. The first is too low for any.
    steps = rules.action.needed - skill - level.modifier - odds(stress_dice(level)).results[::-1]
    if rules.action.stress == "never-helps":
        steps = np.maximum(steps, just_short(rules) + 1 - skill)
    modifiers = np.append(steps[0] - 1, steps)
    success = action_chances(rules, stress, skill + modifiers)[:, SUCCESS]
    first, _ = runs(success)
    data = pd.DataFrame({"modifier": modifiers[first], "success": success[first]})
    best = nearest(data["success"], chance)[0]
    data["nearest"] = data.index == best
    modifier, reached = data["modifier"][best], data["success"][best]
    answer = f"a modifier of {units.signed(modifier)} gives {units.chance(reached)}"
    if units.chance(reached) != units.chance(chance):
        cause = (
            "no die is rolled, so an action is certain either way"
            if not level.dice
            else "fumbles cap the chance"
            if chance > success.max()
            else "the dice move in steps"
        )
        answer = f"the dice cannot reach {units.chance(chance)}: {cause}. At the nearest, {answer}"
    about = About(
        headline=f"At {situation}, {answer}.",
        assumed=rules.assumed_among("action.needed", *stress_keys(rules, stress)),
        units={"success": "chance"},
        charts=(
            Lines(
                data=data,
                title=f"Success by modifier at {situation}",
                x="modifier",
                y="success",
                level=chance,
            ),
        ),
    )
    return Result.of(data, about)
