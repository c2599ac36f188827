"""Runs the command that the environment variable MERE_COMMAND names, in an empty folder."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest


class Command:
    """Calling it gives the standard output of a run that must succeed."""

    def __init__(self, path):
        self.path = path

    def run(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            [self.path, *map(str, words)], encoding="utf-8", timeout=120, check=False, **options
        )

    def __call__(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def csv(self, *words, **options):
        """Gives the header's line, and the rows as numbers with None for an empty cell.

        A first column of days is left out.
        """
        header, *lines = self(*words, **options).splitlines()
        if lines and re.match(r"\d{4}-\d\d-\d\d,", lines[0]):
            header, *lines = (line.partition(",")[2] for line in [header, *lines])
        return header, [[float(c) if c.strip('"') else None for c in x.split(",")] for x in lines]

    def refusal(self, *words, status=1, **options):
        """Gives the message of a run that must fail and print no result."""
        done = self.run(*words, **options)
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        assert "Sanitizer" not in done.stderr
        assert "runtime error" not in done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def mere():
    return Command(str(Path(os.environ["MERE_COMMAND"]).resolve()))


@pytest.fixture(autouse=True)
def _in_empty_folder(mere, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
