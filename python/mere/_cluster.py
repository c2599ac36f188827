"""Carries a tuner's orders to Dask workers, and their outcomes back."""

from __future__ import annotations

import contextlib
import math
import time
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array
from ._progress import Callback


class _OutOfTimeError(Exception):
    pass


def aligned(series: tuple[Array, ...]) -> tuple[Array, ...]:
    """Arrays that came from another process may start at any byte of a message."""
    return tuple(np.require(one, np.float64, ["C", "A"]) for one in series)


def _hold(task: _core.Task) -> _core.Task:
    return task


def run_trial(
    task: _core.Task, goal: int, description: str, order: tuple[Any, ...], seconds: float
) -> bytes | None:
    deadline = time.monotonic() + seconds
    task = (aligned(task[0]), task[1] and aligned(task[1]), *task[2:])

    def watch(stage: str, fraction: float) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTimeError

    with contextlib.suppress(_OutOfTimeError):
        return _core.tune_run(task, goal, (_core.spec_parse(description), *order), watch)
    return None


def _wait(sent: list[Any], deadline: float) -> None:
    with contextlib.suppress(TimeoutError):
        for one in sent:
            left = max(deadline - time.monotonic(), 1e-3)
            if not isinstance(one, bytes):
                one.result(timeout=left if math.isfinite(left) else None)


def _outcome(sent: Any) -> bytes | None:
    if isinstance(sent, bytes):
        return sent
    if sent.done():
        outcome: bytes | None = sent.result()
        return outcome
    sent.cancel()
    return None


def search_on(
    client: Any, tuner: _core.Tuner, task: _core.Task, goal: int, report: Callback | None
) -> None:
    # unlike scattered data, a task's result comes back if the worker that held it dies
    held = client.submit(_hold, task, pure=False)

    def send(order: Any, seconds: float) -> Any:
        if isinstance(order, bytes):
            return order
        description = _core.spec_print(order[0])
        return client.submit(run_trial, held, goal, description, order[1:], seconds, pure=False)

    while True:
        orders, spent, seconds = _core.tuner_ask(tuner)
        if not orders:
            return
        if report:
            report("tuning", spent)
        sent = [send(order, seconds) for order in orders]
        try:
            _wait(sent, time.monotonic() + seconds)
        finally:
            _core.tuner_tell(tuner, tuple(_outcome(one) for one in sent))
