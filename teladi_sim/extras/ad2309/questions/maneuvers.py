"""How does a maneuver turn out, and which time frame should a player attempt?"""

from collections.abc import Iterable
from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.estimate.odds import count
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.extras.ad2309.checks import (
    DONE,
    FUMBLED,
    MANEUVER_OUTCOMES,
    Row,
    maneuver_check,
    maneuver_rows,
    prospects,
    quickest,
    surest,
)
from teladi_sim.extras.ad2309.questions.given import (
    Task,
    rating,
    skill_range,
    stress_keys,
    stress_level,
    stress_text,
)
from teladi_sim.extras.ad2309.ruleset import Ad2309Rules
from teladi_sim.game.loading import Rules, rules_for
from teladi_sim.inputs.names import capitalised, listed, pick
from teladi_sim.inputs.numbers import Number
from teladi_sim.inputs.tables import join_key
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Heatmap
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result

_PACE = (
    "Pace is the work done in a given time by a player who keeps part-done work and tries again. "
    "A pace of 1 is one task in the average time."
)


def ad2309_maneuver(
    skill: Number,
    *,
    modifier: Number = 0,
    stress: str | None = None,
    frame: str | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance of each row of the maneuver table that can come up, best first.

    A row has its `outcome`, the `progress` made, and the `time` taken as a share of the time
    attempted. `frame` names the time frame, by default the one nearest the average time.
    """
    rules = rules_for(Ad2309Rules, rules)
    value, stress, who = Task.of(rules, skill, modifier, stress)
    frames = rules.maneuver.frames
    usual = min(frames, key=lambda name: abs(frames[name].time - 1))
    frame = usual if frame is None else pick(frame, frames, "time frame")
    roll = maneuver_check(rules, stress).roll(value + frames[frame].modifier)
    counted = count(roll, f"maneuver at {value}, {stress}, {frame}", Sampling.of(sampling))
    reached, table = counted.results, maneuver_rows(rules.maneuver)
    rows = [table[index] for index in reached]
    data = pd.DataFrame(rows).drop(columns="lowest").assign(**counted.columns(reached))
    totals = (
        data.groupby("outcome")["exact"]
        .sum()
        .clip(upper=1)
        .reindex(MANEUVER_OUTCOMES, fill_value=0.0)
    )
    situation = f"A maneuver at {who}, in the {frame} time frame"
    odds = listed(f"{name} {units.chance(p)}" for name, p in totals.items() if p)
    bars = pd.DataFrame({"result": map(_described, rows), "chance": data["exact"]})
    time = units.number(prospects(rules, stress, np.array([value]))[0][frame].time, 2)
    keys = [join_key(("maneuver", "frames", frame)), *stress_keys(rules, stress), *_row_keys(rows)]
    about = About(
        headline=f"{situation}: {odds}.",
        notes=(f"On average the attempt takes {time} times as long as an average person needs.",),
        assumed=rules.assumed_among(*keys),
        units={"progress": "chance", **CHANCE_ESTIMATE},
        charts=(Bars(data=bars, title=situation, label="result", value="chance"),),
    )
    return Result.of(data, about)


def _described(row: Row) -> str:
    if row.lowest is None:
        return row.outcome
    if row.outcome == DONE:
        return f"done in {units.number(row.time)} of the time ({units.signed(row.lowest)})"
    return f"{units.chance(row.progress, 0)} done ({units.signed(row.lowest)})"


def _row_keys(rows: Iterable[Row]) -> list[str]:
    return [
        f"maneuver.done.{row.lowest}" if row.outcome == DONE else "maneuver.partly"
        for row in rows
        if row.outcome != FUMBLED
    ]


def ad2309_time_frames(
    skill: Number | None = None,
    *,
    modifier: Number = 0,
    stress: str | None = None,
    rules: Rules = None,
) -> Result:
    """For a `skill`, each time frame's chance of being `done` at the first attempt, and its `pace`.

    Without one, the frame with the best pace at each skill and stress.
    """
    rules = rules_for(Ad2309Rules, rules)
    if skill is not None:
        return _for_one(rules, Task.of(rules, skill, modifier, stress))
    levels = [*rules.stress] if stress is None else [stress_level(rules, stress)]
    return _for_all(rules, rating("modifier", modifier), levels)


def _for_one(rules: Ad2309Rules, task: Task) -> Result:
    value, stress, situation = task
    (options,) = prospects(rules, stress, np.array([value]))
    best, safe = quickest(options), surest(options)
    data = pd.DataFrame(
        (name, frame.time, frame.modifier, options[name].done, options[name].pace, name == best)
        for name, frame in rules.maneuver.frames.items()
    ).set_axis(["frame", "time", "modifier", "done", "pace", "best"], axis=1)
    headline = f"At {situation}, no time frame gets any of the task done."
    if options[best].pace:
        headline = (
            f"At {situation}, attempt the {best} time frame: it has the best pace, "
            f"{units.number(options[best].pace, 2)}, and finishes "
            f"{units.chance(options[best].done)} of first attempts."
        )
    if options[safe].done > options[best].done:
        headline += (
            f" If there is only one attempt, take the {safe} one, which finishes "
            f"{units.chance(options[safe].done)}."
        )
    about = About(
        headline=headline,
        notes=(_PACE,),
        assumed=rules.assumed_among("maneuver", *stress_keys(rules, stress)),
        units={"done": "chance"},
        charts=(
            Bars(
                data=data, title=f"Pace at {situation}", label="frame", value="pace", unit="number"
            ),
            Bars(data=data, title=f"Done at once, at {situation}", label="frame", value="done"),
        ),
    )
    return Result.of(data, about)


def _for_all(rules: Ad2309Rules, modifier: int, levels: list[str]) -> Result:
    rows, skills = [], skill_range(rules)
    for stress in levels:
        for skill, options in zip(skills, prospects(rules, stress, skills + modifier), strict=True):
            frame = quickest(options)
            best, time = options[frame], rules.maneuver.frames[frame].time
            choice = (frame, time) if best.pace else ("none", float("nan"))
            rows.append((stress, skill, *choice, best.done, best.pace))
    data = pd.DataFrame(rows, columns=["stress", "skill", "frame", "time", "done", "pace"])
    ends = dict.fromkeys([levels[0], levels[-1]])
    advice = " ".join(_advice(rules, data, stress) for stress in ends)
    chart = Heatmap(
        data=data,
        title="The time to attempt for the best pace, as a share of the average time",
        x="skill",
        y="stress",
        value="time",
        centre=1,
    )
    about = About(
        headline=f"The quickest time frame goes by skill. {advice}",
        notes=(_PACE,),
        assumed=rules.assumed_among("maneuver", *stress_keys(rules, *levels)),
        units={"done": "chance"},
        charts=(chart,),
    )
    return Result.of(data, about)


def _advice(rules: Ad2309Rules, best: pd.DataFrame, stress: str) -> str:
    cases = best[best["stress"] == stress]
    turns = cases[cases["frame"] != cases["frame"].shift()]
    steps = (
        f"{frame} from {units.signed(skill)}"
        for frame, skill in turns[["frame", "skill"]].to_numpy()
    )
    when = stress_text(rules, stress)
    return f"{capitalised(when)}: {listed(steps)}."
