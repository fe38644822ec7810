"""Imbalances planted in a fair game, and other controls whose answer is known."""

import random
from itertools import combinations_with_replacement
from typing import NamedTuple
from unittest import mock

import numpy as np

from teladi_sim.balance.strength.findings import LEAST_EDGE, findings
from teladi_sim.balance.strength.generated.mix import demands_of_mix
from teladi_sim.balance.strength.generated.moves import Moves
from teladi_sim.balance.strength.generated.thrift import in_thrifty_play
from teladi_sim.balance.strength.generated.trial import Generated, Size
from teladi_sim.balance.strength.measure import measured
from teladi_sim.balance.strength.search.search import Search
from tests.strength import oracle
from tests.strength.games import STATS, game, one_for_each, roles_for_each, seeded_game

TOLERANCE = 0.05
NAME = "Planted"


class Planted(NamedTuple):
    size: float
    """In tolerances."""
    is_named: bool
    error: float
    """Between the audit's figure and the brute force's, where there is one."""


def _role(rng):
    return {
        "roles": {"bonus": dict.fromkeys(rng.sample(STATS, rng.randint(2, 3)), rng.randint(1, 3))}
    }


def _weak_role(rng):
    return {"roles": {"bonus": {stat: -rng.randint(0, 3) for stat in STATS}}}


def _faction(rng):
    return {"factions": {stat: rng.randint(1, 4) / 2 for stat in STATS}}


def _weak_faction(rng):
    return {"factions": {stat: -rng.randint(1, 5) / 2 for stat in STATS}}


def _lopsided(rng):
    """Its modifiers add up to nothing, or less."""
    gain, dumped = rng.randint(2, 4), rng.choice(STATS)
    return {"factions": dict.fromkeys(STATS, gain) | {dumped: -2 * gain - rng.randint(0, 9)}}


def _with(rng, **ability):
    return {"roles": {"bonus": {rng.choice(STATS): 1}, "abilities": [{"name": "Knack", **ability}]}}


def _ability(rng):
    return _with(rng, **rng.choice([{"rolls": rng.randint(2, 4)}, {"bonus": rng.randint(1, 3)}]))


def _helper(rng):
    does = rng.choice(
        [
            {"rolls": rng.randint(2, 3), "helps": "crew"},
            {"bonus": rng.randint(1, 2), "helps": "others"},
        ]
    )
    return _with(rng, **does, **rng.choice([{}, {"stat": rng.choice(STATS)}]))


def _rerolls(rng):
    return _with(rng, reroll=True, helps="crew", uses=rng.randint(1, 2))


def _faction_ability(rng):
    return {"factions": {"abilities": [{"name": "Gift", "rolls": rng.randint(2, 4)}]}}


def _useless(rng):
    return {"roles": {}}


def _drowning_dice(rng):
    return {"sides": rng.choice([30, 50, 80, 100, 120, 200, 1000])}


KINDS = {
    "A strong role": _role,
    "A weak role": _weak_role,
    "A strong faction": _faction,
    "A weak faction": _weak_faction,
    "Lopsided modifiers": _lopsided,
    "A role's ability": _ability,
    "An ability that helps the crew": _helper,
    "Limited rerolls": _rerolls,
    "A faction's ability": _faction_ability,
    "A useless option": _useless,
    "Dice that drown the stats": _drowning_dice,
}


def fair_table(rng, *, factions):
    """Every role is like the next, turned by one stat, and so is every faction."""
    table = {
        "stats": STATS,
        "creation": {"experience": rng.randint(1, 2), "cap": rng.randint(4, 6), "step": 1},
        "roles": roles_for_each(STATS, rng.randint(1, 3)),
    }
    return table | {"factions": one_for_each(STATS, 1, "House ")} if factions else table


