"""The stepper against independent answers, and what must hold in every run."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given, settings
from pandas.testing import assert_frame_equal

import teladi_sim
from teladi_sim.adventure.counting import CHUNK_RUNS, enumerated
from teladi_sim.adventure.load import prepared
from teladi_sim.adventure.methods import Exact, Sampled
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.runs import CREDITS, PAID, Runs
from teladi_sim.adventure.stepper import Stepper
from teladi_sim.estimate.intervals import disagreements
from teladi_sim.estimate.sampling import stream
from teladi_sim.inputs.model import validate
from tests.adventure.making import CAMPAIGN, COURIER, SHORT, adventure, check, measures, tables
from tests.adventure.reference import every_run
from tests.benchmarks.adventure_peers import ring_in_numpy


def course_of(source, rules=None):
    loaded, planner = prepared(source, rules)
    return planner.course(loaded)


def test_the_worked_example_has_its_known_values():
    exact = measures(COURIER)
    assert exact[["won", "lost"]].tolist() == pytest.approx([0.781691, 0.218309], abs=5e-7)
    assert exact["credits"] == pytest.approx(307_432.56, abs=0.005)


@settings(max_examples=120)
@given(tables())
def test_every_measure_agrees_with_the_plain_reference(table):
    expected, rolls, lost_at, accounts = Counter(), Counter(), Counter(), Counter()
    for run, chance in every_run(table):
        expected[run.ending] += chance
        expected["lost"] += chance * (run.ending == "bankrupt")
        expected["credits"] += chance * run.accounts[None]
        accounts[run.accounts[None]] += chance
        lost_at[run.last["id"]] += chance * (run.ending in ("lost", "bankrupt"))
        for name, member in run.crew.items():
            expected[f"earnings: {name}"] += chance * (run.accounts[name] - member["credits"])
            rolls[f"rolls: {name}"] += chance * run.rolls[name]
    expected.update({name: made / (rolls.total() or 1) for name, made in rolls.items()})
    reached = np.cumsum([accounts[account] for account in sorted(accounts)])
    for share in (5, 25, 50, 75, 95):
        expected[f"credits_p{share}"] = sorted(accounts)[(reached > share / 100 - 1e-11).argmax()]
    loaded = validate(Adventure, table)
    exact = measures(loaded)
    assert exact.to_dict() == pytest.approx({key: expected[key] for key in exact.index}, abs=1e-7)
    assert exact[["won", "lost", "unfinished"]].sum() == pytest.approx(1, abs=1e-12)
    losses = teladi_sim.losses(loaded, trials=0)
    assert losses["exact"].tolist() == pytest.approx([lost_at[event] for event in losses["event"]])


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


@given(tables())
@pytest.mark.parametrize("most_states", [np.inf, 3, 0], ids=["merged", "mixed", "one a row"])
@settings(max_examples=25)
def test_each_way_of_sampling_agrees_with_the_exact_answer(most_states, table):
    course = course_of(validate(Adventure, table))
    sample = Stepper(course, Sampled(stream(1, "test"), most_states)).play(20_001)
    assert sample.total == 20_001
    assert_agree(enumerated(course), sample)


@pytest.mark.parametrize("most_states", [np.inf, 0])
@pytest.mark.parametrize("source", [COURIER, *SHORT])
def test_sampling_agrees_on_the_short_adventures(source, most_states):
    course = course_of(source)
    sample = Stepper(course, Sampled(stream(1, "test"), most_states)).play(100_000)
    assert_agree(enumerated(course), sample)


def test_the_comparison_notices_a_slightly_different_adventure():
    harder = teladi_sim.load_adventure(COURIER).with_difficulty("fee", 9.4)
    sample = Stepper(course_of(harder), Sampled(stream(1, "test"), 0)).play(100_000)
    with pytest.raises(AssertionError):
        assert_agree(enumerated(course_of(COURIER)), sample)


def test_a_table_of_many_rows_is_sampled_fairly():
    rows = [{"weight": number % 7, "credits": number} for number in range(100)]
    course = course_of(adventure({"kind": "encounter", "table": rows}))
    assert_agree(enumerated(course), Stepper(course, Sampled(stream(1, ""), 0)).play(100_000))


def test_the_campaign_agrees_with_a_version_written_by_hand():
    ours = teladi_sim.play(CAMPAIGN, trials=60_000).set_index("measure").loc[["won", "credits"]]
    assert ours["exact"].isna().all()
    five_deviations_apart = 1.8 * (ours["high"] - ours["low"])
    assert (abs(ours["simulated"] - np.array(ring_in_numpy(60_000))) < five_deviations_apart).all()


class Inspector(Exact):
    def __init__(self, table):
        super().__init__()
        self.capacity, self.members = table.get("capacity", np.inf), len(table["crew"])

    def money(self, runs):
        return runs[CREDITS] + self.members * runs[PAID]

    def split(self, runs, step, throw):
        runs, outcome = super().split(runs, step, throw)
        self.before = self.money(runs)
        return runs, outcome

    def applied(self, runs, step):
        cargo = {column: held for column, held in runs.columns.items() if column.kind == "cargo"}
        assert all(held.min() >= 0 for held in cargo.values())
        assert np.max(sum(held for c, held in cargo.items() if not c.owner)) <= self.capacity
        if step.stage.outcomes[0].startswith("pay out"):
            assert (self.money(runs) == self.before).all()
            assert runs[CREDITS].min() >= 0


@given(tables())
def test_payouts_conserve_credits_and_cargo_stays_within_the_hold(table):
    ledger = Stepper(course_of(validate(Adventure, table)), Inspector(table)).play(1.0)
    assert ledger.weight(*Ending) == pytest.approx(1)


def test_rows_with_the_same_hash_are_not_merged():
    columns = {CREDITS: np.array([1, 0, 1]), PAID: np.array([0, 0x5851F42D4C957F2D, 0])}
    merged = Runs(columns, np.array([1, 2, 4])).merged()
    assert merged.weights[merged[CREDITS] == 1].sum() == 5
    assert merged.weights[merged[CREDITS] == 0].tolist() == [2]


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
        for name in (*SHORT, CAMPAIGN):
            remote = teladi_sim.play(name, trials=1000, executor=executor)
            assert_frame_equal(remote, teladi_sim.play(name, trials=1000), check_exact=True)
