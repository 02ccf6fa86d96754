"""Memory shared with NumPy, SciPy and buffers: no copies, no writes to read-only data, and lifetimes."""

import array
import ctypes
import pickle
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest
import scipy.sparse

PLAIN = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
NARROW = [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2]
DENSE = np.array([[1.0, 0, 2], [0, 3, 0]])


class Exporter:
    """Has DLPack and nothing else."""

    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)


class OldExporter(Exporter):
    def __dlpack__(self, stream=None):
        return self.source.__dlpack__()


@pytest.mark.parametrize("dtype", [*PLAIN.split(), np.longlong, *NARROW])
def test_an_array_goes_there_and_back_without_a_copy(opreg, dtype):
    x = np.arange(12).astype(dtype).reshape(3, 4)[::-1, ::2].T
    tensor = opreg.asarray(x)
    assert (tensor.dtype, tensor.shape, tensor.strides) == (x.dtype.name, (2, 3), (2, -4))
    assert tensor.tolist() == pickle.loads(pickle.dumps(tensor)).tolist() == x.tolist()
    backs = [np.asarray(tensor), tensor.__array__(copy=False)]
    if dtype not in NARROW:
        backs += [np.from_dlpack(opreg.asarray(kind(x))) for kind in (Exporter, OldExporter)]
    for back in backs:
        assert (back.dtype, back.ctypes.data, back.strides) == (x.dtype, x.ctypes.data, x.strides)
    assert not np.shares_memory(np.array(tensor), x)


def test_buffers_go_in_and_out(opreg, ops):
    out = array.array("d", [0, 0])
    ops.add((ctypes.c_double * 2)(1, 2), array.array("d", [3, 4]), out=out)
    assert out.tolist() == [4, 6]
    assert bytes(ops.add(b"ab", 1)) == b"bc"
    assert memoryview(opreg.asarray([[1, 2], [3, 4]]).T).tolist() == [[1, 3], [2, 4]]
    with pytest.raises(BufferError, match="not contiguous"):
        array.array("b").frombytes(opreg.asarray(b"abc")[::2])
    copy = np.from_dlpack(opreg.asarray(out), copy=True)
    assert (copy.tolist(), np.shares_memory(copy, out)) == ([4, 6], False)


def test_an_array_that_no_descriptor_fits_is_read_through_a_copy_and_never_written(ops):
    records = np.array([(0, 1.0), (0, 2.0)], "i1,f8")
    for odd in (np.array([1.0, 2.0], ">f8"), records["f1"], np.frombuffer(records.data, "f8", 1, 1)):
        assert ops.add(odd, 1).tolist() == (odd + 1).tolist()
        with pytest.raises(ValueError, match="cannot be written"):
            ops.add(odd, 1, out=odd)


def test_what_is_read_only_is_never_written(opreg, ops):
    frozen, plain = np.ones(2, "uint8"), np.ones(2, "uint8")
    frozen.flags.writeable = False
    for out in (frozen, Exporter(frozen), b"\1\1", opreg.asarray(frozen)[:], opreg.constant(plain)):
        for call in (opreg.call, opreg.prepare):
            with pytest.raises(ValueError, match="read-only"):
                call("add", plain, plain, out=out)
    with pytest.raises(ValueError, match="read-only"):
        opreg.prepare("add", plain, plain, out=plain.copy()).bind(out=frozen)
    for tensor in (opreg.asarray(frozen), opreg.constant(plain)):
        assert not np.asarray(tensor).flags.writeable
        assert not np.from_dlpack(tensor).flags.writeable
        with pytest.raises(BufferError, match="read-only"):
            tensor.__dlpack__()
    assert frozen.tolist() == plain.tolist() == [1, 1]


@pytest.mark.parametrize(
    "hold",
    [
        lambda opreg, x: opreg.asarray(x)[1:],
        lambda opreg, x: opreg.asarray(Exporter(x)),
        lambda opreg, x: np.from_dlpack(opreg.asarray(x)),
        lambda opreg, x: memoryview(opreg.asarray(x)),
        lambda opreg, x: opreg.asarray(x).__dlpack__(),
        lambda opreg, x: opreg.constant(x).to("awkward"),
        lambda opreg, x: opreg.prepare("exp", x),
        lambda opreg, x: opreg.Sparse("coo", (1, 1), (x, [0, 0], [0, 0])),
    ],
)
def test_an_array_lives_exactly_as_long_as_what_shares_it(opreg, hold):
    x = np.ones(2, "float32")
    alive, holder = weakref.ref(x), hold(opreg, x)
    del x
    assert alive() is not None
    del holder
    assert alive() is None


