"""Which few edits, taken together, mend the most?

Fixes that work one by one can undo each other. So sets of them are searched, and each set is
audited as a whole. The most promising are then rebalanced, and judged for fairness and fun too.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product
from statistics import median
from typing import Any

import pandas as pd

from teladi_sim.balance.adventures.fun import at_a_glance
from teladi_sim.balance.audit import audited_keys, findings
from teladi_sim.balance.checks.faults import faults_in
from teladi_sim.balance.checks.remedies import Remedy, means_fractions, remedies
from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.balance.findings import Finding, by_cause, faults
from teladi_sim.balance.strength.measure import measured
from teladi_sim.balance.strength.rebalance import rebalanced
from teladi_sim.balance.variations import varied
from teladi_sim.game.character import speciality
from teladi_sim.game.loading import Rules, load_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.files import Source, user_path
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.inputs.tables import Edit, join_key, toml_lines
from teladi_sim.inputs.variant_file import save_variant
from teladi_sim.inputs.writing import require_writable
from teladi_sim.registry import extension
from teladi_sim.results import units
from teladi_sim.results.result import About, Result

MOST_FIXES = 6

_KEPT_A_ROUND = 4
_JUDGED_IN_PLAY = 3
_REBALANCING_TRIES = 12
_ABILITY_TRIMS = 3
# What each costs a game. A serious problem is worth several edits, and a lesser one not quite one.
_COSTS = {"high": 6.0, "medium": 1.0, "low": 0.0, "ok": 0.0}
_POOR_SIGN, _EDIT, _ODD_NUMBER = 2.0, 1.25, 0.25
_LOWER_CAP = 8.0  # characters have to be made again
_NOTICEABLE = 0.05  # a move in a chance that players would feel
_OF_BALANCE = ("overpowered", "underpowered")


@dataclass(frozen=True)
class _Draft:
    """A set of edits, and what is still wrong after them."""

    rules: Ruleset
    edits: tuple[Remedy, ...]
    left: tuple[Finding, ...]
    poor_signs: tuple[str, ...] = ()

    @property
    def cost(self) -> float:
        values = [value for edit in self.edits for value in edit.changes.values()]
        odd = sum(isinstance(value, float) and not value.is_integer() for value in values)
        # One cause often shows in several findings. Each unfair option is a cause of its own.
        causes = {
            (one.kind, one.subject if one.kind in _OF_BALANCE else ""): _COSTS[one.severity]
            for one in sorted(self.left, key=lambda one: _COSTS[one.severity])
        }
        burden = _EDIT * len(self.edits) + _ODD_NUMBER * odd
        if "creation.cap" in _together(self.edits):
            burden += _LOWER_CAP
        return sum(causes.values()) + _POOR_SIGN * len(self.poor_signs) + burden


def revise(*, output: Source | None = None, overwrite: bool = False, rules: Rules = None) -> Result:
    """One set of edits for the serious problems: each `change`, its `line` and what it `mends`.

    The headline says what is left, and what else the edits do. With `output`, they are saved as a
    variant.
    """
    rules = load_rules(rules)
    if output is not None:
        require_writable(user_path(output), overwrite=overwrite, editing=True)
    before, after = _judged(rules, ()), _best_draft(rules)
    rows = [
        (f"{edit.advice}.", "\n".join(toml_lines(edit.changes)), _mended_by(edit, before, after))
        for edit in after.edits
    ]
    notes = [_left_in_words(after)]
    if output is not None:
        comment = "\n".join(change for change, _, _ in rows)
        path = save_variant(revision(rules), output, comment=comment, overwrite=overwrite)
        notes.append(f"Saved as {path}.")
    about = About(
        headline=f"{_headline(before, after)} {_side_effect(before.rules, after.rules)}".strip(),
        notes=tuple(notes),
        assumed=rules.assumed_among(*audited_keys(rules)),
        units={"change": "prose", "line": "lines"},
    )
    return Result.of(pd.DataFrame(rows, columns=["change", "line", "mends"]), about)


def revision(rules: Ruleset) -> Ruleset:
    """With the edits of `revise`. The search's own copy may be of an equal ruleset elsewhere."""
    return _edited(rules, _best_draft(rules).edits)


