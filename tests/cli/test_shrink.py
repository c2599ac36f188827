import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest


def fit(mere, *layers, rows=700):
    Path("henon.csv").write_text(mere("data", "henon", "--steps", rows))
    Path("net.json").write_text(json.dumps({"layers": [*layers, {"type": "ridge"}]}))
    return mere.json("fit", "henon.csv", "--model", "net.json", "-o", "large.mere")


@pytest.fixture
def large(mere):
    cell = {"type": "esn", "neurons": 24, "input_weights": {"type": "uniform", "scale": 1}}
    return fit(mere, cell)


def test_the_report_is_of_the_saved_model(mere, large):
    report = mere.json("shrink", "large.mere", "henon.csv", "--neurons", 6, "-o", "small.mere")
    saved = mere.json("score", "small.mere", "henon.csv")
    for key in ("neurons", "multiply_adds", "bytes"):
        assert (report[key], report["original"][key]) == (saved[key], large[key])
    assert report["test"] == pytest.approx(saved["test"])
    assert report["original"]["test"] == pytest.approx(large["test"])
    assert report["test"]["nrmse"] < large["test"]["nrmse"] < report["fresh"]["test"]["nrmse"]
    assert (report["neurons"], report["outcome"], report["worse"]) == (6, "shrunk", False)
    assert "shrunk from 24" in mere("info", "small.mere")
    assert len(mere.csv("forecast", "small.mere", "henon.csv", "--steps", 5)[1]) == 5


def test_a_search_plots_the_sizes_that_it_tried(mere, large):
    report = mere.json("shrink", "large.mere", "henon.csv", "--plot", "sizes.svg")
    assert report["validation"]["nrmse"] <= 1.05 * report["original"]["validation"]["nrmse"]
    assert report["neurons"] in [size["neurons"] for size in report["sizes"]]
    assert "Error against size" in "".join(ElementTree.parse("sizes.svg").getroot().itertext())


@pytest.mark.parametrize("row", [1050, 1100, 1150])
def test_a_glitch_in_the_validation_rows_does_not_mislead_a_search(mere, row):
    cell = {"type": "esn", "neurons": 48, "input_weights": {"type": "uniform", "scale": 1}}
    Path("net.json").write_text(json.dumps({"layers": [cell, {"type": "ridge"}]}))
    values = np.array(mere.csv("data", "henon", "--steps", 1500)[1], dtype=float)
    values[row - 1, 0] += 3
    np.savetxt("glitch.csv", values, delimiter=",", header="x,y", comments="")
    large = mere.json("fit", "glitch.csv", "--model", "net.json", "-o", "large.mere")
    report = mere.json("shrink", "large.mere", "glitch.csv")
    assert report["test"]["nrmse"] < 1.25 * large["test"]["nrmse"]


def test_a_worse_result_fails_unless_it_is_forced(mere, large):
    words = ("shrink", "large.mere", "henon.csv", "--neurons", 1, "-o", "s.mere", "--plot", "s.svg")
    assert "but it is worse" in mere.refusal(*words)
    assert not list(Path().glob("s.*"))
    assert not mere.json(*words, "--tolerance", 1e9)["worse"]
    done = mere.run(*words, "--force", "--json")
    assert done.returncode == 0
    assert Path("s.mere").exists()
    assert json.loads(done.stdout)["worse"]
    assert "worse" in done.stderr


def test_other_data_is_not_called_held_out(mere, large):
    Path("other.csv").write_text(mere("data", "henon", "--steps", 400))
    assert "expect worse on new data" in mere("shrink", "large.mere", "other.csv", "--neurons", 6)


def test_a_model_without_neurons_is_copied(mere):
    fit(mere, {"type": "delay"})
    said = mere("shrink", "large.mere", "henon.csv", "-o", "same.mere", "--plot", "sizes.svg")
    assert "no neurons to remove" in said
    assert Path("same.mere").read_bytes() == Path("large.mere").read_bytes()


def test_refusals_leave_no_file(mere, large):
    words = ("shrink", "large.mere", "henon.csv", "-o", "small.mere")
    assert "has 24 neurons" in mere.refusal(*words, "--neurons", 24)
    assert "--tolerance" in mere.refusal(*words, "--tolerance", -1, status=2)
    assert "--neurons" in mere.refusal(*words, "--neurons", 0, status=2)
    assert not Path("small.mere").exists()


def test_a_spiking_model_shows_its_firing_rate(mere):
    mere("data", "mackey-glass", "--steps", 500, "-o", "wave.csv")
    Path("spiking.json").write_text('{"layers": [{"type": "spiking", "neurons": 24}, "ridge"]}')
    rate = mere.json("fit", "wave.csv", "--model", "spiking.json", "-o", "big.mere")["firing_rate"]
    shrunk = mere.json(
        "shrink", "big.mere", "wave.csv", "--neurons", 12, "--force", "-o", "small.mere"
    )
    assert shrunk["original"]["firing_rate"] == rate
    assert shrunk["firing_rate"] == mere.json("score", "small.mere", "wave.csv")["firing_rate"]
    export = ("export", "big.mere", "--check", "wave.csv", "-o", "big.c")
    assert mere.json(*export)["firing_rate"] == rate
    assert "Firing rate" in mere(*export)


def test_an_ensemble_forecaster_sheds_the_neurons_that_it_does_not_need(mere):
    random = np.random.default_rng(0)
    week = np.resize([100, 104, 108, 112, 140, 180, 60], 2107)
    np.savetxt("d.csv", week[:2100] + 2 * random.normal(size=2100))
    fitted = mere.json("fit", "d.csv", "-o", "m.mere")
    assert "ensemble" in mere.refusal("finetune", "m.mere", "d.csv")
    assert "ensemble" in mere.refusal("coarse-grain", "m.mere")
    report = mere.json("shrink", "m.mere", "d.csv", "-o", "s.mere")
    assert report["neurons"] < fitted["neurons"]
    assert report["test"] == pytest.approx(mere.json("score", "s.mere", "d.csv")["test"])
    _, rows = mere.csv("forecast", "s.mere", "d.csv", "--steps", 7)
    assert np.ravel(rows) == pytest.approx(week[2100:], abs=3)
    assert mere.json("shrink", "m.mere", "d.csv", "--neurons", 3)["neurons"] == 3
