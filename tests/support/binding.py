"""Calls operations on NumPy arrays, through the shared library."""

import contextlib
import ctypes as ct
import math
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest

# In the order of dtype.h, from 1.
INTEGER = [np.dtype(f"{kind}int{bits}") for kind in ("", "u") for bits in (8, 16, 32, 64)]
FLOATING = [np.dtype(t) for t in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)]
COMPLEX = [np.dtype(np.complex64), np.dtype(np.complex128)]
FLOAT8 = [np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)]
DTYPES = [np.dtype(bool), *INTEGER, *FLOATING, *COMPLEX, *FLOAT8]

TAG_NONE, TAG_TENSOR, TAG_SPARSE, TAG_TENSOR_LIST, TAG_BOOL, TAG_INT, TAG_UINT = 0, 1, 2, 3, 5, 6, 7
TAG_REAL, TAG_COMPLEX, TAG_STRING, TAG_DTYPE, TAG_INT_LIST = 8, 9, 10, 11, 15


class CallError(Exception):
    """Holds opreg's message."""


class Rows(NamedTuple):
    """Selected rows."""

    values: np.ndarray
    ids: np.ndarray
    height: int


class Matrix(NamedTuple):
    """A sparse tensor of any format, part by part."""

    format: str
    shape: tuple
    parts: tuple


