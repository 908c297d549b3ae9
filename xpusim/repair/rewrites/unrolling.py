"""Recurrent layers, loops and branches, written out step by step."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from xpusim.compiler.dtypes import DType
from xpusim.compiler.frontend.unfit import require
from xpusim.compiler.graph import Graph, Node, Tensor
from xpusim.compiler.operators import RECURRENT
from xpusim.repair.builder import Builder, Results, known, require_static, rewrite

_ACTIVATIONS = {"relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh"}
_MOST_STEPS = 128  # Each costs the real compiler some twenty operators.

States = list[Tensor]


class _Cell:
    """One direction of a recurrent node. Gates are in OpenVINO's order: fico, zrh."""

    def __init__(self, node: Node, new: Builder, way: int) -> None:
        self._new = new
        self._attrs = node.attrs
        self._size = size = int(node.attrs["hidden_size"])
        require(set(node.attrs["activations"]) <= _ACTIVATIONS.keys())
        operands = node.inputs[-3:]
        if node.op.endswith("Sequence"):
            operands = tuple(
                new.reshape(new.slice(t, 0, way, way + 1), t.shape[1:]) for t in operands
            )
        self._weights, self._recurrence, self._bias = operands
        self._is_linear_first = bool(node.attrs.get("linear_before_reset"))
        if self._is_linear_first:
            self._reset_bias = new.slice(self._bias, 0, 3 * size, 4 * size)
            self._bias = new.slice(self._bias, 0, 0, 3 * size)
        steps = {"LSTM": self._lstm, "GRU": self._gru, "RNN": self._rnn}
        kind = node.op.removesuffix("Sequence").removesuffix("Cell")
        self.step: Callable[[Tensor, States], States] = steps[kind]

    def project(self, rows: Tensor) -> Tensor:
        return self._new.op("Add", self._new.matmul(rows, self._weights, True), self._bias)

    def _activate(self, place: int, tensor: Tensor, clipped: bool = True) -> Tensor:
        if clipped and (clip := self._attrs["clip"]):
            tensor = self._new.op("Clamp", tensor, min=-clip, max=clip)
        return self._new.op(_ACTIVATIONS[self._attrs["activations"][place]], tensor)

    def _gate(self, tensor: Tensor, first: int, axis: int = 1, count: int = 1) -> Tensor:
        return self._new.slice(tensor, axis, first * self._size, (first + count) * self._size)

    def _sum(self, projected: Tensor, hidden: Tensor, recurrence: Tensor) -> Tensor:
        return self._new.op("Add", projected, self._new.matmul(hidden, recurrence, True))

    def _rnn(self, projected: Tensor, states: States) -> States:
        return [self._activate(0, self._sum(projected, states[0], self._recurrence))]

    def _lstm(self, projected: Tensor, states: States) -> States:
        op, gates = self._new.op, self._sum(projected, states[0], self._recurrence)
        forget, admit, candidate, emit = (
            self._activate(place, self._gate(gates, gate))
            for gate, place in enumerate((0, 0, 1, 0))
        )
        cell = op("Add", op("Multiply", forget, states[1]), op("Multiply", admit, candidate))
        return [op("Multiply", emit, self._activate(2, cell, clipped=False)), cell]

    def _gru(self, projected: Tensor, states: States) -> States:
        op, hidden = self._new.op, states[0]
        both = self._gate(projected, 0, count=2), hidden, self._gate(self._recurrence, 0, 0, 2)
        gates = self._activate(0, self._sum(*both))
        update, reset = self._gate(gates, 0), self._gate(gates, 1)
        own, recurrence = self._gate(projected, 2), self._gate(self._recurrence, 2, axis=0)
        if self._is_linear_first:
            past = op("Multiply", reset, self._sum(self._reset_bias, hidden, recurrence))
            candidate = self._activate(1, op("Add", own, past))
        else:
            candidate = self._activate(1, self._sum(own, op("Multiply", reset, hidden), recurrence))
        return [op("Add", candidate, op("Multiply", update, op("Subtract", hidden, candidate)))]


@rewrite("its steps were written out", RECURRENT)
def unroll_recurrence(node: Node, new: Builder) -> Results:
    require_static(node)
    require(not (node.op.startswith("LSTM") and node.opset == 1))  # That one has peepholes.
    if node.op.endswith("Cell"):
        cell = _Cell(node, new, 0)
        return cell.step(cell.project(node.inputs[0]), list(node.inputs[1:-3]))
    require(math.prod(node.output.shape[1:3]) <= _MOST_STEPS)
    ways = [_unroll_direction(node, new, way) for way in range(node.output.shape[1])]
    return [new.concat(parts, 1) for parts in zip(*ways, strict=True)]


