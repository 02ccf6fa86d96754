"""The examples whose kernels call the statistical library."""

import numpy as np
import pytest
from scipy import stats


def need_opencl(opreg):
    found = next(each for each in opreg.json("devices") if each["name"].startswith("opencl"))
    if found["status"] != "available":
        pytest.skip(f"opencl is {found['status']}: {found['reason']}")


def test_a_raw_opencl_kernel_calls_dnorm4_and_pgamma(opreg, build, program):
    need_opencl(opreg)
    lines = program(build / "examples" / "projects" / "raw_opencl" / "raw_opencl")().stdout.splitlines()
    x, density, tail = np.array([line.split()[1::2] for line in lines[1:]], float).T
    assert len(x) == 4
    np.testing.assert_allclose(density, stats.norm.pdf(x), rtol=1e-14)
    np.testing.assert_allclose(tail, stats.gamma.cdf(x, 2.5), rtol=1e-14)


@pytest.fixture(scope="module")
def regression(prefix, cmake_build):
    return cmake_build(next(prefix.glob("share/doc/*/examples/regression")))


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_an_outside_portable_kernel_gives_a_log_likelihood(installed, regression, tmp_path, device):
    if device == "opencl":
        need_opencl(installed)
    random = np.random.default_rng(0)
    design, coefficients = random.normal(size=(5000, 4)), np.array([0.5, -0.2, 0.1, 0.9])
    means = np.exp(design @ coefficients)
    counts = random.poisson(means).astype(float)
    for name, array in (("design", design), ("counts", counts), ("coefficients", coefficients)):
        np.save(tmp_path / f"{name}.npy", array)
    installed.env["OPREG_PLUGIN_PATH"] = str(regression)
    words = ("glm.poisson_loglik", "design.npy", "counts.npy", "coefficients.npy", "--device", device)
    assert float(installed("run", *words).stdout) == pytest.approx(
        stats.poisson.logpmf(counts, means).sum(), 1e-13
    )
    assert installed.json("check", "glm.*", "--device", device, "--quick")["ok"]
