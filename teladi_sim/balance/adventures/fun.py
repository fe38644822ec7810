"""Is it fun? As far as numbers can say: they are signs, and no proof."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial, reduce
from operator import add
from typing import NamedTuple, TypeAlias, Unpack

import numpy as np
import pandas as pd

from teladi_sim.adventure.counting import Counted, simulated
from teladi_sim.adventure.exploring.explorer import MAX_STATES
from teladi_sim.adventure.load import AnyAdventure, prepared
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solution import Solution
from teladi_sim.adventure.solver import Solver
from teladi_sim.balance.adventures import estimates
from teladi_sim.balance.adventures.sessions import LEVELS, Sessions, low_point, sessions
from teladi_sim.balance.adventures.signs import MEASURES, THRESHOLDS
from teladi_sim.balance.adventures.solving import ROUGH, cut_warning, within_reach
from teladi_sim.balance.strength.session import generated_adventure
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.intervals import ESTIMATE_COLUMNS, wilson
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.charts import Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result

RUNS = 10_000
_MOST_GENERATED_STATES = 8_000_000  # a few seconds, since the verdict waits on it
NO_PROOF = "These are signs of fun, and no proof of it: only a playtest can tell."
RUNS_FOR_SIGNS = 2_000

_NEED_EXACT_CHANCES = ("agency", "swing", "comeback", "foregone")
_UNJUDGED = "choices and suspense cannot be judged, as there are too many states"
_STEPS_A_CHUNK = 500_000
_STEPS_BY_DEFAULT = 2_000_000
_MOSTLY_OVER = 0.99  # the picture ends when this share of the runs has


_Interval: TypeAlias = tuple[float, float, float]


class Assessed(NamedTuple):
    result: Result
    warnings: list[str]
    """A clause for each measure that is not as wanted."""


class _Row(NamedTuple):
    measure: str
    exact: float = math.nan
    simulated: float = math.nan
    low: float = math.nan
    high: float = math.nan
    trials: int = 0
    who: str = ""

    @property
    def value(self) -> float:
        return self.simulated if math.isnan(self.exact) else self.exact


def fun(
    adventure: AnyAdventure | None = None,
    *,
    rules: Rules = None,
    mix: str | None = None,
    crew_size: Number | None = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """A row for each `measure` that bears on fun, when the crew plays as well as it can to win.

    Without an `adventure`, the best crew of `crew_size` plays one that is generated from `mix`.
    `sign` says whether a measure is within what is `wanted`, which is assumed.
    """
    return _assessed(adventure, rules, mix, crew_size, sampling).result


@lru_cache(maxsize=16)
def at_a_glance(rules: Game, adventure: Adventure | None) -> Assessed:
    """From just enough runs for the signs. A verdict and a report share it, and so agree."""
    return _assessed(adventure, rules, None, None, {"trials": RUNS_FOR_SIGNS})


def summary(warnings: Sequence[str]) -> str:
    """One line, for a verdict."""
    poor = [clause for clause in warnings if not clause.endswith(_UNJUDGED)]
    limits = "; ".join(clause for clause in warnings if clause not in poor)
    if not poor:
        return f"No warning sign, but {limits}." if limits else "The signs are good."
    line = f"{units.counted(len(poor), 'warning sign')}: {'; '.join(poor)}."
    return f"{line} Also, {limits}." if limits else line


def _assessed(
    adventure: AnyAdventure | None,
    rules: Rules,
    mix: str | None,
    crew_size: Number | None,
    options: SamplingOptions,
) -> Assessed:
    progress = Sampling.of(options).progress  # and refuse bad options before any work
    notes, assumed = [NO_PROOF], tuple[str, ...]()
    most = _MOST_GENERATED_STATES if adventure is None else MAX_STATES
    if adventure is None:
        rules = game_rules(rules)
        adventure = generated_adventure(rules, mix, crew_size, choices=True)
        notes, assumed = (
            [*notes, _how_generated(rules, len(adventure.crew))],
            rules.assumed_among("mixes", "strength"),
        )
    elif mix is not None or crew_size is not None:
        raise InputError(
            f"{'mix' if mix else 'crew_size'}: an adventure has its own events and crew"
        )
    adventure, planner = prepared(adventure, rules)
    plan = planner.plan(adventure)
    rows, seen, best = within_reach(plan, progress, partial(_measured, options=options), most)
    if not any(check.has_partial for check in planner.rules.every_check.values()):
        rows = [row for row in rows if row.measure != "partials"]
    # A rough model can be far out on the chance to win in each state, so nothing is read from it.
    judged = [not (best.floor and row.measure in _NEED_EXACT_CHANCES) for row in rows]
    warnings = [_warning(plan, row) * counts for row, counts in zip(rows, judged, strict=True)]
    table = pd.DataFrame(rows)[["measure", *ESTIMATE_COLUMNS]].assign(
        unit=[MEASURES[row.measure].unit for row in rows],
        wanted=[MEASURES[row.measure].wanted for row in rows],
        sign=list(map(_sign, rows, warnings, judged)),
        meaning=[MEASURES[row.measure].meaning.format(who=row.who) for row in rows],
    )
    warnings = list(filter(None, [*warnings, _UNJUDGED * best.floor]))
    wins = f"best play wins{' at least' * best.floor}" if plan.has_decisions else "the crew wins"
    if best.floor:
        notes.append(f"{ROUGH} Only won and agency come from runs of the adventure itself.")
    headline = f"{adventure.name}: {wins} {units.chance(rows[0].value)}. {summary(warnings)}"
    about = About(
        headline=f"{headline} {cut_warning(best)}".strip(),
        answers={"fun": summary(warnings)},
        notes=tuple(notes),
        assumed=tuple(
            dict.fromkeys((THRESHOLDS, *estimates.assumed(planner.rules, plan), *assumed))
        ),
        units={**dict.fromkeys(CHANCE_ESTIMATE, "number"), "meaning": "prose"},
        charts=(_picture(seen),),
    )
    return Assessed(Result.of(table, about), warnings)


def _how_generated(rules: Game, seats: int) -> str:
    note = f"The best crew of {seats} plays an adventure that is generated from the mix of events."
    if rules.has_decisions:
        return note
    return (
        f"{note} The rules leave it nothing to decide, so we assume that it may go round a few "
        "events, and agency is what that adds."
    )


def _warning(plan: Plan, row: _Row) -> str:
    if row.measure == "agency" and not plan.has_decisions:
        return "the players have nothing to decide"
    return MEASURES[row.measure].warning(row.value, row.who)


def _sign(row: _Row, warning: str, counts: bool) -> str:
    is_judged = counts and MEASURES[row.measure].wanted and not math.isnan(row.value)
    return "warning" if warning else "good" if is_judged else ""


def _measured(solver: Solver, options: SamplingOptions) -> tuple[list[_Row], Sessions, Solution]:
    plan, best = solver.plan, solver.solve(to_win=True)
    careless = solver.solve("random", to_win=True) if plan.has_decisions else best
    exact = _exact(best, careless) if plan.odds_are_exact and not solver.is_rough else {}
    affordable = np.clip(round(_STEPS_BY_DEFAULT / best.visits.sum(), -3), RUNS_FOR_SIGNS, RUNS)
    sampling = Sampling.of(options, int(affordable))
    if not sampling.trials:
        if not exact:
            raise InputError("trials: there is no exact answer here, so 0 trials gives nothing")
        pictured = _simulated(best, replace(sampling, trials=RUNS_FOR_SIGNS))
        return [_Row(name, value) for name, value in exact.items()], pictured, best
    seen = _simulated(best, sampling)
    found, who = _of_sessions(plan, seen)
    if solver.is_rough:  # an interval would leave out the error of the model
        found = {name: (mean, math.nan, math.nan) for name, (mean, _, _) in found.items()}
        found["won"] = _won(best, sampling)
    found["agency"] = (0, 0, 0)
    if plan.has_decisions:
        found["agency"] = _difference(found["won"], _won(careless, sampling))
    rows = [
        _Row(name, exact.get(name, math.nan), *found[name], seen.runs, who.get(name, ""))
        for name in MEASURES
    ]
    return rows, seen, best


def _of_sessions(plan: Plan, seen: Sessions) -> tuple[dict[str, _Interval], dict[str, str]]:
    """The measures and, for those that each member has, the member who fares worst."""
    found, who = {}, {}
    for name, measure in MEASURES.items():
        if name in seen.sums:
            found[name] = seen.mean(name, share=measure.unit == "chance")
        elif name != "agency":
            found[name], who[name] = max((seen.mean(f"{name}: {one}"), one) for one in plan.crew)
    return found, who


def _won(solution: Solution, sampling: Sampling) -> _Interval:
    if not solution.floor:
        return _simulated(solution, sampling).mean("won", share=True)
    counted, key = Counted(None, lambda: solution.policy), solution.policy_name
    (played,) = simulated([solution.plan], [counted], sampling, streams=[key])
    wins = played.best.weight(Ending.WON)
    low, high = wilson(wins, sampling.trials)
    return wins / sampling.trials, float(low), float(high)


def _difference(ours: _Interval, theirs: _Interval) -> _Interval:
    """Newcombe's interval."""
    gain = ours[0] - theirs[0]
    below, above = (math.hypot(ours[n] - ours[0], theirs[3 - n] - theirs[0]) for n in (1, 2))
    return gain, gain - below, gain + above


