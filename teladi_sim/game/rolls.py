"""Named rolls, as formulas read them: which dice are picked up, and what is noted of each fall."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from teladi_sim.dice import notation
from teladi_sim.dice.exact import exact
from teladi_sim.dice.hands import Reading, hand
from teladi_sim.dice.rolls import Array, Roll, dice_in
from teladi_sim.dice.tally import as_chances
from teladi_sim.dice.trials import sample
from teladi_sim.estimate.odds import STAND_IN_TRIALS, odds
from teladi_sim.estimate.sampling import DEFAULT_SEED, stream
from teladi_sim.formulas.formula import Formula, Lazy, Pool, Scope, formula
from teladi_sim.formulas.rational import Rational
from teladi_sim.inputs.errors import InputError, at, quoted

MAX_ROLLS_NAMED = 10
MAX_HANDFULS = 5_000  # listing them takes half a second

_MOST_FALLS = 1_000_000  # past this, listing every combination costs more than a sample does
_LISTING = 10  # the work of listing a fall, beside that of its dice
_EACH_ONCE = np.broadcast_to(1.0, STAND_IN_TRIALS)

Groups: TypeAlias = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class NamedRoll:
    """Dice notation, in which a count or a number of sides may be a formula."""

    name: str
    text: str
    holes: tuple[Formula, ...]

    @classmethod
    def of(cls, name: str, text: str) -> Self:
        return cls(name, text, tuple(map(formula, notation.holes(text))))


class Noted(NamedTuple):
    """Definite dice, and no more about their fall than the formulas can tell apart."""

    name: str
    text: str
    total: bool
    highest: bool
    lowest: bool
    groups: Groups
    """Sets of faces whose dice are counted."""

    @property
    def only_total(self) -> bool:
        return not (self.highest or self.lowest or self.groups)

    @property
    def roll(self) -> Roll:
        return hand(self.text).total if self.only_total else _reading(self).roll

    def pool(self, results: Array) -> Pool:
        """What formulas see when `roll` has these results."""
        empty = not hand(self.text).size
        if self.only_total:
            return Pool(Rational.of(results), None, None, (), empty)
        *values, counts = _reading(self).columns(results)
        total, highest, lowest = (None if v is None else Rational.of(v) for v in values)
        dice = [(Rational.of(faces[0]), n) for faces, n in zip(self.groups, counts, strict=True)]
        return Pool(total, highest, lowest, dice, empty)


@lru_cache(maxsize=1024)
def _reading(noted: Noted) -> Reading:
    return hand(noted.text).read(noted.total, noted.highest, noted.lowest, noted.groups)


Handful: TypeAlias = tuple[Noted, ...]
"""All that is rolled at once."""


class Falls(NamedTuple):
    """The ways in which a handful can fall."""

    results: tuple[Array, ...]
    """Of each roll, by fall."""
    weights: Array
    is_exact: bool = True


def pools(handful: Handful, results: Sequence[Array]) -> dict[str, Pool]:
    return {noted.name: noted.pool(some) for noted, some in zip(handful, results, strict=True)}


@lru_cache(maxsize=256)
def every_fall(handful: Handful) -> Falls:
    """Exact where that is within reach, and otherwise a sample from the default seed."""
    rolls = [noted.roll for noted in handful]
    tallies = [odds(roll) for roll in rolls]
    if len(rolls) > 1 and math.prod(tally.results.size for tally in tallies) > _MOST_FALLS:
        return Falls(tuple(map(_sampled, handful)), _EACH_ONCE, is_exact=False)
    grids = np.meshgrid(*(tally.results for tally in tallies), indexing="ij")
    # Whole counts keep sixths exact, but the product of several large ones would overflow.
    weights = [tally.weights if tally.total < 2**53 else tally.chances for tally in tallies]
    return Falls(
        tuple(grid.ravel() for grid in grids),
        math.prod(np.ix_(*weights), start=np.ones(())).ravel(),
        all(map(exact, rolls)),
    )


@lru_cache(maxsize=64)
def _sampled(noted: Noted) -> Array:
    """Handfuls that differ in one roll share the samples of the others."""
    return sample(noted.roll, STAND_IN_TRIALS, stream(DEFAULT_SEED, f"odds of {noted.name}"))


def some_falls(handful: Handful, most: int) -> Falls:
    """Every fall or, where they are too many, so many drawn from them."""
    falls = every_fall(handful)
    if falls.weights.size <= most:
        return falls
    drawn = stream(DEFAULT_SEED, "falls").choice(
        falls.weights.size, most, p=as_chances(falls.weights)
    )
    return Falls(tuple(results[drawn] for results in falls.results), np.ones(most), is_exact=False)


def work_to_count(others: Collection[Handful], like: Handful) -> int:
    """Roughly what `every_fall` takes on the others, where reading one fall is 1."""
    falls, dice = every_fall(like), [dice_in(noted.roll) for noted in like]
    if falls.is_exact:
        return len(others) * falls.weights.size * (sum(dice) + _LISTING)
    rolls = {noted for handful in others for noted in handful} - {*like}
    return len(rolls) * STAND_IN_TRIALS * (max(dice) + _LISTING)


def handfuls(
    rolls: Sequence[NamedRoll], formulas: Sequence[Formula], known: Scope, cases: int
) -> Iterator[tuple[Handful, Array]]:
    """What is rolled for these formulas to read, with the cases in which it is that.

    `known` has what is settled before the roll, in columns with a row for each case.
    """
    names = [roll.name for roll in rolls]
    counts = [count for one in formulas for count in one.counts(names)]
    holes = [size for roll in rolls for size in _sizes(roll, known)]
    for values, among in _alike(holes, np.arange(cases)):
        sizes = iter(values.tolist())
        texts = [_filled(roll, [next(sizes) for _ in roll.holes]) for roll in rolls]
        passes = [
            _faces_passing(name, text, counts, in_cases(known, among))
            for name, text in zip(names, texts, strict=True)
        ]
        for _, some in _alike(passes, np.arange(among.size)):
            noted = (
                Noted(
                    name,
                    text,
                    any(name in one.totals(names) for one in formulas),
                    any(name in one.highest for one in formulas),
                    any(name in one.lowest for one in formulas),
                    _groups(text, passing[min(some[0], len(passing) - 1)]),
                )
                for name, text, passing in zip(names, texts, passes, strict=True)
            )
            yield tuple(noted), among[some]


def in_cases(known: Scope, cases: Any) -> dict[str, Any]:
    """The scope for some of its cases. What is the same in all of them stays as it is."""
    return {
        name: value[cases] if getattr(value, "shape", ()) else value
        for name, value in known.items()
    }


def read_through(names: Collection[str], scope: Scope) -> set[str]:
    """These names, and those that the `let` names among them stand on."""
    read = set(names)
    for name, value in reversed(list(scope.items())):  # each stands only on those before it
        if name in read and isinstance(value, Lazy):
            read |= value.formula.names
    return read


def _sizes(roll: NamedRoll, known: Scope) -> list[Array]:
    with at(f"dice {quoted(roll.text)}"):
        return [hole.evaluate(known).floor() for hole in roll.holes]


def _filled(roll: NamedRoll, values: list[int]) -> str:
    if not values:
        return roll.text
    try:
        text = notation.filled(roll.text, [max(value, 0) for value in values])
        hand(text)
    except InputError as error:
        raise InputError(
            f"dice {quoted(roll.text)}: {error}. Bound the formula with max() or min()"
        ) from None
    return text


def _alike(columns: Sequence[Array], cases: Array) -> Iterator[tuple[Array, Array]]:
    """Each distinct row of the columns, with the cases that have it."""
    rows = [np.atleast_1d(column).reshape(len(np.atleast_1d(column)), -1) for column in columns]
    if all(len(column) == 1 for column in rows):
        yield np.concatenate([np.empty(0, int), *(column[0] for column in rows)]), cases
        return
    table = np.hstack([np.broadcast_to(column, (cases.size, column.shape[1])) for column in rows])
    order = np.lexsort(table.T[::-1]) if table.size else np.arange(cases.size)
    starts = np.flatnonzero(np.diff(table[order], axis=0).any(axis=1)) + 1
    if starts.size >= MAX_HANDFULS:
        raise InputError(
            f"it rolls {starts.size + 1:,} different handfuls of dice at these stats and "
            f"difficulties, over the limit of {MAX_HANDFULS:,}. Narrow its difficulties"
        )
    for alike in np.split(order, starts):
        yield table[alike[0]], cases[alike]


def _faces_passing(
    name: str, text: str, counts: Sequence[tuple[str, Formula]], known: Scope
) -> Array:
    """By case and face, a number that is equal where no `count` tells two faces apart.

    It is 0 for a face that is never counted. One row stands for all cases if they agree.
    """
    tests = list(dict.fromkeys(test for counted, test in counts if counted == name))
    if not tests or not hand(text).size:
        return np.zeros((1, 0), int)
    faces = hand(text).faces
    each_apart = np.arange(1, faces.size + 1)[None]
    sees_other_dice = any(
        test.highest or test.lowest or read_through(test.names - {name}, known) - known.keys()
        for test in tests
    )
    if sees_other_dice or len(tests) > 60:
        return each_apart
    try:
        passed = [test.holds({**known, name: faces}) for test in tests]
    except InputError:  # perhaps on a branch that is never taken, so leave it to the real roll
        return each_apart
    marks = sum(np.atleast_2d(holds).astype(np.int64) << bit for bit, holds in enumerate(passed))
    return np.broadcast_to(marks, (np.shape(marks)[0], faces.size))


def _groups(text: str, marks: Array) -> Groups:
    distinct = np.unique(marks[marks > 0]).tolist()
    return tuple(tuple(hand(text).faces[marks == mark].tolist()) for mark in distinct)
