"""The GPU's rules: what its plugin refuses, what it cannot allocate, and what it gets wrong."""

import math
from collections.abc import Iterator, Sequence

from xpusim.compiler.checks.subject import Finding, Findings, Rule, Subject, Voice
from xpusim.compiler.dtypes import DType
from xpusim.compiler.gpu.plugin import Plugin
from xpusim.compiler.graph import Node, Tensor
from xpusim.compiler.operators import CONVOLUTIONS, UNARY, VIEWS, multiply_adds
from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.targets import Target

_ALLOCATION_LIMIT = "gpu_allocation_limit"
_MOST_RANK = 8
_EXACT_IN_FP32 = 2**24
_WIDEST_ELEMENT_BYTES = 4


def max_allocation_bytes(target: Target, options: CompileOptions) -> int:
    """The largest single buffer."""
    limit = target.behaviours.get(_ALLOCATION_LIMIT)
    is_lifted = (options.get("GPU_ENABLE_LARGE_ALLOCATIONS") or "").upper() in ("YES", "TRUE")
    if limit is None or (is_lifted and limit.params.get("can_be_lifted")):
        return Plugin.of(target, options).spec.memory_bytes
    return int(limit.params["most_bytes"])


def missing_operators(subject: Subject, ops: Sequence[str]) -> Findings:
    for node in subject.nodes(ops):
        # On booleans, the bitwise operators are rewritten as logical ones.
        if not (node.op.startswith("Bitwise") and node.output.dtype is DType.BOOLEAN):
            yield Finding(node, f"the plugin has no {node.op}", opset=f"opset{node.opset}")


def unsupported_ranks(subject: Subject) -> Findings:
    for port in subject.graph.inputs:
        if not port.tensor.has_rank:
            yield Finding(port.name, "the input's rank is unknown")
    for node in subject.all:
        if (rank := max((tensor.rank for tensor in node.outputs), default=0)) > _MOST_RANK:
            yield Finding(node, f"its result has rank {rank}")


def oversized_buffers(subject: Subject, asked: tuple[Plugin, int], **_: object) -> Findings:
    plugin, most_bytes = asked
    if subject.analysis(_tensor_bytes_at_most) <= most_bytes:
        return
    for place, tensor, size in _buffers(subject, plugin):
        # A dynamic tensor is allocated at the size that an inference asks for.
        if tensor.is_static and size > most_bytes:
            detail = f"{tensor.name} {tensor.shape_text} needs one buffer of {size:,} bytes"
            yield Finding(place, detail, requested=size, limit=most_bytes)


def _buffers(subject: Subject, plugin: Plugin) -> Iterator[tuple[Node | str, Tensor, int]]:
    from xpusim.compiler.gpu.folding import fold_layers
    from xpusim.compiler.gpu.lowering import lower_graph
    from xpusim.compiler.gpu.network import Network

    layers = lower_graph(subject.graph, plugin)
    aliases = fold_layers(Network(layers, plugin)).aliases
    for port in subject.graph.inputs:
        yield port.name, port.tensor, port.tensor.size_bytes
    for layer in layers.layers:
        for tensor in (*(t for t in layer.inputs if t.is_constant), *layer.outputs):
            if tensor in subject.graph.output_tensors:
                yield layer.main, tensor, tensor.size_bytes
            elif tensor not in aliases:
                yield layer.main, tensor, layers.stored_bytes(tensor)


def _tensor_bytes_at_most(subject: Subject) -> int:
    """A bound on all buffers together, which spares nearly every model the exact sums."""
    tensors = (*subject.graph.tensors(), *subject.graph.weights())
    return sum(
        max(tensor.size_bytes, tensor.elements * _WIDEST_ELEMENT_BYTES) for tensor in tensors
    )


