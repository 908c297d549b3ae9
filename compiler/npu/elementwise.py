"""Maps elementwise operators to the DPU where it can do them, and all else to SHAVE kernels."""

import math

from xpusim.compiler.graph import Tensor
from xpusim.compiler.layers import Layer
from xpusim.compiler.npu.emitter import (
    FLOAT_BITS,
    Emitter,
    bytes_for,
    constant_value,
    count,
    is_from_dpu,
)
from xpusim.compiler.npu.layouts import Order, extents, innermost, plain
from xpusim.compiler.npu.lowering import affine_axis, channel_axis, is_rectifier
from xpusim.compiler.npu.operations import Kind, Value
from xpusim.compiler.npu.windows import Window, convolve, depthwise_weights, slice_of, slide
from xpusim.compiler.operators import REDUCTIONS, multiply_adds
from xpusim.sim.npu.costs import CHANNEL_GROUP, GRID_SIDE

# Their work cannot be divided: one SHAVE does it all.
_SERIAL = frozenset(
    """CTCGreedyDecoder CTCGreedyDecoderSeqLen CTCLoss DetectionOutput GatherTree MatrixNms
    MulticlassNms NMSRotated NonMaxSuppression NonZero Proposal Range ShapeOf Unique""".split()  # noqa: SIM905
)
_SEVERAL_AXES = -2


def map_convert(emitter: Emitter, layer: Layer) -> None:
    """Free where the device holds both types alike, and from bytes, which a DPU can read."""
    data, result = layer.main.inputs[0], layer.outputs[0]
    value, order, _ = emitter.held(data)
    bits, is_float = emitter.bits(result), result.dtype.is_float
    is_alike = value.bits == bits and (data.dtype.is_float == is_float or bits <= 8)
    if not (is_alike or (is_float and data.dtype.is_integer and value.bits <= 8)):
        value = emitter.flat(Kind.KERNEL, [value], count(result), bits, "Convert")
    emitter.hold(result, value, order)


def map_elementwise(emitter: Emitter, layer: Layer) -> None:
    node, result = layer.main, layer.outputs[0]
    data = max((tensor for tensor in node.inputs if not tensor.is_constant), key=count)
    held = emitter.held(data)
    order = held.order if data.rank == result.rank else plain(result.rank)
    elements, bits = count(result), emitter.bits(result)

    output = None
    if result.dtype.is_float and data.dtype.is_float:
        if node.op in ("Add", "Subtract", "Multiply"):
            axis = _scale_axis(layer, data)
            if axis is not None:
                order = order if axis < 0 else innermost(order, axis)
                output = _scale(emitter, layer, data, order, axis)
            else:
                output = _combine(emitter, layer, order)
        elif node.op == "Divide" and (axis := _divisor_axis(layer)) is not None:
            divisor = node.inputs[1]
            inverse = emitter.take(divisor, as_float=True)
            if not divisor.is_constant:
                inverse = emitter.flat(Kind.KERNEL, [inverse], count(divisor), kernel="Divide")
            if axis == _SEVERAL_AXES:
                inputs = [_take_like(emitter, data, order, as_float=True), inverse]
                output = emitter.flat(Kind.KERNEL, inputs, elements, bits, "Multiply")
            else:
                order = order if axis < 0 else innermost(order, axis)
                output = _scale(emitter, layer, data, order, axis, inverse)
        elif is_rectifier(node) or _is_static_quantisation(layer):
            output = emitter.flat(Kind.ELEMENTWISE, [held.value], elements, bits)
    if output is None:
        inputs = []
        shared: list[Value] = []
        for tensor in node.inputs:
            if count(tensor) == elements:
                inputs.append(_take_like(emitter, tensor, order, as_float=True))
            elif count(tensor) > 1 or not tensor.is_constant:
                value = emitter.take(tensor, as_float=True)
                (shared if value.size_bytes < 2**16 else inputs).append(value)
        kernel = "Multiply" if node.op == "Power" else node.op
        output = emitter.flat(Kind.KERNEL, inputs, elements, bits, kernel, shared=shared)
        # What was fused in the hope of the DPU.
        if len(layer.nodes) > 1:
            output = emitter.flat(Kind.ELEMENTWISE, [output], elements, bits)
    emitter.hold(result, output, order, is_fresh=node.op == "FakeQuantize" and is_from_dpu(output))


