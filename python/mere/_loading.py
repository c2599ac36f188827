"""Loads the C module, on no more threads than a limit such as ulimit -v has room for.

OpenBLAS maps 128 MB for each core as it loads, and tries for ever if it is refused one.
"""

import os
import resource
from importlib import import_module
from pathlib import Path

_THREAD_BYTES = 280e6  # two of OpenBLAS's buffers and a stack
_CODE_BYTES = 90e6


def _room() -> float | None:
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    if max(limits) == resource.RLIM_INFINITY == min(limits):
        return None
    pages = Path("/proc/self/statm").read_text().split()
    return min(
        limit - int(used) * resource.getpagesize()
        for limit, used in zip(limits, (pages[0], pages[5]), strict=True)
        if limit != resource.RLIM_INFINITY
    )


def _load_within(room: float) -> None:
    if room < _CODE_BYTES + _THREAD_BYTES:
        needed = (_CODE_BYTES + _THREAD_BYTES) / 1e6
        message = f"mere needs {needed:.0f} MB of memory, and ulimit leaves {room / 1e6:.0f} MB"
        raise MemoryError(message)
    most = max(int(room / 2 / _THREAD_BYTES), 1)  # half is left for the work
    asked = os.environ.get("OMP_NUM_THREADS")
    if (int(asked) if asked and asked.isdigit() else os.cpu_count() or 1) <= most:
        return
    os.environ["OMP_NUM_THREADS"] = str(most)
    try:
        import_module("._core", __package__)
    finally:
        if asked is None:
            del os.environ["OMP_NUM_THREADS"]
        else:
            os.environ["OMP_NUM_THREADS"] = asked


if _room() is not None:
    import_module("numpy")  # which has an OpenBLAS of its own
    _load_within(_room() or 0)
