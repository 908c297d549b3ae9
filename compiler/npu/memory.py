"""Allocates CMX. Every tile has the same layout, so one address range stands for all of them."""

from dataclasses import dataclass, field

from xpusim.sim.npu.costs import align

ALIGNMENT_BYTES = 64


@dataclass(eq=False, slots=True)
class Slot:
    """An address range, in use or free."""

    offset: int
    size_bytes: int
    users: list[int]  # The steps that must end before it may be written anew.
    is_free: bool = True
    free_from: float = -1.0  # The rank of the last of those steps, once it is free.
    buffer: int = -1
    earlier_users: list[int] = field(default_factory=list)  # Of what it held before.
    writers: list[int] = field(default_factory=list)


class Cmx:
    def __init__(self, size_bytes: int, ranks: list[float], queues: list[int]) -> None:
        """`ranks` and `queues` grow with the program: each step's place, and its engines."""
        self._slots = [Slot(0, size_bytes, [])]
        self._ranks, self._queues = ranks, queues
        self.free_bytes = self._size_bytes = size_bytes
        self.peak_bytes = 0

    def allocate(self, size_bytes: int, prefetches: bool) -> Slot | None:
        """Results go to the lowest address. A load goes where it need wait the least."""
        size_bytes = align(size_bytes, ALIGNMENT_BYTES)
        found = self._longest_free(size_bytes) if prefetches else self._lowest(size_bytes)
        if found is None:
            return None
        first, last = found
        taken = self._slots[first : last + 1]
        users = self.latest([step for slot in taken for step in slot.users])
        spare_bytes = taken[-1].offset + taken[-1].size_bytes - taken[0].offset - size_bytes
        if prefetches:
            rest = taken[0]
            slot = Slot(rest.offset + spare_bytes, size_bytes, users, is_free=False)
            replacement = [rest, slot]
        else:
            rest = taken[-1]
            slot = Slot(taken[0].offset, size_bytes, users, is_free=False)
            rest.offset = slot.offset + size_bytes
            replacement = [slot, rest]
        rest.size_bytes = spare_bytes
        self._slots[first : last + 1] = replacement if spare_bytes else [slot]
        self.free_bytes -= size_bytes
        self.peak_bytes = max(self.peak_bytes, self._size_bytes - self.free_bytes)
        return slot

    def release(self, slot: Slot) -> None:
        slot.is_free = True
        slot.users = self.latest(slot.users)
        slot.free_from = max(map(self._ranks.__getitem__, slot.users), default=-1.0)
        self.free_bytes += slot.size_bytes

    def forget_before(self, rank: float) -> None:
        """Merge free neighbours that no later load can tell apart, to keep searches short."""
        merged = self._slots[:1]
        for slot in self._slots[1:]:
            last = merged[-1]
            if slot.is_free and last.is_free and slot.free_from <= rank and last.free_from <= rank:
                last.size_bytes += slot.size_bytes
                last.users = self.latest(last.users + slot.users)
                last.free_from = max(last.free_from, slot.free_from)
            else:
                merged.append(slot)
        self._slots = merged

    def latest(self, steps: list[int]) -> list[int]:
        """Of the steps on the same engines, waiting for the last is enough."""
        if len(steps) <= 2:
            return steps
        ordered = sorted(sorted(steps), key=self._ranks.__getitem__)
        return list({self._queues[step]: step for step in ordered}.values())

    def _lowest(self, size_bytes: int) -> tuple[int, int] | None:
        first = total = 0
        for last, slot in enumerate(self._slots):
            if slot.is_free:
                total += slot.size_bytes
                if total >= size_bytes:
                    return first, last
            else:
                first, total = last + 1, 0
        return None

    def _longest_free(self, size_bytes: int) -> tuple[int, int] | None:
        slots, best, best_rank = self._slots, None, float("inf")
        for last in range(len(slots) - 1, -1, -1):
            first, total, rank = last, 0, -1.0
            while first >= 0:
                slot = slots[first]
                if not slot.is_free or slot.free_from >= best_rank:
                    break
                total += slot.size_bytes
                if slot.free_from > rank:
                    rank = slot.free_from
                if total >= size_bytes:
                    best, best_rank = (first, last), rank
                    break
                first -= 1
        return best
