"""opreg check as a command: what it selects, what it refuses to call a pass, and how it reports."""

import os
import pty
import subprocess

import pytest


@pytest.fixture
def broken(plugin_path):
    return plugin_path("broken")


def cases_of(opreg, *arguments):
    return opreg("check", "--verbose", *arguments).stderr.splitlines()


def test_every_kernel_but_the_references_is_checked_by_default(opreg, cpu_kernels):
    def keys(kernels):
        return sorted((k["op"], k["dtype"], k["format"], k["provider"]) for k in kernels)

    listed = [kernel for kernel in cpu_kernels if kernel["provider"] != "reference"]
    assert keys(opreg.json("check", "--case", "small-1")["kernels"]) == keys(listed)


def test_the_reference_gives_the_same_results_in_every_layout(opreg, reach):
    report = opreg.json(
        "check", "--provider", "reference", "--quick", *(() if reach == "kernels" else ("--sample", 2))
    )
    assert report["passed"] > 100
    # Only the cases that are drawn with an index out of range, or a size beyond a limit.
    indexed = {"take", "take_along_axis", "scatter_add", "embedding", "embedding_grad"}
    limited = {form + name for form in "dpqr" for name in ("wilcox", "signrank")}
    assert {kernel["op"] for kernel in report["kernels"] if kernel["refused"]} <= indexed | limited


def test_a_case_is_the_same_alone_as_among_the_others(opreg, broken):
    arguments = ("spmv", "--plugin", broken)
    (alone,) = cases_of(opreg, *arguments, "--case", "mixed-9")
    assert alone in cases_of(opreg, *arguments)


def test_another_seed_draws_other_cases(opreg, broken):
    arguments = ("exp", "--plugin", broken, "--case", "odd-*")
    assert cases_of(opreg, *arguments) == cases_of(opreg, *arguments, "--seed", 0)
    assert cases_of(opreg, *arguments) != cases_of(opreg, *arguments, "--seed", 1)


def test_quick_and_thorough_runs_nest_around_the_usual_one(opreg, broken):
    arguments = ("exp", "--plugin", broken, "--case", "[ms]*")
    quick, usual, thorough = (
        set(cases_of(opreg, *arguments, *more)) for more in (["--quick"], [], ["--thorough"])
    )
    assert quick < usual < thorough


def test_without_forks_a_fault_is_found_all_the_same(opreg, broken):
    arguments = ("check", "add", "--plugin", broken, "--quick")
    options = {"env": {"OPREG_BROKEN_FAULT": "nan"}, "status": 1}
    assert opreg(*arguments, "--no-fork", **options).stdout == opreg(*arguments, **options).stdout


def test_jobs_change_nothing_in_the_report(opreg, broken):
    arguments = ("check", "--plugin", broken, "--quick")
    options = {"env": {"OPREG_BROKEN_FAULT": "nan"}, "status": 1}
    assert opreg(*arguments, "--jobs", 3, **options).stdout == opreg(*arguments, **options).stdout
    assert "not both" in opreg("check", "--jobs", 2, "--no-fork", status=2).stderr


def test_an_operation_without_a_reference_kernel_is_unchecked(opreg, plugin_path):
    done = opreg("check", "--plugin", plugin_path("broken_vendor"), status=1)
    assert "unchecked acme.picky" in done.stdout
    assert "reference has no kernel to compare with" in done.stdout
    assert "0 of 1 kernels passed, 1 unchecked" in done.stdout


def test_an_operation_that_accepts_no_drawn_case_is_unchecked(opreg, plugin_path):
    arguments = ("--plugin", plugin_path("broken_vendor"), "--provider", "broken_vendor")
    (kernel,) = opreg.json("check", *arguments, "--against", "broken_vendor", status=1)["kernels"]
    assert kernel["result"] == "unchecked"
    assert "add a 'case:' clause" in kernel["reason"]


def test_a_case_that_the_operation_lacks_is_no_pass(opreg, broken):
    assert (
        "it has no case 'broadcast-1'"
        in opreg("check", "exp", "--plugin", broken, "--case", "broadcast-1", status=1).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["sofmax"], 1, "did you mean 'softmax'"),
        (["exp", "--dtype", "int8"], 1, "nothing to check: on cpu there is no kernel for 'exp' with int8"),
        (["exp", "--against", "cpu", "--provider", "operations"], 1, "for 'exp' from operations\n"),
        (["--provider", "nobody"], 1, "nobody"),
        (["--against", "nobody"], 1, "nobody"),
        (["--device", "abacus"], 1, "abacus"),
        (["--plugin", "missing.so"], 1, "--plugin missing.so: No such file"),
        (["--plugin", "."], 1, "there is no plugin"),
        (["--case", "odd"], 2, "odd-3"),
        (["--dtype", "float33"], 2, "float33"),
        (["--seed", "-1"], 2, "--seed takes a whole number"),
        (["--quick", "--thorough"], 2, "not both"),
    ],
)
def test_a_run_that_can_check_nothing_says_why(opreg, arguments, status, words):
    done = opreg("check", *arguments, status=status)
    assert words in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("no-kernels", "nothing to check"),
        ("load-refusal", "no driver today"),
        ("load-crash", "broken.so was killed by signal 6"),
    ],
)
def test_a_plugin_that_gives_no_kernels_does_not_pass(opreg, broken, fault, words):
    assert words in opreg("check", "--plugin", broken, env={"OPREG_BROKEN_FAULT": fault}, status=1).stderr


def test_a_plugin_that_failed_to_load_is_named_wherever_its_kernels_are_missed(opreg, broken):
    env, note = {"OPREG_CPU_ISA": "avx3"}, "note: the plugin cpu failed to load: "
    nothing = opreg("check", "add", env=env, status=1).stderr
    assert note in nothing
    assert "no kernel for 'add' besides those of reference" in nothing
    assert note in opreg("explain", "add", env=env).stderr
    assert note in opreg("check", "add", "--case", "small-1", env=env | {"OPREG_PLUGIN_PATH": broken}).stderr
    assert opreg("explain", "add").stderr == ""


def test_a_folder_fails_if_any_plugin_in_it_does_not_load(opreg, broken, tmp_path):
    (tmp_path / "right.so").symlink_to(broken)
    assert opreg.json("check", "--plugin", tmp_path, "--case", "small-1")["passed"] == 11
    (tmp_path / "short.so").write_bytes(broken.read_bytes()[:2000])
    done = opreg("check", "--plugin", tmp_path, "--case", "small-1", status=1)
    assert "short.so" in done.stderr
    assert "11 of 11 kernels passed" in done.stdout
    assert "a plugin did not load" in done.stdout


def test_progress_is_shown_on_a_terminal_only(opreg, broken):
    arguments = ["check", "add", "--plugin", str(broken), "--case", "small-1"]
    assert opreg(*arguments).stderr == ""
    screen, terminal = pty.openpty()
    env = opreg.env | {"TERM": "xterm"}
    subprocess.run([opreg.path, *arguments], env=env, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert b"[2/3] add float32" in shown


def test_equal_products_that_all_underflow_may_all_round_one_way(opreg):
    # Both operands of this case repeat one element, and one of them is subnormal.
    words = ("matmul", "--provider", "cpu", "--dtype", "complex128", "--case", "mixed-2", "--seed", 2)
    assert opreg.json("check", *words)["ok"]
