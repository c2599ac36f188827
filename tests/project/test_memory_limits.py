"""Jobs under ulimit -v, where the sanitizers cannot run.

A limit on processor time ends whatever would otherwise hang, or build for long before refusing.
"""

import json
import os
import re
import resource
import subprocess
import sys

import pytest

SIZE_NEEDED = r"needs \d+ MB of memory"


def run(words, megabytes, threads=2, limit=resource.RLIMIT_AS):
    def restrict():
        resource.setrlimit(limit, (megabytes * 10**6,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return subprocess.run(
        list(map(str, words)),
        preexec_fn=restrict,
        env=os.environ | {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture(scope="module")
def fit(build, tmp_path_factory):
    data = tmp_path_factory.mktemp("limits") / "data.csv"
    subprocess.run([build / "mere", "data", "henon", "--steps", "2000", "-o", data], check=True)
    return [build / "mere", "fit", data]


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
@pytest.mark.parametrize("megabytes", [100, 250, 400, 600, 1200])
@pytest.mark.parametrize("options", [[], ["--neurons", 50]])
def test_a_small_fit_works_under_any_limit_that_lets_it_start(fit, options, megabytes, limit):
    done = run([*fit, *options], megabytes, 64, limit)
    assert done.returncode == (megabytes < 400), done.stderr
    assert done.returncode == 0 or re.search(SIZE_NEEDED, done.stderr)


def test_more_threads_than_there_is_room_for_are_not_started(fit):
    done = run([*fit, "--threads", 8], 1000)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("program", ["host_mere", "host_mere_static"])
@pytest.mark.parametrize(("megabytes", "threads"), [(100, 0), (250, 0), (400, 1), (1300, 2)])
def test_a_c_program_runs_on_the_threads_that_there_is_room_for(build, program, megabytes, threads):
    done = run([build / "tests" / program], megabytes, 64)
    if threads:
        assert done.stdout.startswith(f"{threads} threads; off by 0.00"), done.stderr
    else:
        assert re.search(SIZE_NEEDED, done.stderr)


def test_ranges_that_reach_past_the_memory_are_refused(fit):
    done = run([fit[0], "tune", fit[2], "--ranges", "neurons=100/3000000"], 2000)
    assert done.returncode == 1
    assert re.search(rf"3000\d+ or more features .* {SIZE_NEEDED}", done.stderr)


DENSE = {"type": "uniform", "radius": 0.9}


@pytest.mark.parametrize(
    ("layers", "readout"),
    [
        ([{"type": "esn", "neurons": 2_000_000}], "ridge"),
        ([{"type": "spiking", "neurons": 500_000}], "rls"),
        ([{"type": "esn", "neurons": 500_000}], "svr"),
        ([{"type": "esn", "neurons": 12_000, "weights": DENSE}], "lms"),
        ([{"type": "es2n", "neurons": 12_000}], "lms"),
        ([{"type": "esn", "neurons": 3000}] * 100, "lms"),
        ([{"type": "delay", "delays": 30}, {"type": "polynomial", "degree": 4}], "ridge"),
        ([{"type": "delay", "delays": 10**6, "stride": 1000}], "lms"),
    ],
)
def test_the_command_refuses_a_large_model_with_the_size(fit, tmp_path, layers, readout):
    path = tmp_path / "model.json"
    path.write_text(json.dumps({"layers": [*layers, {"type": readout}]}))
    done = run([*fit, "--model", path], 2000)
    assert done.returncode == 1
    assert re.search(f"{SIZE_NEEDED}, and \\d+ MB are left under ulimit -v", done.stderr)


@pytest.mark.parametrize(
    "call",
    [
        "mere.Model(mere.ESN(1_000_000), mere.Ridge()).fit(x, x)",
        "mere.Model(mere.ESN(1_000_000), mere.RLS()).learn(x[:5], x[:5])",
        "mere.Forecaster(neurons=1_000_000).fit(x)",
        "mere.datasets.lorenz(10**9)",
    ],
)
def test_python_raises_memory_error_with_the_size(call):
    code = f"import mere, numpy; x = numpy.sin(numpy.arange(3000.0)); {call}"
    done = run([sys.executable, "-c", code], 3000)
    assert re.search(f"MemoryError: .*{SIZE_NEEDED}", done.stderr), done.stderr


def test_python_starts_on_the_threads_that_there_is_room_for():
    code = "import mere, os; print(mere.threads(), os.environ['OMP_NUM_THREADS'])"
    done = run(["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", code], 1000, 64)
    assert done.stdout.split() == ["1", "64"], done.stderr
