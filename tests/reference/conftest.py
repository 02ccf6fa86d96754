"""Fixtures that call the reference kernels on NumPy arrays, through the shared library, and judge results."""

import ctypes as ct
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

# In the order of dtype.h, from 1.
INTEGER = [np.dtype(f"{kind}int{bits}") for kind in ("", "u") for bits in (8, 16, 32, 64)]
FLOATING = [np.dtype(t) for t in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)]
COMPLEX = [np.dtype(np.complex64), np.dtype(np.complex128)]
FLOAT8 = [np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)]
DTYPES = [np.dtype(bool), *INTEGER, *FLOATING, *COMPLEX, *FLOAT8]

TAG_TENSOR, TAG_SPARSE, TAG_TENSOR_LIST, TAG_BOOL, TAG_INT, TAG_REAL, TAG_COMPLEX = 1, 2, 3, 5, 6, 8, 9
TAG_DTYPE, TAG_INT_LIST = 11, 15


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


def tagged(thing, keep):
    """The tag and payload of an array, a list of arrays, a SciPy CSR matrix, or an attribute."""
    if isinstance(thing, np.ndarray):
        thing = Tensor.of(thing)
    elif isinstance(thing, list):
        thing = TensorList((Tensor * len(thing))(*map(Tensor.of, thing)), len(thing))
    elif hasattr(thing, "indptr"):
        thing = Sparse(
            b"csr", 0, thing.shape, tuple(map(Tensor.of, (thing.data, thing.indices, thing.indptr)))
        )
    if isinstance(thing, ct.Structure):
        keep.append(thing)
        tag = {Tensor: TAG_TENSOR, Sparse: TAG_SPARSE, TensorList: TAG_TENSOR_LIST}[type(thing)]
        return tag, Payload(words=(ct.addressof(thing),))
    if isinstance(thing, tuple):
        keep.append((ct.c_int64 * len(thing))(*thing))
        return TAG_INT_LIST, Payload(words=(ct.addressof(keep[-1]), len(thing)))
    if isinstance(thing, np.dtype):
        return TAG_DTYPE, Payload(words=(DTYPES.index(thing) + 1,))
    if isinstance(thing, int):
        return TAG_BOOL if isinstance(thing, bool) else TAG_INT, Payload(words=(thing,))
    return TAG_COMPLEX if isinstance(thing, complex) else TAG_REAL, Payload(parts=(thing.real, thing.imag))


def scattered(thing, fill=True):
    """An array like `thing` in column-major order, with every axis reversed and gaps between its elements."""
    if isinstance(thing, list):
        return [scattered(item, fill) for item in thing]
    if not isinstance(thing, np.ndarray):
        return thing
    room = np.full([2 * size + 1 for size in thing.shape], 7, thing.dtype, order="F")
    view = room[(*[slice(1, None, 2)] * thing.ndim, ...)][(*[slice(None, None, -1)] * thing.ndim, ...)]
    if fill:
        view[...] = thing
    return view


class Reference:
    """Calls an operation twice, on the arrays given and with every stride awkward, which must agree."""

    def __init__(self, library, ctx):
        self.library, self.ctx = library, ctx

    def into(self, out, op, *inputs, **attributes):
        keep = []
        pairs = [*((None, x) for x in inputs), *((name.encode(), x) for name, x in attributes.items())]
        args = (Value * len(pairs))(*(Value(name, *tagged(x, keep)) for name, x in pairs))
        output = Value(None, *tagged(out, keep))
        status = self.library.opreg_call(self.ctx, op.encode(), args, len(args), ct.byref(output), 1)
        assert status == 0, self.library.opreg_last_error().decode()
        return out

    def __call__(self, op, *inputs, **attributes):
        if op == "split":
            blank = self.into(TensorList(), op, *inputs, **attributes)
            result = [blank.items[i].copy() for i in range(blank.count)]
            self.library.opreg_tensor_list_release(ct.byref(blank))
        else:
            blank = self.into(Tensor(), op, *inputs, **attributes)
            result = blank.copy()
            self.library.opreg_tensor_release(ct.byref(blank))
        again = self.into(scattered(result, fill=False), op, *map(scattered, inputs), **attributes)
        pairs = zip(result, again, strict=True) if isinstance(result, list) else [(result, again)]
        assert all(a.tobytes() == b.tobytes() for a, b in pairs), f"strides changed {result} to {again}"
        return result


@pytest.fixture(scope="session")
def reference(build):
    path = build / "lib" / "libopreg.so"
    if b"__asan_init" in path.read_bytes() and not hasattr(ct.CDLL(None), "__asan_init"):
        pytest.skip("Python loads a library built with AddressSanitizer only under LD_PRELOAD=libasan.so")
    library = ct.CDLL(str(path))
    library.opreg_last_error.restype = ct.c_char_p
    registry, ctx = ct.c_void_p(), ct.c_void_p()
    assert library.opreg_registry_create(None, ct.byref(registry)) == 0
    assert library.opreg_context_create(registry, ct.byref(ctx)) == 0
    assert library.opreg_context_pin(ctx, b"reference") == 0, library.opreg_last_error()
    with np.errstate(all="ignore"):
        yield Reference(library, ctx)
    library.opreg_context_destroy(ctx)
    library.opreg_registry_destroy(registry)


@pytest.fixture
def same():
    """Asserts equal dtypes, shapes, values and signs of zero. Any NaN equals any other."""

    def check(got, wanted):
        wanted = np.asarray(wanted)
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
        if got.dtype.kind in "biu":
            np.testing.assert_array_equal(got, wanted)
            return
        ours, theirs = (np.ravel(x).astype(complex).view(float) for x in (got, wanted))
        np.testing.assert_array_equal(ours, theirs)
        np.testing.assert_array_equal(np.signbit(ours[ours == 0]), np.signbit(theirs[theirs == 0]))

    return check


@pytest.fixture
def rounded():
    """Makes an array of a floating dtype from exact numbers, by rational arithmetic and with ties to even."""

    def nearest(number, info):
        size = abs(Fraction(number))
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent -= size < Fraction(2) ** exponent
        unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
        size = round(size / unit) * unit
        return (-1 if number < 0 else 1) * (math.inf if size > float(info.max) else float(size))

    def make(numbers, dtype):
        exact = np.array(numbers, object)
        values = [nearest(number, ml_dtypes.finfo(dtype)) for number in exact.flat]
        return np.array(values).reshape(exact.shape).astype(dtype)

    return make


@pytest.fixture
def exact():
    """Turns a real array into one of Fractions, on which NumPy's arithmetic has no error."""
    return lambda x: np.array([Fraction(v) for v in x.astype(float).flat], object).reshape(x.shape)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def random_bits(rng):
    """Makes an array of any dtype in which every bit pattern is as likely as another."""

    def make(dtype, *shape):
        if dtype.kind == "b":
            return rng.random(shape) < 0.5
        return np.frombuffer(rng.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape).copy()

    return make


def dtype_fixture(dtypes):
    """A test that takes this fixture runs once for each of the dtypes."""
    return pytest.fixture(params=dtypes, ids=str)(lambda request: request.param)


integer = dtype_fixture(INTEGER)
floating = dtype_fixture(FLOATING)
complex_dtype = dtype_fixture(COMPLEX)
numeric = dtype_fixture(INTEGER + FLOATING + COMPLEX)
narrow = dtype_fixture(FLOATING[:3] + FLOAT8)
dtype = dtype_fixture(DTYPES)


@pytest.fixture
def dtypes():
    return DTYPES
