"""Arithmetic that writes ONNX nodes as it goes."""

from dataclasses import dataclass
from typing import Any

import onnx
from onnx import defs, helper, inliner

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.onnx_editing import names_in, rename
from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.frontend.onnx_writer import NodeWriter, onnx_type
from xpusim.compiler.frontend.unfit import UnfitError, require

_PREDICATES = frozenset({"Equal", "Greater", "Less"})


@dataclass(frozen=True)
class Term:
    """A tensor. A number that meets it becomes a constant of its type."""

    writer: NodeWriter
    name: str
    dtype: DType

    def like(self, other: Any) -> "Term":
        if isinstance(other, Term):
            return other
        return Term(self.writer, self.writer.constant(other, self.dtype), self.dtype)

    def op(self, op: str, *others: Any, **arguments: Any) -> "Term":
        """Arguments go by ONNX's names, as `NodeWriter.node` takes them."""
        names = [self.like(other).name for other in (self, *others)]
        given = {k: v.name if isinstance(v, Term) else v for k, v in arguments.items()}
        dtype = DType.BOOLEAN if op in _PREDICATES else self.dtype
        return Term(self.writer, self.writer.node(op, *names, **given), dtype)

    def cast(self, dtype: DType) -> "Term":
        if dtype is self.dtype:
            return self
        return Term(self.writer, self.op("Cast", to=onnx_type(dtype)).name, dtype)

    def unless(self, condition: "Term", other: Any) -> "Term":
        name = self.writer.node("Where", condition.name, self.like(other).name, self.name)
        return Term(self.writer, name, self.dtype)

    def clipped(self, least: Any, most: Any) -> "Term":
        """NaN stays. Clip and Min take integers only in later operator sets."""
        return self.unless(self < least, least).unless(self > most, most)

    def take(self, indices: Any, axis: int = 0) -> "Term":
        return self.op("Gather", indices=indices, axis=axis)

    def part(self, start: int, end: int, axis: int) -> "Term":
        return self.op("Slice", starts=[start], ends=[end], axes=[axis])

    def widened(self, *axes: int) -> "Term":
        return self.op("Unsqueeze", axes=list(axes))

    def counting(self, start: Any = 0) -> "Term":
        """The numbers from `start` up to this scalar."""
        return self.like(start).op("Range", self, 1)

    @property
    def shape(self) -> "Term":
        return Term(self.writer, self.op("Shape").name, DType.I64)

    def __add__(self, other: Any) -> "Term":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Term":
        return self.op("Sub", other)

    def __rsub__(self, other: Any) -> "Term":
        return self.like(other) - self

    def __mul__(self, other: Any) -> "Term":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Term":
        return self.op("Div", other)

    def __matmul__(self, other: "Term") -> "Term":
        return self.op("MatMul", other)

    def __lt__(self, other: Any) -> "Term":
        return self.op("Less", other)

    def __gt__(self, other: Any) -> "Term":
        return self.op("Greater", other)


class Spelling:
    """The nodes that take the place of one."""

    def __init__(self, node: OnnxNode, writer: NodeWriter) -> None:
        self.node, self.writer = node, writer

    def input(self, place: int = 0) -> Term:
        require(self.node.has(place))
        return Term(self.writer, self.node.proto.input[place], self.node.input(place).dtype)

    def constant(self, values: Any, dtype: DType = DType.I64) -> Term:
        return Term(self.writer, self.writer.constant(values, dtype), dtype)

    def rank(self) -> int:
        require(self.node.input().has_rank)
        return self.node.input().rank

    def again(self, inputs: dict[int, Term | None] | None = None, **attrs: Any) -> list[Term]:
        """The same operator with some inputs and attributes changed; None takes one away."""
        old = self.node.proto
        operands = dict(enumerate(old.input))
        operands |= {place: term.name if term else "" for place, term in (inputs or {}).items()}
        count = max(place for place, name in operands.items() if name) + 1
        new = helper.make_node(
            old.op_type,
            [operands.get(place, "") for place in range(count)],
            [name and self.writer.new_name("output") for name in old.output],
            self.writer.new_name(old.op_type),
            **attrs,
        )
        new.attribute.extend(each for each in old.attribute if each.name not in attrs)
        self.writer.nodes.append(new)
        return [Term(self.writer, name, self.node.input().dtype) for name in new.output]


def by_definition(s: Spelling) -> list[Term]:
    """The function by which ONNX itself defines the operator."""
    old = s.node.proto
    ports = {name: s.node.input(place) for place, name in enumerate(old.input) if name}
    graph = helper.make_graph(
        [old],
        "node",
        [
            helper.make_tensor_value_info(
                name, onnx_type(tensor.dtype), [None] * tensor.rank if tensor.has_rank else None
            )
            for name, tensor in ports.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in old.output if name],
    )
    defaults = defs.get_schema(old.op_type, s.node.opset).attributes
    graph.node[0].attribute.extend(
        each.default_value
        for name, each in defaults.items()
        if each.default_value.name and name not in s.node.attrs
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", s.node.opset)])
    try:
        body = inliner.inline_selected_functions(
            model, [("", old.op_type)], inline_schema_functions=True
        ).graph
    except (RuntimeError, onnx.checker.ValidationError) as error:
        raise UnfitError from error
    require(all(node.op_type != old.op_type for node in body.node))
    made = dict.fromkeys(name for name in names_in(body) if name and name not in ports)
    fresh = {name: s.writer.new_name(name.rpartition("/")[2].partition("__")[0]) for name in made}
    for node in body.node:
        rename(node, fresh)
        node.name = s.writer.new_name(node.op_type)
    s.writer.nodes.extend(body.node)
    return [Term(s.writer, fresh.get(name, ""), DType.DYNAMIC) for name in old.output]
