"""The `teladi-sim` command."""

import gc
import os
import sys
import textwrap
import warnings
from typing import Any

import click

from teladi_sim.cli import adventure, balance, checks, strength
from teladi_sim.cli.command import analysis
from teladi_sim.cli.options import argument, option
from teladi_sim.inputs.errors import InputError
from teladi_sim.registry import extensions

BAD_INPUT = 2
INTERRUPTED = 130

_INIT = analysis(
    "init",
    "Start a game of your own, or a variant, with an adventure and the notebooks.",
    [
        argument("folder", "DIR"),
        option("--template", "2d6|pool|d20", "A game of your own. Without it, a variant."),
    ],
)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
def completion(shell: str) -> None:
    """Print the script that gives SHELL tab completion.

    For bash, add to ~/.bashrc: eval "$(teladi-sim completion bash)"
    """
    from click.shell_completion import shell_complete

    shell_complete(main, {}, "teladi-sim", "_TELADI_SIM_COMPLETE", f"{shell}_source")


FIRST = ("init", "verdict", "report", "check", "tune", "play", "roll")
SECTIONS: dict[str, list[click.Command]] = {
    "Judge and mend": balance.COMMANDS,
    "Odds": checks.COMMANDS,
    "Who is strong": strength.COMMANDS,
    "Adventures": adventure.COMMANDS,
    **{title: own for extra in extensions("commands") for title, own in extra.SECTIONS.items()},
    "Set-up": [_INIT, completion],
}


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            sys.exit(INTERRUPTED)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The few that most people need in full, and the rest by name."""
        with formatter.section("Start here"):
            formatter.write_dl([(n, self.commands[n].get_short_help_str(80)) for n in FIRST])
        with formatter.section("More (each has its own --help)"):
            for title, commands in SECTIONS.items():
                names = ", ".join(str(one.name) for one in commands if one.name not in FIRST)
                # click's own wrapping would break a name at its hyphen.
                lines = textwrap.wrap(
                    f"{title}: {names}", formatter.width - 6, break_on_hyphens=False
                )
                formatter.write("  " + "\n      ".join(lines) + "\n")


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(
    cls=_Program,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="teladi-sim", prog_name="teladi-sim")
def main() -> None:
    """Balance analysis for tabletop role-playing rules: what is unfair, and what would fix it."""
    # Our matrices are small. BLAS threads only slow the start, and stall on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # a command keeps most of what it makes, so collecting is wasted
