"""The audit as a whole: the draft's known faults, and what any ruleset's audit says."""

import pytest

import teladi_sim
from teladi_sim.adventure.load import from_table
from teladi_sim.results.export import as_table
from tests.game.published import heist


def test_the_drafts_known_faults_in_its_check():
    found = teladi_sim.audit().set_index(["kind", "subject"])
    assert list(found.loc["partial-unreachable"].index) == [
        "whole-number stat",
        "whole-number difficulty",
    ]
    assert found.loc["fraction-cliff"]["value"].item() == pytest.approx(1 / 6)
    dead_zone = found.loc["dead-zone"]["finding"].item()
    assert "cannot fail below difficulty 6, and a stat of 0 cannot succeed from 6" in dead_zone


def test_the_worst_come_first():
    order = teladi_sim.audit()["severity"].map({"high": 0, "medium": 1, "low": 2})
    assert order.is_monotonic_increasing


def test_no_part_that_a_game_lacks_is_mentioned():
    text = as_table(teladi_sim.audit(rules=heist())).lower()
    assert [
        word for word in ("faction", "trade", "negotiat", "vote", "board") if word in text
    ] == []


def test_strict_fails_only_on_a_missed_target(cli):
    target = "--set targets.gap.kind=faction-gap --set targets.gap.at_most"
    assert cli("audit --strict").exit_code == 0
    assert cli(f"audit --strict {target}=50%").exit_code == 0
    assert cli(f"audit {target}=0").exit_code == 0
    assert cli(f"audit --strict {target}=0").exit_code == 1


def test_a_loaded_adventure_is_audited_under_the_rules_that_it_keeps():
    rules = heist()
    table = {"crew": [{"name": "Lou", "role": next(iter(rules.roles))}]}
    table["events"] = [{"id": "lock", "kind": "check", "stat": rules.stats[0], "difficulty": 4}]
    job = teladi_sim.load_adventure(from_table({"name": "A job", **table}), rules=rules)
    assert teladi_sim.audit(adventure=job).equals(teladi_sim.audit(adventure=job, rules=rules))


def test_the_verdict_gives_its_two_answers_one_by_one():
    about = teladi_sim.verdict().about
    assert about.answers["fair"].startswith("Not yet. Captain")
    assert about.answers["fun"].startswith("1 warning sign")
    assert about.headline == "Is it fair? {fair}\nIs it fun? {fun}".format(**about.answers)
