import re
import subprocess
import sys
import warnings
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

import teladi_sim
from teladi_sim import InputError
from teladi_sim.dice.exact import exact
from teladi_sim.dice.grammar import MAX_LENGTH
from teladi_sim.dice.notation import (
    Dice,
    DiceWithFormulas,
    dice_in_formula,
    filled,
    holes,
    meaning,
    parse,
    respelled,
)
from teladi_sim.dice.rolling import tally
from teladi_sim.dice.totals import MAX_DICE, MAX_SIDES
from teladi_sim.dice.words import in_words, unmet_tests
from tests.dice.fairness import is_fair

EVERY_DIALECT = (None, "roll20", "foundry", "0.1.0")

MEANS = {
    None: {
        **{"1d20 + -1": 9.5, "(1d8+2)": 6.5, "3d6*10": 105, "2d6[fire]+3": 10, "1d6/2": 1.75},
        **{"floor(1d6/2)": 1.5, "ceil(1d6/4)": 8 / 6, "round(1d6/4)": 1, "abs(1dF)": 2 / 3},
        **{"1d6%4": 1.5, "1d6*1.5": 5.25, "6/1d3": 11 / 3, "2-1d4*2": -3, "max(1d4-2, 1)": 1.25},
        **{"4d6k3": 12.2446, "4d6d1": 12.2446, "4d6dl1": 12.2446, "2d20kh": 13.825},
        **{"2d20dh": 7.175, "3d6dl1dh1": 3.5, "{1d8!!,1d6!!}kh1": 6.47865},
        **{"2d6ro<=2": 25 / 3, "2d20min10kh": 14.5375, "1d6max3": 2.5, "1d6rr{1,6}": 3.5},
        **{"4d6!!kh3": 15.04324, "1d6!>=5": 5.25, "1d6!o": 49 / 12, "1d6!p": 4},
        **{"5d10>=8": 1.5, "5d10>=8f1": 1, "3d6=6": 0.5, "(2d6+1)>=8": 21 / 36},
        **{"(1d4)d6": 8.75, "1d(1d4)": 1.75, "(1+2)d6": 10.5, "2d{0,0,1,3}": 2, "d{0..9}": 4.5},
    },
    "roll20": {
        **{"4d6!kh3": 12.83363, "4d6kh3!": 12.83363, "2d6r<2": 9, "5d10>8": 1.5, "3d6!>4": 21},
        **{"2d6ro<2": 25 / 3, "8d6r2r4r6": 24, "8d6r": 32, "10d6<4f>5": 10 / 3, "d66": 33.5},
        **{"1d20cs>19cf1+5": 15.5, "8d6sd": 28, "1d6r1!": 5, "1d6!r1": 5, "1d6!5!6": 5.25},
        **{"{3d20+5}>21": 0.75, "{2d6!}>4": 1.2, "{1d4+1d2}k1": 21 / 8, "{1d20+5}>15": 0.55},
    },
    "foundry": {
        **{"4d6xkh3": 12.83363, "2d6r<2": 47 / 6, "2d6xo": 49 / 6, "5d10x>=9cs>=8": 1.875},
        **{"8d4kh4x": 19.94954, "1d20rr<3": 11.5, "5d10cs>8": 1, "5d10cf<3": 1, "1d10x10": 55 / 9},
        **{"5d10cs>=8df=1": 1, "1d6rr1x": 4.84, "1d6xrr1": 4.8, "{2d6, 1d6}cs>6": 21 / 36},
    },
    "0.1.0": {"4d6!kh3": 15.04324, "8d4kh4!": 20.01387, "d66": 33.5},
}


