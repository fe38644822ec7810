"""The action, the maneuver and the roll to hit, each as a `Check` like any other game's.

A check's `stat` is the skill with every modifier but stress. Stress is the only source of chance
in actions and maneuvers.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Array, Roll
from teladi_sim.dice.tally import Tally
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules, Maneuver, Stress
from teladi_sim.game.check import Check, Outcome, thresholds

SUCCESS, FAILURE, FUMBLE = range(3)
MANEUVER_OUTCOMES = DONE, PARTLY_DONE, FAILED, FUMBLED = "done", "partly done", "failed", "fumble"
ON_TARGET = 0

_TIE_PLACES = 9


def stress_dice(level: Stress) -> Roll:
    return parse(level.dice or "0")


def _under_stress(
    rules: Ad2309Rules, stress: str, needed: int, outcomes: Sequence[Outcome], **dice: str
) -> Check:
    """Its outcomes may read `value` and `fumbled`. From `needed` up, a value would succeed."""
    level = rules.stress[stress]
    added = f"stress + {level.modifier}"
    if rules.action.stress == "never-helps":
        added = f"min({added}, {rules.stress[rules.calm].modifier})"
    fumbled = "0" if level.fumble is None else f"stress <= {level.fumble}"
    if rules.action.fumble == "if-failed":
        fumbled += f" and value < {needed}"
    value = " + ".join(["stat", *dice, added])
    return Check.of({**dice, "stress": level.dice or "0"}, outcomes, value=value, fumbled=fumbled)


def _unless_fumbled(rows: Mapping[int, tuple[str, float]], failure: str) -> list[Outcome]:
    sound = "not fumbled"
    return [*thresholds(rows, sound), Outcome.of(failure, 0, sound), Outcome.of(FUMBLED, 0)]


@lru_cache(maxsize=256)
def action_check(rules: Ad2309Rules, stress: str) -> Check:
    needed = rules.action.needed
    outcomes = _unless_fumbled({needed: ("success", 1)}, "failure")
    return _under_stress(rules, stress, needed, outcomes)


def action_chances(rules: Ad2309Rules, stress: str, values: Array | int) -> Array:
    """The chance of each outcome for each value, along a new last axis."""
    return action_check(rules, stress).chances(values)


def stress_effect(rules: Ad2309Rules, stress: str, values: Array | int) -> Array:
    """How much likelier each value is to succeed under this stress than when calm."""
    change = action_chances(rules, stress, values) - action_chances(rules, rules.calm, values)
    return change[..., SUCCESS]


def just_short(rules: Ad2309Rules) -> int:
    """The highest value that fails when calm. Stress helps most here, if anywhere."""
    return rules.action.needed - rules.stress[rules.calm].modifier - 1


def outcome_weights(check: Check, values: Array, dice: Tally) -> Array:
    """Sort a tally of the stress dice into an action's or a maneuver's outcomes, for each value."""
    ((handful, _),) = check.handfuls(0)
    return check.sorted_into_outcomes(handful, values, 0, dice)


@lru_cache(maxsize=256)
def attack_check(rules: Ad2309Rules, stress: str) -> Check:
    """Whether an attack hits where it is aimed. A fumbled one deviates."""
    attack = rules.attack
    on_target = thresholds({attack.needed: ("on target", 1)}, "not fumbled")
    outcomes = [*on_target, Outcome.of("deviates", 0)]
    if attack.stress == "added":
        return _under_stress(rules, stress, attack.needed, outcomes, roll=attack.dice)
    return Check.of(attack.dice, outcomes, value="stat + roll", fumbled="0")


class Row(NamedTuple):
    """A row of the maneuver table. It holds from `lowest` up to the next row."""

    outcome: str
    progress: float = 0
    """The share of the task that gets done."""
    time: float = 1
    """The share of the attempted time that is taken."""
    lowest: int | None = None


def maneuver_rows(maneuver: Maneuver) -> list[Row]:
    """One for each outcome of `maneuver_check`."""
    rows = {
        **{int(v): Row(DONE, 1, time, int(v)) for v, time in maneuver.done.items()},
        **{int(v): Row(PARTLY_DONE, share, 1, int(v)) for v, share in maneuver.partly.items()},
    }
    return [*(rows[lowest] for lowest in sorted(rows, reverse=True)), Row(FAILED), Row(FUMBLED)]


@lru_cache(maxsize=256)
def maneuver_check(rules: Ad2309Rules, stress: str) -> Check:
    """Its `stat` includes the time frame's modifier."""
    table = {
        row.lowest: (f"{row.outcome} from {row.lowest}", row.progress)
        for row in maneuver_rows(rules.maneuver)
        if row.lowest is not None
    }
    needed = min(map(int, rules.maneuver.done))
    return _under_stress(rules, stress, needed, _unless_fumbled(table, FAILED))


class Prospect(NamedTuple):
    """What to expect of one attempt. Time is a multiple of what an average person takes."""

    done: float
    """The chance of finishing."""
    progress: float
    time: float

    @property
    def pace(self) -> float:
        """Tasks done in the average time, for one who keeps part-done work and tries again."""
        return self.progress / self.time


def prospects(rules: Ad2309Rules, stress: str, values: Array) -> list[dict[str, Prospect]]:
    """For each value, by time frame."""
    frames, dice = rules.maneuver.frames, odds(stress_dice(rules.stress[stress]))
    tried = values[:, None] + [frame.modifier for frame in frames.values()]
    rows = [(row.outcome == DONE, row.progress, row.time) for row in maneuver_rows(rules.maneuver)]
    weights = outcome_weights(maneuver_check(rules, stress), tried, dice)
    means = (weights @ np.array(rows) / weights.sum(axis=1, keepdims=True)).reshape(*tried.shape, 3)
    means[..., -1] *= [frame.time for frame in frames.values()]
    return [dict(zip(frames, map(Prospect._make, each), strict=True)) for each in means.tolist()]


def quickest(options: dict[str, Prospect]) -> str:
    """Of two frames with the same pace, the surer is better."""
    return max(options, key=lambda f: (round(options[f].pace, _TIE_PLACES), options[f].done))


def surest(options: dict[str, Prospect]) -> str:
    return max(options, key=lambda frame: (options[frame].done, options[frame].pace))
