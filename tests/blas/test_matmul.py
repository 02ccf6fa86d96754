"""The blas plugin: its results, when it is chosen, and what happens without a library."""

import json
import mmap
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from support.binding import Caller, CallError, context

PRODUCT = ("run", "matmul", "[[1,2],[3,4]]", "[[5,6],[7,8]]", "--dtype", "float32")
ABSENT = {"OPREG_BLAS_LIBRARY": "libabsent.so.9"}


@pytest.fixture
def blas(opreg):
    """The command, on a machine that has a CBLAS."""
    if "no CBLAS was found" in opreg(*PRODUCT, "--provider", "blas", status=None).stderr:
        pytest.skip("no CBLAS is installed (Debian's libopenblas0-pthread)")
    return opreg


@pytest.fixture
def call(blas, build):
    with context(build, "blas") as (library, ctx):
        yield Caller(library, ctx)


def whole_numbers(dtype, *shape):
    """Their sums of products are exact in any order."""
    real, imaginary = np.random.default_rng(shape).integers(-8, 9, (2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def test_it_conforms_and_declines_no_layout(blas):
    kernels = blas.json("check", "--provider", "blas")["kernels"]
    assert {kernel["dtype"] for kernel in kernels} == {"float32", "float64", "complex64", "complex128"}
    assert {(kernel["result"], kernel["declined"]) for kernel in kernels} == {("passed", 0)}


def test_netlibs_library_accepts_every_argument(opreg):
    # It ends the process at a leading dimension that others let pass.
    found = sorted(Path("/usr/lib").glob("*/blas/libblas.so.3"))
    if not found:
        pytest.skip("Netlib's BLAS is not installed (Debian's libblas3)")
    assert opreg.json("check", "--provider", "blas", "--quick", env={"OPREG_BLAS_LIBRARY": found[0]})["ok"]


LAYOUTS = {
    "rows": lambda x: x,
    "columns": lambda x: x.swapaxes(-1, -2).copy().swapaxes(-1, -2),
    "gapped": lambda x: np.repeat(x, 2, -1)[..., ::2],
    "reversed": lambda x: x[..., ::-1, :].copy()[..., ::-1, :],
}


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize(
    ("left", "right"), [((2, 1, 5, 7), (3, 7, 4)), ((3, 5, 7), (7, 4)), ((3, 1, 7), (7, 4)), ((5, 0), (0, 4))]
)
def test_batches_in_every_layout_equal_numpys(call, dtype, left, right):
    x1, x2 = whole_numbers(dtype, *left), whole_numbers(dtype, *right)
    for a in LAYOUTS.values():
        for b in LAYOUTS.values():
            for c in LAYOUTS.values():
                out = call.into(c(np.full_like(x1 @ x2, np.nan)), "matmul", a(x1), b(x2))
                np.testing.assert_array_equal(out, x1 @ x2)


def test_a_stride_beyond_32_bits_is_not_cut_short(call):
    step = 4 * (2**32 + 2)
    no_reserve = 0x4000
    memory = mmap.mmap(-1, step + 8, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | no_reserve)
    x1 = as_strided(np.frombuffer(memory, np.float32), (2, 2), (step, 4))
    x1[:] = [[1, 2], [3, 4]]
    assert call("matmul", x1, np.float32([[5, 6], [7, 8]])).tolist() == [[19, 22], [43, 50]]


def test_a_size_beyond_32_bits_is_declined(call):
    ones = np.broadcast_to(np.float32(1), 2**31)
    with pytest.raises(CallError, match="declined by blas"):
        call("matmul", ones, ones)


def test_the_library_is_opened_only_when_it_is_wanted(blas):
    def opens(*words):
        return "libopenblas.so.0" in blas(*words, env={"LD_DEBUG": "files"}).stderr

    assert blas.json(*PRODUCT)["provider"] == "cpu"
    assert [opens(*PRODUCT), opens("list"), opens(*PRODUCT, "--provider", "blas")] == [False, False, True]


def test_a_preference_chooses_it_unless_its_library_is_missing(blas, tmp_path):
    settings = {"version": 1, "kernels": [{"op": "matmul", "prefer": "blas"}]}
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    blas.env["OPREG_CONFIG"] = "settings.json"
    assert blas.json(*PRODUCT)["provider"] == "blas"
    assert blas.json(*PRODUCT, env=ABSENT)["provider"] == "cpu"


@pytest.mark.parametrize(
    ("library", "reason"),
    [("libabsent.so.9", "libabsent.so.9: cannot open"), ("libm.so.6", "libm.so.6 has no cblas_sgemm")],
)
def test_pinned_without_a_library_it_says_why(opreg, library, reason):
    error = opreg(*PRODUCT, "--provider", "blas", env={"OPREG_BLAS_LIBRARY": library}, status=1).stderr
    assert f"matmul: the provider blas is unavailable: {reason}" in error
    assert "OPREG_BLAS_LIBRARY" in error


def test_without_a_library_a_check_fails_only_where_it_asks_for_blas(opreg):
    words = ("check", "matmul", "--dtype", "float32", "--case", "small-*")
    kernels = {kernel["provider"]: kernel for kernel in opreg.json(*words, env=ABSENT)["kernels"]}
    assert (kernels["cpu"]["result"], kernels["blas"]["result"]) == ("passed", "unchecked")
    assert "libabsent.so.9" in kernels["blas"]["reason"]
    opreg(*words, "--provider", "blas", env=ABSENT, status=1)


def test_it_is_timed_beside_the_others_or_declines(blas):
    words = ("matmul", "--dtype", "float32", "--size", "small", "--time", 1)
    for env, result in (({}, "timed"), (ABSENT, "declined")):
        assert {row["provider"]: row["result"] for row in blas.json("bench", *words, env=env)}[
            "blas"
        ] == result
        blas("tune", *words, "--dry-run", env=env)
