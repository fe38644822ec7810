"""A rule gives what one roll at a time gives in fractions, or is refused with its line."""

# ruff: noqa: E501  # each rule stays on one line with its oracle

import math
import random
from collections import Counter
from fractions import Fraction as F  # noqa: N817
from functools import cache, partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import floor
from numpy.random import default_rng

from teladi_sim.inputs.errors import InputError
from teladi_sim.mechanic.mechanic import Mechanic

D6 = range(1, 7)
TWO = {"a": "d6", "b": "d6"}
POOL = {"p": ["d6"] * 3}
POOLS = {"a": ["d6"] * 2, "b": ["d6"] * 2}
TABLE = np.array([0, 0.1, 0.2, 0.3, 0.7, 1.15, 4.1])
RATES = {"low": 0.7, "high": 1.15}
RNG = np.random.default_rng(1)


def odds(rule, dice, **parameters):
    result = Mechanic(rule, dice).odds(trials=0, **parameters)
    outcomes = [{"success": 1, "failure": 0}.get(each, each) for each in result["outcome"]]
    return {outcome: p for outcome, p in zip(outcomes, result["exact"], strict=True) if p}


def shares(results):
    counts = Counter(map(float, results))
    return pytest.approx({result: n / counts.total() for result, n in counts.items()}, abs=1e-12)


def halved(x):
    return np.max([x / 2, 1])


@cache
def tripled(x):
    return 3 * x


def remembering(a, b, seen=[]):  # noqa: B006
    seen.append(a)
    return seen[0] + b


def in_steps(a, b):
    total = a
    total += b
    while total > 5:
        total -= 0.7
    return total + a


def by_mask(a, b):
    damage = np.zeros(len(a), dtype=int)
    damage[a > 3] += b[a > 3]
    spare = b
    spare += 1
    return damage + spare - b - 1


def with_branches(a, b):
    if b == 1:
        return 0
    return a // (b - 1) if a > 2 else max(a, b) * 0.1


