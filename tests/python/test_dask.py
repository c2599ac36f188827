"""Fitting and tuning on Dask: on a cluster of worker processes, and chunk by chunk in this one."""

import logging
import os
import signal
from pathlib import Path
from unittest import mock

import dask
import dask.array as da
import distributed
import numpy as np
import pytest

import mere


@pytest.fixture(scope="module")
def client():
    with (
        # Dask limits its workers' threads through this process's environment, and leaves it so
        mock.patch.dict(os.environ),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def data():
    u, y = mere.datasets.narma10(6000)
    u[2995:3005], y[1000:1010] = np.nan, np.nan
    return 50 + 10 * u, y


def network(cell=None, **options):
    cell = cell or mere.ESN(40, **options)
    return mere.Model(cell, mere.Delay(3), mere.Ridge(1e-3), standardise=True, seed=2)


def assert_same(got, wanted, u):
    """Both the states that fitting left, and the readouts."""
    np.testing.assert_allclose(got.run(u[:200]), wanted.run(u[:200]), rtol=0, atol=1e-8)


@pytest.mark.parametrize("rows", [7, 1500])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"state_noise": 0.01},
        {"feedback_weights": mere.uniform(0.1)},
        {"leak": 0.001},
        {"cell": mere.Spiking(40)},
    ],
    ids=["plain", "noise", "feedback", "slow", "spiking"],
)
def test_chunks_give_the_fit_of_the_whole(data, options, rows):
    u, y = (part[: 30 * rows] for part in data)
    with dask.config.set(scheduler="synchronous"):
        got = mere.dask.fit(network(**options), da.from_array(u, rows), y, 20)
    assert_same(got, network(**options).fit(u, y, 20), u)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_scaling_holds_in_any_unit(data, unit):
    u, y = unit * data[0], data[1]
    with dask.config.set(scheduler="synchronous"):
        got = mere.dask.fit(network(), da.from_array(u, 2000), y, 20)
    assert_same(got, network().fit(u, y, 20), u)


def test_feedback_keeps_the_last_target_through_a_chunk_without_any(data):
    u, y = data[0], data[1].copy()
    y[1900:4100] = np.nan
    options = {"feedback_weights": mere.uniform(0.1)}
    with dask.config.set(scheduler="synchronous"):
        got = mere.dask.fit(network(**options), da.from_array(u, 2000), y, 20)
    assert_same(got, network(**options).fit(u, y, 20), u)


def test_an_infinity_is_named_by_its_row_in_the_whole(data):
    u = data[0].copy()
    u[4321] = np.inf
    with dask.config.set(scheduler="synchronous"), pytest.raises(ValueError, match=r"\[4321, 0]"):
        mere.dask.fit(network(), da.from_array(u, 2000), data[1])


def test_a_seam_that_fails_unforeseen_is_caught(data):
    # both leads lie in a gap of the input, so they agree with each other but not with the truth
    u, y = data[0].copy(), data[1]
    u[500:3500] = np.nan
    got = mere.dask.fit(network(), da.from_array(u, 3000), y, 20)
    assert_same(got, network().fit(u, y, 20), u)


def test_refusals_leave_the_model_unfitted(data):
    u, y = (da.from_array(part, 2000) for part in data)
    bounded = mere.Model(mere.ESN(20), mere.Ridge(1e-3, bounded=True))
    with pytest.raises(ValueError, match="keep_scaling"):
        mere.dask.fit(bounded, u, y)
    with pytest.raises(ValueError, match="leaves none"):
        mere.dask.fit(network(), u, y, 6000)
    with pytest.raises(ValueError, match="5999"):
        mere.dask.fit(network(), u, y[1:])
    mere.dask.fit(bounded.fit_scaling(*data), u, y, keep_scaling=True)
    assert_same(bounded, bounded.copy().fit(*data), data[0])


def test_many_series_in_each_form(client, data):
    u, y = (part.reshape(6, 1000, 1) for part in data)
    wanted = network().fit(u, y, 20)
    mixed = [u[0], u[1], dask.delayed(u[2]), da.from_array(u[3], 400), client.scatter(u[4]), u[5]]
    for inputs, targets in [(da.from_array(u, (4, 500, 1)), y), (mixed, list(y))]:
        got = mere.dask.fit(network(), inputs, targets, 20, client=client)
        assert_same(got, wanted.copy(), data[0])


def test_a_fit_survives_the_death_of_a_worker(client, data, tmp_path):
    def die_once(block, block_id=None, marker=tmp_path / "died", parent=os.getpid()):  # noqa: B008
        if block_id == (3, 0) and os.getpid() != parent and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    u, y = data
    inputs = da.from_array(u, 1000).map_blocks(die_once, dtype=float)
    model = mere.Model(mere.ESN(40, input_weights=mere.uniform(0.01)), mere.Ridge(1e-3))
    got = mere.dask.fit(model.copy(), inputs, y, 20, client=client)
    assert Path(tmp_path / "died").exists()
    assert_same(got, model.fit(u, y, 20), u)


def test_tuning_survives_the_death_of_a_worker(client, data):
    client.wait_for_workers(2)
    victims = [min(client.run(os.getpid).values())]

    def kill_midway(stage, fraction):
        if stage == "tuning" and fraction > 0.3 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    u, y = (part[:900] for part in data)
    settings = {"model": mere.Model(mere.ESN(60), mere.Ridge()), "trials": 24}
    spread = mere.tune(u, y, client=client, progress=kill_midway, **settings)
    alone = mere.tune(u, y, **settings)
    assert not victims
    assert spread.trials == alone.trials
    assert (spread.description, spread.report.test[:3]) == (
        alone.description,
        alone.report.test[:3],
    )
