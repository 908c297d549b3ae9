"""Maps convolutions, pools, reductions and resizes to the DPU's sliding window."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xpusim.compiler.graph import Shape, Tensor
from xpusim.compiler.layers import Layer
from xpusim.compiler.npu.emitter import FLOAT_BITS, Emitter, bytes_for, constant_value, count
from xpusim.compiler.npu.layouts import Order, extents, innermost, plain, significant
from xpusim.compiler.npu.operations import Kind, Operand, Value, Work
from xpusim.compiler.operators import TRANSPOSED_CONVOLUTIONS
from xpusim.sim.npu.costs import CHANNEL_GROUP, GRID_SIDE, IMAGE_CHANNELS, align, ceil_div

# Per output channel: the addresses of its weights, its scale and its bias.
WEIGHT_TABLE_BYTES = 16
MAX_DEPTH = 8192
MAX_STRIDE = 8
_MOST_PARTS = 256
# Recorded convolutions whose weights are mostly zeros take 0.45 to 0.65 of the dense time.
_SPARSE_TIME_SHARE = 0.55
_SPLIT_GROUP = 4 * CHANNEL_GROUP


@dataclass(frozen=True, slots=True)
class Window:
    """The geometry of a window's result, with all but the last spatial axis counted as rows."""

    rows: int
    width: int
    taps: int = 1
    stride: int = 1
    halo: int = 0
    batches: int = 1
    density: float = 1.0  # The share of the weights that are not zeros put in by the compiler.
    is_dilated: bool = False

    @classmethod
    def of(cls, result: Shape, kernel: Sequence[int], strides: Sequence[int]) -> "Window":
        spatial = result[2:] or (1,)
        rows, width = result[0] * math.prod(spatial[:-1]), spatial[-1]
        if rows < GRID_SIDE and width >= GRID_SIDE**2:  # A line would leave the grid mostly idle.
            rows, width = ceil_div(rows * width, GRID_SIDE), GRID_SIDE
        halo = max(kernel[0] - strides[0], 0)
        # The DPU takes one image at a time, and loads the weights anew for each.
        batches = result[0] if rows % result[0] == 0 and rows >= result[0] * GRID_SIDE else 1
        return cls(rows, width, math.prod(kernel), strides[0], halo, batches)

    @classmethod
    def of_positions(cls, positions: int, batches: int = 1) -> "Window":
        rows = ceil_div(positions, GRID_SIDE)
        return cls(rows * batches, ceil_div(positions, rows), batches=batches)


def channels_last(rank: int) -> Order:
    return innermost(plain(rank), 1) if rank > 1 else plain(rank)


def convolve(
    emitter: Emitter,
    data: Value,
    weights: Value | int,
    window: Window,
    depth: int,
    channels: int,
    bits: int,
    weight_groups: int = 1,
) -> Value:
    """A dense convolution with computed weights, or with constant ones of so many bits."""
    padded = align(channels)
    is_sparse = window.density <= 0.5 and emitter.spec.skips_zero_weights
    stored_depth = IMAGE_CHANNELS if depth <= IMAGE_CHANNELS else align(depth)
    filter_elements = stored_depth * window.taps
    weight_bits = weights if isinstance(weights, int) else weights.bits
    if is_sparse and window.is_dilated:  # Only the real taps are stored, with a bitmap.
        filter_elements = math.ceil(filter_elements * (window.density + 1 / weight_bits))
    # The depth is summed in parts if it is too great, or if one channel group's weights are.
    group_bytes = bytes_for(CHANNEL_GROUP * filter_elements, weight_bits)
    parts = max(ceil_div(depth, MAX_DEPTH), ceil_div(2 * group_bytes, emitter.spec.cmx_bytes))
    parts = min(parts, ceil_div(depth, CHANNEL_GROUP), _MOST_PARTS)
    if isinstance(weights, int):
        table_bytes = max(parts, weight_groups) * padded * WEIGHT_TABLE_BYTES
        weights = constant_value(window.batches * padded * filter_elements, weights, table_bytes)
    part_bits = bits if parts == 1 else FLOAT_BITS
    positions = window.rows * window.width
    operands = (
        Operand(ceil_div(data.size_bytes, parts), by_channels=False),
        Operand(ceil_div(weights.size_bytes, parts), by_rows=False),
    )
    work = Work(
        *(Kind.CONVOLUTION, window.rows, window.width, padded, operands),
        result_bytes=bytes_for(positions * padded, part_bits),
        depth=math.ceil(depth / parts * (_SPARSE_TIME_SHARE if is_sparse else 1)),
        taps=window.taps,
        stride=window.stride,
        halo=window.halo,
        batches=window.batches,
        is_int8=data.bits <= 8 and weights.bits <= 8,
        result_bits=part_bits,
        splits_channels=True,
        weight_groups=ceil_div(weight_groups, parts),
    )
    if parts == 1:
        return emitter.emit(work, (data, weights))
    total = None
    for _ in range(parts):
        inputs = [
            slice_of(emitter, value, operand.size_bytes)
            for value, operand in zip((data, weights), operands, strict=True)
        ]
        part = emitter.emit(work, inputs)
        total = emitter.flat(Kind.ELEMENTWISE, (total, part), positions * padded) if total else part
    assert total is not None
    return total


