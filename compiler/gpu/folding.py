"""Layers that launch no kernel, because a neighbour reads or writes their data where it lies."""

from dataclasses import dataclass, field

from xpusim.compiler.gpu.network import Network, sizes
from xpusim.compiler.gpu.patterns import SLICES
from xpusim.compiler.graph import Tensor
from xpusim.compiler.layers import Layer
from xpusim.compiler.operators import CONVOLUTIONS, ELEMENTWISE, POOLS, STATEFUL

ATTENTION = "ScaledDotProductAttention"

_CHANNEL_BLOCK = 16
_WRITES_WITH_PADDING = CONVOLUTIONS | ELEMENTWISE | POOLS | SLICES | {"Interpolate", "Transpose"}
_MOST_READERS_OF_SHARED_BUFFER = 2
_MERGED_PROJECTIONS = 3


@dataclass
class Folds:
    reasons: dict[Layer, str] = field(default_factory=dict)
    # What is really read in a tensor's place.
    aliases: dict[Tensor, Tensor] = field(default_factory=dict)
    # Tensors that are written straight into a part of another.
    parts: dict[Tensor, Tensor] = field(default_factory=dict)
    # Slices left inside their input, so that readers must step over the rest of it.
    padded: set[Tensor] = field(default_factory=set)
    # Inputs and outputs that carry a KV cache, which stays on the device between inferences.
    resident: set[Tensor] = field(default_factory=set)
    # One step of a decoder, returning only its new keys. A GPU pipeline keeps that dynamic.
    is_pipeline_step: bool = False
    appends: set[Layer] = field(default_factory=set)
    on_host: set[Layer] = field(default_factory=set)  # Arithmetic on shapes.
    # The first of some products of one input, and all those that its kernel computes.
    merged: dict[Layer, list[Layer]] = field(default_factory=dict)

    def source(self, tensor: Tensor) -> Tensor:
        while tensor in self.aliases:
            tensor = self.aliases[tensor]
        return tensor

    def pass_through(self, layer: Layer, reason: str) -> None:
        self.reasons[layer] = reason
        self.aliases.update(dict.fromkeys(layer.outputs, layer.main.inputs[0]))


def fold_layers(network: Network) -> Folds:
    folds = Folds()
    shape_values: set[Tensor] = set()
    slices = []
    for layer in network.layers.layers:
        op = layer.op
        if _computes_on_shapes(layer, shape_values):
            shape_values.update(layer.outputs)
            folds.on_host.add(layer)
            folds.reasons[layer] = "shape arithmetic on the host"
        elif layer.is_view:
            folds.pass_through(layer, "view")
        elif op in STATEFUL:
            folds.reasons[layer] = "state"
        elif op == "Convert" and _converts_nothing(network, layer):
            folds.pass_through(layer, "same type on the device")
        elif op == "FakeQuantize" and _moves_ahead_of_concat(network, layer, folds):
            folds.pass_through(layer, "applied by the writers of the Concat")
        elif op == "Concat":
            _fold_concat(network, layer, folds)
        elif op == "RoPE":
            _fold_rotated_input(network, layer, folds)
        elif op in SLICES:
            slices.append(layer)
        elif op in ("MatMul", ATTENTION):
            _fold_operands(network, layer, folds)
            _merge_projections(network, layer, folds)
    for layer in slices:
        _fold_slices(network, layer, folds)
    for port in network.layers.graph.outputs:  # A pass over the prompt has no cache to extend.
        if port.name.startswith("present") and port.tensor.rank == 4:
            folds.resident.add(port.tensor)
    return folds


def _computes_on_shapes(layer: Layer, shape_values: set[Tensor]) -> bool:
    if layer.op == "ShapeOf":
        return True
    return (
        bool(shape_values)
        and bool(layer.inputs)
        and all(tensor.is_constant or tensor in shape_values for tensor in layer.inputs)
        and all(tensor.rank <= 1 for tensor in layer.outputs)
    )


def _converts_nothing(network: Network, layer: Layer) -> bool:
    stored = network.layers.stored
    return len(layer.nodes) == 1 and stored(layer.inputs[0]) is stored(layer.outputs[0])


def _moves_ahead_of_concat(network: Network, layer: Layer, folds: Folds) -> bool:
    concat = network.layers.producers.get(layer.main.inputs[0])
    return (
        len(layer.nodes) == 1
        and concat is not None
        and concat.op == "Concat"
        and network.sole_reader(concat.outputs[0]) is layer
        and all(tensor in network.layers.producers for tensor in concat.inputs)
    )


def _fold_concat(network: Network, layer: Layer, folds: Folds) -> None:
    result = layer.outputs[0]
    if _extends_cache(network, layer, folds):
        return
    if not result.is_static or result in network.layers.graph.output_tensors:
        return
    axis = layer.main.attrs["axis"] % result.rank
    parts = layer.main.inputs
    if len(set(parts)) < len(parts) or (network.plugin.spec.has_xmx and result.shape[0] > 1):
        return
    for part in parts:
        writer = network.layers.producers.get(part)
        if writer is None or writer.op not in _WRITES_WITH_PADDING or part in folds.parts:
            return
        if len(network.readers[part]) > _MOST_READERS_OF_SHARED_BUFFER:
            return
        if result.rank >= 4 and (axis != 1 or part.shape[1] % _CHANNEL_BLOCK):
            return
    folds.reasons[layer] = "its inputs are written in place"
    folds.parts.update(dict.fromkeys(parts, result))


