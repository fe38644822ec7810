"""How much does skill matter against luck, in each game?"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.reach import up_to_cap
from teladi_sim.balance.nearest import nearest
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Array, Roll
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.checks import (
    ON_TARGET,
    SUCCESS,
    action_chances,
    attack_check,
    stress_dice,
)
from teladi_sim.extras.ad2309.questions.given import ATTACK_KEYS, skill_range, stress_keys
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.loading import Rules, game_rules, rules_for
from teladi_sim.game.ruleset import Game
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Lines
from teladi_sim.results.result import About, Result

_STATS_TRIED = 11


class _Test(NamedTuple):
    game: str
    roll: str
    success: Array
    """The chance at each skill, evenly spaced from the weakest to the strongest."""

    @property
    def skill_share(self) -> float:
        """The share of the variance of success that skill accounts for."""
        mean = self.success.mean()
        return float(self.success.var() / (mean * (1 - mean))) if 0 < mean < 1 else float("nan")


def skill_or_luck(*, rules: Rules = None, teladi_rules: Rules = None) -> Result:
    """For each `game` and `roll`: how often the `weakest` and the `strongest` pass an even task.

    `skill` is the share of the outcome that skill decides, and `luck` is the rest. `rules` is the
    AD 2309 ruleset, and `teladi_rules` that of Teladi Gain or any other game.
    """
    ad2309, teladi = rules_for(Ad2309Rules, rules), game_rules(teladi_rules)
    tests = [_teladi_test(teladi), *_ad2309_tests(ad2309)]
    data = pd.DataFrame(
        {
            "game": test.game,
            "roll": test.roll,
            "weakest": test.success[0],
            "strongest": test.success[-1],
            "skill": round(test.skill_share, CHANCE_PLACES),
            "luck": round(1 - test.skill_share, CHANCE_PLACES),
        }
        for test in tests
    )
    names = [f"{test.game}: {test.roll}" for test in tests]
    curves = pd.concat(
        pd.DataFrame(
            {"roll": name, "skill": np.linspace(0, 1, test.success.size), "success": test.success}
        )
        for name, test in zip(names, tests, strict=True)
    ).rename(columns={"skill": "from the weakest to the strongest"})
    shares = data["skill"].fillna(0).map(lambda share: units.chance(share, 0)).tolist()
    ends = data["skill"][1:-1].fillna(0).agg(["min", "max"]).unique()
    actions = " to ".join(units.chance(share, 0) for share in ends)
    about = About(
        headline=f"Skill decides {shares[0]} of a check in {tests[0].game}. In AD 2309 it decides "
        f"{actions} of an action, according to stress, and {shares[-1]} of an attack.",
        notes=(
            "Each task is as near to an even chance as its game allows, over characters spread "
            f"evenly from stat 0 to {units.number(teladi.creation.cap)} in {tests[0].game}, "
            f"and from skill {units.signed(ad2309.scale.weak)} to "
            f"{units.signed(ad2309.scale.strong)} in AD 2309. At 100% the skill tells you the "
            "outcome, and at 0% it tells you nothing.",
        ),
        assumed=(
            *teladi.assumed_among(*teladi.check_named().keys, "creation.cap"),
            *ad2309.assumed_among("scale", *ATTACK_KEYS, *stress_keys(ad2309, *ad2309.stress)),
        ),
        units=dict.fromkeys(("weakest", "strongest", "skill", "luck"), "chance"),
        charts=(
            Bars(
                data=data.assign(roll=names).melt("roll", ["skill", "luck"], "cause", "share"),
                title="How much of the outcome skill decides, and how much luck",
                label="roll",
                value="share",
                series="cause",
                stacked=True,
            ),
            Lines(
                data=curves,
                title="Success at an even task, by skill",
                x="from the weakest to the strongest",
                y="success",
                series="roll",
                x_unit="chance",
            ),
        ),
    )
    return Result.of(data, about)


def _teladi_test(rules: Game) -> _Test:
    stats = Rational.of(np.arange(_STATS_TRIED)) * rules.creation.cap / (_STATS_TRIED - 1)
    if step := rules.creation.step:  # a pool of half a die may be no roll at all
        stats = up_to_cap(rules, fraction(step))
    check = rules.check_named()
    chances = check.graded(check.chances(stats, rules.difficulties()[:, None]))
    return _Test(
        "Teladi Gain" if rules.game else rules.name, "check", _most_even(chances[..., SUCCESS])
    )


def _ad2309_tests(rules: Ad2309Rules) -> Iterator[_Test]:
    skills = skill_range(rules)
    for name, level in rules.stress.items():
        values = _around(rules.action.needed - level.modifier, stress_dice(level), skills)
        chances = action_chances(rules, name, values)[..., SUCCESS]
        yield _Test("AD 2309", f"{name} stress" if level.dice else "calm", _most_even(chances))
    values = _around(rules.attack.needed, parse(rules.attack.dice), skills)
    hits = attack_check(rules, rules.calm).chances(values)[..., ON_TARGET]
    yield _Test("AD 2309", "attack", _most_even(hits))


def _around(needed: int, dice: Roll, skills: Array) -> Array:
    """Skill plus modifier, with a row for each modifier that might make the task even."""
    modifiers = needed - round(odds(dice).mean) - np.arange(skills[0] - 1, skills[-1] + 2)
    return modifiers[:, None] + skills


def _most_even(tasks: Array) -> Array:
    """The row that is passed most nearly half the time."""
    return tasks[nearest(tasks.mean(axis=1), 0.5)[0]]


def in_this_game(both: Result) -> About:
    """What `skill_or_luck` says of AD 2309 alone."""
    own = pd.DataFrame(both[both["game"] == both["game"].iloc[-1]]).fillna(0)
    least, most = (own.iloc[int(end)] for end in (own["skill"].argmin(), own["skill"].argmax()))
    ends = (f"{units.chance(end['skill'], 0)} ({end['roll']})" for end in (least, most))
    shares = own.melt("roll", ["skill", "luck"], "cause", "share")
    chart = replace(both.about.charts[0], data=shares)
    headline = f"Skill decides from {' to '.join(ends)} of an outcome, and luck the rest."
    return replace(both.about, headline=headline, charts=(chart,))
