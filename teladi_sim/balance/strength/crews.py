"""Which crews are strongest, and who in a crew gets to roll?"""

from collections import Counter
from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.adventures.given import Adventures, game_for
from teladi_sim.balance.checks.who import Crew as TypedCrew
from teladi_sim.balance.checks.who import crew_members
from teladi_sim.balance.checks.wording import extremes
from teladi_sim.balance.strength.measure import Measure, measured, ranks
from teladi_sim.balance.strength.search.roster import Crew, with_member
from teladi_sim.balance.strength.search.score import ANY_CREW
from teladi_sim.balance.strength.search.search import Search
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.character import Build
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result

MOST_CREWS = 100
_ROUNDS = 6
_SWAPS_A_SEAT = 12


def crews(
    *,
    adventure: Adventures = None,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The strongest crews found, by `strength`: the chance to win with their `allocations`."""
    rules = game_for(adventure, rules)
    measure = measured(rules, mix, crew_size, adventure, sampling=sampling)
    search = _widened(measure.search.copy(), Sampling.of(sampling))
    found, roster = search.line_ups(ANY_CREW, MOST_CREWS), measure.roster
    strength = np.array([search.played[crew] for crew in found])
    table = pd.DataFrame(
        {
            "rank": ranks(strength),
            "strength": strength,
            "crew": ["; ".join(measure.named(crew)) for crew in found],
            "allocations": [
                "; ".join(roster.allocation(one) or "none" for one in measure.in_order(crew))
                for crew in found
            ],
        }
    )
    close = int(np.sum(strength[0] - strength[1:] <= rules.strength.tolerance))
    is_cut = bool(close) and (not search.plays_all or close == MOST_CREWS - 1)
    tolerance = units.number(100 * rules.strength.tolerance)
    others = f"{'At least ' * is_cut}{units.counted(close, 'other comes', 'others come')}"
    others = others if close else "No other found comes"
    seats = [roster.builds[member.build] for crew in found for member in crew]
    kinds = [kind for kind in ("faction", "role") if getattr(seats[0], kind)]
    about = About(
        headline=f"The best crew wins {units.chance(strength[0])}: {measure.in_words(found[0])}."
        + f" {others} within {tolerance} points of it." * (len(roster.builds) > 1),
        notes=(
            ""
            if search.plays_all
            else "Crews are too many to play them all, so these are a search's.",
            *measure.notes,
        ),
        assumed=measure.assumed,
        units={"strength": "chance", "allocations": "prose"},
        charts=tuple(_share_of_seats(seats, kind, len(found)) for kind in kinds),
    )
    return Result.of(table, about)


def spotlight(
    crew: TypedCrew | None = None,
    *,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Each `member`'s `share` of the rolls. Left out, the crew is the strongest that there is."""
    rules = game_rules(rules)
    if crew is not None and crew_size is not None:
        raise InputError("give a `crew` or a `crew_size`, not both")
    characters = None if crew is None else crew_members(rules, crew)
    measure = measured(rules, mix, crew_size, sampling=sampling)
    roster = measure.roster
    members = (
        list(map(roster.member_of, characters)) if characters else measure.in_order(measure.crew)
    )
    share = shares_of_rolls(measure, tuple(members))
    builds = [roster.character(member).build for member in members]
    names = [f"{number}. {build}" for number, build in enumerate(builds, start=1)]
    table = pd.DataFrame({"member": names, "share": share})
    labels = builds if len(set(builds)) == len(builds) else names
    most, least = extremes(labels, share, lambda level: units.chance(level, 0))
    which = "the best crew" if crew is None else "this crew"
    about = About(
        headline=f"In {which}, shares of the rolls run from {most} to {least}. "
        f"An even share is {units.chance(1 / len(members), 0)}."
        if np.ptp(share) > 1e-9
        else f"In {which}, everybody has the same share of the rolls.",
        notes=("Members with equal odds share a roll, and nothing limited is spent.",),
        assumed=measure.assumed,
        units={"share": "chance"},
        charts=(Bars(data=table, title="Share of the spotlight", label="member", value="share"),),
    )
    return Result.of(table, about)


def shares_of_rolls(measure: Measure, crew: Crew) -> Array:
    rolls = np.sum([one.weight * one.rolls(crew) for one in measure.trial.demands], axis=0)
    return rolls / rolls.sum()


def _share_of_seats(seats: list[Build], kind: str, crews: int) -> Bars:
    counts = Counter(getattr(build, kind) for build in seats).most_common()
    shares = [(name, count / len(seats)) for name, count in counts]
    return Bars(
        data=pd.DataFrame(shares, columns=[kind, "share of seats"]),
        title=f"Each {kind}'s share of the seats in {units.counted(crews, 'top crew')}",
        label=kind,
        value="share of seats",
    )


def _widened(search: Search, sampling: Sampling) -> Search:
    """Play the crews that are one swap from the best, and so on down the ranking."""
    score, roster, visited = search.score, search.roster, set()
    for _ in range(0 if search.plays_all else _ROUNDS):
        crew = next(
            (one for one in search.line_ups(ANY_CREW, MOST_CREWS) if one not in visited),
            search.best(ANY_CREW),
        )
        visited.add(crew)
        nearby = []
        for seat in range(len(crew)):
            builds, spent, scores = score.swaps(crew, seat, ANY_CREW)
            for place in np.argsort(-scores, kind="stable")[:_SWAPS_A_SEAT]:
                member = roster.member(int(builds[place]), spent[place])
                nearby.append(score.respent(with_member(crew, seat, member)))
        search.play(nearby, sampling)
    return search
