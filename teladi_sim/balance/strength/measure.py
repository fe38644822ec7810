"""The one measure of strength: a crew's chance to win, in best play.

An option is judged by restricted play: ban it, or insist on it, and see what the best crew loses.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.adventures.given import Adventures, each_opened
from teladi_sim.balance.checks.who import CHARACTER_KEYS
from teladi_sim.balance.checks.wording import stand_in_note
from teladi_sim.balance.strength.generated.mix import demands_of_mix, unmeasured
from teladi_sim.balance.strength.generated.trial import AIM, Generated, Size
from teladi_sim.balance.strength.search.roster import Crew, Member, Roster, whole
from teladi_sim.balance.strength.search.score import ANY_CREW, Score, Wish
from teladi_sim.balance.strength.search.search import PLACES, Search, Trial
from teladi_sim.balance.strength.standings import Standing, standings
from teladi_sim.balance.strength.written import Written
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.character import MAX_CREW, Build, all_builds
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.numbers import Number, as_whole
from teladi_sim.registry import extensions
from teladi_sim.results import units

KEYS = (
    *CHARACTER_KEYS,
    *("check", "checks", "resources", "lose_when", "repair", "strength", "mixes"),
    *(key for extra in extensions("mix") for key in extra.KEYS),
)
"""The ruleset keys that the measure rests on."""
SEARCH_ERROR, ROUGH_SEARCH_ERROR = 0.0005, 0.01
"""How far short of the best crew a search may fall: where its score sees all, and where not.

One that plays only the score's favourites may fall twice as far."""

_MOST_RESIZINGS = 3
_SEARCHES = 5  # a search seldom plays over a fifth of the crews that it could afford
_NEAR_THE_AIM, _TOO_EASY = 0.02, 0.75


class Entry(NamedTuple):
    """A build, as it is in the best crew that has it."""

    strength: float
    crew: Crew
    seat: int

    @property
    def member(self) -> Member:
        return self.crew[self.seat]


