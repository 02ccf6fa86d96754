"""Elementwise operations, with PyTorch's type promotion."""

import functools
from typing import Any

import torch

from .._builder import Builder, Unsupported
from .._sizes import is_formula
from .._values import Value
from .table import lowers

HALVES = (torch.float16, torch.bfloat16)


def _is_exact(x: Any, dtype: Any) -> bool:
    if isinstance(x, Value):  # A float that changes from call to call comes as a tensor with no axes.
        return x.rank > 0 or x.dtype == dtype
    return not is_formula(x) and x in (0, 0.5, 1, -1, 2)


def _dtype_for(b: Builder, *operands: Any) -> Any:
    """PyTorch does not round a number to a half type before it computes with it."""
    widens = b.dtype in HALVES and not all(_is_exact(x, b.dtype) for x in operands)
    return torch.float32 if widens else b.dtype


def apply(b: Builder, op: str, *operands: Any, dtype: Any = None) -> Value:
    dtype = dtype or _dtype_for(b, *operands)
    return b.call(op, *(b.tensor(x, dtype) for x in operands))


def _is(x: Any, number: int) -> bool:
    return isinstance(x, int | float) and x == number


def times(b: Builder, x: Any, factor: Any) -> Any:
    if _is(factor, 1):
        return x
    return apply(b, "logical_and" if b.dtype == torch.bool else "multiply", x, factor)


def _plain(op: str, b: Builder, *operands: Any) -> Value:
    return apply(b, op, *operands)


def _logical(op: str, b: Builder, *operands: Any) -> Value:
    return apply(b, op, *operands, dtype=torch.bool)


def _rounding(op: str, b: Builder, x: Value) -> Value:
    return b.call(op, x) if x.dtype.is_floating_point else x


def _test(op: str, b: Builder, x: Value) -> Value:
    return b.call(op, x, to=torch.bool)


def _stand_in(b: Builder, x: Any) -> Any:
    return torch.empty([1] * x.rank, dtype=x.dtype, device="meta") if isinstance(x, Value) else b.hint(x)


def compare(op: str, b: Builder, x: Any, y: Any) -> Value:
    dtype = torch.result_type(_stand_in(b, x), _stand_in(b, y))
    return b.call(op, b.tensor(x, dtype), b.tensor(y, dtype), to=torch.bool)


_SAME_NAMES = (
    "exp expm1 log log1p log2 log10 sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf "
    "erfc atan2 hypot maximum minimum relu sigmoid silu floor_divide"
)
_WITH_NUMBERS = "remainder bitwise_and bitwise_or bitwise_xor"
_COMPARISONS = {"eq": "equal", "ne": "not_equal", "lt": "less", "le": "less_equal"}
_COMPARISONS |= {"gt": "greater", "ge": "greater_equal"}

for _lowering, _ops in [
    (_plain, {op: op for op in _SAME_NAMES.split()}),
    (_plain, {op: f"{op}.Tensor {op}.Scalar" for op in _WITH_NUMBERS.split()}),
    (_plain, {"bitwise_invert": "bitwise_not", "pow": "pow.Tensor_Tensor pow.Scalar"}),
    (_plain, {"bitwise_left_shift": "__lshift__.Scalar __lshift__.Tensor bitwise_left_shift.Tensor"}),
    (_plain, {"bitwise_right_shift": "__rshift__.Scalar __rshift__.Tensor bitwise_right_shift.Tensor"}),
    (_logical, {op: op for op in ("logical_not", "logical_and", "logical_or", "logical_xor")}),
    (_rounding, {op: op for op in ("floor", "ceil", "round", "trunc")}),
    (_test, {"isnan": "isnan", "isinf": "isinf"}),
    (compare, {op: f"{name}.Tensor {name}.Scalar" for name, op in _COMPARISONS.items()}),
]:
    for _op, _names in _ops.items():
        lowers(_names)(functools.partial(_lowering, _op))


def _sum(b: Builder, op: str, x: Any, y: Any, alpha: Any) -> Value:
    if isinstance(x, Value) and _is(y, 0) and not (b.dtype.is_floating_point or b.dtype.is_complex):
        return x
    y = times(b, y, alpha) if isinstance(y, Value) else y if _is(alpha, 1) else y * alpha
    return apply(b, op, x, y)


@lowers("add.Tensor add.Scalar")
def add(b: Builder, x: Any, y: Any, alpha: Any = 1) -> Value:
    return _sum(b, "logical_or" if b.dtype == torch.bool else "add", x, y, alpha)


@lowers("sub.Tensor sub.Scalar")
def subtract(b: Builder, x: Any, y: Any, alpha: Any) -> Value:
    return _sum(b, "subtract", x, y, alpha)


