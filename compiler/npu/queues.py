"""Puts steps on the NPU's engines, with the barriers that their buffers call for."""

from collections.abc import Iterable, Sequence

from xpusim.compiler.npu.memory import Cmx, Slot
from xpusim.compiler.npu.operations import LAST_DPU_KIND, Kind, Work
from xpusim.compiler.npu.tiling import Piece, Share, Tiler
from xpusim.sim.program import ProgramBuilder
from xpusim.sim.timeline import NO_LAYER

# A smaller transfer is not worth dividing among the ports.
_DIVIDED_BYTES = 32 * 1024


class Queues:
    def __init__(self, tiler: Tiler) -> None:
        spec, tiles = tiler.spec, tiler.tiles
        counts = {"DPU": tiles, "SHAVE": tiles * spec.shaves_per_tile, "DMA": tiler.ports}
        engines = [f"{kind} {unit}" for kind, count in counts.items() for unit in range(count)]
        bytes_per_us = spec.memory_gb_per_s * 1000
        self.builder = ProgramBuilder(engines, bytes_per_us, spec.cmx_bytes)
        self._tiler = tiler
        self._first_shave, self._first_port = tiles, tiles + counts["SHAVE"]
        self._ranks = self.builder.ranks
        self._queues: list[int] = []
        self.cmx = Cmx(spec.cmx_bytes, self._ranks, self._queues)
        self._next_port = 0
        self.earliest_load = -1.0  # The rank before which no further load may go.

    def fetch_task_lists(self, kinds: set[Kind]) -> None:
        """Before anything starts, one port fetches the first tasks of each engine in turn."""
        lists = self._first_shave if min(kinds) <= LAST_DPU_KIND else 0
        lists += self._first_port - self._first_shave if Kind.KERNEL in kinds else 0
        duration_us = lists * self._tiler.spec.dma.ddr_cmx.latency_us
        self._step(NO_LAYER, self._first_port, duration_us, 0, (), self._tiler.ports, rank=-1.0)

    def renew(self, slot: Slot) -> None:
        """Begin a new buffer in a slot."""
        slot.buffer = self.builder.buffer(slot.offset, slot.size_bytes)
        slot.earlier_users, slot.users, slot.writers = slot.users, [], []

    def load(self, layer: int, slot: Slot, share: Share, in_ddr: Sequence[int]) -> None:
        """Fill a slot, as early as its address range and its data allow: this is prefetching."""
        self.renew(slot)
        waits = [*slot.earlier_users, *in_ddr]
        rank = self.earliest_load
        for step in waits:
            if self._ranks[step] > rank:
                rank = self._ranks[step]
        self.earliest_load = rank
        self._writes(self._transfer(layer, share, waits, rank), slot)

    def store(self, layer: int, slot: Slot, share: Share) -> int:
        step = self._transfer(layer, share, slot.writers, None)
        self._reads(step, slot)
        return step

    def copy(self, layer: int, size_bytes: int, waits: Iterable[int]) -> int:
        """From DDR to DDR."""
        engine, ports = self._ports_for(size_bytes)
        duration_us = self._tiler.spec.dma.ddr_ddr.time_us(size_bytes / ports)
        return self._step(layer, engine, duration_us, 2 * size_bytes // ports, waits, ports)

    def compute(
        self, layer: int, work: Work, piece: Piece, inputs: Sequence[Slot], output: Slot
    ) -> int:
        if work.kind <= LAST_DPU_KIND:
            engine = 0
        else:
            engine = self._first_shave if work.kind is Kind.KERNEL else self._first_port
        waits = list(output.users if output in inputs else output.earlier_users)
        for slot in inputs:
            waits += slot.writers
        step = self._step(layer, engine, piece.time_us, 0, waits, piece.engines)
        for slot in inputs:
            self._reads(step, slot)
        self._writes(step, output)
        return step

    def stream(self, layer: int, duration_us: float, size_bytes: int, waits: Iterable[int]) -> int:
        """A kernel that reads and writes DDR itself."""
        return self._step(layer, self._first_shave, duration_us, size_bytes, waits, 1)

    def _transfer(self, layer: int, share: Share, waits: Iterable[int], rank: float | None) -> int:
        size_bytes = share.moved_bytes
        if share.transfers == 1 and size_bytes < _DIVIDED_BYTES:
            engine, ports = self._ports_for(size_bytes)
            duration_us = self._tiler.spec.dma.ddr_cmx.time_us(size_bytes)
        else:
            engine, ports = self._first_port, self._tiler.ports
            duration_us = self._tiler.transfer_us(share)
        return self._step(layer, engine, duration_us, size_bytes // ports, waits, ports, rank)

    def _ports_for(self, size_bytes: int) -> tuple[int, int]:
        if size_bytes >= _DIVIDED_BYTES:
            return self._first_port, self._tiler.ports
        self._next_port = (self._next_port + 1) % self._tiler.ports
        return self._first_port + self._next_port, 1

    def _step(
        self,
        layer: int,
        engine: int,
        duration_us: float,
        memory_bytes: int,
        waits: Iterable[int],
        width: int,
        rank: float | None = None,
    ) -> int:
        self._queues.append(engine << 16 | width)
        return self.builder.step(layer, engine, duration_us, memory_bytes, waits, width, rank)

    def _reads(self, step: int, slot: Slot) -> None:
        slot.users.append(step)
        self.builder.access(step, slot.buffer, False)

    def _writes(self, step: int, slot: Slot) -> None:
        slot.users.append(step)
        slot.writers.append(step)
        self.builder.access(step, slot.buffer, True)
