import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

import teladi_sim
from teladi_sim.results.export import as_csv, as_json, as_table
from teladi_sim.results.result import About, Result


def rows(table):
    return list(csv.reader(io.StringIO("".join(as_csv(table)))))


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_no_name_becomes_a_formula_in_a_spreadsheet(dtype):
    names = ["=1+1", "+1", "-1", "@x", 'a, "b"', "Élan"]
    table = pd.DataFrame({"=name": pd.Series(names, dtype=dtype), "value": -1.5})
    guarded = ["'=1+1", "'+1", "'-1", "'@x", 'a, "b"', "Élan"]
    assert rows(table) == [["'=name", "value"], *([name, "-1.5"] for name in guarded)]


def test_csv_and_json_keep_every_digit_and_leave_gaps_empty():
    table = pd.DataFrame({"p": [1 / 3, np.nan], "n": [10**13, 0], "who": ['é"', None]})
    assert rows(table)[1:] == [[repr(1 / 3), "10000000000000", 'é"'], ["", "0", ""]]
    assert json.loads("".join(as_json(table))) == [
        {"p": 1 / 3, "n": 10**13, "who": 'é"'},
        {"p": None, "n": 0, "who": None},
    ]


def test_json_is_always_valid():
    table = pd.DataFrame({"x": pd.Series([np.int64(2), np.inf, "a"], dtype=object)})
    assert json.loads("".join(as_json(table))) == [{"x": 2}, {"x": None}, {"x": "a"}]
    assert json.loads("".join(as_json(table[:0]))) == []


def test_a_table_for_people():
    about = About(
        headline="So.",
        notes=("A note.",),
        assumed=(),
        units={"win_rate": "chance", "finding": "prose", "fix": "prose"},
    )
    data = {
        "who": ["泰拉", "[b]A"],
        "win_rate": [0.5, 1],
        "finding": ["Odd.", ""],
        "fix": ["Mend.", ""],
    }
    assert as_table(Result.of(data | {"unknown": np.nan}, about)).splitlines() == [
        *("So.", ""),
        "who   win rate",
        "--------------",
        "泰拉     50.0%",
        "    Odd.",
        "    Fix: Mend.",
        "[b]A      100%",
        *("", "A note.", "Rests on sourced values alone."),
    ]


def test_wrapping_parts_neither_a_path_nor_a_key_from_its_value():
    path = "folder/" * 20
    for start in range(80, 100):
        note = f"{'x' * start} check.ties = 1 in {path}"
        text = as_table(Result.of({"n": [1]}, About(notes=(note,))))
        assert "check.ties = 1" in text
        assert path in text


def test_a_unit_column_sets_each_rows_unit():
    data = {"exact": [0.5, 1200], "unit": ["chance", "credits"]}
    text = Result.of(data, About(units={"exact": "chance"})).as_text()
    assert text.to_dict("list") == {"exact": ["50.0%", "1,200 Cr"]}


def test_what_was_not_computed_is_not_shown():
    shown = set(teladi_sim.roll("1d2", trials=0).as_text())
    assert shown & {"exact", "simulated", "low", "high", "trials"} == {"exact"}


def test_in_a_notebook_names_stay_text_and_long_tables_are_cut():
    html = Result.of({"<i>": ["<b>"] * 50}, About(headline="<u>", notes=("<s>",)))._repr_html_()
    assert not any(tag in html for tag in ("<i>", "<u>", "<s>"))
    assert html.count('left">&lt;b&gt;</td>') == 40
    assert "The first 40 of 50 rows." in html


def test_in_a_notebook_whatever_pandas_makes_of_a_result_still_shows():
    result = teladi_sim.vote(5, 0, trials=0)
    for changed in (
        result.set_index("outcome"),
        result.set_index(["outcome", "trials"]),
        result.pivot(index="trials", columns="outcome"),
        result.T,
    ):
        assert "against" in changed._repr_html_().split("<table")[1]
    assert "<table" not in result[:0]._repr_html_()


def test_a_long_table_is_written_in_parts_that_join_up():
    table = pd.DataFrame({"n": range(120_001)})
    assert [row["n"] for row in json.loads("".join(as_json(table)))] == list(range(120_001))
    assert "".join(as_csv(table)).split() == ["n", *map(str, range(120_001))]
