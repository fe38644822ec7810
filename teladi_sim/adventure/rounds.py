"""Play in which one round comes again and again, and a state is a place on each of two tracks.

The engine lists every move from every state. Where the tracks move independently, each needs only
a small table of its own, and a round is a few products of arrays. A `Round` is described once, as
points that lead to one another, and is read backwards for best play and forwards for its endings.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np

from teladi_sim.adventure.index import distinct
from teladi_sim.dice.rolls import Array

END = 0
"""The point at which a round is over."""
CLOSED = -1
"""In place of a point: an option that is not there."""

_TIE = 1 - 1e-14
_TERMS_AT_ONCE = 1 << 18  # BLAS shares more among threads, which stall on a busy machine

Cells: TypeAlias = tuple[Array, Array, Array]
"""Points, places on the first track, and places on the second."""


class Round:
    """Described from its end: each method adds points ahead of `then`, and gives their numbers.

    The round begins at the point that was added last. It is not played where `is_over`, which has
    a row for each place on the first track, and a column for each on the second.
    """

    def __init__(self, is_over: Array) -> None:
        self.is_over = is_over
        self._stages: list[tuple[slice, _Stage]] = []
        self._points = END + 1

    def jump(self, places: Array, rows: Array, then: Array | int = END) -> Array:
        """The first track goes from each place to the one that a row of `places` has there."""
        rows, then = np.broadcast_arrays(rows, then)
        points, moves = then.copy(), (places != np.arange(places.shape[1])).any(axis=1)
        if (wanted := moves[rows] & (then != CLOSED)).any():
            rows, then = rows[wanted], then[wanted]
            some, alike = distinct([rows, then])
            points[wanted] = self._add(_Jump(then[some], places[rows[some]]))[alike]
        return points

    def slide(self, chances: Array, then: Array | int = END) -> Array:
        """The second track moves, with `chances` by point, place before and place after."""
        return self._add(_Slide(np.broadcast_to(then, len(chances)), chances))

    def draw(self, chances: Array, then: Array) -> Array:
        """By lot: each point has a row of `chances`, and a row of `then` unless all share one."""
        return self._add(_Draw(np.atleast_2d(then), chances[:, None]))

    def draw_by_place(self, chances: Array, then: Array) -> Array:
        """One point, with a row of `chances` for each place on the first track, or one for all."""
        return self._add(_Draw(then[None], chances[None]))

    def choose(self, options: Array) -> Array:
        """The best of the options along the last axis. Among equals, the one added first."""
        rows = _as_sets(options.reshape(-1, options.shape[-1]))
        points, counts = rows.max(axis=1), (rows != CLOSED).sum(axis=1)
        if (wanted := counts > 1).any():
            rows, counts = rows[wanted], counts[wanted]
            some, alike = distinct(list(rows.T))
            longest_first = np.argsort(-counts[some], kind="stable")
            added = self._add(_Choose(rows[some[longest_first]]))
            points[wanted] = added[longest_first.argsort()[alike]]
        return points.reshape(options.shape[:-1])

    def fill(self, first: Sequence[Array], second: Sequence[Array]) -> Array:
        """Ways to end the round, each with the chances that either track rises by 0, 1, 2..."""
        rises, slides = map(_stopped_at_the_end, (first, second), self.is_over.shape)
        amounts = np.flatnonzero(rises.any(axis=0))
        risen = self.draw(rises[:, amounts], self.jump(_sums(rises.shape[1]), amounts))
        steps = np.eye(slides.shape[1])[_sums(slides.shape[1])]
        return self.slide(product(slides, steps).swapaxes(0, 1), risen)

    def backwards(self, worths: Array) -> Iterator[Array]:
        """Each state's worth in best play with one round to go, then two, and so on for ever.

        `worths` are those of ending in each state, and none is below 0.
        """
        return (worths for worths, _ in self._swept(worths))

    def before(self, worths: Array, rounds: int = 1) -> Array:
        """The same, with so many rounds to go."""
        return next(islice(self.backwards(worths), rounds - 1, None)) if rounds else worths

    def best_play(self, worths: Array, rounds: int) -> "Play":
        settled = [
            [(own, stage.settled(table)) for own, stage in reversed(self._stages)]
            for _, table in islice(self._swept(worths), rounds)
        ]
        return Play(self.is_over, settled[::-1])

    def _swept(self, worths: Array) -> Iterator[tuple[Array, Array]]:
        """With the worths at every point, which the next sweep overwrites."""
        table = np.empty((self._points, *self.is_over.shape))
        while True:
            table[END] = worths
            for own, stage in self._stages:
                stage.back(table[: own.start], table[own])
            worths = np.where(self.is_over, worths, table[-1])
            yield worths, table

    def _add(self, stage: "_Stage") -> Array:
        own = slice(self._points, self._points + stage.points)
        self._stages.append((own, stage))
        self._points = own.stop
        return np.arange(own.start, own.stop)


@dataclass(frozen=True, eq=False)
class Play:
    """Rounds with every choice made, which start from the first place on each track."""

    is_over: Array
    rounds: Sequence[Sequence[tuple[slice, "_Stage"]]]
    """The stages of each with their points, in the order that they are played."""

    def chances(self) -> Array:
        """Of ending in each state."""
        return self._forwards(1, lambda weights, chances: weights[:, None] * chances)

    def counts(self, runs: int, rng: np.random.Generator) -> Array:
        """How many runs end in each state. Those in one state are shared out by one draw."""
        return self._forwards(
            runs, lambda runs, chances: rng.multinomial(runs.astype(int), chances)
        )

    def opening(self, number: int, first: int, second: int) -> int:
        """The point that is chosen in this state, where a round opens with a choice."""
        (_, stage), *_ = self.rounds[number]
        (point, _, _), _ = stage.onward(*np.array([[[0]], [[first]], [[second]]]))
        return point.item()

    def _forwards(self, weight: float, split: Callable[[Array, Array], Array]) -> Array:
        weights = np.zeros(self.is_over.shape)
        weights[0, 0] = weight
        for stages in self.rounds:
            if not (going := weights * ~self.is_over).any():
                break
            table = np.zeros((stages[0][0].stop, *weights.shape))
            table[END], table[-1] = weights - going, going
            for own, stage in stages:
                cells = table[own].nonzero()
                onward, chances = stage.onward(*(part[:, None] for part in cells))
                targets = np.ravel_multi_index(onward, table.shape)
                np.add.at(table.ravel(), targets.ravel(), split(table[own][cells], chances).ravel())
            weights = table[END]
        return weights


def played_out(
    runs: Array, rounds: Iterable[Callable[[Array], Array]], is_over: Callable[[Array], Array]
) -> Array:
    """Runs that are played one by one, as with real dice: each as it ends, the earliest first.

    A round is given the states of those that are still going, and gives their next.
    """
    ended = []
    for play in rounds:
        runs = play(runs)
        if (over := is_over(runs)).any():
            ended.append(runs.compress(over, axis=0))
            runs = runs.compress(~over, axis=0)
            if not len(runs):
                break
    return np.concatenate([*ended, runs])


def product(left: Array, right: Array, out: Array | None = None) -> Array:
    """`left @ right`, in blocks that are small enough to stay on one thread."""
    (rows, inner), columns = left.shape[-2:], right.shape[-1]
    if rows * inner * columns <= _TERMS_AT_ONCE:
        return np.matmul(left, right, out=out)
    if out is None:
        out = np.empty((*np.broadcast_shapes(left.shape[:-2], right.shape[:-2]), rows, columns))
    if rows > columns:
        product(right.swapaxes(-1, -2), left.swapaxes(-1, -2), out.swapaxes(-1, -2))
        return out
    width = max(_TERMS_AT_ONCE // (rows * inner), 1)
    for first in range(0, columns, width):
        block = np.s_[..., first : first + width]
        np.matmul(left, right[block], out=out[block])
    return out


@dataclass(eq=False)
class _Stage(ABC):
    """Several points of one kind."""

    then: Array

    @property
    def points(self) -> int:
        return len(self.then)

    @abstractmethod
    def back(self, later: Array, own: Array) -> None:
        """Fill in its `own` worths from those of `later` points. Both are by point and state."""

    @abstractmethod
    def onward(self, point: Array, first: Array, second: Array) -> tuple[Cells, Array]:
        """From a column of its own cells, a row of those that each leads to, and their chances."""

    def settled(self, worths: Array) -> "_Stage":
        """As it is played in a round with these worths."""
        return self


@dataclass(eq=False)
class _Jump(_Stage):
    places: Array

    def __post_init__(self) -> None:
        self._rows = self.then[:, None] * self.places.shape[1] + self.places

    def back(self, later: Array, own: Array) -> None:
        later.reshape(-1, later.shape[-1]).take(self._rows, axis=0, out=own, mode="clip")

    def onward(self, point: Array, first: Array, second: Array) -> tuple[Cells, Array]:
        return (self.then[point], self.places[point, first], second), np.ones(point.shape)


@dataclass(eq=False)
class _Slide(_Stage):
    chances: Array

    def __post_init__(self) -> None:
        self._transposed = np.ascontiguousarray(self.chances.transpose(0, 2, 1))

    def back(self, later: Array, own: Array) -> None:
        product(later.take(self.then, axis=0), self._transposed, out=own)

    def onward(self, point: Array, first: Array, second: Array) -> tuple[Cells, Array]:
        places = np.arange(self.chances.shape[-1])
        return (self.then[point], first, places), self.chances[point, second][:, 0]


@dataclass(eq=False)
class _Draw(_Stage):
    chances: Array
    """By point, place on the first track unless all are alike, and way."""

    @property
    def points(self) -> int:
        return len(self.chances)

    def back(self, later: Array, own: Array) -> None:
        after, (rows, ways) = later.take(self.then, axis=0), self.then.shape
        if self.chances.shape[1] > 1:
            product(self.chances[:, :, None], after.transpose(0, 2, 1, 3), out=own[:, :, None])
        else:
            chances = self.chances.reshape(rows, -1, ways)
            product(chances, after.reshape(rows, ways, -1), out=own.reshape(rows, -1, own[0].size))

    def onward(self, point: Array, first: Array, second: Array) -> tuple[Cells, Array]:
        then = self.then[point[:, 0] % len(self.then)]
        return (then, first, second), self.chances[point, first % self.chances.shape[1]][:, 0]


@dataclass(eq=False)
class _Choose(_Stage):
    """`then` has a row of options for each point, the longest rows first."""

    chosen: Array | None = None
    """By point and state, once it is settled."""

    def __post_init__(self) -> None:
        self._columns = [column[column != CLOSED] for column in self.then.T]

    def back(self, later: Array, own: Array) -> None:
        later.take(self._columns[0], axis=0, out=own, mode="clip")
        for options in self._columns[1:]:
            some = own[: len(options)]
            np.maximum(some, later.take(options, axis=0), out=some)

    def onward(self, point: Array, first: Array, second: Array) -> tuple[Cells, Array]:
        assert self.chosen is not None
        option = self.chosen[point, first, second]
        return (self.then[point, option], first, second), np.ones(point.shape)

    def settled(self, worths: Array) -> "_Choose":
        options = worths[np.where(self.then == CLOSED, self.then[:, :1], self.then)]
        return _Choose(self.then, (options >= options.max(axis=1, keepdims=True) * _TIE).argmax(1))


def _as_sets(rows: Array) -> Array:
    """Each row's distinct points in order, and then `CLOSED` up to the length of the longest."""
    ordered = np.sort(rows.astype(np.uint32), axis=1)  # so that `CLOSED` is the highest
    ordered.view(np.int32)[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = CLOSED
    points = np.sort(ordered, axis=1).view(np.int32)
    return points[:, : max((points != CLOSED).any(axis=0).sum(), 1)]


def _stopped_at_the_end(rises: Sequence[Array], length: int) -> Array:
    """Chances by way and amount, where an amount that is longer than the track just fills it."""
    amounts = (np.arange(len(chances)).clip(max=length - 1) for chances in rises)
    return np.array([np.bincount(*pair, length) for pair in zip(amounts, rises, strict=True)])


def _sums(length: int) -> Array:
    """The place on a track that each amount leads to from each place."""
    return np.add.outer(np.arange(length), np.arange(length)).clip(max=length - 1)