def _divisor_axis(layer: Layer) -> int | None:
    """A division by a smaller tensor is a product with its inverse; None for other divisions."""
    dividend, divisor = layer.main.inputs
    if dividend.is_constant or not count(divisor) < count(dividend) == count(layer.main.output):
        return None
    axis = channel_axis(divisor, layer.main.output.rank)
    return _SEVERAL_AXES if axis is None else axis


def _is_static_quantisation(layer: Layer) -> bool:
    node = layer.main
    return node.op == "FakeQuantize" and all(tensor.is_constant for tensor in node.inputs[1:])


def _take_like(emitter: Emitter, tensor: Tensor, order: Order, as_float: bool) -> Value:
    return emitter.take(tensor, order if len(order) == tensor.rank else None, as_float)


def _scale_axis(layer: Layer, data: Tensor) -> int | None:
    """The axis of the factors, if the node is a scale or shift per channel."""
    node = layer.main
    axes = [affine_axis(member) for member in layer.nodes]
    if axes[0] is not None:
        return max(axis for axis in axes if axis is not None)
    other = node.inputs[node.inputs[0] is data]
    is_vector = count(other) < count(data) or (
        channel_axis(data, data.rank) is not None and other is not data
    )
    if node.op == "Multiply" and is_vector and count(data) == count(node.output):
        return channel_axis(other, node.output.rank)
    return None


