"""Resize and Pad."""

from collections.abc import Sequence

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.misreadings.terms import Spelling, Term

_SCALES, _SIZES = 2, 3
_PADS, _PAD_AXES = 1, 3


def _axes(node: OnnxNode) -> list[int]:
    rank = node.input().rank
    return [axis % rank for axis in node.attrs.get("axes", range(rank))] if rank else []


def _has_sizes(node: OnnxNode) -> bool:
    return node.has(_SIZES) and node.input(_SIZES).shape != (0,)


def _factors(node: OnnxNode) -> list[float | None]:
    """By how much each of its axes is asked to grow, where that is known."""
    axes, scales = _axes(node), node.input(_SCALES).value
    if not _has_sizes(node) and scales is not None and scales.size == len(axes):
        return [float(scale) for scale in scales.flat]
    factors: list[float | None] = []
    for axis in axes:
        before, after = node.size(0, axis), node.output.shape[axis : axis + 1]
        factors.append(after[0] / before if before and after and after[0] >= 0 else None)
    return factors


def _keeps_aspect(node: OnnxNode) -> bool:
    return _has_sizes(node) and node.attrs.get("keep_aspect_ratio_policy", "stretch") != "stretch"


def antialiases(node: OnnxNode) -> bool:
    if not node.attrs.get("antialias") or node.attrs.get("mode", "nearest") == "nearest":
        return False
    return any(factor is None or factor < 1 for factor in _factors(node) or [None])


def excludes_outside(node: OnnxNode) -> bool:
    """A linear filter that is not widened gives the edge's value either way."""
    is_cubic = node.attrs.get("exclude_outside") and node.attrs.get("mode") == "cubic"
    return bool(is_cubic) and set(_factors(node)) != {1}


def changes_sizes_to_keep_aspect(node: OnnxNode) -> bool:
    return _keeps_aspect(node) and (len(set(_factors(node))) != 1 or None in _factors(node))


def lists_some_axes(node: OnnxNode) -> bool:
    listed = _listed_axes(node)
    return listed is not None and len(listed) != node.input().rank


def lists_axes_out_of_order(node: OnnxNode) -> bool:
    listed, rank = _listed_axes(node) or [], node.input().rank
    return len(listed) == rank and [axis % rank for axis in listed] != [*range(rank)]


def counts_axes_from_end(node: OnnxNode) -> bool:
    return any(axis < 0 for axis in node.attrs.get("axes", ()))


def _listed_axes(node: OnnxNode) -> list[int] | None:
    if node.op == "Resize":
        return node.attrs.get("axes")
    if not node.has(_PAD_AXES):
        return None
    return node.input(_PAD_AXES).integers() or [*range(node.input(_PAD_AXES).elements)]


def with_every_axis(s: Spelling) -> list[Term]:
    rank = s.rank()
    if s.node.op == "Pad":
        axes = [axis % rank for axis in s.node.input(_PAD_AXES).integers() or ()]
        require(axes)
        places = [*axes, *(axis + rank for axis in axes)]
        pads = _filled(s.constant([0] * 2 * rank), 2 * rank, places, s.input(_PADS))
        return s.again({_PADS: pads, _PAD_AXES: None})
    require(not _keeps_aspect(s.node))
    place = _SIZES if _has_sizes(s.node) else _SCALES
    unchanged = s.input().shape if place == _SIZES else s.constant([1] * rank, DType.F32)
    return s.again({place: _filled(unchanged, rank, _axes(s.node), s.input(place))}, axes=None)


def _filled(base: Term, count: int, places: Sequence[int], values: Term) -> Term:
    order = [count + places.index(place) if place in places else place for place in range(count)]
    return base.op("Concat", values, axis=0).take(order)


