"""Any scikit-learn estimator as a readout."""

from __future__ import annotations

from typing import Any, Literal, Self

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.utils import get_tags

from . import _core
from ._arrays import Array, Data, as_count, as_floats, split_like
from ._descriptions import Layer, core_options
from ._kinds import KINDS
from ._model import Model
from ._names import as_row


class EstimatorModel:
    """Layers, and then a scikit-learn regressor or classifier in the place of a readout.

    It is copied and stored by pickle. If the estimator is a linear regressor, to_model gives an
    ordinary Model, which is saved, shrunk and exported.

    Parameters
    ----------
    layers : Layer
        the layers before the estimator, without a readout or feedback
    estimator : scikit-learn estimator
        is cloned by fit, once for each target if it takes only one; the result is `estimator_`
    seed, precision
        as for Model
    """

    def __init__(
        self,
        *layers: Layer,
        estimator: Any,
        seed: int | None = None,
        precision: Literal["f64", "f32"] | None = None,
    ) -> None:
        if isinstance(estimator, type) or not hasattr(estimator, "predict"):
            raise TypeError(f"the estimator must be an object such as Lasso(), not {estimator!r}")
        self.body = Model(*layers, seed=seed, precision=precision)
        self.estimator = estimator

    def _fitted(self) -> Any:
        if not hasattr(self, "estimator_"):
            raise ValueError("the estimator is not fitted yet")
        return self.estimator_

    def _new_estimator(self, outputs: int) -> Any:
        estimator = clone(self.estimator)
        if outputs == 1 or get_tags(estimator).target_tags.multi_output:
            return estimator
        return (MultiOutputClassifier if is_classifier(estimator) else MultiOutputRegressor)(
            estimator
        )

    def _taught_body(self, series: tuple[Array, ...], warmup: int) -> Model:
        body = self.body.copy()
        body._call(series[0].shape[1], None, lambda engine: None)
        if body.info.has_readout:
            raise ValueError("the estimator takes the place of a readout, so the layers have none")
        if any(_is_plastic(each.layer) for each in body.layers):
            body.fit_plasticity(list(series), warmup)
        return body

    def fit(self, inputs: Data, targets: Data, warmup: int = 0, *, last_only: bool = False) -> Self:
        """As Model.fit, except that a row which lacks any of its targets is left out."""
        series, wanted = self.body._examples(inputs, targets, last_only, anew=True)
        skip = 0 if last_only else as_count(warmup, "warmup")
        lengths = [1 if last_only else len(one) for one in series]
        if lengths != [len(one) for one in wanted]:
            raise ValueError("the inputs and the targets differ in their series or rows")
        body = self._taught_body(series, warmup)

        # the last series runs on the body's own state, to leave that at its end
        parts = list(body.features(list(series[:-1]), last_only=last_only)) if series[1:] else []
        parts.append(body.reset().features(series[-1], last_only=last_only))
        x = _join([np.atleast_2d(part)[skip:] for part in parts])
        y = _join([one[skip:] for one in wanted])
        known = ~np.isnan(y).any(axis=1)
        if not known.any():
            raise ValueError(f"no row after a warmup of {skip} has all its targets")
        if not known.all():
            x, y = x[known], y[known]
        estimator = self._new_estimator(y.shape[1]).fit(x, y[:, 0] if y.shape[1] == 1 else y)
        body._note_names(inputs, anew=True)
        self.body, self.estimator_, self._last = body, estimator, y[-1].copy()
        self._linear = _linear_form(estimator, x[:: len(x) // 16 + 1])
        return self

    def _predict(self, features: Array) -> Array:
        if self._linear is not None:
            return features @ self._linear[0].T + self._linear[1]
        return as_floats(self.estimator_.predict(features), "predictions").reshape(
            len(features), -1
        )

    def run(self, inputs: Data, *, last_only: bool = False) -> Any:
        """As Model.run."""
        self._fitted()
        series, many = self.body._series(inputs)
        if many:
            features = self.body.features(list(series), last_only=last_only)
            rows = self._predict(features if last_only else _join(features))
            return rows if last_only else split_like(rows, inputs, series)
        rows = self._predict(np.atleast_2d(self.body.features(series[0], last_only=last_only)))
        self._last = rows[-1].copy()
        return rows[0] if last_only else rows

    def step(self, row: Data) -> Array:
        """As Model.step."""
        output: Array = self.run(as_row(row, "the row"))[0]
        return output

    def forecast(self, steps: int) -> Array:
        """As Model.forecast."""
        self._fitted()
        if len(self._last) != self.body.info.inputs:
            raise ValueError("a forecast needs as many outputs as inputs")
        rows = np.empty((as_count(steps, "steps"), len(self._last)))
        for row in rows:
            row[:] = self.step(self._last)
        return rows

    def reset(self) -> Self:
        """Puts the state at rest."""
        self.body.reset()
        if hasattr(self, "estimator_"):
            self._last = np.zeros_like(self._last)
        return self

    def to_model(self) -> Model:
        """Gives the same as an ordinary Model, at rest, if the estimator is a linear regressor."""
        estimator = self._fitted()
        if self._linear is None:
            raise TypeError(f"{estimator!r} is not a linear regressor, so no readout equals it")
        weights, bias = self._linear
        network = self.body._network()
        readout = _core.spec_new(
            "ridge", core_options(KINDS["ridge"], {"weights": weights, "bias": bias})
        )
        layers = (*dict(_core.spec_given(network))["layers"], readout)
        whole = _core.spec_with(network, {"layers": layers, "outputs": len(weights)})
        return Model._of(_core.engine_new(whole))


def _is_plastic(layer: Layer) -> bool:
    epochs = layer._kind.options.get("epochs")
    return epochs is not None and bool(layer.options.get("epochs", epochs.default))


def _join(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _linear_form(estimator: Any, rows: Array) -> tuple[Array, Array] | None:
    """Gives the estimator's weights and bias, if they make its predictions of these rows."""
    wrapped = isinstance(estimator, MultiOutputRegressor)
    parts = estimator.estimators_ if wrapped else [estimator]
    if is_classifier(estimator) or not all(
        hasattr(p, "coef_") and hasattr(p, "intercept_") for p in parts
    ):
        return None
    weights = np.vstack([np.atleast_2d(np.asarray(part.coef_, float)) for part in parts])
    bias = np.hstack([part.intercept_ for part in parts]) + np.zeros(len(weights))
    expected = estimator.predict(rows).reshape(len(rows), -1)
    if weights.shape != (expected.shape[1], rows.shape[1]):
        return None
    rounding = 1e-12 * (np.abs(rows) @ np.abs(weights.T) + np.abs(bias))
    return (
        (weights, bias) if (np.abs(rows @ weights.T + bias - expected) <= rounding).all() else None
    )
