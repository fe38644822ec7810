"""Whole sets of reports, read back."""

import html
import io
import json
import re
import shutil
from functools import cache

import pandas as pd
import pytest

import teladi_sim
from teladi_sim.balance.cross_check import cross_check
from teladi_sim.balance.revise import revision
from teladi_sim.documents import card, changes, overview, reports
from teladi_sim.documents.document import Figure, Heading
from teladi_sim.documents.outline import assembled
from teladi_sim.documents.setting import as_pdf
from teladi_sim.documents.subject import Subject
from tests.documents.reading import ADVENTURE, GAME, contents, pages
from tests.large import large_rules

# Each module-wide report is made once, by one worker.
pytestmark = pytest.mark.xdist_group("reports")

KEY = re.compile(r"\b[a-z_]{3,}\.(?!pdf|toml)[A-Za-z_]{3,}|\b[a-z]+_[a-z]+\b|\s--[a-z]+")


@cache
def prose(path):
    return " ".join(pages(path, fonts=lambda name: "Mono" not in name))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    teladi_sim.report(folder, trials=20_000)
    return folder


def report_on_our_game(folder, **sampling):
    folder.mkdir(exist_ok=True)
    files = {"ours.toml": GAME, "boat.toml": ADVENTURE}
    files["log.csv"] = "Hero,stat,value,roll,outcome\nAda,grit,3,7,clean\nAda,guile,0,6,costly\n"
    for name, text in files.items():
        (folder / name).write_text(text)
    given = {
        "adventure": folder / "boat.toml",
        "playtest": folder / "log.csv",
        "column": "who=Hero",
    }
    teladi_sim.report(folder, rules=folder / "ours.toml", **given, trials=2000, **sampling)
    return folder


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return report_on_our_game(tmp_path_factory.mktemp("ours"))


def test_each_game_gets_its_set(folder):
    names = {path.name for path in folder.glob("*.*")}
    assert {f"teladi-gain{part}.pdf" for part in ("", "-details", "-card", "-changes")} <= names
    assert {"teladi-gain.html", "ad-2309.html", "ad-2309.pdf", "ad-2309-details.pdf"} <= names
    assert not any("could not be worked out" in prose(path) for path in folder.glob("*.pdf"))


def test_the_second_games_details_set_the_games_side_by_side(folder):
    assert "3 below the stated human average" in prose(folder / "ad-2309.pdf")
    details = prose(folder / "ad-2309-details.pdf")
    assert "Teladi Gain" in details
    assert "agree with the exact ones" in details


@pytest.mark.parametrize("name", ["teladi-gain", "ad-2309", "ours"])
def test_the_report_is_short_and_in_words(folder, ours, name):
    path = (ours if name == "ours" else folder) / f"{name}.pdf"
    text = prose(path)
    assert len(pages(path)) <= 8
    assert KEY.findall(text) == []
    for part in ("Is it fair?", "Is it fun?", "Who is strong, and why", "What we assumed"):
        assert part in text


def test_page_one_has_one_set_of_changes_whose_lines_make_the_revision(folder, tmp_path):
    first, found = pages(folder / "teladi-gain.pdf")[0], teladi_sim.revise()
    for text in [*found["change"], *found["line"], found.about.headline]:
        assert "".join(text.split()) in "".join(first.split())
    page = (folder / "teladi-gain.html").read_text(encoding="utf-8")
    (tmp_path / "pasted.toml").write_text(
        html.unescape(re.search("(?s)<pre.*?>(.*?)</pre>", page)[1])
    )
    pasted = teladi_sim.load_rules(tmp_path / "pasted.toml")
    assert pasted.edits_from(revision(teladi_sim.load_rules())) == []
    assert pasted.edits_from(teladi_sim.load_rules("teladi-gain-table")) == []


def test_the_drafts_last_page_is_well_filled(folder):
    *earlier, last = pages(folder / "teladi-gain.pdf")
    assert "What we assumed" in last
    assert len(last) > min(map(len, earlier)) / 2


