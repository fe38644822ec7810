"""Rounds on two tracks, against the same play worked out one state at a time."""

from functools import cache

import numpy as np
import pytest

from teladi_sim.adventure.rounds import CLOSED, Round, played_out, product

SHAPE, ROUNDS = (4, 3), 3


class Tangle:
    """A seeded round with every kind of point, each of which is also kept as plain lists."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.is_over, self.worths = rng.random(SHAPE) < 0.2, rng.random(SHAPE)
        self.is_over[0, 0] = False
        self.round, self.options = Round(self.is_over), {}
        places, slides = rng.integers(4, size=(3, 4)), self.chances(3, 3, 3)
        jumps = self.round.jump(places, np.arange(3))
        self.note(jumps, lambda n, a, b: [[(1, 0, places[n, a], b)]])
        slid = self.round.slide(slides, jumps)
        self.note(slid, lambda n, a, b: [[(slides[n, b, c], jumps[n], a, c) for c in range(3)]])
        odds, ways = self.chances(4, 2), rng.choice(slid, (4, 2))
        drawn = self.round.draw(odds, ways)
        self.note(drawn, lambda n, a, b: [[(odds[n, k], ways[n, k], a, b) for k in range(2)]])
        menus = np.column_stack([rng.choice(drawn, 6), rng.choice([*slid, CLOSED, CLOSED], (6, 3))])
        chosen = self.round.choose(menus)
        self.note(chosen, lambda n, a, b: [[(1, k, a, b)] for k in menus[n] if k != CLOSED])
        weights = self.chances(4, 6)
        (self.start,) = self.round.draw_by_place(weights, chosen)
        self.note(
            [self.start], lambda _, a, b: [[(weights[a, k], chosen[k], a, b) for k in range(6)]]
        )

    def chances(self, *shape):
        return self.rng.dirichlet(np.ones(shape[-1]), shape[:-1])

    def note(self, points, options):
        for n, point in enumerate(points):
            self.options.setdefault(point, (n, options))

    def brute_force(self):
        @cache
        def worth(left, point, a, b):
            if point == 0:
                is_last = not left or self.is_over[a, b]
                return self.worths[a, b] if is_last else worth(left - 1, self.start, a, b)
            n, options = self.options[point]
            return max(sum(p * worth(left, *to) for p, *to in ways) for ways in options(n, a, b))

        return np.array([[worth(ROUNDS, 0, a, b) for b in range(3)] for a in range(4)])


@pytest.mark.parametrize("seed", range(8))
def test_best_play_is_worth_the_same_backwards_forwards_and_by_brute_force(seed):
    tangle = Tangle(seed)
    expected, play = tangle.brute_force(), tangle.round.best_play(tangle.worths, ROUNDS)
    assert tangle.round.before(tangle.worths, ROUNDS) == pytest.approx(expected)
    assert (play.chances() * tangle.worths).sum() == pytest.approx(expected[0, 0])
    counts = play.counts(10**8, np.random.default_rng(seed))
    assert counts.sum() == 10**8
    assert (counts * tangle.worths).sum() / 10**8 == pytest.approx(expected[0, 0], abs=3e-4)


def test_a_track_fills_no_further_than_its_end():
    fight = Round(np.zeros((3, 2), bool))
    fight.fill([np.array([0.5, 0, 0, 0, 0.5])], [np.array([0.75, 0.25])])
    chances = fight.best_play(np.ones((3, 2)), 2).chances()
    assert chances == pytest.approx(np.outer([1 / 4, 0, 3 / 4], [9 / 16, 7 / 16]))


def test_a_run_that_is_over_is_played_no_further():
    doubled = played_out(np.array([1, 3, 9]), [lambda runs: 2 * runs] * 3, lambda runs: runs > 10)
    assert doubled.tolist() == [18, 12, 8]


@pytest.mark.parametrize("shapes", [((2, 70, 80), (80, 901)), ((901, 80), (3, 80, 70))])
def test_a_product_in_blocks_is_the_whole_product(shapes):
    left, right = map(np.random.default_rng(0).random, shapes)
    assert np.allclose(product(left, right), np.einsum("...ij,...jk->...ik", left, right))
