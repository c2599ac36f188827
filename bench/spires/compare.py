"""Runs cases.c linked with Spires and with mere, and prints the ratios as a Markdown table."""

import argparse
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def link_with_spires(spires: Path, program: Path) -> None:
    libraries = ["-llapacke", "-lopenblas", "-lm"]
    command = [*shlex.split(os.environ.get("CC", "cc")), "-O2", "-fopenmp", f"-I{spires}/include"]
    command += [str(HERE / "cases.c"), str(spires / "lib/libspires.a"), *libraries]
    subprocess.run([*command, "-o", str(program)], check=True)


def measure(program: Path, only: str) -> dict[str, list[float]]:
    """Each case's firing rate, and its microseconds a step for running and for fitting."""
    printed = subprocess.run([program, only], check=True, stdout=subprocess.PIPE, text=True).stdout
    lines = [line.split("\t") for line in printed.splitlines()]
    return {name: [float(field) for field in fields] for name, *fields in lines}


def cells(theirs: float, ours: float) -> str:
    return f"{theirs:.1f} | {ours:.1f} | {theirs / ours:.1f}x" if ours else " | | "


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spires", type=Path, help="a built Spires: include/ and lib/libspires.a")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build/release")
    parser.add_argument("--only", default="", help="run the cases whose names hold this text")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "cases"
        link_with_spires(arguments.spires, program)
        theirs = measure(program, arguments.only)
    ours = measure(arguments.build / "bench_spires", arguments.only)

    print("Microseconds a step.\n")
    print("| Case | Firing rates | Run: Spires | mere | Ratio | Fit: Spires | mere | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name, (rate, run, fit) in ours.items():
        their_rate, their_run, their_fit = theirs[name]
        firing = f"{their_rate:.1%}, {rate:.1%}"
        print(f"| {name} | {firing} | {cells(their_run, run)} | {cells(their_fit, fit)} |")


if __name__ == "__main__":
    main()
