"""Sizes that may be formulas, and the table from which a graph reads their values in each run."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy
import torch
from torch.utils._sympy.printers import PythonPrinter

Size: TypeAlias = Any
"""An int, or a SymPy expression in the graph's symbols."""
Sizes: TypeAlias = tuple[Size, ...]

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def plain(x: Any) -> Any:
    """A number where `x` has one value, and otherwise a SymPy expression."""
    if isinstance(x, SYMBOLIC):
        x = x.node.expr
    if not isinstance(x, sympy.Basic) or x.free_symbols:
        return x
    return int(x) if x.is_Integer else bool(x) if x.is_Boolean else float(x)


def sizes(items: Iterable[Any]) -> Sizes:
    return tuple(map(plain, items))


def is_formula(x: Any) -> bool:
    return isinstance(x, sympy.Basic)


def same(a: Size, b: Size) -> bool:
    """Whether they are equal in every run."""
    return bool(a == b or (is_formula(a) and is_formula(b) and sympy.expand(a - b) == 0))


def same_sizes(a: Sequence[Size], b: Sequence[Size]) -> bool:
    return len(a) == len(b) and all(map(same, a, b))


def product(items: Iterable[Size]) -> Size:
    return plain(math.prod(items))


def extent(shape: Sequence[int], strides: Sequence[int]) -> int:
    """The elements from a tensor's first to its last."""
    return 1 + sum((size - 1) * step for size, step in zip(shape, strides, strict=True)) if all(shape) else 0


class Bytes(NamedTuple):
    """The most that any of some tensors takes. Each is its shape, its strides and the bytes of an element."""

    tensors: tuple[tuple[Sizes, Sizes, int], ...]


class Numbers:
    """Gives each distinct number or formula a place."""

    def __init__(self) -> None:
        self._places: dict[tuple[type, Any], int] = {}
        self._lines: list[str] = []
        self.symbols: dict[Any, None] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def place(self, x: Any) -> int:
        key = type(x), repr(x) if isinstance(x, float | complex) else x
        if key not in self._places:
            text = self._text(x)
            self._places[key] = len(self._lines)
            self._lines.append(f"n{len(self._lines)} = {text}")
        return self._places[key]

    def places(self, items: Iterable[Any]) -> tuple[int, ...]:
        return tuple(map(self.place, items))

    def _names(self, items: Sizes) -> str:
        return "(" + "".join(f"n{place}, " for place in self.places(items)) + ")"

    def _text(self, x: Any) -> str:
        if isinstance(x, Bytes):
            each = (f"extent({self._names(a)}, {self._names(b)}) * {size}" for a, b, size in x.tensors)
            return f"max(0, {', '.join(each)})"
        if not is_formula(x):
            return f"{type(x).__name__}('{x!r}')" if isinstance(x, float | complex) else repr(x)
        self.symbols.update(dict.fromkeys(sorted(x.free_symbols, key=str)))
        text = PythonPrinter().doprint(x)
        return f"int({text})" if getattr(x, "is_integer", False) else str(text)

    def function(self) -> Callable[..., tuple[Any, ...]]:
        """Takes the values of `symbols`, and gives the table."""
        result = "return (" + "".join(f"n{place}, " for place in range(len(self))) + ")"
        scope: dict[str, Any] = {"__name__": __name__, "math": math, "torch": torch, "extent": extent}
        exec(
            "\n    ".join([f"def numbers({', '.join(map(str, self.symbols))}):", *self._lines, result]), scope
        )
        function: Callable[..., tuple[Any, ...]] = scope["numbers"]
        return function
