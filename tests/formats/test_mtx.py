"""Reading and writing Matrix Market files, judged by SciPy and by Python's own numbers."""

import gzip
import io
import lzma
import tarfile

import numpy as np
import pytest
import scipy.io
import scipy.sparse

BANNER = "%%MatrixMarket matrix coordinate real general\n"
PLAIN = BANNER + "% A comment.\n2 3 3\n1 1 1.5e+00\n2 1 -2.5e-01\n2 3 3.0e+02\n"
VALUES = np.array([[1.5, 0, 0], [-0.25, 0, 300]])


def dense(matrix):
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


def assert_same(got, wanted):
    np.testing.assert_array_equal(got, dense(wanted), strict=True)


def mtx(words, *lines):
    return "\n".join([f"%%MatrixMarket {words}", *lines, ""])


@pytest.mark.parametrize("form", [np.array, scipy.sparse.coo_array])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
@pytest.mark.parametrize("dtype", ["i8", "f8", "c16"])
def test_what_scipy_writes_reads_back(read, tmp_path, form, symmetry, dtype):
    parts = np.random.default_rng(2).normal(0, 50, (3, 7, 7))
    array = ((parts[0] + 1j * parts[1] if dtype == "c16" else parts[0]) * (parts[2] > 20)).astype(dtype)
    mirrored = {"symmetric": array.T, "skew-symmetric": -array.T, "hermitian": array.T.conj()}
    array = array + mirrored[symmetry] if symmetry in mirrored else array[:, :5]
    scipy.io.mmwrite(tmp_path / "a.mtx", form(array), symmetry=symmetry)
    assert_same(read(tmp_path / "a.mtx"), array)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (mtx("matrix coordinate pattern symmetric", "2 2 2", "2 1", "2 2"), [[0.0, 1], [1, 1]]),
        (mtx("matrix coordinate pattern skew-symmetric", "2 2 1", "2 1"), [[0.0, -1], [1, 0]]),
        (mtx("matrix coordinate real symmetric", "2 2 1", "1 2 5"), [[0.0, 5], [5, 0]]),
        (
            mtx("matrix coordinate integer symmetric", "3 3 3", "1 2 5", "3 1 1", "3 1 1"),
            [[0, 5, 2], [5, 0, 0], [2, 0, 0]],
        ),
        (mtx("matrix coordinate double general", "1 2 3", "1 2 1", "1 1 4", "1 2 .5"), [[4, 1.5]]),
        (mtx("matrix coordinate real general", "2 1 0"), [[0.0], [0]]),
        (mtx("matrix array real general", "0 3"), np.zeros((0, 3))),
        (mtx("matrix array real skew-symmetric", "1 1"), [[0.0]]),
        (
            mtx("matrix array real general", "1 4", "NaN", "-Inf", "+infinity", "1e999"),
            [[np.nan, -np.inf, np.inf, np.inf]],
        ),
        (mtx("matrix array real general", "1 2", "0.1234-100", "-1.5+200"), [[0.1234e-100, -1.5e200]]),
        (
            mtx("matrix array integer general", "1 3", f"{-(2**63)}", f"{2**63 - 1}", "2.0"),
            [[-(2**63), 2**63 - 1, 2]],
        ),
        (mtx("matrix array unsigned-integer general", "1 1", f"{2**64 - 1}"), np.array([[2**64 - 1]], "u8")),
        (mtx("vector array complex general", "2", "1 2", "3 -4"), [1 + 2j, 3 - 4j]),
        (mtx("vector coordinate integer general", "3 2", "3 7", "1 5"), [5, 0, 7]),
        (mtx("vector coordinate pattern general", "2 1", "2"), [0.0, 1]),
    ],
)
def test_corners_of_the_format_read(read, text, wanted):
    assert_same(read(text), np.array(wanted))


HABITS = {
    "byte-order mark": "\ufeff" + PLAIN,
    "capitals": PLAIN.upper(),
    "lower case": PLAIN.lower(),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "fortran": PLAIN.replace("e+", "D+").replace("e-", "d-"),
    "blank lines": "\n" + PLAIN.replace("\n", "\n \t\n\n"),
    "no last newline": PLAIN.rstrip(),
    "tabs and indents": PLAIN.replace(" ", "\t").replace("\n", " \n   "),
    "no-break spaces": PLAIN.replace(" ", "\xa0"),
    "comment after the banner": PLAIN.replace("general", "general % by hand"),
    "one percent sign": PLAIN[1:],
    "comments among entries": PLAIN.replace("e+00\n", "e+00 % first\n% more\n") + "% end",
    "latin-1 comment": PLAIN.replace("A comment", "Müller").encode("latin-1"),
    "long comment": PLAIN.replace("A comment", "x" * 200_000),
    "indices as reals": BANNER + "2.0 3.0 3.0\n1.0e+00 1.0 1.5\n2. 1. -.25\n+2 03 300\n",
}


