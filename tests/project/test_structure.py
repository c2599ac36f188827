"""The rules of docs/architecture.md that a program can check."""

import re
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()
ORDER = re.findall(r"^\| `(\w+)` \|", ARCHITECTURE.split("\n## ")[1], flags=re.MULTILINE)
HOOKS = {"__gmon_start__"}  # see src/linalg/openblas.c


def sources(folder):
    found = sorted((ROOT / folder).rglob("*.[ch]"))
    assert found
    return found


def includes(path):
    return re.findall(r'^#include [<"](.+)[>"]', path.read_text(), flags=re.MULTILINE)


def test_the_architecture_lists_every_folder():
    assert sorted(ORDER) == sorted(path.name for path in (ROOT / "src").iterdir())


@pytest.mark.parametrize("folder", ["src", "cli", "python/binding", "spires", "include"])
def test_no_files_include_each_other_in_a_circle(folder):
    """A .c file and its header count as one."""
    needs = {}
    for path in sources(folder):
        unit = path.parent / path.name.split(".")[0]
        places = [base / name for name in includes(path) for base in (path.parent, ROOT / folder)]
        found = {place.with_suffix("") for place in places if place.exists()}
        needs.setdefault(unit, set()).update(found - {unit})
    assert any(needs.values())
    TopologicalSorter(needs).prepare()


def test_a_folder_includes_only_those_before_it():
    wrong = [
        (path.name, header)
        for path in sources("src")
        for header in includes(path)
        if header.split("/")[0] in ORDER[ORDER.index(path.relative_to(ROOT).parts[1]) + 1 :]
    ]
    assert wrong == []


@pytest.mark.parametrize("folder", ["cli", "spires", "python", "examples"])
def test_interfaces_see_only_their_headers(folder):
    # mere-spires links the shared library, which does not export the internal calls
    hidden = ("mere/",) if folder in ("cli", "python") else ("mere/", "internal/")
    wrong = [
        (path.name, header)
        for path in sources(folder)
        for header in includes(path)
        if (ROOT / "src" / header).exists() or header.startswith(hidden)
    ]
    assert wrong == []


@pytest.mark.parametrize(
    ("folder", "headers"),
    [("kernels", "immintrin|arm_neon|kernels/simd"), ("linalg", "cblas|lapack")],
)
def test_one_folder_knows_each_speciality(folder, headers):
    users = {
        path.relative_to(ROOT).parts[1]
        for path in sources("src")
        if any(re.search(headers, header) for header in includes(path))
    }
    assert users == {folder}


def test_the_shared_library_exports_just_its_public_names(build):
    text = "".join(path.read_text() for path in sources("include/mere"))
    declared = set(re.findall(r"^MERE_API[^(]*\b(mere_\w+)\(", text, flags=re.MULTILINE))
    listing = subprocess.run(
        ["nm", "-D", "--defined-only", build / "libmere.so"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert {line.split()[-1] for line in listing.stdout.splitlines()} == declared | HOOKS


@pytest.mark.parametrize(
    ("calls", "header", "guard"),
    [
        (r"cblas_\w+|LAPACKE_\w+", "linalg/lapack.h", "mere_enter_blas"),
        (
            r"v?[adfs]?n?printf|v?[fs]?scanf|strto(d|f|ld)|atof|strerror|str[fp]time|strcoll"
            r"|strn?case\w+|isw?(al(num|pha)|cntrl|graph|lower|print|punct|space|upper)"
            r"|tow?(lower|upper)|mbr?towc|mbstowcs|reg(comp|exec)|json_(load|dump|sprintf)\w*",
            "base/c_locale.h",
            "mere_enter_c_locale",
        ),
    ],
    ids=["threads", "locale"],
)
def test_calls_that_read_the_programs_settings_are_guarded(build, calls, header, guard):
    guarded = set(re.findall(r"#define (\w+)\(\.\.\.\)", (ROOT / "src" / header).read_text()))
    listing = subprocess.check_output(["nm", "--undefined-only", build / "libmere.a"], text=True)
    assert guard in listing
    for member in listing.strip().split("\n\n"):
        name, *symbols = member.split()
        plain = {re.sub(r"^__(isoc\d+_)?|_chk$", "", symbol) for symbol in symbols}
        used = {symbol for symbol in plain if re.fullmatch(calls, symbol)}
        assert used <= (guarded if guard in symbols else set()), f"{name} see {header}"
