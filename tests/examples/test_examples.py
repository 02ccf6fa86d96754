"""Each of examples/, copied out of an installed opreg and built against it."""

import functools
import math
import platform
import re
import shutil

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.special

PRIMITIVES = {"add", "subtract", "multiply", "divide", "exp", "astype", "sum", "max", "matmul"}


@pytest.fixture(scope="module")
def copy_of(prefix, tmp_path_factory):
    examples = next(prefix.glob("share/doc/*/examples"))
    return lambda name: shutil.copytree(examples / name, tmp_path_factory.mktemp("example") / name)


@pytest.fixture(scope="module")
def built(copy_of, cmake_build):
    """Gives an example's build folder."""
    return functools.cache(lambda name, *options: cmake_build(copy_of(name), *options))


@pytest.fixture
def using(installed):
    """Gives the installed command, with the plugins of a folder."""

    def add(folder):
        installed.env["OPREG_PLUGIN_PATH"] = str(folder)
        return installed

    return add


@pytest.fixture
def compute(installed, tmp_path):
    """Runs an operation on arrays, and gives its provider and its result."""

    def run(op, arrays, *words):
        for i, array in enumerate(arrays):
            np.save(tmp_path / f"{i}.npy", array)
        files = [f"{i}.npy" for i in range(len(arrays))]
        report = installed.json("run", op, *files, *words, "-o", "out.npy")
        return report["provider"], np.load(tmp_path / "out.npy")

    return run


def passing(opreg, *words):
    """Checks kernels, all of which must pass, and gives the operations of each provider."""
    found = {}
    for kernel in opreg.json("check", *words)["kernels"]:
        assert kernel["result"] == "passed", kernel
        found.setdefault(kernel["provider"], set()).add(kernel["op"])
    return found


def whole_numbers(*shape):
    """Their sums and products are exact in float32, in any order."""
    return np.random.default_rng(shape).integers(-8, 9, shape).astype(np.float32)


def test_the_table_has_every_example(root):
    rows = re.findall(r"^\| \[(\w+)\]\(\1\)", (root / "examples" / "README.md").read_text(), re.M)
    assert sorted(rows) == sorted(path.name for path in (root / "examples").iterdir() if path.is_dir())


def test_the_interpreter_runs_its_program(built, program):
    # The scores are (2, 0) and (0.5, 3.5), and the larger of two softmax values is the logistic of their gap.
    expected = "".join(f"row {row}: {1 / (1 + math.exp(-gap)):.4f}\n" for row, gap in enumerate((2, 3)))
    assert program(built("interpreter") / "interpreter")().stdout == expected


def test_the_interpreter_is_under_60_lines(root):
    assert len((root / "examples" / "interpreter" / "interpreter.c").read_text().splitlines()) < 60


def test_the_override_replaces_a_kernel_and_puts_it_back(built, program):
    lines = program(built("override") / "override")().stdout.splitlines()
    assert lines[0] == lines[-1] == "cpu: 3 and NaN"
    assert lines[1].startswith("guard: ")
    assert "element 1 of the sum is NaN" in lines[1]


def test_the_plugin_adds_an_operation_and_replaces_a_kernel(built, using):
    opreg = using(built("plugin"))
    assert opreg("run", "acme.leaky_relu", "[-4,2]", "slope=0.25").stdout == "[-1.0, 2.0]\n"
    assert passing(opreg, "--provider", "acme") == {"acme": {"exp"}}


def test_the_static_program_loads_nothing_of_opreg(built, program):
    done = program(built("static") / "standalone")(env={"LD_DEBUG": "files"})
    assert done.stdout == "2 4 5\n"
    libraries = set(re.findall(r"file=(\S+)", done.stderr))
    assert "libc.so.6" in libraries
    assert [name for name in libraries if "opreg" in name or name.endswith(".so")] == []


def test_one_file_builds_with_the_command_in_its_comment(copy_of, prefix, program, using, compute, tmp_path):
    source = shutil.copy(copy_of("one_file") / "compensated.c", tmp_path)
    (tmp_path / "prefix").symlink_to(prefix)  # A path without a space, which the shell would split at.
    packages = tmp_path / "prefix" / next(prefix.rglob("opreg.pc")).parent.relative_to(prefix)
    with open(source) as file:
        command = re.search(r"^// +(cc .*)$", file.read(), re.M)[1]
    program("sh")("-c", command, env={"PKG_CONFIG_PATH": packages})
    opreg = using(tmp_path / "compensated.so")
    assert compute("sum", [np.array([1, 1e100, 1, -1e100])]) == ("compensated", 2)
    provider, sums = compute("sum", [np.array([[1.0, 2], [3, 4]])], "axis=1")
    assert (provider, list(sums)) == ("cpu", [3, 7])
    assert passing(opreg, "--provider", "compensated") == {"compensated": {"sum"}}