def resize_axis_by_axis(s: Spelling) -> list[Term]:
    """Each axis by a Gather or a matrix, which are constants if the shapes are."""
    node, data, rank = s.node, s.input(), s.rank()
    axes, mode = _axes(node), node.attrs.get("mode", "nearest")
    require(mode == "nearest" or data.dtype.is_float)
    before = data.shape.take(axes).cast(DType.F32)
    if not _has_sizes(node):
        scales = s.input(_SCALES)
        after = (before * scales).op("Floor")
    else:
        after = s.input(_SIZES).cast(DType.F32)
        scales = after / before
        if _keeps_aspect(node):
            is_inside = node.attrs["keep_aspect_ratio_policy"] == "not_larger"
            common = scales.op("ReduceMin" if is_inside else "ReduceMax")
            scales = common.op("Expand", shape=[len(axes)])
            after = (before * scales + 0.5).op("Floor")
    for place, (axis, factor) in enumerate(zip(axes, _factors(node), strict=True)):
        if factor == 1 and not _keeps_aspect(node):
            continue
        size, scale = before.take(place), scales.take(place)
        sources = _sources(node, size, after.take(place), scale)
        if mode == "nearest":
            data = data.take(_nearest(node, sources).clipped(0, size - 1).cast(DType.I64), axis)
            continue
        matrix = _matrix(node, sources, size, scale).cast(data.dtype)
        data = _along(data, matrix, axis, rank)
    return [data]


def _sources(node: OnnxNode, before: Term, after: Term, scale: Term) -> Term:
    """For each output position, where it lies in the input."""
    mode, places = node.attrs.get("coordinate_transformation_mode", "half_pixel"), after.counting()
    if mode == "asymmetric":
        return places / scale
    if mode == "align_corners":
        return places * (before - 1) / (after - 1).op("Max", 1)
    centres = (places + 0.5) / scale
    if mode == "tf_half_pixel_for_nn":
        return centres
    require(mode in ("half_pixel", "pytorch_half_pixel"))
    return centres - 0.5 if mode == "half_pixel" else (centres - 0.5).unless(after < 2, 0)


def _nearest(node: OnnxNode, sources: Term) -> Term:
    shift, rounding = {
        "round_prefer_floor": (-0.5, "Ceil"),
        "round_prefer_ceil": (0.5, "Floor"),
        "floor": (0, "Floor"),
        "ceil": (0, "Ceil"),
    }[node.attrs.get("nearest_mode", "round_prefer_floor")]
    return (sources + shift).op(rounding)


def _matrix(node: OnnxNode, sources: Term, size: Term, scale: Term) -> Term:
    """The weight of each input position (column) in each output position (row)."""
    narrowing = scale.op("Min", 1) if node.attrs.get("antialias") else scale.like(1)
    reach = (scale.like(2) / narrowing).op("Ceil") + 1
    taps = (size + reach).counting(0 - reach)
    weights = _filter(node, ((taps - sources.widened(1)) * narrowing).op("Abs"))
    # A tap outside the input counts for the nearest edge, or not at all.
    lands = taps if node.attrs.get("exclude_outside") else taps.clipped(0, size - 1)
    weights = weights @ lands.widened(1).op("Equal", size.counting()).cast(DType.F32)
    return weights / weights.op("ReduceSum", axes=[1])


def _filter(node: OnnxNode, distance: Term) -> Term:
    if node.attrs["mode"] == "linear":
        return (1 - distance).op("Relu")
    a = float(node.attrs.get("cubic_coeff_a", -0.75))
    near = (distance * (a + 2) - (a + 3)) * distance * distance + 1
    far = (((distance - 5) * distance + 8) * distance - 4) * a
    return far.unless(distance < 1, near).unless(distance > 2, 0)


def _along(data: Term, matrix: Term, axis: int, rank: int) -> Term:
    if axis == rank - 2:
        return matrix @ data
    matrix = matrix.op("Transpose", perm=[1, 0])
    if axis == rank - 1:
        return data @ matrix
    swap = [{axis: rank - 1, rank - 1: axis}.get(each, each) for each in range(rank)]
    return (data.op("Transpose", perm=swap) @ matrix).op("Transpose", perm=swap)
