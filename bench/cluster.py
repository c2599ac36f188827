"""Times one ridge fit on a local Dask cluster of one worker and of two, with a thread each."""

import argparse
import importlib
import time

import dask.array
import distributed

import mere


def seconds_with(workers: int, neurons: int, rows: int, chunks: int) -> float:
    inputs = dask.array.random.default_rng(0).uniform(-1, 1, (rows, 1), chunks=rows // chunks)
    model = mere.Model(mere.ESN(neurons), mere.Ridge(1e-6), inputs=1)
    with (
        distributed.LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        # the workers' imports are not timed
        client.run(lambda: importlib.import_module("mere.dask").__name__)
        start = time.perf_counter()
        mere.dask.fit(model, inputs, inputs**2, 100, client=client)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--neurons", type=int, default=1000)
    parser.add_argument("--rows", type=int, default=400000)
    parser.add_argument("--chunks", type=int, default=8)
    given = parser.parse_args()

    one, two = (seconds_with(count, given.neurons, given.rows, given.chunks) for count in (1, 2))
    print("| Neurons | Rows | Chunks | One worker, s | Two, s | Ratio |\n|---|---|---|---|---|---|")
    print(
        f"| {given.neurons} | {given.rows} | {given.chunks} | {one:.1f} | {two:.1f} "
        f"| {one / two:.2f} |"
    )


if __name__ == "__main__":
    main()
