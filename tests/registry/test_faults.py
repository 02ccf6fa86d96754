"""Each way in which a plugin can be broken, made as a user would meet it, and mended as opreg advises."""

import gzip
import json
import os
import platform
import shutil
import struct

import pytest

NOBODY = 65534
VENDOR = "double vendor(void) { return 7; }"
USES_VENDOR = {"prelude": "double vendor(void);", "mark": "vendor()"}
MANIFEST = {"version": 1, "name": "acme", "abi": 1}

BARE_ENTRY = """
#include <opreg/plugin.h>

opreg_status opreg_plugin_entry(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_plugin_header header = {sizeof header, OPREG_ABI, "acme"};
    return host->introduce(plugin, &header);
}
"""


@pytest.fixture
def opreg(opreg, plugin):
    """A sound plugin is searched after the broken one. Drivers would only slow these tests."""
    good = plugin("good/zeta.so", "zeta", "3")
    opreg.env["OPREG_PLUGIN_PATH"] += f":{good.parent}"
    opreg.env["OPREG_DISABLE"] = "opencl,cuda,hip,sycl,webgpu"
    return opreg


@pytest.fixture
def refused(opreg):
    """Asserts that one plugin fails, that every command says why and what to do, and that the rest work."""

    def check(cause, remedy, crashes=False, **options):
        plugins = opreg.json("plugins", **options)
        (record,) = [each for each in plugins if each["status"] == "failed"]
        reason = record["reason"]
        assert cause in reason.removesuffix(record["remedy"])
        assert remedy in record["remedy"]
        assert reason.endswith(record["remedy"]) and "\n" not in reason
        assert {"zeta", "operations", "cpu"} <= {
            each["name"] for each in plugins if each["status"] == "loaded"
        }
        assert reason in opreg("plugins", **options).stdout

        text = opreg("doctor", status=1, **options).stdout
        assert reason in text and "gives the right sum" in text
        assert f"failed to load from {record['path']}\n    remedy: {record['remedy']}\n" in text
        report = opreg.json("doctor", status=1, **options)
        assert report["plugins"] == plugins
        assert [each["remedy"] for each in report["findings"] if each["kind"] == "problem"] == [
            record["remedy"]
        ]

        if not crashes:
            assert reason in opreg("run", "acme.blur", "1", status=1, **options).stderr
            assert opreg.json("run", "exp", "0", **options)["provider"] == "zeta"
        return record["remedy"]

    return check


@pytest.fixture
def mended(opreg, program):
    """Follows a remedy that has a command or a variable, and asserts that all is well then."""

    def check(remedy="", provider="acme", **options):
        if "run: " in remedy:
            program("sh")("-ec", remedy.partition("run: ")[2])
        if "OPREG_DISABLE=" in remedy:
            opreg.env["OPREG_DISABLE"] += "," + remedy.partition("OPREG_DISABLE=")[2]
        opreg("doctor", **options)
        assert opreg.json("run", "exp", "0", **options)["provider"] == provider

    return check


# What the file is


def test_a_truncated_library(plugin, refused, mended):
    os.truncate(plugin(), 5000)
    refused("it is truncated: it has 5000 bytes", "copy, install or build it again")
    plugin()
    mended()


def test_a_download_that_had_its_length_and_broke_off(plugin, refused):
    file = plugin()
    size = file.stat().st_size
    os.truncate(file, 5000)
    os.truncate(file, size)
    refused("it is damaged", "copy, install or build it again")


@pytest.mark.parametrize(
    ("data", "cause", "remedy"),
    [
        (b"", "it is empty", "copy, install or build it again"),
        (b"<html>404</html>\n", "it has no ELF header", "put the plugin's library in its place"),
        (b"version https://git-lfs.example/spec/v1\noid sha256:00\n", "a pointer of Git LFS", "git lfs pull"),
        (b"MZ" + bytes(200), "a file for Windows", "a build of it for Linux"),
        (b"\xcf\xfa\xed\xfe" + bytes(200), "a file for macOS", "a build of it for Linux"),
        (gzip.compress(b"\x7fELF", mtime=0), "a gzip file", "unpack it"),
    ],
    ids=["empty", "page", "lfs", "windows", "macos", "gzip"],
)
def test_a_file_of_another_kind(refused, tmp_path, data, cause, remedy):
    (tmp_path / "p" / "acme.so").write_bytes(data)
    refused(cause, remedy)


