"""What a release and the user's options switch on in the NPU back end."""

from dataclasses import dataclass

from xpusim.compiler.graph import Graph
from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.behaviours import Behaviours
from xpusim.driver_versions.errors import InputError
from xpusim.sim.npu.hardware import NpuSpec


@dataclass(frozen=True)
class Features:
    """Those that a graph gives no work are off, so that more releases share a compilation."""

    elementwise_ops: frozenset[str]
    lookup_activations: frozenset[str]
    vertical_fusion: bool
    pipelined_tiling: bool
    storage_elements: bool
    grouped_matmul: bool
    rms_norm_fusion: bool

    @classmethod
    def of(cls, graph: Graph, spec: NpuSpec, behaviours: Behaviours) -> "Features":
        ops = {node.op for node in graph.nodes}
        has_bodies = any(node.bodies for node in graph.nodes)
        has_batched_product = "ScaledDotProductAttention" in ops or any(
            node.op == "MatMul" and node.inputs[1].rank > 2 for node in graph.nodes
        )
        has_norm = "ReduceMean" in ops and not ops.isdisjoint(("Power", "Sqrt"))
        lookup = behaviours.get("lookup_table_activations")
        return cls(
            elementwise_ops=spec.elementwise_ops,
            lookup_activations=frozenset(lookup.params["operators"] if lookup else ()),
            vertical_fusion="vertical_fusion" in behaviours,
            pipelined_tiling="pipelined_tiling" in behaviours,
            storage_elements="storage_element_operators" in behaviours,
            grouped_matmul="grouped_matmul" in behaviours and (has_batched_product or has_bodies),
            rms_norm_fusion="rms_norm_fusion" in behaviours and (has_norm or has_bodies),
        )


def tiles_used(spec: NpuSpec, options: CompileOptions) -> int:
    """NPU_TILES if it is set, else what the hint asks for."""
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
