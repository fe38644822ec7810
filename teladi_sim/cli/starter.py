"""The command that sets up a designer's folder."""

from teladi_sim.cli.command import analysis
from teladi_sim.cli.options import argument

INIT = analysis(
    "init",
    "Write a starter variant, an adventure and the notebooks to DIR.",
    [argument("folder", "DIR")],
)
