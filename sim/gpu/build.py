"""Building a model's kernels: programs on a pool of compile threads, and the program cache."""

import hashlib
from collections.abc import Container, Generator, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

# Offline builds with ocloc 22.43 (IGC 1.0.12504.6) take 0.16 s a program, then 4.3 ms for each
# small element-wise kernel and 17 ms for each small tiled product.
PROGRAM_S = 0.16
_MEASURED_KERNEL_S = {False: 0.0043, True: 0.017}
# The plugin's kernels are far larger than those. Inferred from the 1.9 to 2.3 s that SSDLite
# MobileNetV2 takes on 20 threads in OpenVINO's "Working with GPUs" notebook: one full program.
_REAL_KERNEL_SIZE = 12
# Inferred: oneDNN emits machine code itself, without the OpenCL compiler.
ONEDNN_PRIMITIVE_S = 0.05
_CACHED_PROGRAM_S = 0.005


class Source(NamedTuple):
    """A kernel's source. Layers whose sources are equal share one compiled kernel."""

    name: str
    options: str
    constants: Hashable  # What the plugin defines for it: shapes, types, formats, fused operators.
    is_tiled: bool

    @property
    def build_s(self) -> float:
        return _MEASURED_KERNEL_S[self.is_tiled] * _REAL_KERNEL_SIZE


@dataclass(frozen=True)
class KernelProgram:
    """Kernels with the same build options, compiled as one OpenCL program."""

    kernels: tuple[Source, ...]

    @property
    def build_s(self) -> float:
        return PROGRAM_S + sum(kernel.build_s for kernel in self.kernels)

    def cache_key(self, device: str, driver: str) -> str:
        """A new driver, or a change to any one kernel, makes the whole program miss."""
        return hashlib.sha256(repr((device, driver, self.kernels)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class BuildPlan:
    """All that `compile_model` does for one model."""

    device: str
    programs: Sequence[KernelProgram]
    onednn_primitives: int
    serial_s: float  # Graph passes and weights, on one thread.
    threads: int

    def cache_keys(self, driver: str) -> list[str]:
        """What a compilation under this driver leaves in a program cache."""
        return [program.cache_key(self.device, driver) for program in self.programs]

    def seconds(self, driver: str, cache: Container[str]) -> float:
        """The time to compile, given the keys that earlier compilations left in the cache."""
        return self._seconds(
            [
                _CACHED_PROGRAM_S if key in cache else program.build_s
                for program, key in zip(self.programs, self.cache_keys(driver), strict=True)
            ]
        )

    @cached_property
    def cold_s(self) -> float:
        return self._seconds([program.build_s for program in self.programs])

    @cached_property
    def warm_s(self) -> float:
        """The time to compile again with every program in the cache."""
        return self._seconds([_CACHED_PROGRAM_S] * len(self.programs))

    def _seconds(self, programs_s: Sequence[float]) -> float:
        primitives_s = [ONEDNN_PRIMITIVE_S] * self.onednn_primitives
        return self.serial_s + pool_s(primitives_s, self.threads) + pool_s(programs_s, self.threads)


def pool_s(jobs_s: Sequence[float], threads: int) -> float:
    """When a pool of threads ends these jobs, each free thread taking the next."""
    import simpy

    environment = simpy.Environment()
    pending = iter(jobs_s)

    def worker() -> Generator[simpy.Event, Any, None]:
        for job_s in pending:
            yield environment.timeout(job_s)

    for _ in range(min(threads, len(jobs_s))):
        environment.process(worker())
    environment.run()
    return float(environment.now)
