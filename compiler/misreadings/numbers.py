"""Conversions, quantisation and integer arithmetic."""

import numpy as np
from onnx import TensorProto

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.misreadings.terms import Spelling, Term

_SCALE, _ZERO_POINT = 1, 2
_LARGEST = {DType.F8E4M3: 448, DType.F8E5M2: 57344}
_LEVELS = 255
_FIRST_OPSET_WITH_AXIS = 13


def _result_type(node: OnnxNode) -> DType:
    if node.op == "CastLike":
        return node.input(1).dtype
    return {
        TensorProto.FLOAT8E4M3FN: DType.F8E4M3,
        TensorProto.FLOAT8E5M2: DType.F8E5M2,
        TensorProto.FLOAT8E8M0: DType.F8E8M0,
    }.get(node.attrs.get("to", 0), DType.DYNAMIC)


def saturates(node: OnnxNode) -> bool:
    return _result_type(node) in _LARGEST and node.attrs.get("saturate", 1) == 1


def clipped_first(s: Spelling) -> list[Term]:
    largest = _LARGEST[_result_type(s.node)]
    return s.again({0: s.input().cast(DType.F32).clipped(-largest, largest)}, saturate=0)


def rounds_one_way(node: OnnxNode) -> bool:
    return _result_type(node) is DType.F8E8M0 and node.attrs.get("round_mode") != "nearest"


def rounded_first(s: Spelling) -> list[Term]:
    exact = s.input().cast(DType.F32)
    (power,) = s.again({0: exact}, round_mode="nearest")
    near = Term(s.writer, power.name, DType.F8E8M0).cast(DType.F32)
    if s.node.attrs.get("round_mode") == "down":
        return s.again({0: near.unless(near > exact, near * 0.5)}, round_mode="nearest")
    return s.again({0: near.unless(near < exact, near * 2)}, round_mode="nearest")


def quantise_by_formula(s: Spelling) -> list[Term]:
    data = s.input()
    least = data.op("ReduceMin", keepdims=0).op("Min", 0)
    span = data.op("ReduceMax", keepdims=0).op("Max", 0) - least
    scale = (span / _LEVELS).unless(span.op("Equal", 0), 1)
    offset = (0 - least / scale).clipped(0, _LEVELS).op("Round")
    levels = ((data / scale).op("Round") + offset).clipped(0, _LEVELS)
    return [levels.cast(DType.U8), scale, offset.cast(DType.U8)]


def shift_exactly(s: Spelling) -> list[Term]:
    """In integers that never overflow, since runtimes disagree on what happens then."""
    data, steps = s.input(), s.input(1)
    require(data.dtype.is_integer and data.dtype.is_native)
    limits = np.iinfo(data.dtype.numpy)
    value_bits = data.dtype.bits - bool(limits.min)
    powers = data.like(np.array([1 << bit for bit in range(value_bits)], data.dtype.numpy))

    def power(exponent: Term) -> Term:
        return powers.take(exponent.clipped(0, value_bits - 1))

    places = steps.cast(DType.I64)
    places = places.unless(places < 0, data.dtype.bits)
    if s.node.attrs["direction"] == "RIGHT":
        quotient = (data - data.op("Mod", power(places))) / power(places)
        sign = data.like(0).unless(data < 0, -1) if limits.min else 0
        return [quotient.unless(places > value_bits - 1, sign)]
    room = power(value_bits - places)
    kept = data.op("Mod", room)
    product = kept * power(places)
    if limits.min:
        product = product + ((data - kept) / room).op("Mod", 2) * limits.min
    return [product.unless(places < 1, data).unless(places > data.dtype.bits - 1, 0)]


def divides_negative_integers(node: OnnxNode) -> bool:
    """Only constants show their sign, and most integer divisions are of sizes."""
    dividend, divisor = node.input(), node.input(1)
    values = [each.value for each in (dividend, divisor) if each.value is not None]
    if not dividend.dtype.is_integer or not any((each < 0).any() for each in values):
        return False
    return len(values) < 2 or bool((values[0] % np.where(values[1], values[1], 1)).any())


def divide_magnitudes(s: Spelling) -> list[Term]:
    dividend, divisor = s.input(), s.input(1)
    signs = dividend.op("Sign") * divisor.op("Sign")
    return [dividend.op("Abs") / divisor.op("Abs") * signs]


def lacks_zero_point(node: OnnxNode, least_scales: int) -> bool:
    if node.has(_ZERO_POINT) or node.opset < _FIRST_OPSET_WITH_AXIS or has_blocks(node):
        return False
    return node.input(_SCALE).elements >= least_scales


def with_zero_points(s: Spelling) -> list[Term]:
    scale, node = s.node.input(_SCALE), s.node
    require(scale.is_static)
    levels = node.output if node.op == "QuantizeLinear" else node.input()
    return s.again({_ZERO_POINT: s.constant(np.zeros(scale.shape), levels.dtype)})


def has_blocks(node: OnnxNode) -> bool:
    return bool(node.attrs.get("block_size"))


def has_blocks_past_first_axis(node: OnnxNode) -> bool:
    return has_blocks(node) and node.attrs.get("axis", 1) not in (0, -node.input().rank)


def has_half_scale(node: OnnxNode) -> bool:
    return node.input(_SCALE).dtype is DType.F16 and not has_blocks(node)


def has_blocks_without_zero_point(node: OnnxNode) -> bool:
    return has_blocks(node) and not node.has(_ZERO_POINT)


def has_single_4_bit_zero_point(node: OnnxNode) -> bool:
    if node.input().dtype.bits != 4 or (zero_point := node.input(_ZERO_POINT)).elements != 1:
        return False
    return zero_point.value is not None and bool(zero_point.value.astype(np.int8).any())


def quantises_to(node: OnnxNode, types: list[str]) -> bool:
    return node.input(_ZERO_POINT).dtype in types
