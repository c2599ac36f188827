"""An outside program finds the installed library, from C and from C++."""

import os
import subprocess
from pathlib import Path

import pytest

CHECK_PATHS = Path(__file__).parents[2] / "scripts" / "check-library-paths"

PROGRAM = """
#include <mere.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const double in[] = {3, 4};
    double *out = NULL;
    size_t width = 0;
    if (mere_apply(mere_nlat1(), 1, 2, in, &out, &width) != MERE_OK) {
        return 1;
    }
    printf("%g %g", out[0], out[1]);
    free(out);
    return 0;
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(outside C)
find_package(mere 0.1 REQUIRED)
add_executable(program program.c)
target_link_libraries(program {target})
"""


def output_after(script, folder, environment):
    (folder / "program.c").write_text(PROGRAM)
    subprocess.run(script, shell=True, cwd=folder, env=environment, check=True)
    return subprocess.run(folder / "program", capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("compiler", ["gcc -std=c11", "clang -std=c11", "g++ -x c++"])
def test_pkg_config(compiler, installed, tmp_path):
    script = f"{compiler} -Wall -Wextra -Werror program.c -o program "
    assert output_after(script + "$(pkg-config --cflags --libs mere)", tmp_path, installed) == "9 4"


def test_pkg_config_static(installed, tmp_path):
    flags = "$(pkg-config --cflags --libs --static mere | sed 's/-lmere/-l:libmere.a/')"
    assert output_after(f"gcc program.c -o program {flags}", tmp_path, installed) == "9 4"


@pytest.mark.parametrize("target", ["mere::mere", "mere::static"])
def test_find_package(target, installed, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT.format(target=target))
    assert output_after("cmake -G Ninja . && ninja", tmp_path, installed) == "9 4"


def test_nothing_looks_for_libraries_in_the_current_folder(build, installed, tmp_path):
    relative = {"PKG_CONFIG_PATH": os.path.relpath(installed["PKG_CONFIG_PATH"], tmp_path)}
    script = "gcc program.c -o program $(pkg-config --cflags --libs mere mere-spires)"
    assert output_after(script, tmp_path, installed | relative) == "9 4"
    built = [build / "mere", build / "python" / "mere", *build.glob("*.so*")]
    subprocess.run([CHECK_PATHS, installed["CMAKE_PREFIX_PATH"], tmp_path, *built], check=True)


@pytest.mark.parametrize("path", ["/usr/lib:", ":/usr/lib", "/usr/lib::/lib", "lib", "."])
def test_a_relative_library_path_is_noticed(path, tmp_path):
    words = ["gcc", "-xc", "-", f"-Wl,-rpath,{path}", "-o", tmp_path / "program"]
    subprocess.run(words, input=b"int main(void) { return 0; }", check=True)
    done = subprocess.run([CHECK_PATHS, tmp_path], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, f"{words[-1]} has a relative path: {path}\n")
