"""Chooses each operation's split, and which operations run slice by slice together."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from xpusim.compiler.npu.operations import (
    LAST_CMX_KIND,
    LAST_DPU_KIND,
    Kind,
    Operation,
    Value,
    Work,
)
from xpusim.compiler.npu.tiling import Piece, Plan, Split, Tiler, overlapped_us, spread_of

_LONGEST_CHAIN = 8
_OUTSIDE = -1


@dataclass(eq=False, slots=True)
class Stage:
    """Operations that share a loop over slices. One with no plan needs no CMX."""

    operations: list[Operation]
    plan: Plan | None
    pieces: tuple[Piece, ...] = ()
    abreast: int = 1  # Slices in flight, so that DPUs and SHAVEs work at the same time.

    @property
    def is_whole(self) -> bool:
        """Whether it is one piece."""
        plan = self.plan
        channels = self.operations[0].work.channels
        return plan is not None and plan.slices == 1 and plan.channels == channels

    @property
    def keeps_result(self) -> bool:
        return self.is_whole or (self.plan is not None and self.plan.gathers)


def need_of(work: Work, index: int, plan: Plan | None) -> Split | None:
    """How an operand must lie in CMX to be used in place; None if it is loaded in slices."""
    if plan is None:
        return None
    operand = work.operands[index]
    if operand.by_channels and plan.channels < work.channels:
        return None
    if plan.slices > 1 and (operand.by_rows or (operand.by_batch and work.batches > 1)):
        return None
    return spread_of(operand, plan.split)


def can_broadcast(tiler: Tiler, work: Work, plan: Plan) -> bool:
    """A DPU can write its part of the result to every tile, if there is room for all of it."""
    if work.kind > LAST_DPU_KIND:
        return False
    piece = tiler.piece(work, plan.split, 1, work.channels)
    held_bytes = sum(share.tile_bytes for share in piece.operands)
    return held_bytes + work.result_bytes <= tiler.budget_bytes


def lacks_halo(tiler: Tiler, producer: Work, reader: Work, index: int) -> bool:
    """Where DPUs deliver border rows to their neighbours, nothing else does."""
    is_needed = index == 0 and reader.halo > 0 and tiler.tiles > 1
    return is_needed and tiler.spec.writes_halos and producer.kind > LAST_DPU_KIND


def plan_stages(operations: list[Operation], tiler: Tiler, fuses: bool) -> list[Stage]:
    plans = _choose_plans(operations, tiler)
    fuser = _Fuser(tiler)
    # By last operation. Re-inserting a stage moves it to that operation's place.
    stages: dict[Operation, Stage] = {}
    stage_of: dict[Value, Stage] = {}
    closed: set[Stage] = set()  # Something outside has read one of their results.
    for operation in operations:
        plan, stage = plans[operation], None
        largest_first = sorted(operation.inputs, key=lambda value: -value.size_bytes)
        for value in largest_first if fuses and plan else ():
            open_stage = stages.get(value.producer) if value.producer else None
            if (
                open_stage
                and open_stage not in closed
                and fuser.extend(open_stage, operation, plan)
            ):
                stage = stages.pop(open_stage.operations[-2])
                break
        if stage is None:
            stage = Stage([operation], plan)
            if plan:
                stage.pieces = (tiler.piece(operation.work, *plan[:3]),)
        closed.update(stage_of[v] for v in operation.inputs if stage_of.get(v, stage) is not stage)
        stages[operation] = stage_of[operation.output] = stage
    return list(stages.values())


def _choose_plans(operations: list[Operation], tiler: Tiler) -> dict[Operation, Plan | None]:
    """The least total of own times and spills, on the tree that first inputs form."""
    options = {
        operation: tiler.plans(operation.work) if operation.work.kind <= LAST_CMX_KIND else ()
        for operation in operations
    }
    totals = {operation: [plan.time_us for plan in options[operation]] for operation in operations}
    spills = cache(partial(_spill_table, tiler))
    choices: dict[Operation, list[int]] = {}
    for operation in reversed(operations):
        parent = operation.inputs[0].producer if operation.inputs else None
        if parent and options[parent] and options[operation] and not parent.output.changes_tiles:
            choices[operation] = []
            for index, spills_us in enumerate(spills(parent.work, operation.work, 0)):
                costs = list(map(float.__add__, totals[operation], spills_us))
                choices[operation].append(costs.index(min(costs)))
                totals[parent][index] += min(costs)
        for operand, value in enumerate(operation.inputs[1:] if options[operation] else (), 1):
            if (parent := value.producer) and options[parent] and not value.changes_tiles:
                for index, spills_us in enumerate(spills(parent.work, operation.work, operand)):
                    totals[parent][index] += min(spills_us)
    chosen: dict[Operation | None, int] = {}
    for operation in operations:
        if operation in choices:
            chosen[operation] = choices[operation][chosen[operation.inputs[0].producer]]
        elif options[operation]:
            chosen[operation] = totals[operation].index(min(totals[operation]))
    return {op: options[op][chosen[op]] if options[op] else None for op in operations}


def _spill_table(tiler: Tiler, producer: Work, reader: Work, operand: int) -> list[list[float]]:
    """For each pair of plans, the transfers that their own estimates leave out."""
    table = []
    for first in tiler.plans(producer):
        is_whole = first.slices == 1 and first.channels == producer.channels
        store_us = tiler.transfer_us(tiler.piece(producer, *first[:3]).result) if is_whole else 0.0
        shares_result = first.gathers or (
            is_whole and (first.split is Split.WHOLE or can_broadcast(tiler, producer, first))
        )
        row = []
        for second in tiler.plans(reader):
            need = need_of(reader, operand, second)
            is_same = (
                is_whole
                and need is first.split
                and not lacks_halo(tiler, producer, reader, operand)
            )
            if is_same:
                row.append(0.0)
            elif need is not None and shares_result:
                # A copy on every tile crowds other values out of CMX.
                row.append(2 * store_us * (producer.result_bytes / tiler.budget_bytes) ** 2)
            elif second.slices == 1 and second.channels == reader.channels:
                load_us = tiler.transfer_us(tiler.piece(reader, *second[:3]).operands[operand])
                row.append(store_us + load_us)
            else:
                row.append(store_us)
        table.append(row)
    return table


class _Link(NamedTuple):
    """One operation of a chain."""

    work: Work
    sources: tuple[int, ...]  # Per operand, the link that makes it, or _OUTSIDE.
    is_stored: bool


class _Fuser:
    """Vertical fusion: joins a reader to a stage where that is estimated to be faster."""

    def __init__(self, tiler: Tiler) -> None:
        self._tiler = tiler
        self._plan = cache(self._plan_chain)

    def extend(self, stage: Stage, operation: Operation, own: Plan | None) -> bool:
        earlier, members = stage.plan, [*stage.operations, operation]
        if earlier is None or own is None or len(members) > _LONGEST_CHAIN:
            return False
        is_whole = own.slices == 1 and own.channels == operation.work.channels
        if stage.is_whole and is_whole:
            return False
        if max(earlier.slices, own.slices) == 1 or any(
            member.work.kind > Kind.KERNEL or member.output.changes_tiles for member in members[:-1]
        ):
            return False
        place = {member.output: index for index, member in enumerate(members)}
        links = tuple(
            _Link(
                member.work,
                tuple(place.get(value, _OUTSIDE) for value in member.inputs),
                is_stored(member.output, members),
            )
            for member in members
        )
        fused = self._plan(links) if operation.work.kind <= Kind.KERNEL else None
        if fused is None:
            return False
        # A whole operation's estimate leaves out the trips to DDR that a sliced neighbour forces.
        transfer_us = self._tiler.transfer_us
        apart_us = earlier.time_us + own.time_us
        if stage.is_whole:
            apart_us += transfer_us(stage.pieces[0].result)
        if is_whole:
            apart_us += transfer_us(self._tiler.piece(operation.work, *own[:3]).operands[0])
        if fused[0].time_us >= apart_us:
            return False
        stage.operations, (stage.plan, stage.pieces, stage.abreast) = members, fused
        return True

    def _plan_chain(self, links: tuple[_Link, ...]) -> tuple[Plan, tuple[Piece, ...], int] | None:
        tiler = self._tiler
        for link in links:
            for operand, source in zip(link.work.operands, link.sources, strict=True):
                if source != _OUTSIDE and not operand.by_rows:
                    return None
        copies = 1 + tiler.pipelines
        abreast = copies if len({link.work.kind is Kind.KERNEL for link in links}) > 1 else 1
        multiple = math.lcm(*(link.work.batches for link in links))
        most_slices = min(
            link.work.rows * (1 if link.work.kind is Kind.PRODUCTS else link.work.width)
            for link in links
        )
        slices = max(multiple, 2)
        while 0 < slices <= most_slices:
            pieces = self._pieces(links, slices)
            fixed_bytes = sliced_bytes = 0
            moving_us = ends_us = 0.0
            for link, piece in zip(links, pieces, strict=True):
                work = link.work
                for operand, share, source in zip(
                    work.operands, piece.operands, link.sources, strict=True
                ):
                    if source != _OUTSIDE:
                        continue
                    if operand.by_rows:
                        sliced_bytes += share.tile_bytes * copies
                        moving_us += tiler.transfer_us(share) * slices
                    else:
                        loads = work.batches if operand.by_batch else 1
                        fixed_bytes += share.tile_bytes * (copies if loads > 1 else 1)
                        moving_us += tiler.transfer_us(share) * loads
                    ends_us += tiler.transfer_us(share) if link is links[0] else 0
                sliced_bytes += piece.result.tile_bytes * (copies if link.is_stored else abreast)
                moving_us += tiler.transfer_us(piece.result) * slices * link.is_stored
            if fixed_bytes + sliced_bytes <= tiler.budget_bytes:
                total_us = sum(piece.time_us for piece in pieces)
                kernels_us = sum(
                    piece.time_us
                    for link, piece in zip(links, pieces, strict=True)
                    if link.work.kind is Kind.KERNEL
                )
                hidden_us = min(kernels_us, total_us - kernels_us) / 2 * (abreast - 1)
                ends_us += tiler.transfer_us(pieces[-1].result)
                time_us = overlapped_us((total_us - hidden_us) * slices, moving_us, ends_us, copies)
                channels = links[0].work.channels
                return Plan(Split.ROWS, slices, channels, copies, False, time_us), pieces, abreast
            slices = tiler.more_slices(slices, multiple, fixed_bytes, sliced_bytes)
        return None

    def _pieces(self, links: tuple[_Link, ...], slices: int) -> tuple[Piece, ...]:
        """From the last link back, since each must also compute the halos of its readers."""
        extra_rows = [0.0] * len(links)
        pieces = []
        for index in reversed(range(len(links))):
            work, sources, _ = links[index]
            piece = self._tiler.piece(work, Split.ROWS, slices, work.channels, extra_rows[index])
            pieces.append(piece)
            for source in sources:
                if source != _OUTSIDE:
                    needed = extra_rows[index] + piece.halo_fraction
                    extra_rows[source] = max(extra_rows[source], needed)
        return tuple(reversed(pieces))


def is_stored(value: Value, members: list[Operation]) -> bool:
    """Whether a result of a sliced stage is wanted outside it."""
    return value.is_result or any(reader not in members for reader in value.readers)