@pytest.fixture
def cxx(built, using, sanitizers, program):
    opreg = using(built("cxx"))
    if any(
        "address" in flag for flag in sanitizers
    ):  # It stops at a throw, unless it starts with C++'s library.
        runtime = program("cc")("-print-file-name=libasan.so").stdout.strip()
        opreg.env["LD_PRELOAD"] = f"{runtime} libstdc++.so.6"
    return opreg


def test_the_cxx_plugin_passes_the_check(cxx, compute):
    x = np.random.default_rng(0).standard_normal((25, 41))
    assert compute("stats.median", [x]) == ("stats", np.median(x))
    assert compute("stats.median", [np.array([4, 1, 3, 2], np.int32)]) == ("stats", 2)
    assert passing(cxx, "--provider", "stats") == {"stats": {"stats.median"}}


def test_an_exception_becomes_the_error_of_the_call(cxx):
    assert "x holds a NaN" in cxx("run", "stats.median", "[1,nan]", status=1).stderr


def test_a_compiler_gives_a_device_every_operation(built, using):
    opreg = using(built("compiler"))

    def keys(*words):
        return {(kernel["op"], kernel["dtype"]) for kernel in opreg.json("list", *words)}

    assert keys("--device", "hostcc") == keys("--device", "cpu", "--provider", "reference") | keys("mpi.*")
    # tests/backends checks the rest, on the device that is made of this one.
    found = passing(opreg, "s[op]*", "--device", "hostcc", "--dtype", "f32", "--quick", "--jobs", 2)
    assert found["portable"] >= {"softmax", "spmv"}


def test_a_missing_compiler_is_named(built, using):
    done = using(built("compiler"))("run", "exp", 0, "--device", "hostcc", env={"PATH": "/absent"}, status=1)
    assert "cannot start cc" in done.stderr


def test_the_scratchpad_supplies_primitives_and_gets_the_composites(built, using):
    found = passing(using(built("scratchpad")), "--device", "scratchpad", "--jobs", 2, "--sample", 3)
    assert found.keys() == {"scratchpad", "composite", "mpi"}
    assert found["scratchpad"] == PRIMITIVES | {"scaled_product_sum_norm"}
    assert found["composite"] >= {"softmax", "scaled_sum", "vecdot", "copy", "concat", "split"}


# The first operand of each is over 2 MiB, eight times a local store, and no row is whole quadwords.
@pytest.mark.parametrize(
    ("op", "shapes", "words", "expected"),
    [
        ("multiply", [(3, 200_001), (3, 1)], [], np.multiply),
        ("astype", [(600_001,)], ["dtype=float16"], lambda x: x.astype(np.float16)),
        ("sum", [(600_001,)], [], np.sum),
        ("sum", [(7, 131, 5, 133)], ["axis=[0,2]"], lambda x: x.sum((0, 2))),
        ("sum", [(7, 90_001)], ["axis=1"], lambda x: x.sum(1)),
        ("matmul", [(2, 301, 1003), (1003, 67)], [], np.matmul),
    ],
)
def test_the_scratchpad_streams_what_its_store_cannot_hold(
    built, using, compute, op, shapes, words, expected
):
    using(built("scratchpad"))
    arrays = [whole_numbers(*shape) for shape in shapes]
    provider, result = compute(op, arrays, *words, "--device", "scratchpad")
    assert provider == "scratchpad"
    np.testing.assert_array_equal(result, expected(*arrays), strict=True)


@pytest.mark.parametrize("form", ["banded", "csr"])
def test_the_scratchpad_fuses_a_norm_that_its_store_cannot_hold(built, using, compute, tmp_path, form):
    using(built("scratchpad"))
    rows, columns = 35_003, 33_001
    offsets = [-20_001, -183, -182, -181, -1, 0, 1, 181, 32_990]
    a = scipy.sparse.dia_array((whole_numbers(len(offsets), columns), offsets), (rows, columns)).tolil()
    if form == "csr":
        a[9000] = whole_numbers(1, columns)
    scipy.io.mmwrite(tmp_path / "a.mtx", a.astype(float))
    x, y = whole_numbers(columns), whole_numbers(rows)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    words = ("alpha=3", "beta=-2", "root=false", "--format", form, "--dtype", "f32", "--device", "scratchpad")
    provider, result = compute("scaled_product_sum_norm", [], "a.mtx", "x.npy", "y.npy", *words)
    assert provider == "scratchpad"
    assert result == np.float32(np.sum((3 * y - 2 * (a @ x.astype(float))) ** 2))


