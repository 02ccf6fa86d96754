"""Calls from Python: their arguments, results and errors, on the CPU and on a device."""

import inspect
import pickle

import numpy as np
import pytest


def text_of(tensor):
    return bytes(tensor).partition(b"\0")[0].decode()


def floats(*values):
    return np.array(values, "float32")


def test_a_call_by_name_and_a_function_give_numpys_result(opreg, ops):
    a, b = np.arange(6.0).reshape(2, 3), np.arange(12.0).reshape(3, 4)
    assert np.array_equal(opreg.call("matmul", a, b), a @ b)
    assert np.array_equal(ops.matmul(x2=b, x1=a, provider="reference"), a @ b)
    assert np.array_equal(ops.sum(a, 1, keepdims=True), a.sum(1, keepdims=True))
    assert np.array_equal(ops.less(a, a[::-1]), a < a[::-1])
    assert np.array_equal(ops.add(a[:, :1], a[0]), a[:, :1] + a[0])
    assert ops.abs(np.array([3 + 4j], "complex64")).tolist() == [5]


@pytest.mark.parametrize(
    ("name", "inputs", "dtype", "wanted"),
    [
        ("add", (1, 2), "int64", 3),
        ("add", (1, [0.5, 2]), "float64", [1.5, 3]),
        ("add", (1, 2j), "complex128", 1 + 2j),
        ("add", (floats(1), 2), "float32", [3]),
        ("add", (np.float32(1), 2), "float32", 3),
        ("add", (range(2), np.array([1, 1], "uint8")), "uint8", [1, 2]),
        ("add", (np.array([0], "uint64"), 2**64 - 1), "uint64", [2**64 - 1]),
        ("sqrt", ([[4], (9,)],), "float64", [[2], [3]]),
        ("sqrt", ([floats(4), [np.int8(9)]],), "float64", [[2], [3]]),
        ("sqrt", ([],), "float64", []),
        ("where", ([True, False], 1, floats(5, 6)), "float32", [1, 6]),
        ("take", (floats(5, 6), [1, 0]), "float32", [6, 5]),
        ("take", (floats(5, 6), []), "float32", []),
        ("clip", (floats(1, 9), None, 5), "float32", [1, 5]),
    ],
)
def test_numbers_and_lists_take_the_dtype_that_the_call_needs(opreg, name, inputs, dtype, wanted):
    result = opreg.call(name, *inputs)
    assert (result.dtype, result.tolist()) == (dtype, wanted)


def test_lists_of_inputs_and_several_outputs(ops):
    assert ops.concat([floats(1), [2, 3]]).tolist() == ops.concat(floats(1), [2], [3]).tolist() == [1, 2, 3]
    assert ops.concat(floats(1)).tolist() == [1]
    assert [each.tolist() for each in ops.split([1, 2, 3], sizes=np.array([1, 2]))] == [[1], [2, 3]]
    values, indices = ops.top_k([1.0, 3.0, 2.0], k=2)
    assert (values.tolist(), indices.tolist()) == ([3, 2], [1, 2])
    assert ops.nonzero([0, 7, 0, 7]).tolist() == [[1], [3]]


def test_a_dtype_is_a_name_or_a_type(ops):
    for dtype in ("F32", np.float32, np.dtype("float32")):
        assert ops.astype([1], dtype).dtype == "float32"
    assert ops.full(shape=(2,), value=np.int8(3), dtype=int).tolist() == [3, 3]


def test_every_kind_of_attribute_reaches_c_as_the_command_passes_it(
    ops, build, program, plugin_path, tmp_path
):
    given = dict(log=True, i=-3, l=2**40, h=0.5, f=1, d=2.5, s=3, t="int8", y="NHWC", p="cpu", kernel="k")
    given |= dict(sizes=[1, 2], bs=[True, False], ls=[7], fs=[1, 0.5], ds=[0.25], texts=["a", "b"])
    words = [f"{name}={value}".replace(" ", "").replace("'", '"') for name, value in given.items()]
    words = [word.replace("True", "true").replace("False", "false") for word in words]
    command = program(build / "bin" / "opreg")
    command(
        "run",
        "kinds.required",
        *words,
        "is=[4]",
        "-o",
        "text.npy",
        env={"OPREG_PLUGIN_PATH": plugin_path("kinds")},
    )
    wanted = text_of(np.load(tmp_path / "text.npy"))
    assert str(2**40) in wanted
    assert text_of(ops.kinds.required(**given, is_=[4])) == wanted
    assert text_of(getattr(ops, "kinds.required")(**given, **{"is": 4})) == wanted


