import tracemalloc
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

import teladi_sim
from teladi_sim.dice.notation import parse
from teladi_sim.dice.packing import draw, every_fall
from teladi_sim.dice.piles import count_piled, piles_pay
from teladi_sim.dice.rolling import tally
from teladi_sim.dice.rolls import Apply, Die, Listed
from teladi_sim.dice.splitting import split, split_evenly
from teladi_sim.dice.tally import Tally
from teladi_sim.dice.trials import sample
from tests import strategies
from tests.dice.fairness import is_fair
from tests.estimates import agrees

EVERY_PATH = [
    *("7", "1d2", "1d6", "5d6kh1", "4d6kh3+2", "4d6kl2"),  # few falls
    *("d%", "1d256", "2d%-3"),
    *("12d6", "10d20kl1", "20dF", "1d1000-1d999", "9d6+40000"),  # a tree of tables
    *(
        "5d1000+3",
        "3d10000",
        "2d200+1d300",
        "40d3",
        "1d127+1",
        "2d64-1d2",
        "2d64*2",
        "round(9d7/2)",
    ),
    *("30d9dl8dh9", "16d{-100..100}kh8", "20d6kh9>=5", "{3d6, 1d20, 9d4, 1d30, 9}kh2", "(1d9)d8"),
    *("1d2!", "1d6!", "2dF!", "d%!", "3d6!-1d4"),
    *("20d10kh3", "20d10kl3", "9d8kh7", "9d8kl7", "20d6kh10", "20d6kl10", "12dFkh2", "4d6!!kh2"),
    *("20d6dl8", "20d6dh8", "300d4kh8", "14d{-9..9}dl7dh6"),
]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("notation", EVERY_PATH)
def test_tallies_and_samples_are_fair(notation, rng):
    roll = parse(notation)
    assert is_fair(tally(roll, 300_000, rng), roll)
    results = sample(roll, 100_000, rng)
    assert (results.shape, results.dtype) == ((100_000,), np.int64)
    assert is_fair(Tally.of(results), roll)


@pytest.mark.parametrize(
    "notation",
    [
        *("1d10000", "3d20", "12d6-1d8", "20d10kh3", "9d6dl1", "7d6dl2dh2", "5d10!", "4d6xkh3"),
        *("6d7/4", "3d%", "8d20kh7", "9d%kh1", "9d{1,1,2,9}", "12d10>=8f=1"),
        *("5d1000+3", "2d10000", "2d{-300..299}", "2d262+1d131"),  # digit by digit
    ],
)
def test_piles_are_fair(notation, rng):
    rolled = count_piled(parse(notation), 3_000_001, rng)
    assert rolled.total == 3_000_001
    assert is_fair(rolled, parse(notation))


@pytest.mark.parametrize("sides", [2, 7, 20, 100])
def test_each_pile_is_split_fairly_and_keeps_its_trials(sides, rng):
    sizes = np.array([1, 63, 64, 65, 2_000_000, 5, 900_000])
    ways = np.arange(1, sides + 1)
    uneven = split(sizes, ways, np.ones(sizes.size * sides, bool), rng)
    for counts, die in [
        (split_evenly(sizes, sides, rng), Die(1, sides)),
        (uneven, Listed(tuple(ways.repeat(ways).tolist()))),
    ]:
        by_pile = counts.reshape(-1, sides)
        assert by_pile.sum(axis=1).tolist() == sizes.tolist()
        assert all(is_fair(Tally.of(ways, pile), die) for pile in by_pile)


@pytest.mark.parametrize(("word", "face"), [(0, 0), (2**64 - 1, 5)])
def test_a_die_is_read_from_each_trials_own_bits(word, face):
    """With every bit alike, each trial's fraction is at one end, and so is its die."""
    sizes = np.array([70_001, 9])
    counts = split(sizes, np.ones(6, int), np.ones(12, bool), scripted([word], again=None))
    assert counts.reshape(2, 6)[:, face].tolist() == [70_001, 9]


@pytest.mark.parametrize(
    ("notation", "trials", "pays"),
    [("8d20kh7", 10**7, True), ("8d20kh7", 10**4, False), ("16d%kh8", 10**7, False)],
)
def test_piles_are_used_only_where_many_trials_stand_alike(notation, trials, pays):
    assert piles_pay(parse(notation), trials) == pays


