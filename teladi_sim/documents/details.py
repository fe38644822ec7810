"""The long report: every analysis that the game has the parts for."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from teladi_sim.balance.audit import audit
from teladi_sim.balance.checks.maps import odds_map, partials
from teladi_sim.balance.checks.sweep import sweep
from teladi_sim.balance.checks.tune import ladder
from teladi_sim.balance.cross_check import cross_check
from teladi_sim.balance.playtest.playtest import in_brief
from teladi_sim.balance.strength.abilities import abilities
from teladi_sim.balance.strength.builds import builds, mixes
from teladi_sim.balance.strength.crews import crews, spotlight
from teladi_sim.balance.strength.experience import growth, next_experience
from teladi_sim.balance.strength.fairness import factions, fairness, where_it_holds
from teladi_sim.documents import adventures
from teladi_sim.documents.document import Block, Heading, Paragraph, listing, pictured, section
from teladi_sim.documents.outline import Outline, Topic
from teladi_sim.documents.subject import Subject
from teladi_sim.estimate.sampling import Sampling
from teladi_sim.game.character import all_builds
from teladi_sim.game.ruleset import MAX_EXPERIENCE, Game
from teladi_sim.results.result import Result

_MOST_FINDINGS = 150
_ROWS_FROM_A_LOG = 40
_MOST_BUILDS = 100
_CREWS = 5
_MORE_EXPERIENCE = 3  # each further point is a search of its own

_METHOD = (
    "Every rule is counted twice: over all the ways its dice can fall, and over dice that are "
    "really rolled. About 95% of exact figures should lie inside the simulated interval. 'Beyond "
    "luck' counts those that are further out than chance explains, allowing for their number."
)


def outline(subject: Subject) -> Outline:
    rules = subject.rules
    topics = [
        Topic("Every finding", _findings),
        *(_of_a_game(rules) if isinstance(rules, Game) else []),
        *subject.own("details"),
        *(Topic(one.name, partial(adventures.in_full, one)) for one in subject.adventures),
        Topic("The playtest", _playtest, when=subject.playtest is not None),
        Topic("Errata", lambda _: [listing(rules.errata)], when=rules.errata),
        Topic("Method", _method),
    ]
    return Outline(f"{subject.name}-details", rules.name, "Details of the balance report", topics)


def _of_a_game(rules: Game) -> list[Topic]:
    has_builds = rules.factions or rules.roles
    return [
        Topic("The check", _checks),
        Topic("Specialists", lambda one: section(swept(one), rows=0)),
        Topic("Fairness", _fairness, when=has_builds),
        Topic("Builds", _builds),
        Topic("Factions", lambda one: section(one.ask(factions)), when=rules.factions),
        Topic("Abilities", lambda one: searched(one, abilities), when=rules.every_ability),
        Topic("Experience", _experience),
        Topic("Crews", _crews, when=has_builds),
        Topic("Fun", lambda one: section(adventures.fun_of(one))),
    ]


def searched(
    subject: Subject,
    question: Callable[..., Result],
    options: Mapping[str, Any] | None = None,
    **look: Any,
) -> list[Block]:
    """A section that takes many searches for the best crew, which a large game cannot wait for."""
    if len(all_builds(subject.game)) <= _MOST_BUILDS:
        return section(subject.ask(question, **options or {}), **look)
    command = question.__name__.replace("_", "-")
    return [Paragraph(f"With so many builds, “teladi-sim {command}” takes too long to show here.")]


def swept(subject: Subject) -> Result:
    return subject.ask(sweep, **subject.sampling)


def _findings(subject: Subject) -> list[Block]:
    return section(subject.ask_of_play(audit), charts=[], rows=_MOST_FINDINGS)


def _checks(subject: Subject) -> list[Block]:
    blocks: list[Block] = []
    for name, check in subject.game.every_check.items():
        blocks += section(subject.ask(odds_map, check=name), heading=name or "", rows=0)
        if check.has_partial and check.takes_difficulty:
            blocks += section(subject.ask(partials, check=name))
        if check.takes_difficulty:
            blocks += section(subject.ask(ladder, check=name), charts=[])
    return blocks


def _fairness(subject: Subject) -> list[Block]:
    elsewhere = where_it_holds(subject.rules, subject.adventures, subject.sampling)
    return [
        *section(subject.ask_of_play(fairness), rows=_MOST_FINDINGS),
        Heading("Where it holds"),
        *pictured(elsewhere.about),
    ]


def _builds(subject: Subject) -> list[Block]:
    ranking = subject.ask_of_play(builds)
    blocks = section(ranking, charts=[0] if ranking["rank"].max() > 1 else [])
    if len(subject.game.mixes) > 1 and len(ranking) > 1:
        blocks += searched(subject, mixes, heading="Under each mix of events", rows=0)
    return blocks


def _experience(subject: Subject) -> list[Block]:
    furthest = min(int(subject.game.creation.experience) + _MORE_EXPERIENCE, MAX_EXPERIENCE)
    return [
        *searched(subject, next_experience),
        *searched(subject, growth, {"up_to": furthest}, heading="As experience grows", rows=0),
    ]


def _crews(subject: Subject) -> list[Block]:
    return [
        *section(subject.ask_of_play(crews), rows=_CREWS),
        *section(subject.ask(spotlight), heading="Who gets to roll", rows=0),
    ]


def _playtest(subject: Subject) -> list[Block]:
    assert subject.playtest is not None
    found = in_brief(subject.playtest, _ROWS_FROM_A_LOG)
    return section(found, rows=len(found))


def _method(subject: Subject) -> list[Block]:
    rolled = subject.own("rolled") or {"checks": [swept(subject)]}
    return section(cross_check(rolled, Sampling.of(subject.sampling).seed), _METHOD)
