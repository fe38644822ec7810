"""What did an edit change?"""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from teladi_sim.balance.audit import audited_keys, findings
from teladi_sim.balance.checks.maps import OddsMap, map_of
from teladi_sim.balance.checks.wording import amount
from teladi_sim.balance.findings import Finding, by_cause, mended_and_created
from teladi_sim.balance.strength import findings as strength
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.estimate.odds import stand_in_luck
from teladi_sim.game.check import GRADES
from teladi_sim.game.loading import Rules, load_rules, rules_for
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.ruleset import Ruleset, overlaps
from teladi_sim.inputs.tables import join_key, split_key
from teladi_sim.registry import extension
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result

_ROUNDING = 1e-9
_MOVES_DRAWN = 16
_COLUMNS = ["change", "subject", "before", "after", "unit"]


def compare(before: Rules, after: Rules) -> Result:
    """Findings `mended`, `created` and `changed`, then what `moved`, the furthest first.

    It compares exact odds. Where dice are past exact reach, moves within the noise are left out.
    """
    old = load_rules(before)
    new = rules_for(type(old), after)
    renames: list[str] = []
    if isinstance(old, Game) and isinstance(new, Game):
        old, renames = _under_new_names(old, new)
    own = extension(old, "measures")
    watched, measure = (own, "chance") if own else (strength, "build")
    was, now = watched.measures(old, new)
    noise = 0.0 if _is_exact(old) and _is_exact(new) else stand_in_luck(len(now))
    old_faults, new_faults = by_cause(findings(old)), by_cause(findings(new))
    mended, created = mended_and_created(old_faults.values(), new_faults.values())
    rows = [
        *(("mended", f"{f.kind}: {f.subject}", f.value, math.nan, f.unit) for f in mended),
        *(("created", f"{f.kind}: {f.subject}", math.nan, f.value, f.unit) for f in created),
        *(
            ("changed", f"{f.kind}: {f.subject}", f.value, new_faults[key].value, f.unit)
            for key, f in old_faults.items()
            if key in new_faults and not noise and _differs(f, new_faults[key])
        ),
    ]
    moves = {name: now[name] - was[name] for name in was if name in now}
    moved = sorted(
        (name for name in moves if abs(moves[name]) > noise + _ROUNDING),
        key=lambda name: -round(abs(moves[name]), 9),
    )
    rows += [("moved", name, was[name], now[name], "chance") for name in moved]
    rows += [("added", name, math.nan, now[name], "chance") for name in now if name not in was]
    rows += [("removed", name, was[name], math.nan, "chance") for name in was if name not in now]
    movement = (
        f"The {measure} that moves most is “{moved[0]}”, "
        f"{'up' if moves[moved[0]] > 0 else 'down'} {units.gap(moves[moved[0]])}."
        if moved
        else f"No {measure} moves."
    )
    if added := [name for name in now if name not in was]:
        best = max(added, key=now.__getitem__)
        movement += (
            f" It adds {units.counted(len(added), measure)}, of which “{best}” is highest, "
            f"at {units.chance(now[best])}."
        )
    odds = []
    if isinstance(old, Game) and isinstance(new, Game):
        odds = list(_largest_moves(old, new, noise and stand_in_luck(map_of(old).chances.size)))
    keys = (*watched.KEYS, *audited_keys(old), *audited_keys(new))
    measured = [split_key(key) for key in watched.KEYS]
    edited = (edit.key for edit in new.edits_from(old))
    unmeasured = [" ".join(key).replace("_", " ") for key in edited if not overlaps(key, measured)]
    notes = (
        *renames,
        *odds[1:],
        f"Moves under {units.gap(noise)} may be noise, and are left out." if noise else "",
        f"No {measure} here depends on {listed(unmeasured, 'or', most=5)}, so such an edit "
        "shows only where it changes a finding."
        if unmeasured
        else "",
    )
    drawn = [(name, moves[name]) for name in moved[:_MOVES_DRAWN]]
    about = About(
        headline=f"The change mends {units.counted(len(mended), 'problem')} and creates "
        f"{len(created) or 'none'}. {' '.join([movement, *odds[:1]])}",
        notes=notes,
        assumed=tuple(dict.fromkeys(old.assumed_among(*keys) + new.assumed_among(*keys))),
        units={"before": "number", "after": "number"},
        charts=(
            Bars(
                data=pd.DataFrame(drawn, columns=[measure, "move"]),
                title=f"The {measure}s that move most" if moved else movement,
                label=measure,
                value="move",
                unit="points",
            ),
        ),
    )
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"before": float, "after": float})
    return Result.of(table, about)


def _largest_moves(old: Game, new: Game, noise: float) -> Iterator[str]:
    """A sentence for each check whose odds moved, at the stats and difficulties that it had."""
    for name in (name for name in old.every_check if name in new.every_check):
        was = map_of(old, name)
        now = OddsMap(new.check_named(name), was.stats, was.difficulties)
        # A new critical takes its rolls from the plain success, and costs nobody a success.
        is_regraded = was.check.names != now.check.names
        outcomes = GRADES if is_regraded else was.check.names
        try:
            before, after = (odds.graded if is_regraded else odds.chances for odds in (was, now))
        except InputError:  # the new check has no dice for a stat that is gone
            continue
        moves = abs(after - before).round(CHANCE_PLACES)
        if moves.max() > noise:
            row, column, outcome = cell = np.unravel_index(moves.argmax(), moves.shape)
            yield (
                f"In {name or 'a check'}, the odds move most at a stat of "
                f"{amount(was.stats[row].item())}{was.against(column)}: {outcomes[outcome]} goes "
                f"from {units.chance(before[cell])} to {units.chance(after[cell])}."
            )


def _under_new_names(old: Game, new: Game) -> tuple[Game, list[str]]:
    """A faction or role that has only changed its name is the same one."""
    before, after, notes = old.as_table(), new.as_table(), []
    for table in ("factions", "roles"):
        added = {name: one for name, one in after[table].items() if name not in before[table]}
        for name in [name for name in before[table] if name not in after[table]]:
            twin = next((other for other in added if added[other] == before[table][name]), None)
            if twin is not None:
                aims = {
                    join_key(("targets", target, table[:-1])): twin
                    for target, keys in before["targets"].items()
                    if keys.get(table[:-1]) == name
                }
                entry = {join_key((table, twin)): added.pop(twin)}
                old = old.changed({"remove": [join_key((table, name))], **entry, **aims})
                notes.append(f"{name} is now called {twin}.")
    return old, notes


def _differs(old: Finding, new: Finding) -> bool:
    return old.kind != new.kind or abs(old.value - new.value) > _ROUNDING


def _is_exact(rules: Ruleset) -> bool:
    checks = rules.every_check if isinstance(rules, Game) else ()
    return all(map_of(rules, check).is_exact for check in checks)
