"""What a game's edits do: each view sets the edited rules beside the draft."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from teladi_sim.balance.adventures.fun import fun
from teladi_sim.balance.audit import findings
from teladi_sim.balance.checks.maps import odds_map
from teladi_sim.balance.edits import edits
from teladi_sim.balance.findings import Finding, by_cause, mended_and_created
from teladi_sim.balance.strength.builds import builds
from teladi_sim.balance.strength.fairness import fairness
from teladi_sim.game.ruleset import Game
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import Result
from teladi_sim.widgets import views
from teladi_sim.widgets.views import View


@lru_cache(maxsize=16)
def _asked(question: Callable[..., Result], rules: Game) -> Result:
    return question(rules=rules, progress=False)


def _fairness(draft: Game, yours: Game) -> Iterator[View]:
    now = _asked(fairness, yours)
    yield views.headline(now)
    table = pd.DataFrame(now).drop(columns="best")
    if draft == yours or now.empty:
        yield from map(views.figure, now.about.charts[:1])
        yield views.table(now, table)
        return
    before = _asked(fairness, draft)
    chart = now.about.charts[0]
    assert isinstance(chart, Bars)
    both = pd.concat(
        one.about.charts[0].data.assign(rules=name)
        for name, one in (("yours", now), ("draft", before))
        if not one.empty
    )
    yield views.figure(replace(chart, data=both, series="rules", stacked=False, dots=False))
    yield views.table(now, _with_drafts(table, before, ["kind", "name"], "verdict"))


def _builds(draft: Game, yours: Game) -> Iterator[View]:
    now, before = _asked(builds, yours), _asked(builds, draft)
    yield views.headline(now)
    yield views.figure(now.about.charts[0])
    names = [name for name in ("faction", "role") if name in now]
    table = pd.DataFrame(now)[["rank", *names, "strength", "allocation"]]
    if draft != yours and names and set(names) == {"faction", "role"} & set(before):
        table = _with_drafts(table, before, names, "rank")
    yield views.table(now, table)


def _with_drafts(table: pd.DataFrame, draft: Result, keys: list[str], column: str) -> pd.DataFrame:
    old = pd.DataFrame(draft)[[*keys, column]].rename(columns={column: f"{column} in the draft"})
    return table.merge(old, how="left", on=keys)


def _fun(draft: Game, yours: Game) -> Iterator[View]:
    now = _asked(fun, yours)
    yield from views.signs_of_fun(
        {"value": now} if draft == yours else {"draft": _asked(fun, draft), "yours": now}
    )


def _odds(_: Game, yours: Game) -> Iterator[View]:
    for check in yours.every_check:
        yield from views.pictured(odds_map(check=check, rules=yours))


@lru_cache(maxsize=4)
def _problems(rules: Game) -> list[Finding]:
    return list(by_cause(findings(rules, (), {"progress": False})).values())


def _findings(draft: Game, yours: Game) -> Iterator[View]:
    """Each finding as a sentence: the new, then those that remain, then the mended."""
    mended, created = mended_and_created(_problems(draft), _problems(yours))
    remaining = [problem for problem in _problems(yours) if problem not in created]
    needing_no_fix = [problem._replace(advice="", changes={}) for problem in mended]
    groups = {"new": created, "remains": remaining, "mended": needing_no_fix}
    table = [
        {"status": status, "severity": one.severity, "finding": one.finding, "fix": one.fix}
        for status, group in groups.items()
        for one in group
    ]
    said = f"The draft has {units.counted(len(_problems(draft)), 'problem')}."
    if draft != yours:
        said += f" Your rules mend {len(mended) or 'none'} and create {len(created) or 'none'}."
    yield views.sentence(said)
    yield views.rows(table, {"finding": "prose", "fix": "prose"})


def _edits(draft: Game, yours: Game) -> Iterator[View]:
    changed = edits(draft, yours)
    count = units.counted(len(changed), "value differs", "values differ")
    yield views.sentence(f"{count if len(changed) else 'Nothing differs'} from the draft.")
    yield views.rows(changed)


VIEWS: dict[str, Callable[[Game, Game], Iterator[View]]] = {
    "Is it fair?": _fairness,
    "Is it fun?": _fun,
    "Builds": _builds,
    "The odds of a check": _odds,
    "Findings in full": _findings,
    "Your edits": _edits,
}


@views.remembered
def shown(view: str, draft: Game, yours: Game) -> Iterator[View]:
    return VIEWS[view](draft, yours)
