"""A folder for a designer to start in."""

import shlex

from teladi_sim.balance.playtest.sheet import blank_log
from teladi_sim.game.loading import load_rules
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.files import DATA, Source, file_errors, label, user_path
from teladi_sim.inputs.names import pick
from teladi_sim.inputs.writing import write_together
from teladi_sim.results import units
from teladi_sim.results.result import VERBATIM, About, Result

TEMPLATES = DATA / "templates"
ADVENTURE = "my-adventure.toml"

# The wheel carries a copy of the notebooks. A checkout has them at its top.
_PACKAGED = DATA / "notebooks"
NOTEBOOKS = _PACKAGED if _PACKAGED.is_dir() else DATA.parent.parent / "notebooks"
_FOR_ANY_GAME = "[12357]-*.ipynb"  # the others are about the parts of one bundled game


def init(folder: Source, *, template: str = "variant") -> Result:
    """Write a commented ruleset, an adventure for it, a playtest log and the notebooks.

    The `template` is `2d6`, `pool` or `d20` for a game of your own. A file that is there is kept.
    """
    destination = user_path(folder)
    source = TEMPLATES / pick(
        template, sorted(path.name for path in TEMPLATES.iterdir()), "template"
    )
    (ruleset,) = (path for path in source.glob("*.toml") if path.name != ADVENTURE)
    rules = load_rules(ruleset)
    notebooks = NOTEBOOKS.glob("[0-9]*.ipynb" if rules.game else _FOR_ANY_GAME)
    copied = (ruleset, source / ADVENTURE, *sorted(notebooks))
    files = {destination / path.name: path.read_bytes() for path in copied}
    files[destination / "playtest-log.csv"] = blank_log(rules)
    with file_errors(label(destination)):
        if destination.is_file():
            raise InputError(f"{label(destination)}: this is a file, not a folder")
        missing = {path: content for path, content in files.items() if not path.exists()}
    write_together(missing, overwrite=False)
    kept, file = len(files) - len(missing), label(destination / ruleset.name)
    about = About(
        headline=f"Wrote {units.counted(len(missing), 'file')} to {label(destination.resolve())}"
        + (f", and kept {kept} that the folder already had." if kept else "."),
        notes=(
            f"Next, try:\n{VERBATIM}teladi-sim verdict --rules {shlex.quote(file)}",
            "Then edit that file and ask again, or run `jupyter lab` in the folder.",
        ),
    )
    rows = [(path.name, "written" if path in missing else "kept") for path in files]
    return Result.of([{"file": name, "status": status} for name, status in rows], about)
