"""Times each piece that ReservoirPy also has beside it, at a small and a large size."""

import statistics
from collections.abc import Iterator

import numpy as np
from common import Bench, duration, print_table, times
from timing import Task, Timing, settle, timed

from . import cells, tools, training

SECONDS = 0.1  # for each figure


def measured(task: Task) -> Timing:
    settle()
    return timed(task, SECONDS, calls=2)


def compare(name: str, ours: Task, theirs: Task, *, alike: bool) -> tuple[float, float]:
    """Gives mere's seconds, and how many times as long ReservoirPy takes."""
    mine, peer = (measured(task) for task in (ours, theirs))
    if alike and mine.first is not None:
        np.testing.assert_allclose(mine.first, peer.first, atol=1e-6, err_msg=name)
    return mine.best, peer.best / mine.best


def measure() -> Iterator[tuple[str, str, list[tuple[float, float]]]]:
    for family, module in (("Cells and features", cells), ("Training", training)):
        for name, piece in module.PIECES.items():
            yield (
                family,
                name,
                [compare(name, *piece(size), alike=True) for size in module.sizes(name)],
            )
    for group in (tools.initialisers, tools.generators, tools.metrics):
        for both in zip(group(False), group(True), strict=True):
            yield (
                group.__name__.capitalize(),
                both[0][0],
                [compare(*row, alike=False) for row in both],
            )


def report(bench: Bench) -> None:
    print(
        "\nHow many times as fast mere is. Small and large are 100 and 1000 neurons, with the same"
        " weights and results on both sides; for initialisers 102 and 3000 (dense: 100 and 1000);"
        " 500 and 10,000 generated steps; and 1000 and a million scored rows of 3."
    )
    if bench.every_case:
        print_table(
            ["Piece", "Small: mere", "Ratio", "Large: mere", "Ratio"],
            (
                [name, *(cell for mine, ratio in both for cell in (duration(mine), times(ratio)))]
                for _, name, both in measure()
            ),
        )
        return
    families: dict[str, list[tuple[float, str]]] = {}
    for family, name, both in measure():
        for size, (_, ratio) in zip(("small", "large"), both, strict=True):
            families.setdefault(family, []).append((ratio, f"{name}, {size}"))
    print_table(
        ["Family", "Cases", "Median", "Least, and all under 3x"],
        (
            (
                family,
                len(found),
                times(statistics.median(ratio for ratio, _ in found)),
                "; ".join(
                    f"{times(ratio)} {name}"
                    for rank, (ratio, name) in enumerate(sorted(found))
                    if rank == 0 or ratio < 3
                ),
            )
            for family, found in families.items()
        ),
    )
