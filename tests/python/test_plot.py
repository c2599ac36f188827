"""Each picture holds the data that it was given, and can be drawn."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_array_equal

import mere


@pytest.fixture(autouse=True)
def _drawn_afterwards():
    pyplot.switch_backend("agg")
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def lines_of(ax):
    return {line.get_label(): line for line in ax.lines}


def test_a_forecast_follows_its_history(waves):
    panels = mere.plot.forecast(waves[50:60] + 1, truth=waves[50:65], history=waves[:50])
    lines = lines_of(panels[1])
    assert_array_equal(lines["history"].get_xydata().T, [range(-50, 0), waves[:50, 1]])
    assert_array_equal(lines["truth"].get_xydata().T, [range(15), waves[50:65, 1]])
    assert_array_equal(lines["forecast"].get_xydata().T, [range(10), waves[50:60, 1] + 1])


def test_a_forecast_keeps_dates_and_names_as_text(waves):
    months = pd.period_range("2000-01", periods=30, freq="M")
    series = pd.Series(waves[:30, 0], index=months, name=r"$\cost$")
    ax = mere.plot.forecast(series[20:], truth=waves[20:30, 0], history=series[:20])
    assert list(lines_of(ax)["truth"].get_xdata()) == list(months[20:].to_timestamp())
    assert "cost" in ax.get_ylabel()


def test_attractors_have_two_or_three_axes(waves):
    series = mere.datasets.lorenz(50)
    assert_array_equal(mere.plot.attractor(series).lines[0].get_data_3d(), series.T)
    line = lines_of(mere.plot.attractor(waves[:, 0], waves[:, 1], delay=3))["model"]
    assert_array_equal(line.get_xydata().T, [waves[3:, 0], waves[:-3, 0]])


def test_states_are_lines_or_an_image(model, waves):
    features = model.features(waves)
    assert_array_equal(mere.plot.states(features).images[0].get_array(), features.T)
    ax = pyplot.subplots()[1]
    assert mere.plot.states(features[:, :4], ax=ax) is ax
    assert_array_equal([line.get_ydata() for line in ax.lines], features[:, :4].T)


def test_a_raster_marks_each_spike():
    ax = mere.plot.raster(np.array([[0, 1, 0], [2, 0, 1]]))
    assert_array_equal(ax.lines[0].get_xydata(), [[0, 1], [1, 0], [1, 2]])


def test_a_confusion_matrix_has_a_row_for_each_true_class():
    ax = mere.plot.confusion(["a", "a", "a", "a", "b"], np.array(["a", "b", "b", "$c", "b"]))
    assert_array_equal(ax.images[0].get_array(), [[0, 0, 0], [0.25, 0.25, 0.5], [0, 0, 1]])
    assert [text.get_text() for text in ax.texts] == ["1", "1", "2", "1"]
