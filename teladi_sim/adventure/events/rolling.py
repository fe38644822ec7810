"""The parts of a check: on whom it falls, what is spent, the roll, the reroll, and its effects."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teladi_sim.adventure.effects import RESULT, Dice, Landing, noted
from teladi_sim.adventure.events.attempts import SEAT, Attempts, Try
from teladi_sim.adventure.events.limited import Limited, limited_in
from teladi_sim.adventure.index import distinct, groups, places_of, rows_by_place
from teladi_sim.adventure.parts import ANY_CREW, Action, Fixed, Move, Odds, Part
from teladi_sim.adventure.situations import Situation
from teladi_sim.adventure.states import CREDITS, Column, States
from teladi_sim.dice.rolls import Array
from teladi_sim.game.attempt import Aid
from teladi_sim.game.check import Outcome

_SPENT = Column("during", "spent")
_REROLLED = Column("during", "rerolled")
"""Each is the option that was taken."""
_WORST = Column("during", "worst")


class Rolling:
    """Lays out a check's parts. Most have just one: nothing to draw, to reroll or to add up."""

    def __init__(self, attempts: Attempts, ways: Sequence[int]) -> None:
        self.attempts, self.ways = attempts, ways
        self.before = limited_in(attempts, reroll=False)
        self.rerolls = limited_in(attempts, reroll=True)

    def parts(self) -> list[Part]:
        attempts = self.attempts
        parts: list[Part] = []
        if attempts.rolled_by == "random":
            names = [attempts.setting.crew[seat].name for seat in attempts.seats]
            evenly = Odds(np.full(len(names), 1 / len(names)))
            falling = Action(names, [evenly], _falls_on, then=1, notes=True)
            parts.append(Fixed(falling, layout=ANY_CREW, touches=()))
        if attempts.rolled_by != "everyone":
            return parts + _Turn(self, None, len(parts)).parts()
        for seat in sorted(attempts.seats):
            parts += _Turn(self, seat, len(parts)).parts()
        return [*parts, _Worst(attempts.check.names, self.ways)]


def _falls_on(states: States, seat: Array) -> None:
    states[SEAT] = seat


def _as_it_began(column: Column) -> Column:
    return Column("during", f"{column.kind} {column.name}", column.owner)


class _Case(NamedTuple):
    """Rows that have had the same roll."""

    situation: Situation
    spent: Aid | None
    tried: Try


