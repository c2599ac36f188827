# The extension module that python/binding builds.
from typing import Any, TypeAlias, final

from ._arrays import Array, Packed
from ._progress import Callback

@final
class Spec: ...

@final
class Engine: ...

Series: TypeAlias = tuple[Array, ...]
Report: TypeAlias = Callback | None

# module.c
def version() -> str: ...
def instruction_set() -> str: ...
def threads() -> int: ...
def set_threads(count: int, /) -> None: ...

# kinds.c
def kinds() -> list[tuple[str, str, str, list[tuple[Any, ...]]]]: ...

# spec.c
def spec_new(type: str, options: dict[str, Any], /) -> Spec: ...
def spec_with(spec: Spec, options: dict[str, Any], /) -> Spec: ...
def spec_of_weights(weights: Packed, /) -> Spec: ...
def spec_type(spec: Spec, /) -> str: ...
def spec_given(spec: Spec, /) -> list[tuple[str, Any]]: ...
def spec_values(spec: Spec, /) -> Packed: ...
def apply(layer: Spec, rows: Array, /) -> Array: ...

# custom.c
def custom_new(function: object, variables: int, /) -> Spec: ...
def custom_function(layer: Spec, /) -> Any: ...

# engine.c
def fit_check(network: Spec, rows: int, /) -> None: ...
def engine_new(network: Spec, /) -> Engine: ...
def engine_copy(engine: Engine, /) -> Engine: ...
def reset(engine: Engine, /) -> None: ...

# inspect.c
def widths(engine: Engine, /) -> tuple[int, int]: ...
def scaling(engine: Engine, /) -> tuple[Array | None, ...]: ...
def about(engine: Engine, /) -> tuple[int, int, int, int, int, int, int, bool, bool]: ...
def network(engine: Engine, /) -> Spec: ...
def layers(engine: Engine, /) -> list[tuple[Spec, int, int, int, int]]: ...
def weights(engine: Engine, layer: int, name: str, /) -> Packed: ...
def neurons(engine: Engine, layer: int, /) -> Array: ...
def spikes(engine: Engine, layer: int, /) -> Array: ...
def spike_counts(engine: Engine, layer: int, /) -> Array: ...
def firing_rate(engine: Engine, layer: int, inputs: Array, /) -> float: ...

# run.c
def step(engine: Engine | None, row: object, /) -> Array | None: ...
def run(
    engine: Engine, inputs: Array, features: bool, adapts: bool, report: Report, /
) -> Array: ...
def run_batch(
    engine: Engine, inputs: Series, features: bool, last_only: bool, report: Report, /
) -> Array: ...
def forecast(
    engine: Engine, steps: int, known: Array | None, spread: bool, report: Report, /
) -> Array: ...

# dynamics.c
def lyapunov(
    engine: Engine, rows: Array, mode: int, count: int, steps: int, dt: float, report: Report, /
) -> tuple[Array, Array, float, int, bool]: ...
def part(engine: Engine, index: int, /) -> Engine | None: ...
def run_spread(engine: Engine, rows: Array, report: Report, /) -> Array: ...

# train.c
def fit(
    engine: Engine, inputs: Series, targets: Series, warmup: int, last_only: bool, report: Report, /
) -> None: ...

fit_scaling = fit
partial_fit = fit

def fit_plasticity(
    engine: Engine, inputs: Series, targets: None, warmup: int, last_only: bool, report: Report, /
) -> None: ...
def sums(
    engine: Engine, inputs: Series, targets: Series, warmup: int, last_only: bool, report: Report, /
) -> tuple[int, bytes]: ...
def sums_onward(
    engine: Engine, inputs: Series, targets: Series, warmup: int, last_only: bool, report: Report, /
) -> tuple[int, bytes]: ...
def merge_sums(first: bytes, second: bytes, /) -> tuple[int, bytes]: ...
def solve(engine: Engine, sums: bytes, /) -> None: ...

# learn.c

def learn(
    engine: Engine, inputs: Array, targets: Array, features: bool, warmup: int, report: Report, /
) -> Array: ...

# files.c
def save(engine: Engine, path: bytes, with_state: bool, /) -> None: ...
def load(path: bytes, /) -> Engine: ...
def write_whole(path: bytes, data: bytes, /) -> None: ...
def save_bytes(engine: Engine, /) -> tuple[bytes, bytes | None]: ...
def load_bytes(model: bytes, sums: bytes | None, /) -> Engine: ...
def spec_parse(json: str, /) -> Spec: ...
def spec_print(spec: Spec, /) -> str: ...

