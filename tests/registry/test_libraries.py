"""Libraries that are built in unusual ways. test_faults.py has those that are broken."""

import platform
import struct

import pytest


def test_a_file_that_any_user_may_write_to_is_refused(plugin, refusal, exp_of_zero):
    file = plugin()
    file.chmod(0o757)
    assert refusal() == f"any user may write to it; run: chmod o-w {file}"
    file.chmod(0o664)
    assert exp_of_zero() == 7


def test_a_library_cut_at_any_length_never_kills_the_process(plugin, found, tmp_path):
    file = plugin()
    whole = file.read_bytes()
    file.unlink()
    (table,), (count,) = struct.unpack_from("<Q", whole, 32), struct.unpack_from("<H", whole, 56)
    # Each of ELF's program headers has its offset at byte 8, and its size in the file at byte 32.
    needed = max(sum(struct.unpack_from("<8xQ16xQ", whole, table + 56 * i)) for i in range(count))
    lengths = {4, 63, 64, 4096, needed - 1, *range(100, needed, 499)}
    for length in {*lengths, needed}:
        (tmp_path / "p" / f"{length}.so").write_bytes(whole[:length])
    records = found()
    for length in lengths:
        assert f"it is truncated: it has {length} bytes" in records[f"p/{length}.so"]["reason"]
    assert records[f"p/{needed}.so"]["status"] == "loaded"


def test_a_reason_that_is_not_utf8_leaves_the_json_valid(plugin, refusal):
    plugin(load='return host->refuse(plugin, OPREG_UNAVAILABLE, "no \\"driver\\"\\xff");')
    assert 'no "driver"' in refusal()


def test_plugins_do_not_see_each_others_symbols(plugin, exp_of_zero):
    plugin("p/1.so", "zeta", "helper()", prelude="double helper(void) { return 2; }")
    plugin("p/2.so", "acme", "helper()", prelude="double helper(void) { return 3; }")
    assert exp_of_zero() == 3


@pytest.mark.parametrize("when", ["fast-math", "constructor", "entry"])
def test_subnormals_survive_a_plugin_that_turns_on_flush_to_zero(opreg, plugin, found, when):
    # Newer compilers leave out the constructor that -ffast-math used to add to a shared library.
    flush = {
        "x86_64": "__builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);",
        "aarch64": '__asm__ volatile("msr fpcr, %0" : : "r"(1L << 24));',
    }.get(platform.machine()) or pytest.skip("this test does not know the processor's control register")
    how = {
        "fast-math": {"flags": ["-ffast-math"]},
        "constructor": {"prelude": f"__attribute__((constructor)) static void start(void) {{ {flush} }}"},
        "entry": {"load": flush},
    }
    plugin(**how[when])
    assert found()["p/acme.so"]["status"] == "loaded"
    assert float(opreg("run", "add", "1e-310", "2e-310").stdout.split()[-1]) == 1e-310 + 2e-310


def test_a_plugin_may_be_written_in_cxx(plugin, exp_of_zero, needs):
    caught = (
        '[] { try { throw std::string("12345"); } catch (const std::string &text) { return text.size(); } }()'
    )
    plugin(prelude="#include <string>", mark=caught, flags=["-std=c++17"], compiler=needs("c++"))
    assert exp_of_zero() == 5


RULED_PLUGIN = """
#include "NAME.c"

opreg_status opreg_rule_grow(opreg_context *ctx, const opreg_tensor *x, opreg_tensor *out) {
    out->rank = 1, out->shape[0] = SIZE;
    return OPREG_OK;
}

OPREG_PLUGIN(NAME, opreg_declare_NAME)
"""

STATIC_HOST = """
#include <opreg/opreg.h>

opreg_plugin_entry_function opreg_plugin_entry_one, opreg_plugin_entry_two;

int main(void) {
    opreg_context *ctx;
    OPREG_TRY(opreg_context_create(NULL, &ctx));
    OPREG_TRY(opreg_plugin_add(opreg_context_registry(ctx), opreg_plugin_entry_one));
    OPREG_TRY(opreg_plugin_add(opreg_context_registry(ctx), opreg_plugin_entry_two));
    for (int i = 0; i < 2; i++) {
        const opreg_op *op;
        opreg_tensor x = opreg_tensor_wrap(NULL, OPREG_FLOAT32, 0, NULL), out = {0};
        opreg_value input = opreg_value_tensor(&x), output = opreg_value_tensor(&out);
        OPREG_TRY(opreg_op_find(opreg_context_registry(ctx), i ? "two.f" : "one.f", &op));
        OPREG_TRY(opreg_op_infer(ctx, op, &input, 1, &output, 1));
        printf("%d ", (int)out.shape[0]);
    }
    opreg_context_destroy(ctx);
}
"""


def test_plugins_that_are_linked_in_may_give_their_shape_rules_one_name(build, program, host, tmp_path):
    for name, size in (("one", "11"), ("two", "22")):
        text = f"/// Doc.\n{name}.f(x: tensor<T>) -> (out: tensor<T>)\n    T: float32\n    shape: grow(x)\n"
        (tmp_path / f"{name}.op").write_text(text)
        program(build / "bin" / "opreg-declc")("--name", name, f"{name}.op")
        (tmp_path / f"{name}_plugin.c").write_text(RULED_PLUGIN.replace("NAME", name).replace("SIZE", size))
    linked = host(STATIC_HOST, "-DOPREG_STATIC_PLUGIN", "one_plugin.c", "two_plugin.c", static=True)
    assert linked().stdout == "11 22 "
