"""What are the odds of a mechanic of your own?"""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import Any, cast

import numpy as np

from teladi_sim.dice.exact import exact
from teladi_sim.dice.tally import Tally
from teladi_sim.estimate.odds import STAND_IN_TRIALS, Counted, simulate
from teladi_sim.estimate.progress import progress_bar
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.formulas.rational import fraction
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import listed, pick
from teladi_sim.inputs.numbers import as_real
from teladi_sim.mechanic.dice import Handful, NamedDice
from teladi_sim.mechanic.results import COLUMNS, Grid, setting
from teladi_sim.mechanic.rule import SAME_OUTCOMES, PairedPoolsError, Ruling, called
from teladi_sim.results.result import Result

MAX_CASES = 10_000

_MOST_VETTED, _VETTINGS = 100, 6  # each vetting of a case takes as long as counting it
_PLACES, _FLOAT_NOISE = 6, 1e-11  # how near a parameter must be to a short decimal to mean it
_SAMPLING = SamplingOptions.__optional_keys__


class Mechanic:
    """A rule, as a function of named dice and parameters.

    `dice` names the arguments that are rolled: `{"attack": "1d20", "pool": ["d6"] * 4}`. Where
    the dice depend on parameters, it is a function of those that returns such a table. Notation
    gives the rule a total. A list gives it each die, lowest first. The rule is worked out as if
    on one roll at a time, in exact fractions.

    The rule returns a test (success or failure), a number (the higher the better), or tests by
    outcome, best first. Then each roll gets the first outcome whose test it passes.

    Every method takes the parameters, and `trials` (a million by default), `seed` and `workers`.
    """

    def __init__(
        self, rule: Callable[..., Any], dice: NamedDice | Callable[..., NamedDice]
    ) -> None:
        if not callable(rule):
            raise InputError(f"rule: expected a function, without brackets, not {quoted(rule)}")
        self._rule = rule
        self._dice = dice if callable(dice) else lambda: dice
        self._rule_takes, self._dice_take = _arguments(rule), _arguments(self._dice)

    def odds(self, **given: Any) -> Result:
        """The chance of each `outcome`, at one value of each parameter."""
        grid = self._grid(given)
        if grid.varied:
            raise InputError(f"{grid.varied[0]}: give one value, or use sweep for several")
        return grid.odds()

    def sweep(self, **given: Any) -> Result:
        """The odds at every combination of the parameters, each a value or a list of values."""
        grid = self._grid(given)
        return grid.sweep() if grid.varied else grid.odds()

    def higher_is_worse(self, parameter: str, /, **given: Any) -> Result:
        """Each step up in `parameter` that lowers the chance of an outcome or a better one.

        The other parameters are given as for `sweep`. No rows means that higher is never worse.
        """
        self._require_parameters(parameter)
        grid = self._grid(given)
        return grid.higher_is_worse(pick(parameter, grid.values, "parameter"))

    def _grid(self, given: Mapping[str, Any]) -> Grid:
        options = {name: value for name, value in given.items() if name in _SAMPLING}
        sampling = Sampling.of(cast(SamplingOptions, options), STAND_IN_TRIALS)
        values = {}
        for typed in given:
            if typed not in options:
                self._require_parameters(typed)
                name = pick(typed, self._rule_takes | self._dice_take, "parameter")
                with at(name):
                    values[name] = _values(given[typed])
        if math.prod(map(len, values.values())) > MAX_CASES:
            raise InputError(f"a sweep has at most {MAX_CASES:,} combinations of values")
        cases = [dict(zip(values, case, strict=True)) for case in product(*values.values())]
        stride, repeats = math.ceil(len(cases) / _MOST_VETTED), math.ceil(_VETTINGS / len(cases))
        rulings, exacts, outcomes = {}, [], set()
        with progress_bar(len(cases), "cases", sampling.progress) as advance:
            for number, case in enumerate(cases):
                with at(setting(case) or "rule"):
                    rolled, ways = self._counted(case, 0 if number % stride else repeats)
                    outcomes.add(rolled.names or ())
                    if len(outcomes) > 1:
                        raise InputError(SAME_OUTCOMES)
                exacts.append(ways)
                rulings[f"mechanic {sorted(case.items())}"] = rolled
                advance(1)
        tallies = simulate({key: ruling.thrown for key, ruling in rulings.items()}, sampling)
        counts = [
            Counted(ways, ruling.judged(tallies.get(key)))
            for (key, ruling), ways in zip(rulings.items(), exacts, strict=True)
        ]
        return Grid(values, cases, outcomes.pop(), counts)

    def _require_parameters(self, typed: str) -> None:
        if self._dice_take or typed in self._rule_takes:
            return
        if set(self._rule_takes) <= set(called(self._dice, {})):
            raise InputError(
                f"{typed}: your rule takes only its dice. Leave this out, or add it to the "
                f"function's arguments: ({', '.join([*self._rule_takes, str(typed)])})"
            )

    def _counted(self, case: Mapping[str, Any], repeats: int) -> tuple[Ruling, Tally | None]:
        """The case as it is to be rolled, and its exact tally if that is within reach."""
        dice = called(self._dice, _passed(self._dice_take, case))
        falls, hands = (Handful.of(dice, as_hands=as_hands) for as_hands in (False, True))
        for name in dice:
            if name not in self._rule_takes:
                raise InputError(f"dice: your function has no argument called {quoted(name)}")
            if name in case:
                raise InputError(f"{name} is rolled, so it cannot be given a value")
        wanted = {name: needed for name, needed in self._rule_takes.items() if name not in dice}
        ruling = Ruling(self._rule, _passed(wanted, case), falls).tried(repeats)
        by_hands = replace(ruling, dice=hands)
        try:
            ways = exact(by_hands.roll)
        except PairedPoolsError:
            return ruling, exact(ruling.roll)
        return (by_hands if ways and len(hands.parts) == 1 else ruling), ways


def _arguments(function: Callable[..., Any]) -> dict[str, bool]:
    """Whether each argument of a function must be given."""
    arguments = inspect.signature(function).parameters
    for name, argument in arguments.items():
        if argument.kind not in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY):
            raise InputError(f"{name}: each argument of your function needs a name of its own")
        if name in _SAMPLING or name in COLUMNS:
            raise InputError(f"{name}: this name is taken. Call the argument something else")
    return {name: argument.default is argument.empty for name, argument in arguments.items()}


def _passed(arguments: Mapping[str, bool], case: Mapping[str, Any]) -> dict[str, Any]:
    if missing := [name for name, needed in arguments.items() if needed and name not in case]:
        raise InputError(f"give a value for {listed(missing)}, as in {missing[0]}=3")
    return {name: case[name] for name in arguments if name in case}


def _values(given: object) -> list[Any]:
    """A parameter's distinct values. Numbers come in ascending order, and whole ones as ints."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    typed = islice(cast(Iterable[Any], given), MAX_CASES + 1) if several else [given]
    values = list(dict.fromkeys(map(_value, typed)))
    if not values:
        raise InputError("needs at least one value")
    return values if any(isinstance(value, str) for value in values) else sorted(values)


def _value(typed: object) -> object:
    if isinstance(typed, bool | np.bool_):
        return bool(typed)
    if isinstance(typed, str) and any(map(str.isalpha, typed)):
        return typed
    number = as_real(typed)
    meant = fraction(number)
    was_worked_out = float(f"{number:.12g}") != number  # np.arange drifts, even off zero
    if was_worked_out and abs(meant - round(meant, _PLACES)) < _FLOAT_NOISE:
        meant = round(meant, _PLACES)
    return int(meant) if meant.denominator == 1 else float(meant)
