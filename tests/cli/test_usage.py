"""Options, help, exit statuses, output files and signals."""

import os
import pty
import re
import resource
import signal
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("fti x", "did you mean fit?"),
        ("fit", "fit needs DATA"),
        ("fit a b", '"b" is one argument too many'),
        ("fit a --horizn 2", "did you mean --horizon?"),
        ("fit a -horizon 2", "did you mean --horizon?"),
        ("fit a --horizon", "--horizon needs a value"),
        ("fit a --horizon -1", "--horizon takes a whole number"),
        ("fit a --horizon=1.5", "--horizon takes a whole number"),
        ("fit a --neurons 0", "1 or more"),
        ("fit a --seed 1 --seed 2", "twice"),
        ("fit a --test 1", "from 0 to below 1"),
        ("fit a --json=yes", "takes no value"),
        ("fit a --decimal dot", "point|comma"),
        ("fit a --neurons 5 --model m.json", "not both"),
        ("fit a --horizon 0", "--inputs"),
        ("fit a -o a", "would overwrite a"),
        ("fit a -o b --plot b", "would overwrite b"),
        ("forecast", "needs DATA"),
        ("forecast m d --season 7", "settled when"),
        ("forecast d --level 0.8", "percentages"),
        ("data lorentz --steps 5", '"lorenz"'),
        ("data lorenz --steps 5 --set rh=1", "rho"),
        ("help ridg", "did you mean ridge?"),
    ],
)
def test_wrong_usage(mere, words, message):
    assert message in mere.refusal(*words.split(), status=2)


def test_no_command_lists_them(mere):
    assert "forecast" in mere.refusal(status=2)


def listed(text):
    return re.findall(r"^  ([a-z][\w-]*)(?:  |$)", text, re.MULTILINE)


def test_every_command_has_help(mere):
    commands = listed(mere("help"))
    assert {"fit", "predict", "forecast", "score", "info", "data"} <= set(commands)
    for name in commands:
        text = mere("help", name)
        assert text.startswith(f"usage: mere {name}")
        assert text == mere(name, "--help")
        assert max(map(len, text.splitlines()[1:])) <= 80


def test_layer_help_comes_from_the_option_tables(mere):
    assert {"esn", "ridge", "sparse"} <= set(listed(mere("help", "layers")))
    assert {"neurons", "leak", "input_weights"} <= set(listed(mere("help", "ESN")))
    assert "lorenz" in listed(mere("help", "systems"))
    assert "tau" in listed(mere("help", "mackey-glass"))
    assert "(true or false; default true)" in " ".join(mere("help", "ridge").split())


def test_version(mere):
    assert re.fullmatch(r"mere \d+\.\d+\.\d+\n", mere("--version"))


def test_files_that_cannot_be_used_are_named(mere):
    assert "absent.csv: No such file" in mere.refusal("fit", "absent.csv")
    assert "/dev/zero: it is not UTF-8 text" in mere.refusal("fit", "/dev/zero")
    assert ".: the folder has no recordings" in mere.refusal("fit", ".")
    assert "cannot write no/m.mere" in mere.refusal("fit", "absent.csv", "-o", "no/m.mere")


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def test_a_failed_write_keeps_the_earlier_file(mere):
    Path("out.csv").write_text("earlier")
    words = ("data", "lorenz", "--steps", 999, "-o", "out.csv")
    assert "cannot write out.csv" in mere.refusal(*words, preexec_fn=limit_file_size)
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.csv", "earlier")]


def test_a_failed_report_is_a_failure(mere):
    with Path("out").open("w") as stream:
        done = mere.run("help", stdout=stream, preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert "cannot write standard output" in done.stderr


def test_output_keeps_links_and_permissions(mere):
    Path("real").touch(0o600)
    Path("link").symlink_to("real")
    mere("data", "lorenz", "--steps", 3, "-o", "link")
    assert Path("link").is_symlink()
    assert Path("real").read_text() == mere("data", "lorenz", "--steps", 3)
    assert Path("real").stat().st_mode & 0o777 == 0o600


def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing(mere):
    mere("data", "lorenz", "--steps", 100_000, "-o", "data.csv")
    screen, terminal = pty.openpty()
    words = [mere.path, "fit", "data.csv", "--neurons", "2000", "-o", "model", "--threads", "1"]
    with subprocess.Popen(words, stderr=terminal) as process, os.fdopen(screen, "rb", 0) as shown:
        os.close(terminal)
        assert re.match(rb"\r\[[# ]+\] +\d+% ", shown.read(100))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
    assert [path.name for path in Path().iterdir()] == ["data.csv"]


def test_slips_are_named_and_cost_no_file(mere):
    mere("data", "mackey-glass", "--steps", 200, "-o", "wave.csv")
    mere("fit", "wave.csv", "-o", "wave.mere")
    kept = Path("other.csv"), Path("other.mere")
    for path in kept:
        path.write_text("precious")
    assert "FILE.svg" in mere.refusal("fit", "wave.csv", "--plot", "fit.PNG", status=2)
    assert "FILE.mere" in mere.refusal("fit", "wave.csv", "-o", kept[0], status=2)
    assert "FILE.csv" in mere.refusal("predict", "wave.mere", "wave.csv", "-o", kept[1], status=2)
    assert [path.read_text() for path in kept] == ["precious"] * 2
    assert "before the data" in mere.refusal("predict", "wave.csv", "wave.mere", status=2)
    assert "a saved model" in mere.refusal("fit", "wave.mere")
    assert "a saved model" in mere.refusal("fit", "wave.csv", "--model", "wave.mere")
    assert "--inputs" in mere.refusal("predict", "wave.mere", "-", input="flow\n1\n2\n")


@pytest.mark.parametrize(("stray", "every"), [(-200, 9), (99, 9), (-99.9, 9), (1234.5, 60)])
def test_a_likely_mark_of_missing_values_or_a_glitch_is_pointed_out(mere, stray, every):
    cells = [stray if row % every == 5 else row % 7 for row in range(60)]
    Path("gaps.csv").write_text("flow\n" + "\n".join(map(str, cells)))
    assert f"give --missing {stray}" in mere.run("fit", "gaps.csv").stderr
    assert mere.run("fit", "gaps.csv", "--missing", stray).stderr == ""


def test_data_that_ends_within_the_warm_up_is_pointed_out(mere):
    mere("data", "mso", "--steps", 1400, "-o", "long.csv")
    mere("fit", "long.csv", "--neurons", 5, "-o", "model.mere")
    lines = Path("long.csv").read_text().splitlines(keepends=True)

    def run(command, rows, *words):
        return mere.run(command, "model.mere", "-", *words, input="".join(lines[: rows + 1]))

    assert "has 30 rows, and the model takes 100" in run("forecast", 30, "--steps", 1).stderr
    assert run("forecast", 101, "--steps", 1).stderr == ""
    assert "rows 102 to 150" in run("score", 150).stdout


def test_json_has_standard_output_to_itself(mere):
    assert "both" in mere.refusal("tune", "any.csv", "--csv", "-", "--json", status=2)
