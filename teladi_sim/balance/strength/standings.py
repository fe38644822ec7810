"""Judging each faction and role by its ban and its insist."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from teladi_sim.balance.strength.search.roster import modifier_rows
from teladi_sim.balance.strength.search.score import ANY_CREW, Wish
from teladi_sim.balance.strength.search.search import PLACES, Search
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import Sampling
from teladi_sim.game.character import Build

Option: TypeAlias = tuple[str, str]
"""`faction` or `role`, and a name."""
Verdict: TypeAlias = Literal["overpowered", "underpowered", "fair", "undecided"]


class Standing(NamedTuple):
    kind: str
    name: str
    ban: float
    """NaN if there is no other to take."""
    insist: float
    verdict: Verdict
    excess: float
    """What the verdict holds against the tolerance."""

    @property
    def is_accused(self) -> bool:
        return self.verdict in ("overpowered", "underpowered")

    @property
    def lead(self) -> float:
        """Its ban less its insist, of which only one can be above 0."""
        return float(np.nan_to_num(self.ban)) - self.insist


def standings(
    search: Search,
    options: Mapping[Option, frozenset[int]],
    error: float,
    unsure: Collection[tuple[str | None, ...]],
    sampling: Sampling,
) -> list[Standing]:
    """`options` has the builds of each. `unsure` owners have an ability that was not measured."""
    best, tolerance = search.chance(ANY_CREW), search.roster.rules.strength.tolerance
    bans = np.round([best - search.chance(Wish(banned=one)) for one in options.values()], PLACES)
    insists = np.round([best - search.chance(Wish(wanted=one)) for one in options.values()], PLACES)
    needs = _needs(search, options, dict(zip(options, bans, strict=True)), sampling)
    held = excesses(np.array([kind for kind, _ in options]), bans, insists, needs, tolerance)
    figures, found = np.transpose([bans, insists, held]).tolist(), []
    for (kind, name), (ban, insist, excess) in zip(options, figures, strict=True):
        verdict: Verdict = "underpowered" if insist else "overpowered"
        if excess <= tolerance + error:
            verdict = "fair" if excess <= max(tolerance - error, 0) else "undecided"
        if (f"{kind}s", name) in unsure and verdict != "overpowered":
            verdict = "undecided"
        found.append(Standing(kind, name, ban, insist, verdict, excess))
    return found


def excesses(kinds: Array, bans: Array, insists: Array, needs: Array, tolerance: float) -> Array:
    """What is held against each option: its ban or its insist.

    A crew may need every role, or all but a few that are too weak. Each would then be missed, and
    none is the stronger for it, so the least need comes off their bans. Factions are the same.
    An option's need is its ban, or that of it and its rivals together, who are not let off.
    """
    counted = np.nan_to_num(bans)
    for kind in set(kinds):
        own = kinds == kind
        sound = own & (insists <= tolerance)
        if 2 * sound.sum() > own.sum() and (least := needs[sound].min()) > tolerance / 2:
            counted[sound & (needs == bans)] -= least
    return np.maximum(counted, insists).round(PLACES)


def _needs(
    search: Search,
    options: Mapping[Option, frozenset[int]],
    bans: dict[Option, float],
    sampling: Sampling,
) -> Array:
    """Each option's ban, or that of all its rivals too, where one of those is hardly missed.

    Rivals are best at the same stat. Their ban is worked out only where it could clear an option.
    """
    rules, best, needs = search.roster.rules, search.chance(ANY_CREW), dict(bans)
    rivals: dict[object, list[Option]] = defaultdict(list)
    for kind, name in options:
        (own,) = modifier_rows(rules, [Build(**{kind: name})])
        is_clear = own.max() > 0 and np.sum(own == own.max()) == 1
        rivals[kind, int(own.argmax()) if is_clear else name].append((kind, name))
    for group in rivals.values():
        others = [ban for one, ban in bans.items() if one[0] == group[0][0] and one not in group]
        is_masked = (
            len(group) > 1 and min(bans[one] for one in group) <= rules.strength.tolerance / 2
        )
        if is_masked and max(others, default=0) > rules.strength.tolerance:
            wish = Wish(banned=frozenset().union(*(options[one] for one in group)))
            own_search = search.copy()
            own_search.fulfil([wish], sampling, quickly=True)
            needs |= dict.fromkeys(group, best - own_search.chance(wish))
    return np.array([*needs.values()])
