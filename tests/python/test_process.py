"""The package and its process: import, entry points, threads, Ctrl-C, fork and exit. None judges a time."""

import shutil

import pytest

# A product that takes minutes, unless it is cancelled.
ENDLESS = """
    import opreg, os, signal, threading, time

    def endless(**options):
        ones = opreg.asarray(1.0).broadcast_to
        return opreg.ops.matmul(ones((2000, 5000)), ones((5000, 2000)), provider="reference", **options)

    def once_busy(context, action):
        def watch():
            while True:
                try:
                    context.threads = 1
                except opreg.BusyError:
                    return action()
                time.sleep(0.001)

        thread = threading.Thread(target=watch)
        thread.start()
        return thread

    context = opreg.Context()
"""


def test_importing_loads_no_plugin_and_no_heavy_module(python):
    code = """
        import sys
        before = set(sys.modules)
        import opreg
        print(sorted(name for name in set(sys.modules) - before if not name.startswith(("opreg", "_"))))
        print("/plugins/" in open("/proc/self/maps").read())
        sys.modules.update(numpy=None, torch=None, scipy=None)
        print(opreg.ops.add([1], 2).tolist(), all(hasattr(opreg, name) for name in opreg.__all__))
    """
    assert python(code).splitlines() == ["[]", "False", "[3] True"]


def test_entry_points_give_plugins_and_a_broken_one_a_warning(python, plugin_path, tmp_path):
    (tmp_path / "acme_echo").mkdir()
    shutil.copy(plugin_path("echo"), tmp_path / "acme_echo")
    (tmp_path / "acme.py").write_text(f"def path():\n    return {str(plugin_path('awkward'))!r}\n")
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info" / "METADATA").write_text("Name: acme\nVersion: 1\n")
    entries = "[opreg.plugins]\na = acme_echo\nb = acme:path\nc = gone\n"
    (tmp_path / "acme-1.dist-info" / "entry_points.txt").write_text(entries)
    code = """
        import opreg, subprocess, sys, warnings
        with warnings.catch_warnings(record=True) as caught:
            print(opreg.ops.echo.zero(dtype="int8").tolist(), opreg.Context("awkward").device)
        print(*[each.message for each in caught])
        subprocess.run([sys.executable, "-W", "ignore", "-m", "opreg", "run", "echo.zero", "dtype=int8"])
    """
    warning = "opreg skips the entry point c = gone: there is no package gone"
    assert python(code, env={"PYTHONUNBUFFERED": 1}).splitlines() == ["[0] awkward:0", warning, "[0]"]


def test_a_long_call_lets_other_threads_run_and_cancel_it(python):
    code = """
    once_busy(context, lambda: setattr(context, "cancelled", True))
    try:
        endless(device=context)
    except opreg.CancelledError:
        print("cancelled")
    """
    assert python(ENDLESS + code) == "cancelled"


@pytest.mark.parametrize("out", ["None", "opreg.empty((2000, 2000))"])
def test_ctrl_c_ends_a_long_call_and_the_context_works_on(python, out):
    code = f"""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    once_busy(context, lambda: os.kill(os.getpid(), signal.SIGINT))
    try:
        endless(device=context, out={out})
    except KeyboardInterrupt:
        print(opreg.ops.add(1, 2, device=context).item())
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        print("again")
    """
    assert python(ENDLESS + code) == "3\nagain"


def test_a_call_goes_on_after_a_handler_that_raises_nothing(python):
    code = """
    signals = []

    def handler(*_):
        signals.append(1)
        if len(signals) == 2:
            raise SystemExit(print("twice"))
        once_busy(context, lambda: os.kill(os.getpid(), signal.SIGINT))

    signal.signal(signal.SIGINT, handler)
    once_busy(context, lambda: os.kill(os.getpid(), signal.SIGINT))
    endless(device=context)
    """
    assert python(ENDLESS + code) == "twice"


def test_threads_call_at_once_from_the_very_start(python, plugin_path):
    code = """
        import opreg
        from concurrent.futures import ThreadPoolExecutor

        def work(number):
            x = opreg.ops.full(shape=5000, value=number, dtype="f32")
            y = x.to("awkward")
            for _ in range(5):
                x, y = opreg.ops.negative(opreg.ops.add(x, x)), opreg.ops.add(y, y)
            return x[-1].item(), y[-1].item()

        with ThreadPoolExecutor(4) as pool:
            print(list(pool.map(work, range(16))) == [(-32 * i, 32 * i) for i in range(16)])
            opreg.kernel("negative")(lambda x: opreg.ops.multiply(x, -2))
            print(list(pool.map(work, range(16))) == [(-1024 * i, 32 * i) for i in range(16)])
    """
    assert python(code, env={"OPREG_PLUGIN_PATH": plugin_path("awkward")}) == "True\nTrue"


def test_a_forked_child_has_the_cpu_and_is_refused_the_parents_device(python, plugin_path):
    code = """
    import sys, warnings
    warnings.simplefilter("ignore", DeprecationWarning)
    x = opreg.ops.full(shape=10**6, value=1, dtype="f32")
    opreg.ops.exp(x)
    y = opreg.ops.add(x[:2], x[:2], device="awkward")
    threading.Thread(target=endless, kwargs={"device": context}, daemon=True).start()
    once_busy(context, lambda: None).join()
    if os.fork() == 0:
        print(opreg.ops.sum(opreg.ops.add(x, x)).item())
        for call in (lambda: opreg.ops.add(y, y), y.tolist):
            try:
                call()
            except opreg.UnavailableError as error:
                print("fork" in str(error))
        sys.exit()
    print(os.wait()[1], y.tolist())
    """
    settings = {"OPREG_PLUGIN_PATH": plugin_path("awkward"), "OPREG_THREADS": 2}
    assert python(ENDLESS + code, env=settings).splitlines() == ["2000000.0", "True", "True", "0 [2.0, 2.0]"]


def test_the_process_ends_cleanly_with_everything_in_use(python, plugin_path):
    code = """
    import atexit, sys
    opreg.kernel("exp")(lambda x: time.sleep(0.001) or x)
    x = opreg.ops.full(shape=5000, value=1, dtype="f32")

    def spin():
        while True:
            opreg.ops.exp(x)

    threading.Thread(target=spin, daemon=True).start()
    threading.Thread(target=endless, kwargs={"device": context}, daemon=True).start()
    once_busy(context, lambda: None).join()
    shared = opreg.constant(memoryview(bytearray(8)).cast("f"))
    device = opreg.Context("awkward")
    sys.cycle = [opreg.ops.add(shared, shared, device=device), opreg.prepare("exp", shared)]
    sys.cycle += [x.__dlpack__(), device, sys.cycle]
    atexit.register(lambda: print(opreg.ops.exp(2).item()))
    """
    assert python(ENDLESS + code, env={"OPREG_PLUGIN_PATH": plugin_path("awkward")}) == "2.0"


def test_the_manuals_examples_print_what_it_says(python, root):
    page = str(root / "docs" / "python.md")
    report = python(f"import doctest; print(doctest.testfile({page!r}, module_relative=False))")
    assert "failed=0" in report, report
    assert "attempted=0" not in report


def test_the_stubs_have_every_built_in_operation(package, build):
    stubs = (build / "python" / "opreg" / "ops.pyi").read_text()
    compile(stubs, "ops.pyi", "exec")
    built_in = [each.name for each in package.operations() if "." not in each.name]
    assert "softmax" in built_in
    assert [name for name in built_in if f"def {name}(" not in stubs] == []
