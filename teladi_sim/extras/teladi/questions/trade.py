"""What does negotiating bring: once, by stat, and over round trips of buying and reselling?"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.reach import finest_step, reachable
from teladi_sim.balance.checks.who import CHARACTER_KEYS, Experience, character, keys_of
from teladi_sim.balance.checks.wording import range_text, stand_in_note, stat_at, stat_name
from teladi_sim.balance.variations import read_otherwise
from teladi_sim.dice.exact import exact
from teladi_sim.dice.notation import parse
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.estimate.odds import count, odds
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.extras.teladi.negotiation import (
    SIDES,
    Side,
    haggle,
    mean_gain,
    negotiates_twice,
    someone_haggles_twice,
)
from teladi_sim.extras.teladi.readings import open_readings
from teladi_sim.extras.teladi.ruleset import TeladiRules
from teladi_sim.formulas.rational import Rational
from teladi_sim.game.character import Build, with_experience
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.names import listed, pick
from teladi_sim.inputs.numbers import Number, as_whole
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result, best_known

AS_READ = "as it stands"
MAX_TRIPS = 50
_LINES_SHOWN = 5
_SECOND_ROLL = "negotiation.second_roll"


def negotiate(
    *,
    value: Number | None = None,
    faction: str | None = None,
    role: str | None = None,
    xp: Experience | None = None,
    side: str = "buy",
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance of each `gain`, the per cent by which the price moves in the player's favour.

    The stat is given as for `check`. The first roll is always made.
    """
    rules = rules_for(TeladiRules, rules)
    negotiation, side = rules.part("negotiation"), pick(side, SIDES, "side")
    negotiator = character(rules, value, faction, role, xp)
    final, twice = negotiator.stats[negotiation.stat], negotiates_twice(negotiator)
    deal = haggle(negotiation, final, twice=twice, side=side)
    counted = count(deal.roll, f"negotiate at {final}", Sampling.of(sampling))
    estimates = counted.columns(counted.results)
    gains, chances = deal.per_cents.as_float()[counted.results], best_known(estimates)
    mean = round(gains @ chances, 2)
    situation = f"{side.capitalize()}ing at {stat_at(negotiation.stat, final)}"
    bars = pd.DataFrame({"gain": [units.gain(gain, 2) for gain in gains], "chance": chances})
    assumed = rules.assumed_among(
        "negotiation", *keys_of([negotiator.build], created=value is None)
    )
    about = About(
        headline=f"{situation}, the price moves {units.number(abs(mean), 2)}% "
        f"{'against you' if mean < 0 else 'in your favour'} on average. "
        f"The chance of a worse price is {units.chance(chances[gains < 0].sum())}.",
        assumed=tuple(key for key in assumed if twice or key != _SECOND_ROLL),
        units={**CHANCE_ESTIMATE, "gain": "gain"},
        charts=(Bars(data=bars, title=situation, label="gain", value="chance"),),
    )
    return Result.of({"gain": gains, **estimates}, about)


