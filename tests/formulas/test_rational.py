import math
import operator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teladi_sim.formulas.rational import Rational, concatenate, fraction, maximum, minimum, where
from teladi_sim.inputs.errors import InputError

BITS = (7, 15, 31, 53, 62, 63, 64)
EDGES = [sign * 2**bits + step for sign in (1, -1) for bits in BITS for step in (-1, 0, 1)]
WHOLES = st.integers(-9, 9) | st.sampled_from(EDGES)
FRACTIONS = st.builds(Fraction, WHOLES, st.just(1) | WHOLES.filter(bool))
OPERANDS = FRACTIONS | st.lists(FRACTIONS, min_size=3, max_size=3)
OPERATORS = "add sub mul truediv floordiv mod eq ne lt le gt ge".split()  # noqa: SIM905
PAIRS = [(getattr(operator, name),) * 2 for name in OPERATORS] + [(minimum, min), (maximum, max)]


def three(numbers):
    if isinstance(numbers, Rational | np.ndarray | np.bool_):
        return Rational.of(numbers).broadcast_to(3).tolist()
    return numbers if isinstance(numbers, list) else [numbers] * 3


@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
@given(OPERANDS, OPERANDS, OPERANDS)
def test_arithmetic_is_that_of_fractions(ours, theirs, a, b, c):
    left = Rational.of(a) * c + 1
    try:
        expected = [theirs(x * z + 1, y) for x, y, z in zip(*map(three, (a, b, c)), strict=True)]
    except ZeroDivisionError:
        with pytest.raises(InputError, match="division by zero"):
            ours(left, b)
    else:
        assert three(ours(left, b)) == expected


@given(OPERANDS, OPERANDS)
def test_picking_joining_and_rounding(a, b):
    xs, ys, ours = three(a), three(b), Rational.of(a).broadcast_to(3)
    assert where(np.array([True, False, True]), a, b).tolist() == [xs[0], ys[1], xs[2]]
    assert concatenate([ours, Rational.of(ys)]).tolist() == xs + ys
    assert (abs(ours).tolist(), ours[1].item()) == (list(map(abs, xs)), xs[1])
    assert ours.as_float().tolist() == list(map(float, xs))
    assert ours.is_whole == all(x.denominator == 1 for x in xs)
    if all(abs(x) <= 2**62 for x in xs):
        assert ours.floor().tolist() == list(map(math.floor, xs))


@pytest.mark.parametrize("kind", [f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)])
def test_no_integer_type_overflows(kind):
    ends = [int(np.iinfo(kind).min), int(np.iinfo(kind).max)]
    array = np.array(ends, kind)
    ours = Rational.of(array)
    assert (array * ours - abs(ours) // -1).tolist() == [x * x + abs(x) for x in ends]
    assert where(array > 0, ours, -300).tolist() == [-300, ends[1]]


@pytest.mark.parametrize(
    ("number", "meant"),
    [
        (0.1 + 0.2, "3/10"),
        (4.1 - 1.1, "3"),
        (100.1 - 100, "1/10"),
        (1 / 3, "1/3"),
        (0.333333, "333333/1000000"),
        (-1234 / 9973, "-1234/9973"),
        (1e-20, "1e-20"),
        (1e23, "1e23"),
        (np.float32(0.1), "1/10"),
        (Decimal("0.1"), "1/10"),
        (np.True_, "1"),
    ],
)
def test_a_float_is_the_number_that_was_meant(number, meant):
    assert fraction(number) == Fraction(meant)
    assert Rational.of(np.array([number]))[0].item() == Fraction(meant)


def test_a_list_loses_no_digit():
    assert Rational.of([2**70 + 1, 0.5]).tolist() == [2**70 + 1, Fraction(1, 2)]


def test_a_long_sum_stays_small():
    total = Rational.of(0)
    for _ in range(400):
        total += 1 / Rational.of(np.array([7, 10]))
    assert total.tolist() == [Fraction(400, 7), 40]


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: Rational.of([10**200, 1]) * 10**200, "too large to be exact"),
        (lambda: Rational.of(Fraction(1, 10**200)) / 10**200, "too large to be exact"),
        (lambda: Rational.of([2**63, 1]).floor(), "too large"),
        (lambda: Rational.of(np.array([1, np.nan])), "finite"),
        (lambda: Rational.of("3"), "expected a number"),
    ],
)
def test_what_cannot_be_exact_is_refused(work, message):
    with pytest.raises(InputError, match=message):
        work()
