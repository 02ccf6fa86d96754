"""Matrix Market files that are long enough for the quick reader, the threads and the radix sort."""

import gzip

import numpy as np
import pytest
import scipy.io

COUNT = 100_000
THREADS = {"OPREG_THREADS": 3}


def save(path, words, shape, lines, count=None):
    sizes = " ".join(map(str, (*shape, len(lines) if count is None else count)))
    path.write_bytes("\n".join([f"%%MatrixMarket matrix coordinate {words}", sizes, *lines, ""]).encode())


def lines_of(*columns):
    return [
        " ".join(map(repr, numbers)) for numbers in zip(*(each.tolist() for each in columns), strict=True)
    ]


@pytest.fixture
def passed(opreg, plugin_path, tmp_path):
    """Gives the entries of a.mtx in the order that opreg holds them."""

    def passed(format, name="a.mtx"):
        env = THREADS | {"OPREG_PLUGIN_PATH": plugin_path("echo")}
        (output,) = opreg.json("run", "echo.sparse", name, "--format", format, env=env)["outputs"]
        return [part["data"] for part in output["parts"].values()]

    return passed


@pytest.mark.parametrize(
    ("field", "symmetry", "order"),
    [
        ("real", "general", "rows"),
        ("integer", "skew-symmetric", "columns"),
        ("pattern", "general", "random"),
        ("pattern", "skew-symmetric", "rows"),
        ("complex", "hermitian", "random"),
    ],
)
def test_entries_are_sorted_and_added_as_scipy_does(passed, tmp_path, field, symmetry, order):
    rng, size = np.random.default_rng(5), 50_000
    places = (size * 0.9 * rng.random((2, COUNT)) ** 4).astype(int)  # Crowded, with repeats and empty rows.
    places[0] += places[1] + 1 if symmetry != "general" else 0
    places = places[:, places[0] < size]
    if order != "random":
        places = places[:, np.lexsort(places[::-1] if order == "rows" else places)]
    values = rng.integers(-999, 999, ({"pattern": 0, "complex": 2}.get(field, 1), places.shape[1]))
    lines = lines_of(*(places + 1), *(values if field == "integer" else values / 8))
    save(tmp_path / "a.mtx", f"{field} {symmetry}", (size, size), lines)
    wanted = scipy.io.mmread(tmp_path / "a.mtx").tocsr()
    data = wanted.data.view(float).reshape(-1, 2) if field == "complex" else wanted.data
    assert passed("csr") == [data.tolist(), wanted.indices.tolist(), wanted.indptr.tolist()]


def test_threads_mirror_entries_that_are_on_the_diagonal_and_on_either_side(opreg, passed, tmp_path):
    rng, size = np.random.default_rng(8), 50_000
    low = rng.integers(0, size - 9, COUNT)
    places = np.array([low, low + rng.integers(0, 9, COUNT)])
    places = np.where(low < size // 2, places, places[::-1])[:, np.argsort(low)]
    lines = lines_of(*(places + 1), rng.integers(1, 999, COUNT))
    save(tmp_path / "a.mtx", "integer symmetric", (size, size), lines)
    wanted = scipy.io.mmread(tmp_path / "a.mtx").tocsr()
    assert passed("csr") == [wanted.data.tolist(), wanted.indices.tolist(), wanted.indptr.tolist()]

    lines = ["2 1 1"] * COUNT
    lines[50_000], lines[-1] = f"7 3 {-(2**63)}", f"8 3 {-(2**63)}"
    save(tmp_path / "a.mtx", "integer skew-symmetric", (9, 9), lines)
    assert "row 7, column 3 has no negative" in opreg("run", "copy", "a.mtx", status=1, env=THREADS).stderr


@pytest.mark.parametrize("bits", [(32, 32), (53, 12), (40, 40)])
def test_repeats_add_in_the_order_of_the_file_whatever_the_shape(passed, tmp_path, bits):
    rng = np.random.default_rng(6)
    rows, columns = (rng.choice((2**n - 1) >> rng.integers(0, n, 300), COUNT) for n in bits)
    values = rng.standard_normal(COUNT)
    save(tmp_path / "a.mtx", "real general", [2**n for n in bits], lines_of(rows + 1, columns + 1, values))
    sums = {}
    for row, column, value in zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True):
        sums[row, column] = sums.get((row, column), 0) + value
    assert list(zip(*passed("coo"), strict=True)) == [(sums[place], *place[::-1]) for place in sorted(sums)]


