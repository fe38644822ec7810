"""The AD 2309 report's last chapter: each mechanism rolled for real, against its exact odds."""

import pandas as pd

from teladi_sim.ad2309.ruleset import Ad2309Rules
from teladi_sim.analysis.ad2309.action import ad2309_action
from teladi_sim.analysis.ad2309.attack import ad2309_attack
from teladi_sim.analysis.ad2309.characters import ad2309_characters
from teladi_sim.analysis.ad2309.duel import ad2309_duel
from teladi_sim.analysis.ad2309.maneuver import ad2309_maneuver
from teladi_sim.analysis.ad2309.stress import ad2309_stress
from teladi_sim.estimate.intervals import disagreements
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.pdf.document import Block, Lead, Paragraph, Table
from teladi_sim.results import units
from teladi_sim.results.result import About, Result

_MOST_LONG_TRIALS = 250_000  # a duel or a character takes many dice

_EXACT = Paragraph(
    "Every figure in the chapters above is exact: it counts all the ways in which the dice can "
    "fall. Each rule is written once, and is fed either those ways or dice that were really rolled."
)


def method(rules: Ad2309Rules, sampling: SamplingOptions) -> list[Block]:
    plan = Sampling.of(sampling)
    if not plan.trials:
        return [
            Lead("No dice were rolled for this report, since it was made with 0 trials."),
            _EXACT,
        ]
    fewer: SamplingOptions = {**sampling, "trials": min(plan.trials, _MOST_LONG_TRIALS)}
    skill, stress = rules.scale.average, list(rules.stress)[-1]
    results = {
        "characters": ad2309_characters(rules=rules, **fewer),
        "an action": ad2309_action(skill, stress=stress, rules=rules, **sampling),
        "actions by skill and stress": ad2309_stress(rules=rules, **sampling),
        "a maneuver": ad2309_maneuver(skill, stress=stress, rules=rules, **sampling),
        "an attack": ad2309_attack(skill, skill, rules=rules, **sampling),
        "a duel": ad2309_duel(skill + 1, surprise=True, rules=rules, **fewer),
    }
    rows = pd.concat(pd.DataFrame(result).assign(rolled=name) for name, result in results.items())
    exact, simulated, trials = (rows[name].to_numpy() for name in ("exact", "simulated", "trials"))
    summary = (
        rows.assign(gap=abs(simulated - exact), off=disagreements(exact, simulated, trials))
        .groupby("rolled", sort=False, as_index=False)
        .agg(
            trials=("trials", "max"),
            chances=("gap", "size"),
            largest_gap=("gap", "max"),
            disagreements=("off", "sum"),
        )
    )
    wrong = int(summary["disagreements"].sum())
    return [
        Lead(
            f"{wrong:,} of {len(rows):,} simulated chances are further from the exact ones than "
            "luck can explain. Do not rely on this report."
            if wrong
            else f"All {units.counted(len(rows), 'simulated chance')} agree with the exact ones."
        ),
        _EXACT,
        Paragraph(
            f"As a test, each mechanism was also rolled, from seed {plan.seed}. A disagreement is "
            "a gap too large for luck, allowing for the number of comparisons."
        ),
        Table(Result.of(summary, About(units={"largest_gap": "chance"}))),
        Paragraph(About(assumed=tuple(rules.assumed)).basis, small=True),
    ]
