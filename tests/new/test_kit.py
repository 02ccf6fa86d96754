"""What the installed kit does for an outside operation: tags, reference kernels and borrowed shape rules."""

import json
import shlex

import pytest

DEPENDS = "// @depends map scalar_at"


@pytest.fixture
def square(started):
    return started("op", "acme.square")


@pytest.fixture
def configuring(prefix, program):
    """Gives CMake's complaint about a project, on one line."""

    def run(project):
        done = program("cmake")("-S", project, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", status=1)
        return " ".join(done.stderr.split())

    return run


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (DEPENDS, f"{DEPENDS} nothing", "no file provides 'nothing': acme_square -> nothing"),
        (DEPENDS, f"{DEPENDS} helper", "'acme_square': acme_square -> helper -> acme_square"),
        ("_launch floating", "_launch flaoting", "'flaoting' is not a dtype"),
        ("_launch floating", "_launch", "write '@kernel OP LAUNCHER DTYPE...'"),
        ("// @provides", "// provides", "portable.h has no @provides tag"),
        ("@provides acme_square", "@provides acme_square helper", "helper.h provide 'helper'"),
        ("// @kernel", "// kernel", "has a @kernel tag"),
        (DEPENDS, f"{DEPENDS}\n// @variants some", "@variants must list the numbers"),
    ],
)
def test_a_bad_tag_stops_cmake(old, new, message, square, edit, configuring):
    (square / "helper.h").write_text("// @provides helper\n// @depends acme_square\n")
    edit(square / "CMakeLists.txt", "portable.h", "portable.h helper.h")
    edit(square / "portable.h", old, new)
    assert message in configuring(square)


def test_a_misspelt_argument_stops_cmake(square, edit, configuring):
    edit(square / "CMakeLists.txt", "INSTALL", "INSTAL")
    assert "write opreg_add_plugin(plugin SOURCES file...)" in configuring(square)


def test_files_as_windows_saves_them_serve_the_cpu_and_a_device(square, edit, loaded, installed, plugin_path):
    edit(square / "CMakeLists.txt", "portable.h", "portable.h helper.h")
    edit(square / "portable.h", DEPENDS, "//\t@depends map, scalar_at,\ttwice ")
    edit(square / "portable.h", "alpha * x * x", "twice(alpha * x * x)")
    helper = "// @provides twice\n// @depends element\nFUNCTION number twice(number x) { return 2 * x; }"
    (square / "helper.h").write_text(helper)
    for file in (square / "helper.h", square / "portable.h"):
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    installed.env["OPREG_PLUGIN_PATH"] = str(plugin_path("plain"))
    opreg = loaded(square)
    for device in ("cpu", "plain"):
        assert opreg("run", "acme.square", "[3]", "--device", device).stdout == "[18.0]\n"
    assert "portable.h:1" in opreg("explain", "acme.square", "--dtype", "f32").stdout


def test_a_written_kernel_replaces_the_portable_one_for_its_dtype(square, edit, loaded):
    row = 'OPREG_KERNEL(acme_square, "cpu", OPREG_FLOAT32, acme_square_reference),'
    edit(square / "plugin.c", "kernels[] = {", f"kernels[] = {{\n// @replaces acme.square: float32\n{row}")
    rows = loaded(square).json("list", "acme.square", "--device", "cpu")
    found = {
        (row["dtype"], row["provider"], row["priority"])
        for row in rows
        if row["dtype"] in ("float32", "float64")
    }
    assert found == {
        ("float32", "acme_square", 500),
        ("float64", "acme_square", 300),
        ("float32", "reference", 100),
        ("float64", "reference", 100),
    }


def test_a_reference_kernel_calls_reference_kernels(started, loaded, tmp_path):
    opreg = loaded(started("op", "acme.mine", "--like", "copy"))
    for provider, inner in (("reference", "reference"), ("acme_mine", "cpu")):
        opreg("run", "acme.mine", "[1]", "--provider", provider, env={"OPREG_TRACE": "trace.json"})
        events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
        assert [event["args"]["provider"] for event in events if event["name"] == "copy"] == [inner]


