"""Ways to run the command line, and settings that every test shares."""

import json
import os
import subprocess
import sys
import warnings
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from guinote.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


@dataclass
class Done:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refusal(self):
        """The message, having checked that the command ended as it must on bad input."""
        assert (self.status, self.out) == (2, ""), self.err
        assert "Traceback" not in self.err
        return self.err


@pytest.fixture(autouse=True)
def probed_here(request, monkeypatch):
    """Spares each Python policy the start of another process, except in the tests of that."""
    if "repeat" not in request.node.name:
        monkeypatch.setattr("guinote.engine.players.repeatability._played_elsewhere", lambda *_: None)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `guinote` in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["guinote", *map(str, arguments)])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as end:
            main()
        return Done(end.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def shell():
    """Run `guinote` in a process of its own. `env` adds to the environment; other options go to `subprocess.run`."""

    def run(*arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | options
        command = [sys.executable, "-m", "guinote", *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | (env or {}), encoding="utf-8", timeout=300, **options)
        return Done(done.returncode, done.stdout, done.stderr)

    return run
