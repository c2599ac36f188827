"""Known inputs, ensembles, fields, exponents and the user's differential equation."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp

import mere


def test_a_closed_loop_takes_known_inputs():
    inputs = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=["x", "a", "b"])
    targets = 0.5 * inputs["x"] + inputs["a"] - 2 * inputs["b"]
    model = mere.Model(mere.Ridge(0), standardise=True).fit(inputs, targets.to_numpy())
    known = np.arange(8.0).reshape(4, 2)
    wanted = [targets.iloc[-1]]
    for a, b in known:
        wanted.append(0.5 * wanted[-1] + a - 2 * b)
    swapped = pd.DataFrame({"b": known[:, 1], "a": known[:, 0]})
    for given in (known, swapped):
        assert_allclose(model.copy().forecast(4, known=given)[:, 0], wanted[1:])
    assert_allclose(model.copy().forecast(80, known=[3, 1])[-1], 2)

    for given, words in [(None, "known"), (known[:3], "3 x 2"), ([0, np.inf], "infinite")]:
        with pytest.raises(ValueError, match=words):
            model.forecast(4, known=given)
    assert_allclose(model.forecast(4, known=known)[:, 0], wanted[1:])


def test_the_scaling_can_be_read_back():
    inputs = np.random.default_rng(0).normal([5, -3], [1, 10], size=(50, 2))
    assert mere.Model(mere.Ridge()).fit(inputs, inputs).scaling == (None,) * 4
    scaling = mere.Model(mere.Ridge(), standardise=True).fit(inputs, 2 * inputs[:, :1]).scaling
    assert_allclose(scaling[:2], [inputs.mean(0), inputs.std(0)])
    assert_allclose(scaling[2:], 2 * np.array(scaling[:2])[:, :1])


def test_an_ensemble_gives_the_mean_and_spread_of_its_parts():
    x = mere.datasets.mackey_glass(301)
    layer = mere.Ensemble(mere.ESN(20), mere.Ridge(1e-6), members=4)
    model = pickle.loads(pickle.dumps(mere.Model(layer).fit(x[:-1], x[1:], warmup=20)))
    assert "ESN(20)" in repr(model)
    alone = [part.forecast(9) for part in model.parts]
    assert_allclose(model.forecast_spread(9), np.std(alone, axis=0, ddof=1))
    driven = [part.run(x[:9]) for part in model.parts]
    assert_allclose(model.run_spread(x[:9]), np.std(driven, axis=0, ddof=1))
    assert_allclose(model.run(x[:9]), np.mean(driven, axis=0))
    with pytest.raises(ValueError, match="only an ensemble"):
        model.parts[0].forecast_spread(3)


def test_a_field_of_coupled_maps_has_their_exponents():
    def couple(values):
        return 0.8 * values + 0.1 * (np.roll(values, 1, 0) + np.roll(values, -1, 0))

    x = [np.linspace(0.2, 0.7, 6)]
    for _ in range(200):
        x.append(couple(3.9 * x[-1] * (1 - x[-1])))
    x = np.array(x)
    field = mere.Field(mere.Polynomial(2), mere.Ridge(1e-20), overlap=1)
    model = mere.Model(field).fit(x[:-1], x[1:])
    report = mere.lyapunov(model, x, steps=40)
    orbit = np.vstack([model.reset().run(x)[-1:], model.forecast(43)])
    volumes = [np.linalg.slogdet(couple(np.diag(3.9 * (1 - 2 * row))))[1] for row in orbit[4:]]
    assert (len(report.exponents), report.steps, report.driven) == (6, 40, False)
    assert report.exponents.sum() == pytest.approx(np.mean(volumes), abs=1e-3)


def test_an_ode_is_a_reservoir():
    def slope(x, u):
        return [x[1], u[0] - np.sin(x[0]) - 0.5 * x[1]]

    inputs = np.cos(np.arange(30.0))[:, None]
    wanted = [np.zeros(2)]
    for u in inputs:
        solved = solve_ivp(lambda t, x, u=u: slope(x, u), (0, 0.4), wanted[-1], rtol=1e-9)
        wanted.append(solved.y[:, -1])
    layer = mere.ODE(slope, 2, dt=0.4).replace(substeps=4)
    assert_allclose(mere.Model(layer).run(inputs), wanted[1:], atol=1e-4)
    # volumes shrink at the rate of the friction
    report = mere.lyapunov(mere.Model(layer), inputs, dt=0.4)
    assert report.exponents.sum() == pytest.approx(-0.5, abs=1e-4)
    with pytest.raises(ValueError, match="variables is 3"):
        mere.Model(mere.ODE(slope, 3)).run(inputs)


def test_multiscale_lorenz96_is_lorenz96_held_back_by_fast_rings():
    alone = mere.datasets.multiscale_lorenz96(20, h=0, start=np.arange(8))
    plain = mere.datasets.lorenz96(20, dt=0.005, variables=8, forcing=20, start=np.arange(8))
    assert_allclose(alone, plain, atol=1e-8)
    # two scales, whose fast ring takes a third of the spread from the slow one
    x = mere.datasets.multiscale_lorenz96(400, dt=0.05, fast=32, fastest=0, discard=40)
    assert (x.mean(), x.std()) == pytest.approx((3.78, 5.07), abs=0.2)
    assert_array_equal(*(mere.datasets.multiscale_lorenz96(3, seed=1) for _ in range(2)))
