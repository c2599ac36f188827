"""The `progress` argument of long calls."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import TypeAlias

Callback: TypeAlias = Callable[[str, float], object]
Progress: TypeAlias = bool | Callback | None


class _Bar:
    """Redraws one line of standard error, at most ten times a second."""

    WIDTH = 30

    def __init__(self) -> None:
        self.longest = 0
        self.next_draw = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        if time.monotonic() >= self.next_draw:
            self.next_draw = time.monotonic() + 0.1
            self.draw(
                f"[{'#' * round(fraction * self.WIDTH):<{self.WIDTH}}] {fraction:4.0%} {stage}"
            )

    def draw(self, line: str) -> None:
        self.longest = max(self.longest, len(line))
        print(f"\r{line:<{self.longest}}", end="" if line else "\r", file=sys.stderr, flush=True)


class Reporting:
    """Gives the library its callback, and wipes the bar afterwards."""

    __slots__ = ("callback",)

    def __init__(self, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be True, False or a function, not {progress!r}")
        self.callback = _Bar() if progress is True else progress if callable(progress) else None

    def __enter__(self) -> Callback | None:
        return self.callback

    def __exit__(self, *error: object) -> None:
        if isinstance(self.callback, _Bar) and self.callback.longest:
            self.callback.draw("")