@lru_cache(maxsize=16)
def _best_draft(rules: Ruleset) -> _Draft:
    seen = {rules: _Draft(rules, (), _rule_faults(rules))}
    newest = list(seen.values())
    for _ in range(MOST_FIXES):
        grown = []
        for draft in newest:
            for fix in _fixes(draft):
                edits = (*(one for one in draft.edits if one.changes.keys() - fix.changes), fix)
                if (new := varied(rules, _together(edits))) and new not in seen:
                    seen[new] = _Draft(new, edits, _rule_faults(new))
                    grown.append(seen[new])
        newest = sorted(grown, key=lambda draft: draft.cost)[:_KEPT_A_ROUND]
    promising = sorted(seen.values(), key=lambda draft: draft.cost)[:_JUDGED_IN_PLAY]
    judged = [_judged(rules, draft.edits) for draft in (seen[rules], *promising)]
    judged += _rebalanced(rules, min(judged, key=lambda draft: draft.cost))
    # Poor signs of fun only add to a cost, so few sets need be played for them.
    best = None
    for draft in sorted(judged, key=lambda draft: draft.cost):
        if best is None or draft.cost < best.cost:
            poor = at_a_glance(draft.rules, None).warnings if isinstance(draft.rules, Game) else ()
            played = replace(draft, poor_signs=tuple(poor))
            best = played if best is None or played.cost < best.cost else best
    assert best
    return best


@lru_cache(maxsize=256)
def _rule_faults(rules: Ruleset) -> tuple[Finding, ...]:
    """Those that can be found without playing, and so quickly."""
    own = extension(rules, "findings")
    checks = rules.every_check if isinstance(rules, Game) else ()
    of_checks = (finding for check in checks for finding in faults_in(rules, check))
    return (*of_checks, *(own.findings(rules) if own else ()))


def _fixes(draft: _Draft) -> Iterator[Remedy]:
    rules = draft.rules
    for finding in draft.left:
        if finding.changes and finding.severity == "high":
            yield Remedy(finding.advice.removesuffix("."), finding.changes)
    if isinstance(rules, Game):
        for check in rules.every_check:
            for finding in faults_in(rules, check):
                for remedy in remedies(rules, check, finding):
                    # Whole points would make the characters that people already have illegal.
                    if "creation.step" not in remedy.changes or not means_fractions(rules):
                        yield remedy


def _rebalanced(rules: Ruleset, draft: _Draft) -> Iterator[_Draft]:
    """The draft with factions or roles edited too, in each way that clears those it is aimed at."""
    unfair = {one.subject: one.kind for one in draft.left if one.kind in _OF_BALANCE}
    if not isinstance(game := draft.rules, Game):
        return
    for aimed_at, edits in _balance_edits(game, unfair):
        edited = _judged(rules, (*draft.edits, *edits))
        if not any(one.kind in _OF_BALANCE and one.subject in aimed_at for one in edited.left):
            yield edited


def _balance_edits(
    game: Game, unfair: Mapping[str, str]
) -> Iterator[tuple[Collection[str], list[Remedy]]]:
    if unfair.keys() & game.factions:
        fairer = rebalanced(game, most_tries=_REBALANCING_TRIES)
        yield game.factions, [*map(_modifier_edit, fairer.edits_from(game))]
    roles = [name for name in game.roles if name in unfair]
    strong = [name for name in roles if unfair[name] == "overpowered"]
    trims = ((name, trim) for name in strong for trim in _ability_trims(game, name))
    for name, trim in islice(trims, _ABILITY_TRIMS):
        yield [name], [trim]
    # Offsetting an ability with modifiers would give some other role bonuses that make no sense.
    by_ability = (
        ("roles", name) in game.every_ability and not _stands_out(game, name) for name in strong
    )
    if roles and not (strong and all(by_ability)):
        edits = rebalanced(game, roles=True, most_tries=_REBALANCING_TRIES).edits_from(game)
        yield roles, [_modifier_edit(edit) for edit in edits if edit.key[1] in unfair]


def _stands_out(game: Game, role: str) -> bool:
    """Whether its bonuses add up to other than the middle role's."""
    sums = {name: sum(one.bonus.values()) for name, one in game.roles.items()}
    return sums[role] != median(sums.values())


def _ability_trims(game: Game, role: str) -> Iterator[Remedy]:
    tables = [one.as_table() for one in game.roles[role].abilities or ()]
    stat = speciality(game, role)
    only, once = f"apply only to {stat_name(stat)}", "be used once in an adventure"
    trims: dict[str, dict[str, Any]] = {
        only: {"stat": stat},
        once: {"uses": 1},
        f"{only}, and {once}": {"stat": stat, "uses": 1},
    }
    for (place, table), (words, trim) in product(enumerate(tables), trims.items()):
        has_it = ("stat" in table and "stat" in trim) or table.get("uses") == trim.get("uses") == 1
        if not has_it:
            trimmed = [*tables[:place], table | trim, *tables[place + 1 :]]
            changes = {join_key(("roles", role, "abilities")): trimmed}
            yield Remedy(f"Let the {role}'s “{table['name']}” {words}", changes)


