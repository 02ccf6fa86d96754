"""The GPU bundle's script, on the stand-in driver. `./dev check-devices` tests the real bundle's needs."""

import json
import re
import subprocess

import pytest


@pytest.fixture
def run(on, build, program, tmp_path):
    env = on("cuda").env
    folder = tmp_path / "a bundle"
    subprocess.run(
        ["cmake", "--install", build, "--component", "bundle", "--prefix", folder],
        check=True,
        capture_output=True,
    )
    if not list(folder.rglob("cublas.so")):
        pytest.skip("cuBLAS's headers were not found")
    script = program(folder / "run.sh")
    script.env = env
    return script


def test_it_times_and_checks_and_writes_json(run, tmp_path):
    run("--quick", "exp")
    results = json.loads((tmp_path / "results.json").read_text())
    assert "cuda:0" in [device["name"] for device in results["devices"]]
    assert {kernel["provider"] for kernel in results["check"]["kernels"]} == {"cuda", "portable"}
    assert results["check"]["ok"]
    assert {case["peer"] for case in results["bench"]} == {"device-to-device copy", "cuBLAS"}
    assert {"spmv/csr-power-law", "scaled_product_sum_norm/banded-stencil"} <= {
        case["case"].rsplit("/", 2)[0] for case in results["bench"]
    }
    for case in results["bench"]:
        assert list(case) == ["suite", "case", "threads", "peer", "ours_ns", "peer_ns"]
        assert case["ours_ns"] > 0 and case["peer_ns"] > 0


def test_without_a_gpu_it_fails_and_still_writes_json(run, tmp_path):
    assert "no device" in run(env={"STANDIN_DEVICES": 0}, status=1).stderr
    results = json.loads((tmp_path / "results.json").read_text())
    assert (results["bench"], results["check"]["ok"]) == ([], False)
    assert "no device" in results["check"]["error"]
    assert "usage" in run("--help", status=2).stderr


@pytest.mark.walks
def test_the_real_bundle_is_small_and_needs_only_the_c_library(reach, root):
    if reach == "sample":
        pytest.skip("the real bundle is built by ./dev check-devices")
    folder = root / "build" / "gpu-bundle"
    if not folder.exists():
        pytest.skip("the bundle needs nvcc")
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) < 50 << 20
    headers = subprocess.run(["readelf", "-d", *files], capture_output=True, text=True, check=False).stdout
    needed = set(re.findall(r"NEEDED.*\[([a-z]+)", headers))
    assert {"libc", "libopreg"} <= needed <= {"libc", "libm", "libdl", "libpthread", "ld", "libopreg"}
