"""The forms that data may take, and those that are refused."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

import mere

ROWS = np.array([[1.0, 2.0], [3.0, 0.0], [5.0, 6.0]])


@pytest.fixture
def echo():
    return mere.Model(mere.Identity())


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


FORMS = {
    "list": np.ndarray.tolist,
    "tuple": lambda a: tuple(a.tolist()),
    "int8": lambda a: a.astype(np.int8),
    "uint64": lambda a: a.astype(np.uint64),
    "float16": lambda a: a.astype(np.float16),
    "longdouble": lambda a: a.astype(np.longdouble),
    "big-endian": lambda a: a.astype(">f8"),
    "object": lambda a: a.astype(object),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "unaligned": unaligned,
    "masked": np.ma.array,
    "pandas": lambda a: pd.DataFrame(a) if a.ndim == 2 else pd.Series(a),
    "nullable": lambda a: (pd.DataFrame(a) if a.ndim == 2 else pd.Series(a)).astype("Int64"),
    "sparse": scipy.sparse.coo_array,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_numbers(echo, form):
    assert_array_equal(echo.run(FORMS[form](ROWS)), ROWS)
    assert_array_equal(echo.step(FORMS[form](ROWS[2])), ROWS[2])
    assert_array_equal(mere.Model(mere.Identity()).run(FORMS[form](ROWS[:, 0])), ROWS[:, :1])


def test_one_input_may_be_a_number(echo):
    assert [echo.step(x)[0] for x in (1, 2.0, np.float32(3), [4], np.array(5))] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "gappy",
    [
        [1, np.nan, 3],
        [1, None, 3],
        np.ma.array([1, 9, 3], mask=[0, 1, 0]),
        pd.Series([1, pd.NA, 3], dtype="Int64"),
        pd.DataFrame({"a": [1, pd.NA, 3]}),
    ],
)
def test_a_missing_input_takes_the_last_known_value(echo, gappy):
    assert_array_equal(echo.run(gappy), [[1], [1], [3]])


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        ([], ValueError, "empty"),
        (np.zeros((0, 2)), ValueError, "empty"),
        (None, TypeError, "not None"),
        (3.0, ValueError, "1 or 2 axes"),
        (np.zeros((2, 2, 2, 2)), ValueError, "1 or 2 axes"),
        ([1j, 2], TypeError, "complex"),
        (["1", "2"], TypeError, "real numbers"),
        ({"a": 1}, TypeError, "real numbers"),
        ([[1, 2], [3]], ValueError, "differ in length"),
        ([1, np.inf], ValueError, "inf"),
        ([ROWS, ROWS[:, :1]], ValueError, "series 1 have 1 columns"),
        (list(ROWS), ValueError, "3 rows or 3 series"),
        (pd.DataFrame({"a": [1], "city": ["Oslo"]}), TypeError, "column 'city'"),
        (pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}), TypeError, "column 'day'"),
    ],
)
def test_bad_data_is_refused_with_the_cause(echo, data, error, message):
    with pytest.raises(error, match=message):
        echo.run(data)


def test_a_step_takes_one_row(model):
    for row in (1.0, [1, 2, 3], [[1], [2]], np.zeros((2, 2))):
        with pytest.raises(ValueError, match="one row of 2 inputs"):
            model.step(row)
    for row in ([1j, 2], ["1", "2"], np.array([1j, 2])):
        with pytest.raises(TypeError, match="real numbers"):
            model.step(row)


def test_targets_must_match_the_inputs(unfitted):
    with pytest.raises(ValueError, match="3 rows of inputs, but 2 of targets"):
        unfitted.fit(ROWS, ROWS[:2])
    with pytest.raises(ValueError, match="2 series of inputs, but 1 of targets"):
        unfitted.fit([ROWS, ROWS], [ROWS])
    with pytest.raises(ValueError, match="warmup must be 0 or more"):
        unfitted.fit(ROWS, ROWS, warmup=-1)


def test_a_list_of_flat_arrays_is_read_by_its_shape(echo):
    assert [len(one) for one in echo.run([np.ones(5), np.ones(5)])] == [5, 5]
    assert [len(one) for one in echo.run([np.ones(1), np.ones(3)])] == [1, 3]
    assert echo.run([np.ones(1)] * 4).shape == (4, 1)
    assert_array_equal(mere.Model(mere.Identity(), inputs=2).run(list(ROWS)), ROWS)


def test_contiguous_float64_is_not_copied():
    inputs = np.random.default_rng(0).normal(size=(20000, 8))
    inputs.flags.writeable = False
    model = mere.Model(mere.Ridge(1.0))
    tracemalloc.start()
    model.fit(inputs, inputs).fit([inputs, inputs], [inputs, inputs])
    model.run(inputs.reshape(10, -1, 8), last_only=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < inputs.nbytes / 20


def test_a_layer_alone_invents_no_missing_value():
    with pytest.raises(ValueError, match="row 1, column 0, is missing"):
        mere.NLAT1()([[1, 2], [np.nan, 3]])


def test_a_path_and_a_transposed_series_are_pointed_out():
    with pytest.raises(TypeError, match="read a file first"):
        mere.Forecaster().fit("series.csv")
    across = np.random.default_rng(0).normal(size=(3, 500))
    with pytest.warns(RuntimeWarning, match="transposed"):
        mere.Model(mere.ESN(5), mere.Ridge(1)).fit(across, across)
