"""Every installed header compiles alone, and twice over, as strict C11 and C++17, with GCC and Clang."""

import platform
import shutil

import pytest

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
COMPILERS = {"gcc": "c11", "g++": "c++17", "clang": "c11", "clang++": "c++17"}
# The headers of one instruction set: the machine that they are for, and the flags that they need.
SPECIFIC = {
    "sse2.h": ("x86_64", []),
    "avx2.h": ("x86_64", ["-march=haswell"]),
    "avx512.h": ("x86_64", ["-march=skylake-avx512"]),
    "neon.h": ("aarch64", []),
}

# Uses each macro that a plugin registers with, in the way that both languages allow.
PLUGIN = """
#include <opreg/ops.h>

static opreg_status mark(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)x;
    *(double *)opreg_tensor_data(out) = OPREG_HAS(opreg_host, ctx->host, trace) ? 7 : 0;
    return OPREG_OK;
}

static opreg_status accept_scalars(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    (void)ctx, (void)out;
    return x->rank == 0 ? OPREG_OK : OPREG_DECLINED;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    opreg_kernel rows[] = {OPREG_KERNEL(exp, "cpu", OPREG_FLOAT64, mark),
                           OPREG_KERNELS(exp, "npu", OPREG_DECLARED(exp), mark)};
    rows[0].accepts = OPREG_HOOK(exp, accept_scalars);
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_PLUGIN));
    return host->add_kernels(plugin, rows, OPREG_COUNT(rows));
}

OPREG_PLUGIN(acme, load)
"""


class Compiler:
    """Sees the installed headers only."""

    def __init__(self, program, standard, include):
        self.program, self.include = program, include
        self.flags = [f"-std={standard}", *STRICT, "-I", include]
        self.suffix = "cpp" if "++" in standard else "c"

    def complaints(self, texts, *flags):
        """Compiles each text as a file of its own. Some warnings come only when code is generated."""
        names = [f"{number}.{self.suffix}" for number in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            (self.program.folder / name).write_text(text)
        return self.program(*self.flags, *flags, *names).stderr

    def alone(self, headers, *flags):
        return self.complaints([f"#include <{each}>\n#include <{each}>\n" for each in headers], "-S", *flags)


@pytest.fixture(params=COMPILERS)
def compiler(request, prefix, program):
    if not shutil.which(request.param):
        pytest.skip(f"there is no {request.param}")
    return Compiler(program(request.param), COMPILERS[request.param], prefix / "include")


def test_each_installed_header_compiles_alone(compiler):
    files = [each for each in compiler.include.rglob("*") if each.is_file() and each.name not in SPECIFIC]
    headers = sorted(str(each.relative_to(compiler.include)) for each in files)
    assert {"opreg/opreg.h", "opreg/ops.h", "opreg/kit/vector/float16.h"} <= set(headers)
    assert compiler.alone(headers) == ""


@pytest.mark.parametrize("header", SPECIFIC)
def test_the_vector_layer_compiles_for_each_instruction_set(compiler, program, header):
    machine, flags = SPECIFIC[header]
    if machine != platform.machine():
        name = compiler.program.path
        cross = f"{machine}-linux-gnu-{'g++' if name == 'g++' else 'gcc'}"
        if not shutil.which(cross):
            pytest.skip(f"there is no {cross}")
        if "clang" in name:
            flags = [*flags, f"--target={machine}-linux-gnu"]
        else:
            compiler.program = program(cross)
    assert compiler.alone([f"opreg/kit/vector/{header}", "opreg/kit/vector.h"], *flags) == ""


def test_the_vector_layer_compiles_without_intrinsics(compiler):
    assert compiler.alone(["opreg/kit/vector.h"], "-DOPREG_VECTOR_PLAIN") == ""


def test_the_headers_that_the_declaration_compiler_writes_compile_alone(compiler, prefix, program, root):
    program(prefix / "bin" / "opreg-declc")("--name", "every", root / "tests" / "declc" / "every_kind.op")
    assert compiler.alone(["every.h", "every_rules.h"], "-I.") == ""


def test_the_registration_macros_make_a_plugin_that_runs(compiler, installed):
    assert compiler.complaints([PLUGIN], "-shared", "-fPIC", "-fvisibility=hidden", "-o", "acme.so") == ""
    env = {"OPREG_PLUGIN_PATH": "acme.so"}
    assert installed("run", "exp", "0", env=env).stdout == "7.0\n"
    assert installed("run", "exp", "[0]", env=env).stdout == "[1.0]\n"
