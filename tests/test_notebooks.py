import inspect

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from teladi_sim.starter import NOTEBOOKS
from tests.notebook_runner import run
from tests.widgets import using

PATHS = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
PANELS = {1: 0, 2: 2, 3: 1, 4: 3, 5: 1, 6: 3, 7: 2}
USE_EVERY_PANEL = f"""{inspect.getsource(using)}
from teladi_sim.widgets.panel import Panel

panels = [output for output in Out.values() if isinstance(output, Panel)]
for panel in panels:
    use_every_control(panel)
len(panels)
"""


def panels_used(notebook, folder):
    notebook.cells.append(new_code_cell(USE_EVERY_PANEL))
    return int(run(notebook, folder).cells[-1].outputs[-1].data["text/plain"])


@pytest.mark.parametrize(("number", "panels"), PANELS.items())
def test_each_notebook_runs_and_so_does_each_of_its_controls(number, panels, tmp_path):
    (path,) = NOTEBOOKS.glob(f"{number}-*.ipynb")
    assert panels_used(nbformat.read(path, as_version=4), tmp_path) == panels


def test_an_error_inside_a_callback_is_caught(tmp_path):
    broken = """
from teladi_sim.widgets import fields
from teladi_sim.widgets.panel import Panel

Panel([fields.button("Break", lambda: 1 / 0)], list)
"""
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        panels_used(new_notebook(cells=[new_code_cell(broken)]), tmp_path)


def test_the_tour_links_to_every_other_notebook():
    assert all(f"({path.name})" in PATHS[0].read_text("utf-8") for path in PATHS[1:])
