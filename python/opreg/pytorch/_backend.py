"""What torch.compile calls for each graph that it captures."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from .._errors import InvalidArgumentError
from ._gradients import needs_gradients, with_gradients
from ._machine import Machine
from ._report import PYTORCH, Placement, Report, announce
from ._tracing import mutates_inputs, trace, weights_among

# isort: split
# These need the operation that _tracing defines.
from ._fusion import fuse
from ._nodes import is_random
from ._partition import partition


def backend(
    module: Any, inputs: Sequence[Any], *, options: Mapping[str, Any] | None = None, mode: str | None = None
) -> Callable[..., Any]:
    """Compiles a graph for opreg.

    The option `device` names where it runs, "cpu" by default. With `strict`, an operation that PyTorch would
    have to run is an error.
    """
    if mode is not None:
        raise InvalidArgumentError(
            f"the backend opreg has no mode {mode!r}; it has the options device and strict"
        )
    machine = Machine(options or {})
    original = torch.fx.GraphModule(module, copy.deepcopy(module.graph))
    differentiable = needs_gradients(module)
    placements: list[Placement] = []
    is_training = False

    def compiler(graph: Any, _examples: list[Any]) -> Any:
        nonlocal is_training
        is_training = any(differentiable) and (mutates_inputs() or any(map(is_random, graph.graph.nodes)))
        if is_training:
            reason = (
                "it needs gradients, and draws random numbers or changes an input; use eval() and no_grad()"
            )
            placements.append(Placement("the whole graph", PYTORCH, reason=reason))
        else:
            weights = weights_among(graph.graph, inputs)
            fuse(graph.graph, weights)
            graph = partition(graph, weights, machine, placements)
        forward = graph.forward

        def run(arguments: list[Any]) -> Any:
            return forward(*arguments)

        run._boxed_call = True  # type: ignore[attr-defined]
        return run

    modes = [node.args[0] for node in module.graph.nodes if node.target is torch._C._set_grad_enabled]
    compiled = trace(module, inputs, compiler)
    announce(machine, placements)
    if is_training:
        compiled = original.forward
    elif any(differentiable):
        compiled = with_gradients(compiled, original, differentiable, machine)
    return _Compiled(compiled, Report(machine, placements), modes[-1] if modes else None)


class _Compiled:
    """Keeps the report alive, and leaves the mode of gradients as the captured code did."""

    def __init__(self, function: Callable[..., Any], report: Report, mode: bool | None) -> None:
        self.function, self.report, self.mode = function, report, mode

    def __call__(self, *inputs: Any) -> Any:
        results = self.function(*inputs)
        if self.mode is not None:
            torch._C._set_grad_enabled(self.mode)
        return results
