"""Runs cases.c linked with Spires and with mere, on cases drawn from a seed."""

import argparse
import os
import random
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent


def link_with_spires(spires: Path, program: Path) -> None:
    libraries = ["-llapacke", "-lopenblas", "-lm"]
    command = [*shlex.split(os.environ.get("CC", "cc")), "-O2", "-fopenmp", f"-I{spires}/include"]
    command += [str(HERE / "cases.c"), str(spires / "lib/libspires.a"), *libraries]
    subprocess.run([*command, "-o", str(program)], check=True)


class Case(NamedTuple):
    kind: str
    neurons: int
    density: float
    rate: float
    run_rows: int
    fit_rows: int


# It is apart from the medians, which its ratio would only flatter.
FRACTIONAL = Case("fractional", 200, 0.2, 0.13, 300, 0)


def draw_cases(seed: int, count: int) -> list[Case]:
    """Sizes are log-uniform, with one case in each of `count` equal parts of the neurons' range."""
    draw, cases = random.Random(seed), []
    for k in range(count):
        neurons = round(300 * (4000 / 300) ** ((k + draw.random()) / count))
        degree = 20 * 6 ** draw.random()
        kind, rate = draw.choice(["discrete", "exponential"]), round(draw.uniform(0.05, 0.2), 2)
        rows = draw.randrange(max(6000, 3 * neurons), 16000)
        cases.append(Case(kind, neurons, round(degree / neurons, 3), rate, 3000, rows))
    return cases


def measure(program: Path, case: Case) -> list[float]:
    """The firing rate, and the microseconds a step for running and for fitting."""
    printed = subprocess.check_output([program, *map(str, case)], text=True)
    return [float(field) for field in printed.split()]


def compare(peer: Path, own: Path, case: Case) -> list[float]:
    """Prints the case's row, and gives its ratios for running and for any fit."""
    (their_rate, *theirs), (rate, *ours) = measure(peer, case), measure(own, case)
    pairs = [(b, a / b) for a, b in zip(theirs, ours, strict=True) if b]
    cells = [*case[:3], case.fit_rows or "", f"{their_rate:.1%}, {rate:.1%}"]
    cells += [f"{time:.3g} | {ratio:.1f}x" for time, ratio in pairs] + [" | "] * (2 - len(pairs))
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
    return [ratio for _, ratio in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spires", type=Path, help="a built Spires: include/ and lib/libspires.a")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build/release")
    parser.add_argument("--seed", type=int, default=19, help="of the cases")
    parser.add_argument("--count", type=int, default=8)
    given = parser.parse_args()
    print("Times are mere's, in µs a step.\n")
    print("| Kind | Neurons | Density | Rows fitted | Firing: Spires, mere ", end="")
    print("| Run | Ratio | Fit | Ratio |\n" + "|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        peer, own = Path(folder) / "cases", given.build / "bench_spires"
        link_with_spires(given.spires, peer)
        results = [compare(peer, own, case) for case in draw_cases(given.seed, given.count)]
        compare(peer, own, FRACTIONAL)
    print("\n| Against Spires | Median | Range |\n|---|---|---|")
    for name, ratios in zip(("Run", "Fit"), zip(*results, strict=True), strict=True):
        spread = f"{min(ratios):.1f}x to {max(ratios):.1f}x"
        print(f"| {name} | **{statistics.median(ratios):.1f}x** | {spread} |")


if __name__ == "__main__":
    main()
