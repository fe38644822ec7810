"""Which readings of the rules matter, and which verdicts hang on them?"""

from fractions import Fraction

import numpy as np
import pandas as pd

from teladi_sim.balance.audit import audited_keys, findings
from teladi_sim.balance.checks.maps import map_of
from teladi_sim.balance.checks.reach import finest_step, reachable, up_to_cap
from teladi_sim.balance.checks.wording import stand_in_note
from teladi_sim.balance.findings import Finding, mended_and_created
from teladi_sim.balance.strength.measure import measured, ranks
from teladi_sim.balance.variations import read_otherwise, reading
from teladi_sim.dice.rolls import Array
from teladi_sim.extras.teladi.negotiation import mean_gain, someone_haggles_twice
from teladi_sim.extras.teladi.questions.votes import rest_of_crew
from teladi_sim.extras.teladi.readings import open_readings
from teladi_sim.extras.teladi.ruleset import TeladiRules
from teladi_sim.extras.teladi.vote import win_chance
from teladi_sim.game.check import FAILURE
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import listed
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result

_SUBJECTS = {
    "check.ties": "ties",
    "check.partial": "partial success",
    "negotiation.fractions": "fractions in a negotiation",
    "negotiation.outside": "totals beyond the negotiation table",
    "negotiation.second_roll": "the second negotiation roll",
    "repair.fractions": "fractions of a repair die",
    "vote.count": "vote counting",
}


def readings(*, ranked: bool = True, rules: Rules = None) -> Result:
    """Each reading, flipped, by how far it moves the odds of the rolls that it governs.

    `rank_move` is the furthest that any build moves in the ranking, and `verdicts` says which
    conclusions change. Ranking the builds takes most of the time, and `ranked=False` skips it.
    """
    rules = rules_for(TeladiRules, rules)
    others = [
        (key, *one) for key in open_readings(rules) for one in read_otherwise(rules, key).items()
    ]
    if not others:
        raise InputError(f"{rules.origin}: readings: this game has none")
    found, rows = findings(rules), []
    for key, value, flipped in others:
        rule = key.partition(".")[0]
        moves = np.abs(_odds(flipped, rule) - _odds(rules, rule))
        verdicts, in_ranks = _verdicts(found, flipped), {}
        if ranked:
            rank, new_rank = _ranks(rules), _ranks(flipped)
            in_ranks = {"rank_move": int((new_rank - rank).abs().max())}
            if new_rank[rank == 1].min() > 1:
                verdicts.append(f"{new_rank.idxmin()} becomes the strongest build.")
        rows.append(
            {
                "reading": key,
                "now": units.written(reading(rules, key)),
                "flipped": units.written(value),
                "average_move": moves.mean(),
                "largest_move": moves.max(),
                **in_ranks,
                "verdicts": " ".join(verdicts),
            }
        )
    table = pd.DataFrame(rows).sort_values(
        "average_move", ascending=False, kind="stable", ignore_index=True
    )
    table.insert(0, "flip", table["reading"] + " = " + table["flipped"])
    matters = table.loc[table["verdicts"] != "", "reading"].map(_SUBJECTS).unique()
    first = table.iloc[0]
    about = About(
        headline=f"The reading that moves the odds most is that of {_SUBJECTS[first['reading']]}: "
        f"“{first['flipped']}” in place of “{first['now']}” moves them by "
        f"{units.gap(first['average_move'])} on average. "
        + (
            f"Verdicts hang on the reading of {listed(matters)}."
            if len(matters)
            else "No verdict hangs on any."
        ),
        notes=(
            f"In a negotiation, a gain of {units.number(rules.strength.trade_gain)}% counts as "
            "100 points."
            if rules.negotiation
            else "",
            *stand_in_note(map_of(rules, None).is_exact),
        ),
        assumed=rules.assumed_among(*audited_keys(rules)),
        units={"average_move": "points", "largest_move": "points", "verdicts": "prose"},
        charts=(
            Bars(
                data=table[["flip", "average_move"]],
                title="How far each other reading moves the odds of the rolls that it governs",
                label="flip",
                value="average_move",
                unit="points",
            ),
        ),
    )
    return Result.of(table.drop(columns="flip"), about)


def _ranks(rules: TeladiRules) -> "pd.Series[float]":
    """By build. The audit has made this measure already."""
    entries = measured(rules).entries()
    strengths = np.array([entry.strength for entry in entries.values()])
    return pd.Series(ranks(strengths), [str(build) for build in entries])


def _odds(rules: TeladiRules, rule: str) -> Array:
    """The odds under one rule, over the cases that come up at the table."""
    if rule == "vote":
        sides = [[Fraction(0)] * size for size in range(1, rest_of_crew(rules) + 1)]
        voting, lone = rules.part(rule), up_to_cap(rules).tolist()
        return np.array([win_chance(voting, [value], side) for value in lone for side in sides])
    if rule == "negotiation":
        negotiation = rules.part(rule)
        values = reachable(rules, negotiation.stat, finest_step(rules))
        rolls = dict.fromkeys([False, someone_haggles_twice(rules)])
        gains = [mean_gain(negotiation, values, twice=twice, side="buy") for twice in rolls]
        return np.array(gains) / rules.strength.trade_gain
    check, values = rules.check_named(), up_to_cap(rules, finest_step(rules))
    abilities = rules.all_abilities
    repairer = next((one for one in abilities if rule == "repair" and rule in one.keys), None)
    tries = repairer.boost({"stat": values}).tries if repairer else np.ones(len(values), int)
    chances = np.empty((len(values), len(rules.difficulties()), len(check.outcomes)))
    for many in np.unique(tries).tolist():
        chances[tries == many] = check.chances(
            values[tries == many][:, None], rules.difficulties(), many
        )
    return check.graded(chances)[..., :FAILURE].cumsum(axis=-1)  # a success, and a partial at least


def _verdicts(found: list[Finding], flipped: TeladiRules) -> list[str]:
    found_then = findings(flipped)
    in_both = {one.kind for one in found} & {one.kind for one in found_then}
    mended, created = (
        dict.fromkeys(f"{f.kind} ({f.subject})" if f.kind in in_both else f.kind for f in group)
        for group in mended_and_created(found, found_then)
    )
    changes = {"Mends": mended, "Creates": created}
    return [f"{verb} {listed(names, most=4)}." for verb, names in changes.items() if names]
