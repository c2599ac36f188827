"""The library's tables of types and options, and how Python spells and documents them."""

from __future__ import annotations

import keyword
from typing import Any, NamedTuple

from . import _core


class Option(NamedTuple):
    name: str
    type: str
    required: bool
    default: Any
    choices: list[str] | None
    help: str

    @property
    def keyword(self) -> str:
        return self.name + "_" if keyword.iskeyword(self.name) else self.name

    @property
    def annotation(self) -> str:
        text = f"Literal{self.choices}" if self.choices else _ANNOTATIONS[self.type]
        return text if self.required or self.default is not None else f"{text} | None"


class Kind(NamedTuple):
    name: str
    family: str
    help: str
    options: dict[str, Option]  # those that users choose, by keyword

    @property
    def first(self) -> Option | None:
        """The one option that may go without its name."""
        return next(iter(self.options.values()), None)

    @property
    def has_class(self) -> bool:
        return self.family in ("layer", "weights")

    @property
    def python_name(self) -> str:
        """Layers are in CamelCase, as ESN or ExtendedSquare, and initialisers as they are."""
        if self.family != "layer":
            return self.name
        return "".join(_spell(word) for word in self.name.split("_"))


_ANNOTATIONS = {
    "flag": "bool",
    "count": "int",
    "real": "float",
    "text": "str",
    "texts": "Sequence[str]",
    "weights": "Weights",
    "layer": "Layer",
    "layers": "Sequence[Layer]",
}

# Abbreviations that the rule in _spell does not recognise, as their papers write them.
_SPELLINGS = {"eusn": "EuSN"}


def _spell(word: str) -> str:
    if word in _SPELLINGS:
        return _SPELLINGS[word]
    pronounceable = word.isalpha() and any(vowel in word for vowel in "aeiouy")
    return (
        word.capitalize() if pronounceable and not word.endswith(("esn", "lif")) else word.upper()
    )


def _read_kinds() -> dict[str, Kind]:
    kinds = {}
    for name, family, text, rows in _core.kinds():
        options = [Option(*row) for row in rows]
        chosen = {o.keyword: o for o in options if o.type not in ("record", "pointer")}
        # a type that needs a pointer into the calling program has a class written by hand
        by_hand = any(o.required and o.type == "pointer" for o in options)
        kinds[name] = Kind(name, "other" if by_hand else family, text, chosen)
    return kinds


KINDS = _read_kinds()
