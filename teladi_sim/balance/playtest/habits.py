"""Who gets the spotlight, what the game master calls for, and a variant with that mix of events."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from teladi_sim.balance.playtest.log import MISSING, Log
from teladi_sim.balance.playtest.remarks import Answer, Remark, roughly, side_by_side
from teladi_sim.balance.playtest.surprise import threshold
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.intervals import Z95, divergence
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import capitalised
from teladi_sim.inputs.numbers import PLACES
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.results import units

MIX = "playtest"
MARGIN = 0.05
"""A mix is known well enough once each stat's share is, to within this."""

_MOST_BANDS = 12
_MOST_LISTED = 100  # difficulties in a mix
_FAR_FROM_EVEN = 1.5  # with enough rolls any difference is beyond chance, and few matter
_LOGGED, _ASSUMED = "at the table", "as the rules assume"


def spotlight(log: Log) -> Answer:
    if not log.has("who"):
        return Answer()
    names, rolls = log["who"].values, log["who"].counts()
    total, even = int(rolls.sum()), _even_shares(log)
    is_sure = total * divergence(rolls / total, even) > threshold(len(names))
    ratios = rolls / total / even
    is_far = is_sure & (abs(np.log(ratios)) > math.log(_FAR_FROM_EVEN))
    answer, order = Answer(), np.lexsort((np.array(names, str), -rolls)).tolist()
    for n in order:
        finding = f"{names[n]} made {_of(rolls[n], total)}"
        if is_far[n]:
            more = "more" if ratios[n] > 1 else "less"
            finding += f", clearly {more} than an even share ({units.chance(even[n], 0)})"
            if not answer.sentences:
                answer.sentences.append(f"{finding}.")
        answer.remarks.append(Remark("spotlight", names[n], rolls[n] / total, f"{finding}."))
    if len(names) > 1:
        shares = {_LOGGED: rolls[order] / total, "an even share": even[order]}
        answer.charts.append(
            side_by_side("Who got to roll", "who", [names[n] for n in order], shares)
        )
    return answer


def _of(some: int, rolls: int) -> str:
    return f"{some:,} of {units.counted(rolls, 'roll')}"


def _even_shares(log: Log) -> Array:
    """Each session's rolls, split among those who rolled in it: the absent are owed none."""
    rolls = pd.DataFrame({column: log[column].codes for column in ("session", "who")})
    present = rolls[rolls["who"] != MISSING].value_counts()
    owed = present.groupby("session").transform("mean").groupby("who").sum()
    return owed.to_numpy() / present.sum()


def stats_called(log: Log, rules: Ruleset, stats: Sequence[str]) -> Answer:
    if not log.has("stat"):
        return Answer()
    called = log["stat"].counts_by_value()
    total = sum(called.values())
    order = sorted(stats, key=lambda stat: -called.get(stat, 0))
    names = [capitalised(stat) for stat in order]
    shares = {_LOGGED: np.array([called.get(stat, 0) / total for stat in order])}
    if isinstance(rules, Game):
        weights = np.array([rules.mixes[rules.mix_named()].check_weight(stat) for stat in order])
        shares |= {_ASSUMED: weights / weights.sum()} if weights.any() else {}
    answer = Answer(charts=[side_by_side("Which stats were called for", "stat", names, shares)])
    for n, stat in enumerate(order):
        finding = f"{names[n]} was called for in {_of(called.get(stat, 0), total)}."
        if _ASSUMED in shares:
            finding += f" The rules assume {units.chance(shares[_ASSUMED][n], 0)}."
        answer.remarks.append(Remark("stat", stat, shares[_LOGGED][n], finding))
    more = rolls_to_know(shares[_LOGGED], total)
    known = f"to know each stat's share to within {100 * MARGIN:.0f} points"
    finding = f"It takes about {more:,} more rolls" if more else "There are enough rolls"
    answer.remarks.append(Remark("enough", "mix", more, f"{finding} {known}.", "number"))
    if not more and shares[_LOGGED][0] > _FAR_FROM_EVEN / len(stats):
        most = f"{names[0]} is called for most ({units.chance(shares[_LOGGED][0], 0)})."
        answer.sentences.append(most)
    return answer


def rolls_to_know(shares: Array, rolls: int) -> int:
    """How many more rolls bring every share's 95% interval within `MARGIN`."""
    if shares.size == 1:
        return 0
    # Two more rolls each way, so that a handful that all agree do not pass for certainty.
    likely = (shares * rolls + 2) / (rolls + 4)
    return roughly(max((Z95 / MARGIN) ** 2 * (likely * (1 - likely)).max() - rolls, 0))


