"""What are the fewest half-point edits that make every faction fair?"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice, product
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.strength.fairness import EFFECT, EFFECT_TITLE, accusations
from teladi_sim.balance.strength.measure import Measure, measured
from teladi_sim.balance.strength.search.roster import UNIT, Crew, modifier_rows, whole
from teladi_sim.balance.strength.search.score import ANY_CREW
from teladi_sim.balance.strength.search.search import log_odds
from teladi_sim.balance.strength.standings import Standing, excesses
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.progress import progress_bar
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.game.character import Build
from teladi_sim.game.loading import Rules, game_rules, load_rules
from teladi_sim.game.ruleset import MAX_STAT, Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.files import Source, user_path
from teladi_sim.inputs.numbers import Number
from teladi_sim.inputs.variant_file import save_variant
from teladi_sim.inputs.writing import require_writable
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result

_SAVED = "The fewest half-point edits found that make every faction fair."
_WORK = 3_000  # builds measured in all
_LEAST_TRIES, _MOST_TRIES = 30, 200
_STRIDES = (1, 2, 4, 8, 16, 32, 64)


def rebalance(
    *,
    output: Source | None = None,
    overwrite: bool = False,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The modifiers to change, each `before` and `after`. With `output`, saves them as a variant.

    Changes are in half points, or whole ones in a game that has no fractions.
    A strength stays a strength, and a weakness stays a weakness.
    """
    rules = game_rules(rules)
    if output is not None:
        require_writable(user_path(output), overwrite=overwrite, editing=True)
    rules.part("factions")
    measure = partial(
        measured, mix=mix, crew_size=crew_size, sampling=sampling | {"progress": False}
    )
    search = Rebalancing(rules, measure, ("faction",))
    edits = search.fewest(sampling.get("progress"))
    edits = search.nothing if search.excess(edits) else edits
    old, new = search.measure(search.nothing), search.measure(edits)
    table = pd.DataFrame(search.changes(edits), columns=list(Change._fields))
    table = table.drop(columns="kind").rename(columns={"name": "faction"})
    tolerance, gap = units.number(100 * rules.strength.tolerance), units.gap(old.gap("faction"))
    if len(table):
        size = units.number((table["after"] - table["before"]).abs().sum())
        headline = (
            f"Changing {units.counted(len(table), 'modifier')}, by {size} in all, makes every "
            f"faction fair. The most that one is off goes from {gap} to "
            f"{100 * new.gap('faction'):.1f}, where {tolerance} is allowed."
        )
    elif old.gap("faction") <= rules.strength.tolerance:
        headline = (
            f"The factions are already fair: the most that one is off is {gap}, where {tolerance} "
            "is allowed."
        )
    else:
        headline = (
            "The factions cannot be made fair by any edits that were tried, without changing what "
            f"they are good and bad at. {accusations(old.of_kind('faction'))}."
        )
    roles = accusations(new.of_kind("role"))
    notes = [f"Roles are left as they are: {roles}." if roles else "", *new.notes]
    if output is not None:
        comment = _SAVED if len(table) else ""
        path = save_variant(search.edited(edits), output, comment=comment, overwrite=overwrite)
        notes.append(f"Saved as {path}.")
        if load_rules(path).edits_from(new.rules):
            notes.append("That file holds other edits too, which these figures leave out.")
    leads = [
        (one.name, when, one.lead)
        for when, taken in ([("before", old), ("after", new)] if len(table) else [("now", old)])
        for one in taken.of_kind("faction")
    ]
    about = About(
        headline=headline,
        notes=tuple(notes),
        assumed=old.assumed,
        charts=(
            Bars(
                data=pd.DataFrame(leads, columns=["faction", "ruleset", EFFECT]),
                title=EFFECT_TITLE,
                label="faction",
                value=EFFECT,
                series="ruleset",
                unit="points",
            ),
        ),
    )
    return Result.of(table.astype({"before": float, "after": float}), about)


def rebalanced(rules: Game, *, roles: bool = False, most_tries: int | None = None) -> Game:
    """With every faction fair, or else unchanged.

    With `roles`, their bonuses may move too, and it settles for fewer options accused.
    """
    kinds = ("faction", "role") if roles else ("faction",)
    search = Rebalancing(rules, measured, kinds, most_tries)
    edits = search.fewest()
    return search.edited(edits) if roles or not search.excess(edits) else rules


class Change(NamedTuple):
    kind: str
    name: str
    stat: str
    before: float
    after: float


