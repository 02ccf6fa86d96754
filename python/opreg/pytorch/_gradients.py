"""opreg computes results that need gradients too. A backward pass repeats the graph in PyTorch."""

from collections.abc import Callable
from typing import Any

import torch

from ._machine import Machine
from ._report import PYTORCH, Placement, announce


def needs_gradients(module: Any) -> list[bool]:
    """For each result of a graph of Dynamo's."""
    examples = [getattr(each, "meta", {}).get("example_value") for each in module.graph.output_node().args[0]]
    return [isinstance(each, torch.Tensor) and each.requires_grad for each in examples]


def with_gradients(
    forward: Callable[..., Any], original: Callable[..., Any], differentiable: list[bool], machine: Machine
) -> Callable[..., Any]:
    def compute(ctx: Any, *inputs: Any) -> tuple[Any, ...]:
        ctx.numbers = [None if isinstance(each, torch.Tensor) else each for each in inputs]
        ctx.save_for_backward(*(each if isinstance(each, torch.Tensor) else None for each in inputs))
        ctx.set_materialize_grads(False)
        # Autograd would forbid changing a view in place.
        results = [each.detach() if isinstance(each, torch.Tensor) else each for each in forward(*inputs)]
        fixed = [each for each, wanted in zip(results, differentiable, strict=True) if not wanted]
        ctx.mark_non_differentiable(*(each for each in fixed if isinstance(each, torch.Tensor)))
        return tuple(results)

    def differentiate(ctx: Any, *slopes: Any) -> tuple[Any, ...]:
        announce(machine, [Placement("the backward pass", PYTORCH, reason="opreg is for inference")])
        keeps_graph = torch.is_grad_enabled()
        with torch.enable_grad():
            # One input may be computed from another, whose gradient must not include its own.
            pairs = zip(ctx.saved_tensors, ctx.numbers, strict=True)
            inputs = [number if tensor is None else tensor.view_as(tensor) for tensor, number in pairs]
            given = zip(original(*inputs), slopes, strict=True)
            reached = [
                (result, slope) for result, slope in given if slope is not None and result.requires_grad
            ]
        wanted = [each for each, needed in zip(inputs, ctx.needs_input_grad, strict=True) if needed]
        if not reached:
            return (None,) * len(inputs)
        results, slopes = zip(*reached, strict=True)
        found = iter(
            torch.autograd.grad(results, wanted, slopes, create_graph=keeps_graph, allow_unused=True)
        )
        return tuple(next(found) if needed else None for needed in ctx.needs_input_grad)

    class Opreg(torch.autograd.Function):  # type: ignore[misc]
        forward = staticmethod(torch.amp.custom_fwd(compute, device_type="cpu"))
        backward = staticmethod(torch.amp.custom_bwd(differentiate, device_type="cpu"))

    apply: Callable[..., Any] = Opreg.apply
    return apply
