"""What is wrong with this ruleset?"""

from collections import Counter
from collections.abc import Sequence
from typing import Unpack

import pandas as pd

from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.adventures.given import Adventures, rules_and_adventures
from teladi_sim.balance.checks.idle_abilities import idle_abilities
from teladi_sim.balance.checks.maps import map_of
from teladi_sim.balance.checks.remedies import check_findings
from teladi_sim.balance.findings import SEVERITIES, Finding, faults
from teladi_sim.balance.strength import findings as strength
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.loading import Rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import fold, listed
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.registry import extension
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result


def audit(
    *,
    adventure: Adventures = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The problems in a ruleset of any game, the worst first, and its targets judged.

    Each has a `kind`, a `subject`, a `severity`, a `value`, the `finding` in words, and a `fix`.
    Fairness is measured in each `adventure`, or else in ones generated from the ruleset.
    """
    Sampling.of(sampling)  # a bad value is refused even if nothing is rolled
    rules, adventures = rules_and_adventures(adventure, rules)
    found = findings(rules, adventures, sampling)
    problems = list(faults(found).values())
    counts = Counter(problem.severity for problem in problems)
    table = pd.DataFrame(found, columns=list(Finding._fields)).astype({"value": float})
    table = table.assign(advice=[one.fix for one in found]).rename(columns={"advice": "fix"})
    by_kind = table.groupby(["kind", "severity"], sort=False).size().reset_index(name="findings")
    about = About(
        headline=f"{units.counted(len(problems), 'problem')} found: "
        f"{listed(f'{count} of {level} severity' for level, count in counts.items())}."
        if problems
        else "No problems found.",
        assumed=rules.assumed_among(*audited_keys(rules)),
        units={"value": "number", "finding": "prose", "fix": "prose"},
        charts=(
            Bars(
                data=by_kind,
                title="Findings by kind and severity",
                label="kind",
                value="findings",
                series="severity",
                stacked=True,
                unit="number",
            ),
        ),
    )
    return Result.of(table.drop(columns="changes"), about)


def findings(
    rules: Ruleset, adventures: Sequence[Adventure] = (), sampling: SamplingOptions | None = None
) -> list[Finding]:
    """The worst first. Among equals, what touches the most rolls comes first."""
    found: list[Finding] = []
    if isinstance(rules, Game):
        events = [event for one in adventures for _, event in one.every_event()]
        tags = {fold(tag) for event in events for tag in event.tags}
        found += check_findings(rules)
        found += strength.findings(rules, adventures, sampling)
        found += idle_abilities(rules, tags if adventures else None)
    if own := extension(rules, "findings"):
        found += own.findings(rules)
    return sorted(found, key=lambda finding: SEVERITIES.index(finding.severity))


def audited_keys(rules: Ruleset) -> list[str]:
    own = extension(rules, "findings")
    keys = list(own.keys(rules)) if own else []
    if isinstance(rules, Game):
        keys += [key for check in rules.every_check for key in map_of(rules, check).keys]
        keys += strength.KEYS
    return keys
