"""The examples and the demo do what they say."""

import re
import statistics
import subprocess
from pathlib import Path

import pytest


def test_the_lorenz_forecast_stays_valid(build):
    lines = [
        subprocess.run(
            [build / "example_lorenz", str(seed)], capture_output=True, text=True, check=True
        ).stdout
        for seed in range(10)
    ]
    assert statistics.median(float(line.split()[2]) for line in lines) >= 8


def test_the_demo_s_plain_c_scores_as_the_shrunk_model_does(build):
    demo = Path(__file__).parents[2] / "scripts" / "demo"
    report = subprocess.run([demo, build], capture_output=True, text=True, check=True).stdout
    shrunk = float(re.search(r"^shrunk .* (\S+)$", report, flags=re.MULTILINE)[1])
    compiled = float(re.search(r"without mere: test NRMSE (\S+),", report)[1])
    assert compiled == pytest.approx(shrunk, rel=0.05)
