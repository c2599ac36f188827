"""The manual's models, users' own layers and plasticity, from Python."""

import gc
import itertools
import pickle
import re
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere

ROOT = Path(__file__).absolute().parent.parent.parent


def recipes():
    table = (ROOT / "docs" / "models.md").read_text().split("## The models")[1].split("\n## ")[0]
    return re.findall(r"^\| ([^|]+?) \| [^|]+ \| `([^`]+)` \|$", table, re.MULTILINE)


def test_the_manual_lists_recipes():
    assert len(recipes()) > 20


@pytest.mark.parametrize(("name", "recipe"), recipes())
def test_each_recipe_in_the_manual_learns_a_task_that_needs_memory(name, recipe):
    layers = eval(f"[{recipe}]", {**vars(mere), "n": 60, "m": 10, "f": np.square})
    # in every sequence of four bits, recall the bit before
    u = np.array(list(itertools.product([0.0, 1.0], repeat=4)))[:, :, None]
    y = np.concatenate([np.zeros((16, 1, 1)), u[:, :-1]], axis=1)
    model = mere.Model(*layers, mere.Ridge(1e-8)).fit(u, y)
    assert_array_equal(np.round(model.run(u)), y, err_msg=name)


def test_the_hybrid_model_matches_the_reference(vector):
    v = vector("jl_hybrid_esn")
    known = mere.Custom(lambda u: np.tanh(v.K @ u))
    cell = mere.ESN(11, weights=v.W, input_weights=v.Win, bias=v.bias, initial_state=v.x0, leak=0.4)
    inputs = mere.Parallel(known, mere.Identity())
    model = mere.Model(mere.Parallel(known, mere.Chain(inputs, cell, mere.NLAT2())))
    assert_allclose(model.features(v.inputs), v.features, atol=1e-12)


def running_sum(row, total):
    return total + row.sum(), total + row.sum()


def test_a_custom_state_is_kept_copied_and_reset():
    model = mere.Model(mere.Custom(running_sum, outputs=1, state_size=1, initial_state=10))
    assert_array_equal(model.run(np.ones((2, 3))), [[13], [16]])
    assert model.copy().step([1, 0, 0]) == model.step([1, 0, 0]) == 17
    assert model.reset().step([1, 0, 0]) == 11


def test_an_exception_comes_through_and_changes_nothing(waves):
    def picky(row):
        if row[0] > 5:
            raise KeyError("too large")
        return row

    model = mere.Model(mere.Custom(picky), mere.ESN(10), mere.Ridge(1e-6)).fit(waves, waves)
    expected = model.copy().run(waves)
    spoiled = np.vstack([waves, [[9, 9]], waves])
    with pytest.raises(KeyError, match="too large"):
        model.fit(spoiled, spoiled, warmup=700)
    with pytest.raises(KeyError, match="too large"):
        model.run(spoiled)
    with pytest.raises(KeyError, match="too large"):
        model.step([9, 9])
    assert_array_equal(model.run(waves), expected)


@pytest.mark.parametrize(
    ("function", "options", "error", "words"),
    [
        (lambda row: row[:1], {}, ValueError, "gave 1 values, but outputs is 2"),
        (lambda row: None, {"outputs": 1}, TypeError, "None"),
        (lambda row: row * 1j, {}, TypeError, "complex"),
        (lambda row: row * np.inf, {}, FloatingPointError, "step 0"),
        (lambda row, state: row, {"state_size": 1}, TypeError, r"\(output, state\)"),
        (lambda row, state: (row, row), {"state_size": 1}, ValueError, "state_size is 1"),
        (3, {}, TypeError, "needs a function"),
    ],
)
def test_a_wrong_result_is_refused(function, options, error, words):
    with pytest.raises(error, match=words):
        mere.Custom(function, **options)([1.0, 2.0])


def test_the_function_lives_as_long_as_a_model_has_it():
    def double(row):
        return 2 * row

    alive = weakref.ref(double)
    model = mere.Model(mere.Chain(mere.Custom(double)), inputs=1).copy()
    del double
    gc.collect()
    assert model.step(4) == 8
    del model
    gc.collect()
    assert alive() is None


def test_a_custom_layer_is_a_description_but_is_not_saved():
    layer = pickle.loads(pickle.dumps(mere.Custom(np.sum).replace(outputs=1)))
    model = mere.Model(layer, inputs=2)
    assert layer.options == {"function": np.sum, "outputs": 1}
    assert "Custom(function=" in repr(model)
    with pytest.raises(ValueError, match="cannot be saved"):
        model.save("model.mere")


def test_threads_can_run_custom_layers_at_once(waves):
    def run(_):
        return mere.Model(mere.Custom(np.tanh), mere.ESN(20)).run(waves)

    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(run, range(4)):
            assert_array_equal(result, run(0))


def test_plasticity_is_fitted_without_targets(vector):
    v = vector("py_ip_tanh")
    given = {name: v.params[name] for name in ("leak", "mu", "sigma", "learning_rate", "epochs")}
    cell = mere.IntrinsicPlasticity(11, weights=v.W, input_weights=v.Win, bias=v.bias, **given)
    model = mere.Model(cell).fit_plasticity(v.inputs, warmup=5)
    assert_allclose(model.weights(0, "gain"), v.gain, atol=1e-11)
    assert_allclose(model.run(v.test_inputs), v.test_states, atol=1e-11)


def test_the_ngrc_example_forecasts_lorenz_and_keeps_to_its_attractor(python):
    printed = python(str(ROOT / "examples" / "ngrc_lorenz.py"), "plot.png")
    valid, height, true_height = map(float, re.findall(r"\d+\.\d", printed))
    assert valid > 3
    assert abs(height - true_height) < 1
    assert Path("plot.png").stat().st_size > 10_000
