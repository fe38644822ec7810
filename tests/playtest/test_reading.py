"""Messy logs give the clean log's result, and what cannot be read is listed."""

import datetime
import re
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from teladi_sim import InputError, load_rules, playtest
from teladi_sim.balance.playtest import table
from teladi_sim.balance.playtest.sheet import blank_log
from teladi_sim.inputs import sheets
from tests.playtest.logs import HEADER, POOL_GAME, of_kind, played, written

ROWS = played(60)
OTHER_TITLES = ["Episode", "Character", "Skill", "Modifier", "DC", "Natural roll (d6)", "Result"]


def commas(row):
    return [str(cell).replace(".", ",") for cell in row]


def shouted(rows):
    return [[str(c).upper() if n % 3 == 1 else f" {c} " for c in row] for n, row in enumerate(rows)]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return playtest(written(tmp_path_factory.mktemp("logs") / "clean.csv", ROWS))


@pytest.mark.parametrize(
    ("rows", "header", "dialect"),
    [
        (ROWS, OTHER_TITLES, {}),
        (list(map(commas, ROWS)), HEADER, {"delimiter": ";"}),
        (list(map(commas, ROWS)), HEADER, {}),
        (ROWS, HEADER, {"delimiter": "\t", "lineterminator": "\r"}),
        ([["Session", "1 and 2"], [], HEADER, *ROWS], ["Our playtest, in March"], {}),
        ([[], *ROWS[:30], [""] * 7, [" "] * 7, HEADER, *ROWS[30:], []], HEADER, {}),
        (shouted(ROWS), HEADER, {}),
        (
            [
                [
                    1,
                    f"{ROWS[0][1]}.",
                    ROWS[0][2],
                    f"{ROWS[0][3]:e}",
                    ROWS[0][4],
                    chr(0xFF10 + ROWS[0][5]),
                    ROWS[0][6],
                ],
                *ROWS[1:],
            ],
            HEADER,
            {},
        ),
        (
            [
                [
                    *row[:5],
                    f"Nat{row[5]}",
                    row[6][:4].replace("succ", "Pass").replace("part", "mixed"),
                ]
                for row in ROWS
            ],
            HEADER,
            {},
        ),
        (
            [["", *row[::-1], "a note,\non two lines"] for row in ROWS],
            ["", *HEADER[::-1], "notes"],
            {},
        ),
    ],
    ids=[
        "titles",
        "semicolons",
        "commas",
        "tabs",
        "title",
        "gaps",
        "case",
        "typing",
        "words",
        "order",
    ],
)
def test_a_messy_log_gives_the_clean_result(clean, tmp_path, rows, header, dialect):
    messy = playtest(written(tmp_path / "log.csv", rows, header, **dialect))
    assert messy.equals(clean)
    assert messy.about.headline == clean.about.headline


def test_a_workbook_gives_the_same_from_the_sheet_that_has_the_log(clean, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["who", "plays"])
    sheet = book.create_sheet("Rolls")
    for row in [["March"], [], HEADER, *ROWS, [2, None, "morale", 1, 2, "=3+3", "success"]]:
        sheet.append(row)
    book.save(tmp_path / "log.xlsx")
    found = playtest(tmp_path / "log.xlsx")
    assert of_kind(found, "unread") == {"64": 2}
    assert of_kind(found, "spotlight", "dice") == of_kind(clean, "spotlight", "dice")
    assert "Only the sheet Rolls was read" in found.about.notes[0]


