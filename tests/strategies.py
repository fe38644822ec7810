"""Generated dice, rulesets and characters, in forms for the package and for the oracle."""

from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

import teladi_sim
from tests import oracle

STATS = ("grit", "Wits", "sang-froid", "deep space", "élan")
FACTIONS = ("Ash", "Old Guard", "St. Ives", "Kha'ak", '"Reds" Inc.', "Kind")
ROLES = ("Scout", "First Mate", "Cook")
ROUNDINGS = st.sampled_from(["down", "nearest", "up"])


def decimals(low, high):
    """Whole numbers, halves and tenths as often as thousandths, so that ties come up."""
    return st.sampled_from([1, 2, 10, 1000]).flatmap(
        lambda parts: st.integers(round(low * parts), round(high * parts)).map(lambda n: n / parts)
    )


class Dice(NamedTuple):
    notation: str
    chances: dict[int, Fraction]


@st.composite
def _pools(draw):
    sides = draw(st.sampled_from([1, 2, 3, 4, 6, 8, "F"]))
    one = oracle.die(range(-1, 2) if sides == "F" else range(1, sides + 1))
    count = draw(st.integers(1, 4 if len(one) < 6 else 3))
    end = draw(st.sampled_from(["", "kh", "kl"]))
    keep = draw(st.integers(1, count)) if end else None
    return Dice(f"{count}d{sides}{end}{keep or ''}", oracle.pool(one, count, keep, end == "kh"))


@st.composite
def dice(draw):
    """Up to three terms, added or subtracted."""
    constants = st.integers(0, 9).map(lambda n: Dice(str(n), {n: Fraction(1)}))
    notation, chances = draw(_pools())
    for term in draw(st.lists(_pools() | constants, max_size=2)):
        if draw(st.booleans()):
            notation, rule = f"{notation}+{term.notation}", lambda a, b: a + b
        else:
            notation, rule = f"{notation}-{term.notation}", lambda a, b: a - b
        chances = oracle.joint(rule, chances, term.chances)
    return Dice(notation, chances)


GAME_DICE = {
    "1d6": oracle.D6,
    "1d10": oracle.die(range(1, 11)),
    "2d4": oracle.pool(oracle.die(range(1, 5)), 2),
    "3dF": oracle.pool(oracle.die(range(-1, 2)), 3),
    "3d4kl2": oracle.pool(oracle.die(range(1, 5)), 3, 2, highest=False),
}


@st.composite
def _tables(draw):
    """Rows in any order, with gaps between some, whose gains need not rise."""
    rows, start = [], draw(st.integers(-2, 3))
    for _ in range(draw(st.integers(1, 4))):
        end = start + draw(st.integers(0, 3))
        rows.append({"from": start, "to": end, "gain": draw(decimals(-30, 30))})
        start = end + draw(st.integers(1, 2))
    return draw(st.permutations(rows))


def _abilities(stat):
    kinds = {
        "take-check": {"stat": stat},
        "keep-highest": {"stat": stat, "dice": st.integers(1, 4)},
        "repeat-repair": {"stat": stat},
        "second-negotiation": {},
        "extra-actions": {"actions": st.integers(1, 3)},
    }
    return st.one_of(
        st.fixed_dictionaries({"kind": st.just(kind), **keys}) for kind, keys in kinds.items()
    )


def _some(names):
    return st.lists(st.sampled_from(names), min_size=1, max_size=3, unique=True)


@st.composite
def variants(draw):
    """The table of a variant that keeps none of the draft's names, and may change any reading."""
    stats = draw(_some(STATS))
    stat, any_dice = st.sampled_from(stats), st.sampled_from(list(GAME_DICE))
    modifiers = st.dictionaries(stat, decimals(-3, 3))
    role = st.fixed_dictionaries({"bonus": modifiers, "ability": _abilities(stat)})
    return {
        "remove": ["factions", "roles", "mixes"],
        "stats": stats,
        "creation": {"experience": draw(decimals(0, 8)), "cap": draw(decimals(1, 7))},
        "factions": {name: draw(modifiers) for name in draw(_some(FACTIONS))},
        "roles": {name: draw(role | st.just({})) for name in draw(_some(ROLES))},
        "check": {
            "dice": draw(any_dice),
            "ties": draw(st.sampled_from(["fail", "succeed"])),
            "partial": draw(st.sampled_from(["floor", "floor-inclusive"]) | decimals(0, 3)),
        },
        "repair": {"fractions": draw(ROUNDINGS)},
        "negotiation": {
            "stat": draw(stat),
            "dice": draw(any_dice),
            "fractions": draw(ROUNDINGS),
            "outside": draw(st.sampled_from(["clamp", "no-change"])),
            "second_roll": draw(st.sampled_from(["add", "compound", "best"])),
            "table": draw(_tables()),
        },
        "vote": {
            "stat": draw(stat),
            "dice": draw(any_dice),
            "count": draw(st.sampled_from(["sum", "highest"])),
        },
        "boarding": {"stat": draw(stat)},
        "mixes": {"even": {"difficulties": [{"from": 3, "to": 9}]}},
    }


def loaded(variant):
    return teladi_sim.load_rules().extended(variant)


def rulesets():
    return variants().map(loaded)


@st.composite
def characters(draw, variant):
    """The keywords `faction`, `role` and `xp` of a character that the variant allows."""
    left, xp = round(variant["creation"]["experience"] * 1000), {}
    for stat in draw(st.permutations(variant["stats"])):
        spent = min(round(draw(decimals(0, 6)) * 1000), left)
        xp[stat], left = spent / 1000, left - spent
    return {
        "faction": draw(st.sampled_from(list(variant["factions"]))),
        "role": draw(st.sampled_from(list(variant["roles"]))),
        "xp": xp,
    }