def test_a_composite_runs_on_the_scratchpad(built, using, compute):
    using(built("scratchpad"))
    x = whole_numbers(7, 90_001)
    provider, result = compute("softmax", [x], "--device", "scratchpad")
    assert provider == "composite"
    np.testing.assert_allclose(result, scipy.special.softmax(x.astype(float), -1), rtol=16 * 2**-23)


def test_the_check_finds_a_missing_wait_on_the_scratchpad(copy_of, cmake_build, using):
    stream = copy_of("scratchpad") / "stream.c"
    text = stream.read_text().replace("dma_wait(it->self, side);", "")
    last = "dma_wait(it->self, other);"
    stream.write_text(text.replace(last, f"{last} dma_wait(it->self, side);"))
    opreg = using(cmake_build(stream.parent))
    (kernel,) = opreg.json("check", "add", "--device", "scratchpad", status=1)["kernels"]
    assert {failure["fault"] for failure in kernel["failures"]} <= {"value", "unwritten"}
    assert kernel["result"] == "failed"


def assert_rms_is_right(compute, provider, *words):
    # More rows than groups; and a long one of equal terms, whose errors of rounding do not cancel.
    for values in (np.random.default_rng(0).standard_normal((300, 1001)), np.full(1_000_000, 1.1613653)):
        x = values.astype(np.float32)
        expected = x / np.sqrt(np.mean(x.astype(float) ** 2, -1, keepdims=True) + 0.25)
        ran, result = compute("norm.rms", [x], "epsilon=0.25", *words)
        assert ran == provider
        np.testing.assert_allclose(result, expected, rtol=16 * 2**-23)


def need(opreg, device):
    """Skips the test unless the device and the example's kernel for it are both there."""
    if not any(
        kernel["available"] for kernel in opreg.json("list", "norm.rms", "--device", device, status=None)
    ):
        pytest.skip(f"{device} or its toolchain is absent")


@pytest.fixture
def gpu_kernels(built, using):
    """Built with the real nvcc, where there is one."""
    return using(built("gpu_kernels", "-DARCHITECTURE=sm_90"))


def test_the_gpu_kernels_load_with_neither_driver(gpu_kernels, compute):
    loaded = gpu_kernels("run", "norm.rms", "[1]", env={"LD_DEBUG": "files"}).stderr
    assert "norm.so" in loaded
    assert "libcuda" not in loaded and "libOpenCL" not in loaded
    assert_rms_is_right(compute, "reference")


def test_the_opencl_kernel(gpu_kernels, compute):
    need(gpu_kernels, "opencl")
    assert_rms_is_right(compute, "norm", "--device", "opencl")
    assert passing(gpu_kernels, "norm.*", "--device", "opencl") == {"norm": {"norm.rms"}}


@pytest.fixture
def standin(installed, build):
    """Puts the command on the stand-in for CUDA's driver."""
    if platform.machine() != "x86_64" or not (build / "tests" / "standins" / "lib" / "libcuda.so.1").exists():
        pytest.skip("there is no stand-in for CUDA's driver in this build")
    installed.env["LD_LIBRARY_PATH"] = str(build / "tests" / "standins" / "lib")


@pytest.mark.usefixtures("standin")
def test_the_cuda_kernel_on_the_stand_in(built, using, compute, root):
    opreg = using(built("gpu_kernels", f"-DNVCC={root}/tests/examples/standin_nvcc.sh"))
    need(opreg, "cuda")
    assert_rms_is_right(compute, "norm", "--device", "cuda:1")
    assert passing(opreg, "norm.*", "--device", "cuda", "--quick") == {"norm": {"norm.rms"}}


@pytest.mark.usefixtures("standin")
def test_an_image_that_the_driver_refuses_is_an_error(gpu_kernels):
    need(gpu_kernels, "cuda")
    done = gpu_kernels("run", "norm.rms", "[1]", "--device", "cuda", env={"STANDIN_NO_IMAGE": 1}, status=1)
    assert "norm.rms: CUDA gave" in done.stderr


def test_wgsl(built, using):
    opreg = using(built("wgsl"))
    found = next(each for each in opreg.json("devices") if each["name"].startswith("webgpu"))
    if found["status"] != "available":
        pytest.skip(f"webgpu is {found['status']}: {found['reason']}")
    assert (
        opreg("run", "shade.leaky_relu", "[-4,2]", "slope=0.5", "--device", "webgpu").stdout
        == "[-2.0, 2.0]\n"
    )
    assert passing(opreg, "shade.*", "--device", "webgpu", "--quick") == {"shade": {"shade.leaky_relu"}}
