"""What a simulation gives: when each task ran, where, and what it waited for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NO_TASK = -1
NO_LAYER = -1


@dataclass(frozen=True, eq=False)
class Timeline:
    """The arrays have one entry per task."""

    tracks: tuple[str, ...]  # One per unit, as "KIND" or "KIND number": "DPU 0", "DMA 1".
    track: NDArray[np.integer]
    layer: NDArray[np.integer]  # Index of the layer that the task serves, or NO_LAYER.
    start_us: NDArray[np.float64]
    end_us: NDArray[np.float64]
    memory_bytes: NDArray[np.integer]  # Moved to or from main memory.
    waited_for: NDArray[np.integer]  # The task whose end let this one start, or NO_TASK.

    @property
    def duration_us(self) -> float:
        return float(self.end_us.max(initial=0.0))

    def critical_path(self) -> NDArray[np.int64]:
        """The chain of tasks, first to last, that sets the duration."""
        path = []
        waited_for = self.waited_for.tolist()
        task = int(self.end_us.argmax()) if len(self.end_us) else NO_TASK
        while task != NO_TASK:
            path.append(task)
            task = waited_for[task]
        return np.array(path[::-1], dtype=np.int64)