@pytest.mark.parametrize(("make", "kind"), [(os.mkdir, "a folder"), (os.mkfifo, "a pipe")])
def test_what_is_no_file(refused, tmp_path, make, kind):
    make(tmp_path / "p" / "acme.so")
    refused(f"it is not a file, but {kind}", "rename or remove it")


def test_an_object_file(plugin, refused):
    plugin(flags=["-c"])
    refused("it is not a shared library, but an object file", "link it with -shared")


def test_a_static_archive(plugin, refused, program):
    program("ar")("rc", "p/acme.so", plugin("acme.o", flags=["-c"]))
    refused("it is not a shared library, but a static archive", "link it with -shared")


@pytest.mark.parametrize("flags", [("-fPIE", "-pie"), ("-no-pie",)])
def test_a_program(cc, refused, tmp_path, flags):
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    cc("main.c", *flags, "-o", "p/acme.so")
    refused("it is not a shared library, but a program", "link it with -shared")


def test_a_file_of_debugging_symbols(plugin, refused, program):
    program("objcopy")("--only-keep-debug", plugin("whole.so"), "p/acme.so")
    refused("a file of debugging symbols", "use the library that it describes")


@pytest.mark.parametrize(
    ("compiler", "flag", "machine"),
    [
        ("cc", "-m32", "32-bit x86"),
        ("cc", "-mx32", "32-bit x86-64"),
        ("aarch64-linux-gnu-gcc", "-mlittle-endian", "aarch64"),
        ("aarch64-linux-gnu-gcc", "-mbig-endian", "big-endian aarch64"),
    ],
)
def test_a_library_for_another_machine(plugin, refused, needs, compiler, flag, machine):
    if platform.machine() != "x86_64":
        pytest.skip("these compilers are those of x86-64")
    plugin(
        source="int opreg_plugin_entry(void) { return 0; }",
        flags=[flag, "-nostdlib"],
        compiler=needs(compiler),
    )
    refused(f"it was built for {machine}, and this program for x86-64", "use a build of it for this machine")


def test_headers_that_point_outside_the_file_are_not_followed(plugin, refused):
    file = plugin(source="int nothing;")
    data = bytearray(file.read_bytes())
    struct.pack_into("<Q", data, 40, 2**64 - 8)  # e_shoff, which the dynamic linker does not read
    file.write_bytes(data)
    refused("it exports no opreg_plugin_entry", "OPREG_PLUGIN")


# Who may read and write it


@pytest.mark.parametrize(
    ("target", "cause"), [("gone.so.1", "does not exist"), ("acme.so", "leads round in a circle")]
)
@pytest.mark.parametrize("named", [False, True])
def test_a_link_that_leads_nowhere(opreg, refused, mended, tmp_path, target, cause, named):
    (tmp_path / "p" / "acme.so").symlink_to(target)
    env = {"OPREG_PLUGIN_PATH": "p/acme.so:good"} if named else {}
    mended(refused(f"it is a link to {target}, which {cause}", "rm ", env=env), "zeta")


@pytest.mark.parametrize("what", ["p/acme.so", "p/acme.json", "p"])
def test_what_this_user_may_not_read(plugin, refused, mended, needs, tmp_path, what):
    plugin().with_suffix(".json").write_text(json.dumps(MANIFEST))
    (tmp_path / what).chmod(0o200)
    # Root reads anything, until it gives up the right to.
    rights = "-dac_override,-dac_read_search"
    before = (
        [needs("setpriv"), f"--bounding-set={rights}", f"--inh-caps={rights}"] if os.geteuid() == 0 else []
    )
    mended(refused(f"{what}: Permission denied", "chmod a+r", before=before), before=before)


@pytest.mark.parametrize(
    ("what", "cause"),
    [
        ("acme.so", "any user may write to it"),
        ("acme.json", "acme.json: any user may write to it"),
        (".", "any user may write to the folder"),
    ],
)
def test_what_any_user_may_write_to(opreg, plugin, refused, mended, what, cause):
    file = plugin("Jo's $HOME/acme.so")
    file.with_suffix(".json").write_text(json.dumps(MANIFEST))
    opreg.env["OPREG_PLUGIN_PATH"] = f"{file.parent}:good"
    (file.parent / what).chmod(0o777)
    mended(refused(cause, "chmod o-w"))


def test_a_link_into_a_folder_that_any_user_may_write_to(plugin, refused, mended, tmp_path):
    file = plugin("open/acme.so")
    (tmp_path / "p" / "acme.so").symlink_to(file)
    file.parent.chmod(0o777)
    mended(refused(f"any user may write to the folder {file.parent},", "chmod o-w"))


