"""What the audit, and `compare`, take from the measure of strength."""

from collections.abc import Iterator

import numpy as np

from teladi_sim.balance.adventures.given import Adventures
from teladi_sim.balance.findings import Finding
from teladi_sim.balance.strength import measure as _measure
from teladi_sim.balance.strength.all_in import cap_faults, dominated_builds
from teladi_sim.balance.strength.crews import shares_of_rolls
from teladi_sim.balance.strength.measure import Measure, measured
from teladi_sim.balance.strength.search.check_demand import CheckDemand
from teladi_sim.balance.strength.search.roster import (
    NOBODY,
    Member,
    faction_sums,
    modifier_rows,
    with_member,
)
from teladi_sim.balance.strength.search.score import Wish
from teladi_sim.balance.strength.stand_ins import strong_together
from teladi_sim.balance.strength.targets import judged_targets
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.game.character import Build
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import listed
from teladi_sim.results import units

KEYS = _measure.KEYS

LEAST_EDGE = 0.1
"""The least that an expert must gain on a novice, as a share of a success, for stats to matter."""
_MOST_OF_THE_ROLLS = 0.5
_OVER_AN_EVEN_SHARE = 1.5


def findings(
    rules: Game, adventures: Adventures = None, sampling: SamplingOptions | None = None
) -> Iterator[Finding]:
    measure = judged_in(rules, adventures, sampling)
    yield from judged_targets(rules, adventures, sampling)
    yield from stats_barely_matter(measure)
    yield from unfair_options(measure)
    yield from hidden_groups(measure, sampling)
    yield from useless_options(measure)
    yield from hogs(measure)
    yield from cap_faults(rules)
    yield from dominated_builds(rules)
    yield from unequal_factions(rules)


def judged_in(rules: Game, adventures: Adventures, sampling: SamplingOptions | None) -> Measure:
    """The designer's adventures, unless there are none or they cannot tell crews apart."""
    measure = measured(rules, adventures=adventures, sampling=sampling)
    return measured(rules, sampling=sampling) if measure.cannot_tell else measure


def measures(before: Game, after: Game) -> tuple[dict[str, float], dict[str, float]]:
    """Each build's strength, with the adventure held at the size that suits `before`."""
    first = measured(before)
    old, new = (
        {str(build): entry.strength for build, entry in one.entries().items()}
        for one in (first, measured(after, like=first))
    )
    return old, new


def unfair_options(measure: Measure) -> Iterator[Finding]:
    """The overpowered come first, since beside them others only seem weak."""
    accused = (one for one in measure.standings if one.is_accused)
    for one in sorted(accused, key=lambda one: (one.verdict, -one.excess)):
        is_strong = one.verdict == "overpowered"
        loss = one.ban if is_strong else one.insist
        yield Finding(
            one.verdict,
            one.name,
            "high",
            loss,
            f"The {one.kind} {one.name} is {one.verdict}: "
            f"{'without it' if is_strong else 'if somebody must take it'}, the best crew's chance "
            f"to win {_falls(measure, loss)}.",
            "The rebalance command finds the fewest edits to the factions' modifiers."
            if one.kind == "faction"
            else "Trim its bonus or its ability, or give other roles a way to do its job."
            if is_strong
            else "Give it a larger bonus, or an ability that the crew would miss.",
            "points",
        )


def hidden_groups(measure: Measure, sampling: SamplingOptions | None) -> Iterator[Finding]:
    for group, ban in strong_together(measure, sampling).items():
        names = listed(one.name for one in group)
        yield Finding(
            "overpowered-together",
            names,
            "high",
            ban,
            f"The {group[0].kind}s {names} stand in for one another, and a crew must have one: "
            f"without any, its chance to win {_falls(measure, ban)}.",
            f"Trim what they share, or give other {group[0].kind}s a way to do their job.",
            "points",
        )


def stats_barely_matter(measure: Measure) -> Iterator[Finding]:
    """Beside dice that drown the stats, every option seems fair."""
    if (edge := _edge(measure)) is not None and abs(edge) < LEAST_EDGE - 1e-9:
        yield Finding(
            "stats-barely-matter",
            "checks",
            "high",
            abs(edge),
            f"Stats barely matter: the best that a new character can be does only "
            f"{units.gap(edge)} better on a check than a novice.",
            "Use smaller dice or larger stats, and difficulties that can go either way.",
            "points",
        )


