"""The cpu plugin passes `opreg check` on other processors, under qemu."""

import platform
import shutil
from pathlib import Path

import pytest

from support.tiers import assert_conforms, cpu_plugin, host_tiers

ARM_LIBRARIES = Path("/usr/aarch64-linux-gnu")
# qemu translates the code again in each child process, and is slow enough without workers that spin.
EMULATED = ["--quick", "--no-fork"]
NO_SPINNING = {"OMP_WAIT_POLICY": "passive"}
ALL_BUT_LARGE = "?[!a]*"


def need_qemu(name, sanitizers):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed (Debian's qemu-user)")
    if sanitizers:
        pytest.skip("qemu cannot hold a sanitizer's shadow memory")


@pytest.fixture
def older(sanitizers):
    """Gives the launcher that emulates an x86-64 processor of some model."""
    if platform.machine() != "x86_64":
        pytest.skip("the build is not for x86-64")
    need_qemu("qemu-x86_64", sanitizers)
    return lambda model: ["qemu-x86_64", "-cpu", model]


@pytest.fixture
def conforms(reach):
    """Checks every operation in one dtype, and in the `more` that are named.

    The large cases take four fifths of the time, so few kernels get them.
    """

    def check(opreg, launcher, *more):
        def checked(*flags):
            return assert_conforms(opreg, *EMULATED, *flags, before=launcher, env=NO_SPINNING)

        if reach == "kernels":
            checked()
            return
        operations = {kernel["op"] for kernel in opreg.json("list", "--provider", "cpu", before=launcher)}
        assert checked("--case", ALL_BUT_LARGE, "--sample", 1) == operations
        checked("--case", "large*", "--dtype", "float32", "--sample", "1/16")
        for dtype in more:
            checked("--case", ALL_BUT_LARGE, "--dtype", dtype)

    return check


@pytest.mark.parametrize(("model", "tier"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_an_older_processor_conforms(opreg, older, conforms, model, tier):
    if tier == host_tiers()[-1]:
        pytest.skip(f"this processor has no tier above {tier}, so test_tiers.py shows the same")
    conforms(opreg, older(model))


@pytest.mark.parametrize(
    ("model", "tier", "choices"),
    [
        ("Nehalem", "avx2", "baseline"),
        ("Haswell,-fma", "avx2", "baseline"),
        ("Haswell,-xsave", "avx2", "baseline"),
        ("Haswell", "avx512", "baseline, avx2"),
    ],
)
def test_an_older_processor_refuses_a_tier_that_it_lacks(opreg, older, model, tier, choices):
    reason = cpu_plugin(opreg, tier, before=older(model))["reason"]
    assert reason.endswith(f"this processor lacks; choose from {choices}")


def test_neon_conforms(build, sanitizers, program, conforms):
    need_qemu("qemu-aarch64", sanitizers)
    path = build.parent / "aarch64" / "bin" / "opreg"
    if not path.exists():
        pytest.skip("there is no Arm build: cmake --preset aarch64 && cmake --build --preset aarch64")
    # No other test runs this tier.
    conforms(program(path), ["qemu-aarch64", "-L", ARM_LIBRARIES], "float32", "float64")
