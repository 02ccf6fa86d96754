"""What `opreg new` writes builds, passes its tests, runs and packs, unedited."""

import os
import shutil

import numpy as np
import pytest

KINDS = {"device": ("device", "My_Chip"), "kernel": ("kernel", "exp"), "op": ("op", "acme.square")}


def providers_that_pass(opreg, *words):
    kernels = opreg.json("check", "--quick", *words)["kernels"]
    assert {kernel["result"] for kernel in kernels} == {"passed"}
    return {kernel["provider"] for kernel in kernels}


@pytest.mark.parametrize("kind", KINDS)
def test_a_project_passes_its_tests_and_lints_and_packs(
    kind, started, cmake_build, program, installed, root, tmp_path
):
    project = started(*KINDS[kind])
    assert not any("NEW_" in file.read_text() for file in project.iterdir())
    assert "ctest" in (project / "README.md").read_text()
    build = cmake_build(project, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    program("ctest")("--test-dir", build, "--output-on-failure", "--no-tests=error")

    tidy = shutil.which("clang-tidy-14")
    if not (tidy and shutil.which("dpkg-deb")):
        pytest.skip("the rest needs clang-tidy-14, which ./dev lint installs, and dpkg-deb")
    program(tidy)("-p", build, f"--config-file={root / '.clang-tidy'}", *project.glob("*.c"))

    # Whoever packs it may have any umask, and opreg refuses what any user may write to.
    program("cmake")("--build", build, "--target", "package", preexec_fn=lambda: os.umask(0))
    (package,) = build.glob("*.deb")
    (plugin,) = build.glob("*.so")
    name = program("dpkg-deb")("--field", package, "Package").stdout
    assert name == f"opreg-{plugin.stem.lower().replace('_', '-')}\n"
    program("dpkg-deb")("--extract", package, "root")
    folder = tmp_path / "root" / "usr" / "lib" / "opreg" / "plugins"
    assert sorted(file.name for file in folder.iterdir()) == [f"{plugin.stem}.json", plugin.name]
    statuses = {
        each["name"]: each["status"] for each in installed.json("plugins", env={"OPREG_PLUGIN_PATH": folder})
    }
    assert statuses[plugin.stem] == "loaded"
    assert "/usr/lib/opreg/plugins" in installed("doctor").stdout


def test_a_device_is_under_150_lines_and_computes(started, loaded):
    project = started("device", "test")
    assert sum(len(file.read_text().splitlines()) for file in project.glob("*.[ch]")) < 150
    opreg = loaded(project)
    assert (
        opreg("run", "add", "[[1],[2]]", "[3,4]", "--device", "test").stdout == "[[4.0, 5.0],\n [5.0, 6.0]]\n"
    )
    assert opreg("run", "concat", "[1]", "[2]", "--device", "test").stdout == "[1.0, 2.0]\n"


def test_a_kernel_outranks_that_of_another_outside_plugin(started, loaded):
    loaded(started("device", "acme", folder="device"))
    opreg = loaded(started("kernel", "add", "--device", "ACME:0", "--dtype", "f64"))
    report = opreg.json("run", "add", "[1]", "[2]", "--device", "acme")
    assert report["provider"] == "my_add_acme"
    assert opreg.json("run", "add", "[1]", "[2]", "--device", "acme", "--dtype", "f32")["provider"] == "acme"
    assert "to pass calls to" in opreg("new", "kernel", "nonzero", "--device", "acme").stderr


@pytest.mark.parametrize("op", ["split", "nonzero", "spmv", "sum"])
def test_a_kernel_passes_on_every_kind_of_output(op, started, loaded):
    opreg = loaded(started("kernel", op, "--name", "mine"))
    assert providers_that_pass(opreg, op, "--provider", "mine") == {"mine"}


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("kinds.optional", ["sizes=[1,2]", "log=true", "kernel=x"]),
        ("kinds.defaults", ["sizes=[3]", "t=float32"]),
        ("kinds.computed", ["[1,2,3,4]", "--dtype", "f32"]),
    ],
)
def test_a_kernel_of_an_outside_operation_passes_on_every_kind_of_attribute(
    op, words, started, loaded, installed, plugin_path
):
    installed.env["OPREG_PLUGIN_PATH"] = str(plugin_path("kinds"))
    before = installed.json("run", op, *words)
    after = loaded(started("kernel", op, "--name", "mine")).json("run", op, *words)
    assert (before["provider"], after["provider"]) == ("kinds", "mine")
    texts = [bytes(report["outputs"][0]["data"]).partition(b"\0")[0] for report in (before, after)]
    assert texts[0] == texts[1] != b""


def test_an_operation_runs_in_parts_on_several_threads(started, loaded, tmp_path):
    opreg = loaded(started("op", "acme.square"))
    x = np.arange(100_001, dtype=np.float64)
    np.save(tmp_path / "x.npy", x)
    for disabled in ("[]", '["cpu"]'):  # The cpu plugin has the threads.
        (tmp_path / "settings.json").write_text(f'{{"version": 1, "threads": 3, "disable": {disabled}}}')
        report = opreg.json(
            "run", "acme.square", "x.npy", "alpha=3", "-o", "y.npy", env={"OPREG_CONFIG": "settings.json"}
        )
        assert report["provider"] == "acme_square"
        assert np.array_equal(np.load(tmp_path / "y.npy"), 3 * x * x)


def test_the_test_of_an_operation_fails_when_its_portable_kernel_is_wrong(started, loaded, edit):
    project = started("op", "acme.square")
    edit(project / "portable.h", "alpha * x * x", "alpha * x")
    opreg = loaded(project)
    assert "acme.square" in opreg("check", "acme.square", "--quick", status=1).stdout


@pytest.mark.parametrize("like", ["matmul", "softmax", "spmv", "nonzero", "split"])
def test_an_operation_like_another_passes_on_the_cpu_and_on_a_device(
    like, started, loaded, installed, plugin_path
):
    installed.env["OPREG_PLUGIN_PATH"] = str(plugin_path("plain"))
    opreg = loaded(started("op", "acme.mine", "--like", like))
    assert "acme_mine" in providers_that_pass(opreg, "acme.mine")
    assert providers_that_pass(opreg, "acme.mine", "--device", "plain", "--dtype", "float32") == {"acme_mine"}
    kernels = opreg.json("list", "--provider", "reference")
    ours, theirs = ({k["format"] for k in kernels if k["op"] == op} for op in ("acme.mine", like))
    assert ours == theirs
    ours, theirs = (opreg.json("show", op) for op in ("acme.mine", like))
    assert all(ours[key] == theirs[key] for key in ("doc", "signature", "inputs", "attributes", "variables"))


def test_an_operation_like_an_outside_one_borrows_its_rules(started, loaded, installed, plugin_path):
    installed.env["OPREG_PLUGIN_PATH"] = str(plugin_path("kinds"))
    project = started("op", "acme.mine", "--like", "kinds.outputs")
    assert (project / "operation.op").read_text().count("shape") == 1
    opreg = loaded(project)
    ours, theirs = (
        opreg("run", op, "[1,-2]", "--dtype", "f32").stdout for op in ("acme.mine", "kinds.outputs")
    )
    assert ours == theirs
