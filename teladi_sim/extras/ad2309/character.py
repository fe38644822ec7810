"""Characters: rolled attributes, the build points that raise them, and the skill pools."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Apply, Array, Roll, combined
from teladi_sim.dice.tally import Tally
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.inputs.errors import InputError

CREATION_KEYS = ("attributes", "scale", "creation.dice", "creation.price", "creation.build_points")
SKILL_KEYS = ("pools", "skills", "creation.untrained")


def attribute_roll(rules: Ad2309Rules) -> Roll:
    return parse(rules.creation.dice)


def total_roll(rules: Ad2309Rules) -> Roll:
    """The sum of one character's rolled attributes."""
    return combined(np.add, [attribute_roll(rules)] * len(rules.attributes))


def points_needed_roll(rules: Ad2309Rules) -> Roll:
    """The build points that bring each of one character's attributes up to the average."""
    shortfall = Apply(partial(_shortfall, rules.scale.average), (attribute_roll(rules),))
    in_all = combined(np.add, [shortfall] * len(rules.attributes))
    return Apply(partial(np.multiply, rules.creation.price), (in_all,))


def _shortfall(target: int, rolled: Array) -> Array:
    return np.maximum(target - rolled, 0)


def average_or_better(rules: Ad2309Rules) -> float:
    """The chance for one rolled attribute."""
    return _at_least(odds(attribute_roll(rules)), rules.scale.average)


def enough_build_points(rules: Ad2309Rules) -> float:
    """The chance that a character can afford to be average or better in every attribute."""
    return 1 - _at_least(odds(points_needed_roll(rules)), rules.creation.build_points + 1)


def _at_least(ways: Tally, result: int) -> float:
    part, whole = ways.weights_from(np.array([result, ways.results[0]]))
    return float(part / whole)


def tenths(ways: Tally) -> list[int]:
    """The results at which the lowest tenth ends and the highest tenth begins."""
    return ways.quantiles(np.array([0.1, 0.9])).tolist()


def raised(
    rules: Ad2309Rules, rolled: Mapping[str, int], raises: Mapping[str, int]
) -> dict[str, int]:
    """The attributes once build points are spent. One that is not in `rolled` is average."""
    cost, budget = rules.creation.price * sum(raises.values()), rules.creation.build_points
    if cost > budget:
        raise InputError(f"this costs {cost:,} build points, and there are {budget:,}")
    return {
        name: rolled.get(name, rules.scale.average) + raises.get(name, 0)
        for name in rules.attributes
    }


def pool_sizes(rules: Ad2309Rules, attributes: Mapping[str, int]) -> dict[str, int]:
    return {
        name: max(pool.points + sum(attributes[key] * each for key, each in pool.per.items()), 0)
        for name, pool in rules.pools.items()
    }


def pools_left(
    rules: Ad2309Rules, sizes: Mapping[str, int], ratings: Mapping[str, int]
) -> dict[str, int]:
    """What each pool holds once these skills have been raised from untrained."""
    left = dict(sizes)
    for skill, rating in ratings.items():
        for pool, cost in rules.skills[skill].items():
            left[pool] -= cost * (rating - rules.creation.untrained)
    for pool, points in left.items():
        if points < 0:
            raise InputError(
                f"this takes {sizes[pool] - points:,} points from the {pool} pool, "
                f"which holds {sizes[pool]:,}"
            )
    return left


def highest_ratings(
    rules: Ad2309Rules, left: Mapping[str, int], ratings: Mapping[str, int]
) -> dict[str, int]:
    """How high each skill would be if all that is left went on it alone."""
    return {
        skill: ratings.get(skill, rules.creation.untrained)
        + min(left[pool] // cost for pool, cost in costs.items())
        for skill, costs in rules.skills.items()
    }