def test_no_plugin_gives_the_reference_of_another_s_operation(started, edit, loaded):
    project = started("kernel", "exp")
    edit(project / "kernel.c", ".priority = 500", ".flags = OPREG_REFERENCE")
    plugin = next(each for each in loaded(project).json("plugins") if each["name"] == "my_exp")
    assert plugin["status"] == "failed"
    assert "is for the plugin's own operations" in plugin["reason"]


BORROWERS = """
a.fits(y: tensor<T>, bias: tensor<T>, x: tensor<T>) -> (out: tensor<T>)
    T: float64
    shape: as matmul(x, y)
a.few(x: tensor<float64>) -> (out: tensor<float64>)
    shape: as matmul(x)
a.optional(x: tensor<float64>, y: tensor<float64>?) -> (out: tensor<float64>)
    shape: as matmul(x, y)
a.any_axis(xs: tensor<float64>[]; axis: int32 = 9) -> (out: tensor<float64>)
    shape: as concat(xs, axis)
a.any_size(x: tensor<float64>; sizes: intarray = [-1, 2], axis: int32 = 0) -> (out: tensor<float64>[])
    valid axis: axis(x)
    shape: as split(x, sizes, axis)
a.unknown(x: tensor<float64>) -> (out: tensor<float64>)
    shape: as expp(x)
a.ping(x: tensor<float64>) -> (out: tensor<float64>)
    shape: as a.pong(x)
a.pong(x: tensor<float64>) -> (out: tensor<float64>)
    shape: as a.ping(x)
"""

PLUGIN = """
#include "a.h"
#include "a_rules.h"
#include <opreg/ops.h>

static opreg_status fits(opreg_context *ctx, const opreg_tensor *y, const opreg_tensor *bias,
                         const opreg_tensor *x, opreg_tensor *out) {
    OPREG_TRY(opreg_ops_matmul(ctx, x, y, out));
    return opreg_ops_add(ctx, out, bias, out);
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernel = OPREG_KERNEL(a_fits, "cpu", OPREG_FLOAT64, fits);
    OPREG_TRY(opreg_declare_a(host, plugin));
    return host->add_kernels(plugin, &kernel, 1);
}

OPREG_PLUGIN(a, load)
"""


def test_borrowed_shape_rules_in_a_plugin_built_with_pkg_config(
    prefix, sanitizers, program, installed, tmp_path
):
    def pkg_config(option):
        folder = next(prefix.rglob("opreg.pc")).parent
        return shlex.split(program("pkg-config")(option, "opreg", env={"PKG_CONFIG_PATH": folder}).stdout)

    (tmp_path / "a.op").write_text(BORROWERS)
    (tmp_path / "plugin.c").write_text(PLUGIN)
    assert (tmp_path / " ".join(pkg_config("--variable=kerneldir")) / "forms" / "map.h").is_file()
    program(" ".join(pkg_config("--variable=declc")))("--name", "a", "a.op")
    program("cc")("-shared", "-fPIC", *sanitizers, *pkg_config("--cflags"), "a.c", "plugin.c", "-o", "a.so")
    installed.env["OPREG_PLUGIN_PATH"] = "a.so"
    assert installed("run", "a.fits", "[[1],[2]]", "10", "[[3,4]]").stdout == "[[21.0]]\n"
    assert "the inner sizes differ" in installed("run", "a.fits", "[[1],[2]]", "10", "[[3]]", status=1).stderr
    for op, message in {
        "a.few": "matmul, which needs 2 arguments and 1 output",
        "a.optional": "y needs the type that x2 has there",
        "a.any_axis": "axis needs the 'valid' clause that axis has there",
        "a.any_size": "sizes needs the 'valid' clause that sizes has there",
        "a.unknown": "did you mean 'exp'",
        "a.ping": "again and again",
    }.items():
        assert message in installed("run", op, "[1]", status=1).stderr
