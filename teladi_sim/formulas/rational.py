"""The one exact arithmetic: arrays of fractions that broadcast as numpy's arrays do."""

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational as RationalNumber
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teladi_sim.formulas.wholes import INT64_MAX, ONE, ZERO, Wholes
from teladi_sim.inputs.errors import InputError, quoted

MAX_DIGITS = 305
"""Above or below the line of a fraction. Any such number can still be shown as a float."""
TOO_LARGE = f"a number is too large to be exact: it needs over {MAX_DIGITS} digits"

_LIMIT = 10**MAX_DIGITS
_EXACT_IN_A_FLOAT = 2**53
_TYPED_DIGITS = 12  # a float with more digits than this was worked out, not typed
_DRIFTS = (1, 512)  # in last places: from one rounding, and from a few sums
_COINCIDENCE = 1e-3  # how often a float may lie that near a simple fraction by chance

Tests = NDArray[np.bool_]


def fraction(number: Any) -> Fraction:
    """The number that was meant: the float `0.1 + 0.2` is 3/10, and the float `1 / 3` is 1/3."""
    if isinstance(number, Fraction):
        return number
    if isinstance(number, RationalNumber | np.bool_):
        return Fraction(int(number))  # type: ignore[arg-type]
    if isinstance(number, float | np.floating | Decimal):
        if not math.isfinite(number):
            raise InputError(f"expected a finite number, not {quoted(number)}")
        return Fraction(number) if isinstance(number, Decimal) else _meant(float(str(number)))
    if isinstance(number, Rational | np.ndarray):
        return fraction(number.item())
    raise InputError(f"expected a number, not {quoted(number)}")


@lru_cache(maxsize=4096)
def _meant(number: float) -> Fraction:
    written = Decimal(repr(number))
    if len(written.normalize().as_tuple().digits) > _TYPED_DIGITS:
        for drift in _DRIFTS:
            tolerance = drift * math.ulp(number)
            if largest := math.isqrt(int(Fraction(_COINCIDENCE) / Fraction(tolerance))):
                simple = Fraction(number).limit_denominator(largest)
                if abs(simple - number) <= tolerance:
                    return simple
    return Fraction(written)


def in_common(fractions: Sequence[Fraction]) -> tuple[list[int], int]:
    """Their tops over one bottom, for code that must work in plain whole numbers."""
    bottom = math.lcm(*(each.denominator for each in fractions))
    return [int(each * bottom) for each in fractions], bottom


