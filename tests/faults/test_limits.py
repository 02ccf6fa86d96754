"""The limits of docs/limits.md hold under a cap on memory, and odd characters stay text."""

import gzip
import json
import resource
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest

MIB = 1 << 20


@pytest.fixture
def capped(sanitizers, opreg):
    """Gives a run 512 MiB and 20 seconds of a processor. A sanitizer maps far more than that."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if not sanitizers:
            resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))

    opreg.env["OPREG_THREADS"] = "1"
    return {"preexec_fn": limit}


def settings(**keys):
    return json.dumps({"version": 1, **keys})


def options(count):
    return settings(plugins={"acme": {f"k{i}": 1 for i in range(count)}})


def rules(count):
    return settings(kernels=[{"op": f"op{i}", "prefer": "cpu"} for i in range(count)])


@pytest.mark.parametrize(
    ("make", "most", "beyond", "words"),
    [
        (lambda n: settings() + " " * (n - len(settings())), 16 * MIB, 16 * MIB + 1, "larger than 16 MiB"),
        (options, 1000, 1001, "1000"),
        (rules, 66000, 67000, "200000"),
    ],
    ids=["bytes", "keys", "values"],
)
def test_settings(opreg, capped, tmp_path, make, most, beyond, words):
    opreg.env["OPREG_CONFIG"] = "s.json"
    (tmp_path / "s.json").write_text(make(most))
    assert opreg("run", "add", "1", "2", **capped).stdout == "3.0\n"
    (tmp_path / "s.json").write_text(make(beyond))
    assert words in opreg("run", "add", "1", "2", status=1, **capped).stderr


@pytest.mark.parametrize("depth", [100, 101, 1000000])
def test_nesting(opreg, capped, tmp_path, depth):
    (tmp_path / "s.json").write_text(
        '{"version": 1, "disable": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
    )
    message = opreg("run", "add", "1", "2", status=1, env={"OPREG_CONFIG": "s.json"}, **capped).stderr
    assert ("disable" in message, "100" in message) == (depth == 100, depth > 100), message


def declaration(name="a", inputs="x: tensor<T>", clauses=""):
    return f"/// A.\nv.{name}({inputs}) -> (out: tensor<T>)\n T: float32\n shape: like(x)\n{clauses}\n"


def with_choices(count):
    return declaration(
        inputs="x: tensor<T>; s: string", clauses=" valid s: " + " ".join(f'"c{i}"' for i in range(count))
    )


@pytest.mark.parametrize(
    ("make", "most", "beyond", "words"),
    [
        (lambda n: "".join(declaration(f"a{i}") for i in range(n)), 10000, 10001, "at most 10000 operations"),
        (
            lambda n: declaration(inputs="x: tensor<T>; " + ", ".join(f"a{i}: bool" for i in range(n - 2))),
            40,
            41,
            "40",
        ),
        (lambda n: declaration("a" * (n - 2)), 63, 64, "63"),
        (with_choices, 256, 257, "at most 256 choices"),
        (lambda n: declaration(clauses=" flops: " + "(" * n + "1" + ")" * n), 190, 100000, "400"),
        (lambda n: declaration() + ";" * n, 0, 8 * MIB, "at most 1000000 words"),
    ],
    ids=["operations", "arguments", "name", "choices", "nesting", "tokens"],
)
def test_declarations(build, program, capped, tmp_path, make, most, beyond, words):
    declc = program(build / "bin/opreg-declc")
    (tmp_path / "a.op").write_text(make(most))
    declc("--name", "a", "a.op", **capped)
    (tmp_path / "a.op").write_text(make(beyond))
    assert words in declc("--name", "a", "a.op", status=1, **capped).stderr


def test_rank(opreg, capped, tmp_path):
    assert opreg("run", "sum", "[" * 16 + "1" + "]" * 16, **capped).stdout == "1.0\n"
    for depth in 17, 60000:
        assert "16" in opreg("run", "sum", "[" * depth + "1" + "]" * depth, status=1, **capped).stderr
    np.save(tmp_path / "x.npy", np.ones([1] * 17))
    assert "16" in opreg("run", "sum", "x.npy", status=1, **capped).stderr


def npy_of(shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x02\x00" + len(header).to_bytes(4, "little") + header


BANNER = b"%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("x.npy", npy_of((1 << 27,)) + bytes(8), "cut short"),
        ("x.npy", npy_of((1 << 40, 1 << 40)), "large|many|memory"),
        ("x.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\x7f", "header"),
        ("x.npy.gz", gzip.compress(npy_of((1 << 27,)) + bytes(8)), "cut short"),
        ("x.mtx", BANNER + b"3 3 4000000000000\n1 1 1\n", "4000000000000"),
        ("x.mtx", BANNER + b"4000000000000 4000000000000 1\n1 1 1\n", "large|many|memory"),
    ],
    ids=["short", "overflow", "header", "gzip", "entries", "sides"],
)
def test_a_file_that_claims_much_takes_little(opreg, capped, tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    message = opreg("run", "sum", name, status=1, **capped).stderr
    assert name in message
    assert any(word in message for word in words.split("|")), message


NASTY = "a\"b'c\\d<&>\n\t\x01\x7f*? é"


def test_a_path_stays_text_in_json_junit_and_traces(opreg, plugin_path, tmp_path):
    folder = tmp_path / NASTY
    folder.mkdir()
    (folder / "broken.so").write_bytes(plugin_path("broken").read_bytes())
    (folder / f"{NASTY}.so").write_bytes(b"\xff")
    (folder / "s.json").write_text(settings(kernels=[{"op": "exp", "prefer": "reference"}]))
    env = {"OPREG_PLUGIN_PATH": folder, "OPREG_TRACE": "trace.json", "OPREG_CONFIG": folder / "s.json"}
    paths = {str(each) for each in folder.glob("*.so")}
    assert paths <= {each["path"] for each in opreg.json("plugins", env=env)}
    assert paths <= {each["path"] for each in opreg.json("doctor", env=env, status=1)["plugins"]}
    (chosen,) = opreg.json("explain", "exp", "--dtype", "f64", env=env)
    assert chosen["preference"]["settings"] == str(folder / "s.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert paths <= {each.get("args", {}).get("path") for each in events}

    opreg.env["OPREG_BROKEN_FAULT"] = "tail"
    report = opreg.json("check", "--plugin", folder / "broken.so", "add", "--junit", "r.xml", status=1)
    assert json.dumps(NASTY[4:])[1:-1] in json.dumps(report)
    texts = [each.text for each in ElementTree.parse(tmp_path / "r.xml").iter("failure")]
    assert any("<&>\n\t\ufffd" in each for each in texts)


def test_a_path_and_a_string_stay_text_in_generated_code(build, root, program, tmp_path):
    folder = tmp_path / f"{NASTY}??"
    folder.mkdir()
    doc, value = 'Ends with */ and ??/ and " and \\', '*/ ??/ %s \\ "'
    text = declaration(inputs=f"x: tensor<T>; s: string = {json.dumps(value)}").replace("A.", doc)
    (folder / "a.op").write_text(text)
    program(build / "bin/opreg-declc")("--name", "a", folder / "a.op")
    (tmp_path / "main.c").write_text('#include "a_rules.h"\nOPREG_PLUGIN(a, opreg_declare_a)\n')
    flags = ["-std=c11", "-Wall", "-Werror", "-shared", "-fPIC", f"-I{root}/include"]
    program("cc")(*flags, "a.c", "main.c", "-o", "a.so", "-lm")
    shown = program(build / "bin/opreg").json("show", "v.a", env={"OPREG_PLUGIN_PATH": "a.so"})
    assert (shown["doc"], json.loads(shown["attributes"][0]["default"])) == (doc, value)
