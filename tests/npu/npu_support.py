from dataclasses import replace

from xpusim.compiler.npu import backend
from xpusim.compiler.npu.features import Features
from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.targets import resolve_target
from xpusim.sim.verify import verify


def compiled(graph, platform="lnl-npu", tiles=None, cmx_bytes=None, **features):
    """A verified compilation with the latest driver's passes, but for those given."""
    target = resolve_target(platform)
    spec = backend.spec_for(target, CompileOptions())
    spec = replace(spec, cmx_bytes=cmx_bytes or spec.cmx_bytes)
    chosen = replace(Features.of(spec, target.behaviours), **features)
    compilation = backend.compile_graph(graph, spec, chosen, tiles or spec.latency_tiles)
    verify(compilation.schedule.program)
    return compilation


def built(graph, platform="lnl-npu", driver=None, **options):
    return backend.build(graph, resolve_target(platform, driver), CompileOptions.of(**options))


def works(compilation):
    return [operation.work for stage in compilation.stages for operation in stage.operations]


def ddr_bytes(compilation):
    return int(compilation.schedule.program.memory_bytes.sum())