@pytest.mark.parametrize("packed", [False, True])
def test_odd_lines_among_plain_ones_change_nothing(passed, tmp_path, has_zlib, packed):
    if packed and not has_zlib:
        pytest.skip("this build has no zlib")
    habits = [
        "{} 1 {}\r",
        " {}\t1  {} ",
        "{}.0 +1 {}",
        "{} 1 {} % a",
        "% a\n\n{} 1 {}",
        "{}\xa01 {}",
        "\r{} 1 {}",
    ]
    habits += ["{} 1 {}D0", "{} 1 {}.0+000", "{} 1 +{}", "0{} 1 {}e-0000", "{} 1 {}." + "0" * 30]
    lines = [f"{row + 1} 1 {row}" for row in range(2 * COUNT)]
    for i, row in enumerate([*range(100), *range(100, 2 * COUNT, 7919)]):
        lines[row] = habits[i % len(habits)].format(row + 1, row)
    save(tmp_path / "a.mtx", "real general", (2 * COUNT, 1), lines)
    if packed:
        (tmp_path / "a.mtx").write_bytes(gzip.compress((tmp_path / "a.mtx").read_bytes(), 1))
    assert passed("coo") == [list(range(2 * COUNT)), [0] * (2 * COUNT), list(range(2 * COUNT))]


@pytest.mark.parametrize(
    ("words", "line", "cause"),
    [
        ("real general", "1 10 1", "the column 10 is outside 1 to 9"),
        ("real general", "0 1 1", "the row 0 is outside"),
        ("real general", f"{2**64 + 1} 1 1", f"the row {2**64 + 1} does not fit"),
        ("real general", "1 1 1,5", "'1,5' has a decimal comma"),
        ("real general", "1 1 -.e1", "'-.e1' is not a number"),
        ("real general", "1 1 --1", "'--1' is not a number"),
        ("real general", "1 1-1", "'1-1' is not a number"),
        ("real general", "1 1 1 1", "by the banner, an entry has 3 numbers"),
        ("real general", "1 1\n1", "by the banner, an entry has 3 numbers"),
        ("real general", "1 1 1\0", "the line holds a NUL byte"),
        ("integer general", "1 1 1.5", "the integer value 1.5 is not a whole number"),
        ("integer general", f"1 1 {2**63}", f"the integer value {2**63} does not fit"),
        ("unsigned-integer general", "1 1 -1", "the integer value -1 does not fit"),
        ("real skew-symmetric", "3 3 1", "a skew-symmetric matrix has only zeros"),
    ],
)
def test_the_first_fault_is_reported_with_its_line(opreg, tmp_path, words, line, cause):
    for at in (70_000, 99_999):
        lines = ["2 1 1"] * COUNT + ["x"]
        lines[at] = line
        save(tmp_path / "a.mtx", words, (9, 9), lines)
        assert f"a.mtx:{at + 3}: {cause}" in opreg("run", "copy", "a.mtx", status=1, env=THREADS).stderr


@pytest.mark.parametrize(
    ("promised", "cause"),
    [
        (40_000, ":40003: '2' follows the 40000 entries"),
        (COUNT + 1, ":100002: the file ends after 100000 of"),
    ],
)
def test_the_size_line_is_held_to(opreg, tmp_path, promised, cause):
    save(tmp_path / "a.mtx", "pattern general", (9, 9), ["2 1"] * COUNT, promised)
    assert cause in opreg("run", "copy", "a.mtx", status=1, env=THREADS).stderr


def doubles(count):
    """Of every size, with few digits and with many, and at the edges of binades and of decades."""
    rng = np.random.default_rng(7)
    anything = rng.integers(0, 0x7FF << 52, count).view(float)
    usual = rng.standard_normal(count) * 10.0 ** rng.integers(-6, 19, count)
    short = rng.integers(1, 10 ** rng.integers(1, 17, count)) / 2.0 ** rng.integers(0, 12, count)
    edges = np.concatenate([2.0 ** np.arange(-1074, 1024), [float(f"1e{n}") for n in range(-323, 309)]])
    return np.concatenate(
        [anything, usual, short, edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)]
    )


def test_values_are_rounded_correctly_however_they_are_spelled(read):
    words = [f"{x:{form}}" for x in doubles(2000).tolist() for form in ("", ".16e", ".18E", ".19e", ".25g")]
    ties = [(2 * n + 1) << shift for n in (2**52, 2**52 + 1, 2**53 - 1) for shift in range(40)]
    words += [f"{tie * 10**n + step}e-{n}" for tie in ties for n in (0, 1, 3, 9) for step in (-1, 0, 1)]
    words += ["1.7976931348623158e308", "1.7976931348623159e308", "2.2250738585072011e-308", "-0.0", "0e999"]
    got = read("\n".join(["%%MatrixMarket vector array real general", str(len(words)), *words, ""]))
    assert got.tobytes() == np.array([float(word) for word in words]).tobytes()


def test_values_are_written_in_the_fewest_of_15_to_17_digits(opreg, tmp_path):
    def spelled(x):
        fewest = 1 if abs(x) < np.finfo(float).tiny else 15
        text = next(text for digits in range(fewest, 18) if float(text := f"{x:.{digits}g}") == x)
        return text if "." in text or "e" in text else text + ".0"

    values = doubles(31_000)
    np.save(tmp_path / "a.npy", values)
    opreg("run", "copy", "a.npy", "-o", "a.mtx", env=THREADS)
    assert (tmp_path / "a.mtx").read_text().split("\n")[2:-1] == [spelled(x) for x in values.tolist()]
