"""Rulesets that differ a little from one at hand: to test an assumption, or to try out a fix."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias, TypeVar, get_args, get_origin

from teladi_sim.game.check_table import DEFAULT_READINGS
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.inputs.tables import Key, join_key, split_key

RulesT = TypeVar("RulesT", bound=Ruleset)
Change: TypeAlias = Callable[[Any], Any]

_MARGIN = 1.0  # among the readings of a partial, one margin stands for all


def varied(rules: RulesT, changes: Mapping[str, Any]) -> RulesT | None:
    """None where the changes change nothing, or go past one of the ruleset's limits."""
    try:
        return rules.changed(changes) if changes else None
    except InputError:
        return None


def first_that_works(
    rules: RulesT, fixes: Iterable[dict[str, Any]], works: Callable[[RulesT], bool] = bool
) -> dict[str, Any]:
    """The first changes that give a ruleset which loads and passes the test. Empty if none do."""
    return next((fix for fix in fixes if (fixed := varied(rules, fix)) and works(fixed)), {})


def reading(rules: Ruleset, key: str) -> Any:
    """How a rule that can be read in several ways is read. The key is `table.name`."""
    table, name = split_key(key)
    value = getattr(getattr(rules, table), name)
    return DEFAULT_READINGS[name] if value is None else value


def possible_readings(rules: Ruleset, key: str) -> tuple[Any, ...]:
    table, name = split_key(key)
    words = _words(type(getattr(rules, table)).model_fields[name].annotation)
    return (*words, *[_MARGIN] * (key == "check.partial"))


def read_otherwise(rules: RulesT, key: str) -> dict[Any, RulesT]:
    """A variant for each other reading of the rule that the ruleset can take."""
    others = (one for one in possible_readings(rules, key) if one != reading(rules, key))
    return {one: variant for one in others if (variant := varied(rules, {key: one}))}


def assumed_otherwise(rules: RulesT, pattern: str, change: Change | None) -> RulesT | None:
    """With the change made to each assumed value that matches. None takes a rule's other reading.

    In the pattern a star is any name, and a bar parts names.
    """
    matching = ((join_key(key), value) for key, value in _matching(rules.as_table(), pattern))
    assumed = {key: value for key, value in matching if rules.assumed_among(key)}
    if change is None:
        return next((one for key in assumed for one in read_otherwise(rules, key).values()), None)
    return varied(rules, {key: new for key, old in assumed.items() if (new := change(old)) != old})


def _words(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    else:
        for member in get_args(annotation):
            yield from _words(member)


def _matching(table: Mapping[str, Any], pattern: str) -> Iterator[tuple[Key, Any]]:
    names, _, rest = pattern.partition(".")
    for name, value in table.items():
        if names == "*" or name in names.split("|"):
            inner = _matching(value, rest) if rest else [((), value)]
            yield from (((name, *key), leaf) for key, leaf in inner)
