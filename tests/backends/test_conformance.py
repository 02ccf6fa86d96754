"""opreg check on each backend: on a sample of the kernels, which --reach widens."""

import ctypes as ct
import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

JOBS = len(os.sched_getaffinity(0))


@pytest.fixture
def conforms(reach, sample, opreg):
    """Checks a sample of the kernels that the arguments choose, or all where `stride` is None.

    `until_all` narrows the check further, unless --reach asks for every kernel.
    """

    def check(device, *arguments, stride=1, until_all=("--quick",), **env):
        narrowed = (*(sample(stride) if stride else ()), *(() if reach == "kernels" else until_all))
        # The time that one case may take includes compiling.
        words = ("check", "--device", device, "--jobs", JOBS, "--timeout", 120, *arguments, *narrowed)
        report = opreg.json(*words, env=env, status=None)
        assert [kernel for kernel in report["kernels"] if kernel["result"] != "passed"] == []
        assert report["ok"], report["error"] or report["devices"]
        return report["kernels"]

    return check


@pytest.fixture
def unsanitized(sanitizers):
    if sanitizers:
        pytest.skip("its time goes to a vendor's compiler, which the sanitizers do not see into")


slow_compiler = pytest.mark.usefixtures("unsanitized")


def real_compiler(device):
    """The vendor's own library, which the stand-in then asks to compile each program too."""
    if device == "cuda":
        nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
        found = sorted(nvcc.parent.parent.glob("lib64/libnvrtc.so.*"))
    else:
        lines = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=True).stdout
        found = [line.split()[-1] for line in lines.splitlines() if "libhiprtc.so." in line]
        found += [line.split()[-1] for line in lines.splitlines() if "libamdhip64.so." in line]
    if not found:
        pytest.skip(f"the run-time compiler of {device} is not installed")
    return found[0]


@pytest.mark.walks
def test_two_callbacks_give_a_device_every_operation(on, conforms):
    opreg = on("plain")

    def operations(*words):
        return {kernel["op"] for kernel in opreg.json("list", *words)}

    assert operations("--device", "plain") == operations("--provider", "reference") | {"mpi.partition_rows"}
    assert conforms("plain", "--quick", stride=8, until_all=())


def test_a_device_without_float64(on, conforms):
    on("plain")
    chosen = ("--quick", "--dtype", "complex64", "--provider", "portable")
    assert conforms("plain", *chosen, stride=6, until_all=(), OPREG_PLAIN_FLOAT64="no")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the plain device flushes on x86-64 only")
def test_subnormals_must_be_kept_unless_the_device_says_otherwise(on, conforms):
    opreg = on("plain")
    chosen = ("--dtype", "float32", "--provider", "portable")
    assert conforms("plain", *chosen, stride=16, OPREG_PLAIN_SUBNORMALS="flushed")
    for op in ("add", "matmul"):
        words = ("check", op, "--device", "plain", "--dtype", "float32", "--case", "subnormal-*")
        assert "subnormal-" in opreg(*words, env={"OPREG_PLAIN_SUBNORMALS": "lost"}, status=1).stdout


@slow_compiler
def test_opencl(on, conforms):
    on("opencl")
    kernels = conforms("opencl", stride=24)
    assert {kernel["provider"] for kernel in kernels} == {"opencl", "portable", "composite", "mpi"}


@pytest.mark.parametrize(("dtype", "sizes"), [("float32", {}), ("float64", {"block": 24, "grid": 5})])
def test_the_tuned_kernels_of_opencl_also_with_groups_as_on_a_gpu(on, conforms, use_sizes, dtype, sizes):
    on("opencl")
    if sizes:
        use_sizes(**sizes)
    assert conforms("opencl", "--dtype", dtype, until_all=("--provider", "opencl"))


@pytest.mark.walks
@slow_compiler
def test_webgpu(on, conforms):
    on("webgpu")
    kernels = conforms("webgpu", stride=12)
    assert {kernel["provider"] for kernel in kernels} >= {"webgpu", "composite"}


def oclgrind_reports(opreg, *arguments, cases="[!l]*", **options):
    """It writes them to stderr, beside counts of warnings, and leaves the exit status alone."""
    # The large cases would take it minutes each.
    sample = ("--device", "opencl", "--dtype", "f32", "--quick", "--case", cases, "--jobs", JOBS)
    lines = opreg("check", *arguments, *sample, "--timeout", 120, **options).stderr.splitlines()
    return [line for line in lines if not line.endswith(("generated.", "kernels checked on opencl"))]


