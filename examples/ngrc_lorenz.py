"""Forecasts the Lorenz system by next-generation reservoir computing (Gauthier 2021).

There is no reservoir: the readout sees the last two rows and their products, 27 features in all,
and 400 rows are enough to fit it. Usage: python ngrc_lorenz.py [PLOT.png]
"""

import sys

import numpy as np
from matplotlib import pyplot

import mere

DT = 0.025
LYAPUNOV_TIME = 1.104
NOISE = 0.003
TRAINING_ROWS = 400
FORECAST_ROWS = 4000
SHOWN_ROWS = 500

series = mere.datasets.lorenz(TRAINING_ROWS + 2 + FORECAST_ROWS, dt=DT, discard=1000)
known, truth = np.split(series, [-FORECAST_ROWS])

# In exact data, each row all but follows from the one before, so the features are nearly dependent
# and the closed loop is unstable. A trace of noise, as any measurement has, prevents that.
known = known + np.random.default_rng(0).normal(0, NOISE, known.shape)

model = mere.Model(mere.Delay(1), mere.Polynomial(2), mere.Ridge(2.5e-6))
model.fit(known[:-1], known[1:], warmup=1)
forecast = model.forecast(FORECAST_ROWS)

steps = mere.metrics.valid_steps(truth, forecast)
print(f"valid for {steps * DT / LYAPUNOV_TIME:.1f} Lyapunov times")
print(f"mean height {forecast[:, 2].mean():.1f}, against the true {truth[:, 2].mean():.1f}")

figure = pyplot.figure(figsize=(12, 5), layout="constrained")
halves = figure.add_gridspec(1, 2, width_ratios=[3, 2])
left, right = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
mere.plot.forecast(
    forecast[:SHOWN_ROWS], truth[:SHOWN_ROWS], ax=left.subplots(3, sharex=True).tolist()
)
mere.plot.attractor(forecast, truth, ax=right.add_subplot(projection="3d"))
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "ngrc_lorenz.png")
