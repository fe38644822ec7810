import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from teladi_sim import InputError
from teladi_sim.dice.exact import exact
from teladi_sim.dice.faces import rolled
from teladi_sim.dice.hands import hand
from teladi_sim.dice.piles import count_piled, piles_pay
from teladi_sim.dice.rolling import tally
from teladi_sim.dice.tally import Tally
from teladi_sim.dice.trials import sample
from tests.dice import brute_force
from tests.dice.fairness import is_fair

GROUPS = ((1,), (3, 4))


def odds(reading):
    """By (total, highest, lowest, *counts), leaving out what is not read."""
    ways = exact(reading.roll)
    *ends, counts = reading.columns(ways.results)
    columns = [column.tolist() for column in (*ends, *counts) if column is not None]
    found = Counter()
    for *read, chance in zip(*columns, ways.chances.tolist(), strict=True):
        found[tuple(read)] += chance
    return found


def assert_alike(found, expected, left_out=0.0):
    assert sum(found.values()) == pytest.approx(1)
    assert sum(abs(found[key] - expected[key]) for key in {*found, *expected}) <= left_out + 1e-12


@settings(max_examples=80)
@given(brute_force.pools(), st.tuples(*[st.booleans()] * 3))
def test_any_pool_is_read_as_brute_force_reads_it(pool, wanted):
    has_dice = all(pool.tables)
    wanted = (wanted[0], wanted[1] and has_dice, wanted[2] and has_dice)

    def read(dice):
        ends = (pool.total(dice), max(dice, default=0), min(dice, default=0))
        counts = (sum(die in group for die in dice) for group in GROUPS)
        return *(end for end, is_read in zip(ends, wanted, strict=True) if is_read), *counts

    held = hand(pool.text)
    reading = held.read(*wanted, GROUPS)
    assume(exact(reading.roll))  # reading everything of dice that explode can be out of reach
    assert_alike(odds(reading), pool.chances(read), pool.left_out)
    assert {die for dice in pool.tables for die in dice} <= set(held.faces.tolist())
    assert max(map(len, pool.tables)) <= held.size


@settings(max_examples=60)
@given(brute_force.pools(), st.booleans())
def test_any_pool_is_rolled_fairly_by_every_method(pool, reads_dice):
    held, rng = hand(pool.text), np.random.default_rng(1)
    roll = held.read(True, True, False, GROUPS[:1]).roll if reads_dice else held.total
    assume(exact(roll))
    assert is_fair(tally(roll, 20_000, rng), roll)
    assert is_fair(Tally.of(sample(roll, 20_000, rng)), roll)
    assert is_fair(Tally.of(np.concatenate([rolled(roll, rng)[0] for _ in range(40)])), roll)
    assert not piles_pay(roll, 10**10) or is_fair(count_piled(roll, 50_000, rng), roll)


def test_arithmetic_changes_the_total_and_leaves_the_dice_alone():
    expected = Counter()
    for a, b, c in np.ndindex(6, 6, 4):
        kept, less = max(a, b) + 1, c + 1
        total = Fraction(3 * kept - less, 2) + 1
        expected[float(total), max(kept, less), min(kept, less), (kept, less).count(1)] += 1 / 144
    assert_alike(odds(hand("(3*2d6kh1 - 1d4)/2 + 1").read(True, True, True, ((1,),))), expected)


def test_published_odds_of_four_dice_in_blades_in_the_dark():
    found = odds(hand("4d6").read(False, True, False, ((6,),)))
    outcomes = Counter()
    for (highest, sixes), chance in found.items():
        outcomes[(highest >= 4) + min(sixes, 2)] += chance * 1296
    assert outcomes == pytest.approx({0: 81, 1: 544, 2: 500, 3: 171})


def test_only_what_is_read_makes_the_table_larger():
    assert exact(hand("20d10").read(False, False, False, ((8, 9, 10),)).roll).results.size == 21


def test_a_compounded_die_is_one_die_and_an_exploding_one_brings_more():
    assert hand("2d6!").faces.tolist() == [1, 2, 3, 4, 5, 6]
    assert hand("2d6!!").faces.tolist()[:7] == [1, 2, 3, 4, 5, 7, 8]
    assert hand("2d6!!").size == 2


@pytest.mark.parametrize(
    ("text", "size", "mean"), [("0d6+2", 0, 2), ("2d6kh3", 2, 7), ("1d6dl2", 0, 0)]
)
def test_a_hand_may_be_short_of_dice(text, size, mean):
    assert (hand(text).size, exact(hand(text).total).mean) == (size, mean)


def test_too_many_counts_for_one_number_are_refused():
    with pytest.raises(InputError, match="count too many different faces"):
        hand("100d20").read(False, False, False, tuple((face,) for face in range(1, 21)))


@pytest.mark.parametrize("text", ["4d6xkh3/2", "(1d4)d6ro1", "8d4kh4 then x", "{1d8!!, 1d6}>=4"])
def test_a_reading_can_be_sent_to_a_cluster(text):
    roll = hand(text).read(True, True, True, GROUPS).roll
    assert pickle.loads(pickle.dumps(roll)) == roll


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("3d6+2", lambda faces: sum(faces) + 2),
        ("4d6kh3", lambda faces: sum(faces) - min(faces)),
        ("2d4!", sum),
        ("3d4xkh2", lambda faces: sum(sorted(faces)[-2:])),
        ("3d4rr1 then !!", sum),
        ("5d4x count>=3", lambda faces: sum(face >= 3 for face in faces)),
        ("{1d8!!, 1d6!!}kh1", max),
    ],
)
def test_a_narrated_roll_shows_the_dice_that_gave_its_total(text, total):
    reading, rng = hand(text).read(True, True, False, ()), np.random.default_rng(1)
    for _ in range(50):
        code, faces = rolled(reading.roll, rng)
        assert [column.item() for column in reading.columns(code)[:2]] == [total(faces), max(faces)]
