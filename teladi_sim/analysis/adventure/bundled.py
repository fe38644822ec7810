"""The bundled adventures, with crews that a variant's rules allow."""

from teladi_sim.adventure.crew import Member
from teladi_sim.adventure.load import opened
from teladi_sim.adventure.model import Adventure
from teladi_sim.inputs.files import bundled
from teladi_sim.inputs.names import fold
from teladi_sim.inputs.numbers import SCALE, scaled
from teladi_sim.teladi.ruleset import TeladiRules

ADAPTED = (
    "These rules do not allow the bundled crews as written. A missing faction or role is replaced "
    "by one of the ruleset's, and experience is scaled down to the budget."
)


def bundled_adventures(rules: TeladiRules) -> tuple[dict[str, Adventure], tuple[str, ...]]:
    """Each by name, campaigns too, and a note if any crew had to change."""
    written = {name: opened(name) for name in bundled("adventure")}
    adapted = {
        name: one.model_copy(
            update={"crew": [_allowed(rules, member, seat) for seat, member in enumerate(one.crew)]}
        )
        for name, one in written.items()
    }
    changed = any(adapted[name].crew != one.crew for name, one in written.items())
    return adapted, (ADAPTED,) if changed else ()


def _allowed(rules: TeladiRules, member: Member, seat: int) -> Member:
    def known(name: str, names: list[str]) -> str:
        return name if fold(name) in map(fold, names) else names[seat % len(names)]

    assert isinstance(member.xp, dict)
    spent = {s: scaled(xp) for s, xp in member.xp.items() if fold(s) in map(fold, rules.stats)}
    total = max(sum(spent.values()), budget := scaled(rules.creation.experience), 1)
    return member.model_copy(
        update={
            "faction": known(member.faction, list(rules.factions)),
            "role": known(member.role, list(rules.roles)),
            "xp": {stat: xp * budget // total / SCALE for stat, xp in spent.items()},
        }
    )
