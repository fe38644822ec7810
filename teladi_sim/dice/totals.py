"""From a plain tree to its `Roll`: its dice, the arithmetic around them, and the limits on it all.

Arithmetic is exact. A total is rolled as a whole number, over a denominator that is known ahead.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

import numpy as np

from teladi_sim.dice.codes import DieCode, Layout, OnTotals
from teladi_sim.dice.exact import exact
from teladi_sim.dice.pools import Among, Kinds, Pool, With, kept_ranks, odds_of
from teladi_sim.dice.rolls import (
    Apply,
    Array,
    Die,
    Listed,
    OneDie,
    Roll,
    Rule,
    Then,
    Worth,
    combined,
    constant,
)
from teladi_sim.dice.syntax import (
    COMPOUNDS,
    COUNTS,
    EXPLOSIONS,
    KEEPS,
    LIMITS,
    ROLLING_AGAIN,
    Group,
    Hole,
    Made,
    Modifier,
    Node,
    Operation,
    Term,
    sum_of,
)
from teladi_sim.inputs.errors import InputError, quoted

MAX_DICE = 1_000
MAX_SIDES = 10_000
MAX_SIZES = 200  # the different pools that a rolled count or number of sides may come to
MAX_CONSTANT = 1_000_000
MAX_MODIFIERS = 8
TOTAL = Layout()

_MAX_WHOLE = 2**53  # a float holds every whole number up to here
_NEVER = 1e-20  # the chance of a run of explosions too long to leave room for


@dataclass(frozen=True)
class Total:
    """A part of a text. Its total is its roll's, divided by `over`."""

    roll: Roll
    reach: int  # a bound on the size of the total, before it is divided
    over: int = 1
    dice: int = 0  # how many are rolled, explosions aside
    kept: int = 0  # a bound on how many are left at the end
    singles: tuple[Roll, ...] = ()  # each kind of die that may be left

    def __post_init__(self) -> None:
        if self.dice > MAX_DICE:
            raise InputError(f"over the limit of {MAX_DICE:,} dice")
        if max(self.reach, self.over) > _MAX_WHOLE:
            raise InputError("its results are too large, or too finely divided, to be exact")


@lru_cache(maxsize=1024)
def total_of(node: Node, layout: Layout = TOTAL) -> Total:
    """The roll of a plain tree, whose results are codes in this layout."""
    match node:
        case Fraction():
            if node > MAX_CONSTANT:
                raise InputError(f"a constant is at most {MAX_CONSTANT:,}")
            code = node.numerator * layout.unit * layout.total
            return Total(constant(code), node.numerator, node.denominator)
        case Hole(text):
            raise InputError(
                f"cannot read {quoted(text)}: only a game's own rolls may have a formula in them"
            )
        case Term():
            return _term(node, layout)
        case Group(rolls, modifiers):
            if not modifiers:
                return total_of(sum_of(rolls), layout)
            if any(modifier.word in ROLLING_AGAIN for modifier in modifiers):
                raise InputError("rolls in braces can be kept, dropped or counted, not rerolled")
            parts = [_whole(roll) for roll in rolls]
            kinds = tuple(Counter(_as_one_die(part.roll) for part in parts).items())
            total = _of_dice(kinds, max(part.reach for part in parts), modifiers, layout)
            return replace(total, dice=sum(part.dice for part in parts))
        case Operation("+" | "-"):
            return _level([total_of(part, layout) for part in _summands(node)], np.add, layout)
        case Operation(name, operands):
            return _operation(name, operands, layout)


def _whole(node: Node) -> Total:
    if (total := total_of(node)).over > 1:
        raise InputError("a roll in braces must come to a whole number. Round it with floor()")
    return total


def _as_one_die(roll: Roll) -> Roll:
    return roll if isinstance(roll, Die | OneDie) else OneDie(np.positive, (roll,))


def _summands(node: Node) -> list[Node]:
    summands = []
    while isinstance(node, Operation) and node.name in ("+", "-"):
        last = node.operands[1]
        summands.append(last if node.name == "+" else Operation("negative", (last,)))
        node = node.operands[0]
    return [node, *reversed(summands)]


def _singles(parts: list[Total]) -> tuple[Roll, ...]:
    return tuple(dict.fromkeys(die for part in parts for die in part.singles))


def _made_of(parts: list[Total], roll: Roll, reach: int, over: int) -> Total:
    dice, kept = sum(part.dice for part in parts), sum(part.kept for part in parts)
    return Total(roll, reach, over, dice, kept, _singles(parts))


