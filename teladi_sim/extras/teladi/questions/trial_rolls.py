"""Each rule that the game has, rolled for real, for the cross-check."""

from teladi_sim.balance.checks.reach import reachable, up_to_cap
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.extras.teladi.negotiation import roles_that_haggle_twice
from teladi_sim.extras.teladi.questions.board import board
from teladi_sim.extras.teladi.questions.trade import negotiate
from teladi_sim.extras.teladi.questions.votes import vote
from teladi_sim.extras.teladi.ruleset import TeladiRules
from teladi_sim.formulas.rational import Rational
from teladi_sim.game.character import all_builds
from teladi_sim.results.result import Result

_MOST_VALUES = 10


def trial_rolls(
    rules: TeladiRules, checks: Result, sampling: SamplingOptions
) -> dict[str, list[Result]]:
    """`checks` is a sweep, which takes too long to make twice."""
    rolled = {"checks": [checks]}
    if rules.negotiation:
        rolled["negotiations"] = [
            negotiate(value=value, role=role, rules=rules, **sampling)
            for value in _some(reachable(rules, rules.negotiation.stat))
            for role in [None, *roles_that_haggle_twice(rules)[:1]]
        ]
    if rules.vote:
        rolled["votes"] = [
            vote(value, [0] * opponents, rules=rules, **sampling)
            for value in _some(up_to_cap(rules))
            for opponents in (1, 2, 4)
        ]
    if rules.boarding:
        pair = [str(all_builds(rules)[0])] * 2
        rolled["boarding"] = [board(pair, progress_needed=1, rules=rules, **sampling)]
    return rolled


def _some(values: Rational) -> list[float]:
    return values.as_float()[:: -(-len(values) // _MOST_VALUES)].tolist()
