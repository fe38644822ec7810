"""Which rolls were ruled against the rules, and does another reading fit the table better?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from teladi_sim.balance.playtest.cases import Cases
from teladi_sim.balance.playtest.log import MISSING, distinct
from teladi_sim.balance.playtest.remarks import Answer, Remark
from teladi_sim.balance.playtest.rulebook import other_readings
from teladi_sim.dice.rolls import Array
from teladi_sim.game.check import Check
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.results import units

_ROWS_TO_CHOOSE_BY = 5_000
_STANDARD_ERRORS = 2  # by which another reading must lead, to be more than a few slips


class _Judged(NamedTuple):
    """Each array has an entry for each row."""

    allowed: Array
    """A bit for each outcome that the rules allow. None are set if the log does not say enough."""
    by_dice: Array
    """Whether that rests on the roll, and not just on what any roll could give."""
    is_wrong: Array

    @property
    def is_tested(self) -> Array:
        """Without the dice, a ruling is only put to the test where one outcome is certain."""
        return self.by_dice | self.is_wrong | (np.bitwise_count(self.allowed) == 1)


def _judged(cases: Cases, reading: Check | None = None) -> _Judged:
    dice = cases.by_the_dice(reading) * cases.is_settled
    allowed = np.where(dice, dice, cases.by_any_roll(reading)) * cases.has_odds
    allowed = allowed[cases.of_row] * (cases.log["outcome"].codes[cases.rows] != MISSING)
    by_dice = (dice > 0)[cases.of_row] & (allowed > 0)
    return _Judged(allowed, by_dice, (allowed > 0) & (allowed & cases.ruled == 0))


def _misruled(cases: Cases, judged: _Judged) -> pd.DataFrame:
    """The `row` of each, and `why`. Rows that are alike share one sentence."""
    log, check, wrong = cases.log, cases.check, np.flatnonzero(judged.is_wrong)
    columns = ("stat", "value", "difficulty", "roll", "outcome")
    words = {column: [*map(_written, log[column].values), "a stat of"] for column in columns}

    def why(place: int) -> str:
        stat, value, difficulty, roll, outcome = (
            words[column][log[column].codes[cases.rows[place]]] for column in columns
        )
        situation = f"{stat} {value}" + (f" against {difficulty}" if check.takes_difficulty else "")
        if not judged.by_dice[place]:
            return f"It was ruled {outcome}, which no roll gives with {situation}."
        allowed = int(judged.allowed[place])
        right = listed((name for n, name in enumerate(check.names) if allowed >> n & 1), "or")
        return (
            f"It was ruled {outcome}. By the rules, a roll of {roll} with {situation} is {right}."
        )

    first, same = distinct(cases.of_row[wrong], log["outcome"].codes[cases.rows[wrong]])
    whys = np.array(list(map(why, wrong[first].tolist())), object)
    return pd.DataFrame({"row": log.rows[cases.rows[wrong]], "why": whys[same]})


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return value if isinstance(value, str) else units.number(float(value))  # type: ignore[arg-type]


def rulings(rules: Ruleset, checks: Sequence[Cases]) -> Answer:
    judged = [_judged(cases) for cases in checks]
    wrong = sum(int(one.is_wrong.sum()) for one in judged)
    tested = sum(int(one.is_tested.sum()) for one in judged)
    rows = list(map(_misruled, checks, judged))
    if not any(one.by_dice.any() for one in judged):
        sentence = f"{units.counted(wrong, 'ruling is', 'rulings are')} impossible on any roll."
        return Answer([sentence], rows=rows) if wrong else Answer()
    sentence = (
        f"{wrong:,} of {units.counted(tested, 'ruling')} went against the rules."
        if wrong
        else f"Every ruling that can be checked follows the rules ({tested:,} of them)."
    )
    remark = Remark("rulings", "by the rules", 1 - wrong / tested, sentence)
    answer = Answer([sentence], [remark], rows)
    for cases, as_written in zip(checks, judged, strict=True):
        if as_written.is_wrong.any():
            _add_a_better_reading(answer, rules, cases, as_written)
    return answer


def _add_a_better_reading(answer: Answer, rules: Ruleset, cases: Cases, written: _Judged) -> None:
    rows = cases.rows[written.allowed > 0]
    sample = Cases(cases.log, cases.book, cases.name, rows[:: -(-rows.size // _ROWS_TO_CHOOSE_BY)])
    readings = list(other_readings(rules, cases.name))
    if not readings:
        return
    best = min(readings, key=lambda one: _judged(sample, one.check).is_wrong.sum())
    is_wrong = _judged(cases, best.check).is_wrong
    mended, broken = (
        int((written.is_wrong & ~is_wrong).sum()),
        int((is_wrong & ~written.is_wrong).sum()),
    )
    if mended <= broken:
        return
    is_clear = mended - broken > _STANDARD_ERRORS * (mended + broken) ** 0.5
    verdict = (
        "It is how this table plays." if is_clear else "That is too few to tell it from slips."
    )
    if is_clear and 2 * mended < written.is_wrong.sum():
        is_clear, verdict = False, "Most of them have some other cause."
    where = "" if cases.name is None else f"In {cases.name}, "
    finding = (
        f"This reading explains {mended:,} of the {written.is_wrong.sum():,} rulings that went "
        f"against the rules, and goes against {broken or 'no'} other{'s' * (broken != 1)}. "
    ) + verdict
    fit = 1 - is_wrong.sum() / (written.is_tested | is_wrong).sum()
    answer.remarks.append(Remark("reading", where + best.words, fit, finding))
    if is_clear:
        answer.sentences.append(f"The table plays by another reading: {where.lower()}{best.words}.")
