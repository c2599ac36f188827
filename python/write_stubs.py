"""Writes the stubs of a built package's classes and generators, from the library's tables."""

import importlib
import inspect
import sys
import textwrap
from pathlib import Path
from typing import Any

HEAD = """\
# Written by the build from the library's tables of types.
from collections.abc import Sequence
from typing import Any, Literal

from ._arrays import Array
from ._descriptions import Initialiser, Layer, Weights
"""


def parameters_of(function: Any) -> str:
    signature = inspect.signature(function)
    parameters = [
        each
        if isinstance(each.default, int | float | str | type | None)
        else each.replace(default=...)
        for each in signature.parameters.values()
    ]
    return str(signature.replace(parameters=parameters))[1:-1].replace("= Ellipsis", "= ...")


def with_body(head: str, documented: Any, lines: list[str]) -> str:
    body = "\n".join([f'r"""{documented.__doc__}\n"""', *lines])
    return f"\n{head}:\n{textwrap.indent(body, '    ')}\n"


def class_stub(cls: Any) -> str:
    # an option may be called "self"
    lines = [f"def __init__(_self, /, {parameters_of(cls)}) -> None: ..."]
    for name, option in cls._kind.options.items():
        result = "Any" if option.type == "weights" else option.annotation
        lines.append(f"@property\ndef {name}(self) -> {result}: ...")
    return with_body(f"class {cls.__name__}({cls.__base__.__name__})", cls, lines)


def generator_stub(generate: Any) -> str:
    result = "tuple[Array, Array]" if isinstance(generate(1), tuple) else "Array"
    return with_body(
        f"def {generate.__name__}({parameters_of(generate)}) -> {result}", generate, []
    )


def main(package: Path) -> None:
    sys.path.insert(0, str(package.parent))
    for name, stub in [("_types", class_stub), ("datasets", generator_stub)]:
        members = vars(importlib.import_module(f"mere.{name}"))
        stubs = [stub(value) for key, value in members.items() if not key.startswith("_")]
        (package / f"{name}.pyi").write_text(HEAD + "".join(stubs), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
