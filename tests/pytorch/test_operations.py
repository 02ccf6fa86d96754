"""Each lowering against eager PyTorch. A function returns many results, since compiling takes the time."""

import math

import pytest
import torch
import torch.nn.functional as F
from torch import randint, randn

SPECIAL = torch.tensor([0.0, -0.0, 1.5, -2.5, 0.3, 30.0, math.inf, -math.inf, math.nan])
UNARY = """abs neg sign exp expm1 log log1p log2 log10 sqrt rsqrt reciprocal sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh erf erfc floor ceil round trunc isnan isinf isfinite logical_not
    relu sigmoid square"""


@pytest.mark.parametrize("x", [SPECIAL, torch.arange(-3, 4)], ids=["float32", "int64"])
def test_functions_of_one_tensor(agrees, x):
    functions = {name: getattr(torch, name) for name in UNARY.split()}
    agrees(lambda x: {name: function(x) for name, function in functions.items()}, (x,))


def test_activations(agrees):
    def activations(x):
        plain = (
            F.gelu,
            F.silu,
            F.softplus,
            F.relu6,
            F.hardswish,
            F.hardsigmoid,
            F.leaky_relu,
            F.elu,
            F.selu,
            F.mish,
        )
        return [
            *(function(x) for function in (*plain, F.glu, F.logsigmoid)),
            F.gelu(x, approximate="tanh"),
            F.softplus(x, 2, 3),
            F.prelu(x, x[0]),
            x.clamp(-1, 2),
            x.clamp(2, 1),
            x.clamp(min=x[0]),
            x.softmax(0),
            x.log_softmax(-1),
            x[0, 0].softmax(0),
        ]

    agrees(activations, (3 * randn(3, 4),))


def test_types_are_promoted(agrees):
    def mixed(f, d, h, i, u, b):
        return [
            *(
                f + d,
                f * i,
                i / i.flip(0),
                i + 0.5,
                u + i,
                u * 100,
                h + f,
                h * 1e5 * 1e-5,
                h + d[0],
                b + b,
                b * b,
                b + 1,
            ),
            *(f > i, i < 1.5, u == i, h >= 0.1, b & (i > 1), i & 6, i | u, i ^ 3, ~i, ~b, i << 2, i >> 1),
            *(
                torch.add(f, i, alpha=3),
                torch.sub(i, 2, alpha=3),
                1 - f,
                2**f,
                f**i,
                i**2,
                f**3,
                f.abs() ** 0.3,
            ),
            *(
                i // 2,
                i % 3,
                i.fmod(-3),
                f.fmod(0.3),
                f % -0.7,
                torch.div(i, -2, rounding_mode="trunc"),
                f.div(0.3, rounding_mode="trunc"),
            ),
            *(torch.where(b, f, i), torch.where(b, 1, 2.5), f.masked_fill(b, -math.inf), torch.maximum(f, i)),
            *(
                f.to(torch.int32),
                i.bool(),
                b.bfloat16(),
                torch.logical_or(f, b),
                torch.atan2(i, f),
                i * 1.0,
                b + 0,
            ),
        ]

    i = torch.tensor([-7, 1, 3, 4])
    agrees(mixed, (randn(4), randn(4).double(), randn(4).half(), i, i.abs().byte(), i > 1))


def test_reductions(agrees):
    def reductions(x, i):
        return [
            *(
                x.sum(),
                x.sum(1),
                x.sum((0, -1), keepdim=True),
                x.sum(0, dtype=torch.float64),
                i.sum(),
                i.byte().sum(0),
            ),
            *(
                x.mean(),
                x.mean((1, 2)),
                x.prod(),
                i.int().prod(1),
                x.amax((0, 2)),
                x.amin(1),
                x.max(),
                x.min(),
            ),
            *(
                *x.max(1),
                *x.min(-1, keepdim=True),
                x.argmax(),
                x.argmin(1),
                x.argmax(keepdim=True),
                x.logsumexp(1),
            ),
            *(
                x.var(1),
                x.std((0, 1), correction=0),
                *torch.var_mean(x, 2),
                x.norm(),
                F.normalize(x, p=1, dim=1),
            ),
            *(
                (i > 1).all(),
                (i > 1).any(0),
                i.all(1),
                x.cumsum(1),
                (i > 1).cumsum(0),
                i.cumsum(1, dtype=torch.int32),
            ),
            *(
                *x.topk(2),
                *x.sort(1, descending=True),
                i.argsort(stable=True),
                x[0, 0, 0].sum(0),
                x[:, :0].sum(1),
            ),
        ]

    agrees(reductions, (randn(2, 3, 4), randint(4, (3, 5))))


