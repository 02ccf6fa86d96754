"""Weights, and what is folded from them. All graphs share one copy of each on a device, until it changes."""

import hashlib
import itertools
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.fx.node import map_aggregate
from torch.utils.weak import WeakIdKeyDictionary

from .. import _core
from ._sizes import extent


@dataclass(eq=False)
class Recipe:
    """A call that gives a constant. Other recipes may be among its arguments.

    Without a function it is a weight: the graph's input whose number is `args[0]`.
    """

    function: Callable[..., Any] | None
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        parts: list[Recipe] = []
        self.map(lambda part: parts.append(part))
        self.weights: frozenset[int] = frozenset(self.args if self.function is None else ()).union(
            *(part.weights for part in parts)
        )

    def map(self, function: Callable[["Recipe"], Any]) -> Any:
        """Its arguments and keywords, with `function` of each recipe among them."""
        return map_aggregate((self.args, self.kwargs), lambda x: function(x) if isinstance(x, Recipe) else x)


def laid_out(tensor: Any, strides: Sequence[int]) -> Any:
    """The tensor, or a copy, with these strides."""
    if all(size == 1 or a == b for size, a, b in zip(tensor.shape, tensor.stride(), strides, strict=True)):
        return tensor
    return torch.empty_strided(tensor.shape, strides, dtype=tensor.dtype, device="cpu").copy_(tensor)


def aligned(tensor: Any) -> Any:
    """The tensor, or a copy whose elements are aligned. Those of a mapped file need not be."""
    return tensor if tensor.data_ptr() % tensor.element_size() == 0 else tensor.clone()


def align(weights: Sequence[Any]) -> None:
    """Moves the weights themselves, as Module.to does, so that memory does not hold them twice."""
    for each in weights:
        with torch.inference_mode(each.is_inference()), torch.no_grad():
            moved = aligned(each)
            if moved is not each:
                each.data = laid_out(moved, each.stride())


def bytes_of(tensor: Any) -> int:
    return int(extent(tensor.shape, tensor.stride()) * tensor.element_size())


class Constant:
    """The memory of a weight is borrowed without a reference, so that the model can be freed."""

    def __init__(self, tensor: Any, is_weight: bool, home: str | None) -> None:
        self._owner = None if is_weight else tensor
        self.bytes = _core.borrow(tensor.data_ptr(), bytes_of(tensor), home, True)


_constants: "weakref.WeakValueDictionary[tuple[bytes, str | None], Constant]" = weakref.WeakValueDictionary()
_identities = WeakIdKeyDictionary()
_serials = itertools.count()
_epoch = 0


def refresh() -> None:
    """Has every graph read its weights again, after a change that it may not notice.

    That is one to a few elements of a large tensor, of which PyTorch keeps no count: by way of `.data`, of
    NumPy, or of an inference tensor.
    """
    global _epoch
    _epoch += 1


def _identity(x: Any) -> Any:
    return ("tensor", _identities.setdefault(x, next(_serials))) if isinstance(x, torch.Tensor) else x


def _version(tensor: Any) -> int:
    return 0 if tensor.is_inference() else int(tensor._version)


def stamp(weights: Sequence[Any], sizes: list[int]) -> tuple[int, list[int], list[int], list[int]]:
    """Changes when the weights do. `sizes` has their bytes."""
    addresses = [each.data_ptr() for each in weights]
    try:
        versions = [each._version for each in weights]
    except RuntimeError:
        versions = list(map(_version, weights))
    return _epoch, addresses, versions, _core.fingerprints(addresses, sizes)


def constants(recipes: Sequence[Recipe], weights: dict[int, Any], home: str | None) -> Iterator[Constant]:
    """Makes those that no graph has."""
    names: dict[Recipe, bytes] = {}

    def name(recipe: Recipe) -> bytes:
        if recipe not in names:
            if recipe.function is None:
                x = weights[recipe.args[0]]
                parts: Any = _identity(x), x.dtype, x.shape, x.stride(), stamp([x], [bytes_of(x)])
            else:
                parts = recipe.function, map_aggregate(recipe.map(name), _identity)
            names[recipe] = hashlib.blake2b(repr(parts).encode()).digest()
        return names[recipe]

    def compute(recipe: Recipe) -> Any:
        if recipe.function is None:
            return weights[recipe.args[0]].detach()
        if recipe not in computed:
            args, kwargs = recipe.map(compute)
            computed[recipe] = recipe.function(*args, **kwargs)
        return computed[recipe]

    for recipe in recipes:
        computed: dict[Recipe, Any] = {}
        found = _constants.get((name(recipe), home))
        if found is None:
            with torch.autocast("cpu", enabled=False):
                found = Constant(compute(recipe), recipe.function is None, home)
            _constants[name(recipe), home] = found
        yield found
