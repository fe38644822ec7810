"""The one set of edits, judged as a whole."""

import tomllib

import teladi_sim
from teladi_sim.balance import revise as search
from teladi_sim.balance.checks.remedies import Remedy
from teladi_sim.balance.revise import revision
from teladi_sim.results.export import as_table
from teladi_sim.results.result import Result
from tests.game.published import MOVE, game

DRAFT = teladi_sim.load_rules()


def serious(rules):
    findings = teladi_sim.audit(rules=rules).query("severity == 'high'")
    return set(zip(findings["kind"], findings["subject"], strict=True))


def test_the_lines_pasted_together_give_the_revision(tmp_path):
    lines = "\n".join(['extends = "teladi-gain"', *teladi_sim.revise()["line"]])
    (tmp_path / "pasted.toml").write_text(lines, encoding="utf-8")
    assert teladi_sim.load_rules(tmp_path / "pasted.toml").edits_from(revision(DRAFT)) == []


def test_the_bundled_revision_is_what_the_search_finds():
    assert teladi_sim.load_rules("teladi-gain-table").edits_from(revision(DRAFT)) == []


def test_it_needs_one_d6_and_no_number_finer_than_a_half():
    revised = teladi_sim.load_rules("teladi-gain-table")
    assert revised.check.dice in ("1d6", "1d6!")
    numbers = [new for _, _, new in revised.edits_from(DRAFT) if not isinstance(new, str)]
    assert all(number % 0.5 == 0 for number in numbers)


def test_the_fixes_do_not_undo_each_other():
    assert serious("teladi-gain-table") < serious(DRAFT)
    assert (teladi_sim.partials(rules="teladi-gain-table")["possible"] > 0.4).all()


def test_the_headline_owns_up_to_the_cliff_that_is_left():
    assert "experience buys nothing" in teladi_sim.revise().about.headline


def test_a_sound_game_is_left_alone():
    result = teladi_sim.revise(rules=game(MOVE))
    assert result.empty
    assert "No change is needed" in result.about.headline


def test_it_saves_a_variant_and_never_overwrites_unasked(cli, refused, tmp_path):
    assert cli("revise --rules ad-2309 --output better.toml").exit_code == 0
    assert tomllib.loads((tmp_path / "better.toml").read_text("utf-8"))["extends"] == "ad-2309"
    assert not serious("better.toml")
    assert "exists" in refused("revise --rules ad-2309 --output better.toml")


def with_foresight():
    roles = {name: {"bonus": {stat: 1}} for name, stat in (("Brute", "grit"), ("Sage", "wits"))}
    roles["Sage"]["abilities"] = [{"name": "Foresight", "rolls": 2}]
    roles["Brute"]["abilities"] = [{"name": "Rage", "rolls": 2, "stat": "grit"}]
    return game(MOVE, roles=roles, creation={"experience": 2, "cap": 4, "step": 1})


def test_an_overpowered_ability_is_trimmed_rather_than_offset():
    rules = with_foresight()
    assert ("overpowered", "Sage") in serious(rules)
    assert [edit.key for edit in revision(rules).edits_from(rules)] == [
        ("roles", "Sage", "abilities")
    ]
    assert not serious(revision(rules))
    assert "mends every serious problem" in teladi_sim.revise(rules=rules).about.headline


def test_edits_that_bring_a_new_serious_problem_do_not_mend_every_one(monkeypatch):
    swap = {"roles.Sage.abilities": [], "roles.Brute.abilities": [{"name": "Rage", "rolls": 2}]}
    rules = with_foresight()
    draft = search._judged(rules, [Remedy("Hand the ability over", swap)])
    monkeypatch.setattr(search, "_best_draft", lambda _: draft)
    headline = teladi_sim.revise(rules=rules).about.headline
    assert "every serious problem" not in headline
    assert "New, and serious: Brute is overpowered." in headline


def test_the_headline_says_when_the_edits_make_the_game_easier_or_harder():
    best = teladi_sim.compare(DRAFT, "teladi-gain-table").query("change == 'moved'")
    was, now = (f"{best[when].max():.1%}" for when in ("before", "after"))
    headline = teladi_sim.revise().about.headline
    assert "the game gets easier" in headline
    assert headline.endswith(f"from {was} to {now}.")
    assert "the game gets harder" in teladi_sim.revise(rules=with_foresight()).about.headline
    assert "Side effect: the chance of" in teladi_sim.revise(rules="ad-2309").about.headline


def test_an_edit_that_leaves_the_odds_alone_has_no_side_effect():
    rules = teladi_sim.load_rules("teladi-gain-table", {"trade.spread": 0})
    changes = teladi_sim.revise(rules=rules)
    assert changes["mends"].tolist() == ["trade-loop"]
    assert "Side effect" not in changes.about.headline


def test_the_lines_on_the_screen_can_be_pasted_however_long():
    changes = teladi_sim.revise(rules=with_foresight())
    [line] = changes["line"]
    changes = Result.of(
        changes.assign(line=line.replace("sight", "sight and more" * 9)), changes.about
    )
    pasted = "\n".join(one for one in as_table(changes).splitlines() if "roles.Sage" in one)
    assert tomllib.loads(pasted) == tomllib.loads(changes["line"][0])


def test_a_saved_revision_extends_the_file_that_was_asked_about(tmp_path):
    for folder in (tmp_path / "ours", tmp_path / "theirs"):
        folder.mkdir()
        (folder / "house.toml").write_text('extends = "ad-2309"')
        teladi_sim.revise(rules=folder / "house.toml", output=folder / "better.toml")
        assert tomllib.loads((folder / "better.toml").read_text("utf-8"))["extends"] == "house.toml"