class Tensor(ct.Structure):
    _fields_ = (
        *((name, ct.c_int32) for name in ("dtype", "rank", "device", "flags")),
        *(("memory", ct.c_void_p), ("offset", ct.c_int64), ("storage", ct.c_void_p)),
        *(("shape", ct.c_int64 * 16), ("strides", ct.c_int64 * 16)),
    )

    @classmethod
    def of(cls, array):
        tensor = cls(DTYPES.index(array.dtype) + 1, array.ndim, memory=array.ctypes.data)
        tensor.shape[: array.ndim] = array.shape
        tensor.strides[: array.ndim] = [step // array.itemsize for step in array.strides]
        return tensor

    def copy(self):
        """The elements of a tensor that a call allocated."""
        dtype, shape = DTYPES[self.dtype - 1], self.shape[: self.rank]
        data = ct.string_at((self.memory or 0) + self.offset, math.prod(shape) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(shape)


class Sparse(ct.Structure):
    _fields_ = (
        ("format", ct.c_char_p),
        ("flags", ct.c_uint64),
        ("shape", ct.c_int64 * 2),
        ("parts", Tensor * 6),
    )


class TensorList(ct.Structure):
    _fields_ = (("items", ct.POINTER(Tensor)), ("count", ct.c_int64))


class Payload(ct.Union):
    _fields_ = (("words", ct.c_int64 * 2), ("parts", ct.c_double * 2))


class Value(ct.Structure):
    _fields_ = (("name", ct.c_char_p), ("tag", ct.c_int32), ("payload", Payload))


def described(thing):
    """The descriptor of an array, a list of arrays, a sparse tensor or a SciPy CSR matrix; else the thing."""
    if isinstance(thing, np.ndarray):
        return Tensor.of(thing)
    if isinstance(thing, list):
        return TensorList((Tensor * len(thing))(*map(Tensor.of, thing)), len(thing))
    if isinstance(thing, Rows):
        return Sparse(b"rows", 0, (thing.height, thing.values.shape[1]), tuple(map(Tensor.of, thing[:2])))
    if isinstance(thing, Matrix):
        return Sparse(thing.format.encode(), 0, thing.shape, tuple(map(Tensor.of, thing.parts)))
    if hasattr(thing, "indptr"):
        return Sparse(
            b"csr", 0, thing.shape, tuple(map(Tensor.of, (thing.data, thing.indices, thing.indptr)))
        )
    return thing


def tagged(thing, keep):
    """The tag and payload of an argument. A tuple is a list of integers, and None is left out."""
    thing = described(thing.item() if isinstance(thing, np.generic) else thing)
    if thing is None:
        return TAG_NONE, Payload()
    if isinstance(thing, ct.Structure):
        keep.append(thing)
        tag = {Tensor: TAG_TENSOR, Sparse: TAG_SPARSE, TensorList: TAG_TENSOR_LIST}[type(thing)]
        return tag, Payload(words=(ct.addressof(thing),))
    if isinstance(thing, tuple):
        keep.append((ct.c_int64 * len(thing))(*thing))
        return TAG_INT_LIST, Payload(words=(ct.addressof(keep[-1]), len(thing)))
    if isinstance(thing, str):
        keep.append(ct.create_string_buffer(thing.encode()))
        return TAG_STRING, Payload(words=(ct.addressof(keep[-1]),))
    if isinstance(thing, np.dtype):
        return TAG_DTYPE, Payload(words=(DTYPES.index(thing) + 1,))
    if isinstance(thing, int):
        tag = TAG_BOOL if isinstance(thing, bool) else TAG_UINT if thing >= 2**63 else TAG_INT
        return tag, Payload(words=(thing,))
    return TAG_COMPLEX if isinstance(thing, complex) else TAG_REAL, Payload(parts=(thing.real, thing.imag))


SPARSE_RESULTS = "embedding_grad merge_rows sparse_transpose to_csr to_coo to_ell to_hybrid to_banded"
OUTPUTS = {"split": [TensorList], "top_k": [Tensor] * 2, "cg": [Tensor] * 3}
OUTPUTS |= {op: [Tensor] * 2 for op in ("lgammafn_sign", *(f"bessel_{kind}_ex" for kind in "ikjy"))}
OUTPUTS |= {op: [Sparse] for op in SPARSE_RESULTS.split()}


class Caller:
    """Calls an operation by name, and gives its result, or a tuple where it has several."""

    def __init__(self, library, ctx):
        self.library, self.ctx = library, ctx

    def into(self, out, op, /, *inputs, **attributes):
        """Writes to `out`, which is a plain tuple where there are several outputs."""
        keep = []
        pairs = [*((None, x) for x in inputs), *((name.encode(), x) for name, x in attributes.items())]
        args = (Value * len(pairs))(*(Value(name, *tagged(x, keep)) for name, x in pairs))
        outs = out if type(out) is tuple else (out,)
        outputs = (Value * len(outs))(*(Value(None, *tagged(x, keep)) for x in outs))
        if self.library.opreg_call(self.ctx, op.encode(), args, len(args), outputs, len(outs)) != 0:
            raise CallError(self.library.opreg_last_error().decode())
        return out

    def taken(self, output):
        """Copies an output that a call allocated, and releases it."""
        if isinstance(output, TensorList):
            result = [output.items[i].copy() for i in range(output.count)]
            self.library.opreg_tensor_list_release(ct.byref(output))
        elif isinstance(output, Sparse):
            assert self.library.opreg_sparse_unmanage(self.ctx, ct.byref(output)) == 0
            parts, shape = tuple(part.copy() for part in output.parts if part.dtype), tuple(output.shape)
            is_rows = output.format == b"rows"
            result = Rows(*parts, shape[0]) if is_rows else Matrix(output.format.decode(), shape, parts)
            self.library.opreg_sparse_release(ct.byref(output))
        else:
            assert self.library.opreg_tensor_unmanage(self.ctx, ct.byref(output)) == 0
            result = output.copy()
            self.library.opreg_tensor_release(ct.byref(output))
        return result

    def __call__(self, op, /, *inputs, **attributes):
        kinds = OUTPUTS.get(op, [Tensor])
        results = tuple(
            map(self.taken, self.into(tuple(kind() for kind in kinds), op, *inputs, **attributes))
        )
        return results if len(results) > 1 else results[0]


@contextlib.contextmanager
def context(build, provider=None):
    """Gives the library and a context of a private registry, which may be pinned to a provider."""
    path = build / "lib" / "libopreg.so"
    if b"__asan_init" in path.read_bytes() and not hasattr(ct.CDLL(None), "__asan_init"):
        pytest.skip("Python loads a library built with AddressSanitizer only under LD_PRELOAD=libasan.so")
    library = ct.CDLL(str(path))
    library.opreg_last_error.restype = ct.c_char_p
    registry, ctx = ct.c_void_p(), ct.c_void_p()
    assert library.opreg_registry_create(None, ct.byref(registry)) == 0
    assert library.opreg_context_create(registry, ct.byref(ctx)) == 0
    if provider:
        assert library.opreg_context_pin(ctx, provider.encode()) == 0, library.opreg_last_error()
    with np.errstate(all="ignore"):
        yield library, ctx
    library.opreg_context_destroy(ctx)
    library.opreg_registry_destroy(registry)
