"""Reading and writing .npy files, judged by NumPy."""

import gzip
import io
import pickle
import subprocess
import warnings

import ml_dtypes
import numpy as np
import pytest

CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def saved(array, version=None, save=None):
    stream = io.BytesIO()
    if save:
        save(stream, array)
    else:
        np.lib.format.write_array(stream, array, version, allow_pickle=True)
    return stream.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header.encode() + data


def with_shape(shape, data=b"", descr="<f8"):
    return with_header(f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}\n", data)


def assert_same(got, wanted):
    native = wanted.astype(wanted.dtype.newbyteorder("="))
    assert (got.dtype, got.shape, got.tobytes()) == (native.dtype, native.shape, native.tobytes())


@pytest.mark.parametrize("code", CODES)
def test_every_dtype_reads_in_both_byte_orders_and_both_storage_orders(read, code):
    values = np.random.default_rng(1).uniform(0, 120, (2, 2, 3, 4))
    values = values[0] + 1j * values[1] if code[0] == "c" else values[0] * (values[1] > 30)
    for byte_order in "<>":
        for order in "CF":
            array = np.array(values, dtype=byte_order + code, order=order)
            assert_same(read(saved(array)), array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (5,), (1,) * 15 + (2,), (700, 500)])
def test_every_version_and_shape_reads(read, version, shape):
    array = np.arange(np.prod(shape), dtype="f8").reshape(shape)
    assert_same(read(saved(array, version)), array)


@pytest.mark.parametrize(
    "header",
    [
        "{'descr': '<i2', 'fortran_order': False, 'shape': (1L, 2L), }  \n",
        '{"shape":(1,2),"fortran_order":False,"descr":"<i2"}',
        "{ 'fortran_order' : True , 'descr' : '=i2' , 'shape' : ( 1 , 2 , ) }\n",
    ],
)
def test_headers_of_python_2_and_of_other_writers_read(read, header):
    assert_same(read(with_header(header, b"\x01\x00\x02\x01")), np.array([[1, 258]], "i2"))


def test_any_byte_but_zero_is_true(read):
    assert read(with_shape((3,), b"\x00\x02\xff", "|b1")).tobytes() == b"\x00\x01\x01"


def test_written_elements_are_aligned_to_64_bytes(read, tmp_path):
    for rank in range(17):
        read(saved(np.ones((1,) * rank, "u1")))
        assert (tmp_path / "out.npy").stat().st_size % 64 == 1


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_dtypes_that_numpy_lacks_are_written_exactly_as_float32(read, name):
    array = np.linspace(-40, 40, 101, dtype="f4")
    assert_same(read(saved(array), "--dtype", name), array.astype(getattr(ml_dtypes, name)).astype("f4"))


def test_a_pipe_reads(opreg, tmp_path):
    np.save(tmp_path / "x.npy", np.ones(300_000))
    with subprocess.Popen(["cat", tmp_path / "x.npy"], stdout=subprocess.PIPE) as cat:
        assert opreg("run", "sum", "/dev/stdin", stdin=cat.stdout).stdout == "300000.0\n"


def test_a_gzipped_file_reads(read, with_zlib):
    array = np.arange(50_000)
    assert_same(read(gzip.compress(saved(array), 1), name="x.npy.gz"), array)


GOOD = saved(np.arange(4.0))
REFUSED = {
    "objects": (saved(np.array([1, "a"], object)), "pickled"),
    "pickle": (pickle.dumps([1]), "Python pickle"),
    "structured": (saved(np.zeros(2, "f4,i4")), "structured"),
    "strings": (saved(np.array(["a"])), "strings"),
    "bytes": (saved(np.array([b"a"])), "strings"),
    "dates": (saved(np.zeros(1, "M8[s]")), "dates"),
    "long double": (with_shape((1,), bytes(16), "<f16"), "long doubles"),
    "bfloat16": (saved(np.ones(2, ml_dtypes.bfloat16)), "astype('float32')"),
    "no dtype": (with_shape((1,), bytes(8), "<"), "unknown type"),
    "npz": (saved(np.ones(2), save=np.savez), "unzip it"),
    "text": (b"1,2,3\n", "does not start with"),
    "empty": (b"", "empty"),
    "truncated": (GOOD[:-3], "takes 32 bytes, and there are 29"),
    "two arrays": (GOOD + GOOD, "a file holds one array"),
    "version": (GOOD[:6] + b"\x04" + GOOD[7:], "version 4.0"),
    "vast header": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "claims 4294967295 bytes"),
    "vast promise": (with_shape((10**15,), bytes(8)), "there are 8"),
    "overflow": (with_shape((2**40, 2**40)), "too large"),
    "negative size": (with_shape((-1,)), "expected a size"),
    "rank 17": (with_shape((1,) * 17, bytes(8)), "16 axes"),
    "no shape": (with_header("{'descr': '<f8', 'fortran_order': False}"), "lacks 'shape'"),
    "unknown key": (with_header("{'order': 1}"), "unknown key 'order'"),
    "order": (with_header("{'fortran_order': 1}"), "character 19: expected True or False"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(refusal, case):
    content, cause = REFUSED[case]
    message = refusal(content, "bad.npy")
    assert "bad.npy: " in message
    assert cause in message


def test_a_file_cut_anywhere_is_refused(refusal):
    for length in range(6, len(GOOD), 3):
        assert "cut short" in refusal(GOOD[:length], "cut.npy")


def test_the_public_files_read_as_numpy_reads_them(read, shared_data):
    paths = sorted((shared_data / "npy").glob("*.npy"))
    assert paths
    for path in paths:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Python 2")
            assert_same(read(path), np.load(path))


def test_the_public_files_that_hold_no_numbers_are_refused(refusal, shared_data):
    paths = sorted((shared_data / "npy" / "refused").glob("*.npy"))
    assert paths
    for path in paths:
        message = refusal(path.read_bytes(), path.name)
        assert path.name in message
        assert any(cause in message for cause in ("pickled", "structured", "strings")), message
