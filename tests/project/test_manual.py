"""Every example of the README and the manual runs, a page's blocks in order in one folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMPILE = (
    "cc -std=c11 -Wall -Wextra -Werror example.c -o example "
    "$(pkg-config --cflags --libs mere-spires mere) -lm && ./example"
)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def shell(script):
    words = ["bash", "-eo", "pipefail", "-c", script]
    return f"__import__('subprocess').run({words!r}, check=True)"


def written(name, text):
    return f"__import__('pathlib').Path({name!r}).write_text({text!r})"


def as_python(language, text):
    """One Python program runs the whole page, so that its Python blocks share their names."""
    if language == "sh":
        return shell(text)
    if language == "c":
        return written("example.c", text) + "\n" + shell(COMPILE)
    if language == "json" and '"layers"' in text:
        return f"__import__('mere').Model.from_json({text!r})"
    if language == "json":
        return f"__import__('json').loads({text!r})"
    assert language in ("python", "text")
    return text if language == "python" else ""


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, installed, tmp_path):
    program = "\n".join(as_python(language, text) for language, text in blocks(page))
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=installed,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+|[^)#\s]+/)[#)]", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