class Measure:
    """`setting` says in words where crews were tried."""

    def __init__(self, search: Search, setting: str, sampling: Sampling, mix: str = "") -> None:
        self.search, self.setting, self.mix = search, setting, mix
        self.trial: Trial = search.trial
        self.roster: Roster = search.roster
        self.rules = rules = self.roster.rules
        self.options = {
            (kind, name): self.roster.having(kind, name)
            for kind, names in (("faction", rules.factions), ("role", rules.roles))
            for name in names
        }
        self._entries: dict[Build, Entry] = {}
        self._unmeasured = list(unmeasured(rules)) if mix else []
        self.wishes: set[Wish] = set()
        # In a written adventure each play is slow, so all are played only to settle a doubt.
        are_many = len(search.every_crew or ()) > self.trial.plays // _SEARCHES
        search.spares_plays = are_many and not mix
        self._judge(sampling)
        if search.spares_plays and any(one.verdict == "undecided" for one in self.standings):
            search.spares_plays = False
            self._judge(sampling)

    def _judge(self, sampling: Sampling) -> None:
        search = self.search
        search.fulfil([ANY_CREW], sampling)
        # Only an option in the best crew can be missed, and only one outside it can be a burden.
        while wishes := self._unanswered() - self.wishes:
            self.wishes |= wishes
            search.fulfil([ANY_CREW, *sorted(wishes, key=lambda w: [*map(sorted, w)])], sampling)
        self.crew = search.best(ANY_CREW)
        self.best = search.played[self.crew]
        unsure = {owner for owner, _, _ in self._unmeasured}
        self.standings = standings(search, self.options, self.error, unsure, sampling)

    def _unanswered(self) -> set[Wish]:
        best, everyone = self.search.best(ANY_CREW), len(self.roster.builds)
        options = [builds for builds in self.options.values() if len(builds) < everyone]
        wishes = (wish for one in options for wish in (Wish(banned=one), Wish(wanted=one)))
        return {wish for wish in wishes if not wish.met_by(best)}

    @property
    def generated(self) -> Generated:
        """The trial of a measure that was taken under a mix."""
        assert isinstance(self.trial, Generated)
        return self.trial

    @property
    def error(self) -> float:
        search = SEARCH_ERROR if self.trial.is_additive else ROUGH_SEARCH_ERROR
        search *= 2 if self.trial.is_costly else 1
        return max(self.trial.error, 0 if self.search.plays_all else search)

    @property
    def cannot_tell(self) -> str:
        """Why finding nothing here means little, if it does."""
        room = min(self.best, 1 - self.best)
        if (
            self.mix
            or room > self.rules.strength.tolerance
            or any(s.is_accused for s in self.standings)
        ):
            return ""
        ending = "wins" if self.best > room else "loses"
        return f"The best crew nearly always {ending} here, which can hide a difference."

    @property
    def worst(self) -> float:
        """The game is fair while this is within the tolerance."""
        return max((standing.excess for standing in self.standings), default=0.0)

    def gap(self, kind: str) -> float:
        """The same, of the factions or of the roles."""
        return max(one.excess for one in self.of_kind(kind))

    def of_kind(self, kind: str) -> list[Standing]:
        return [one for one in self.standings if one.kind == kind]

    def entries(self, sampling: SamplingOptions | None = None) -> dict[Build, Entry]:
        if not self._entries:
            self._entries = best_of_each_build(self.search.copy(), sampling)
        return self._entries

    def entries_of(self, builds: list[Build], sampling: SamplingOptions) -> dict[Build, Entry]:
        if len(builds) < len(self.roster.builds):
            return best_of_each_build(self.search.copy(), sampling, builds)
        return {build: self.entries(sampling)[build] for build in builds}

    def strengths(self, sampling: SamplingOptions | None = None) -> Array:
        """In the order of `all_builds`."""
        return np.array([entry.strength for entry in self.entries(sampling).values()])

    def named(self, crew: Crew) -> list[str]:
        """The builds, in the ruleset's order unless the seats are named."""
        return [str(self.roster.character(member).build) for member in self.in_order(crew)]

    def in_words(self, crew: Crew) -> str:
        if not self.options:
            return "; ".join(self.roster.allocation(member) or "no experience" for member in crew)
        counts = Counter(self.named(crew)).items()
        return listed((name if n == 1 else f"{n} × {name}" for name, n in counts), most=6)

    def in_order(self, crew: Crew) -> list[Member]:
        if self.search.score.named_seats:
            return list(crew)
        return sorted(crew, key=lambda member: self._places[self.roster.builds[member.build]])

    @cached_property
    def _places(self) -> dict[Build, tuple[int, int]]:
        roles = max(len(self.rules.roles), 1)
        return {build: (n % roles, n) for n, build in enumerate(all_builds(self.rules))}

    @property
    def assumed(self) -> tuple[str, ...]:
        return self.rules.assumed_among(*(key for key in KEYS if self.mix or key != "mixes"))

    @property
    def notes(self) -> tuple[str, ...]:
        step = self.roster.step
        is_coarse = step != whole(self.rules.creation.search_step)
        return (
            f"Measured {self.setting}.",
            self.trial.note,
            self.cannot_tell,
            *(
                f"“{ability.name}” turns on {resource}, which only a written adventure brings. "
                "Give one to judge it."
                for _, ability, resource in self._unmeasured
            ),
            f"Experience was spent in steps of {units.number(step / whole(1))}." * is_coarse,
            *stand_in_note(all(demand.is_exact for demand in self.trial.demands)),
        )