@pytest.mark.parametrize("habit", HABITS)
def test_the_ways_that_people_save_files_change_nothing(read, habit):
    assert_same(read(HABITS[habit]), VALUES)


def test_lines_are_counted_across_reads_with_any_line_ending(refusal):
    for ending in ("\n", "\r\n", "\r"):
        text = mtx("matrix array integer general", "100001 1", *["1"] * 100_000, "x").replace("\n", ending)
        assert "a.mtx:100003: 'x'" in refusal(text, "a.mtx")


def test_numbers_are_rounded_correctly(read):
    rng = np.random.default_rng(3)
    words = [
        "{}.{}e{}".format(*rng.integers(10 ** rng.integers(1, [12, 18])), rng.integers(-scale, scale))
        for scale in (5, 30, 340)
        for _ in range(2000)
    ]
    halfway = "9007199254740993."
    words += [halfway, halfway + "0" * 900, halfway + "0" * 900 + "1", "0." + "0" * 900 + "1e900", "1" * 30]
    words += ["2.4703282292062327e-324", "2.4703282292062328e-324", "-0", "1e-99999999999999999999"]
    got = read(mtx("vector array real general", str(len(words)), *words))
    assert got.tobytes() == np.array([float(word) for word in words]).tobytes()


def test_gzip_reads_whatever_the_name(read, with_zlib):
    assert_same(read(gzip.compress(PLAIN.encode()), name="a.mtx.gz"), VALUES)
    assert_same(read(gzip.compress(PLAIN[:60].encode()) + gzip.compress(PLAIN[60:].encode())), VALUES)


def test_gzip_that_cannot_be_read_says_why(refusal, has_zlib):
    packed = gzip.compress(PLAIN.encode())
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("a/a.mtx"))
    for content, cause in [
        (packed[:-4], "cut short"),
        (packed[:-8] + bytes(8), "damaged"),
        (gzip.compress(packed), "gzipped twice"),
        (archive.getvalue(), "tar archive"),
    ]:
        assert (cause if has_zlib else "built without zlib") in refusal(content, "a.mtx.gz")


