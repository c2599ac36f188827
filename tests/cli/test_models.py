"""fit, predict, forecast, score, info and data, checked against NumPy and closed forms."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

ROWS = 500
SMALL = {"layers": [{"type": "esn", "neurons": 40}, {"type": "ridge", "penalty": 1e-8}]}


def wave(rows):
    return 100 + 7 * np.sin(0.3 * rows) + 2 * np.sin(0.11 * rows)


def save(path, **columns):
    cells = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    Path(path).write_text("\n".join(",".join(map(str, row)) for row in [columns, *cells]) + "\n")
    return path


def nrmse(estimates, truth):
    return np.sqrt(np.mean((estimates - truth) ** 2)) / np.std(truth)


def outputs(mere, *words, **options):
    return np.array(mere.csv(*words, **options)[1])


@pytest.fixture
def level():
    """Saves data.csv and small.json, and gives the column that the tests predict."""
    rows = np.arange(ROWS)
    noise = np.random.default_rng(0).normal(size=ROWS)
    days = np.datetime_as_string(np.datetime64("2020-01-01") + rows)
    save("data.csv", Day=days, Level=wave(rows), Noise=noise, Site=["north"] * ROWS)
    Path("small.json").write_text(json.dumps(SMALL))
    return wave(rows)


def fit(mere, *words, data="data.csv"):
    return mere.json("fit", data, "--model", "small.json", "-o", "model", *words)


@pytest.mark.parametrize("horizon", [1, 5])
def test_the_scores_are_those_of_the_saved_model(mere, level, horizon):
    report = fit(mere, "--target", "level", "--horizon", horizon)
    header, rows = mere.csv("predict", "model", "data.csv")
    assert (header, len(rows), report["neurons"]) == ("Level", ROWS, 40)
    truth, earlier = level[400:], slice(400 - horizon, -horizon)
    assert report["test"]["nrmse"] == pytest.approx(nrmse(np.ravel(rows)[earlier], truth), rel=1e-4)
    assert report["test"]["nrmse"] < 0.05
    assert report["baselines"]["persistence"]["nrmse"] == pytest.approx(
        nrmse(level[earlier], truth)
    )
    assert report["baselines"]["linear"]["nrmse"] < 0.05
    assert ("closed_loop" in report) == (horizon == 1)
    assert mere.json("score", "model", "data.csv")["test"] == pytest.approx(report["test"])


def test_fit_says_what_it_used_and_chose(mere, level):
    text = " ".join(mere("fit", "data.csv", "--neurons", 30).split())
    for part in ("Targets Level, Noise", "Time axis Day", "Not used Site", "rows 401 to 500"):
        assert part in text
    for label in ("Chosen", "persistence", "linear", "closed loop"):
        assert label in text


@pytest.mark.parametrize(("horizon", "steps"), [(1, 20), (5, 5), (5, 2)])
def test_a_forecast_starts_after_the_last_row(mere, level, horizon, steps):
    fit(mere, "--target", 2, "--horizon", horizon)
    forecast = outputs(mere, "forecast", "model", "data.csv", "--steps", steps)
    assert forecast[:, 0] == pytest.approx(wave(ROWS + np.arange(steps)), abs=0.3)


def test_a_forecast_past_the_horizon_is_refused(mere, level):
    fit(mere, "--target", "Level", "--horizon", 5)
    assert "horizon" in mere.refusal("forecast", "model", "data.csv", "--steps", 6)


def test_regression(mere, level):
    a, b = np.random.default_rng(1).uniform(size=(2, ROWS))
    path = save("mix.csv", a=a, y=2 * a - b, b=b)
    report = fit(mere, "--horizon", 0, "--inputs", "a,b", data=path)
    assert report["data"]["targets"] == ["y"]
    assert report["test"]["nrmse"] < 0.05
    words = ("fit", path, "--horizon", 0, "--inputs", "a,y", "--target", "y")
    assert "both an input and a target" in mere.refusal(*words, status=2)


def test_predict_finds_columns_by_name(mere, level):
    a, b = np.random.default_rng(2).uniform(size=(2, ROWS))
    fit(mere, "--inputs", "a,b", "--target", "y", data=save("fit.csv", a=a, b=b, y=level))
    expected = mere("predict", "model", "fit.csv")
    assert mere("predict", "model", save("new.csv", B=b, extra=level, A=a)) == expected
    assert mere("predict", "model", "-", input=Path("new.csv").read_text()) == expected
    assert mere("predict", "model", save("pq.csv", p=b, q=a), "--inputs", "q,p") == expected
    np.save("bare.npy", np.column_stack([a, b]))
    assert mere("predict", "model", "bare.npy") == expected
    assert 'no column "a" among p, q' in mere.refusal("predict", "model", "pq.csv")
    assert 'no column "y"' in mere.refusal("score", "model", "new.csv")
    assert "has 2 inputs" in mere.refusal("predict", "model", "pq.csv", "--inputs", "p")


def test_which_rows_are_scored(mere, level):
    other = save("other.csv", Level=wave(np.arange(1000, 1300)))
    report = fit(mere, "--target", "Level", "--test", other)
    assert (report["test"]["split"], report["test"]["last_row"]) == ("other", 300)
    assert mere.json("score", "model", other)["test"] == pytest.approx(report["test"])
    assert fit(mere, "--target", "Level", "--test", "10%")["test"]["first_row"] == 451
    assert fit(mere, "--target", "Level", "--test", 0)["test"]["split"] == "fitted"


def test_missing_values_are_counted_and_the_marker_is_remembered(mere, level):
    marked, filled = level.copy(), level.copy()
    marked[[200, 450]] = -200
    filled[[200, 450]] = level[[199, 449]]
    report = fit(mere, "--missing", -200, data=save("gaps.csv", x=marked))
    assert (report["data"]["missing_inputs"], report["test"]["rows"]) == (2, 99)
    done = mere.run("predict", "model", "gaps.csv")
    assert done.stdout == mere("predict", "model", save("filled.csv", x=filled))
    assert "2 missing inputs" in done.stderr


def test_the_seed_fixes_the_model(mere, level):
    files = []
    for seed in (1, 1, 2):
        fit(mere, "--target", "Level", "--seed", seed)
        files.append(Path("model").read_bytes())
    assert files[0] == files[1] != files[2]


def test_the_description_rebuilds_a_chosen_model(mere, level):
    noisy = np.tanh(level - 100) + np.random.default_rng(3).normal(size=ROWS) / 100
    first = mere.json("fit", save("data.csv", x=noisy), "--neurons", 30, "-o", "model")
    about = mere.json("info", "model")
    assert (about["task"]["targets"], about["neurons"]) == (["x"], first["neurons"])
    assert "ridge" in mere("info", "model")
    Path("small.json").write_text(mere("info", "model", "--description"))
    assert json.loads(Path("small.json").read_text()) == about["description"]
    assert fit(mere)["test"]["nrmse"] == pytest.approx(first["test"]["nrmse"], rel=1e-3)


def test_bad_models_and_descriptions_are_named(mere, level):
    Path("bad.json").write_text('{"layers": [{"type": "esn", "neuron": 5}]}')
    message = mere.refusal("fit", "data.csv", "--model", "bad.json", "-o", "model")
    assert "bad.json" in message
    assert "neurons" in message
    assert not Path("model").exists()
    assert "data.csv" in mere.refusal("predict", "data.csv", "data.csv")


def texts_of(path):
    tree = ElementTree.parse(path)
    assert not any("nan" in line.get("d") for line in tree.iterfind(".//{*}path"))
    return {text.text for text in tree.iterfind(".//{*}text")}


def test_plots_keep_names_as_text(mere, level):
    name = "=<b>&'*/"
    path = save("odd.csv", **{name: np.where(np.arange(ROWS) == 450, np.nan, level)})
    fit(mere, "--plot", "fit.svg", data=path)
    assert {name, "truth", "prediction"} <= texts_of("fit.svg")
    mere("score", "model", path, "--plot", "score.svg")
    assert Path("score.svg").read_text() == Path("fit.svg").read_text()
    assert mere.csv("predict", "model", path, "--plot", "predict.svg")[0] == "'" + name
    assert {name, "truth", "prediction"} <= texts_of("predict.svg")
    mere("forecast", "model", path, "--steps", 9, "--plot", "forecast.svg")
    assert {name, "data", "forecast"} <= texts_of("forecast.svg")
    mere("table", path, "--plot", "table.svg")
    assert name in texts_of("table.svg")


def test_a_plot_stays_small(mere):
    mere("data", "mackey-glass", "--steps", 100_000, "--plot", "long.svg")
    assert "Close-up" not in texts_of("long.svg")
    assert Path("long.svg").stat().st_size < 100_000


def test_data(mere):
    header, rows = mere.csv("data", "lorenz", "--steps", "1e2")
    assert (header, len(rows)) == ("x,y,z", 100)
    seeded = [mere("data", "narma10", "--steps", 50, "--seed", seed) for seed in (1, 1, 2)]
    assert seeded[0] == seeded[1] != seeded[2]
    rows = mere.csv("data", "logistic", "--steps", 3, "--set", "r=2,start=0.25")[1]
    assert rows == [[0.25], [0.375], [0.46875]]


@pytest.mark.parametrize(("bias", "rate", "word"), [(-50, 0, "never"), (50, 1, "always")])
def test_the_firing_rate_is_reported(mere, level, bias, rate, word):
    assert "firing_rate" not in fit(mere)
    layers = [{"type": "spiking", "neurons": 20, "bias": bias}, {"type": "ridge"}]
    Path("small.json").write_text(json.dumps({"layers": layers}))
    assert fit(mere)["firing_rate"] == rate
    assert f"the neurons {word} fire" in mere("score", "model", "data.csv")


def test_a_description_without_a_readout_is_told_so(mere, level):
    Path("bare.json").write_text(json.dumps({"layers": SMALL["layers"][:1]}))
    assert "no readout" in mere.refusal("fit", "data.csv", "--model", "bare.json")
