"""A check that is too large is refused before the work is done. Work is counted, not timed."""

import math

import pytest

import teladi_sim
from teladi_sim import InputError
from teladi_sim.game import rolls
from teladi_sim.game.check import Check
from tests.game.published import game, outcomes

OPPOSED = "x + stat > y + difficulty"
WIDE = {"difficulties": {"from": 0, "to": 300}}
SQUARES = {"n0": "x * y + stat"} | {f"n{i + 1}": f"n{i} * n{i}" for i in range(9)}


def contest(x, y, when, **keys):
    check = {"dice": {"x": x, "y": y}, "outcomes": outcomes(("won", when, 1), ("lost", 0)), **keys}
    return game(check, 5).changed({"creation.step": 0.1})


@pytest.fixture
def falls_read(monkeypatch):
    read, judged = [], Check.judged

    def counted(check, scope, shape):
        read.append(math.prod(shape))
        return judged(check, scope, shape)

    monkeypatch.setattr(Check, "judged", counted)
    rolls.every_fall.cache_clear()
    return read


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (contest("1d1000", "1d1000", OPPOSED), "fall in 1,000,000 ways"),
        (contest("1d(900 + 10 * stat)", "1d1000", OPPOSED, **WIDE), "fall in 925,000 ways"),
        (contest("1d(1000 + difficulty)", "1d500", "x > y", **WIDE), "301 different handfuls"),
        (contest("(10 * stat)d6", "(difficulty)d6", "x > y", **WIDE), "15,351 different handfuls"),
        (contest("1d50", "1d50", "x * y + " * 90 + "0 > difficulty", **WIDE), "formulas this long"),
    ],
    ids=["many falls", "growing dice", "many large dice", "many small dice", "a long formula"],
)
def test_too_much_work_is_refused_before_it_is_done(rules, cause, falls_read):
    with pytest.raises(InputError, match=f"Ours: check: .*{cause}.*limit|limit.*{cause}"):
        teladi_sim.odds_map(rules=rules)
    assert sum(falls_read) < 10**8
    assert rolls.every_fall.cache_info().misses <= 1


def test_a_number_that_grows_too_large_is_met_in_a_few_falls(falls_read):
    rules = contest("1d1000", "1d1000", "n9 > difficulty", let=SQUARES)
    with pytest.raises(InputError, match="too large to be exact"):
        teladi_sim.check("grit", 3, value=1, rules=rules, trials=0)
    assert sum(falls_read) < 10_000


def test_the_range_of_large_dice_still_follows_them():
    """The gap between two d1000 passes 910 in (90 * 89 / 2) / 10^6 of rolls: 1 in 250."""
    lowest, highest, _ = contest("1d1000", "1d1000", OPPOSED).span()
    assert [lowest, highest] == pytest.approx([-910, 915], abs=15)


def test_exploding_dice_that_follow_both_sides_are_not_too_much():
    dice = {"x": "1d(4 + 2*stat)!", "a": "1d6!", "y": "1d(4 + 2*difficulty)!", "b": "1d6!"}
    ahead = ("won", "max(x, a) > max(y, b)", 1), ("tied", "max(x, a) == max(y, b)", 0.5)
    rules = game({"dice": dice, "outcomes": outcomes(*ahead, ("lost", 0))}, 4)
    odds = teladi_sim.odds_map(rules=rules.changed({"creation.step": 1}))
    even = odds.query("stat == difficulty")
    assert len(even) == 4
    assert (abs(even["won"] - even["lost"]) < 5 / math.sqrt(rolls.STAND_IN_TRIALS)).all()


def test_a_difficulty_that_is_a_die_ranges_as_far_as_a_large_stat():
    check = {"dice": {"x": "1d(stat + 1)", "y": "1d(difficulty)"}}
    span = game(check | {"outcomes": outcomes(("won", "x > y", 1), ("lost", 0))}, 60).span()
    assert span.lowest == 1
    assert span.highest > 60
