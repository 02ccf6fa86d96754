"""Beyond opreg check on webgpu: what it lacks, work past the adapter's limits, and very long loops."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse

RNG = np.random.default_rng(1)


def whole(*shape):
    """Small whole numbers, whose sums are exact in any order."""
    return RNG.integers(-3, 4, shape).astype(np.float32)


@pytest.fixture
def run(on, tmp_path):
    """Runs an operation on arrays and words, and gives its result, or with `status` its error."""
    opreg = on("webgpu")

    def call(op, *arguments, status=0):
        words = []
        for i, argument in enumerate(arguments):
            if isinstance(argument, np.ndarray):
                np.save(tmp_path / f"{i}.npy", argument)
            words.append(f"{i}.npy" if isinstance(argument, np.ndarray) else argument)
        done = opreg("run", op, *words, "--device", "webgpu", "-o", "out.npy", status=status)
        return done.stderr if status else np.load(tmp_path / "out.npy")

    return call


def test_float64_is_a_miss_that_names_the_dtypes(run):
    for arguments in [("exp", np.ones(2)), ("astype", whole(2), "dtype=float64")]:
        error = run(*arguments, status=1)
        assert "has no float64" in error and "float16, float32" in error


def test_without_an_adapter_it_is_unavailable(on, tmp_path):
    opreg = on("webgpu")
    opreg.env["VK_ICD_FILENAMES"] = str(tmp_path / "none.json")
    (found,) = (each for each in opreg.json("devices") if each["name"] == "webgpu")
    assert (found["status"], found["reason"].split(":")[0]) == ("unavailable", "no device")


def test_work_beyond_the_limits_is_split(run, use_sizes):
    use_sizes(binding=8192, side=3)
    x, y, ids = whole(300, 50), whole(50, 70), RNG.integers(-300, 300, 90)
    line = RNG.permutation(9000).astype(np.float32)
    np.testing.assert_array_equal(run("add", x, x[0]), x + x[0])
    np.testing.assert_array_equal(run("sum", x, "axis=0"), x.sum(0))
    np.testing.assert_array_equal(run("sum", x.reshape(2, 3, -1)), x.sum())  # No row fits in a binding.
    np.testing.assert_array_equal(run("argmax", line), line.argmax())
    np.testing.assert_array_equal(run("matmul", x, y), x @ y)
    np.testing.assert_array_equal(run("take", x, ids), x[ids])
    assert "maxStorageBufferBindingSize is 8192" in run("sort", line, status=1)


def test_long_sums_are_not_cut_short(run, tmp_path):
    """lavapipe leaves a loop after 65,535 turns, and says nothing."""
    x, y = whole(2, 100_000), whole(100_000, 3)
    np.testing.assert_array_equal(run("matmul", x, y), x @ y)
    scipy.io.mmwrite(tmp_path / "a.mtx", scipy.sparse.coo_array(x))
    np.testing.assert_array_equal(run("spmv", "a.mtx", y[:, 0].copy(), "--dtype", "f32"), x @ y[:, 0])
