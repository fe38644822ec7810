"""Finding dice among chat commands, labels and formulas, and reading them into a tree."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from teladi_sim.dice.syntax import FUDGE, Group, Hole, Made, Modifier, Node, Operation, Term, Test
from teladi_sim.inputs.errors import InputError, quoted

if TYPE_CHECKING:
    from lark import Lark

MAX_LENGTH = 500
MAX_NESTING = 12
MAX_SIGNS = 100
_PLAIN_SUM = re.compile(r"[-+]?[\w%! ]+([-+][\w%! ]+)*")  # which only its length limits

# A bare `d` after a space is a forgotten plus, as in `8d6 d4`, rather than a drop.
_WORD = r"!![op]?|![op]?|xo?|r[or]?|k[hl]?|d[hlf]|(?<! )d|min|max|count|c[sf]|f|s[ad]?|then"

_FUNCTION = "floor|ceil|round|abs|min|max"

_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "$": "\N{FULLWIDTH DOLLAR SIGN}"}
)
_COMMAND = re.compile(r"^/(?:r|roll|gr|gmr|gmroll|br|blindroll|sr|selfroll|pr|publicroll)\b ?")
_LABEL = re.compile(r"\[\[|\]\]|\[[^\[\]]*\]|&\{tracker[^}]*\}|#(?! ?\d*d\d).*")
_REMARK = re.compile(  # what Roll20 ignores after a roll; but Avrae's `adv` must not be lost
    rf"(?<=[0-9)}}!%a-z]) (?!adv|dis|(?:{_WORD})+\b)[^\W\d]{{2,}}\b[^-+*/(){{}}]*$"
)

_TERM_START = re.compile(
    rf"(?<![\w.])(?:\d*d(?=[\d({{%]|f(?<=\ddf)|f\b)|(?:{_FUNCTION})?\(|\{{)", re.IGNORECASE
)
_SIDES = re.compile(r"d(?:\d+|[f%]|(?=[({]))", re.IGNORECASE)
_ONE_MODIFIER = rf"(?: then | (?=count))?(?!!=)(?:{_WORD})(?:\d+|\{{[^}}]*\}})?"
_MODIFIERS = re.compile(rf"(?:{_ONE_MODIFIER}|(?:[<>]=?|=)-?\d+)*+(?!\w)", re.IGNORECASE)

_GRAMMAR = rf"""
?start: sum
?sum: product | sum PLUS product -> binary
?product: signed | product TIMES signed -> binary
?signed: value | PLUS signed -> signed
?value: operand
    | [operand] "d" die modifiers -> term
    | "{{" rolls "}}" modifiers -> group
    | "(" sum ")" comparison -> tested
?operand: NUMBER -> number
    | HOLE -> hole
    | "(" sum ")"
    | FUNCTION "(" rolls ")" -> function
// Not `operand` again: the parser would share its states, and take the drop in 4d6d1 for a die.
?die: WHOLE -> number
    | HOLE -> hole
    | "(" sum ")"
    | FUNCTION "(" rolls ")" -> function
    | NAMED_DIE -> named
    | "{{" rolls "}}" -> listed
    | "{{" sum ".." sum "}}" -> numbered
rolls: sum ("," sum)*
modifiers: modifier*
modifier: WORD [tests] | comparison
tests: test | "{{" test ("," test)* "}}"
?test: comparison | WHOLE -> bare
comparison: COMPARISON

PLUS: "+" | "-"
TIMES: "*" | "/" | "%"
NUMBER: /[0-9]+(\.[0-9]+)?|\.[0-9]+/
WHOLE: /[0-9]+/
HOLE: /\$[0-9]+/
FUNCTION: /{_FUNCTION}/
NAMED_DIE: "f" | "%"
WORD: /{_WORD}/
COMPARISON: /(<=|>=|<|>|==?) ?-?[0-9]+/
%ignore " "
"""

_ONE_TERM = re.compile(r"([0-9]*)d([0-9]+)")
_BRACKET = re.compile(rf"(?:(?:{_FUNCTION}) ?)?\(")
_BEFORE_SIDES = re.compile(r"(?<![a-z_])d ?$")
_AFTER_COUNT = re.compile(r" ?d ?[0-9f%({]")


def cleaned(text: str) -> str:
    """The text without a chat command, labels and remarks, in lower case and singly spaced."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"over the limit of {MAX_LENGTH} characters")
    text, commanded = _COMMAND.subn("", " ".join(text.lower().translate(_SIGNS).split()))
    text = " ".join(unlabelled(text).split())
    if sum(map(text.count, "+-*/%")) > MAX_SIGNS and not _PLAIN_SUM.fullmatch(text):
        raise InputError(f"over the limit of {MAX_SIGNS} signs, such as + and -")
    depth = 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if depth > MAX_NESTING:
            raise InputError(f"brackets go at most {MAX_NESTING} deep")
    return _REMARK.sub("", text) if commanded else text


def unlabelled(text: str) -> str:
    return _LABEL.sub(lambda found: {"[[": "(", "]]": ")"}.get(found[0], " "), text)


def _closing(text: str, opening: int) -> int:
    """Just past the bracket that closes the one at `opening`; 0 if none does."""
    depth = 0
    for place in range(opening, len(text)):
        depth += (text[place] in "({") - (text[place] in ")}")
        if not depth:
            return place + 1
    return 0


