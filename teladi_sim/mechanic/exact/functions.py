"""numpy's functions on arrays, written again in values. Each takes what numpy's own takes."""

import math
import operator
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from teladi_sim.inputs.errors import InputError
from teladi_sim.mechanic.exact import arithmetic, arrays
from teladi_sim.mechanic.exact.value import ONE_NUMBER, Value, held, plain


def _value(given: Any) -> Value:
    return given if type(given) is Value else Value(held(given))


def _reduce(ufunc: Any, a: Any, axis: Any = None, *, keepdims: bool = False, **more: Any) -> Value:
    a = _value(a)
    if a.held.batch and not a.shape:  # most likely "3d6" where a pool was meant
        raise InputError(ONE_NUMBER)
    if "where" in more:
        a = _where(more.pop("where"), a, more.get("initial", ufunc.identity))
    if unknown := more.keys() - {"initial"}:
        raise InputError(f"{min(unknown)}= cannot be used here")
    if more and not a.size:
        return _value(more["initial"])
    result = Value(arrays.reduced(ufunc, a.held, plain(axis), keepdims))
    return ufunc(result, _value(more["initial"])) if more else result


def _accumulate(ufunc: Any, a: Any, axis: Any = None) -> Value:
    return Value(arrays.accumulated(ufunc, held(a), plain(axis)))


def _outer(ufunc: Any, a: Any, b: Any) -> Value:
    return ufunc(_value(a)[(..., *[None] * _value(b).ndim)], b)


def _where(condition: Any, *choices: Any) -> Any:
    if not choices:
        return Value.call(np.nonzero, condition)
    return Value(arithmetic.where(held(condition), *map(held, choices)))


def _select(condlist: Any, choicelist: Any, default: Any = 0) -> Value:
    tests, choices = ([held(each) for each in given] for given in (condlist, choicelist))
    return Value(arithmetic.select(tests, choices, held(default)))


def _choose(a: Any, choices: Any) -> Value:
    a, choices = _value(a), list(choices)
    tests = [a == i for i in range(len(choices))]
    if not _value(tests).any(axis=0).flatten().all():
        raise InputError(f"np.choose needs whole numbers from 0 to {len(choices) - 1}")
    return _select(tests, choices, choices[0])


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:  # noqa: A002
    a = _value(a)
    for ufunc, bound, none in (
        (np.maximum, min if a_min is None else a_min, -math.inf),
        (np.minimum, max if a_max is None else a_max, math.inf),
    ):
        if bound is not None and not (type(bound) is float and bound == none):
            a = ufunc(a, bound)
    return Value(a.held)


def _mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Value:
    total = _reduce(np.add, a, axis, keepdims=keepdims)
    return total * total.size / _value(a).size


def _variance(a: Any, axis: Any = None) -> Value:
    return _mean(_value(a) * _value(a), axis) - _mean(a, axis) ** 2


def _sort(a: Any, axis: Any = -1, kind: Any = None) -> Value:
    return Value(arrays.sort(held(a), plain(axis)))


def _place_of(ufunc: Any, a: Any, axis: Any = None) -> Value:
    """Where the highest or the lowest first comes."""
    rows = _value(a).flatten() if axis is None else _moved(np.moveaxis, a, axis, 0)
    best = _reduce(ufunc, rows, 0)
    return _select([row == best for row in rows], range(len(rows)))


def _quantile(a: Any, q: Any, axis: Any = None) -> Value:
    ranked, axis = _sort(a, axis), axis or 0
    place = _value(q) * (ranked.shape[axis] - 1)
    if place.shape or not 0 <= _value(q) <= 1:
        raise InputError("Ask for one share of the dice, from none to all of them")
    below, above = (ranked.take(end(place), axis) for end in (math.floor, math.ceil))
    return below + (above - below) * (place % 1)


def _average(a: Any, axis: Any = None, weights: Any = None) -> Value:
    if weights is None:
        return _mean(a, axis)
    a, weights = _value(a), _value(weights)
    if weights.shape != a.shape:
        return _dot(_moved(np.moveaxis, a, axis, -1), weights) / weights.sum()
    return (a * weights).sum(axis) / weights.sum(axis)


def _interp(x: Any, xp: Any, fp: Any) -> Value:
    result = _value(x) * 0 + _value(fp)[0]
    for (x0, y0), (x1, y1) in pairwise(zip(_value(xp), _value(fp), strict=True)):
        if x1 <= x0:
            raise InputError("np.interp needs its points in rising order")
        result = result + (_clip(x, x0, x1) - x0) * (y1 - y0) / (x1 - x0)
    return result


def _apply_along_axis(func1d: Any, axis: Any, arr: Any, *more: Any) -> Value:
    rows = _moved(np.moveaxis, arr, axis, -1)
    answers = [func1d(row, *more) for row in rows.reshape(-1, rows.shape[-1])]
    return _value(answers).reshape(rows.shape[:-1])


def _diff(a: Any, n: Any = 1, axis: Any = -1) -> Value:
    a = _value(a)
    for _ in range(n):
        places = np.arange(a.shape[axis])
        later, earlier = a.take(places[1:], axis), a.take(places[:-1], axis)
        a = later != earlier if a.held.is_test else later - earlier
    return a


def _isin(element: Any, test_elements: Any, *, invert: bool = False) -> Value:
    element = _value(element)
    found = element != element
    is_set = type(test_elements) in (set, frozenset)
    for each in _value(list(test_elements) if is_set else test_elements).flatten():
        found = found | (element == each)
    return ~found if invert else found


