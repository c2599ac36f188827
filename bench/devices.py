"""Models shrunk to a budget, exported as integers, and run compiled and on emulated chips.

--data needs santafe_laser.txt; hapt_TRAIN.ts and hapt_TEST.ts, with windows of the six basic
activities; and digits/train and digits/test, with a subfolder of recordings for each spoken digit.
Whatever is absent is left out.
"""

import ctypes
import importlib
import json
import subprocess
import sys
import wave
from pathlib import Path
from typing import Any

import numpy as np
from common import Array, Bench, print_table

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "programs"))
chips = importlib.import_module("chips")

SOUND_LAYER = ("band_energies", "resonate", "binary_log", "sound_level")
DRIVER = ("run", "print", "put", "semihost", "main", "stop")
SHIM = """#include "model.c"
void encode(const double *in, long count, int16_t *out) {
    for (long k = 0; k < count; k++) out[k] = model_encode((int)(k % model_inputs), in[k]);
}
void answer(const int16_t *in, long rows, int16_t *out) {
    static model_state state;
    model_reset(&state);
    for (; rows-- > 0; in += model_inputs) model_step(&state, in, rows ? 0 : out);
}"""


class Export:
    """A model's export in a folder of its own, compiled for this machine."""

    def __init__(self, bench: Bench, model: Path, precision: str, check: Path) -> None:
        self.folder = model.with_suffix("")
        self.folder.mkdir(exist_ok=True)
        words = ("--precision", precision, "--check", check, "--force")
        self.report = ask(bench, "export", model, *words, "-o", self.folder / "model.c")
        self.classes = ask(bench, "info", model)["task"].get("classes")
        (self.folder / "shim.c").write_text(SHIM)
        chips.shell("cc -O2 -shared -fPIC shim.c -o shim.so", self.folder)
        self.library = ctypes.CDLL(str(self.folder / "shim.so"))

    def encode(self, values: Array) -> Any:
        given, rows = np.ascontiguousarray(values), np.empty(values.shape, np.int16)
        self.library.encode(given.ctypes, ctypes.c_long(given.size), rows.ctypes)
        return rows

    def label(self, sequence: Array) -> str:
        outputs = np.empty(len(self.classes), np.int16)
        self.library.answer(
            self.encode(sequence).ctypes, ctypes.c_long(len(sequence)), outputs.ctypes
        )
        return str(self.classes[outputs.argmax()])

    def cells(self, rows: Array, chip: str) -> list[object]:
        """Weights, flash and RAM beside their bounds, and instructions a step."""
        flash, symbols = chips.link_alone("m0", self.folder)
        assert not chips.uses_floating_point(symbols)
        encoded = self.encode(rows)
        outputs, stack = chips.run(chip, self.folder, encoded)
        assert np.array_equal(outputs, chips.run("host", self.folder, encoded)[0])
        # the difference leaves out the start, and a stream's first quiet step
        counts = chips.instructions(self.folder, encoded[:5]) - chips.instructions(
            self.folder, encoded[:1]
        )
        sound = sum(n for name, n in counts.items() if name.startswith(SOUND_LAYER)) // 4
        rest = sum(n for name, n in counts.items() if name.split(".")[0] not in DRIVER) // 4 - sound
        return [
            self.report["weight_bytes"],
            f"{flash} ({self.report['flash_bytes']})",
            f"{self.report['state_bytes'] + stack} ({self.report['ram_bytes']})",
            f"{rest}, after {sound} for sound" if sound else rest,
        ]


def ask(bench: Bench, *words: object) -> Any:
    return json.loads(subprocess.check_output(bench.command(*words, "--json")))


def shrunk(bench: Bench, name: str, data: Path, fit: str, budget: str) -> tuple[Path, Any]:
    large, small = bench.scratch / f"{name}_large.mere", bench.scratch / f"{name}.mere"
    bench.call("fit", data, *fit.split(), "-o", large)
    return small, ask(bench, "shrink", large, data, *budget.split(), "-o", small)


def laser(bench: Bench, data: Path) -> list[list[object]]:
    model, report = shrunk(bench, "laser", data, "--neurons 500", "--flash 4k --precision i16")
    score = f"NRMSE {report['test']['nrmse']:.4f}; 500 neurons, {report['original']['nrmse']:.4f}"
    cells = Export(bench, model, "i16", data).cells(np.loadtxt(data)[:200, None], "avr")
    return [["Laser, `--flash 4k`, i16", score, *cells]]