def test_out_is_written_and_given_back(ops):
    x, wide = floats(1, 2), np.zeros(4, "float32")
    view = wide[::-2]
    assert ops.add(x, x, out=view) is view
    assert wide.tolist() == [0, 4, 0, 2]
    assert ops.add(x, x[::-1], out=x).tolist() == [3, 3]
    assert ops.add(1, 2, out=np.zeros((), "int8")) == 3
    values, indices = ops.top_k(floats(1, 5, 3), k=2, out=(x, None))
    assert values is x
    assert (x.tolist(), indices.tolist()) == ([5, 3], [1, 2])
    pieces = [np.zeros(1, "float32"), np.zeros(1, "float32")]
    assert ops.split(x, sizes=[1, 1], out=pieces) is pieces
    assert np.concatenate(pieces).tolist() == [5, 3]


RECURSIVE = []
RECURSIVE.append(RECURSIVE)


@pytest.mark.parametrize(
    ("name", "inputs", "keywords", "kind", "words"),
    [
        ("addd", (), {}, ValueError, "did you mean 'add'"),
        ("add\0", (), {}, ValueError, "NUL"),
        (3, (), {}, TypeError, "must be a str"),
        ("add", (1,), {}, TypeError, "x2 is missing"),
        ("add", (1, 2, 3), {}, TypeError, "too many"),
        ("add", (1, 2), {"x1": 1}, TypeError, "x1 is given twice"),
        ("sum", (1,), {"axs": 0}, TypeError, "did you mean 'axis'"),
        ("sum", (1,), {"keepdims": "yes"}, TypeError, "takes a bool, not a string"),
        ("sum", (1,), {"axis": [0, "a"]}, TypeError, "sum: axis: item 1"),
        ("sum", (1,), {"axis": {}}, TypeError, "sum: axis: .*dict"),
        ("sum", ([1],), {"axis": 3}, ValueError, "axis"),
        ("astype", (1, object), {}, TypeError, "no dtype"),
        ("add", ([1, 2], [1, 2, 3]), {}, ValueError, "do not broadcast"),
        ("add", (floats(1), np.ones(1)), {}, TypeError, "float32.*float64|float64.*float32"),
        ("add", (np.ones(1, "int8"), 0.5), {}, TypeError, "add: x2: 0.5 is no int8"),
        ("add", (np.ones(1, "uint8"), 256), {}, ValueError, "256 does not fit in uint8"),
        ("add", (np.ones(1, "uint64"), -1), {}, ValueError, "-1 does not fit in uint64"),
        ("add", ([[1], [2, 3]], 1), {}, ValueError, "add: x1: its lists are ragged"),
        ("add", ([1, [2]], 1), {}, ValueError, "ragged"),
        ("add", (RECURSIVE, 1), {}, ValueError, "over 16 deep"),
        ("add", ([None], 1), {}, TypeError, "no number"),
        ("add", ("a", 1), {}, TypeError, "takes a dense tensor, not a string"),
        ("add", ({}, 1), {}, TypeError, "not dict"),
        ("add", (np.array(["a"]), 1), {}, TypeError, "no dtype"),
        ("add", (np.zeros((1,) * 17), 1), {}, ValueError, "17"),
        ("exp", (np.ones(1, "int8"),), {}, TypeError, "int8"),
        ("concat", ([],), {}, ValueError, "xs"),
        ("take", ([1], [5]), {}, ValueError, "5"),
        ("add", (1, 2), {"device": "nowhere"}, ValueError, "unknown device 'nowhere'"),
        ("add", (1, 2), {"device": 0}, TypeError, "must be a str"),
        ("add", (np.ones(1), 2), {"device": "awkward"}, TypeError, "float64"),
        ("add", (1, 2), {"provider": "nobody"}, ValueError, "unknown provider"),
        ("add", (1, 2), {"out": [0]}, TypeError, "an array to write to, not list"),
        ("add", ([1.0], 2), {"out": np.ones(2)}, ValueError, "shape"),
        ("top_k", ([1.0], 1), {"out": np.ones(1)}, TypeError, "tuple of its 2 outputs"),
        ("full", (), {"shape": [2**58], "value": 0, "dtype": "f32"}, MemoryError, "out of memory"),
    ],
)
def test_bad_input_raises_with_a_message(opreg, name, inputs, keywords, kind, words):
    with pytest.raises(kind, match=words) as raised:
        opreg.call(name, *inputs, **keywords)
    assert isinstance(raised.value, opreg.Error)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), copy.args, copy.status) == (raised.type, raised.value.args, raised.value.status)
    assert opreg.call("add", 1, 2).item() == 3