def _lifted(rule: Callable[..., Array], layout: Layout) -> Callable[..., Array]:
    if rule is np.add or not layout.total:
        return layout.join
    return rule if layout.unit == 1 else OnTotals(layout, rule)


def _mapped(roll: Roll, rule: Rule, layout: Layout) -> Roll:
    return Apply(_lifted(rule, layout), (roll,)) if layout.total else roll


def _level(parts: list[Total], rule: np.ufunc, layout: Layout) -> Total:
    """Bring the parts to one denominator, and fold them with a rule that keeps it."""
    over = math.lcm(*(part.over for part in parts))
    rolls = [
        part.roll
        if part.over == over
        else _mapped(part.roll, With(np.multiply, over // part.over), layout)
        for part in parts
    ]
    reach = sum(part.reach * over // part.over for part in parts)
    lifted = _lifted(rule, layout)
    roll = Apply(lifted, tuple(rolls)) if rule is np.fmod else combined(lifted, rolls)
    return _made_of(parts, roll, reach, over)


@dataclass(frozen=True)
class _Rounded:
    name: str
    over: int

    def __call__(self, totals: Array) -> Array:
        nudge = {"floor": 0, "round": self.over // 2, "ceil": self.over - 1}[self.name]
        return (totals + nudge) // self.over


@dataclass(frozen=True)
class _Divided:
    """Division, scaled up by a multiple of every divisor so that it comes out whole."""

    multiple: int

    def __call__(self, totals: Array, divisors: Array) -> Array:
        # A divisor of 0 is refused before, unless it is rarer than the odds are followed.
        return totals * (self.multiple // np.where(divisors, divisors, 1))


def _operation(name: str, operands: tuple[Node, ...], layout: Layout) -> Total:
    parts = [total_of(operand, layout) for operand in operands]
    first, last = parts[0], parts[-1]
    if name in ("/", "%") and 0 in (divisors := _results(total_of(operands[1]))):
        raise InputError("it could divide by zero")
    match name:
        case "negative" | "abs":
            rule = np.negative if name == "negative" else np.absolute
            return replace(first, roll=_mapped(first.roll, rule, layout))
        case "min" | "max" | "%":
            return _level(parts, {"min": np.minimum, "max": np.maximum, "%": np.fmod}[name], layout)
        case "*":
            roll: Roll = Apply(_lifted(np.multiply, layout), (first.roll, last.roll))
            return _made_of(parts, roll, first.reach * last.reach, first.over * last.over)
        case "/":
            multiple = math.lcm(*divisors)
            scale = multiple * last.over
            roll = Apply(_lifted(_Divided(scale), layout), (first.roll, last.roll))
            reach = max(first.reach, 1) * scale // min(map(abs, divisors))
            return _made_of(parts, roll, max(reach, scale), first.over * multiple)
    roll = _mapped(first.roll, _Rounded(name, first.over), layout)
    return replace(first, roll=roll, reach=first.reach // first.over + 1, over=1)


def _results(total: Total) -> list[int]:
    if (odds := exact(total.roll)) is None or odds.results.size > MAX_SIDES:
        raise InputError("a divisor, a count or a number of sides has too many possible values")
    return odds.results.tolist()


@dataclass(frozen=True)
class _Resized:
    """A term, once its count or its number of sides has been rolled."""

    term: Term
    part: str
    layout: Layout

    def total(self, size: int) -> Total:
        sized = Fraction(max(size, 0))
        term = self.term
        term = replace(term, count=sized) if self.part == "count" else replace(term, die=sized)
        return total_of(term, self.layout)

    def __call__(self, size: int) -> Roll:
        return self.total(size).roll


def _term(term: Term, layout: Layout) -> Total:
    sizes = {
        part: total_of(Operation("floor", (node,)))
        for part, node in (("count", term.count), ("die", term.die))
        if isinstance(node, Term | Group | Operation | Hole)
    }
    if math.prod(len(_results(size)) for size in sizes.values()) > MAX_SIZES:
        raise InputError(f"a rolled count and rolled sides have at most {MAX_SIZES} values")
    for part, size in sizes.items():
        return _resized(size, _Resized(term, part, layout))
    assert isinstance(term.count, Fraction)
    if term.count.denominator > 1 or term.count > MAX_DICE:
        raise InputError(f"roll from 1 to {MAX_DICE:,} dice, not {_typed(term.count)}")
    die = _die(term)
    total = _of_dice(((die.roll, int(term.count)),), die.reach, term.modifiers, layout)
    return replace(total, dice=int(term.count) * die.dice)


def _typed(number: Fraction) -> str:
    return f"{int(number):,}" if number.denominator == 1 else f"{float(number):,}"


def _resized(size: Total, after: _Resized) -> Total:
    totals = [after.total(each) for each in _results(size)]
    if len(totals) == 1:
        return totals[0]
    dice, kept = max(total.dice for total in totals), max(total.kept for total in totals)
    reach = max(total.reach for total in totals)
    return Total(Then(size.roll, after), reach, 1, size.dice + dice, kept, _singles(totals))


def _die(term: Term) -> Total:
    die = term.die
    if isinstance(die, Made):
        made = _whole(die.roll)
        return replace(made, roll=_as_one_die(made.roll))
    if isinstance(die, Fraction):
        if die.denominator > 1 or not 1 <= die <= MAX_SIDES:
            raise InputError(f"a die has from 1 to {MAX_SIDES:,} sides, not {_typed(die)}")
        die = range(1, int(die) + 1)
    assert isinstance(die, range | tuple)
    reach = max(-die.start, die.stop - 1) if isinstance(die, range) else max(map(abs, die))
    if reach > MAX_CONSTANT:
        raise InputError(f"a face is at most {MAX_CONSTANT:,}")
    if not 1 <= len(die) <= MAX_SIDES:
        raise InputError(f"a die has from 1 to {MAX_SIDES:,} sides, not {len(die):,}")
    return Total(Die(die[0], die[-1]) if isinstance(die, range) else Listed(die), reach, dice=1)


@dataclass(frozen=True)
class _Successes:
    success: Among
    failure: Among

    def __call__(self, faces: Array) -> Array:
        return self.success(faces).astype(faces.dtype) - self.failure(faces)

    def overlap(self, faces: Array) -> bool:
        return bool((self.success(faces) & self.failure(faces)).any())


def _of_dice(dice: Kinds, reach: int, modifiers: tuple[Modifier, ...], layout: Layout) -> Total:
    """The total of some dice, no face of which is larger than `reach`."""
    _require_an_order(modifiers)
    tests = {each.word: each.tests for each in modifiers if each.word in COUNTS}
    pool = Pool(dice, modifiers[: len(modifiers) - len(tests)])
    points: Rule = np.positive
    if tests:
        points = _Successes(Among(tests["count"]), Among(tests.get("f", ())))
        if "f" in tests and any(points.overlap(odds_of(die).results) for die in pool.singles()):
            raise InputError("a face cannot be both a success and a failure")
    worth = Worth(score=points if layout == TOTAL else DieCode(layout, points), join=layout.join)
    roll, kept = pool.roll(worth), sum(count for _, count in dice)
    for modifier in pool.modifiers:
        if modifier.word in KEEPS:
            kept = len(kept_ranks(range(kept), modifier))
        elif modifier.word in LIMITS:
            reach = max(reach, modifier.number)
        elif modifier.word in EXPLOSIONS:
            kept, reach = kept * _longest_run(pool, modifier), reach + 1
        elif modifier.word in COMPOUNDS:
            reach *= _longest_run(pool, modifier)
    singles = tuple(pool.singles()) if kept else ()
    return Total(roll, kept * (1 if tests else reach), kept=kept, singles=singles)


def _longest_run(pool: Pool, explosion: Modifier) -> int:
    """How many rolls one die may come to."""
    odds = odds_of(pool.fresh)
    explodes = pool.faces_of(explosion)(odds.results)
    if explosion.word.endswith("o") or not explodes.any():
        return 2
    return 2 + math.ceil(math.log(_NEVER, odds.chances[explodes].sum()))


def _require_an_order(modifiers: tuple[Modifier, ...]) -> None:
    words = [modifier.word for modifier in modifiers]
    if len(words) > MAX_MODIFIERS:
        raise InputError(f"dice take at most {MAX_MODIFIERS} modifiers")
    if any(abs(test.number) > MAX_CONSTANT for each in modifiers for test in each.tests):
        raise InputError(f"a constant is at most {MAX_CONSTANT:,}")
    counts = [word for word in words if word in COUNTS]
    if sorted(counts) not in ([], ["count"], ["count", "f"]):
        raise InputError("count successes once, and then perhaps failures, as in 5d10>=8f=1")
    if counts and words[-len(counts) :] != counts:
        raise InputError("counting comes last, as in 5d10x count>=8")
    if sum(word in EXPLOSIONS + COMPOUNDS for word in words) > 1:
        raise InputError("dice explode in one way. For several faces, write 1d6x{5,6}")
    keeps = [place for place, word in enumerate(words) if word in KEEPS]
    if keeps and keeps[-1] - keeps[0] >= len(keeps):
        raise InputError("put what is kept and what is dropped side by side, as in 5d6dl1dh1")
