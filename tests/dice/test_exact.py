from fractions import Fraction

import icepool
import numpy as np
import pytest
from hypothesis import given

import teladi_sim
from teladi_sim.dice.exact import exact
from teladi_sim.dice.notation import parse
from teladi_sim.dice.rolls import Apply, Die
from tests import oracle, strategies
from tests.estimates import approx, exact_chances


def chances(notation):
    return exact_chances(teladi_sim.roll(notation, trials=0))


@given(strategies.dice())
def test_any_expression_matches_brute_force(dice):
    assert chances(dice.notation) == approx(dice.chances)


def test_published_counts_for_4d6_keep_3():
    counts = [1, 4, 10, 21, 38, 62, 91, 122, 148, 167, 172, 160, 131, 94, 54, 21]
    assert chances("4d6kh3") == {total: n / 1296 for total, n in enumerate(counts, start=3)}


def test_published_bands_of_powered_by_the_apocalypse():
    move = Apply(lambda total: np.digitize(total, [7, 10]), (parse("2d6+2"),))
    assert exact(move).weights.tolist() == [6, 15, 15]


@pytest.mark.parametrize(
    ("notation", "peer"),
    [
        ("30d20kh12", lambda: icepool.d20.highest(30, 12)),
        ("40d6dl2", lambda: icepool.d6.highest(40, 38)),
        (
            "{1d4, 1d6, 1d8, 1d10, 1d10}dh1dl2",
            lambda: icepool.standard_pool([4, 6, 8, 10, 10])[2:4].sum(),
        ),
    ],
)
def test_large_pools_match_icepool(notation, peer):
    assert chances(notation) == approx(
        {n: Fraction(w, peer().denominator()) for n, w in peer().items()}
    )


def test_a_sum_too_long_to_convolve_at_once():
    assert exact(parse("2d5000")).weights.tolist() == [*range(1, 5001), *range(4999, 0, -1)]


def test_percentile_die():
    assert chances("d%") == dict.fromkeys(range(1, 101), 0.01)


def test_means_are_not_rounded_die_by_die():
    assert exact(parse("3d6")).mean == 10.5


def test_a_total_is_not_clamped_before_its_modifiers():
    assert chances("1d4-6+3") == dict.fromkeys(range(-2, 2), 0.25)


@pytest.mark.parametrize(
    ("notation", "faces", "pool"),
    [
        ("2d6!", range(1, 7), (2,)),  # each die explodes, not the sum
        ("1dF!", range(-1, 2), (1,)),
        ("3d4!!kh2", range(1, 5), (3, 2)),
        ("2d4!!kl1", range(1, 5), (2, 1, False)),
    ],
)
def test_explosions_match_brute_force(notation, faces, pool):
    expected = oracle.pool(oracle.exploding(faces, rerolls=5), *pool)
    uncut = {total: p for total, p in expected.items() if total < 4 * max(faces)}
    found = chances(notation)
    assert {total: found[total] for total in uncut} == approx(uncut)


@pytest.mark.parametrize("sides", [2, 6, 100])
def test_even_the_largest_pool_of_explosions_loses_under_a_trillionth(sides):
    die = exact(parse(f"1d{sides}!"))
    assert 1000 * Fraction(1, sides) ** (int(die.results[-1]) // sides) < 1e-12
    assert die.mean == pytest.approx((sides + 1) / 2 * sides / (sides - 1), rel=1e-12)


def test_a_thousand_dice_do_not_overflow():
    total = exact(parse("1000d6"))
    assert total.mean == pytest.approx(3500)
    assert (total.results - 3500) ** 2 @ total.chances == pytest.approx(1000 * 35 / 12)


def test_a_pool_with_more_ways_than_a_float_holds():
    no_six, one_six = (5 / 6) ** 500, 500 / 6 * (5 / 6) ** 499
    short = sum(p for total, p in chances("500d6kh2").items() if total < 12)
    assert short == pytest.approx(no_six + one_six, rel=1e-9, abs=0)


def test_sums_of_results_that_lie_far_apart():
    spread = Apply(lambda die: die * 10**12, (Die(1, 2),))
    assert exact(Apply(np.add, (spread, spread))).weights.tolist() == [1, 2, 1]


@pytest.mark.parametrize("notation", ["100d100kh50", "1000d6xkh500", "3d10000!", "1d9999*1d9999"])
def test_out_of_reach_is_simulated_with_exact_left_null(notation):
    result = teladi_sim.roll(notation, trials=200)
    assert result["exact"].isna().all()
    assert result["simulated"].sum() == pytest.approx(1)
    with pytest.raises(teladi_sim.InputError, match="exact answer is out of reach"):
        teladi_sim.roll(notation, trials=0)
