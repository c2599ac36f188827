"""The locale changes nothing: neither Turkish letter case, nor a comma or a wide decimal point."""

import os
import subprocess
import sys

import pytest

POINTS = {"tr_TR": ",", "de_DE": ",", "ps_AF": "\N{ARABIC DECIMAL SEPARATOR}"}
JOBS = """
import locale, pathlib, sys
locale.setlocale(locale.LC_ALL, "")
import mere, pandas
x = mere.datasets.henon(400)
frame = pandas.DataFrame({"TIME": range(400), "INDEX": x[:, 0], "y": x[:, 1]})
fitted = mere.Forecaster(30).fit(frame)
fitted.save("a.mere")
print(fitted.chosen_, fitted.forecast(2), mere.load("a.mere"))
model = mere.Model(mere.ESN(9, leak=0.5), mere.Ridge(1e-3)).fit(x[:-1], x[1:])
print(model.export("code.c").summary)
for wrong in (lambda: mere.ESN(9, leak=1.5), lambda: mere.ESN(9, BIAS=1)):
    try:
        wrong()
    except Exception as error:
        print(error)
print(*(pathlib.Path(name).read_bytes() for name in ("a.mere", "code.c", "code.h")))
print(locale.localeconv()["decimal_point"], file=sys.stderr)
"""


def run(words, settings, folder):
    folder.mkdir()
    done = subprocess.run(
        words, env=os.environ | settings, cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module", params=POINTS)
def foreign(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    name = f"{request.param}.UTF-8"
    subprocess.run(["localedef", "-i", request.param, "-f", "UTF-8", folder / name], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": name}, POINTS[request.param]


def test_python(build, foreign, tmp_path):
    settings, point = foreign
    package = {"PYTHONPATH": str(build / "python")}
    plain = run([sys.executable, "-c", JOBS], package | {"LC_ALL": "C.UTF-8"}, tmp_path / "plain")
    done = run([sys.executable, "-c", JOBS], package | settings, tmp_path / "foreign")
    assert done.stdout == plain.stdout
    assert done.stderr.splitlines()[-1] == point


def test_a_c_program_keeps_its_own_on_every_thread(build, foreign, tmp_path):
    settings, point = foreign
    output = run([build / "tests" / "host_mere", "2"], settings, tmp_path / "foreign").stdout
    assert output.count(f"off by 0{point}00;") == output.count('"leak": 0.5') == 2
