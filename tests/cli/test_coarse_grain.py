"""mere coarse-grain and mere criticality."""

import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest


def fit(mere, *layers):
    Path("d.csv").write_text(mere("data", "mackey-glass", "--steps", 800))
    Path("m.json").write_text(json.dumps({"layers": [*layers, {"type": "ridge"}]}))
    return mere.json("fit", "d.csv", "--model", "m.json", "--horizon", 5, "-o", "m.mere")


def nrmse(report):
    return pytest.approx(report["test"]["nrmse"], rel=1e-6)


def test_each_score_is_that_of_a_saved_model(mere):
    fitted = fit(mere, {"type": "spiking", "neurons": 100})
    report = mere.json("coarse-grain", "m.mere", "d.csv", "--top", 0.05, "-o", "small.mere")
    words = ("coarse-grain", "m.mere", "--threshold", report["threshold"], "-o", "b.mere")
    blind = mere.json(*words, "--readout", "summed")
    assert blind["groups"] == report["groups"]
    assert len(set(report["groups"])) == report["neurons"] == report["fresh"]["neurons"] < 100
    assert report["original"]["test"]["nrmse"] == nrmse(fitted)
    assert report["retrained"]["test"]["nrmse"] == nrmse(mere.json("score", "small.mere", "d.csv"))
    assert report["inherited"]["test"]["nrmse"] == nrmse(mere.json("score", "b.mere", "d.csv"))

    mere(*words, "d.csv", "--readout", "distilled")
    distilled = mere.json("score", "b.mere", "d.csv")["test"]["nrmse"]
    assert distilled < 1.1 * report["retrained"]["test"]["nrmse"]

    text = mere("coarse-grain", "m.mere", "d.csv", "--top", 0.05, "--plot", "p.svg")
    assert all(
        name in text for name in ["original", "inherited", "distilled", "retrained", "fresh"]
    )
    assert "retrained" in ElementTree.parse("p.svg").getroot().itertext()


def test_generated_inputs_serve_where_they_can_be_trusted(mere):
    fitted = fit(mere, {"type": "spiking", "neurons": 100})
    assert "generated" in mere("coarse-grain", "m.mere", "-o", "s.mere")
    assert mere.json("score", "s.mere", "d.csv")["test"]["nrmse"] < 1.5 * fitted["test"]["nrmse"]


def test_a_broken_result_is_not_saved(mere):
    fit(mere, {"type": "esn", "neurons": 60})
    words = ("coarse-grain", "m.mere", "d.csv", "--threshold", 0, "-o", "s.mere")
    assert "times the original's" in mere.refusal(*words)
    assert not Path("s.mere").exists()
    report = mere.json(*words, "--force")
    assert report["test"]["nrmse"] > 2 * report["original"]["test"]["nrmse"]


def test_a_precise_model_needs_data(mere):
    fit(mere, {"type": "esn", "neurons": 60}, {"type": "nlat2"})
    assert "give data" in mere.refusal("coarse-grain", "m.mere", "--top", 0.1, "-o", "s.mere")
    assert not Path("s.mere").exists()
    assert "inherited" not in mere.json("coarse-grain", "m.mere", "d.csv", "--top", 0.1)
    for words in (["--threshold", "-1"], ["--threshold", "nan"], ["--top", "2"]):
        assert words[0] in mere.refusal("coarse-grain", "m.mere", *words, status=2)
    assert "no spiking layer" in mere.refusal("criticality", "m.mere", "d.csv")


def test_neurons_without_weights_are_not_critical(mere):
    fit(mere, {"type": "spiking", "neurons": 50, "weights": 0})
    words = ["criticality", "m.mere", "d.csv", "--tune", "--trials", 100]
    report = mere.json(*words)
    assert (report["regime"], report["perturbation_ratio"]) == ("subcritical", 0)
    assert report["activity_ratio"] == pytest.approx(1, abs=0.01)
    assert not report["tuning"]["found"]
    assert "stays below 1" in mere(*words, "--plot", "p.svg")
    assert "Sizes of avalanches" in ElementTree.parse("p.svg").getroot().itertext()


def test_a_classifier_is_distilled_unless_its_neurons_are_filters(mere):
    waves = (
        [str(s % 2), *(f"{math.sin((0.3 + s % 2) * t + s):.4f}" for t in range(20))]
        for s in range(80)
    )
    Path("d_TRAIN.tsv").write_text("".join("\t".join(row) + "\n" for row in waves))
    mere("fit", "d_TRAIN.tsv", "-o", "filters.mere")
    assert "shrink the model" in mere.refusal("coarse-grain", "filters.mere")
    layers = [
        {"type": "esn", "neurons": 30},
        {"type": "pool", "statistic": "max"},
        {"type": "ridge"},
    ]
    Path("m.json").write_text(json.dumps({"layers": layers}))
    mere("fit", "d_TRAIN.tsv", "--model", "m.json", "-o", "m.mere")
    report = mere.json("coarse-grain", "m.mere", "d_TRAIN.tsv", "--top", 0.05, "-o", "s.mere")
    assert report["distilled"]["neurons"] < 30
    assert mere.json("score", "s.mere", "d_TRAIN.tsv")["test"]["accuracy"] == 1
