"""Does a boarding party win?"""

from typing import Unpack

from teladi_sim.balance.checks.who import CHARACTER_KEYS, Crew, crew_members
from teladi_sim.balance.outcomes import outcome_result
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.intervals import chance_columns
from teladi_sim.estimate.sampling import MAX_TRIALS, Sampling, SamplingOptions
from teladi_sim.extras.teladi.boarding import OUTCOMES, Plan, round_of_actions, success_chance
from teladi_sim.extras.teladi.ruleset import Operation, TeladiRules
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.model import validate
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.result import Result


def board(
    crew: Crew | None = None,
    *,
    difficulty: Number | None = None,
    progress_needed: Number | None = None,
    enemy_hits: Number | None = None,
    hits: Number | None = None,
    rounds: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance of each `outcome` of a boarding operation: won, beaten back and out of time.

    Whatever is left out comes from the ruleset's `boarding.operation`.
    """
    rules = rules_for(TeladiRules, rules)
    usual, check = rules.part("boarding").operation, rules.check_named()
    if difficulty is not None and not check.takes_difficulty:
        raise InputError("difficulty: this game's check takes none")
    party = crew_members(rules, crew)
    given = {
        "difficulty": difficulty,
        "progress": progress_needed,
        "enemy_hits": enemy_hits,
        "hits": hits,
        "rounds": rounds,
    }
    changes = {key: value for key, value in given.items() if value is not None}
    operation = validate(Operation, usual.as_table() | changes)
    made = [one for _, one in round_of_actions(rules, party)]
    best_play = Plan(operation, [success_chance(one, operation.difficulty) for one in made])
    run = Sampling.of(sampling)
    chunks = run_chunks([Job("board", best_play.simulate, MAX_TRIALS)], run, "operations")
    is_exact = all(one.check.is_exact(one.value, operation.difficulty) for one in set(made))
    estimates = chance_columns(
        best_play.chances() if is_exact else None,
        next((counts for _, counts in chunks), None),
        run.trials,
    )
    how_hard = f" at difficulty {units.number(operation.difficulty)}" * check.takes_difficulty
    return outcome_result(
        f"A party of {len(party)}{how_hard}, needing "
        f"{operation.progress} progress in {units.counted(operation.rounds, 'round')}",
        OUTCOMES,
        estimates,
        rules.assumed_among("boarding", *check.keys, *CHARACTER_KEYS),
    )
