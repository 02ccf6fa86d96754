"""Creation, indexing and tables of rows against NumPy and PyTorch."""

import numpy as np
import pytest

from support.binding import COMPLEX, DTYPES, FLOATING, INTEGER

TRIALS = 12


def indices_for(draw, shape, least, most):
    return draw.array(shape, draw.among([np.int32, np.int64]), least, most)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_full(call, draw, close, dtype):
    for _ in range(TRIALS):
        shape, value = draw.shape(), draw.between(0, 8)
        got = call.into(draw.array(shape, dtype), "full", shape=shape, value=value, dtype=dtype)
        close(got, np.full(shape, value).astype(dtype), dtype)


@pytest.mark.parametrize("dtype", INTEGER + FLOATING, ids=str)
def test_arange(call, draw, close, dtype):
    steps = [1, 3, -1, -7] + ([0.125, -2.5] if dtype in FLOATING else [])
    for _ in range(TRIALS):
        start, stop, step = draw.between(0, 127), draw.between(0, 127), draw.among(steps)
        close(
            call("arange", start=start, stop=stop, step=step, dtype=dtype),
            np.arange(start, stop, step),
            dtype,
        )


def test_a_long_float32_arange_is_rounded_once(call, close):
    got = call("arange", start=-3000, stop=9000, step=0.1, dtype=np.dtype(np.float32))
    close(got, -3000 + np.arange(120_000) * 0.1, np.float32)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_take(call, draw, close, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(1, most=5000), dtype)
        axis = draw.axis(x.ndim)
        indices = indices_for(draw, draw.shape(0, 2, most=40), -x.shape[axis], x.shape[axis] - 1)
        close(call("take", x, indices, axis=axis), np.take(x, indices, axis), dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_take_along_axis(call, draw, close, dtype):
    for _ in range(TRIALS):
        whole = draw.shape(1, most=5000)
        axis = draw.axis(len(whole))
        x_shape, shape = ([draw.among([size, size, 1]) for size in whole] for _ in range(2))
        shape[axis] = draw.between(1, 9)
        x = draw.array(x_shape, dtype)
        indices = indices_for(draw, shape, -x.shape[axis], x.shape[axis] - 1)
        close(call("take_along_axis", x, indices, axis=axis), np.take_along_axis(x, indices, axis), dtype)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_tril_and_triu(call, draw, close, wide, dtype):
    for _ in range(TRIALS):
        x = draw.array(draw.shape(2), dtype)
        k = draw.between(-x.shape[-2] - 1, x.shape[-1] + 1)
        close(call("tril", x, k=k), np.tril(wide(x), k), dtype)
        wanted = np.triu(wide(x), k)
        close(call.into(x, "triu", x, k=k), wanted, dtype)


def scattering(draw, dtype):
    x = draw.array(draw.shape(1, most=5000), dtype)
    axis = draw.axis(x.ndim)
    shape = [draw.among([size, draw.between(1, size)]) for size in x.shape]
    shape[axis] = draw.between(1, 40)
    updates = draw.array([size + draw.between(0, 1) for size in shape], dtype)
    shared = [draw.among([size, size, 1]) for size in shape]
    return x, np.broadcast_to(indices_for(draw, shared, 0, x.shape[axis] - 1), shape), updates, axis


def added_at(x, indices, updates, axis):
    places = list(np.indices(indices.shape))
    used = updates[tuple(places)]
    places[axis] = indices
    np.add.at(x, tuple(places), used)
    return x


@pytest.mark.parametrize("dtype", INTEGER + FLOATING + COMPLEX, ids=str)
def test_scatter_add_against_numpy(call, draw, close, wide, dtype):
    for _ in range(TRIALS):
        x, indices, updates, axis = scattering(draw, dtype)
        scale = added_at(abs(wide(x)), indices, abs(wide(updates)), axis)
        got = call("scatter_add", x, indices, updates, axis=axis)
        close(got, added_at(wide(x), indices, wide(updates), axis), dtype, 4, scale)


def test_scatter_add_against_pytorch(call, draw, close, tensor):
    for _ in range(TRIALS):
        x, indices, updates, axis = scattering(draw, np.int64)
        wanted = tensor(x).scatter_add(axis, tensor(indices).long(), tensor(updates))
        close(call("scatter_add", x, indices, updates, axis=axis), wanted, np.int64)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("dtype", FLOATING, ids=str)
def test_a_step_of_training_against_pytorch(call, draw, close, torch, tensor, dtype, sparse):
    for _ in range(TRIALS):
        table = draw.array(draw.shape(2, 2), dtype)
        ids = indices_for(draw, draw.shape(0, 2, most=300), 0, len(table) - 1)
        slopes = draw.array((*ids.shape, table.shape[1]), dtype)
        weight = tensor(table).requires_grad_()
        looked_up = torch.nn.functional.embedding(tensor(ids), weight, sparse=sparse)
        close(call("embedding", table, ids), looked_up.detach(), dtype)
        looked_up.backward(tensor(slopes))
        if sparse:
            grad = call("embedding_grad", ids, slopes, height=len(table))
        else:
            grad = draw.laid_out(weight.grad.numpy().astype(dtype))
            weight.grad = tensor(grad)
        torch.optim.SGD([weight], lr=0.3).step()
        scale = 4 + 4 * 0.3 * np.bincount(ids.ravel(), minlength=len(table))[:, None]
        close(call.into(table, "sgd", table, grad, rate=0.3), weight.detach(), dtype, 4, scale)
