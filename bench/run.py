"""Runs sections of the benchmark, by default all that it can, and prints Markdown."""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import chaos
import classification
import devices
import finetuning
import floors
import forecasting
import growth
import interfaces
import pieces
import series
from common import Bench

HERE = Path(__file__).resolve().parent


def program(*words: object) -> None:
    print(flush=True)
    subprocess.run([str(word) for word in words], check=True)


def engine(bench: Bench) -> None:
    program(sys.executable, HERE / "peers.py")


def spires(bench: Bench) -> None:
    program(sys.executable, HERE / "spires/compare.py", bench.spires, "--build", bench.build)


def shrink(bench: Bench) -> None:
    path = bench.data and bench.data / "santafe_laser.txt"
    laser = ["--laser", path] if path and path.exists() else []
    print("\nTest NRMSE, seconds and speed-up are medians over 3 seeds.")
    program(bench.build / "bench_shrink", "--seeds", 3, *laser)
    for neurons in (31, 16):
        program(bench.build / "bench_shrink", "--seeds", 3, "--to", neurons, "--no-control", *laser)


def coarse(bench: Bench) -> None:
    program(bench.build / "bench_coarse")
    program(bench.build / "bench_spires_coarse")


def export(bench: Bench) -> None:
    program(bench.build / "bench_export")


# The title, the option that it needs, and the function, which may give the names of failed checks.
SECTIONS: dict[str, tuple[str, str | None, Callable[[Bench], list[str] | None]]] = {
    "engine": ("The engine, beside ReservoirPy and rclib", None, engine),
    "spires": ("Spiking, beside Spires", "spires", spires),
    "pieces": ("Other pieces, beside ReservoirPy", None, pieces.report),
    "accuracy": ("Scores with no options", "data", series.report),
    "classify": ("Classifying the UCR and UEA sets", "data", classification.report_accuracy),
    "rocket": ("Classifying, beside aeon", "data", classification.report_speed),
    "features": ("Shrinking classifiers", "data", classification.report_shrinking),
    "sequences": ("Many sequences", None, classification.report_many),
    "lorenz": ("The Lorenz system, with no options", None, chaos.lorenz),
    "systems": ("Other chaotic systems, with no options", "data", chaos.systems),
    "fields": ("Fields, beside OpenReservoirComputing", None, chaos.fields),
    "finetune": ("Fine-tuning", None, finetuning.report),
    "forecasting": ("Forecasts", "data", forecasting.report),
    "statsforecast": ("Forecasting, beside statsforecast", "data", forecasting.report_speed),
    "series": ("Many series", None, forecasting.report_scale),
    "shrink": ("Shrinking", None, shrink),
    "coarse": ("What coarse-graining preserves", None, coarse),
    "criticality": ("Tuning to criticality", None, finetuning.report_criticality),
    "export": ("Exported code", None, export),
    "devices": ("Integer models on small chips", "data", devices.report),
    "interfaces": ("C, Python and the command", None, interfaces.report),
    "floors": ("Distance from the floor", None, floors.report),
    "growth": ("Ten times the rows", None, growth.report),
    "size": ("Large jobs", None, growth.report_sizes),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=", ".join(SECTIONS))
    parser.add_argument("--build", type=Path, default=HERE.parent / "build/release")
    parser.add_argument("--data", type=Path, help="the folder of the files that series.py names")
    parser.add_argument("--spires", type=Path, help="a built Spires")
    parser.add_argument("--every-case", action="store_true", help="in place of summaries")
    given = parser.parse_args()
    usable = [name for name, (_, needs, _) in SECTIONS.items() if not needs or vars(given)[needs]]
    for name in set(given.sections) - set(usable):
        parser.error(
            f"{name} needs --{SECTIONS[name][1]}" if name in SECTIONS else f"no section {name}"
        )

    warnings.simplefilter("ignore")  # such as that a shrunk model is worse
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            given.build.resolve(), Path(scratch), given.data, given.spires, given.every_case
        )
        for name in given.sections or usable:
            title, _, section = SECTIONS[name]
            print(f"\n## {title}", flush=True)
            start = time.perf_counter()
            failures += section(bench) or []
            print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    if failures:
        sys.exit("Failed: " + "; ".join(failures))


if __name__ == "__main__":
    main()