def trade(*, side: str = "buy", rules: Rules = None) -> Result:
    """The expected gain in per cent by `value`, with `one_roll` and `two_rolls`, by `reading`."""
    rules = rules_for(TeladiRules, rules)
    side = pick(side, SIDES, "side")
    stat, step = rules.part("negotiation").stat, finest_step(rules)
    values = reachable(rules, stat, max(step, Fraction(1, 2)))
    variants = {AS_READ: rules} | {
        f"{key.partition('.')[2]} = {value}": variant
        for key in open_readings(rules, "negotiation")
        if key != _SECOND_ROLL or someone_haggles_twice(rules)
        for value, variant in read_otherwise(rules, key).items()
    }
    table = pd.concat(
        [_gains(each, values, side).assign(reading=name) for name, each in variants.items()],
        ignore_index=True,
    )[["reading", "value", "one_roll", "two_rolls"]]
    name = stat_name(stat)
    fine = _gains(rules, _every_value(rules), side).rename(columns=lambda c: c.replace("_", " "))
    top = table.iloc[len(values) - 1]
    twice = f" and two gain {units.gain(top['two_rolls'])}" if someone_haggles_twice(rules) else ""
    best = "two_rolls" if twice else "one_roll"
    about = About(
        headline=f"At {stat_at(stat, top['value'])}, one roll gains "
        f"{units.gain(top['one_roll'])} on average{twice}. {_who_should_not(rules)}",
        notes=_stand_in_note(rules),
        assumed=_assumed(rules),
        units={"one_roll": "gain", "two_rolls": "gain"},
        charts=(
            Lines(
                data=fine.melt("value", var_name="rolls", value_name="expected gain")
                .dropna()
                .rename(columns={"value": name}),
                title=f"Expected gain when {side}ing",
                x=name,
                y="expected gain",
                series="rolls",
                style="steps",
                unit="gain",
                level=0,
            ),
            Lines(
                data=table.rename(columns={"value": name, best: "expected gain"}),
                title=f"{best.replace('_', ' ').capitalize()}, under each reading",
                x=name,
                y="expected gain",
                series="reading",
                unit="gain",
                level=0,
            ),
        ),
    )
    return Result.of(table, about)


def _stand_in_note(rules: TeladiRules) -> tuple[str, ...]:
    return stand_in_note(bool(exact(parse(rules.part("negotiation").dice))))


def _assumed(rules: TeladiRules, *more: str) -> tuple[str, ...]:
    assumed = rules.assumed_among("negotiation", *more, *CHARACTER_KEYS)
    return tuple(key for key in assumed if key != _SECOND_ROLL or someone_haggles_twice(rules))


def _every_value(rules: TeladiRules) -> Rational:
    return reachable(rules, rules.part("negotiation").stat, finest_step(rules))


def losing_values(rules: TeladiRules, *, twice: bool = False) -> tuple[list[Fraction], list[float]]:
    """The values at which negotiating loses on average, and the per cent lost."""
    values = _every_value(rules)
    gains = mean_gain(rules.part("negotiation"), values, twice=twice, side="buy").round(10)
    return values[gains < 0].tolist(), (-gains[gains < 0]).tolist()


def losing_range(rules: TeladiRules, losing: list[Fraction]) -> str:
    stat, values = rules.part("negotiation").stat, _every_value(rules).tolist()
    if losing == values[: min(len(losing), len(values) - 1)]:
        return f"below {stat_at(stat, values[len(losing)])}"
    return f"at {stat_name(stat)} {range_text(losing[0], losing[-1])}"


def _gains(rules: TeladiRules, values: Rational, side: Side) -> pd.DataFrame:
    negotiation = rules.part("negotiation")
    once, twice = (mean_gain(negotiation, values, twice=t, side=side) for t in (False, True))
    two_rolls = twice if someone_haggles_twice(rules) else np.nan
    return pd.DataFrame({"value": values.as_float(), "one_roll": once, "two_rolls": two_rolls})


def _who_should_not(rules: TeladiRules) -> str:
    losing, _ = losing_values(rules)
    if not losing:
        return "Nobody loses on average by trying."
    stat = rules.part("negotiation").stat
    untrained = [
        faction
        for faction in rules.factions
        if losing[0] <= with_experience(rules, Build(faction), {}).stats[stat] <= losing[-1]
    ]
    who = f", which rules out an untrained {listed(untrained, 'or', 6)}" if untrained else ""
    advice = f"not negotiate {losing_range(rules, losing)}{who}."
    with_two, _ = losing_values(rules, twice=True)
    if not someone_haggles_twice(rules) or with_two == losing:
        return f"Do {advice}"
    if not with_two:
        return f"With one roll, do {advice} With two, it never loses on average."
    return f"With one roll, do {advice} With two, it loses {losing_range(rules, with_two)}."


