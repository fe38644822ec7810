"""The generated adventure: its solver against the engine, and its size."""

import random

import pytest

from teladi_sim.adventure.plan import Planner
from teladi_sim.adventure.solver import Solver
from teladi_sim.balance.strength.generated import thrift, trial
from teladi_sim.balance.strength.generated.mix import demands_of_mix
from teladi_sim.balance.strength.generated.moves import Moves
from teladi_sim.balance.strength.generated.trial import Generated, Size
from teladi_sim.balance.strength.measure import measured
from teladi_sim.balance.strength.session import generated_adventure, written_out
from tests.strength.games import STATS, game, roles_for_each, seeded_game, small_draft


def solved(rules, adventure, policy="best"):
    return Solver(Planner(rules).plan(adventure)).solve(policy, to_win=True).won


def some_crew(rules, seed, size):
    generated = Generated(demands_of_mix(rules, "even", 2), 2, size)
    return generated, tuple(
        random.Random(seed).choices(generated.demands[0].roster.everyone(), k=2)
    )


@pytest.mark.parametrize("seed", range(16))
def test_any_crew_of_any_game_wins_as_often_as_the_engine_says(seed):
    rules = seeded_game(seed, limited=seed % 4 > 0)
    generated, crew = some_crew(rules, seed, Size(3, 2.25))
    assert generated.play([crew])[0] == pytest.approx(
        solved(rules, written_out(generated, crew)), abs=1e-9
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"negotiation.second_roll": "compound", "strength.trade_gain": 7},
        {"strength.boarding_successes": 2.5, "mixes.even.partial_worth": 0.25},
        {"abilities": [{"name": "Bribe", "bonus": 2, "cost": {"credits": 50}}]},
    ],
)
def test_trades_boardings_and_repairs_are_played_as_the_engine_plays_them(changes):
    rules = small_draft(**{"strength.events": 3, "strength.crew_size": 2, **changes})
    assert measured(rules).best == pytest.approx(
        solved(rules, generated_adventure(rules)), abs=1e-9
    )


@pytest.mark.parametrize(
    ("effect", "ability"),
    [
        ("1 + highest(stress) // 2", {"reroll": True, "cost": {"stress": -1}}),
        ("-1", {"bonus": 2, "cost": {"stress": -3}}),  # it loses, unless a miss mends that
        ("1", {"reroll": True, "cost": {"stress": 0}}),
    ],
)
def test_effects_read_and_mend_what_an_ability_has_cost(effect, ability):
    hurts = {"name": "no", "worth": 0, "effect": {"stress": effect}}
    rules = game(
        check={
            "dice": "1d6",
            "outcomes": [{"name": "yes", "when": "roll + stat > 4", "worth": 1}, hurts],
        },
        resources={"stress": {"start": 0, "max": 4, "each": True}},
        lose_when="highest(stress) >= 3",
        abilities=[{"name": "Push", **ability}],
    )
    generated, crew = some_crew(rules, 0, Size(3, 2.5))
    assert generated.play([crew])[0] == pytest.approx(solved(rules, written_out(generated, crew)))


def test_a_game_may_use_the_names_that_the_generated_adventure_would():
    rules = game(resources={"harm": 1, "faced": 2}, strength={"crew_size": 1, "events": 2})
    assert measured(rules).best == pytest.approx(solved(rules, generated_adventure(rules)))


def test_choosing_well_pays_in_the_session_for_fun():
    rules = game()
    session = generated_adventure(rules, choices=True)
    assert solved(rules, session) > solved(rules, session, "random") + 0.02


@pytest.mark.parametrize(
    "table",
    [
        {},
        {"mixes": {"even": {"difficulties": [{"from": 0, "to": 2}]}}},  # it must be made longer
        {"mixes": {"even": {"difficulties": [{"from": 7, "to": 7}]}}},
        {
            "roles": {
                "Plain": {},
                "Lucky": {"abilities": [{"name": "Again", "reroll": True, "uses": 1}]},
            }
        },
    ],
)
def test_the_best_crew_wins_two_in_three(table):
    assert measured(game(**table)).best == pytest.approx(2 / 3, abs=0.025)


