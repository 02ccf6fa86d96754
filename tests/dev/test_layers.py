"""The lint that dependencies run one way finds each kind of breach."""

import sys

import pytest

HEADERS = ["registry/registry.h", "plugins/cpu/cpu.h", "base/arena.h", "include/opreg/opreg.h"]


@pytest.fixture
def layers(program, root, tmp_path):
    def check(source, header, status):
        for name in [*HEADERS, source]:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"\n#include {header}\n" if name == source else "")
        return program(sys.executable)(root / "tools" / "dev" / "layers.py", ".", status=status).stderr

    return check


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("plugins/cpu/a.c", '"registry/registry.h"'),
        ("plugins/cpu/a.c", '"../../registry/registry.h"'),
        ("plugins/cpu/a.c", "<opreg/opreg.h>"),
        ("plugins/reference/a.c", '"../cpu/cpu.h"'),
        ("registry/a.c", '"plugins/cpu/cpu.h"'),
        ("registry/a.c", "<opreg/ops.h>"),
        ("tools/cli/a.c", '"registry/registry.h"'),
        ("examples/a.c", '"base/arena.h"'),
        ("bench/a.cpp", '"plugins/cpu/cpu.h"'),
    ],
)
def test_a_breach_is_named_with_its_line(layers, source, header):
    assert layers(source, header, 1).startswith(f"{source}:2: ")


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("plugins/cpu/deep/a.c", '"cpu.h"'),
        ("registry/a.c", '"base/arena.h"'),
        ("examples/a.c", "<opreg/opreg.h>"),
    ],
)
def test_what_is_allowed_passes(layers, source, header):
    assert layers(source, header, 0) == ""


def test_a_folder_without_a_rule_is_a_fault(layers):
    assert "in no part" in layers("novel/a.c", "<stdio.h>", 1)
