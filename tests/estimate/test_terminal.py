"""A long run in a real process, with a terminal for its standard error."""

import os
import select
import signal
import subprocess
import sys

import pytest

termios = pytest.importorskip("termios")


@pytest.mark.parametrize(
    "command",
    ["check --stat morale --value 3 --difficulty 6 --workers 1", "roll 200d20kh50 --workers 2"],
)
def test_a_long_run_shows_its_progress_and_stops_at_ctrl_c(command, tmp_path):
    """Left alone, each would take over half an hour."""
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from teladi_sim.cli.main import main; main()"
    )  # a test run in the background inherits an ignored SIGINT
    arguments = [*command.split(), "--trials", "1e13", "--output", tmp_path / "odds.csv"]
    shown = b""

    def wait_for(text):
        nonlocal shown
        while text not in shown:
            assert select.select([screen], [], [], 30)[0], shown
            shown += os.read(screen, 4096)

    with subprocess.Popen([sys.executable, "-c", program, *arguments], stderr=terminal) as process:
        try:
            wait_for(b"rolls/s")
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=10) == 130
            wait_for(b"Stopped.")
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    assert b"Traceback" not in shown
    assert not list(tmp_path.iterdir())
