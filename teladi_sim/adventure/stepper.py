"""Playing a plan forwards: each step splits the rows that reach it, and sends them on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from teladi_sim.adventure.history import CLOCK, History, Watched
from teladi_sim.adventure.ledger import Bookkeeper, Ledger
from teladi_sim.adventure.methods import Method
from teladi_sim.adventure.parts import Move
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.policies import Policy
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import PLAYED, States, joined
from teladi_sim.adventure.steps import Queue, Step, Turn
from teladi_sim.dice.tally import as_chances


class Stepper:
    """Plays once. With `history`, it also tallies the account or a resource as time goes by."""

    def __init__(
        self,
        plan: Plan,
        method: Method,
        policy: Policy | None = None,
        *,
        history: Watched = False,
        rounded: bool = False,
    ) -> None:
        self._plan, self._method, self._rounded = plan, method, rounded
        self._policy = policy or Policy()
        self._books = Bookkeeper(plan)
        self._queue: Queue[States] = Queue()
        self._by_event = len(plan.playings) == 1
        self._playing, self._ended = (
            History(plan, history, rounded=rounded, ended=ended) if history else None
            for ended in (False, True)
        )

    def play(self, weight: float) -> Ledger:
        """`weight` is a chance of 1.0, or a whole number of runs."""
        self._queue.put((0, 0, 0), replace(self._plan.start(), weights=np.array([weight])))
        for turn, waiting in self._queue:
            step, states = self._plan.steps[turn[-1]], joined(waiting)
            if step.begins and self._policy.counts:
                states[PLAYED] = np.zeros(len(states), np.int16)
            step.forget(states)
            for some, move in self._decided(step, self._method.gather(states)):
                self._make(step, turn, some, move)
        ledger = self._books.ledger(rounded=self._rounded)
        if self._playing and self._ended:
            return replace(ledger, playing=self._playing.tallies(), ended=self._ended.tallies())
        return ledger

    def _decided(self, step: Step, states: States) -> Iterator[tuple[States, Move]]:
        """The moves that the crew makes, each with its rows."""
        moves = step.moves(states)
        if step.decision:
            picks = self._policy.picks(step, states, moves)
            if np.count_nonzero(picks) > len(states):
                odds, rows = as_chances(picks.T), np.arange(len(states))
                states, option = self._method.split(states, odds, rows)
                moves, picks = step.moves(states), option == np.arange(len(picks))[:, None]
            moves = [move.only(picks[move.option]) for move in moves]
        return ((states.take(move.rows), move) for move in moves if move.is_open)

    def _make(self, step: Step, turn: Turn, states: States, move: Move) -> None:
        self._books.moved(step, move, states.weights, len(states))
        if self._playing and self._by_event and step.plays(move):
            self._playing.note(states)
            states[CLOCK] = states[CLOCK] + 1
        states, outcome = self._method.split(states, move.action.chances, move.situation)
        states.most_rolls += move.action.most_rollers
        ways = step.follow(states, move, outcome)
        if self._playing and not self._by_event and step.begins:
            self._playing.note(states, step.playing.number)
        for way, rows in ways:
            some = states if rows is None else states.take(rows)
            if way < 0:
                if self._ended:
                    self._ended.note(some, 0 if self._by_event else step.playing.number + 1)
                self._books.ended(step, Ending(way), some)
            elif len(some := self._method.go_back(some) if way <= step.position else some):
                self._queue.put(self._plan.steps[way].turn_after(turn), some)
