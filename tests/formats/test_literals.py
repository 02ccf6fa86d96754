"""Literals, and the printing of numbers, in any locale."""

import shutil
import subprocess

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("literal", "dtype", "wanted"),
    [
        ("-3", None, -3.0),
        ("true", None, 1.0),
        ("-inf", None, -np.inf),
        ("[[1,2],[nan,-inf]]", None, [[1, 2], [np.nan, -np.inf]]),
        (" [ +.5 , 1E3,\n2.d-1, ] ", None, [0.5, 1000, 0.2]),
        ("((1,2),)", None, [[1.0, 2]]),
        ("[]", None, np.zeros(0)),
        ("[[],[]]", None, np.zeros((2, 0))),
        ("[1,2j,1e1-2.5j,3+4i]", None, [1, 2j, 10 - 2.5j, 3 + 4j]),
        ("[true,False,1,0]", "bool", [True, False, True, False]),
        (f"[{-(2**63)},{2**63 - 1},1e3]", "int64", [-(2**63), 2**63 - 1, 1000]),
        (f"{2**64 - 1}", "uint64", 2**64 - 1),
        ("[0.1,65504,1e-20]", "float16", [0.1, 65504, 0]),
    ],
)
def test_literals_read(opreg, tmp_path, literal, dtype, wanted):
    opreg("run", "copy", literal, "-o", "x.npy", *(["--dtype", dtype] if dtype else []))
    np.testing.assert_array_equal(np.load(tmp_path / "x.npy"), np.array(wanted, dtype), strict=True)


@pytest.mark.parametrize(
    ("marked", "dtype", "cause"),
    [
        ("[1,^x]", "f64", "'x' is not a number"),
        ("[^1.2.3]", "f64", "'1.2.3' is not a number"),
        ("[^1+2]", "c128", "'1+2' is not a number"),
        ("[1,^,2]", "f64", "a number is missing"),
        ("^", "f64", "a number is missing"),
        ("[1 ^2]", "f64", "expected ',' or ']'"),
        ("[[1],^[2", "f64", "this list has no ']'"),
        ("[1]^]", "f64", "expected the end"),
        ("1^,5", "f64", "decimal comma"),
        ("[[1,2],^[3]]", "f64", "has length 1, but the one before it has 2"),
        ("[[1],^2]", "f64", "nested 1 deep here, but 2 deep before"),
        ("[1,^[]]", "f64", "nested 2 deep here, but 1 deep before"),
        ("[" * 16 + "^[1", "f64", "at most 16 axes"),
        ("[inf,^1e999]", "f64", "beyond the range of float64"),
        ("[inf,^7e4]", "f16", "beyond the range of float16"),
        ("[^inf]", "float8_e4m3fn", "beyond the range of float8_e4m3fn"),
        ("[127,^128]", "i8", "beyond the range of int8"),
        ("[^-1]", "u64", "beyond the range of uint64"),
        (f"[^{-(2**63) - 1}]", "i64", "beyond the range of int64"),
        ("[^2]", "bool", "beyond the range of bool"),
        ("[1,^1.5]", "i32", "not a whole number"),
        ("[^nan]", "i32", "not a whole number"),
        ("[1,^2j]", "f32", "is complex"),
    ],
)
def test_a_mistake_is_marked(opreg, marked, dtype, cause):
    literal = marked.replace("^", "")
    lines = opreg("run", "copy", literal, "--dtype", dtype, status=1).stderr.splitlines()
    assert cause in lines[0]
    assert lines[1:] == ["  " + literal, "  " + " " * marked.index("^") + "^"]


def test_a_mistake_far_into_a_literal_is_shown_with_its_neighbours(opreg):
    _, shown, mark = opreg(
        "run", "copy", "[" + "1," * 5000 + "x" + ",2" * 5000 + "]", status=1
    ).stderr.splitlines()
    assert len(shown) < 100
    assert shown[mark.index("^")] == "x"


@pytest.mark.parametrize(
    ("dtype", "literal"),
    [
        ("f64", "[0.1, -0.0, 100.0, 1e+22, 0.30000000000000004, nan, -inf]"),
        ("f32", "[0.1, 1000000.0, 16777216.0, 3.4028235e+38, 1e-07]"),
        ("f16", "[0.1, 1024.0, 65504.0]"),
        ("f64", "[3e-310, 5e-324]"),
        ("f32", "[1e-45, 3e-42]"),
        ("f16", "[6e-08, 1e-06]"),
        ("c64", "[0.1+0.2j, 0.0-1.0j, 1.0-99460240.0j, nan+infj]"),
        ("bool", "[true, false]"),
        ("u64", f"{2**64 - 1}"),
        ("i8", "[[[1, 2],\n  [3, 4]],\n [[5, 6],\n  [7, -8]]]"),
        ("i8", "[[],\n []]"),
    ],
)
def test_printing_is_short_and_plain(opreg, dtype, literal):
    assert opreg("run", "copy", literal, "--dtype", dtype).stdout == literal + "\n"


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "int64"])
def test_what_is_printed_reads_back_the_same(opreg, tmp_path, dtype):
    array = np.random.default_rng(6).integers(0, 256, 8000, "u1").view(dtype)
    np.save(tmp_path / "x.npy", array)
    opreg("run", "copy", opreg("run", "copy", "x.npy").stdout, "--dtype", dtype, "-o", "y.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), array, strict=True)


def test_a_vast_empty_tensor_prints_at_once(opreg, tmp_path):
    np.save(tmp_path / "x.npy", np.zeros((10**12, 0)))
    assert opreg("run", "copy", "x.npy", timeout=60).stdout == "[]\n"


def test_a_locale_with_a_decimal_comma_changes_nothing(opreg, tmp_path, plugin_path):
    if not shutil.which("localedef"):
        pytest.skip("localedef is missing, so no locale can be made")
    (tmp_path / "rules").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    (tmp_path / "letters").write_text("<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    # It warns of the other categories, and so does not exit with 0.
    subprocess.run(
        ["localedef", "-c", "-i", "./rules", "-f", "./letters", "./comma"], cwd=tmp_path, check=False
    )
    # The plugin sets the locale, and loads only if that gives a decimal comma.
    opreg.env.update(
        OPREG_PLUGIN_PATH=str(plugin_path("echo")), OPREG_ECHO_LOCALE="comma", LOCPATH=str(tmp_path)
    )
    (tmp_path / "lsan").write_text("leak:argz_add_sep\n")  # glibc loses its copy of LOCPATH.
    opreg.env["LSAN_OPTIONS"] = f"suppressions={tmp_path}/lsan:print_suppressions=0"
    text = "%%MatrixMarket matrix array real general\n2 1\n1234.5\n1.2345678901234568e-300\n"
    (tmp_path / "a.mtx").write_text(text)
    done = opreg("run", "echo.dense", "a.mtx", "weights=[0.25,1.5e30]", "-o", "b.mtx")
    assert (tmp_path / "b.mtx").read_text() == text
    assert "weights_out = [0.25, 1.5e+30]" in done.stdout
    assert opreg.json("run", "echo.dense", "a.mtx")["outputs"][0]["data"] == [
        [1234.5],
        [1.2345678901234568e-300],
    ]
    (tmp_path / "a.mtx").write_text(text.replace("1234.5", "1234,5"))
    assert "decimal comma" in opreg("run", "echo.dense", "a.mtx", status=1).stderr
