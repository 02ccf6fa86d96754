"""Turns what Dynamo captured into a graph of ATen operations that mutates nothing."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._decomp import _core_aten_decompositions_post_autograd, get_decompositions
from torch._dynamo.backends.common import aot_autograd

_scaled_dot_product_attention = torch.nn.functional.scaled_dot_product_attention


def _attention_in_pytorch(
    query: Any, key: Any, value: Any, mask: Any, causal: bool, scale: Any, groups: bool
) -> Any:
    return _scaled_dot_product_attention(
        query, key, value, mask, is_causal=causal, scale=scale, enable_gqa=groups
    )


# For most shapes, tracing would break attention into a dozen operations. It leaves a custom one whole.
_library = torch.library.Library("opreg", "FRAGMENT")
_library.define(
    "attention(Tensor query, Tensor key, Tensor value, Tensor? mask, bool causal, float? scale, bool groups)"
    " -> Tensor"
)
_library.impl("attention", _attention_in_pytorch, "CompositeExplicitAutograd")
torch.library.register_fake("opreg::attention", _attention_in_pytorch, lib=_library)


def _whole_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: Any = None,
    enable_gqa: bool = False,
) -> Any:
    tensors = (query, key, value, attn_mask)
    is_plain = not any(each is not None and each.is_nested for each in tensors)
    if is_plain and dropout_p == 0 and not torch.is_autocast_enabled("cpu"):
        return torch.ops.opreg.attention(*tensors, is_causal, scale, enable_gqa)
    return _scaled_dot_product_attention(*tensors, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa)


_ALSO_DECOMPOSED = """
    _adaptive_avg_pool2d _native_batch_norm_legit _native_batch_norm_legit_functional
    _upsample_nearest_exact1d _upsample_nearest_exact2d elu grid_sampler_2d leaky_relu upsample_bicubic2d
    upsample_bilinear2d upsample_nearest1d upsample_nearest2d
"""


@functools.cache
def _decompositions() -> dict[Any, Any]:
    from ._lowerings import LOWERINGS  # It lowers the operation that this module defines.

    table = _core_aten_decompositions_post_autograd()
    table |= get_decompositions([getattr(torch.ops.aten, name) for name in _ALSO_DECOMPOSED.split()])
    return {op: function for op, function in table.items() if op not in LOWERINGS}


def trace(
    module: Any, inputs: Sequence[Any], compiler: Callable[[Any, list[Any]], Any]
) -> Callable[..., Any]:
    """Gives `compiler` the graph for inference, and wraps its result in code that applies the mutations."""
    for node in list(module.graph.nodes):
        if node.op == "call_function" and node.target is _scaled_dot_product_attention:
            node.target = _whole_attention
        elif node.op == "call_function" and node.target is torch._C._set_grad_enabled:
            module.graph.erase_node(node)
    module.recompile()
    with torch.no_grad():
        compiled: Callable[..., Any] = aot_autograd(fw_compiler=compiler, decompositions=_decompositions())(
            module, inputs
        )
    return compiled


def weights_among(graph: Any, inputs: Sequence[Any]) -> dict[int, bool]:
    """While `compiler` runs: the inputs that are constant, and whether each is a parameter.

    `inputs` are Dynamo's, of which tracing may have merged or split some.
    """
    facts = torch._guards.TracingContext.get().fw_metadata
    origins = [getattr(node.meta.get("desc"), "idx", None) for node in graph.find_nodes(op="placeholder")]
    return {
        number: origins[number] is not None and isinstance(inputs[origins[number]], torch.nn.Parameter)
        for number in facts.static_input_indices
        if number < len(origins) and number not in facts.mutated_inp_runtime_indices
    }


def mutates_inputs() -> bool:
    """While `compiler` runs."""
    return bool(torch._guards.TracingContext.get().fw_metadata.mutated_inp_runtime_indices)
