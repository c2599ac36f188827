"""Loads the C module, with the settings that OpenBLAS and OpenMP read only as they load."""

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


def _thread_limit() -> dict[str, str]:
    """OpenBLAS maps 128 MB for each core, and tries for ever if a limit refuses it one."""
    if _room() is None:
        return {}
    import_module("numpy")  # which has an OpenBLAS of its own
    room = _room() or 0
    if room < _CODE_BYTES + _THREAD_BYTES:
        needed = (_CODE_BYTES + _THREAD_BYTES) / 1e6
        message = f"mere needs {needed:.0f} MB of memory, and ulimit leaves {room / 1e6:.0f} MB"
        raise MemoryError(message)
    most = max(int(room / 2 / _THREAD_BYTES), 1)  # half is left for the work
    asked = os.environ.get("OMP_NUM_THREADS")
    wanted = int(asked) if asked and asked.isdigit() else os.cpu_count() or 1
    return {"OMP_NUM_THREADS": str(most)} if wanted > most else {}


def _short_spinning() -> dict[str, str]:
    """By default a waiting thread spins for milliseconds, on a core that others may need."""
    chosen = "GOMP_SPINCOUNT" in os.environ or "OMP_WAIT_POLICY" in os.environ
    return {} if chosen else {"GOMP_SPINCOUNT": "3000"}


def _load_with(settings: dict[str, str]) -> None:
    before = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        import_module("._core", __package__)
    finally:
        for name in settings:
            del os.environ[name]
        os.environ.update(before)


_load_with(_thread_limit() | _short_spinning())
