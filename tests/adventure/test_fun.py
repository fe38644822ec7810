"""The signs of fun, on adventures whose answers are known or can be worked out by hand."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, product

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import teladi_sim
from teladi_sim.adventure.load import prepared
from teladi_sim.adventure.solver import Solver
from teladi_sim.balance.adventures import fun as fun_module
from teladi_sim.balance.adventures import solving
from tests.adventure import known
from tests.adventure.generating import generated
from tests.adventure.making import ANN, BO, LOSE, adventure, check, loaded

BOOKKEEPING = {"kind": "effect", "effect": {}}


def rows(source, **keywords):
    return teladi_sim.fun(source, **keywords).set_index("measure")


def is_near(row, expected):
    """Within five deviations."""
    return abs(row["simulated"] - expected) <= 1.3 * (row["high"] - row["low"])


@pytest.mark.parametrize("name", known.TABLES)
def test_the_known_values(name):
    found, won = rows(loaded(*known.TABLES[name])), known.WON[name]
    assert found["exact"]["agency"] == pytest.approx(won["best"] - won["random"], abs=1e-6)
    assert found["exact"]["swing"] == pytest.approx(known.SWING[name], abs=5e-5)
    assert found["exact"]["comeback"] == pytest.approx(known.COMEBACK[name], abs=5e-7)
    assert all(is_near(row, row["exact"]) for _, row in found[:4].iterrows())


@pytest.mark.filterwarnings("ignore:.*nothing leads to")
@pytest.mark.parametrize("seed", range(100, 120))
def test_squared_changes_of_the_chance_add_up_to_its_variance(seed):
    one, planner = prepared(loaded(*generated(seed)), None)
    best = Solver(planner.plan(one)).solve(to_win=True)
    source, target, chance = best.transitions()
    squares = best.visits[source] * chance @ (best.wins[target] - best.wins[source]) ** 2
    assert squares == pytest.approx(best.won * (1 - best.won), abs=1e-9)


def fun_line(played):
    return teladi_sim.fun(played, trials=2000).about.answers["fun"]


def test_it_plays_to_win_whatever_the_goal():
    greedy = loaded(known.BURGLARS, known.BREAK_IN | {"goal": "-won"})
    assert rows(greedy, trials=0)["exact"]["won"] == pytest.approx(0.777543, abs=5e-7)


def test_what_follows_the_deciding_roll_is_foregone_and_bookkeeping_takes_no_time():
    early = adventure(check(**LOSE), BOOKKEEPING, check(), BOOKKEEPING, check(), check())
    foregone = rows(early).loc["foregone"]
    assert is_near(foregone, 1.5 / 2.5)  # half the runs have 3 such turns of 4, and half 0 of 1
    assert foregone["sign"] == "warning"


def test_the_longest_run_of_failures_is_that_of_the_member_who_fares_worst():
    turns = [check(who="Ann"), check(0, "management", who="Bo")] * 8
    streaks = (
        max((len(list(run)) for failed, run in groupby(rolls) if failed), default=0)
        for rolls in product((True, False), repeat=8)
    )
    streak = rows(adventure(*turns, crew=[BO, ANN])).loc["failure_streak"]
    assert is_near(streak, sum(streaks) / 2**8)
    assert "Ann has most" in streak["meaning"]


def test_a_wait_counts_the_turns_of_others_and_a_boarding_is_everyones():
    ann, bo, fight = check(who="Ann"), check(who="Bo"), {"kind": "boarding", "difficulty": 4}
    turns = [bo, *[ann] * 9, BOOKKEEPING, fight, *[ann] * 5]
    found = teladi_sim.fun(adventure(*turns, crew=[ANN, BO]), trials=100)
    assert found.set_index("measure")["simulated"]["longest_wait"] == 9
    assert "Bo can expect to wait 9 turns for a roll" in found.about.headline


def test_partials_are_a_share_of_the_checks():
    ann = ANN | {"xp": {"piloting": 0.2}}
    assert is_near(rows(adventure(check(3.5), check(3), crew=[ann])).loc["partials"], 1 / 12)


def test_a_roll_that_is_taken_back_is_no_failure():
    sure = {"name": "Again", "reroll": True, "uses": 1, "bonus": 9}
    contest = {"id": "duel", "kind": "check", "check": "opposed", "stat": "cool", "difficulty": 2}
    duel = known.BREAK_IN | {"events": [contest | LOSE]}
    found = rows(loaded(known.BURGLARS | {"abilities": [sure]}, duel), trials=500)
    assert found["simulated"]["failure_streak"] == 0


def test_a_game_without_partials_has_no_row_for_them():
    game = known.BURGLARS | {"check": known.BURGLARS["checks"]["opposed"]}
    contest = {"id": "duel", "kind": "check", "stat": "cool", "difficulty": 2}
    assert "partials" not in rows(loaded(game, known.BREAK_IN | {"events": [contest]})).index


def test_the_picture_follows_the_runs_that_are_won_and_the_others():
    gates = adventure(check(1, **LOSE), BOOKKEEPING, check(**LOSE))
    (chart,) = teladi_sim.fun(gates).about.charts
    middle = chart.data.pivot_table("chance to win", "runs", "turns played")
    expected = [[5 / 12, 1 / 2, 1], [5 / 12, 1 / 2, 0]]
    assert middle.to_numpy() == pytest.approx(np.array(expected), abs=0.003)


def test_a_dull_adventure_gets_its_warnings_and_a_lively_one_none():
    assert fun_line(adventure(check())) == (
        "5 warning signs: the players have nothing to decide; "
        "the chance to win hardly moves (0.0 percentage points in a whole session); "
        "a crew that falls behind seldom comes back (0% of wins); "
        "100% of a session is played with its end all but certain; "
        "partial successes are rare (0% of checks)."
    )
    assert fun_line(loaded(*known.TABLES["convoy"])) == "The signs are good."


def test_it_says_that_signs_are_no_proof_and_that_the_thresholds_are_assumed():
    about = teladi_sim.fun("the-derelict", trials=0).about
    assert "no proof" in about.notes[0]
    assert about.basis.startswith("Assumed: What is wanted of each sign")


class Remote(ThreadPoolExecutor):
    """It works on a copy, as another machine would."""

    def submit(self, work):
        return super().submit(pickle.loads(pickle.dumps(work)))


def test_chunks_give_the_same_wherever_they_run(monkeypatch):
    monkeypatch.setattr(fun_module, "_STEPS_A_CHUNK", 3_000)
    break_in = loaded(*known.TABLES["break-in"])
    alone = teladi_sim.fun(break_in, trials=1000, workers=1)
    with Remote(2) as executor:
        assert_frame_equal(alone, teladi_sim.fun(break_in, trials=1000, executor=executor))
    assert (alone["trials"] == 1000).all()


def test_past_exact_reach_only_real_runs_have_intervals(monkeypatch):
    exact = solving.Solver
    monkeypatch.setattr(solving, "Solver", lambda *given, **keys: exact(*given[:2], 50, **keys))
    found = rows(loaded(*known.TABLES["break-in"]))
    assert found["exact"].isna().all()
    assert found["low"].dropna().index.tolist() == ["won", "agency"]
    assert is_near(found.loc["won"], known.WON["break-in"]["best"])


def test_the_rules_alone_are_enough(records):
    found = {row["measure"]: row for row in records("fun --crew-size 3 --trials 500")}
    assert 0.5 < found["won"]["exact"] < 0.95
    assert found["partials"]["sign"] == "warning"  # the draft's own flaw


def test_a_mix_is_refused_beside_an_adventure(refused):
    assert "mix: an adventure has its own" in refused("fun the-derelict --mix trading")


def test_a_rough_model_gives_no_sign_of_choices_or_suspense(monkeypatch):
    monkeypatch.setattr("teladi_sim.balance.adventures.fun.MAX_STATES", 2_000)
    result = teladi_sim.fun("the-salt-road", trials=2_000)
    signs = result.set_index("measure")["sign"]
    assert set(signs[["agency", "swing", "comeback", "foregone"]]) == {""}
    assert "cannot be judged" in result.about.headline
