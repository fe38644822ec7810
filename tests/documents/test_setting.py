"""Any document, set as a PDF or as a page."""

import io
import itertools
import operator
from fractions import Fraction

import pandas as pd
import pytest
from pypdf import PdfReader

import teladi_sim
from teladi_sim.documents import odds
from teladi_sim.documents.document import (
    Basis,
    Chapter,
    Document,
    Figure,
    Lead,
    Paragraph,
    Paste,
    Point,
    Points,
    listing,
    small_print,
    table_of,
)
from teladi_sim.documents.outline import footnoted
from teladi_sim.documents.setting import as_page, as_pdf
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About
from tests.documents.reading import GAME, NAMES, pages
from tests.large import large_rules


def document(*blocks, chapters=1, most_pages=None):
    return Document("name", "Title", "Subtitle", [Chapter("One", blocks)] * chapters, most_pages)


def printed(one, **options):
    return pages(io.BytesIO(as_pdf(one)[1]), **options)


def test_names_are_printed_as_they_were_typed():
    data = pd.DataFrame({"name": [*NAMES[:3], "Odd\U0010fffd"], "chance": 0.5})
    chart = Bars(data=data, title="Chart", label="name", value="chance")
    with pytest.warns(UserWarning, match=r"U\+10FFFD"):
        [text] = printed(document(Lead(" ".join(NAMES)), table_of(data), Figure(chart)))
    assert " ".join(NAMES) in text
    assert [text.count(name) for name in [*NAMES[:3], "Odd[U+10FFFD]"]] == [3, 3, 3, 2]


def test_a_document_is_abridged_until_it_fits_and_says_so():
    long = [
        Lead("word " * 2000),
        Points([Point("A", "point " * 90)] * 50),
        table_of({"n": range(99)}),
    ]
    text = printed(document(*long, chapters=6, most_pages=8))
    assert 2 < len(text) <= 8
    assert "rows of 99." in text[0]


def words(count):
    return Paragraph("word " * count)


def test_a_few_lines_do_not_get_a_page_of_their_own():
    assert len(printed(document(words(1000), most_pages=8))) == 1
    assert len(printed(document(words(1300), most_pages=8))) == 2


def test_a_last_page_that_must_stay_gets_its_chapter_whole():
    chapters = [Chapter("Verdict", [words(9)]), Chapter("Long", [words(550)])]
    chapters.append(Chapter("Last", [listing(["word " * 60] * 8)]))
    first, last = printed(Document("name", "Title", "Subtitle", chapters, most_pages=8))
    assert "Long" in first
    assert last.startswith("Last")


def test_small_print_is_never_parted_from_what_it_is_about():
    for count in range(780, 900, 17):
        blocks = [words(count), table_of({"n": range(3)}), *small_print("Note."), words(800)]
        assert not printed(document(*blocks, most_pages=8))[1].startswith("Note.")


@pytest.mark.parametrize("length", [70, 100, 180])
def test_a_long_line_to_paste_is_not_broken(length):
    line = f"roles.Lookout.abilities = [{'{ a = 1 }, ' * 20}"[:length] + "]"
    pdf = as_pdf(document(Paste([line, "a = 1"])))[1]
    assert line in PdfReader(io.BytesIO(pdf)).pages[0].extract_text().splitlines()


def test_assumptions_are_numbered_once_and_a_variants_own_values_are_none():
    rules = teladi_sim.load_rules(None, {"creation.cap": 6})
    first, second = (
        Basis([About(assumed=rules.assumed_among(*keys))])
        for keys in (["vote", "creation"], ["negotiation", "vote"])
    )
    text = " ".join(printed(footnoted(document(first, second), rules)))
    assert "Rests on assumption 1," in text
    assert "Rests on assumptions 1 to 4," in text
    assert text.count(rules.assumed_among("vote")[0].words) == 1
    assert "variant" not in text
    nothing = Basis([About(assumed=rules.assumed_among("creation"))])
    assert "assum" not in printed(footnoted(document(Lead("Sure."), nothing), rules))[0]


def settings(calculator, side, **chosen):
    """What the page shows for these settings: the captions, and each outcome's chance."""
    nodes, captions = calculator.tree.nodes(), []
    caption, children, bars = nodes[calculator.sides[side].root]
    for control in calculator.controls:
        if children:
            option = chosen.get(control.label.split()[0].lower(), control.options[0])
            caption, children, bars = nodes[children[control.options.index(option)]]
            captions.append(caption)
    return "".join(captions), {name: chance for name, _, chance in bars}


def test_the_controls_give_the_odds_of_counting_the_dice():
    draft = teladi_sim.load_rules()
    calculator = odds.calculator([draft, draft.changed({"check.ties": "succeed"})])
    # Each is a character, what the faction and role add to the stat, and the dice that it rolls.
    cases = [
        ("Terran", "Pilot", "Piloting", "ordinary", 2, 2),
        ("Terran", "Pilot", "Morale", "ordinary", -0.5, 1),
        ("Argon", "Engineer", "Engineering", "ordinary", 1.5, 1),
        ("Argon", "Engineer", "Engineering", "repeat repair", 1.5, None),
        ("Yaki", "Engineer", "Engineering", "repeat repair", 3, None),
    ]
    for case, xp, difficulty in itertools.product(cases, ("0", "1.3", "3"), ("4", "6.3", "8.5")):
        *names, adds, dice = case
        chosen = dict(zip(("faction", "role", "stat", "occasion"), names, strict=True))
        stat, target = min(Fraction(xp) + Fraction(adds), 5), Fraction(difficulty)
        totals = [max(f) + stat for f in itertools.product(range(1, 7), repeat=dice or int(stat))]
        for side, beats in enumerate((operator.gt, operator.ge)):
            _, shown = settings(calculator, side, **chosen, experience=xp, difficulty=difficulty)
            wanted = sum(beats(total, target) for total in totals) / len(totals)
            assert shown["success"] == pytest.approx(wanted, abs=0.00051)


def test_the_controls_spend_abilities_and_say_what_a_side_lacks(tmp_path):
    (tmp_path / "game.toml").write_text(GAME)
    game = teladi_sim.load_rules(tmp_path / "game.toml")
    calculator = odds.calculator([game, game.changed({"roles.Cook": {}})])
    spent = settings(calculator, 0, role="Runner", occasion="using Call it in", experience="1")
    assert spent == ("Stat 4.", {"clean": 0.722, "costly": 0.25, "caught": 0.028})
    assert settings(calculator, 0, role="Cook") == ("These rules have no Cook.", {})
    assert settings(calculator, 1, role="Cook")[1]["clean"] == 0.167


def test_the_controls_of_a_large_game_stay_small(monkeypatch):
    monkeypatch.setattr(odds, "_MOST_ROLLS", 2000)
    calculator = odds.calculator([large_rules({"check.dice": "1d100"})])
    assert [len(control.options) for control in calculator.controls[:3]] == [40, 20, 10]
    assert len(calculator.controls[-2].options) < 31
    assert len(as_page(document(calculator))) < 500_000