class RoundTrip(NamedTuple):
    """Buying with the whole account and selling again, negotiating both times."""

    value: Fraction
    twice: bool
    factor: float
    """What the account is multiplied by, on average."""
    loss_chance: float
    stopping_spread: float
    """The least `trade.spread`, in tenths of a per cent, at which it does not grow."""

    @property
    def growth(self) -> float:
        """In per cent."""
        return 100 * (self.factor - 1)

    def who(self, rules: TeladiRules) -> str:
        stat = stat_at(rules.part("negotiation").stat, self.value)
        rolls = "two rolls" if self.twice else "one roll"
        return f"{stat}, {rolls}" if someone_haggles_twice(rules) else stat


@lru_cache(maxsize=32)
def every_round_trip(rules: TeladiRules) -> tuple[RoundTrip, ...]:
    return tuple(
        _round_trip(rules, value, twice)
        for twice in ((False, True) if someone_haggles_twice(rules) else (False,))
        for value in reachable(rules, rules.part("negotiation").stat).tolist()
    )


def _round_trip(rules: TeladiRules, value: Fraction, twice: bool) -> RoundTrip:
    deals = [haggle(rules.part("negotiation"), value, twice=twice, side=side) for side in SIDES]
    buy, sell = (odds(deal.roll) for deal in deals)
    discounts, mark_ups = (deal.per_cents.as_float() / 100 for deal in deals)
    units_bought, takings = 1 / (1 - discounts[buy.results]), 1 + mark_ups[sell.results]
    at_one_price = float((units_bought @ buy.chances) * (takings @ sell.chances))
    resale = 1 - rules.part("trade").spread / 100
    loses = (resale * np.outer(units_bought, takings)).round(CHANCE_PLACES) < 1
    stopping = max(math.ceil(round(1000 * (1 - 1 / at_one_price), 6)), 0) / 10
    loss_chance = buy.weights @ loses @ sell.weights / (buy.total * sell.total)
    factor = round(resale * at_one_price, CHANCE_PLACES)
    return RoundTrip(value, twice, factor, loss_chance, stopping)


def round_trips(*, trips: Number = 10, rules: Rules = None) -> Result:
    """By `value` and `rolls`: the mean `growth` of one round trip in per cent, its `loss_chance`,
    the `multiple` of the account after `trips` of them, and the `stopping_spread` in per cent.
    """
    rules = rules_for(TeladiRules, rules)
    with at("trips"):
        count = as_whole(trips, 1, MAX_TRIPS)
    found = every_round_trip(rules)
    factors = np.array([trip.factor for trip in found])
    best = found[int(factors.argmax())]
    table = {
        "value": [float(trip.value) for trip in found],
        "rolls": [1 + trip.twice for trip in found],
        "growth": 100 * (factors - 1),
        "loss_chance": [trip.loss_chance for trip in found],
        "multiple": (factors**count).round(2),
        "stopping_spread": [trip.stopping_spread for trip in found],
    }
    order = np.argsort(-factors, kind="stable")
    shown = order[np.unique(np.linspace(0, order.size - 1, _LINES_SHOWN).astype(int))]
    paths = [(found[i].who(rules), n, factors[i] ** n) for i in shown for n in range(count + 1)]
    about = About(
        headline=f"The best trader ({best.who(rules)}) makes "
        f"{units.number(best.growth, 1)}% "
        f"a round trip, which is {units.number(best.factor**count, 1)} times the account after "
        f"{count}. Reselling {units.number(best.stopping_spread)}% below the price would stop it."
        if best.factor > 1
        else "Nobody makes money on average by buying a ware and reselling it on the spot.",
        notes=_stand_in_note(rules),
        assumed=_assumed(rules, "trade"),
        units={"growth": "gain", "loss_chance": "chance"},
        charts=(
            Lines(
                data=pd.DataFrame(paths, columns=["trader", "round trips", "times the account"]),
                title="The account over repeated round trips, on average",
                x="round trips",
                y="times the account",
                series="trader",
                unit="number",
                level=1,
            ),
        ),
    )
    return Result.of(table, about)
