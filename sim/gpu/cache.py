"""Which of the kernels' reads and writes reach main memory, past the last-level cache."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter

_SIZE = itemgetter(1)


@dataclass(slots=True)
class Traffic:
    """What one launch touches. Reads and writes are pairs of a buffer and a size in bytes."""

    reads: Sequence[tuple[Hashable, int]]
    writes: Sequence[tuple[Hashable, int]]
    weight_bytes: int = 0
    refetched_bytes: float = 0.0  # Known to miss, through the order of the accesses.
    written_bytes: int = field(init=False)
    footprint_bytes: int = field(init=False)

    def __post_init__(self) -> None:
        self.written_bytes = sum(map(_SIZE, self.writes))
        self.footprint_bytes = self.weight_bytes + self.written_bytes + sum(map(_SIZE, self.reads))


def memory_traffic(launches: Sequence[Traffic], cache_bytes: int) -> list[float]:
    """The bytes that each launch moves to and from main memory, when inferences repeat.

    Data stays cached until a cache's worth of other data has passed. A weight waits a whole
    inference for its next use. A buffer that nothing wrote is an input, and comes from memory.
    """
    footprints = [launch.footprint_bytes for launch in launches]
    all_weights = sum(launch.weight_bytes for launch in launches)
    weight_misses = _miss_rate(all_weights + max(footprints, default=0), cache_bytes)
    last_touch: dict[Hashable, float] = {}
    passed = 0.0
    moved = []
    for launch, footprint in zip(launches, footprints, strict=True):
        total = launch.weight_bytes * weight_misses + launch.refetched_bytes
        fresh = float(launch.weight_bytes)
        for buffer, size in launch.reads:
            since = passed - last_touch.get(buffer, -math.inf)
            misses = size * _miss_rate(since + footprint, cache_bytes)
            total += misses
            fresh += misses
        written = launch.written_bytes
        moved.append(total + written * _miss_rate(footprint, cache_bytes))
        passed += fresh + written
        for buffer, _ in (*launch.reads, *launch.writes):
            last_touch[buffer] = passed
    return moved


def _miss_rate(distance_bytes: float, cache_bytes: int) -> float:
    """Replacement is not strictly by age, so some data outlives a cache's worth of traffic."""
    return 0.0 if distance_bytes <= cache_bytes else 1 - (cache_bytes / distance_bytes) ** 2
