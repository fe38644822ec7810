"""Reading and judging a long playtest log."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import teladi_sim
from tests.benchmarks.harness import Timing, once
from tests.playtest.logs import HEADER, played


def run():
    rows = pd.DataFrame(played(100_000), columns=HEADER)
    million = pd.concat([rows] * 10, ignore_index=True)
    messy = million.astype({"roll": object})
    messy.loc[::5, "roll"], messy.loc[1::5, "outcome"] = "Unknown", "success"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        million.to_csv(folder / "a million rows.csv", index=False)
        messy.to_csv(folder / "a million messy rows.csv", index=False, sep=";", decimal=",")
        million.to_excel(folder / "a million rows.xlsx", index=False)
        for log in sorted(folder.iterdir()):
            yield Timing(log.name, once(partial(teladi_sim.playtest, log)))
