"""The time axis: the command and Python sort, fill and continue the same tables alike.

The values rise by one each step, so a forecast is right only if every row is in its place. The
times that should follow come from pandas's own calendars.
"""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mere

STEPS = 9
pytestmark = pytest.mark.filterwarnings("ignore::mere.DataNote")


def counter():
    return mere.Forecaster(model=mere.Model(mere.Delay(1), mere.Ridge(1e-12)))


def dates(start, freq, periods=130, **options):
    return pd.date_range(start, periods=periods, freq=freq, **options)


def on_day(day, months=1):
    starts = dates("2001-01-01", f"{months}MS")
    return starts + pd.to_timedelta(np.minimum(starts.days_in_month, day) - 1, "D")


def only(times, keep):
    return times[keep(times)]


HALF_HOURS = dates("2024-03-04", "30min", 900, tz="America/New_York")
CALENDARS = {
    "milliseconds": dates("2024-01-01", "250ms"),
    "minutes": dates("2024-01-01 23:00", "5min"),
    "days": dates("2023-11-01", "D"),
    "weeks": dates("2020-01-05", "W"),
    "fortnights": dates("2020-01-03", "14D"),
    "working days": dates("2024-01-01", "B"),
    "six-day week": only(dates("2024-01-01", "D", 160), lambda t: t.day_of_week < 6),
    "sunday to thursday": only(
        dates("2024-01-01", "D", 180), lambda t: ~t.day_of_week.isin([4, 5])
    ),
    "month starts": dates("2001-01-01", "MS"),
    "month ends": dates("2001-01-01", "ME"),
    "last working days": dates("2001-01-01", "BME"),
    "third fridays": dates("2001-01-01", "WOM-3FRI"),
    "the 30th": on_day(30),
    "the 29th": on_day(29),
    "1st and 15th": dates("2001-01-01", "SMS"),
    "15th and last": dates("2001-01-01", "SME"),
    "quarter ends": dates("1980-01-01", "QE"),
    "years": dates("1890-01-01", "YS"),
    "office hours": dates("2024-01-01 09:00", "bh", 200),
    "trading hours across a clock change": only(
        HALF_HOURS, lambda t: (t.day_of_week < 5) & (t.hour + t.minute / 60 > 9) & (t.hour < 16)
    ),
    "hours across a clock change": dates("2024-10-24", "h", tz="Europe/Oslo"),
    "midnights across a clock change": dates("2024-01-15", "D", tz="Europe/Oslo"),
}


def untidy(frame, seed):
    """Loses a few rows, repeats two, and shuffles or reverses the rest."""
    random = np.random.default_rng(seed)
    kept = frame.drop(random.choice(frame.index[5:-5], 3, replace=False))
    kept = pd.concat([kept, kept.sample(2, random_state=seed)]).sort_index()
    return kept.sample(frac=1, random_state=seed) if seed % 2 else kept[::-1]


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("counter") / "counter.mere"
    counter().fit(pd.DataFrame({"y": np.arange(200.0)})).save(path)
    return path


def forecast_by(command, model_file, *options):
    text = command("forecast", model_file, "data.csv", "--steps", STEPS, *options)
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize(("seed", "name"), list(enumerate(CALENDARS)))
def test_untidy_rows_go_on_by_their_calendar(command, model_file, seed, name):
    times = CALENDARS[name]
    whole = pd.DataFrame({"when": times, "y": np.arange(len(times), dtype=float)})
    given, expected = untidy(whole[:-STEPS], seed), whole[-STEPS:]
    forecaster = mere.Forecaster.load(model_file)
    given.to_csv("data.csv", index=False)
    for data in given, given.set_index("when"), pd.read_csv("data.csv"):
        forecast = forecaster.forecast(STEPS, data)
        assert list(forecast.index) == list(expected.when)
        assert_allclose(forecast.y, expected.y, atol=1e-5)
    printed = forecast_by(command, model_file)
    assert list(pd.to_datetime(printed.when, utc=times.tz is not None)) == list(expected.when)
    assert_allclose(printed.y, forecast.y, rtol=1e-14)
    rows = pd.read_csv(io.StringIO(command("table", "data.csv", "--times")))
    assert list(rows.y.dropna().index) == sorted(set(given.y))
    assert len(rows) == len(times) - STEPS


