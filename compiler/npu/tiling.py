"""Cuts one operation across tiles, and into slices that fit CMX, and costs the pieces."""

import math
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from xpusim.compiler.npu.operations import Kind, Operand, Work
from xpusim.sim.npu.costs import CHANNEL_GROUP, GRID_SIDE, align, ceil_div
from xpusim.sim.npu.hardware import NpuSpec

# The real compiler plans against this share of CMX, to allow for fragmentation.
PLANNED_CMX_SHARE = 0.9
# Weights above this share are loaded in parts, so that loading overlaps computing.
LARGE_WEIGHT_SHARE = 0.25
_SMALL_SHARE = 1 / 6
_ONE_SHAVE_KERNELS = frozenset({"Elu", "Erf"})


class Split(IntEnum):
    """How work, or a value, is spread over the tiles."""

    ROWS = 0
    CHANNELS = 1
    WHOLE = 2


class Share(NamedTuple):
    """A piece's part of an operand or of the result."""

    tile_bytes: int
    moved_bytes: int
    transfers: int


class Piece(NamedTuple):
    """One slice of an operation, on all the tiles that work on it."""

    time_us: float
    engines: int
    operands: tuple[Share, ...]
    result: Share
    halo_fraction: float  # Of the first operand's rows.


class Plan(NamedTuple):
    split: Split
    slices: int  # Along the rows.
    channels: int  # In each slice along the channels.
    copies: int  # Of each buffer that is refilled: with 2, transfers overlap computing.
    channels_first: bool  # Each part of the weights serves all rows before the next is loaded.
    time_us: float  # An estimate, for choosing.
    gathers: bool = False  # The parts of a small result come together in CMX, on every tile.


def spread_of(operand: Operand, split: Split) -> Split:
    """How an operand must lie on the tiles."""
    is_divided = operand.by_rows if split is Split.ROWS else operand.by_channels
    return split if is_divided else Split.WHOLE


def load_count(operand: Operand, work: Work, slices: int, parts: int, channels_first: bool) -> int:
    """How often an operand's buffer is filled, with `parts` slices along the channels."""
    by_rows = slices if operand.by_rows else work.batches if operand.by_batch else 1
    by_channels = parts if operand.by_channels else 1
    if channels_first:
        return by_rows * parts if by_rows > 1 else by_channels
    return slices * by_channels if by_channels > 1 else by_rows


