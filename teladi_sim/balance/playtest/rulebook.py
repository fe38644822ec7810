"""What a log is held against: a game's stats, checks and abilities, and other ways to read them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from teladi_sim.balance.variations import varied
from teladi_sim.formulas.formula import formula
from teladi_sim.game.ability import Ability
from teladi_sim.game.check import Check
from teladi_sim.game.ruleset import Game, check_key
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.inputs.tables import join_key
from teladi_sim.registry import extension

_TIES = {"fail": "a tie does not succeed", "succeed": "a tie succeeds"}
_MARGINS = (0.5, 1.0, 2.0, 3.0)
_PARTIALS: dict[str | float, str] = {
    "floor": "a partial is above the difficulty rounded down",
    "floor-inclusive": "a partial starts at the difficulty rounded down",
    0.0: "there are no partials",
    **{by: f"a partial misses by less than {by:g}" for by in _MARGINS},
    **{by + 0.001: f"a partial misses by up to {by:g}" for by in _MARGINS},
}
_OTHER_SIGN = {">": ">=", ">=": ">", "<": "<=", "<=": "<"}


@dataclass(frozen=True)
class Rulebook:
    stats: Sequence[str]
    checks: Mapping[str | None, Check]
    """The one under None, if any, is made where the log names no other."""
    abilities: Sequence[Ability] = ()
    cap: float = 0


class Reading(NamedTuple):
    """Another way in which a table might be playing one check."""

    words: str
    check: Check


def rulebook(rules: Ruleset) -> Rulebook:
    if own := extension(rules, "logs"):
        return own.rulebook(rules)
    assert isinstance(rules, Game)
    abilities = [one for one in rules.all_abilities if not one.grants]
    return Rulebook(rules.stats, rules.every_check, abilities, rules.creation.cap)


def other_readings(rules: Ruleset, name: str | None) -> Iterator[Reading]:
    """Those nearest to the rules as written come first."""
    check = rulebook(rules).checks[name]
    if isinstance(rules, Game) and check.rises:
        yield from _ties_and_partials(rules, name)
        return
    for place, outcome in enumerate(check.outcomes[:-1]):
        text = outcome.when.text if outcome.when else ""
        for sign in re.finditer("[<>]=?", text):
            when = formula(text[: sign.start()] + _OTHER_SIGN[sign[0]] + text[sign.end() :])
            outcomes = [*check.outcomes]
            outcomes[place] = replace(outcome, when=when)
            words = f"{outcome.name} takes “{when.text}”, and not “{text}”"
            yield Reading(words, replace(check, outcomes=tuple(outcomes)))


def _ties_and_partials(rules: Game, name: str | None) -> Iterator[Reading]:
    table = check_key(name)
    ties: list[tuple[dict[str, str | float], str]] = [
        ({"ties": value}, words) for value, words in _TIES.items()
    ]
    partials = [({"partial": value}, words) for value, words in _PARTIALS.items()]
    both = [({**a, **b}, f"{one}, and {other}") for (a, one), (b, other) in product(ties, partials)]
    seen = {rules.every_check[name]}
    for keys, words in [*ties, *partials, *both]:
        variant = varied(rules, {join_key((*table, key)): value for key, value in keys.items()})
        if variant and (check := variant.every_check[name]) not in seen:
            seen.add(check)
            yield Reading(words, check)