@lowers("mul.Tensor mul.Scalar")
def multiply(b: Builder, x: Any, y: Any) -> Any:
    return times(b, x, y) if isinstance(x, Value) else times(b, y, x)


@lowers("div.Tensor div.Scalar div.Tensor_mode div.Scalar_mode true_divide.Tensor")
def divide(b: Builder, x: Any, y: Any, rounding: str | None = None) -> Value:
    if rounding is None:
        return x if isinstance(x, Value) and _is(y, 1) else apply(b, "divide", x, y)
    if rounding == "floor":
        return apply(b, "floor_divide", x, y)
    if b.dtype.is_floating_point:
        return b.call("trunc", apply(b, "divide", x, y))
    x, y = b.tensor(x, b.dtype), b.tensor(y, b.dtype)
    below = b.call("floor_divide", x, y)
    is_inexact = compare("not_equal", b, b.call("remainder", x, y), 0)
    return apply(b, "add", below, b.call("logical_and", is_inexact, compare("less", b, below, 0)))


@lowers("fmod.Tensor fmod.Scalar")
def truncated_remainder(b: Builder, x: Value, y: Any) -> Value:
    """`remainder` has the sign of its divisor, so that is given the sign of x."""
    x, size = b.tensor(x, b.dtype), b.call("abs", b.tensor(y, b.dtype))
    return b.call("remainder", x, where(b, compare("less", b, x, 0), negative(b, size), size))


@lowers("neg")
def negative(b: Builder, x: Value) -> Value:
    return b.either(lambda: b.call("negative", x), lambda: apply(b, "multiply", x, -1))


@lowers("reciprocal")
def reciprocal(b: Builder, x: Value) -> Value:
    return b.either(lambda: apply(b, "reciprocal", x), lambda: apply(b, "divide", 1, x))


@lowers("rsqrt")
def rsqrt(b: Builder, x: Value) -> Value:
    return b.either(lambda: apply(b, "rsqrt", x), lambda: reciprocal(b, apply(b, "sqrt", x)))


@lowers("abs")
def absolute(b: Builder, x: Value) -> Value:
    return b.call("abs", x, to=b.dtype)


@lowers("sign")
def sign(b: Builder, x: Value) -> Value:
    """That of NaN is 0."""
    return x if x.dtype == torch.bool else where(b, _test("isnan", b, x), 0, b.call("sign", x))


@lowers("pow.Tensor_Scalar")
def power(b: Builder, x: Value, exponent: Any) -> Value:
    x = b.tensor(x, b.dtype)
    if _is(exponent, 1):
        return x
    if _is(exponent, 2) or (_is(exponent, 3) and b.dtype not in HALVES):
        square = b.call("multiply", x, x)
        return square if exponent == 2 else b.call("multiply", square, x)
    if exponent in (0.5, -0.5):
        return b.call("sqrt", x) if exponent > 0 else rsqrt(b, x)
    return apply(b, "pow", x, exponent)


@lowers("where.self")
def where(b: Builder, condition: Value, x: Any, y: Any) -> Value:
    return b.call(
        "where", b.tensor(condition, torch.bool), b.tensor(x, b.dtype), b.tensor(y, b.dtype), to=b.dtype
    )


@lowers("masked_fill.Scalar masked_fill.Tensor")
def masked_fill(b: Builder, x: Value, mask: Value, value: Any) -> Value:
    return where(b, mask, value, x)


@lowers("clamp clamp.Tensor hardtanh")
def clamp(b: Builder, x: Value, low: Any, high: Any) -> Value:
    def in_turn() -> Value:
        above = x if low is None else apply(b, "maximum", x, low, dtype=b.dtype)
        return above if high is None else apply(b, "minimum", above, high, dtype=b.dtype)

    if isinstance(low, int | float) and isinstance(high, int | float) and low <= high:
        return b.either(lambda: apply(b, "clip", x, low, high, dtype=b.dtype), in_turn)
    return in_turn()


@lowers("gelu")
def gelu(b: Builder, x: Value, approximate: str) -> Value:
    return b.call("gelu", x, approximate=approximate)


@lowers("softplus")
def softplus(b: Builder, x: Value, beta: Any, threshold: Any) -> Value:
    if is_formula(beta) or is_formula(threshold):
        raise Unsupported("beta or threshold changes from call to call")
    if (beta, threshold) == (1, 20):
        return b.call("softplus", x)
    scaled = times(b, x, beta)
    soft = apply(b, "divide", b.call("log1p", b.call("exp", scaled)), beta)
    return where(b, compare("greater", b, scaled, threshold), x, soft)
