"""What can be told of one node of a graph of ATen operations, and its lowering."""

import operator
from collections.abc import Collection
from typing import Any

import torch
from torch._prims_common import is_non_overlapping_and_dense
from torch.fx import Node

from ._builder import Builder, Unsupported
from ._lowerings import LOWERINGS, VIEWS, views
from ._sizes import is_formula, sizes
from ._values import Value


def name_of(node: Node) -> str:
    if isinstance(node.target, torch._ops.OpOverload):
        return str(node.target).removesuffix(".default")
    return str(getattr(node.target, "__name__", node.target))


def tensors_of(node: Node) -> list[Any]:
    """PyTorch's descriptions of its results."""
    value = node.meta.get("val")
    return [
        each
        for each in (value if isinstance(value, list | tuple) else [value])
        if isinstance(each, torch.Tensor)
    ]


def is_random(node: Node) -> bool:
    return torch.Tag.nondeterministic_seeded in getattr(node.target, "tags", ())


def is_view(node: Node) -> bool:
    if node.target is operator.getitem:
        return is_view(node.args[0])
    if node.target is not torch.ops.aten.as_strided.default:
        return node.op == "call_function" and node.target in VIEWS
    return _stays_within(node.meta["val"], node.args[0])


def _stays_within(view: Any, base: Node) -> bool:
    """Whether `base` starts its storage, from which as_strided counts, and has all of the view's elements."""
    if is_view(base) or getattr(base.target, "is_view", False):
        return False
    tensor = base.meta["val"]
    last = view.storage_offset() + sum(
        (n - 1) * step for n, step in zip(view.shape, view.stride(), strict=True)
    )
    return bool(
        tensor.storage_offset() == 0 and is_non_overlapping_and_dense(tensor) and last < tensor.numel()
    )


def objection(node: Node, symbols: Collection[Any]) -> str | None:
    """Why its results cannot be opreg's. Their sizes may depend on `symbols`."""
    tensors = tensors_of(node)
    for tensor in tensors:
        if tensor.device.type != "cpu":
            return f"a tensor is on {tensor.device}, and opreg takes host tensors"
        if tensor.layout != torch.strided or tensor.is_conj() or tensor.is_neg():
            return "a tensor is sparse, or a conjugate view"
        numbers = sizes(
            [*tensor.shape, *tensor.stride(), *([tensor.storage_offset()] if is_view(node) else [])]
        )
        if any(symbol not in symbols for each in numbers if is_formula(each) for symbol in each.free_symbols):
            return "a size depends on the data"
    return None if tensors else "it gives or takes a number that depends on the data"


def arguments(node: Node) -> list[Any]:
    """All those of its schema, in order."""
    rest = node.target._schema.arguments[len(node.args) :]
    return [*node.args, *(node.kwargs.get(each.name, each.default_value) for each in rest)]


def lower(builder: Builder, node: Node, values: list[Any]) -> Any:
    """Gives a Value, or a list of them, with the dtypes that PyTorch's results have."""
    tensors = tensors_of(node)
    is_single = isinstance(node.meta["val"], torch.Tensor)
    used = {0} if is_single else {user.args[1] for user in node.users}
    if node.target is torch.ops.aten.as_strided.default:
        base = node.args[0].meta["val"]
        if not values[0].lies_as(sizes(base.stride())):
            values = [builder.copy(values[0], builder.order_of(base)), *values[1:]]
    elif LOWERINGS[node.target] is views.reshape and values[0].lies_as(
        sizes(node.args[0].meta["val"].stride())
    ):
        return values[0].view(tensors[0].shape, tensors[0].stride())  # PyTorch may know more of the formulas.
    builder.expect(tensors, used)
    found = LOWERINGS[node.target](builder, *values)
    results: list[Value | None] = [found] if is_single else found
    for number in used:
        if results[number] is None:
            raise Unsupported(f"opreg does not give its result number {number + 1}")
        results[number] = builder.tensor(results[number], tensors[number].dtype)
    return results[0] if is_single else results
