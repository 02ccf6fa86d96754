"""Turns what Dynamo captured into a graph of ATen operations that mutates nothing."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._decomp import _core_aten_decompositions_post_autograd, get_decompositions
from torch._dynamo.backends.common import aot_autograd

from .. import _core
from ._constants import bytes_of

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


def _encoder_layer(x: Any, _width: int, heads: int, *rest: Any) -> Any:
    """What the fast path of nn.TransformerEncoderLayer does in one operation."""
    functional = torch.nn.functional
    joint, projection, (uses_gelu, norm_first, epsilon) = rest[0:2], rest[2:4], rest[4:7]
    norms, widening, narrowing, (mask, mask_type) = (
        (rest[7:9], rest[9:11]),
        rest[11:13],
        rest[13:15],
        rest[15:],
    )
    if mask is not None:  # Any number but 0 hides a key. The type 1 has a row for each sequence.
        mask = (mask[:, None, None] if mask_type == 1 else mask) == 0

    def attend(x: Any) -> Any:
        parts = functional.linear(x, *joint).unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        return functional.linear(
            _whole_attention(parts[0], parts[1], parts[2], mask).transpose(1, 2).flatten(2), *projection
        )

    def feed(x: Any) -> Any:
        return functional.linear(
            (functional.gelu if uses_gelu else functional.relu)(functional.linear(x, *widening)), *narrowing
        )

    for block, (weight, bias) in zip((attend, feed), norms, strict=True):
        norm = functools.partial(
            functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=epsilon
        )
        x = x + block(norm(x)) if norm_first else norm(x + block(x))
    return x.contiguous()


_REPLACED = {
    _scaled_dot_product_attention: _whole_attention,
    torch._transformer_encoder_layer_fwd: _encoder_layer,
}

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
        if node.op == "call_function" and node.target in _REPLACED:
            node.target = _REPLACED[node.target]
        elif node.op == "call_function" and node.target is torch._C._set_grad_enabled:
            module.graph.erase_node(node)
    module.recompile()
    with torch.no_grad():
        compiled: Callable[..., Any] = aot_autograd(fw_compiler=compiler, decompositions=_decompositions())(
            module, inputs
        )
    return compiled


def _may_change_unseen(x: Any) -> bool:
    """A buffer such as a cache is written in parts, and PyTorch counts no writes to an inference tensor."""
    if not isinstance(x, torch.Tensor) or isinstance(x, torch.nn.Parameter) or x.layout != torch.strided:
        return False
    return bool(x.is_inference() and bytes_of(x) > _core.fingerprinted_bytes)


def weights_among(graph: Any, inputs: Sequence[Any]) -> dict[int, bool]:
    """While `compiler` runs: the inputs that are constant, and whether each is a parameter.

    `inputs` are Dynamo's, of which tracing may have merged or split some.
    """
    facts = torch._guards.TracingContext.get().fw_metadata
    origins = [getattr(node.meta.get("desc"), "idx", None) for node in graph.find_nodes(op="placeholder")]
    sources = [None if origin is None else inputs[origin] for origin in origins]
    return {
        number: isinstance(sources[number], torch.nn.Parameter)
        for number in facts.static_input_indices
        if number < len(sources)
        and number not in facts.mutated_inp_runtime_indices
        and not _may_change_unseen(sources[number])
    }


def mutates_inputs() -> bool:
    """While `compiler` runs."""
    return bool(torch._guards.TracingContext.get().fw_metadata.mutated_inp_runtime_indices)
