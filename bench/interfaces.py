"""Times the command's start-up, reading and writing beside pandas, and prints a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import timed

COLUMNS = "abcdefg"
BYTES_A_ROW = 153
DISTINCT_ROWS = 20_000
DESCRIPTION = '{"layers": [{"type": "esn", "neurons": 20}, {"type": "ridge"}]}'

# pandas's default parser is its fastest, though it is not exact; imports are not timed
PANDAS = """
import os, sys, time, pandas
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1], parse_dates=["date"], index_col="date")
if sys.argv[2] == "write":
    table.to_csv(os.devnull, index=False)
print(time.perf_counter() - start)
"""


def write_table(path: Path, rows: int) -> None:
    values = np.random.default_rng(0).normal(scale=10, size=(DISTINCT_ROWS, len(COLUMNS)))
    lines = [",".join(map(repr, row)) for row in values.tolist()]
    start = np.datetime64("2000-01-01T00:00:00")
    with path.open("w") as file:
        file.write(",".join(["date", *COLUMNS]) + "\n")
        for first in range(0, rows, DISTINCT_ROWS):
            dates = (start + np.arange(first, min(first + DISTINCT_ROWS, rows))).astype(str)
            file.writelines(f"{d},{line}\n" for d, line in zip(dates.tolist(), lines, strict=False))


def time_mere(words: list[str | Path], repeats: int = 3) -> float:
    run = partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True)
    return timed(run, calls=repeats).best


def peak_megabytes(words: list[str | Path]) -> float:
    output = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    process = os.posix_spawn(words[0], tuple(words), os.environ, file_actions=output)
    return os.wait4(process, 0)[2].ru_maxrss * 1024 / 1e6


def time_pandas(table: Path, job: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PANDAS, table, job]))


def print_row(job: str, words: list[str | Path], pandas: float | None = None) -> None:
    seconds = time_mere(words)
    peer = f"{pandas:.2f} | {pandas / seconds:.1f}x" if pandas else "|"
    print(f"| {job} | {seconds:.3f} | {peak_megabytes(words):.0f} | {peer} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds mere")
    parser.add_argument("--megabytes", type=int, default=200, help="the size of the table")
    arguments = parser.parse_args()
    mere = arguments.build.resolve() / "mere"
    rows = arguments.megabytes * 1_000_000 // BYTES_A_ROW
    with tempfile.TemporaryDirectory() as name:
        table, description, model = (Path(name, x) for x in ("table.csv", "model.json", "model"))
        write_table(table, rows)
        description.write_text(DESCRIPTION)
        print(f"A table of {table.stat().st_size / 1e6:.0f} MB: {rows} dates with 7 numbers each.")
        print(f"Start-up takes {1000 * time_mere([mere, '--version'], 20):.1f} ms.\n")
        print("| Job | mere (s) | Peak memory (MB) | pandas (s) | Ratio |\n|---|---|---|---|---|")
        one_column: list[str | Path] = [mere, "table", table, "--columns", "a"]
        print_row("Read all (mere also writes one column)", one_column, time_pandas(table, "read"))
        print_row("Read and write all", [mere, "table", table], time_pandas(table, "write"))
        print_row("Fit 20 neurons", [mere, "fit", table, "--model", description, "-o", model])
        print_row("Predict with them", [mere, "predict", model, table])


if __name__ == "__main__":
    main()
