"""Dice notation: from what people type to a `Roll`. docs/dice.md lists all that it reads."""

import re
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import AfterValidator, ValidationInfo

from teladi_sim.dice.dialects import BOOKS, DIALECTS, FOUNDRY, OLD, ROLL20, plain, readings
from teladi_sim.dice.grammar import cleaned, hole_spans, hole_text, read, term_spans, unlabelled
from teladi_sim.dice.pools import With, kept_ranks
from teladi_sim.dice.rolls import Apply, Roll
from teladi_sim.dice.syntax import (
    EXPLOSIONS,
    KEEPS,
    Modifier,
    Node,
    Term,
    sides_spelled,
    spelled,
    terms_in,
)
from teladi_sim.dice.totals import MAX_DICE, total_of
from teladi_sim.dice.words import in_words
from teladi_sim.inputs.errors import InputError, at, quoted

_READERS = {ROLL20: "Roll20", FOUNDRY: "Foundry", OLD: "teladi-sim 0.1.0", BOOKS: "rulebooks"}
_OLD_TERM = r"(?:\d+|\d*d(?:\d+|f|%)(?:!?(?:k[hl]\d*)?|k[hl]\d*!))"
_OLD_NOTATION = re.compile(rf"[-+]?{_OLD_TERM}(?:[-+]{_OLD_TERM})*")


def about(text: str) -> AbstractContextManager[None]:
    return at(f"dice {quoted(text)}")


@lru_cache(maxsize=256)
def parse(text: str, dialect: str | None = None) -> Roll:
    """The roll that a text describes. A result that is not whole is the float nearest to it."""
    with about(text):
        tree = meaning(text, dialect)
        roll = roll_of(tree)
        _require_enough_dice(tree)
        return roll


def _require_enough_dice(tree: Node) -> None:
    """Refuse where some tools would silently roll nothing, or keep what there is."""
    terms = list(terms_in(tree))
    if any(isinstance(term, Term) for term in terms) and not total_of(tree).dice:
        raise InputError(f"roll from 1 to {MAX_DICE:,} dice, not 0")
    for term in terms:
        count = term.count if isinstance(term, Term) else Fraction(len(term.rolls))
        if isinstance(count, Fraction) and count:
            _require_some_kept(range(int(count)), term.modifiers)


def _require_some_kept(ranks: range, modifiers: tuple[Modifier, ...]) -> None:
    for modifier in modifiers:
        if modifier.word in EXPLOSIONS:
            return
        if modifier.word in KEEPS:
            before, ranks = len(ranks), kept_ranks(ranks, modifier)
            if not ranks or modifier.number > before:
                verb = "keep" if modifier.word.startswith("k") else "drop"
                raise InputError(f"cannot {verb} {modifier.number:,} of {before:,} dice")


def roll_of(tree: Node) -> Roll:
    total = total_of(tree)
    return total.roll if total.over == 1 else Apply(With(np.divide, total.over), (total.roll,))


def meaning(text: str, dialect: str | None = None) -> Node:
    """The plain tree of a text. Without a dialect, one that is read in several ways is refused."""
    typed = read(text)
    if dialect in DIALECTS:
        return plain(typed, dialect)
    if dialect not in (None, OLD):
        raise InputError(f"the dialect is {' or '.join(DIALECTS)}, not {quoted(dialect)}")
    found = readings(typed)
    if len(found) == 1 and (only := next(iter(found))) is not None:
        return only
    if dialect == OLD and _OLD_NOTATION.fullmatch("".join(text.lower().replace("−", "-").split())):
        return plain(typed, OLD)
    choices = [
        f"\n  {spelled(tree)}  to {in_words(tree)} ({', '.join(_READERS[who] for who in readers)})"
        for tree, readers in found.items()
        if tree is not None and (holes(text) or _can_be_rolled(tree))
    ]
    if not choices:
        total_of(next(tree for tree in found if tree is not None))  # says why none can be rolled
    raise InputError(
        "this is read in different ways. Name a dialect (roll20 or foundry), or write:"
        + "".join(choices)
    )


def _can_be_rolled(tree: Node) -> bool:
    with suppress(InputError):
        return bool(total_of(tree))
    return False


def respelled(text: str, dialect: str | None) -> str:
    """A spelling that means the same under every dialect: the text itself, if it does."""
    with about(text):
        tree, typed = meaning(text, dialect), read(text)
        with suppress(InputError):  # some tool has no reading of it
            if list(readings(typed)) == [tree] and plain(typed, ROLL20) == tree:
                return text
    if dialect == OLD and len(readings(typed)) > 1:
        warnings.warn(
            f"dice {quoted(text)} are read as in 0.1.0, which other tools do not. "
            f"Write {spelled(tree)} to say so plainly",
            stacklevel=2,
        )
    return spelled(tree)


def holes(text: str) -> tuple[str, ...]:
    """The formulas in brackets that stand for a count or for a number of sides."""
    with about(text):
        text = cleaned(text)
    return tuple(hole_text(text[start:end]) for start, end in hole_spans(text))


def filled(text: str, values: Sequence[int]) -> str:
    """The text with a whole number for each of its `holes`. One below 0 counts as 0."""
    if not len(values):
        return text
    text = cleaned(text)
    for (start, end), value in reversed(list(zip(hole_spans(text), values, strict=True))):
        size = max(int(value), 0)
        is_sides = text[:start].rstrip().endswith("d")
        text = f"{text[:start]}{sides_spelled(size) if is_sides else size}{text[end:]}"
    return text


def _checked(text: str, dialect: str | None) -> str:
    """The plain spelling of dice that can be rolled, as far as that shows with formulas in them."""
    if not holes(text):
        parse(text, dialect)
    return respelled(text, dialect)


def _with_formulas(text: str, info: ValidationInfo) -> str:
    return _checked(text, (info.context or {}).get("dialect"))


def _without_formulas(text: str, info: ValidationInfo) -> str:
    text = _with_formulas(text, info)
    parse(text)
    return text


Dice: TypeAlias = Annotated[str, AfterValidator(_without_formulas)]
"""Dice in a file, respelled so that they no longer depend on its dialect."""
DiceWithFormulas: TypeAlias = Annotated[str, AfterValidator(_with_formulas)]


def dice_in_formula(text: str, dialect: str | None) -> tuple[str, dict[str, str]]:
    """The formula with a fresh name for each term of dice, and each name's plain notation.

    A term ends at a space, so `2d6 >= 7` compares a total and `5d10>=8` counts dice.
    """
    text = unlabelled(text)
    stem = "dice"
    while stem in text.lower():
        stem += "_"
    formula, dice, done = "", dict[str, str](), 0
    for start, end in term_spans(text):
        notation, name = text[start:end], f"{stem}{len(dice) + 1}"
        dice[name] = _checked(notation, dialect)
        formula, done = formula + text[done:start] + name, end
    return formula + text[done:], dice
