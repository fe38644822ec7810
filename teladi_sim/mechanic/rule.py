"""Calling a designer's function, reading what it returns, and explaining its mistakes."""

import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from teladi_sim.dice.rolls import Apply, Array, Roll
from teladi_sim.dice.tally import Tally
from teladi_sim.dice.trials import sample
from teladi_sim.estimate.sampling import DEFAULT_SEED, stream
from teladi_sim.formulas.rational import Rational
from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.names import as_name, clean
from teladi_sim.mechanic.dice import Handful
from teladi_sim.mechanic.exact import arrays
from teladi_sim.mechanic.exact.batch import Batch, RuleError, failure
from teladi_sim.mechanic.exact.binding import OWN_DICE, call_exactly
from teladi_sim.mechanic.exact.held import Held, made_from, worst
from teladi_sim.mechanic.exact.value import BY_NAME, NOT_IN_PLACE, Value, held

MAX_PATHS = 5_000
SAME_OUTCOMES = "your function must always name the same outcomes, or always give a number"

_BATCH_DICE = 1 << 21  # few enough to stay near the processor's cache
_PROBE_ROLLS = 48
_PROBE_WIDTH = 53  # no pool has so many dice, so that a wrong axis shows in the shape
_EXACT_IN_A_FLOAT = 2**52


class PairedPoolsError(Exception):
    """The rule looks at the order in which a pool was rolled, which hands do not have."""


@contextmanager
def _explained() -> Iterator[None]:
    """Make what a designer's function raises into one message, with the line at fault."""
    try:
        with np.errstate(all="raise", under="ignore"):
            yield
    except RuleError:
        raise
    except Exception as error:
        cause = clean(str(error))
        if "name 'np' is not defined" in cause:
            cause = "Run `import numpy as np` first"
        elif not isinstance(error, InputError):
            cause = f"{type(error).__name__}: {cause}"
        frames = reversed(list(traceback.walk_tb(error.__traceback__)))
        raise RuleError(failure(cause, frames)) from error