def _dot(a: Any, b: Any) -> Value:
    a, b = _value(a), _value(b)
    if not a.ndim or not b.ndim:
        return a * b
    if b.ndim > 2:
        raise InputError("np.dot takes a row or a table of numbers here")
    return (a * b).sum(-1) if b.ndim == 1 else (a[..., None] * b).sum(-2)


def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Value:
    return abs(_value(a) - b) <= abs(_value(b)) * rtol + atol


def _full(shape: Any, fill_value: Any) -> Value:
    return Value(arrays.rearranged(held(fill_value), partial(np.broadcast_to, shape=plain(shape))))


def _full_like(a: Any, fill_value: Any) -> Value:
    filled = _full(_value(a).shape, fill_value)
    return filled.astype(bool) if _value(a).held.is_test else filled


def _arange(*ends: Any) -> Value:
    start, stop, step = (0, *ends, 1) if len(ends) == 1 else (*ends, 1)[:3]
    count = operator.index(math.ceil((_value(stop) - start) / step))
    return _value(np.arange(count)) * step + start


def _moved(function: Any, a: Any, *inputs: Any, **options: Any) -> Value:
    """A function that only picks and reorders the entries of its first argument."""
    options = {key: plain(each) for key, each in options.items()}
    return _value(a).rearranged(lambda places: function(places, *plain(inputs), **options))


def _take(a: Any, indices: Any, axis: Any = None, **options: Any) -> Value:
    if not options and (axis is None or _value(a).ndim == 1):
        return _value(a).flatten()[indices]
    return _moved(np.take, a, indices, axis, **options)


def _joined(function: Any, parts: Any, *inputs: Any, **options: Any) -> Value:
    sources = [held(part) for part in parts]
    return Value(arrays.gathered(sources, function(arrays.all_places(sources), *inputs, **options)))


def _ufunc_reduce(ufunc: Any, array: Any, axis: Any = 0, **options: Any) -> Value:
    return _reduce(ufunc, array, axis, **options)


def _ufunc_accumulate(ufunc: Any, array: Any, axis: Any = 0) -> Value:
    return _accumulate(ufunc, array, axis)


UFUNC_METHODS: dict[str, Callable[..., Any]] = {
    "reduce": _ufunc_reduce,
    "accumulate": _ufunc_accumulate,
    "outer": _outer,
}
_MOVING = (
    *(np.broadcast_to, np.delete, np.expand_dims, np.flip, np.flipud, np.moveaxis, np.ravel),
    *(np.repeat, np.reshape, np.roll, np.squeeze, np.swapaxes, np.take_along_axis),
    *(np.tile, np.transpose, np.atleast_1d, np.atleast_2d),
)
_JOINING = (np.stack, np.concatenate, np.vstack, np.hstack, np.column_stack)
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.where: _where,
    np.select: _select,
    np.choose: _choose,
    np.clip: _clip,
    np.isin: _isin,
    np.isclose: _isclose,
    np.array_equal: lambda a, b: (
        _value(a).shape == _value(b).shape and (_value(a) == b).flatten().all()
    ),
    np.fix: lambda x: math.trunc(_value(x)),
    np.divmod: lambda a, b: (_value(a) // b, _value(a) % b),
    np.sum: partial(_reduce, np.add),
    np.prod: partial(_reduce, np.multiply),
    np.all: partial(_reduce, np.logical_and),
    np.any: partial(_reduce, np.logical_or),
    np.count_nonzero: lambda a, axis=None: _value(a).astype(bool).sum(axis),
    np.ptp: lambda a, axis=None: _value(a).max(axis) - _value(a).min(axis),
    np.mean: _mean,
    np.median: lambda a, axis=None: _quantile(a, 0.5, axis),
    np.quantile: _quantile,
    np.percentile: lambda a, q, axis=None: _quantile(a, _value(q) / 100, axis),
    np.interp: _interp,
    np.apply_along_axis: _apply_along_axis,
    np.var: _variance,
    np.std: lambda a, axis=None: _variance(a, axis) ** 0.5,
    np.cumsum: partial(_accumulate, np.add),
    np.cumprod: partial(_accumulate, np.multiply),
    np.diff: _diff,
    np.argmax: partial(_place_of, np.maximum),
    np.argmin: partial(_place_of, np.minimum),
    np.take: _take,
    np.sort: _sort,
    np.partition: lambda a, kth, axis=-1: _sort(a, axis),
    np.append: lambda arr, values, axis=None: _joined(np.concatenate, [arr, values], axis),
    np.arange: _arange,
    np.full: _full,
    np.full_like: _full_like,
    **dict.fromkeys([np.zeros_like, np.empty_like], lambda a: _full_like(a, 0)),
    np.ones_like: lambda a: _full_like(a, 1),
    np.shape: lambda a: _value(a).shape,
    np.ndim: lambda a: _value(a).ndim,
    np.size: lambda a: _value(a).size,
    np.asarray: _value,
    **dict.fromkeys([np.array, np.copy], lambda a: Value(held(a))),
    **dict.fromkeys([np.round, np.around], lambda a, decimals=0: round(_value(a), decimals)),
    **dict.fromkeys([np.max, np.amax], partial(_reduce, np.maximum)),
    **dict.fromkeys([np.min, np.amin], partial(_reduce, np.minimum)),
    **dict.fromkeys([np.dot, np.matmul], _dot),
    np.average: _average,
    **{function: partial(_moved, function) for function in _MOVING},
    **{function: partial(_joined, function) for function in _JOINING},
}