@pytest.mark.parametrize(
    ("text", "dialect", "mean"),
    [(text, dialect, mean) for dialect, means in MEANS.items() for text, mean in means.items()],
)
def test_each_kind_has_its_mean_and_is_rolled_fairly(text, dialect, mean):
    roll = parse(text, dialect)
    assert exact(roll).mean == pytest.approx(mean, abs=5e-6)
    assert is_fair(tally(roll, 30_000, np.random.default_rng(1)), roll)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        *[("1D6", "1d6"), ("d6", "1d6"), (" 2d6 + 1 ", "2d6+1"), ("2 d 6\t−\xa01", "2d6-1")],
        *[("+2d6", "2d6"), ("4D6 KH 3", "4d6kh3"), ("3d6kh3", "3d6"), ("4df", "4dF")],
        *[("D%", "1d100"), ("3d6×10", "3d6*10"), ("5d10≥8", "5d10>=8"), ("5d10 >= 8", "5d10>=8")],
        ("/r 1d20+5", "1d20+5"),
        ("/roll 1d20 + 5 Roll for Initiative", "1d20+5"),
        ("/gmroll 2d6 fire damage", "2d6"),
        ("/r 4d6 kh3", "4d6kh3"),
        ("/r 2d20kl sneaking past", "2d20kl1"),
        ("/r 2d20 kl", "2d20kl1"),
        ("/r 1d20+5 # to hit (longsword)", "1d20+5"),
        ("/r 1d20+2 &{tracker}", "1d20+2"),
        ("[[2d6]]", "2d6"),
        ("[[1d20 + 3[STR] + [[2]][PROF]]]", "1d20+3+2"),
        ("1d8[Slashing (magic)] + 2d6[d6 of fire]", "1d8+2d6"),
        ("1d20+(-1)", "1d20-1"),
    ],
)
def test_spellings_of_one_roll(typed, clean):
    assert parse(typed) == parse(clean)


def test_equal_fractions_are_one_result():
    expected = Counter(
        float(Fraction(a + 1, 10) + Fraction(b + 1, 3) / (c + 1))
        for a, b, c in np.ndindex(10, 6, 3)
    )
    found = exact(parse("1d10*0.1 + 1d6/3/1d3"))
    assert dict(zip(found.results.tolist(), found.weights.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("2d6r<2", [9, 47 / 6]),
        ("2d6ro<2", [25 / 3, 47 / 6]),
        ("5d10>8", [1.5, 1]),
        ("4d6!kh3", [12.83363, 15.04324]),
        ("4d6!d1", [16.8 - 979 / 625, 15.04324]),
        ("d66", [33.5, 38.5]),
        ("2d666", [667, 777]),
        ("1d20cs>19", [10.5, 0.05]),
        ("6d6>4!", [3.6]),  # a reading that cannot be rolled is not offered
        ("2d6x5", [8.4, 35]),
        ("1d6rr1 + 1d6!ro1", [4 + 47 / 12 * 36 / 29, 4 + 47 / 10]),
    ],
)
def test_an_ambiguous_text_is_refused_with_a_plain_spelling_for_each_reading(text, means):
    with pytest.raises(InputError, match="read in different ways") as refusal:
        parse(text)
    spellings = re.findall(r"^  (.+?)  ", str(refusal.value), re.MULTILINE)
    for dialect in EVERY_DIALECT:
        found = [exact(parse(spelling, dialect)).mean for spelling in spellings]
        assert found == pytest.approx(means, abs=5e-6)


def test_keeping_before_exploding_is_one_of_the_readings():
    with pytest.raises(InputError, match=r"(?s)8d4kh4 then x .*8d4!!kh4 "):
        parse("8d4kh4!")


@pytest.mark.parametrize(
    ("text", "plain"),
    [("4d6!kh3", "4d6!!kh3"), ("8D4 kh4! + 1", "8d4!!kh4 + 1"), ("d66", "1d{1..66}")],
)
def test_old_files_keep_their_meaning_and_are_told_the_plain_spelling(text, plain):
    with pytest.warns(UserWarning, match=re.escape(f"Write {plain} ")):
        assert respelled(text, "0.1.0") == plain


@pytest.mark.parametrize("text", ["2d6r<2", "4d6!k3", "d66*2", "(4d6!kh3)"])
def test_what_the_first_release_could_not_read_has_no_old_meaning(text):
    with pytest.raises(InputError, match="read in different ways"):
        respelled(text, "0.1.0")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dialect", EVERY_DIALECT)