def _extends_cache(network: Network, layer: Layer, folds: Folds) -> bool:
    """Note a Concat that adds tokens to a KV cache, be that a state or an input and an output."""
    node, result = layer.main, layer.outputs[0]
    if result.rank != 4 or len(node.inputs) != 2 or node.attrs["axis"] % 4 != 2:
        return False
    producers = network.layers.producers
    past = node.inputs[0]
    beams = producers.get(past)
    if beams and beams.op == "Gather" and len(beams.nodes) == 1:
        past = beams.main.inputs[0]
    if past in producers:
        is_stored = any(reader.op == "Assign" for reader in network.readers.get(result, ()))
        if producers[past].op != "ReadValue" or not is_stored:
            return False
    elif past.is_constant:
        return False
    elif result not in (outputs := network.layers.graph.output_tensors):
        if node.inputs[1] not in outputs:
            return False
        folds.resident.add(node.inputs[1])
        folds.is_pipeline_step = True
    folds.resident.update((past, result))
    if "kv_cache" in network.plugin.fusions:
        folds.appends.add(layer)
        if beams and beams.op == "Gather":
            folds.pass_through(beams, "attention reads through the beam table")
    return True


def _fold_slices(network: Network, layer: Layer, folds: Folds) -> None:
    """A split of the channels at whole blocks is an offset into its input."""
    data = layer.main.inputs[0]
    shape = sizes(data)
    if data not in network.layers.producers or data.rank < 2:
        return
    if layer.op not in ("Split", "VariadicSplit") or shape[0] != 1:
        return
    for result in layer.outputs:
        if sizes(result)[2:] != shape[2:] or result in network.layers.graph.output_tensors:
            return
        if data.rank >= 4 and sizes(result)[1] % _CHANNEL_BLOCK:
            return
    for result in layer.outputs:
        if result not in folds.parts:
            folds.aliases[result] = data
            folds.padded.add(result)
    if folds.padded.issuperset(layer.outputs):
        folds.reasons[layer] = "read in place"


def keeps_attention_whole(network: Network, layer: Layer, folds: Folds) -> bool:
    """Whether attention is one kernel, and not two products around a softmax."""
    plugin, node = network.plugin, layer.main
    was_spelled_out = len(node.origins) > 1 and not folds.is_pipeline_step
    if ("attention_pattern" if was_spelled_out else "attention") not in plugin.fusions:
        return False
    if plugin.float_type.bits != 16 or node.inputs[0].rank not in (3, 4):
        return False
    head_size = node.inputs[0].shape[-1]
    if plugin.spec.has_xmx:
        return 0 < head_size <= 256
    return 64 <= head_size <= 256 and head_size % 16 == 0


def _fold_operands(network: Network, layer: Layer, folds: Folds) -> None:
    """A product of activations indexes its operands in any order of the axes."""
    node = layer.main
    if node.inputs[1].is_constant:
        return
    for operand in node.inputs[: 3 if layer.op == ATTENTION else 2]:
        writer = network.layers.producers.get(operand)
        if writer is None or network.sole_reader(operand) is not layer:
            continue
        if not _fold_shared_heads(network, writer, folds) and _is_plain_transpose(network, writer):
            folds.pass_through(writer, f"the {layer.op} reads its input transposed")
    reader = network.sole_reader(layer.outputs[0])
    if reader and len(layer.nodes) == 1 and _is_plain_transpose(network, reader):
        folds.pass_through(reader, f"the {layer.op} writes its result transposed")


def _fold_rotated_input(network: Network, layer: Layer, folds: Folds) -> None:
    for tensor in layer.inputs:
        writer = network.layers.producers.get(tensor)
        if writer and network.sole_reader(tensor) is layer and _is_plain_transpose(network, writer):
            folds.pass_through(writer, "the RoPE reads its input transposed")


def _is_plain_transpose(network: Network, layer: Layer) -> bool:
    """The integer kernels for products take their operands only as they lie."""
    return (
        layer.op == "Transpose"
        and len(layer.nodes) == 1
        and layer.outputs[0].rank <= 4
        and network.layers.stored(layer.outputs[0]).bits > 8
        and layer.main.inputs[1].is_constant
    )


def _fold_shared_heads(network: Network, reshape: Layer, folds: Folds) -> bool:
    """Unsqueeze, Broadcast and Reshape, which repeat each key or value head for several queries."""
    if "gpu_shared_heads_fusion" not in network.plugin.behaviours or not reshape.is_view:
        return False
    producers = network.layers.producers
    broadcast = producers.get(reshape.main.inputs[0])
    if broadcast is None or broadcast.op != "Broadcast":
        return False
    unsqueeze = producers.get(broadcast.main.inputs[0])
    if unsqueeze is None or not unsqueeze.is_view:
        return False
    ranks = [tensor.rank for tensor in (unsqueeze.inputs[0], *broadcast.outputs, *reshape.outputs)]
    if ranks != [4, 5, 4] or network.sole_reader(broadcast.outputs[0]) is not reshape:
        return False
    shapes = (*broadcast.main.inputs[1:], *reshape.main.inputs[1:])
    takes_computed = network.plugin.params("gpu_shared_heads_fusion").get("computed_shapes")
    if not takes_computed and not all(shape.is_constant for shape in shapes):
        return False
    folds.pass_through(broadcast, "the product reads the shared heads")
    return True


def _merge_projections(network: Network, layer: Layer, folds: Folds) -> None:
    """Query, key and value projections with compressed weights become one wider product."""
    if "projections" not in network.plugin.fusions or layer in folds.reasons:
        return
    if not network.has_compressed_weights(layer.main):
        return
    data = layer.main.inputs[0]
    siblings = [
        reader
        for reader in network.readers.get(data, ())
        if network.has_compressed_weights(reader.main) and reader.main.inputs[0] is data
    ]
    if len(siblings) == _MERGED_PROJECTIONS and siblings[0] is layer:
        folds.merged[layer] = siblings
        folds.reasons.update(dict.fromkeys(siblings[1:], f"merged with {layer.name}"))
