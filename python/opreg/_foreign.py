"""What NumPy, PyTorch and SciPy need beyond plain buffers and DLPack. It imports none of them unasked."""

import importlib
import sys
from typing import Any

from . import _core
from ._core import Sparse, Tensor
from ._errors import Error, InvalidArgumentError, WrongTypeError

# The dtypes that NumPy has only through ml_dtypes, and the integers that carry their bits.
_CARRIERS = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}
_BUILT_IN: dict[object, str] = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def _is_instance(x: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(x, tuple(getattr(loaded, name) for name in classes))


def dtype_name(dtype: Any) -> str:
    if isinstance(dtype, type) and dtype in _BUILT_IN:
        return _BUILT_IN[dtype]
    if _is_instance(dtype, "torch", "dtype"):
        return str(dtype).removeprefix("torch.")
    numpy = sys.modules.get("numpy")
    if numpy and (
        isinstance(dtype, numpy.dtype) or (isinstance(dtype, type) and issubclass(dtype, numpy.generic))
    ):
        return str(numpy.dtype(dtype).name)
    raise WrongTypeError(f"{dtype!r} is no dtype; give a name such as 'float32'")


def _refuse_copy(written: bool, why: str) -> None:
    if written:
        raise InvalidArgumentError(f"it cannot be written in place, since {why}")


def _from_dlpack(x: Any) -> Tensor:
    try:
        try:
            capsule = x.__dlpack__(max_version=(1, 1))
        except TypeError:
            capsule = x.__dlpack__()
    except BufferError as error:
        raise WrongTypeError(f"its DLPack export failed: {error}") from error
    return _core.from_capsule(capsule)


def _from_numpy(x: Any, written: bool) -> Tensor:
    """For an array that is no plain buffer."""
    name = x.dtype.name
    try:
        _core.dtype_name(name)
    except Error:
        raise WrongTypeError(f"opreg has no dtype {x.dtype}") from None
    if not (x.dtype.isnative and x.flags.aligned) or any(stride % x.itemsize for stride in x.strides):
        _refuse_copy(written, "it is unaligned or in another byte order")
        x = x.astype(x.dtype.newbyteorder("="), order="C")
    return _core.from_buffer(x.view(_CARRIERS.get(name, name))).view(name)


def _from_torch(x: Any, written: bool) -> Tensor | Sparse:
    torch = sys.modules["torch"]
    if x.device.type != "cpu":
        raise InvalidArgumentError(f"it is on PyTorch's device {x.device}, and not in host memory")
    if x.requires_grad:
        _refuse_copy(written and torch.is_grad_enabled(), "it requires a gradient")
        x = x.detach()
    if written and not x.is_inference():
        torch.autograd.graph.increment_version(x)  # Autograd and compiled graphs must know of the write.
    layout = str(x.layout)
    if layout == "torch.sparse_csr" and x.dim() == 2:
        return Sparse("csr", x.shape, (x.values(), x.col_indices(), x.crow_indices()))
    if layout == "torch.sparse_coo" and x.dim() == x.sparse_dim() == 2:
        return Sparse("coo", x.shape, (x._values(), x._indices()[1], x._indices()[0]))
    if layout != "torch.strided":
        raise WrongTypeError(
            f"of PyTorch's layouts, opreg takes strided, and matrices in csr and coo; not {layout}"
        )
    if x.is_conj() or x.is_neg():
        _refuse_copy(written, "PyTorch has yet to conjugate or negate it")
        x = x.resolve_conj().resolve_neg()
    return _from_dlpack(x)


def _from_scipy(x: Any, written: bool) -> Sparse:
    if len(x.shape) != 2:
        raise InvalidArgumentError(f"a sparse tensor has 2 axes, and not {len(x.shape)}")
    if x.format == "coo":
        return Sparse("coo", x.shape, (x.data, x.col, x.row))
    if x.format != "csr":
        _refuse_copy(written, f"opreg has no format {x.format}")
        x = x.tocsr()
    return Sparse("csr", x.shape, (x.data[: x.nnz], x.indices[: x.nnz], x.indptr))


def adapt(x: Any, written: bool) -> Tensor | Sparse:
    """Imports what the extension did not take as a buffer. What is `written` is never a copy."""
    if _is_instance(x, "torch", "Tensor"):
        return _from_torch(x, written)
    if _is_instance(x, "numpy", "ndarray", "generic"):
        _refuse_copy(written and not _is_instance(x, "numpy", "ndarray"), "it is a scalar")
        if _is_instance(x, "numpy.ma", "MaskedArray") and sys.modules["numpy.ma"].is_masked(x):
            raise WrongTypeError("it has masked elements, and opreg has no masks; give its filled() or data")
        return _from_numpy(sys.modules["numpy"].asarray(x), written)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(x):
        return _from_scipy(x, written)
    if hasattr(x, "__dlpack__"):
        return _from_dlpack(x)
    if hasattr(x, "__array__") and not written:
        return _from_numpy(importlib.import_module("numpy").asarray(x), written)
    try:
        memoryview(x)
    except TypeError:
        wanted = "an array to write to" if written else "an array, a number or a list"
        raise WrongTypeError(f"it takes {wanted}, not {type(x).__name__}") from None
    return _core.from_buffer(x)


def to_numpy(tensor: Tensor, dtype: Any, copy: bool | None) -> Any:
    numpy = importlib.import_module("numpy")
    if copy is False and tensor.device != "cpu":
        raise InvalidArgumentError(f"the tensor is on {tensor.device}, so an array of it is a copy")
    name = tensor.dtype
    array = numpy.asarray(memoryview(tensor.to("cpu").view(_CARRIERS.get(name, name))))
    if name in _CARRIERS:
        try:
            array = array.view(getattr(importlib.import_module("ml_dtypes"), name))
        except ImportError:
            raise WrongTypeError(f"NumPy has no {name}; install ml_dtypes, or convert with astype") from None
    if copy is False and dtype is not None and array.dtype != dtype:
        raise InvalidArgumentError(f"the tensor is {name}, so an array of {dtype} is a copy")
    return array.astype(array.dtype if dtype is None else dtype, copy=bool(copy) and tensor.device == "cpu")


def to_scipy(matrix: Sparse) -> Any:
    numpy, sparse = importlib.import_module("numpy"), importlib.import_module("scipy.sparse")
    if matrix.format not in ("csr", "coo"):
        matrix = _core.call("to_csr", matrix)
    values, columns, third = map(numpy.asarray, matrix.parts)
    if matrix.format == "csr":
        return sparse.csr_array((values, columns, third), shape=matrix.shape, copy=False)
    return sparse.coo_array((values, (third, columns)), shape=matrix.shape, copy=False)
