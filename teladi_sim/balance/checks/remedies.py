"""Edits that may mend a check's faults. One is proposed only once it has been seen to work."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from teladi_sim.balance.checks.faults import faults_in
from teladi_sim.balance.checks.reach import finest_step
from teladi_sim.balance.checks.wording import amount
from teladi_sim.balance.findings import Finding, faults
from teladi_sim.balance.variations import varied
from teladi_sim.game.ruleset import Game, check_key
from teladi_sim.inputs.tables import join_key

_MARGINS = {1: "a point", 2: "two points", 1.5: "a point and a half"}
_LOWER_CAPS = 3


class Remedy(NamedTuple):
    advice: str
    changes: Mapping[str, Any]


def check_findings(rules: Game) -> Iterator[Finding]:
    for check in rules.every_check:
        for finding in faults_in(rules, check):
            tried = remedies(rules, check, finding)
            remedy = next((one for one in tried if _mends(rules, check, finding, one)), None)
            yield finding._replace(**remedy._asdict()) if remedy else finding


def remedies(rules: Game, check: str | None, finding: Finding) -> Iterator[Remedy]:
    """In numbers that people can use at a table, the gentlest first."""
    key = join_key(check_key(check))
    table = rules.check if check is None else rules.checks[check]
    has_readings = table.outcomes is None
    whole = {f"{key}.difficulties.from": "0%", f"{key}.difficulties.to": "100%"}
    wider_range = [Remedy("Let difficulties run as far as the dice do", whole)] * bool(
        table.difficulties
    )
    match finding.kind:
        case "partial-unreachable" | "partial-needs-fraction" | "outcome-impossible" if (
            has_readings
        ):
            for margin, points in _MARGINS.items():
                words = f"Count a total that misses by less than {points} as a partial"
                yield Remedy(words, {f"{key}.partial": margin})
        case "fraction-cliff" | "cliff":
            if has_readings and means_fractions(rules):
                words = "Let a tie succeed, so that a step up costs the whole point"
                yield Remedy(words, {f"{key}.ties": "succeed"})
            yield Remedy("Spend experience in whole points", {"creation.step": 1})
        case "point-buys-nothing":
            yield from wider_range
        case "dead-zone":
            if isinstance(table.dice, str) and re.fullmatch(r"\d*[dD]\d+", table.dice):
                words = "When a die shows its top face, roll it again and add"
                yield Remedy(words, {f"{key}.dice": f"{table.dice}!"})
            yield from wider_range
            for cap in range(math.ceil(rules.creation.cap) - 1, 0, -1)[:_LOWER_CAPS]:
                yield Remedy(f"Let no stat go above {amount(cap)}", {"creation.cap": cap})


def means_fractions(rules: Game) -> bool:
    """Whether fractions are part of the design, rather than a `creation.step` that was left out."""
    return bool(rules.creation.step) or finest_step(rules.changed({"creation.step": 1})) < 1


def _mends(rules: Game, check: str | None, finding: Finding, remedy: Remedy) -> bool:
    """Whether it clears the finding, and adds no serious one."""
    if not (fixed := varied(rules, remedy.changes)):
        return False
    after = faults(faults_in(fixed, check))
    serious = {
        key for key, one in faults(faults_in(rules, check)).items() if one.severity == "high"
    }
    return (finding.kind, finding.subject) not in after and all(
        key in serious for key, one in after.items() if one.severity == "high"
    )
