"""Inputs of 4 MiB and more are read in another way than those of opreg check."""

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("op", "dtype"), [("sum", "float32"), ("sum", "complex128"), ("max", "float64"), ("min", "float32")]
)
@pytest.mark.parametrize("shape", [(1, 1_100_077), (601, 2051)])
def test_every_element_counts_once(opreg, tmp_path, op, dtype, shape):
    rng = np.random.default_rng(4)
    # Whole numbers whose sums are exact in any order.
    x = rng.integers(-9, 10, shape) if op == "sum" else rng.permutation(np.prod(shape)).reshape(shape)
    x = (x * (1 + 2j) if dtype == "complex128" else x).astype(dtype)
    np.save(tmp_path / "x.npy", x)
    opreg("run", op, "x.npy", "axis=1", "--provider", "cpu", "-o", "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), getattr(np, op)(x, axis=1))
