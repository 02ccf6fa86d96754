"""The lowering of each ATen operation.

A lowering takes a Builder, and then every argument of the operation's schema, in order. A tensor comes as a
Value, and a symbolic number as a formula. It gives a Value, or one for each result, with None for any that it
cannot make. These may lie in any way and have any dtype; they are converted as needed.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import torch

Lowering: TypeAlias = Callable[..., Any]
_Function = TypeVar("_Function", bound=Lowering)

LOWERINGS: dict[Any, Lowering] = {}
VIEWS: set[Any] = set()
"""Those whose results share memory with their first argument."""


def lowers(names: str, *, is_view: bool = False) -> Callable[[_Function], _Function]:
    """Each name is an operation of ATen, for its default overload; or "operation.overload"."""

    def register(function: _Function) -> _Function:
        for name in names.split():
            space, _, rest = name.rpartition("::")
            path = (rest if "." in rest else f"{rest}.default").split(".")
            op = functools.reduce(
                lambda found, part: getattr(found, part, None), [space or "aten", *path], torch.ops
            )
            if op is not None:  # Releases of PyTorch differ.
                LOWERINGS[op] = function
                VIEWS.update([op] if is_view else [])
        return function

    return register
