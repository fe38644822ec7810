"""Each reading of the rules, flipped."""

import pytest

import teladi_sim
from teladi_sim.balance.variations import read_otherwise
from teladi_sim.extras.teladi.readings import open_readings

DRAFT = teladi_sim.load_rules()
OUTCOMES = [{"name": "hit", "when": "roll + stat > 6", "worth": 1}, {"name": "miss", "worth": 0}]


def test_every_reading_is_flipped_with_the_verdicts_that_hang_on_it():
    # With few builds, the search for the best crew under each reading is quick.
    few = [f"factions.{name}" for name in list(DRAFT.factions)[2:]] + [
        "roles.Pilot",
        "roles.Marine",
    ]
    table = teladi_sim.readings(rules=DRAFT.changed({"remove": few}))
    assert table["average_move"].is_monotonic_decreasing
    assert (table["average_move"] > 0).all()
    rows = table.set_index(["reading", "flipped"])
    assert len(rows) == 11
    assert "that of vote counting: “highest” in place of “sum”" in table.about.headline
    votes, ties = rows.loc["vote.count", "highest"], rows.loc["check.ties", "succeed"]
    assert votes["largest_move"] == pytest.approx(0.91371 - 0.05877, abs=1e-5)
    assert ties["largest_move"] == pytest.approx(1 / 6)
    # One more die turns an even chance into three in four.
    assert rows.loc["repair.fractions", "up"]["largest_move"] == pytest.approx(1 / 4)
    assert "partial-unreachable" in rows.loc["check.partial", "1"]["verdicts"].split("Creates")[0]
    assert (votes["verdicts"], votes["rank_move"]) == ("Creates vote-dictator.", 0)


def test_only_the_rules_that_a_game_has_are_flipped():
    own_check = DRAFT.changed({"check.outcomes": OUTCOMES, "remove": ["vote"]})
    assert {key.partition(".")[0] for key in open_readings(own_check)} == {"negotiation", "repair"}


def test_a_reading_that_the_ruleset_cannot_take_is_left_out():
    table = [{"from": 1, "to": 10, "gain": 60}]
    rules = DRAFT.changed({"negotiation": {"second_roll": "best", "table": table}})
    assert list(read_otherwise(rules, "negotiation.second_roll")) == ["compound"]
