"""Packs a model's distinct kernels into OpenCL programs."""

from collections.abc import Iterable

from xpusim.compiler.gpu.products import TILED_GEMM
from xpusim.sim.gpu.build import KernelProgram, Source

KERNELS_PER_PROGRAM = 8
_NEVER_BATCHED = frozenset({"sdpa_micro"})  # Machine code is linked into it after the build.


def pack_programs(
    sources: Iterable[Source], kernels_per_program: int, isolates_gemm: bool
) -> list[KernelProgram]:
    """Only kernels with the same build options share a program, in the order of their first use."""
    alone = _NEVER_BATCHED | {TILED_GEMM} if isolates_gemm else _NEVER_BATCHED
    buckets: dict[object, list[list[Source]]] = {}
    for source in dict.fromkeys(sources):
        programs = buckets.setdefault(
            source if source.name in _NEVER_BATCHED else source.options, []
        )
        if (
            not programs
            or len(programs[-1]) >= kernels_per_program
            or source.name in alone
            or programs[-1][0].name in alone
        ):
            programs.append([])
        programs[-1].append(source)
    return [KernelProgram(tuple(kernels)) for programs in buckets.values() for kernels in programs]


def gemms_sharing_a_program(programs: Iterable[KernelProgram]) -> set[Source]:
    return {
        kernel
        for program in programs
        if len(program.kernels) > 1
        for kernel in program.kernels
        if kernel.name == TILED_GEMM
    }
