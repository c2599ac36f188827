"""Long tables, inputs known ahead, intervals and backtests, in Python and the command."""

import io
import json
import pickle
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import mere

DAYS, STEPS = 200, 7
WEEK = np.array([1.0, 1.04, 1.08, 1.12, 1.4, 1.8, 0.6])
EFFECTS = {"dry": 0.0, "rain": -0.3, "sun": 0.4}


def stores(count=4, days=DAYS + STEPS):
    """Sales follow the week, a price and the weather; `clean` lacks their noise of 1%."""
    random, dates = np.random.default_rng(0), pd.date_range("2023-01-02", periods=days)
    parts = []
    for store in range(count):
        weather, price = random.choice(list(EFFECTS), days), random.uniform(1, 2, days).round(2)
        shape = WEEK[dates.day_of_week] + pd.Series(weather).map(EFFECTS) - 0.2 * price + 1
        size = 100 * (store + 1)
        sales = size * (shape + random.normal(0, 0.01, days))
        columns = {"date": dates, "sales": sales, "price": price, "weather": weather}
        parts.append(pd.DataFrame({"where": f"s{store}", **columns, "clean": size * shape}))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="module")
def shop():
    whole = stores()
    early = whole.date < whole.date[DAYS]
    past, truth = whole[early].drop(columns="clean"), whole[~early].reset_index(drop=True)
    fitted = mere.Forecaster(steps=STEPS).fit(past, id="where", known=["price", "weather"])
    return past, truth.drop(columns=["sales", "clean"]), truth.clean, fitted


def read(text):
    return pd.read_csv(io.StringIO(text), parse_dates=["date"])


def test_known_numbers_and_categories_are_found_by_id_and_time(shop):
    _, future, clean, fitted = shop
    forecast = fitted.forecast(future=future, level=[80, 95])
    bounds = ["sales-lo-80", "sales-hi-80", "sales-lo-95", "sales-hi-95"]
    assert list(forecast.columns) == ["where", "date", "sales", *bounds]
    assert_allclose(forecast.sales, clean, rtol=0.04)
    rising = forecast[[bounds[2], bounds[0], "sales", bounds[1], bounds[3]]].to_numpy()
    assert (np.diff(rising) > 0).all()
    copied = pickle.loads(pickle.dumps(fitted))
    shuffled = future.sample(frac=1, random_state=0)
    for given in shuffled, shuffled.set_index(["where", "date"]), future.drop(columns="date"):
        assert_frame_equal(copied.forecast(future=given, level=[80, 95]), forecast)


def test_a_future_that_falls_short_is_refused(shop):
    _, future, _, fitted = shop
    with pytest.raises(ValueError, match="of series 's1' has no row for 2023-07-23"):
        fitted.forecast(future=future.drop(9))
    with pytest.raises(ValueError, match="future="):
        fitted.forecast()
    with pytest.raises(ValueError, match="no column 'price'"):
        fitted.forecast(future=future.drop(columns="price"))
    with pytest.warns(mere.DataNote, match="category .* snow"):
        fitted.forecast(future=future.replace("rain", "snow"))
    with pytest.raises(ValueError, match="percentages"):
        fitted.forecast(future=future, level=0.8)


def test_the_command_takes_the_future_from_the_rows_after_the_last_target(command, shop):
    past, future, _, fitted = shop
    expected = fitted.forecast(future=future, level=90)
    pd.concat([past, future]).to_csv("data.csv", index=False)
    options = "--id", "where", "--known", "price,weather"
    close = {"check_dtype": False, "rtol": 1e-9}
    assert_frame_equal(
        read(command("forecast", "data.csv", *options, "--level", 90)), expected, **close
    )
    command("fit", "data.csv", *options, "--test", 0, "-o", "command.mere")
    fitted.save("python.mere")
    for model in "command.mere", "python.mere":
        printed = read(command("forecast", model, "data.csv", "--level", 90, "--plot", "plot.svg"))
        assert_frame_equal(printed, expected, **close)
        loaded = mere.Forecaster.load(model)
        assert_frame_equal(loaded.forecast(data=past, future=future, level=90), expected, **close)
    paths = ElementTree.fromstring(Path("plot.svg").read_text()).iterfind(".//{*}path[@opacity]")
    assert len(list(paths)) == 4


def test_a_model_forecasts_a_series_that_it_has_not_seen(shop):
    new = stores(5).query("where == 's4'").drop(columns="where").set_index("date")
    for future in new[DAYS:], new[DAYS:][["price", "weather"]].to_dict("list"):
        forecast = shop[3].forecast(data=new[:DAYS], future=future)
        assert list(forecast.index) == list(new.index[DAYS:])
        assert_allclose(forecast.sales, new.clean[DAYS:], rtol=0.04)


def test_arrays_take_known_inputs_by_number():
    flags = np.random.default_rng(0).random(210) < 0.2
    data = np.column_stack([flags, 50 + 10 * np.sin(np.arange(210) * np.pi / 6) + 30 * flags])
    fitted = mere.Forecaster(steps=10, season=12).fit(data[:200], known=0)
    assert_allclose(fitted.forecast(future=flags[200:]), data[200:, 1:], atol=1)
    assert_allclose(fitted.forecast(5, data[:190], future=flags[190:]), data[190:195, 1:], atol=1)


