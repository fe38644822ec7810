"""Faults in negotiation, trade and votes, and how to mend them."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from teladi_sim.balance.checks.reach import reachable
from teladi_sim.balance.checks.who import CHARACTER_KEYS
from teladi_sim.balance.checks.wording import stat_at
from teladi_sim.balance.findings import Finding, severity
from teladi_sim.balance.variations import first_that_works
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.odds import odds
from teladi_sim.extras.teladi.negotiation import table_gain, table_total
from teladi_sim.extras.teladi.questions.trade import (
    RoundTrip,
    every_round_trip,
    losing_range,
    losing_values,
)
from teladi_sim.extras.teladi.questions.votes import rest_of_crew
from teladi_sim.extras.teladi.ruleset import Negotiation, TeladiRules
from teladi_sim.extras.teladi.vote import win_chance
from teladi_sim.formulas.rational import fraction
from teladi_sim.inputs.names import listed
from teladi_sim.results import units

_MOST_SPREAD = 99.9
_SERIOUS = 10  # per cent of a price
_LARGER_DICE = ("1d8", "1d10", "1d12", "1d20", "1d100", "2d100")


def findings(rules: TeladiRules) -> Iterator[Finding]:
    if rules.negotiation:
        for search in (_trade_loop, _higher_is_worse, _negotiation_trap, _table_gaps):
            yield from search(rules, rules.negotiation)
    yield from _vote_dictator(rules)


def keys(rules: TeladiRules) -> tuple[str, ...]:
    trade = ("negotiation", "trade", *CHARACTER_KEYS) if rules.negotiation else ()
    return (*trade, *(("vote", "strength.crew_size", "creation.cap") if rules.vote else ()))


def _totals(rules: TeladiRules, negotiation: Negotiation) -> Array:
    """Every whole number that can come to be looked up in the table."""
    dice = odds(parse(negotiation.dice)).results[:, None]
    return np.unique(table_total(negotiation, dice, reachable(rules, negotiation.stat)))


def _table_gaps(rules: TeladiRules, negotiation: Negotiation) -> Iterator[Finding]:
    """Each fix writes down what happens already, so it moves no odds."""
    table, totals = negotiation.table, _totals(rules, negotiation)
    in_a_row = np.any([(row.lowest <= totals) & (totals <= row.highest) for row in table], axis=0)
    below, above = totals < table[0].lowest, totals > table[-1].highest
    rows, (lowest, highest) = [row.as_table() for row in table], totals[[0, -1]].tolist()
    met = [row | {"to": higher["from"] - 1} for row, higher in pairwise(rows)] + rows[-1:]
    if negotiation.outside == "clamp":
        under = f"Start the first row at {units.number(lowest)}"
        over = f"End the last row at {units.number(highest)}"
        from_below = [rows[0] | {"from": lowest}, *rows[1:]]
        to_the_top = [*rows[:-1], rows[-1] | {"to": highest}]
    else:
        under = f"Add a first row, from {units.number(lowest)}, that gains 0"
        over = f"Add a last row, up to {units.number(highest)}, that gains 0"
        from_below = [{"from": lowest, "to": table[0].lowest - 1, "gain": 0}, *rows]
        to_the_top = [*rows, {"from": table[-1].highest + 1, "to": highest, "gain": 0}]
    gaps = {
        "below the table": (below, under, from_below),
        "between rows": (~(in_a_row | below | above), "Run each row up to the next one", met),
        "above the table": (above, over, to_the_top),
    }
    for subject, (missing, words, mended) in gaps.items():
        if missing.any():
            changes = {"negotiation.table": mended}
            numbers = listed(map(units.number, totals[missing].tolist()), "or", most=5)
            yield Finding(
                "table-gap",
                subject,
                "medium",
                int(missing.sum()),
                f"A negotiation can total {numbers}, for which the table has no row.",
                words,
                changes=changes,
            )


def _higher_is_worse(rules: TeladiRules, negotiation: Negotiation) -> Iterator[Finding]:
    totals = _totals(rules, negotiation)
    gains = table_gain(negotiation, totals)
    if not (steps := np.flatnonzero(np.diff(gains) < 0)).size:
        return
    now = [row.gain for row in negotiation.table]
    advice, changes = [], dict[str, Any]()
    if (rising := list(accumulate(now, max))) != now:
        advice.append("Give each row at least the gain of the one below it")
        changes |= _with_gains(negotiation, rising)
    if negotiation.outside != "clamp":
        advice.append("Let totals beyond the table take its nearest row")
        changes["negotiation.outside"] = "clamp"
    words, changes = _without_side_effects(rules, advice, changes)
    for step in steps:
        lower, higher = map(units.number, totals[step : step + 2].tolist())
        drop = float(gains[step] - gains[step + 1])
        yield Finding(
            "higher-is-worse",
            f"negotiation total {higher}",
            severity(drop, medium=0, high=_SERIOUS),
            -drop,
            f"A negotiation total of {higher} gives {units.gain(gains[step + 1])}, which is worse "
            f"than the {units.gain(gains[step])} for {lower}.",
            words,
            "gain",
            changes,
        )


def _negotiation_trap(rules: TeladiRules, negotiation: Negotiation) -> Iterator[Finding]:
    values, losses = losing_values(rules)
    if values:
        advice = ["Warn players that they need not roll, or have the table's losing rows gain 0"]
        words, changes = _without_side_effects(rules, advice, _without_losses(negotiation))
        yield Finding(
            "negotiation-trap",
            "one roll",
            severity(max(losses), medium=2, high=_SERIOUS),
            -max(losses),
            f"Negotiating {losing_range(rules, values)} loses money on average: "
            f"{units.number(max(losses), 1)}% at "
            f"{stat_at(negotiation.stat, values[np.argmax(losses)])}.",
            words,
            "gain",
            changes,
        )


def _with_gains(negotiation: Negotiation, gains: list[float]) -> dict[str, Any]:
    rows = zip(negotiation.table, gains, strict=True)
    return {"negotiation.table": [row.as_table() | {"gain": gain} for row, gain in rows]}


def _without_losses(negotiation: Negotiation) -> dict[str, Any]:
    return _with_gains(negotiation, [max(row.gain, 0) for row in negotiation.table])


def _without_side_effects(
    rules: TeladiRules, advice: list[str], changes: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    """A change to the table can turn negotiating into a trap, or reselling into a fortune."""

    def becomes_serious(size: Callable[[TeladiRules], float]) -> bool:
        return size(rules) < _SERIOUS <= size(rules.changed(changes))

    if becomes_serious(lambda these: max(losing_values(these)[1], default=0)):
        changes = changes | _without_losses(rules.changed(changes).part("negotiation"))
        advice = [*advice, "Have the losing rows gain 0, or the unskilled will lose heavily"]
    if rules.trade and becomes_serious(lambda these: _best_trip(these).growth):
        spread = _round_spread(_best_trip(rules.changed(changes)))
        changes = changes | {"trade.spread": spread}
        advice = [*advice, _buying_back(spread)]
    return ". ".join(advice), changes


def _buying_back(spread: float) -> str:
    return f"Have a market buy its own wares back for {spread:g}% less than it sells them"


def _best_trip(rules: TeladiRules) -> RoundTrip:
    return max(every_round_trip(rules), key=lambda trip: trip.factor)


def _round_spread(trip: RoundTrip) -> float:
    """One that players can work out at the table: a multiple of 5%, unless it is smaller."""
    step = 5 if trip.stopping_spread > 5 else 1
    return min(math.ceil(trip.stopping_spread / step) * step, _MOST_SPREAD)


def _trade_loop(rules: TeladiRules, negotiation: Negotiation) -> Iterator[Finding]:
    if not rules.trade or (best := _best_trip(rules)).factor <= 1:
        return
    trips, spread = every_round_trip(rules), _round_spread(best)
    safe = [trip.value for trip in trips if trip.factor > 1 and not trip.loss_chance]
    riskless = f" It cannot lose from {stat_at(negotiation.stat, min(safe))}." if safe else ""
    changes = {"trade.spread": spread} if spread >= best.stopping_spread else {}
    yield Finding(
        "trade-loop",
        "buy and resell",
        severity(best.growth, medium=2, high=_SERIOUS),
        best.growth,
        f"Buying a ware and reselling it on the spot makes up to {units.number(best.growth, 1)}% "
        f"a round trip ({best.who(rules)}).{riskless}",
        _buying_back(spread) if changes else "Make the table's gains smaller",
        "gain",
        changes,
    )


def _vote_dictator(rules: TeladiRules) -> Iterator[Finding]:
    cap, others = fraction(rules.creation.cap), rest_of_crew(rules)

    def wins_alone(these: TeladiRules) -> float:
        return win_chance(these.part("vote"), [cap], [Fraction(0)] * others)

    # Against one other, the stronger voter should win.
    if not rules.vote or others < 2 or (wins := wins_alone(rules)) <= 0.5:
        return
    adding = {} if rules.vote.count == "sum" else {"vote.count": "sum"}
    fixes = [adding, *(adding | {"vote.dice": dice} for dice in _LARGER_DICE)]
    changes = first_that_works(rules, fixes, lambda fixed: wins_alone(fixed) <= 0.5)
    advice = {"vote.count": "Add up each side's voters", "vote.dice": "Have each voter roll {}"}
    stat = rules.vote.stat
    yield Finding(
        "vote-dictator",
        "one against the rest",
        severity(wins, medium=0.5, high=0.75),
        wins,
        f"One voter with {stat_at(stat, cap)} beats {units.counted(others, 'other')} with "
        f"{stat_at(stat, 0)} {units.chance(wins, 0)} of the time.",
        ". ".join(advice[key].format(to) for key, to in changes.items()),
        "chance",
        changes,
    )
