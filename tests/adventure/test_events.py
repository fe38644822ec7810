"""Each rule of an adventure, on a case small enough to work out by hand."""

from fractions import Fraction

import numpy as np
import pytest

import teladi_sim
from teladi_sim.adventure.money import MAX_CREDITS, times
from tests.adventure.making import ANN, BO, LOSE, adventure, check, measures, trade


def windfall(amount, **keys):
    return {"kind": "encounter", "table": [{"credits": amount}], **keys}


def campaign(*events, crew=(ANN,), **part):
    parts = [{"name": "Leg", "events": [{"id": f"e{n}"} | e for n, e in enumerate(events)], **part}]
    return adventure(adventures=parts, crew=list(crew))


@pytest.mark.parametrize(("amount", "won"), [(-100, 1), (-101, 0)])
def test_an_account_below_zero_loses_whatever_next_says(amount, won):
    exact = measures(adventure(windfall(amount, next="won"), credits=100))
    assert exact[["won", "bankrupt", "credits"]].tolist() == [won, 1 - won, 100 + amount]


@pytest.mark.parametrize(("limit", "won"), [(3, 1), (2, 0)])
def test_a_run_may_play_exactly_max_events(limit, won):
    exact = measures(adventure(*[windfall(1)] * 3, max_events=limit))
    assert exact[["won", "unfinished", "credits"]].tolist() == [won, 1 - won, limit]


def test_an_endless_loop_ends_as_unfinished():
    assert measures(adventure(windfall(1, next="e1")))[["unfinished", "credits"]].tolist() == [
        1,
        200,
    ]


def test_retries_count_towards_the_limit_after_the_loop_too():
    retry = adventure(check(failure={"next": "e1"}), windfall(0), windfall(0), max_events=5)
    assert measures(retry)["won"] == 7 / 8


def test_a_free_retry_succeeds_in_the_end():
    retry = adventure(check(3, failure={"credits": 1, "next": "e1"}))
    assert measures(retry)[["won", "credits"]].tolist() == pytest.approx([1, 1], 1e-13)


def test_a_repair_is_remembered_through_loops_that_overlap():
    crew = [ANN | {"role": "Engineer", "xp": {"engineering": 1.9}}]
    repair = check(8, "engineering", repair="drive", next="e3", **LOSE)
    events = repair, windfall(0, next="e1"), windfall(0, next="e2")
    looped = adventure(*events, crew=crew, max_events=4)
    assert measures(looped)["unfinished"] == pytest.approx(19 / 81)


def test_between_equal_chances_of_success_the_better_partial_rolls():
    crew = [ANN | {"xp": {"piloting": 1}}, ANN | {"name": "Cy", "xp": {"piloting": 1.2}}]
    assert measures(adventure(check(4.5), crew=crew))["rolls: Cy"] == 1


def test_the_captain_takes_over_a_morale_check_and_no_other():
    crew = [BO, ANN | {"xp": {"morale": 1, "piloting": 2}}]
    morale = measures(adventure(check(5, "morale", who="bo", **LOSE), crew=crew))
    piloting = measures(adventure(check(4, "piloting", who="bo", **LOSE), crew=crew))
    assert morale[["won", "rolls: Ann"]].tolist() == [1 / 2, 1]
    assert piloting[["won", "rolls: Bo"]].tolist() == [1 / 6, 1]


def test_only_a_full_success_at_the_same_repair_is_remembered():
    crew = [ANN | {"role": "Engineer", "xp": {"engineering": 1.9}}]

    def won(second):
        first = check(6.5, "engineering", repair="Drive")
        return measures(adventure(first, check(8, "engineering", repair=second, **LOSE), crew=crew))

    assert won("DRIVE")["won"] == pytest.approx(1 / 2 * 19 / 27 + 1 / 2 * 1 / 3)
    assert won("hull")["won"] == pytest.approx(1 / 3)


def test_a_repair_is_remembered_round_a_loop_and_into_the_next_adventure():
    crew = [ANN | {"role": "Engineer", "xp": {"engineering": 1.9}}]
    repair = check(8, "engineering", repair="drive", **LOSE)
    looped = adventure(repair, windfall(0), windfall(0, next="e1"), crew=crew, max_events=4)
    assert measures(looped)["unfinished"] == pytest.approx(19 / 81)
    chained = campaign(repair, windfall(0), crew=crew, repeat=2)
    assert measures(chained)["won"] == pytest.approx(19 / 81)


@pytest.mark.parametrize(
    ("deal", "keys", "left"),
    [
        (trade(30), {}, 10),
        (trade(30, units=2), {}, 40),
        (trade(30), {"capacity": 1}, 70),
        (trade(2.5, units=1), {}, 97),
        (trade(2.499, units=1), {}, 98),
        (trade(33.4), {}, 33),
    ],
)
def test_a_purchase_takes_whole_units_and_rounds_halves_up(deal, keys, left):
    assert measures(adventure(deal | {"buy": "ore"}, credits=100, **keys))["credits"] == left


def test_wares_share_the_hold_and_personal_goods_do_not():
    own = {"kind": "personal-trade", "who": "ann"}
    events = [
        trade(1, buy="rum") | own,
        trade(1, buy="ore", units=6),
        trade(1, buy="ice"),
        trade(10, sell="ICE"),
        trade(100, sell="ore", units=2),
        trade(3, sell="rum") | own,
    ]
    exact = measures(adventure(*events, credits=50, capacity=10, crew=[ANN | {"credits": 20}]))
    assert exact[["credits", "earnings: Ann"]].tolist() == [50 - 10 + 40 + 200, 40]