class _Turn:
    """One member's roll, and what follows it. `seat` is theirs, where everyone rolls."""

    def __init__(self, rolling: Rolling, seat: int | None, first: int) -> None:
        self.attempts, self.ways, self.seat = rolling.attempts, rolling.ways, seat
        self.before, self.rerolls = (
            [one for one in some if seat is None or one.aid.helps(seat)]
            for some in (rolling.before, rolling.rerolls)
        )
        effects = self.attempts.effects
        self.reroll_part = first + 1
        self.dice_part = self.reroll_part + bool(self.rerolls)
        self.next_part = None if seat is None else self.dice_part + effects.has_dice
        self.has_more = bool(self.rerolls) or effects.has_dice
        self.is_first = seat is None or first == 0
        self._landings: dict[Any, Landing] = {}
        self._by_member = effects.differ_by_member

    def parts(self) -> list[Part]:
        parts: list[Part] = [_Roll(self)]
        parts += [_Reroll(self)] if self.rerolls else []
        if self.attempts.effects.has_dice:
            parts.append(Dice(self.landings, self.attempts.outcomes_touch))
        return parts

    @property
    def layout(self) -> Hashable:
        """None where the effects depend on who rolls, or on their dice."""
        if self.attempts.readers or self._by_member:
            return None
        limited = tuple((one.aid, one.name) for one in (*self.before, *self.rerolls))
        return limited, tuple(self.attempts.situations.columns)

    def began(self, states: States) -> States:
        """The columns that settle the odds, as they were when the event began."""
        read = self.attempts.situations.columns
        return States({CREDITS: states[CREDITS]} | {c: states[_as_it_began(c)] for c in read})

    def start(self, option: int, states: States) -> None:
        if self.is_first and (self.has_more or self.seat is not None):
            for column in self.attempts.situations.columns:
                states[_as_it_began(column)] = states[column]
        if option:
            self.before[option - 1].pay(states)
            if self.has_more:
                states[_SPENT] = option

    def reroll(self, option: int, states: States) -> None:
        if option:
            self.rerolls[option - 1].pay(states)
            states[_REROLLED] = option

    def cases(self, states: States) -> tuple[list[_Case], Array | None]:
        """For a part after the first roll: the cases that occur, and which each row is in."""
        situations, places = self.attempts.situations.of(self.began(states))
        kinds = [(0, 0)]
        if _SPENT in states.columns:
            places = np.zeros(len(states), int) if places is None else places
            rows, by_row = distinct([places, states[_SPENT]])
            kinds = list(zip(places[rows].tolist(), states[_SPENT][rows].tolist(), strict=True))
            places = by_row
        elif places is not None:
            kinds = [(place, 0) for place in range(len(situations))]
        cases = []
        for place, option in kinds:
            spent = self.before[option - 1].aid if option else None
            tried = self.attempts.first(situations[place], self.seat, spent)
            assert tried
            cases.append(_Case(situations[place], spent, tried))
        return cases, places

    def again(self, case: _Case, option: int) -> Try | None:
        return self.attempts.again(
            case.situation, case.tried, case.spent, self.rerolls[option - 1].aid
        )

    def landings(self, states: States) -> Iterator[tuple[Landing, Array | None]]:
        if not (self.attempts.readers or self._by_member):
            yield self._landing(None, None), None
            return
        cases, places = self.cases(states)
        places = np.zeros(len(states), int) if places is None else places
        for row, rows in groups([places, states[_REROLLED]]):
            case, option = cases[places[row]], int(states[_REROLLED][row])
            tried = self.again(case, option) if option else case.tried
            assert tried
            yield self.landing(tried), rows

    def landing(self, tried: Try) -> Landing:
        """Tries share one wherever they can, and so share a move."""
        return self._landing(
            tried.name if self._by_member else None, tried if tried.readers else None
        )

    def _landing(self, member: str | None, tried: Try | None) -> Landing:
        if (member, tried) not in self._landings:
            self._landings[member, tried] = Landing(
                self.attempts.effects,
                self.ways,
                member,
                tried.outcome_of if tried else None,
                tried.known if tried else None,
                self._finish if self.attempts.repair or self.seat is not None else None,
                self.next_part,
            )
        return self._landings[member, tried]

    def _finish(self, states: States, outcome: Array) -> None:
        if repair := self.attempts.repair:
            succeeds = [one.counts_as == "success" for one in self.attempts.check.outcomes]
            states[repair] = states[repair] | np.array(succeeds).take(outcome)
        if self.seat is not None:
            states[_WORST] = np.maximum(states[_WORST], outcome)
            for column in (RESULT, _SPENT, _REROLLED):
                states.columns.pop(column, None)


def _with_odds(tries: Iterable[Try | None]) -> list[tuple[Try, Odds] | None]:
    return [(one, one.odds) if one else None for one in tries]


class _TurnPart(Part):
    def __init__(self, turn: _Turn, limited: Sequence[Limited]) -> None:
        self.turn, attempts = turn, turn.attempts
        self.limited, self.layout = limited, turn.layout
        self.memories = {one.used: uses for one in limited if (uses := one.aid.ability.uses)}
        self.memories |= {attempts.repair: 1} if attempts.repair else {}
        abilities = (key for _, aid in attempts.aids for key in aid.ability.keys)
        self.keys = [*attempts.check.keys, *abilities]
        self.odds_read = attempts.situations.columns
        self._actions: dict[Any, Action] = {}

    @property
    def touches(self) -> list[Column] | None:  # type: ignore[override]
        attempts = self.turn.attempts
        read, changed = attempts.situations.columns, attempts.outcomes_touch
        if changed is None or (attempts.dice_vary and set(read) - {SEAT, attempts.repair}):
            return None  # where play never goes, there may be too many dice to count
        paid = (column for one in self.limited for column in one.paid_from)
        return [*read, *changed, *paid, *self.memories]

    def _moves(
        self,
        states: States,
        option: int,
        rolls: Sequence[tuple[Try, Odds] | None],
        places: Array | None,
    ) -> Iterator[Move]:
        """One option's moves, given the roll that it makes in each place, if it is open there."""
        alike: dict[Landing, list[int]] = defaultdict(list)
        for place, roll in enumerate(rolls):
            if roll:
                alike[self.turn.landing(roll[0])].append(place)
        can = self.limited[option - 1].affordable(states) if option and alike else None
        for some in alike.values():
            action = self._action(option, tuple(filter(None, (rolls[place] for place in some))))
            move = Move(action, None, places if len(some) > 1 else None, option)
            wanted = can
            if places is not None and len(some) < len(rolls):
                situation = places_of(some, len(rolls)).take(places)
                move = move._replace(situation=situation if len(some) > 1 else None)
                wanted = situation >= 0 if can is None else can & (situation >= 0)
            yield move if wanted is None else move.only(wanted)

    def _action(self, option: int, rolls: tuple[tuple[Try, Odds], ...]) -> Action:
        if (option, rolls) not in self._actions:
            tried, odds = rolls[0][0], [odds for _, odds in rolls]
            outcomes = [self.turn.attempts.check.outcomes[n] for n in tried.outcome_of.tolist()]
            action = self._new_action(option, tried, odds, outcomes)
            self._actions[option, rolls] = replace(action, worths=[one.worth for one in outcomes])
        return self._actions[option, rolls]

    @abstractmethod
    def _new_action(
        self, option: int, tried: Try, odds: list[Odds], outcomes: list[Outcome]
    ) -> Action: ...

    def remarks(self, before: States, after: States) -> Iterable[str]:
        repair = self.turn.attempts.repair
        if repair and after[repair][0] > before[repair][0]:
            yield "The crew will remember this repair."


