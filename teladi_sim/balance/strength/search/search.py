"""The best crew that meets each wish.

Where it is cheap, every crew is played. Otherwise the cheap score proposes crews, they are played,
and the score learns from them what it could not see, such as the worth of a limited ability.
"""

import copy
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import Any, TypeVar

import numpy as np

from teladi_sim.balance.strength.search.demands import Demand
from teladi_sim.balance.strength.search.roster import Crew, Member, with_member
from teladi_sim.balance.strength.search.score import Score, Wish
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.sampling import DEFAULT_SEED, Sampling, stream
from teladi_sim.game.ability import Ability

T = TypeVar("T")

PLACES = 11
"""Chances to win that differ beyond these are equal but for rounding."""

_MANY_WISHES = 100  # past this, each gets less of a search
_LONG = 2_000  # builds times wishes: a search that is worth sending to a cluster
_MOST_TO_PLAY_ALL = 2_000
_TASKS = 32
_MOST_ROUNDS = 8
_FEW_PLAYS = 200
_LEAST_WIDTH = 4  # neighbours played for each crew in a round
_ROUNDS_OF_PLAYS = 8
_A_BEAM, _MOST_BEAMS = 10, 4  # plays a build and wish for each crew improved, and how many are
_MOST_TEAMS, _TEAMS_A_WISH = 130, 4
_TRUST_IN_THE_SCORE = 0.003  # against the squared misses of the fit, in log odds


class Trial(ABC):
    """The adventure, or the several, that crews are tried in."""

    demands: Sequence[Demand]
    seats: int
    is_additive: bool = False
    """Whether the cheap score sees all that decides a crew's chance to win."""
    is_costly: bool = False
    """Whether a play is so slow, and the score so good, that mostly its favourites are played."""
    plays: int
    """How many crews a search can afford to play."""

    @abstractmethod
    def play(self, crews: Sequence[Crew]) -> Array:
        """Each crew's chance to win."""

    @property
    @abstractmethod
    def error(self) -> float:
        """How far a difference between two of those chances may be off."""

    @property
    @abstractmethod
    def note(self) -> str:
        """What a designer should know of those chances."""

    @property
    @abstractmethod
    def values(self) -> list[Array]:
        """A first guess at what each outcome of each demand adds to the log odds of winning."""

    def values_near(self, crew: Crew) -> list[Array] | None:
        """Better ones for crews like this, if there are any."""
        return None


