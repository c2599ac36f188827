"""The C examples do what they say."""

import statistics
import subprocess


def test_the_lorenz_forecast_stays_valid(build):
    lines = [
        subprocess.run(
            [build / "example_lorenz", str(seed)], capture_output=True, text=True, check=True
        ).stdout
        for seed in range(10)
    ]
    assert statistics.median(float(line.split()[2]) for line in lines) >= 8
