"""Is the game fair, is it fun, and what are its worst problems?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Unpack

import pandas as pd

from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.adventures.fun import at_a_glance, summary
from teladi_sim.balance.adventures.given import Adventures, rules_and_adventures
from teladi_sim.balance.audit import audit
from teladi_sim.balance.strength.fairness import accusations, settings, where_it_holds
from teladi_sim.balance.strength.findings import judged_in
from teladi_sim.balance.strength.measure import Measure
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.game.loading import Rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import listed
from teladi_sim.registry import extension
from teladi_sim.results import units
from teladi_sim.results.result import Result

WORST = 5
QUESTIONS = {"fair": "Is it fair?", "fun": "Is it fun?"}

_NAMED_IN_THE_ANSWER = (
    "overpowered",
    "underpowered",
    "overpowered-together",
    "stats-barely-matter",
)


def verdict(
    *, adventure: Adventures = None, rules: Rules = None, **sampling: Unpack[SamplingOptions]
) -> Result:
    """The worst finding of each of the five worst kinds, under two plain answers: fair, and fun.

    They are about each `adventure`, or else about one generated from the ruleset. `about.answers`
    has them one by one.
    """
    rules, adventures = rules_and_adventures(adventure, rules)
    findings = audit(adventure=adventures, rules=rules, **sampling)
    problems, about = pd.DataFrame(findings).query("severity != 'ok'"), findings.about
    if isinstance(rules, Game):
        fair = _fair(problems, _suspects(rules, adventures, sampling))
        fun = _fun(rules, adventures, problems)
        if len(where := where_it_holds(rules, adventures, sampling)):
            charts = (*where.about.charts, *about.charts)
            about = replace(about, notes=(where.about.headline, *about.notes), charts=charts)
    else:
        own = extension(rules, "measures")
        assert own
        fair, fun = _fair(problems, _Suspects()), own.fun(rules)
    worst = problems.drop_duplicates("kind").head(WORST).reset_index(drop=True)
    answers = {"fair": fair, "fun": fun}
    headline = "\n".join(f"{QUESTIONS[key]} {answer}" for key, answer in answers.items())
    return Result.of(worst, replace(about, headline=headline, answers=answers))


class _Suspects(NamedTuple):
    """The factions and roles that may be unfair, in words."""

    accused: str = ""
    """Where the game is judged."""
    elsewhere: str = ""
    """In the worst of the other crew sizes, mixes and adventures."""
    doubts: str = ""
    """Those that are too near the tolerance to call."""


def _suspects(rules: Game, adventures: Sequence[Adventure], sampling: SamplingOptions) -> _Suspects:
    def accused(measure: Measure) -> str:
        return accusations([one for one in measure.standings if one.is_accused], figures=False)

    judged = judged_in(rules, adventures, sampling)
    tried = settings(rules, adventures, sampling)
    unfair = [name for name, measure in tried.items() if accused(measure)]
    worst = max(unfair, key=lambda name: tried[name].worst, default=None)
    return _Suspects(
        accused(judged),
        f"{worst}, {accused(tried[worst])}" if worst else "",
        accusations(judged.standings, figures=False),
    )


def _fair(problems: pd.DataFrame, suspects: _Suspects) -> str:
    accused, elsewhere, doubts = suspects
    kinds = problems.drop_duplicates("kind")
    reasons = ["Stats barely matter."] if (kinds["kind"] == "stats-barely-matter").any() else []
    reasons += [f"{accused}."] if accused else []
    groups = problems.loc[problems["kind"] == "overpowered-together", "subject"]
    reasons += [f"{names} are overpowered together." for names in groups]
    is_serious = (kinds["severity"] == "high") & ~kinds["kind"].isin(_NAMED_IN_THE_ANSWER)
    if serious := int(is_serious.sum()):
        also = "also " if reasons else ""
        reasons.append(f"It {also}has {units.counted(serious, 'serious kind')} of problem.")
    if reasons:
        return " ".join(["Not yet.", *reasons])
    if elsewhere:
        return f"Not everywhere. It has no serious problem, but {elsewhere}."
    if doubts:
        return f"Broadly, yes. It has no serious problem, but {doubts}."
    if lesser := int((kinds["kind"] != "unequal-factions").sum()):
        return (
            f"Broadly, yes. It has no serious problem, and {units.counted(lesser, 'lesser kind')}."
        )
    return "Yes, as far as the audit can tell: it finds no problem."


def _fun(rules: Game, adventures: Sequence[Adventure], problems: pd.DataFrame) -> str:
    hogs = problems.loc[problems["kind"] == "hogs-the-rolls", "subject"]
    found = [f"one {listed(hogs, 'or')} takes most of the rolls"] if len(hogs) else []
    for one in adventures or (None,):
        where = f"in {one.name}, " if one and len(adventures) > 1 else ""
        found += [where + sign for sign in at_a_glance(rules, one).warnings]
    return summary(found)
