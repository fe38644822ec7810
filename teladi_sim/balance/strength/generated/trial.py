"""The adventure that is generated from a mix, so that a game can be judged before one is written.

Each event is drawn from the mix as it is played. Outcomes short of success do harm, and the crew
loses when its track of harm runs out.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from teladi_sim.balance.strength.generated import best_play, thrift
from teladi_sim.balance.strength.generated.mix import has_state
from teladi_sim.balance.strength.generated.moves import Moves
from teladi_sim.balance.strength.search.demands import Demand, Memo
from teladi_sim.balance.strength.search.roster import Crew, Roster
from teladi_sim.balance.strength.search.search import Trial, log_odds
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.intervals import chance_error, luck
from teladi_sim.estimate.odds import STAND_IN_TRIALS
from teladi_sim.formulas.formula import identifier
from teladi_sim.game.goals import MAX_EVENTS
from teladi_sim.results.units import counted

AIM = 2 / 3
"""The best crew's chance to win. Near 100% or near 0, every option would look fair."""
MOST_STATES = 1_000
"""Of resources and uses. With more, crews are simulated."""

_LEEWAY = 1.2  # a crew must win this many times as often with no track at all
_PLAYS_WITHOUT_DECISIONS = 12_000
_WORK = 60_000  # states solved in a search, each crew counting as some more
_MANY_STATES = 250
_STATES_A_CREW = 100
_NUDGE = 0.001
_THRIFT_ERROR = 0.01  # how much more rules of thumb may cost one crew than another


class Size(NamedTuple):
    events: int
    track: float
    """The harm that loses. With a fraction, it is the whole number above or below, by chance."""


@dataclass(frozen=True, eq=False)
class Generated(Trial):
    demands: Sequence[Demand]
    seats: int
    size: Size

    def play(self, crews: Sequence[Crew]) -> Array:
        return self._at_size(partial(self._wins, crews))

    def for_roster(self, roster: Roster) -> "Generated":
        return replace(self, demands=[replace(one, roster=roster) for one in self.demands])

    def sized_for(self, crew: Crew) -> "Generated":
        """With a track that this crew wins `AIM` on. Events are added or cut if none does."""
        events, sure = self.demands[0].roster.rules.strength.events, AIM * _LEEWAY
        worst = math.ceil(max(1 - one.worths.min() for one in self.demands))

        def wins(track: int) -> Array:
            return self._wins([crew], events, track)[0, -2:]

        while (ceiling := wins(events * max(worst, 0) + 1)[1]) < sure and events > 1:
            events = events * 2 // 3  # the game's own lose_when ends too many runs
        while (easy := wins(1)[1]) > sure and easy < 1 - 1e-9 and events < MAX_EVENTS:
            events = min(events * 3 // 2 + 1, MAX_EVENTS)
        aim, track = min(AIM, ceiling / _LEEWAY), 1
        while (ends := wins(track))[1] < aim:
            track += 1
        short = (ends[1] - aim) / (ends[1] - ends[0]) if track > 1 else 0
        sized = replace(self, size=Size(events, round(track - min(float(short), 0.99), 2)))
        if events == self.size.events:  # what has been worked out still holds
            vars(sized).update(states=self.states, _solved=self._solved)
        return sized

    @cached_property
    def is_additive(self) -> bool:  # type: ignore[override]
        rules = self.demands[0].roster.rules
        for ability in rules.all_abilities:
            own = {"stat", identifier(ability.stat or "stat")} if ability.helps == "self" else set()
            if ability.reads & {"stat", *map(identifier, rules.stats)} - own:
                return False
        return not has_state(rules)

    @property
    def is_plain(self) -> bool:
        """Whether the chance to win follows from the mean worth of an event alone."""
        worths = np.concatenate([demand.worths for demand in self.demands])
        return self.is_additive and 0 <= worths.min() <= worths.max() <= 1

    @cached_property
    def states(self) -> int | None:
        """Of resources and uses, for the crew that has most. None if that is past exact reach."""
        roster = self.demands[0].roster
        if not has_state(roster.rules):
            return 0
        crew = roster.hardest_to_solve(self.seats)
        found = best_play.reachable(Moves(self.demands, crew), self.size.events, MOST_STATES)
        return len(found.states) if found else None

    @property
    def plays(self) -> int:  # type: ignore[override]
        if self.states == 0:
            return _PLAYS_WITHOUT_DECISIONS
        return _WORK // (_STATES_A_CREW + min(self.states or MOST_STATES, MOST_STATES) // 2)

    @property
    def is_costly(self) -> bool:  # type: ignore[override]
        return self.states is None or self.states > _MANY_STATES

    @property
    def error(self) -> float:
        is_exact = all(demand.is_exact for demand in self.demands)
        dice = 0 if is_exact else luck(chance_error(STAND_IN_TRIALS)) * math.sqrt(self.size.events)
        runs = luck(chance_error(thrift.RUNS)) + _THRIFT_ERROR if self.states is None else 0
        return dice + runs

    @property
    def note(self) -> str:
        events = counted(self.size.events, "event")
        sized = f"It has {events}, and is made hard enough to tell crews apart."
        if self.states is not None:
            return sized
        return (
            f"{sized} Its resources and limited abilities are past exact reach, so each chance is "
            f"a floor, from {thrift.RUNS:,} runs with a rule of thumb for spending."
        )

    @property
    def values(self) -> list[Array]:
        slope = 4 * math.sqrt(self.size.events)  # of a binomial's tail, in log odds
        return [slope * demand.weight * demand.worths for demand in self.demands]

    def values_near(self, crew: Crew) -> list[Array] | None:
        """What mends harm is worth less than its size, as there may be none to mend."""
        if self.states != 0 or self.is_plain:
            return None
        worths, chances = self._by_worth([crew])
        nudged = np.vstack([chances, chances + _NUDGE * (np.eye(len(worths)) - chances)])
        odds = log_odds(self._at_size(partial(best_play.without_decisions, worths, nudged)))
        slopes = ((odds[1:] - odds[0]) / _NUDGE).round(4) + _NUDGE * worths  # never quite level
        return [one.weight * slopes[np.searchsorted(worths, one.worths)] for one in self.demands]

    def _at_size(self, wins: Callable[[int, int], Array]) -> Array:
        track = math.ceil(self.size.track)
        short = track - self.size.track
        return wins(self.size.events, track)[:, -2:] @ [short, 1 - short]

    def _by_worth(self, crews: Sequence[Crew]) -> tuple[Array, Array]:
        """Each worth that an event can have, and its chance by crew."""
        demands = self.demands
        chances = np.hstack([[one.met_by(crew) * one.weight for crew in crews] for one in demands])
        every = np.concatenate([one.worths for one in demands])
        worths = np.unique(every)
        return worths, chances @ (every[:, None] == worths)

    def _wins(self, crews: Sequence[Crew], events: int, track: int) -> Array:
        if self.states == 0:
            return best_play.without_decisions(*self._by_worth(crews), events, track)
        solve = thrift.in_thrifty_play if self.states is None else best_play.in_best_play
        for crew in crews:
            if (crew, events, track) not in self._solved:
                self._solved[crew, events, track] = solve(Moves(self.demands, crew), events, track)
        return np.array([self._solved[crew, events, track] for crew in crews])

    @cached_property
    def _solved(self) -> Memo:
        return Memo()
