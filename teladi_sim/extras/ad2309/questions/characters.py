"""How unequal are rolled characters, and what do their skill pools buy?"""

from collections.abc import Iterable
from typing import Unpack

import pandas as pd

from teladi_sim.estimate.odds import count, odds
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.extras.ad2309.character import (
    CREATION_KEYS,
    SKILL_KEYS,
    attribute_roll,
    average_or_better,
    enough_build_points,
    highest_ratings,
    points_needed_roll,
    pool_sizes,
    pools_left,
    raised,
    tenths,
    total_roll,
)
from teladi_sim.extras.ad2309.ruleset import MAX_RATING, Ad2309Rules
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.names import pick
from teladi_sim.inputs.numbers import Amounts, as_amounts, as_whole
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result

_DEFAULT_TRIALS = 1_000_000


def ad2309_characters(*, rules: Rules = None, **sampling: Unpack[SamplingOptions]) -> Result:
    """The chance that a rolled character needs each number of `build_points`.

    That many bring every attribute that is below the human average up to it.
    """
    rules = rules_for(Ad2309Rules, rules)
    roll = points_needed_roll(rules)
    counted = count(roll, "build points", Sampling.of(sampling, _DEFAULT_TRIALS))
    needed, totals = odds(roll), odds(total_roll(rules))
    unlucky, lucky = tenths(totals)
    shortfall = rules.scale.average * len(rules.attributes) - totals.mean
    sums = pd.DataFrame({"sum of attributes": totals.results, "chance": totals.chances})
    reach = pd.DataFrame({"build points": needed.results, "characters": needed.chances.cumsum()})
    about = About(
        headline=f"The luckiest tenth of characters roll at least {lucky - unlucky} more attribute "
        f"points than the unluckiest tenth. Bringing every attribute up to the human average takes "
        f"{units.number(needed.mean, 1)} build points on average, and {tenths(needed)[1]} "
        "are enough for nine characters in ten.",
        notes=(
            f"A rolled attribute averages {units.signed(odds(attribute_roll(rules)).mean)}, and is "
            f"at or above the human average {units.chance(average_or_better(rules))} of the time.",
            "If high attributes may make up for low ones, "
            f"{units.number(max(shortfall, 0) * rules.creation.price, 1)} build points bring the "
            "average character there.",
            f"The ruleset's {rules.creation.build_points} build points are enough for "
            f"{units.chance(enough_build_points(rules))} of characters.",
        ),
        assumed=rules.assumed_among(*CREATION_KEYS),
        units=CHANCE_ESTIMATE,
        charts=(
            Lines(
                data=sums,
                title="The sum of a character's rolled attributes",
                x="sum of attributes",
                y="chance",
                style="columns",
            ),
            Lines(
                data=reach,
                title="Characters whom this many build points bring to the average in everything",
                x="build points",
                y="characters",
                style="steps",
            ),
        ),
    )
    return Result.of({"build_points": counted.results, **counted.columns(counted.results)}, about)


def ad2309_skills(
    *, attributes: Amounts = "", raises: Amounts = "", buy: Amounts = "", rules: Rules = None
) -> Result:
    """Each `pool`: its `points`, what is `spent`, and what is `left`. Overspending is refused.

    `attributes` are as rolled, and average unless given. `raises` adds to them with build points.
    `buy` gives skills their ratings. Each is a mapping, or text such as `"dodge=2,firearms=3"`.
    """
    rules = rules_for(Ad2309Rules, rules)
    with at("attributes"):
        rolled = _by_name(attributes, rules.attributes, "attribute", -MAX_RATING)
    with at("raises"):
        final = raised(rules, rolled, _by_name(raises, rules.attributes, "attribute", 0))
    sizes = pool_sizes(rules, final)
    with at("buy"):
        ratings = _by_name(buy, rules.skills, "skill", rules.creation.untrained)
        left = pools_left(rules, sizes, ratings)
    data = pd.DataFrame(
        {"pool": pool, "points": size, "spent": size - left[pool], "left": left[pool]}
        for pool, size in sizes.items()
    )
    highest = highest_ratings(rules, left, ratings)
    best, worst = (extreme(highest, key=highest.__getitem__) for extreme in (max, min))
    about = About(
        headline=f"The pools hold {sum(sizes.values()):,} points, and {sum(left.values()):,} are "
        f"left. Spent on one skill, that would take {best} to {units.signed(highest[best])}, "
        f"or {worst} to {units.signed(highest[worst])}.",
        assumed=rules.assumed_among(
            *SKILL_KEYS, *(["creation.build_points", "creation.price"] if raises else [])
        ),
        charts=(
            Bars(
                data=data.melt("pool", ["spent", "left"], "state", "amount"),
                title="The points in each pool",
                label="pool",
                value="amount",
                series="state",
                stacked=True,
                unit="number",
            ),
            Bars(
                data=pd.DataFrame(highest.items(), columns=["skill", "rating"]),
                title="How high each skill could go, with all that is left spent on it alone",
                label="skill",
                value="rating",
                unit="number",
            ),
        ),
    )
    return Result.of(data, about)


def _by_name(given: Amounts, names: Iterable[str], what: str, lowest: int) -> dict[str, int]:
    amounts = {}
    for typed, amount in as_amounts(given).items():
        name = pick(typed, names, what)
        with at(name):
            amounts[name] = as_whole(amount, lowest, MAX_RATING)
    return amounts
