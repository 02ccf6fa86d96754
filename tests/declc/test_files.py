"""The compiler's command line, the files that it reads, and the files that it leaves."""

import random
import re

import pytest

SOURCE = """\
// Filters.

/// Blurs, by Größe.
/// A second line.
acme.blur(x: tensor<T>; radius: float64 = 1.5, edge: string = "wrap")
        -> (out: tensor<T>)
    T: floating // Not integers.
    valid edge: "wrap" "clamp"
    shape: like(x)
"""
OUTPUTS = {"acme.h", "acme_rules.h", "acme.c"}

SAVED = {
    "byte-order mark": "\N{BYTE ORDER MARK}" + SOURCE,
    "CR LF": SOURCE.replace("\n", "\r\n"),
    "CR": SOURCE.replace("\n", "\r"),
    "tabs": SOURCE.replace("    ", "\t"),
    "no indentation": SOURCE.replace("    ", ""),
    "trailing blanks": SOURCE.replace("\n", " \t\n"),
    "no last newline": SOURCE.rstrip(),
    "blank lines": "\n\n" + SOURCE.replace("\n", "\n\n"),
    "a comment at the end": SOURCE + "// The end",
    "a rule of slashes": "////////\n" + SOURCE,
    "Latin-1 in a plain comment": b"// Gr\xf6\xdfe\n" + SOURCE.encode(),
}

REFUSED = {
    "UTF-16": (SOURCE.encode("utf-16"), "acme.op: error: it is saved as UTF-16; save it as UTF-8"),
    "UTF-16 unmarked": (SOURCE.encode("utf-16-le"), "acme.op: error: it holds a NUL byte"),
    "Latin-1 documentation": (SOURCE.encode("latin-1"), "acme.op:3:17: error: byte 0xF6 is not UTF-8; save"),
    "Latin-1 string": (b'acme.f(; s: string = "caf\xe9")', "acme.op:1:26: error: byte 0xE9 is not UTF-8"),
    "empty": (b"", "acme.op: error: no operation is declared"),
    "only comments": (b"// Soon.\n", "acme.op: error: no operation is declared"),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_way_a_file_was_saved_changes_nothing(declare, generated, how):
    declare(SOURCE)
    plain = generated()
    assert set(plain) == OUTPUTS
    declare(SAVED[how])
    assert generated() == plain


@pytest.mark.parametrize("how", REFUSED)
def test_a_file_that_cannot_be_used_is_refused_with_the_reason(declare, how):
    source, message = REFUSED[how]
    assert declare(source, status=1).stderr.startswith(message)


def test_an_unreadable_path_is_named(declc, tmp_path):
    (tmp_path / "folder.op").mkdir()
    assert declc("--name", "a", "gone.op", status=1).stderr == "gone.op: error: No such file or directory\n"
    assert declc("--name", "a", "folder.op", status=1).stderr == "folder.op: error: Is a directory\n"


def test_a_malformed_declaration_leaves_the_old_outputs(declare, generated):
    declare(SOURCE)
    old = generated()
    declare(SOURCE.replace("blur", "sharpen") + "acme.broken(", status=1)
    assert generated() == old


def test_one_output_that_cannot_be_written_leaves_the_others_as_they_were(declare, generated, tmp_path):
    declare(SOURCE)
    (tmp_path / "acme.c").unlink()
    (tmp_path / "acme.c").mkdir()
    old = generated()
    assert (
        "acme.c: error: cannot write it: Is a directory"
        in declare(SOURCE.replace("blur", "sharpen"), status=1).stderr
    )
    assert generated() == old


def test_outputs_go_to_the_folder_given_which_must_exist(declare, generated, tmp_path):
    assert (
        "made/acme.h: error: cannot write it: No such file"
        in declare(SOURCE, "--dir", "made", status=1).stderr
    )
    (tmp_path / "made").mkdir()
    declare(SOURCE, "--dir", "made")
    assert {path.name for path in (tmp_path / "made").iterdir()} == OUTPUTS
    assert generated() == {}


def test_a_name_declared_in_two_files_is_reported_with_both_places(declare, tmp_path):
    (tmp_path / "first.op").write_text(SOURCE, encoding="utf-8")
    message = declare(SOURCE, "first.op", status=1).stderr
    assert message.startswith("acme.op:5:1: error: acme.blur is declared already, as acme.blur at first.op:5")


def test_only_built_in_operations_have_bare_names(declare, generated):
    declare(SOURCE.replace("acme.", ""), status=1)
    declare(SOURCE.replace("acme.", ""), "--builtin")
    assert b"opreg_ops_blur(" in generated()["acme.h"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "no file was given"),
        (["a.op"], "--name must be a C identifier"),
        (["--name", "my-ops", "a.op"], "--name must be a C identifier"),
        (["--name", "3d", "a.op"], "--name must be a C identifier"),
        (["--name", "math", "a.op"], "would hide the C library's <math.h>; choose another name"),
        (["--nope"], "usage: opreg-declc"),
    ],
)
def test_wrong_usage_has_status_2(declc, arguments, words):
    assert words in declc(*arguments, status=2).stderr


def test_help_goes_to_standard_output(declc):
    assert declc("--help").stdout.startswith("usage: opreg-declc")


def mutated(rng, pieces, vocabulary):
    """The pieces, with a few of them dropped, repeated, replaced or cut off."""
    pieces = list(pieces)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        word, byte = rng.choice(vocabulary), bytes([rng.randint(1, 255)])
        pieces[at : at + 1] = rng.choice([[b""], pieces[at : at + 6], [word], [word, pieces[at]], [byte]])
    return b"".join(pieces[: rng.randint(1, len(pieces))] if rng.random() < 0.1 else pieces)


def test_mutated_declarations_give_a_placed_error_or_code_that_compiles(declc, cc, root, tmp_path):
    paths = [*sorted(root.glob("kernels_decl/*/*.op")), root / "tests" / "declc" / "every_kind.op"]
    blocks = [block for path in paths for block in path.read_bytes().split(b"\n\n") if b"->" in block]
    samples = [re.findall(rb'//.*\n|"[^"\n]*"|\s+|[\w.]+|->|.', block) for block in blocks]
    vocabulary = sorted({piece for sample in samples for piece in sample})
    rng, accepted = random.Random(1), []
    for i in range(1000):
        source = mutated(rng, rng.choice(samples), vocabulary)
        (tmp_path / "m.op").write_bytes(source)
        done = declc("--builtin", "--name", f"m{i}", "m.op", status=None)
        if done.returncode == 0:
            accepted.append(f"m{i}.c")
        else:
            assert done.returncode == 1, source
            assert re.match(r"m\.op:(\d+:\d+: error: | error: no operation)", done.stderr), source
    assert len(accepted) > 20
    cc("-fsyntax-only", *accepted)
