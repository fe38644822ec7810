"""What an audit reports, for any game."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from teladi_sim.inputs.names import listed
from teladi_sim.inputs.tables import toml_lines
from teladi_sim.results.units import Unit

Severity: TypeAlias = Literal["high", "medium", "low", "ok"]
"""`ok` is for a designer's target that is met."""
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

MISSED_TARGET = "target-missed"

_LONGEST_LINES = 100


class Finding(NamedTuple):
    kind: str
    subject: str
    """With `kind`, this identifies the finding from one version of a ruleset to the next."""
    severity: Severity
    value: float
    finding: str
    """A plain sentence or two, with the number in it."""
    advice: str
    """What to do, in words alone."""
    unit: Unit = "number"
    """Of `value`."""
    changes: Mapping[str, Any] = MappingProxyType({})
    """The fix as dotted keys and values, for `Ruleset.changed`. Empty if it takes a designer."""

    @property
    def fix(self) -> str:
        """The advice, and then its changes as lines for a file, where those are short."""
        words, lines = self.advice.removesuffix("."), listed(toml_lines(self.changes))
        return f"{words}: {lines}." if 0 < len(lines) <= _LONGEST_LINES else words and f"{words}."


def severity(value: float, *, medium: float, high: float) -> Severity:
    """Grade a fault by its size."""
    return "high" if value >= high else "medium" if value >= medium else "low"


def faults(findings: Iterable[Finding]) -> dict[tuple[str, str], Finding]:
    """The findings that are problems, by what identifies them."""
    return {(f.kind, f.subject): f for f in findings if f.severity != "ok"}


def mended_and_created(
    before: Iterable[Finding], after: Iterable[Finding]
) -> tuple[list[Finding], list[Finding]]:
    old, new = by_cause(before), by_cause(after)
    return [old[key] for key in old if key not in new], [new[key] for key in new if key not in old]


def by_cause(findings: Iterable[Finding]) -> dict[tuple[str, str], Finding]:
    """Like `faults`, with each kind's `cause`."""
    return {(cause(kind), subject): one for (kind, subject), one in faults(findings).items()}


def cause(kind: str) -> str:
    """A cliff that has only moved within the point is still the same one."""
    return "cliff" if kind == "fraction-cliff" else kind
