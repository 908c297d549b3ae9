"""Maps the operators that only move elements: to a change of view where possible, else to DMA."""

from xpusim.compiler.layers import Layer
from xpusim.compiler.npu.emitter import Emitter, bytes_for, count
from xpusim.compiler.npu.layouts import extents, plain, reshaped, significant, transposed
from xpusim.compiler.npu.operations import Kind, Work
from xpusim.compiler.npu.windows import copy_in_ddr, slice_of
from xpusim.sim.npu.costs import CHANNEL_GROUP


def map_view(emitter: Emitter, layer: Layer) -> None:
    data, result = layer.main.inputs[0], layer.outputs[0]
    value, order, is_fresh = emitter.held(data)
    old, new = extents(data), extents(result)
    new_order = reshaped(order, old, new)
    if new_order is None:
        value, new_order = emitter.take(data, plain(data.rank)), plain(result.rank)
        is_fresh = False
    splits_axes = len(significant(new_order, new)) > len(significant(order, old))
    emitter.hold(result, value, new_order, is_fresh and not splits_axes)


def map_transpose(emitter: Emitter, layer: Layer) -> None:
    """Nothing moves until a reader needs another order, so successive transposes merge."""
    data, permutation = layer.main.inputs
    value, order, is_fresh = emitter.held(data)
    axes = [axis % data.rank for axis in permutation.integers() or ()]
    new_order = transposed(order, axes or list(reversed(range(data.rank))))
    emitter.hold(layer.outputs[0], value, new_order, is_fresh)


def map_slices(emitter: Emitter, layer: Layer) -> None:
    data = layer.main.inputs[0]
    order = emitter.held(data).order
    if _split_convolution(emitter, layer):
        return
    keeps_rank = all(result.rank == data.rank for result in layer.outputs)
    value = emitter.take(data, order if keeps_rank else plain(data.rank))
    for result in layer.outputs:
        part = slice_of(emitter, value, bytes_for(count(result), value.bits))
        emitter.hold(result, part, order if keeps_rank else plain(result.rank))


def _split_convolution(emitter: Emitter, layer: Layer) -> bool:
    """A convolution whose channels are only split becomes one convolution for each part."""
    data = layer.main.inputs[0]
    value, order, is_fresh = emitter.held(data)
    maker = emitter.layers.producers.get(data)
    if not (is_fresh and value.producer and maker and maker.op == "Convolution"):
        return False
    if any(node.op in emitter.features.lookup_activations for node in maker.nodes):
        return False
    work, source, weights = value.producer.work, value.producer.inputs[0], value.producer.inputs[-1]
    counts = [extents(result)[1] for result in layer.outputs if result.rank == data.rank]
    if work.kind is not Kind.CONVOLUTION or not weights.is_constant or sum(counts) != work.channels:
        return False
    if len(counts) < 2 or any(channels % CHANNEL_GROUP for channels in counts):
        return False
    own_layer, emitter.layer = emitter.layer, value.producer.layer
    for result, channels in zip(layer.outputs, counts, strict=True):
        part = slice_of(emitter, weights, weights.size_bytes * channels // work.channels)
        operands = (work.operands[0], work.operands[1]._replace(size_bytes=part.size_bytes))
        result_bytes = work.result_bytes * channels // work.channels
        part_work = work._replace(channels=channels, operands=operands, result_bytes=result_bytes)
        emitter.hold(result, emitter.emit(part_work, (source, part)), order)
    emitter.layer = own_layer
    return True


def map_concat(emitter: Emitter, layer: Layer) -> None:
    parts, result = layer.main.inputs, layer.outputs[0]
    computed = [part for part in parts if not part.is_constant]
    order = emitter.held(max(computed or parts, key=count)).order
    as_float = len({emitter.held(part).value.bits for part in computed}) > 1
    values = [emitter.take(part, order, as_float) for part in parts]
    bits = max(value.bits for value in values)
    memory = significant(order, extents(result))
    axis = layer.main.attrs["axis"] % max(result.rank, 1)
    # Parts can be written in place in CMX only if each fills whole groups of channels.
    is_in_place = memory[-1:] == (axis,) and all(
        extents(p)[axis] % CHANNEL_GROUP == 0 for p in parts
    )
    size_bytes = bytes_for(count(result), bits)
    work = Work(Kind.CONCAT, 1, 1, 1, (), size_bytes, result_bits=bits, splits_channels=is_in_place)
    emitter.hold(result, emitter.emit(work, values), order)


def map_pad(emitter: Emitter, layer: Layer) -> None:
    """A concatenation with the border."""
    data, result = layer.main.inputs[0], layer.outputs[0]
    value, order, _ = emitter.held(data)
    work = Work(Kind.CONCAT, 1, 1, 1, (), bytes_for(count(result), value.bits))
    emitter.hold(result, emitter.emit(work._replace(result_bits=value.bits), [value]), order)


def map_shuffle(emitter: Emitter, layer: Layer) -> None:
    """What a DMA engine can do with strides alone."""
    node, result = layer.main, layer.outputs[0]
    data = node.inputs[0]
    value, order, _ = emitter.held(data)
    if result.rank != data.rank:
        value, order = emitter.take(data, plain(data.rank)), plain(result.rank)
    emitter.hold(result, emitter.flat(Kind.SHUFFLE, [value], count(result), value.bits), order)


def map_channel_shuffle(emitter: Emitter, layer: Layer) -> None:
    """A DMA reorders whole planes, in one tile's CMX."""
    data, result = layer.main.inputs[0], layer.outputs[0]
    value = emitter.take(data, plain(data.rank))
    value.changes_tiles = True
    output = emitter.flat(Kind.SHUFFLE, [value], count(result), value.bits)
    output.changes_tiles = True
    emitter.hold(result, output, plain(result.rank))


def map_gather(emitter: Emitter, layer: Layer) -> None:
    """Only the chosen elements are read, however large the table."""
    node, result = layer.main, layer.outputs[0]
    table, indices = node.inputs[:2]
    if indices.is_constant and count(indices) == 1:
        map_slices(emitter, layer)
        return
    value, chosen = emitter.take(table, plain(table.rank)), emitter.take(indices)
    size_bytes = bytes_for(count(result), value.bits)
    if emitter.spec.has_gather_dma and node.op == "Gather":
        output = copy_in_ddr(emitter, value, size_bytes, chosen)
    else:
        inputs = [slice_of(emitter, value, size_bytes), chosen]
        output = emitter.flat(Kind.KERNEL, inputs, count(result), value.bits, node.op)
    emitter.hold(result, output, plain(result.rank))
