import numpy as np
import pytest

from teladi_sim.dice.tally import Tally


def as_dict(tally):
    return dict(zip(tally.results.tolist(), tally.weights.tolist(), strict=True))


@pytest.mark.parametrize("unit", [1, 10**12, 0.5])
def test_equal_results_merge_however_far_apart_they_lie(unit):
    results = np.array([3, -1, 3, 0]) * unit
    assert as_dict(Tally.of(results)) == {-unit: 1, 0: 1, 3 * unit: 2}
    assert as_dict(Tally.of(results, np.array([1, 2, 4, 0]))) == {-unit: 2, 3 * unit: 5}


def test_results_far_to_both_sides_of_zero():
    assert as_dict(Tally.of(np.array([-(10**15), 10**15]))) == {-(10**15): 1, 10**15: 1}


def test_narrow_results_do_not_wrap_round():
    assert as_dict(Tally.of(np.array([-30_000, 30_000], np.int16))) == {-30_000: 1, 30_000: 1}


def test_tallies_add_up():
    first, second = Tally.of(np.array([1, 2])), Tally.of(np.array([2, 5]))
    assert as_dict(first + first) == {1: 2, 2: 2}
    assert as_dict(first + second) == {1: 1, 2: 2, 5: 1}


def test_look_ups_between_and_beyond_the_results():
    tally, wanted = Tally.of(np.array([2, 4, 4])), np.arange(1, 6)
    assert tally.weights_of(wanted).tolist() == [0, 1, 0, 2, 0]
    assert tally.weights_from(wanted).tolist() == [3, 3, 2, 2, 0]