def _scale(
    emitter: Emitter,
    layer: Layer,
    data: Tensor,
    order: Order,
    axis: int,
    weights: Value | None = None,
) -> Value:
    """A depthwise convolution with a 1x1 kernel."""
    node, result = layer.main, layer.outputs[0]
    value = _take_like(emitter, data, order, as_float=False)
    channels = extents(result)[axis] if axis >= 0 else 1
    if channels % CHANNEL_GROUP:  # The factors are repeated until they fill the channel groups.
        channels = min(math.lcm(channels, CHANNEL_GROUP), count(result))
    factors = node.inputs[node.inputs[0] is data]
    if factors.is_constant:
        weights = depthwise_weights(channels, 1, FLOAT_BITS)
    elif weights is None:
        weights = emitter.take(factors, as_float=True)
    window = Window.of_positions(-(-count(result) // channels))
    return slide(emitter, value, weights, window, channels, emitter.bits(result))


def _combine(emitter: Emitter, layer: Layer, order: Order) -> Value | None:
    """Two tensors on the DPU; None if a kernel must do it."""
    node, result = layer.main, layer.outputs[0]
    held = [emitter.held(tensor).value for tensor in node.inputs]
    elements = count(result)
    is_native = node.op == "Add" or (
        node.op in emitter.spec.elementwise_ops and any(map(is_from_dpu, held))
    )
    if not is_native and node.op == "Multiply":
        return None
    as_float = any(value.bits > 8 for value in held)
    inputs = []
    for tensor in node.inputs:
        if count(tensor) == elements:
            value = _take_like(emitter, tensor, order, as_float)
        elif tensor.is_constant:
            value = constant_value(elements, FLOAT_BITS)
        elif tensor.rank > 1 and extents(tensor)[-2:] == extents(result)[-2:]:
            # The same matrix, such as a mask, is loaded again for each one of a batch.
            value = emitter.take(tensor, as_float=as_float)
            value = slice_of(emitter, value, bytes_for(elements, value.bits))
        else:
            value = emitter.take(tensor, as_float=as_float)
            value = emitter.flat(Kind.SHUFFLE, [value], elements, value.bits)
            value.changes_tiles = True
        value.changes_tiles |= value.is_padded
        inputs.append(value)
    if not is_native and not inputs[1].is_constant:
        inputs[1] = emitter.flat(Kind.ELEMENTWISE, inputs[1:], elements)  # Negated, to be added.
    return emitter.flat(Kind.ELEMENTWISE, inputs, elements, emitter.bits(result))


def map_normalisation(emitter: Emitter, layer: Layer) -> None:
    """Kernels that go along some axes; the other axes are shared out among the SHAVEs."""
    node, result = layer.main, layer.outputs[0]
    data = node.inputs[0]
    shape, order = extents(data), emitter.held(data).order
    axes = [axis % data.rank for axis in _working_axes(layer)] if data.rank else []
    if len(axes) == 1:
        order = innermost(order, *axes)
    elements = count(data)
    rows = elements // math.prod(shape[axis] for axis in set(axes))
    value = emitter.take(data, order, as_float=True)
    kernel = "MVN" if layer.op in ("RMS", "GroupNormalization", "NormalizeL2") else layer.op
    kernel = "Softmax" if kernel == "LogSoftmax" else kernel
    # A row too long for CMX is summed in pieces first.
    is_long = 4 * value.size_bytes > rows * emitter.spec.cmx_bytes
    output = emitter.flat(
        *(Kind.KERNEL, [value], count(result), emitter.bits(result), kernel),
        effort=elements,
        rows=None if is_long else min(rows, count(result)),
    )
    # The DPU that reads it next wants the rows in fours.
    output.changes_tiles = kernel == "MVN" and rows > GRID_SIDE and rows % GRID_SIDE != 0
    if node.op in REDUCTIONS and layer.op != "RMS" and len(layer.nodes) > 1:
        output = emitter.flat(Kind.ELEMENTWISE, [output], count(result), emitter.bits(result))
    _hold_results(emitter, layer, output, order)


def _working_axes(layer: Layer) -> list[int]:
    node = next(n for n in layer.nodes if n.op == "ReduceMean") if layer.pattern else layer.main
    rank = node.inputs[0].rank
    if "axis" in node.attrs:
        return [node.attrs["axis"]]
    if node.op == "GroupNormalization":
        return list(range(2, rank))
    axes = node.inputs[1].integers() if len(node.inputs) > 1 else None
    return axes or list(range(1 if node.attrs.get("across_channels") else min(2, rank), rank))


def map_recurrent(emitter: Emitter, layer: Layer) -> None:
    """The DPU multiplies all inputs at once; a kernel then goes through the steps in turn."""
    node = layer.main
    data = node.inputs[0]
    depth, hidden = extents(data)[-1], int(node.attrs["hidden_size"])
    steps = count(data) // depth
    gates = max(multiply_adds(node) // (steps * (depth + hidden)), 1)
    value = emitter.take(data, plain(data.rank), as_float=True)
    window = Window.of_positions(steps)
    projected = convolve(emitter, value, FLOAT_BITS, window, depth, gates, FLOAT_BITS)
    states = [emitter.take(tensor) for tensor in node.inputs[1:] if not tensor.is_constant]
    directions = 2 if node.attrs.get("direction") == "bidirectional" else 1
    output = emitter.flat(
        *(Kind.KERNEL, [projected, constant_value(gates * hidden, FLOAT_BITS), *states]),
        count(node.output),
        kernel=node.op,
        effort=steps * gates * (1 + hidden // emitter.spec.shave_lanes),
        rows=directions * emitter.spec.shaves_per_tile,
    )
    _hold_results(emitter, layer, output, ())


def map_kernel(emitter: Emitter, layer: Layer) -> None:
    """Any operator at all: a kernel that goes once through its largest tensor."""
    node = layer.main
    tensors = [tensor for tensor in layer.inputs if not tensor.is_constant or count(tensor) > 16]
    keeps_order = node.op == "Interpolate"
    inputs = [
        emitter.take(tensor, None if keeps_order else plain(tensor.rank), as_float=True)
        for tensor in tensors
    ]
    results = layer.outputs or layer.inputs[:1]
    elements = max(map(count, results), default=1)
    effort = max([elements, *map(count, tensors)]) if node.op != "ShapeOf" else elements
    if keeps_order:
        effort = count(node.inputs[0])
    output = emitter.flat(
        *(Kind.KERNEL, inputs if node.op != "ShapeOf" else [], elements),
        emitter.bits(results[0]) if results else FLOAT_BITS,
        node.op,
        effort=effort + multiply_adds(node) // emitter.spec.shave_lanes,
        rows=1 if node.op in _SERIAL else None,
    )
    _hold_results(emitter, layer, output, emitter.held(node.inputs[0]).order if keeps_order else ())


def _hold_results(emitter: Emitter, layer: Layer, output: Value, order: Order) -> None:
    for index, result in enumerate(layer.outputs):
        size_bytes = bytes_for(count(result), output.bits)
        value = slice_of(emitter, output, size_bytes) if index else output
        emitter.hold(result, value, order if len(order) == result.rank else plain(result.rank))