def workbook(path, rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.active["XFD1048576"].number_format = "0.0"  # empty, as formatting a whole sheet leaves it
    book.create_sheet("Empty")
    book.save(path)
    return path


def test_a_workbooks_dates_errors_and_ticks_are_read_as_they_show(tmp_path):
    rows = [
        *([], [], [None, None, "date", "who", "roll"]),
        [None, None, datetime.date(2025, 3, 1), "Ada", 1],
        [None, None, datetime.date(2025, 3, 1), "Ada", "#DIV/0!"],
        [None, None, datetime.datetime(2025, 3, 8, 19, 30), "Ada", True],
    ]
    found = playtest(workbook(tmp_path / "log.xlsx", rows))
    why = dict(found.query("kind == 'unread'")[["subject", "finding"]].to_numpy())
    assert list(why) == ["5", "6"]
    assert "'#DIV/0!'" in why["5"]
    assert "'True'" in why["6"]
    assert "3 rolls from 2 sessions" in found.about.headline


def test_long_whole_numbers_in_a_workbook_keep_their_last_digits(tmp_path):
    rows = [["session", "who"], [20250301193001, "Ada"], [20250301193002, "Ada"]]
    assert "from 2 sessions" in playtest(workbook(tmp_path / "log.xlsx", rows)).about.headline


def test_a_note_well_away_from_the_table_is_listed_by_its_row(tmp_path):
    found = playtest(workbook(tmp_path / "log.xlsx", [HEADER, *ROWS], AZ5000="Buy snacks"))
    assert of_kind(found, "unread") == {"5000": 1}


@pytest.mark.parametrize(
    ("cells", "corner"),
    [
        ({"CA1000000": 1}, "column CA and row 1,000,000"),
        ({"XFD1": "x", "A5000": "y"}, "column XFD and row 5,000"),
    ],
)
def test_cells_that_would_take_gigabytes_to_reach_are_refused(tmp_path, cells, corner):
    with pytest.raises(InputError, match=f"log.xlsx: a sheet is nearly empty.* {corner}"):
        playtest(workbook(tmp_path / "log.xlsx", [HEADER, *ROWS], **cells))


def test_an_empty_cell_with_a_closing_tag_is_not_in_the_way(clean, tmp_path):
    whole = zipfile.ZipFile(workbook(tmp_path / "whole.xlsx", [HEADER, *ROWS]))
    with whole, zipfile.ZipFile(tmp_path / "log.xlsx", "w") as respelled:
        for name in whole.namelist():
            xml = whole.read(name).decode()
            respelled.writestr(name, re.sub('(<c r="XFD[^>]*)/>', r"\1></c>", xml))
    assert of_kind(playtest(tmp_path / "log.xlsx"), "spotlight") == of_kind(clean, "spotlight")


def test_a_date_that_calamine_cannot_hold_gets_a_message(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["who", "date"])
    book.active.append(["Ada", -1e18])
    book.active["B2"].number_format = "yyyy-mm-dd"
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(InputError, match=r"log\.xlsx: "):
        playtest(tmp_path / "log.xlsx")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    log = workbook(tmp_path / "log.xlsx", [HEADER, *ROWS])
    monkeypatch.setattr(sheets, "MAX_UNPACKED_BYTES", log.stat().st_size)
    with pytest.raises(InputError, match="unpacked, it is over the limit"):
        playtest(log)


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/worksheets/sheet1.xml"])
@pytest.mark.parametrize("share_left", [0, 0.5])
def test_a_workbook_with_a_part_cut_short_is_refused(tmp_path, part, share_left):
    whole = zipfile.ZipFile(workbook(tmp_path / "whole.xlsx", [HEADER, *ROWS]))
    with whole, zipfile.ZipFile(tmp_path / "log.xlsx", "w") as damaged:
        for name in whole.namelist():
            xml = whole.read(name)
            damaged.writestr(name, xml[: int(len(xml) * share_left)] if name == part else xml)
    with pytest.raises(InputError, match=r"log\.xlsx: this is not a workbook"):
        playtest(tmp_path / "log.xlsx")


def test_the_option_names_a_column_and_overrules_a_guess(clean, records, tmp_path):
    rows = [[*row, "Someone"] for row in ROWS]
    written(tmp_path / "log.csv", rows, ["session", "Held von", *HEADER[2:], "Player"])
    found = records("playtest", "log.csv", "--column", "who=held VON")
    shares = {row["subject"]: row["value"] for row in found if row["kind"] == "spotlight"}
    assert shares == of_kind(clean, "spotlight")


def test_bad_cells_are_listed_by_their_row_and_the_rest_of_the_row_counts(tmp_path):
    (tmp_path / "log.csv").write_text(
        "A title\n\nwho,stat,value,difficulty,roll,outcome\n"
        "Ada,morale,2,5,Unknown,success\n"
        "\n"
        "Unknown,luck,2,5,4,success\n"
        "Ada,morale,2,5,Nat20,success\n"
        "Ada,morale,2,5,5,4,success\n"
        "We stopped for tea\n"
        "Bram,morale,two,,1,failure\n"
        "Total,,8,20,10,\n"
    )
    found = playtest(tmp_path / "log.csv")
    assert of_kind(found, "unread") == {"4": 1, "6": 2, "7": 1, "8": 1, "9": 1, "10": 2, "11": 1}
    assert of_kind(found, "spotlight") == {"Ada": 2 / 3, "Bram": 1 / 3}
    assert of_kind(found, "dice") == {"the table": 2.5}
    assert "'luck', is not one of the game's stats" in "".join(found["finding"])
    assert "7 rows could not be read in full" in found.about.headline


@pytest.mark.parametrize("missing", HEADER)
def test_any_column_may_be_missing(clean, tmp_path, missing):
    place = HEADER.index(missing)
    header, *rows = ([*row[:place], *row[place + 1 :]] for row in [HEADER, *ROWS])
    found = playtest(written(tmp_path / "log.csv", rows, header))
    needs = {"spotlight": ["who"], "stat": ["stat"], "dice": ["roll"], "rulings": HEADER[3:]}
    for kind, columns in needs.items():
        assert of_kind(found, kind) == ({} if missing in columns else of_kind(clean, kind))
    assert not of_kind(found, "unread", "misruled")


def test_totals_in_place_of_dice_are_not_taken_for_bad_rulings(tmp_path):
    totals = [[*row[:5], row[5] + round(row[3]), row[6]] for row in ROWS]
    found = playtest(written(tmp_path / "log.csv", totals))
    assert not of_kind(found, "misruled", "dice")
    assert "needs the dice alone" in found.about.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("log.csv", b"", "", "no header"),
        ("log.csv", b"1,Ada,morale\n", "", "--column who=Character"),
        ("log.csv", b"who,stat\n\n", "", "no rolls"),
        ("log.csv", b"who,Who\nAda,Bram\n", "", "two columns are called 'who'"),
        ("log.csv", b'who,stat\nAda,morale\n"Bram,morale\nAda,morale\n', "", "row 3"),
        ("log.csv", "who\nZoë\n".encode("cp1252"), "", "UTF-8"),
        ("log.csv", b"Hero,stat\nAda,morale\n", "--column who=Heroe", "Did you mean 'Hero'"),
        ("log.csv", b"who\nAda\n", "--column whom=who", "Did you mean 'who'"),
        ("log.csv", b"who\nAda\n", "--column who", "NAME=TITLE"),
        ("log.csv", b"who\nAda\n", "--save-mix mix.toml", "no stats or difficulties"),
        ("log.csv", b"stat\nmorale\n", "--save-mix log.csv --overwrite", "log.csv"),
        ("log.csv", b"stat\nmorale\n", "--output log.csv --overwrite", "an input"),
        ("log.xlsx", b"who\nAda\n", "", "not a workbook"),
        ("log.ods", b"", "", "as .xlsx or as CSV"),
    ],
)
def test_what_cannot_be_read_at_all_is_refused(refused, tmp_path, name, content, options, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refused(f"playtest {name} {options}")
    assert (tmp_path / name).read_bytes() == content


def test_a_log_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 59)
    with pytest.raises(InputError, match="over the limit of 59 rows"):
        playtest(written(tmp_path / "log.csv", ROWS))


