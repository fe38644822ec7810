"""The stepper against independent answers, and what must hold in every run."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given, settings
from pandas.testing import assert_frame_equal

import teladi_sim
from teladi_sim.adventure.counting import CHUNK_RUNS, enumerated
from teladi_sim.adventure.load import from_table
from teladi_sim.adventure.methods import Sampled, drawn
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.states import CREDITS, PAID
from teladi_sim.adventure.stepper import Stepper
from teladi_sim.estimate.intervals import disagreements
from teladi_sim.estimate.sampling import stream
from tests.adventure.campaign_by_hand import ring_in_numpy
from tests.adventure.generating import generated
from tests.adventure.known import TABLES
from tests.adventure.making import (
    CAMPAIGN,
    COURIER,
    SHORT,
    adventure,
    check,
    loaded,
    measures,
    plan_of,
    tables,
    trade,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing leads to")


def sampled(plan, runs, most_states=0, policy=None):
    return Stepper(plan, Sampled(stream(1, "test"), most_states), policy).play(runs)


def test_the_worked_example_has_its_known_values():
    exact = measures(COURIER)
    assert exact[["won", "lost"]].tolist() == pytest.approx([0.781691, 0.218309], abs=5e-7)
    assert exact["credits"] == pytest.approx(307_432.56, abs=0.005)


def assert_agree(exact, sample):
    """Endings by event, and the whole distribution of the final account."""
    places = list(exact.endings.keys() | sample.endings.keys())
    accounts = np.union1d(exact.accounts.results, sample.accounts.results)
    expected, seen = (
        np.append([one.endings[place] for place in places], one.accounts.weights_of(accounts))
        / one.total
        for one in (exact, sample)
    )
    assert not disagreements(expected.clip(max=1), seen, sample.total).any()


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("policy", ["best", "random", "first"])
def test_each_way_of_sampling_agrees_with_the_exact_answer(seed, policy):
    plan = plan_of(loaded(*generated(seed)))
    counted = enumerated(plan, policy)
    for most_states in (np.inf, 3, 0):  # merged, mixed, and one run a row
        sample = sampled(plan, 5_001, most_states, counted.policy)
        assert sample.total == 5_001
        assert_agree(counted.ledger, sample)


@pytest.mark.parametrize("most_states", [np.inf, 0])
@pytest.mark.parametrize("source", [COURIER, *SHORT])
def test_sampling_agrees_on_the_short_adventures(source, most_states):
    plan = plan_of(source)
    counted = enumerated(plan)
    assert_agree(counted.ledger, sampled(plan, 100_000, most_states, counted.policy))


def test_the_comparison_notices_a_slightly_different_adventure():
    harder = teladi_sim.load_adventure(COURIER).with_difficulty("fee", 9.4)
    with pytest.raises(AssertionError):
        assert_agree(enumerated(plan_of(COURIER)).ledger, sampled(plan_of(harder), 100_000))


def test_a_table_of_many_rows_is_sampled_fairly():
    rows = [{"weight": number % 7, "credits": number} for number in range(100)]
    plan = plan_of(adventure({"kind": "encounter", "table": rows}))
    assert_agree(enumerated(plan).ledger, sampled(plan, 100_000))


def test_the_campaign_agrees_with_a_version_written_by_hand():
    ours = teladi_sim.play(CAMPAIGN, trials=60_000).set_index("measure").loc[["won", "credits"]]
    assert ours["exact"].isna().all()
    five_deviations_apart = 1.8 * (ours["high"] - ours["low"])
    assert (abs(ours["simulated"] - np.array(ring_in_numpy(60_000))) < five_deviations_apart).all()


@given(tables())
@settings(max_examples=40)
def test_payouts_conserve_credits_and_goods_stay_within_the_hold(table):
    graph = Solver(plan_of(from_table(table))).solve("random").graph
    for layer in graph.layers:
        states = layer.states()
        goods = [held for column, held in states.columns.items() if column.kind == "goods"]
        assert np.min(goods, initial=0) >= 0
        assert np.max(sum(goods)) <= table.get("capacity", np.inf)
        for move in layer.step.moves(states):
            if move.action.outcomes[0].startswith("pay out"):
                before, after = states.take(move.rows), states.take(move.rows)
                move.action.apply(after, np.zeros(len(after), int))
                gained = len(table["crew"]) * (after[PAID] - before[PAID])
                assert (after[CREDITS] + gained == before[CREDITS]).all()
                assert after[CREDITS].min() >= 0


@pytest.mark.parametrize("impossible", [0, 40], ids=["by comparing", "by searching"])
@pytest.mark.parametrize("situations", [1, 3])
def test_draws_have_their_chances_however_small(situations, impossible):
    """The smallest here is far under one lot in 256."""
    odds = np.array([[0.5, 0, 0.49999, 1e-5], [0, 1, 0, 0], [0.002, 0.001, 0.997, 0]])
    odds = np.pad(odds[:situations], [(0, 0), (impossible, impossible)])
    each, situation = 1_000_000, np.arange(situations).repeat(1_000_000)
    outcome = drawn(odds, situation if situations > 1 else None, len(situation), stream(1, "draws"))
    seen = np.bincount(situation * odds.shape[1] + outcome, minlength=odds.size).reshape(odds.shape)
    assert not disagreements(odds, seen / each, each).any()
    assert (seen > 0).tolist() == (odds > 0).tolist()


@pytest.mark.parametrize("start", [2**24 - 1, 2**30 - 5, 2**31 - 5, 10**14])
def test_amounts_are_exact_on_either_side_of_four_bytes(start):
    """Buying at 7 leaves the remainder, and a half is paid out of what the sale brings."""
    gain = {"kind": "effect", "effect": {"credits": 2**24 - 1}}
    payout = {"kind": "payout", "proposals": [{"share": "50%"}]}
    events = [*[gain] * 130, trade(7, buy="ore"), trade(9, sell="ore"), payout]
    units, left = divmod(start + 130 * (2**24 - 1), 7)
    found = measures(adventure(*events, credits=start))
    assert found["credits"] == (left + 9 * units) // 2
    assert found["earnings: Ann"] == (left + 9 * units + 1) // 2


def test_repairs_that_never_come_up_again_do_not_cost_the_exact_answer():
    many = adventure(*(check(3.5, "engineering", repair=f"part {n}") for n in range(40)))
    assert measures(many)["won"] == 1


def test_the_same_seed_gives_the_same_result_wherever_it_runs():
    gambles = (check(success={"credits": 2**number}) for number in range(22))
    wide, trials = adventure(*gambles), 2 * CHUNK_RUNS + 5
    alone = teladi_sim.play(wide, trials=trials, workers=1)
    assert alone["exact"].isna().all()
    assert (alone["trials"] == trials).all()
    assert_frame_equal(alone, teladi_sim.play(wide, trials=trials, workers=3), check_exact=True)
    assert not alone.equals(teladi_sim.play(wide, trials=trials, seed=1))


def test_every_kind_of_event_can_be_sent_to_another_process():
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        own = [loaded(*tables) for tables in (*TABLES.values(), *map(generated, range(6)))]
        for name in (*SHORT, CAMPAIGN, *own):
            remote = teladi_sim.play(name, trials=1000, executor=executor)
            assert_frame_equal(remote, teladi_sim.play(name, trials=1000), check_exact=True)
