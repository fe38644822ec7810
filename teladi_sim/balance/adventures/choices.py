"""Which options are traps, which are no-brainers, and which are real decisions?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from teladi_sim.adventure.decisions import Restriction, banned, insisted_on
from teladi_sim.adventure.graph import START
from teladi_sim.adventure.load import AnyAdventure, prepared
from teladi_sim.adventure.solver import Solver
from teladi_sim.balance.adventures import estimates
from teladi_sim.balance.adventures.advice import in_words
from teladi_sim.balance.adventures.decisions import (
    EQUAL,
    Advice,
    Gathered,
    advised,
    gathered,
    spoken,
)
from teladi_sim.balance.adventures.solving import ROUGH, cut_warning, within_reach
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.game.loading import Rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import capitalised, listed
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Chart
from teladi_sim.results.result import About, Result
from teladi_sim.results.units import Unit

T = TypeVar("T")

TRAP, NO_BRAINER, REAL = "trap", "no-brainer", "real"

_MOST_NAMED = 3
_MOST_CHARTED = 20
_HOW_TO_READ = (
    "Where best play leads, a trap is never right and a no-brainer always is. Ban is what the crew "
    "loses without the option. Read an event's advice from the top, and skip what is not open; if "
    "that leaves nothing, take the lowest line that is open."
)


class _Row(NamedTuple):
    event: str
    option: str
    taken: float
    ban: float
    verdict: str
    advice: str
    advice_loses: float


def choices(
    adventure: AnyAdventure, *, rules: Rules = None, progress: bool | None = None
) -> Result:
    """A row for each `option` at each `event`, limited abilities included.

    `taken` is its share of the event's visits in best play, and `ban` is the goal that is lost if
    it may be taken only where nothing else is open. `advice` is a rule of thumb, and
    `advice_loses` is what following it at this event loses against best play.
    """
    adventure, planner = prepared(adventure, rules)
    plan = planner.plan(adventure)
    if not plan.has_decisions:
        raise InputError(
            f"{adventure.origin}: the crew has nothing to decide: "
            "no event is a choice, and no ability has `uses` or a `cost`"
        )
    ask = partial(_answer, name=adventure.name, rules=planner.rules)
    return within_reach(plan, progress, ask)


class _Judge:
    """Weighs options by playing as well as is possible under some restriction."""

    def __init__(self, solver: Solver) -> None:
        self._solver, self.best = solver, solver.solve()
        if not any(self.best.visits[end.span].any() for end in self.best.graph.endings):
            raise InputError(
                f"{solver.plan.origin}: it has too many states to solve, and only max_events ends "
                "its best play, which a coarser model cannot count. Lower max_events, or give it "
                "an ending"
            )
        self.careless = solver.solve("random")
        self._size = float(abs(self.best.values).max()) or 1.0
        self.decisions = gathered(self.best, self._size)
        self._visits = self.best.ledger.visits
        self._bans = self.losses(
            {
                (one, option): banned(one.label, name)
                for one in self.decisions
                for option, name in enumerate(one.options)
                if (one.is_choice or option) and one.visits @ one.taken[option]
            }
        )
        self._judged = {one: dict(self._weighed(one)) for one in self.decisions}
        useful = {
            one: [n for n, (_, verdict) in some.items() if verdict != TRAP and one.is_taken(n)]
            for one, some in self._judged.items()
        }
        self.advice = advised(solver, self.best, self.careless, useful)
        self._advice_loses = self.losses(
            {
                one: Restriction(one.label, Advice({one: rule}))
                for one, rule in self.advice.rules.items()
                if not one.is_best_play(rule)
            }
        )

    def losses(self, restrictions: Mapping[T, Restriction]) -> dict[T, float]:
        """Against best play, under each alone."""
        goals = self._solver.solve_each([*restrictions.values()], lambda some: some.values[START])
        lost = (self.best.goal - goal for goal in goals)
        return {
            key: loss if loss > EQUAL * self._size else 0.0
            for key, loss in zip(restrictions, lost, strict=True)
        }

    def loss(self, restriction: Restriction) -> float:
        return self.losses({None: restriction})[None]

    def rows(self, one: Gathered) -> Iterator[_Row]:
        """In the order of the rule of thumb, and then of the file."""
        rule, judged = self.advice.rules[one], self._judged[one]
        conditions = {line.option: in_words(line.tests, one.facts) for line in rule.lines}
        loses = self._advice_loses.get(one, 0.0)
        for place, option in enumerate(n for n in conditions | judged if n in judged):
            ban, verdict = judged[option]
            advice = _advice(one, option, place, conditions.get(option), verdict)
            if one.visits.any():
                share = one.visits @ one.taken[option] / self._visits[one.label]
                taken = round(share, CHANCE_PLACES)
            else:
                taken, advice = np.nan, f"{advice} (best play never comes here)"
            yield _Row(one.label, one.options[option], taken, ban, verdict, advice, loses)

    def _weighed(self, one: Gathered) -> Iterator[tuple[int, tuple[float, str]]]:
        """Each option's ban and verdict. An ability has them only where the crew could spend it."""
        for option in range(len(one.options)):
            if one.is_choice or (option and one.is_open[option] @ one.visits):
                ban = self._bans.get((one, option), 0.0)
                yield option, (ban, self._verdict(one, option, ban))

    def _verdict(self, one: Gathered, option: int, ban: float) -> str:
        is_open, is_wrong = one.is_open[option] & one.counts, one.is_wrong(option).any()
        is_needed = ban or one.is_right(option).any()
        if not is_open.any() or (not is_needed and (is_wrong or not one.is_choice)):
            return TRAP
        if is_wrong:
            return REAL
        if not one.is_taken(option):
            return TRAP if one.is_choice and self._only_idles(one, option) else REAL
        has_equal = (one.losses[:, is_open] == 0).sum(axis=0) > 1
        return NO_BRAINER if ban or not has_equal.any() else REAL

    def _only_idles(self, one: Gathered, option: int) -> bool:
        """Such an option is as good as the best each time, but a crew that keeps to it loses."""
        return self.loss(insisted_on(one.label, one.options[option])) > 0


