"""Telling states apart, against Python's own sets and dicts."""

import numpy as np
import pytest

from teladi_sim.adventure.index import Index, distinct, merged
from teladi_sim.adventure.rounding import rounded
from teladi_sim.adventure.states import CREDITS, PAID, Column, States

HULL = Column("resource", "hull")


def batch(rng, scale, stride, shift=0):
    """Rows that often repeat, whatever the size of their values."""
    levels = np.random.default_rng(0).integers(-scale, scale, 6) * stride + 7
    columns = {column: rng.choice(levels, 300) for column in (CREDITS, PAID)}
    return States(columns | {HULL: rng.integers(shift, shift + 3, 300).astype(np.int32)})


def rows_of(states):
    return list(zip(*(states[column].tolist() for column in (CREDITS, PAID, HULL)), strict=True))


SIZES = pytest.mark.parametrize(
    ("scale", "stride"),
    [(4, 1), (20, 1000), (10**4, 1), (10**15, 1)],
    ids=["dense", "in thousands", "sparse", "too wide to pack"],
)


@SIZES
def test_rows_are_of_one_kind_just_if_they_are_equal(scale, stride):
    states = batch(np.random.default_rng(1), scale, stride)
    kinds, places = distinct(list(states.columns.values()))
    assert len(kinds) == len(set(rows_of(states)))
    assert rows_of(states.take(kinds[places])) == rows_of(states)


def test_a_common_factor_that_only_a_sample_has_is_not_trusted():
    values = np.arange(1000) * 500
    values[501] = values[500] + 1
    assert len(distinct([values])[0]) == 1000


def test_rows_with_the_same_hash_are_not_merged():
    columns = {CREDITS: np.array([1, 0, 1, 0]), PAID: np.array([0, 0x5851F42D4C957F2D, 0, 1])}
    states = merged(States(columns, np.array([1, 2, 4, 8])))
    assert states.weights[states[CREDITS] == 1].sum() == 5
    assert sorted(states.weights[states[CREDITS] == 0]) == [2, 8]


@SIZES
def test_an_index_finds_what_it_was_given_as_its_ranges_grow(scale, stride):
    rng, index, expected = np.random.default_rng(2), Index(), {}
    for shift in (0, 1, -2, 0, 30, 29, -1):
        states = batch(rng, scale, stride, shift)
        states = states.take(distinct(list(states.columns.values()))[0])
        if (found := index.find(states)) is None:
            found = np.zeros(len(states))
        assert found.tolist() == [expected.get(row, 0) for row in rows_of(states)]
        fresh = states.take((found == 0).nonzero()[0])
        numbers = range(len(expected) + 1, len(expected) + len(fresh) + 1)
        if numbers:
            index.add(fresh, numbers)
        expected |= dict(zip(rows_of(fresh), numbers, strict=True))


def test_rounding_keeps_every_mean_and_spares_resources_while_it_can():
    rng = np.random.default_rng(3)
    states = States({CREDITS: rng.integers(0, 10**6, 5000), HULL: rng.integers(-9, 40, 5000)})
    for most, spared in ((1000, True), (200, False)):
        corners, chances = rounded(states, most)
        for column in (CREDITS, HULL):
            values = corners[column].reshape(chances.shape)
            assert (values * chances).sum(axis=0) == pytest.approx(states[column])
        assert (values == states[HULL]).all() == spared
        assert len(distinct(list(corners.columns.values()))[0]) < 2 * most
