"""The rows and charts of a playtest's result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from teladi_sim.dice.rolls import Array
from teladi_sim.results.charts import Bars, Chart
from teladi_sim.results.units import Unit


class Remark(NamedTuple):
    kind: str
    subject: str
    value: float
    finding: str
    unit: Unit = "chance"


@dataclass
class Answer:
    """What the log says to one question. It is empty where the log lacks the columns."""

    sentences: list[str] = field(default_factory=list)
    """For the headline."""
    remarks: list[Remark] = field(default_factory=list)
    rows: list[pd.DataFrame] = field(default_factory=list)
    """Each `row` of the log that it singles out, and `why`."""
    charts: list[Chart] = field(default_factory=list)


def about_rows(kind: str, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A remark for each `row` in the parts, in order, with every `why` that they give for it."""
    found = pd.concat([pd.DataFrame({"row": [0], "why": [""]})[:0], *parts], ignore_index=True)
    found = found.sort_values("row", kind="stable").astype({"why": object})
    is_first = ~found["row"].duplicated().to_numpy()
    starts = is_first.nonzero()[0]
    why = found["why"].to_numpy().copy()
    why[~is_first] = " " + why[~is_first]
    return pd.DataFrame(
        {
            "kind": kind,
            "subject": found["row"].to_numpy()[starts].astype(str),
            "value": np.diff(starts, append=len(found)).astype(float),
            "finding": np.add.reduceat(why, starts) if starts.size else why,
            "unit": "number",
        }
    )


def roughly(rolls: float) -> int:
    """Rounded up to tens: no such figure is any more exact."""
    return int(-(-rolls // 10) * 10)


def side_by_side(title: str, label: str, names: Sequence[str], shares: Mapping[str, Array]) -> Bars:
    rows = [
        (name, source, share[n]) for source, share in shares.items() for n, name in enumerate(names)
    ]
    data = pd.DataFrame(rows, columns=[label, "source", "share"])
    return Bars(data=data, title=title, label=label, value="share", series="source")