def _advice(one: Gathered, option: int, place: int, condition: str | None, verdict: str) -> str:
    if one.is_choice and not one.is_open[option].any():
        return "it is never open"
    if one.is_choice and verdict == REAL and not one.matters.any():
        return "it makes no difference"
    if verdict == TRAP:
        return "only when nothing else is open" if one.is_choice else "not here"
    if condition is None:
        return "seldom worth it" if one.is_taken(option) else "another option does as well"
    act = {"choice": one.options[option], "spend": "spend it", "reroll": "reroll"}[one.kind]
    if condition:
        return f"{'otherwise ' * bool(place)}{act} when {condition}"
    if not one.is_open[option].all():
        return f"{'otherwise ' * bool(place)}{act} when you can"
    return f"{'otherwise' if place else 'always pick' if one.is_choice else 'always'} {act}"


def _answer(solver: Solver, name: str, rules: Game) -> Result:
    plan, judge = solver.plan, _Judge(solver)
    rows = [row for one in judge.decisions for row in judge.rows(one)]
    if not rows:
        raise InputError(f"{plan.origin}: the crew never comes to anything that it can decide")
    picked = {(one.label, n) for one in judge.decisions if one.is_choice for n in one.options}
    options = [row for row in rows if row[:2] in picked]
    spent = [row for row in rows if row[:2] not in picked]
    abilities = judge.losses({spoken(r.option, plan.crew): banned(None, r.option) for r in spent})
    unit: Unit = "points" if plan.plays_to_win else "number"
    gap = units.gap if plan.plays_to_win else units.number
    about = About(
        headline=" ".join(
            [f"{name}:", *_verdicts(judge, options, abilities, gap), _stakes(judge, gap)]
        ),
        notes=(_HOW_TO_READ, *_worths(abilities, gap), *[ROUGH] * solver.is_rough),
        assumed=estimates.assumed(rules, plan),
        units={"taken": "chance", "ban": unit, "advice": "prose", "advice_loses": unit},
        charts=tuple(_charts(options, abilities, unit)),
    )
    return Result.of(pd.DataFrame(rows, columns=_Row._fields), about)


def _verdicts(
    judge: _Judge, options: Sequence[_Row], abilities: dict[str, float], gap: Callable[[float], str]
) -> Iterator[str]:
    options = [row for row in options if not np.isnan(row.taken)]
    idle = {one.label for one in judge.decisions if one.is_choice and not one.matters.any()}
    events = dict.fromkeys(row.event for row in options if row.verdict == REAL)
    if real := [event for event in events if event not in idle]:
        are = "is a real decision" if len(real) == 1 else "are real decisions"
        yield f"{listed(real, most=_MOST_NAMED)} {are}."
    elif options:
        yield "no choice is a real decision."
    for verdict in (TRAP, NO_BRAINER):
        if named := [f"{row.option} (at {row.event})" for row in options if row.verdict == verdict]:
            kind = verdict if len(named) == 1 else units.plural(verdict)
            yield f"{kind.capitalize()}: {listed(named, most=_MOST_NAMED)}."
    if abilities:
        best = max(abilities, key=abilities.__getitem__)
        said = "no limited ability is missed when it alone is banned."
        if abilities[best]:
            said = f"the limited ability that adds most is {best} ({gap(abilities[best])})."
        yield capitalised(said) if options else said


def _stakes(judge: _Judge, gap: Callable[[float], str]) -> str:
    lost, best = judge.loss(Restriction(None, judge.advice)), judge.best
    write = units.chance if best.to_win else units.number
    who = "In a coarser model (a rough guide only), best play" if best.floor else "Best play"
    gets = "wins" if best.to_win else "gets the goal to"
    return (
        f"{who} {gets} {write(best.goal)}, and random play "
        f"{write(judge.careless.goal)}. Following all the advice loses "
        f"{gap(lost) if lost else 'nothing'} against best play. {cut_warning(best)}"
    ).strip()


def _worths(abilities: dict[str, float], gap: Callable[[float], str]) -> Iterator[str]:
    if abilities:
        each = (
            f"{name} {f'adds {gap(n)}' if n else 'is not missed'}" for name, n in abilities.items()
        )
        yield f"Over the whole adventure, {listed(each)}."


def _charts(options: Sequence[_Row], abilities: dict[str, float], unit: Unit) -> Iterator[Chart]:
    bans = {f"{row.event}: {row.option}": row.ban for row in options} | abilities
    shown = sorted(bans, key=bans.__getitem__, reverse=True)[:_MOST_CHARTED]
    yield Bars(
        data=pd.DataFrame({"option": shown, "loss": [bans[name] for name in shown]}),
        title="What best play loses without each option",
        label="option",
        value="loss",
        unit=unit,
    )
