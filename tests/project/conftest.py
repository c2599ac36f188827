import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["MERE_COMMAND"]).resolve().parent


@pytest.fixture(scope="session")
def installed(build, tmp_path_factory):
    """The environment of a user who has installed mere under a prefix of their own."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(
        ["cmake", "--install", build, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL
    )
    return os.environ | {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(next(prefix.rglob("mere.pc")).parent),
        "CMAKE_PREFIX_PATH": str(prefix),
        "PYTHONPATH": str(build / "python"),
        "MPLBACKEND": "Agg",
    }
