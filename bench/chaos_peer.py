"""Fits and runs OpenReservoirComputing's parallel ESN on a file's field, and replaces the file."""

import sys

import jax
import numpy as np
import orc
from timing import timed

given = dict(np.load(sys.argv[1]))
x = jax.numpy.asarray(given["x"])


def fit() -> orc.forecaster.ESNForecaster:
    model = orc.forecaster.ESNForecaster(
        data_dim=x.shape[1], res_dim=1024, chunks=16, locality=8, quadratic=True, seed=0
    )
    model, _ = orc.forecaster.train_RCForecaster(model, x[: given["rows"] + 1], spinup=100)
    return jax.block_until_ready(model)


fitted = timed(fit)
runs = [
    timed(lambda s=s: np.asarray(fitted.first.forecast_from_IC(600, x[s - 100 : s])))  # type: ignore[misc]
    for s in given["starts"]
]
step = min(run.best for run in runs) / 700
np.savez(sys.argv[1], forecasts=[run.first for run in runs], fit=fitted.best, step=step)
