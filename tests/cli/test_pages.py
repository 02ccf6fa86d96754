"""The pages that opreg show and opreg list write in Markdown, and the manual's copies of them."""

import json
import platform
import re
import shutil

import pytest

PAGES = {"operations.md": ("show", "--markdown"), "support.md": ("list", "--matrix", "--markdown")}

DECLARATIONS = """
/// Gives <b>x</b> *twice*: a * b, as `2 * x_1` or my_name.
/// # Not a heading.
acme.Blur(a: coo|csr<T, I>, x: tensor<T>?; mode: string = "a|b)",
          flops: int32 = 2) -> (out: tensor<T>)
    T: float32 complex
    I: index
    case: a = [m, n],
        x = [n]
    shape: [dim(a, 0)]
    sample x: 1 .. 2
    flops: 2 * stored(a)
    flops complex: 8 * stored(a)
"""

PAGE = r"""# Operations

`opreg show --markdown` writes this page from the declarations.

| Family | Operations |
|---|---|
| FAMILY | [`acme.Blur`](#acmeblur) |

## `acme.Blur`

Gives \<b>x\</b> \*twice\*: a * b, as `2 * x_1` or my_name.
\# Not a heading.

```text
acme.Blur(a: coo|csr<T, I>, x: tensor<T>?; mode: string = "a|b)",
    flops: int32 = 2) -> (out: tensor<T>)
    T: float32 complex
    I: index
    shape: [dim(a, 0)]
```

| Argument | Role | Type | Default |
|---|---|---|---|
| `a` | input | `coo\|csr<T, I>` | required |
| `x` | input | `tensor<T>?` | optional |
| `mode` | attribute | `string` | `"a\|b)"` |
| `flops` | attribute | `int32` | `2` |
| `out` | output | `tensor<T>` |  |

- `T` is one of float32, complex64, complex128.
- `I` is one of int32, int64.

A kernel is chosen by the dtype of `a`, and has this form:

```c
opreg_status acme_Blur_kernel(opreg_context *ctx, const opreg_sparse *a, const opreg_tensor *x,
                              const char *mode, int32_t flops, opreg_tensor *out);
```
"""

# Its device has a driver that says when it is opened.
PLUGIN = """
#include <opreg/ops.h>

#include "acme.c"

static opreg_status enumerate(void *user, int32_t index, opreg_device_properties *about, opreg_reason *why) {
    fputs("driver opened", stderr);
    return OPREG_UNAVAILABLE;
}

static opreg_status open_npu(void *user, int32_t index, void **device, opreg_reason *why) {
    return OPREG_OK;
}

static opreg_status nothing(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_backend backend = {sizeof backend, 0, "NPU", NULL, enumerate, open_npu};
    static const opreg_kernel rows[] = {OPREG_KERNEL(copy, "npu", OPREG_FLOAT32, nothing),
                                        OPREG_KERNEL(copy, "npu", OPREG_INT8, nothing, .priority = 1)};
    OPREG_TRY(host->add_backend(plugin, &backend));
    OPREG_TRY(host->add_kernels(plugin, rows, 2));
    return opreg_declare_acme(host, plugin);
}

OPREG_PLUGIN(acme, load)
"""


@pytest.fixture
def cc(root, build, program):
    return lambda *words: program("cc")("-I", root / "include", "-I", build / "include", *words)


@pytest.fixture
def acme(build, program, cc, tmp_path):
    (tmp_path / "acme.op").write_text(DECLARATIONS)
    (tmp_path / "plugin.c").write_text(PLUGIN)
    program(build / "bin" / "opreg-declc")("--name", "acme", "acme.op")
    cc("-shared", "-fPIC", "plugin.c", "-o", "acme.so")
    return tmp_path / "acme.so"


@pytest.mark.parametrize("page", PAGES)
def test_the_manuals_page_is_not_stale(opreg, root, page):
    text = opreg(*PAGES[page]).stdout
    if absent := re.findall(r"`(\w+)` \(not compiled\)", text):
        pytest.skip(f"docs/{page} covers backends that this build lacks: {', '.join(absent)}")
    assert (root / "docs" / page).read_text() == text, "run ./dev docs"


