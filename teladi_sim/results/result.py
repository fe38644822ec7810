"""The DataFrame that every analysis returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from teladi_sim.inputs.names import listed
from teladi_sim.results.charts import Chart
from teladi_sim.results.units import Unit, written

CHANCE_ESTIMATE: Mapping[str, Unit] = dict.fromkeys(("exact", "simulated", "low", "high"), "chance")

_ROWS_IN_A_NOTEBOOK = 40
_SIMULATED_PLACES = 2  # enough to see that simulated and exact are two figures


@dataclass(frozen=True, kw_only=True)
class About:
    """What a table means, for people."""

    headline: str = ""
    """The conclusion in plain words, computed from the data."""
    notes: tuple[str, ...] = ()
    assumed: tuple[str, ...] | None = None
    """The assumed ruleset keys that the result rests on. None if it reads no ruleset."""
    units: Mapping[str, Unit] = field(default_factory=dict)
    """By column. A column called `unit` in the table overrides these row by row."""
    charts: tuple[Chart, ...] = ()

    @property
    def basis(self) -> str:
        if self.assumed is None:
            return ""
        if not self.assumed:
            return "Rests on sourced values alone."
        return f"Rests on assumed values: {listed(self.assumed, most=8)}."

    @property
    def footnotes(self) -> list[str]:
        return [note for note in (*self.notes, self.basis) if note]


class Result(pd.DataFrame):
    """A tidy DataFrame that also carries `about`, and shows itself as a percentage table."""

    _metadata = ["about"]  # pandas carries these through its methods
    about = About()

    @classmethod
    def of(cls, data: Any, about: About) -> Self:
        result = cls(data)
        result.about = about
        return result

    @property
    def _constructor(self) -> type[Self]:
        return type(self)

    def as_text(self) -> pd.DataFrame:
        """Every cell as it is shown. Columns that were not computed at all are left out."""
        simulated = "simulated" in self and bool(self["simulated"].notna().any())
        hidden = {"unit"} | ({"trials"} if "simulated" in self and not simulated else set())
        return pd.DataFrame(
            {
                name: self._column_text(name, _SIMULATED_PLACES if simulated else None)
                for name in self.columns
                if name not in hidden and (self.empty or self[name].notna().any())
            },
            index=self.index,
            dtype=object,
        )

    def _column_text(self, name: str, chance_places: int | None) -> list[str]:
        def cell(value: Any, unit: Unit) -> str:
            return written(value, unit, chance_places if unit == "chance" else None)

        unit = self.about.units.get(name, "number")
        if "unit" in self and name in self.about.units and unit != "prose":
            return list(map(cell, self[name].tolist(), self["unit"]))
        return each_written(self[name], lambda value: cell(value, unit))

    def _repr_html_(self) -> str:
        if isinstance(self.columns, pd.MultiIndex) or not self.columns.is_unique:
            return self.to_html(max_rows=_ROWS_IN_A_NOTEBOOK)
        shown = self.head(_ROWS_IN_A_NOTEBOOK)
        notes = self.about.footnotes
        if len(self) > len(shown):
            notes.insert(0, f"The first {len(shown)} of {len(self):,} rows.")
        # The classes stop Jupyter from reading a name with two dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{escape(self.about.headline)}</b></p>"
            f"{shown._html_table() if len(shown) else ''}"
            f"<p><small>{escape(' '.join(notes))}</small></p></div>"
        )

    def _html_table(self) -> str:
        """Numbers align right and text left. Row labels show only if they say something."""
        columns = [
            (str(name).replace("_", " "), list(cells), self[name].dtype.kind in "if")
            for name, cells in self.as_text().items()
        ]
        if any(self.index.names) or not pd.api.types.is_integer_dtype(self.index):
            title = ", ".join(str(name) for name in self.index.names if name is not None)
            keys = (key if isinstance(key, tuple) else (key,) for key in self.index)
            columns.insert(0, (title, [", ".join(map(written, key)) for key in keys], False))
        tagged = [
            [
                f'<{tag} style="text-align:{"right" if right else "left"}">{escape(text)}</{tag}>'
                for tag, text in [("th", name), *(("td", cell) for cell in cells)]
            ]
            for name, cells, right in columns
        ]
        rows = "".join(f"<tr>{''.join(row)}</tr>" for row in zip(*tagged, strict=True))
        return f'<table class="dataframe">{rows}</table>'


def each_written(column: "pd.Series[Any]", write: Callable[[Any], str]) -> list[str]:
    """Write each cell, a missing one as `write(None)`. Cells repeat, so each value is done once."""
    codes, distinct = pd.factorize(column)
    texts = np.array([write(value) for value in [*distinct.tolist(), None]], object)
    return texts[codes].tolist()


def best_known(estimates: Mapping[str, Any] | pd.DataFrame) -> Any:
    """The exact column where there is one, and otherwise the simulated."""
    return estimates["simulated" if pd.isna(estimates["exact"]).any() else "exact"]
