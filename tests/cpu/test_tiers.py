"""Every tier of the cpu plugin passes `opreg check` on this processor."""

import re

import pytest

from support.tiers import FEATURES, assert_conforms, cpu_plugin, host_tiers


@pytest.fixture
def tiers(build):
    """Those that were built and that this processor runs."""
    built = re.search(r"^OPREG_BUILT_TIERS:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)[1]
    return [tier for tier in host_tiers() if tier in built.split(";")]


def test_the_reference_alone_serves_nothing(opreg):
    def keys(provider):
        return {
            (row["op"], row["dtype"], row["format"]) for row in opreg.json("list", "--provider", provider)
        }

    left = keys("reference") - keys("cpu") - keys("mpi")
    assert left <= keys("composite") | keys("portable")
    inquiries = {"r_check_stack", "r_check_user_interrupt"}
    assert {op for op, _, _ in left} == {
        "vecdot",
        "sgd",
        "cg",
        "logspace_sum",
    } | inquiries


@pytest.mark.parametrize("tier", [*FEATURES, "neon"])
def test_a_tier_of_this_processor_conforms_and_any_other_is_refused(opreg, reach, sanitizers, tiers, tier):
    if tier not in tiers:
        plugin = cpu_plugin(opreg, tier)
        why = "this build leaves out" if tier in host_tiers() else "this processor lacks"
        assert plugin["status"] == "failed"
        assert f"'{tier}', which {why}; choose from {', '.join(tiers)}" in plugin["reason"]
        return
    # All the cases take ten times as long as the quick ones.
    whole = tier == tiers[-1] and not sanitizers
    quick = ["--quick"] if whole else ["--quick", "--sample", 2]
    float32 = ["--dtype", "float32"] if whole else ["--dtype", "float32", "--sample", "1/4"]
    checked = set()
    for flags in [[]] if reach == "kernels" else [quick, float32]:
        checked |= assert_conforms(opreg, *flags, env={"OPREG_CPU_ISA": tier})
    assert checked == {kernel["op"] for kernel in opreg.json("list", "--provider", "cpu")}


def test_the_option_chooses_the_code_that_runs(opreg, tiers):
    if len(tiers) == 1:
        pytest.skip("this processor, or this build, has one tier")
    # Only a fused multiply-add keeps the last bit of this product: (1 + 2^-30)^2 - (1 + 2^-29) = 2^-60.
    left, right = f"[{1 + 2**-30!r}+1j]", f"[{1 + 2**-30!r}+{1 + 2**-29!r}j]"

    def real_part_is_zero(isa):
        opreg(
            "run", "multiply", left, right, "--dtype", "complex128", "-o", "z.npy", env={"OPREG_CPU_ISA": isa}
        )
        return (opreg.folder / "z.npy").read_bytes()[-16:-8] == bytes(8)

    assert [real_part_is_zero(isa) for isa in ("baseline", "AVX2", "")] == [True, False, False]


def test_an_unknown_tier_is_refused_and_reference_takes_over(opreg, tiers):
    plugin = cpu_plugin(opreg, "avx3")
    assert plugin["status"] == "failed"
    assert "OPREG_CPU_ISA" in plugin["reason"]
    assert f"'avx3', which is no instruction set; choose from {', '.join(tiers)}" in plugin["reason"]
    assert "3" in opreg("run", "add", "[1]", "[2]", env={"OPREG_CPU_ISA": "avx3"}).stdout