def test_a_sticky_folder_serves_for_ones_own_files_only(plugin, refused, mended):
    file = plugin()
    file.parent.chmod(0o1777)
    mended()
    if os.geteuid() != 0:
        pytest.skip("only root can hand a file to another user")
    os.chown(file, NOBODY, -1)
    refused(f"it belongs to the user {NOBODY}", "copy it to a folder of your own")


# What it links


def test_a_missing_symbol(plugin, refused, mended, tmp_path):
    plugin(**USES_VENDOR)
    refused("undefined symbol: vendor", "link it with the source or library that defines the symbol")
    (tmp_path / "vendor.c").write_text(VENDOR)
    plugin(**USES_VENDOR, flags=["vendor.c"])
    mended()


def test_declarations_that_were_not_compiled_in(plugin, refused):
    plugin(
        prelude="opreg_plugin_entry_function opreg_declare_acme;", load="opreg_declare_acme(host, plugin);"
    )
    refused("undefined symbol: opreg_declare_acme", "the C file that opreg-declc wrote")


def test_cxx_that_was_linked_as_c(cc, plugin, refused, mended, needs, sanitizers):
    if sanitizers:
        pytest.skip("the sanitizers bring the C++ library with them")
    cc(
        "-shared",
        plugin("acme.o", mark="*new double(7)", flags=["-c"], compiler=needs("c++")),
        "-o",
        "p/acme.so",
    )
    refused("undefined symbol: _Zn", "link it with c++")
    cc("-shared", "acme.o", "-o", "p/acme.so", compiler="c++")
    mended()


def test_a_missing_dependency(plugin, refused, mended):
    vendor = plugin("lib/libvendor.so", source=VENDOR)
    plugin(**USES_VENDOR, flags=["-Llib", "-lvendor"])
    refused("it needs libvendor.so, which was not found", "add its folder to LD_LIBRARY_PATH")
    mended(env={"LD_LIBRARY_PATH": vendor.parent})


def test_a_dependency_for_another_word_size(plugin, refused):
    if platform.machine() != "x86_64":
        pytest.skip("-m32 is for x86-64")
    vendor = plugin("lib/libvendor.so", source=VENDOR)
    plugin(**USES_VENDOR, flags=["-Llib", "-lvendor"])
    plugin("lib/libvendor.so", source="int vendor;", flags=["-m32", "-nostdlib"])
    refused(
        "libvendor.so: wrong ELF class",
        "install that library for this machine",
        env={"LD_LIBRARY_PATH": vendor.parent},
    )


def test_a_dependency_that_is_too_old(plugin, refused, tmp_path):
    for version in ("V1", "V2"):
        (tmp_path / f"{version}.map").write_text(f"{version} {{ global: vendor; }};")
        plugin(f"{version}/libvendor.so", source=VENDOR, flags=[f"-Wl,--version-script={version}.map"])
    plugin(**USES_VENDOR, flags=["-LV2", "-lvendor"])
    refused("version `V2' not found", "install a newer version", env={"LD_LIBRARY_PATH": tmp_path / "V1"})


@pytest.mark.parametrize(
    "flag",
    [
        "-Wl,--enable-new-dtags,-rpath,/absent:$ORIGIN/../lib",
        "-Wl,--disable-new-dtags,-rpath,${ORIGIN}/../lib",
        None,
    ],
)
def test_a_truncated_dependency(plugin, refused, mended, flag):
    vendor = plugin("lib/libvendor.so", source=VENDOR)
    plugin(**USES_VENDOR, flags=["-Llib", "-lvendor", flag or "-w"])
    env = {} if flag else {"LD_LIBRARY_PATH": vendor.parent}
    os.truncate(vendor, 5000)
    refused("lib/libvendor.so, which cannot be loaded: it is truncated", "that library again", env=env)
    plugin("lib/libvendor.so", source=VENDOR)
    mended(env=env)


def test_a_truncated_dependency_of_a_dependency(plugin, refused):
    vendor = plugin("lib/libvendor.so", source=VENDOR)
    middle = "double vendor(void); double middle(void) { return vendor(); }"
    plugin("lib/libmiddle.so", source=middle, flags=["-Llib", "-lvendor", "-Wl,-rpath,$ORIGIN"])
    plugin(
        prelude="double middle(void);",
        mark="middle()",
        flags=["-Llib", "-lmiddle", "-Wl,-rpath,$ORIGIN/../lib"],
    )
    os.truncate(vendor, 5000)
    refused("libvendor.so, which cannot be loaded: it is truncated", "that library again")


