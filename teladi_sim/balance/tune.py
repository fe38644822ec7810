"""How hard should it be, for a wanted chance?"""

import inspect
from collections.abc import Callable
from typing import Any, cast

from teladi_sim.balance.checks.tune import tune_difficulty
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.loading import Rules, load_rules
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.numbers import Number, as_chance
from teladi_sim.registry import extension
from teladi_sim.results.result import Result


def tune(chance: Number, *, rules: Rules = None, **subject: Any) -> Result:
    """The difficulty that comes nearest to a wanted chance of success, such as `0.6` or `"60%"`.

    - A check: give `stat`, and who rolls and with what, as for `check`.
    - An adventure's win rate: give `adventure`, and an `event` to tune that one alone, or a
      resource to `vary` instead of the difficulties.
    - In a game with a tuner of its own: whatever that takes, such as `skill` and `stress`.
    """
    with at("chance"):
        wanted = as_chance(chance)
    subject = {name: value for name, value in subject.items() if value is not None}
    tuner: Callable[..., Result]
    if "adventure" in subject:
        # Imported here, so that tuning a check need not load the adventure engine.
        from teladi_sim.balance.adventures.tune import tune_adventure

        tuner = tune_adventure  # given no rules, a loaded adventure has its own
    else:
        rules = load_rules(rules)
        own_measures = extension(rules, "measures")
        tuner = own_measures.tune if own_measures else tune_difficulty
    parameters = inspect.signature(tuner).parameters
    own = [name for name in parameters if name not in ("chance", "rules", "sampling")]
    sampling = {key: subject.pop(key) for key in SamplingOptions.__optional_keys__ & subject.keys()}
    Sampling.of(cast(SamplingOptions, sampling))  # a bad value is refused even if nothing is rolled
    if stray := subject.keys() - own:
        raise InputError(f"{min(stray)}: does not apply here. This takes {listed(own)}")
    for name in own:
        if name not in subject and parameters[name].default is inspect.Parameter.empty:
            raise InputError(f"{name}: this is needed to tune {load_rules(rules).origin}")
    return tuner(
        chance=wanted, rules=rules, **subject, **(sampling if "sampling" in parameters else {})
    )
