"""Gives every layer its engine: from fused layers to DPU, SHAVE and DMA operations."""

from collections.abc import Callable, Mapping

from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.compiler.layers import Layer, LayerGraph
from xpusim.compiler.npu import elementwise, movements, products, windows
from xpusim.compiler.npu.emitter import Emitter, bytes_for, count
from xpusim.compiler.npu.features import Features
from xpusim.compiler.npu.layouts import extents, plain
from xpusim.compiler.npu.operations import Kind, Operation, Value, Work, live_operations
from xpusim.compiler.operators import (
    CONVOLUTIONS,
    ELEMENTWISE,
    MOVEMENTS,
    NORMALISATIONS,
    POOLS,
    RECURRENT,
    REDUCTIONS,
    VIEWS,
)
from xpusim.sim.npu.hardware import NpuSpec
from xpusim.sim.timeline import NO_LAYER

# A rule returns False if the layer is not one that it can map.
Rule = Callable[[Emitter, Layer], bool | None]


def _map_reduction(emitter: Emitter, layer: Layer) -> None:
    is_pool = layer.op in ("ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum")
    if not (is_pool and windows.map_reduction(emitter, layer)):
        elementwise.map_normalisation(emitter, layer)


def _map_state(emitter: Emitter, layer: Layer) -> None:
    """A state lives in DDR between inferences."""
    for result in layer.outputs:
        bits = emitter.bits(result)
        emitter.hold(result, Value(bytes_for(count(result), bits), bits), plain(result.rank))
    if layer.op == "Assign":
        _deliver(emitter, layer.main.inputs[0], converts=False)


_RULES: Mapping[str, Rule] = {
    **dict.fromkeys(VIEWS, movements.map_view),
    **dict.fromkeys(ELEMENTWISE, elementwise.map_elementwise),
    **dict.fromkeys((*NORMALISATIONS, "CumSum", "RMS", "TopK"), elementwise.map_normalisation),
    **dict.fromkeys(REDUCTIONS, _map_reduction),
    **dict.fromkeys(RECURRENT, elementwise.map_recurrent),
    **dict.fromkeys(CONVOLUTIONS, windows.map_convolution),
    **dict.fromkeys(POOLS, windows.map_pool),
    **dict.fromkeys(("Slice", "Split", "StridedSlice", "VariadicSplit"), movements.map_slices),
    **dict.fromkeys(("Gather", "GatherElements", "GatherND"), movements.map_gather),
    **dict.fromkeys(
        ("Broadcast", "DepthToSpace", "Roll", "SpaceToDepth", "Tile"), movements.map_shuffle
    ),
    "Assign": _map_state,
    "Concat": movements.map_concat,
    "Convert": elementwise.map_convert,
    "ConvertLike": elementwise.map_convert,
    "Interpolate": windows.map_resize,
    "MatMul": products.map_matmul,
    "Pad": movements.map_pad,
    "ReadValue": _map_state,
    "ShuffleChannels": movements.map_channel_shuffle,
    "Transpose": movements.map_transpose,
}


def map_layers(
    layers: LayerGraph, spec: NpuSpec, features: Features, body_us: Callable[[Graph], float]
) -> list[Operation]:
    """`body_us` gives the time of one run of a branch or a loop's body."""
    emitter = Emitter(layers, spec, features, _narrow_tensors(layers))
    first_reader = {
        tensor: index
        for index, layer in reversed(list(enumerate(layers.layers)))
        for tensor in layer.inputs
    }
    for port in layers.graph.inputs:
        emitter.layer = first_reader.get(port.tensor, NO_LAYER)
        _receive(emitter, port.tensor)
    made_by = {}
    for emitter.layer, layer in enumerate(layers.layers):
        rule = _RULES.get(layer.op)
        if layer.main.bodies:
            _map_control_flow(emitter, layer, body_us)
        elif rule is None or not _is_regular(layer) or rule(emitter, layer) is False:
            elementwise.map_kernel(emitter, layer)
        made_by.update(dict.fromkeys(layer.outputs, emitter.layer))
    for tensor in dict.fromkeys(port.tensor for port in layers.graph.outputs):
        emitter.layer = made_by.get(tensor, NO_LAYER)
        _deliver(emitter, tensor, converts=True)
    return live_operations(emitter.operations)