@pytest.mark.parametrize("page", PAGES)
def test_a_page_depends_on_no_driver_setting_or_plugin_of_the_users(opreg, build, acme, tmp_path, page):
    expected = opreg(*PAGES[page], env={"OCL_ICD_VENDORS": tmp_path / "none"}).stdout
    (tmp_path / "data/opreg/plugins").mkdir(parents=True)
    shutil.copy(acme, tmp_path / "data/opreg/plugins")
    (tmp_path / "config/opreg").mkdir(parents=True)
    (tmp_path / "config/opreg/settings.json").write_text(json.dumps({"version": 1, "disable": ["reference"]}))
    env = {"OPREG_PLUGIN_PATH": acme, "OPREG_DISABLE": "composite", "OPREG_CPU_ISA": "baseline"}
    env["LD_LIBRARY_PATH"] = build / "tests/standins/lib"
    providers = {each["provider"] for each in opreg.json("list", env=env)}
    assert "acme" in providers and not providers & {"composite", "reference"}
    assert opreg(*PAGES[page], env=env).stdout == expected


def test_the_table_does_not_depend_on_the_processor(opreg, sanitizers):
    if sanitizers or platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("this needs qemu-x86_64, and a build without sanitizers")
    words = PAGES["support.md"]
    assert opreg(*words, before=["qemu-x86_64", "-cpu", "Nehalem"]).stdout == opreg(*words).stdout


def test_a_vendor_documents_its_own_operations(opreg, acme):
    family = opreg.json("show", "acme.Blur", env={"OPREG_PLUGIN_PATH": acme})["family"]
    assert opreg("show", "acme.*", "--markdown", "--plugin", acme).stdout == PAGE.replace("FAMILY", family)


def test_a_vendors_table_needs_no_driver(opreg, acme):
    done = opreg("list", "copy", "--matrix", "--markdown", "--device", "npu", "--plugin", acme)
    assert done.stdout.endswith(
        "| Operation | `npu` |\n|---|---|\n| `copy` | `acme`: int8 float32<br>`composite`: all |\n"
    )
    assert done.stderr == ""
    assert opreg("devices", env={"OPREG_PLUGIN_PATH": acme}).stderr == "driver opened"


def test_the_page_has_every_operation_with_a_prototype_that_fits_it(opreg, cc, tmp_path):
    page, ops = opreg("show", "--markdown").stdout, {each["op"] for each in opreg.json("list")}
    assert set(re.findall(r"^## `(.*)`$", page, re.M)) == ops
    prototypes = re.findall(r"```c\n(.*?)```", page, re.S)
    # ops.h has the built-in operations, whose names are bare.
    rows = [f'OPREG_KERNEL({op}, "cpu", OPREG_BOOL, {op}_kernel),' for op in ops if "." not in op]
    lines = ["#include <opreg/ops.h>", *prototypes, "opreg_kernel rows[] = {", *rows, "};"]
    (tmp_path / "all.c").write_text("\n".join(lines))
    cc("-fsyntax-only", "all.c")
    assert next(each for each in prototypes if " spmv_kernel" in each) in opreg("show", "spmv").stdout


@pytest.mark.parametrize("page", PAGES)
def test_a_page_is_whole_or_not_written(opreg, tmp_path, page):
    (tmp_path / "empty.so").write_bytes(b"")
    for words, message in ((("--plugin", "empty.so"), "it is empty"), (("acme.*",), "that --plugin names")):
        done = opreg(*PAGES[page], *words, status=1)
        assert message in done.stderr
        assert done.stdout == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["list", "--markdown"], "needs --matrix"),
        (["show", "--markdown", "--json"], "choose one"),
        (["show", "add", "--plugin", "a.so"], "OPREG_PLUGIN_PATH"),
    ],
)
def test_flags_that_do_not_go_together_are_wrong_usage(opreg, words, message):
    assert message in opreg(*words, status=2).stderr
