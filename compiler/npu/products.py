"""Maps matrix products to the DPU, as 1x1 convolutions whose channels are the last axes."""

import math

from xpusim.compiler.graph import Graph, Tensor
from xpusim.compiler.layers import Layer
from xpusim.compiler.npu.emitter import FLOAT_BITS, Emitter, bytes_for, count
from xpusim.compiler.npu.layouts import Order, extents, innermost, plain
from xpusim.compiler.npu.operations import Kind, Operand, Value, Work
from xpusim.compiler.npu.windows import Window, convolve, weights_for
from xpusim.compiler.operators import VIEWS
from xpusim.compiler.passes.quantisation import weight_encoding
from xpusim.sim.npu.costs import GRID_SIDE, align


def map_matmul(emitter: Emitter, layer: Layer) -> bool:
    result, operands = layer.outputs[0], layer.main.inputs
    if not all(tensor.rank for tensor in operands):
        return False
    if result.dtype.is_float:
        _map_product(emitter, layer, emitter.bits(result))
        return True
    # Integers are multiplied as fp16, with a conversion on the SHAVEs before and after.
    originals = {tensor: emitter.held(tensor) for tensor in operands if not tensor.is_constant}
    for tensor in originals:
        _convert(emitter, tensor, FLOAT_BITS)
    _map_product(emitter, layer, FLOAT_BITS)
    _convert(emitter, result, emitter.bits(result))
    for tensor, (value, order, _) in originals.items():
        emitter.hold(tensor, value, order)
    return True


def _convert(emitter: Emitter, tensor: Tensor, bits: int) -> None:
    value, order, _ = emitter.held(tensor)
    emitter.hold(tensor, emitter.flat(Kind.KERNEL, [value], count(tensor), bits, "Convert"), order)


def _map_product(emitter: Emitter, layer: Layer, bits: int) -> None:
    node, result = layer.main, layer.outputs[0]
    left, right = node.inputs
    left_order = _depth_last(left, swap=node.attrs["transpose_a"])
    right_order = _depth_last(right, swap=not node.attrs["transpose_b"])
    depth = extents(left)[left_order[-1]]
    channels = extents(right)[right_order[-2]] if right.rank > 1 else 1
    batches = math.prod(extents(right)[:-2])
    order = plain(result.rank)

    if left.is_constant and not right.is_constant and batches == 1 and result.rank > 1:
        # Computing the transposed product lets the constant be the weights.
        data = emitter.take(right, right_order)
        window = Window.of_positions(channels)
        weights = weights_for(emitter, left)
        output = convolve(emitter, data, weights, window, depth, count(result) // channels, bits)
        emitter.hold(result, output, innermost(order, result.rank - 2))
        return

    if batches == 1 and not left.is_constant and left.rank == result.rank:
        # The rows are independent, so their order in memory does not matter.
        left_order = innermost(emitter.held(left).order, left_order[-1])
        order = order if node.attrs["transpose_a"] else left_order
    source = _repeated_source(emitter.layers.graph, right)
    if source is not None:
        batches //= count(right) // count(source)
        right = source
        right_order = _depth_last(source, swap=not node.attrs["transpose_b"])
    weights = weights_for(emitter, right, right_order)
    groups = _weight_groups(emitter, right, depth)
    if groups > 1 and not (node.attrs["transpose_b"] and count(left) == depth):
        # Only for a single row does the compiler run each group by itself; else it unpacks them.
        weights, groups = FLOAT_BITS, 1
    is_float = (weights if isinstance(weights, int) else weights.bits) > 8
    data = emitter.take(left, left_order, as_float=is_float)
    if isinstance(weights, Value) and data.bits > 8:
        weights = emitter.take(right, right_order, as_float=True)
    positions = max(count(result) // channels // batches, 1)

    result_bytes = bytes_for(batches * positions * align(channels), bits)
    has_enough = batches >= emitter.spec.latency_tiles
    if (
        has_enough
        and batches > 1
        and emitter.features.grouped_matmul
        and isinstance(weights, Value)
    ):
        one_product = (data.size_bytes + weights.size_bytes + result_bytes) / batches
        if one_product < emitter.spec.cmx_bytes / 3:
            operands = (Operand(data.size_bytes), Operand(weights.size_bytes))
            work = Work(
                *(Kind.PRODUCTS, batches, positions, align(channels), operands, result_bytes),
                depth=depth,
                is_int8=data.bits <= 8 and weights.bits <= 8,
                result_bits=bits,
            )
            emitter.hold(result, emitter.emit(work, (data, weights)), order)
            return
    window = Window.of_positions(positions, batches)
    output = convolve(emitter, data, weights, window, depth, channels, bits, groups)
    output.is_padded = positions > GRID_SIDE and positions % GRID_SIDE != 0
    emitter.hold(result, output, order, is_fresh=batches == 1)


def _weight_groups(emitter: Emitter, weights: Tensor, depth: int) -> int:
    """How many scales each output channel of compressed weights has."""
    if not weights.is_constant or weights not in emitter.layers.quantised:
        return 1
    size = weight_encoding(emitter.layers.graph, weights).group_size
    return depth // size if 0 < size < depth else 1


def _depth_last(tensor: Tensor, swap: bool) -> Order:
    order = plain(tensor.rank)
    return innermost(order, tensor.rank - 2) if swap and tensor.rank > 1 else order


def _repeated_source(graph: Graph, tensor: Tensor) -> Tensor | None:
    """The matrices that a batch only repeats, as grouped-query attention does with its keys."""
    current, source = tensor, None
    while (node := graph.producers.get(current)) is not None and not current.is_constant:
        if node.op not in VIEWS and (source or node.op not in ("Broadcast", "Tile")):
            break
        current = node.inputs[0]
        if source or node.op not in VIEWS:
            source = current
            if extents(source)[-2:] == extents(tensor)[-2:]:
                return source
    return None
