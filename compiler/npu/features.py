"""What a release and the user's options switch on in the NPU back end."""

from dataclasses import dataclass

from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.behaviours import Behaviours
from xpusim.driver_versions.errors import InputError
from xpusim.sim.npu.hardware import NpuSpec


@dataclass(frozen=True)
class Features:
    elementwise_ops: frozenset[str]
    lookup_activations: frozenset[str]
    vertical_fusion: bool
    pipelined_tiling: bool
    storage_elements: bool
    grouped_matmul: bool
    rms_norm_fusion: bool

    @classmethod
    def of(cls, spec: NpuSpec, behaviours: Behaviours) -> "Features":
        lookup = behaviours.get("lookup_table_activations")
        return cls(
            elementwise_ops=spec.elementwise_ops,
            lookup_activations=frozenset(lookup.params["operators"] if lookup else ()),
            vertical_fusion="vertical_fusion" in behaviours,
            pipelined_tiling="pipelined_tiling" in behaviours,
            storage_elements="storage_element_operators" in behaviours,
            grouped_matmul="grouped_matmul" in behaviours,
            rms_norm_fusion="rms_norm_fusion" in behaviours,
        )


def tiles_used(spec: NpuSpec, options: CompileOptions) -> int:
    """NPU_TILES if it is set, else what the hint asks for, up to NPU_MAX_TILES."""
    most = options.integer("NPU_MAX_TILES") or -1
    wanted = _tiles_wanted(spec, options)
    return min(wanted, most) if most > 0 else wanted


def _tiles_wanted(spec: NpuSpec, options: CompileOptions) -> int:
    for key in ("NPU_TILES", "NPU_DPU_GROUPS"):
        tiles = options.integer(key)
        if tiles is not None and tiles != -1:
            if tiles < 1:
                raise InputError(f"{key} must be from 1 to {spec.tiles} on this NPU, not {tiles}")
            return min(tiles, spec.tiles)
    if options.hint == "throughput":
        return min(spec.throughput_tiles, spec.tiles)
    if "performance-hint-override=latency" in (options.get("NPU_COMPILATION_MODE_PARAMS") or ""):
        return spec.tiles
    return min(spec.latency_tiles, spec.tiles)
