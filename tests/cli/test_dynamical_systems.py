"""mere lyapunov, and fields in the command."""

import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest


def test_the_exponents_are_those_of_the_system(mere):
    Path("d.csv").write_text(mere("data", "henon", "--steps", 300))
    layers = [{"type": "polynomial"}, {"type": "ridge", "penalty": 1e-14}]
    Path("m.json").write_text(json.dumps({"layers": layers}))
    mere("fit", "d.csv", "--model", "m.json", "-o", "m.mere")
    report = mere.json("lyapunov", "m.mere", "d.csv", "--dt", 2)
    assert report["exponents"][0] == pytest.approx(0.419 / 2, abs=0.005)
    assert sum(report["exponents"]) == pytest.approx(math.log(0.3) / 2, abs=1e-5)
    assert "1.26 (Kaplan-Yorke)" in mere("lyapunov", "m.mere", "d.csv")
    assert "raise --count" in mere("lyapunov", "m.mere", "d.csv", "--count", 1, "--steps", 100)
    assert "remembers nothing" in mere.refusal("lyapunov", "m.mere", "d.csv", "--driven")


def test_a_field_is_forecast_and_drawn_against_time(mere):
    rows = [[(3 * (point - row)) % 10 for point in range(10)] for row in range(60)]
    lines = [",".join(map(str, row)) for row in [[f"x{k}" for k in range(10)], *rows]]
    Path("d.csv").write_text("\n".join(lines))
    field = {"type": "field", "overlap": 1, "layers": [{"type": "ridge", "penalty": 1e-9}]}
    Path("m.json").write_text(json.dumps({"layers": [field]}))
    mere("fit", "d.csv", "--model", "m.json", "-o", "m.mere")
    _, ahead = mere.csv("forecast", "m.mere", "d.csv", "--steps", 5, "--plot", "p.svg")
    assert ahead == [pytest.approx(row, abs=1e-5) for row in rows[:5]]
    # 5 rows of data and 5 of forecast, in which no point keeps its value
    cells = ElementTree.parse("p.svg").find("{*}g")
    assert sum(path.get("d").count("M") for path in cells) == 100
    assert "parts" in mere.refusal("shrink", "m.mere", "d.csv", "-o", "small.mere")