def exceeds_memory(subject: Subject, plugin: Plugin) -> Findings:
    available = plugin.spec.memory_bytes
    if subject.analysis(_tensor_bytes_at_most) * plugin.streams <= available:
        return
    from xpusim.compiler.gpu.launches import plan_launches
    from xpusim.compiler.gpu.lowering import lower_graph
    from xpusim.compiler.gpu.memory import device_memory_bytes
    from xpusim.compiler.gpu.network import Network

    plan = plan_launches(Network(lower_graph(subject.graph, plugin), plugin))
    needed = device_memory_bytes(plan) if subject.graph.is_static else plan.weight_bytes
    if needed > available:
        yield Finding(None, f"it needs {needed:,} bytes of the card's {available:,}")


def cubic_resizes(subject: Subject) -> Findings:
    for node in subject.nodes("Interpolate"):
        mode = node.attrs.get("coordinate_transformation_mode")
        if node.attrs["mode"] == "cubic" and mode not in (None, "align_corners"):
            yield Finding(node, f"it is a cubic resize in the mode {mode}")


def f64_ceilings(subject: Subject) -> Findings:
    for node in subject.nodes("Ceiling"):
        before = subject.producer_op(node.inputs[0])
        if node.output.dtype is DType.F64 and before in UNARY - {"Convert"}:
            yield Finding(node, f"it is an f64 Ceiling after a {before}")


def i16_constant_maxima(subject: Subject) -> Findings:
    for node in subject.model.source.nodes:
        if node.op == "Maximum" and node.is_constant and node.output.dtype is DType.I16:
            yield Finding(node, "both operands are i16 constants")


def inexact_integer_sums(subject: Subject) -> Findings:
    """A sum that is turned into floats anyway loses nothing that matters."""
    for node in subject.nodes(CONVOLUTIONS):
        if not node.output.dtype.is_integer or not node.output.elements:
            continue
        readers = list(subject.readers_past_views(node.output))
        if readers and all(r.op == "Convert" and r.output.dtype.is_float for r in readers):
            continue
        terms = multiply_adds(node) // node.output.elements
        largest = terms * math.prod(_magnitude(subject, tensor) for tensor in node.inputs[:2])
        if largest > _EXACT_IN_FP32:
            yield Finding(node, f"its sums of {terms} products can pass 2^24")


def _magnitude(subject: Subject, tensor: Tensor) -> int:
    """A bound on an integer tensor's values: its own, or that of the type it was widened from."""
    while (node := subject.producer(tensor)) and node.op in VIEWS | {"Convert", "Subtract"}:
        tensor = node.inputs[0]
    if tensor.value is not None:
        return int(max(map(abs, tensor.value.ravel().tolist()), default=0))
    return 1 << tensor.dtype.bits


def quantised_sampling(subject: Subject, float_type: DType) -> Findings:
    if float_type is DType.F16 and subject.nodes("FakeQuantize"):
        for node in subject.nodes("GridSample")[:1]:
            yield Finding(node, "it is a quantised model with deformable attention, run in fp16")


def _plugin_and_limit(target: Target, options: CompileOptions) -> tuple[Plugin, int]:
    return Plugin.of(target, options), max_allocation_bytes(target, options)


def _float_type(target: Target, options: CompileOptions) -> DType:
    return Plugin.of(target, options).float_type


GPU_STEPS: Sequence[Sequence[Rule]] = (
    [
        Rule("gpu_rank_limit", unsupported_ranks, Voice.EXCEPTION),
        Rule("gpu_missing_operators", missing_operators, Voice.EXCEPTION),
    ],
    [Rule(_ALLOCATION_LIMIT, oversized_buffers, Voice.EXCEPTION, _plugin_and_limit)],
    [Rule("gpu_memory_limit", exceeds_memory, Voice.EXCEPTION, Plugin.of)],
    [
        Rule("gpu_cubic_resize", cubic_resizes, Voice.SILENT),
        Rule("gpu_f64_ceiling", f64_ceilings, Voice.SILENT),
        Rule("gpu_i16_constant_maximum", i16_constant_maxima, Voice.SILENT),
        Rule("gpu_integer_convolution_in_floats", inexact_integer_sums, Voice.SILENT),
        Rule("gpu_quantised_detector_on_xe3", quantised_sampling, Voice.SILENT, _float_type),
    ],
)