def test_calls_leave_no_reference_behind(opreg, ops):
    x, matrix = np.ones(3), scipy.sparse.csr_array(DENSE)
    tensor = opreg.asarray(x)

    def work():
        ops.add(x, tensor, out=x)
        ops.split(ops.concat([x, tensor, [1]]), sizes=[3, 4])
        ops.to_coo(matrix).to_scipy()
        opreg.prepare("spmv", matrix, x).bind(x=tensor)
        for bad in ({}, [1, 2], [[1], 2]):
            with pytest.raises(opreg.Error):
                ops.add(x, bad)

    def counts():
        return [sys.getrefcount(each) for each in (x, tensor, matrix.data, opreg.Tensor, opreg.Sparse)]

    work()
    before = counts()
    work()
    assert counts() == before


def test_views_are_numpys(opreg):
    x = np.arange(24).reshape(2, 3, 4)
    tensor = opreg.asarray(x)
    for key in (
        1,
        -1,
        np.s_[:, ::-2],
        np.s_[..., 1],
        np.s_[None, 0, 5:],
        np.s_[1, 2, 3],
        (),
        np.s_[0, ..., None],
    ):
        assert (tensor[key].shape, tensor[key].tolist()) == (x[key].shape, x[key].tolist())
    assert tensor.reshape(-1, 6).permute(1, 0).tolist() == x.reshape(-1, 6).T.tolist()
    assert tensor[0, 0].broadcast_to((2, 4)).tolist() == [[0, 1, 2, 3]] * 2
    assert tensor.as_strided((2, 2), (1, -3), 5).tolist() == [[5, 2], [6, 3]]
    assert [row.tolist() for row in tensor] == x.tolist()
    assert (int(tensor[0, 0, 2]), float(tensor[0, 0, 1:2]), "abc"[tensor[0, 0, 1]]) == (2, 1.0, "b")
    assert opreg.asarray(x, "f32").dtype == opreg.asarray([1], np.float32).dtype == "float32"
    for kind, bad in (
        (IndexError, lambda: tensor[2]),
        (IndexError, lambda: tensor[0, 0, 0, 0]),
        (IndexError, lambda: tensor[(None,) * 14]),
        (TypeError, lambda: tensor[[0]]),
        (TypeError, lambda: tensor.view("int8")),
        (TypeError, lambda: len(tensor[0, 0, 0])),
        (TypeError, opreg.Tensor),
        (ValueError, lambda: tensor.T.reshape(24)),
        (ValueError, lambda: tensor.permute(0, 1)),
        (ValueError, lambda: tensor.as_strided(24, 1, 1)),
        (ValueError, lambda: tensor.as_strided(2, -1)),
        (ValueError, lambda: tensor.as_strided(-1, 1)),
        (ValueError, lambda: tensor.as_strided((5,), (2**62,))),
        (ValueError, lambda: bool(tensor)),
        (ValueError, lambda: opreg.empty([-1])),
    ):
        with pytest.raises(kind):
            bad()


@pytest.mark.parametrize(
    "kind", ["csr_array", "csr_matrix", "coo_array", "csc_array", "dia_array", "lil_array"]
)
def test_a_scipy_matrix_is_an_input(opreg, ops, kind):
    matrix = getattr(scipy.sparse, kind)(DENSE)
    assert ops.spmv(matrix, [1, 10, 100]).tolist() == [201, 30]
    assert ops.spmv(opreg.constant(matrix), [1, 10, 100]).tolist() == [201, 30]
    assert np.array_equal(ops.sparse_transpose(matrix).to_scipy().toarray(), DENSE.T)


