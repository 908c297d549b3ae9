"""Collects operations, and knows in which order and type each tensor is held."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xpusim.compiler.graph import Tensor
from xpusim.compiler.layers import LayerGraph
from xpusim.compiler.npu.features import Features
from xpusim.compiler.npu.layouts import Order, extents, plain, significant
from xpusim.compiler.npu.operations import LAST_DPU_KIND, Kind, Operand, Operation, Value, Work
from xpusim.sim.npu.costs import CHANNEL_GROUP, GRID_SIDE, ceil_div
from xpusim.sim.npu.hardware import NpuSpec

FLOAT_BITS = 16
_DMA_PERMUTE_BYTES = 256 * 1024
_FLAT_ROW = GRID_SIDE * CHANNEL_GROUP


class Held(NamedTuple):
    value: Value
    order: Order
    # Only this tensor is the value, in the axes that its DPU wrote: the DPU can write any order.
    is_fresh: bool = False


def bytes_for(elements: int, bits: int) -> int:
    return max(ceil_div(elements * bits, 8), 1)


def count(tensor: Tensor) -> int:
    return math.prod(extents(tensor))


class Emitter:
    def __init__(
        self, layers: LayerGraph, spec: NpuSpec, features: Features, narrow: set[Tensor]
    ) -> None:
        """`narrow` holds the quantised tensors that are worth keeping as integers."""
        self.layers, self.spec, self.features = layers, spec, features
        self.operations: list[Operation] = []
        self.layer = 0
        self._narrow = narrow
        self._held: dict[Tensor, Held] = {}
        self._converted: dict[tuple[Tensor, Order, int], Value] = {}

    def bits(self, tensor: Tensor) -> int:
        """The width at which a computed tensor is best written."""
        if tensor in self._narrow:
            return self.layers.stored(tensor).bits
        return self.layers.precision.stored(tensor.dtype).bits

    def held(self, tensor: Tensor) -> Held:
        held = self._held.get(tensor)
        if held is None:  # A constant: the compiler stores it as each reader wants it.
            bits = self.layers.stored(tensor).bits
            value = Value(bytes_for(count(tensor), bits), bits, is_constant=True)
            held = self._held[tensor] = Held(value, plain(tensor.rank))
        return held

    def hold(self, tensor: Tensor, value: Value, order: Order, is_fresh: bool = False) -> None:
        is_fresh = is_fresh and len(self.layers.graph.consumers.get(tensor, ())) <= 1
        self._held[tensor] = Held(value, order, is_fresh)

    def take(self, tensor: Tensor, order: Order | None = None, as_float: bool = False) -> Value:
        """A tensor's value in the given order, and dequantised if need be."""
        value, held_order, is_fresh = self.held(tensor)
        widens = as_float and value.bits < FLOAT_BITS and tensor.dtype.is_float
        if value.is_constant:
            return constant_value(count(tensor), FLOAT_BITS) if widens else value
        shape = extents(tensor)
        have = significant(held_order, shape)
        want = have if order is None else significant(order, shape)
        if want == have and not widens:
            return value
        key = (tensor, want, FLOAT_BITS if widens else value.bits)
        if key not in self._converted:
            if widens:
                value, is_fresh = self.flat(Kind.ELEMENTWISE, [value], count(tensor)), False
            # An input is dealt out to the tiles as it will be needed.
            regroups = want[:1] != have[:1] and not _is_input(value)
            if want != have and is_fresh:
                value.changes_tiles = regroups
                self._held[tensor] = Held(value, order or held_order)
            elif want != have:
                value = self._permute(value, count(tensor), have, want)
                value.changes_tiles |= regroups
            self._converted[key] = value
        return self._converted[key]

    def _permute(self, value: Value, elements: int, have: Order, want: Order) -> Value:
        """A DMA moves whole lines, in one tile's CMX. The DPU does the rest as it writes."""
        keeps_lines = have[-1] == want[-1]
        by_dma = keeps_lines and (value.size_bytes < _DMA_PERMUTE_BYTES or len(have) > 3)
        value.changes_tiles |= by_dma or value.is_padded
        kind = Kind.SHUFFLE if by_dma else Kind.PERMUTE
        output = self.flat(kind, [value], elements, value.bits)
        output.changes_tiles = by_dma
        return output

    def emit(self, work: Work, inputs: Sequence[Value]) -> Value:
        output = Value(work.result_bytes, work.result_bits)
        output.producer = Operation(self.layer, work, tuple(inputs), output)
        self.operations.append(output.producer)
        return output

    def flat(
        self,
        kind: Kind,
        inputs: Sequence[Value],
        elements: int,
        bits: int = FLOAT_BITS,
        kernel: str = "",
        effort: int | None = None,
        rows: int | None = None,
        shared: Sequence[Value] = (),
    ) -> Value:
        """Work that may be cut anywhere, or only between `rows`. Each piece reads all `shared`."""
        if rows is None:
            rows, width, channels = ceil_div(elements, _FLAT_ROW), GRID_SIDE, CHANNEL_GROUP
        else:
            width, channels = 1, ceil_div(elements, rows)
        operands = [Operand(value.size_bytes) for value in inputs]
        operands += [Operand(value.size_bytes, False, False, False) for value in shared]
        work = Work(
            *(kind, rows, width, channels, tuple(operands), bytes_for(elements, bits)),
            is_int8=bool(inputs) and all(value.bits <= 8 for value in inputs),
            result_bits=bits,
            kernel=kernel,
            effort=elements if effort is None else effort,
        )
        return self.emit(work, [*inputs, *shared])


def constant_value(elements: int, bits: int, extra_bytes: int = 0) -> Value:
    return Value(bytes_for(elements, bits) + extra_bytes, bits, is_constant=True)


def _is_input(value: Value) -> bool:
    """Whether it is a model's input, at most converted and quantised."""
    for _ in range(3):
        if value.producer is None:
            return True
        if len(value.producer.inputs) != 1 or value.producer.work.taps > 1:
            return False
        value = value.producer.inputs[0]
    return False


def is_from_dpu(value: Value) -> bool:
    return value.producer is not None and value.producer.work.kind <= LAST_DPU_KIND
