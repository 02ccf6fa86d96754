"""opreg source: a function's text, and the tree of what it depends on."""

import math
import re


def test_the_source_is_a_program_that_holds_only_what_is_called(opreg, program, tmp_path):
    text = opreg("source", "dnorm4", "pgamma").stdout
    assert not re.search(r"\b(qgamma|pbeta|philox|bessel_i)\(", text)
    main = 'int main(void) { printf("%.17g %.17g", dnorm4(1, 0, 1, false), pgamma(2, 1, 1, true, false)); }'
    program("cc")("-std=c11", "-xc", "-", "-lm", "-o", "both", input=f"{text}#include <stdio.h>\n{main}")
    density, tail = map(float, program(tmp_path / "both")().stdout.split())
    assert math.isclose(density, math.exp(-0.5) / math.sqrt(2 * math.pi), rel_tol=1e-15)
    assert math.isclose(tail, -math.expm1(-2), rel_tol=1e-15)


def test_an_operation_stands_for_its_function(opreg):
    assert opreg("source", "r_pow").stdout == opreg("source", "R_pow").stdout


def test_the_tree_has_each_section_of_the_source_once(opreg):
    report = opreg.json("source", "qnorm5")
    first = [(each["line"], each["file"]) for each in report["tree"] if not each["repeated"]]
    places = [(int(line), file) for line, file in re.findall(r'^#line (\d+) "(.+)"', report["source"], re.M)]
    assert sorted(first) == sorted(places[1:])  # The prelude comes first.
    lines = opreg("source", "qnorm5", "--tree").stdout.splitlines()
    assert [line.split("  ")[each["depth"]] for line, each in zip(lines, report["tree"], strict=True)] == [
        each["name"] for each in report["tree"]
    ]
    assert lines[0].startswith("qnorm5  ")
    assert any(line.endswith("(above)") for line in lines)


def test_an_unknown_name_is_an_error(opreg):
    for flags in ((), ("--tree",), ("--json",)):
        done = opreg("source", "dnorm4", "pgama", *flags, status=1)
        assert done.stdout == ""
        assert "no file provides 'pgama'" in done.stderr
