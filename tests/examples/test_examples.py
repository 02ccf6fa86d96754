"""The programs and the plugin of examples/."""

import math


def test_the_interpreter_runs_its_program(program, build):
    # The scores are (2, 0) and (0.5, 3.5), and the larger of two softmax values is the logistic of their gap.
    expected = "".join(f"row {row}: {1 / (1 + math.exp(-gap)):.4f}\n" for row, gap in enumerate((2, 3)))
    assert program(build / "examples" / "interpreter")().stdout == expected


def test_the_interpreter_is_under_60_lines(root):
    assert len((root / "examples" / "interpreter" / "interpreter.c").read_text().splitlines()) < 60


def test_the_override_replaces_a_kernel_and_puts_it_back(program, build):
    lines = program(build / "examples" / "override")().stdout.splitlines()
    assert lines[0] == lines[-1] == "cpu: 3 and NaN"
    assert lines[1].startswith("guard: ")
    assert "element 1 of the sum is NaN" in lines[1]


def test_the_plugin_adds_an_operation_and_passes_the_check(opreg, build):
    plugin = build / "examples" / "acme.so"
    done = opreg("run", "acme.leaky_relu", "[-4,2]", "slope=0.25", env={"OPREG_PLUGIN_PATH": plugin})
    assert done.stdout == "[-1.0, 2.0]\n"
    opreg("check", "exp", "--plugin", plugin)
