"""Some nodes of an ONNX model as a model of their own, under plain names."""

from collections.abc import Collection

import onnx
from onnx import helper

from xpusim.compiler.frontend.onnx_editing import names_in, reads, rename
from xpusim.compiler.frontend.onnx_file import DTYPES, graphs_in
from xpusim.compiler.frontend.onnx_reader import user_node_names
from xpusim.compiler.frontend.onnx_writer import onnx_type, tensor_proto
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.graph import DYNAMIC, Graph, Tensor
from xpusim.repair.onnx_splicing import without_data


def port_of(name: str, tensor: Tensor) -> onnx.ValueInfoProto:
    dims = [None if size == DYNAMIC else size for size in tensor.shape] if tensor.has_rank else None
    is_text = tensor.dtype not in DTYPES.values()
    return helper.make_tensor_value_info(
        name, onnx.TensorProto.STRING if is_text else onnx_type(tensor.dtype), dims
    )


def onnx_excerpt(
    proto: onnx.ModelProto, graph: Graph, kept: Collection[str]
) -> tuple[onnx.ModelProto, dict[str, str]]:
    """The model, whose large constants have no data, and the bounds of its inputs."""
    tensors = {name: t for t in (*graph.consumers, *graph.tensors()) for name in t.names}
    nodes, operands = _nodes_and_operands(proto.graph, kept, tensors)
    read = {name for node in nodes for name in reads(node)}
    outputs = [
        name
        for node in nodes
        for name in node.output
        if (tensor := tensors.get(name))
        and (tensor in graph.output_tensors or tensor in graph.consumers)
        and name not in read
    ]
    require(outputs)
    stored = {tensor.name: tensor for tensor in proto.graph.initializer}
    small, bounds = onnx.GraphProto(name="reduced", node=nodes), {}
    plain = {name: f"output_{index}" for index, name in enumerate(outputs)}
    small.output.extend(port_of(plain[name], tensors[name]) for name in outputs)
    for name in operands:
        tensor = tensors.get(name)
        if tensor is not None and not tensor.is_constant:
            plain[name] = f"input_{len(small.input)}"
            small.input.append(port_of(plain[name], tensor))
            if any(most is not None and least != most for least, most in tensor.bounds or ()):
                bounds[plain[name]] = tensor.shape_text
            continue
        plain[name] = f"constant_{len(small.initializer)}"
        if tensor is None:
            small.initializer.append(stored[name])
            small.initializer[-1].name = plain[name]
        elif tensor.value is None:
            small.initializer.append(without_data(plain[name], tensor))
        else:
            small.initializer.append(tensor_proto(plain[name], tensor.value, tensor.dtype))
    for node in small.node:
        rename(node, plain)
    _anonymise(small, set(plain.values()))
    domains = {"", "ai.onnx", *(node.domain for body in graphs_in(small) for node in body.node)}
    opsets = [opset for opset in proto.opset_import if opset.domain in domains]
    return helper.make_model(
        small, ir_version=max(proto.ir_version, 4), opset_imports=opsets
    ), bounds


def _nodes_and_operands(
    graph: onnx.GraphProto, kept: Collection[str], tensors: dict[str, Tensor]
) -> tuple[list[onnx.NodeProto], list[str]]:
    """The kept nodes, with those that make operands which the importer has absorbed."""
    outer = {item.name for item in (*graph.input, *graph.initializer)}
    outer.update(name for node in graph.node for name in node.output if name)
    nodes: list[onnx.NodeProto] = []
    wanted: set[str] = set()
    for node, name in reversed(list(zip(graph.node, user_node_names(graph), strict=True))):
        if name in kept or any(out in wanted and out not in tensors for out in node.output):
            nodes.append(node)
            wanted.update(outer.intersection(reads(node)))
    nodes.reverse()
    wanted.difference_update(name for node in nodes for name in node.output)
    operands = [name for node in nodes for name in reads(node) if name in wanted]
    require(
        all(
            name in tensors
            for name in {port.name for port in graph.input}
            & wanted - {t.name for t in graph.initializer}
        )
    )
    return nodes, list(dict.fromkeys(operands))


def _anonymise(main_graph: onnx.GraphProto, plain: set[str]) -> None:
    inner = dict.fromkeys(name for name in names_in(main_graph) if name and name not in plain)
    numbered = {name: f"tensor_{index}" for index, name in enumerate(inner)}
    for node in main_graph.node:
        rename(node, numbered)
    graphs = list(graphs_in(main_graph))
    for index, node in enumerate(node for graph in graphs for node in graph.node):
        node.name = f"{node.op_type}_{index}"
        for attribute in node.attribute:
            if attribute.type == onnx.AttributeProto.TENSOR:
                attribute.t.name = ""
    for index, graph in enumerate(graphs):
        graph.name = f"body_{index}" if index else graph.name
        ports = (*graph.input, *graph.output, *graph.value_info)
        for holder in (graph, *graph.node, *graph.initializer, *ports):
            holder.ClearField("doc_string")
            holder.ClearField("metadata_props")
        for dim in (dim for port in ports for dim in port.type.tensor_type.shape.dim):
            dim.ClearField("dim_param")