def called(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    """Call a designer's function in exact arithmetic."""
    with _explained():
        return call_exactly(function, arguments)


@dataclass(frozen=True, eq=False)
class Ruling:
    """A designer's rule with its parameters filled in. The higher its result, the better."""

    rule: Callable[..., Any]
    parameters: Mapping[str, Any]
    dice: Handful
    names: tuple[str, ...] | None = None
    """Of the outcomes, best first. Empty if they are numbers, and None until it is `tried`."""
    width: int = 0
    """The rolls that the rule sees along a last axis, the one judged midmost. 0 for no axis."""

    @property
    def roll(self) -> Roll:
        return Apply(self._scores, self.dice.parts)

    @property
    def thrown(self) -> Roll:
        """What to simulate. A lone part is tallied first, and each distinct result judged once."""
        return self.dice.parts[0] if len(self.dice.parts) == 1 else self.roll

    def judged(self, thrown: Tally | None) -> Tally | None:
        """The tally of outcomes, from a tally of `thrown`."""
        if thrown is None or len(self.dice.parts) > 1:
            return thrown
        return Tally.of(self._scores(thrown.results), thrown.weights)

    def tried(self, repeats: int) -> Self:
        """The ruling once some rolls have shown its outcomes, and how it takes its dice.

        The same rolls are judged `repeats` times more, to catch a rule with luck of its own.
        """
        rng = stream(DEFAULT_SEED, "probe")
        results = [sample(part, _PROBE_ROLLS, rng) for part in self.dice.parts]
        ruling, scores = self._as_written(results)
        for _ in range(repeats):
            if (ruling._scores(*results) != scores).any():
                raise InputError(f"your function gave one roll two different outcomes. {OWN_DICE}")
        return ruling

    def _as_written(self, results: Sequence[Array]) -> tuple[Self, Array]:
        """A rule is written for one roll or, as with `die[die == 6] = 5`, for arrays of many.

        The second kind gets arrays of one roll, provided that its answer is the same among others.
        """
        error = None
        try:
            names, scores = self._judge(results)
        except InputError as refusal:
            error = refusal
        if error or self.dice.has_pools:  # a pool's axis may pass for that of the rolls
            try:
                its_names, its_scores = replace(self, width=1)._judge(results)
                if error or (its_scores != scores).any():
                    among_others = replace(self, width=_PROBE_WIDTH)._judge(results)[1]
                    if (among_others == its_scores).all():
                        return replace(self, names=its_names, width=1), its_scores
            except InputError as refusal:
                error = refusal if error and NOT_IN_PLACE in str(error) else error
        if error:
            raise error
        return replace(self, names=names), scores

    def _scores(self, *results: Array) -> Array:
        step = _BATCH_DICE // self.dice.size
        pieces = range(0, results[0].size, step)
        return np.concatenate([self._judge([x[i : i + step] for x in results])[1] for i in pieces])

    def _judge(self, results: Sequence[Array]) -> tuple[tuple[str, ...], Array]:
        """Call the rule once for each path that these rolls take through it."""
        dice, size = self.dice.named(results), results[0].size
        names, scores = self.names, np.empty(size, np.int64)
        waiting: list[Any] = [slice(None)]
        for _ in range(MAX_PATHS):
            if not waiting:
                return names or (), scores
            picked = waiting.pop()
            rolls = np.arange(size)[picked] if isinstance(picked, slice) else picked
            batch = Batch(rolls.size, self.width)
            try:
                these, values = self._path({k: x[..., picked] for k, x in dice.items()}, batch)
            except InputError:
                if not batch.put_off:
                    raise
                # The fault may be of rolls that had left this path, so it is tried without them.
                batch.put_off.append(np.arange(batch.size)[batch.live])
            else:
                if names not in (None, these):
                    raise InputError(SAME_OUTCOMES)
                names, scores = these, scores.astype(np.result_type(scores, values), copy=False)
                scores[rolls[batch.live]] = values
            if batch.paired and self.dice.has_hands:
                raise PairedPoolsError
            waiting += [rolls[others] for others in batch.put_off]
            if len(waiting) > MAX_PATHS:
                break
        raise InputError(
            f"your function treats over {MAX_PATHS:,} kinds of roll apart. In place of `if`, "
            "`max` and loops over dice, use np.where(test, a, b), np.maximum(a, b) and pool.sum()"
        )

    def _path(self, dice: Mapping[str, Array], batch: Batch) -> tuple[tuple[str, ...], Array]:
        """The outcomes' names, and the scores of the rolls that stay live."""
        values = {name: Value(each) for name, each in self.dice.held(dice, batch)}
        returned = called(self.rule, {**self.parameters, **values})
        if isinstance(returned, Mapping):
            names, result = tuple(map(as_name, returned)), self._first_passed(returned)
        else:
            result = self._one_a_roll(returned)
            names = ("success", "failure") if result.is_test else ()
        result.require_of(batch)
        result = replace(result, batch=batch).exact()
        batch.require_sound(result.faults)
        scores = _as_scores(batch.of_live(result.numbers))
        if isinstance(returned, Mapping) and scores.min() < 0:
            raise InputError(
                'some rolls have no outcome. End with one that takes the rest: "failure": True'
            )
        return names, scores

    def _first_passed(self, outcomes: Mapping[str, Any]) -> Held:
        tests = [self._one_a_roll(test) for test in outcomes.values()]
        for name, test in zip(outcomes, tests, strict=True):
            if not test.is_test:
                raise InputError(f"outcome {quoted(name)} needs a test, such as total > difficulty")
        scores, faults = np.array(-1), None
        for score, test in enumerate(reversed(tests)):
            scores = np.where(holds := test.truth, score, scores)
            faults = worst([test.faults, None if faults is None else faults * ~holds])
        return replace(made_from(tests, scores), faults=faults)

    def _one_a_roll(self, returned: object) -> Held:
        if returned is None:
            raise InputError("your function returned nothing. Its last line needs `return`")
        if type(returned) in (tuple, list, set, str):
            raise InputError(f"your function must return a test or a number. Or else: {BY_NAME}")
        with _explained():
            result = held(returned)
        if (result.shape or result.batch) and np.prod(result.shape) != max(self.width, 1):
            raise InputError(
                "your function must give one answer for each roll, not one for each die. "
                "Use max, min, sum, any or all: (pool > 3).sum(axis=0)"
            )
        return arrays.rearranged(result, lambda x: x.flat[x.size // 2]) if result.shape else result


def _as_scores(numbers: Rational) -> Array:
    """Whole numbers, or the nearest floats so long as those keep unequal numbers apart."""
    if numbers.top.bound * numbers.bottom.bound < _EXACT_IN_A_FLOAT:
        return numbers.floor() if numbers.is_whole else numbers.as_float()
    floats = numbers.as_float()
    _, firsts, kinds = np.unique(floats, return_index=True, return_inverse=True)
    if (numbers != numbers[firsts[kinds]]).any():
        raise InputError(
            "your function returns numbers that differ only past 15 digits. Round them"
        )
    is_small = np.abs(floats).max() < _EXACT_IN_A_FLOAT
    return numbers.floor() if is_small and numbers.is_whole else floats
