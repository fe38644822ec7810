"""All-in characters: what the cap takes from them, and who can outdo them in every stat."""

from typing import NamedTuple

import numpy as np

from teladi_sim.inputs.numbers import scaled
from teladi_sim.teladi.character import Build, all_builds, all_in, capped, modifiers
from teladi_sim.teladi.ruleset import TeladiRules


class Dominance(NamedTuple):
    by: Build
    spare: int
    """By how much the rival's stats can add up to more, in thousandths."""


def overflow(rules: TeladiRules) -> dict[Build, int]:
    """How far each build's speciality goes over the cap when it goes all in. Negative is under."""
    spending = {role: all_in(rules, role) for role in rules.roles}
    over = {}
    for build in all_builds(rules):
        spent = spending[str(build.role)]
        highest = (spent + modifiers(rules, build))[spent == spent.max()].max()
        over[build] = int(highest) - scaled(rules.creation.cap)
    return over


def dominated(rules: TeladiRules) -> dict[Build, Dominance]:
    """All-in builds that a rival in the same role can match in every stat and beat in one."""
    experience, cap = scaled(rules.creation.experience), scaled(rules.creation.cap)
    found = {}
    for role in rules.roles:
        builds = [Build(faction, role) for faction in rules.factions]
        starts = np.array([modifiers(rules, build) for build in builds])
        targets = capped(rules, starts + all_in(rules, role))[:, None]
        left = experience - np.maximum(targets - starts, 0).sum(axis=-1)
        matched = np.maximum(targets, capped(rules, starts))
        room = (cap - matched).sum(axis=-1)
        spare = np.where(left < 0, 0, (matched - targets).sum(axis=-1) + np.minimum(left, room))
        np.fill_diagonal(spare, 0)
        for build, rivals in zip(builds, spare, strict=True):
            if rivals.max() > 0:
                found[build] = Dominance(builds[rivals.argmax()], int(rivals.max()))
    return found