def test_the_details_have_the_errata_and_the_cross_check(folder):
    text = prose(folder / "teladi-gain-details.pdf")
    assert "950Cr" in text
    assert "agree with the exact ones. " in text
    assert "20,000 trials each, from seed 2976" in text


def test_each_figure_has_its_data_as_csv(folder):
    for name in ("teladi-gain", "teladi-gain-details"):
        files, text = sorted((folder / name).glob("*.csv")), prose(folder / f"{name}.pdf")
        assert f"Figure {len(files)}." in text
        assert f"Figure {len(files) + 1}." not in text
    [odds] = [file for file in files if file.name.endswith("chance-of-success.csv")]
    assert pd.read_csv(odds).set_index(["stat", "difficulty"])["chance"][3.4, 6.5] == 0.5


def test_every_rung_on_the_card_is_its_own_and_can_give_a_partial(folder):
    [text] = pages(folder / "teladi-gain-card.pdf")
    assert "session who stat value difficulty roll outcome" in text
    assert "For specialists who keep back half a point" in text  # so `ladder` gives other figures
    for stat, role in (("Management", None), ("Piloting", "Pilot")):
        row = re.search(rf"{stat}[A-Za-z, ]*((?:[\d.]+ \d+% \+ \d+% ?|– ?)+)", text)[1]
        rungs = re.findall(r"([\d.]+) (\d+)% \+ (\d+)%", row)
        assert len({success for _, success, _ in rungs}) == len(rungs) >= 4
        for difficulty, *shown in rungs:
            odds = teladi_sim.check(stat, difficulty, value=3.5, role=role, trials=0)["exact"]
            assert list(map(int, shown)) == [round(100 * chance) for chance in odds[:2]]
            assert odds[1] > 0


def test_the_card_stays_one_page_with_many_stats_and_wide_dice():
    rules = large_rules({"check.dice": "1d20", "creation.cap": 12})
    subject = Subject("large", rules, base=rules)  # so that no revision is searched for
    _, pdf = as_pdf(assembled(card.outline(subject), subject))
    assert len(pages(io.BytesIO(pdf))) == 1


def test_a_game_of_ones_own_hears_nothing_of_parts_that_it_lacks(ours):
    lacked = re.compile(
        r"teladi(?!-sim)|\btrad(e|ing)|negotiat|boarding|\bvot[ei]|faction|repair", re.I
    )
    for path in ours.glob("*.pdf"):
        assert lacked.findall(prose(path)) == []
        assert "could not be worked out" not in prose(path)


def test_ad_2309s_report_is_about_itself(folder):
    assert "Teladi" not in prose(folder / "ad-2309.pdf")


def test_an_adventure_and_a_playtest_get_their_chapters(ours):
    text = prose(ours / "ours.pdf")
    # With Grit 1, and 2 more for the favour, 2d6 fails only on a 2 or a 3.
    for part in ("The night boat", "91.7%", "deadliest event is reef", "the harbour", "Is it fun?"):
        assert part in text[text.index("Your adventures") : text.index("Your playtest")]
    assert "Row 3. It was ruled costly." in text


def written(outline, subject, title):
    only = outline._replace(topics=[one for one in outline.topics if one.title == title])
    return assembled(only, subject).chapters[0].blocks


def test_an_adventure_that_any_crew_wins_does_not_contradict_the_verdict(tmp_path):
    teladi_sim.init(tmp_path)
    rules = teladi_sim.load_rules()
    easy = teladi_sim.load_adventure(tmp_path / "my-adventure.toml", rules=rules)
    assert "overpowered" not in teladi_sim.fairness(adventure=easy).about.headline
    subject = Subject("draft", rules, adventures=[easy])
    lead, how, *_ = written(overview.outline(subject), subject, "Who is strong, and why")
    assert "Captain (8.0 points)" in lead.text
    assert "nearly always wins your adventures" in how.text