def test_the_screen_shows_every_kind_however_many_rows_are_bad(cli, tmp_path):
    written(tmp_path / "log.csv", [[*row[:5], "?", row[6]] for row in played(400)])
    shown = cli("playtest log.csv").stdout
    assert "the first 30 of 400 “unread” rows" in shown
    assert "enough " in shown


@pytest.mark.parametrize("game", ["teladi-gain", "ad-2309", "pool"])
def test_the_blank_sheet_has_only_columns_that_are_read(tmp_path, game):
    (tmp_path / "pool.toml").write_text(POOL_GAME)
    rules = load_rules(tmp_path / "pool.toml" if game == "pool" else game)
    (tmp_path / "log.csv").write_bytes(blank_log(rules) + b",Ada\n")
    found = playtest(tmp_path / "log.csv", rules=rules)
    assert of_kind(found, "spotlight") == {"Ada": 1}
    assert "not used" not in " ".join(found.about.notes)


CELLS = st.sampled_from(
    [
        "",
        "?",
        "0",
        "-1",
        "3",
        "6",
        "6 6",
        "2,5",
        "99999",
        "Ada",
        "grit",
        "morale",
        "clean",
        "success",
        "duel",
    ]
)


@settings(suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.lists(CELLS, max_size=10), max_size=8),
    st.permutations([*HEADER, "check", "best of"]),
    st.booleans(),
)
def test_any_cells_give_an_answer_or_a_message(tmp_path, rows, header, is_pool):
    (tmp_path / "pool.toml").write_text(POOL_GAME)
    log = written(tmp_path / "log.csv", rows, header)
    try:
        said = playtest(log, rules=tmp_path / "pool.toml" if is_pool else None).about.headline
    except InputError as error:
        said = str(error)
    assert said.startswith("The log has") or "no rolls" in said


def test_a_cell_that_is_too_long_is_named_as_the_cause(tmp_path):
    log = written(tmp_path / "log.csv", [["Ada", "1" * 200_000]], ["who", "roll"])
    with pytest.raises(InputError, match="row 2: a cell is over 131,072 characters long"):
        playtest(log)
