"""Untidy series, forecast with no options by the command and by Python, which must agree."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mere

WEEK = np.array([100.0, 104, 108, 112, 140, 180, 60])
STEPS = 14


def weekly(rows=400, seed=0):
    days = pd.date_range("2023-01-02", periods=rows)
    noise = np.random.default_rng(seed).normal(0, 2, rows)
    return pd.DataFrame({"date": days, "y": WEEK[days.day_of_week] + noise})


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def weekly_error(forecast, level=0):
    return rmse(forecast.y - WEEK[forecast.date.dt.day_of_week] - level)


@pytest.fixture
def forecast(command):
    """Gives the forecast as a flat frame, and the notes."""

    def run(frame, steps=STEPS):
        frame.to_csv("data.csv", index=False)
        notes = command("forecast", "data.csv", "--steps", steps, "-o", "out.csv", stream="stderr")
        printed = pd.read_csv("out.csv", parse_dates=["date"] * ("date" in frame))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            given = mere.Forecaster(steps=steps).fit(frame).forecast()
        given = given.reset_index(drop=given.index.name is None)
        pd.testing.assert_frame_equal(given, printed, check_dtype=False, rtol=1e-9)
        lines = [line.split("data.csv: ")[1] for line in notes.splitlines()]
        assert lines == [str(warning.message) for warning in caught]
        return printed, "\n".join(lines)

    return run


def test_a_clean_series_brings_no_notes(forecast):
    result, notes = forecast(weekly())
    assert list(result.date) == list(pd.date_range("2024-02-06", periods=STEPS))
    assert (weekly_error(result) < 1.5, notes) == (True, "")


@pytest.mark.parametrize(("shift", "days"), [(120, 30), (500, 30), (-50, 12), (2000, 90)])
def test_a_new_level(forecast, shift, days):
    frame = weekly()
    frame.loc[400 - days :, "y"] += shift
    assert weekly_error(forecast(frame)[0], shift) < 3
    earlier = mere.Forecaster(steps=STEPS).fit(weekly(300))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mere.DataNote)
        assert weekly_error(earlier.forecast(data=frame).reset_index(), shift) < 3


@pytest.mark.parametrize(
    ("rows", "value"),
    [([399], 1000), ([397], 0), ([200], 50000), ([17, 90, 91, 92, 260, 395], -9999), ([0], 999)],
)
def test_glitches_are_set_aside_and_named(forecast, rows, value):
    frame = weekly()
    frame.loc[rows, "y"] = value
    result, notes = forecast(frame)
    assert weekly_error(result) < 3
    assert f" {value} at {frame.date[rows[0]]:%Y-%m-%d}" in notes or rows == [0]


def test_one_bad_cell_does_not_spoil_a_chaotic_series():
    series = mere.datasets.mackey_glass(1510)[:, 0]
    spoiled = np.where(np.arange(1500) == 700, 9, series[:1500])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mere.DataNote)
        clean, given = (mere.Forecaster().fit(one).forecast(10) for one in (series[:1500], spoiled))
    assert rmse(given - series[1500:]) < 5 * rmse(clean - series[1500:])


def emptied(frame):
    frame.loc[393:, "y"] = np.nan
    return frame


UNTIDY = {
    "absent days": lambda f: f.drop(np.random.default_rng(1).choice(399, 20, replace=False)),
    "an absent month": lambda f: f.drop(range(350, 381)),
    "an empty last week": emptied,
    "a repeated row": lambda f: pd.concat([f, f[397:398]]).sort_index(),
    "newest first": lambda f: f[::-1],
    "shuffled": lambda f: f.sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("fault", UNTIDY)
def test_untidy_rows(forecast, fault):
    result, _ = forecast(UNTIDY[fault](weekly()))
    assert list(result.date) == list(pd.date_range("2024-02-06", periods=STEPS))
    assert weekly_error(result) < 3


def test_a_six_day_week(forecast):
    frame = weekly()
    result, _ = forecast(frame[frame.date.dt.day_of_week < 6])
    assert (result.date.dt.day_of_week < 6).all()
    assert weekly_error(result) < 3


@pytest.mark.parametrize("order", ["store", "date"])
def test_two_stores(forecast, order):
    small, large = weekly(200).assign(store=1), weekly(150, 1).assign(store=2)
    frame = pd.concat([small, large.assign(y=10 * large.y)], ignore_index=True)
    result, _ = forecast(frame.sort_values(order, kind="stable"))
    assert list(result.columns) == ["store", "date", "y"]
    for (store, rows), given in zip(result.groupby("store"), (small, large), strict=True):
        assert rows.date.iloc[0] == given.date.iloc[-1] + pd.Timedelta(days=1)
        assert weekly_error(rows.assign(y=rows.y / (1 if store == 1 else 10))) < 3


@pytest.mark.parametrize("labels", [(0, 1), ("no", "yes"), ("none", "flyer")])
def test_promotions_that_are_known_ahead(forecast, labels):
    frame = weekly(400 + STEPS)
    promoted = np.random.default_rng(2).random(len(frame)) < 0.15
    frame = frame.assign(y=frame.y + 80 * promoted, promo=np.where(promoted, *labels[::-1]))
    frame.loc[400:, "y"] = np.nan
    result, notes = forecast(frame)
    assert promoted[400:].any()
    assert weekly_error(result, 80 * promoted[400:]) < 3
    assert "known ahead" in notes


def test_counts_that_near_zero_are_not_forecast_below_it(forecast):
    counts = np.random.default_rng(3).poisson(np.linspace(70, 1, 200))
    result, _ = forecast(weekly(200).assign(y=counts), 60)
    assert result.y.between(0, 6).all()


def test_a_trend_goes_on_past_the_range_of_the_data(forecast):
    rows = np.arange(300)
    values = 100 + rows - 30 * (abs(rows - 150) < 10) + np.random.default_rng(4).normal(size=300)
    result, _ = forecast(pd.DataFrame({"y": values}), 600)
    assert result.y.iloc[-1] == pytest.approx(999, rel=0.05)


def test_the_first_predictions_are_about_as_good_as_persistence(command):
    rows = np.arange(1500)
    wander = np.random.default_rng(5).normal(0, 0.3, len(rows)).cumsum()
    frame = pd.DataFrame({"y": 300 + 5 * np.sin(rows * np.pi / 12) + wander})
    frame.to_csv("data.csv", index=False)
    command("fit", "data.csv", "-o", "model.mere")
    printed = pd.read_csv(io.StringIO(command("predict", "model.mere", "data.csv"))).y.to_numpy()
    assert_allclose(mere.Forecaster.load("model.mere").predict(frame).y, printed)
    assert rmse(printed[:30] - frame.y[1:31]) < 2 * rmse(np.diff(frame.y[:31]))


def test_a_wide_table_is_no_worse_than_its_columns_one_at_a_time(forecast):
    random = np.random.default_rng(6)
    clean = np.sin(np.arange(610)[:, None] * random.uniform(0.1, 0.6, 5) + random.uniform(0, 6, 5))
    frame = pd.DataFrame(clean[:600] + random.normal(0, 0.1, (600, 5))).add_prefix("c")
    together = forecast(frame, 10)[0].to_numpy()
    apart = [mere.Forecaster(steps=10).fit(frame[name]).forecast() for name in frame]
    assert rmse(together - clean[600:]) < 1.2 * rmse(np.transpose(apart) - clean[600:]) + 0.01
