"""Lines, steps, dots and columns over a numeric axis, with shaded bands."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from teladi_sim.figures import style
from teladi_sim.figures.frame import Frame
from teladi_sim.results.charts import Lines

MOST_SERIES = 12
_MOST_MARKED_POINTS = 16
_MOST_COLUMNS = 60


def draw_lines(figure: style.Plot, chart: Lines) -> None:
    series, title = style.by_series(chart.data, chart.series), chart.title
    if len(series) > MOST_SERIES:
        title += f" (the first {MOST_SERIES} of {len(series):,})"
        series = series[:MOST_SERIES]
    frame = Frame(figure, title, height=2.1, left=0.75, series=[name for name, _ in series])
    axes = frame.axes
    handles = [_draw(axes, chart, rows, number) for number, (_, rows) in enumerate(series)]
    if chart.level is not None:
        axes.axhline(chart.level, color=style.INK, linewidth=0.7, linestyle=(0, (1, 2)))
    if chart.log:
        axes.set_yscale("log")
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.yaxis.set_major_locator(style.round_ticks(6))
    whole_numbers = pd.api.types.is_integer_dtype(chart.data[chart.x])
    axes.xaxis.set_major_locator(style.round_ticks(11, integer=whole_numbers))
    style.label_axis(axes.xaxis, chart.x, chart.x_unit)
    style.label_axis(axes.yaxis, chart.y, chart.unit)
    axes.margins(x=0.01)
    axes.grid(axis="y")
    frame.legend(handles)


def _draw(axes: Axes, chart: Lines, rows: pd.DataFrame, number: int) -> Any:
    x, y = rows[chart.x].to_numpy(float), rows[chart.y].to_numpy(float)
    colour, marker = style.marks(number).values()
    for low, high in chart.bands:
        axes.fill_between(x, rows[low], rows[high], color=colour, alpha=0.18, linewidth=0)
    if chart.style == "columns" and x.size <= _MOST_COLUMNS:
        return axes.bar(x, y, 0.8 * (np.diff(x).min() if x.size > 1 else 1), color=colour)
    if chart.style == "columns":
        return axes.fill_between(x, y, step="mid", color=colour)
    if chart.style == "dots":
        return axes.plot(x, y, linestyle="", marker=marker, markersize=3.5, color=colour)[0]
    return axes.plot(
        x,
        y,
        color=colour,
        linewidth=1.5,
        linestyle=style.DASHES[number % len(style.DASHES)],
        drawstyle="steps-post" if chart.style == "steps" else "default",
        marker=marker if x.size <= _MOST_MARKED_POINTS and chart.style == "line" else "",
        markersize=3.5,
    )[0]
