"""LSTM, GRU and RNN."""

from collections.abc import Callable

from onnx import helper

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.onnx_nodes import OnnxNode
from xpusim.compiler.frontend.onnx_writer import onnx_type
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.misreadings.terms import Spelling, Term

_WEIGHTS, _RECURRENT_WEIGHTS, _BIASES, _LENGTHS, _HIDDEN, _CELL, _PEEPHOLES = range(1, 8)
_PLAIN_ACTIVATIONS = frozenset({"Relu", "Sigmoid", "Softplus", "Softsign", "Tanh"})
_SWAP = [1, 0, 2]


def has_batch_first(node: OnnxNode) -> bool:
    return bool(node.attrs.get("layout"))


def with_time_first(s: Spelling) -> list[Term]:
    places = [place for place in (0, _HIDDEN, _CELL) if s.node.has(place)]
    results = s.again({p: s.input(p).op("Transpose", perm=_SWAP) for p in places}, layout=None)
    return _batch_first(results)


def _batch_first(results: list[Term]) -> list[Term]:
    orders = zip(results, ([2, 0, 1, 3], _SWAP, _SWAP), strict=False)
    return [term.op("Transpose", perm=order) if term.name else term for term, order in orders]


def has_peepholes(node: OnnxNode) -> bool:
    """Some exporters always write them, as zeros."""
    values = node.input(_PEEPHOLES).value
    return node.has(_PEEPHOLES) and (values is None or bool(values.any()))


def couples_gates(node: OnnxNode) -> bool:
    return bool(node.attrs.get("input_forget"))


def lstm_as_scan(s: Spelling) -> list[Term]:
    direction = s.node.attrs.get("direction", "forward")
    backwards = {"forward": [False], "reverse": [True]}.get(direction, [False, True])
    ways = [_Way(s, place).results(is_back) for place, is_back in enumerate(backwards)]
    results = [
        first.widened(axis).op("Concat", *(term.widened(axis) for term in others), axis=axis)
        for axis, (first, *others) in zip((1, 0, 0), zip(*ways, strict=True), strict=True)
    ]
    return _batch_first(results) if has_batch_first(s.node) else results


class _Way:
    """One direction of an LSTM."""

    def __init__(self, s: Spelling, place: int) -> None:
        self._s, self._place = s, place
        self._width = s.node.size(_RECURRENT_WEIGHTS, 2) or s.node.attrs.get("hidden_size", 0)
        named = s.node.attrs.get("activations", [])[3 * place : 3 * place + 3]
        self._activations = [name.capitalize() for name in named] or ["Sigmoid", "Tanh", "Tanh"]
        require(self._width and len(self._activations) == 3)
        require(_PLAIN_ACTIVATIONS.issuperset(self._activations))

    def _operand(self, operand: int, axis: int = 0) -> Term:
        return self._s.input(operand).take(self._place, axis)

    def _block(self, term: Term, first: int, count: int = 1) -> Term:
        return term.part(first * self._width, (first + count) * self._width, -1)

    def results(self, is_backward: bool) -> list[Term]:
        """Every hidden state, the last one, and the last cell state."""
        s, data = self._s, self._s.input()
        is_batch_first = has_batch_first(s.node)
        data = data.op("Transpose", perm=_SWAP) if is_batch_first else data
        steps, batch = data.shape.take(0), data.shape.take([1])
        has_lengths = s.node.has(_LENGTHS)
        lengths = s.input(_LENGTHS).cast(DType.I64) if has_lengths else steps.op("Expand", batch)

        def in_order(term: Term) -> Term:
            return term.op("ReverseSequence", lengths) if is_backward else term

        sums = in_order(data) @ self._operand(_WEIGHTS).op("Transpose", perm=[1, 0])
        if s.node.has(_BIASES):
            biases = self._operand(_BIASES)
            sums = sums + (self._block(biases, 0, 4) + self._block(biases, 4, 4))
        is_live = (steps.counting().widened(1) < lengths).widened(2)
        zeros = data.like(0).op("Expand", batch.op("Concat", [self._width], axis=0))
        states = [
            self._operand(place, is_batch_first) if s.node.has(place) else zeros
            for place in (_HIDDEN, _CELL)
        ]
        weights = self._operand(_RECURRENT_WEIGHTS).op("Transpose", perm=[1, 0])
        blind = [0] * 3 * self._width
        peepholes = self._operand(_PEEPHOLES) if s.node.has(_PEEPHOLES) else data.like(blind)
        hidden, cell, _, _, every = _scan(
            self._step, [*states, weights, peepholes.widened(0)], [sums, is_live]
        )
        return [in_order(every), hidden, cell]

    def _step(self, operands: list[Term]) -> list[Term]:
        hidden, cell, weights, peepholes, sums, is_live = operands
        limit, sums = self._s.node.attrs.get("clip"), sums + hidden @ weights
        gating, squashing, emitting = self._activations

        def gate(place: int, activation: str, seen: Term | None = None) -> Term:
            total = self._block(sums, place)
            total = total + self._block(peepholes, place) * seen if seen else total
            return (total.clipped(-limit, limit) if limit else total).op(activation)

        admitted = gate(0, gating, cell)
        kept = 1 - admitted if couples_gates(self._s.node) else gate(2, gating, cell)
        new_cell = kept * cell + admitted * gate(3, squashing)
        new_hidden = gate(1, gating, new_cell) * new_cell.op(emitting)
        return [
            hidden.unless(is_live, new_hidden),
            cell.unless(is_live, new_cell),
            weights.op("Identity"),
            peepholes.op("Identity"),
            hidden.like(0).unless(is_live, new_hidden),
        ]


def _scan(
    step: Callable[[list[Term]], list[Term]], states: list[Term], sequences: list[Term]
) -> list[Term]:
    """All that a step reads is a matrix, and is passed in: OpenVINO lets a Scan see no more."""
    operands, writer = [*states, *sequences], states[0].writer
    formals = [Term(writer, writer.new_name("step"), term.dtype) for term in operands]
    nodes, constants = len(writer.nodes), len(writer.initializers)
    results = step(formals)
    inputs, outputs = (
        [helper.make_tensor_value_info(t.name, onnx_type(t.dtype), [None] * 2) for t in side]
        for side in (formals, results)
    )
    body = helper.make_graph(
        writer.nodes[nodes:], "step", inputs, outputs, writer.initializers[constants:]
    )
    del writer.nodes[nodes:], writer.initializers[constants:]
    names = writer.nodes_outputs(
        "Scan", len(results), *(t.name for t in operands), body=body, num_scan_inputs=len(sequences)
    )
    return [Term(writer, name, term.dtype) for name, term in zip(names, results, strict=True)]
