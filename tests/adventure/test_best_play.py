"""The solver: known values, loops, `max_events`, and what it does past its reach."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import teladi_sim
from teladi_sim.adventure import counting, solver, sweeps
from teladi_sim.adventure.decisions import banned
from teladi_sim.adventure.exploring import stretches
from teladi_sim.adventure.load import from_table
from teladi_sim.adventure.solver import Solver
from teladi_sim.adventure.story import story
from teladi_sim.estimate import progress
from teladi_sim.estimate.intervals import disagreements
from teladi_sim.estimate.sampling import stream
from tests.adventure.generating import DRAFT, generated
from tests.adventure.known import BANS, COMEBACK, SWING, TABLES, WON
from tests.adventure.making import (
    ANN,
    BO,
    LOSE,
    adventure,
    check,
    choice,
    effect,
    loaded,
    measures,
    plan_of,
    table_of,
    trade,
)
from tests.adventure.reference import Solved
from tests.storm.shapes import climb, gauntlet

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing leads to")


@pytest.mark.parametrize("name", TABLES)
def test_known_chances_under_each_policy(name):
    for policy, expected in WON[name].items():
        won = teladi_sim.play(loaded(*TABLES[name]), policy=policy).iloc[0]
        assert won["exact"] == pytest.approx(expected, abs=5e-7)
        assert not disagreements(np.array(won["exact"]), won["simulated"], won["trials"])


@pytest.mark.parametrize("name", TABLES)
def test_known_bans_swings_and_comebacks(name):
    solving = Solver(plan_of(loaded(*TABLES[name])))
    best = solving.solve()
    wins = solving.solve_each([banned(None, one) for one in BANS[name]], lambda s: s.wins[s.start])
    bans = {one: best.won - won for one, won in zip(BANS[name], wins, strict=True)}
    assert bans == pytest.approx(BANS[name], abs=5e-7)
    source, target, chance = best.transitions()
    weights, changes = best.visits[source] * chance, best.wins[target] - best.wins[source]
    assert weights @ abs(changes) == pytest.approx(SWING[name], abs=5e-5)
    assert weights @ changes**2 == pytest.approx(best.won * (1 - best.won))
    steady = best.visits_until(best.wins < best.won / 2)[best.is_won].sum()
    assert 1 - steady / best.won == pytest.approx(COMEBACK[name], abs=5e-7)


@pytest.mark.parametrize("seed", [1, 5, 6, 11, 13, 17, 18])
def test_runs_with_real_dice_end_as_often_as_was_worked_out(seed):
    plan, rng = plan_of(loaded(*generated(seed))), stream(seed, "stories")
    solution = Solver(plan).solve("random")
    wins = np.mean([story(plan, rng, "random", solution).ending == -1 for _ in range(150)])
    assert not disagreements(np.array(solution.won), wins, 150)


def test_real_dice_give_amounts_their_distribution():
    hurt = {"hull": "roll - 4 - 1d2"}
    plan = plan_of(adventure(check(failure=hurt), resources={"hull": 5}))
    rng, solution = stream(1, "stories"), Solver(plan).solve()
    runs = [story(plan, rng, solution=solution).events[0] for _ in range(300)]
    for event in runs:
        roll, *damage = map(int, event.dice.split(";"))
        assert event.after["hull"] == (5 + roll - 4 - damage[0] if roll < 4 else 5)
    assert {event.after["hull"] for event in runs} == {0, 1, 2, 3, 5}


class TestIdling:
    def test_an_option_that_idles_does_not_tie_its_way_into_never_winning(self):
        found = measures(adventure(choice(wait={"next": "e1"}, go={}), check(**LOSE)))
        assert found[["won", "unfinished"]].tolist() == [0.5, 0]

    def test_nor_does_one_that_takes_the_long_way_round(self):
        events = choice(stroll={}, go={"next": "e4"}), check(), effect(next="e1"), check(**LOSE)
        solution = Solver(plan_of(adventure(*events))).solve()
        assert solution.won == 0.5
        assert not solution.graph.counted
        assert solution.ledger.visits == {"e1": 1, "e4": 1}

    def test_the_first_policy_may_idle_for_ever(self):
        result = teladi_sim.play(adventure(choice(wait={"next": "e1"}, go={})), policy="first")
        assert result["exact"][:3].tolist() == [0, 0, 1]
        assert "max_events (200) cuts 100%" in result.about.headline

    def test_a_goal_may_be_best_met_by_being_stopped(self):
        events = [choice(pay={"credits": -50}, wait={"next": "e1"})]
        found = measures(adventure(*events, credits=100, goal="credits"))
        assert found[["goal", "unfinished"]].tolist() == [100, 1]

    def test_of_equal_options_the_shortest_is_taken_and_then_the_first(self):
        ways = choice(long={}, a={"credits": 1, "next": "won"}, b={"credits": 2, "next": "won"})
        assert measures(adventure(ways, effect(credits=9)))["credits"] == 1

    def test_a_tiny_chance_is_not_a_tie_with_giving_up(self):
        events = choice(give_up={"next": "lost"}, go_on={}), *[check(5, **LOSE)] * 30
        assert measures(adventure(*events))["won"] == pytest.approx(6.0**-30, rel=1e-9, abs=0)


class TestMaxEvents:
    @pytest.mark.parametrize("events", [201, 250, 1000])
    def test_a_default_never_cuts_a_run_that_does_not_loop(self, events):
        assert measures(adventure(*[effect()] * events))["won"] == 1

    def test_a_long_adventure_has_room_for_a_retry(self):
        long = adventure(check(failure={"next": "e1"}), *[effect()] * 250)
        assert measures(long)["won"] == pytest.approx(1, abs=1e-15)

    def test_a_default_lets_a_countdown_run_out(self):
        days = effect(days=-1, next="e1") | {"when": "days > 0"}
        assert measures(adventure(check(), days, resources={"days": 300}))["won"] == 1

    def test_a_limit_that_is_given_cuts_and_the_headline_names_it(self):
        result = teladi_sim.play(adventure(check(failure={"next": "e1"}), max_events=2), trials=0)
        assert result["exact"][:3].tolist() == [0.75, 0, 0.25]
        assert "max_events (2) cuts 25.0% of runs" in result.about.headline

    def test_events_that_are_passed_over_do_not_count(self):
        events = effect(), effect() | {"when": "false"}, choice(shut={"when": "credits > 0"})
        assert measures(adventure(*events, max_events=1))["won"] == 1

    @pytest.mark.parametrize("playings", [1, 2])
    @pytest.mark.parametrize("limit", [126, 127, 130, 131])
    def test_events_are_counted_only_if_the_limit_cuts_one_run_in_ten_billion(
        self, limit, playings
    ):
        skipped, retry = effect() | {"when": "false"}, check(5, failure={"next": "e1"})
        part = {"name": "Try", "repeat": playings, "events": table_of(skipped, retry)["events"]}
        solution = Solver(
            plan_of(from_table(table_of(adventures=[part], max_events=limit)))
        ).solve()
        assert solution.graph.counted == (playings * (5 / 6) ** limit > 1e-10)

    def test_best_play_knows_how_many_events_are_left(self):
        """A retry wins one time in six, and the last event is better spent on an even chance."""
        retry = check(5, success={"next": "won"}, failure={"next": "e1"})
        events = choice(slow={}, quick={"next": "e3"}), retry, check(**LOSE)
        solution = Solver(plan_of(adventure(*events, max_events=6))).solve()
        assert solution.graph.counted
        assert solution.won == pytest.approx(1 - Fraction(5, 6) ** 2 / 2)

    @pytest.mark.parametrize("goal", ["won", "won - credits"])
    def test_events_are_not_counted_where_that_cannot_matter(self, goal):
        events = check(failure={"next": "e1"}), choice(a={"credits": 5}, b={"credits": 2})
        solution = Solver(plan_of(adventure(*events, goal=goal))).solve()
        assert not solution.graph.counted
        assert solution.states < 10

    def test_a_resource_that_grows_for_ever_still_gets_an_exact_answer(self):
        events = check(failure={"heat": 1, "next": "e1"}), choice(a={}, b={})
        found = measures(adventure(*events, resources={"heat": 0}))
        assert found[["won", "resource: heat"]].tolist() == pytest.approx([1, 1])


def test_a_loop_cut_into_stretches_has_the_same_solution(monkeypatch):
    table = climb(4, 4, 3, 1).table | {"max_events": 2000}
    whole = measures(from_table(table))
    monkeypatch.setattr(stretches, "_STRETCH", 10)
    assert sum(block.loops for block in Solver(plan_of(from_table(table))).solve().graph.blocks) > 3
    assert measures(from_table(table)).to_dict() == pytest.approx(whole.to_dict(), abs=1e-11)


def test_a_loop_whose_states_come_back_agrees_with_brute_force():
    table = climb(2, 2, 1, 0).table | {"max_events": 100}
    solution = Solver(plan_of(from_table(table))).solve()
    assert not solution.graph.counted
    assert solution.won == pytest.approx(Solved(DRAFT, table).won, abs=1e-10)


@pytest.mark.parametrize("idles", [False, True])
def test_leaping_comes_to_what_plain_sweeps_do(monkeypatch, idles):
    """Where the crew may idle, a value that leapt too high would never come down."""
    table = climb(12, 10, 6, 1).table
    table["events"][0]["options"] += [{"name": "wait"}] * idles
    solving, leaps, leapt = Solver(plan_of(from_table(table))), [], sweeps._leapt
    monkeypatch.setattr(sweeps, "_leapt", lambda *given: leaps.append(leapt(*given)) or leaps[-1])
    quick = solving.solve()
    assert any(leaps)
    (loop,) = (block for block in quick.graph.blocks if block.loops)
    assert sweeps._is_always_left(loop, quick.graph.size) != idles
    monkeypatch.setattr(sweeps, "_SWEEPS_BEFORE_LEAPING", -1)
    plain = solving.solve()
    assert quick.values == pytest.approx(plain.values, rel=1e-12, abs=0)
    assert quick.visits == pytest.approx(plain.visits, abs=1e-12)


def test_leaping_does_not_hide_that_runs_are_cut(monkeypatch):
    solving = Solver(plan_of(from_table(climb(6, 6, 4, 0).table | {"max_events": 150})))
    quick = solving.solve()
    monkeypatch.setattr(sweeps, "_SWEEPS_BEFORE_LEAPING", -1)
    assert quick.graph.counted
    assert quick.won == solving.solve().won < solving.uncounted.won


def test_runs_follow_a_policy_whose_states_have_accounts_past_four_bytes():
    digging = choice(dig={"gold": 4_000_000}, rest={"hull": 1})
    selling = check(4, success={"credits": "gold * gold / 1000"}, failure={"hull": -1})
    again = effect(legs=-1, next="e1") | {"when": "legs > 0"}
    stores = {"hull": 3, "gold": 0, "legs": 2}
    mine = adventure(digging, selling, again, resources=stores, lose_when="hull + gold == 0")
    assert measures(mine, "simulated", trials=2000)["won"] == measures(mine)["won"] == 1


class TestCampaigns:
    def test_its_own_resource_replaces_a_lasting_one_for_just_that_playing(self):
        def part(name, **keys):
            return {"name": name, "events": [{"id": "e"} | effect(luck=-1)], **keys}

        parts = [part("A"), part("B", resources={"Luck": 50}), part("C")]
        campaign = from_table(table_of(adventures=parts, resources={"luck": 9}))
        assert measures(campaign)["resource: luck"] == 7

    def test_the_crew_plans_across_playings(self):
        now = [{"id": "e"} | choice(spend={"fuel": -1, "credits": 5}, save={})]
        later = [{"id": "e", "when": "fuel == 0"} | effect(next="lost")]
        parts = [{"name": "Now", "events": now}, {"name": "Later", "events": later}]
        campaign = from_table(table_of(adventures=parts, resources={"fuel": 1}))
        assert measures(campaign)["won"] == 1
        assert measures(campaign, policy="random")["won"] == 0.5


def test_a_members_own_resource_is_given_for_each_and_in_all():
    hurt = check(9, who="Bo", failure={"stress": 2})
    resources = {"stress": {"start": 1, "each": True}}
    found = measures(adventure(hurt, effect(stress=1), resources=resources, crew=[ANN, BO]))
    assert found.filter(like="resource").to_dict() == {
        "resource: stress": 6,
        "resource: stress (Ann)": 2,
        "resource: stress (Bo)": 4,
    }


@pytest.mark.parametrize("kind", [{"kind": "check", "stat": "piloting"}, {"kind": "boarding"}])
def test_a_difficulty_that_reads_the_account_is_right_for_each_of_its_values(kind):
    tested = kind | {"difficulty": "credits / 7"} | LOSE
    if kind["kind"] == "boarding":
        tested |= {"progress": 1, "rounds": 1}
    found = measures(adventure(effect(credits="1d50"), tested))["won"]
    wins = [roll > Fraction(account, 7) for account in range(1, 51) for roll in range(1, 7)]
    assert found == pytest.approx(np.mean(wins))


class TestPastExactReach:
    @pytest.fixture
    def traders(self):
        """Insuring is right only if it leaves enough for the debt. Trades scatter the account."""
        insure = choice(insure={"credits": -400, "next": "e5"}, risk={})
        storm = check(2, failure={"credits": -1500})
        events = trade(9.7, buy="ore"), trade(10.3, sell="ore"), insure, storm, effect()
        part = {"name": "Trip", "repeat": 3, "events": table_of(*events)["events"]}
        debt = {"name": "Debt", "events": table_of(effect(credits=-3800))["events"]}
        return from_table(table_of(adventures=[part, debt], crew=[BO], credits=2000))

    def test_the_figure_is_a_floor_and_a_good_one(self, traders, monkeypatch):
        best = measures(traders)["won"]
        assert best > max(measures(traders, policy=p)["won"] for p in ("first", "random")) + 0.05
        monkeypatch.setattr(counting, "MAX_STATES", 5000)
        monkeypatch.setattr(solver, "_WIDEST", 300)
        result = teladi_sim.play(traders, trials=20_000)
        won = result.iloc[0]
        assert np.isnan(won["exact"])
        assert best - 0.03 < won["simulated"] < best + 2 * (won["high"] - won["low"])
        assert "at least" in result.about.headline
        assert "floor" in result.about.headline
        with pytest.raises(teladi_sim.InputError, match="0 trials gives nothing"):
            teladi_sim.play(traders, trials=0)

    @pytest.mark.parametrize("members", [6, 20])
    def test_members_who_each_have_their_own_luck_still_spend_it_well(self, members, monkeypatch):
        """Each has to pass once, and may pay for a second try: 3 in 4."""
        passes = {"name": "success", "when": "roll == 2", "worth": 1}
        game = {
            "name": "Guests",
            "stats": ["cool"],
            "creation": {"experience": 1, "cap": 1},
            "resources": {name: {"start": 1, "each": True} for name in ("luck", "cover")},
            "abilities": [{"name": "Again", "reroll": True, "cost": {"luck": 1}}],
            "check": {"dice": "1d2", "outcomes": [passes, {"name": "failure", "worth": 0}]},
        }
        sneak = {"kind": "check", "stat": "cool", "rolled_by": "everyone", "failure": {"cover": -1}}
        crew = [{"name": f"Guest {number}"} for number in range(members)]
        table = {"name": "Gala", "goal": "cover", "crew": crew, "events": [{"id": "in"} | sneak]}
        monkeypatch.setattr(counting, "MAX_STATES", 500)
        monkeypatch.setattr(solver, "_WIDEST", solver._NARROWEST)
        result = teladi_sim.play(loaded(game, table), trials=4000)
        goal = result.set_index("measure").loc["goal"]
        assert "floor" in result.about.headline
        assert abs(goal["simulated"] - 0.75 * members) < goal["high"] - goal["low"]

    def test_another_policy_is_no_floor(self, traders, monkeypatch):
        monkeypatch.setattr(counting, "MAX_STATES", 500)
        assert "floor" not in teladi_sim.play(traders, policy="first", trials=100).about.headline

    def test_memory_stays_bounded(self, monkeypatch):
        monkeypatch.setattr(counting, "MAX_STATES", 100_000)
        billions = from_table(gauntlet(30, 500, 500, 100, 5000).table)
        tracemalloc.start()
        try:
            assert "floor" in teladi_sim.play(billions, trials=1000).about.headline
            assert tracemalloc.get_traced_memory()[1] < 150e6
        finally:
            tracemalloc.stop()


def test_a_contract_rests_on_what_a_partial_is_worth():
    plain, contract = check(), check(kind="contract", reward=1, ask=9)
    rests_on = [
        teladi_sim.play(adventure(one), trials=0).about.assumed for one in (plain, contract)
    ]
    assert set(rests_on[1]) - set(rests_on[0]) == {"check.partial_worth"}


def test_a_long_solve_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    teladi_sim.play(loaded(*TABLES["convoy"]), trials=0, progress=True)
    assert " states" in capsys.readouterr().err