class Search:
    def __init__(self, trial: Trial, score: Score | None = None) -> None:
        self.trial, self.roster = trial, trial.demands[0].roster
        score = score or Score(trial.demands, trial.seats, trial.values)
        if values := trial.values_near(score.likely_best):
            score = Score(trial.demands, trial.seats, values)
        self.score = self._first_score = score
        self.played: dict[Crew, float] = {}
        self.spares_plays = False
        """Whether it searches even where it could afford to play every crew."""
        self._ranked: list[Crew] = []

    def copy(self) -> "Search":
        """To search further, without moving the answers that this one has given."""
        other = copy.copy(self)
        other.played = dict(self.played)
        return other

    def best(self, wish: Wish) -> Crew:
        """Of the crews played so far."""
        return next(filter(wish.met_by, self._ranked))

    def chance(self, wish: Wish) -> float:
        """Of that crew. NaN if every build is banned."""
        is_possible = len(wish.banned) < len(self.roster.builds)
        return self.played[self.best(wish)] if is_possible else math.nan

    def line_ups(self, wish: Wish, most: int) -> list[Crew]:
        """The best crews played so far, with one for each set of builds."""
        best: dict[tuple[int, ...], Crew] = {}
        for crew in filter(wish.met_by, self._ranked):
            best.setdefault(tuple(sorted(member.build for member in crew)), crew)
            if len(best) == most:
                break
        return list(best.values())

    @cached_property
    def every_crew(self) -> list[Crew] | None:
        """None if there are too many to play."""
        most, seats = min(self.trial.plays, _MOST_TO_PLAY_ALL), self.trial.seats
        if self.roster.count > most:
            return None
        everyone = self.roster.everyone()
        if len(everyone) ** seats <= most and not self.trial.is_additive:
            return list(product(everyone, repeat=seats))  # the first listed wins a tie
        if not self.score.named_seats and math.comb(len(everyone) + seats - 1, seats) <= most:
            return list(combinations_with_replacement(everyone, seats))
        return None

    @property
    def plays_all(self) -> bool:
        return bool(self.every_crew) and not self.spares_plays

    def fulfil(self, wishes: Sequence[Wish], sampling: Sampling, *, quickly: bool = False) -> None:
        """Play enough crews for `best` to answer each of these."""
        if self.plays_all and not quickly:
            self.play(self.every_crew or (), sampling)
            return
        thorough = len(wishes) <= _MANY_WISHES
        self._propose(partial(_from_scratch, self.score, thorough), wishes, sampling)
        if thorough and self.roster.has_teamwork and not self.trial.is_costly:
            self._propose(partial(_from_teams, self.score, self._teams), wishes, sampling)
        if thorough:
            self._propose(partial(_adapted, self.score, self._ranked[0]), wishes, sampling)
        if not self.trial.is_additive:
            # The score is blind to limited abilities, so teams of one sort get their turn too.
            alike = sorted(self._teams, key=lambda crew: len({*map(self._telling, crew)}))
            some = self.trial.plays // 20
            self.play([*self._teams[:some], *alike[:some]], sampling)
        if not (self.trial.is_additive or quickly):
            self._improve(wishes, sampling)

    @cached_property
    def _teams(self) -> list[Crew]:
        """A crew for each way to combine abilities, or for a sample of the ways. The best first.

        Abilities that pay only together are missed by a search that changes one seat at a time.
        """
        roster, seats = self.roster, self.trial.seats
        sharing: dict[object, set[int]] = defaultdict(set)
        for build in range(len(roster.builds)):
            sharing[self._telling(Member(build, ()))].add(build)
        kinds = list(map(frozenset, sharing.values()))
        if math.comb(len(kinds) + seats - 1, seats) <= _MOST_TEAMS:
            ways = list(combinations_with_replacement(range(len(kinds)), seats))
        else:  # half of them are of two kinds only, as a trick often needs several of each
            rng, shape = stream(DEFAULT_SEED, "teams"), (_MOST_TEAMS // 2, seats)
            mixed = rng.integers(len(kinds), size=shape)
            paired = np.take_along_axis(mixed, rng.integers(min(seats, 2), size=shape), 1)
            ways = [*mixed.tolist(), *paired.tolist()]
        score = self._first_score
        crews = {score.among([kinds[kind] for kind in way]) for way in ways}
        return sorted(crews, key=lambda crew: (-round(score.of(crew), PLACES), crew))

    def _telling(self, member: Member) -> tuple[Ability, ...]:
        """The abilities whose worth can turn on the rest of the crew."""
        abilities = self.roster.abilities[member.build]
        return tuple(
            one for one in abilities if one.helps != "self" or one.is_decision or one.reads
        )

    def play(self, crews: Sequence[Crew], sampling: Sampling) -> None:
        fresh = [crew for crew in dict.fromkeys(crews) if crew not in self.played]
        if not fresh:
            return
        if self.trial.is_additive:  # they are solved abreast, in a moment
            chances = self.trial.play(fresh).tolist()
        else:
            # Threads only slow down many small steps, such as a quick solve or a climb.
            is_long = sampling.executor is not None or self.trial.plays < _FEW_PLAYS
            chances = shared_out(self.trial.play, fresh, sampling, is_long=is_long)
        self.played |= zip(fresh, np.round(chances, PLACES).tolist(), strict=True)
        self._ranked = sorted(self.played, key=self._place)

    def _place(self, crew: Crew) -> tuple[float, int, int, Crew]:
        """Of equals, the crew that players would make: true to its roles, and wasting nothing."""
        total = sum(sum(member.values) for member in crew)
        return -self.played[crew], -self.roster.in_own_stats(crew), -total, crew

    def _propose(
        self, crews_for: Callable[[Wish], list[Crew]], wishes: Sequence[Wish], sampling: Sampling
    ) -> None:
        is_long = len(wishes) * len(self.roster.builds) > _LONG and sampling.executor is not None
        found = shared_out(partial(_for_each, crews_for), wishes, sampling, is_long=is_long)
        if self.trial.is_costly:
            found = [[max(crews, key=self.score.of)] for crews in found if crews]
        self.play([crew for crews in found for crew in crews], sampling)

    def _improve(self, wishes: Sequence[Wish], sampling: Sampling) -> None:
        """Play the likeliest neighbours of the best crews, until none of them is better."""
        settled: set[tuple[Wish, Crew]] = set()
        plays = self.trial.plays
        beam = min(
            max(plays // (len(wishes) * max(len(self.roster.builds), 10) * _A_BEAM), 1), _MOST_BEAMS
        )
        for _ in range(_MOST_ROUNDS // 4 if self.trial.is_costly else _MOST_ROUNDS):
            leaders: dict[Crew, Wish] = {}
            for wish in wishes:  # those that ask least come first, and their search serves the rest
                for crew in self.line_ups(wish, beam):
                    leaders.setdefault(crew, wish)
            unsettled = [(w, crew) for crew, w in leaders.items() if (w, crew) not in settled]
            if not unsettled:
                break
            settled.update(unsettled)
            self.score = self._fitted()
            width = max(plays // (_ROUNDS_OF_PLAYS * max(len(leaders), 10)), _LEAST_WIDTH)
            self.play([c for pair in unsettled for c in self._likeliest(*pair, width)], sampling)

    def _likeliest(self, wish: Wish, crew: Crew, width: int) -> list[Crew]:
        score = self.score
        loss = self.played[self._ranked[0]] - self.played[crew]
        if self.trial.is_costly and loss <= self.roster.rules.strength.tolerance:
            return [score.climbed(crew, wish)]  # a closer look could clear nobody
        nearby = {score.seated(near) for near in self._neighbours(wish, crew)} - self.played.keys()
        ranked = sorted(filter(wish.met_by, nearby), key=lambda c: (-round(score.of(c), PLACES), c))
        # The score is least sure of abilities, so each other set of them gets its turn first.
        unlike = {self._abilities(near).tobytes(): near for near in reversed(ranked)}
        varied = sorted(unlike.values(), key=ranked.index)[: width // 2]
        bold = [score.climbed(start, wish) for start in (crew, *score.starts(wish, 1)[:2])]
        return [*bold, *list(dict.fromkeys([*varied, *ranked]))[:width]]

    def _neighbours(self, wish: Wish, crew: Crew) -> Iterator[Sequence[Member]]:
        roster = self.roster
        for seat, member in enumerate(crew):
            builds, spending, _ = self.score.swaps(crew, seat, wish)
            spent = roster.spent(member)
            others = [*map(roster.member, builds.tolist(), spending)]
            others += [roster.member(b, spent) for b in builds.tolist()]
            for source, target in permutations(range(len(spent)), 2):
                for steps in {1, (spent[source] + 1) // 2, spent[source]} if spent[source] else ():
                    moved = spent.copy()
                    moved[[source, target]] += -steps, steps
                    others.append(roster.member(member.build, moved))
            yield from (with_member(crew, seat, other) for other in others)
        for first, second in combinations(range(len(crew)), 2):
            members = list(crew)
            members[first], members[second] = crew[second], crew[first]
            yield members
            for seat, other in ((first, second), (second, first)):
                members[seat] = roster.member(crew[seat].build, roster.spent(crew[other]))
            yield members.copy()

    @cached_property
    def _owned(self) -> Array:
        """By build, which of the game's abilities it has."""
        owned = self.roster.abilities[:-1]
        every = list(dict.fromkeys(one for abilities in owned for one in abilities))
        return np.array([[one in abilities for one in every] for abilities in owned], float)

    def _abilities(self, crew: Crew) -> Array:
        return self._owned[[member.build for member in crew]].sum(axis=0)

    def _fitted(self) -> Score:
        """A ridge regression on the crews played, which heeds the good ones most."""
        demands, guess = self.trial.demands, self._first_score.values
        odds = log_odds([self.played[crew] for crew in self._ranked])
        facts = np.array(
            [
                np.concatenate(
                    [*(demand.met_by(crew) for demand in demands), self._abilities(crew)]
                )
                for crew in self._ranked
            ]
        )
        prior = np.concatenate([*guess, np.zeros(self._owned.shape[1])])
        heed = 1 / (1 + 4 * (odds[0] - odds)) ** 2
        facts, odds = (part - np.average(part, 0, heed) for part in (facts, odds))
        normal = facts.T * heed @ facts + _TRUST_IN_THE_SCORE * np.eye(len(prior))
        fit = prior + np.linalg.solve(normal, facts.T * heed @ (odds - facts @ prior))
        *values, premiums = np.split(fit.round(6), np.cumsum([len(one) for one in guess]))
        for demand, value in zip(demands, values, strict=True):  # a better outcome is never worse
            order = np.argsort(demand.worths, kind="stable")
            value[order] = np.maximum.accumulate(value[order])
        return Score(demands, self.trial.seats, values, self._owned @ premiums)


def log_odds(chances: Array | Sequence[float]) -> Array:
    unsure = np.clip(chances, 1e-6, 1 - 1e-6)
    return np.log(unsure / (1 - unsure))


def shared_out(
    work: Callable[[Sequence[T]], Any], items: Sequence[T], sampling: Sampling, *, is_long: bool
) -> list[Any]:
    """`work` gives a result for each item. It shows progress, and if long goes to the workers."""
    size = max(math.ceil(len(items) / _TASKS), 4)
    batches = (items[first : first + size] for first in range(0, len(items), size))
    jobs = [Job("crews", partial(_run, work, batch), 1) for batch in batches]
    where = sampling if is_long else replace(sampling, workers=1, executor=None)
    parts = run_chunks(jobs, replace(where, trials=1), "batches of crews")
    return [result for _, part in parts for result in part]


def _run(work: Callable[[Sequence[T]], Any], items: Sequence[T], *_: object) -> Any:
    return work(items)


def _for_each(crews_for: Callable[[Wish], list[Crew]], wishes: Sequence[Wish]) -> list[list[Crew]]:
    return list(map(crews_for, wishes))


def _from_scratch(score: Score, thorough: bool, wish: Wish) -> list[Crew]:
    if thorough:
        return [score.climbed(start, wish) for start in score.starts(wish, 2)]
    return [score.climbed(start, wish, passes=1) for start in score.starts(wish, 1)]


def _from_teams(score: Score, teams: list[Crew], wish: Wish) -> list[Crew]:
    starts = [*filter(wish.met_by, teams)][:_TEAMS_A_WISH] + teams[:_TEAMS_A_WISH]
    return [crew for start in dict.fromkeys(starts) for crew in _adapted(score, start, wish)]


def _adapted(score: Score, crew: Crew, wish: Wish) -> list[Crew]:
    """With the least change that meets the wish, and improved from there."""
    if wish.met_by(crew) or not wish.wanted:
        return [score.climbed(crew, wish)]
    seat = int(np.argmax([score.swaps(crew, seat, wish).scores.max() for seat in range(len(crew))]))
    return [score.climbed(crew, wish, seat)]