def slice_of(emitter: Emitter, value: Value, size_bytes: int) -> Value:
    """Part of a value. It costs nothing by itself: whoever reads it loads it from DDR."""
    if value.is_constant:
        return Value(size_bytes, value.bits, is_constant=True)
    work = Work(Kind.SLICE, 1, 1, 1, (), size_bytes, result_bits=value.bits)
    return emitter.emit(work, (value,))


def slide(
    emitter: Emitter,
    data: Value,
    weights: Value | None,
    window: Window,
    channels: int,
    bits: int,
    kind: Kind = Kind.DEPTHWISE,
) -> Value:
    """A window over each channel by itself."""
    padded = align(channels)
    inputs = (data, weights) if weights else (data,)
    operands = [Operand(value.size_bytes, by_rows=value is data) for value in inputs]
    work = Work(
        *(kind, window.rows, window.width, padded, tuple(operands)),
        result_bytes=bytes_for(window.rows * window.width * padded, bits),
        taps=window.taps,
        stride=window.stride,
        halo=window.halo,
        is_int8=data.bits <= 8,
        result_bits=bits,
        splits_channels=True,
    )
    return emitter.emit(work, inputs)


def depthwise_weights(channels: int, taps: int, bits: int) -> Value:
    return constant_value(align(channels) * align(taps), bits, align(channels) * WEIGHT_TABLE_BYTES)


def weights_for(emitter: Emitter, weights: Tensor, order: Order | None = None) -> Value | int:
    """What `convolve` takes as weights."""
    if weights.is_constant:
        return min(emitter.layers.stored(weights).bits, FLOAT_BITS)
    return emitter.take(weights, order)