def _exact(best: Solution, careless: Solution) -> dict[str, float]:
    source, target, chance = best.transitions()
    steady = best.visits_until(best.wins < low_point(best))[best.is_won].sum()
    return {
        "won": best.won,
        "agency": max(best.won - careless.won, 0),
        "swing": best.visits[source] * chance @ abs(best.wins[target] - best.wins[source]),
        "comeback": max(round(1 - steady / best.won, CHANCE_PLACES), 0) if best.won else 0,
    }


def _simulated(solution: Solution, sampling: Sampling) -> Sessions:
    at_once = math.ceil(_STEPS_A_CHUNK / solution.visits.sum())
    job = Job(solution.policy_name, partial(sessions, solution), at_once)
    return reduce(add, (some for _, some in run_chunks([job], sampling, "runs")))


def _picture(seen: Sessions) -> Lines:
    turns = int(seen.lengths.cumsum().searchsorted(_MOSTLY_OVER * seen.runs)) + 1
    groups = []
    for name, tally in (("runs that are won", seen.chances[1]), ("the others", seen.chances[0])):
        if runs := tally[0].sum():
            below = tally[:turns].cumsum(axis=1)
            shares = {"p25": 0.25, "chance to win": 0.5, "p75": 0.75}
            levels = {
                key: (below < share * runs).sum(axis=1) / LEVELS for key, share in shares.items()
            }
            groups.append(pd.DataFrame({"runs": name, "turns played": range(turns), **levels}))
    return Lines(
        data=pd.concat(groups, ignore_index=True),
        title="The chance to win as a session goes on: the middle run, and the middle half",
        x="turns played",
        y="chance to win",
        series="runs",
        bands=(("p25", "p75"),),
    )