@pytest.mark.parametrize(("kind", "names"), [("csr", "data indices indptr"), ("coo", "data col row")])
def test_a_scipy_matrix_goes_there_and_back_without_a_copy(opreg, kind, names):
    matrix = scipy.sparse.coo_array(DENSE).asformat(kind)
    back = opreg.asarray(matrix).to_scipy()
    assert all(np.shares_memory(getattr(back, name), getattr(matrix, name)) for name in names.split())


def test_sparse_results_in_every_format(opreg, ops):
    for name in ("csr", "coo", "ell", "hybrid", "banded"):
        result = pickle.loads(pickle.dumps(opreg.call(f"to_{name}", DENSE)))
        assert (result.format, result.shape, result.dtype) == (name, (2, 3), "float64")
        assert ops.to_dense(result).tolist() == result.to_scipy().toarray().tolist() == DENSE.tolist()
    assert ops.kinds.outputs(np.ones(2, "float32"), out=(None, None, None, "coo", None))[3].format == "coo"


def test_asarray_converts_a_matrix_of_integers(opreg, ops):
    ell, coo = [[[1], [3]], [[0], [1]]], [[2], [2], [0]]
    for matrix in (scipy.sparse.csr_array(DENSE.astype("int32")), opreg.Sparse("hybrid", (2, 3), ell + coo)):
        converted = opreg.asarray(matrix, "float32")
        assert (converted.dtype, ops.to_dense(converted).tolist()) == ("float32", DENSE.tolist())


def test_scipy_never_gets_a_matrix_that_it_would_read_past(opreg):
    with pytest.raises(opreg.InvalidArgumentError, match="5"):
        opreg.Sparse("csr", (2, 2), [[1.0], [5], [0, 1, 1]]).to_scipy()


def test_a_buffer_that_leaves_out_the_meaning_is_refused(opreg, ops):
    for x in (np.timedelta64(1, "s"), np.datetime64(1, "s"), np.ma.array([1, 2], mask=[False, True])):
        with pytest.raises(opreg.WrongTypeError, match=r"no dtype|masked"):
            ops.add(x, 1)
    whole = np.ma.array([1, 2])
    assert ops.add(whole, 1, out=whole).tolist() == ops.add(b"\1\2", 1).tolist() == [2, 3]


def test_a_tensor_with_no_axes_compares_and_formats_as_its_number(opreg, ops):
    x, iterations, residual = ops.cg(scipy.sparse.diags_array([2.0, 4.0]), [1, 1])
    assert iterations == 1 and iterations != 2 and 0 <= residual < iterations
    assert (f"{x[1]:.3f}", f"{x}") == ("0.250", repr(x))
    assert 0.5 in x and x not in (None, "x")
    assert (x == np.array([0.5, 1])).tolist() == [True, False]
    for other in (x, 0.5, [0.5, 0.25]):
        with pytest.raises(TypeError, match="equal"):
            assert x != other


def test_a_constant_matrix_goes_to_a_device_once(opreg, ops):
    context = opreg.Context("awkward")
    matrix = opreg.constant(opreg.asarray(scipy.sparse.csr_array(DENSE), "float32"))
    x = opreg.asarray([1, 10, 100], "float32", context)
    assert ops.spmv(matrix, x, device=context).tolist() == [201, 30]
    uploads = context.counts.uploads
    assert ops.spmv(matrix.to("awkward"), x, device=context).tolist() == [201, 30]
    assert context.counts.uploads == uploads
    assert matrix.to("awkward").to_scipy().toarray().tolist() == DENSE.tolist()


def test_an_index_that_is_spoilt_later_is_refused(opreg, ops):
    matrix, result = scipy.sparse.csr_array(DENSE), ops.to_csr(DENSE)
    wrapped, prepared = opreg.asarray(matrix), opreg.prepare("spmv", result, [1, 1, 1])
    prepared.run()
    matrix.indices[0] = result.to_scipy().indices[0] = 10**9
    for bad in (matrix, wrapped, result):
        with pytest.raises(ValueError, match="1000000000"):
            ops.spmv(bad, [1, 1, 1])
    for call in (prepared.run, lambda: opreg.constant(matrix), lambda: wrapped.to("awkward")):
        with pytest.raises(ValueError, match="1000000000"):
            call()
