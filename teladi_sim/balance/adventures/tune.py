"""Which difficulties, or how much of a resource, give an adventure the wanted chance to win?"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.adventure.counting import Played
from teladi_sim.adventure.load import AnyAdventure, prepared
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.money import MAX_CREDITS
from teladi_sim.adventure.plan import Planner
from teladi_sim.adventure.policies import PolicyName, policy_named
from teladi_sim.adventure.routes import Ending
from teladi_sim.balance.adventures import comparing, estimates
from teladi_sim.balance.adventures.sensitivity import difficulties_of
from teladi_sim.balance.nearest import nearest
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.formulas.rational import fraction
from teladi_sim.game.loading import Rules
from teladi_sim.game.resources import CREDITS, MAX_RESOURCE, Resource
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.names import listed, pick
from teladi_sim.results import units
from teladi_sim.results.charts import Lines
from teladi_sim.results.result import About, Result, best_known

_POINTS_A_PASS = 11
_NEAR_ENOUGH = 0.025
_NO_CHANGE = 1e-4
_MOST_WIDENINGS = 6


def tune_adventure(
    chance: float,
    *,
    adventure: AnyAdventure,
    event: str | None = None,
    vary: str | None = None,
    policy: PolicyName = "best",
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance to win at each `shift` that was tried. `nearest` marks the answer.

    What shifts is every difficulty, or one `event`'s, within the range of its check. With `vary`,
    it is the `start` of that resource, or of `credits`.
    """
    return tuned(chance, adventure, event, vary, policy, rules, **sampling)[0]


