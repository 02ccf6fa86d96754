"""Makes tensors of other objects, and shows and pickles them."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._core import Context, Tensor
    from ._types import DType, Input

_MOST_SHOWN = 64


def _with_values_as(matrix: _core.Sparse, dtype: DType) -> _core.Sparse:
    parts = list(matrix.to("cpu").parts)
    for place, part in enumerate(parts):
        # Values may be integers too. Those of a hybrid's second half follow the first's two parts.
        if place == 0 or "int" not in part.dtype or (matrix.format, place) == ("hybrid", 2):
            parts[place] = asarray(part, dtype)
    return _core.Sparse(matrix.format, matrix.shape, parts)


def asarray(x: Input, dtype: DType = None, device: str | Context | None = None) -> Any:
    """A Tensor, or a Sparse for a sparse matrix. It shares the memory of `x` unless it converts or moves."""
    made = _core.convert(x, dtype)
    if dtype is not None and made.dtype != _core.dtype_name(dtype):
        if isinstance(made, _core.Sparse):
            return _with_values_as(made, dtype).to(device or made.device)
        made = _core.call("astype", made, dtype=dtype)
    return made if device is None else made.to(device)


def constant(x: Input) -> Any:
    """A read-only Tensor or Sparse over the memory of `x`, which you promise not to change while that lives.

    It goes to each device once, its indices are checked once, and a prepared call may pack it.
    """
    return _core.convert(x)._as_constant()


def describe(tensor: Tensor) -> str:
    """It moves nothing from a device, since that would wait."""
    shows = tensor.device == "cpu" and max(tensor.size, *tensor.shape, 0) <= _MOST_SHOWN
    head = f"opreg.Tensor {tensor.dtype}{list(tensor.shape)} on {tensor.device}"
    return f"<{head}: {tensor.tolist()}>" if shows else f"<{head}>"


def reduce_tensor(tensor: Tensor) -> tuple[Any, ...]:
    """A pickle is of the elements, and loads on the CPU."""
    host = tensor.to("cpu")
    bits = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}.get(
        host.dtype, host.dtype
    )
    return rebuild_tensor, (memoryview(host.view(bits)).tobytes(), host.dtype, host.shape)


def rebuild_tensor(data: bytes, dtype: str, shape: tuple[int, ...]) -> Tensor:
    tensor = _core.empty(shape, dtype)
    memoryview(tensor.as_strided(tensor.nbytes, 1, dtype="uint8"))[:] = data
    return tensor
