import math
import pickle
from contextlib import suppress
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teladi_sim.formulas.formula import FormulaField, Lazy, Pool, formula, identifier
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.model import Model, validate

MANY = settings(max_examples=max(settings().max_examples, 300))


def value(text, **scope):
    return formula(text).evaluate(scope).tolist()


# Generated formulas. Each piece is written twice: as a formula, and in Python with fractions.
SAME = [f"{{}} {op} {{}}" for op in "+ - * // % < <= > >= == !=".split()]  # noqa: SIM905
SAME += ["-{}", "not {}", "{} if {} else {}", "{} < {} <= {}", "min({}, {})", "max({}, {}, {})"]
SAME += ["abs({})", "floor({})", "ceil({})"]
PIECES = [
    *zip(SAME, SAME, strict=True),
    ("{} / {}", "F({}) / {}"),
    ("{} and {}", "bool({} and {})"),
    ("{} OR {} or {}", "bool({} or {} or {})"),
]
LEAVES = [
    *((name, name) for name in "ab"),
    *((n, f"F('{n}')") for n in ("0", "1", "2", "0.1", "3037000500", "9223372036854775807")),
    ("roll", "sum(roll)"),
    ("highest(roll)", "max(roll)"),
    ("count(a <= roll)", "sum(a <= d for d in roll)"),
    ("count(2 / (roll - 1) > b)", "sum(F(2, d - 1) > b for d in roll)"),
    ("share", "(F(b) / a)"),
]
FORMULAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(
        lambda piece, *parts: tuple(
            f"({form.format(*texts)})" for form, *texts in zip(piece, *parts, strict=True)
        ),
        st.sampled_from(PIECES),
        *[inner] * 3,
    ),
    max_leaves=12,
)
CASES = list(product([-2, 0, 3], [Fraction(-7, 10), 0, Fraction(1, 3)], [(1, 4), (3, 3)]))


def scope_of(a, b, roll):
    return {"a": a, "b": b, "roll": Pool.of(roll), "share": Lazy(formula("b / a"))}


@MANY
@given(FORMULAS, st.integers(0, len(CASES) - 1))
def test_generated_formulas_match_fractions(texts, alone):
    ours, code, expected = formula_or_none(texts[0]), compile(texts[1], "", "eval"), {}
    names = {"F": Fraction, "floor": math.floor, "ceil": math.ceil}
    for i, (a, b, roll) in enumerate(CASES):
        with suppress(ZeroDivisionError):
            expected[i] = eval(code, {**names, "a": a, "b": b, "roll": roll})
    if ours is None:
        assert not expected
        return
    a, b, rolls = zip(*CASES, strict=True)
    scope = scope_of(np.array(a), b, np.array(rolls).T)
    sound = np.isin(np.arange(len(CASES)), list(expected))
    values = ours.evaluate(scope, sound).broadcast_to(len(CASES))
    assert values[sound].tolist() == list(expected.values())
    holds = np.broadcast_to(ours.holds(scope, sound), len(CASES))
    assert holds[sound].tolist() == list(map(bool, expected.values()))
    if alone in expected:
        assert ours.evaluate(scope_of(*CASES[alone])).item() == expected[alone]
    else:
        for faulty in (scope_of(*CASES[alone]), None), (scope, np.arange(len(CASES)) == alone):
            with pytest.raises(InputError, match="division by zero"):
                ours.evaluate(*faulty)


def formula_or_none(text):
    with suppress(InputError):
        return formula(text)


WORDS = (
    "a roll share 1 .5 1e300 1e-300 0 ( ) ( ) , + - * / // % ** < == = not and or if else "
    "count( highest( max( floor( lambda é ١ \0 ' . [ #"
)


