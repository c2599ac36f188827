"""Every command, when its reader has gone, its disk is full or its memory runs out."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

# Setting MERE_EVERY_FAILURE fails all the allocations that a survey lists, which takes minutes.
FAILURES_EACH = 10**6 if "MERE_EVERY_FAILURE" in os.environ else 6

COMMANDS = [
    "fit {}/data.csv --model {}/spiking.json -o out --plot out.svg",
    "fit {}/set.ts --neurons 4 --json -o out",
    "tune {}/data.csv --model {}/rate.json --trials 2 --csv out --description out.json",
    "predict {}/rate {}/data.csv",
    "predict {}/classes {}/set.ts",
    "forecast {}/rate {}/data.csv --steps 3",
    "forecast {}/data.csv --steps 2 --level 80 --plot out.svg",
    "score {}/rate {}/data.csv",
    "finetune {}/rate {}/data.csv --epochs 1 --force -o out",
    "shrink {}/rate {}/data.csv --neurons 2 -o out",
    "coarse-grain {}/spiking {}/data.csv -o out",
    "criticality {}/spiking {}/data.csv --trials 9",
    "lyapunov {}/rate {}/data.csv --driven",
    "stream {}/classes {}/set.ts --threshold 0.5 -o out",
    "export {}/rate -o out.c",
    "info {}/rate",
    "data lorenz --steps 9",
    "table {}/data.csv",
    "help esn",
]


@pytest.fixture(scope="module")
def files(mere, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    mere("data", "henon", "--steps", 60, "-o", "data.csv", cwd=folder)
    for name, cell in [("rate", "esn"), ("spiking", "spiking")]:
        layers = f'[{{"type": "{cell}", "neurons": 6}}, {{"type": "ridge"}}]'
        (folder / f"{name}.json").write_text(f'{{"layers": {layers}}}')
        mere("fit", "data.csv", "--model", f"{name}.json", "-o", name, cwd=folder)
    lines = "".join(f"{i % 2},{i},1:{i % 2}\n" for i in range(10))
    (folder / "set.ts").write_text(f"@classLabel true\n@data\n{lines}")
    mere("fit", "set.ts", "--neurons", 4, "-o", "classes", cwd=folder)
    return folder


@pytest.fixture(params=COMMANDS)
def words(request, files):
    return [word.format(files) for word in request.param.split()]


def test_no_command_is_left_out(mere):
    listed = set(re.findall(r"^  ([a-z-]+)  ", mere("help"), flags=re.MULTILINE))
    assert listed == {command.split()[0] for command in COMMANDS}


def test_a_closed_pipe_ends_it_quietly(mere, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = mere.run(*words, stdout=writer, restore_signals=False)
    os.close(writer)
    assert done.returncode == -signal.SIGPIPE
    assert "pipe" not in done.stderr


def test_a_full_disk_is_a_failure(mere, words):
    with Path("/dev/full").open("w") as full:
        done = mere.run(*words, stdout=full)
    assert done.returncode == 1
    assert "No space left" in done.stderr


@pytest.mark.parametrize(
    "path", ["/dev/stdout", "/dev/fd/{fd}", "/proc/self/fd/{fd}", "/proc/{pid}/fd/{fd}", "link"]
)
def test_writing_to_a_descriptor_keeps_what_it_is_appended_to(mere, path):
    words = ["data", "henon", "--steps", 3]
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        Path("link").symlink_to(f"/dev/fd/{log.fileno()}")
        mere(
            *words,
            *("-o", path.format(fd=log.fileno(), pid=os.getpid())),
            stdout=log if path == "/dev/stdout" else None,
            pass_fds=[] if "{pid}" in path else [log.fileno()],
        )
        log.write("later\n")
    assert Path("log").read_text() == "earlier\n" + mere(*words) + "later\n"


def test_a_descriptor_that_is_open_for_reading_is_not_written(mere):
    Path("data").write_text("earlier\n")
    with Path("data").open() as data:
        message = mere.refusal("data", "henon", "--steps", 3, "-o", "/dev/stdin", stdin=data)
    assert "cannot write /dev/stdin" in message
    assert Path("data").read_text() == "earlier\n"


def test_links_to_a_file_that_is_yet_to_be_stay_links(mere):
    words = ["data", "henon", "--steps", 3]
    Path("folder").mkdir()
    Path("first").symlink_to(Path("folder/second").absolute())
    Path("folder/second").symlink_to("real")
    mere(*words, "-o", "first")
    assert Path("first").is_symlink()
    assert Path("folder/real").read_text() == mere(*words)


def test_a_failed_allocation_is_a_message_or_changes_nothing(mere, words):
    def run(failing):
        return subprocess.run(
            [Path(mere.path).parent / "tests" / "mere_failing", *words],
            env=os.environ | {"FAILING": failing, "OMP_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
            check=False,
        )

    def timeless(text):
        return re.sub(r'[\d.]+ m?s\b|"seconds": [^,}]+', "", text)

    usual = run("survey")
    assert usual.returncode == 0, usual.stderr
    indices = re.findall(r"^allocation (\d+)", usual.stderr, flags=re.MULTILINE)
    assert indices
    for index in indices[:: -max(len(indices) // FAILURES_EACH, 1)]:
        done = run(index)
        assert not re.search("Sanitizer|runtime error", done.stderr), index
        if done.returncode == 0:
            assert timeless(done.stdout) == timeless(usual.stdout), index
        else:
            assert (done.returncode, "memory" in done.stderr) == (1, True), (index, done.stderr)
        assert not list(Path().glob(".mere*"))
