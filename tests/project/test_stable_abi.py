"""The binding makes up for headers that are newer than the Python that runs it."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
CONSTANTS = {"NONE": "None", "TRUE": "True", "FALSE": "False", "NOTIMPLEMENTED": "NotImplemented"}


def test_newer_headers_lose_no_reference_and_keep_sizes(tmp_path):
    # as in Python 3.13.0, which also leaves the names of functions alone
    macros = [f"#define Py_RETURN_{word} return Py_{name}\n" for word, name in CONSTANTS.items()]
    (tmp_path / "Python.h").write_text("".join(macros))
    (tmp_path / "numpy").mkdir()
    (tmp_path / "numpy" / "arrayobject.h").touch()
    uses = [f"Py_RETURN_{word}" for word in CONSTANTS] + ["PyArg_ParseTuple", "Py_BuildValue"]
    folders = [f"-I{path}" for path in (tmp_path, ROOT / "include", ROOT / "python" / "binding")]
    text = "\n".join(['#include "binding.h"', *uses])
    lines = subprocess.check_output(["cc", "-E", "-P", *folders, "-"], input=text, text=True)
    assert lines.splitlines()[-len(uses) :] == [
        *(f"return Py_NewRef(Py_{name})" for name in CONSTANTS.values()),
        *("_PyArg_ParseTuple_SizeT", "_Py_BuildValue_SizeT"),
    ]
