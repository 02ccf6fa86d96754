"""The kernels around the text: the same bits from each, whatever the layout, the threads and the device."""

import ctypes as ct

import numpy as np
import pytest

from support.binding import CallError, context
from support.distributions import DISTRIBUTIONS
from support.statistics import FAMILIES, Functions, forms_of, read_values

VECTORISED = [letter + name for name in ("norm", "lnorm", "logis", "exp") for letter in "dpqr"]
AWKWARD = [0, -0.0, 5e-324, 1e-300, 1e-5, 1, -1, -800, 40, 1e300, np.inf, -np.inf, np.nan]


@pytest.fixture(scope="module")
def reference(build):
    with context(build, "reference") as opened:
        yield Functions(*opened)


@pytest.fixture(scope="module")
def opencl(build):
    with context(build, "portable") as (library, ctx):
        if library.opreg_context_set_device(ctx, b"opencl") != 0:
            pytest.skip(library.opreg_last_error().decode())
        yield Functions(library, ctx)


def assert_same(ours, theirs, what):
    np.testing.assert_array_equal(ours, theirs, err_msg=what, strict=True)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_cpu_gives_the_bits_of_the_reference(call, reference, family):
    for op, attributes, inputs, _ in read_values(family):
        inputs = inputs[:, :: 5 if "tukey" in op or "wilcox" in op else 1]
        assert_same(call(op, *inputs, **attributes), reference(op, *inputs, **attributes), op)


@pytest.mark.parametrize("op", [*VECTORISED, "runif", "lgammafn", "digamma", "dgamma", "pgamma", "rgamma"])
@pytest.mark.parametrize("broadcast", [False, True])
def test_vector_loops_give_the_bits_of_the_whole_function(call, reference, op, broadcast):
    random, size = np.random.default_rng(3), 3001

    def mixed(low, high):
        return np.where(
            random.random(size) < 0.1, random.choice(AWKWARD, size), random.uniform(low, high, size)
        )

    count = 0 if op in ("lgammafn", "digamma") else 1 if op.endswith("exp") else 2
    law = [0.75, 1.5][:count] if broadcast else [mixed(0, 3) for _ in range(count)]
    if op[0] == "r":
        calls = [(law, {"n": (size,), "seed": 9, "offset": 2**32 - 5})]
    elif not count:
        calls = [([mixed(-2, 30)], {})]
    else:
        calls = [([mixed(-1, 1) if op[0] == "q" else mixed(-9, 9), *law], form) for form in forms_of(op)]
    for inputs, attributes in calls:
        assert_same(call(op, *inputs, **attributes), reference(op, *inputs, **attributes), str(attributes))


@pytest.mark.parametrize("name", [name for name, each in DISTRIBUTIONS.items() if "r" in each.forms])
def test_a_stream_is_the_same_on_any_number_of_threads(call, reference, name):
    law, attributes = DISTRIBUTIONS[name].laws[0], {"n": (7, 1001), "seed": 11}
    wanted = reference("r" + name, *law, **attributes)
    for threads in (1, 3, 0):
        assert call.library.opreg_context_set_threads(call.ctx, threads) == 0
        assert_same(call("r" + name, *law, **attributes), wanted, f"{threads} threads")


def test_opencl_gives_the_bits_of_the_cpu(call, opencl, reach):
    """Each operation is a program to compile, so the everyday run takes few."""
    chosen = {"qnorm", "pgamma", "bessel_y_ex", "pwilcox"}
    for family in FAMILIES:
        for op, attributes, inputs, _ in read_values(family):
            if op in chosen or reach == "kernels":
                assert_same(opencl(op, *inputs, **attributes), call(op, *inputs, **attributes), op)
    for name, each in DISTRIBUTIONS.items():
        for law in each.laws if "r" in each.forms and (name == "gamma" or reach == "kernels") else ():
            draws = [side("r" + name, *law, n=(40, 50), seed=4, offset=2**40) for side in (opencl, call)]
            assert_same(*draws, name)


def test_float32_is_computed_in_float64_and_rounded(call):
    x, shape = np.linspace(0.1, 30, 500, dtype=np.float32), np.array(2.5, np.float32)
    wanted = call("pgamma", x.astype(float), 2.5).astype(np.float32)
    assert_same(call("pgamma", x, shape), wanted, "pgamma")


@pytest.mark.parametrize("provider", ["call", "reference", "opencl"])
def test_a_mantissa_that_would_round_to_1_in_float32_is_carried(request, provider):
    """J_0(x) is about 1 - x^2 / 4, so it is just below 1, and rounds to 1 for the first of these."""
    x = np.geomspace(1e-5, 1e-3, 50, dtype=np.float32)
    wanted = np.frexp((1 - x.astype(float) ** 2 / 4).astype(np.float32))
    assert set(wanted[1]) == {0, 1}
    got = request.getfixturevalue(provider)("bessel_j_ex", x, np.array(0, np.float32))
    assert_same(got[0], wanted[0], "mantissa")
    assert_same(got[1], wanted[1].astype(np.int64), "exponent")


@pytest.mark.parametrize(
    ("op", "sizes"), [("pwilcox", (5, 1e9)), ("qwilcox", (1e9, 5)), ("dsignrank", ([3, 1e9],))]
)
def test_a_size_beyond_its_limit_is_an_error(call, op, sizes):
    with pytest.raises(CallError, match=r"size\d? holds 1000000000, and its limit is \d+"):
        call(op, 0.5, *sizes)


def test_the_inquiries_answer_for_the_context(call):
    assert not call("r_check_user_interrupt")
    call.library.opreg_context_set_cancelled(call.ctx, ct.c_bool(True))
    try:
        assert call("r_check_user_interrupt")
        with pytest.raises(CallError, match="cancelled"):
            call("pnorm", 1)
    finally:
        call.library.opreg_context_set_cancelled(call.ctx, ct.c_bool(False))
    assert call("r_check_stack", bytes=4096)
    assert not call("r_check_stack", bytes=2**40)


def test_the_inquiries_answer_for_a_device(opencl):
    assert not opencl("r_check_user_interrupt")
    assert opencl("r_check_stack", bytes=4096)
    assert not opencl("r_check_stack", bytes=2**20)


def test_logspace_sum_neither_overflows_nor_underflows(call):
    x = np.array([[1000.0, 1000.0], [-2000.0, -2000.0 + np.log(3)]])
    np.testing.assert_allclose(call("logspace_sum", x), [1000 + np.log(2), -2000 + np.log(4)], rtol=1e-15)
    assert call("logspace_sum", x, axis=0).tolist() == [1000, 1000]


@pytest.mark.parametrize("words", [("pnorm", "1"), ("rmultinom", "3", "[1,2]", "n=2")])
def test_a_device_without_float64_says_so(opreg, plugin_path, words):
    env = {"OPREG_PLUGIN_PATH": plugin_path("plain"), "OPREG_PLAIN_FLOAT64": "no"}
    assert "float64" in opreg("run", *words, "--device", "plain", env=env, status=1).stderr
