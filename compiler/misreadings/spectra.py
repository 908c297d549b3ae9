"""Fourier transforms and their windows."""

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.misreadings.terms import Spelling, Term

_LENGTH, _AXIS = 1, 2
_FIRST_OPSET_WITH_AXIS_INPUT = 20
_FIRST_OPSET_WITH_COEFFICIENTS = 29
_WINDOW, _FRAME_LENGTH = 2, 3
_OLD_ALPHA = 25 / 46


def _axis(node: OnnxNode) -> int | None:
    if node.opset < _FIRST_OPSET_WITH_AXIS_INPUT:
        return int(node.attrs.get("axis", 1))
    return next(iter(node.input(_AXIS).integers() or ()), None) if node.has(_AXIS) else -2


def transforms_other_axis(node: OnnxNode) -> bool:
    """OpenVINO sees only the attribute, and counts from the end without the axis of the parts."""
    axis = _axis(node)
    if node.opset < _FIRST_OPSET_WITH_AXIS_INPUT:
        return axis is not None and axis < 0
    return axis not in (1, 1 - node.input().rank)


def is_one_sided(node: OnnxNode) -> bool:
    return bool(node.attrs.get("onesided"))


def has_scalar_length(node: OnnxNode) -> bool:
    place = _FRAME_LENGTH if node.op == "STFT" else _LENGTH
    return node.has(place) and node.input(place).has_rank and not node.input(place).rank


def has_dynamic_signal(node: OnnxNode) -> bool:
    """The reader runs before an application can give shapes."""
    return not node.input().is_static or node.among.declares_dynamic_inputs


def has_flat_signal(node: OnnxNode) -> bool:
    return node.input().rank == 2


def with_axis_for_parts(s: Spelling) -> list[Term]:
    return s.again({0: s.input().widened(2)})


def has_window_without_length_or_both_sides(node: OnnxNode) -> bool:
    """Without a frame length the reader takes the signal's over the step, not the window's."""
    size, steps = node.size(0, 1) or 0, node.input(1).integers() or [1]
    has_length = node.has(_FRAME_LENGTH) or size // steps[0] == node.size(_WINDOW, 0)
    return node.has(_WINDOW) and not (has_length and node.attrs.get("onesided", 1))


def as_whole_transform_of_second_axis(s: Spelling) -> list[Term]:
    data, rank, known = s.input(), s.rank(), _axis(s.node)
    is_inverse, parts = bool(s.node.attrs.get("inverse")), s.node.size(0, -1)
    require(s.node.op == "DFT" and parts in (1, 2))
    axis = (s.input(_AXIS) if known is None else s.constant(known)).op("Mod", rank)
    shape, places = data.shape, s.constant(range(rank))
    size, mirrors = shape.take(axis), is_inverse and is_one_sided(s.node)
    usual = (size - 1) * 2 if mirrors else size
    length = s.input(_LENGTH).cast(DType.I64).op("Squeeze") if s.node.has(_LENGTH) else usual
    before = shape.like(1).unless(places < axis, shape).op("ReduceProd")
    signal = data.op("Reshape", before.op("Concat", size.widened(0), [-1, parts], axis=0))
    signal = signal.op("Pad", pads=[0, 0, 0, 0, 0, 1, 0, int(parts == 1)])  # A zero to read.
    bins = length.counting()
    if mirrors:
        is_mirrored = bins * 2 > length
        bins = bins.unless(is_mirrored, length - bins)
    signal = signal.take(bins.op("Min", size), 1)
    if mirrors:
        signal = signal.unless(is_mirrored.widened(1, 2), signal * [1, -1])
    result = signal.op("DFT", axis=1, inverse=int(is_inverse))
    if mirrors:
        result = result.part(0, 1, 3)
    elif is_one_sided(s.node):
        length = length / 2 + 1
        result = result.take(length.counting(), 1)
    sizes = shape.unless(places.op("Equal", axis), length).part(0, -1, 0)
    return [result.op("Reshape", sizes.op("Concat", [1 if mirrors else 2], axis=0))]


def has_other_coefficients(node: OnnxNode) -> bool:
    alpha, beta = node.attrs.get("alpha", 0.54), node.attrs.get("beta", 0.46)
    is_other = max(abs(alpha - _OLD_ALPHA), abs(1 - beta - _OLD_ALPHA)) > 1e-6
    return node.opset >= _FIRST_OPSET_WITH_COEFFICIENTS and is_other
