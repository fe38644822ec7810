"""The DataFrame that every analysis returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from textwrap import indent
from typing import Any, Self

import numpy as np
import pandas as pd

from teladi_sim.inputs.names import capitalised, listed
from teladi_sim.results.charts import Chart
from teladi_sim.results.units import Unit, written

CHANCE_ESTIMATE: Mapping[str, Unit] = dict.fromkeys(("exact", "simulated", "low", "high"), "chance")
VERBATIM = "  "
"""A line of text that starts so is for pasting, and is never wrapped."""

_VARIED = "A variant sets "  # many assumptions may start so, and are then one sentence
_ROWS_IN_A_NOTEBOOK = 40
_SIMULATED_PLACES = 2  # enough to see that simulated and exact are two figures


@dataclass(frozen=True, kw_only=True)
class About:
    """What a table means, for people."""

    headline: str = ""
    """The conclusion in plain words, computed from the data."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """Parts of the headline that can stand alone, such as whether a game is `fair`, or `fun`."""
    notes: tuple[str, ...] = ()
    assumed: tuple[str, ...] | None = None
    """The assumed ruleset keys that the result rests on. None if it reads no ruleset."""
    units: Mapping[str, Unit] = field(default_factory=dict)
    """By column. A column called `unit` in the table overrides these row by row."""
    charts: tuple[Chart, ...] = ()
    whole: bool = False
    """Whether every row is shown, however many there are, as for a story."""

    @property
    def assumptions(self) -> list[str]:
        """Everything assumed that the result rests on, as a sentence each."""
        sentences = dict.fromkeys(map(_in_words, self.assumed or ()))
        varied = [one.removeprefix(_VARIED)[:-1] for one in sentences if one.startswith(_VARIED)]
        together = [f"{_VARIED}{listed(varied, most=len(varied))}."] if varied else []
        return [one for one in sentences if not one.startswith(_VARIED)] + together

    @property
    def basis(self) -> str:
        if self.assumed is None:
            return ""
        if not self.assumed:
            return "Rests on sourced values alone."
        return f"Assumed: {' '.join(self.assumptions)}"

    @property
    def footnotes(self) -> list[str]:
        return [note for note in (*self.notes, self.basis) if note]


def _in_words(key: str) -> str:
    words = getattr(key, "words", None) or key.replace(".", ", ").replace("_", " ")
    return capitalised(words) + ("" if words.endswith((".", "!", "?")) else ".")


class Result(pd.DataFrame):
    """A tidy DataFrame that also carries `about`, and shows itself as a percentage table."""

    _metadata = ["_about", "_described"]  # pandas carries these through its methods
    _about = About()
    _described: pd.DataFrame | None = None
    """The table that `_about` is true of. It shares our memory until one of the two is changed."""

    @property
    def about(self) -> About:
        """What is still true. Rows that are filtered or changed lose the headline and charts."""
        if self._described is None or self._is_as_described():
            return self._about
        units = {
            name: unit for name, unit in self._about.units.items() if self._has_old_values(name)
        }
        return About(assumed=self._about.assumed, units=units, whole=self._about.whole)

    @about.setter
    def about(self, about: About) -> None:
        self._about = about
        self._described = pd.DataFrame(self, copy=False)

    def _is_as_described(self) -> bool:
        """Sorting, and adding a column, leave every conclusion true."""
        old, new = self._described, pd.DataFrame(self, copy=False)
        if old is None or old.equals(new):
            return True
        if len(old) != len(new) or not (new.index.is_unique and new.columns.is_unique):
            return False
        if not (old.index.isin(list(new.index)).all() and set(old.columns) <= set(new.columns)):
            return False
        return old.equals(new.loc[old.index, old.columns])

    def _has_old_values(self, column: str) -> bool:
        """A chance that has been multiplied by 100 must not be shown as a percentage again."""
        old = self._described
        if old is None or not all(list(frame).count(column) == 1 for frame in (old, self)):
            return False
        if "unit" in old and "unit" not in self:
            return False
        now, before = self[column], old[column]
        return now.dtype == before.dtype and bool(now.isin(before).all())

    def in_full(self) -> Self:
        """The same result, which a notebook shows with every row."""
        return self.of(self, replace(self.about, whole=True))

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
        units = self.about.units
        return pd.DataFrame(
            {
                name: self._column_text(name, units, _SIMULATED_PLACES if simulated else None)
                for name in self.columns
                if name not in hidden and (self.empty or self[name].notna().any())
            },
            index=self.index,
            dtype=object,
        )

    def in_rows(self) -> tuple[pd.DataFrame, list[list[str]]]:
        """The cells that fit in columns, and for each row the texts that go beneath it."""
        cells, units = self.as_text(), self.about.units
        beneath = [str(name) for name in cells if units.get(str(name)) in ("prose", "lines")]

        def shown(name: str, text: str) -> str:
            if units[name] == "lines":
                return indent(text, VERBATIM)
            return text if name == beneath[0] else f"{name.capitalize()}: {text}"

        texts = [
            [shown(name, text) for name, text in zip(beneath, row, strict=True) if text]
            for row in cells[beneath].to_numpy().tolist()
        ]
        return cells.drop(columns=beneath), texts

    def _column_text(
        self, name: str, units: Mapping[str, Unit], chance_places: int | None
    ) -> list[str]:
        def cell(value: Any, unit: Unit) -> str:
            return written(value, unit, chance_places if unit == "chance" else None)

        unit = units.get(name, "number")
        if "unit" in self and name in units and unit != "prose":
            return list(map(cell, self[name].tolist(), self["unit"]))
        return each_written(self[name], lambda value: cell(value, unit))

    def _repr_html_(self) -> str:
        if isinstance(self.columns, pd.MultiIndex) or not self.columns.is_unique:
            return self.to_html(max_rows=_ROWS_IN_A_NOTEBOOK)
        about = self.about
        shown = self if about.whole else self.head(_ROWS_IN_A_NOTEBOOK)
        notes = about.footnotes
        if len(self) > len(shown):
            notes.insert(0, f"The first {len(shown)} of {len(self):,} rows. .in_full() shows all.")
        headline = f"<p><b>{escape(about.headline)}</b></p>" if about.headline else ""
        # The classes stop Jupyter from reading a name with two dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{headline}'
            f"{self.of(shown, about)._html_table() if len(shown) else ''}"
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
        # Jupyter gives every column the same width, which leaves sentences a narrow one.
        width = ";width:100%" if "prose" in self.about.units.values() else ""
        return f'<table class="dataframe" style="table-layout:auto{width}">{rows}</table>'


def each_written(column: "pd.Series[Any]", write: Callable[[Any], str]) -> list[str]:
    """Write each cell, a missing one as `write(None)`. Cells repeat, so each value is done once."""
    codes, distinct = pd.factorize(column)
    texts = np.array([write(value) for value in [*distinct.tolist(), None]], object)
    return texts[codes].tolist()


def best_known(estimates: Mapping[str, Any] | pd.DataFrame) -> Any:
    """The exact column where there is one, and otherwise the simulated."""
    return estimates["simulated" if pd.isna(estimates["exact"]).any() else "exact"]
