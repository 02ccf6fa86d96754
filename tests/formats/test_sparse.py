"""Matrix Market files as each sparse format, and back."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse

BANNER = "%%MatrixMarket matrix coordinate real general\n"
# [[1, 0, 2, 3], [0, 0, 0, 0], [4, 0, 0, 0], [0, 0, 0, 5]], unsorted, and with the 2 in two pieces.
SMALL = BANNER + "4 4 6\n4 4 5\n1 3 0.5\n3 1 4\n1 4 3\n1 1 1\n1 3 1.5\n"
PARTS = {
    "csr": {"values": [1, 2, 3, 4, 5], "columns": [0, 2, 3, 0, 3], "starts": [0, 3, 3, 4, 5]},
    "coo": {"values": [1, 2, 3, 4, 5], "columns": [0, 2, 3, 0, 3], "rows": [0, 0, 0, 2, 3]},
    "ell": {
        "values": [[1, 2, 3], [0, 0, 0], [4, 0, 0], [5, 0, 0]],
        "columns": [[0, 2, 3], [-1, -1, -1], [0, -1, -1], [3, -1, -1]],
    },
    "hybrid": {
        "ell_values": [[1], [0], [4], [5]],
        "ell_columns": [[0], [-1], [0], [3]],
        "coo_values": [2, 3],
        "coo_columns": [2, 3],
        "coo_rows": [0, 0],
    },
    "banded": {"values": [[0, 0, 4, 0], [1, 0, 0, 5], [2, 0, 0, 0], [3, 0, 0, 0]], "offsets": [-2, 0, 2, 3]},
    "rows": {"values": [[1, 0, 2, 3], [4, 0, 0, 0], [0, 0, 0, 5]], "ids": [0, 2, 3]},
}


@pytest.fixture(autouse=True)
def echo_plugin(opreg, plugin_path):
    opreg.env["OPREG_PLUGIN_PATH"] = str(plugin_path("echo"))


def parts(opreg, *arguments):
    (output,) = opreg.json("run", "echo.sparse", *arguments)["outputs"]
    return {name: part["data"] for name, part in output["parts"].items()}


@pytest.mark.parametrize("layout", PARTS)
def test_a_file_becomes_the_parts_of_its_format(opreg, tmp_path, layout):
    (tmp_path / "a.mtx").write_text(SMALL)
    assert parts(opreg, "a.mtx", "--format", layout) == PARTS[layout]


@pytest.mark.parametrize("layout", PARTS)
@pytest.mark.parametrize(("shape", "count"), [((9, 2500), 300), ((2500, 9), 9000), ((3, 4), 0), ((0, 0), 0)])
def test_every_format_is_written_back_as_it_was_read(opreg, tmp_path, layout, shape, count):
    rng = np.random.default_rng(5)
    places = [rng.integers(0, max(size, 1), count) for size in shape]
    matrix = scipy.sparse.coo_array((rng.integers(1, 9, count) + 1j, places), shape)
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix, symmetry="general")
    for name, load in [("b.npy", np.load), ("b.mtx", lambda path: scipy.io.mmread(path).toarray())]:
        opreg("run", "echo.sparse", "a.mtx", "--format", layout, "-o", name)
        np.testing.assert_array_equal(load(tmp_path / name), matrix.toarray())


@pytest.mark.parametrize("layout", PARTS)
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_what_is_written_reads_back_as_the_same_parts(opreg, tmp_path, layout, dtype):
    matrix = scipy.sparse.random_array((30, 20), density=0.15, dtype=dtype, random_state=8)
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix.astype(np.result_type(dtype, float)), precision=17)
    flags = "--format", layout, "--dtype", dtype
    opreg("run", "echo.sparse", "a.mtx", *flags, "-o", "b.mtx")
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "b.mtx").toarray(), matrix.toarray())
    assert parts(opreg, "b.mtx", *flags) == parts(opreg, "a.mtx", *flags)


def test_zeros_are_kept_only_where_a_file_lists_them_as_entries(opreg, tmp_path):
    (tmp_path / "listed.mtx").write_text(BANNER + "1 2 2\n1 1 0\n1 2 7\n")
    (tmp_path / "array.mtx").write_text("%%MatrixMarket matrix array real general\n1 2\n0\n7\n")
    np.save(tmp_path / "array.npy", [[0.0, 7]])
    assert parts(opreg, "listed.mtx")["values"] == [0, 7]
    for value in ("array.mtx", "array.npy", "[[0,7]]"):
        assert parts(opreg, value) == {"values": [7], "columns": [1], "starts": [0, 1]}


def test_a_vast_shape_reads_as_coo_and_is_refused_where_it_needs_memory(opreg, tmp_path):
    size = 10**15
    (tmp_path / "a.mtx").write_text(BANNER + f"{size} {size} 2\n{size} 1 2\n5 {size} 1\n")
    assert parts(opreg, "a.mtx", "--format", "coo") == {
        "values": [1, 2],
        "columns": [size - 1, 0],
        "rows": [4, size - 1],
    }
    for layout in ("csr", "ell", "banded", "rows"):
        message = opreg("run", "echo.sparse", "a.mtx", "--format", layout, status=1, timeout=60).stderr
        assert f"a.mtx: as {layout}, this matrix of {size} by {size} needs" in message


@pytest.mark.parametrize("layout", PARTS)
def test_the_largest_shape_is_an_error_in_every_format(opreg, tmp_path, layout):
    size = 2**63 - 1
    (tmp_path / "a.mtx").write_text(BANNER + f"{size} {size} 2\n{size} 1 2\n1 {size} 1\n")
    assert "a.mtx" in opreg("run", "echo.sparse", "a.mtx", "--format", layout, status=1, timeout=60).stderr


def test_shapes_are_checked_before_a_dense_matrix_is_built(opreg, tmp_path):
    (tmp_path / "a.mtx").write_text(BANNER + f"{10**8} {10**8} 0\n")
    assert "do not broadcast" in opreg("run", "add", "a.mtx", "[1,2]", status=1).stderr
