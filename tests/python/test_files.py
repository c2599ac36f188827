"""Files that pass between Python, the command, C and the safetensors package."""

import ctypes
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose, assert_array_equal

import mere


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture
def frame(waves):
    frame = pd.DataFrame(100 + 10 * waves, columns=["rain", "wind"])
    frame.to_csv("weather.csv", index=False)
    return frame


def test_a_new_process_goes_on_where_the_saved_model_was(model, python):
    model.save(Path("modèle.mere"))
    printed = python("-c", "import mere; print(mere.load('modèle.mere').forecast(5).tolist())")
    assert_array_equal(json.loads(printed), model.forecast(5))
    model.save("rest.mere", state=False)
    assert not mere.load("rest.mere").state().any()


def test_bad_files_raise_the_usual_errors(model):
    with pytest.raises(FileNotFoundError):
        mere.load("absent.mere")
    with pytest.raises(OSError, match="absent"):
        model.save("absent/model.mere")
    model.save("model.mere")
    Path("cut.mere").write_bytes(Path("model.mere").read_bytes()[:-8])
    with pytest.raises(ValueError, match=r"cut\.mere"):
        mere.load("cut.mere")


def test_safetensors_reads_the_weights(model):
    model.save("model.mere")
    tensors = safetensors.numpy.load_file("model.mere")
    assert_array_equal(tensors["layers[0].input_weights"], model.weights(0, "input_weights"))
    assert_array_equal(tensors["layers[2].weights"], model.weights(-1))


def test_the_command_runs_a_model_from_python(model, waves, command):
    np.save("waves.npy", waves)
    model.save("model.mere")
    predicted = table(command("predict", "model.mere", "waves.npy"))
    assert_allclose(predicted, model.reset().run(waves), atol=1e-9)


def test_python_runs_a_model_from_the_command(frame, command):
    frame.assign(rain=frame.rain.mask(frame.index == 599, -200)).to_csv("weather.csv", index=False)
    options = ["--target", "rain", "--inputs", "wind,rain", "--horizon", 2, "--missing", -200]
    command("fit", "weather.csv", *options, "--neurons", 20, "-o", "model.mere")
    expected = table(command("forecast", "model.mere", "weather.csv", "--steps", 2))
    forecast = mere.Forecaster.load("model.mere").forecast(2, pd.read_csv("weather.csv"))
    assert_allclose(forecast.rain, expected.rain, rtol=1e-9)


def test_python_and_the_command_choose_the_same_model(frame, command):
    report = json.loads(command("fit", "weather.csv", "--neurons", 20, "--seed", 3, "--json"))
    forecaster = mere.Forecaster(20, test=0.2, seed=3).fit(frame)
    assert forecaster.report_.test.nrmse == pytest.approx(report["test"]["nrmse"], rel=1e-3)


def test_a_description_in_json_is_the_same_model(unfitted, frame, command):
    text = unfitted.to_json()
    assert json.loads(text)["layers"][0] == {"type": "esn", "neurons": 30, "leak": 0.7}
    assert_array_equal(mere.Model.from_json(text).features(frame), unfitted.features(frame))
    Path("model.json").write_text(text)
    command("fit", "weather.csv", "--model", "model.json", "--test", 0, "-o", "model.mere")
    forecaster = mere.Forecaster(model=unfitted).fit(frame)
    assert_allclose(mere.load("model.mere").weights(-1), forecaster.model_.weights(-1), atol=1e-6)


def run_exported(report, rows):
    compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-o", "code.so"]
    subprocess.run([*compiler, f"{report.name}.c", "-lm"], check=True)
    code = ctypes.CDLL(Path("code.so").absolute())
    state = ctypes.create_string_buffer(report.state_bytes)
    rows = np.array(rows, dtype="f4" if report.precision == "f32" else "f8", order="C")
    outputs = np.empty_like(rows)
    code[f"{report.name}_reset"](state)
    for row, output in zip(rows, outputs, strict=True):
        code[f"{report.name}_step"](state, row.ctypes, output.ctypes)
    return outputs


def test_exported_c_gives_the_same_outputs(model, waves):
    report = model.export("waves.c")
    assert_allclose(run_exported(report, waves), model.reset().run(waves), atol=1e-9)
    with pytest.raises(ValueError, match="precision"):
        model.export("waves.c", precision="f16")


def test_single_precision_is_checked_on_data(frame):
    described = mere.Model(mere.ESN(20), mere.Ridge(1e-2))
    forecaster = mere.Forecaster(model=described, test=0.2).fit(frame)
    report = forecaster.export("weather.c", frame, precision="f32")
    assert report.original.nrmse == pytest.approx(forecaster.report_.test.nrmse)
    assert_allclose(run_exported(report, frame), forecaster.predict(frame), rtol=1e-4)


@pytest.mark.parametrize("name", ["own.c", "own.h"])
def test_no_file_of_the_users_is_replaced(tmp_path, name):
    model = mere.Model(mere.Identity(), inputs=1)
    own = tmp_path / name
    own.write_text("int mine;")
    with pytest.raises(ValueError, match="did not write it as a model"):
        model.save(own)
    with pytest.raises(ValueError, match=f"{name} would be replaced"):
        model.export(tmp_path / "own.c")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["int mine;"]
