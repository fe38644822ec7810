"""Traps, no-brainers, real decisions, and rules of thumb."""

import re
from functools import cache

import pytest

import teladi_sim
from teladi_sim.balance.adventures import solving
from tests.adventure import known
from tests.adventure.making import LOSE, adventure, check, choice, loaded
from tests.adventure.reference import Solved


@cache
def answer(name):
    return teladi_sim.choices(loaded(*known.TABLES[name]))


def column(result, name):
    return result.set_index("option")[name].to_dict()


@pytest.mark.parametrize("name", known.BANS)
def test_bans_have_their_known_values(name):
    bans = column(answer(name), "ban")
    assert {option: bans[option] for option in known.BANS[name]} == pytest.approx(
        known.BANS[name], abs=5e-7
    )


def test_the_known_adventures_get_their_verdicts():
    assert set(answer("convoy")["verdict"]) == {"real"}
    assert "route and port are real decisions" in answer("convoy").about.headline
    entry = answer("break-in").query("event == 'entry'")
    assert column(entry, "verdict") == {"door": "no-brainer", "window": "trap"}
    assert "Trap: window (at entry). No-brainer: door (at" in answer("break-in").about.headline


def test_a_threshold_is_found_and_put_in_words():
    wear = {"kind": "encounter", "table": [{"hull": -n} for n in range(4)]}
    dock = choice(dock={"next": "e4"}, go={"hull": -2, "next": "won"})
    run = adventure(
        wear, dock, check(), check(**LOSE), resources={"hull": 4}, lose_when="hull <= 0"
    )
    with pytest.warns(match="nothing leads"):
        result = teladi_sim.choices(loaded(known.DRAFT, run.as_table()))
    assert list(column(result, "advice").values()) in (
        ["dock when hull is 2 or less", "otherwise go"],
        ["go when hull is 3 or more", "otherwise dock"],
    )
    assert column(result, "taken") == {"dock": 0.5, "go": 0.5}
    assert column(result, "ban") == pytest.approx({"dock": 0.25, "go": 0.25})
    assert "Following all the advice loses nothing" in result.about.headline


def follower(result):
    """A policy that reads the advice as a player would."""

    def holds(clause, scope):
        name, low, high, bound = re.fullmatch(
            r"(.+) is (\d+)(?: to (\d+)| or (\w+))?", clause
        ).groups()
        value = scope["credits" if name == "the account" else name]
        return (bound == "less" or value >= int(low)) and (
            bound == "more" or value <= int(high or low)
        )

    def policy(event, scope, options):
        rows = [row for row in result.itertuples() if row.event == event and row.option in options]
        for row in rows:
            condition = re.sub(r",| Cr", "", row.advice).partition(" when ")[2]
            clauses = [] if condition in ("", "you can") else condition.split(" and ")
            if all(holds(clause, scope) for clause in clauses):
                return row.option
        return rows[-1].option if rows else None

    return policy


def test_following_the_words_loses_what_is_said_and_little():
    result = answer("convoy")
    followed = Solved(*known.TABLES["convoy"], follower(result)).won
    lost = known.WON["convoy"]["best"] - followed
    assert f"advice loses {100 * float(lost):.1f} percentage points" in result.about.headline
    assert lost < 0.04


def test_a_single_use_is_saved_for_the_roll_that_matters():
    game = known.BURGLARS | {"abilities": [{"name": "Focus", "bonus": 2, "uses": 1}]}
    events = [{"id": name, "kind": "check", "stat": "cool"} for name in ("warm-up", "vault")]
    events[1] |= LOSE
    crew = [{"name": "Lou", "role": "Locksmith", "xp": {"cool": 1}}]
    result = teladi_sim.choices(loaded(game, {"name": "Job", "crew": crew, "events": events}))
    assert result[["event", "option", "taken", "verdict", "advice"]].to_numpy().tolist() == [
        ["warm-up", "Lou: Focus", 0, "trap", "not here"],
        ["vault", "Lou: Focus", 1, "no-brainer", "spend it when you can"],
    ]
    assert result["ban"][1] == pytest.approx(7 / 8 - 1 / 2, abs=1e-12)
    assert "Lou's Focus (37.5 percentage points)" in result.about.headline


def test_a_reroll_is_advised_by_the_outcome_that_was_seen():
    rows = answer("break-in").query("option == 'Sid: Warn'").set_index("event")
    assert rows.loc["porter", "advice"] == "reroll when the outcome is failure"


def test_an_option_that_only_idles_is_a_trap():
    result = teladi_sim.choices(adventure(choice(wait={"next": "e1"}, go={}), check(**LOSE)))
    assert column(result, "verdict") == {"go": "no-brainer", "wait": "trap"}
    assert not result["advice_loses"].any()


def test_equal_options_are_no_traps_and_no_real_decision_either():
    result = teladi_sim.choices(adventure(choice(left={}, right={}), check(**LOSE)))
    assert set(result["advice"]) == {"it makes no difference"}
    assert "no choice is a real decision. Best play" in result.about.headline


def test_of_two_equally_good_options_neither_is_a_trap():
    result = teladi_sim.choices(adventure(choice(left={}, right={}, jump={"next": "lost"})))
    assert column(result, "verdict") == {"left": "real", "right": "real", "jump": "trap"}


def test_options_that_are_never_open_or_never_reached_say_so():
    first = choice(walk={"next": "won"}, fly={"when": "credits > 0"}, dig={})
    result = teladi_sim.choices(
        adventure(first, choice(on={}, back={"next": "lost"}), check(**LOSE))
    )
    advice = column(result, "advice")
    assert advice["fly"] == "it is never open"
    assert advice["on"] == "always pick on (best play never comes here)"
    assert "e2" not in result.about.headline


def test_another_goal_is_weighed_in_its_own_units():
    fees = choice(safe={"credits": 100, "next": "won"}, bold={})
    result = teladi_sim.choices(adventure(fees, check(success={"credits": 300}), goal="credits"))
    assert column(result, "ban") == {"bold": 50, "safe": 0}
    assert "Best play gets the goal to 150, and random play 125" in result.about.headline


def test_past_exact_reach_it_still_answers_and_says_so(monkeypatch):
    exact = solving.Solver
    monkeypatch.setattr(solving, "Solver", lambda *given, **keys: exact(*given[:2], 50, **keys))
    result = teladi_sim.choices(loaded(*known.TABLES["break-in"]))
    assert solving.ROUGH in result.about.notes
    assert "In a coarser model" in result.about.headline
    assert column(result, "verdict")["window"] == "trap"


def test_past_exact_reach_play_that_only_the_limit_ends_gets_a_message(monkeypatch):
    exact = solving.Solver
    monkeypatch.setattr(solving, "Solver", lambda *given, **keys: exact(*given[:2], 3, **keys))
    endless = adventure(
        choice(rest={"fame": -1}, boast={"fame": 1}) | {"next": "e1"},
        resources={"fame": {"start": 0, "max": 9}},
        goal="fame",
    )
    with pytest.raises(teladi_sim.InputError, match="only max_events ends"):
        teladi_sim.choices(endless)


def test_an_adventure_with_no_decision_is_refused_in_one_line(refused):
    assert "the crew has nothing to decide" in refused("choices salt-and-scripture")


def test_the_command_gives_the_columns(records):
    columns = list(records("choices the-derelict")[0])
    assert columns == ["event", "option", "taken", "ban", "verdict", "advice", "advice_loses"]