def test_views_are_free(agrees, kernels, reports):
    def views(x):
        y = x + 1
        every = [
            *(y.permute(2, 0, 1), y.mT, y[1].t(), y[:, -1], y[:, 1::2], y[..., -3:], y[:, -99:2], y[:, 2:1]),
            *(y.flatten(1), y[:, :, ::2].reshape(-1, 3), y[:, None].expand(-1, 2, -1, -1), y[:1].squeeze(0)),
            *(
                *y.split(4, 2),
                *y.unbind(0),
                y.diagonal(1, 1, 2),
                y.unfold(2, 3, 2),
                y.mT.unflatten(1, (2, -1)),
            ),
            *(y.as_strided((2, 2), (3, 1), 1), x[1:, 1], y.transpose(0, 1).reshape(-1)),
        ]
        return [each * 2 for each in every]

    x = randn(3, 4, 6)
    torch._dynamo.mark_dynamic(x, 1)
    agrees(views, (x,), (randn(5, 8, 6)[2:],))
    assert kernels()["copy"] == len(reports())  # The last reshape, in each graph.


def test_movement(agrees):
    def movement(x, i, j):
        return [
            *(
                torch.cat([x, x.double()], 1),
                torch.cat([torch.empty(0), x], -1),
                torch.stack([x, x], 2),
                x.repeat(2, 1, 2, 1),
            ),
            *(
                x.flip(0, 2),
                x.roll(1, 1),
                x.tril(),
                x.triu(1),
                F.pad(x, (1, 2, -1, 1), value=7),
                F.pad(x, (1, 2), "reflect"),
            ),
            *(
                x[i],
                x[:, i],
                x[i, j],
                x[i, :, j],
                x[:, i[:, None], j],
                x.index_select(2, i.abs()),
                x[:, j[:1]],
            ),
            *(
                x.gather(1, j.view(1, 2, 1)),
                x.scatter_add(0, j.view(2, 1, 1), x),
                x.scatter(-1, j.expand(2, 3, 2), x),
                x.scatter(0, j.view(2, 1, 1), 7),
                F.embedding(j, x[0]),
                F.embedding(j, x[0].long()),
            ),
            *(
                x.index_put((i, j), x[0, 0]),
                x.index_put((j[:1].expand(2),), x[:2], True),
                x.index_copy(1, j, x[:, :2] * 2),
            ),
            *(
                x.index_put((x > 0,), torch.tensor(3.0)),
                x.repeat_interleave(2, 1),
                torch.zeros_like(x),
                torch.arange(5) * 0.5,
            ),
        ]

    agrees(movement, (randn(3, 4, 5), torch.tensor([-1, 1]), torch.tensor([2, 0])))


def test_assignments(agrees):
    def assigned(x, i):
        y = x * 2
        y[:, 1:3] = x[:, :2]
        y[-1] += 1
        y[:, 0, i] = 5
        y[i, :, i] = x[0, :, 0]
        y[0, ::2].zero_()
        y[2].diagonal(1).neg_()
        return y

    agrees(assigned, (randn(3, 4, 5), torch.tensor([2, -2])))


def test_an_index_out_of_range_is_an_error(compiled):
    pick = compiled(lambda x, i, j: x[i, j])
    with pytest.raises(ValueError, match=r"take: .*3"):
        pick(randn(3, 3), torch.tensor([0]), torch.tensor([3]))
    assert pick(torch.eye(3), torch.tensor([2]), torch.tensor([-1])).tolist() == [1]


def test_layers_stay_whole(agrees, kernels):
    def layers(x, w, v):
        return [
            *(
                F.linear(x, w, v),
                torch.addmm(v, x[0], w),
                F.layer_norm(x, (6,), v, v),
                F.layer_norm(x, (4, 6)),
            ),
            *(
                F.rms_norm(x, (6,), v),
                F.group_norm(x, 2, v[:4], v[2:]),
                F.batch_norm(x, v[:4], v[2:].abs(), v[:4]),
            ),
        ]

    agrees(layers, (randn(2, 4, 6), randn(6, 6), randn(6)))
    found = kernels()
    assert [found[op] for op in ("linear", "layer_norm", "rms_norm", "batch_norm")] == [2, 3, 1, 1]
    assert not {"mean", "sum", "rsqrt", "matmul"} & found.keys()