def map_convolution(emitter: Emitter, layer: Layer) -> None:
    node, result = layer.main, layer.outputs[0]
    data, filters = node.inputs[:2]
    shape, order = extents(result), channels_last(result.rank)
    groups = extents(filters)[0] if node.op.startswith("Group") else 1
    depth, channels = extents(data)[1], shape[1]
    sizes = extents(filters)[2 - len(shape) :]
    strides, dilations = node.attrs["strides"], node.attrs["dilations"]
    kernel = [(size - 1) * gap + 1 for size, gap in zip(sizes, dilations, strict=True)]
    weights = weights_for(emitter, filters)
    weight_bits = weights if isinstance(weights, int) else weights.bits
    bits = emitter.bits(result)

    is_spread_in_ddr = False
    if node.op in TRANSPOSED_CONVOLUTIONS:
        # Zeros go between the input's elements, unless the kernel splits into one per phase.
        if all(size > step and size % step == 0 for size, step in zip(sizes, strides, strict=True)):
            kernel = [size // step for size, step in zip(kernel, strides, strict=True)]
        else:
            is_spread_in_ddr = max(strides) > 1 and not emitter.features.storage_elements
        strides = [1] * len(kernel)
    window = Window.of(shape, kernel, strides)
    if list(sizes) != kernel and node.op not in TRANSPOSED_CONVOLUTIONS:
        window = _dilated(emitter, window, sizes, dilations, shape[2:])

    as_float = weight_bits > 8
    if groups == 1 and kernel == list(strides) and strides[0] > MAX_STRIDE:
        # Patches that do not overlap become the channels of a 1x1 convolution.
        value = emitter.take(data, as_float=as_float)
        value = emitter.flat(Kind.SHUFFLE, [value], count(data), value.bits)
        depth, window = depth * window.taps, Window(window.rows, window.width)
    else:
        value = emitter.take(data, order, as_float)
    if is_spread_in_ddr:
        value = copy_in_ddr(emitter, value, value.size_bytes * math.prod(node.attrs["strides"]))
    if groups == depth == channels and groups > 1:
        if isinstance(weights, int):
            weights = depthwise_weights(channels, window.taps, weight_bits)
        output = slide(emitter, value, weights, window, channels, bits)
    else:
        # Wide groups run apart; others as one, with zeros between.
        if depth // groups % _SPLIT_GROUP == 0 and channels // groups % _SPLIT_GROUP == 0:
            depth //= groups
        else:
            window = replace(window, density=window.density / groups)
        output = convolve(emitter, value, weights, window, depth, channels, bits)
    emitter.hold(result, output, order, is_fresh=True)


def _dilated(
    emitter: Emitter, window: Window, sizes: Shape, dilations: Sequence[int], extent: Shape
) -> Window:
    """The DPU has no dilation: the kernel is filled out with zeros, or else run tap by tap."""
    if window.taps <= emitter.spec.max_kernel ** len(sizes):
        return replace(window, density=math.prod(sizes) / window.taps, is_dilated=True)
    # An outer tap counts only where it falls inside the input.
    taps = math.prod(
        sum(max(1 - abs(tap - size // 2) * gap / length, 0) for tap in range(size))
        for size, gap, length in zip(sizes, dilations, extent, strict=True)
    )
    return replace(window, taps=math.ceil(taps), halo=0)


def map_pool(emitter: Emitter, layer: Layer) -> bool:
    node, result = layer.main, layer.outputs[0]
    graph = emitter.layers.graph
    if any(t in graph.consumers or t in graph.output_tensors for t in layer.outputs[1:]):
        return False  # Only a kernel gives the indices.
    shape, order = extents(result), channels_last(result.rank)
    window = Window.of(shape, node.attrs["kernel"], node.attrs["strides"])
    value = emitter.take(node.inputs[0], order)
    bits = value.bits if node.op == "MaxPool" and len(layer.nodes) == 1 else emitter.bits(result)
    emitter.hold(result, slide(emitter, value, None, window, shape[1], bits), order, is_fresh=True)
    return True


def map_reduction(emitter: Emitter, layer: Layer) -> bool:
    """A sum over the innermost axis is a convolution; other sums, means and extremes are pools."""
    node, result = layer.main, layer.outputs[0]
    data, axes = node.inputs[0], node.inputs[1].integers()
    if not axes or not data.dtype.is_float or not data.rank:
        return False
    shape, order = extents(data), emitter.held(data).order
    reduced = {axis % data.rank for axis in axes}
    size = math.prod(shape[axis] for axis in reduced)
    memory = significant(order, shape)
    kept = [axis for axis in memory if axis not in reduced]
    bits, outputs = emitter.bits(result), count(result)
    inner = memory[-1] if memory else 0
    if inner in reduced and node.op == "ReduceSum" and size == shape[inner]:
        window = Window.of_positions(outputs)
        value = convolve(emitter, emitter.take(data), FLOAT_BITS, window, size, 1, bits)
    else:
        value = emitter.take(data, innermost(order, *kept[-1:]))
        channels = shape[kept[-1]] if kept else 1
        positions, side = outputs // channels, emitter.spec.max_kernel
        # A window larger than the DPU's is taken in rounds.
        while size > side * side:
            taps = _round_taps(size, side)
            size = ceil_div(size, taps)
            window = _pool_window(positions * size, taps)
            value = slide(emitter, value, None, window, channels, value.bits, Kind.REDUCTION)
        window = _pool_window(positions, size)
        value = slide(emitter, value, None, window, channels, bits, Kind.REDUCTION)
    if result.rank != data.rank:
        left = [axis for axis in range(data.rank) if axis not in reduced]
        order = tuple(left.index(axis) for axis in order if axis in left)
    emitter.hold(result, value, order)
    return True


def _round_taps(size: int, max_kernel: int) -> int:
    root = math.isqrt(size)
    limit = min(max_kernel, MAX_STRIDE)
    return next((side for side in range(limit, 1, -1) if root % side == 0), limit) ** 2


def _pool_window(positions: int, taps: int) -> Window:
    side = math.isqrt(positions)
    if side * side != positions:
        flat = Window.of_positions(positions)
        return Window(flat.rows, flat.width, taps)
    return Window(side, side, taps)


def map_resize(emitter: Emitter, layer: Layer) -> bool:
    """Whole-number enlargements; a kernel does the others."""
    node, result = layer.main, layer.outputs[0]
    data = node.inputs[0]
    old, new = extents(data), extents(result)
    if len(old) != 4 or old[:2] != new[:2] or new[2] % old[2] or new[3] % old[3]:
        return False
    order, is_nearest = channels_last(4), node.attrs["mode"] == "nearest"
    if node.attrs["mode"] not in ("nearest", "linear", "linear_onnx"):
        return False
    value = emitter.take(data, order, as_float=not is_nearest)
    channels, rows, bits = new[1], new[0] * new[2], value.bits
    if not emitter.features.storage_elements:
        for size_bytes in (new[3] // old[3] * value.size_bytes, bytes_for(count(result), bits)):
            value = copy_in_ddr(emitter, value, size_bytes)
        if not is_nearest:
            weights = depthwise_weights(channels, 16, bits)
            value = slide(emitter, value, weights, Window(rows, new[3], 16, 1, 3), channels, bits)
    elif is_nearest:
        value = convolve(emitter, value, bits, Window(rows, new[3]), channels, channels, bits)
    else:
        for window in (
            Window(old[0] * old[2], new[3], taps=_resize_taps(old[3], new[3])),
            Window(rows, new[3], taps=_resize_taps(old[2], new[2]), halo=2),
        ):
            value = convolve(emitter, value, bits, window, channels, channels, bits)
    emitter.hold(result, value, order)
    return True


def _resize_taps(old: int, new: int) -> int:
    return new // old + 1 if old > 1 else 1


def copy_in_ddr(emitter: Emitter, value: Value, size_bytes: int, *also_read: Value) -> Value:
    work = Work(Kind.COPY, 1, 1, 1, (), size_bytes, result_bits=value.bits)
    return emitter.emit(work, (value, *also_read))
