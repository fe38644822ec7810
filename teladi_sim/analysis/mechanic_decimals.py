"""Decimal arithmetic for a designer's rule, which cannot be asked to count in thousandths."""

from typing import Any

import numpy as np

_PLACES = 6
_FLOAT_NOISE = 1e-10


def denoised(value: Any) -> Any:
    """Plain numbers, with each float that is a short decimal but for rounding made that decimal."""
    if isinstance(value, Decimals):
        value = value.view(np.ndarray)
    if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        decimal = np.round(value, _PLACES)
        with np.errstate(invalid="ignore"):
            return np.where(np.abs(value - decimal) < _FLOAT_NOISE, decimal, value)
    return value


class Decimals(np.ndarray[Any, Any]):
    """An array whose arithmetic keeps a tie a tie. In plain floats, `1 + (0.3 - 1) > 0.3`."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "__call__":
            options.pop("out", None)  # `total += 0.5` then makes a new array, which may hold floats
        return _kept_decimal(getattr(ufunc, method)(*map(denoised, inputs), **options))

    def __array_function__(self, *call: Any) -> Any:
        return _kept_decimal(super().__array_function__(*call))


def _kept_decimal(result: Any) -> Any:
    return result.view(Decimals) if isinstance(result, np.ndarray) else result