def _is_regular(layer: Layer) -> bool:
    """The rules count on known ranks, and on something to compute."""
    if layer.op in ("Assign", "ReadValue"):
        return True
    has_data = any(not tensor.is_constant for tensor in layer.main.inputs)
    return has_data and all(tensor.has_rank for tensor in (*layer.inputs, *layer.outputs))


def _narrow_tensors(layers: LayerGraph) -> set[Tensor]:
    """The quantised tensors that some DPU operation can read as integers."""
    quantised = layers.quantised
    narrow: set[Tensor] = set()
    for layer in reversed(layers.layers if quantised else ()):
        op, inputs = layer.op, layer.main.inputs
        if op in VIEWS or op in MOVEMENTS or op in ("MaxPool", "Interpolate"):
            reads_integers = not narrow.isdisjoint(layer.outputs)
        elif op in CONVOLUTIONS or op in ("MatMul", "Add"):
            reads_integers = all(tensor in quantised for tensor in inputs[:2])
        elif op == "Convert":
            reads_integers = layer.outputs[0].dtype.bits <= 8 or layer.outputs[0] in narrow
        else:
            reads_integers = op in ("AvgPool", "ReduceMean")
        if reads_integers:
            narrow.update(tensor for tensor in inputs if tensor in quantised)
    return narrow


def _receive(emitter: Emitter, tensor: Tensor) -> None:
    """An input arrives in DDR in the model's own type."""
    elements, bits = count(tensor), emitter.layers.precision.stored(tensor.dtype).bits
    value = Value(bytes_for(elements, tensor.dtype.bits), tensor.dtype.bits)
    if bits != value.bits:
        if not (tensor.dtype.is_float and emitter.spec.has_gather_dma):
            value = emitter.flat(Kind.KERNEL, [value], elements, bits, "Convert")
        elif value.size_bytes > 2 * emitter.spec.cmx_bytes:
            value = windows.copy_in_ddr(
                emitter, Value(value.size_bytes, bits), value.size_bytes // 2
            )
        else:  # The DMA that loads it converts it.
            value = Value(bytes_for(elements, bits), bits)
    emitter.hold(tensor, value, plain(tensor.rank))


def _deliver(emitter: Emitter, tensor: Tensor, converts: bool) -> None:
    value = emitter.take(tensor, plain(tensor.rank), as_float=True)
    if converts and value.bits != tensor.dtype.bits:
        value = emitter.flat(Kind.KERNEL, [value], count(tensor), tensor.dtype.bits, "Convert")
    elif value.producer is None or value.producer.work.kind is Kind.SLICE:
        value = windows.copy_in_ddr(emitter, value, value.size_bytes)
    value.is_result = True


def _map_control_flow(emitter: Emitter, layer: Layer, body_us: Callable[[Graph], float]) -> None:
    """An If costs its slower branch, and a loop its body in every round."""
    node = layer.main
    total_us = max(map(body_us, node.bodies)) * (1 if node.op == "If" else _rounds(node))
    inputs = [emitter.take(tensor, plain(tensor.rank)) for tensor in node.inputs]
    output = emitter.emit(Work(Kind.STREAMED, 1, 1, 1, (), 1, fixed_us=total_us), inputs)
    for result in layer.outputs:
        bits = emitter.bits(result)
        part = windows.slice_of(emitter, output, bytes_for(count(result), bits))
        part.bits = bits
        emitter.hold(result, part, plain(result.rank))


def _rounds(node: Node) -> int:
    """The trip count, or the length of the axis that is scanned; 1 if neither is known."""
    trips = node.inputs[0].integers() if node.op == "Loop" else None
    if trips and 0 < trips[0] < 2**31 - 1:
        return trips[0]
    inner = {extents(port.tensor) for port in node.bodies[0].inputs}
    lengths = [
        size
        for shape in map(extents, node.inputs)
        if shape not in inner
        for axis, size in enumerate(shape)
        if (*shape[:axis], 1, *shape[axis + 1 :]) in inner
    ]
    return max(lengths, default=1)
