"""Traces are files of the Trace Event Format, which Perfetto opens."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def events(tmp_path):
    """Reads t.json, checks what the format asks of complete events, and gives those of one category."""

    def read(category):
        trace = json.loads((tmp_path / "t.json").read_bytes().decode())
        for event in trace["traceEvents"]:
            assert event["ph"] == "X" and event["ts"] >= 0 and event["dur"] >= 0
            assert isinstance(event["pid"], int) and isinstance(event["tid"], int)
        assert trace["droppedEvents"] == 0
        assert not list(tmp_path.glob(".opreg-*"))
        return [event for event in trace["traceEvents"] if event["cat"] == category]

    return read


@pytest.fixture
def traced(opreg):
    opreg.env["OPREG_TRACE"] = "t.json"
    return opreg


def test_a_call_is_recorded_with_its_kernel(traced, events):
    traced("run", "add", "[1]", "[2]", "--dtype", "f32")
    (call,) = [event for event in events("call") if event["name"] == "add"]
    key = {"device": "cpu", "dtype": "float32", "format": "dense"}
    assert call["args"] == {"provider": "cpu", "status": "ok", **key}


def test_a_kernels_own_call_lies_within_it(traced, plugin, events):
    plugin(mark="opreg_ops_exp(ctx, x, out)")
    traced("run", "exp", "0")
    calls = {event["args"]["provider"]: event for event in events("call") if event["name"] == "exp"}
    outer, inner = calls["acme"], calls["cpu"]
    assert outer["ts"] < inner["ts"] and inner["ts"] + inner["dur"] < outer["ts"] + outer["dur"]


def test_failures_are_recorded_whatever_their_names(traced, events, tmp_path):
    (tmp_path / "p" / os.fsdecode(b'a"\\\t\xff\xc3\xa9.so')).write_text("text")
    traced("run", "exp", "1", "--dtype", "i32", status=1)
    loads = {event["name"]: event["args"]["status"] for event in events("load")}
    assert loads.items() >= {'a"\\\t\ufffd\u00e9': "bad file", "operations": "ok"}.items()
    assert [event["args"]["status"] for event in events("call") if event["name"] == "exp"] == ["no kernel"]


def test_a_crash_leaves_the_old_trace(traced, plugin, tmp_path):
    (tmp_path / "t.json").write_text("old")
    plugin(prelude="#include <signal.h>", mark="raise(SIGKILL)")
    traced("run", "exp", "0", status=-9)
    assert (tmp_path / "t.json").read_text() == "old"
    assert not list(tmp_path.glob(".opreg-*"))


@pytest.mark.parametrize(("path", "cause"), [("absent/t.json", "No such file"), ("p", "Is a directory")])
def test_a_trace_that_cannot_be_written_is_an_error_before_any_work(opreg, tmp_path, path, cause):
    done = opreg("run", "exp", "0", env={"OPREG_TRACE": path}, status=1)
    assert f"cannot write the trace {tmp_path}/{path}: {cause}" in done.stderr
    assert not done.stdout


def test_a_full_disk_is_an_error(opreg):
    assert "No space left" in opreg("run", "exp", "0", env={"OPREG_TRACE": "/dev/full"}, status=1).stderr


def test_a_named_pipe_gets_the_whole_trace(opreg, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cat", tmp_path / "pipe"], stdout=subprocess.PIPE) as reader:
        try:
            opreg("run", "exp", "0", env={"OPREG_TRACE": "pipe"}, timeout=60)
            assert json.load(reader.stdout)["traceEvents"][-1]["name"] == "exp"
        finally:
            reader.kill()


BUSY_HOST = """
#include <opreg/opreg.h>
#include <opreg/ops.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *unused) {
    opreg_context *ctx;
    float number = 0;
    opreg_tensor x = opreg_tensor_wrap(&number, OPREG_FLOAT32, 0, NULL);
    if (opreg_context_create(NULL, &ctx))
        abort();
    for (int i = 0; i < 1500; i++)
        if (opreg_ops_add(ctx, &x, &x, &x))
            abort();
    opreg_context_destroy(ctx);
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    pthread_join(other, NULL);
    if (fork() == 0)
        exit(work(NULL) != NULL);
    wait(NULL);
    return access("t.json", F_OK) == 0;
}
"""


def test_every_threads_calls_are_written_at_exit_and_a_forked_child_writes_nothing(host, events):
    host(BUSY_HOST)(env={"OPREG_TRACE": "t.json"})
    threads = [event["tid"] for event in events("call")]
    assert [threads.count(thread) for thread in set(threads)] == [1500, 1500]
