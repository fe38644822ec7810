"""One ruleset, and all that was given for its reports."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from inspect import signature
from typing import Any

from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.revise import revision
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.loading import load_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.registry import extension
from teladi_sim.results.result import Result


@dataclass(frozen=True)
class Subject:
    name: str
    """What its files' names start with."""
    rules: Ruleset
    base: Ruleset | None = None
    """What it is a variant of."""
    adventures: Sequence[Adventure] = ()
    playtest: Result | None = None
    sampling: SamplingOptions = field(default_factory=SamplingOptions)
    _answers: dict[Hashable, Result] = field(default_factory=dict)

    @property
    def game(self) -> Game:
        """The rules, for a chapter that only a game of stats and checks has."""
        assert isinstance(self.rules, Game)
        return self.rules

    def ask(self, question: Callable[..., Result], *given: Any, **options: Any) -> Result:
        """A question about these rules. Several documents may show its one answer."""
        options.setdefault("rules", self.rules)
        if "sampling" in signature(question).parameters:
            # Where it runs never changes an answer, as the number of trials and the seed would.
            options |= {k: v for k, v in self.sampling.items() if k not in ("trials", "seed")}
        key = (question, given, tuple(options.items()))
        if key not in self._answers:
            self._answers[key] = question(*given, **options)
        return self._answers[key]

    def ask_of_play(self, question: Callable[..., Result], **options: Any) -> Result:
        """A question that is answered in the designer's adventures, if they gave any."""
        own = {"adventure": tuple(self.adventures)} if self.adventures else {}
        return self.ask(question, **own, **options)

    def at_most(self, trials: int) -> SamplingOptions:
        """Sampling for what may have no exact answer, and so is rolled even at 0 trials."""
        return {**self.sampling, "trials": min(Sampling.of(self.sampling).trials or trials, trials)}

    def own(self, part: str) -> Any:
        """What the function of this name in the game's extra gives, if it has one."""
        give = getattr(extension(self.rules, "chapters"), part, None)
        return give(self) if give else ()

    @property
    def sides(self) -> Sequence[Ruleset]:
        """The `pair`, or else the rules alone."""
        return self.pair or [self.rules]

    @cached_property
    def pair(self) -> tuple[Ruleset, Ruleset] | None:
        """A variant after its base, or else the rules before their revision, if they need one."""
        if self.base:
            return self.base, self.rules
        bundled = self.own("bundled_revision")
        try:
            revised = load_rules(bundled) if bundled else revision(self.rules)
        except InputError:  # the verdict's chapter says why
            return None
        if revised.name == self.rules.name:
            revised = revised.model_copy(update={"name": f"{revised.name}, revised"})
        return (self.rules, revised) if revised.edits_from(self.rules) else None
