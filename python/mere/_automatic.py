"""What the scikit-learn estimators that choose their own settings have in common."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from ._model import Model

# for scikit-learn's checks of arrays: NaN is a missing value
NUMBERS = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}


class Automatic(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self, neurons: int | None = None, *, model: Model | None = None, seed: int | None = None
    ) -> None:
        self.neurons = neurons
        self.model = model
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")
