"""The part of a Model that reads examples and learns from them."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Self

import numpy as np

from . import _core
from ._arrays import Array, Data, as_count, as_matrix, as_series, as_targets, check_time_first
from ._holder import Result, is_ready
from ._inspection import Inspectable
from ._names import as_row, names_of
from ._progress import Progress, Reporting
from ._sums import Sums


class Trainable(Inspectable):
    def _series(self, inputs: Data, *, anew: bool = False) -> tuple[tuple[Array, ...], bool]:
        engine = self._engine
        width = None if engine is None else _core.widths(engine)[0]
        series, many = as_series(self._matched(inputs, anew=anew), "the inputs", width)
        if many and engine is None and names_of(inputs) is None:
            check_time_first(series, "Transpose them, or state the width with Model(inputs=...)")
        return series, many

    def _examples(
        self, inputs: Data, targets: Data, last_only: bool, *, anew: bool = False
    ) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
        series, many = self._series(inputs, anew=anew)
        wanted = self._matched(targets, targets=True, anew=anew)
        return series, as_targets(wanted, series, many, last_only)

    def _target_rows(self, targets: Data) -> Array:
        return as_matrix(self._matched(targets, targets=True), "the targets")

    def _any_examples(
        self, inputs: Data | None, targets: Data | None
    ) -> tuple[tuple[Array, ...] | None, tuple[Array, ...] | None]:
        if inputs is None and targets is None:
            return None, None
        if inputs is None or targets is None:
            raise TypeError("give both inputs and targets, or neither")
        return self._examples(inputs, targets, False)

    def _train(
        self,
        function: Callable[..., Result],
        inputs: Data,
        targets: Data,
        warmup: int,
        last_only: bool,
        progress: Progress,
        *,
        anew: bool = False,
    ) -> Result:
        series, wanted = self._examples(inputs, targets, last_only, anew=anew)
        warmup = as_count(warmup, "warmup")
        if self._engine is None:
            known = (~np.isnan(part[0 if last_only else warmup :, 0]) for part in wanted)
            _core.fit_check(self._description, sum(map(np.count_nonzero, known)))
        with Reporting(progress) as report:
            result = self._call(
                series[0].shape[1],
                wanted[0].shape[1],
                lambda engine: function(engine, series, wanted, warmup, last_only, report),
            )
        self._note_names(inputs, targets, anew=anew)
        return result

    def fit(
        self,
        inputs: Data,
        targets: Data,
        warmup: int = 0,
        *,
        last_only: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Trains the readout to put out row t of `targets` for row t of `inputs`.

        Each series starts from rest, and its first `warmup` rows are not fitted. The state is left
        at the end of the last series, ready to forecast. With `last_only`, `targets` has one row
        for each series, which is fitted at that series' last step. `progress` is True for a bar,
        or a function of a stage and a fraction, which may raise to stop the call.
        """
        self._train(_core.fit, inputs, targets, warmup, last_only, progress, anew=True)
        shape: tuple[int, ...] = getattr(inputs, "shape", ())
        if len(shape) == 2 and self.info.outputs == shape[1] > 50 * shape[0]:
            message = f"the data has shape {shape}; if it is transposed, time must come first"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return self

    def partial_fit(
        self,
        inputs: Data,
        targets: Data,
        warmup: int = 0,
        *,
        last_only: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Fits the readout to these rows and to those of all earlier calls of partial_fit.

        One series goes on from the present state, so a long one can come in pieces; several each
        start from rest. A model that standardises takes its scaling from the first call.
        """
        self._train(_core.partial_fit, inputs, targets, warmup, last_only, progress)
        return self

    def learn(
        self, inputs: Data, targets: Data, warmup: int = 0, *, progress: Progress = False
    ) -> Array:
        """Runs a series from the present state, while an RLS or LMS readout learns row by row.

        It gives each row's outputs from before its target was learned. A model with feedback hears
        its own outputs, not the targets.
        """
        rows, wanted = self._rows(inputs), self._target_rows(targets)
        warmup = as_count(warmup, "warmup")
        if self._engine is None:
            _core.fit_check(self._description, 0)
        with Reporting(progress) as report:
            outputs = self._call(
                rows.shape[1],
                wanted.shape[1],
                lambda engine: _core.learn(engine, rows, wanted, False, warmup, report),
            )
        self._note_names(inputs, targets)
        return outputs

    def learn_step(self, row: Data, target: Data) -> Array:
        """As learn, for one row and its target. It gives a flat array."""
        return self.learn(as_row(row, "the row"), as_row(target, "the target")).reshape(-1)

    def learn_features(self, features: Data, targets: Data) -> Array:
        """As learn, from rows that the method features gave. It runs nothing."""
        rows, wanted = as_matrix(features, "the features"), self._target_rows(targets)
        inputs = self.info.inputs
        return self._call(
            inputs, wanted.shape[1], lambda engine: _core.learn(engine, rows, wanted, True, 0, None)
        )

    def fit_scaling(
        self, inputs: Data, targets: Data, warmup: int = 0, *, last_only: bool = False
    ) -> Self:
        """Settles the widths, any scaling and any plastic cells, as fit does. It precedes sums."""
        self._train(_core.fit_scaling, inputs, targets, warmup, last_only, False)
        return self

    def fit_plasticity(self, inputs: Data, warmup: int = 0, *, progress: Progress = False) -> Self:
        """Teaches the plastic cells, as fit does first. It needs neither targets nor a readout.

        Each cell starts afresh and takes `epochs` passes, without each series' first `warmup` rows.
        The state runs on through all of them.
        """
        series, _ = self._series(inputs)
        warmup = as_count(warmup, "warmup")
        with Reporting(progress) as report:
            self._call(
                series[0].shape[1],
                None,
                lambda engine: _core.fit_plasticity(engine, series, None, warmup, False, report),
            )
        self._has_learned = True
        self._note_names(inputs)
        return self

    def sums(
        self,
        inputs: Data,
        targets: Data,
        warmup: int = 0,
        *,
        last_only: bool = False,
        progress: Progress = False,
    ) -> Sums:
        """Runs each series from rest, and gives what a ridge readout needs to know of them."""
        return Sums(*self._train(_core.sums, inputs, targets, warmup, last_only, progress))

    def solve(self, sums: Sums) -> Self:
        """Fits the ridge readout to sums from this model or from its copies."""
        if not isinstance(sums, Sums):
            raise TypeError(f"solve needs the Sums that the method sums gives, not {sums!r}")
        _core.solve(self._built(), sums.data)
        return self

    def adapt(self, inputs: Data, *, features: bool = False, progress: Progress = False) -> Array:
        """As run, but layers with plasticity learn as they go; no other call lets them.

        It gives the features if asked to, or if the readout is not fitted yet.
        """
        rows = self._rows(inputs)

        def adapt(engine: _core.Engine) -> Array:
            return _core.run(engine, rows, features or not is_ready(engine), True, report)

        with Reporting(progress) as report:
            result = self._call(rows.shape[1], None, adapt)
        self._has_learned = True
        self._note_names(inputs)
        return result
