"""Assembling a document: an outline lists its topics, and each is written for one subject."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from teladi_sim.documents.document import (
    Basis,
    Block,
    Chapter,
    Document,
    Lead,
    Paragraph,
    listing,
    small_print,
)
from teladi_sim.documents.subject import Subject
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.ruleset import SET_BY_A_VARIANT, Ruleset
from teladi_sim.results.result import About

Writer: TypeAlias = Callable[[Subject], Sequence[Block]]

_WHY_ASSUMED = (
    "The rules leave these open, so they have been filled in. If one is wrong for your game, so "
    "may be the answers that rest on it."
)


class Topic(NamedTuple):
    """A chapter that is still to be written. One that turns out to have no blocks is left out."""

    title: str
    write: Writer
    when: object = True
    """The part of the game that it is about. If that is missing or empty, it is not written."""


class Outline(NamedTuple):
    name: str
    title: str
    subtitle: str
    topics: Sequence[Topic]
    most_pages: int | None = None


def assembled(
    outline: Outline, subject: Subject, advance: Callable[[int], None] = lambda _: None
) -> Document:
    """`advance` is told of each topic that is done."""
    chapters = []
    for title, write, when in outline.topics:
        if when and (blocks := or_why_not(write, subject)):
            chapters.append(Chapter(title, blocks))
        advance(1)
    document = Document(outline.name, outline.title, outline.subtitle, chapters, outline.most_pages)
    return footnoted(document, *subject.sides)


def or_why_not(write: Writer, subject: Subject) -> Sequence[Block]:
    """A ruleset that is past one analysis's limits still gets the rest of its report."""
    try:
        return write(subject)
    except InputError as error:
        return [Lead(f"This could not be worked out. {error}")]


def footnoted(document: Document, *rulesets: Ruleset) -> Document:
    """Number the assumptions, and list them in a last chapter. A card has them in place.

    Only a long document gives their keys. A value that a variant sets is no assumption of ours.
    """
    chosen = {
        k for rules in rulesets for k, why in rules.assumed.items() if why == SET_BY_A_VARIANT
    }
    numbers: dict[str, int] = {}
    keys: dict[str, dict[str, None]] = {}

    def in_words(basis: Basis) -> list[Block]:
        ours = [key for about in basis.about for key in about.assumed or () if key not in chosen]
        for key in ours:
            keys.setdefault(About(assumed=(key,)).assumptions[0], {})[key] = None
        words = About(assumed=tuple(ours)).assumptions
        if not words:
            return []
        if document.most_pages == 1:
            return small_print("Assumed:", *words)
        own = sorted(numbers.setdefault(one, len(numbers) + 1) for one in words)
        return small_print(
            f"Rests on assumption{'s' * (len(own) > 1)} {_runs(own)}, listed at the end."
        )

    def written(blocks: Sequence[Block]) -> list[Block]:
        return [new for b in blocks for new in (in_words(b) if isinstance(b, Basis) else [b])]

    document = document.with_blocks(written)
    if not numbers:
        return document
    is_long = document.most_pages is None
    assumed = (f"{one} ({', '.join(keys[one])})" if is_long else one for one in numbers)
    last = Chapter("What we assumed", [Paragraph(_WHY_ASSUMED), listing(assumed, numbered=True)])
    return replace(document, chapters=[*document.chapters, last])


def _runs(numbers: list[int]) -> str:
    """'1 to 4 and 7'."""
    firsts = [n for n in numbers if n - 1 not in numbers]
    lasts = [n for n in numbers if n + 1 not in numbers]
    runs = zip(firsts, lasts, strict=True)
    return listed(
        part for a, b in runs for part in ([f"{a} to {b}"] if b - a > 1 else range(a, b + 1))
    )
