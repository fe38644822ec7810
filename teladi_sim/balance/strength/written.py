"""A designer's own adventures, as a trial for crews. A file's crew gives only the seats."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from teladi_sim.adventure.counting import enumerated, simulated
from teladi_sim.adventure.crews import Crews
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.plan import Planner
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.states import TooManyStatesError
from teladi_sim.balance.strength.generated.mix import difficulties, worths
from teladi_sim.balance.strength.search.check_demand import CheckDemand
from teladi_sim.balance.strength.search.demands import Demand, Difficulties
from teladi_sim.balance.strength.search.roster import Crew, Roster
from teladi_sim.balance.strength.search.search import Trial
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.intervals import chance_error, luck
from teladi_sim.estimate.sampling import Sampling
from teladi_sim.formulas.formula import formula
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.ability import REPEAT_REPAIR
from teladi_sim.game.character import Character, all_builds, specialist
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import fold, listed, pick
from teladi_sim.registry import extension

RUNS = 20_000
"""For each crew, past exact reach."""

_MOST_STATES = 300_000  # a search plays too many crews to solve more than this for each
_WORK = 3_000_000  # states solved in a search, each step of an adventure counting as some more
_STATES_A_STEP = 150
_LEAST_PLAYS = 60


class Written(Trial):
    """Each adventure counts equally, and one crew plays them all.

    A seat is the same seat wherever it has the same name. The rest are filled in order.
    """

    def __init__(self, rules: Game, adventures: Sequence[Adventure]) -> None:
        self.rules = rules
        self.adventures = [one.model_copy(update={"goal": formula("won")}) for one in adventures]
        self._solvers = [Crews(one) for one in self.adventures]
        anyone = specialist(rules, all_builds(rules)[0])
        for one in adventures:  # so that a mistake in a file is met where it can be named
            Planner(rules).plan(one, characters=[anyone] * len(one.crew))
        largest = max(adventures, key=lambda one: len(one.crew))
        self.seat_names = [fold(member.name) for member in largest.crew]
        self.seats = len(self.seat_names)
        self.seating = [self._seating(one) for one in adventures]
        events = [event for one in adventures for _, event in one.every_event()]
        stats = (_names(getattr(event, "stat", None)) for event in events)
        roster = Roster(
            rules, Counter(pick(s, rules.stats, "stat") for some in stats for s in some)
        )
        self.demands = _merged(
            [
                demand
                for adventure, seating in zip(adventures, self.seating, strict=True)
                for _, event in adventure.every_event()
                for demand in _demands(roster, event, seating)
            ]
            or [_check(roster, roster.stats[0], Difficulties(), weight=0)]
        )

    def play(self, crews: Sequence[Crew]) -> Array:
        planner, chances = Planner(self.rules), []
        for number, adventure in enumerate(self.adventures):
            seated = [self.characters(crew, number) for crew in crews]
            if self._costs[number] is None:
                chances.append([_floor(planner, adventure, crew) for crew in seated])
            else:
                chances.append([self._solvers[number].won(planner, crew) for crew in seated])
        return np.mean(chances, axis=0)

    def characters(self, crew: Crew, number: int) -> list[Character]:
        """In the seats of one of the adventures."""
        roster = self.demands[0].roster
        return [roster.character(crew[seat]) for seat in self.seating[number].values()]

    @property
    def plays(self) -> int:  # type: ignore[override]
        return max(_WORK // sum(cost or _MOST_STATES for cost in self._costs), _LEAST_PLAYS)

    @property
    def error(self) -> float:
        return luck(chance_error(RUNS, 2)) if None in self._costs else 0

    @property
    def note(self) -> str:
        names = [one.name for one, n in zip(self.adventures, self._costs, strict=True) if n is None]
        floors = f"In {listed(names)}, each chance is a floor, from {RUNS:,} runs."
        return floors if names else ""

    @property
    def values(self) -> list[Array]:
        return [one.weight * one.worths / len(self.adventures) for one in self.demands]

    @cached_property
    def _costs(self) -> list[int | None]:
        """Of solving each adventure, for the crew with most to decide. None if it is too much."""
        crew, costs = self.demands[0].roster.hardest_to_solve(self.seats), []
        for number, adventure in enumerate(self.adventures):
            plan = Planner(self.rules).plan(adventure, characters=self.characters(crew, number))
            try:
                states = Solver(plan, False, _MOST_STATES).solve().states
            except TooManyStatesError:
                states = _MOST_STATES
            costs.append(
                states + _STATES_A_STEP * len(plan.steps) if states < _MOST_STATES else None
            )
        return costs

    def _seating(self, adventure: Adventure) -> dict[str, int]:
        names = [fold(member.name) for member in adventure.crew]
        free = (seat for seat, name in enumerate(self.seat_names) if name not in names)
        return {n: self.seat_names.index(n) if n in self.seat_names else next(free) for n in names}


def _floor(planner: Planner, adventure: Adventure, crew: list[Character]) -> float:
    plan = planner.plan(adventure, characters=crew)
    counted = enumerated(plan, work=_MOST_STATES).without_ledger()
    sampling = Sampling.of({"trials": RUNS, "workers": 1, "progress": False})
    (played,) = simulated([plan], [counted], sampling, streams=["crews"])
    return played.best.chance(Ending.WON)


def _demands(roster: Roster, event: Any, seating: dict[str, int]) -> Iterator[Demand]:
    """Only the cheap score reads these, so a rough likeness will do."""
    rules = roster.rules
    check = rules.check_name(getattr(event, "check", None))
    if isinstance(difficulty := getattr(event, "difficulty", None) or 0, int | float):
        among = Difficulties((fraction(difficulty),))
    else:
        among = difficulties(rules, rules.mixes[rules.mix_named()], check)
    named = [seating[fold(name)] for name in _names(getattr(event, "who", None))]
    who = named[0] if len(named) == 1 else None
    stats = _names(getattr(event, "stat", None))
    tags = tuple(sorted(map(fold, getattr(event, "tags", ()))))
    every_way = [tags, (*tags, REPEAT_REPAIR)] if getattr(event, "repair", None) else [tags]
    for stat in stats:
        for tagged in every_way:
            yield _check(
                roster,
                pick(stat, rules.stats, "stat"),
                among,
                weight=1 / len(stats) / len(every_way),
                check_name=check,
                who=who,
                tags=tagged,
                personal=getattr(event, "rolled_by", None) in ("random", "everyone"),
            )
    if extra := extension(rules, "mix"):
        yield from extra.demands_of_event(roster, event, among, who)


def _check(roster: Roster, stat: str, among: Difficulties, **details: Any) -> Demand:
    scale = worths(roster.rules.check_named(details.get("check_name")))
    return CheckDemand(roster=roster, stat=stat, among=among, worths=scale, **details)


def _merged(demands: list[Demand]) -> list[Demand]:
    """One for each sort, however often it comes up."""
    sorts: dict[object, Demand] = {}
    for one in demands:
        sort = one.title, one.who, one.among, getattr(one, "personal", 0)
        sorts[sort] = replace(one, weight=one.weight + sorts[sort].weight) if sort in sorts else one
    return list(sorts.values())


def _names(typed: str | list[str] | None) -> list[str]:
    return [typed] if isinstance(typed, str) else typed or []