def test_the_calendar_is_known_ahead(command):
    dates = pd.date_range("2021-01-01", "2023-03-10")
    clean = 100 * WEEK[dates.day_of_week] + 60 * (dates.day == 1) + 40 * dates.is_month_end
    noisy = clean + np.random.default_rng(0).normal(0, 2, len(dates))
    frame = pd.DataFrame({"date": dates, "y": noisy})[:-20]
    forecast = mere.Forecaster(steps=20).fit(frame, known="calendar").forecast()
    assert_allclose(forecast.y, clean[-20:], atol=6)
    frame.to_csv("data.csv", index=False)
    assert_allclose(
        read(command("forecast", "data.csv", "--steps", 20, "--known", "date")).y, forecast.y
    )
    command("fit", "data.csv", "--steps", 20, "--known", "calendar", "--test", 0, "-o", "m.mere")
    assert_allclose(read(command("forecast", "m.mere", "data.csv")).y, forecast.y)


@pytest.mark.parametrize("freq", ["D", "B"])
def test_paydays_bring_in_the_calendar_unasked(command, freq):
    dates = pd.date_range("2020-01-01", "2023-03-28", freq=freq)
    clean = 100 * WEEK[dates.day_of_week] + 30 * dates.day.isin([15, 16, 17])
    frame = pd.DataFrame({"date": dates, "y": np.random.default_rng(0).normal(clean, 3)})[:-20]
    with pytest.warns(mere.DataNote, match="day of the month"):
        forecast = mere.Forecaster(steps=20).fit(frame).forecast()
    assert_allclose(forecast.y, clean[-20:], atol=8)
    frame.to_csv("data.csv", index=False)
    assert_allclose(read(command("forecast", "data.csv", "--steps", 20)).y, forecast.y)
    assert "calendar" not in command("fit", "data.csv", "--known", "none")


def test_series_are_told_apart_without_times_or_different_values(command):
    Path("turns.csv").write_text("store,y\n" + "".join(f"{k % 2},{k}.5\n" for k in range(6)))
    assert command("table", "turns.csv").split()[:4] == ["store,y", "0,0.5", "0,2.5", "0,4.5"]
    Path("same.csv").write_text("t,k,y\n" + "".join(f"{t},{k},0\n" for k in "ab" for t in range(4)))
    assert command("table", "same.csv").split()[4:6] == ["a,3,0", "b,0,0"]


def test_a_backtest_is_of_held_out_rows_beside_seasonal_naive(command):
    rows = np.arange(120)
    noise = np.random.default_rng(0).normal(0, 1e-3, 120)
    dates = pd.date_range("2010-01-01", periods=120, freq="MS")
    frame = pd.DataFrame(
        {"date": dates, "y": 100 + 2.0 * rows + 9 * np.sin(rows * np.pi / 6) + noise}
    )
    result = mere.Forecaster(steps=14).fit(frame).backtest(frame)
    assert (result.scored, result.season, len(result.leads)) == ("held out", 12, 14)
    # repeating the last year misses one year's rise, and then two
    assert_allclose([lead.naive.mae for lead in result.leads], [24] * 12 + [48] * 2, atol=0.01)
    assert result.leads[0].naive.mase == pytest.approx(1, abs=1e-3)
    assert result.model.mae < result.naive.mae / 4
    frame.to_csv("data.csv", index=False)
    printed = json.loads(command("fit", "data.csv", "--steps", 14, "--json"))["backtest"]
    assert [lead["model"]["mae"] for lead in printed["leads"]] == pytest.approx(
        [lead.model.mae for lead in result.leads]
    )
    assert printed["coverage"]["80"] == pytest.approx(result.coverage[80])
    assert "lead 14" in command("fit", "data.csv", "--steps", 14)


@pytest.mark.parametrize("split", ["by id", "by date", "on the index"])
def test_a_dask_frame_gives_the_same_forecasts(shop, split):
    pytest.importorskip("pyarrow")
    frames = pytest.importorskip("dask.dataframe")
    past, future, _, _ = shop
    # the first partition lacks a category
    past = past.mask(
        (past["where"] == "s0") & (past.weather == "dry"), past.assign(weather="sun"), axis=0
    )
    roles = {"id": "where", "known": ["price", "weather"]}
    expected = mere.Forecaster(steps=STEPS).fit(past, **roles).forecast(future=future, level=80)
    rows = past.sort_values("date", kind="stable") if split == "by date" else past
    lazy = frames.from_pandas(rows.reset_index(drop=True), npartitions=4)
    lazy = lazy.set_index("where") if split == "on the index" else lazy
    forecast = mere.Forecaster(steps=STEPS).fit(lazy, **roles).forecast(future=future, level=80)
    computed = forecast.compute().sort_values(["where", "date"], ignore_index=True)
    assert_frame_equal(computed, expected, check_dtype=False, rtol=1e-9)
