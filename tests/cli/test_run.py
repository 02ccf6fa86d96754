"""opreg run: how words become arguments, which dtypes they get, and what is printed."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse


@pytest.fixture(autouse=True)
def files(opreg, tmp_path, plugin_path):
    """Two-element columns, named after their dtypes and fields, and a 2 by 2 matrix."""
    opreg.env["OPREG_PLUGIN_PATH"] = f"{plugin_path('echo')}:{plugin_path('kinds')}"
    for dtype in ("int8", "int32", "int64", "float32", "float64", "complex64", "complex128"):
        np.save(tmp_path / f"{dtype}.npy", np.array([1, 2], dtype))
    np.save(tmp_path / "bool.npy", [True, False])
    np.save(tmp_path / "column.npy", np.array([[1], [3]], np.float32))
    for name, field, body in [
        ("real", "real", "2 1 2\n1 1 0.1\n2 1 2"),
        ("halves", "real", "2 1 1\n1 1 0.5"),
        ("integer", "integer", "2 1 2\n1 1 300\n2 1 4"),
        ("wide", "integer", f"2 1 1\n2 1 {2**53 + 1}"),
        ("pattern", "pattern", "2 1 1\n2 1"),
        ("complex", "complex", "2 1 1\n1 1 0.1 2"),
        ("a", "integer", "2 2 3\n1 1 1\n1 2 2\n2 2 3"),
    ]:
        (tmp_path / f"{name}.mtx").write_text(f"%%MatrixMarket matrix coordinate {field} general\n{body}\n")


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("add [1] [2]", "[3.0]"),
        ("subtract -3 -inf", "inf"),
        ("subtract x2=1 x1=5", "4.0"),
        ("subtract 1 x1=5", "4.0"),
        ("add [1] 2 --provider reference --device CPU --dtype I32", "[3]"),
        ("sum [[1,2],[3,4]] axis=0", "[4.0, 6.0]"),
        ("sum [[1,2],[3,4]] axis=[0,-1] keepdims=true", "[[10.0]]"),
        ("sum [[1,2],[3,4]] axis=all", "10.0"),
        ("astype [1.5] dtype=i8", "[1]"),
        ("nonzero [0,3,4]", "[[1],\n [2]]"),
        ("concat [1] [2,3] axis=0 float64.npy", "[1.0, 2.0, 3.0, 1.0, 2.0]"),
        ("concat xs=[1] xs=[2]", "[1.0, 2.0]"),
        ("split [1,2,3] sizes=int32.npy", "out[0] = [1.0]\nout[1] = [2.0, 3.0]"),
        ("split [[1],[2]] sizes=2", "out[0] = [[1.0],\n          [2.0]]"),
        ("spmv a.mtx [1,1] [10,20] alpha=2 beta=0.5", "[11.0, 16.0]"),
        ("spmv [[1,2],[0,3]] [1,1j]", "[1.0+2.0j, 0.0+3.0j]"),
        ("attention [[1]] [[1],[1]] [[1],[3]] [true,false]", "[[1.0]]"),
        ("attention [[1]] [[1],[1]] [[1],[3]] [false,true] --dtype bf16", "[[3.0]]"),
        ("attention [[1],[1]] [[1]] [[3]] pattern.mtx --dtype f32", "[[0.0],\n [3.0]]"),
        ("attention [[1]] [[1],[1]] [[1],[3]] bool.npy --dtype f32", "[[1.0]]"),
        ("attention [[1]] [[1],[1]] column.npy [-inf,0]", "[[3.0]]"),
        ("echo.dense 1 2 3", "x_out = 1.0\nindices_out = 2\nweights_out = 3.0"),
        ("echo.zero --dtype i8", "[0]"),
        ("echo.zero dtype=bool --dtype i8", "[false]"),
        ("echo.sparse [[0,5]] --format COO", "coo [1, 2]\n  values = [5.0]\n  columns = [1]\n  rows = [0]"),
    ],
)
def test_words_become_arguments_and_outputs_are_printed(opreg, command, printed):
    done = opreg("run", *command.split())
    assert (done.stdout, done.stderr) == (printed + "\n", "")


@pytest.mark.parametrize(
    ("command", "dtypes"),
    [
        ("add 1 2", "float64"),
        ("add 1 2j", "complex128"),
        ("add 1 float32.npy", "float32"),
        ("add int8.npy 1", "int8"),
        ("add int8.npy float64.npy --dtype f16", "float16"),
        ("add real.mtx 1 --dtype f32", "float32"),
        ("add integer.mtx 1", "int64"),
        ("add integer.mtx 0.5", "float64"),
        ("add integer.mtx real.mtx", "float64"),
        ("add pattern.mtx 1", "float64"),
        ("add pattern.mtx int8.npy", "int8"),
        ("add integer.mtx float32.npy", "float32"),
        ("add halves.mtx float32.npy", "float32"),
        ("add real.mtx complex128.npy", "complex128"),
        ("add real.mtx complex.mtx", "complex128"),
        ("add float64.npy complex.mtx", "complex128"),
        ("exp integer.mtx", "float64"),
        ("echo.dense 1 2 3", "float64 int64 float32"),
        ("echo.dense 1 2 3 --dtype i32", "int32 int64 float32"),
        ("echo.dense int64.npy int64.npy --dtype i32", "int32 int64 float32"),
        ("echo.dense int32.npy int32.npy float64.npy --dtype f32", "float32 int32 float32"),
        ("echo.dense real.mtx integer.mtx halves.mtx --dtype f16", "float16 int64 float32"),
    ],
)
def test_dtypes_follow_the_rules(opreg, command, dtypes):
    assert [output["dtype"] for output in opreg.json("run", *command.split())["outputs"]] == dtypes.split()


def test_dtype_converts_a_file_as_astype_does(opreg, tmp_path):
    np.save(tmp_path / "x.npy", np.asfortranarray([[1.9, -1.9], [1e9, np.nan]]))
    assert opreg("run", "copy", "x.npy", "--dtype", "i8").stdout == "[[1, -1],\n [127, 0]]\n"


def test_a_column_is_a_vector_only_where_one_is_wanted(opreg):
    assert opreg("run", "spmv", "a.mtx", "integer.mtx", "pattern.mtx", "beta=1").stdout == "[308.0, 13.0]\n"
    assert opreg("run", "spmv", "integer.mtx", "[2]").stdout == "[600.0, 8.0]\n"
    assert opreg("run", "matmul", "a.mtx", "integer.mtx").stdout == "[[308],\n [12]]\n"


@pytest.mark.parametrize("name", ["rate=0.1.npy", "7", "[a].npy", "no_extension"])
def test_a_file_may_have_any_name(opreg, tmp_path, name):
    (tmp_path / "int8.npy").rename(tmp_path / name)
    assert opreg("run", "copy", "./7" if name == "7" else name).stdout == "[1, 2]\n"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("ad 1 2", ["'add'"]),
        ("add 1", ["add needs the input x2", "add(x1: tensor<T>, x2: tensor<T>)", "opreg show add"]),
        ("astype 1", ["needs the attribute dtype"]),
        ("sum [1] 0", ["no input left for '0'", "NAME=VALUE"]),
        ("add [1, 2] [3]", ["quote a literal"]),
        ("sum [1] axes=0", ["no input or attribute 'axes'", "did you mean 'axis'"]),
        ("add 1 2 dtype=f32", ["the flag --dtype"]),
        ("add 1 2 out=y.npy", ["out is an output", "-o"]),
        ("sum [1] axis=0 axis=0", ["axis is given twice"]),
        ("sum [1] axis=0.5", ["axis: 0.5 is not a whole number"]),
        ("sum [1] axis=3", ["axis", "3"]),
        ("split [1] sizes=real.mtx", ["sizes: real.mtx: 0.1 is not a whole number"]),
        ("exp missing.npy", ["x: missing.npy: No such file"]),
        ("exp missing", ["no file of this name", "not a number"]),
        ("exp .", ["Is a directory"]),
        (
            "add float32.npy float64.npy",
            ["x2 (float64.npy) is float64, but x1 (float32.npy) is float32", "--dtype float64"],
        ),
        ("add float64.npy complex128.npy", ["--dtype complex128"]),
        ("add real.mtx float32.npy", ["cannot hold the 0.1 in row 1, column 1", "--dtype float64"]),
        ("add integer.mtx int8.npy", ["cannot hold the 300", "--dtype int64"]),
        ("add halves.mtx int8.npy", ["--dtype float64"]),
        ("add complex.mtx float32.npy", ["--dtype complex128"]),
        ("exp wide.mtx", [f"cannot hold the {2**53 + 1} in row 2", "--dtype float64"]),
        ("add int8.npy 0.5", ["x2: 0.5 is not a whole number", "int8.npy", "--dtype"]),
        ("exp complex.mtx --dtype f64", ["would lose its imaginary parts"]),
        ("exp int32.npy", ["int32", "--dtype float64"]),
        ("echo.dense 1 [0.5]", ["indices: 0.5 is not a whole number"]),
        ("echo.dense 1 float64.npy --dtype i64", ["indices", "float64"]),
        ("spmv a.mtx [1,2,3]", ["an element for each column", "a.mtx"]),
        ("spmv [[[1]]] [1]", ["a: a sparse tensor is a matrix"]),
        ("spmv a.mtx [1,2] --format csc", ["'csc'", "csr, coo"]),
        ("spmv a.mtx [1,2] --format rows", ["rows", "csr"]),
        ("exp 1 --format csr", ["exp has no argument in that format"]),
        ("exp 1 --device tpu", ["tpu"]),
        ("exp 1 --provider nobody", ["nobody"]),
    ],
)
def test_a_failure_says_what_is_wrong(opreg, command, words):
    done = opreg("run", *command.split(), status=1)
    assert done.stdout == ""
    assert [word for word in words if word not in done.stderr] == [], done.stderr


@pytest.mark.parametrize("command", ["", "exp 1 --dtype f33", "exp 1 -o", "exp 1 -o y.csv", "exp 1 --fast"])
def test_wrong_usage_points_to_the_help(opreg, command):
    assert "opreg run --help" in opreg("run", *command.split(), status=2).stderr


def test_json_has_the_documented_keys(opreg):
    assert opreg.json(
        "run", "split", "[0.1,nan,-inf]", "sizes=[0,3]", "--dtype=f32", "-o", "y.npy", "--provider=reference"
    ) == {
        "op": "split",
        "device": "cpu",
        "provider": "reference",
        "outputs": [
            {"name": "out", "item": 0, "format": "dense", "dtype": "float32", "shape": [0], "file": "y.npy"},
            {
                "name": "out",
                "item": 1,
                "format": "dense",
                "dtype": "float32",
                "shape": [3],
                "data": [float(np.float32(0.1)), "nan", "-inf"],
            },
        ],
    }
    assert opreg.json("run", "echo.sparse", "[[0,1-2j]]", "--format=rows")["outputs"] == [
        {
            "name": "out",
            "format": "rows",
            "dtype": "complex128",
            "shape": [1, 2],
            "parts": {
                "values": {"dtype": "complex128", "shape": [1, 2], "data": [[[0, 0], [1, -2]]]},
                "ids": {"dtype": "int64", "shape": [1], "data": [0]},
            },
        }
    ]


def test_json_names_the_provider_where_sizes_depend_on_the_data(opreg):
    result = opreg.json("run", "nonzero", "[0,1]")
    assert result["provider"] in ("cpu", "reference")
    assert result["outputs"][0]["data"] == [[1]]


def assert_spmv_is_scipys(opreg, folder, path):
    matrix = scipy.sparse.csr_array(scipy.io.mmread(path))
    x = np.random.default_rng(7).normal(size=matrix.shape[1])
    np.save(folder / "x.npy", x)
    assert opreg("run", "spmv", path, "x.npy", "-o", "y.npy").stdout == ""
    y, wanted = np.load(folder / "y.npy"), matrix @ x
    assert (y.dtype, y.shape) == (wanted.dtype, wanted.shape)
    assert np.all(abs(y - wanted) <= 16 * np.finfo(float).eps * (abs(matrix) @ abs(x))), path


@pytest.mark.parametrize("name", ["a", "real", "pattern", "complex"])
def test_spmv_takes_a_matrix_of_any_field_with_a_real_vector(opreg, tmp_path, name):
    assert_spmv_is_scipys(opreg, tmp_path, tmp_path / f"{name}.mtx")


def test_spmv_runs_on_the_public_matrices(opreg, tmp_path, shared_data):
    paths = sorted((shared_data / "mtx" / "real").glob("*.mtx"))
    assert paths
    for path in paths:
        assert_spmv_is_scipys(opreg, tmp_path, path)
