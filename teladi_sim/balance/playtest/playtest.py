"""What does a log of real play show?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from teladi_sim.balance.playtest import habits
from teladi_sim.balance.playtest.cases import Cases, by_check
from teladi_sim.balance.playtest.log import MISSING, Cells, Log, read_log
from teladi_sim.balance.playtest.luck import luck
from teladi_sim.balance.playtest.remarks import Remark, about_rows
from teladi_sim.balance.playtest.rulebook import Rulebook, rulebook
from teladi_sim.balance.playtest.rulings import rulings
from teladi_sim.balance.playtest.table import OTHER_NAMES
from teladi_sim.game.loading import Rules, game_rules, load_rules
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.files import Source, guarding_inputs, label, user_path
from teladi_sim.inputs.names import listed, pick, require_distinct
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.inputs.variant_file import save_variant
from teladi_sim.results import units
from teladi_sim.results.result import About, Result

Titles: TypeAlias = Mapping[str, str] | Sequence[str] | str
"""What a log calls its columns: `{"who": "Character"}`, or `"who=Character"`, or several."""

# With this many rolls that the dice cannot show, the column holds something else, such as totals.
_STRANGE_SHARE, _STRANGE_ROLLS = 0.25, 5


def playtest(
    log: Source,
    *,
    column: Titles = (),
    save_mix: Source | None = None,
    overwrite: bool = False,
    rules: Rules = None,
) -> Result:
    """A log of rolls, as CSV or xlsx, set against the rules: `kind`, `subject`, `value`, `finding`.

    `save_mix` writes a variant in which events come up as they did in the log.
    """
    with guarding_inputs():
        rules = load_rules(rules) if save_mix is None else game_rules(rules)
        path, book = user_path(log), rulebook(rules)
        with at("column"):
            titles = _titles(column)
        rolls, checks = _with_possible_rolls(read_log(path, book, titles), book)
        result = _result(rules, book, rolls, checks)
        if save_mix is None:
            return result
        with at("save_mix"):
            variant = habits.with_logged_mix(game_rules(rules), rolls)
        comment = f"The mix of events in {path.name}: {units.counted(rolls.rows.size, 'roll')}."
        saved = save_variant(variant, save_mix, comment=comment, overwrite=overwrite)
    is_thin = result.query("kind == 'enough' and subject == 'mix'")["value"].any()
    caution = ", but it rests on too few rolls to judge the game by" if is_thin else ""
    headline = f"{result.about.headline} The mix is saved in {label(saved)}{caution}."
    return Result.of(result, replace(result.about, headline=headline))


def in_brief(found: Result, most: int) -> Result:
    """With no more than `most` rows of any one kind, and a note of how many there are."""
    cut = found["kind"].value_counts(sort=False).loc[lambda rows: rows > most]
    notes = [f"These are the first {most} of {n:,} “{kind}” rows." for kind, n in cut.items()]
    about = replace(found.about, notes=(*notes, *found.about.notes), whole=True)
    return Result.of(found.groupby("kind").head(most), about)


def _titles(column: Titles) -> dict[str, str]:
    given = [column] if isinstance(column, str) else column
    pairs = list(given.items()) if isinstance(given, Mapping) else [p.split("=", 1) for p in given]
    for pair in (pair for pair in pairs if len(pair) < 2 or not pair[1].strip()):
        raise InputError(f"expected NAME=TITLE, such as who=Character, not {quoted(pair[0])}")
    require_distinct(name for name, _ in pairs)
    require_distinct(title for _, title in pairs)
    return {pick(name, OTHER_NAMES, "column"): title for name, title in pairs}


def _with_possible_rolls(log: Log, book: Rulebook) -> tuple[Log, list[Cases]]:
    """Set aside what only the rules can tell is unreadable, such as a 7 on a d6."""
    checks = by_check(log, book)
    values, codes, _ = log["roll"]
    impossible, unread = np.zeros(codes.size, bool), list(log.unread)
    for cases in checks:
        impossible[cases.rows] = (cases.has_dice & (cases.by_the_dice() == 0))[cases.of_row]
        unanswered = log.rows[cases.rows[(cases.is_settled & ~cases.has_odds)[cases.of_row]]]
        why = "The rules have no answer for this value and difficulty."
        unread.append(pd.DataFrame({"row": unanswered, "why": why}))
    why_not = [f"The dice of this check cannot show {' '.join(map(str, v))}." for v in values]
    unread.append(
        pd.DataFrame(
            {"row": log.rows[impossible], "why": np.array(why_not, object)[codes[impossible]]}
        )
    )
    log = replace(log, unread=unread)
    if impossible.sum() < max(_STRANGE_ROLLS, _STRANGE_SHARE * (codes != MISSING).sum()):
        return log, checks
    note = (
        f"No roll was used, since {impossible.sum():,} of them are not what the dice can show. The "
        "column needs the dice alone, with no stat added. Or was this log played under other rules?"
    )
    columns = {**log.columns, "roll": Cells([], np.full(codes.size, MISSING))}
    log = replace(log, columns=columns, notes=(note, *log.notes))
    return log, by_check(log, book)


def _result(rules: Ruleset, book: Rulebook, log: Log, checks: Sequence[Cases]) -> Result:
    ruled, lucky = rulings(rules, checks), luck(log, checks)
    usual = [
        habits.spotlight(log),
        habits.stats_called(log, rules, book.stats),
        habits.difficulties_called(log, rules),
    ]
    answers = [ruled, lucky, *usual]
    remarks = [remark for answer in answers for remark in answer.remarks]
    remarks.sort(key=lambda remark: remark.kind == "enough")
    unread = about_rows("unread", log.unread)
    table = pd.concat(
        [
            pd.DataFrame(remarks, columns=list(Remark._fields)),
            about_rows("misruled", ruled.rows),
            unread,
        ],
        ignore_index=True,
    ).astype({"value": float})
    more = max((int(remark.value) for remark in remarks if remark.kind == "enough"), default=0)
    sessions = len(log["session"].values)
    sentences = [
        f"The log has {units.counted(log.rows.size, 'roll')}"
        + (f" from {units.counted(sessions, 'session')}." if sessions else "."),
        *(sentence for answer in answers for sentence in answer.sentences),
        f"It would take about {more:,} more rolls to be sure of everything." if more else "",
        f"{units.counted(len(unread), 'row')} could not be read in full." if len(unread) else "",
    ]
    about = About(
        headline=" ".join(filter(None, sentences)),
        notes=(*log.notes, *_unanswered(log, book)),
        assumed=rules.assumed_among(*(key for cases in checks for key in cases.check.keys)),
        units={"value": "number", "finding": "prose"},
        charts=tuple(chart for answer in [*usual, lucky] for chart in answer.charts),
    )
    return Result.of(table, about)


def _unanswered(log: Log, book: Rulebook) -> Iterator[str]:
    odds = ["value", *["difficulty"] * book.checks[next(iter(book.checks))].takes_difficulty]
    needs = {
        "the rulings": ["check", *odds, "roll", "outcome"],
        "the luck of the dice": ["check", "roll"],
        "the luck of the results": ["check", *odds, "outcome"],
        "the spotlight": ["who"],
        "the stats called for": ["stat"],
    }
    missing = {what: [c for c in columns if not log.has(c)] for what, columns in needs.items()}
    columns = dict.fromkeys(column for some in missing.values() for column in some)
    if columns:
        yield (
            f"With no {listed(map(quoted, columns), 'or')} to read, the log cannot show "
            f"{listed((what for what in missing if missing[what]), 'or')}."
        )
