"""What opreg-bench prints and refuses. No test looks at a speed."""

import math
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

FAULTY_PLUGIN = """
#include <opreg/ops.h>

static opreg_status add(opreg_context *ctx, const opreg_tensor *x1, const opreg_tensor *x2,
                        opreg_tensor *out) {
    const float *a = opreg_tensor_data(x1), *b = opreg_tensor_data(x2);
    float *sum = opreg_tensor_data(out);
    for (int64_t i = 0; i < opreg_tensor_count(out) - 1; i++)
        sum[i] = a[i] + b[i];
    return OPREG_OK;
}

static opreg_status sum(opreg_context *ctx, const opreg_tensor *x, opreg_int64_list axis, bool keepdims,
                        opreg_tensor *out) {
    double total = 0;
    for (int64_t i = 1; i < opreg_tensor_count(x); i++)
        total += ((const float *)opreg_tensor_data(x))[i];
    *(float *)opreg_tensor_data(out) = (float)total;
    return OPREG_OK;
}

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static const opreg_kernel kernels[] = {OPREG_KERNEL(add, "cpu", OPREG_FLOAT32, add),
                                           OPREG_KERNEL(sum, "cpu", OPREG_FLOAT32, sum)};
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(faulty, load)
"""


@pytest.fixture
def bench(build, program):
    if "\nOPREG_PEERS:PATH=\n" in (build / "CMakeCache.txt").read_text():
        pytest.skip("opreg-bench is built only with -DOPREG_PEERS")
    return program(build / "bin" / "opreg-bench")


@pytest.fixture
def other_lib(bench, build, tmp_path):
    """A copy of the library and its plugins, for LD_LIBRARY_PATH."""
    return shutil.copytree(
        build / "lib", tmp_path / "lib", symlinks=True, ignore=shutil.ignore_patterns("*.a")
    )


def test_json_is_alone_on_stdout_and_has_the_documented_keys(bench):
    rows = bench.json("dispatch", "--quick")
    assert {"add/prepared", "add/handle", "add/name", "noop/handle", "noop/name"} <= {r["case"] for r in rows}
    for row in rows:
        assert list(row) == ["suite", "case", "threads", "peer", "ours_ns", "peer_ns"]
        assert row["suite"] == "dispatch"
        assert row["ours_ns"] > 0
        assert row["peer_ns"] > 0


@pytest.mark.parametrize("suite", ["dense", "sparse"])
def test_small_cases_agree_with_their_peers_on_the_threads_asked_for(bench, suite):
    globs = [suite, "--case", "*/1e3", "--case", "matmul/64", "--case", "*/stencil5-100"]
    listed = bench("--list", *globs).stdout.splitlines()
    rows = bench.json("--quick", "--threads", 2, *globs)
    assert [f"{row['suite']} {row['case']}" for row in rows] == listed
    assert {row["threads"] for row in rows} == {2}


def test_the_headline_has_its_means_shares_and_chart(bench, tmp_path):
    names = ["add/1e3", "sum/all/1e3", "matmul/64"]
    cases = [word for name in (*names, "multiply/1e3") for word in ("--case", name)]
    done = bench("dense", "--quick", "--threads", 1, "--markdown", "--chart", "chart.svg", *cases)
    table = done.stdout.split("### headline, 1 thread")[1].split("###")[0].replace("*", "")
    rows = [line.strip("| ").split(" | ") for line in table.strip().splitlines()[2:]]
    assert [row[0] for row in rows] == names
    assert [row[5].split()[-1] for row in rows] == ["GB/s", "GB/s", "GFLOP/s"]
    means = re.search(r"is (\S+) against the fastest peer .*\nand (\S+) against libtorch", done.stdout)
    for mean, column in zip(means.groups(), (3, 4), strict=True):
        # Both are printed with three digits.
        assert float(mean) == pytest.approx(
            math.prod(float(row[column]) for row in rows) ** (1 / 3), rel=0.03
        )
    texts = [each.text for each in ElementTree.parse(tmp_path / "chart.svg").iter()]
    assert {*names, *means.groups()} <= set(texts)
    assert "multiply/1e3" not in texts


def test_a_wrong_result_fails_the_run_and_stops_no_other_case(bench, other_lib, root, build):
    plugin = other_lib / "opreg" / "plugins" / "faulty.so"
    includes = [f"-I{root}/include", f"-I{build}/include"]
    subprocess.run(
        ["cc", "-shared", "-fPIC", *includes, "-xc", "-", "-o", plugin],
        input=FAULTY_PLUGIN,
        text=True,
        check=True,
    )
    cases = ["--case", "add/1e3", "--case", "sum/all/1e3", "--case", "multiply/1e3"]
    done = bench("--quick", "--threads", 1, *cases, env={"LD_LIBRARY_PATH": other_lib}, status=1)
    assert (
        "add/1e3, threads = 1: opreg and libtorch add disagree on output 0: the bits of element 999"
        in done.stderr
    )
    assert "sum/all/1e3, threads = 1: opreg and libtorch sum disagree" in done.stderr
    assert "multiply/1e3" in done.stdout
    assert "add/1e3" not in done.stdout
    done = bench("--compare", "--threads", 1, *cases, env={"LD_LIBRARY_PATH": other_lib}, status=1)
    assert done.stdout == "dense: 1 runs agree with their peers, and 2 failed\n"


def test_a_plugin_that_does_not_load_fails_the_run(bench, other_lib):
    (other_lib / "opreg" / "plugins" / "cpu.so").write_bytes(b"not a library")
    done = bench("--case", "add/1e3", env={"LD_LIBRARY_PATH": other_lib}, status=1)
    assert "did not load" in done.stderr


def test_tuning_variables_do_not_reach_the_peers(bench):
    env = {"MKL_VERBOSE": 1, "ONEDNN_VERBOSE": 1}  # Either would print to stdout.
    rows = bench.json("dense", "--quick", "--threads", 1, "--case", "matmul/64", env=env)
    assert [row["case"] for row in rows] == ["matmul/64"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dence"], "the suites are dispatch, dense, sparse, stats, device"),
        (["dense", "sparse"], "second suite"),
        (["--case", "nothing*"], "no case matches"),
        (["--case"], "--case needs a value"),
        (["--threads", "0"], "not '0'"),
        (["--threads", "2x"], "not '2x'"),
        (["--json", "--markdown"], "does not go with"),
        (["--compare", "--chart", "a.svg"], "does not go with"),
        (["sparse", "--chart", "a.svg"], "none is chosen"),
        (["--fast"], "no option --fast"),
    ],
)
def test_wrong_usage_names_its_cause(bench, arguments, message):
    done = bench(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""