def term_spans(formula: str) -> Iterator[tuple[int, int]]:
    """Where a formula has a term of dice. One ends at a space, or at an operator."""
    done = 0
    for found in _TERM_START.finditer(formula):
        if found.start() >= done and (end := _term_end(formula, found)):
            yield found.start(), (done := end)


def _term_end(text: str, start: re.Match[str]) -> int:
    """Where the dice end that begin at `start`; 0 if it is something else that begins there."""
    place = start.end() - 1
    if text[place] in "({" and not (place := _closing(text, place)):
        return 0
    if start[0] != "{":
        if not (sides := _SIDES.match(text, place)):
            return 0
        place = sides.end() if len(sides[0]) > 1 else _closing(text, sides.end())
    modifiers = _MODIFIERS.match(text, place) if place else None
    return modifiers.end() if modifiers else 0


def hole_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where cleaned text has a count or sides in brackets that is a formula, rather than dice."""
    done = 0
    for bracket in _BRACKET.finditer(text):
        start, end = bracket.start(), _closing(text, bracket.end() - 1)
        sizes_dice = _BEFORE_SIDES.search(text, 0, start) or _AFTER_COUNT.match(text, end)
        if start >= done and end and sizes_dice:
            try:
                _tree(text[start:end], ())
            except InputError:
                yield start, (done := end)


def hole_text(bracketed: str) -> str:
    return bracketed[1:-1].strip() if bracketed.startswith("(") else bracketed


@lru_cache(maxsize=1024)
def read(text: str) -> Node:
    """The tree of a text, with its modifiers as they were typed."""
    text = cleaned(text)
    if plain := _ONE_TERM.fullmatch(text):  # most games' dice, for which lark need not be loaded
        return Term(Fraction(plain[1] or 1), Fraction(plain[2]))
    spans = list(hole_spans(text))
    holes = tuple(hole_text(text[start:end]) for start, end in spans)
    for index, (start, end) in reversed(list(enumerate(spans))):
        text = f"{text[:start]}${index}{text[end:]}"
    return _tree(text, holes)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")


def _tree(text: str, holes: tuple[str, ...]) -> Node:
    from lark import UnexpectedInput, UnexpectedToken

    try:
        parsed = _parser().parse(text)
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        raise InputError(_trouble(text, "" if ended else text[error.pos_in_stream :])) from None
    return _built(parsed, holes)


def _trouble(text: str, rest: str) -> str:
    if rest.startswith(("<", ">", "=")) and (target := re.search(r"-?[0-9]+", rest)):
        sign = "<=" if rest[0] == "<" else ">=" if rest[0] == ">" else "="
        return f"to test a total, put it in brackets, as in (1d20+5){sign}{target[0]}"
    if rest.startswith(("@", "?")):
        return f"cannot read {quoted(rest)}. Put a number in place of what the sheet would fill in"
    unclosed = sum(map(text.count, "({")) > sum(map(text.count, ")}"))
    missing = "a bracket is not closed" if unclosed else "a die or a number is missing"
    return (
        f"{f'cannot read {quoted(rest)}' if rest else missing}. "
        "Write dice like 2d6+1, 4d6kh3, 2d20kl1, 1d6!, 2d6ro<=2, 5d10>=8, 4dF or d%"
    )


def _built(tree: Any, holes: tuple[str, ...]) -> Any:
    """Our node for one of lark's."""
    if tree is None or isinstance(tree, str):
        return tree and str(tree)
    match tree.data, *(_built(child, holes) for child in tree.children):
        case "number", digits:
            return Fraction(digits)
        case "hole", mark:
            return Hole(holes[int(mark[1:])])
        case "binary", left, sign, right:
            return Operation(sign, (left, right))
        case "signed", sign, operand:
            return Operation("negative", (operand,)) if sign == "-" else operand
        case "function", name, operands:
            if len(operands) > 1 and name not in ("min", "max"):
                raise InputError(f"{name}() takes one roll, not {len(operands)}")
            return Operation(name, operands)
        case "term", count, die, modifiers:
            return Term(Fraction(1) if count is None else count, die, modifiers)
        case "group", rolls, modifiers:
            return Group(rolls, modifiers)
        case "tested", roll, test:
            return Group((roll,), (Modifier("count", (test,)),))
        case "named", name:
            return FUDGE if name == "f" else Fraction(100)
        case "listed", (Term() | Group() | Operation() as roll,) if _face(roll) is None:
            return Made(roll)
        case "listed", faces:
            return _faces(faces)
        case "numbered", *ends:
            lowest, highest = _faces(ends)
            return range(lowest, highest + 1)
        case "modifier", Test() as test:
            return Modifier("", (test,))
        case "modifier", word, tests:
            return Modifier(word, tests or ())
        case "bare", digits:
            return Test("", int(digits))
        case "comparison", typed:
            sign = typed.rstrip("-0123456789 ")
            return Test(sign.replace("==", "="), int(typed[len(sign) :]))
        case _, *items:
            return tuple(items)


def _face(node: Node) -> int | None:
    match node:
        case Fraction(denominator=1):
            return int(node)
        case Operation("negative", (Fraction(denominator=1) as size,)):
            return -int(size)
    return None


def _faces(nodes: list[Node]) -> tuple[int, ...]:
    faces = tuple(face for node in nodes if (face := _face(node)) is not None)
    if len(faces) < len(nodes):
        raise InputError("a die's faces are whole numbers, as in d{0,0,1,2} or d{0..9}")
    return faces