def useless_options(measure: Measure) -> Iterator[Finding]:
    """Those that another gives all of and more, unless that other is the one at fault."""
    rules, demands = measure.rules, measure.trial.demands
    called_on = [any(one.stat == stat for one in demands) for stat in rules.stats]
    way = np.sign(_edge(measure) or 1)  # in some games, lower is better
    gifts = {}
    for standing in measure.standings:
        build = Build(**{standing.kind: standing.name})
        own = measure.roster.unnamed(rules.abilities_of(*build))
        bearing = {ability for ability in own if any(one.bears(ability) for one in demands)}
        gifts[standing] = way * modifier_rows(rules, [build])[0, called_on], bearing
    for one, (modifiers, abilities) in gifts.items():
        rivals = [
            rival
            for rival, (theirs, their_abilities) in gifts.items()
            if rival.kind == one.kind
            and rival.insist < one.insist - measure.trial.error
            and (theirs >= modifiers).all()
            and their_abilities >= abilities
            and ((theirs > modifiers).any() or their_abilities > abilities)
        ]
        adds_nothing = (modifiers <= 0).all() and abilities <= {*measure.roster.abilities[NOBODY]}
        if names := [r.name for r in rivals if adds_nothing or r.verdict != "overpowered"]:
            yield Finding(
                "useless-option",
                one.name,
                "medium",
                one.insist,
                f"Nobody has a reason to take the {one.kind} {one.name}: {listed(names, most=3)} "
                f"{'gives' if len(names) == 1 else 'give'} all that it does, and more.",
                f"Give it something that no other {one.kind} has.",
                "points",
            )


def hogs(measure: Measure) -> Iterator[Finding]:
    """One player takes the role, at a table that is otherwise the best without it."""
    roles = {name: builds for (kind, name), builds in measure.options.items() if kind == "role"}
    if len(roles) < 2:
        return
    search, seats = measure.search, measure.trial.seats
    taken = {}
    for name, builds in roles.items():
        rest, wish = search.best(Wish(banned=builds)), Wish(wanted=builds)
        tables = [with_member(rest, n, search.score.best_for(rest, n, wish)) for n in range(seats)]
        seat = int(np.argmax([round(search.score.of(table), 10) for table in tables]))
        taken[name] = shares_of_rolls(measure, tables[seat])[seat].item()
    # Where one member takes most whoever it is, the role is not to blame.
    too_much = max(_MOST_OF_THE_ROLLS, _OVER_AN_EVEN_SHARE / seats) + 1e-9
    for name, share in taken.items():
        if share > too_much >= min(taken.values()):
            yield Finding(
                "hogs-the-rolls",
                name,
                "medium",
                share,
                f"In a crew of {seats}, one {name} makes {units.chance(share, 0)} of the rolls, "
                "and the rest mostly watch.",
                "Narrow what it is good at, so that others are the best at something.",
                "chance",
            )


def unequal_factions(rules: Game) -> Iterator[Finding]:
    if not rules.factions:
        return
    sums = faction_sums(rules)
    if spread := round(float(np.ptp(sums)), 3):
        yield Finding(
            "unequal-factions",
            "faction modifiers",
            "low",
            spread,
            f"The factions' modifiers add up to anything from {units.signed(sums.min())} to "
            f"{units.signed(sums.max())}. Players may notice, but sums do not decide who wins.",
            "None is needed, unless a faction is overpowered or underpowered.",
        )


def _falls(measure: Measure, loss: float) -> str:
    where = "in a generated adventure" if measure.mix else measure.setting
    return f"{where} falls from {units.chance(measure.best)} to {units.chance(measure.best - loss)}"


def _edge(measure: Measure) -> float | None:
    """What the highest starting stat adds to a check's mean worth. None if there are no checks."""
    roster, edges, weights = measure.roster, [], []
    for demand in measure.trial.demands:
        if isinstance(demand, CheckDemand) and demand.weight:
            reach = roster.reach[demand.column]
            ends = max(reach.min(), 0) if reach.max() > 0 else reach.min(), reach.max()
            novice, expert = ((Member(NOBODY, (int(n),) * len(roster.stats)),) for n in ends)
            worths = [demand.odds(one)[0].table[1:, 0] @ demand.spread for one in (novice, expert)]
            edges.append((worths[1] - worths[0]) @ demand.worths)
            weights.append(demand.weight)
    return round(float(np.average(edges, weights=weights)), 10) if edges else None