def test_a_truncated_copy_that_the_linker_would_not_take_does_no_harm(plugin, mended, tmp_path):
    vendor = plugin("lib/libvendor.so", source=VENDOR)
    plugin(**USES_VENDOR, flags=["-Llib", "-lvendor", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib"])
    shutil.copytree(vendor.parent, tmp_path / "first")
    os.truncate(vendor, 5000)
    mended(env={"LD_LIBRARY_PATH": tmp_path / "first"})


# Its entry


def test_a_library_that_is_no_plugin(plugin, refused):
    plugin("p/libvendor.so", source=VENDOR)
    refused("it exports no opreg_plugin_entry", "move it out of this folder")


def test_an_entry_that_cxx_mangled(plugin, refused, needs):
    plugin(source=BARE_ENTRY, compiler=needs("c++"))
    refused("C++ mangled the name to _Z18opreg_plugin_entry", "define it with OPREG_PLUGIN")


def test_an_entry_that_is_hidden(plugin, refused, mended):
    plugin(source=BARE_ENTRY, flags=["-fvisibility=hidden"])
    refused("it has one, but hidden", "define it with OPREG_PLUGIN")
    plugin(flags=["-fvisibility=hidden"])
    mended()


def test_an_entry_that_a_version_script_hides(plugin, refused, tmp_path):
    (tmp_path / "none.map").write_text("{ local: *; };")
    plugin(flags=["-Wl,--version-script=none.map"])
    refused("it has one, but hidden", "version script")


def test_an_entry_for_static_linking(plugin, refused):
    plugin(flags=["-DOPREG_STATIC_PLUGIN"])
    refused("it has opreg_plugin_entry_acme, for static linking", "without OPREG_STATIC_PLUGIN")


@pytest.mark.parametrize(("abi", "remedy"), [(9, "upgrade opreg, or rebuild it"), (0, "rebuild it")])
def test_another_abi(plugin, refused, abi, remedy):
    plugin(prelude=f"#undef OPREG_ABI\n#define OPREG_ABI {abi}")
    assert refused(f"it was built for ABI {abi}, and this opreg has ABI 1", remedy).startswith(remedy)


@pytest.mark.parametrize(
    ("change", "cause", "remedy"),
    [
        ({"abi": 2}, "it was built for ABI 2", "upgrade opreg, or rebuild it"),
        ({"version": 2}, "its version is 2", "upgrade opreg"),
        ({"abi": None}, "abi must be a whole number", "correct the manifest"),
        ({"cpu_features": ["sse4_1"]}, "did you mean 'sse4.1'? If so, ", "correct the manifest"),
        ({"cpu_features": ["avx2", "neon"]}, "which this processor lacks", "OPREG_DISABLE=acme"),
        ({"name": "other"}, "its manifest calls it 'other'", "give OPREG_PLUGIN the name"),
    ],
)
def test_a_manifest_that_does_not_fit(plugin, refused, change, cause, remedy):
    plugin().with_suffix(".json").write_text(json.dumps(MANIFEST | change))
    refused(cause, remedy)


def test_a_manifest_that_is_a_pipe_stalls_nothing(plugin, refused):
    os.mkfifo(plugin().with_suffix(".json"))
    refused("acme.json: it is not a file", "rename or remove it", timeout=60)


@pytest.mark.parametrize(
    ("load", "cause"), [("abort();", "it crashes while"), ("exit(0);", "it ends the process")]
)
def test_an_entry_that_does_not_return(plugin, refused, mended, load, cause):
    plugin("p/vendor.so", load=load)
    mended(refused(cause, "OPREG_DISABLE=vendor", crashes=True), "zeta")


def test_doctor_names_a_backend_that_crashes_looking_for_its_devices(opreg, plugin, mended):
    prelude = "static opreg_status crash(void *u, int32_t i, opreg_device_properties *p, opreg_reason *r)"
    load = 'static opreg_backend npu = {sizeof npu, 0, "npu", NULL, crash}; host->add_backend(plugin, &npu);'
    plugin(prelude=prelude + "{ abort(); }", load=load)
    report = opreg.json("doctor", status=1)
    (finding,) = [each for each in report["findings"] if each["kind"] == "problem"]
    assert finding["text"].startswith("the plugin acme cannot list its devices: it crashes")
    assert report["devices"][0]["status"] == "available"
    mended(finding["remedy"], "zeta")


# What it registers

# It declares an operation, and adds a kernel for it, a backend and a service, before it goes wrong.
HALFWAY = """
    static const opreg_backend backend = {.struct_size = sizeof backend, .name = "npu", .enumerate = none};
    static const opreg_kernel own[] = {OPREG_KERNEL(acme_blur, "cpu", OPREG_FLOAT64, mark)};
    OPREG_TRY(opreg_declare_acme(host, plugin));
    OPREG_TRY(host->add_kernels(plugin, own, 1));
    OPREG_TRY(host->add_backend(plugin, &backend));
    OPREG_TRY(host->add_service(plugin, "acme.table", 1, &backend));
"""
HALFWAY_PRELUDE = """
#include "acme.c"
#include "older.h"

static opreg_status none(void *user, int32_t index, opreg_device_properties *about, opreg_reason *reason) {
    return OPREG_NOT_FOUND;
}
"""
OLDER = """
    static const opreg_kernel old[] = {OPREG_KERNEL(other_f, "cpu", OPREG_FLOAT64, mark)};
    OPREG_TRY(host->add_kernels(plugin, old, 1));
"""


@pytest.fixture
def halfway(opreg, plugin, build, program, tmp_path):
    """Builds that plugin. The exp of `other` tells whether the service is there, and other.f has changed."""
    for name, head in (("acme", "acme.blur("), ("older", "other.f("), ("other", "other.f(w: tensor<T>, ")):
        text = f"/// Doc.\n{head}x: tensor<T>) -> (out: tensor<T>)\n T: float64\n shape: like(x)\n"
        (tmp_path / f"{name}.op").write_text(text)
        program(build / "bin" / "opreg-declc")("--name", name, f"{name}.op")
    load = "OPREG_TRY(opreg_declare_other(host, plugin)); rows[0].priority = 1;"
    plugin(
        "other/other.so", "other", 'opreg_service(ctx, "acme.table", 1) != NULL', load, '#include "other.c"'
    )
    opreg.env["OPREG_PLUGIN_PATH"] += ":other"
    return lambda ending: plugin(prelude=HALFWAY_PRELUDE, load=HALFWAY + ending)


def traces_of_acme(opreg):
    """Whether there is its operation, a kernel, its device and its service."""
    return [
        opreg("show", "acme.blur", status=None).returncode == 0,
        any(each["provider"] == "acme" for each in opreg.json("list")),
        any(each["name"] == "npu" for each in opreg.json("devices")),
        float(opreg("run", "exp", "0", "--provider", "other").stdout) == 1,
    ]


def test_a_plugin_that_gets_to_the_end_leaves_all_that_it_registered(opreg, halfway):
    halfway("")
    assert traces_of_acme(opreg) == [True] * 4


@pytest.mark.parametrize(
    ("ending", "cause", "remedy"),
    [
        (
            'return host->refuse(plugin, OPREG_UNAVAILABLE, "No licence.\\n");',
            "No licence; ",
            "OPREG_DISABLE=acme",
        ),
        ('return host->refuse(plugin, OPREG_FAILED, "no licence; buy one");', "no licence", "buy one"),
        ("return OPREG_FAILED;", "returned 'failed' and gave no reason", "OPREG_DISABLE=acme"),
        (
            "host->add_kernels(plugin, own, 1);",
            "registers acme.blur on cpu with float64 (dense) twice",
            "correct its source",
        ),
        (
            'host->set_priority(plugin, 0); host->refuse(plugin, OPREG_FAILED, "no");',
            "priority is from 1",
            "correct its source",
        ),
    ],
    ids=["refusal", "own remedy", "no reason", "key twice", "ignored failure"],
)
def test_a_plugin_that_fails_halfway_leaves_nothing(opreg, halfway, refused, mended, ending, cause, remedy):
    halfway(ending)
    given = refused(cause, remedy)
    assert traces_of_acme(opreg) == [False] * 4
    assert cause in opreg("run", "exp", "0", "--device", "npu", status=1).stderr
    if "OPREG_DISABLE" in given:
        mended(given, "zeta")


@pytest.mark.parametrize("path", ["other:p:good", "p:other:good"], ids=["declared before", "declared after"])
def test_a_plugin_built_against_another_signature_leaves_nothing(opreg, halfway, refused, path):
    halfway(OLDER)
    opreg.env["OPREG_PLUGIN_PATH"] = path
    cause = "was built for other.f(tensor<T0>) -> (tensor<T0>), but the declaration is other.f(tensor<T0>, "
    refused(cause, "rebuild it against the header of the plugin that declares other.f")
    assert traces_of_acme(opreg) == [False] * 4
