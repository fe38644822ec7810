"""What are the odds of an action, and what does stress do to them?"""

from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.outcomes import outcome_result
from teladi_sim.estimate.intervals import chance_columns
from teladi_sim.estimate.odds import count, simulate
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.extras.ad2309.checks import (
    FUMBLE,
    SUCCESS,
    action_chances,
    action_check,
    outcome_weights,
    stress_dice,
    stress_effect,
)
from teladi_sim.extras.ad2309.questions.given import (
    Task,
    rating,
    skill_range,
    stress_keys,
    stress_level,
)
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.charts import Heatmap, Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result


def ad2309_action(
    skill: Number,
    *,
    modifier: Number = 0,
    stress: str | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance of each `outcome`: success, failure and fumble. When calm, one is certain."""
    rules = rules_for(Ad2309Rules, rules)
    value, stress, situation = Task.of(rules, skill, modifier, stress)
    check = action_check(rules, stress)
    counted = count(check.roll(value), f"action at {value}, {stress}", Sampling.of(sampling))
    return outcome_result(
        f"An action at {situation}",
        check.names,
        counted.columns(np.arange(len(check.names))),
        rules.assumed_among("action.needed", *stress_keys(rules, stress)),
    )


def ad2309_stress(
    *,
    modifier: Number = 0,
    stress: str | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance of each `outcome` of an action, by `stress` and `skill`.

    Naming a `stress` level sets that one alone beside calm.
    """
    rules = rules_for(Ad2309Rules, rules)
    skills, plan = skill_range(rules), Sampling.of(sampling)
    values = skills + rating("modifier", modifier)
    chosen = rules.stress if stress is None else [rules.calm, stress_level(rules, stress)]
    levels = list(dict.fromkeys(chosen))
    chances = np.array([action_chances(rules, level, values) for level in levels])
    rolled = simulate({level: stress_dice(rules.stress[level]) for level in levels}, plan)
    hits = [
        outcome_weights(action_check(rules, level), values, dice) for level, dice in rolled.items()
    ]
    outcomes = action_check(rules, rules.calm).names
    cases = pd.MultiIndex.from_product([levels, skills, outcomes])
    data = cases.to_frame(index=False, name=["stress", "skill", "outcome"])
    grid = data[["stress", "skill"]][:: len(outcomes)].assign(
        success=chances[..., SUCCESS].ravel(),
        fumble=chances[..., FUMBLE].ravel(),
        change=np.ravel([stress_effect(rules, level, values) for level in levels]),
    )
    about = About(
        headline=_headline(grid),
        assumed=rules.assumed_among("action.needed", *stress_keys(rules, *levels)),
        units=CHANCE_ESTIMATE,
        charts=(
            Lines(
                data=grid,
                title="Success by skill and stress",
                x="skill",
                y="success",
                series="stress",
            ),
            Heatmap(
                data=grid,
                title="What stress adds to the chance of success, in percentage points",
                x="skill",
                y="stress",
                value="change",
                unit="points",
                centre=0,
            ),
            Heatmap(
                data=grid,
                title="Fumbles by skill and stress",
                x="skill",
                y="stress",
                value="fumble",
            ),
        ),
    )
    estimates = chance_columns(chances, np.array(hits) if hits else None, plan.trials)
    return Result.of(data.assign(**estimates), about)


def _headline(grid: pd.DataFrame) -> str:
    helped, hurt = grid[grid["change"] > 0], grid[grid["change"] < 0]
    helps = "Stress helps at no skill from weak to strong."
    if len(helped):
        skills = " to ".join(map(units.signed, helped["skill"].agg(["min", "max"]).unique()))
        helps = f"Stress helps at skill {skills}, by up to {_largest(helped)}."
    return f"{helps} It costs up to {_largest(hurt)}." if len(hurt) else helps


def _largest(cases: pd.DataFrame) -> str:
    case = cases.iloc[cases["change"].abs().argmax()]
    return (
        f"{units.gap(case['change'])} of success "
        f"({case['stress']} stress at skill {units.signed(case['skill'])})"
    )
