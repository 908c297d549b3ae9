"""Turns planned stages into a program: loads, tasks and stores, with CMX addresses and barriers."""

from dataclasses import dataclass

from xpusim.compiler.npu.loops import StageLoop, Stream
from xpusim.compiler.npu.memory import Slot
from xpusim.compiler.npu.operations import LAST_DPU_KIND, Kind, Operation, Value
from xpusim.compiler.npu.queues import Queues
from xpusim.compiler.npu.residence import Request, Residence, Resident, Use
from xpusim.compiler.npu.strategy import Stage, can_broadcast, is_stored, need_of
from xpusim.compiler.npu.tiling import Plan, Share, Split, Tiler, load_count
from xpusim.sim.npu.costs import ceil_div
from xpusim.sim.program import Program

# How many stages before its own a load may start.
PREFETCH_STAGES = 6


@dataclass(frozen=True)
class Schedule:
    program: Program
    peak_cmx_bytes: int
    peak_ddr_bytes: int  # Of intermediate values.
    spilled_bytes: int
    step_count: int  # On the device. The program has fewer where it merges the rounds of a loop.


def schedule(stages: list[Stage], tiler: Tiler) -> Schedule:
    return _Scheduler(stages, tiler).run()


class _Scheduler:
    def __init__(self, stages: list[Stage], tiler: Tiler) -> None:
        self._stages, self._tiler = stages, tiler
        self._queues = Queues(tiler)
        uses: dict[Value, list[Use]] = {}
        for number in reversed(range(len(stages))):
            stage = stages[number]
            for operation in stage.operations:
                for index, value in enumerate(operation.inputs):
                    if value.producer not in stage.operations:
                        uses.setdefault(value, []).append(self._use(number, operation, index))
        self._values = Residence(self._queues, uses)
        self._merged_steps = 0
        self._homes: dict[Value, tuple[Value, Split]] = {}  # Parts written into a concatenation.
        self._placed: set[Value] = set()  # Parts whose place in DDR is within a concatenation.
        whole = {stage.operations[0]: stage for stage in stages if stage.is_whole}
        for stage in stages:
            if stage.operations[0].work.kind is Kind.CONCAT:
                self._try_concat_in_cmx(stage.operations[0], whole)

    def _use(self, number: int, operation: Operation, index: int) -> Use:
        stage, work = self._stages[number], operation.work
        if len(stage.operations) > 1:
            operand = work.operands[index]
            is_sliced = operand.by_rows or (operand.by_batch and work.batches > 1)
            need = None if is_sliced else Split.WHOLE
        else:
            need = need_of(work, index, stage.plan)
        has_neighbours = self._tiler.tiles > 1 and self._tiler.spec.writes_halos
        return Use(number, need, index == 0 and work.halo > 0 and has_neighbours)

    def _try_concat_in_cmx(self, concat: Operation, whole: dict[Operation, Stage]) -> None:
        """If each part is made in one piece and for nothing else, it can be written in place."""
        parts, result = concat.inputs, concat.output
        uses = self._values.uses.get(result, [])
        makers = [whole.get(part.producer) if part.producer else None for part in parts]
        stages = [stage for stage in makers if stage and stage.plan]
        if not concat.work.splits_channels or not len(stages) == len(parts) == len(set(parts)):
            return
        if any(len(part.readers) > 1 or part.is_result or part.changes_tiles for part in parts):
            return
        splits = {stage.plan.split for stage in stages if stage.plan} | {use.need for use in uses}
        is_from_dpus = all(stage.operations[0].work.kind <= LAST_DPU_KIND for stage in stages)
        if not uses or None in splits or not (is_from_dpus or splits == {Split.ROWS}):
            return
        spread = Split.ROWS if splits == {Split.ROWS} else Split.WHOLE
        room_bytes = self._tiler.budget_bytes - self._share(result, spread).tile_bytes
        if all(sum(s.tile_bytes for s in st.pieces[0].operands) <= room_bytes for st in stages):
            for part in parts:
                self._homes[part] = (result, spread)
                del self._values.uses[part]

    def _share(self, value: Value, spread: Split) -> Share:
        tiles = 1 if spread is Split.WHOLE else self._tiler.tiles
        return Share(ceil_div(value.size_bytes, tiles), value.size_bytes, tiles)

    def run(self) -> Schedule:
        queues, values, stages = self._queues, self._values, self._stages
        if self._tiler.spec.fetches_descriptors and stages:
            kinds = {operation.work.kind for stage in stages for operation in stage.operations}
            queues.fetch_task_lists(kinds)
        starts: list[int] = []
        for number, stage in enumerate(stages):
            if stage.plan is None:
                self._run_in_ddr(stage.operations[0])
            else:
                starts.append(len(queues.builder.ranks))
                if len(starts) > PREFETCH_STAGES:
                    horizon = starts[-PREFETCH_STAGES - 1]
                    queues.earliest_load = max(queues.earliest_load, horizon)
                if number % 4 == 0:
                    queues.cmx.forget_before(queues.earliest_load)
                self._run_in_cmx(number, stage, stage.plan)
            for operation in stage.operations:
                for value in (operation.output, *operation.inputs):
                    values.settle(value, number)
        program = queues.builder.finish()
        sizes = (queues.cmx.peak_bytes, values.peak_ddr_bytes, values.spilled_bytes)
        return Schedule(program, *sizes, program.step_count + self._merged_steps)

    def _run_in_ddr(self, operation: Operation) -> None:
        queues, values = self._queues, self._values
        layer, work, output = operation.layer, operation.work, operation.output
        if work.kind is Kind.CONCAT:
            self._concatenate(operation)
            return
        waits = [step for value in operation.inputs for step in values.to_ddr(value)]
        if work.kind is Kind.SLICE:
            values.stored(output, waits, occupies=False)
        elif work.kind is Kind.COPY:
            values.stored(output, [queues.copy(layer, work.result_bytes, waits)])
        else:
            piece = self._tiler.piece(work, Split.WHOLE, 1, work.channels)
            size_bytes = sum(operand.size_bytes for operand in work.operands) + work.result_bytes
            working_us = work.fixed_us if work.kind is Kind.STREAMED else piece.time_us
            duration_us = working_us + self._tiler.spec.dma.ddr_cmx.time_us(size_bytes)
            values.stored(output, [queues.stream(layer, duration_us, size_bytes, waits)])

    def _concatenate(self, concat: Operation) -> None:
        values, steps = self._values, []
        if concat.inputs[0] in self._homes:
            return
        for part in concat.inputs:
            stored = values.to_ddr(part)
            if part.producer is None:  # Readers can load it from where it is.
                is_copied = concat.output.is_result
            else:
                is_slice = part.producer.work.kind is Kind.SLICE
                is_copied = is_slice or part in self._placed or part.is_result
            if is_copied:
                steps.append(self._queues.copy(concat.layer, part.size_bytes, stored))
            else:
                steps += stored
                self._placed.add(part)
        if len(steps) > 64:  # One step stands for them all, or each reader would wait for each.
            steps = [self._queues.copy(concat.layer, 0, steps)]
        values.stored(concat.output, steps)

    def _run_in_cmx(self, number: int, stage: Stage, plan: Plan) -> None:
        values = self._values
        overwritten = self._input_to_overwrite(number, stage, plan)
        for _ in range(2):
            streams, requests, kept = self._requests(number, stage, plan, overwritten)
            slots = values.allocate([request for _, request in requests], kept)
            if slots is not None:
                break
            for value in dict.fromkeys(kept):  # The plan fits an empty CMX.
                values.evict(value)
        assert slots is not None
        for (stream, _), slot in zip(requests, slots, strict=True):
            stream.slots.append(slot)
        loop = StageLoop(stage, plan, self._tiler, self._queues, values)
        first_step = len(self._queues.builder.ranks)
        loop.emit(streams)
        emitted = len(self._queues.builder.ranks) - first_step
        self._merged_steps += round(emitted * (loop.slices_per_round - 1))

        owned = set(slots)
        if overwritten is not None:
            values.in_cmx.pop(stage.operations[0].inputs[overwritten], None)
            owned.add(streams[0][-1].current)
        for operation, piece, (*inputs, output) in zip(
            stage.operations, stage.pieces, streams, strict=True
        ):
            for index, (value, stream) in enumerate(zip(operation.inputs, inputs, strict=True)):
                is_new = stream.slots[0] in owned and value.producer not in stage.operations
                is_new = is_new and stream.current is not output.current and not value.is_constant
                if is_new and value not in values.in_cmx:
                    need = self._use(number, operation, index).need
                    if need is not None:
                        share = piece.operands[index]
                        values.in_cmx[value] = Resident(stream.current, need, True, share, 0)
                        owned.remove(stream.current)
            if stage.keeps_result and output.current in owned:
                owned.remove(output.current)
                self._keep_result(operation, plan, piece.result, output.current)
        for slot in slots:
            if slot in owned:
                self._queues.cmx.release(slot)

    def _input_to_overwrite(self, number: int, stage: Stage, plan: Plan) -> int | None:
        """A sum takes the place of an addend that is needed no more, or if there is no room."""
        operation, values = stage.operations[0], self._values
        if not (stage.is_whole and operation.work.can_overwrite_input):
            return None
        if self._destination(operation, plan) != (operation.output, plan.split):
            return None
        for index, value in enumerate(operation.inputs):
            resident = values.in_cmx.get(value)
            if resident is None or (
                resident.spread is plan.split and values.uses[value][0].stage == number
            ):
                return index
        if 3 * stage.pieces[0].result.tile_bytes <= self._tiler.budget_bytes:
            return None
        values.evict(operation.inputs[0])
        return 0

    def _requests(
        self, number: int, stage: Stage, plan: Plan, overwritten: int | None
    ) -> tuple[list[list[Stream]], list[tuple[Stream, Request]], list[Value]]:
        """Per operation the streams of its operands and result; the slots that they still lack;
        and the values that are used where they are."""
        in_cmx = self._values.in_cmx
        streams: list[list[Stream]] = []
        made: dict[Value, Stream] = {}
        firsts: list[tuple[Stream, Request]] = []
        seconds: list[tuple[Stream, Request]] = []
        kept: list[Value] = []
        for operation, piece in zip(stage.operations, stage.pieces, strict=True):
            work, output, own = operation.work, operation.output, []
            parts = ceil_div(work.channels, plan.channels) if len(stage.operations) == 1 else 1
            loads = []
            for index, value in enumerate(operation.inputs):
                stream = made.get(value) or Stream()
                own.append(stream)
                if value in made:
                    continue
                if value in in_cmx and in_cmx[value].serves(self._use(number, operation, index)):
                    stream.slots.append(in_cmx[value].slot)
                    stream.holds = (0, 0)
                    kept.append(value)
                    continue
                loads.append((stream, (piece.operands[index].tile_bytes, True)))
                count = load_count(
                    work.operands[index], work, plan.slices, parts, plan.channels_first
                )
                if count > 1 and plan.copies > 1:
                    seconds.append(loads[-1])
            firsts += reversed(loads)  # Weights first: they can be fetched the earliest.
            if overwritten is not None:
                streams.append([*own, own[overwritten]])
                continue
            stream = made[output] = Stream()
            streams.append([*own, stream])
            size_bytes = piece.result.tile_bytes
            if stage.keeps_result:
                home, spread = self._destination(operation, plan)
                if home in in_cmx:
                    stream.slots.append(in_cmx[home].slot)
                    kept.append(home)
                    continue
                if home is not output or spread is Split.WHOLE:
                    size_bytes = self._share(home, spread).tile_bytes
            elif (plan.copies if is_stored(output, stage.operations) else stage.abreast) > 1:
                seconds.append((stream, (size_bytes, False)))
            firsts.append((stream, (size_bytes, False)))
        return streams, firsts + seconds, kept

    def _destination(self, operation: Operation, plan: Plan) -> tuple[Value, Split]:
        """The value whose buffer a whole operation writes, and how that lies on the tiles."""
        output = operation.output
        if plan.gathers:
            return output, Split.WHOLE
        if output in self._homes:
            is_spilled = self._homes[output][0] in self._values.in_ddr
            return (output, plan.split) if is_spilled else self._homes[output]
        needs = {use.need for use in self._values.uses.get(output, ())} - {None, plan.split}
        if needs and not output.changes_tiles and can_broadcast(self._tiler, operation.work, plan):
            return output, Split.WHOLE
        return output, plan.split

    def _keep_result(self, operation: Operation, plan: Plan, share: Share, slot: Slot) -> None:
        values, output = self._values, operation.output
        home, spread = self._destination(operation, plan)
        if home is output and output in self._homes:  # The rest of the concatenation was spilled.
            values.stored(
                self._homes[output][0], [self._queues.store(operation.layer, slot, share)]
            )
            self._queues.cmx.release(slot)
            return
        has_halo = operation.work.kind <= LAST_DPU_KIND
        if home is not output or spread is Split.WHOLE:
            share = self._share(home, spread)
        values.in_cmx[home] = Resident(slot, spread, has_halo, share, operation.layer)
        if output.changes_tiles and spread is not Split.WHOLE and self._tiler.tiles > 1:
            values.evict(output)
