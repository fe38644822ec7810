"""Dice notation: `NdS`, `dF`, `d%`, `khN`, `klN`, `!`, sums, differences and constants."""

import re
from functools import lru_cache

import numpy as np

from teladi_sim.dice.rolls import Apply, Die, Exploding, Keep, Roll, combined, constant, dice_in
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.numbers import MAX_DECIMAL

MAX_DICE = 1_000
MAX_SIDES = 10_000
MAX_LENGTH = 500

_NAMED_DICE = {"f": Die(-1, 1), "%": Die(1, 100)}
_POOL = re.compile(
    r"(?P<count>[0-9]*) ?d ?(?P<sides>[0-9]+|f|%) ?(?P<explodes>!)? ?"
    r"(?:k(?P<end>[hl]) ?(?P<keep>[0-9]*) ?(?(explodes)|(?P<explodes_last>!)?))?"
)


@lru_cache(maxsize=256)
def parse(notation: str) -> Roll:
    """The roll that the notation describes. Letter case and spaces do not matter."""
    with at(f"dice {quoted(notation)}"):
        if len(notation) > MAX_LENGTH:
            raise InputError(f"over the limit of {MAX_LENGTH} characters")
        text = " ".join(notation.lower().replace("−", "-").split())
        _, *pieces = re.split("([+-])", text if text.startswith(("+", "-")) else f"+{text}")
        terms, dice = [], 0
        for sign, piece in zip(pieces[::2], pieces[1::2], strict=True):
            term = _term(piece.strip())
            terms.append(term if sign == "+" else Apply(np.negative, (term,)))
            dice += dice_in(term) if "d" in piece else 0
            if dice > MAX_DICE:
                raise InputError(f"over the limit of {MAX_DICE:,} dice")
        return combined(np.add, terms)


def _term(text: str) -> Roll:
    if re.fullmatch("[0-9]+", text):
        if int(text) > MAX_DECIMAL:
            raise InputError(f"a constant is at most {MAX_DECIMAL:,}")
        return constant(int(text))
    pool = _POOL.fullmatch(text)
    if not pool:
        raise InputError(
            f"{f'cannot read {quoted(text)}' if text else 'a die or a number is missing'}. "
            "Write dice like 1d6, 2d6+1, 4d6kh3, 2d20kl1, 1d6!, 4dF or d%"
        )
    count = int(pool["count"] or 1)
    if not 1 <= count <= MAX_DICE:
        raise InputError(f"roll from 1 to {MAX_DICE:,} dice, not {count:,}")
    die = _die(pool["sides"], explodes=bool(pool["explodes"] or pool["explodes_last"]))
    keep = int(pool["keep"] or 1) if pool["end"] else count
    if not 1 <= keep <= count:
        raise InputError(f"cannot keep {keep:,} of {count:,} dice")
    if keep == count:
        return combined(np.add, [die] * count)
    if keep == 1:
        return combined(np.maximum if pool["end"] == "h" else np.minimum, [die] * count)
    return Keep(die, count, keep, highest=pool["end"] == "h")


def _die(sides: str, *, explodes: bool) -> Die | Exploding:
    die = _NAMED_DICE.get(sides) or Die(1, int(sides))
    if not 1 <= die.sides <= MAX_SIDES:
        raise InputError(f"a die has from 1 to {MAX_SIDES:,} sides, not {die.sides:,}")
    if explodes and die.sides == 1:
        raise InputError("a die of one side would explode for ever")
    return Exploding(die) if explodes else die
