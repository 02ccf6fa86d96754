"""Joins functions that models write out, and folds batch_norm into convolutions."""

import itertools
import math
import operator
from collections.abc import Callable, Collection
from typing import Any

import torch
from torch.fx import Node

from ._sizes import is_formula, same_sizes, sizes

aten = torch.ops.aten


def _operands(node: Any, *targets: Any) -> tuple[Any, ...]:
    """Those of a call of one of `targets`, and otherwise none."""
    return tuple(node.args) if isinstance(node, Node) and node.target in targets and not node.kwargs else ()


def _factors(node: Any, is_inner: bool = False) -> tuple[float, list[Node]]:
    """A product as a number and tensors. A factor that others use is not taken apart."""
    if isinstance(node, int | float):
        return node, []
    parts = _operands(node, aten.mul.Tensor, aten.mul.Scalar, aten.div.Tensor, aten.pow.Tensor_Scalar)
    if not parts or (is_inner and len(node.users) > 1):
        return 1, [node]
    if node.target is aten.pow.Tensor_Scalar:
        return 1, [parts[0]] * int(parts[1]) if parts[1] in (2, 3) else [node]
    (first, ours), (second, others) = _factors(parts[0], True), _factors(parts[1], True)
    if node.target is aten.div.Tensor:
        return (1, [node]) if others or second == 0 else (first / second, ours)
    return first * second, ours + others


def _polynomial(node: Any, x: Node, depth: int = 6) -> list[float] | None:
    """The coefficients, from the constant on, if `node` is a polynomial in x of a low degree."""
    if node is x or isinstance(node, int | float):
        return [0, 1] if node is x else [node]
    parts = _operands(node, aten.add.Tensor, aten.mul.Tensor, aten.div.Tensor, aten.pow.Tensor_Scalar)
    if len(parts) != 2 or depth == 0:
        return None
    first, second = (_polynomial(each, x, depth - 1) for each in parts)
    if first is None or second is None:
        return None
    if node.target is aten.add.Tensor:
        return [a + b for a, b in itertools.zip_longest(first, second, fillvalue=0.0)]
    if node.target is aten.mul.Tensor:
        return _times(first, second)
    if node.target is aten.div.Tensor:
        return _times(first, [1 / second[0]]) if len(second) == 1 and second[0] else None
    return _times(first, _times(first, first)) if second == [3] else None


def _times(first: list[float], second: list[float]) -> list[float]:
    result = [0.0] * (len(first) + len(second) - 1)
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            result[i + j] += a * b
    return result


_ROOT = math.sqrt(2 / math.pi)
_GELUS = {
    aten.erf.default: ("none", [0, math.sqrt(0.5)]),
    aten.tanh.default: ("tanh", [0, _ROOT, 0, 0.044715 * _ROOT]),
}


def _gelu(node: Node, _weights: Collection[Node]) -> Node | None:
    """x (1 + erf(x / sqrt(2))) / 2, or the like with tanh."""
    number, tensors = _factors(node)
    for x, rest in [tensors, tensors[::-1]] if number == 0.5 and len(tensors) == 2 else []:
        curve, one = _operands(rest, aten.add.Tensor) or (None, None)
        if not isinstance(curve, Node) or one != 1 or curve.target not in _GELUS or not _is_like(x, node):
            continue
        approximate, wanted = _GELUS[curve.target]
        found = _polynomial(curve.args[0], x) or []
        if len(found) == len(wanted) and all(
            math.isclose(a, b, rel_tol=1e-7) for a, b in zip(found, wanted, strict=True)
        ):
            return _call(node, aten.gelu.default, x, approximate=approximate)
    return None


