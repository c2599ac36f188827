"""An MkDocs hook: adds the README as the front page, and the reference drawn from the source."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

import mere

ROOT = Path(__file__).resolve().parents[1]
COMMAND = os.environ.get("MERE_COMMAND", str(ROOT / "build/release/mere"))


def fenced(language: str, text: str) -> str:
    return f"```{language}\n{text.strip()}\n```\n"


def help_on(*topic: str) -> str:
    words = [COMMAND, "help", *topic]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def help_page(title: str, *topics: str) -> str:
    """What `mere help` says of each name that it lists under some topics."""
    listings = [help_on(topic) for topic in topics] or [help_on()]
    names = re.findall(r"^  ([\w-]+)(?:  |$)", "\n".join(listings), flags=re.MULTILINE)
    sections = [f"## {name}\n\n{fenced('text', help_on(name))}" for name in names]
    return "\n".join([f"# {title}\n", *sections])


def header_section(header: Path) -> str:
    """The header's opening comment as text, and its declarations as they stand."""
    opening, _, rest = header.read_text().partition("#ifndef")
    body = re.sub(
        r"^(#include .*|#define MERE_API .*|// clang-format .*)\n", "", rest, flags=re.MULTILINE
    )
    declarations = body.split("\n", 2)[2].rpartition("#endif")[0].replace("MERE_API ", "")
    summary = re.sub(r"^// ?", "", opening, flags=re.MULTILINE).replace("[", "\\[")
    return f"## {header.name}\n\n{summary}\n{fenced('c', declarations)}"


def c_page() -> str:
    headers = [*sorted((ROOT / "include/mere").glob("*.h")), ROOT / "spires/include/spires.h"]
    return "\n".join(["# C calls\n", *map(header_section, headers)])


def python_page() -> str:
    """Layers and initialisers are left out: they have a page of their own."""
    described = (mere.Layer, mere.Initialiser)
    names = [
        name
        for name in dir(mere)
        if not name.startswith("_")
        and not (isinstance(value := getattr(mere, name), type) and issubclass(value, described))
    ]
    return "\n".join(["# Python classes and functions\n", *(f"::: mere.{n}\n" for n in names)])


def on_files(files: Files, config: Any) -> Files:
    pages = {
        "index.md": (ROOT / "README.md").read_text().replace("](docs/", "]("),
        "reference/commands.md": help_page("Commands"),
        "reference/options.md": help_page("Layers, initialisers and systems", "layers", "systems"),
        "reference/c.md": c_page(),
        "reference/python.md": python_page(),
    }
    for name, text in pages.items():
        files.append(File.generated(config, name, content=text))
    for path in [ROOT / "CHANGELOG.md", ROOT / "LICENSE", *(ROOT / "examples").rglob("*.*")]:
        files.append(File.generated(config, str(path.relative_to(ROOT)), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Links that leave docs/ in the repository stay inside the site."""
    return markdown.replace("../include/mere/", "reference/c.md").replace("../examples", "examples")
