"""Judging the targets that a designer states in the ruleset."""

from collections.abc import Iterator

import numpy as np

from teladi_sim.balance.adventures.given import Adventures
from teladi_sim.balance.findings import MISSED_TARGET, Finding
from teladi_sim.balance.strength.measure import measured
from teladi_sim.estimate.intervals import FALSE_ALARM_RATE, chance_error, luck
from teladi_sim.estimate.odds import STAND_IN_TRIALS
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.attempt import attempt
from teladi_sim.game.character import all_builds, all_in, speciality, with_experience
from teladi_sim.game.check import SUCCESS
from teladi_sim.game.goals import FactionGap, RoleGap, SpecialistOdds
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import quoted
from teladi_sim.results import units

_FIXES = {
    "faction-gap": "The rebalance command finds the fewest edits to the factions.",
    "role-gap": "See the abilities command for what each role's ability is worth.",
    "specialist-odds": "See the tune command for the difficulty that gives these odds.",
}


def judged_targets(
    rules: Game, adventures: Adventures = None, sampling: SamplingOptions | None = None
) -> Iterator[Finding]:
    """A gap is undecided if the mixes disagree on it. So is anything within the error."""
    for name, target in rules.targets.items():
        if isinstance(target, SpecialistOdds):
            figures, error = _specialist_odds(rules, target)
        else:
            figures, error = _gaps(rules, target, adventures, sampling)
        values = np.array(list(figures.values()))
        low, high = target.bounds
        # A bound that was left out is no bound at all, so it cannot be the nearer one.
        excess = np.maximum(
            -np.inf if target.at_least is None else low - values,
            -np.inf if target.at_most is None else values - high,
        ).round(10)
        misses, worst = excess > error, int(excess.argmax())
        wanted = " and ".join(
            f"{word} {units.chance(bound)}"
            for word, bound in (("at least", target.at_least), ("at most", target.at_most))
            if bound is not None
        )
        text = f"{list(figures)[worst]} is {units.chance(values[worst])}, and {wanted} is wanted."
        value, fix = float(values[worst]), _FIXES[target.kind]
        if (excess <= -error).all():
            yield Finding("target-met", name, "ok", value, f"Met: {text}", "", "chance")
        elif misses.any() if isinstance(target, SpecialistOdds) else misses.all():
            yield Finding(MISSED_TARGET, name, "high", value, f"Missed: {text}", fix, "chance")
        else:
            why = "Other mixes meet it." if misses.any() else "That is within sampling noise."
            advice = "Name the `mix` that your game is like." if misses.any() else fix
            finding = f"Undecided: {text} {why}"
            yield Finding("target-undecided", name, "low", value, finding, advice, "chance")


def _gaps(
    rules: Game,
    target: FactionGap | RoleGap,
    adventures: Adventures,
    sampling: SamplingOptions | None,
) -> tuple[dict[str, float], float]:
    kind = target.kind.removesuffix("-gap")
    rules.part(f"{kind}s")
    if adventures and not target.mix:
        measures = {
            "in these adventures": measured(rules, adventures=adventures, sampling=sampling)
        }
    else:
        measures = {
            f"under the mix {quoted(mix)}": measured(rules, mix, sampling=sampling)
            for mix in ([target.mix] if target.mix else rules.mixes)
        }
    gaps = {f"the gap between {kind}s {where}": one.gap(kind) for where, one in measures.items()}
    return gaps, max(one.trial.error for one in measures.values())


def _specialist_odds(rules: Game, target: SpecialistOdds) -> tuple[dict[str, float], float]:
    odds, is_exact, difficulty = {}, True, fraction(target.difficulty)
    for build in all_builds(rules):
        if target.role in (None, build.role) and target.faction in (None, build.faction):
            for stat in [speciality(rules, build.role)] if build.role else rules.stats:
                who = with_experience(rules, build, all_in(rules, stat))
                made = attempt(rules.check_named(), [who], 0, stat, (), [rules.supplies_at_start])
                name = build if build.role else f"{build.faction or ''} {stat} specialist".strip()
                label = (
                    f"the all-in {name}'s chance at difficulty {units.number(target.difficulty)}"
                )
                odds[label] = float(made.check.graded(made.chances(difficulty))[SUCCESS])
                is_exact &= made.check.is_exact(made.value, difficulty)
    error = luck(chance_error(STAND_IN_TRIALS), len(odds), false_alarms=FALSE_ALARM_RATE)
    return odds, 0 if is_exact else error
