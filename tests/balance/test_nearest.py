"""The one routine behind every `tune`."""

import numpy as np

from teladi_sim.balance.nearest import nearest, runs


def test_chances_as_far_above_as_below_tie_whatever_their_last_digits():
    sixths = np.arange(7) / 6
    assert nearest(sixths, 0.25).tolist() == [1, 2]
    assert nearest(sixths, 0.25, drawbacks=-sixths).tolist() == [2, 1]
    assert nearest(sixths, 0.26, drawbacks=sixths).tolist() == [2]


def test_a_run_ends_where_any_outcomes_chance_moves():
    odds = np.array([[0.3, 0.0], [0.1 + 0.2, 0.0], [0.3, 0.5], [0.0, 0.5], [0.0, 0.5]])
    assert np.transpose(runs(odds)).tolist() == [[0, 1], [2, 2], [3, 4]]
