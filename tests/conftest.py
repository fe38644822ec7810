"""What every test shares: seeded property tests, and the command line run in this process."""

import json
import pkgutil
from importlib import import_module

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import teladi_sim
from teladi_sim.cli.main import main

_COMMON = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("quick", derandomize=True, max_examples=50, **_COMMON)
# For a hunt with fresh examples: pytest --hypothesis-profile=thorough
settings.register_profile("thorough", derandomize=False, max_examples=2000, **_COMMON)
settings.load_profile("quick")


def pytest_collection_finish(session):
    """Hypothesis also draws on the literals in whichever of our modules are imported so far.

    With all of them imported, its examples do not depend on which tests a worker ran before.
    """
    if any(test.get_closest_marker("hypothesis") for test in session.items):
        for module in pkgutil.walk_packages(teladi_sim.__path__, "teladi_sim."):
            import_module(module.name)


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """`cli("roll 2d6")` or `cli("roll", "2d6 + 1")` runs `teladi-sim` in the empty `tmp_path`.

    It returns click's result, with `exit_code`, `stdout` and `stderr`. A crash is raised.
    """
    monkeypatch.chdir(tmp_path)

    def run(*words):
        arguments = words[0] if len(words) == 1 else [str(word) for word in words]
        return CliRunner().invoke(main, arguments, prog_name="teladi-sim", catch_exceptions=False)

    return run


@pytest.fixture
def records(cli):
    """Like `cli`, for a command that must succeed: its JSON output, parsed."""

    def run(*words):
        json_format = (
            [f"{words[0]} --format json"] if len(words) == 1 else [*words, "--format=json"]
        )
        result = cli(*json_format)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture
def refused(cli, tmp_path):
    """Like `cli`, for bad input: checks exit 2 and that nothing is written. Returns the message."""

    def run(*words):
        before = set(tmp_path.rglob("*"))
        result = cli(*words)
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.count("Error:") == 1
        assert set(tmp_path.rglob("*")) == before
        return result.stderr

    return run