@pytest.mark.parametrize("notation", ["1d6", "5d6kh1", "d%", "12d6", "1d6!", "20d10kh3", "5d1000"])
@pytest.mark.parametrize("trials", [1, 3, 63, 64, 65, 2**20 + 1])
def test_trials_come_out_exactly_as_asked(notation, trials, rng):
    assert tally(parse(notation), trials, rng).total == trials


@given(strategies.dice())
def test_any_expression_rolls_as_it_should(dice):
    assert agrees(teladi_sim.roll(dice.notation, trials=50_000))


def test_a_billion_rolls_show_no_bias():
    assert agrees(teladi_sim.roll("1d6", trials=1e9))


def scripted(words, again):
    """A generator that repeats these raw words, and gives `again` for any number asked of it."""
    return SimpleNamespace(
        bit_generator=SimpleNamespace(
            random_raw=lambda n: np.resize(np.array(words, np.uint64), n)
        ),
        integers=lambda _, size, dtype: np.array([again] * size, dtype),
    )


@pytest.mark.parametrize(
    ("size", "bits", "digits"),
    [(6, 32, 8), (20, 32, 4), (100, 64, 8), (1000, 32, 2), (10_000, 64, 4), (46_656, 32, 1)],
)
def test_every_number_has_as_many_words_and_the_rest_are_drawn_again(size, bits, digits):
    """No sample is large enough to see a bias of one word in billions, so this tries the edges."""
    each = 2**bits // size**digits
    last = each * size**digits - 1

    def drawn(word):
        rng = scripted([word if bits == 64 else word * (2**32 + 1)], again=0)
        return Counter(draw(size, 100_000 * digits, rng).tolist())

    def expected(*numbers):
        return Counter(numbers * 100_000)

    assert drawn(each - 1) == expected(*[0] * digits)
    assert drawn(each) == expected(1, *[0] * (digits - 1))
    assert drawn(last - each) == expected(size - 2, *[size - 1] * (digits - 1))
    assert drawn(last) == expected(*[size - 1] * digits)
    assert drawn(last + 1) == expected(*[0] * digits)


@pytest.mark.parametrize("size", [2, 6, 100, 200, 255, 256, 7776, 65_536])
@pytest.mark.parametrize("apart", [1, 2, 4, 200_000])
def test_numbers_that_share_a_word_are_fair_and_independent(size, apart, rng):
    first, second = draw(size, 400_000, rng).astype(int).reshape(-1, 2, apart).swapaxes(0, 1)
    assert is_fair(Tally.of(second), Die(0, size - 1))
    assert is_fair(Tally.of((first - second) % size), Die(0, size - 1))


def test_pools_are_packed_inside_a_sum():
    assert every_fall(parse("4d6kh3+2")).size == 6**4


@pytest.mark.parametrize("notation", ["4d10000", "9d10000kh4", "0-4d10000"])
def test_totals_too_large_for_sixteen_bits(notation, rng):
    results = np.abs(sample(parse(notation), 100_000, rng))
    assert results.min() > 0
    assert results.max() > 2**15


@pytest.mark.parametrize("total", [2**15 - 1, 2**15, 2**31 - 1, 2**31])
def test_totals_at_the_edge_of_each_width(total, rng):
    assert sample(Die(total - 1, total), 100, rng).max() == total


def test_a_rule_gets_wide_numbers(rng):
    product = Apply(lambda a, b: a * b, (Die(9_000, 10_000),) * 2)
    assert sample(product, 100, rng).min() >= 81_000_000


def test_a_rule_may_return_fractions(rng):
    roll = Apply(lambda a, b: a / 2 + b, (parse("9d6"), Die(1, 6)))
    assert is_fair(tally(roll, 100_000, rng), roll)


def test_explosions_are_not_cut_off(rng):
    assert sample(parse("1d2!"), 1_000_000, rng).max() > 2 * 15


@pytest.mark.parametrize(
    ("notation", "trials"), [("2d6kh1", 3e8), ("12d6", 1e7), ("200d6kh9", 2e5)]
)
def test_memory_does_not_grow_with_trials(notation, trials, rng):
    tracemalloc.start()
    tally(parse(notation), int(trials), rng)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6