def _modifier_edit(edit: Edit) -> Remedy:
    table, name, *_, stat = edit.key
    words = (
        f"Give {'the ' * (table == 'roles')}{name} {units.signed(edit.after)} in {stat_name(stat)}"
    )
    instead = f" instead of {units.signed(edit.before)}" if edit.before else ""
    return Remedy(words + instead, {join_key(edit.key): edit.after})


def _together(edits: Iterable[Remedy]) -> dict[str, Any]:
    return {key: value for edit in edits for key, value in edit.changes.items()}


def _edited(rules: Ruleset, edits: Iterable[Remedy]) -> Ruleset:
    return rules.changed(_together(edits))


def _judged(rules: Ruleset, edits: Sequence[Remedy]) -> _Draft:
    new = _edited(rules, edits)
    found = findings(new) if isinstance(new, Game) else _rule_faults(new)
    return _Draft(new, tuple(edits), tuple(faults(found).values()))


def _serious(draft: _Draft) -> dict[tuple[str, str], Finding]:
    return {key: one for key, one in by_cause(draft.left).items() if one.severity == "high"}


def _mended_by(edit: Remedy, before: _Draft, after: _Draft) -> str:
    """The kinds of serious problem that would come back without this edit."""
    if any(key.startswith(("factions.", "roles.")) for key in edit.changes):
        return "fairness"
    without = _edited(before.rules, (one for one in after.edits if one is not edit))
    gone = faults(_rule_faults(without)).keys() - faults(after.left).keys()
    return listed(sorted({kind for kind, _ in gone}))


def _headline(before: _Draft, after: _Draft) -> str:
    old, new, still = _serious(before), _serious(after), by_cause(after.left)
    if not after.edits:
        if not old:
            return "No change is needed: there is no serious problem."
        return f"No small change that was tried helps. {_in_brief(old.values())}"
    these = "This change mends" if len(after.edits) == 1 else "Together, these changes mend"
    kinds = {kind for kind, _ in old}
    mended = len(kinds - {kind for kind, subject in old if (kind, subject) in still})
    if not old:
        opening = f"{these} some lesser problems. There was no serious one."
    elif mended == len(kinds) and not new:
        opening = f"{these} every serious problem."
    else:
        opening = f"{these} {mended} of the {units.counted(len(kinds), 'serious kind of problem')}."
    left = {
        "Eased, but still there": [still[key] for key in old if key in still and key not in new],
        "Left unmended": [new[key] for key in new if key in old],
        "New, and serious": [new[key] for key in new if key not in old],
    }
    said = (f"{title}: {_in_brief(found)}" for title, found in left.items() if found)
    return " ".join([opening, *said])


def _side_effect(old: Ruleset, new: Ruleset) -> str:
    """The audit sizes its adventure anew for each ruleset, so it cannot see a game get easier."""
    if old == new:
        return ""
    if isinstance(old, Game) and isinstance(new, Game):
        first = measured(old)
        was, now = first.best, measured(new, like=first).best
        what = (
            f"the game gets {'easier' if now > was else 'harder'}. "
            "In an unchanged adventure, the best crew's chance to win"
        )
    elif own := extension(old, "measures"):
        before, after = own.measures(old, new)
        shared = (name for name in before if name in after)
        name = max(shared, key=lambda name: abs(after[name] - before[name]))
        was, now, what = before[name], after[name], f"the chance of “{name}”"
    else:
        return ""
    move = f"goes from {units.chance(was)} to {units.chance(now)}"
    return f"Side effect: {what} {move}." if abs(now - was) >= _NOTICEABLE else ""


def _in_brief(found: Collection[Finding]) -> str:
    """The first sentence of one finding of each kind. Unfair options are simply named."""
    sentences = []
    for kind in dict.fromkeys(one.kind for one in found):
        same = [one for one in found if one.kind == kind]
        named = f"{listed(one.subject for one in same)} {'is' if len(same) == 1 else 'are'} {kind}"
        sentence = named if kind in _OF_BALANCE else same[0].finding.partition(". ")[0]
        sentences.append(f"{sentence.removesuffix('.')}.")
    return " ".join(sentences)


def _left_in_words(draft: _Draft) -> str:
    lesser = {one.kind for one in draft.left if one.severity == "medium"}
    sentences = []
    if lesser:
        kinds = units.counted(len(lesser), "lesser kind of problem")
        sentences.append(f"The audit then still lists {kinds}.")
    if draft.poor_signs:
        sentences.append(f"As for fun, {listed(draft.poor_signs)}.")
    return " ".join(sentences)