def test_it_is_cut_short_where_the_game_itself_ends_most_runs():
    hurts = {"name": "no", "worth": 0, "effect": {"wounds": 1}}
    check = {
        "dice": "1d6",
        "outcomes": [{"name": "yes", "when": "roll + stat > 2", "worth": 1}, hurts],
    }
    measure = measured(
        game(check=check, resources={"wounds": 0}, lose_when="wounds > 0"), crew_size=1
    )
    assert measure.trial.size.events < 10
    assert 0.6 < measure.best < 0.85


def test_held_still_it_shows_a_change_that_helps_everybody():
    before = measured(game())
    richer = game(creation={"experience": 3, "cap": 4, "step": 1})
    assert measured(richer, like=before).best > before.best + 0.1
    assert measured(richer).best == pytest.approx(before.best, abs=0.01)


@pytest.mark.parametrize("seed", [1, 2, 3, 5])
def test_a_rule_of_thumb_comes_close_to_best_play_and_never_beats_it(seed):
    generated, crew = some_crew(seeded_game(seed), seed, Size(6, 4))
    floor = thrift.in_thrifty_play(Moves(generated.demands, crew), 6, 4)
    luck = 4 * 0.5 / thrift.RUNS**0.5
    assert -luck - 0.02 < floor - generated.play([crew])[0] < luck


def test_the_floor_knows_that_stress_which_is_taken_on_leads_to_a_loss():
    hurts = {"name": "no", "worth": 0, "effect": {"stress": 1}}
    rules = game(
        check={
            "dice": "1d6",
            "outcomes": [{"name": "yes", "when": "roll + stat > 3", "worth": 1}, hurts],
        },
        resources={"stress": {"start": 0, "max": 5, "each": True}},
        lose_when="highest(stress) >= 5",
        abilities=[{"name": "Push", "bonus": 1, "cost": {"stress": -2}}],
    )
    generated, crew = some_crew(rules, 0, Size(10, 5.5))
    floor = thrift.in_thrifty_play(Moves(generated.demands, crew), *generated.size)
    assert floor == pytest.approx(solved(rules, written_out(generated, crew)), abs=0.04)


def test_past_exact_reach_it_still_names_the_culprit_and_says_that_it_is_a_floor(monkeypatch):
    monkeypatch.setattr(trial, "MOST_STATES", 1)
    monkeypatch.setattr(thrift, "RUNS", 1000)
    lucky = {"abilities": [{"name": "Again", "reroll": True, "helps": "crew", "uses": 3}]}
    rules = game(
        roles=roles_for_each(STATS[:1]) | {"Lucky": lucky}, creation={"experience": 0, "cap": 4}
    )
    measure = measured(rules, crew_size=2)
    assert measure.standings[1].verdict == "overpowered"
    assert "floor" in " ".join(measure.notes)


def test_a_mix_sets_how_often_a_tag_and_another_kind_of_check_come_up():
    rules = game(
        checks={"duel": {"dice": "1d8"}},
        abilities=[{"name": "Owl", "tag": "Dark", "stat": "wits", "bonus": 1}],
        mixes={"even": {"tags": {"dark": "50%"}, "other_checks": {"Duel": "20%"}}},
    )
    weights = {one.title: one.weight for one in demands_of_mix(rules, "even", 3)}
    assert weights["wits duel"] == pytest.approx(0.2 / 3)
    assert weights["wits check, dark"] == pytest.approx(0.8 * 0.5 / 3)
    assert weights["might check"] == pytest.approx(0.8 / 3)


def test_a_mix_cannot_name_a_kind_of_check_that_the_game_lacks(refused):
    assert "duel" in refused("fairness --set mixes.even.other_checks.duel=0.2")


def test_signs_of_fun_are_read_from_a_crew_that_is_within_exact_reach():
    """Five levels of grit each make 625 states for a crew of four, and 125 for one of three."""
    rules = game(
        stats=["might"],
        creation={"experience": 0, "cap": 4},
        resources={"grit": {"start": 4, "each": True}},
        abilities=[{"name": "Push", "bonus": 1, "cost": {"grit": 1}}],
        strength={"crew_size": 4},
    )
    assert len(generated_adventure(rules, choices=True).crew) == 3
    assert len(generated_adventure(rules, crew_size=4, choices=True).crew) == 4
    assert len(generated_adventure(rules).crew) == 4