def _unroll_direction(node: Node, new: Builder, way: int) -> list[Tensor]:
    data, *initial, lengths = node.inputs[:-3]
    (batch, steps, width), cell = data.shape, _Cell(node, new, way)
    states = [new.reshape(new.slice(state, 1, way, way + 1), (batch, -1)) for state in initial]
    projected = cell.project(new.reshape(new.transpose(data, (1, 0, 2)), (-1, width)))
    shortest = min(lengths.integers() or [0])
    limits = new.reshape(new.convert(lengths, DType.I32), (batch, 1))
    outputs = {}
    is_reverse = way or node.attrs["direction"] == "reverse"
    for step in reversed(range(steps)) if is_reverse else range(steps):
        following = cell.step(new.slice(projected, 0, step * batch, (step + 1) * batch), states)
        outputs[step] = following[0]
        if step >= shortest:
            is_live = new.op("Greater", limits, step)
            outputs[step] = new.op("Select", is_live, following[0], 0)
            following = [
                new.op("Select", is_live, *pair) for pair in zip(following, states, strict=True)
            ]
        states = following
    joined = new.concat([outputs[step] for step in range(steps)], 1)
    last = [new.reshape(state, (batch, 1, -1)) for state in states]
    return [new.reshape(joined, (batch, 1, steps, -1)), *last]


def _run_body(new: Builder, body: Graph, feeds: dict[int, Tensor]) -> list[Tensor]:
    copies = new.replay(
        body.nodes, {body.inputs[place].tensor: fed for place, fed in feeds.items()}
    )
    return [copies.get(port.tensor, port.tensor) for port in body.outputs]


def _run_branch(new: Builder, node: Node, place: int) -> list[Tensor]:
    native: Any = node.native
    links, exits = native.get_input_descriptions(place), native.get_output_descriptions(place)
    feeds = {link.body_parameter_index: node.inputs[link.input_index] for link in links}
    results = _run_body(new, node.bodies[place], feeds)
    outputs = {link.output_index: results[link.body_value_index] for link in exits}
    return [outputs[index] for index in range(len(node.outputs))]


@rewrite("the branch that it always takes was written out", "If")
def take_branch(node: Node, new: Builder) -> Results:
    return _run_branch(new, node, 0 if known(node.inputs[0])[0] else 1)


@rewrite("both branches are computed, and one selected", "If")
def select_between_branches(node: Node, new: Builder) -> Results:
    pairs = list(zip(_run_branch(new, node, 0), _run_branch(new, node, 1), strict=True))
    require(all(then.is_static and then.shape == otherwise.shape for then, otherwise in pairs))
    return [new.op("Select", new.reshape(node.inputs[0], ()), *pair) for pair in pairs]


@rewrite("its iterations were written out", "Loop TensorIterator")
def unroll_loop(node: Node, new: Builder) -> Results:
    native: Any = node.native
    count, body = node.attrs["iterations"], node.bodies[0]
    require(0 < count <= _MOST_STEPS)
    links, exits = native.get_input_descriptions(), native.get_output_descriptions()
    counter = native.get_special_body_ports()[0] if node.op == "Loop" else -1
    feeds = {link.body_parameter_index: node.inputs[link.input_index] for link in links}
    history: list[list[Tensor]] = []
    for iteration in range(count):
        for link in links:
            if hasattr(link, "part_size"):
                feeds[link.body_parameter_index] = _part(new, node, link, iteration)
            elif history and hasattr(link, "body_value_index"):
                feeds[link.body_parameter_index] = history[-1][link.body_value_index]
        if counter >= 0:
            port = body.inputs[counter].tensor
            feeds[counter] = new.constant(np.full([1] * port.rank, iteration), port.dtype)
        history.append(_run_body(new, body, feeds))
    results = {}
    for link in exits:
        values = [results_then[link.body_value_index] for results_then in history]
        if hasattr(link, "part_size"):
            results[link.output_index] = new.concat(values[:: np.sign(link.stride)], link.axis)
        else:
            results[link.output_index] = values[link.iteration]
    return [results[index] for index in range(len(node.outputs))]


def _part(new: Builder, node: Node, link: Any, iteration: int) -> Tensor:
    whole = node.inputs[link.input_index]
    require(whole.is_static)
    start = link.start % whole.shape[link.axis] + iteration * link.stride
    first = start if link.stride > 0 else start - link.part_size + 1
    return new.slice(whole, link.axis, first, first + link.part_size)