# weights.c
def draw(weights: Spec, rows: int, cols: int, seed: int, packed: bool, /) -> Packed: ...
def spectral_radius(weights: Packed, leak: float, /) -> float: ...

# datasets.c
def generate(generator: Spec, steps: int, seed: int, /) -> tuple[Array, int]: ...

# metrics.c
def metric_names() -> list[str]: ...
def measure(truth: Array, predicted: Array, metric: int, columns: int, /) -> Array: ...
def accuracy(truth: Array, predicted: Array, /) -> float: ...
def valid_steps(truth: Array, predicted: Array, threshold: float, /) -> int: ...

# table.c
@final
class Table: ...

def table_arrange(
    columns: tuple[Any, ...],
    rows: int,
    no_time: bool,
    no_id: bool,
    no_known: bool,
    calendar: bool,
    seek_calendar: bool,
    steps: int,
    mark: float,
    /,
) -> tuple[Table, list[tuple[int, int]], bool]: ...
def table_fill(table: Table, /, *selection: Any) -> dict[str, Any]: ...
def table_places(table: Table, series: Any, rows: Any, calendar: bool = ..., /) -> Array: ...
def parse_times(texts: tuple[str, ...], clock: bool, /) -> tuple[Array, int]: ...

# forecast.c
def forecast_series(engine: Engine, /, *request: Any) -> tuple[Array, Array, Array, str | None]: ...
def backtest_series(engine: Engine, /, *request: Any) -> tuple[Any, ...]: ...
def forecaster_sample(inputs: tuple[Array, ...], targets: tuple[Array, ...] | None, /) -> Any: ...

# task.c
Task: TypeAlias = tuple[Any, ...]

def task_fit(
    task: Task, progress: Callback | None, scored: bool = ..., /
) -> tuple[Engine, Any]: ...
def task_score(
    engine: Engine, inputs: Series, targets: Series | None, report: Report, /
) -> dict[str, Any]: ...
def task_run(
    engine: Engine,
    inputs: tuple[Array, ...],
    progress: Callback | None,
    future: tuple[Array, ...] | None = ...,
    /,
) -> Array: ...

# coarse.c
def coarse_grain(
    engine: Engine,
    inputs: Series | None,
    targets: Series | None,
    raw: bool,
    top: float | None,
    threshold: float | None,
    warmup: int | None,
    seed: int,
    summed: bool,
    force: bool,
    report: Report,
    /,
) -> tuple[Engine, dict[str, Any]]: ...

# tune.c
class Tuner: ...

def tuner_new(
    task: Task,
    ranges: tuple[tuple[str, float, float, int, Array | None], ...],
    goal: int,
    trials: int,
    seconds: float,
    generation: int,
    report: Report,
    sequences: Series = ...,
    labels: tuple[str, ...] | Array = ...,
    /,
) -> Tuner: ...
def tuner_search(tuner: Tuner, report: Report, /) -> None: ...
def tuner_ask(tuner: Tuner, /) -> tuple[list[tuple[Any, ...] | bytes], float, float]: ...
def tune_run(task: Task, goal: int, order: tuple[Any, ...], report: Report, /) -> bytes: ...
def tuner_tell(tuner: Tuner, outcomes: tuple[bytes | None, ...], /) -> None: ...
def tuner_finish(
    tuner: Tuner, report: Report, /
) -> tuple[Engine, dict[str, Any], tuple[Any, ...]]: ...

# pieces.c
def seek(engine: Engine, row: int, /) -> None: ...
def drive(
    engine: Engine, inputs: Series, targets: Series, warmup: int, last_only: bool, report: Report, /
) -> None: ...
def states_meet(a: Engine, b: Engine, /) -> bool: ...

