"""Playing a course: each event splits the rows that reach it, and sends them on."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from teladi_sim.adventure.course import Course, Leg, Step
from teladi_sim.adventure.ledger import Ledger, tallied
from teladi_sim.adventure.methods import Method
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.runs import CREDITS, PLAYED, TOO_RICH, Runs, joined
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import Tally, pooled

_EVERY_EVENT_UNTIL, _THEN_EVERY = 200, 25  # keeps the history of a long loop small


class Stepper:
    """Plays once. With `history`, it also tallies the account as time goes by."""

    def __init__(
        self, course: Course, method: Method, *, history: bool = False, rounded: bool = False
    ) -> None:
        self._course, self._method, self._history, self._rounded = course, method, history, rounded
        self._by_event = history and len(course.legs) == 1
        self._endings: Any = Counter()
        self._visits: Any = Counter()
        self._rolls: Any = Counter()
        self._finished: list[Runs] = []
        self._playing: dict[int, list[Tally]] = defaultdict(list)
        self._ended: dict[int, list[Tally]] = defaultdict(list)

    def play(self, weight: float) -> Ledger:
        """`weight` is a chance of 1.0, or a whole number of runs."""
        going = [Runs({CREDITS: np.array([self._course.credits])}, np.array([weight]))]
        for number, leg in enumerate(self._course.legs):
            if not going:
                break
            runs, going = joined(going), []
            runs.columns[PLAYED] = np.zeros(len(runs), np.int16)
            self._note(self._playing, runs, number)
            for step, ending, ended in self._play_leg(number, leg, runs):
                if ending == Ending.WON and number + 1 < len(self._course.legs):
                    ended.columns.pop(PLAYED, None)
                    going.append(ended)
                else:
                    self._endings[step.label, ending] += ended.total
                    self._finished.append(ended)
                    self._note(self._ended, ended, number + 1)
        return self._ledger()

    def _play_leg(self, number: int, leg: Leg, runs: Runs) -> Iterator[tuple[Step, Ending, Runs]]:
        """Events take turns in file order. A loop is played out before anything that follows it."""
        waiting, position = {0: [runs]}, 0
        while waiting:
            step = leg.steps[position]
            runs = joined(waiting.pop(position))
            self._forget(runs, number, position)
            runs, outcome = self._play_event(step, self._method.gather(runs))
            for way, part in _parted(runs, outcome, step, leg.max_events):
                if way < 0:
                    yield step, Ending(way), part
                elif len(part := self._method.go_back(part) if way <= position else part):
                    waiting.setdefault(way, []).append(part)
                    if self._by_event:
                        self._note(self._playing, part, number)
            ahead = [way for way in waiting if position < way <= step.loop_end]
            position = min(ahead or waiting, default=0)

    def _forget(self, runs: Runs, number: int, position: int) -> None:
        """Drop what can no longer matter, so that more rows are equal."""
        leg, until, now = self._course.legs[number], self._course.needed_until, (number, position)
        for column in [column for column in runs.columns if until.get(column, now) < now]:
            del runs.columns[column]
        counting = PLAYED in runs.columns and not self._by_event
        if counting and position > leg.last_loop:
            longest = int(runs[PLAYED].max()) + len(leg.steps) - position
            if longest <= leg.max_events:
                del runs.columns[PLAYED]

    def _play_event(self, step: Step, runs: Runs) -> tuple[Runs, Array]:
        stage = step.stage
        throw = runs[stage.remembers] if stage.remembers else 0
        weights = np.bincount(throw, runs.weights).tolist() if stage.remembers else [runs.total]
        self._visits[step.label] += sum(weights)
        for option, weight in zip(stage.throws, weights, strict=False):
            for name in option.rollers:
                self._rolls[name] += weight
        runs, outcome = self._method.split(runs, step, throw)
        runs.most_rolls += max(len(option.rollers) for option in stage.throws)
        stage.apply(runs, outcome)
        if PLAYED in runs.columns:
            runs.columns[PLAYED] = runs[PLAYED] + 1
        self._method.applied(runs, step)
        return runs, outcome

    def _note(self, history: dict[int, list[Tally]], runs: Runs, legs_played: int) -> None:
        """Time is the events played or, in a campaign, the adventures."""
        if not self._history:
            return
        if not self._by_event:
            history[legs_played].append(self._accounts(runs))
            return
        accounts = Runs({CREDITS: runs[CREDITS]}, runs.weights)
        order, counts = runs[PLAYED].argsort(kind="stable"), np.bincount(runs[PLAYED])
        times = counts.nonzero()[0]
        for time, rows in zip(
            times.tolist(), np.split(order, counts[times].cumsum()), strict=False
        ):
            wait = -time % _THEN_EVERY if time > _EVERY_EVENT_UNTIL else 0
            if not wait or history is self._ended:
                history[time + wait].append(self._accounts(accounts.take(rows)))

    def _accounts(self, runs: Runs) -> Tally:
        return tallied(runs[CREDITS], runs.weights, rounded=self._rounded)

    def _ledger(self) -> Ledger:
        runs = joined(self._finished)
        weights = 1 if runs.weights is None else runs.weights
        moments = []
        for gains in (runs[CREDITS] - self._course.credits, *map(runs.earnings, self._course.crew)):
            weighted = gains.astype(float) * weights
            moments.append([weighted.sum(), (weighted * gains).sum()])
        return Ledger(
            self._endings,
            self._visits,
            self._rolls,
            runs.most_rolls,
            self._accounts(runs),
            np.array(moments),
            {time: pooled(parts) for time, parts in self._playing.items()},
            {time: pooled(parts) for time, parts in self._ended.items()},
        )


def _parted(runs: Runs, outcome: Array, step: Step, max_events: int) -> Iterator[tuple[int, Runs]]:
    """The rows by where they go next. Where two stops meet, the later one here prevails."""
    stops: dict[int, Array] = {}
    if PLAYED in runs.columns and runs[PLAYED].max() >= max_events:
        goes_on = np.array(step.ways).take(outcome, mode="clip") >= 0
        stops[Ending.OUT_OF_EVENTS] = goes_on & (runs[PLAYED] >= max_events)
    if TOO_RICH in runs.columns:
        stops[Ending.TOO_RICH] = runs.columns.pop(TOO_RICH) > 0
    if runs[CREDITS].min() < 0:
        stops[Ending.BANKRUPT] = runs[CREDITS] < 0
    if not stops and len(step.ways) == 1:
        yield step.ways[0], runs
        return
    ways = np.array(step.ways, np.int16).take(outcome, mode="clip")
    for ending, stopped in stops.items():
        ways[stopped] = ending
    for way in dict.fromkeys([*step.ways, *stops]):
        rows = (ways == int(way)).nonzero()[0]
        if rows.size:
            yield way, runs if rows.size == len(runs) else runs.take(rows)
