from fractions import Fraction
from itertools import product

import pytest

import teladi_sim
from tests import oracle

DRAFT = teladi_sim.load_rules()
D6 = oracle.die(range(1, 7))


def test_expected_gains_under_each_reading():
    table = teladi_sim.trade()
    gains = table.set_index(["reading", "value"])
    assert [gains.loc[("as it stands", v), "one_roll"] for v in (-2, 0, 1, 5)] == pytest.approx(
        [-5, -5 / 6, 5 / 3, 7.5]
    )
    readings = ("as it stands", "second_roll = compound", "second_roll = best")
    assert [gains.loc[(r, 5), "two_rolls"] for r in readings] == pytest.approx([15, 14.4375, 8.75])
    assert "below Management 1" in table.about.headline
    assert "Boron" not in table.about.headline


@pytest.mark.parametrize(("value", "rolls"), [(-2, 1), (0, 1), (1, 2), (5, 2)])
def test_round_trips_match_the_oracle(value, rolls):
    rules = DRAFT.changed({"trade.spread": 5, "negotiation.second_roll": "compound"})
    sides = [
        oracle.negotiate(rules.negotiation.as_table(), D6, value, rolls == 2, s)
        for s in ("buy", "sell")
    ]
    factor = oracle.joint(lambda buy, sell: Fraction(95, 100) * (100 + sell) / (100 - buy), *sides)
    row = (
        teladi_sim.round_trips(trips=3, rules=rules).set_index(["value", "rolls"]).loc[value, rolls]
    )
    assert row["growth"] == pytest.approx(float(100 * (oracle.mean(factor) - 1)))
    assert row["multiple"] == pytest.approx(float(oracle.mean(factor) ** 3), abs=0.005)
    assert row["loss_chance"] == pytest.approx(float(sum(p for f, p in factor.items() if f < 1)))


@pytest.mark.parametrize("count", ["sum", "highest"])
def test_power_is_how_far_changing_sides_moves_the_result(count):
    values = [5, Fraction(5, 2), 0]

    def lead(ayes, noes):
        if not (ayes and noes):
            return 1 if ayes else -1
        odds = oracle.vote(count, D6, ayes, noes)
        return odds.get("for", 0) - odds.get("against", 0)

    def swing(voter):
        others = [value for value in values if value != voter]
        total = 0
        for sides in product([True, False], repeat=2):
            ayes, noes = (
                [v for v, s in zip(others, sides, strict=True) if s is side]
                for side in (True, False)
            )
            total += lead([*ayes, voter], noes) - lead(ayes, [*noes, voter])
        return total

    swings = [swing(voter) for voter in values]
    table = teladi_sim.vote_power("0, 5, 2.5", rules=DRAFT.changed({"vote.count": count}))
    assert table["power"].tolist() == pytest.approx([float(s / sum(swings)) for s in swings])


def test_when_one_voter_outweighs_the_rest():
    table = teladi_sim.vote_power([5, 0, 0])
    assert table["against_the_rest"].iloc[0] == 5 / 8
    assert "beat 2 opponents" in table.about.headline


def test_advice_on_negotiating_follows_who_can_roll_twice():
    best = teladi_sim.trade(rules=DRAFT.changed({"negotiation.second_roll": "best"}))
    assert "With one roll, do not negotiate below Management 1" in best.about.headline
    assert "With two, it loses below Management 0" in best.about.headline
    nobody = teladi_sim.trade(rules=DRAFT.changed({"remove": ["roles.Quartermaster"]}))
    assert nobody["two_rolls"].isna().all()
    assert "two" not in nobody.about.headline


def test_simulated_votes_are_owned_up_to():
    rules = DRAFT.changed({"vote.dice": "1d3000", "strength.crew_size": 2, "creation.cap": 1})
    assert "past exact reach" in " ".join(teladi_sim.vote_power([1, 0], rules=rules).about.notes)
