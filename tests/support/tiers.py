"""The cpu plugin's tiers: which this processor runs, and whether one conforms."""

import json
import platform
from pathlib import Path

AVX2 = {"avx2", "fma", "f16c", "bmi1", "bmi2", "popcnt"}
FEATURES = {"baseline": set(), "avx2": AVX2, "avx512": AVX2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}}


def host_tiers():
    if platform.machine() == "aarch64":
        return ["neon"]
    words = set(Path("/proc/cpuinfo").read_text().split())
    return [tier for tier, needed in FEATURES.items() if needed <= words]


def assert_conforms(opreg, *flags, **options):
    done = opreg("check", "--provider", "cpu", "--json", *flags, status=None, **options)
    assert done.stdout, f"exit status {done.returncode}\n{done.stderr}"
    report = json.loads(done.stdout)
    assert [kernel for kernel in report["kernels"] if kernel["result"] != "passed"] == []
    assert report["ok"]
    return {kernel["op"] for kernel in report["kernels"]}


def cpu_plugin(opreg, isa, **options):
    plugins = opreg.json("plugins", env={"OPREG_CPU_ISA": isa}, status=None, **options)
    return next(plugin for plugin in plugins if plugin["name"] == "cpu")