@MANY
@given(st.text(max_size=20) | st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_any_text_gives_an_answer_or_a_message(text):
    try:
        answer = formula(text).evaluate(scope_of(np.arange(3), 1, [2, np.arange(3)])).as_float()
    except InputError as error:
        answer = str(error)
    assert answer.isprintable() if isinstance(answer, str) else np.isfinite(answer).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1", "write =="),
        ("a && b", "write and"),
        ("a || b", "write or"),
        ("!a", "write not"),
        ("a ^ 2", "no powers"),
        ("9 ** 9 ** 9", "no powers"),
        ("a => 2", "write >="),
        ("a > 1,5", "decimals with a point"),
        ("min(a, 1,000)", "thousands"),
        ("“a” > 1", "without quotes"),
        ("a > 1 ? 2 : 3", "a if test else b"),
        ("if a then 1 else 2", "a if test else b"),
        ("1 if a", "a if test else b"),
        ("2d6 + a", "dice cannot be rolled here"),
        ("2a", "operator is missing"),
        ("2(a + 1)", "To multiply"),
        ("hit points > 0", "write 'hit_points'"),
        ("a * 50%", "write 0.5"),
        ("(a + 1", "brackets"),
        ("a +", "lacks a value"),
        ("max(*a, 1)", "value is missing"),
        (" ", "empty"),
        ("flor(a)", "Did you mean 'floor'"),
        ("max(roll)", r"highest\(roll\)"),
        ("abs(1, 2)", "one value"),
        ("highest(roll + 1)", "name of a roll"),
        ("count(1)", "test of a roll"),
        ("count(roll > count(roll > 1))", "inside another"),
        ("a.__class__", "no meaning"),
        ("__import__(os)", "unknown function"),
        ("1 / (2 - 2)", "division by zero, as '2 - 2' is 0"),
        ("1e999999999", "too large"),
        pytest.param("9" * 400, "too large", id="digits"),
        pytest.param("1e300 * " * 90 + "1", "too large", id="product"),
        pytest.param("1" + " " * 2000 + "+ 1", "limit of 2,000", id="long"),
        pytest.param("(" * 900 + "1" + ")" * 900, "over 100 steps", id="brackets"),
        pytest.param("-" * 1999 + "1", "over 100 steps", id="signs"),
        pytest.param("1+" * 999 + "1", "over 100 steps", id="sum"),
        ([1], "number or a formula"),
        (math.inf, "finite"),
    ],
)
def test_slips_get_a_hint(text, message):
    with pytest.raises(InputError, match=message):
        formula(text)


NAMES = "def|Class|in|None|or|2nd wind|Hit Points|Größe|体力|शक्ति|❤|count|d'élan|İ"


@pytest.mark.parametrize("name", NAMES.split("|"))
def test_any_name_can_be_read(name):
    spelled = identifier(name)
    assert identifier(spelled) == spelled
    assert formula(f"{spelled.upper()}+1").evaluate({spelled: 2}).item() == 3


def test_spelling_is_forgiving():
    assert formula("1/3 + 1/3 + 1/3 == 1 AND NOT False").constant == 1
    assert formula("Max(−1, 007) × 2 ÷ 4 ≥ 3.5\n and 1_000 ≠ 1e3 + .5").constant == 1


def test_a_pool_without_dice():
    roll = Pool(
        total=[0, 5], highest=[0, 5], dice=[(5, [0, 1]), (0, 0)], empty=np.array([1, 0]) > 0
    )
    assert value("roll + count(10 / roll == 2)", roll=roll) == [0, 6]
    assert value("highest(roll) if roll else -1", roll=roll) == [-1, 5]
    with pytest.raises(InputError, match="'roll' has no dice"):
        value("highest(roll)", roll=roll)


def test_only_the_first_roll_in_a_count_stands_for_its_dice():
    pools = {"ours": Pool.of([2, 5, 5]), "theirs": Pool.of([1, 3])}
    assert value("count(ours > theirs) * 10 + count(theirs < ours)", **pools) == 22
    assert value("count(highest(ours) == ours)", **pools) == 2
    counting = formula("count((stat) <= ours + theirs) + lowest(theirs)")
    assert counting.counts(pools) == (("ours", formula("(stat) <= ours + theirs")),)
    assert (counting.totals(pools), counting.lowest) == ({"stat", "theirs"}, {"theirs"})


def test_a_named_formula_is_worked_out_once():
    scope = {f"n{i + 1}": Lazy(formula(f"n{i} + n{i}")) for i in range(60)}
    assert value("n60", n0=1, **scope) == 2**60
    with pytest.raises(InputError, match="rest on one another"):
        value("n60", n0=Lazy(formula("n60")), **scope)


def test_unknown_names_suggest_the_nearest():
    with pytest.raises(InputError, match=r"'hul > 0': unknown name 'hul'\. Did you mean 'hull'"):
        formula("hul > 0").require_known(["Hull", "Fuel"])
    with pytest.raises(InputError, match="unknown roll 'hull'"):
        formula("highest(hull)").require_known(["Hull", "Stress"], pools=["Stress"])


class Table(Model):
    when: FormulaField


@pytest.mark.parametrize("typed", ["Hull  > 0", 1, 1.0, True, -0.1, 1e-7])
def test_a_file_keeps_what_was_typed(typed):
    table = pickle.loads(pickle.dumps(validate(Table, {"when": typed})))
    assert repr(table.as_table()) == repr({"when": typed})
    assert table.when.constant == (None if isinstance(typed, str) else Fraction(str(+typed)))
