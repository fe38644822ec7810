"""The adventure that is generated from a mix, so that a game can be judged before one is written.

Each event is drawn from the mix as it is played. Outcomes short of success do harm, and the crew
loses when its track of harm runs out.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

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
MOST_STATES = 4_000
"""Of resources and uses. With more, crews are simulated.

It is a quarter of this where each state costs more: with many events, or effects that read it."""

_MANY_EVENTS = 250  # of different sorts
_LEEWAY = 1.2  # a crew must win this many times as often with no track at all
_PLAYS_WITHOUT_DECISIONS = 12_000
_WORK = 60_000  # states solved in a search, each crew counting as some more
_MANY_STATES = 250
_STATES_A_CREW = 100
_NUDGE = 0.001
_MOST_SHORT = 0.99  # of a whole track
_THRIFT_ERROR = 0.01  # how much more rules of thumb may cost one crew than another


class Size(NamedTuple):
    events: int
    track: float
    """The harm that loses. With a fraction, it is the whole number above or below, by chance."""

    @property
    def whole(self) -> tuple[int, int]:
        return self.events, math.ceil(self.track)

    def chance(self, wins: Array | Sequence[Array]) -> Array:
        """From rows of chances to win, by how much of the whole track is left at the start."""
        short = math.ceil(self.track) - self.track
        return np.asarray(wins)[:, -2:] @ [short, 1 - short]


@dataclass(frozen=True, eq=False)
class Generated(Trial):
    demands: Sequence[Demand]
    seats: int
    size: Size

    def play(self, crews: Sequence[Crew]) -> Array:
        return self._wins(crews, self.size)

    def for_roster(self, roster: Roster) -> "Generated":
        return replace(self, demands=[replace(one, roster=roster) for one in self.demands])

    def sized_for(self, crew: Crew) -> "Generated":
        """With a track that this crew wins `AIM` on. Events are added or cut if none does."""
        events, sure = self.demands[0].roster.rules.strength.events, AIM * _LEEWAY
        worst = math.ceil(max(0, *(1 - one.worths.min() for one in self.demands)))

        def wins(track: float) -> float:
            return float(self._wins([crew], Size(events, track))[0])

        while (ceiling := wins(events * worst + 1)) < sure and events > 1:
            events = events * 2 // 3  # the game's own lose_when ends too many runs
        while sure < wins(1) < 1 - 1e-9 and events < MAX_EVENTS:
            events = min(events * 3 // 2 + 1, MAX_EVENTS)
        aim = min(AIM, ceiling / _LEEWAY)
        track = bisect_left(range(events * worst + 1), aim, lo=1, key=wins)
        short = 0.0
        if track > 1:
            spare, span = wins(track) - aim, wins(track) - wins(track - _MOST_SHORT)
            short = _MOST_SHORT * spare / max(span, spare, 1e-12)
        sized = replace(self, size=Size(events, round(track - short, 2)))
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
        moves = Moves(self.demands, roster.hardest_to_solve(self.seats))
        is_wide = len(moves.weights) > _MANY_EVENTS or moves.read_by_effects
        found = best_play.reachable(moves, self.size.events, MOST_STATES // (4 if is_wide else 1))
        return len(found.states) if found else None

    @property
    def plays(self) -> int:  # type: ignore[override]
        if self.states == 0:
            return _PLAYS_WITHOUT_DECISIONS
        return _WORK // (_STATES_A_CREW + (self.states or MOST_STATES) // 2)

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
        wins = best_play.without_decisions(worths, nudged, *self.size.whole)
        odds = log_odds(self.size.chance(wins))
        slopes = ((odds[1:] - odds[0]) / _NUDGE).round(4) + _NUDGE * worths  # never quite level
        return [one.weight * slopes[np.searchsorted(worths, one.worths)] for one in self.demands]

    def _by_worth(self, crews: Sequence[Crew]) -> tuple[Array, Array]:
        """Each worth that an event can have, and its chance by crew."""
        demands = self.demands
        chances = np.hstack([[one.met_by(crew) * one.weight for crew in crews] for one in demands])
        every = np.concatenate([one.worths for one in demands])
        worths = np.unique(every)
        return worths, chances @ (every[:, None] == worths)

    def _wins(self, crews: Sequence[Crew], size: Size) -> Array:
        if self.states == 0:
            return size.chance(best_play.without_decisions(*self._by_worth(crews), *size.whole))
        if self.states is None:
            return np.array([self._solve(thrift.in_thrifty_play, crew, *size) for crew in crews])
        return size.chance([self._solve(best_play.in_best_play, c, *size.whole) for c in crews])

    def _solve(self, way: Callable[..., Any], crew: Crew, events: int, track: float) -> Any:
        if (key := (self.demands[0].roster.in_effect(crew), events, track)) not in self._solved:
            self._solved[key] = way(Moves(self.demands, crew), events, track)
        return self._solved[key]

    @cached_property
    def _solved(self) -> Memo:
        return Memo()
