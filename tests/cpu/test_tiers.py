"""Every tier of the cpu plugin passes `opreg check`: on this processor, and on others under qemu."""

import json
import platform
import shutil
from pathlib import Path

import pytest

AVX2 = {"avx2", "fma", "f16c", "bmi1", "bmi2", "popcnt"}
FEATURES = {"baseline": set(), "avx2": AVX2, "avx512": AVX2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}}
ARM_LIBRARIES = Path("/usr/aarch64-linux-gnu")
# qemu translates the code again in each child process, and is slow enough without workers that spin.
EMULATED = ["--quick", "--no-fork"]
NO_SPINNING = {"OMP_WAIT_POLICY": "passive"}


def host_tiers():
    if platform.machine() == "aarch64":
        return ["neon"]
    words = set(Path("/proc/cpuinfo").read_text().split())
    return [tier for tier, needed in FEATURES.items() if needed <= words]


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


def assert_conforms(opreg, *flags, **options):
    done = opreg("check", "--provider", "cpu", "--json", *flags, status=None, **options)
    assert done.stdout, f"exit status {done.returncode}\n{done.stderr}"
    report = json.loads(done.stdout)
    assert [kernel for kernel in report["kernels"] if kernel["result"] != "passed"] == []
    assert report["ok"]
    assert {"add", "astype", "softmax", "sum"} <= {kernel["op"] for kernel in report["kernels"]}


def cpu_plugin(opreg, isa, **options):
    plugins = opreg.json("plugins", env={"OPREG_CPU_ISA": isa}, status=None, **options)
    return next(plugin for plugin in plugins if plugin["name"] == "cpu")


def test_the_reference_alone_serves_nothing(opreg):
    def keys(provider):
        return {
            (row["op"], row["dtype"], row["format"]) for row in opreg.json("list", "--provider", provider)
        }

    left = keys("reference") - keys("cpu")
    assert left <= keys("composite")
    assert {op for op, _, _ in left} == {"vecdot"}


@pytest.mark.parametrize("tier", [*FEATURES, "neon"])
def test_a_tier_of_this_processor_conforms_and_any_other_is_refused(opreg, sanitizers, tier):
    if tier in host_tiers():
        # The tiers share their source, so sanitizers give all the cases to the best one alone.
        sample = ["--quick"] if sanitizers and tier != host_tiers()[-1] else []
        assert_conforms(opreg, *sample, env={"OPREG_CPU_ISA": tier})
    else:
        plugin = cpu_plugin(opreg, tier)
        assert plugin["status"] == "failed"
        assert (
            f"'{tier}', which this processor lacks; choose from {', '.join(host_tiers())}" in plugin["reason"]
        )


def test_the_option_chooses_the_code_that_runs(opreg):
    if "avx2" not in host_tiers():
        pytest.skip("this processor has one tier")
    # Only a fused multiply-add keeps the last bit of this product: (1 + 2^-30)^2 - (1 + 2^-29) = 2^-60.
    left, right = f"[{1 + 2**-30!r}+1j]", f"[{1 + 2**-30!r}+{1 + 2**-29!r}j]"

    def real_part_is_zero(isa):
        opreg(
            "run", "multiply", left, right, "--dtype", "complex128", "-o", "z.npy", env={"OPREG_CPU_ISA": isa}
        )
        return (opreg.folder / "z.npy").read_bytes()[-16:-8] == bytes(8)

    assert [real_part_is_zero(isa) for isa in ("baseline", "AVX2", "")] == [True, False, False]


def test_an_unknown_tier_is_refused_and_reference_takes_over(opreg):
    plugin = cpu_plugin(opreg, "avx3")
    assert plugin["status"] == "failed"
    assert "OPREG_CPU_ISA" in plugin["reason"]
    assert f"'avx3', which is no instruction set; choose from {', '.join(host_tiers())}" in plugin["reason"]
    assert "3" in opreg("run", "add", "[1]", "[2]", env={"OPREG_CPU_ISA": "avx3"}).stdout


@pytest.mark.parametrize("model", ["Nehalem", "Haswell"])
def test_an_older_processor_conforms(opreg, older, model):
    # The large cases take four fifths of the time, so only float32 gets them.
    all_but_large = "?[!a]*"
    assert_conforms(opreg, *EMULATED, "--case", all_but_large, before=older(model), env=NO_SPINNING)
    assert_conforms(
        opreg, *EMULATED, "--case", "large*", "--dtype", "float32", before=older(model), env=NO_SPINNING
    )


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


def test_neon_conforms(build, sanitizers, program):
    need_qemu("qemu-aarch64", sanitizers)
    path = build.parent / "aarch64" / "bin" / "opreg"
    if not path.exists():
        pytest.skip("there is no Arm build: cmake --preset aarch64 && cmake --build --preset aarch64")
    assert_conforms(program(path), *EMULATED, before=["qemu-aarch64", "-L", ARM_LIBRARIES], env=NO_SPINNING)
