"""Threads, callbacks, signals, forks and lifetimes."""

import copy
import gc
import itertools
import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mere

LONG = 3_000_000  # steps of the slow model: minutes, unless they are stopped


class Stop(Exception):
    pass


@pytest.fixture
def slow():
    cell = mere.ESN(600, weights=mere.uniform(0.01))
    return mere.Model(cell, mere.Ridge(weights=np.full((1, 600), 1e-3), bias=0), inputs=1)


def during_forecast(model, action):
    """Calls the action from the first progress report of a long forecast, then stops that."""

    def report(stage, fraction):
        action()
        raise Stop

    with pytest.raises(Stop):
        model.forecast(LONG, progress=report)


def test_threads_that_share_a_model_take_turns():
    counter = mere.ESN(1, weights=[[1]], input_weights=[[1]], bias=0, activation="identity")
    model = mere.Model(counter)

    def work(_):
        for _ in range(50):
            model.step(1.0)
            assert_array_equal(np.diff(model.run(np.ones(200))[:, 0]), 1)
            assert model.run([np.ones((7, 1))], last_only=True) == 7

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert model.state() == 4 * 50 * 201


def test_eight_fits_at_once_equal_the_serial_ones(waves):
    def fit(seed):
        return mere.Model(mere.ESN(200), mere.Ridge(1e-2), seed=seed).fit(waves, waves).weights(-1)

    with ThreadPoolExecutor(8) as pool:
        assert_allclose(list(pool.map(fit, range(8))), list(map(fit, range(8))), atol=1e-8)


def test_every_call_may_meet_every_other(model, waves):
    calls = [
        lambda: model.fit(waves[:-1], waves[1:], warmup=50),
        lambda: model.run([waves, waves]),
        lambda: model.forecast(5),
        lambda: model.weights(-1),
        lambda: pickle.dumps(model),
        lambda: repr(model.copy()),
        model.reset,
    ]
    weights = model.weights(-1)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda call: call(), calls * 20))
    assert_allclose(model.weights(-1), weights, atol=1e-5)


def test_a_long_call_lets_other_threads_run_and_stops_on_ctrl_c(slow):
    slow.step(1.0)
    before = slow.state()
    timer = threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        slow.forecast(LONG)
    timer.join()
    assert_array_equal(slow.state(), before)


@pytest.mark.parametrize("name", ["lorenz", "mackey_glass", "kuramoto_sivashinsky"])
def test_a_generator_stops_on_ctrl_c(name):
    generate = getattr(mere.datasets, name)
    timer = threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        generate(100_000, dt=5000 if name == "mackey_glass" else 10)  # minutes of work
    timer.join()


@pytest.mark.parametrize(
    ("layer", "stage"),
    [
        (mere.ESN(20_000), "finding the spectral radius"),
        (mere.ESN(500, weights=mere.orthogonal()), "drawing orthogonal weights"),
    ],
)
def test_building_a_large_model_can_be_stopped(layer, stage):
    def stop(reported, _):
        raise InterruptedError(reported)

    threads = mere.threads()
    mere.set_threads(1)
    with pytest.raises(InterruptedError, match=stage):
        mere.Forecaster(model=mere.Model(layer, mere.Ridge())).fit(np.arange(50), progress=stop)
    mere.set_threads(threads)