@pytest.mark.walks
@slow_compiler
def test_oclgrind_finds_no_fault_in_portable_kernels(on_oclgrind, use_sizes, sample, reach):
    use_sizes(block=6, grid=3)
    cases = "[!l]*" if reach == "kernels" else "[mt]*"  # Misaligned, mixed and transposed.
    assert oclgrind_reports(on_oclgrind, "--provider", "portable", *sample(28), cases=cases) == []


@slow_compiler
def test_oclgrind_finds_no_fault_in_tuned_kernels(on_oclgrind, use_sizes):
    use_sizes(block=6, grid=3)
    assert oclgrind_reports(on_oclgrind, "--provider", "opencl") == []


@slow_compiler
def test_oclgrind_finds_no_fault_in_the_fused_norm(on_oclgrind, use_sizes):
    use_sizes(block=6, grid=3)
    assert oclgrind_reports(on_oclgrind, "scaled_product_sum_norm", "--provider", "portable") == []


@slow_compiler
def test_oclgrind_would_find_a_race(on_oclgrind, plugin_path):
    assert any(
        "data race" in line
        for line in oclgrind_reports(on_oclgrind, "--plugin", plugin_path("racy"), status=None)
    )


@pytest.mark.parametrize(("device", "warp"), [("cuda", 32), ("hip", 32), ("hip", 64)])
def test_the_tuned_kernels_of_gpus(on, conforms, device, warp):
    on(device)
    kernels = conforms(device, "--provider", device, stride=None, STANDIN_WARP=warp)
    assert {"add", "sum", "softmax", "layer_norm", "attention", "matmul", "spmv"} <= {
        kernel["op"] for kernel in kernels
    }


def test_the_tuned_kernels_with_other_sizes(on, conforms, use_sizes):
    on("cuda")
    use_sizes(block=96, grid=3)
    assert conforms("cuda:1", "--provider", "cuda", "--dtype", "float32")


def test_cublas(on, conforms):
    opreg = on("cuda")
    if "cublas" not in {plugin["name"] for plugin in opreg.json("plugins")}:
        pytest.skip("cuBLAS's headers were not found")
    assert conforms("cuda", "--provider", "cublas", stride=None)


@pytest.mark.walks
@pytest.mark.parametrize(("device", "seed"), [("cuda", 1), ("hip", 2)])
@slow_compiler
def test_the_portable_kernels_of_gpus_which_the_real_compilers_take_too(on, conforms, device, seed):
    on(device)
    env = {"STANDIN_REAL_COMPILER": real_compiler(device), "STANDIN_WARP": 64}
    assert conforms(
        device, "--provider", "portable", "--quick", "--seed", seed, stride=32, until_all=(), **env
    )


@pytest.mark.parametrize(
    ("device", "prefix", "option"),
    [("cuda", "nvrtc", b"--gpu-architecture=sm_80"), ("hip", "hiprtc", b"--offload-arch=gfx90a")],
)
@slow_compiler
def test_the_real_compilers_read_the_whole_statistical_library(on, root, device, prefix, option):
    files = sorted((root / "kernels" / "statistics").glob("*.h"))
    names = [name for file in files for name in re.findall(r"^// @provides (\w+)", file.read_text(), re.M)]
    text = on(device)("source", *names, "--device", device).stdout + "KERNEL nothing() {}"
    library, program, log = (
        ct.CDLL(str(real_compiler(device))),
        ct.c_void_p(),
        ct.create_string_buffer(1 << 20),
    )
    assert (
        getattr(library, prefix + "CreateProgram")(ct.byref(program), text.encode(), b"all", 0, None, None)
        == 0
    )
    status = getattr(library, prefix + "CompileProgram")(program, 1, (ct.c_char_p * 1)(option))
    getattr(library, prefix + "GetProgramLog")(program, log)
    assert status == 0, log.value.decode()


@pytest.mark.parametrize(
    ("device", "extensions"),
    [
        ("plain", {"launch", "binaries"}),
        ("opencl", {"launch", "binaries", "events", "pinning", "timing"}),
        ("webgpu", {"streams", "events"}),
        ("cuda", {"launch", "binaries", "events", "pinning", "timing", "peers", "too-large"}),
        ("hip", {"launch", "binaries", "events", "pinning", "timing", "peers", "too-large"}),
    ],
)
def test_the_callbacks_of_each_backend(on, device, extensions):
    env = {"OPREG_PLAIN_IDENTITY": "cc", "STANDIN_MEMORY": 64 << 20}
    (tested,) = on(device).json("check", "--device", device, "--test", "*", "--timeout", 120, env=env)[
        "devices"
    ]
    assert extensions <= {test["name"] for test in tested["tests"] if test["result"] == "passed"}