class Rational:
    """An immutable array of exact fractions. Make one with `Rational.of`.

    Bottoms are positive. Most often all the fractions share one, and the arithmetic is then that
    of whole numbers. Fractions are brought to lowest terms only when they grow large.
    """

    __slots__ = ("bottom", "top")
    __array_ufunc__ = None  # so that `array + rational` comes here
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, top: Wholes, bottom: Wholes = ONE) -> None:
        if bottom is ONE and not top.may_reach(_LIMIT):  # as nearly all are
            self.top, self.bottom = top, bottom
            return
        if bottom.bound > 2**31:
            top, bottom = _cancelled(top, bottom)
        if bottom.bound >= _LIMIT or top.may_reach(_LIMIT):
            top, bottom = _lowest_terms(top, bottom)
            if max(top.measured(), bottom.measured()) >= _LIMIT:
                raise InputError(TOO_LARGE)
        if not bottom.is_single and np.shape(top.values) != bottom.values.shape:
            shape = np.broadcast_shapes(np.shape(top.values), bottom.values.shape)
            top = top.rearranged(lambda tops: np.broadcast_to(tops, shape))
            bottom = bottom.rearranged(lambda bottoms: np.broadcast_to(bottoms, shape))
        self.top, self.bottom = top, bottom

    @staticmethod
    def of(numbers: Any) -> "Rational":
        """From any number, array or nested list. An array is not copied: leave it unchanged."""
        if type(numbers) is Rational:
            return numbers
        if type(numbers) is int:
            return Rational(Wholes(numbers))
        if getattr(numbers, "ndim", 0):
            return _of_array(np.asarray(numbers))
        if isinstance(numbers, list | tuple | range):
            return _of_fractions(np.array(_listed(numbers), dtype=object))
        exact = fraction(numbers)
        bottom = ONE if exact.denominator == 1 else Wholes(int(exact.denominator))
        return Rational(Wholes(int(exact.numerator)), bottom)

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.top.is_single else self.top.values.shape

    @property
    def is_whole(self) -> bool:
        return self.bottom.equals(1) or not np.any((self.top % self.bottom).values)

    def rearranged(self, move: Callable[[Any], Any]) -> "Rational":
        """The array that `move` makes by picking, repeating or reordering these fractions."""
        bottom = self.bottom if self.bottom.is_single else self.bottom.rearranged(move)
        return Rational(self.top.rearranged(move), bottom)

    def __getitem__(self, index: Any) -> "Rational":
        return self.rearranged(lambda values: values[index])

    def __len__(self) -> int:
        return len(self.top.values)

    def reshape(self, *shape: Any) -> "Rational":
        return self.rearranged(lambda values: values.reshape(*shape))

    def broadcast_to(self, shape: int | tuple[int, ...]) -> "Rational":
        return self.rearranged(lambda values: np.broadcast_to(values, shape))

    def item(self) -> Fraction:
        single = self.reshape(()) if self.shape else self
        return Fraction(single.top.values, single.bottom.values)

    def tolist(self) -> Any:
        """As nested lists of `Fraction`s."""
        if not self.shape:
            return self.item()
        return np.frompyfunc(Fraction, 2, 1)(self.top.values, self.bottom.values).tolist()

    def floor(self) -> NDArray[np.int64]:
        floors = self.top // self.bottom
        if floors.may_reach(INT64_MAX) and floors.measured() > INT64_MAX:
            raise InputError("a number is too large: here it must be under 9 × 10^18")
        return np.asarray(floors.values, dtype=np.int64)

    def as_float(self) -> NDArray[np.float64]:
        """The nearest floats, so equal fractions give equal floats."""
        top, bottom = self.top, self.bottom
        if not bottom.equals(1) and max(top.bound, bottom.bound) > _EXACT_IN_A_FLOAT:
            return np.asarray(top.held_for(_LIMIT) / bottom.held_for(_LIMIT), dtype=np.float64)
        return np.asarray(top.values / bottom.values, dtype=np.float64)

    def __repr__(self) -> str:
        return f"Rational.of({self.tolist()})"

    def __bool__(self) -> bool:
        return bool(self.top.values)

    def __neg__(self) -> "Rational":
        return Rational(-self.top, self.bottom)

    def __abs__(self) -> "Rational":
        return Rational(abs(self.top), self.bottom)

    def __add__(self, other: Any) -> "Rational":
        mine, theirs, bottom = aligned(self, other)
        return Rational(mine + theirs, bottom)

    def __sub__(self, other: Any) -> "Rational":
        mine, theirs, bottom = aligned(self, other)
        return Rational(mine - theirs, bottom)

    def __mul__(self, other: Any) -> "Rational":
        other = Rational.of(other)
        return Rational(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Any) -> "Rational":
        other = _divisor(other)
        sign = Wholes(1 - 2 * (other.top.values < 0), 1)
        return Rational(self.top * (other.bottom * sign), self.bottom * abs(other.top))

    def __floordiv__(self, other: Any) -> "Rational":
        mine, theirs, _ = aligned(self, _divisor(other))
        return Rational(mine // theirs)

    def __mod__(self, other: Any) -> "Rational":
        mine, theirs, bottom = aligned(self, _divisor(other))
        return Rational(mine % theirs, bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> "Rational":
        return Rational.of(other) - self

    def __rtruediv__(self, other: Any) -> "Rational":
        return Rational.of(other) / self

    def __rfloordiv__(self, other: Any) -> "Rational":
        return Rational.of(other) // self

    def __rmod__(self, other: Any) -> "Rational":
        return Rational.of(other) % self

    def _compare(self, other: Any, holds: Callable[[Any, Any], Any]) -> Tests:
        other = Rational.of(other)
        mine, theirs = self.top, other.top
        if self.bottom is not other.bottom:
            for_mine, for_theirs = _scales(self.bottom, other.bottom)
            mine, theirs = mine * for_mine, theirs * for_theirs
        result = holds(mine.values, theirs.values)
        return np.bool_(result) if type(result) is bool else result  # type: ignore[return-value]

    def __eq__(self, other: Any) -> Tests:  # type: ignore[override]
        return self._compare(other, operator.eq)

    def __ne__(self, other: Any) -> Tests:  # type: ignore[override]
        return self._compare(other, operator.ne)

    def __lt__(self, other: Any) -> Tests:
        return self._compare(other, operator.lt)

    def __le__(self, other: Any) -> Tests:
        return self._compare(other, operator.le)

    def __gt__(self, other: Any) -> Tests:
        return self._compare(other, operator.gt)

    def __ge__(self, other: Any) -> Tests:
        return self._compare(other, operator.ge)


def minimum(a: Any, b: Any) -> Rational:
    first, second, bottom = aligned(a, b)
    return Rational(first.minimum(second), bottom)


def maximum(a: Any, b: Any) -> Rational:
    first, second, bottom = aligned(a, b)
    return Rational(first.maximum(second), bottom)


def where(test: Any, a: Any, b: Any) -> Rational:
    first, second, bottom = aligned(a, b)
    return Rational(first.where(test, second), bottom)


def concatenate(parts: Sequence[Rational]) -> Rational:
    """Join along the first axis."""

    def joined(wholes: list[Wholes]) -> Wholes:
        bound = max(each.bound for each in wholes)
        shaped = map(np.broadcast_to, (x.held_for(bound) for x in wholes), (x.shape for x in parts))
        return Wholes(np.concatenate(list(shaped)), bound)

    if not all(part.bottom.is_single for part in parts):
        return Rational(joined([x.top for x in parts]), joined([x.bottom for x in parts]))
    common = Wholes(math.lcm(*(part.bottom.values for part in parts)))
    return Rational(joined([x.top * (common // x.bottom) for x in parts]), common)


def aligned(a: Any, b: Any) -> tuple[Wholes, Wholes, Wholes]:
    """The tops of both over a common bottom, and that bottom."""
    a, b = Rational.of(a), Rational.of(b)
    if a.bottom is b.bottom:
        return a.top, b.top, a.bottom
    for_a, for_b = _scales(a.bottom, b.bottom)
    return a.top * for_a, b.top * for_b, a.bottom * for_a


def _scales(a: Wholes, b: Wholes) -> tuple[Wholes, Wholes]:
    """What to multiply each of two bottoms by, to make them equal."""
    if a.is_single and b.is_single and (shared := math.gcd(a.values, b.values)) > 1:
        return Wholes(b.values // shared), Wholes(a.values // shared)
    return b, a


def _divisor(numbers: Any) -> Rational:
    divisor = Rational.of(numbers)
    if not (divisor.top.values if divisor.top.is_single else divisor.top.values.all()):
        raise InputError("division by zero")
    return divisor


def _lowest_terms(top: Wholes, bottom: Wholes) -> tuple[Wholes, Wholes]:
    shared = top.gcd(bottom)
    return top // shared, bottom // shared


def _cancelled(top: Wholes, bottom: Wholes) -> tuple[Wholes, Wholes]:
    """In lower terms, but a bottom that all the fractions share stays shared."""
    if top.is_single or not bottom.is_single:
        top, bottom = _lowest_terms(top, bottom)
        bottom.measured()
        return top, bottom
    shared = Wholes(np.gcd.reduce(top.gcd(ZERO).values, axis=None, initial=0)).gcd(bottom)
    return top // shared, bottom // shared


def _listed(numbers: Any) -> Any:
    """As nested lists. Left to itself, numpy would round a large integer beside a float."""
    if isinstance(numbers, list | tuple | range):
        return [_listed(each) for each in numbers]
    return numbers.tolist() if isinstance(numbers, Rational) else numbers


def _of_array(array: NDArray[Any]) -> Rational:
    kind = array.dtype.kind
    if kind == "b":
        return Rational(Wholes(array.view(np.int8), 1))
    if kind == "i":
        return Rational(Wholes(array, 2**7 if array.itemsize == 1 else None))
    if kind == "u" and array.max(initial=0) <= INT64_MAX:
        return Rational(Wholes(array.astype(np.int64)))
    if kind != "f":
        return _of_fractions(array)
    if np.all((np.abs(array) < np.float64(_EXACT_IN_A_FLOAT)) & (np.rint(array) == array)):
        return Rational(Wholes(array.astype(np.int64)))
    distinct, places = np.unique(array, return_inverse=True)
    return _of_fractions(distinct)[places.reshape(array.shape)]


def _of_fractions(array: NDArray[Any]) -> Rational:
    def packed(numbers: list[int]) -> Wholes:
        bound = max(map(abs, numbers), default=0)
        kind = object if bound > INT64_MAX else np.int64
        return Wholes(np.array(numbers, dtype=kind).reshape(array.shape), bound)

    exact = [fraction(number) for number in array.flat]
    bottoms = [int(each.denominator) for each in exact]
    common = 1
    for bottom in set(bottoms):
        if (common := math.lcm(common, bottom)) > INT64_MAX:
            return Rational(packed([int(each.numerator) for each in exact]), packed(bottoms))
    return Rational(packed([int(each * common) for each in exact]), Wholes(common))
