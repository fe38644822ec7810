"""Coloured grids."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.image import AxesImage

from teladi_sim.figures import style
from teladi_sim.figures.frame import Frame, text_width
from teladi_sim.results.charts import Heatmap
from teladi_sim.results.units import written

_MOST_NUMBERED = 24
_MOST_WRITTEN_CELLS = 200
_SCALE_MARGIN = 0.85


def draw_heatmap(figure: style.Plot, chart: Heatmap) -> None:
    data, title = chart.data, chart.title
    for axis in (chart.y, chart.x):
        if not pd.api.types.is_numeric_dtype(data[axis]):
            names, title = style.at_most(list(pd.unique(data[axis])), title)
            data = data[data[axis].isin(names)]
    (row_of, rows), (column_of, columns) = (pd.factorize(data[k]) for k in (chart.y, chart.x))
    grid = np.full((len(rows), len(columns)), np.nan)
    grid[row_of, column_of] = data[chart.value]
    (x_at, x_labels), (y_at, y_labels) = _ticks(columns), _ticks(rows)
    x_numeric, y_numeric = (pd.api.types.is_numeric_dtype(axis) for axis in (columns, rows))
    left = text_width(y_labels) + (0.4 if y_numeric else 0.2)
    width = style.WIDTH - left - _SCALE_MARGIN
    upright = text_width(x_labels) > 0.95 * width / len(x_at)
    row_height = 0.27 if len(rows) <= 12 else 0.16
    height = 2.6 if len(y_at) < len(rows) and y_numeric else min(row_height * len(rows), 5.6)
    frame = Frame(
        figure,
        title,
        height=max(height, 0.8),
        left=left,
        right=_SCALE_MARGIN,
        bottom=(text_width(x_labels) if upright else 0.12) + (0.35 if x_numeric else 0.18),
    )
    axes = frame.axes
    sequential = f"{style.SEQUENTIAL}_r" if chart.low_is_best else style.SEQUENTIAL
    image = axes.imshow(
        grid,
        cmap=sequential if chart.centre is None else style.DIVERGING,
        norm=None if chart.centre is None else CenteredNorm(chart.centre),
        aspect="auto",
        interpolation="none",
        origin="lower" if y_numeric else "upper",
    )
    axes.set_xticks(x_at, x_labels, rotation=90 if upright else 0)
    axes.set_yticks(y_at, y_labels)
    axes.set_xlabel(style.axis_title(chart.x) if x_numeric else "")
    axes.set_ylabel(style.axis_title(chart.y) if y_numeric else "")
    axes.tick_params(length=2)
    axes.spines[:].set_visible(False)
    if grid.size <= _MOST_WRITTEN_CELLS:
        _write_cells(axes, image, grid, chart, cell_width=width / len(columns))
    scale = figure.colorbar(
        image,
        cax=axes.inset_axes((1 + 0.1 / width, 0, 0.12 / width, 1)),
        ticks=style.round_ticks(5),
        format=style.tick_writer(chart.unit),
    )
    scale.ax.spines[:].set_visible(False)


def _ticks(labels: Any) -> tuple[list[int], list[str]]:
    """Every label; but of many numbers, the round ones."""
    at = list(range(len(labels)))
    if pd.api.types.is_numeric_dtype(labels) and len(labels) > _MOST_NUMBERED:
        locator = style.round_ticks(11)
        round_ones = np.round(locator.tick_values(labels.min(), labels.max()), 6)
        found = np.flatnonzero(np.isin(np.round(labels, 6), round_ones)).tolist()
        at = found if len(found) > 2 else at[:: math.ceil(len(at) / 11)]
    return at, [style.short(label, 26) for label in labels[at].tolist()]


def _write_cells(
    axes: Axes, image: AxesImage, grid: Any, chart: Heatmap, *, cell_width: float
) -> None:
    cells = np.argwhere(~np.isnan(grid)).tolist()
    for places in (1, 0):
        texts = [
            written(float(grid[y, x]), chart.unit, places).removesuffix(" pts") for y, x in cells
        ]
        if text_width(texts, 7.5) < 0.92 * cell_width:
            lightness = image.to_rgba(grid)[..., :3] @ [0.3, 0.59, 0.11]
            for (y, x), text in zip(cells, texts, strict=True):
                colour = "black" if lightness[y, x] > 0.5 else "white"
                axes.text(x, y, text, ha="center", va="center", size=7.5, color=colour)
            return