@pytest.mark.parametrize("text", ["d6", "3D6! + 1", "4d6kh3", "2d6[fire]", "(Stat + 1)d6"])
def test_a_plain_text_stays_as_it_was_typed(text, dialect):
    assert respelled(text, dialect) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0d6", "roll from 1 to 1,000 dice, not 0"),  # some tools roll a silent 0
        ("2d6kh3", "cannot keep 3 of 2 dice"),  # some keep 2
        ("2d6kl0", "cannot keep 0 of 2 dice"),
        ("2d6dl2", "cannot drop 2 of 2 dice"),
        *[(text, "explode for ever") for text in ("1d1!", "1d6!>=1", "2d6!!<=6", "4d6x>=0kh3")],
        ("1d6rr<=6", "would never end"),
        ("1d10000!>=2", "at most 95% of a die's rolls may explode"),
        ("1d0", "from 1 to 10,000 sides, not 0"),
        (f"1d{MAX_SIDES + 1}", "sides, not 10,001"),
        (f"{MAX_DICE + 1}d6", "dice, not 1,001"),
        (f"{MAX_DICE}d6kh3+1d4", "over the limit of 1,000 dice"),
        ("1000d{1000d6}", "over the limit of 1,000 dice"),
        ("(1d1000)d6", "at most 200 values"),
        ("(1d100)d(1d100)", "at most 200 values"),
        ("6#4d6kh3", "cannot read '#4d6kh3'"),
        ("1d1!kh1", "explode for ever"),
        ("1d6+1000001", "a constant is at most 1,000,000"),
        ("1d6*1000000*1000000*1000000", "too large"),
        ("1d6/(1d3-1)", "divide by zero"),
        ("1" + "+1" * (MAX_LENGTH // 2), "over the limit of 500 characters"),
        ("(" * 100 + "1d6" + ")" * 100, "brackets go at most 12 deep"),
        ("-" * 101 + "1d6", "over the limit of 100 signs"),
        ("", "a die or a number is missing"),
        ("2d6+", "a die or a number is missing"),
        ("(2d6+1", "a bracket is not closed"),
        ("1 0d6", "cannot read '0d6'"),
        ("8d6 d4", "cannot read 'd4'"),
        ("1.5d6", "dice, not 1.5"),
        ("1d٦", "cannot read"),
        ("1d20+5 fire", "cannot read 'fire'"),
        ("/r 1d20+5 adv", "cannot read 'adv'"),
        ("1d20+@{str}", "Put a number in place"),
        ("1d20+5>=15", "(1d20+5)>=15"),
        ("5d10x10>=8", "5d10x=10 count>=8"),
        ("5d10>=2f<=2", "both a success and a failure"),
        ("5d10 count>=8kh2", "counting comes last"),
        ("(stat)d6", "only a game's own rolls may have a formula"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=r"^dice '") as refusal:
        parse(text)
    assert cause in str(refusal.value)


def test_the_limits_themselves_are_allowed():
    text = f"{MAX_DICE}d{MAX_SIDES}+1000000".ljust(MAX_LENGTH)
    deviation = MAX_SIDES * (MAX_DICE / 12 / 100) ** 0.5
    rolled = tally(parse(text), 100, np.random.default_rng(1))
    assert rolled.mean == pytest.approx(6_000_500, abs=5 * deviation)


@pytest.mark.parametrize("text", ["d6" + "*1" * 100, "-" * 100 + "1d6", "1d6" + "-1" * 100])
def test_the_longest_texts_do_not_exhaust_the_stack(text):
    assert is_fair(tally(parse(text), 100, np.random.default_rng(1)), parse(text))


def test_formulas_for_a_count_and_for_sides():
    text = "(Stat if stat > 0 else 2)d6 + 1d(max(stat, 4))! + (1d2)d4 + (1 + 2)"
    assert holes(text) == ("stat if stat > 0 else 2", "max(stat, 4)")
    assert filled(text, [-1, 66]) == "0d6 + 1d{1..66}! + (1d2)d4 + (1 + 2)"
    assert respelled("(stat)d10>7", "roll20") == "(stat)d10>=7"


@pytest.mark.parametrize(
    ("text", "formula", "dice"),
    [
        ("-(1d4 + heat)", "-(dice1 + heat)", ["1d4"]),
        ("D6*gold6 + d6x_ + dfx", "dice1*gold6 + d6x_ + dfx", ["D6"]),
        ("dice1 - 4dF[luck]", "dice1 - dice_1 ", ["4dF"]),
        ("max(heat, 1)d6kh1 - 1d(heat)!", "dice1 - dice2", ["max(heat, 1)d6kh1", "1d(heat)!"]),
        ("3 if 2d6 >= 7 else 5d10>7", "3 if dice1 >= 7 else dice2", ["2d6", "5d10>=7"]),
        ("{1d6, 1d8}kh1+8d4kh4 then x", "dice1+dice2", ["{1d6, 1d8}kh1", "8d4kh4 then x"]),
        ("1d6!=3", "dice1!=3", ["1d6"]),
    ],
)
def test_dice_in_a_formula_are_named(text, formula, dice):
    found, named = dice_in_formula(text, "roll20")
    assert (found, list(named.values())) == (formula, dice)


def test_a_file_names_its_dialect():
    assert TypeAdapter(Dice).validate_python("2d6r<2", context={"dialect": "foundry"}) == "2d6ro<=1"
    assert TypeAdapter(DiceWithFormulas).validate_python("(stat)d6") == "(stat)d6"
    for text, cause in ("(stat)d6", "formula"), ("2d6r<2", "different ways"):
        with pytest.raises(ValidationError, match=cause):
            TypeAdapter(Dice).validate_python(text)


def test_plain_dice_do_not_wait_for_the_grammar():
    script = "import sys, teladi_sim as t; t.check('morale', 5, value=1); print(*sys.modules)"
    assert "lark" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


PIECES = st.sampled_from(
    [*"dF%!+-*/(){},<>= 0126xrfk[]", "kh", "dl", "ro", "cs", "min", "floor(", " then ", "..", "d6"]
)
MODIFIERS = st.lists(
    st.tuples(
        st.sampled_from(
            [
                "",
                "then ",
                *[
                    "!",
                    "!!",
                    "!p",
                    "x",
                    "xo",
                    "r",
                    "ro",
                    "rr",
                    "k",
                    "kl",
                    "d",
                    "dh",
                    "min",
                    "cs",
                    "f",
                    "s",
                ],
            ]
        ),
        st.sampled_from(["", "", "1", "2", "<2", ">2", ">=3", "=-1", "{1,3}"]),
    ).map("".join),
    max_size=3,
).map("".join)
TERMS = st.tuples(st.sampled_from(["d3", "3d4", "2dF", "d66", "(d2)d3", "d{d2+d2}"]), MODIFIERS)
TEXTS = st.recursive(
    TERMS.map("".join) | st.sampled_from(["2", "0.5"]),
    lambda texts: st.builds(
        str.format,
        st.sampled_from(
            ["{}+{}", "{}-({})", "({})*-{}", "round({}/{})", "{}%{}", "{{{},{}}}{}", "{{{0}}}{2}"]
        ),
        texts,
        texts,
        MODIFIERS,
    ),
    max_leaves=3,
)


@settings(max_examples=400)
@example("2+d3then cs", "roll20")
@given(
    TEXTS | st.lists(PIECES, max_size=9).map("".join) | st.text(max_size=12),
    st.sampled_from(EVERY_DIALECT),
)
def test_any_text_is_refused_or_is_rolled_and_has_a_plain_spelling(text, dialect):
    try:
        roll = parse(text, dialect)
    except InputError:
        return
    with warnings.catch_warnings(action="ignore"):
        plain = respelled(text, dialect)
    tree = meaning(text, dialect)
    assert [meaning(plain, each) for each in EVERY_DIALECT] == [tree] * len(EVERY_DIALECT)
    assert all(sentence for sentence in (in_words(tree), *unmet_tests(tree)))
    rolled = tally(roll, 500, np.random.default_rng(1))
    assert rolled.total == 500
    assert not exact(roll) or is_fair(rolled, roll)


@pytest.mark.parametrize(
    ("text", "mean"),
    [("1+" * 248 + "d6", 251.5), ("d2-" * 165 + "d2", -246), ("d%+" * 99 + "1", 5000.5)],
)
def test_the_longest_sums_open_in_a_ruleset(text, mean):
    rules = teladi_sim.load_rules(changes={"check.dice": text})
    totals = teladi_sim.roll(rules.check.dice, trials=100)
    assert totals["total"] @ totals["exact"] == pytest.approx(mean)