def tuned(
    chance: float,
    adventure: AnyAdventure,
    event: str | None = None,
    vary: str | None = None,
    policy: PolicyName = "best",
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> tuple[Result, Adventure]:
    """`tune_adventure`, and the version that comes nearest."""
    policy = policy_named(policy)
    adventure, planner = prepared(adventure, rules)
    written = planner.plan(adventure)
    if event is not None and vary is not None:
        raise InputError("give either `event` or `vary`, not both")
    dial: _Dial
    if vary is None:
        dial = _Difficulties(adventure, planner.rules, event)
    else:
        dial = _Start(adventure, planner.rules, vary)
    played = _Search(dial, planner, policy, sampling).towards(chance)
    notches, answers = list(played), list(played.values())
    table = pd.DataFrame(list(map(dial.keys, notches)))
    column = str(table.columns[-1])
    axis = column if vary is None else f"{vary} at the start"
    table = table.join(comparing.win_table(written, answers))
    chances = best_known(table)
    best = int(nearest(chances, chance, drawbacks=np.abs(notches))[0])
    table["nearest"] = table.index == best
    missed = abs(chances[best] - chance) > _NEAR_ENOUGH
    reach = f"No {dial.noun} here comes closer to" if missed else "That is the nearest to"
    sentences = [
        f"{adventure.name}: with {dial.told(notches[best])}, the crew wins "
        f"{'at least ' * answers[best].floor}{units.chance(chances[best])}.",
        f"{reach} {units.chance(chance)}.",
        f"As it stands, it wins {units.chance(chances[notches.index(0)])}.",
        estimates.cut_warning(written, answers[best]),
    ]
    about = About(
        headline=" ".join(filter(None, sentences)),
        answers={"tuned": " ".join(sentences[:2])},
        notes=(*dial.notes(notches[best]), *comparing.notes(written, policy, table, *answers)),
        assumed=estimates.assumed(planner.rules, written),
        units=comparing.UNITS,
        charts=(
            Lines(
                data=pd.DataFrame({axis: table[column], "chance to win": chances}),
                title=f"{adventure.name}: the chance to win",
                x=axis,
                y="chance to win",
                level=chance,
            ),
        ),
    )
    table = comparing.fitted(table, planner.rules, written, "profit")
    return Result.of(table, about), dial.version(notches[best])


class _Dial(ABC):
    """Something that moves in whole notches. Notch 0 is the adventure as written."""

    noun: str
    usual: tuple[int, int]
    """The notches to try first."""
    limits: tuple[int, int]

    @abstractmethod
    def version(self, notch: int) -> Adventure: ...

    @abstractmethod
    def keys(self, notch: int) -> dict[str, float]:
        """The table's first columns. The last is the chart's axis."""

    @abstractmethod
    def told(self, notch: int) -> str: ...

    def notes(self, notch: int) -> tuple[str, ...]:
        return ()


class _Difficulties(_Dial):
    noun = "difficulty"

    def __init__(self, adventure: Adventure, rules: Game, event: str | None) -> None:
        self._adventure, self._written = adventure, difficulties_of(adventure)
        self._event = event and pick(event, self._written, "event with a difficulty")
        spans = {
            label: rules.span(getattr(one, "check", None))
            for part, one in adventure.every_event()
            if (label := adventure.label(part, one)) in self._written
            and self._event in (None, label)
        }
        self._step = min(span.step for span in spans.values())
        self._room: dict[str, tuple[Fraction, Fraction]] = {}
        for label, (low, high, _) in spans.items():
            if isinstance(now := self._written[label], str):
                down, up = low - high, high - low  # a formula may come to anything in the range
            else:
                down, up = low - fraction(now), high - fraction(now)
            self._room[label] = min(down, Fraction(0)), max(up, Fraction(0))
        lows, highs = zip(*self._room.values(), strict=True)
        self.usual = self.limits = round(min(lows) / self._step), round(max(highs) / self._step)

    def _shifts(self, notch: int) -> dict[str, float]:
        return {
            label: float(min(max(notch * self._step, low), high))
            for label, (low, high) in self._room.items()
        }

    def version(self, notch: int) -> Adventure:
        return self._adventure.with_shifts(self._shifts(notch))

    def keys(self, notch: int) -> dict[str, float]:
        keys = {"shift": float(notch * self._step)}
        moved = self.version(notch).difficulties[self._event] if self._event else ""
        return keys if isinstance(moved, str) else keys | {"difficulty": moved}

    def told(self, notch: int) -> str:
        shift = self.keys(notch)["shift"]
        if self._event:
            moved = self.version(notch).difficulties[self._event]
            return f"{self._event} at difficulty {units.written(moved)}"
        is_held = set(self._shifts(notch).values()) != {shift}
        held = " but kept within its range" if is_held else ""
        return f"every difficulty moved by {units.signed(shift)}{held}"

    def notes(self, notch: int) -> tuple[str, ...]:
        moved = self.version(notch).difficulties
        each = (f"{label} {units.written(moved[label])}" for label in self._room)
        return (f"The difficulties: {listed(each, most=30)}.",)


class _Start(_Dial):
    noun = "start"

    def __init__(self, adventure: Adventure, rules: Game, typed: str) -> None:
        self._adventure, self._rules = adventure, rules
        account = Resource.model_construct(start=adventure.credits)
        known = adventure.resources_under(rules) | {CREDITS: account}
        with at("vary"):
            self._name = pick(typed, known, "resource")
        self._resource = one = known[self._name]
        # Nobody writes an account of 7,342.
        self._step = 10 ** max(len(str(one.start)) - 2, 0) if self._name == CREDITS else 1
        most = MAX_CREDITS if self._name == CREDITS else MAX_RESOURCE
        self.limits = -((one.start - one.min) // self._step), (most - one.start) // self._step
        reach = max(abs(one.start) // self._step, _POINTS_A_PASS // 2)
        room = reach if one.max in (None, one.start) else (one.max or 0) - one.start
        self.usual = max(-reach, self.limits[0]), min(room, self.limits[1])

    def _start(self, notch: int) -> int:
        return self._resource.start + notch * self._step

    def version(self, notch: int) -> Adventure:
        if self._name == CREDITS:
            return self._adventure.model_copy(update={CREDITS: self._start(notch)})
        if not notch:  # a campaign's adventures may each give it another start
            return self._adventure
        return self._adventure.with_resource(self._name, self._start(notch), self._rules)

    def keys(self, notch: int) -> dict[str, float]:
        return {"shift": notch * self._step, "start": self._start(notch)}

    def told(self, notch: int) -> str:
        start, most = self._start(notch), self._resource.max
        raised = " (and its max raised to that)" if most is not None and start > most else ""
        return f"{self._name} starting at {units.number(start)}{raised}"


class _Search:
    """A coarse scan, then finer ones where the chance crosses the wanted one.

    Bisection would not do: a harder check can help, by turning runs away from a worse danger.
    """

    def __init__(
        self, dial: _Dial, planner: Planner, policy: PolicyName, sampling: SamplingOptions
    ) -> None:
        self._dial, self._planner, self._policy, self._sampling = dial, planner, policy, sampling
        self._played: dict[int, Played] = {}
        self._tried: set[int] = set()

    def towards(self, wanted: float) -> dict[int, Played]:
        """The notches that were played, in order."""
        low, high = self._dial.usual
        gaps, widenings = [(low, 0), (0, high)], 0
        while gaps:
            grid = np.concatenate([np.linspace(*gap, _POINTS_A_PASS) for gap in gaps])
            self._try(sorted(set(grid.round().astype(int).tolist()) - self._tried, key=abs))
            misses = {
                n: self._played[n].best.chance(Ending.WON) - wanted for n in sorted(self._played)
            }
            crossings = [
                (a, b) for a, b in pairwise(misses) if np.sign(misses[a]) != np.sign(misses[b])
            ]
            gentlest = sorted(crossings, key=lambda gap: abs(sum(gap)))[:2]
            gaps = [(a, b) for a, b in gentlest if not self._is_scanned(a, b)]
            if not crossings and (widenings := widenings + 1) <= _MOST_WIDENINGS:
                gaps = self._further(misses, blindly=widenings <= _MOST_WIDENINGS // 2)
        return dict(sorted(self._played.items()))

    def _is_scanned(self, low: int, high: int) -> bool:
        return round((low + high) / 2) in self._tried

    def _further(self, misses: dict[int, float], *, blindly: bool) -> list[tuple[int, int]]:
        """Twice as far out, at an end that has come nearer over its outer half.

        Where nothing has moved yet, as when a much stronger hull is needed, both are worth a try.
        """
        is_flat, gaps = np.ptp(list(misses.values())) < _NO_CHANGE, []
        for end in (min(misses), max(misses)):
            halfway = max((n for n in misses if min(end / 2, 0) <= n <= max(end / 2, 0)), key=abs)
            nears = abs(misses[end]) < abs(misses[halfway]) - _NO_CHANGE
            far = int(np.clip(2 * end, *self._dial.limits))
            gaps += [(end, far)] if far != end and (nears or (is_flat and blindly)) else []
        return gaps

    def _try(self, notches: list[int]) -> None:
        """A formula may fail in a version that nobody wrote, as by dividing by a hull of 0."""
        self._tried.update(notches)
        try:
            self._play(notches)
        except InputError:
            self._play({0} - self._played.keys())
            for notch in set(notches) - {0}:
                with suppress(InputError):
                    self._play([notch])

    def _play(self, notches: Iterable[int]) -> None:
        plans = {notch: self._planner.plan(self._dial.version(notch)) for notch in notches}
        if plans:
            answers = comparing.compared(list(plans.values()), self._sampling, self._policy)
            self._played |= zip(plans, answers, strict=True)
