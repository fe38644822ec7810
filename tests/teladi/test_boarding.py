from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import teladi_sim
from teladi_sim.extras.teladi.boarding import Plan
from teladi_sim.extras.teladi.ruleset import Operation
from tests import oracle
from tests.estimates import agrees

SIXTHS = st.integers(0, 6).map(lambda n: Fraction(n, 6))
OPERATIONS = st.fixed_dictionaries(
    {
        "progress": st.integers(1, 4),
        "enemy_hits": st.integers(0, 3),
        "hits": st.integers(0, 3),
        "rounds": st.integers(1, 3),
    }
)
HARD = {"progress": 3, "enemy_hits": 1, "hits": 1, "rounds": 4}


def planned(operation, actions):
    return Plan(Operation(difficulty=0, **operation), [float(p) for p in actions])


@given(OPERATIONS, st.lists(SIXTHS, min_size=1, max_size=3))
@example(HARD, [Fraction(1, 6), Fraction(1, 2), Fraction(5, 6)])
@example(HARD | {"hits": 0}, [Fraction(1, 2), Fraction(1)])
@example({"progress": 4, "enemy_hits": 3, "hits": 0, "rounds": 2}, [Fraction(1, 6)] * 3)
def test_the_plan_matches_brute_force(operation, actions):
    expected = [float(p) for p in oracle.board(operation, actions)]
    assert planned(operation, actions).chances() == pytest.approx(expected, abs=1e-12)


def test_a_party_of_equals_could_not_play_better():
    actions = [Fraction(1, 2)] * 4
    best = oracle.board(HARD, actions, any_defenders=True)[0]
    assert planned(HARD, actions).chances()[0] == pytest.approx(float(best))


def test_winning_comes_before_being_beaten_back():
    operation = {"progress": 1, "enemy_hits": 5, "hits": 0, "rounds": 1}
    assert planned(operation, [0.25]).chances().tolist() == [0.25, 0.75, 0]


def test_a_party_that_cannot_win_defends():
    operation = {"progress": 9, "enemy_hits": 1, "hits": 0, "rounds": 2}
    assert planned(operation, [0.5]).chances().tolist() == [0, 0.75, 0.25]


def test_with_real_dice_the_party_is_told_who_defends():
    """One sure success must block each hit, until the other's second success can win."""
    operation, told = {"progress": 2, "enemy_hits": 1, "hits": 0, "rounds": 3}, []

    def roll(number, defenders):
        told.append((number, set(defenders)))
        return (number > 0) + (1 not in defenders), 1 in defenders

    assert planned(operation, [0.5, 1]).rolled(roll) == 0
    assert told == [(0, {1}), (1, {1}), (2, set())]


def test_a_marine_acts_twice_and_a_partial_does_nothing():
    # At 6.5, the Marine's 4 succeeds on four faces. The Pilot's 0.2 has only a partial, on a six.
    crew = "Argon Marine; Argon Pilot: boarding=0.2"
    result = teladi_sim.board(
        crew, difficulty=6.5, progress_needed=3, enemy_hits=1, hits=1, rounds=4
    )
    expected = oracle.board(HARD, [Fraction(2, 3), Fraction(2, 3), Fraction(0)])
    assert result["outcome"].tolist() == ["won", "beaten back", "out of time"]
    assert result["exact"].tolist() == pytest.approx([float(p) for p in expected])
    assert agrees(result)


def test_an_ability_on_the_boarding_stat_counts():
    rules = teladi_sim.load_rules(changes={"boarding.stat": "piloting"})
    result = teladi_sim.board("Argon Pilot", difficulty=7, progress_needed=1, rounds=1, rules=rules)
    assert result["exact"][0] == 3 / 4


def test_the_largest_party():
    assert teladi_sim.board(["Split Marine"] * 30, trials=0)["exact"][0] == 1


def test_the_default_operation_says_that_it_is_assumed():
    result = teladi_sim.board()
    assert agrees(result)
    assert result.about.assumed == ("boarding.operation",)
