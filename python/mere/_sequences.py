"""Classification and regression of whole sequences, as scikit-learn estimators."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Callable
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _core
from ._arrays import Array, Data, as_count, as_floats, as_matrix, check_time_first
from ._automatic import NUMBERS, Automatic
from ._finetuning import finetune
from ._holder import FilePath
from ._model import Model, load
from ._names import by_name, names_of
from ._progress import Progress, Reporting
from ._reports import ExportReport, FinetuneReport, Precision, ShrinkReport
from ._shipping import export_form, optional_count, shrink_to_fit, warned_export, warned_shrink
from ._sound import as_steps, step_at
from ._task import description_of, task_of

Answers: TypeAlias = "tuple[str, ...] | Array"


def _items(data: Any) -> Any:
    """Gives the sequences of a list, or of an array or a column that holds them, or else None."""
    if not isinstance(data, list | tuple):
        if getattr(data, "ndim", 0) != 1 or data.dtype != object:
            return None
        data = list(data)
    return data if len(data) > 0 and np.ndim(data[0]) > 0 else None


def _is_table(items: Any) -> bool:
    """Whether they are a 2-D array written as lists of numbers."""
    alike = all(isinstance(item, list) and len(item) == len(items[0]) for item in items)
    return alike and np.ndim(items[0]) == 1


class _SequenceEstimator(Automatic):
    finetune_report: FinetuneReport | None = None  # of the latest finetune
    shrink_report: ShrinkReport | None = None  # of an estimator that shrink made

    def __init__(
        self,
        neurons: int | None = None,
        *,
        model: Model | None = None,
        seed: int | None = None,
        channels_first: bool | None = None,
        sample_rate: float | None = None,
    ) -> None:
        super().__init__(neurons, model=model, seed=seed)
        self.channels_first = channels_first
        self.sample_rate = sample_rate

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _learn_answers(self, y: Any) -> None:
        raise NotImplementedError

    def _answers(self, y: Any) -> Answers:
        raise NotImplementedError

    def _weights(self, y: Any, sample_weight: Any) -> tuple[Array | None, bool]:
        """Gives a column of weights, and whether a rare class is to get no more than they say."""
        if sample_weight is None:
            return None, False
        weights = as_floats(np.asarray(sample_weight), "sample_weight")
        if weights.shape != np.shape(np.asarray(y))[:1]:
            raise ValueError(
                f"sample_weight needs a number for each sequence, but has shape {weights.shape}"
            )
        return weights[:, None], False

    def _recall(self, task: dict[str, Any]) -> None:
        """Takes from a loaded model's task what _learn_answers would have noted."""
        raise NotImplementedError

    def _sequences(self, X: Any, *, reset: bool = False) -> tuple[Array, ...]:
        if reset and self.sample_rate is not None:
            return as_steps(X, step_at(self.sample_rate), bool(self.channels_first))
        if not reset and self.sample_rate is not None and _core.sample_rate(self._engine()):
            return as_steps(X, _core.widths(self._engine())[0], bool(self.channels_first))
        items = _items(X)
        if getattr(X, "ndim", 0) != 3 and (items is None or (reset and _is_table(items))):
            return self._one_in_each_row(X, reset)
        if items is None:
            array = as_floats(X, "X")
            sequences = tuple(
                as_floats(array.swapaxes(1, 2), "X") if self.channels_first else array
            )
        else:
            names = None if reset else _core.names(self._engine())[0]
            sequences = tuple(
                as_matrix(np.transpose(item) if self._turns(item) else item, f"sequence {i} of X")
                for i, item in enumerate(by_name(items, names, "X"))
            )
        unsure = sequences and self.channels_first is None and names_of(items) is None
        if unsure and (reset or sequences[0].shape[1] != _core.widths(self._engine())[0]):
            cure = "Set channels_first=True to read them so, or False if they are as meant"
            check_time_first(sequences, cure)
        return sequences

    def _turns(self, sequence: Any) -> bool:
        return bool(self.channels_first) and names_of(sequence) is None

    def _one_in_each_row(self, X: Any, reset: bool) -> tuple[Array, ...]:
        rows = as_floats(validate_data(self, X, reset=reset, **NUMBERS), "X")
        # a model from a file, or of other forms of X, has no n_features_in_ to check
        if not reset and not hasattr(self, "n_features_in_"):
            steps = task_of(self.model_).get("steps")
            if rows.shape[1] != steps if steps else rows.shape[1] == 1:
                raise ValueError(
                    f"a 2-D X has a sequence in each row, and nothing else, but its rows have "
                    f"{rows.shape[1]} values and the fitted sequences had {steps or 'more'}: pass "
                    "one sequence, or those of other lengths, in a list"
                )
        return tuple(rows[:, :, None])

    def _engine(self) -> _core.Engine:
        check_is_fitted(self)
        return self.model_._built()

    def _outputs(self, X: Data) -> Array:
        return _core.sequences_predict(self._engine(), self._sequences(X))

    def _adopt(self, model: Model) -> None:
        self.model_ = model
        task = task_of(model)
        self.chosen_ = task.get("chosen")
        self.validation_ = task.get("validation", np.nan)

    def _adopt_fitted(self, model: Model, X: Data) -> None:
        """Notes in a new model what only Python knows of the data."""
        if self.sample_rate is None:
            model._note_names(_items(X))
        self._adopt(model)

    def fit(self, X: Data, y: Any, sample_weight: Any = None) -> Self:
        """Chooses the settings by cross-validation, and fits, on all the sequences.

        A sequence of weight 2 counts as two that are alike, and one of weight 0 is left out.
        """
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        seed = None if self.seed is None else as_count(self.seed, "seed")
        settings = (description_of(self.model), optional_count(self.neurons, "neurons"), seed)
        # a failure leaves this estimator as it was
        new = copy.copy(self)
        for name in ("n_features_in_", "feature_names_in_", "finetune_report", "shrink_report"):
            new.__dict__.pop(name, None)
        sequences = new._sequences(X, reset=True)
        if len(sequences) == 1:
            raise ValueError("at least 2 sequences are needed, but X has 1 sample")
        new._learn_answers(y)
        data = (sequences, new._answers(y), *new._weights(y, sample_weight))
        engine = _core.sequences_fit(*data, *settings, self.sample_rate or 0)
        new._adopt_fitted(Model._of(engine), X)
        self.__dict__ = new.__dict__
        return self

    def finetune(
        self,
        X: Data,
        y: Any,
        *,
        epochs: int | None = None,
        seed: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Trains the neurons in place, as Model.finetune does; a classifier's by cross-entropy."""
        engine = _core.engine_copy(self._engine())  # copies of the estimator share its model
        data = (self._sequences(X), self._answers(y))
        report = finetune(engine, data, "sequences", 1, epochs, None, None, seed, force, progress)
        self._adopt(Model._of(engine))
        self.finetune_report = self.model_.finetune_report = report
        return self

    def shrink(
        self,
        X: Data,
        y: Any,
        neurons: int | None = None,
        *,
        sample_weight: Any = None,
        tolerance: float | None = None,
        seed: int = 0,
        force: bool = False,
        progress: Progress = False,
    ) -> Self:
        """Gives a far smaller estimator with its `shrink_report`, as Model.shrink does."""
        weights = self._weights(y, sample_weight)
        data = (self._engine(), self._sequences(X), self._answers(y), *weights)
        settings = (optional_count(neurons, "neurons"), tolerance, as_count(seed, "seed"))
        with Reporting(progress) as callback:
            engine, fields = _core.sequences_shrink(*data, *settings, force, callback)
        small = copy.copy(self)
        small._adopt(Model._of(engine))
        small.shrink_report = small.model_.shrink_report = warned_shrink(fields, stacklevel=3)
        return small

    def shrink_to_fit(
        self,
        X: Data,
        y: Any,
        *,
        flash: int | None = None,
        ram: int | None = None,
        weights: int | None = None,
        precision: Precision = "f32",
        arduino: bool = False,
        seed: int = 0,
        progress: Progress = False,
    ) -> tuple[Self, ExportReport]:
        """Gives the best copy whose export takes at most so many bytes, and its report."""
        limits = {"flash": flash, "ram": ram, "weights": weights}
        form = export_form(precision, arduino)
        data = (self._sequences(X), self._answers(y), True)
        engine, report = shrink_to_fit(self._engine(), data, limits, form, seed, progress)
        small = copy.copy(self)
        small._adopt(Model._of(engine))
        return small, report

    def export(
        self,
        path: FilePath,
        X: Data | None = None,
        y: Any = None,
        *,
        precision: Precision | None = None,
        arduino: bool = False,
        force: bool = False,
    ) -> ExportReport:
        """Writes the model as C, checked on X and y if they are given, as Model.export does."""
        if (X is None) != (y is None):
            raise ValueError("checking the code needs both X and y")
        target = (self._engine(), os.fsencode(path), export_form(precision, arduino))
        inputs, answers = (None, None) if X is None else (self._sequences(X), self._answers(y))
        return warned_export(_core.sequences_export(*target, inputs, answers, force), stacklevel=3)

    def save(self, path: FilePath) -> None:
        """Writes the model file that the command reads. It holds none of the data."""
        check_is_fitted(self)
        self.model_.save(path, state=False)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a model file from save or from `mere fit`."""
        model = load(path)
        task = task_of(model)
        if not task.get("sequences") or ("classes" in task) != issubclass(cls, Classifier):
            raise ValueError(f"{os.fsdecode(path)} holds no {cls.__name__}")
        loaded = cls(sample_rate=_core.sample_rate(model._built()) or None)
        loaded._adopt(model)
        loaded._recall(task)
        return loaded


# In the order of mere_label_type, from 1: NumPy's kinds of each, and how to read one from text.
_LABEL_TYPES: list[tuple[str, Callable[[str], Any]]] = [
    ("U", str),
    ("iu", int),
    ("f", float),
    ("b", "True".__eq__),
]


def _label_texts(y: Any) -> tuple[str, ...]:
    """Spells labels as the command reads them from a file: 1.0 is 1."""
    labels = column_or_1d(y).tolist()
    for i, label in enumerate(labels):
        # pandas's NA is neither equal nor unequal to itself
        if label is None or not isinstance(same := label == label, bool | np.bool_) or not same:
            raise ValueError(f"sequence {i} has no label: y contains NaN or None")
    return tuple(str(int(x) if isinstance(x, float) and x.is_integer() else x) for x in labels)


class Classifier(ClassifierMixin, _SequenceEstimator):  # type: ignore[misc]
    """Gives a label to each whole sequence, with settings chosen from the data.

    X is a 3-D array (sequences, steps, channels), a list of sequences of any lengths, or a 2-D
    array with a sequence of one channel in each row. NaN marks a missing value, and rows of NaN at
    the end of a sequence are padding. The columns of sequences that are data frames go by name.

    Parameters
    ----------
    neurons : int | None
        the filters and reservoir neurons in all; chosen from the data if absent
    model : Model | None
        the layers to fit instead, on standardised data unless the model says otherwise
    seed : int | None
        decides all that is random; the model's own, or 0, if absent
    channels_first : bool | None
        whether X is (sequences, channels, steps), as in aeon and sktime; if absent, an X that looks
        so is refused
    sample_rate : float | None
        makes X recordings with so many samples a second, each (samples,) or (samples, channels),
        as floats from -1 to 1 or as PCM integers; the model then starts with a `Bands` layer
    class_weight : dict | str | None
        how much each class counts, by label, or "balanced" for all alike; if absent, a rare class
        counts for more than its number, so that it is found

    Attributes
    ----------
    classes_ : ndarray
        the labels, sorted
    model_ : Model
        the fitted model
    chosen_ : str | None
        the settings that were chosen, in words
    validation_ : float
        the accuracy when each training sequence is left out in turn, or NaN
    """

    def __init__(
        self,
        neurons: int | None = None,
        *,
        model: Model | None = None,
        seed: int | None = None,
        channels_first: bool | None = None,
        sample_rate: float | None = None,
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
    ) -> None:
        super().__init__(
            neurons, model=model, seed=seed, channels_first=channels_first, sample_rate=sample_rate
        )
        self.class_weight = class_weight

    def _weights(self, y: Any, sample_weight: Any) -> tuple[Array | None, bool]:
        weights, _ = super()._weights(y, sample_weight)
        if self.class_weight is None:
            return weights, False
        labels = column_or_1d(y)
        given = np.ones(len(labels)) if weights is None else weights[:, 0]
        if self.class_weight == "balanced":
            classes = np.unique(labels, return_inverse=True)[1]
            totals = np.bincount(classes, given)
            factors = totals.mean() / np.where(totals > 0, totals, 1)[classes]
        else:
            factors = compute_sample_weight(self.class_weight, labels)
        return (given * factors)[:, None], True

    def _learn_answers(self, y: Any) -> None:
        labels = column_or_1d(y, warn=True)
        if labels.dtype.kind == "f":
            check_array(labels, ensure_2d=False, input_name="y")
        if labels.dtype == object:
            _label_texts(labels)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        # an array makes pandas's nullable integers and flags floats
        kind = getattr(getattr(y, "dtype", None), "kind", "")
        if labels.dtype.kind == "f" and kind in ("i", "u", "b"):
            self.classes_ = self.classes_.astype(bool if kind == "b" else int)

    def _answers(self, y: Any) -> Answers:
        texts = _label_texts(y)
        classes = _label_texts(self.classes_)
        indices = _core.match_labels(classes, texts)
        return tuple(
            classes[i] if i < len(classes) else t for i, t in zip(indices, texts, strict=True)
        )

    def _adopt_fitted(self, model: Model, X: Data) -> None:
        kind = self.classes_.dtype.kind
        stated = [n for n, (kinds, _) in enumerate(_LABEL_TYPES, 1) if kind in kinds]
        _core.label_type(model._built(), stated[0] if stated else 1)
        super()._adopt_fitted(model, X)

    def _recall(self, task: dict[str, Any]) -> None:
        _, read = _LABEL_TYPES[_core.label_type(self._engine()) - 1]
        self.classes_ = np.unique([read(text) for text in task["classes"]])

    def score(self, X: Data, y: Any, sample_weight: Any = None) -> float:
        """Gives the accuracy. Labels match `classes_` even if they are spelled in another way."""
        truth = _core.match_labels(_label_texts(self.classes_), _label_texts(y))
        if unknown := np.count_nonzero(truth == len(self.classes_)):
            message = f"{unknown} of the labels were not fitted, and count as wrong"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        likeliest = self.predict_proba(X).argmax(axis=1)
        return float(accuracy_score(truth, likeliest, sample_weight=sample_weight))

    def stream(
        self,
        X: Data,
        y: Any,
        *,
        window: int | None = None,
        hop: int | None = None,
        threshold: float | None = None,
    ) -> Self:
        """Gives a copy that can `listen`, with a threshold validated on unfitted sequences."""
        sizes = (optional_count(window, "window"), optional_count(hop, "hop"))
        if threshold is not None and not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {threshold}")
        data = (self._engine(), self._sequences(X), self._answers(y))
        made = copy.copy(self)
        made._adopt(
            Model._of(_core.with_windows(*data, *sizes, -1 if threshold is None else threshold))
        )
        return made

    def listen(self, stream: Data) -> list[tuple[int, Any, float]]:
        """Gives the step, label and probability of each class found in one long sequence."""
        rows = self._sequences([stream])[0]
        labels = dict(zip(_label_texts(self.classes_), self.classes_.tolist(), strict=True))
        texts = task_of(self.model_)["classes"]
        answers = _core.listen(self._engine(), rows)
        return [
            (
                min(int(t) + 1, len(rows)),
                labels[texts[int(answers[t, 0])]],
                float(answers[t, 1]) / 100,
            )
            for t in np.flatnonzero(answers[:, 0] >= 0)
        ]

    def predict_proba(self, X: Data) -> Array:
        """Gives a row for each sequence, with the probability of each of `classes_`."""
        outputs = self._outputs(X)
        columns = {text: i for i, text in enumerate(task_of(self.model_)["classes"])}
        return outputs[:, [columns[text] for text in _label_texts(self.classes_)]]

    def predict(self, X: Data) -> Any:
        """Gives each sequence's likeliest label."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class SequenceRegressor(RegressorMixin, _SequenceEstimator):  # type: ignore[misc]
    """Estimates one value, or one row of values, for each whole sequence.

    X, the parameters and the attributes are those of Classifier, but there is no `class_weight`,
    and `validation_` is an NRMSE. NaN in y marks a missing value.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _learn_answers(self, y: Any) -> None:
        self._flat = np.asarray(y).ndim == 1

    def _answers(self, y: Any) -> Answers:
        return as_matrix(check_array(y, ensure_2d=False, input_name="y", **NUMBERS), "y")

    def _recall(self, task: dict[str, Any]) -> None:
        self._flat = _core.widths(self._engine())[1] == 1

    def predict(self, X: Data) -> Array:
        """Gives each sequence's estimate."""
        outputs = self._outputs(X)
        return outputs[:, 0] if self._flat else outputs
