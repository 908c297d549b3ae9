"""Memory formats: which one each layer works in, and the reorders between those that differ."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from xpusim.compiler.dtypes import DType
from xpusim.compiler.gpu.folding import Folds
from xpusim.compiler.gpu.network import Network, is_dynamic, sizes
from xpusim.compiler.gpu.patterns import SLICES, group_normalised
from xpusim.compiler.graph import Node, Tensor
from xpusim.compiler.layers import Layer
from xpusim.compiler.operators import CONVOLUTIONS, ELEMENTWISE, POOLS, REDUCTIONS


class Format(StrEnum):
    """Named as the plugin names them at rank 4. A blocked format keeps channels side by side."""

    PLANAR = "bfyx"
    FSV4 = "b_fs_yx_fsv4"
    FSV16 = "b_fs_yx_fsv16"
    FSV32 = "b_fs_yx_fsv32"
    BATCHED_FSV32 = "fs_b_yx_fsv32"


class Reorder(NamedTuple):
    tensor: Tensor
    source: Format
    destination: Format


@dataclass
class Layouts:
    of_layer: dict[Layer, Format] = field(default_factory=dict)
    of_tensor: dict[Tensor, Format] = field(default_factory=dict)  # Absent: planar.
    reorders: dict[Layer, list[Reorder]] = field(default_factory=dict)  # Run before the layer.
    on_onednn: set[Layer] = field(default_factory=set)  # Of the convolutions.


# Their kernels work in whatever format their input has.
_FOLLOWS_INPUT = (
    ELEMENTWISE
    | POOLS
    | REDUCTIONS
    | SLICES
    | {"Concat", "Gather", "Interpolate", "LRN", "MVN", "Pad", "ShuffleChannels"}
)
# They read any format, and write whichever is wanted.
_CHANGES_FORMAT = frozenset({"DepthToSpace", "RegionYolo", "Transpose"})
# A kernel that quantises or dequantises moves between these as it goes.
_INTERCHANGEABLE = frozenset({Format.FSV16, Format.FSV32})
IMAGE_CHANNELS = 4  # A first convolution reads up to this many straight from a planar image.
_LEAST_BLOCKED_CHANNELS = 8
_MVN_SEARCH_DEPTH = 3


def choose_formats(network: Network, folds: Folds) -> Layouts:
    layouts = Layouts()
    held = layouts.of_tensor
    reordered: set[tuple[Tensor, Format]] = set()
    for layer in network.layers.layers:
        if layer.op in CONVOLUTIONS:
            wanted = _convolution_format(network, layer, folds, layouts)
        elif not held or layer in folds.on_host:
            continue
        else:
            wanted = _following_format(network, layer, held)
        layouts.of_layer[layer] = wanted
        for tensor in layer.inputs:
            source = held.get(tensor, Format.PLANAR)
            if source is wanted or (tensor, wanted) in reordered:
                continue
            if _needs_reorder(network, layer, tensor, source, wanted, layouts):
                reordered.add((tensor, wanted))
                layouts.reorders.setdefault(layer, []).append(Reorder(tensor, source, wanted))
        if wanted is not Format.PLANAR:
            held.update((tensor, wanted) for tensor in layer.outputs if tensor.rank >= 3)
    return layouts


def _following_format(network: Network, layer: Layer, held: dict[Tensor, Format]) -> Format:
    if layer.is_view:
        reader = network.sole_reader(layer.outputs[0])
        data = layer.main.inputs[0]
        keeps = data.shape == layer.outputs[0].shape or _normalises_groups(network, reader)
        return held.get(data, Format.PLANAR) if keeps else Format.PLANAR
    if layer.op == "MVN" and layer.main.output.rank < 4 and not _normalises_groups(network, layer):
        return Format.PLANAR
    if layer.op == "GroupNormalization":
        follows = "gpu_group_normalisation_kernel" in network.plugin.behaviours
    else:
        follows = layer.op in _FOLLOWS_INPUT
    if not follows or _must_be_planar(network, layer):
        return Format.PLANAR
    return next((held[tensor] for tensor in layer.inputs if tensor in held), Format.PLANAR)


def _normalises_groups(network: Network, layer: Layer | None) -> bool:
    return (
        layer is not None
        and layer.op == "MVN"
        and "gpu_group_normalisation_kernel" in network.plugin.behaviours
        and group_normalised(network.layers.graph, layer.main) is not None
    )


def _must_be_planar(network: Network, layer: Layer) -> bool:
    """On the dynamic path a Reshape gets no reorder of its own, so what feeds it is planar."""
    return network.is_on_dynamic_path and any(
        reader.is_view and not _normalises_groups(network, network.sole_reader(reader.outputs[0]))
        for tensor in layer.outputs
        for reader in network.readers.get(tensor, ())
    )


def _needs_reorder(
    network: Network, layer: Layer, tensor: Tensor, source: Format, wanted: Format, layouts: Layouts
) -> bool:
    if tensor.is_constant or tensor.rank < 3 or {source, wanted} == _INTERCHANGEABLE:
        return False
    _, channels, *plane = sizes(tensor)
    if tensor.is_static and max(plane) == 1:
        return False
    if layer.op in _CHANGES_FORMAT or layer.op == "ShapeOf":
        return False
    if layer.op in CONVOLUTIONS and source is Format.PLANAR and channels <= IMAGE_CHANNELS:
        return False
    writer = network.layers.producers.get(tensor)
    if writer is None or not tensor.is_static or network.sole_reader(tensor) is not layer:
        return True
    return not writes_any_format(writer, layouts)


def writes_any_format(layer: Layer, layouts: Layouts) -> bool:
    """Whether a reorder after this layer merges into its kernel."""
    return layer in layouts.on_onednn or layer.op in _CHANGES_FORMAT or layer.op == "FakeQuantize"


def has_explicit_padding(node: Node) -> bool:
    return any(node.attrs["pads_begin"]) or any(node.attrs["pads_end"])


def _convolution_format(network: Network, layer: Layer, folds: Folds, layouts: Layouts) -> Format:
    node = layer.main
    dtype = network.compute_type(node)
    onednn = network.plugin.uses_onednn(dtype)
    if is_dynamic(layer):
        if has_explicit_padding(node) and dtype is not DType.I8 and node.output.rank == 4:
            onednn = onednn and _takes_padded_dynamic(network, node, folds)
            if not onednn:
                return Format.PLANAR
        chosen = Format.FSV16
    elif _must_be_planar(network, layer):
        return Format.PLANAR
    elif onednn:
        chosen = Format.FSV32 if dtype is DType.I8 else Format.FSV16
    else:
        chosen = _own_kernel_format(network, layer, dtype)
    if onednn:
        layouts.on_onednn.add(layer)
    return chosen


def _takes_padded_dynamic(network: Network, node: Node, folds: Folds) -> bool:
    name = "gpu_padded_dynamic_convolution_on_onednn"
    data = node.inputs[0]
    if name not in network.plugin.behaviours or data in folds.padded:
        return False
    few_channels: int = network.plugin.params(name).get("planar_up_to_channels", 0)
    return sizes(data)[1] > few_channels


def _own_kernel_format(network: Network, layer: Layer, dtype: DType) -> Format:
    node = layer.main
    batch, inputs, *_ = sizes(node.inputs[0])
    outputs = sizes(node.output)[1]
    groups = sizes(node.inputs[1])[0] if node.op.startswith("Group") else 1
    if dtype is DType.I8:
        return Format.FSV16 if outputs >= 4 or inputs > 8 else Format.FSV4
    enough_channels = outputs >= _LEAST_BLOCKED_CHANNELS and (
        inputs >= _LEAST_BLOCKED_CHANNELS or inputs <= IMAGE_CHANNELS
    )
    is_plain = groups in (1, inputs)
    if not enough_channels:
        return Format.PLANAR
    limits = network.plugin.params("gpu_planar_before_mvn")
    if batch > 1 and dtype is DType.F16:
        limit = None if has_explicit_padding(node) else limits.get("fsv32_elements")
        is_heavy = limit and _reorders_for_mvn(network, layer, limit, _MVN_SEARCH_DEPTH + 1)
        return Format.BATCHED_FSV32 if is_plain and not is_heavy else Format.PLANAR
    per_group = (inputs // groups, outputs // groups)
    if not is_plain and any(size % 16 and 16 % max(size, 1) for size in per_group):
        return Format.PLANAR
    limit = limits.get("fsv16_elements")
    is_heavy = limit and _reorders_for_mvn(network, layer, limit, _MVN_SEARCH_DEPTH)
    return Format.PLANAR if is_heavy else Format.FSV16


def _reorders_for_mvn(network: Network, layer: Layer, elements: int, depth: int) -> bool:
    """Whether a Reshape for an MVN, within so many layers, takes more than so many elements."""
    frontier = {layer}
    for _ in range(depth):
        frontier = {
            reader
            for writer in frontier
            for tensor in writer.outputs
            for reader in network.readers.get(tensor, ())
        }
        for reader in frontier:
            if reader.is_view and reader.outputs[0].elements > elements:
                users = network.readers.get(reader.outputs[0], ())
                if any(u.op == "MVN" and not _normalises_groups(network, u) for u in users):
                    return True
    return False