def measured(
    rules: Game,
    mix: str | None = None,
    crew_size: Number | None = None,
    adventures: Adventures = None,
    *,
    like: Measure | None = None,
    sampling: SamplingOptions | None = None,
) -> Measure:
    """In these adventures, or else in a generated one. `like` holds that one's size still."""
    how = Sampling.of(sampling or {})
    if written := each_opened(adventures):
        if mix is not None or crew_size is not None:
            raise InputError(
                "an adventure has its own events and seats, so give no `mix` or `crew_size`"
            )
        return _measure(_Request(rules, how, adventures=written))
    with at("mix"):
        name = rules.mix_named(mix)
    with at("crew_size"):
        seats = rules.strength.crew_size if crew_size is None else as_whole(crew_size, 1, MAX_CREW)
    size = like.generated.size if like and like.mix else None
    return _measure(_Request(rules, how, name, seats, size))


def generated_like(measure: Measure, rules: Game, seats: int | None = None) -> Generated:
    """The adventure that a measure was taken in, held still for other rules or another crew."""
    seats = seats or measure.trial.seats
    return Generated(demands_of_mix(rules, measure.mix, seats), seats, measure.generated.size)


def best_of_each_build(
    search: Search,
    sampling: SamplingOptions | None,
    builds: Sequence[Build] = (),
    *,
    quickly: bool = False,
) -> dict[Build, Entry]:
    """Of these builds, or else of all in the ruleset's order."""
    roster, found = search.roster, {}
    builds = builds or all_builds(roster.rules)
    wanted = set(builds)
    numbers = [number for number, build in enumerate(roster.builds) if build in wanted]
    wishes = [Wish(wanted=frozenset([number])) for number in numbers]
    search.fulfil([ANY_CREW, *wishes], Sampling.of(sampling or {}), quickly=quickly)
    for number, crew in zip(numbers, map(search.best, wishes), strict=True):
        seats = (seat for seat, member in enumerate(crew) if member.build == number)
        seat = max(seats, key=lambda seat: roster.in_own_stats([crew[seat]]))
        found[roster.builds[number]] = Entry(search.played[crew], crew, seat)
    return {build: found[build] for build in builds}


def ranks(strengths: Array) -> Array:
    """1 for the strongest. Equals share a rank."""
    rounded = -strengths.round(PLACES - 2)
    return np.searchsorted(np.sort(rounded), rounded) + 1


@dataclass(frozen=True)
class _Request:
    rules: Game
    sampling: Sampling = field(compare=False)
    """Where the work is done, which changes no figure."""
    mix: str = ""
    seats: int = 0
    size: Size | None = None
    adventures: tuple[Adventure, ...] = ()


@lru_cache(maxsize=24)
def _measure(request: _Request) -> Measure:
    rules, sampling = request.rules, request.sampling
    if request.adventures:
        names = listed(one.name for one in request.adventures)
        return Measure(Search(Written(rules, request.adventures)), f"in {names}", sampling)
    demands = demands_of_mix(rules, request.mix, request.seats)
    trial = Generated(demands, request.seats, request.size or Size(rules.strength.events, 1))
    score = Score(demands, trial.seats, trial.values)
    if not request.size:
        trial = _sized(trial, score, sampling)
    where = f"from the mix {quoted(request.mix)}" if len(rules.mixes) > 1 else "from the rules"
    setting = f"for a crew of {trial.seats}, in an adventure generated {where}"
    measure = Measure(Search(trial, score), setting, sampling, request.mix)
    if not request.size and measure.best > _TOO_EASY:  # for a crew that the sizing overlooked
        resized = trial.sized_for(measure.crew)
        if resized.size != trial.size:
            return Measure(Search(resized, score), setting, sampling, request.mix)
    return measure


def _sized(trial: Generated, score: Score, sampling: Sampling) -> Generated:
    """For the best crew, which may itself turn on the size."""
    trial = trial.sized_for(score.likely_best)
    is_settled = trial.is_plain and not score.roster.has_teamwork
    for _ in range(0 if is_settled else 1 if trial.is_costly else _MOST_RESIZINGS):
        search = Search(trial, score)
        search.fulfil([ANY_CREW], sampling, quickly=True)
        if abs(search.played[best := search.best(ANY_CREW)] - AIM) < _NEAR_THE_AIM:
            break
        if (resized := trial.sized_for(best)).size == trial.size:
            break
        trial = resized
    return trial
