"""Forecaster: results in the form of the data, from the row after it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere


def linear(**options):
    """Sums of sines are linear recurrences, so this forecasts the waves to rounding."""
    return mere.Forecaster(model=mere.Model(mere.Delay(6), mere.Ridge(1e-10)), **options)


@pytest.fixture
def frame(waves):
    days = pd.date_range("2020-01-01", periods=len(waves), name="day")
    return pd.DataFrame(1000 + 50 * waves, index=days, columns=["rain", "wind"])


def test_chosen_settings_forecast_raw_data(waves):
    series = 1e6 + 1000 * waves[:, 0]
    forecaster = mere.Forecaster(30).fit(series[:-20].tolist())
    assert forecaster.chosen_
    assert_allclose(forecaster.forecast(20), series[-20:], atol=50, strict=True)


def test_a_frame_keeps_its_names_and_dates(frame):
    forecast = linear().fit(frame[:-10]).forecast(10)
    pd.testing.assert_frame_equal(forecast, frame[-10:], atol=0.01, check_freq=False)
    forecast = linear().fit(frame.wind[:-10]).forecast(10)
    pd.testing.assert_series_equal(forecast, frame.wind[-10:], atol=0.01, check_freq=False)


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2000-01-01", periods=203, freq="MS"),
        pd.date_range("2000-01-31", periods=203, freq="ME"),
        pd.date_range("2000-01-15", periods=203, freq=pd.DateOffset(months=1)),
        pd.date_range("2000-01-03", periods=203, freq="B"),
        pd.date_range("2021-03-19 18:00", periods=203, freq="h", tz="Europe/Oslo"),
        pd.date_range("2000-01-01", periods=204).delete(197),
        pd.date_range("2000-01-31", periods=204, freq="ME").delete(197),
        pd.date_range("2000-01-03", periods=204, freq="B").delete(197),
        pd.period_range("1950Q1", periods=203, freq="Q"),
        pd.timedelta_range("0s", periods=203, freq="250ms"),
        pd.Index(range(1700, 2106, 2), name="year"),
        pd.Index(np.arange(203) / 4),
    ],
)
@pytest.mark.filterwarnings("ignore:1 absent row")
def test_the_index_goes_on(index, waves):
    known = pd.Index(list(index[:200]), name=index.name)  # without its frequency
    forecast = linear().fit(pd.Series(waves[:200, 0], index=known)).forecast(3)
    assert list(forecast.index) == list(index[200:])
    assert forecast.index.name == index.name


def test_dates_may_be_a_column_of_text(frame):
    frame[:-2].to_csv("weather.csv")
    forecast = linear().fit(pd.read_csv("weather.csv")).forecast(2)
    assert list(forecast.index) == list(frame.index[-2:])
    assert list(forecast.columns) == ["rain", "wind"]


def test_a_target_is_no_input_at_horizon_0(frame):
    for data, inputs, target in (frame, ["rain", "wind"], "wind"), (frame.to_numpy(), [0, 1], 1):
        with pytest.raises(ValueError, match="both an input and a target"):
            linear(horizon=0).fit(data, inputs=inputs, target=target)
    with pytest.raises(ValueError, match="both an input and a target"):
        mere.Regressor().fit(frame, frame.wind)
    assert list(linear(horizon=0).fit(frame, inputs="rain").predict(frame).columns) == ["wind"]


def test_a_regressor_matches_columns_by_name(frame):
    regressor = mere.Regressor(10).fit(frame, frame.rain - 2 * frame.wind)
    swapped = frame[["wind", "rain"]].assign(other=1)
    assert_array_equal(regressor.predict(swapped), regressor.predict(frame))


def test_new_data_is_read_by_name(frame):
    forecaster = linear().fit(frame)
    forecast = forecaster.forecast(5, frame[["wind", "rain"]][:300].assign(note="x"))
    assert_allclose(forecast, frame[300:305], atol=0.01)
    with pytest.raises(ValueError, match="no column 'wind'"):
        forecaster.forecast(5, frame[["rain"]])


def test_predictions_carry_the_time_that_they_are_for(frame):
    forecaster = linear(horizon=3, test=0.2).fit(frame, target="wind", inputs=["rain", "wind"])
    predicted = forecaster.predict(frame[:-3])
    assert list(predicted.index) == list(frame.index[3:])
    assert_allclose(predicted.wind[50:], frame.wind[53:], atol=0.01)
    assert forecaster.score(frame).test == pytest.approx(forecaster.report_.test, nan_ok=True)
    assert (forecaster.report_.scored, forecaster.report_.test.rows) == ("held out", 121)
    with pytest.raises(ValueError, match="3"):
        forecaster.forecast(4)


def test_columns_of_an_array_go_by_number(waves):
    forecaster = linear().fit(waves[:-4], target=1)
    assert_allclose(forecaster.forecast(4), waves[-4:, 1:], atol=1e-4)
    assert_allclose(forecaster.forecast(4, waves[:100]), waves[100:104, 1:], atol=1e-4)
    with pytest.raises(ValueError, match="numbered 0 to 1"):
        linear().fit(waves, target="wind")


def test_a_list_of_series_gives_a_list(frame):
    forecaster = linear().fit([frame[300:-5], frame[:200]])
    for forecast, truth in zip(forecaster.forecast(5), [frame[-5:], frame[200:205]], strict=True):
        pd.testing.assert_frame_equal(forecast, truth, atol=0.01, check_freq=False)
    assert [len(part) for part in forecaster.predict([frame[:30], frame[:40]])] == [30, 40]


def test_a_forecast_repeats_whatever_happens_to_the_data(waves):
    forecaster = linear().fit(waves)
    first = forecaster.forecast(5)
    waves[:] = 0
    assert_array_equal(forecaster.forecast(5), first)
    assert_array_equal(pickle.loads(pickle.dumps(forecaster)).forecast(5), first)


def test_misuse_is_named(waves):
    with pytest.raises(ValueError, match="not fitted"):
        mere.Forecaster().forecast(3)
    with pytest.raises(ValueError, match="neurons must be 1 or more"):
        mere.Forecaster(0).fit(waves)
    with pytest.raises(TypeError, match="Model"):
        mere.Forecaster(model=mere.ESN(3)).fit(waves)
    linear().fit(waves).save("model.mere")
    with pytest.raises(ValueError, match="pass the series"):
        mere.Forecaster.load("model.mere").forecast(3)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize(("inputs", "target"), [([1, 0], [1, 0]), ([1], [0]), ([0, 1], [1])])
def test_a_file_remembers_columns_that_were_picked_by_number(form, inputs, target, tmp_path):
    rows = np.arange(200)
    data = np.column_stack([np.sin(rows / 5), 10 + np.cos(rows / 3)])
    model = mere.Model(mere.ESN(10), mere.Ridge())
    fitted = mere.Forecaster(model=model).fit(form(data), inputs=inputs, target=target)
    fitted.save(tmp_path / "model")
    loaded = mere.Forecaster.load(tmp_path / "model")
    expected = fitted.model_.run([data[:, inputs]])[0]
    for given in (data, pd.DataFrame(data)):
        assert_allclose(loaded.predict(given), expected)
        assert_allclose(fitted.predict(given), expected)
        assert loaded.score(given).test.nrmse == pytest.approx(fitted.report_.test.nrmse)


def test_labels_that_are_numbers_are_not_positions_after_loading(tmp_path):
    steps = np.arange(200)
    frame = pd.DataFrame({2: np.sin(steps / 3), 1: 50 + np.cos(steps / 5)})
    fitted = mere.Forecaster(10).fit(frame)
    fitted.save(tmp_path / "two.mere")
    loaded, expected = mere.Forecaster.load(tmp_path / "two.mere"), fitted.forecast(3)
    np.testing.assert_allclose(loaded.forecast(3, frame.to_numpy()), expected)
    pd.testing.assert_frame_equal(loaded.forecast(3, frame[[1, 2]]), expected)


def test_a_series_too_short_to_be_fitted_brings_a_warning():
    wave = np.sin(np.arange(600) / 3)
    with pytest.warns(RuntimeWarning, match="first being number 1"):
        mere.Forecaster(10).fit([wave, wave[:20]])


MONTHS = pd.date_range("2000-01-01", periods=203, freq="MS")


@pytest.mark.parametrize(
    ("times", "following"),
    [
        ({"year": np.arange(1700, 1900)}, [1900, 1901, 1902]),
        ({"t (s)": np.arange(200) / 4}, [50, 50.25, 50.5]),
        ({"timestamp": 10**9 + 60 * np.arange(-200, 0)}, [10**9, 10**9 + 60, 10**9 + 120]),
        ({"date": MONTHS[:200].strftime("%Y%m%d").astype(int)}, list(MONTHS[200:])),
        (
            {"Year": MONTHS[:200].year, "Month": MONTHS[:200].month},
            [(2016, 9), (2016, 10), (2016, 11)],
        ),
        ({"Unnamed: 0": np.arange(200)}, [200, 201, 202]),
    ],
)
def test_a_numeric_time_column_is_no_target(times, following, waves):
    frame = pd.DataFrame({**times, "flow": waves[:200, 0]})
    forecaster = linear().fit(frame)
    forecaster.save("model.mere")
    for forecast in forecaster.forecast(3), mere.Forecaster.load("model.mere").forecast(3, frame):
        assert_allclose(forecast, waves[200:203, :1], atol=1e-4)
        assert (list(forecast.columns), list(forecast.index)) == (["flow"], following)


def test_the_command_takes_the_same_columns(command, waves):
    rows = np.arange(200)
    columns = {"id": rows, "year": 1900 + rows // 12, "month": rows % 12, "t": waves[:200, 0]}
    frame = pd.DataFrame(columns).assign(flow=waves[:200, 1])
    frame.to_csv("data.csv", index=False)
    command("fit", "data.csv", "--neurons", 10, "--test", 0, "-o", "model.mere")
    forecast = mere.Forecaster(10).fit(frame).forecast(3)
    assert list(forecast.columns) == ["t", "flow"]
    pd.testing.assert_frame_equal(forecast, mere.Forecaster.load("model.mere").forecast(3, frame))


def test_the_first_series_decides_what_is_time(waves):
    frames = [pd.DataFrame({"t": t, "flow": waves[:200, 1]}) for t in (waves[:200, 0], range(200))]
    assert list(linear().fit(frames).forecast(1)[1].columns) == ["t", "flow"]


def test_a_time_column_is_data_where_it_is_named(waves):
    frame = pd.DataFrame({"hour": np.arange(200) % 24, "step": np.arange(200), "T": np.arange(200)})
    assert list(linear().fit(frame).forecast(1).columns) == ["T"]
    assert list(linear().fit(frame, inputs=["hour", "T"]).predict(frame).columns) == ["T"]
    assert linear().fit(frame, target="step").forecast(1, frame).step[200] == pytest.approx(200)
    with pytest.warns(mere.DataNote, match="newest row first"):
        assert linear().fit(frame[::-1]).forecast(1)["T"][200] == pytest.approx(200)


def test_a_gap_does_not_turn_the_time_into_a_target(waves):
    gappy = np.where(np.arange(200) == 7, np.nan, np.arange(200))
    with pytest.raises(ValueError, match="row 7 of column step: the row has no time"):
        linear().fit(pd.DataFrame({"step": gappy, "flow": waves[:200, 0]}))
    frame = pd.DataFrame({"hour": gappy % 24, "flow": waves[:200, 0]})
    assert list(linear().fit(frame).forecast(1).columns) == ["flow"]


def test_a_column_that_was_picked_by_number_keeps_its_label(waves):
    frame = pd.DataFrame(waves[:200]).assign(extra=1).set_axis(range(3), axis=1)
    fitted = linear().fit(frame, target=1)
    fitted.save("model.mere")
    for forecaster in fitted, mere.Forecaster.load("model.mere"):
        for given in frame, frame[[2, 1, 0]], frame[[1]]:
            assert_allclose(forecaster.forecast(3, given)[1], waves[200:203, 1], atol=1e-4)


def test_inputs_are_not_scored_as_the_targets_that_the_data_lacks(frame):
    forecaster = linear().fit(frame, inputs="rain", target="wind")
    with pytest.raises(ValueError, match=r"no columns \['wind'\]"):
        forecaster.score(frame.rain.to_numpy())


def test_a_forecast_from_within_the_warm_up_warns(waves):
    with pytest.warns(RuntimeWarning, match="has 5 rows, and the model takes 19"):
        linear().fit(waves[:200]).forecast(1, waves[:5])


def test_a_forecaster_fits_a_budget():
    noisy = np.sin(np.arange(800) / 5) ** 3 + np.random.default_rng(0).normal(0, 0.05, 800)
    large = mere.Forecaster(60, test=0.2).fit(noisy)
    small, report = large.shrink_to_fit(noisy, flash=3000, precision="i16")
    assert report.footprint.flash_bytes <= 3000
    assert report.exported.nrmse < 1.1 * large.report_.test.nrmse
    np.testing.assert_allclose(small.forecast(5), np.sin(np.arange(800, 805) / 5) ** 3, atol=0.15)