DAYS, MONTHS = dates("2023-10-20", "D"), dates("2001-01-01", "MS")
SPELLINGS = {
    "day first": ({"date": DAYS.strftime("%d/%m/%Y")}, {"date": DAYS.astype(str)}),
    "month first": ({"date": MONTHS.strftime("%m/%d/%Y")}, {"date": MONTHS.astype(str)}),
    "packed": ({"ds": DAYS.strftime("%Y%m%d").astype(int)}, {"ds": DAYS.astype(str)}),
    "a key": ({"DateKey": DAYS.strftime("%Y%m%d").astype(int)}, {"DateKey": DAYS.astype(str)}),
    "unix": ({"ts": 1700000000 + 3600 * np.arange(130)}, None),
    "unix milliseconds": ({"created_at": 1700000000000 + 500 * np.arange(130)}, None),
    "years": ({"year": np.arange(1890, 2020)}, None),
    "years and months": ({"Year": MONTHS.year, "Month": MONTHS.month}, None),
    "parts of days": ({"year": DAYS.year, "month": DAYS.month, "day": DAYS.day}, None),
    "seconds": ({"t (s)": np.arange(130) / 10}, None),
}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(SPELLINGS)))
def test_times_in_any_spelling_are_no_targets(command, model_file, seed, name):
    given, shown = SPELLINGS[name]
    values = {"y": np.arange(130.0)}
    frame = untidy(pd.DataFrame(given | values)[:-STEPS], seed)
    frame.to_csv("data.csv", index=False)
    expected = pd.DataFrame((shown or given) | values)[-STEPS:].reset_index(drop=True)
    loose = {"check_dtype": False, "atol": 1e-5, "rtol": 0}
    pd.testing.assert_frame_equal(forecast_by(command, model_file), expected, **loose)
    assert command("table", "data.csv").startswith("y\n")
    forecast = mere.Forecaster.load(model_file).forecast(STEPS, frame).reset_index()
    forecast = forecast.astype(dict.fromkeys(shown or (), str))
    pd.testing.assert_frame_equal(forecast, expected, **loose)


@pytest.mark.parametrize("start", ["2024-03-28", "2024-10-24"])
def test_local_hours_without_offsets_lose_and_gain_no_row(command, start):
    times = dates(start, "h", tz="Europe/Oslo").tz_localize(None)
    pd.DataFrame({"when": times, "y": range(130)}).to_csv("data.csv", index=False)
    assert command("table", "data.csv").split() == ["y", *map(str, range(130))]


def test_local_midnights_go_on_across_the_next_clock_change():
    times = dates("2023-11-25", "D", tz="Europe/Oslo")
    forecast = counter().fit(pd.Series(np.arange(121.0), index=times[:121])).forecast(9)
    assert list(forecast.index) == list(times[121:])


def test_a_falling_index_of_years_is_sorted():
    series = pd.Series(np.arange(30.0)[::-1], index=range(2024, 1994, -1))
    assert counter().fit(series).forecast(2).round(5).to_dict() == {2025: 30, 2026: 31}


def test_differing_rows_at_one_time_are_refused(command):
    frame = pd.DataFrame({"date": DAYS.insert(50, DAYS[49]), "y": np.arange(131.0)})
    with pytest.raises(ValueError, match=r"row 50 of column date.*2023-12-08.*id="):
        counter().fit(frame)
    assert len(counter().fit(frame, time=False).forecast(1)) == 1


def test_the_notes_are_the_commands(command):
    frame = untidy(pd.DataFrame({"date": DAYS, "y": np.arange(130.0)}), 1)
    frame.to_csv("data.csv", index=False)
    with pytest.warns(mere.DataNote) as caught:
        counter().fit(frame)
    printed = command("table", "data.csv", stream="stderr").splitlines()
    assert [line.split("data.csv: ")[1] for line in printed] == [str(w.message) for w in caught]
    assert [w.message.args[0].split()[:2] for w in caught] == [
        ["the", "table"],
        ["2", "repeated"],
        ["3", "absent"],
    ]


def test_times_that_fit_no_calendar_are_taken_in_order():
    gaps = np.random.default_rng(0).exponential(3600, 100).cumsum().round()
    series = pd.Series(np.arange(100.0), index=pd.to_datetime(gaps, unit="s"))
    with pytest.warns(mere.DataNote, match="fit no calendar"):
        forecast = counter().fit(series).forecast(2)
    assert_allclose(forecast, [100, 101], atol=1e-5)
    assert forecast.index[0] > series.index[-1]


def test_a_gap_that_would_dwarf_the_data_starts_a_stretch():
    series = pd.Series(np.arange(260.0), index=dates("1990-01-01", "h").append(dates("2024", "h")))
    with pytest.warns(mere.DataNote, match="too long to fill"):
        forecaster = counter().fit(series)
    assert forecaster.forecast(1).round(5).to_dict() == {pd.Timestamp("2024-01-06 10:00"): 260}
    assert len(forecaster.predict(series)) == 260