def test_every_function_has_its_declarations_signature_and_text(opreg, ops):
    for operation in opreg.operations():
        function = getattr(ops, operation.name)
        names = [name.removesuffix("_") for name in inspect.signature(function).parameters if name != "more_"]
        declared = [each.name for each in operation.inputs + operation.attributes]
        assert names == [*declared, "device", "provider", "out"]
        assert operation.doc.strip() in function.__doc__
    assert str(inspect.signature(ops.softmax)).startswith("(x, axis=-1, dtype=None, *, device=None")
    assert {"add", "kinds"} <= set(dir(ops))
    assert "required" in dir(ops.kinds)
    assert pickle.loads(pickle.dumps(ops.add)) is ops.add
    with pytest.raises(AttributeError, match="did you mean 'softmax'"):
        _ = ops.sofmax


def test_results_stay_on_their_device(opreg, ops):
    before = opreg.counts()
    x = y = opreg.asarray(floats(1, 2), device="awkward")
    for _ in range(10):
        y = ops.add(y, x)
    assert (y.device, repr(y)) == ("awkward:0", "<opreg.Tensor float32[2] on awkward:0>")
    assert opreg.counts().downloads == before.downloads
    assert np.from_dlpack(y).tolist() == np.asarray(y).tolist() == [11, 22]
    after = opreg.counts()
    assert (after.uploads - before.uploads, after.downloads - before.downloads) == (1, 1)
    assert ops.sqrt(y[:1], device="cpu").device == "cpu"
    assert ops.add([1.0], [2], device="awkward").dtype == "float32"
    with pytest.raises(ValueError, match="copy"):
        np.asarray(y, copy=False)
    with pytest.raises(BufferError):
        np.from_dlpack(y, copy=False)


def test_a_constant_goes_up_once_and_an_array_each_time(opreg, ops):
    context, array = opreg.Context("awkward"), floats(1, 2)
    weights = opreg.constant(array)
    for _ in range(3):
        assert ops.add(weights, weights, device=context).tolist() == [2, 4]
    assert context.counts.uploads == 1
    out = floats(0, 0)
    for _ in range(3):
        ops.add(weights, array, device=context, out=out)
    assert (context.counts.uploads, out.tolist()) == (4, [2, 4])


def test_a_late_failure_reaches_the_wait(opreg, ops):
    ops.awkward.control(fault="late")
    ops.add(floats(1), floats(1), device="awkward")
    with pytest.raises(opreg.Error, match="add"):
        opreg.wait()
    opreg.wait()
    opreg.trim()


def test_a_late_failure_that_a_read_raised_fails_no_later_call(opreg, ops):
    ops.awkward.control(fault="late")
    spoilt = ops.add(floats(1), floats(1), device="awkward")
    for _ in range(2):
        with pytest.raises(opreg.Error, match="add failed after it was queued"):
            spoilt.tolist()
    assert ops.add(floats(1), floats(1), device="awkward", out=floats(0)).tolist() == [2]


