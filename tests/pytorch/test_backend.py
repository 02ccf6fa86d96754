"""Beside right numbers: the backend's options, reports, weights, mutation, shapes and gradients."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F
from torch import nn, randn
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode


def perceptron(width=16):
    return nn.Sequential(
        nn.Linear(width, width), nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width)
    ).eval()


def total(reports, field):
    return sum(getattr(report.counts, field) for report in reports())


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"options": {"devise": "cpu"}}, "has the options device and strict, but no devise"),
        ({"options": {"device": "opencll"}}, "opencll"),
        ({"options": {"device": 0}}, "device must be a str"),
        ({"options": {"strict": "no"}}, "strict must be True or False"),
        ({"mode": "max-autotune"}, "no mode 'max-autotune'"),
    ],
)
def test_a_wrong_option_is_named(keywords, message):
    with pytest.raises(RuntimeError, match=message):
        torch.compile(lambda x: x + 1, backend="opreg", **keywords)(randn(2))


def mixed(x):
    y = (x + 1).t()
    return (y.cummax(0).values * y).relu(), y[0], torch.lgamma(x) + 1


def test_pytorch_runs_the_rest_and_the_report_says_why(package, agrees, reports):
    with pytest.warns(package.pytorch.FallbackWarning, match="aten.cummax: opreg has no operation for it"):
        agrees(mixed, (randn(3, 4),), strict=False)
    (report,) = reports()
    assert {each.op for each in report.fallbacks} == {"aten.cummax", "aten.lgamma"}
    assert package.pytorch.Placement("aten.add.Tensor", "cpu", ("add (cpu)",), "", 2) in report.placements
    assert "1 aten.cummax pytorch opreg has no operation for it" in " ".join(str(report).split())


def test_pytorch_runs_no_more_than_the_report_says(package, agrees):
    with pytest.warns(package.pytorch.FallbackWarning):
        ours = agrees(lambda x: x.sin() * x.exp().lgamma(), (randn(3),), strict=False)

    class Spy(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            seen.add(op.overloadpacket.__name__)
            return op(*args, **kwargs or {})

        @classmethod
        def ignore_compile_internals(cls):
            return True

    x, seen = randn(3), set()
    with Spy():
        ours(x)
    assert seen == {"empty_strided", "lgamma"}


def test_strict_makes_that_an_error(compiled):
    with pytest.raises(RuntimeError, match=r"strict is set:\n  aten.cummax: .*\n  aten.lgamma: "):
        compiled(mixed)(randn(3, 4))


@pytest.mark.parametrize(
    ("function", "dtype", "reason"),
    [(torch.sin, torch.float32, "no kernel for sin on awkward"), (torch.exp, torch.float64, "float64")],
)
def test_what_a_device_lacks_is_named(compiled, function, dtype, reason):
    with pytest.raises(RuntimeError, match=reason):
        compiled(lambda x: function(x), "awkward")(randn(3, dtype=dtype))


def test_sizes_that_depend_on_the_data_and_random_numbers_are_left_to_pytorch(package, compiled):
    def chosen(x):
        return x[x.exp() > 1].sum() * 2, torch.rand(2) + 1

    x = randn(9)
    with pytest.warns(package.pytorch.FallbackWarning, match="a size depends on the data"):
        ours = compiled(chosen, strict=False)
        first, second = ours(x), ours(x)
    assert_close(first[0], chosen(x)[0])
    assert not torch.equal(first[1], second[1])


def test_masks_are_made_on_the_host_where_the_device_cannot(agrees, reports):
    agrees(lambda x, n: torch.where(n.cumsum(0) > 2, x, 0), (randn(4), torch.arange(4)), device="awkward")
    places = {each.op: each for each in reports()[0].placements}
    assert (places["aten.cumsum"].where, places["aten.where.self"].where) == ("cpu", "awkward:0")
    assert "no kernel for cumulative_sum on awkward" in places["aten.cumsum"].reason


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_results_are_the_callers_own_and_alias_as_in_pytorch(compiled, device):
    def results(x):
        y = x * 2
        return y, y[1], y.clone(), x[0], x.clone(), torch.ones(2)

    x, ours = randn(2, 2), compiled(results, device)
    first = ours(x)
    for each in first[0], first[4], first[5]:
        each.zero_()
    assert [bool(each.any()) for each in first] == [False, False, True, True, False, False]
    assert first[3].data_ptr() == x.data_ptr()
    assert_close(ours(x), results(x))
    assert_close(first[2], x * 2)


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_inputs_and_buffers_are_mutated(compiled, device):
    class Counter(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("count", torch.zeros(2))

        def forward(self, x, y):
            self.count += 1
            x[1:].mul_(self.count)
            return x + y

    module, x = Counter(), torch.ones(3)
    ours = compiled(module, device)
    assert ours(x, x[:1]).tolist() == [2, 2, 2]
    assert ours(x, x[:1]).tolist() == [2, 3, 3]
    assert (x.tolist(), module.count.tolist()) == ([1, 2, 2], [2, 2])


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_every_way_to_change_a_weight_is_noticed(package, agrees, device):
    model, x = perceptron(160), randn(8, 160)
    ours, weight = agrees(model, (x,), device=device), model[0].weight

    def hidden():
        weight.detach().numpy()[1, 20] = 9
        package.pytorch.refresh()

    for change in [
        lambda: weight[5, 7].fill_(3),
        lambda: weight.data.neg_(),
        lambda: model[3].bias.data[77:78].add_(1),
        lambda: setattr(weight, "data", randn(160, 160)),
        hidden,
        lambda: model.load_state_dict(perceptron(160).state_dict()),
        lambda: setattr(model[0], "weight", nn.Parameter(randn(160, 160))),
    ]:
        before = ours(x)
        change()
        assert_close(ours(x), model(x))
        assert not torch.allclose(ours(x), before)


def test_weights_go_up_once_for_all_shapes_and_again_when_they_change(compiled, reports):
    model, other, matrix = perceptron(128), perceptron(128), 128 * 128 * 4
    ours = compiled(model, "awkward")
    for rows in (1, 2, 3, 1):
        ours(randn(rows, 128))
    assert len(reports()) == 2
    assert total(reports, "uploaded_bytes") // matrix == 2
    for _ in range(2):  # Models of one class share a graph.
        compiled(other, "awkward")(randn(1, 128))
        ours(randn(1, 128))
    assert total(reports, "uploaded_bytes") // matrix == 4
    model[0].weight.mul_(2)
    ours(randn(1, 128))
    assert total(reports, "uploaded_bytes") // matrix == 5


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_a_model_can_be_freed(package, compiled, device):
    held = package.call("awkward.control").tolist()[0]
    model = perceptron(256)
    compiled(model, device)(randn(8, 256))
    storage = weakref.ref(model[0].weight.untyped_storage())
    del model
    gc.collect()
    assert storage() is None
    package.Context("awkward").trim()
    assert package.call("awkward.control").tolist()[0] - held < 256 * 256 * 4


def test_unaligned_weights_and_inputs(agrees):
    def unaligned(x):
        return torch.frombuffer(bytearray(b"?" + x.numpy().tobytes()), dtype=x.dtype, offset=1).view(x.shape)

    model, x = perceptron(), randn(2, 16)
    wanted = model(x)
    model[0].weight.data = unaligned(model[0].weight.data)
    assert_close(agrees(model, (unaligned(x),))(x), wanted)


def test_a_model_made_in_inference_mode(agrees):
    with torch.inference_mode():
        model, x = perceptron(), randn(2, 16)
        ours = agrees(model, (x,))
        model[0].weight.mul_(-1)
        assert_close(ours(x), model(x))


def test_a_large_buffer_made_in_inference_mode_may_change_in_part(agrees):
    with torch.inference_mode():
        model, x = nn.Module(), randn(64)
        model.register_buffer("cache", torch.zeros(1000, 64))
        ours = agrees(lambda x: model.cache.sum(0) + x, (x,))
        model.cache[1] = 1
        assert_close(ours(x), x + 1)


def test_a_write_by_opreg_changes_a_weight(package, agrees):
    model, x = nn.Linear(512, 512), randn(8, 512)
    ours = agrees(model, (x,), tolerance=1e-4)
    package.ops.add(model.weight[1], 1, out=model.weight[1])
    assert_close(ours(x), model(x), rtol=1e-4, atol=1e-4)


def test_a_factor_with_no_axes_is_not_rounded_to_half(agrees):
    agrees(lambda x, scale: (x * scale, x / scale), (torch.tensor([0.125, 0.5]).half(), torch.tensor(1e5)))


def test_a_view_of_a_folded_result_is_computed_once(agrees):
    layer = nn.Linear(4, 3)
    ours = agrees(lambda: (layer.weight.exp().t(), layer.weight.t()), ())
    ours()[0].zero_()
    with torch.profiler.profile(acc_events=True) as profile:
        result = ours()[0]
    assert "aten::exp" not in {each.name for each in profile.events()}
    assert_close(result, layer.weight.exp().t())


def test_batch_norm_and_constants_are_folded_and_follow_their_sources(agrees, kernels):
    model = nn.Sequential(
        nn.utils.parametrizations.weight_norm(nn.Conv2d(3, 8, 1)), nn.Conv2d(8, 8, 3), nn.BatchNorm2d(8)
    ).eval()
    x = randn(2, 3, 5, 5)
    ours = agrees(model, (x,))
    assert kernels() == {"conv2d": 2}
    for each in (*model.parameters(), model[2].running_mean, model[2].running_var):
        each.uniform_(0.5, 1)
    assert_close(ours(x), model(x))


def test_only_the_calls_whose_shapes_change_are_prepared_again(agrees, reports):
    model = perceptron()

    def step(x, cache):
        cache = torch.cat([cache, model(x)])
        return model(F.scaled_dot_product_attention(x, cache, cache)), cache

    ours = agrees(step, *((randn(1, 16), randn(n, 16)) for n in (2, 3, 40)), dynamic=True)
    (report,) = reports()
    before = report.preparations
    for length in (41, 41, 42):
        ours(randn(1, 16), randn(length, 16))
    assert report.preparations - before == 2 * 2  # concat and attention.


def test_tensors_take_turns_in_memory(package, compiled):
    def chain(x):
        for _ in range(10):
            x = (x @ x).exp() * 1e-3
        return x

    package.Context("awkward").trim()
    held = package.call("awkward.control").tolist()[0]
    ours = compiled(chain, "awkward")
    ours(torch.zeros(128, 128))
    # The input, two buffers that alternate, and one for the download.
    assert (package.call("awkward.control").tolist()[0] - held) // (128 * 128 * 4) <= 4


def test_a_devices_late_failure_is_raised_and_then_forgotten(package, agrees):
    model, x = perceptron(), randn(2, 16)
    ours = agrees(model, (x,), device="awkward")
    package.call("awkward.control", fault="late")
    with pytest.raises(ValueError, match="an index is out of range"):
        ours(x)
    assert_close(ours(x), model(x))


def test_threads_share_a_compiled_model(agrees):
    model, inputs = perceptron(), [randn(rows, 16) for rows in range(2, 40)]
    torch._dynamo.maybe_mark_dynamic(inputs[0], 0)  # dynamic=True patches settings that threads share.
    ours = agrees(model, (inputs[0],))
    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(torch.no_grad()(ours), inputs)), list(map(model, inputs)))


def test_gradients_come_from_pytorch(package, compiled, reports):
    model, x = perceptron(), randn(3, 16, requires_grad=True)

    def slopes(function):
        with torch.enable_grad():
            y = function(x, x * 2)[0]
            return y, torch.autograd.grad(y.mul_(2).square().sum(), [x, *model.parameters()])

    def function(a, b):
        with torch.no_grad():
            fixed = a.exp()
        return (model(a) * b + fixed).view(-1), a.argmax()

    with pytest.warns(package.pytorch.FallbackWarning, match="the backward pass"):
        assert_close(slopes(compiled(function, strict=False)), slopes(function), rtol=1e-4, atol=1e-4)
    assert not reports()[0].fallbacks
    with pytest.raises(package.pytorch.FallbackError, match="the backward pass"):
        slopes(compiled(function))


def test_training_is_left_to_pytorch(package, compiled):
    model = nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4))
    with (
        torch.enable_grad(),
        pytest.warns(package.pytorch.FallbackWarning, match="the whole graph: it needs gradients"),
    ):
        compiled(model, strict=False)(randn(3, 4)).square().sum().backward()
    assert model[1].num_batches_tracked == 1
    assert model[1].weight.grad.all()


def test_autocast(agrees):
    model = perceptron()
    with torch.autocast("cpu"):
        agrees(
            lambda x: F.scaled_dot_product_attention(model(x), x, x), (randn(1, 2, 3, 16),), tolerance=0.03
        )
