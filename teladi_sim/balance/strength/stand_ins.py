"""Options that hide one another: each is too strong, but a crew can always take the next."""

from collections import Counter

from teladi_sim.balance.strength.measure import Measure
from teladi_sim.balance.strength.search.roster import Crew
from teladi_sim.balance.strength.search.score import Wish
from teladi_sim.balance.strength.search.search import PLACES, Search
from teladi_sim.balance.strength.standings import Standing
from teladi_sim.estimate.sampling import Sampling, SamplingOptions

_MOST_IN_A_GROUP = 3


def strong_together(
    measure: Measure, sampling: SamplingOptions | None = None
) -> dict[tuple[Standing, ...], float]:
    """Each such group, with its ban.

    A group is under half of its kind, and its ban is twice the tolerance more than its members'.
    """
    search, how = measure.search.copy(), Sampling.of(sampling or {})
    found: dict[tuple[Standing, ...], float] = {}
    for kind, peers in Counter(kind for kind, _ in measure.options).items():
        taken = _taken(measure, measure.crew, kind)
        groups = dict(filter(None, (_grown(measure, search, one, peers, how) for one in taken)))
        groups = {g: ban for g, ban in groups.items() if not any({*o} < {*g} for o in groups)}
        # Where most options come in such groups, a crew simply needs one of each sort.
        if 2 * len({one for group in groups for one in group}) < peers:
            found |= groups
    return found


def _grown(
    measure: Measure, search: Search, first: Standing, peers: int, sampling: Sampling
) -> tuple[tuple[Standing, ...], float] | None:
    """Ban whatever takes the place of what was last banned, until the crew has no answer."""
    enough = 2 * measure.rules.strength.tolerance + measure.error
    group, before = [first], measure.crew
    wish = Wish(measure.options[first.kind, first.name])
    while len(group) < min(_MOST_IN_A_GROUP, (peers - 1) // 2):
        after = search.best(wish)
        if not (
            newcomers := _taken(measure, after, first.kind) - _taken(measure, before, first.kind)
        ):
            break
        ((newcomer, _),) = newcomers.most_common(1)
        group, before = [*group, newcomer], after
        wish = Wish(wish.banned | measure.options[newcomer.kind, newcomer.name])
        at_least = measure.best - sum(one.ban for one in group) - enough
        if not any(wins >= at_least and wish.met_by(crew) for crew, wins in search.played.items()):
            search.fulfil([wish], sampling)
            if (wins := search.chance(wish)) < at_least:
                ordered = tuple(one for one in measure.standings if one in group)
                return ordered, round(measure.best - wins, PLACES)
    return None


def _taken(measure: Measure, crew: Crew, kind: str) -> Counter[Standing]:
    """Of the options that are not accused by themselves."""
    cleared = [one for one in measure.of_kind(kind) if not one.is_accused]
    return Counter(
        one for member in crew for one in cleared if member.build in measure.options[kind, one.name]
    )
