"""Fixtures for every test."""

import json
import os
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.xresources.given import forget_resources

if "MMON_TEST_ON_X" not in os.environ:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_make_parametrize_id(val, argname):
    """A file's content makes a poor name, and gzip's holds the time, so parallel workers would disagree on it."""
    return argname if isinstance(val, bytes) or (isinstance(val, str) and "\n" in val) else None


@pytest.fixture(scope="session")
def data():
    """The samples that are part of the project."""
    return ROOT / "tests" / "data"


@pytest.fixture(scope="session")
def shared():
    """The samples that may not be copied into the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs samples that may not be copied into the project, and ../shared is absent")
    return folder


@pytest.fixture(autouse=True)
def _own_settings(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("settings")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(folder / name))
    if "MMON_TEST_ON_X" not in os.environ:
        forget_resources(monkeypatch, folder)


@pytest.fixture(autouse=True)
def _no_worker_left():
    yield
    assert [thread for thread in threading.enumerate() if thread.name == "mmon worker"] == []


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def mmon(capsys):
    """Runs a command line in this process: `mmon("check", "demo", "--json").json`."""
    from mmon.cli.main import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
