"""Run by scripts/check-wheel, where only the wheel and NumPy are installed."""

import os
import re
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import numpy as np

import mere

PACKAGE = Path(mere.__file__).parent
NOT_THE_SYSTEMS = re.compile(r"/\S*lib(\w*blas|lapack|gfortran|gomp|jansson|xxhash|csv|svm)\S*")


def check_own_libraries(listing):
    paths = {match[0] for match in NOT_THE_SYSTEMS.finditer(listing)}
    assert any("mere.libs/libopenblas" in path for path in paths), paths
    strangers = [path for path in paths if not path.startswith(sys.prefix)]
    assert not strangers, strangers


def command(*words, **environment):
    return subprocess.run(
        ["mere", *words], env=os.environ | environment, capture_output=True, text=True, check=True
    )


def try_the_package():
    series = mere.datasets.lorenz(1000)
    forecaster = mere.Forecaster(100, test=0.2).fit(series)
    assert forecaster.report_.test.nrmse < forecaster.report_.persistence.nrmse / 10
    machine = mere.Model(mere.SVR()).fit(series[:200], series[1:201])
    assert mere.metrics.nrmse(series[1:201], machine.run(series[:200])) < 0.3
    check_own_libraries(Path("/proc/self/maps").read_text())
    for name in ("py.typed", "_core.pyi", "_types.pyi", "datasets.pyi"):
        assert (PACKAGE / name).exists(), name
    return forecaster, series


def try_the_command(forecaster, series):
    forecaster.save("model.mere")
    np.save("series.npy", series)
    done = command("forecast", "model.mere", "series.npy", "--steps", "5", LD_DEBUG="libs")
    rows = np.loadtxt(done.stdout.splitlines(), delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows, forecaster.forecast(5), rtol=1e-8)
    check_own_libraries("\n".join(re.findall("calling init: .*", done.stderr)))


def check_notices():
    index = next(path for path in files("mere") if path.name == "INDEX.txt").locate()
    notices = dict(re.findall(r"(.*): (\S*),", index.read_text()))
    for library in PACKAGE.with_suffix(".libs").iterdir():
        name = re.sub(r"-[0-9a-f]{8}\.", ".", library.name)
        assert "copyright" in (index.parent / notices[name]).read_text().lower(), name


assert PACKAGE.is_relative_to(sys.prefix), PACKAGE
try_the_command(*try_the_package())
check_notices()
