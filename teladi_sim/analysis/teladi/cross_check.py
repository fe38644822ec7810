"""Do dice that are really rolled agree with the exact odds?"""

import pandas as pd

from teladi_sim.analysis.teladi.negotiate import negotiate
from teladi_sim.analysis.teladi.reach import reachable, up_to_cap
from teladi_sim.analysis.teladi.vote import vote
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.intervals import disagreements
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.inputs.numbers import SCALE
from teladi_sim.results import units
from teladi_sim.results.charts import Lines
from teladi_sim.results.result import About, Result
from teladi_sim.teladi.character import ability_of
from teladi_sim.teladi.ruleset import TeladiRules

_MOST_VALUES = 10
_MOST_DOTS = 300


def cross_check(rules: TeladiRules, checks: Result, sampling: SamplingOptions) -> Result:
    """Compare a sweep's `checks`, and a range of negotiations and votes, with their exact odds."""
    run = Sampling.of(sampling)
    haggler = next((role for role in rules.roles if ability_of(rules, role).negotiates_twice), None)
    negotiations = [
        negotiate(value=value, role=role, rules=rules, **sampling)
        for value in _some(reachable(rules, rules.negotiation.stat))
        for role in dict.fromkeys([None, haggler])
    ]
    votes = [
        vote(value, [0] * opponents, rules=rules, **sampling)
        for value in _some(up_to_cap(rules))
        for opponents in (1, 2, 4)
    ]
    families = {"checks": [checks], "negotiations": negotiations, "votes": votes}
    pairs = pd.concat(
        pd.DataFrame(result[["exact", "simulated", "low", "high"]])
        .dropna()
        .drop_duplicates(["exact", "simulated"])
        .assign(rolls=name)
        for name, results in families.items()
        for result in results
    )
    exact = pairs["exact"].to_numpy()
    pairs["error"] = pairs["simulated"] - exact
    pairs["beyond"] = disagreements(exact, pairs["simulated"].to_numpy(), run.trials)
    pairs["inside"] = (pairs["low"] <= exact) & (exact <= pairs["high"])
    table = pairs.groupby("rolls", sort=False).agg(
        distinct_figures=("error", "size"),
        largest_error=("error", lambda error: units.points(error.abs().max(), 3).lstrip("+")),
        inside_interval=("inside", "mean"),
        beyond_luck=("beyond", "sum"),
    )
    if pairs.empty:
        return Result.of(
            table, About(headline="No figure is both simulated and exact in this run.")
        )
    faults = int(pairs["beyond"].sum())
    agreement = (
        f"Simulated and exact odds DISAGREE on {faults:,} figures: do not trust this report."
        if faults
        else f"All {len(pairs):,} distinct simulated figures agree with the exact ones."
    )
    dots = pairs.iloc[:: -(-len(pairs) // _MOST_DOTS)][["rolls", "exact", "error"]]
    about = About(
        headline=f"{agreement} Each rests on {run.trials:,} rolls from seed {run.seed}, and the "
        f"largest error is {100 * pairs['error'].abs().max():.3f} percentage points.",
        notes=checks.about.notes,
        units={"inside_interval": "chance"},
        charts=(
            Lines(
                data=dots.rename(columns={"exact": "exact chance"}),
                title="Simulated minus exact",
                x="exact chance",
                x_unit="chance",
                y="error",
                unit="points",
                series="rolls",
                style="dots",
                level=0,
            ),
        ),
    )
    return Result.of(table.reset_index(), about)


def _some(values: Array) -> list[float]:
    return (values[:: -(-values.size // _MOST_VALUES)] / SCALE).tolist()