def test_products(agrees):
    def products(x, w, v):
        return [
            x @ w,
            x @ x.mT,
            w @ v,
            v @ v,
            torch.addmm(w, w, w, beta=2, alpha=3),
            torch.baddbmm(v[:4], x, x.mT),
            torch.einsum("abc,cd->bad", x, w),
        ]

    agrees(products, (randn(2, 4, 6), randn(6, 6), randn(6)))


def test_attention_stays_whole(agrees, kernels):
    def attention(q, k, v, mask):
        attend = F.scaled_dot_product_attention
        return [
            *(attend(q, k, k), attend(q, k, v, mask > 0), attend(q[0], k[0], v[0], mask, scale=0.3)),
            *(attend(q, k, k, is_causal=True), attend(q, k[:, :1], v[:, :1])),
            attend(q, k[:, :2], v[:, :2], mask * q[:, :, :, :1], enable_gqa=True),
        ]

    agrees(attention, (randn(2, 4, 3, 8), randn(2, 4, 5, 8), randn(2, 4, 5, 6), randn(3, 5)))
    assert kernels()["attention"] == 6
    assert "softmax" not in kernels()


def test_written_out_functions_are_joined(agrees, kernels):
    def written_out(x, w):
        root = math.sqrt(2 / math.pi)
        return [
            0.5 * x * (1.0 + torch.tanh(root * (x + 0.044715 * torch.pow(x, 3.0)))),
            0.5 * x * (1.0 + torch.tanh(x * 0.7978845608 * (1.0 + 0.044715 * x * x))),
            x * 0.5 * (1.0 + torch.erf(x / math.sqrt(2.0))),
            w * (x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)),
            # These are not what they resemble.
            0.5 * x * (1.0 + torch.tanh(root * (x + 0.05 * torch.pow(x, 3.0)))),
            x * torch.rsqrt(x.pow(2).mean(0, keepdim=True) + 1e-6),
        ]

    agrees(written_out, (randn(3, 8), randn(8)))
    assert [kernels()[op] for op in ("gelu", "tanh", "rms_norm", "rsqrt")] == [3, 1, 1, 1]


def test_images(agrees):
    def images(x, w, v):
        y = F.conv2d(x, w, v, 2, 1)
        return [
            *(
                y,
                y.flatten(1),
                y + x[:, :, :4, :5],
                torch.cat([y, y], 1),
                F.pad(y, (1, 0, 0, 2)),
                y.mean((2, 3)),
            ),
            *(
                F.conv2d(x, w[:, :1], None, dilation=2, groups=4),
                F.conv2d(x, w, padding="same"),
                F.conv1d(x[:, :, 0], w[:, :, 0], v, 2),
            ),
            *(
                F.conv_transpose2d(x, w, v, 2, 1, 1),
                F.conv_transpose2d(x, w[:, :1], None, (1, 3), (3, 0), groups=2),
            ),
            *(
                F.conv_transpose1d(x[0], w.new_ones(8, 2, 3), None, 2),
                F.max_pool2d(y, 2),
                F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
            ),
            *(
                F.max_pool1d(x[0], 2),
                F.avg_pool2d(y, 3, 1, 1),
                F.avg_pool2d(x, 3, 2, 1, True, False),
                F.avg_pool2d(x, 2, divisor_override=3),
            ),
            *(
                F.adaptive_avg_pool2d(y, 1),
                F.adaptive_avg_pool2d(x, (3, 4)),
                F.pixel_shuffle(y, 2),
                F.instance_norm(y),
            ),
            *(F.interpolate(y, scale_factor=2), F.interpolate(y, (7, 6), mode="bilinear"), F.unfold(x, 2)),
        ]

    agrees(images, (randn(2, 4, 8, 9), randn(4, 4, 3, 3), randn(4)), tolerance=1e-5)


def test_sizes_as_numbers(agrees, reports):
    def sized(x):
        n = x.shape[0]
        return (
            x / math.sqrt(n),
            x + n,
            torch.arange(1, 2 * n, 2),
            torch.ones(n, n).tril(n - 4),
            x[n - 2 :],
            x[: n // 2] * 1,
            n + 1,
        )

    agrees(sized, *((randn(n, 2),) for n in (6, 9, 200, 7)), dynamic=True)
    assert len(reports()) == 1
