"""The generated adventure, written out as an ordinary one that the engine can play."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from teladi_sim.adventure.load import from_table
from teladi_sim.adventure.model import MAX_PLAYED, Adventure
from teladi_sim.balance.strength.generated.mix import effects
from teladi_sim.balance.strength.generated.stock import DEEP_PURSE, purse
from teladi_sim.balance.strength.generated.trial import Generated
from teladi_sim.balance.strength.measure import Measure, measured
from teladi_sim.balance.strength.search.demands import Demand, Frame, drawn
from teladi_sim.balance.strength.search.roster import UNIT, Crew, whole
from teladi_sim.formulas.formula import identifier
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.resources import MAX_RESOURCE
from teladi_sim.inputs.numbers import Number
from teladi_sim.inputs.tables import Table

DETOURS = 2
"""How often a crew may go round an event, where it is given choices."""

_NEXT = "what comes next"
_MOST_ROWS = 100
_FEW_DIFFICULTIES = 9
_MOST_STATES = 300  # of resources and uses: the engine has some 20,000 of its own for each


def generated_adventure(
    rules: Rules = None,
    mix: str | None = None,
    crew_size: Number | None = None,
    *,
    choices: bool = False,
) -> Adventure:
    """With the best crew, who win it as often as `fairness` says.

    With `choices` it is for reading signs of fun, and has fewer difficulties. If the game has no
    decisions of its own, a crew that has seen what an event asks may also go round it, a few times,
    at the harm of an average event. That pays as far as the rules make events differ.
    Unless a `crew_size` is given, the crew is then cut down if that brings it within exact reach.
    """
    rules = game_rules(rules)
    measure = measured(rules, mix, crew_size)
    if choices and crew_size is None:
        smaller = (measured(rules, mix, n) for n in range(measure.trial.seats - 1, 1, -1))
        measure = next(filter(_is_small, chain([measure], smaller)), measure)
    return written_out(measure.generated, measure.crew, choices=choices)


def _is_small(measure: Measure) -> bool:
    return (states := measure.generated.states) is not None and states <= _MOST_STATES


def written_out(trial: Generated, crew: Crew, *, choices: bool = False) -> Adventure:
    return from_table(_Writer(trial, crew, choices).table(), "the generated adventure")


class _Writer:
    def __init__(self, trial: Generated, crew: Crew, choices: bool) -> None:
        self.trial, self.crew = trial, crew
        self._harms: dict[str, Table] = {}
        self.roster = trial.demands[0].roster
        self.rules = rules = self.roster.rules
        self.has_detours = choices and not rules.has_decisions
        self.most_difficulties = _FEW_DIFFICULTIES if choices else _MOST_ROWS
        checks = (name for check in rules.every_check.values() for name in check.readable)
        taken = {*map(identifier, [*rules.resources, *rules.stats]), *checks}
        self.harm, self.faced, self.drawn, self.detours = (
            next(free for n in range(len(taken) + 1) if (free := name + "_" * n) not in taken)
            for name in ("harm", "faced", "drawn", "detours")
        )
        every = (whole(value) for one in trial.demands for value in one.among.values)
        self.unit = math.gcd(UNIT, *every)
        self.frame = Frame(f"{self.drawn} / {UNIT // self.unit}", self.drawn, self._ending)

    def table(self) -> Table:
        (events, track), funds = self.trial.size, purse(self.rules)
        most = math.ceil(track)
        lost = f"{self.harm} >= {most}"
        return {
            "name": "A typical session",
            "credits": DEEP_PURSE * bool(effects(self.rules)) if funds is None else funds,
            "max_events": MAX_PLAYED,
            "lose_when": f"({self.rules.lose_when.text}) or {lost}"
            if self.rules.lose_when
            else lost,
            "resources": {
                self.harm: {"start": 0, "max": most},
                self.faced: {"start": 0, "max": events},
                self.drawn: {"start": 0, "min": -MAX_RESOURCE},
                **({self.detours: DETOURS} if self.has_detours else {}),
            },
            "crew": list(self._members()),
            "events": [
                {
                    "id": "setting out",
                    "kind": "effect",
                    "effect": {self.harm: _rounded(most - track)},
                },
                *self._events(),
            ],
        }

    def _members(self) -> Iterator[Table]:
        builds = [self.roster.builds[member.build] for member in self.crew]
        for seat, (member, build) in enumerate(zip(self.crew, builds, strict=True)):
            number = f" {builds[: seat + 1].count(build)}" * (builds.count(build) > 1)
            name = f"{str(build)[:180]}{number}" if any(build) else f"Player {seat + 1}"
            options = {kind: option for kind, option in build._asdict().items() if option}
            yield {"name": name, **options, "xp": self.roster.xp(member)}

    def _events(self) -> Iterator[Table]:
        demands = {f"{n}. {one.title[:120]}": one for n, one in enumerate(self.trial.demands, 1)}
        weights = [(name, one.weight) for name, one in demands.items()]
        groups = {
            f"{_NEXT}, from {first + 1}": dict(weights[first : first + _MOST_ROWS])
            for first in range(0, len(weights), _MOST_ROWS)
        }
        ways = {name: sum(group.values()) for name, group in groups.items()}
        is_short = len(groups) == 1
        yield drawn(_NEXT, dict(weights) if is_short else ways) | {
            "when": f"{self.faced} < {self.trial.size.events}"
        }
        yield {"id": "home", "kind": "effect", "effect": {"next": "won"}}
        yield from (drawn(*group) for group in groups.items() if not is_short)
        for name, demand in demands.items():
            yield from self._facing(name, demand)
        for name, effect in self._harms.items():
            yield {"id": name, "kind": "effect", "effect": effect}

    def _facing(self, name: str, demand: Demand) -> Iterator[Table]:
        among = demand.among.thinned(self.most_difficulties)
        table = [
            {"weight": chance, self.faced: 1, self.drawn: whole(value) // self.unit}
            for value, chance in zip(*among, strict=True)
        ]
        yield {"id": name, "kind": "encounter", "table": table}
        if self.has_detours:
            usual = sum(
                one.weight * one.met_by(self.crew) @ one.worths for one in self.trial.demands
            )
            round_it = {
                "name": "go round",
                self.detours: -1,
                **self._ending(round(float(usual), 2)),
            }
            yield {
                "id": f"{name}, or round it",
                "kind": "choice",
                "when": f"{self.detours} > 0",
                "options": [{"name": "face it"}, round_it],
            }
        yield from demand.events(f"{name}, faced", self.frame)

    def _ending(self, worth: float | str) -> Table:
        """Outcomes of one worth share an event that does the harm, so their states merge first."""
        after = {self.drawn: f"-{self.drawn}", "next": _NEXT}
        if isinstance(worth, str):
            return {self.harm: f"1 - ({worth}) + (1d100 - 1) / 100", **after}
        name = f"a worth of {worth:g}"
        self._harms[name] = {self.harm: _rounded(1 - worth), **after}
        return {"next": name}


def _rounded(amount: float) -> int | str:
    """An amount that is this on average, though each is a whole number."""
    exact: Fraction = fraction(round(amount, 6))
    if exact.denominator == 1:
        return int(exact)
    return f"({exact.numerator} + 1d{exact.denominator} - 1) / {exact.denominator}"
