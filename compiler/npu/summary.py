"""Simulates a schedule, and adds what the host, the firmware and the real compiler cost."""

from collections.abc import Sequence
from typing import Any

from xpusim.compiler.executable import Executable, Peaks
from xpusim.compiler.layers import LayerGraph
from xpusim.compiler.npu.operations import LAST_DPU_KIND, Kind
from xpusim.compiler.npu.scheduling import Schedule
from xpusim.compiler.npu.strategy import Stage
from xpusim.compiler.options import CompileOptions
from xpusim.sim.engine import simulate
from xpusim.sim.npu.hardware import NpuSpec
from xpusim.sim.program import Program

# The median over the recorded blobs of what is not weights.
BLOB_BYTES_PER_TASK = 300
# OpenVINO's "Hello NPU" notebook loads ResNet-50's 51 MB blob in 0.3 s, with reading the model.
_CACHED_LOAD_BYTES_PER_S = 250e6
_CACHED_LOAD_FIXED_S = 0.1


def summarise(
    layers: LayerGraph,
    stages: Sequence[Stage],
    schedule: Schedule,
    spec: NpuSpec,
    tiles: int,
    options: CompileOptions,
) -> Executable:
    program, graph, host = schedule.program, layers.graph, spec.host
    timeline = simulate(program)
    operations = [operation for stage in stages for operation in stage.operations]
    constants = {value for op in operations for value in op.inputs if value.is_constant}
    weight_bytes = sum(value.size_bytes for value in constants)
    blob_bytes = weight_bytes + BLOB_BYTES_PER_TASK * len(program.step)
    port_bytes = sum(port.tensor.size_bytes for port in (*graph.inputs, *graph.outputs))
    copy_ms = port_bytes / host.copy_gb_per_s / 1e6 if host.copy_gb_per_s else 0.0
    concurrent = max(spec.tiles // tiles, 1) if options.hint == "throughput" else 1
    busy_us = timeline.duration_us
    if concurrent > 1:
        busy_us = simulate(_sharing_ports(program, concurrent, busy_us)).duration_us
    int8_macs_per_s = tiles * spec.int8_macs_per_cycle * spec.clock_mhz * 1e6
    ports = sum(engine.startswith("DMA") for engine in program.engines)
    memory_gb_per_s = min(spec.memory_gb_per_s, ports * spec.dma.ddr_cmx.gb_per_s)
    engines, layer_details = _describe_layers(len(layers.layers), stages)
    return Executable(
        layers=layers,
        timeline=timeline,
        engines=engines,
        peaks=Peaks(int8_macs_per_s / 2, int8_macs_per_s, memory_gb_per_s * 1e9),
        submit_ms=host.round_trip_ms / 2 + host.firmware_ms + copy_ms,
        finish_ms=host.round_trip_ms / 2,
        compile_s=spec.compiler.seconds(len(operations), len(program.step), weight_bytes),
        cached_load_s=_CACHED_LOAD_FIXED_S + blob_bytes / _CACHED_LOAD_BYTES_PER_S,
        blob_bytes=blob_bytes,
        device_memory_bytes=blob_bytes + schedule.peak_ddr_bytes + port_bytes,
        timing_basis="Simulated schedule",
        error_fraction=spec.error_fraction,
        optimal_requests=spec.throughput_requests if options.hint == "throughput" else 1,
        concurrent_inferences=concurrent,
        concurrent_device_ms=busy_us / 1000 + host.firmware_ms,
        layer_details=layer_details,
        details={
            "tiles": tiles,
            "clock_mhz": spec.clock_mhz,
            "operations": len(operations),
            "tasks": len(program.step),
            "weight_bytes": weight_bytes,
            "spilled_bytes": schedule.spilled_bytes,
            "peak_cmx_bytes": schedule.peak_cmx_bytes,
        },
    )


def _sharing_ports(program: Program, inferences: int, alone_us: float) -> Program:
    return program


def _describe_layers(count: int, stages: Sequence[Stage]) -> tuple[list[str], list[dict[str, Any]]]:
    """Each layer's engine, and how its main operation was cut."""
    engines = ["none"] * count
    details: list[dict[str, Any]] = [{} for _ in range(count)]
    longest_us = [-1.0] * count
    for stage in stages:
        plan = stage.plan
        for index, operation in enumerate(stage.operations):
            layer, work = operation.layer, operation.work
            time_us = stage.pieces[index].time_us * plan.slices if plan else 0.0
            # A conversion at the model's edge is not the layer's own work.
            time_us *= work.kernel != "Convert" and work.kind is not Kind.PERMUTE
            if layer < 0 or time_us <= longest_us[layer] or work.kind is Kind.SLICE:
                continue
            longest_us[layer] = time_us
            is_kernel = work.kind in (Kind.KERNEL, Kind.STREAMED) or (
                plan is None and work.kind <= LAST_DPU_KIND
            )
            engines[layer] = (
                "SHAVE" if is_kernel else "DPU" if work.kind <= LAST_DPU_KIND else "DMA"
            )
            if plan:
                parts = -(-work.channels // plan.channels) if len(stage.operations) == 1 else 1
                details[layer] = {
                    "split": plan.split.name.lower(),
                    "slices": plan.slices * parts,
                    "vertically_fused": len(stage.operations) > 1,
                    "int8": work.is_int8,
                }
    return engines, details
