"""mere shares the cores with other work, and runs on whatever threads OpenMP grants."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

IMPORT = "import mere, os; os.system('echo GOMP_SPINCOUNT=$GOMP_SPINCOUNT')"
SHORT_TEAMS = [
    {"OMP_THREAD_LIMIT": "1"},
    {"OMP_THREAD_LIMIT": "2"},
    {"OMP_MAX_ACTIVE_LEVELS": "0"},
    {"OMP_DYNAMIC": "true"},
    {"OMP_THREAD_LIMIT": "3", "OMP_MAX_ACTIVE_LEVELS": "4"},
]
# the parts that share work among threads, large enough to do so
JOBS = """
import mere
x = mere.datasets.lorenz(1501) / 30
u, y = x[:-1], x[1:]
for layers in [
    (mere.ESN(700), mere.Ridge(1e-4)),
    (mere.ES2N(300), mere.RLS()),
    (mere.Spiking(1500), mere.Ridge(1.0)),
]:
    print(*mere.Model(*layers).fit(u[:600], y[:600]).run(u[:9])[-1])
print(*mere.Model(mere.ESN(12000)).features(u[:60])[-1, -3:])
"""


def run(words, settings):
    plain = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "GOMP_"))}
    done = subprocess.run(
        words, env=plain | settings, capture_output=True, text=True, timeout=100, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


def with_more_than_the_cores(settings):
    """Under OMP_DYNAMIC, a team then falls short even on an idle machine."""
    return {"OMP_NUM_THREADS": str(len(os.sched_getaffinity(0)) + 2)} | settings


@pytest.mark.parametrize("program", ["mere", "python", "tests/host_mere", "tests/host_mere_static"])
@pytest.mark.parametrize(
    ("setting", "spins"),
    [({}, 3000), ({"GOMP_SPINCOUNT": "77"}, 77), ({"OMP_WAIT_POLICY": "passive"}, 0)],
)
def test_idle_threads_soon_sleep_unless_told_otherwise(build, program, setting, spins):
    words = {"mere": [build / "mere", "--version"], "python": [sys.executable, "-c", IMPORT]}
    done = run(words.get(program, [build / program]), setting | {"OMP_DISPLAY_ENV": "verbose"})
    assert re.findall(r"GOMP_SPINCOUNT = '(\d+)'", done.stderr) == [str(spins)]
    if program != "mere":
        assert done.stdout.endswith(f"GOMP_SPINCOUNT={setting.get('GOMP_SPINCOUNT', '')}\n")


@pytest.mark.parametrize("team", ["0", "1", "2"])
@pytest.mark.parametrize("settings", SHORT_TEAMS, ids=str)
def test_a_program_can_fit_inside_its_own_team(build, settings, team):
    done = run([build / "tests" / "host_mere", team], with_more_than_the_cores(settings))
    assert set(re.findall("off by (.*);", done.stdout)) == {"0.00"}


@pytest.fixture(scope="module")
def on_one_thread():
    return run([sys.executable, "-c", JOBS], {"OMP_NUM_THREADS": "1"}).stdout.split()


@pytest.mark.parametrize("settings", SHORT_TEAMS[1:4], ids=str)
def test_a_short_team_changes_no_result(on_one_thread, settings):
    found = run([sys.executable, "-c", JOBS], with_more_than_the_cores(settings)).stdout.split()
    np.testing.assert_allclose(np.double(found), np.double(on_one_thread), atol=1e-6)
