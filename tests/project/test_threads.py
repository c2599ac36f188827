"""How long idle threads spin, which decides whether mere can share the cores with other work."""

import os
import re
import subprocess
import sys

import pytest

IMPORT = "import os; before = dict(os.environ); import mere; assert os.environ == before"


@pytest.mark.parametrize("interface", ["command", "python"])
@pytest.mark.parametrize(
    ("setting", "spins"),
    [({}, 3000), ({"GOMP_SPINCOUNT": "77"}, 77), ({"OMP_WAIT_POLICY": "passive"}, 0)],
)
def test_idle_threads_soon_sleep_unless_told_otherwise(build, interface, setting, spins):
    words = (
        [build / "mere", "--version"] if interface == "command" else [sys.executable, "-c", IMPORT]
    )
    unset = {k: v for k, v in os.environ.items() if k not in ("GOMP_SPINCOUNT", "OMP_WAIT_POLICY")}
    environment = unset | setting | {"OMP_DISPLAY_ENV": "verbose"}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
    assert re.findall(r"GOMP_SPINCOUNT = '(\d+)'", done.stderr) == [str(spins)]
