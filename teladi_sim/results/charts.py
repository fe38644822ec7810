"""Charts, described as data: a tidy table and which column goes where. `figures` draws them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from teladi_sim.results.units import Unit


@dataclass(frozen=True, kw_only=True, eq=False)
class _Chart:
    data: pd.DataFrame
    """Also what is exported as the figure's CSV. Column names label the axes."""
    title: str
    unit: Unit = "chance"
    """Of the values that are plotted."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Bars(_Chart):
    """A horizontal bar for each label, in the data's order."""

    label: str
    value: str
    series: str | None = None
    """Splits each label's bar by this column: side by side, or end to end if `stacked`."""
    stacked: bool = False
    interval: tuple[str, str] | None = None
    dots: bool = False
    """Dots on an axis that need not start at zero, for values that lie close together."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Lines(_Chart):
    """A line for each series."""

    x: str
    y: str
    series: str | None = None
    bands: tuple[tuple[str, str], ...] = ()
    """Pairs of columns to shade between, widest first."""
    style: str = "line"
    """`line`, `steps`, `dots` or `columns`."""
    x_unit: Unit = "number"
    log: bool = False
    level: float | None = None
    """A height to mark across the chart, such as zero or a wanted chance."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Heatmap(_Chart):
    """A coloured grid. Cells show their values where there is room."""

    x: str
    y: str
    value: str
    centre: float | None = None
    """Colours diverge from this value, if given."""
    low_is_best: bool = False
    """As for ranks. The best is always the brightest."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Spots(_Chart):
    """Points over outlines, to scale. A point's area shows its weight, up to a limit."""

    x: str
    y: str
    weight: str
    series: str
    """The legend gives each series' total weight."""
    outlines: Sequence[Sequence[tuple[float, float]]]
    """The corners of each shape."""
    measure: str
    """What both axes are in."""


Chart: TypeAlias = Bars | Lines | Heatmap | Spots
