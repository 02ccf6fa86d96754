"""Reductions stay accurate on inputs that are harder than those of opreg check, whoever provides them."""

import contextlib
import math

import numpy as np
import pytest

from support.binding import Caller, context

LENGTH = 200_000
EPSILON = 2.0**-23


@pytest.fixture(scope="module", params=["cpu", "composite", "portable"])
def provider(request):
    return request.param


@pytest.fixture(scope="module")
def call(build, provider, tmp_path_factory):
    with contextlib.ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        library, ctx = stack.enter_context(context(build, provider))
        if provider == "portable" and library.opreg_context_set_device(ctx, b"opencl") != 0:
            pytest.skip("there is no OpenCL device")
        yield Caller(library, ctx)


@pytest.fixture
def errors(call):
    """The worst relative error in epsilons, with the float32 `line` as three rows and as three columns."""

    def worst(op, line, wanted, **attributes):
        rows = np.tile(np.asarray(line, np.float32), (3, 1))
        results = [
            call.into(np.empty(3, np.float32), op, x, axis=(axis,), **attributes)
            for axis, x in enumerate([rows.T.copy(), rows])
        ]
        return np.abs(np.array(results, float) / wanted - 1).max() / EPSILON

    return worst


def test_the_mean_of_many_equal_terms(errors):
    assert errors("mean", np.full(LENGTH, 0.1), float(np.float32(0.1))) <= 4


def test_a_spread_that_the_mean_dwarfs(errors):
    line = 2.0**23 + np.arange(LENGTH) % 4  # Neighbours in float32, with a variance of 5/4.
    assert errors("std", line, math.sqrt(1.25)) <= 4
    assert errors("std", np.sort(line), math.sqrt(1.25)) <= 4


@pytest.mark.parametrize("scale", [2.0**-120, 2.0**112])
def test_terms_whose_squares_are_out_of_range(errors, scale):
    line = np.tile([3, 4], 10_000) * scale
    assert errors("std", line, scale / 2) <= 4
    assert errors("vector_norm", line, 500 * scale) <= 4
    assert errors("vector_norm", line, 910_000 ** (1 / 3) * scale, ord=3.0) <= 8


def test_only_a_products_result_can_overflow(errors, provider):
    if provider == "composite":
        pytest.skip("prod has no composite")
    assert errors("prod", np.repeat([2.0**127, 3, 2.0**-127], [LENGTH, 1, LENGTH]), 3) == 0
    assert errors("prod", [2.0**-149, -(2.0**100), 2.0**49], -1) == 0
    factor = float(np.float32(1.0003))
    assert errors("prod", np.full(LENGTH, factor), factor**LENGTH) <= 1


def test_running_sums_of_many_equal_terms(call, provider):
    if provider == "composite":
        pytest.skip("cumulative_sum has no composite")
    wanted = float(np.float32(0.1)) * np.arange(1, LENGTH + 1)
    for axis, shape in enumerate([(LENGTH, 3), (3, LENGTH)]):
        sums = call.into(
            np.empty(shape, np.float32), "cumulative_sum", np.full(shape, 0.1, np.float32), axis=axis
        )
        assert np.abs(np.moveaxis(sums, axis, 1) / wanted - 1).max() <= 8 * EPSILON


def test_each_part_of_a_complex_number_has_its_own_scale(build):
    with context(build) as opened:
        call = Caller(*opened)
        assert call("std", np.array([1e300 + 1j, 1e300 + 5j])) == 2
        least = np.full(10_000, 5e-324 + 5e-324j)  # Each modulus alone would round down by three tenths.
        assert call("vector_norm", least, ord=1.0) == 14142 * 5e-324
