"""Times every kind of layer and job, at sizes that nothing was tuned to, against its floor."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from common import Bench, duration, esn, print_table, series, task, times
from timing import Task, settle, timed

import mere
from mere._kinds import KINDS, Kind

ACTIVATION = 20  # multiply-adds, about as many as the operations of one tanh
MOST_OUTPUTS = 10_000_000  # of one run
CELL_SIZES = [(7, 1, 1_000_000), (50, 200, 10_000), (777, 1, 100), (777, 1, 10_000)]
LARGE = 20_000
# These are timed in sections of their own: `fields` and `series`.
WHOLE_MODELS = {
    "field",
    "ensemble",
    "each_target",
    "closed_loop",
    "known_inputs",
    "robust",
    "combination",
    "direct",
}
LAYERS = [k for k in KINDS.values() if k.family == "layer" and k.name not in WHOLE_MODELS]


class Case(NamedTuple):
    family: str
    name: str
    seconds: float
    floor: float

    @property
    def gap(self) -> float:
        return self.seconds / self.floor


def seconds(job: Task) -> float:
    return timed(job, 0.03).best


@dataclass
class Machine:
    multiply_add: float  # seconds for one, in a product of large matrices on all cores
    byte: float  # to copy one to a new array
    call: float  # to run one neuron over two rows

    @classmethod
    def measure(cls) -> "Machine":
        square, block = np.ones((2000, 2000)), np.ones(MOST_OUTPUTS)
        product = timed(lambda: square @ square, calls=3).best / len(square) ** 3
        settle()
        call = seconds(partial(mere.Model(mere.ESN(1)).features, series(100)[:2]))
        return cls(product, timed(block.copy, calls=5).best / block.nbytes, call)

    def floor(self, multiply_adds: float = 0, values: float = 0) -> float:
        return self.call + multiply_adds * self.multiply_add + 8 * values * self.byte


def step_work(model: mere.Model) -> float:
    return model.info.multiply_adds + ACTIVATION * model.info.neurons


def sizes(neurons: int, inputs: int, rows: int) -> str:
    return f"{neurons:,} neurons, {inputs} in, {rows:,} rows"


def make(kind: Kind, neurons: int, **options: Any) -> Any:
    """A new required option fails here, so that no kind is passed over."""
    cell = mere.ESN(neurons)
    needed = {"neurons": neurons, "layer": cell, "layers": [cell, mere.Identity()], "eta": 0.5}
    needed["sample_rate"] = 8000
    given = {name: needed[name] for name, option in kind.options.items() if option.required}
    return getattr(mere, kind.python_name)(**given, **options)


def run_case(machine: Machine, family: str, name: str, layer: Any, inputs: int, rows: int) -> Case:
    model = mere.Model(layer, inputs=inputs)
    rows = min(rows, MOST_OUTPUTS // model.info.outputs)
    floor = machine.floor(rows * step_work(model), rows * max(inputs, model.info.outputs))
    neurons = f"{model.info.neurons:,} neurons, " if model.info.neurons else ""
    label = f"{name}, {neurons}{inputs} in, {rows:,} rows"
    return Case(family, label, seconds(partial(model.features, series(rows, inputs))), floor)


def cells(machine: Machine) -> Iterator[Case]:
    tried = set()
    for kind in (kind for kind in LAYERS if "neurons" in kind.options):
        family = "Spiking layers" if kind.name == "spiking" else "Rate cells"
        family = family if "weights" in kind.options else "Banks of filters"
        run = partial(run_case, machine, family)
        for neurons, inputs, rows in CELL_SIZES:
            yield run(kind.name, make(kind, neurons), inputs, rows)
        if "weights" not in kind.options:
            continue
        if "orthogonal_weights" not in kind.options:  # 3 GB of them
            yield run(kind.name, make(kind, LARGE, weights=mere.sparse(scale=0.4)), 1, 500)
        yield run(f"dense {kind.name}", make(kind, 777, weights=mere.uniform(0.03)), 1, 3000)
        for name, option in kind.options.items():
            for choice in set(option.choices or ()) - {option.default}:
                if (name, choice) not in tried:
                    tried.add((name, choice))
                    yield run(f"{name} {choice}", make(kind, 777, **{name: choice}), 1, 3000)


def modifiers(machine: Machine) -> Iterator[Case]:
    for kind in LAYERS:
        if "neurons" not in kind.options and "weights" not in kind.options:
            for inputs, rows in ((1, 1_000_000), (7, 100), (200, 10_000)):
                binary = {"block_size": 2 * inputs, "threshold": 0}
                layer = make(kind, 50, **(binary if kind.name == "automaton" else {}))
                yield run_case(machine, "Other layers", kind.name, layer, inputs, rows)


def fit_work(readout: str, features: int, rows: int) -> float:
    """The multiply-adds of the textbook method, which for ridge tries a single penalty."""
    few, many = sorted((features, rows))
    return {
        "ridge": few**2 * many / 2 + few**3 / 6,
        "rls": 1.5 * features**2 * rows,
        "lms": 2 * features * rows,
        "svr": rows**2 * (features + ACTIVATION) / 2,
    }[readout]


def readouts(machine: Machine) -> Iterator[Case]:
    for kind in LAYERS:
        if "neurons" in kind.options or "weights" not in kind.options:
            continue
        large = [(LARGE, 1, 100), (LARGE, 1, 1000), (3333, 1, 10_000)]
        for neurons, inputs, most in CELL_SIZES + (large if kind.name == "ridge" else []):
            rows = min(most, 2000) if kind.name == "svr" else most
            model, (u, y) = esn(neurons, make(kind, 1)), task(rows, inputs)
            model.features(u[:1])
            taken = seconds(partial(model.fit, u, y))
            work = rows * (neurons * (inputs + 11 + ACTIVATION))
            floor = machine.floor(work + fit_work(kind.name, neurons, rows))
            label = f"{kind.name}, {sizes(neurons, inputs, rows)}"
            yield Case("Fitting a readout", label, taken, floor)
            floor = machine.floor(rows * step_work(model), rows * inputs)
            yield Case("Predicting", label, seconds(partial(model.run, u)), floor)


def plasticity(_: Machine) -> Iterator[Case]:
    """The floor is the same model's single stream, while it does not learn."""
    for neurons, degree, rows in ((7, 7, 100_000), (777, 100, 1000), (LARGE, 10, 100)):
        weights = mere.sparse(scale=0.4, degree=degree, entries=mere.uniform(low=0, high=1))
        layers = {
            "STDP": mere.Spiking(neurons, weights=weights, stdp=True),
            "intrinsic": mere.IntrinsicPlasticity(neurons, weights=weights),
            "local": mere.LocalPlasticity(neurons, weights=weights),
        }
        for name, layer in layers.items():
            model, u = mere.Model(layer, inputs=1), series(rows)
            floor = seconds(partial(model.features, u[:100])) * rows / 100
            label = f"{name}, {sizes(neurons, 1, rows)}"
            yield Case("Plasticity, over running", label, seconds(partial(model.adapt, u)), floor)