def planted(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    ((key, value),) = KINDS[kind](rng).items()
    table = fair_table(rng, factions=key == "factions")
    if KINDS[kind] is _rerolls:
        table["creation"]["experience"] = 1  # the brute force is slow where there are decisions
    if key == "sides":
        return _drowned(table, value)
    table[key] = table[key] | {NAME: value}
    ban, insist = oracle.fairness(table)[1][NAME]
    wanted = "overpowered" if ban > insist else "underpowered"
    found = [one.value for one in findings(game(**table)) if one[:2] == (wanted, NAME)]
    size = max(ban, insist)
    return Planted(size / TOLERANCE, bool(found), abs(found[0] - size) if found else 0)


def _drowned(table, sides):
    """An expert beats a novice on one face of the die for each point that they have."""
    creation, bonus = table["creation"], table["roles"]["Might"]["bonus"]["might"]
    edge = min(creation["experience"] + bonus, creation["cap"]) / sides
    rules = game(**table, check={"dice": f"1d{sides}"}, mixes={"even": {}})
    found = [one.value for one in findings(rules) if one.kind == "stats-barely-matter"]
    return Planted(LEAST_EDGE / edge, bool(found), abs(found[0] - edge) if found else 0)


def symmetric(seed):
    """Each role and faction is the one before, turned by one stat, whatever that one is like."""
    rng = random.Random(seed)
    stats = [f"stat {n}" for n in range(rng.randint(2, 5))]
    bonus, own = ([rng.randint(-2, 6) / 2 for _ in stats] for _ in range(2))
    does = rng.choice(
        [{"rolls": 2}, {"bonus": 1, "helps": "others"}, {"rolls": 2, "helps": "crew"}]
    )

    def turned(values, by):
        return {stat: values[(n + by) % len(stats)] for n, stat in enumerate(stats)}

    roles = {
        f"Role {n}": {
            "bonus": turned(bonus, n),
            "abilities": [{"name": "Knack", "stat": stats[-n], **does}],
        }
        for n in range(len(stats))
    }
    return game(
        stats=stats,
        creation={"experience": rng.randint(0, 3), "cap": rng.randint(4, 8), "step": 0.5},
        roles=roles,
        factions={f"Faction {n}": turned(own, n) for n in range(len(stats) * rng.randint(0, 1))},
        strength={"crew_size": rng.randint(2, 5)},
    )


def accused(rules):
    of_options = (
        "overpowered",
        "underpowered",
        "overpowered-together",
        "useless-option",
        "hogs-the-rolls",
    )
    return [one[:2] for one in findings(rules) if one.kind in of_options]


def shortfall(seed, *, limited):
    """The most that the search is off in a seeded game, against playing every crew.

    None if the game is past exact reach.
    """
    size = {"seats": 2, "stats": 2} if limited else {"seats": 3, "stats": 3, "roles": 3}
    rules = seeded_game(seed, limited=limited, events=5, experience=2, **size)
    with mock.patch.object(Search, "every_crew", None):
        measure = measured(rules.changed({"name": "Searched"}))
    if measure.trial.states is None:
        return None
    crews = list(combinations_with_replacement(measure.roster.everyone(), measure.trial.seats))
    wins, builds = measure.trial.play(crews), np.array([[m.build for m in crew] for crew in crews])
    misses = [wins.max() - measure.best]
    for one in measure.standings:
        has = np.isin(builds, list(measure.options[one.kind, one.name])).any(axis=1)
        found = measure.best - np.array([one.ban, one.insist])
        misses += [*([wins[~has].max(), wins[has].max()] - found)]
    return round(max(misses), 9)


def floor_error(seed):
    """How far the floor is below best play, for any crew of a seeded game."""
    rules = seeded_game(seed, seats=3, stats=3, roles=3, experience=2, events=10)
    demands = demands_of_mix(rules, "even", 3)
    crew = tuple(random.Random(seed).choices(demands[0].roster.everyone(), k=3))
    with mock.patch("teladi_sim.balance.strength.generated.trial.MOST_STATES", 10**6):
        trial = Generated(demands, 3, Size(10, 1)).sized_for(crew)
        best = trial.play([crew])[0]
    return best - in_thrifty_play(Moves(demands, crew), *trial.size)