@pytest.mark.parametrize(
    ("rule", "oracle"),
    [
        (lambda a, b: (a >= 5) + (b >= 5) >= 2, lambda a, b: a >= 5 and b >= 5),
        (lambda a, b: (a >= 5) - (b >= 5), lambda a, b: (a >= 5) - (b >= 5)),
        (lambda a, b: a / 3 + 1 / 3 >= (a + 1) / 3, lambda a, b: 1),
        (lambda a, b: a / 3 + b / 3, lambda a, b: F(a + b, 3)),
        (lambda a, b: a // 0.2 + b % 0.3, lambda a, b: 5 * a + b % F(3, 10)),
        (lambda a, b: (a * 1.15 * 100).astype(int), lambda a, b: 115 * a),
        (lambda a, b: int(a) / 10 + int(b) / 10 == 0.3, lambda a, b: a + b == 3),
        (lambda a, b: float(a) * 0.1 * 3 == 0.3, lambda a, b: a == 1),
        (lambda a, b: (a * 100).astype(np.int8), lambda a, b: 100 * a),
        (lambda a, b: np.isin(a / 10 + 0.2, [0.3, 0.8]), lambda a, b: a in (1, 6)),
        (lambda a, b: a / 10 + 0.2 in {0.3, 0.8}, lambda a, b: a in (1, 6)),
        (lambda a, b: a + floor(4.1 - 1.1), lambda a, b: a + 3),
        (lambda a, b: a + math.floor((RATES["low"] + 0.1) * 10), lambda a, b: a + 8),
        (lambda a, b: a ** (b - 3), lambda a, b: F(a) ** (b - 3)),
        (lambda a, b: (a + 90) ** (b * 9) % 7, lambda a, b: pow(a + 90, b * 9, 7)),
        (lambda a, b: (1 << (a * 20)) > 2**64, lambda a, b: a > 3),
        (lambda a, b: np.round(a * 0.35, 1), lambda a, b: round(F(35 * a, 100), 1)),
        (lambda a, b: round((a - b) / 2), lambda a, b: round(F(a - b, 2))),
        (lambda a, b: np.fix((a - b) / 2) + np.fmod(-a, 4), lambda a, b: int(F(a - b, 2)) - a % 4),
        (lambda a, b: divmod(a, b)[1] + np.gcd(a, b), lambda a, b: a % b + math.gcd(a, b)),
        (lambda a, b: np.clip(a - b, 0, np.inf), lambda a, b: max(a - b, 0)),
        (lambda a, b: (a / b).clip(max=1.5), lambda a, b: min(F(a, b), F(3, 2))),
        (lambda a, b: np.where(b > 1, a // (b - 1), 9), lambda a, b: a // (b - 1) if b > 1 else 9),
        (lambda a, b: (b > 1) & (a / (b - 1) > 1), lambda a, b: 1 < b <= a),
        (lambda a, b: np.select([a > 4, b > 4], [a, 0.1], -1), lambda a, b: a if a > 4 else F(1, 10) if b > 4 else -1),
        (lambda a, b: np.choose(a % 2, [b, -b]), lambda a, b: -b if a % 2 else b),
        (lambda a, b: np.interp(a, [2, 5], [0, 1]), lambda a, b: min(max(F(a - 2, 3), 0), 1)),
        (lambda a, b: np.lcm(a - 1, b) + np.heaviside(a - 2, 0.5), lambda a, b: math.lcm(a - 1, b) + (a > 2) + F(a == 2, 2)),
        (lambda a, b: np.copysign(np.floor(np.hypot(a, b)), b - 3), lambda a, b: math.isqrt(a * a + b * b) * (1 if b >= 3 else -1)),
        (lambda a, b: np.divide(a, b - 1, out=np.zeros(len(a)), where=b > 1), lambda a, b: F(a, b - 1) if b > 1 else 0),
        (lambda a, b: np.full_like(a > 1, 5, dtype=int) + np.ones_like(a), lambda a, b: 6),
        (lambda a, b: tripled(a) + tripled(b), lambda a, b: 3 * (a + b)),
        (lambda a, b: a & 1, lambda a, b: a % 2),
        (lambda a, b: np.sum([a > 4, b > 4], axis=0), lambda a, b: (a > 4) + (b > 4)),
        (lambda a, b: np.any([a > 4, b > 4], axis=0) + (a > 4), lambda a, b: (max(a, b) > 4) + (a > 4)),
        (lambda a, b: np.maximum.reduce([a, b, 3]), lambda a, b: max(a, b, 3)),
        (lambda a, b: np.sort(np.array([1 / a, 1 / b, 0.3]))[1], lambda a, b: sorted([F(1, a), F(1, b), F(3, 10)])[1]),
        (lambda a, b: np.stack([a, b], axis=1).min(axis=1), min),
        (lambda a, b: TABLE[a] + np.take(TABLE, b), lambda a, b: F(str(TABLE[a])) + F(str(TABLE[b]))),
        (lambda a, b: [0, 0.1, 0.2][a % 3] * 3, lambda a, b: F(a % 3 * 3, 10)),
        (lambda a, b: np.digitize(a / 10 + 0.2, [0.3, 0.6]), lambda a, b: 1 + (a >= 4)),
        (lambda a, b: np.floor(np.sqrt(a * b)), lambda a, b: math.isqrt(a * b)),
        (lambda a, b: np.ceil(np.log2(a + b)), lambda a, b: (a + b - 1).bit_length()),
        (lambda a, b: (a * b * 27) ** (1 / 3) >= 6, lambda a, b: a * b >= 8),
        (lambda a, b: np.vectorize(lambda x: 0.1 if x > 3 else x)(a), lambda a, b: F(1, 10) if a > 3 else a),
        (lambda a, b: halved(a), lambda a, b: max(F(a, 2), 1)),
        (partial(lambda a, b, rate: floor(a * rate * 100), rate=1.15), lambda a, b: 115 * a),
        (in_steps, lambda a, b: 2 * a + b - F(7, 10) * max(math.ceil(F(a + b - 5) / F(7, 10)), 0)),
        (by_mask, lambda a, b: b * (a > 3)),
        (with_branches, lambda a, b: 0 if b == 1 else a // (b - 1) if a > 2 else F(max(a, b), 10)),
    ],
)  # fmt: skip
def test_totals(rule, oracle):
    assert odds(rule, TWO) == shares(oracle(a, b) for a, b in product(D6, D6))


def through_a_slice(p):
    top = p[1:]
    top += 1
    p[0] = 6
    return p.sum() + top[0]


def ones_count_double(p):
    p[p == 1] = 2
    return p[0] + p.sum()


@pytest.mark.parametrize(
    ("rule", "oracle"),
    [
        (lambda p: ((p >= 5) + (p == 6)).sum(axis=0), lambda p: sum((d >= 5) + (d == 6) for d in p)),
        (lambda p: {"success": (p == 6).all(), "failure": True}, lambda p: p[0] == 6),
        (lambda p: p.max() - np.min(p), lambda p: p[2] - p[0]),
        (lambda p: p.mean() + np.median(p, axis=0), lambda p: F(sum(p), 3) + p[1]),
        (lambda p: p.var(), lambda p: F(sum(d * d for d in p), 3) - F(sum(p), 3) ** 2),
        (lambda p: np.percentile(p, 25, axis=0), lambda p: F(p[0] + p[1], 2)),
        (lambda p: np.average(p, axis=0, weights=[0, 1, 2]), lambda p: F(p[1] + 2 * p[2], 3)),
        (lambda p: np.apply_along_axis(lambda x: len(set(x)), 0, p), lambda p: len(set(p))),
        (lambda p: (7 - p)[0], lambda p: 7 - p[0]),
        (lambda p: p[-2:].sum(axis=0), lambda p: p[1] + p[2]),
        (lambda p: p[p >= 4].sum(), lambda p: sum(d for d in p if d >= 4)),
        (lambda p: (p[p > 4] == 6).all(), lambda p: 5 not in p),
        (lambda p: (np.diff(p, axis=0) == 1).all(axis=0), lambda p: p[2] - 1 == p[1] == p[0] + 1),
        (lambda p: (p.cumsum(axis=0) <= 6).sum(axis=0), lambda p: sum(sum(p[:n]) <= 6 for n in (1, 2, 3))),
        (lambda p: p @ [0.1, 0.2, 0.3], lambda p: F(p[0] + 2 * p[1] + 3 * p[2], 10)),
        (lambda p: (p * np.array([1, 2, 3])[:, None]).sum(axis=0), lambda p: p[0] + 2 * p[1] + 3 * p[2]),
        (lambda p: (p == np.arange(1, 7)[:, None, None]).sum(axis=1).max(axis=0), lambda p: max(map(p.count, p))),
        (lambda p: p[-1, :] + p.shape[0], lambda p: p[2] + 3),
        (lambda p: np.bincount(p).max() + len(np.unique(p)), lambda p: max(map(p.count, p)) + len(set(p))),
        (lambda p: max(Counter(p).values()) + (6 in p), lambda p: max(map(p.count, p)) + (6 in p)),
        (lambda p: sum(sorted(p, reverse=True)[:2]), lambda p: p[1] + p[2]),
        (lambda p: (p > 3).argmax(axis=0), lambda p: next((i for i in range(3) if p[i] > 3), 0)),
        (lambda p: np.count_nonzero(p - 1), lambda p: 3 - p.count(1)),
        (lambda p: p.sum(where=p > 2), lambda p: sum(d for d in p if d > 2)),
        (lambda p: np.sort(np.append(p, 4))[1], lambda p: sorted([*p, 4])[1]),
        (lambda p: TABLE[p].sum(), lambda p: sum(F(str(TABLE[d])) for d in p)),
        (through_a_slice, lambda p: 6 + 2 * (p[1] + 1) + p[2] + 1),
        (ones_count_double, lambda p: max(p[0], 2) + sum(max(d, 2) for d in p)),
    ],
)  # fmt: skip
@pytest.mark.parametrize("sides", [(6, 6, 6), (6, 4, 6)], ids=["like", "mixed"])
def test_a_pool(rule, oracle, sides):
    falls = product(*(range(1, each + 1) for each in sides))
    assert odds(rule, {"p": [f"d{n}" for n in sides]}) == shares(oracle(sorted(p)) for p in falls)


def test_a_pool_with_as_many_dice_as_a_table_has_rows():
    faces = np.arange(1, 4)[:, None]
    found = odds(lambda p: (p[:, None] == faces).sum(axis=0).max(axis=0), {"p": ["d3"] * 3})
    assert found == pytest.approx({1: 6 / 27, 2: 18 / 27, 3: 3 / 27})


def rerolled(a, b):
    return sum(y if x <= 2 else x for x, y in zip(a, b, strict=True))


def rerolled_in_place(a, b):
    a[a <= 2] = b[a <= 2]
    return a.sum(axis=0)


def wins(a, b):
    return sum(x > y for x, y in zip(a, b, strict=True))


@pytest.mark.parametrize(
    ("rule", "oracle"),
    [
        (lambda a, b: np.where(a <= 2, b, a).sum(axis=0), rerolled),
        (rerolled_in_place, rerolled),
        (lambda a, b: np.sort(np.maximum(a, b))[0], lambda a, b: min(map(max, a, b))),
        (lambda a, b: (TABLE[a] * b > 1).sum(), lambda a, b: wins(TABLE[list(a)] * b, [1.001] * 2)),
        (lambda a, b: (a.as_rolled > b.as_rolled).sum(), wins),
        (lambda a, b: a.as_rolled[0] * b[0], lambda a, b: a[0] * min(b)),
        (lambda a, b: (np.sort(a) > np.sort(b)).sum(), lambda a, b: wins(sorted(a), sorted(b))),
        (lambda a, b: (a[-2:] > b).sum(axis=0), lambda a, b: wins(sorted(a), sorted(b))),
        (lambda a, b: (a > b[-1]).sum(axis=0), lambda a, b: wins(a, [max(b)] * 2)),
        (lambda a, b: np.sort(np.vstack([a, b]), axis=0)[1], lambda a, b: sorted(a + b)[1]),
    ],
)
def test_two_pools(rule, oracle):
    pairs = list(product(D6, D6))
    assert odds(rule, POOLS) == shares(oracle(a, b) for a, b in product(pairs, pairs))


def test_a_reroll_is_simulated_die_by_die_too():
    result = Mechanic(lambda a, b: np.where(a <= 2, b, a).sum(axis=0), POOLS).odds(trials=40_000)
    assert result["outcome"] @ result["exact"] == pytest.approx(25 / 3)
    assert result["outcome"] @ result["simulated"] == pytest.approx(25 / 3, abs=5 * 2.1 / 200)


@pytest.mark.parametrize("sides", [6, 20])
def test_a_large_pool_is_seen_lowest_first(sides):
    rule = Mechanic(lambda p: (np.diff(p) >= 0).all() & (p[:].sum() == p.sum()), {"p": [f"d{sides}"] * 50})  # fmt: skip
    assert rule.odds(trials=2000)["simulated"].tolist() == [1, 0]


def test_nothing_overflows():
    assert odds(lambda d: 2**d > 1000, {"d": "d100"}) == pytest.approx({1: 0.91, 0: 0.09})
    products = Mechanic(lambda p: p.prod(axis=0) > 0, {"p": ["d100"] * 12}).odds(trials=2000)
    assert products["simulated"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("rule", "parameters", "bonus"),
    [
        (lambda d, x, y: d + np.floor(x - y), {"x": 4.1, "y": 1.1}, 3),
        (lambda d, x, y=1.1: d + int(x - y), {"x": np.float32(4.1)}, 3),
        (lambda d, x: d + math.floor(1.15 * x), {"x": 100}, 115),
        (lambda d, x=1, *, y=1: d + math.floor(x / 49 * 49) + math.floor(y / 49 * 49), {}, 2),
        (lambda d, x: d + (d + x > d), {"x": 1e-12}, 1),
        (lambda d, x: d + (x == 0), {"x": np.arange(-1, 1, 0.1)[10]}, 1),
        (lambda d, x: d + (x * 3 == 1), {"x": F(1, 3)}, 1),
        (lambda d, x: d + (x / 10 * 3 == 0.3) + isinstance(x, int), {"x": 1}, 2),
        (lambda d, x: d + sum(range(x)) + len(f"{x}"), {"x": 4}, 7),
        (lambda d, x: d + {0.1: 5}[x], {"x": 0.1}, 5),
        (lambda d, x: d + ((d > 0) & ~x) + (x is False), {"x": False}, 2),
        (lambda d, x: d + int(RATES[x] * 100), {"x": "high"}, 115),
    ],
)
def test_parameters_are_exact_and_otherwise_ordinary(rule, parameters, bonus):
    assert odds(rule, {"d": "d2"}, **parameters) == {1 + bonus: 0.5, 2 + bonus: 0.5}


def test_the_dice_follow_parameters_exactly():
    found = odds(lambda p: len(p), lambda x, y: {"p": [f"d{int(x)}"] * int(x - y)}, x=4.1, y=1.1)
    assert found == {3: 1}


def rarely_undefined(a, b):
    share = a / (a + b - 200)
    return share > 0


@pytest.mark.parametrize(
    ("rule", "dice", "message"),
    [
        (lambda a, b: a // (b - 1), TWO, r"a // \(b - 1\).*divide by zero"),
        (lambda a, b: a % (b - 1) > 9, TWO, "divide by zero"),
        (lambda a, b: 1 if a / (b - 1) > 1 else 0, TWO, "divide by zero"),
        (lambda p: np.sort(1 / (p - 1))[0], POOL, "divide by zero"),
        (rarely_undefined, {"a": "d100", "b": "d100"}, r"`share = a / \(a \+ b - 200\)`"),
        (lambda a, b: a**b**b, TWO, "too large to be exact"),
        (lambda a, b: 2**70 + a, TWO, "past 15 digits"),
        (lambda a, b: np.sqrt(a), TWO, r"np\.sqrt\(a\).*no exact fraction"),
        (lambda a, b: np.sqrt(a) * np.sqrt(a) == a, TWO, "no exact fraction"),
        (lambda a, b: np.log(a - 1) > 1, TWO, "no value"),
        (lambda a, b: np.sin(a) > 0, TWO, r"np\.sin cannot"),
        (lambda a, b: a > 1 & b > 1, TWO, "in brackets"),
        (lambda a, b: ~a > 1, TWO, "needs a test"),
        (lambda a, b: TABLE[a + b], TWO, "outside the table"),
        (lambda a, b: a + RNG.integers(1, 7), TWO, "dice of its own"),
        (lambda a, b: a + (random.random() < 1e-9), TWO, "dice of its own"),
        (lambda a, b: a + __import__("random").randrange(10**6), TWO, "dice of its own"),
        (lambda a, b: {}, TWO, "no outcome"),
        (lambda a, b: a + default_rng(1).integers(6), TWO, "dice of its own"),
        (remembering, TWO, "must not keep dice"),
        (lambda a, b: a > 3 if b > 3 else a, TWO, "same outcomes"),
        (lambda p: 1 if p > 3 else 0, POOL, r"\.any\(\)"),
        (lambda p: (p * [1, 2]).sum() + p[0], POOL, "broadcast"),
        (lambda a, b: (a > b).sum(axis=0), POOLS, "pair up"),
        (lambda a, b: np.stack([a, b]).max(axis=0).sum(axis=0), POOLS, "pair up"),
        (lambda a, b: np.where(a[:2] <= 2, b, 0).sum(axis=0), POOLS, "pair up"),
        (rerolled, POOLS, "zip.*pair up"),
        (lambda a, b: np.where(a <= 2, b, a)[-1], POOLS, "Sort them first"),
        (lambda a, b: hash(a) + hash(b), {"a": "d2", "b": "d6000"}, "5,000 kinds of roll"),
    ],
)
def test_what_has_no_exact_answer_is_refused(rule, dice, message):
    with pytest.raises(InputError, match=message):
        odds(rule, dice)


def test_luck_of_its_own_at_one_value_of_a_long_sweep_is_refused():
    def rule(a, stat):
        return a + (__import__("random").randrange(10**9) if stat == 37 else 0)

    with pytest.raises(InputError, match=r"stat 37.*dice of its own"):
        Mechanic(rule, {"a": "d6"}).sweep(stat=range(60), trials=0)


# Generated rules. Each piece is written twice: for numpy, and for Python's lists and fractions.
NUMBERS = [(n, f"F('{n}')") for n in ("0", "1", "3", "-2", "0.1", "0.2", "1.15", "1e18")]
LEAVES = [("a", "a"), ("b", "b"), ("s", "s"), ("(1/3)", "F(1, 3)"), *NUMBERS]
SAME = ["{} + {}", "{} - {}", "{} * {}", "{} // {}", "{} % {}", "{} > {}", "{} <= {}", "{} == {}"]
SAME += ["abs({})", "-{}", "max({}, {})", "round({})", "{} if {} > 2 else {}"]
PIECES = [
    *zip(SAME, SAME, strict=True),
    ("{} / {}", "F({}) / {}"),
    ("{} ** 3", "{} ** 3"),
    ("np.floor({})", "math.floor({})"),
    ("np.ceil({})", "math.ceil({})"),
    ("np.minimum({}, {})", "min({}, {})"),
    ("np.round({}, 1)", "round(F({}), 1)"),
    ("np.where({0} > 2, {1}, {2})", "{1} if {0} > 2 else {2}"),
    ("np.sum([{}, {}, {}], axis=0)", "{} + {} + {}"),
    ("np.median([{}, {}, {}], axis=0)", "sorted([{}, {}, {}])[1]"),
    ("(p >= {0}).sum(axis=0)", "sum(d >= {0} for d in p)"),
    ("(p * {0} + (p == 3)).max()", "max(d * {0} + (d == 3) for d in p)"),
    ("({0} / p).prod(axis=0)", "math.prod(F({0}) / d for d in p)"),
    ("np.where(p < {0}, {1}, p)[1]", "{1} if p[1] < {0} else p[1]"),
]


def joined(piece, *parts):
    return tuple(f"({form.format(*texts)})" for form, *texts in zip(piece, *parts, strict=True))


RULES = st.recursive(
    st.sampled_from(LEAVES[:3]) | st.sampled_from(LEAVES),
    lambda inner: st.builds(joined, st.sampled_from(PIECES), inner, inner, inner),
    max_leaves=12,
).filter(lambda rule: len(rule[0]) > 8)


@settings(max_examples=max(settings().max_examples, 150))
@given(RULES, st.sampled_from(["0", "2", "-0.7", "4.1"]), st.sampled_from([3, 4]))
def test_generated_rules_match_one_roll_at_a_time_in_fractions(texts, s, sides):
    # Python works out arithmetic on bare numbers as it compiles, so each hides behind a name.
    text = texts[0].replace("(1/3)", "third")
    names = {"np": np, "third": 1 / 3}
    for i, (number, _) in enumerate(NUMBERS[4:]):
        text, names[f"n{'wxyz'[i]}"] = text.replace(number, f"n{'wxyz'[i]}"), float(number)
    rule = eval(f"lambda a, b, p, s: {text} + 0 * a", names)
    oracle = eval(f"lambda a, b, p, s: {texts[1]}", {"F": F, "math": math})
    falls = product(range(1, 5), range(-1, 2), range(1, 4), range(1, sides + 1))
    dice = {"a": "d4", "b": "d3 - 2", "p": ["d3", f"d{sides}"]}
    try:
        expected = [oracle(F(a), F(b), sorted(p), F(s)) for a, b, *p in falls]
    except ZeroDivisionError:
        with pytest.raises(InputError, match="zero"):
            odds(rule, dice, s=s)
        return
    try:
        assert odds(rule, dice, s=s) == shares(expected)
    except InputError as error:
        refusal = str(error)
    else:
        return
    # np.where's discarded side is worked out, as in numpy, and may fail without any dice in it.
    discarded = "zero" in refusal and "np.where" in text
    assert discarded or len(set(map(float, expected))) < len(set(expected)), refusal