def test_a_crew_negotiates_only_when_that_is_expected_to_pay():
    def outlay(member, **changes):
        bought = adventure(trade(1200, buy="ore", units=1), credits=2000, crew=[member])
        exact = measures(bought, rules=teladi_sim.load_rules(changes=changes))
        return pytest.approx(2000 - exact["credits"]), exact[f"rolls: {member['name']}"]

    assert outlay(ANN) == (1200, 0)
    assert outlay(ANN | {"xp": {"management": 1}}) == (1180, 1)
    assert outlay(BO) == (1020, 1)
    assert outlay(BO, **{"negotiation.second_roll": "best"}) == (1095, 1)
    even = [{"from": 1, "to": 3, "gain": -5}, {"from": 4, "to": 6, "gain": 5}]
    assert outlay(ANN, **{"negotiation.table": even}) == (1200, 0)


@pytest.mark.parametrize(("same_market", "left"), [(True, 875), (False, 1000)])
def test_the_spread_comes_off_a_sale_in_the_same_market_alone(same_market, left):
    sale = trade(100, sell="ore", same_market=same_market)
    resale = adventure(trade(100, buy="ore"), sale, credits=1000)
    rules = teladi_sim.load_rules(changes={"trade.spread": 12.5})
    assert measures(resale, rules=rules)["credits"] == left
    assert ("trade.spread" in teladi_sim.play(resale, rules=rules).about.assumed) == same_market


def test_a_contract_pays_the_worked_example():
    sami = ANN | {"faction": "Paranid", "xp": {"morale": 2.2}}
    fee = check(8.4, "morale") | {"kind": "contract", "reward": 10_000, "ask": 15_000}
    expected = 15_000 / 3 + 12_000 / 6 + 10_000 / 2
    assert measures(adventure(fee, crew=[sami]))["credits"] == pytest.approx(expected)


def test_a_partial_fee_is_rounded_to_the_nearest_credit():
    fee = check(3.5) | {"kind": "contract", "reward": 0, "ask": 4}
    crew = [ANN | {"xp": {"piloting": 0.2}}]
    assert measures(adventure(fee, crew=crew))["credits"] == pytest.approx(4 / 2 + 2 / 6)


def test_running_out_of_time_is_a_failure_unless_the_event_says_otherwise():
    fight = {"kind": "boarding", "difficulty": 9, "enemy_hits": 0, **LOSE}
    assert measures(adventure(fight))["lost"] == 1


def test_a_tied_vote_pays_nothing_and_the_odd_credit_stays():
    sides = [{"amount": 101, "voters": ["Ann"]}, {"share": "100%", "voters": ["Bo"]}]
    vote = adventure({"kind": "payout", "proposals": sides}, crew=[ANN, BO], credits=1001)
    each = (21 * 50 + 5 * 0 + 10 * 500) / 36
    assert measures(vote)[["earnings: Bo", "credits"]].tolist() == pytest.approx(
        [each, 1001 - 2 * each]
    )


def test_a_boarding_has_the_odds_of_board():
    keys = {"difficulty": 4.5, "hits": 2, "rounds": 2}
    endings = {"failure": {"next": "lost"}, "out_of_time": {"next": "e1"}}
    crew = [ANN | {"faction": "Split", "role": "Marine", "xp": "Specialist"}, BO]
    fight = {"kind": "boarding", "progress": 4, "party": ["Ann"], **keys, **endings}
    exact = measures(adventure(fight | {"difficulty": 8.5}, crew=crew, max_events=1))
    keys["difficulty"] = 8.5
    expected = teladi_sim.board("Split Marine", progress_needed=4, trials=0, **keys)["exact"]
    assert expected.min() > 0
    assert exact[["won", "lost", "unfinished"]].tolist() == pytest.approx(expected.tolist())


def test_experience_fills_one_stat_to_the_cap_and_then_the_next():
    learner = ANN | {"learns": ["piloting"]}
    tests = [check(6, stat, success={"credits": 6}) for stat in ("piloting", "morale")]
    earned = measures(campaign(*tests, crew=[learner], repeat=4, experience=3))["credits"]
    assert earned == pytest.approx((0 + 3 + 5 + 5) + (1 + 1 + 2 + 5))


def test_each_adventure_of_a_campaign_has_its_own_limit():
    assert measures(campaign(windfall(1), windfall(1), repeat=5, max_events=2))["credits"] == 10
    assert measures(campaign(windfall(1), windfall(1), max_events=1))["unfinished"] == 1


@pytest.mark.parametrize("column", ["exact", "simulated"])
def test_an_exponential_loop_stops_at_the_limit_and_says_so(column):
    loop = adventure(trade(1, buy="ore"), trade(10**10, sell="ore", next="e1"), credits=7)
    result = teladi_sim.play(loop, trials=10)
    assert result.set_index("measure")[column][["unfinished", "credits"]].tolist() == [
        1,
        MAX_CREDITS,
    ]
    assert "100% of runs pass the limit" in " ".join(result.about.notes)


def test_an_account_may_reach_the_limit():
    assert measures(adventure(windfall(MAX_CREDITS)))["won"] == 1
    assert measures(adventure(windfall(MAX_CREDITS), credits=1))["unfinished"] == 1


@pytest.mark.parametrize("amount", [3, 10**15 - 1])
def test_products_too_large_for_an_int64_are_still_exact(amount):
    top, bottom = 10**13 + 7, 2 * 10**13
    product = times(np.array([amount]), np.array([top]), bottom, nearest=True)
    assert product.tolist() == [int(Fraction(amount * top, bottom) + Fraction(1, 2))]
