"""A ruleset far larger than the draft: 40 factions, 20 roles and 10 stats."""

import random

import teladi_sim

_NEW_STATS = ["diplomacy", "science", "stealth", "gunnery", "medicine"]
_STATS = ["boarding", "morale", "management", "engineering", "piloting", *_NEW_STATS]
_random = random.Random(830)


def _role(number):
    stat = _STATS[number % len(_STATS)]
    abilities = [
        {"kind": "keep-highest", "stat": stat, "dice": 2 + number % 3},
        {"kind": "take-check", "stat": stat},
        {"kind": "repeat-repair", "stat": stat},
    ]
    return {"bonus": {stat: 1}, "ability": {"name": f"Knack {number}", **abilities[number % 3]}}


LARGE = {
    "name": "Large",
    "stats": _STATS,
    "factions": {
        f"Faction {number}": {
            stat: _random.randint(-4, 4) / 2 for stat in _random.sample(_STATS, 3)
        }
        for number in range(33)
    },
    "roles": {f"Role {number}": _role(number) for number in range(15)},
}


def large_rules(changes=None):
    return teladi_sim.load_rules().extended(LARGE).changed(changes or {})