# conceptors.c
def correlation(states: Array, /) -> Array: ...
def conceptor(correlation: Array, aperture: float, /) -> Array: ...
def conceptor_adapt(c: Array, factor: float, /) -> Array: ...
def conceptor_singular_values(c: Array, /) -> Array: ...
def conceptor_quota(c: Array, /) -> float: ...
def conceptor_not(c: Array, /) -> Array: ...
def conceptor_combine(c: Array, b: Array, tolerance: float, either: bool, /) -> Array: ...
def conceptor_morph(stacked: Array, weights: Array, /) -> Array: ...
def store_patterns(
    engine: Engine,
    patterns: Series,
    apertures: Array,
    warmup: int,
    weights_penalty: float,
    readout_penalty: float,
    start: Array | None,
    report: Report,
    /,
) -> tuple[Engine, Array]: ...
def set_conceptor(engine: Engine, c: Array, /) -> None: ...
def attenuation(engine: Engine, discard: int, steps: int, /) -> float: ...
def compare_apertures(
    engine: Engine, factors: Array, discard: int, steps: int, /
) -> tuple[int, Array]: ...
def fit_filtered(fitting: tuple[Any, ...], aperture: float, /) -> Array: ...
def filter_features(engine: Engine, c: Array, /) -> Engine: ...

# capacity.c
def memory_capacity(
    engine: Engine,
    lags: int,
    rows: int,
    signal: Array | None,
    test_rows: int,
    seed: int,
    report: Report,
    /,
) -> Array: ...

# names.c
def names(engine: Engine, /) -> tuple[list[str] | None, list[str] | None]: ...
def set_names(
    engine: Engine, inputs: tuple[str, ...] | None, targets: tuple[str, ...] | None, /
) -> None: ...
def label_type(engine: Engine, stated: int = ..., /) -> int: ...
def match_labels(classes: tuple[str, ...], labels: tuple[str, ...], /) -> Any: ...

# devices.c
def shrink_to_fit(
    engine: Engine,
    inputs: Series,
    answers: Any,
    whole: bool,
    limits: tuple[int, ...],
    form: tuple[int, bool],
    seed: int,
    report: Report,
    /,
) -> tuple[Engine, dict[str, Any]]: ...
def with_windows(
    engine: Engine, inputs: Series, answers: Any, window: int, hop: int, threshold: float, /
) -> Engine: ...
def listen(engine: Engine, rows: Array, /) -> Array: ...

# sequences.c
def sample_rate(engine: Engine, /) -> float: ...
def sound_step(sample_rate: float, /) -> int: ...
def sequences_fit(
    inputs: Series,
    answers: tuple[str, ...] | Array,
    weights: Array | None,
    exact_weights: bool,
    description: Spec | None,
    neurons: int,
    seed: int | None,
    sample_rate: float,
    /,
) -> Engine: ...
def sequences_predict(engine: Engine, inputs: Series, /) -> Array: ...
def sequences_shrink(
    engine: Engine,
    inputs: Series,
    answers: tuple[str, ...] | Array,
    weights: Array | None,
    exact_weights: bool,
    neurons: int,
    tolerance: float | None,
    seed: int,
    force: bool,
    report: Report,
    /,
) -> tuple[Engine, dict[str, Any]]: ...
def sequences_export(
    engine: Engine,
    path: bytes,
    form: tuple[int, bool],
    inputs: Series | None,
    answers: tuple[str, ...] | Array | None,
    force: bool,
    /,
) -> dict[str, Any]: ...

# shrink.c
def finetune(
    engine: Engine,
    inputs: Series,
    targets: Series | tuple[str, ...] | Array | None,
    form: str,
    steps: int,
    epochs: int,
    optimiser: str | None,
    warmup: int | None,
    seed: int,
    force: bool,
    report: Report,
    /,
) -> dict[str, Any]: ...
def shrink(
    engine: Engine,
    inputs: Series,
    targets: Series | None,
    raw: bool,
    neurons: int,
    tolerance: float | None,
    warmup: int | None,
    seed: int,
    from_fresh: bool,
    force: bool,
    report: Report,
    /,
) -> tuple[Engine, dict[str, Any]]: ...

# criticality.c
def fit_power_law(values: Any, least: int, most: int, /) -> tuple[Any, ...]: ...
def criticality(
    engine: Engine,
    rows: Array,
    layer: int,
    warmup: int | None,
    trials: int | None,
    window: int,
    longest: int,
    seed: int,
    moves: int,
    report: Report,
    /,
) -> dict[str, Any]: ...
def tune_input_strength(
    engine: Engine,
    rows: Array,
    layer: int,
    warmup: int | None,
    trials: int | None,
    window: int,
    longest: int,
    seed: int,
    moves: int,
    report: Report,
    /,
) -> tuple[Any, ...]: ...

# export.c
def export(
    engine: Engine,
    path: bytes,
    form: tuple[int, bool],
    inputs: Series | None,
    targets: Series | None,
    warmup: int,
    force: bool,
    report: Report,
    /,
) -> dict[str, Any]: ...
