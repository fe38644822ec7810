import math

import numpy as np
import pandas as pd
import pytest

import teladi_sim
from teladi_sim.dice import piles
from teladi_sim.dice.notation import parse
from teladi_sim.dice.tally import Tally
from teladi_sim.estimate.intervals import (
    FALSE_ALARM_RATE,
    chance_columns,
    disagreements,
    luck,
    luck_between,
    percentile_interval,
    wilson,
)
from teladi_sim.estimate.odds import odds, stand_in_luck
from tests import oracle
from tests.estimates import agrees


def binomial(trials, p):
    return np.array(
        [math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(trials + 1)]
    )


def test_the_ends_of_the_interval_are_where_the_score_test_turns():
    for end in wilson(81, 263):
        deviations = abs(81 / 263 - end) / math.sqrt(end * (1 - end) / 263)
        assert math.erf(deviations / math.sqrt(2)) == pytest.approx(0.95)


@pytest.mark.parametrize("p", [0.01, 1 / 6, 0.5, 0.97])
def test_the_interval_holds_the_truth_about_95_times_in_100(p):
    low, high = wilson(np.arange(1001), 1000)
    assert binomial(1000, p)[(low <= p) & (p <= high)].sum() == pytest.approx(0.95, abs=0.015)


def test_intervals_have_a_width_at_the_certain_and_the_impossible():
    success, partial, _ = teladi_sim.check("morale", 2, value=5, trials=1000).to_dict("records")
    assert (success["simulated"], success["high"], partial["simulated"], partial["low"]) == (
        1,
        1,
        0,
        0,
    )
    assert 1 - success["low"] == pytest.approx(partial["high"])
    assert (1 - partial["high"]) ** 1000 < 0.05 < (1 - partial["high"] / 2) ** 1000


@pytest.mark.parametrize("p", [1e-5, 0.01, 0.5, 0.999])
def test_false_alarms_are_as_rare_as_promised(p):
    alarms = disagreements(np.full(501, p), np.arange(501) / 500, 500)
    assert 0 < 501 * binomial(500, p)[alarms].sum() < FALSE_ALARM_RATE


def test_one_impossible_result_is_a_disagreement():
    found = disagreements(np.array([0, 1, 0, 1]), np.array([1e-9, 1 - 1e-9, 0, 1]), 10**9)
    assert found.tolist() == [True, True, False, False]


def test_a_likely_result_that_never_comes_up_is_a_disagreement():
    assert disagreements(np.array([0.5, 0.5]), np.array([0.0, 1.0]), 100).all()


def test_more_comparisons_need_a_larger_gap():
    assert disagreements(np.array([0.5]), np.array([0.503]), 10**6).all()
    assert not disagreements(np.full(10_000, 0.5), np.full(10_000, 0.503), 10**6).any()


def test_negative_control_a_loaded_die_is_caught(monkeypatch):
    assert agrees(teladi_sim.check("morale", 8.5, value=3))
    loaded = Tally(np.arange(1, 7), np.array([100.0, 100, 100, 100, 100, 101]))
    monkeypatch.setattr(piles, "_listed", lambda _: loaded)
    assert not agrees(teladi_sim.check("morale", 8.5, value=3))


def test_negative_control_a_tie_that_succeeds_is_caught():
    """Both columns share the rule, so only the oracle can see a `>=` where `>` belongs."""
    expected = oracle.check({"ties": "fail", "partial": "floor"}, oracle.D6, 3, 7)["success"]

    def agrees_with_oracle(changes):
        rules = teladi_sim.load_rules(None, changes)
        success = teladi_sim.check("morale", 7, value=3, trials=10_000, rules=rules).iloc[[0]]
        return agrees(success.assign(exact=float(expected)))

    assert agrees_with_oracle({})
    assert not agrees_with_oracle({"check.ties": "succeed"})


def test_odds_out_of_exact_reach_are_simulated_within_their_noise():
    roll = parse("3d10000kh2")
    noise = stand_in_luck(1) / 2**0.5  # of one estimate, not of the gap between two
    assert odds(parse("3d6")).total == 6**3
    assert 0 < noise < 0.01
    # Three even draws from 0 to 1 average a quarter, a half and three quarters, in order.
    assert odds(roll).mean / 20_000 == pytest.approx((0.5 + 0.75) / 2, abs=noise)


@pytest.mark.parametrize("rows", [2, 35])
def test_equal_chances_are_called_different_at_most_one_time_in_twenty(rows):
    tables, trials = 4000, 10_000
    hits = np.random.default_rng(1).binomial(trials, 0.5, (tables, rows))
    threshold = luck_between(pd.DataFrame(chance_columns(None, hits[0], trials)))
    false_alarms = np.mean(np.ptp(hits, axis=1) / trials > threshold)
    assert 0.02 < false_alarms < 0.05 + 3 * (0.05 / tables) ** 0.5


def test_luck_matches_the_normal_table_and_spares_exact_figures():
    assert [luck(1), luck(2, 5)] == pytest.approx([1.960, 2 * 2.576], abs=1e-3)
    assert luck_between(pd.DataFrame(chance_columns(np.array([0.5, 0.4]), None, 0))) == 0


@pytest.mark.parametrize("share", [0.05, 0.25, 0.5, 0.95])
def test_a_percentile_interval_holds_the_true_one_at_any_number_of_runs(share):
    """With the ranks as values: the true one lies above a binomial number of the runs."""
    for runs in [*range(1, 130), 500]:
        sample = Tally.of(np.arange(1, runs + 1))
        _, (low,), (high,) = percentile_interval(sample, np.array([share]))
        below = (k for k in range(runs + 1) if low <= k < high)
        coverage = sum(math.comb(runs, k) * share**k * (1 - share) ** (runs - k) for k in below)
        assert coverage >= 0.95
    assert coverage < 0.98


def test_a_percentile_interval_has_no_width_only_where_the_value_is_certain():
    def ends(runs, **options):
        sample = Tally(np.array([123_400]), np.array([float(runs)]))
        return [end.item() for end in percentile_interval(sample, np.array([0.05]), **options)[1:]]

    assert ends(10) == [-math.inf, 123_400]
    assert ends(1000, digits=4) == [123_350, 123_450]
    assert ends(1000) == [123_400, 123_400]