def activities(bench: Bench, data: Path) -> list[list[object]]:
    lines = data.with_name("hapt_TEST.ts").read_text().split("@data\n")[1].split()
    windows = [np.array([c.split(",") for c in x.split(":")[:-1]], float).T for x in lines]
    truth = np.array([line.split(":")[-1] for line in lines])
    rows = []
    for size in (566, 283):
        model, _ = shrunk(
            bench, f"hapt{size}", data, "--test 0", f"--weights {size} --ram 1800 --precision i8"
        )
        code = Export(bench, model, "i8", data)
        said = np.array([code.label(window) for window in windows])
        f1 = [
            2 * np.sum((said == c) & (truth == c)) / (np.sum(said == c) + np.sum(truth == c))
            for c in code.classes
        ]
        rows.append(
            [
                f"HAPT, `--weights {size}`, i8",
                f"macro F1 {np.mean(f1):.3f}",
                *code.cells(windows[0], "avr"),
            ]
        )
    return rows


def recording(path: Path) -> Array:
    with wave.open(str(path)) as file:
        return np.asarray(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 2**15)


def in_steps(samples: Array) -> Array:
    return samples[: len(samples) // 80 * 80].reshape(-1, 80)


def in_a_stream(
    code: Export, words: list[tuple[str, Array]], level: float, throughout: bool
) -> str:
    """A word is named rightly if the first answer from its start on is its own, and comes within
    0.4 s of its end. Any other answer is a false word."""
    random = np.random.default_rng(0)
    parts, spans, at = [], [], 0
    for k in [*random.permutation(len(words)), 0]:
        gap = random.normal(0, level, random.integers(6000, 16000))
        parts += [gap, words[k][1] + throughout * random.normal(0, level, len(words[k][1]))]
        at += len(gap) + len(words[k][1])
        spans.append((words[k][0], (at - len(words[k][1])) // 80, at // 80 + 40))
    sound = in_steps(np.concatenate(parts[:-1]))
    answers = chips.run("host", code.folder, code.encode(sound))[0][:, 0]
    heard = [(label, [a for a in answers[start:end] if a >= 0]) for label, start, end in spans[:-1]]
    right = sum(bool(found) and code.classes[found[0]] == label for label, found in heard)
    false = np.sum(answers >= 0) - sum(bool(found) for _, found in heard)
    return f"{right / len(words):.1%} named, {false / (len(sound) / 6000):.2f} false words a minute"


def digits(bench: Bench, data: Path) -> list[list[object]]:
    words = [(p.parent.name, recording(p)) for p in sorted(data.with_name("test").glob("*/*.wav"))]
    model, _ = shrunk(bench, "digits", data, "--test 0.1", "--flash 15k --precision i8")
    listener = bench.scratch / "listener.mere"
    bench.call("stream", model, data, "-o", listener)
    code = Export(bench, listener, "i8", data)
    accuracy = np.mean([code.label(in_steps(sound)) == label for label, sound in words])
    # the window opens at the second step, and then every step does all the work
    loud = np.vstack([np.zeros(80), in_steps(words[0][1])[10:]])
    cells = code.cells(loud, "m0")
    rows = [["Spoken digits, `--flash 15k`, i8", f"accuracy {accuracy:.3f}", *cells]]
    for decibels, throughout in ((-60, False), (-60, True), (-54, False)):
        where = f"A stream, {decibels} dBFS of noise {'throughout' if throughout else 'between'}"
        rows.append([where, in_a_stream(code, words, 10 ** (decibels / 20), throughout), *[""] * 4])
    return rows


def report(bench: Bench) -> None:
    assert bench.data
    jobs = {"santafe_laser.txt": laser, "hapt_TRAIN.ts": activities, "digits/train": digits}
    found = [(job, bench.data / name) for name, job in jobs.items() if (bench.data / name).exists()]
    print_table(
        [
            "Model",
            "Test score",
            "Weights, bytes",
            "Flash (bound)",
            "RAM (bound)",
            "Instructions a step",
        ],
        (row for job, path in found for row in job(bench, path)),
    )
