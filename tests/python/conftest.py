"""Data and small models for the tests of the package, which run in an empty folder."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mere

VECTORS = Path(__file__).parent.parent / "vectors" / "rate"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def vector():
    """Reads a file of reference values, with its lists as arrays."""

    def read(name):
        fields = json.loads((VECTORS / f"{name}.json").read_text())
        arrays = {k: np.array(v, dtype=float) for k, v in fields.items() if isinstance(v, list)}
        return SimpleNamespace(**{**fields, **arrays})

    return read


@pytest.fixture
def waves():
    """Two columns of sines, 601 rows."""
    t = np.arange(601)
    return np.column_stack([np.sin(0.2 * t) + 0.3 * np.sin(0.31 * t), np.cos(0.13 * t)])


@pytest.fixture
def unfitted():
    return mere.Model(mere.ESN(30, leak=0.7), mere.Delay(1), mere.Ridge(1e-6), seed=1)


@pytest.fixture
def model(unfitted, waves):
    """Fitted to predict the next row of the waves, and left at their end."""
    return unfitted.copy().fit(waves[:-1], waves[1:], warmup=50)


def _run(words, stream="stdout"):
    package = Path(mere.__file__).absolute().parent.parent
    done = subprocess.run(
        words,
        env={**os.environ, "PYTHONPATH": str(package)},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return getattr(done, stream)


@pytest.fixture
def python():
    """Runs a new interpreter, which must succeed, and gives what it prints."""
    return lambda *words: _run([sys.executable, *words])


@pytest.fixture
def command(request):
    """Runs the command that MERE_COMMAND names, which must succeed, and gives what it prints."""
    path = request.config.invocation_params.dir / os.environ["MERE_COMMAND"]
    return lambda *words, **options: _run([path, *map(str, words)], **options)
