"""mere finetune."""

import json
from pathlib import Path

import pytest


def fit(mere, layer, *words):
    Path("d.csv").write_text(mere("data", "mackey-glass", "--steps", 800))
    Path("m.json").write_text(json.dumps({"layers": [layer, {"type": "ridge"}]}))
    return mere.json("fit", "d.csv", "--model", "m.json", "-o", "m.mere", *words)


def test_the_scores_are_those_of_the_saved_models(mere):
    fitted = fit(mere, {"type": "esn", "neurons": 8}, "--horizon", 5)
    words = ("finetune", "m.mere", "d.csv", "--epochs", 8)
    report = mere.json(*words, "-o", "b.mere")
    scored = mere.json("score", "b.mere", "d.csv")
    assert report["original"]["test"] == pytest.approx(fitted["test"])
    assert report["test"] == pytest.approx(scored["test"])
    assert scored["test"]["nrmse"] < fitted["test"]["nrmse"] / 2
    assert "L-BFGS" in mere(*words, "--optimiser", "lbfgs")
    assert "closed loop" in mere.refusal(*words, "--steps", 5)


def test_spiking_neurons_are_refused(mere):
    fit(mere, {"type": "spiking", "neurons": 20})
    assert "(spiking)" in mere.refusal("finetune", "m.mere", "d.csv", "-o", "b.mere")
    assert not Path("b.mere").exists()
