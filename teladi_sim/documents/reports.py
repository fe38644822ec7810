"""Which documents a ruleset gets, and writing them."""

from collections.abc import Callable
from typing import Unpack

from teladi_sim.balance.adventures.given import Adventures, rules_and_adventures
from teladi_sim.balance.playtest.playtest import Titles
from teladi_sim.balance.playtest.playtest import playtest as read_playtest
from teladi_sim.documents import card, changes, details, odds, overview
from teladi_sim.documents.folder import figure_file, require_replaceable, write_sets
from teladi_sim.documents.outline import Outline, Topic, assembled
from teladi_sim.documents.setting import as_page, as_pdf
from teladi_sim.documents.subject import Subject
from teladi_sim.estimate.progress import progress_bar
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.loading import Rules, load_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.files import Source, guarding_inputs, user_path
from teladi_sim.inputs.ruleset import Ruleset
from teladi_sim.registry import DEFAULT_RULESET, extensions
from teladi_sim.results import units
from teladi_sim.results.export import as_csv_file
from teladi_sim.results.result import About, Result

_PARTS = ("", "-details", "-card", "-changes")


def report(
    output: Source = "reports",
    *,
    rules: Rules = None,
    adventure: Adventures = None,
    playtest: Source | None = None,
    column: Titles = (),
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Write the PDFs and the web page into a folder, with each figure's data as CSV.

    With no `rules`, `adventure` or `playtest`, every bundled game is reported. A variant's files
    are named after it. All of the files are written or none, and no one else's is ever replaced.
    """
    run, folder = Sampling.of(sampling), user_path(output)
    if column and playtest is None:
        raise InputError("column: this names a column of the playtest log, and no log is given")
    with guarding_inputs():
        is_about_one = rules is not None or adventure or playtest is not None
        subjects = [
            _subject(each, adventure, playtest, column, {**sampling, "progress": False})
            for each in ([rules] if is_about_one else _bundled_games())
        ]
        for subject in subjects:
            require_replaceable(folder, [f"{subject.name}.pdf", f"{subject.name}.html"])
        sets = {subject.name: _outlines(subject) for subject in subjects}
        outlines = {file: one for some in sets.values() for file, one in some.items()}
        require_replaceable(folder, outlines)
        # A step to work out each chapter, and one to set each document.
        steps = sum(len(one.topics) + 1 for one in outlines.values())
        with progress_bar(steps, "steps", run.progress) as advance:
            files = {one.name: _files(one, sets[one.name], advance) for one in subjects}
        write_sets(folder, files)
    table = {
        "file": [str(folder / file) for file in outlines],
        "report": [f"{one.title}: {one.subtitle}" for one in outlines.values()],
    }
    pdfs = units.counted(len(outlines) - len(subjects), "PDF")
    pages = units.counted(len(subjects), "web page")
    headline = f"Wrote {pdfs} and {pages}. Start with {table['file'][0]}."
    return Result.of(table, About(headline=headline))


def _bundled_games() -> list[str]:
    games = [extra.RULESET.GAME for extra in extensions("ruleset")]
    return sorted(games, key=lambda game: game != DEFAULT_RULESET)


def _subject(
    rules: Rules,
    adventure: Adventures,
    playtest: Source | None,
    column: Titles,
    sampling: SamplingOptions,
) -> Subject:
    """Whatever is wrong with the input is refused here, before any report is begun."""
    rules, adventures = rules_and_adventures(adventure, rules)
    game = load_rules(rules.game) if rules.game else None
    is_bundled = game is not None and rules.path == game.path
    name = str(rules.game) if is_bundled else _own_name(rules)
    base = None if is_bundled else rules.base or game
    if base is not None and rules.name == base.name:  # as after --set
        rules = rules.model_copy(update={"name": f"{rules.name}, with changes"})
    log = None if playtest is None else read_playtest(playtest, column=column, rules=rules)
    return Subject(name, rules, base, adventures, log, sampling)


def _own_name(rules: Ruleset) -> str:
    name = rules.origin.removesuffix(".toml").replace("/", "-").strip(".")
    taken = {f"{game}{part}" for game in _bundled_games() for part in _PARTS}
    # Changes made with --set must not replace the report of the file that they were made to.
    return f"{name}-variant" if name.casefold() in taken or rules.path is None or not name else name


def _outlines(subject: Subject) -> dict[str, Outline]:
    """By the name of its file."""
    short = overview.outline(subject)
    printed = [short, details.outline(subject)]
    if isinstance(subject.rules, Game):
        printed.append(card.outline(subject))
    if subject.pair:
        printed.append(changes.outline(subject))
    topics = [
        Topic("Try the odds", lambda one: one.own("calculator") or odds.to_try(one)),
        *short.topics,
        Topic("Before and after", changes.summary, when=subject.pair),
    ]
    page = short._replace(subtitle="Balance report, with odds to try", topics=topics)
    return {**{f"{one.name}.pdf": one for one in printed}, f"{subject.name}.html": page}


def _files(
    subject: Subject, outlines: dict[str, Outline], advance: Callable[[int], None]
) -> dict[str, bytes]:
    files = {}
    for file, outline in outlines.items():
        document = assembled(outline, subject, advance)
        if file.endswith(".html"):
            files[file] = as_page(document)
        else:
            document, files[file] = as_pdf(document)
            for number, figure in enumerate(document.figures(), start=1):
                data = b"".join(as_csv_file(figure.chart.data))
                files[figure_file(document.name, number, figure.chart.title)] = data
        advance(1)
    return files
