"""Names and labels that look like code stay text in all that the command writes."""

import csv
import io
import math
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

TEXTS = ["=cmd|' /C calc'!A0", '*/ "a" \\', "</text><script>&amp;]]>", "x??/", "%s%n$@", "@SUM(1)"]


def inert(text):
    return "'" + text if text[0] in "=@" else text


def drawn_texts(path):
    root = ElementTree.parse(path).getroot()
    assert not [node for node in root.iter() if node.tag.endswith("script")]
    return "\n".join(root.itertext())


def compile_and_run(statements):
    Path("main.c").write_text(
        f'#include "m.h"\n#include <stdio.h>\nint main(void) {{{statements}}}'
    )
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, "main.c", "m.c", "-lm", "-o", "main"], check=True)
    return subprocess.run(["./main"], check=True, capture_output=True, text=True).stdout


def write_table(path, header):
    with Path(path).open("w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        writer.writerows([math.sin(t / (2 + k)) for k in range(len(header))] for t in range(80))


@pytest.mark.parametrize("trainer", [("fit",), ("tune", "--trials", 2)])
def test_column_names(mere, trainer):
    path = "<a>&*.csv"
    write_table(path, [*TEXTS, "two\n#error lines"])
    mere(*trainer, path, "--neurons", 6, "-o", "m", "--plot", "fit.svg")
    drawn_texts("fit.svg")
    for words in [("predict", "m", path), ("forecast", "m", path, "--steps", 2)]:
        header = next(csv.reader(io.StringIO(mere(*words, "--plot", "plot.svg"))))
        assert header[:-1] == list(map(inert, TEXTS))
        assert all(text in drawn_texts("plot.svg") for text in TEXTS[:3])
    mere("export", "m", "-o", "m.c")
    assert compile_and_run('printf("%d", m_inputs);') == str(len(TEXTS) + 1)


def test_class_labels(mere):
    lines = (f"{k},{k + i / 9},{k}:{text}\n" for k, text in enumerate(TEXTS) for i in range(5))
    Path("set.ts").write_text("@classLabel true\n@data\n" + "".join(lines))
    mere("fit", "set.ts", "--neurons", 6, "-o", "m", "--plot", "plot.svg")
    assert "*/" in drawn_texts("plot.svg")
    header, *rows = csv.reader(io.StringIO(mere("predict", "m", "set.ts")))
    assert not [cell for cell in header if cell[0] in "=@"]
    assert {row[0] for row in rows} == set(map(inert, TEXTS))
    mere("export", "m", "-o", "m.c")
    printed = compile_and_run("for (int i = 0; i < m_outputs; i++) puts(m_classes[i]);")
    assert sorted(printed.splitlines()) == sorted(TEXTS)
