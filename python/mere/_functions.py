"""The library's settings, and measures that need no model."""

from __future__ import annotations

from . import _core
from ._arrays import Data, pack_weights
from ._descriptions import SparseMatrix


def set_threads(count: int) -> None:
    """Sets how many threads this thread's later calls may use; 0 means one for each core."""
    _core.set_threads(count)


def threads() -> int:
    """Gives the number of threads that this thread's calls may use."""
    return _core.threads()


def instruction_set() -> str:
    """Names the vector instructions that new models use: "baseline", "avx2" or "avx512"."""
    return _core.instruction_set()


def spectral_radius(weights: Data | SparseMatrix, leak: float = 1.0) -> float:
    """Gives the largest modulus among the eigenvalues of leak W + (1 - leak) I."""
    return _core.spectral_radius(pack_weights(weights, "the weights"), leak)