def _rms_norm(node: Node, _weights: Collection[Node]) -> Node | None:
    """x / sqrt(mean(x * x) + epsilon) over the last axes, and then its product with a weight."""
    parts = _operands(node, aten.mul.Tensor)
    for x, other in [parts, parts[::-1]] if parts and all(isinstance(each, Node) for each in parts) else []:
        if not _is_like(x, node):
            continue
        inner, shape, weight, epsilon = _operands(x, aten.rms_norm.default) or (None,) * 4
        if inner and weight is None and len(x.users) == 1 and _is_like(other, node, shape):
            return _call(node, aten.rms_norm.default, inner, shape, other, epsilon)
        (total,) = _operands(other, aten.rsqrt.default) or (None,)
        mean, epsilon = _operands(total, aten.add.Tensor, aten.add.Scalar) or (None, None)
        squares, axes, *keeps = _operands(mean, aten.mean.dim) or (None, None)
        if keeps != [True] or not axes or not isinstance(epsilon, int | float) or epsilon < 0:
            continue
        shape = sizes(x.meta["val"].shape)
        last = list(range(len(shape) - len(axes), len(shape)))
        if (
            not shape
            or sorted(axis % len(shape) for axis in axes) != last
            or _factors(squares) != (1, [x, x])
        ):
            continue
        if node.meta["val"].dtype.is_floating_point:
            return _call(node, aten.rms_norm.default, x, list(x.meta["val"].shape[last[0] :]), None, epsilon)
    return None


def _factor(scale: Any, variance: Any, epsilon: float) -> Any:
    return (variance.double() + epsilon).rsqrt() * (1 if scale is None else scale)


def fold_weight(weight: Any, scale: Any, variance: Any, epsilon: float) -> Any:
    factor = _factor(scale, variance, epsilon).to(torch.promote_types(weight.dtype, torch.float32))
    return (weight * factor.view(-1, *[1] * (weight.dim() - 1))).to(weight.dtype)


def fold_bias(bias: Any, scale: Any, shift: Any, mean: Any, variance: Any, epsilon: float, dtype: Any) -> Any:
    centred = (0 if bias is None else bias) - mean.double()
    return (centred * _factor(scale, variance, epsilon) + (0 if shift is None else shift)).to(dtype)


def _batch_norm(node: Node, weights: Collection[Node]) -> Node | None:
    norm, result = _operands(node, operator.getitem) or (None, None)
    convolution, *statistics = _operands(norm, aten._native_batch_norm_legit_no_training.default) or (None,)
    x, *rest = _operands(convolution, aten.convolution.default) or (None,)
    if x is None or result != 0 or len(convolution.users) > 1 or len(norm.users) > 1:
        return None
    (scale, shift, mean, variance, _, epsilon), (weight, bias, *shape) = statistics, rest
    is_transposed = shape[3]
    if is_transposed or any(
        each is not None and each not in weights for each in (*statistics[:4], weight, bias)
    ):
        return None
    folded = _call(weight, fold_weight, weight, scale, variance, epsilon)
    added = _call(mean, fold_bias, bias, scale, shift, mean, variance, epsilon, weight.meta["val"].dtype)
    added.meta["val"] = weight.meta["val"].new_empty(mean.meta["val"].shape)
    return _call(node, aten.convolution.default, x, folded, added, *shape)


def _is_like(x: Node, node: Node, shape: Any = None) -> bool:
    ours, theirs = x.meta["val"], node.meta["val"]
    if not isinstance(ours, torch.Tensor):
        return False
    return ours.dtype == theirs.dtype and same_sizes(sizes(ours.shape), sizes(shape or theirs.shape))


def _call(like: Node, target: Any, *args: Any, **kwargs: Any) -> Node:
    made = like.graph.call_function(target, args, kwargs)
    made.meta["val"] = like.meta["val"]
    return made


_RULES: dict[Any, list[Callable[[Node, Collection[Node]], Node | None]]] = {
    aten.mul.Tensor: [_gelu, _rms_norm],
    aten.div.Tensor: [_gelu],
    operator.getitem: [_batch_norm],
}


def fuse(graph: Any, weights: Collection[int]) -> None:
    """`weights` has the numbers of the inputs that are constant."""
    inputs = graph.find_nodes(op="placeholder")
    constant = {
        inputs[number]
        for number in weights
        if not any(map(is_formula, sizes(inputs[number].meta["val"].shape)))
    }
    for node in list(graph.nodes):
        with graph.inserting_before(node):
            rules = _RULES.get(node.target, []) if node.op == "call_function" else []
            fused = next(filter(None, (rule(node, constant) for rule in rules)), None)
        if fused is not None:
            node.replace_all_uses_with(fused)
            graph.erase_node(node)
    graph.eliminate_dead_code()
