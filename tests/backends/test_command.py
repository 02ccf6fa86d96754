"""What the command says of the built-in backends, when they work and when they cannot."""

import shutil

import pytest

GPUS = ["cuda", "hip"]
ADD = ("run", "add", "[1,2]", "[3,4]", "--dtype", "f32", "--device")


def state_of(opreg, device, **env):
    return [each for each in opreg.json("devices", env=env) if each["name"].split(":")[0] == device]


@pytest.mark.parametrize("device", GPUS)
def test_each_gpu_is_listed_and_runs_a_tuned_kernel(on, device):
    opreg = on(device)
    assert [each["name"] for each in state_of(opreg, device, STANDIN_DEVICES=3)] == [
        f"{device}:{n}" for n in range(3)
    ]
    assert opreg(*ADD, f"{device}:1").stdout == "[4.0, 6.0]\n"
    assert opreg.json(*ADD, device)["provider"] == device
    assert f"{device}:2" in opreg(*ADD, f"{device}:2", status=1).stderr


@pytest.mark.parametrize("device", GPUS)
def test_a_gpu_that_the_tuned_kernels_were_not_built_for_runs_portable_ones(on, device):
    assert on(device).json(*ADD, device, env={"STANDIN_NO_IMAGE": 1})["provider"] == "portable"


@pytest.mark.parametrize("device", GPUS)
def test_no_device(on, device):
    opreg = on(device)
    (found,) = state_of(opreg, device, STANDIN_DEVICES=0)
    assert (found["status"], found["reason"].split(":")[0]) == ("unavailable", "no device")
    assert "no device" in opreg(*ADD, device, env={"STANDIN_DEVICES": 0}, status=1).stderr
    opreg("doctor", env={"STANDIN_DEVICES": 0})


@pytest.mark.parametrize("device", ["opencl", *GPUS])
def test_no_driver(on, build, tmp_path, device):
    opreg = on(device)
    # The loader stops at the first file of the name, though it is no library.
    for name in ("libOpenCL.so.1", *(file.name for file in (build / "tests/standins/lib").glob("*"))):
        (tmp_path / name).write_text("")
    opreg.env["LD_LIBRARY_PATH"] = str(tmp_path)
    (found,) = state_of(opreg, device)
    assert (found["status"], found["reason"].split(":")[0]) == ("unavailable", "no driver")
    assert "no driver" in opreg(*ADD, device, status=1).stderr
    assert opreg(*ADD, "cpu").stdout == "[4.0, 6.0]\n"
    opreg("doctor")


def test_nvrtcs_builtins_are_loaded_from_its_own_folder(on, build):
    done = on("cuda")(*ADD, "cuda", env={"STANDIN_NO_IMAGE": 1, "LD_DEBUG": "files"})
    assert f"{build}/tests/standins/lib/libnvrtc-builtins.so.1.2" in done.stderr


def test_no_opencl_platform(on, tmp_path):
    (tmp_path / "none").mkdir()
    (found,) = state_of(on("opencl"), "opencl", OCL_ICD_VENDORS=tmp_path / "none")
    assert "no OpenCL platform is installed" in found["reason"]


def test_a_build_without_backends_says_how_to_add_each(build, program):
    path = build.parent / "aarch64" / "bin" / "opreg"
    if not (path.exists() and shutil.which("qemu-aarch64")):
        pytest.skip("the build without backends is the one for Arm, which needs qemu")
    opreg, options = program(path), {"before": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]}
    _, *backends = opreg.json("devices", **options)
    assert [each["name"] for each in backends] == ["cuda", "hip", "opencl", "sycl", "webgpu"]
    for each in backends:
        option = f"-DOPREG_{each['name'].upper()}=ON"
        assert each["status"] == "not compiled" and option in each["reason"]
        assert option in opreg(*ADD, each["name"], status=1, **options).stderr
    opreg("doctor", **options)


def test_a_call_on_the_cpu_opens_no_vendors_library(opreg):
    loaded = opreg(*ADD, "cpu", env={"LD_DEBUG": "files"}).stderr
    assert "portable.so" in loaded
    assert [
        name for name in ("libOpenCL", "libcuda", "libnvrtc", "libcublas", "libamdhip") if name in loaded
    ] == []


def test_a_dtype_that_the_device_lacks(on):
    done = on("plain")(
        "run", "exp", "1", "--dtype", "f64", "--device", "plain", env={"OPREG_PLAIN_FLOAT64": "no"}, status=1
    )
    assert "has no float64" in done.stderr


@pytest.mark.parametrize(
    ("device", "sizes", "words"),
    [
        ("cuda", {"block": 48}, "block 48, and it takes 32 to 1024 in steps of 32"),
        ("cuda", {"block": 2048}, "block 2048"),
        ("cuda", {"grid": 0}, "grid 0"),
        ("plain", {"block": 2}, "block 2, and it takes 1 to 1"),
    ],
)
def test_sizes_that_a_kernel_cannot_take_are_named(on, use_sizes, device, sizes, words):
    opreg = on(device)
    use_sizes(**sizes)
    assert words in opreg(*ADD, device, status=1).stderr