def test_building_attends_to_signals():
    """Those that came during a call that did not would be handled once, after it."""
    handled = itertools.count(1)

    def interrupt(*_):
        if next(handled) == 4:
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
            mere.Model(mere.ESN(200_000), inputs=1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def test_waiting_for_a_turn_stops_on_ctrl_c(slow):
    inside, done = threading.Event(), threading.Event()
    other = threading.Thread(
        target=during_forecast, args=(slow, lambda: (inside.set(), done.wait()))
    )
    other.start()
    inside.wait()
    timer = threading.Timer(0.05, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        slow.reset()
    done.set()
    other.join()
    timer.join()
    assert slow.step(0.0).shape == (1,)


def test_a_callback_cannot_change_the_model_that_calls_it(slow):
    def reenter():
        for call in (slow.reset, slow.copy, lambda: slow.fit([1, 2], [1, 2])):
            with pytest.raises(RuntimeError, match="busy"):
                call()
        assert mere.Model(mere.Pad(2)).run([1]).tolist() == [[1, 2]]

    during_forecast(slow, reenter)


def test_a_callback_may_drop_all_that_the_call_uses(slow):
    series = [np.ones((600, 1)), np.ones((600, 1))]
    expected = slow.run(series, last_only=True)
    fractions = []

    def drop(stage, fraction):
        series.clear()
        slow.__init__(mere.Pad())
        gc.collect()
        fractions.append(fraction)

    assert_array_equal(slow.run(series, last_only=True, progress=drop), expected)
    assert fractions
    assert 0 <= min(fractions) <= max(fractions) <= 1


def test_the_bar_is_drawn_and_wiped(slow, capsys):
    slow.forecast(1000, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "% forecasting" in err
    assert err.endswith(" \r")


def test_results_outlive_their_model(unfitted, waves):
    model = unfitted.copy().fit(waves, waves)
    weights, layer, expected = model.weights(-1), model.layers[0].layer, model.weights(-1).copy()
    del model
    gc.collect()
    assert_array_equal(weights, expected)
    assert layer.neurons == 30


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_copies_keep_weights_state_and_sums(clone, model, unfitted, waves):
    assert_array_equal(clone(model).forecast(20), model.forecast(20))
    assert repr(clone(unfitted)) == repr(unfitted)
    unfitted.features(waves)
    begun = clone(unfitted).partial_fit(waves, waves[:, 0])
    continued = clone(begun).partial_fit(waves, waves[:, 1])
    assert_allclose(
        continued.run(waves), begun.partial_fit(waves, waves[:, 1]).run(waves), atol=1e-6
    )


def in_forked_child(function):
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: writer.send(function()))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    try:
        assert reader.poll(60)
        return reader.recv()
    finally:
        child.kill()
        child.join()


def test_a_forked_child_fits_as_its_parent_did(waves):
    def fit():
        return mere.Model(mere.ESN(300), mere.Ridge(1e-2)).fit(waves, waves).run(waves)

    assert_allclose(fit(), in_forked_child(fit), atol=1e-9)


def test_a_fork_during_another_threads_call_does_not_hang(slow):
    def use():
        try:
            return slow.reset() and "worked"
        except RuntimeError as error:
            return str(error)

    answers = []
    with ThreadPoolExecutor(1) as pool:

        def fork(*_):
            if len(answers) < wanted:
                answers.append(pool.submit(in_forked_child, use).result())

        wanted = 1
        during_forecast(slow, fork)
        wanted = 2
        slow.run([np.ones((3000, 1))], progress=fork)
    assert "was being changed when this process was forked" in answers[0]
    assert answers[1] == "worked"


def test_the_interpreter_may_exit_while_a_daemon_thread_fits(python):
    script = """
import threading, time, numpy as np, mere
def fit():
    while True:
        mere.Model(mere.ESN(500), mere.Ridge(1.0)).fit(np.ones(9000), np.ones(9000))
threading.Thread(target=fit, daemon=True).start()
time.sleep(0.2)
print("done")
"""
    assert python("-c", script) == "done\n"


def test_importing_is_light_and_leaves_numpy_alone(python):
    script = """
import os, sys, numpy, threadpoolctl
pools, environment = threadpoolctl.threadpool_info(), dict(os.environ)
import mere
mere.set_threads(1)
assert mere.threads() == 1
assert all(pool in threadpoolctl.threadpool_info() for pool in pools)
assert environment == dict(os.environ)
print(*{"pandas", "scipy", "sklearn", "matplotlib"} & set(sys.modules))
"""
    assert python("-c", script) == "\n"