def files(machine: Machine, bench: Bench) -> Iterator[Case]:
    """The floor is writing and reading as many bytes."""
    path, plain = bench.scratch / "model.mere", bench.scratch / "bytes"
    for name, model in {
        "7 neurons": esn(7),
        "20,000 neurons": esn(LARGE, weights=mere.sparse(scale=0.4)),
        "2,000 dense neurons": esn(2000, weights=mere.uniform(0.02)),
    }.items():
        saving = seconds(partial(model.fit(*task(100)).save, path))
        floor = machine.call + seconds(partial(plain.write_bytes, path.read_bytes()))
        yield Case("Model files", f"saving {name}", saving, floor)
        floor = machine.call + seconds(plain.read_bytes)
        yield Case("Model files", f"loading {name}", seconds(partial(mere.load, path)), floor)


def automatic(_: Machine) -> Iterator[Case]:
    """The floor is the same call, given the description that it chose."""
    family = "Automatic fit, over that of its choice"
    for neurons, inputs, rows, gaps in [
        (None, 1, 100, 0),
        (None, 1, 100_000, 0),
        (None, 200, 100, 0),
        (None, 200, 10_000, 0),
        (None, 200, 10_000, 0.01),
        (7, 1, 1_000_000, 0),
        (777, 1, 10_000, 0),
        (LARGE, 1, 100, 0),
    ]:
        data = series(rows, inputs).copy()
        data[np.random.default_rng(0).uniform(size=data.shape) < gaps] = np.nan
        chosen = timed(partial(mere.Forecaster(neurons, test=0.2).fit, data))
        given = mere.Model.from_json(chosen.first.model_.to_json())
        floor = seconds(partial(mere.Forecaster(model=given, test=0.2).fit, data))
        label = sizes(given.info.neurons, inputs, rows) + (", 1% gaps" if gaps else "")
        yield Case(family, label, chosen.best, floor)


def searches(_: Machine) -> Iterator[Case]:
    """The floor is one fit of the original, or one for each trial."""
    for neurons, inputs, rows in ((50, 200, 3000), (777, 1, 10_000), (LARGE, 1, 1000)):
        model, (u, y) = esn(neurons), task(rows, inputs)
        model.features(u[:1])
        fit, label = seconds(partial(model.fit, u, y)), sizes(neurons, inputs, rows)
        shrink = partial(model.shrink, u, y, min(neurons // 8, 50))
        yield Case("Shrinking, over a fit", label, seconds(shrink), fit)
        merge = partial(model.coarse_grain, u, y)
        yield Case("Coarse-graining, over a fit", label, seconds(merge), fit)
        if neurons < LARGE:
            tune = partial(mere.tune, u, y, model=esn(neurons), trials=10)
            yield Case("Tuning, over a fit a trial", label, seconds(tune), 10 * fit)


def report(bench: Bench) -> None:
    machine = Machine.measure()
    print(
        f"\nThe floor of a layer or readout is its multiply-adds ({ACTIVATION} for an activation)"
        f" at the rate of a large matrix product, {1e-9 / machine.multiply_add:.0f} G a second,"
        f" plus its data at the rate of a copy, {1e-9 / machine.byte:.1f} GB a second, plus"
        f" an empty call, {duration(machine.call)}. Sparse and serial work cannot reach it."
        " That of a file is writing or reading its bytes."
    )
    cases = [*files(machine, bench)]
    for group in (cells, modifiers, readouts, plasticity, automatic, searches):
        cases += group(machine)
    cases.sort(key=lambda case: -case.gap)
    if bench.every_case:
        rows = [(*c[:2], duration(c.seconds), duration(c.floor), times(c.gap)) for c in cases]
        print_table(["Family", "Case", "Time", "Floor", "Gap"], rows)
        return
    families: dict[str, list[Case]] = {}
    for case in cases:
        families.setdefault(case.family, []).append(case)
    print_table(
        ["Family", "Cases", "Median gap", "Worst gap", "Worst case", "Its time"],
        [
            (
                family,
                len(ranked),
                times(statistics.median(case.gap for case in ranked)),
                times(ranked[0].gap),
                ranked[0].name,
                duration(ranked[0].seconds),
            )
            for family, ranked in families.items()
        ],
    )