def difficulties_called(log: Log, rules: Ruleset) -> Answer:
    called = _usual_difficulties(log)
    if called.empty:
        return Answer()
    values, rolls = called.index.to_numpy(float), called.to_numpy()
    sources = {_LOGGED: (values, rolls / rolls.sum())}
    if isinstance(rules, Game) and rules.check_named().takes_difficulty:
        assumed, chances = rules.mix_difficulties(rules.mixes[rules.mix_named()])
        sources[_ASSUMED] = assumed.as_float(), chances
    every = np.concatenate([some for some, _ in sources.values()])
    widths = (step * 10**power for power in range(9) for step in (1, 2, 5))
    width = next(w for w in widths if np.unique(every // w).size <= _MOST_BANDS)
    bands = np.unique(every // width)
    shares = {
        source: np.bincount(bands.searchsorted(some // width), chances, bands.size)
        for source, (some, chances) in sources.items()
    }
    is_whole = width == 1 and not (every % 1).any()
    names = [
        units.number(low) + ("" if is_whole else f" to under {units.number(low + width)}")
        for low in (bands * width).tolist()
    ]
    means = [f"{units.number(some @ chances, 1)} {s}" for s, (some, chances) in sources.items()]
    average = f"The average difficulty is {', and '.join(means)}."
    remarks = [Remark("difficulty", "average", values @ sources[_LOGGED][1], average, "number")]
    for name, share in zip(names, shares[_LOGGED].tolist(), strict=True):
        if share:
            finding = f"{_of(round(share * rolls.sum()), rolls.sum())}."
            remarks.append(Remark("difficulty", name, share, finding))
    chart = side_by_side("Which difficulties were set", "difficulty", names, shares)
    return Answer(remarks=remarks, charts=[chart])


def _usual_difficulties(log: Log) -> "pd.Series[int]":
    """How often each was set for the usual check, in order. Others have their own scales."""
    values, codes, _ = log["difficulty"]
    if None in (checks := log["check"].values):
        codes = codes[log["check"].codes == checks.index(None)]
    counts = np.bincount(codes[codes != MISSING], minlength=len(values))
    called = pd.Series(counts, index=np.array(values, float))
    return called[called > 0].sort_index()


def with_logged_mix(rules: Game, log: Log) -> Game:
    """What a log cannot show, such as how often an event is no check, stays as in the usual mix."""
    usual, logged = rules.mixes[rules.mix_named()], dict[str, Any]()
    if log.has("stat"):
        called = log["stat"].counts_by_value()
        scale = (sum(map(usual.check_weight, rules.stats)) or 1) / sum(called.values())
        logged["checks"] = {stat: round(called.get(stat, 0) * scale, 6) for stat in rules.stats}
    if rules.check_named().takes_difficulty and len(difficulties := _usual_difficulties(log)):
        logged["difficulties"] = _bands(difficulties)
    if any(log["check"].values):
        made = log["check"].counts_by_value()
        shares = {name: made.get(name, 0) / sum(made.values()) for name in rules.checks}
        logged["other_checks"] = {name: math.floor(n * 1e6) / 1e6 for name, n in shares.items()}
    if not logged:
        raise InputError("the log has no stats or difficulties to make a mix of")
    reason = (
        f"Events come up as in a log of {units.counted(log.rows.size, 'roll')}. What a log cannot "
        f"show, such as how often a check falls on someone at random, is as it was."
    )
    variant = {
        "mixes": {MIX: usual.as_table() | logged},
        "strength": {"mix": MIX},
        "sourced": ["strength.mix"],
        "assumed": {f"mixes.{MIX}": reason},
    }
    return rules.extended(variant)


def _bands(called: "pd.Series[int]") -> list[dict[str, float]]:
    """Each difficulty as it was set: a table that sets only whole ones plays another game.

    Where there are too many to list, the rarest count towards the nearest that is listed.
    """
    values = called.index.to_numpy(float)
    listed = np.unique(called.nlargest(_MOST_LISTED).index.to_numpy(float).round(PLACES))
    nearest = np.searchsorted((listed[1:] + listed[:-1]) / 2, values)
    shares = np.bincount(nearest, called.to_numpy(), listed.size) / called.sum()
    return [
        {"from": value, "to": value, "weight": round(100 * share, 4)}
        for value, share in zip(listed.tolist(), shares.tolist(), strict=True)
    ]
