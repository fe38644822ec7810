"""A planted imbalance is found and named, and a symmetric game is left alone.

`python -m tests.benchmarks.controls` runs many more.
"""

import pytest

import teladi_sim
from tests.strength.games import STATS, game, roles_for_each
from tests.strength.planted import KINDS, accused, planted, symmetric

SOUND = {"dice": "1d6!", "ties": "succeed", "partial": 2}
"""A check that the audit finds no fault in."""


def everywhere(size, stats=STATS):
    return dict.fromkeys(stats, size)


def with_roles(**roles):
    return game(check=SOUND, roles=roles_for_each(STATS) | roles)


def fair_line(rules, **keywords):
    return teladi_sim.verdict(rules=rules, **keywords).about.headline.splitlines()[0]


@pytest.mark.parametrize("kind", KINDS)
def test_an_imbalance_past_twice_the_tolerance_is_named_at_its_true_size(kind):
    case = next(one for one in (planted(kind, seed) for seed in range(20)) if one.size > 2)
    assert case.is_named
    assert case.error < 0.005


@pytest.mark.parametrize("seed", range(10))
def test_nothing_is_accused_in_a_symmetric_game(seed):
    assert accused(symmetric(seed)) == []


def test_roles_that_are_all_needed_alike_are_fair_and_it_says_why():
    table = teladi_sim.fairness(rules=game(roles=roles_for_each(STATS, 2)))
    assert (table["ban"] > 0.1).all()
    assert set(table["verdict"]) == {"fair"}
    assert "needs every role" in table.about.headline


def test_a_useless_role_does_not_make_the_rest_overpowered():
    assert accused(with_roles(Blank={})) == [("underpowered", "Blank"), ("useless-option", "Blank")]


def test_nor_does_a_twin_of_one_role():
    roles = roles_for_each(STATS, 2)
    assert accused(game(roles=roles | {"Twin": roles["Wits"]})) == []


REVISED = teladi_sim.load_rules("teladi-gain-revised")


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"roles.Hero.bonus": everywhere(3, REVISED.stats)}, ("overpowered", "Hero")),
        (
            {"factions.Odd": everywhere(4, REVISED.stats) | {"morale": -15.5}},
            ("overpowered", "Odd"),
        ),
        ({"check.dice": "1d100"}, ("stats-barely-matter", "checks")),
    ],
)
def test_what_fooled_the_sums_of_modifiers_does_not_fool_play(changes, found):
    table = teladi_sim.audit(rules=REVISED.changed(changes)).query("severity == 'high'")
    assert found in set(zip(table["kind"], table["subject"], strict=True))


def test_a_fair_game_gets_a_yes_and_a_line_on_fun():
    lines = teladi_sim.verdict(rules=with_roles()).about.headline.splitlines()
    assert lines[0].startswith("Is it fair? Yes")
    assert lines[1].startswith("Is it fun? ")


def test_two_roles_cannot_hide_behind_one_another():
    twin = {"bonus": {"wits": 1}, "abilities": [{"name": "Lead", "rolls": 3, "helps": "crew"}]}
    assert "A and B are overpowered together" in fair_line(with_roles(A=twin, B=twin))


@pytest.mark.parametrize("worths", [(10, 5, 1), (0.1, 0.05, 0), (0, -1, -2)])
def test_nor_behind_worths_on_another_scale(worths):
    whens = [{"when": "roll + stat > 7"}, {"when": "roll + stat > 5"}, {}]
    outcomes = [
        {"name": n, "worth": w, **when} for n, w, when in zip("abc", worths, whens, strict=True)
    ]
    roles = roles_for_each(STATS) | {"Hero": {"bonus": everywhere(2)}}
    assert ("overpowered", "Hero") in accused(
        game(check={"dice": "1d6", "outcomes": outcomes}, roles=roles)
    )


def test_nor_behind_a_mix_that_is_not_the_usual_one():
    mixes = {"even": {}, "brawl": {"checks": {"might": 30}}}
    rules = game(check=SOUND, roles=roles_for_each(STATS), mixes=mixes)
    assert "with the mix 'brawl', Might is overpowered" in fair_line(rules)


def test_nor_behind_an_adventure_that_nobody_can_lose(tmp_path):
    walk = tmp_path / "walk.toml"
    walk.write_text(
        'crew = [{ name = "A", role = "Wits" }]\n'
        'events = [{ id = "gate", kind = "check", stat = "wits", difficulty = 5 }]'
    )
    assert "Hero is overpowered" in fair_line(
        with_roles(Hero={"bonus": everywhere(2)}), adventure=walk
    )


def test_an_ability_that_only_an_adventure_can_trigger_is_not_called_fair():
    ability = {"name": "Fury", "when": "heat >= 1", "bonus": 9}
    table = teladi_sim.fairness(
        rules=game(resources={"heat": 0}, roles={"Calm": {}, "Hot": {"abilities": [ability]}})
    )
    assert table["verdict"].tolist() == ["fair", "undecided"]
    assert "“Fury” turns on heat" in " ".join(table.about.notes)


def test_a_role_that_takes_most_of_the_rolls_is_named():
    rules = with_roles(Giant={"abilities": [{"name": "Huge", "dice": "1d6 + 6"}]})
    assert "one Giant takes most of the rolls" in teladi_sim.verdict(rules=rules).about.headline


def test_a_game_with_no_crews_has_a_verdict_from_its_audit():
    verdict = teladi_sim.verdict(rules="ad-2309")
    assert verdict["kind"][0] == teladi_sim.audit(rules="ad-2309")["kind"][0]
    shares = teladi_sim.skill_or_luck().query("game == game.iloc[-1]")["skill"]
    assert f"Skill decides from {shares.min():.0%} " in verdict.about.answers["fun"]