def test_a_context_has_its_own_settings(opreg, ops):
    with pytest.raises(opreg.NoKernelError, match="no kernel for sort on awkward"):
        ops.sort(floats(2, 1), device="awkward")
    context = opreg.Context("awkward", fallback=True)
    assert ops.sort(floats(2, 1), device=context).tolist() == [1, 2]
    assert context.counts.fallbacks == 1
    pinned = opreg.Context(provider="reference", threads=3)
    assert opreg.explain_call("add", 1, 2, device=pinned, provider="cpu").chosen.provider == "cpu"
    assert (opreg.explain("add", device=pinned).chosen.provider, pinned.threads) == ("reference", 3)
    pinned.cancelled = True
    with pytest.raises(opreg.CancelledError):
        ops.add(1, 2, device=pinned)
    pinned.cancelled = False
    assert ops.add(1, 2, device=pinned).item() == 3


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_a_prepared_call_runs_on_new_data(opreg, device):
    x = floats(1, 2)
    prepared = opreg.prepare("add", x, opreg.constant(floats(10, 20)), device=device)
    x += 1
    prepared.run()
    assert (prepared.provider, prepared.outputs[0].tolist()) == (device, [12, 23])
    prepared.bind(x1=[5, 6])
    prepared.run()
    assert prepared.outputs[0].tolist() == [15, 26]
    with pytest.raises(ValueError, match=r"prepared for \[2\]"):
        prepared.bind(x1=floats(1))
    with pytest.raises(TypeError, match="no input or output 'x3'"):
        prepared.bind(x3=x)
    kept = prepared.outputs[0]
    del prepared
    assert kept.tolist() == [15, 26]


@pytest.mark.parametrize("way", ["call", "prepare", "infer", "explain_call"])
def test_a_missing_argument_is_a_type_error(opreg, way):
    with pytest.raises(TypeError, match="x2 is missing"):
        getattr(opreg, way)("add", 1)


def test_distributions_take_numbers_and_blame_an_array_of_integers(ops):
    assert ops.dbinom([0, 1], size=2, prob=0.5, log=True).tolist() == pytest.approx(np.log([0.25, 0.5]))
    assert ops.rnorm(n=4).tolist() == ops.rnorm(0, 1, (2, 2)).reshape(4).tolist()
    with pytest.raises(TypeError, match="another input's dtype, int64"):
        ops.dbinom(np.arange(3), 2, 0.5)


def test_infer_gives_shapes_without_running(opreg):
    huge = opreg.empty((2**20, 2**20), "f32", "awkward")
    assert opreg.infer("matmul", huge, huge[:, :3]) == ("float32", (2**20, 3), "dense")
    assert opreg.infer("nonzero", [[1]]).shape == (-1, 2)
    assert [plan.shape for plan in opreg.infer("split", [1, 2, 3], sizes=[1, 2])] == [(1,), (2,)]


def test_the_lists_agree_with_the_command(opreg, build, program):
    command = program(build / "bin" / "opreg")
    listed = command.json("list", "s*", "--device", "cpu", "--dtype", "f32")
    ours = opreg.kernels("s*", device="CPU", dtype="f32")
    assert len(listed) > 10
    assert [{key: getattr(kernel, key) for key in listed[0]} for kernel in ours] == listed
    assert {each["name"] for each in command.json("plugins")} < {each.name for each in opreg.plugins()}
    devices = {device.name: device for device in opreg.devices()}
    assert (devices["cpu"].status, "float64" in devices["awkward:0"].dtypes) == ("available", False)


def test_explain_follows_plugins_and_preferences(opreg, tmp_path):
    assert opreg.explain("hypot").chosen.provider == "cpu"
    opreg.enable_plugin("cpu", False)
    assert [kernel.provider for kernel in opreg.explain("hypot")] == ["reference"]
    opreg.enable_plugin("cpu")
    opreg.prefer("hypot", "reference", dtype="f64")
    assert "* reference" in repr(opreg.explain_call("hypot", 3, 4))
    (tmp_path / "bad.so").write_text("no library")
    with pytest.raises(opreg.Error, match=r"bad\.so"):
        opreg.load_plugin(tmp_path / "bad.so")
    assert [each.status for each in opreg.plugins() if each.name == "bad"] == ["failed"]