REFUSED = [
    (PLAIN.replace("1.5e+00", "1,5"), ":4: '1,5' has a decimal comma"),
    (mtx("matrix array complex general", "1 1", "1,5"), ":3: '1,5' has a decimal comma"),
    (BANNER + "1 1 1\n1,1,1.5\n", ":3: '1,1,1.5' is not a number; put spaces"),
    (PLAIN.replace("1.5e+00", "1.5x"), ":4: '1.5x' is not a number"),
    (PLAIN.replace("1.5e+00", "1.5e"), ":4: '1.5e' is not a number"),
    (PLAIN.replace("1.5e+00", "0x10"), ":4: '0x10' is not a number"),
    (
        PLAIN.replace("1.5e+00", "1.5 2.5"),
        ":4: by the banner, an entry has 3 numbers (row, column, value), but this line has 4",
    ),
    (PLAIN.replace("real", "complex"), ":4: by the banner, an entry has 4 numbers"),
    (PLAIN.replace("real", "pattern"), ":4: by the banner, an entry has 2 numbers"),
    (PLAIN.replace("coordinate", "array"), ":3: by the banner, the size line has 2 numbers"),
    (PLAIN.replace("real", "integer"), ":4: the integer value 1.5e+00 is not a whole number"),
    (PLAIN.replace("real", "float"), ":1: the banner's field is 'float'"),
    (PLAIN.replace(" general", ""), ":1: the banner ends before its symmetry"),
    (PLAIN.replace("general", "general x"), ":1: the banner goes on with 'x'"),
    (PLAIN.replace("general", "symmetric"), ":3: a symmetric matrix is square"),
    (PLAIN.replace("\n1 1", "\n0 1"), ":4: the row 0 is outside 1 to 2; indices count from 1"),
    (PLAIN.replace("\n1 1", "\n1 4"), ":4: the column 4 is outside 1 to 3"),
    (PLAIN.replace("2 3 3\n", "2 3 4\n"), ":6: the file ends after 3 of the 4 entries"),
    (PLAIN.replace("2 3 3\n", "2 3 2\n"), ":6: '2' follows the 2 entries"),
    (PLAIN.replace("2 3 3\n", "2 -3 3\n"), ":3: the number of columns is negative"),
    (PLAIN.replace("-2.5", "\0"), ":5: the line holds a NUL byte"),
    (PLAIN[len(BANNER) :], ":1: it starts with '%', not with a banner"),
    (BANNER, ":1: the file ends before its size line"),
    (BANNER + "%" * 2**21, ":2: the line is longer than 1 MiB"),
    (PLAIN.encode("utf-16"), ": it is saved as UTF-16"),
    (lzma.compress(PLAIN.encode()), ": it is packed with xz"),
    (mtx("matrix array pattern general", "1 1"), ":1: an array lists values"),
    (mtx("vector array real symmetric", "1", "1"), ":1: a vector has no symmetry"),
    (mtx("matrix array integer general", "1 1", f"{2**63}"), f":3: the integer value {2**63} does not fit"),
    (
        mtx("matrix array integer general", "1 1", f"{-(2**63) - 1}"),
        f":3: the integer value {-(2**63) - 1} is too large",
    ),
    (
        mtx("matrix coordinate integer general", "1 1 2", *[f"1 1 {2**62}"] * 2),
        ": the entries in row 1, column 1 add up",
    ),
    (
        mtx("matrix array integer skew-symmetric", "2 2", f"{-(2**63)}"),
        ": the entry in row 2, column 1 has no negative",
    ),
    (
        mtx("matrix coordinate real skew-symmetric", "1 1 1", "1 1 2"),
        ":3: a skew-symmetric matrix has only zeros",
    ),
    (mtx("matrix coordinate real symmetric", "2 2 2", "1 2 5", "2 1 5"), ": the banner says symmetric, but"),
    (BANNER + f"2 2 {10**18}\n1 1 1\n", f":3: the file ends after 1 of the {10**18} entries"),
    (mtx("matrix array real general", f"{10**9} {10**9}", "1"), f":3: the file ends after 1 of the {10**18}"),
    (mtx("matrix array real general", f"{10**10} {10**10}", "1"), ":2: an array of this size is too large"),
    (
        BANNER + f"{10**8} {10**8} 1\n1 1 1\n",
        ": a dense float64 tensor of shape [100000000, 100000000] needs",
    ),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_a_refusal_names_the_file_the_line_and_the_cause(refusal, content, cause):
    assert "bad.mtx" + cause in refusal(content, "bad.mtx")


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "u1", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_scipy_reads_written_values_exactly(opreg, tmp_path, dtype):
    array = np.random.default_rng(4).integers(0, 2 if dtype == "?" else 256, (40, 48), "u1").view(dtype)
    np.save(tmp_path / "a.npy", np.asfortranarray(array))
    opreg("run", "copy", "a.npy", "-o", "a.mtx")
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "a.mtx"), array)


@pytest.mark.parametrize(
    ("literal", "body"), [("2.5", "1 1\n2.5\n"), ("[1,-0.0]", "2 1\n1.0\n-0.0\n"), ("[]", "0 1\n")]
)
def test_numbers_and_vectors_are_written_as_one_column(opreg, tmp_path, literal, body):
    opreg("run", "copy", literal, "-o", "a.mtx")
    assert (tmp_path / "a.mtx").read_text() == "%%MatrixMarket matrix array real general\n" + body


@pytest.mark.parametrize("folder", ["corners", "real"])
def test_the_public_files_read_as_scipy_reads_them(opreg, read, tmp_path, shared_data, plugin_path, folder):
    paths = sorted((shared_data / "mtx" / folder).glob("*.mtx"))
    assert paths
    for path in paths:
        wanted = scipy.io.mmread(path)
        opreg("run", "echo.sparse", path, "-o", "a.mtx", env={"OPREG_PLUGIN_PATH": plugin_path("echo")})
        got = scipy.io.mmread(tmp_path / "a.mtx")
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), path
        assert (got.tocsr() != scipy.sparse.csr_matrix(wanted)).nnz == 0, path
        if folder == "corners":
            assert_same(read(path), wanted)


def test_the_public_malformed_files_are_refused_with_their_line(refusal, shared_data):
    paths = sorted((shared_data / "mtx" / "refused").glob("*.mtx"))
    assert paths
    for path in paths:
        line = refusal(path.read_bytes(), "bad.mtx").split("bad.mtx:")[1].split(":")[0]
        assert 1 <= int(line) <= len(path.read_bytes().splitlines()), path
