"""How the benchmarks time a task."""

import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

Task = Callable[[], Any]


class Timing(NamedTuple):
    seconds: list[float]  # of each call
    first: Any  # what the first call gave

    @property
    def best(self) -> float:
        return min(self.seconds)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def settle() -> None:
    """Lets the idle threads of the library that ran before stop spinning."""
    time.sleep(0.2)


def timed(task: Task, seconds: float = 0, calls: int = 1) -> Timing:
    """Calls a task at least `calls` times, and on until it has taken `seconds` in all."""
    times: list[float] = []
    total, first = 0.0, None
    while len(times) < calls or total < seconds:
        start = time.perf_counter()
        result = task()
        times.append(time.perf_counter() - start)
        total += times[-1]
        first = result if len(times) == 1 else first
    return Timing(times, first)
