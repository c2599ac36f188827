"""No output costs a file of the user's, and every output can be written again."""

import os
import shutil
from pathlib import Path

import pytest

OUTPUTS = {
    "model": "fit d.csv --model net.json -o",
    "plot": "score m.mere d.csv --plot",
    "table": "predict m.mere d.csv -o",
    "log": "tune d.csv --model net.json --trials 2 --csv",
    "description": "tune d.csv --model net.json --trials 2 --description",
}
OWN_FILES = {
    "data": "day,sales\n1,5\n2,6\n",
    "drawing": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "description": '{"layers": ["identity", "ridge"]}\n',
}


@pytest.fixture(autouse=True)
def fitted(mere):
    Path("d.csv").write_text(mere("data", "mackey-glass", "--steps", 200))
    Path("net.json").write_text('{"layers": [{"type": "esn", "neurons": 9}, "ridge"]}')
    mere("fit", "d.csv", "--model", "net.json", "-o", "m.mere")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.exists()}


def assert_harmless(mere, *words, **options):
    before = contents()
    done = mere.run(*words, **options)
    assert done.returncode in (1, 2)
    assert contents() == before
    return done.stderr


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("own", OWN_FILES)
def test_a_file_of_the_users_is_kept(mere, output, own):
    Path("own").write_text(OWN_FILES[own])
    Path("link").symlink_to("own")
    for name in ("own", "link"):
        assert "did not write it" in assert_harmless(mere, *OUTPUTS[output].split(), name)


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_output_replaces_only_its_own_kind(mere, output):
    Path("out").touch()
    for _ in range(2):
        mere(*OUTPUTS[output].split(), "out")
    shutil.copyfile("out", "copy")  # without attributes, as from an earlier release
    mere(*OUTPUTS[output].split(), "copy")
    other = OUTPUTS["table" if output == "model" else "model"]
    assert "did not write it" in assert_harmless(mere, *other.split(), "out")


def test_a_table_is_meres_until_it_is_changed(mere):
    mere("data", "lorenz", "--steps", 5, "-o", "out.csv")
    if "user.mere.size" not in os.listxattr("out.csv"):
        pytest.skip("this file system keeps no attributes")
    mere("predict", "m.mere", "d.csv", "-o", "out.csv")
    Path("out.csv").write_text(OWN_FILES["data"])
    assert_harmless(mere, "predict", "m.mere", "d.csv", "-o", "out.csv")


@pytest.mark.parametrize("name", ["main.c", "main.h"])
def test_export_keeps_hand_written_code(mere, name):
    Path(name).write_text("// Calls the model that was written by mere\nint main(void);\n")
    assert name in assert_harmless(mere, "export", "m.mere", "-o", "main.c")


def test_export_replaces_that_of_the_first_release(mere):
    Path("m.c").write_text("// m: the weights and the step, written by mere 0.1.0.\n")
    Path("m.h").write_text("// m: a reservoir model, written by mere 0.1.0. It needs only C99")
    for _ in range(2):
        mere("export", "m.mere", "-o", "m.c")
    assert "m_step" in Path("m.c").read_text()


def test_an_input_is_known_however_it_comes(mere):
    words = ("predict", "m.mere", "-", "-o", "d.csv")
    with Path("d.csv").open() as data:
        assert "also uses" in assert_harmless(mere, *words, stdin=data)
    assert "same data" in assert_harmless(mere, *words, input=Path("d.csv").read_text())
    Path("hard.csv").hardlink_to("d.csv")
    assert "also uses" in assert_harmless(mere, "predict", "m.mere", "d.csv", "-o", "hard.csv")
    for name in ("d.csv", "m.mere"):
        with Path(name).open("a") as appended:
            assert "reads" in assert_harmless(mere, "predict", "m.mere", "d.csv", stdout=appended)


def test_two_outputs_cannot_be_one_file(mere):
    Path("link").symlink_to("new")
    for other in ("./new", "link", Path("new").absolute()):
        assert "also uses" in assert_harmless(mere, "fit", "d.csv", "-o", "new", "--plot", other)
    assert_harmless(mere, "predict", "m.mere", "d.csv", "-o", "-", "--plot", "-")
    with Path("report").open("w") as report:
        assert "also uses" in assert_harmless(mere, "fit", "d.csv", "-o", "report", stdout=report)
    Path("new.h").symlink_to("new.c")
    assert "one file" in assert_harmless(mere, "export", "m.mere", "-o", "new.c")