def test_predictions_are_labelled_with_the_time_that_they_are_for(command, model_file):
    frame = pd.DataFrame({"date": DAYS, "y": np.arange(130.0)}).drop(60)
    frame.to_csv("data.csv", index=False)
    printed = pd.read_csv(io.StringIO(command("predict", model_file, "data.csv")))
    predicted = mere.Forecaster.load(model_file).predict(frame)
    assert list(pd.to_datetime(printed.date)) == list(frame.date + pd.Timedelta(days=1))
    assert list(predicted.index) == list(pd.to_datetime(printed.date))
    assert_allclose(predicted.y, printed.y)


def shops(ids=("north", "south")):
    parts = [
        pd.DataFrame({"date": DAYS[:rows], "shop": shop, "y": first + np.arange(float(rows))})
        for shop, rows, first in zip(ids, (130, 100), (0.5, 1000.5), strict=True)
    ]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(
    "ids", [("north", "south"), (7, 3), ("007", "7"), ("M1001", "Q2024"), ("a,b", "=1+1")]
)
@pytest.mark.parametrize("order", ["stacked", "interleaved"])
def test_each_series_of_a_long_table_goes_on(command, model_file, ids, order):
    frame = shops(ids).rename(columns={"shop": "where"})
    frame = frame if order == "stacked" else frame.sort_values("date", kind="stable")
    frame.to_csv("data.csv", index=False)
    forecaster = pickle.loads(pickle.dumps(counter().fit(frame)))
    forecast = forecaster.forecast(1).round({"y": 5})
    following = [DAYS[-1] + pd.Timedelta(days=1), DAYS[100]]
    assert forecast.to_dict("list") == {"where": [*ids], "date": following, "y": [130.5, 1100.5]}
    text = command("forecast", model_file, "data.csv", "--steps", 1)
    printed = pd.read_csv(io.StringIO(text), dtype={"where": str}, parse_dates=["date"])
    assert list(printed["where"].str.lstrip("'")) == list(map(str, ids))
    assert list(printed.date) == following
    assert_allclose(printed.y, forecast.y)


def test_ids_stay_apart_where_most_of_them_could_be_dates(command):
    ids = ["1-2-20", "1-3-20", "1-4-20", "1-40-20", "1-50-20"]
    frame = pd.DataFrame({"code": np.repeat(ids, 20), "t": np.tile(range(20), 5), "y": range(100)})
    frame.to_csv("data.csv", index=False)
    assert list(counter().fit(frame, id="code").forecast(1).code) == ids
    assert [
        row.split(",")[0] for row in command("table", "data.csv", "--id", "code").split()[1::20]
    ] == ids


def test_the_other_levels_of_an_index_are_ids():
    series = shops().set_index(["shop", "date"]).y
    forecast = counter().fit(series).forecast(1).round(5)
    assert forecast.index.names == ["shop", "date"]
    assert forecast["south"].to_dict() == {DAYS[100]: 1100.5}
    counted = pd.concat({"a": pd.Series(np.arange(50.0)), "b": pd.Series(np.arange(9.0, 69))})
    assert counter().fit(counted).forecast(1).round(5).to_dict() == {("a", 50): 50, ("b", 60): 69}


@pytest.mark.parametrize("library", ["polars", "pyarrow", "pandas on arrow"])
@pytest.mark.parametrize("zone", [None, "Europe/Oslo", "dates"])
def test_other_data_frames_give_results_of_their_kind(library, zone):
    pyarrow = pytest.importorskip("pyarrow")
    frame = shops()
    frame["date"] = frame.date.dt.date if zone == "dates" else frame.date.dt.tz_localize(zone)
    table = pyarrow.Table.from_pandas(frame)
    expected = counter().fit(frame).forecast(2)
    if library == "pandas on arrow":
        forecast = counter().fit(table.to_pandas(types_mapper=pd.ArrowDtype)).forecast(2)
    else:
        data = table if library == "pyarrow" else pytest.importorskip("polars").from_arrow(table)
        result = counter().fit(data).forecast(2)
        assert type(result) is type(data)
        assert result["date"][:0].equals(data["date"][:0])
        forecast = result.to_pandas()
    assert list(pd.to_datetime(forecast.date)) == list(expected.date)
    assert (list(forecast.shop), list(forecast.y)) == (list(expected.shop), list(expected.y))


def test_a_plot_has_dates_on_its_axis(command, model_file):
    pd.DataFrame({"date": DAYS, "y": np.arange(130.0)}).to_csv("data.csv", index=False)
    forecast_by(command, model_file, "--plot", "plot.svg")
    assert ">2024-02-05<" in Path("plot.svg").read_text()
