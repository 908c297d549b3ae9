"""What one task costs on a DPU, a SHAVE or a DMA port.

`python -m benchmarks.npu_refit` fits every number in these records.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

# The DPU's multipliers form a grid of 4 x 4 positions by 16 output channels.
GRID_SIDE = 4
CHANNEL_GROUP = 16
WINDOW_CHANNELS = 64
IMAGE_CHANNELS = 4


def ceil_div(amount: int, divisor: int) -> int:
    return -(-amount // divisor)


def align(amount: int, multiple: int = CHANNEL_GROUP) -> int:
    return -(-amount // multiple) * multiple


def grid_blocks(rows: int, width: int) -> int:
    return ceil_div(rows, GRID_SIDE) * ceil_div(width, GRID_SIDE)


@dataclass(frozen=True)
class ConvolutionCost:
    """Multiplying and writing results overlap, so the slower of the two mostly sets the time.

    The stalls are fractions of the time that the multipliers need at their peak rate.
    """

    setup_cycles: float
    steady_stall: float
    window_stall: float  # For a 1x1 kernel; larger ones reuse what they have read.
    activation_stall: float  # For one channel group; more groups share each activation read.
    weight_stall: float  # For one grid block; more blocks share each weight read.
    write_cycles: float  # Per position and channel group of 16-bit results.
    border_saving: float  # Rows and columns' worth of work saved by skipping the zero padding.
    image_tap_cycles: float  # Reading an image of up to 4 channels, per position and tap.
    image_depth: float  # The depth that such an image costs the multipliers.

    def cycles(
        self,
        rows: int,
        width: int,
        channels: int,
        depth: int,
        taps: int,
        result_bits: int,
        macs_per_cycle: int,
    ) -> float:
        blocks, groups = grid_blocks(rows, width), ceil_div(channels, CHANNEL_GROUP)
        is_image = depth <= IMAGE_CHANNELS and taps > 1
        paid_depth = self.image_depth if is_image else align(depth)
        stalls = (
            self.steady_stall
            + self.window_stall / taps
            + self.activation_stall / groups
            + self.weight_stall / blocks
        )
        macs = blocks * GRID_SIDE**2 * groups * CHANNEL_GROUP * taps * paid_depth
        if taps > 1:
            stalls -= self.border_saving * (1 / max(rows, GRID_SIDE) + 1 / max(width, GRID_SIDE))
        reading = rows * width * taps * self.image_tap_cycles if is_image else 0.0
        writing = rows * width * groups * self.write_cycles * result_bits / 16
        return self.setup_cycles + math.hypot(
            macs / macs_per_cycle * (1 + stalls), reading, writing
        )


@dataclass(frozen=True)
class WindowCost:
    """Work that keeps channels apart: depthwise convolution, pooling, elementwise, permutes.

    All but the setups are cycles per position and channel group.
    """

    setup_cycles: float
    write_cycles: float
    workload_cycles: float = 0.0  # A window is set up anew for every 64 channels.
    tap_cycles: float = 0.0
    skip_cycles: float = 0.0  # For each input position that a stride passes over.

    def cycles(self, rows: int, width: int, channels: int, taps: int, stride: int) -> float:
        writes = grid_blocks(rows, width) * GRID_SIDE**2 * ceil_div(channels, CHANNEL_GROUP)
        reading = self.tap_cycles * taps + self.skip_cycles * (stride * stride - 1)
        setup = self.setup_cycles + self.workload_cycles * ceil_div(channels, WINDOW_CHANNELS)
        return setup + writes * max(self.write_cycles, reading)


@dataclass(frozen=True)
class DpuCosts:
    """For one element type."""

    convolution: ConvolutionCost
    depthwise: WindowCost  # Pooling too.
    elementwise: WindowCost
    permute: WindowCost


@dataclass(frozen=True)
class KernelCost:
    """One call of a software kernel on one SHAVE, in DPU cycles."""

    setup_cycles: float
    element_cycles: float

    def cycles(self, elements: int) -> float:
        return self.setup_cycles + self.element_cycles * elements


@dataclass(frozen=True)
class RouteCost:
    """One transfer on one DMA port that has the memory to itself."""

    latency_us: float
    gb_per_s: float

    def time_us(self, size_bytes: float) -> float:
        return self.latency_us + size_bytes / (self.gb_per_s * 1000)


@dataclass(frozen=True)
class DmaCosts:
    ddr_cmx: RouteCost  # In either direction.
    ddr_ddr: RouteCost
    cmx_cmx: RouteCost

    def scaled(self, rate_factor: float, latency_factor: float) -> "DmaCosts":
        routes = (self.ddr_cmx, self.ddr_ddr, self.cmx_cmx)
        return DmaCosts(
            *(RouteCost(r.latency_us * latency_factor, r.gb_per_s * rate_factor) for r in routes)
        )


@dataclass(frozen=True)
class HostCosts:
    """What an inference costs beyond its schedule."""

    round_trip_ms: float  # Submitting, the interrupt, and waking the caller; requests overlap it.
    firmware_ms: float  # Starting and retiring an inference, during which its tiles are taken.
    step_us: float  # Arming the barrier of one step and handing out its tasks.
    copy_gb_per_s: float | None = None  # Of inputs and outputs; None where they are not copied.


@dataclass(frozen=True)
class SiliconCosts:
    """A generation's real processors, as against the nominal rates of Intel's compiler."""

    dpu_speed: float  # Per cycle, from Intel's measurements of single workloads.
    dma_latency_factor: float  # From the same measurements.
    kernels: Mapping[str, KernelCost]  # Measured, where the compiler has only a placeholder.
    dma_rate_factor: float
    host: HostCosts


@dataclass(frozen=True)
class CompilerCosts:
    """Intel's compiler's own time: its passes work on every operation, task and weight."""

    startup_s: float
    operation_ms: float
    task_ms: float
    weight_s_per_gb: float
    blob_bytes_per_task: float

    def seconds(self, operations: int, tasks: int, weight_bytes: int) -> float:
        work_s = (self.operation_ms * operations + self.task_ms * tasks) / 1000
        return self.startup_s + work_s + self.weight_s_per_gb * weight_bytes / 1e9