class _Roll(_TurnPart):
    def __init__(self, turn: _Turn) -> None:
        super().__init__(turn, turn.before)
        if turn.before:
            self.decision, self.options = "spend", ["spend nothing", *map(str, turn.before)]
        self._spent = [None, *(one.aid for one in turn.before)]
        only = turn.attempts.situations.only  # so that a fault shows when the file is loaded
        if only and (tried := turn.attempts.first(only, turn.seat, None)):
            self.exact = tried.is_exact

    def moves(self, states: States) -> Iterator[Move]:
        turn = self.turn
        situations, places = turn.attempts.situations.of(
            states if turn.is_first else turn.began(states)
        )
        turn.attempts.prepare(situations, turn.seat)
        for option, spent in enumerate(self._spent):
            tries = (turn.attempts.first(situation, turn.seat, spent) for situation in situations)
            yield from self._moves(states, option, _with_odds(tries), places)

    def _new_action(
        self, option: int, tried: Try, odds: list[Odds], outcomes: list[Outcome]
    ) -> Action:
        turn, names = self.turn, [outcome.name for outcome in outcomes]
        start = partial(turn.start, option)
        if turn.rerolls:
            return Action(names, odds, partial(noted, start), then=turn.reroll_part, notes=True)
        landing = turn.landing(tried)
        return landing.action(names, odds, first=start, dice_part=turn.dice_part, stands=outcomes)


class _Reroll(_TurnPart):
    def __init__(self, turn: _Turn) -> None:
        super().__init__(turn, turn.rerolls)
        self.decision, self.options = "reroll", ["keep the roll", *map(str, turn.rerolls)]
        self._certain: dict[tuple[Try, int], Odds] = {}

    def moves(self, states: States) -> Iterator[Move]:
        cases, places = self.turn.cases(states)
        case = np.zeros(len(states), int) if places is None else places
        rows, kinds = distinct([case, states[RESULT]])
        results = zip(case[rows].tolist(), states[RESULT][rows].tolist(), strict=True)
        kept = [self._kept(cases[place].tried, result) for place, result in results]
        yield from self._moves(states, 0, kept, kinds)
        for option in range(1, len(self.options)):
            tries = (self.turn.again(one, option) for one in cases)
            yield from self._moves(states, option, _with_odds(tries), places)

    def _kept(self, tried: Try, result: int) -> tuple[Try, Odds]:
        """Keeping a roll is a roll whose result is certain."""
        if (tried, result) not in self._certain:
            chances = (np.arange(len(tried.outcome_of)) == result).astype(float)
            self._certain[tried, result] = Odds(chances, (tried.name,))
        return tried, self._certain[tried, result]

    def _new_action(
        self, option: int, tried: Try, odds: list[Odds], outcomes: list[Outcome]
    ) -> Action:
        return self.turn.landing(tried).action(
            [outcome.name for outcome in outcomes],
            odds,
            first=partial(self.turn.reroll, option),
            dice_part=self.turn.dice_part,
            stands=outcomes,
            is_second=True,
        )

    def seen(self, states: States) -> Array:
        cases, places = self.turn.cases(states)
        outcome = np.zeros(len(states), int)
        for case, rows in zip(cases, rows_by_place(places, len(cases)), strict=True):
            some = slice(None) if rows is None else rows
            outcome[some] = case.tried.outcome_of.take(states[RESULT][some])
        return np.array(self.turn.attempts.check.names).take(outcome)


@dataclass(eq=False)
class _Worst(Part):
    """Once everyone has rolled, the worst outcome says where play goes."""

    outcomes: Sequence[str]
    ways: Sequence[int]
    layout = ANY_CREW
    touches = ()

    def __post_init__(self) -> None:
        certain = [Odds(chances) for chances in np.eye(len(self.outcomes))]
        self._action = Action(self.outcomes, certain, ways=self.ways)

    def moves(self, states: States) -> Iterable[Move]:
        return [Move(self._action, situation=states[_WORST])]