def test_a_problem_that_only_an_adventure_brings_out_still_gets_advice(tmp_path):
    teladi_sim.init(tmp_path, template="2d6")
    rules = teladi_sim.load_rules(tmp_path / "my-game.toml")
    own = teladi_sim.load_adventure(tmp_path / "my-adventure.toml", rules=rules)
    subject = Subject("game", rules, adventures=[own])
    said = str(written(overview.outline(subject), subject, "The verdict"))
    assert "Daredevil is underpowered" in said
    assert "Give it a larger bonus" in said
    assert "No change is needed" not in said


def test_a_figure_that_shows_no_difference_is_left_out(tmp_path):
    teladi_sim.init(tmp_path, template="2d6")
    rules = teladi_sim.load_rules(tmp_path / "my-game.toml")
    subject = Subject("game", rules.changed({"strength.events": 5}), base=rules)
    strength = written(overview.outline(subject), subject, "Who is strong, and why")
    assert not any(isinstance(block, Figure) for block in strength)
    pairs = written(changes.outline(subject), subject, "The odds and the builds")
    assert Heading("Success, unchanged") in pairs


def test_the_same_inputs_give_the_same_bytes_for_any_workers(ours, tmp_path):
    assert contents(report_on_our_game(tmp_path, workers=1)) == contents(ours)


@pytest.fixture(scope="module")
def with_own_tables(folder, tmp_path_factory):
    """The bundled games' reports, and then those of a variant with one of their names."""
    both = tmp_path_factory.mktemp("variant")
    shutil.copytree(folder, both, dirs_exist_ok=True)
    sourced = json.dumps(list(teladi_sim.load_rules("ad-2309").assumed))
    (both / "AD-2309.toml").write_text(f'extends = "ad-2309"\nsourced = {sourced}')
    teladi_sim.report(both, rules=both / "AD-2309.toml", trials=0)
    return both


def test_a_designers_own_tables_are_never_called_our_assumptions(with_own_tables):
    for name in ("AD-2309-variant.pdf", "AD-2309-variant-details.pdf"):
        assert re.findall("(?i)assum|supplied", prose(with_own_tables / name)) == []


def test_a_variant_leaves_the_games_own_reports(folder, with_own_tables):
    assert contents(folder).items() < contents(with_own_tables).items()


def test_a_run_that_is_stopped_after_its_first_pdf_writes_nothing(tmp_path, monkeypatch):
    def set_one_then_stop(document):
        if document.name != "ours":
            raise KeyboardInterrupt
        return as_pdf(document)

    monkeypatch.setattr(reports, "as_pdf", set_one_then_stop)
    with pytest.raises(KeyboardInterrupt):
        report_on_our_game(tmp_path)
    assert sorted(contents(tmp_path)) == ["boat.toml", "log.csv", "ours.toml"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--output .", "teladi-gain.pdf: a report would replace this file"),
        ("--output teladi-gain.pdf", "need a folder"),
        ("--adventure missing.toml", "missing.toml"),
        ("--rules ad-2309 --adventure the-derelict", "this ruleset is for ad-2309"),
        ("--playtest missing.csv", "missing.csv"),
        ("--column who=Hero", "no log is given"),
    ],
)
def test_bad_input_is_refused_and_the_rulebook_is_left(refused, tmp_path, options, cause):
    (tmp_path / "teladi-gain.pdf").write_bytes(b"the rulebook")
    assert cause in refused(f"report {options}")
    assert (tmp_path / "teladi-gain.pdf").read_bytes() == b"the rulebook"


def test_a_loaded_adventure_is_reported_under_the_rules_that_it_keeps(ours, tmp_path, monkeypatch):
    boat = teladi_sim.load_adventure(ours / "boat.toml", rules=ours / "ours.toml")
    monkeypatch.setattr(reports, "_files", lambda *_: {})
    written = teladi_sim.report(tmp_path, adventure=boat)
    assert written["report"][0] == "Smugglers: Balance report"


def test_the_cross_check_raises_the_alarm_over_a_wrong_figure():
    checks = teladi_sim.sweep(trials=10_000)
    assert "DISAGREE" not in cross_check({"checks": [checks]}, seed=1).about.headline
    checks.loc[checks["exact"] == 0.5, "simulated"] += 0.06
    assert "DISAGREE" in cross_check({"checks": [checks]}, seed=1).about.headline
