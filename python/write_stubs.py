"""Writes _types.pyi into a built package, from the library's tables of types."""

import inspect
import sys
import textwrap
from pathlib import Path
from typing import Any

HEAD = """\
# Written by the build from the library's tables of types.
from collections.abc import Sequence
from typing import Any, Literal

from ._descriptions import Initialiser, Layer, Weights
"""


def stub_of(cls: Any) -> str:
    signature = inspect.signature(cls)
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
    for parameter in signature.parameters.values():
        literal = isinstance(parameter.default, bool | int | float | str | type | None)
        parameters.append(parameter if literal else parameter.replace(default=...))
    call = str(signature.replace(parameters=parameters)).replace("= Ellipsis", "= ...")
    lines = [f'r"""{cls.__doc__}\n"""', f"def __init__{call} -> None: ..."]
    for name, option in cls._kind.options.items():
        result = "Any" if option.type == "weights" else option.annotation
        lines.append(f"@property\ndef {name}(self) -> {result}: ...")
    body = textwrap.indent("\n".join(lines), "    ")
    return f"\nclass {cls.__name__}({cls.__base__.__name__}):\n{body}\n"


def main(package: Path) -> None:
    sys.path.insert(0, str(package.parent))
    from mere._descriptions import CLASSES

    stubs = HEAD + "".join(stub_of(cls) for cls in CLASSES.values())
    (package / "_types.pyi").write_text(stubs, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