class Rebalancing:
    """The search for the fewest edits that leave no option too strong or too weak.

    `edits` are whole numbers of steps, by option and stat. No modifier changes sign or goes.

    `measure` sizes the adventure afresh for each try, as the designer's next `fairness` will.
    """

    def __init__(
        self,
        rules: Game,
        measure: Callable[[Game], Measure],
        kinds: tuple[str, ...],
        most_tries: int | None = None,
    ) -> None:
        self.rules, self.kinds, self._measure = rules, kinds, measure
        first = measure(rules)
        self.options = [option for option in first.options if option[0] in kinds]
        builds = [Build(**{kind: name}) for kind, name in self.options]
        self.before = modifier_rows(rules, builds).reshape(-1, len(rules.stats)).astype(int)
        has_fractions = whole(rules.creation.search_step) % UNIT or (self.before % UNIT).any()
        self.step = step = UNIT // 2 if has_fractions else UNIT
        self.nothing = 0 * self.before
        self._mildest = -np.sign(self.before) * ((abs(self.before) - 1).clip(0) // step)
        down, up = ((MAX_STAT * UNIT + way * self.before) // step for way in (1, -1))
        self._low = np.where(self.before > 0, self._mildest, -down)
        self._high = np.where(self.before < 0, self._mildest, up)
        self._measures = {self.nothing.tobytes(): first}
        self._advance: Callable[[int], None] = lambda _: None
        tolerance = rules.strength.tolerance
        self.aim = max(tolerance - first.error, tolerance / 2)
        affordable = _WORK // len(first.roster.builds) * first.trial.is_additive
        self._most_tries = most_tries or min(max(affordable, _LEAST_TRIES), _MOST_TRIES)
        self._tried_a_round = min(max(self._most_tries // 12, 2), 6)
        # In the search's own order, so that the file's order settles no tie.
        roster = first.roster
        rows = sorted(range(len(builds)), key=lambda n: sorted(first.options[self.options[n]]))
        self._cells = list(product(rows, map(rules.stats.index, roster.stats)))

    def fewest(self, progress: bool | None = None) -> Array:
        """That make every option fair or, if none are found, that come nearest."""
        if all(one.excess <= self.rules.strength.tolerance for one in self.standings(self.nothing)):
            return self.nothing
        reached, starts = [self.nothing], (self.nothing, self._mildest, self._levelled())
        with progress_bar(self._most_tries, "tries", progress) as self._advance:
            # A modifier that an option never had is the last resort.
            for new_ones, start in product((False, True), starts):
                if self._has_time:
                    reached.append(self._descended(start, new_ones=new_ones))
                    if not self.excess(reached[-1]):
                        self._most_tries += self._most_tries // 2
                        return self._gathered(self._pruned(reached[-1]))
        playable = (edits for edits in reached if self.excess(edits) < math.inf)
        return min(playable, key=lambda edits: (self.accused(edits), abs(edits).sum()))

    def changes(self, edits: Array) -> list[Change]:
        before, after = self.before / UNIT, (self.before + edits * self.step) / UNIT
        found = []
        for row, column in np.argwhere(edits):
            (kind, name), stat = self.options[row], self.rules.stats[column]
            found.append(Change(kind, name, stat, before[row, column], after[row, column].item()))
        return found

    def edited(self, edits: Array) -> Game:
        table: dict[str, Any] = {}
        for kind, name, stat, _, value in self.changes(edits):
            option = table.setdefault(f"{kind}s", {}).setdefault(name, {})
            (option.setdefault("bonus", {}) if kind == "role" else option)[stat] = value
        return self.rules.extended(table) if table else self.rules

    def measure(self, edits: Array) -> Measure:
        if (key := edits.tobytes()) not in self._measures:
            self._measures[key] = self._measure(self.edited(edits))
            self._advance(1)
        return self._measures[key]

    def standings(self, edits: Array) -> list[Standing]:
        return [one for one in self.measure(edits).standings if one.kind in self.kinds]

    def excess(self, edits: Array) -> float:
        """Infinite where the edits break the game, as by leaving a die with no sides."""
        try:
            return sum(max(one.excess - self.aim, 0) for one in self.standings(edits))
        except InputError:
            return math.inf

    def accused(self, edits: Array) -> int:
        return sum(one.is_accused for one in self.standings(edits))

    @property
    def _has_time(self) -> bool:
        return len(self._measures) <= self._most_tries

    def _levelled(self) -> Array:
        """The mildest modifiers, and then each option's weaknesses deepened until all sum alike.

        No one edit helps an option that is bad at everything, since all the others must come down.
        """
        edits = self._mildest.copy()
        totals = (self.before + edits * self.step).sum(axis=1)
        for row, (kind, _) in enumerate(self.options):
            lowest = totals[[other == kind for other, _ in self.options]].min()
            weak = [cell for cell in self._cells if cell[0] == row and self.before[cell] < 0]
            for cell in islice(cycle(weak), (totals[row] - lowest) // self.step):
                edits[cell] -= 1
        return edits.clip(self._low, self._high)

    def _descended(self, edits: Array, *, new_ones: bool) -> Array:
        """Take the move that mends most for its size, for as long as one mends anything."""
        while 0 < self.excess(edits) < math.inf and self._has_time:
            foresee = partial(self._gain, edits, _Forecast(self, edits).excess)
            moves = sorted(self._moves(edits, new_ones), key=foresee, reverse=True)
            # The strides of one modifier foresee much the same, so only the best is tried.
            strides = {np.sign(move).tobytes(): n for n, move in reversed([*enumerate(moves)])}
            tried = [moves[n] for n in sorted(strides.values())[: self._tried_a_round]]
            gain = partial(self._gain, edits, partial(self._excess_after, edits))
            if not tried or gain(best := max(tried, key=gain))[0] <= 0:
                break
            edits = edits + best
        return edits

    def _excess_after(self, edits: Array, move: Array) -> float:
        return self.excess(edits + move)

    def _gain(
        self, edits: Array, excess: Callable[[Array], float], move: Array
    ) -> tuple[float, int]:
        """For each step of the move. Between equals, the one that leaves modifiers milder."""
        gain = (self.excess(edits) - excess(move)) / abs(move).sum()
        return round(gain, 9), -abs(self.before + (edits + move) * self.step).sum()

    def _moves(self, edits: Array, new_ones: bool) -> Iterator[Array]:
        for cell, way in product(self._cells, (-1, 1)):
            room = abs((self._high if way > 0 else self._low)[cell] - edits[cell])
            if new_ones or self.before[cell]:
                for size in sorted({min(stride, room) for stride in _STRIDES} - {0}):
                    move = self.nothing.copy()
                    move[cell] = way * size
                    yield move

    def _pruned(self, edits: Array) -> Array:
        """Take back whatever is not needed: whole options first, and then each modifier."""
        for row in dict.fromkeys(row for row, _ in self._cells):
            fewer = edits * (np.arange(len(edits)) != row)[:, None]
            if np.count_nonzero(edits[row]) > 1 and self._has_time and not self.excess(fewer):
                edits = fewer
        for cell in (cell for cell in self._cells if edits[cell]):
            too_few, size, way = -1, abs(edits[cell]) - 1, np.sign(edits[cell])
            while size > too_few and self._has_time:
                fewer = edits.copy()
                fewer[cell] = way * size
                too_few, edits = (size, edits) if self.excess(fewer) else (too_few, fewer)
                size = (too_few + abs(edits[cell])) // 2
        return edits

    def _gathered(self, edits: Array) -> Array:
        """One modifier instead of several, if it need move no further than they do in all."""
        for cell in (cell for cell in self._cells if 0 < abs(edits[cell]) < abs(edits).sum()):
            alone = self.nothing.copy()
            alone[cell] = np.sign(edits[cell]) * abs(edits).sum()
            if self._has_time and not self.excess(alone := alone.clip(self._low, self._high)):
                return self._pruned(alone)
        return edits


class _Forecast:
    """The excess after a further move, if the crews known so far spent their experience as now."""

    def __init__(self, rebalancing: Rebalancing, edits: Array) -> None:
        self.rebalancing = rebalancing
        self.measure = measure = rebalancing.measure(edits)
        search, options = measure.search, rebalancing.options
        known = search.line_ups(ANY_CREW, 2 * len(options))
        self.crews = sorted({*known, *map(search.best, measure.wishes)})
        self.builds = [measure.options[option] for option in options]
        self.has = np.array(
            [
                [any(m.build in builds for m in crew) for crew in self.crews]
                for builds in self.builds
            ]
        )
        self.odds = log_odds([search.played[crew] for crew in self.crews])
        self.scores = [search.score.of(crew) for crew in self.crews]
        self.kinds = np.array([kind for kind, _ in options])

    def excess(self, move: Array) -> float:
        ((row, column),) = np.argwhere(move)
        odds = self.odds.copy()
        for n in np.flatnonzero(self.has[row]):
            moved = self._moved(self.crews[n], row, column, move[row, column])
            try:
                odds[n] += self.measure.search.score.of(moved) - self.scores[n]
            except InputError:
                return math.inf
        wins = 1 / (1 + np.exp(-(odds - odds.max() + self.odds.max()).clip(-50)))  # sized afresh
        ban, insist = (wins.max() - (wins * some).max(axis=1) for some in (~self.has, self.has))
        worst = excesses(self.kinds, ban, insist, ban, self.measure.rules.strength.tolerance)
        return float((worst - self.rebalancing.aim).clip(0).sum())

    def _moved(self, crew: Crew, row: int, column: int, steps: int) -> Crew:
        roster = self.measure.roster
        stat = roster.stats.index(roster.rules.stats[column])
        members = list(crew)
        for seat, member in enumerate(crew):
            if member.build in self.builds[row]:
                values = list(member.values)
                values[stat] = min(values[stat] + int(steps) * self.rebalancing.step, roster.cap)
                members[seat] = member._replace(values=tuple(values))
        return tuple(members)
