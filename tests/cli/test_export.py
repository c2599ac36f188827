import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

DRIVER = Path(__file__).parents[1] / "programs" / "run_exported.c"


@pytest.fixture
def series(mere):
    """Fits lorenz.mere to lorenz.csv, and gives the rows."""
    Path("lorenz.csv").write_text(mere("data", "lorenz", "--steps", 1500))
    mere("fit", "lorenz.csv", "--neurons", 200, "-o", "lorenz.mere")
    return np.array(mere.csv("table", "lorenz.csv")[1])


def run_exported(inputs):
    inputs.tofile("inputs.bin")
    subprocess.run(["gcc", "-O2", "-I.", DRIVER, "model.c", "-lm"], check=True)
    subprocess.run(["./a.out"], check=True)
    return np.fromfile("outputs.bin").reshape(len(inputs), -1)


def test_the_code_predicts_as_the_command_does(mere, series):
    assert "model_step" in mere("export", "lorenz.mere", "-o", "model.c")
    assert 'input[2]  "z"' in Path("model.h").read_text()
    wanted = mere.csv("predict", "lorenz.mere", "lorenz.csv")[1]
    np.testing.assert_allclose(run_exported(series), wanted, atol=1e-9)


def test_the_check_reports_the_error_of_the_compiled_code(mere, series):
    words = ("--precision", "f32", "--check", "lorenz.csv", "--force", "-o", "model.c")
    report = mere.json("export", "lorenz.mere", *words)
    truth = series[1200:]
    errors = (run_exported(series)[1199:-1] - truth) / truth.std(axis=0)
    assert report["test"]["nrmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=0.05)
    scored = mere.json("score", "lorenz.mere", "lorenz.csv")["test"]
    assert report["original"]["nrmse"] == pytest.approx(scored["nrmse"])
    assert report["worse"] == (report["test"]["nrmse"] > 1.05 * report["original"]["nrmse"])


@pytest.mark.parametrize("precision", ["f64", "f32"])
@pytest.mark.parametrize("known_to_fit", [True, False])
def test_the_code_knows_the_mark_of_missing_values(mere, precision, known_to_fit):
    clean = np.sin(np.arange(600) / 5) + np.random.default_rng(0).normal(0, 0.05, 600)
    marked = np.where(np.arange(600) % 37 == 5, -99.9, clean)
    np.savetxt("clean.csv", clean)
    np.savetxt("marked.csv", marked)
    Path("net.json").write_text('{"layers": [{"type": "esn", "neurons": 20}, "ridge"]}')
    mark = ("--missing", "-99.9")
    fitted = ("marked.csv", *mark) if known_to_fit else ("clean.csv",)
    mere("fit", *fitted, "--model", "net.json", "-o", "m.mere")
    words = ("--precision", precision, "--check", "marked.csv", *(() if known_to_fit else mark))
    report = mere.json("export", "m.mere", *words, "-o", "model.c")
    known = marked[480:] != -99.9
    errors = (run_exported(marked)[479:-1, 0] - marked[480:])[known]
    assert report["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-3)


def test_data_that_a_float_cannot_hold_is_never_exported_silently(mere):
    np.savetxt("far.csv", 1e6 + np.sin(np.arange(600) / 5))
    mere("fit", "far.csv", "--neurons", 20, "-o", "far.mere")
    export = ["export", "far.mere", "--precision", "f32", "-o", "far.c"]
    assert "--check DATA" in mere.refusal(*export)
    assert not Path("far.c").exists()
    assert "--force" in mere.refusal(*export, "--check", "far.csv")
    assert not list(Path().glob("far.[ch]"))
    done = mere.run(*export, "--check", "far.csv", "--force")
    assert done.returncode == 0
    assert "less accurate" in done.stderr


def test_a_model_file_is_safetensors_and_the_same_in_every_process(mere, series):
    mere("fit", "lorenz.csv", "--neurons", 200, "-o", "again.mere")
    assert Path("again.mere").read_bytes() == Path("lorenz.mere").read_bytes()
    with safe_open("lorenz.mere", "numpy") as file:
        assert file.metadata()["format"] == "mere"
        means, deviations = file.get_tensor("input_scaling")
    np.testing.assert_allclose(means, series[:1199].mean(axis=0))
    np.testing.assert_allclose(deviations, series[:1199].std(axis=0))
