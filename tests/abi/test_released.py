"""All that released/ lists is still so. With --record, which is ./dev abi, it gains what is new."""

import platform
import re
import shutil
from pathlib import Path

import pytest

from abi import facts

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def records(request):
    return request.config.getoption("--record")


@pytest.fixture
def keeps(records):
    def check(name, now):
        released = facts.read(RELEASED / name)
        assert facts.broken(released, now) == []
        if records:
            facts.write(RELEASED / name, now)
        else:
            assert facts.broken(now, released) == [], "these are new; ./dev abi makes them last"

    return check


@pytest.fixture
def on_x86(sanitizers):
    if platform.machine() != "x86_64" or sanitizers:
        pytest.skip("the baselines are those of x86-64, without sanitizers")


def test_the_headers(on_x86, keeps, root, program, tmp_path):
    keeps("headers.txt", facts.of_headers(root / "include", program, tmp_path))


def test_the_operations(on_x86, keeps, opreg):
    opreg.env["OPREG_DISABLE"] = "opencl,cuda,cublas,hip,webgpu,sycl"
    keeps("operations.txt", facts.of_operations(opreg))


def test_the_commands(keeps, opreg, build, program, plugin_path):
    keeps("commands.txt", facts.of_commands(opreg, program(build / "bin/opreg-declc"), plugin_path))


def test_the_symbols(keeps, build, program):
    libraries = (build / "lib" / f"{name}.so" for name in ("libopreg", "libopreg_files"))
    keeps("symbols.txt", facts.of_symbols(program("nm")("--dynamic", "--defined-only", *libraries).stdout))


def test_the_python_package(keeps, package):
    keeps("python.txt", facts.of_package(package))


@pytest.mark.parametrize("name", ["libopreg", "libopreg_files"])
def test_abidiff_finds_no_change(on_x86, records, build, root, program, name):
    library, baseline = build / "lib" / f"{name}.so", RELEASED / f"{name}.abi"
    assert f"soname: [{name}.so.1]" in program("readelf")("-d", library).stdout
    assert ".debug_info" in program("readelf")("-S", library).stdout
    flags = [
        "--headers-dir",
        root / "include",
        "--drop-private-types",
        "--drop-undefined-syms",
        "--no-corpus-path",
    ]
    flags += [
        "--no-comp-dir-path",
        "--no-show-locs",
        "--no-elf-needed",
        "--no-parameter-names",
        "--type-id-style",
        "hash",
    ]
    now = program("abidw")
    now(*flags, library, "--out-file", "now.abi")
    if records:
        shutil.copy(now.folder / "now.abi", baseline)
    # The first is private, in a header with a public one's name. The others are experimental.
    (now.folder / "rules").write_text(
        "[suppress_type]\nname_regexp = ^opreg_(storage|communicator|traffic)$\n"
    )
    program("abidiff")("--suppressions", "rules", baseline, "now.abi")
    changed = baseline.read_text().replace(
        "'opreg_context' size-in-bits='", "'opreg_context' size-in-bits='1"
    )
    (now.folder / "changed.abi").write_text(changed)
    assert (
        "opreg_context"
        in program("abidiff")("--suppressions", "rules", "changed.abi", "now.abi", status=4).stdout
    )


def test_every_exported_function_has_a_version(build, root, program):
    for name, header in ("libopreg", "opreg.h"), ("libopreg_files", "files.h"):
        declared = re.findall(
            r"^OPREG_\w*API [^(;]*?(opreg_\w+)\(", (root / "include/opreg" / header).read_text(), re.M
        )
        listing = program("nm")("--dynamic", "--defined-only", build / "lib" / f"{name}.so").stdout
        assert sorted(re.findall(r" T (\w+)@@OPREG_", listing)) == sorted(declared)


@pytest.mark.parametrize(
    ("header", "old", "new", "fact"),
    [
        ("plugin.h", "    void *pool;\n", "    void *first, *pool;\n", "field opreg_context.pool"),
        ("tensor.h", "} opreg_tensor;", "int64_t more; } opreg_tensor;", "size opreg_tensor"),
        (
            "device.h",
            "void (*close)(void *device);",
            "int (*close)(void *device);",
            "field opreg_backend.close",
        ),
        ("status.h", "OPREG_BUSY = 13", "OPREG_BUSY = 20", "constant OPREG_BUSY"),
        (
            "opreg.h",
            "opreg_context *ctx, int32_t threads",
            "opreg_context *ctx, int64_t threads",
            "opreg_context_set_threads",
        ),
        ("device.h", "} opreg_backend;", "void *later; } opreg_backend;", None),
    ],
)
def test_a_break_is_noticed_and_growth_is_not(on_x86, root, program, tmp_path, header, old, new, fact):
    changed = shutil.copytree(root / "include", tmp_path / "include") / "opreg" / header
    assert old in changed.read_text()
    changed.write_text(changed.read_text().replace(old, new))
    broken = facts.broken(
        facts.read(RELEASED / "headers.txt"), facts.of_headers(tmp_path / "include", program, tmp_path)
    )
    assert any(fact in each for each in broken) if fact else broken == []
