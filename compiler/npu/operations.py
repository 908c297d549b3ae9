"""The operations that the NPU's engines run, and the values that pass between them."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    CONVOLUTION = 0
    PRODUCTS = 1  # Each row is a matrix product with weights of its own.
    DEPTHWISE = 2  # Pooling, and scales per channel, too.
    ELEMENTWISE = 3
    REDUCTION = 4  # A pool whose windows share no input.
    PERMUTE = 5
    KERNEL = 6
    SHUFFLE = 7  # A DMA from CMX to CMX.
    COPY = 8  # A DMA from DDR to DDR.
    STREAMED = 9  # A kernel that works on DDR directly.
    CONCAT = 10
    SLICE = 11


LAST_DPU_KIND = Kind.PERMUTE
LAST_CMX_KIND = Kind.SHUFFLE


class Operand(NamedTuple):
    """An input, and the ways in which it shrinks when the result is cut."""

    size_bytes: int
    by_rows: bool = True
    by_channels: bool = True
    by_batch: bool = True


class Work(NamedTuple):
    """All that the cost of an operation depends on. Equal works are planned once.

    The result has `rows` x `width` positions of `channels` elements.
    """

    kind: Kind
    rows: int
    width: int
    channels: int
    operands: tuple[Operand, ...]
    result_bytes: int
    depth: int = 1  # The input channels that each result sums.
    taps: int = 1
    stride: int = 1
    halo: int = 0  # Input rows beyond its own that a piece of the first operand needs.
    batches: int = 1  # Runs of rows that each have their own weights.
    weight_groups: int = 1  # Parts of the depth whose weights have their own scales.
    is_int8: bool = False
    result_bits: int = 16
    splits_channels: bool = False
    kernel: str = ""
    effort: int = 0  # The elements that a kernel goes through.
    fixed_us: float = 0.0

    @property
    def can_overwrite_input(self) -> bool:
        sizes = [operand.size_bytes for operand in self.operands]
        return self.kind is Kind.ELEMENTWISE and sizes == [self.result_bytes] * 2


@dataclass(eq=False, slots=True)
class Value:
    """Bytes in CMX or DDR. One with no producer starts in DDR."""

    size_bytes: int
    bits: int = 16
    is_constant: bool = False
    producer: "Operation | None" = None
    readers: list["Operation"] = field(default_factory=list)
    is_result: bool = False
    changes_tiles: bool = False  # Its elements belong on other tiles than those that make them.
    is_padded: bool = False  # With rows that only fill the DPU's grid.


@dataclass(eq=False, slots=True)
class Operation:
    layer: int
    work: Work
    inputs: tuple[Value, ...]
    output: Value


def live_operations(operations: list[Operation]) -> list[Operation]:
    """Those that a result depends on. Fills in the values' readers."""
    live = []
    for operation in reversed(operations):
        if operation.output.is_result or operation.output.readers:
            live.append(operation)
            for value in dict.fromkeys(operation.inputs):
                value.readers.append(operation)
    for operation in live:
        operation.output.readers.reverse()
    return live[::-1]