class Tiler:
    """Plans for one NPU and tile count. Remembers each answer, so equal layers cost nothing."""

    def __init__(self, spec: NpuSpec, tiles: int, pipelines: bool) -> None:
        self.spec, self.tiles, self.pipelines = spec, tiles, pipelines
        self.ports = min(spec.dma_ports, tiles) if spec.has_ports_per_tile else spec.dma_ports
        self.budget_bytes = int(spec.cmx_bytes * PLANNED_CMX_SHARE)
        self._latency_us = spec.dma.ddr_cmx.latency_us
        self._bytes_per_us = spec.dma.ddr_cmx.gb_per_s * 1000 * self.ports
        self.piece = cache(self._piece)
        self.plans = cache(self._plans)

    def transfer_us(self, share: Share) -> float:
        """Between DDR and CMX, with all ports."""
        rounds = -(-share.transfers // self.ports)
        return rounds * self._latency_us + share.moved_bytes / self._bytes_per_us

    def _piece(
        self, work: Work, split: Split, slices: int, channels: int, extra_rows: float = 0.0
    ) -> Piece:
        """`extra_rows` is the fraction of all rows that is computed again for a later halo."""
        rows, width = work.rows, work.width
        row_tiles = self.tiles if split is Split.ROWS else 1
        if slices > 1 and work.kind is not Kind.PRODUCTS:
            # Thin slices would waste the grid and be mostly halo: cut the width as well.
            cuts = slices * row_tiles
            while width > 1 and (rows < cuts or (rows < 8 * cuts and width >= 16)):
                rows, width = 2 * rows, ceil_div(width, 2)
        slice_rows = min(ceil_div(rows, slices) + round(extra_rows * rows), rows)
        tile_rows = ceil_div(slice_rows, row_tiles)
        tile_channels, tiles = channels, ceil_div(slice_rows, tile_rows)
        if split is Split.CHANNELS:
            tile_channels = align(ceil_div(channels, self.tiles))
            tiles = ceil_div(channels, tile_channels)

        shares = []
        halo = work.halo / work.stride
        for operand in (*work.operands, Operand(work.result_bytes)):
            on_tile = moved = float(operand.size_bytes)
            if operand.by_rows:
                on_tile *= min((tile_rows + halo) / rows, 1)
                moved *= min((slice_rows + halo) / rows, 1)
            elif operand.by_batch:
                on_tile = moved = moved / work.batches
            if operand.by_channels:
                on_tile *= tile_channels / work.channels
                moved *= channels / work.channels
            transfers = 1 if spread_of(operand, split) is Split.WHOLE else tiles
            if not operand.by_rows and (transfers > 1 or channels < work.channels):
                # Each weight table comes by itself, and so does each group of weights.
                groups = work.weight_groups * channels // work.channels
                transfers = max(transfers, self.ports) * max(2, groups)
            shares.append(Share(math.ceil(on_tile), math.ceil(moved), transfers))
            halo = 0

        engines = tiles
        if work.kind is Kind.KERNEL:
            shaves = 1 if work.kernel in _ONE_SHAVE_KERNELS else self.spec.shaves_per_tile
            shave_rows = ceil_div(tile_rows, shaves)
            engines = ceil_div(slice_rows, shave_rows)
            cycles = self.spec.kernel(work.kernel).cycles(ceil_div(work.effort * shave_rows, rows))
            time_us = cycles / self.spec.clock_mhz
        elif work.kind is Kind.SHUFFLE:
            engines = self.ports
            time_us = self.spec.dma.cmx_cmx.time_us(shares[-1].moved_bytes / engines)
        else:
            cycles = self._dpu_cycles(work, tile_rows, width, tile_channels) / self.spec.dpu_speed
            macs = tile_rows * width * tile_channels * work.depth * work.taps
            peak_rate = self.spec.int8_macs_per_cycle / (1 if work.is_int8 else 2)
            time_us = max(cycles, macs / peak_rate) / self.spec.clock_mhz
        halo_fraction = work.halo / work.stride / rows * (slices - 1) / slices
        return Piece(time_us, engines, tuple(shares[:-1]), shares[-1], halo_fraction)

    def _dpu_cycles(self, work: Work, rows: int, width: int, channels: int) -> float:
        costs = self.spec.dpu_int8 if work.is_int8 else self.spec.dpu_fp16
        kind, bits = work.kind, work.result_bits
        rate = self.spec.int8_macs_per_cycle // (1 if work.is_int8 else 2)
        if kind is Kind.CONVOLUTION:
            sizes = (rows, width, channels, work.depth, work.taps)
            return costs.convolution.cycles(*sizes, bits, rate)
        if kind is Kind.PRODUCTS:
            lines = ceil_div(width, GRID_SIDE)
            shape = (lines, ceil_div(width, lines), channels)
            return rows * costs.convolution.cycles(*shape, work.depth, 1, bits, rate)
        if kind is Kind.DEPTHWISE:
            return costs.depthwise.cycles(rows, width, channels, work.taps, work.stride)
        flat = costs.permute if kind is Kind.PERMUTE else costs.elementwise
        return flat.cycles(rows, align(width, GRID_SIDE) * work.taps, channels, 1, 1)

    def _plans(self, work: Work) -> tuple[Plan, ...]:
        """The best plan for each split that suits the work; none if no slice fits CMX."""
        splits = [Split.ROWS if work.rows > 1 else Split.WHOLE]
        if work.splits_channels and work.channels > CHANNEL_GROUP and self.tiles > 1:
            splits = [*splits, Split.CHANNELS] if work.rows > 1 else [Split.CHANNELS]
        return tuple(plan for split in splits if (plan := self._plan(work, split)))

    def _plan(self, work: Work, split: Split) -> Plan | None:
        whole = self.piece(work, split, work.batches, work.channels)
        weights = [
            share
            for share, operand in zip(whole.operands, work.operands, strict=True)
            if not operand.by_rows
        ]
        step = CHANNEL_GROUP * (self.tiles if split is Split.CHANNELS else 1)
        can_part = work.splits_channels and work.channels > step
        weight_bytes = sum(share.tile_bytes for share in weights)
        must_part = can_part and weight_bytes > LARGE_WEIGHT_SHARE * self.spec.cmx_bytes
        held_bytes = sum(share.tile_bytes for share in whole.operands)
        held_bytes += 0 if work.can_overwrite_input else whole.result.tile_bytes
        if work.batches == 1 and held_bytes <= self.budget_bytes and not must_part:
            # Weights are prefetched, but take the ports from other transfers.
            loading_us = sum(map(self.transfer_us, weights))
            time_us = max(whole.time_us, loading_us) + min(whole.time_us, loading_us) / 4
            return Plan(split, 1, work.channels, 1, False, time_us)

        best: Plan | None = None
        parts = max(1 + must_part, weight_bytes // self.budget_bytes + 1) if can_part else 1
        while True:
            channels = min(align(ceil_div(work.channels, parts), step), work.channels)
            plans = [self._sliced_plan(work, split, channels, 1 + self.pipelines)]
            is_pipelined = plans[0] is not None and plans[0].slices == work.batches
            if self.pipelines and not is_pipelined:
                plans.append(self._sliced_plan(work, split, channels, 1))
            plan = min(filter(None, plans), key=lambda plan: plan.time_us, default=None)
            if plan and best and plan.time_us > best.time_us * (0.97 if is_pipelined else 1.3):
                return min(plan, best, key=lambda plan: plan.time_us)
            if plan and (best is None or plan.time_us < best.time_us):
                best = plan
            if not can_part or channels <= step:
                return best
            parts = max(ceil_div(work.channels, channels - step), parts * 5 // 4)

    def _sliced_plan(self, work: Work, split: Split, channels: int, copies: int) -> Plan | None:
        """With the fewest slices along the rows that fit."""
        parts, slices = ceil_div(work.channels, channels), work.batches
        while True:
            piece = self.piece(work, split, slices, channels)
            loads = self._loads(work, piece, slices, parts)
            fixed_bytes = 0
            sliced_bytes = piece.result.tile_bytes * (copies if slices * parts > 1 else 1)
            gathers = slices == 1 < parts and work.result_bytes <= self.budget_bytes * _SMALL_SHARE
            if gathers:
                sliced_bytes = work.result_bytes
            for operand, share, count in zip(work.operands, piece.operands, loads[1], strict=True):
                size_bytes = share.tile_bytes * (copies if count > 1 else 1)
                if operand.by_rows:
                    sliced_bytes += size_bytes
                else:
                    fixed_bytes += size_bytes
            if fixed_bytes + sliced_bytes <= self.budget_bytes:
                break
            slices = self.more_slices(slices, work.batches, fixed_bytes, sliced_bytes)
            if not 0 < slices <= work.rows * work.width:
                return None

        channels_first, counts = loads
        loads_us = [self.transfer_us(share) for share in piece.operands]
        store_us = 0.0 if gathers else self.transfer_us(piece.result)
        moving_us = sum(map(float.__mul__, loads_us, counts)) + store_us * slices * parts
        computing_us = piece.time_us * slices * parts
        ends_us = sum(loads_us) + store_us
        time_us = overlapped_us(computing_us, moving_us, ends_us, copies)
        return Plan(split, slices, channels, copies, channels_first, time_us, gathers)

    def more_slices(self, slices: int, multiple: int, fixed_bytes: int, sliced_bytes: int) -> int:
        """The next count to try when these do not fit; 0 if none will."""
        if fixed_bytes >= self.budget_bytes:
            return 0
        needed = ceil_div(slices * sliced_bytes, self.budget_bytes - fixed_bytes)
        return align(max(needed, slices + 1 + slices // 64), multiple)

    @staticmethod
    def _loads(work: Work, piece: Piece, slices: int, parts: int) -> tuple[bool, list[int]]:
        """The loop order that moves less, and how often it loads each operand."""
        orders = (False, True) if work.batches == 1 and slices > 1 and parts > 1 else (False,)
        options = [
            (first, [load_count(operand, work, slices, parts, first) for operand in work.operands])
            for first in orders
        ]
        if len(options) == 1:
            return options[0]
        sizes = [share.moved_bytes for share in piece.operands]
        return min(options, key=lambda option: sum(map(int.__mul__, sizes, option[1])))


def overlapped_us(computing_us: float, moving_us: float, ends_us: float, copies: int) -> float:
    """Even with two sets of buffers, the first load and the last store overlap nothing."""
    if copies == 1:
        return computing_us + moving_us
    return max(computing_us + ends_us, moving_us) + min(computing_us, moving_us) / 4
