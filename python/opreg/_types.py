"""The types that signatures name."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

from ._core import Sparse, Tensor


class SupportsDLPack(Protocol):
    @property
    def __dlpack__(self) -> Any: ...


class SupportsArray(Protocol):
    @property
    def __array__(self) -> Any: ...


class SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class SciPySparse(Protocol):
    @property
    def tocsr(self) -> Any: ...


Array: TypeAlias = Tensor | Sparse | SupportsDLPack | SupportsArray | SupportsBuffer | SciPySparse
Input: TypeAlias = Array | complex | list[Any] | tuple[Any, ...] | range
Out: TypeAlias = Array | str | Sequence[Any]
#: A name, or NumPy's or PyTorch's object for a dtype.
DType: TypeAlias = Any
