"""Gives a language model the static shapes of one step, as OpenVINO's pipelines do on an NPU."""

import importlib
from typing import Any

from xpusim.compiler.frontend.opened import OpenedModel
from xpusim.compiler.frontend.shapes import ShapeError, apply_shapes
from xpusim.compiler.frontend.toolkit import OPENVINO_ERRORS, error_text, ov

_TOKEN_INPUTS = frozenset({"input_ids", "inputs_embeds", "position_ids", "token_type_ids"})
_MASK_INPUT = "attention_mask"
# Between the last product and the logits there may be a conversion, a bias or a soft cap.
_AFTER_HEAD = frozenset({"Add", "Convert", "Divide", "Multiply", "Tanh"})


def make_step(opened: OpenedModel, name: str, tokens: int, past: int) -> OpenedModel:
    """Shape a decoder for `tokens` new tokens after `past` cached ones.

    States become inputs and outputs, only new keys and values are returned, and only the last
    token's logits are computed.
    """
    native = opened.native
    if native.get_variables():
        _states_to_ports(native, name)
    ports = {
        parameter.output(0).get_any_name(): parameter for parameter in opened.user_parameters()
    }
    cached = [parameter for key, parameter in ports.items() if "past" in key]
    if not cached or not ports.keys() & _TOKEN_INPUTS:
        raise ShapeError(
            f"{name} is not a decoder with a KV cache: that has the input input_ids or "
            f"inputs_embeds, and states or inputs named past...; its inputs are {', '.join(ports)}"
        )
    if not any(parameter.get_partial_shape().is_dynamic for parameter in cached):
        raise ShapeError(
            f"{name} is built for one sequence length; export it with dynamic axes "
            "(zoo:llama:dynamic=true), or leave the prompt length out to time it as it is"
        )
    lengths = dict.fromkeys(_TOKEN_INPUTS, tokens) | {_MASK_INPUT: past + tokens}
    apply_shapes(
        opened,
        {
            key: _static(port, lengths.get(key, past if port in cached else 1))
            for key, port in ports.items()
        },
        name,
    )
    for parameter in cached:
        _append_in_place(native, parameter, past)
    _keep_last_logits(native.get_results()[0], tokens)
    native.validate_nodes_and_infer_types()
    return opened


def _states_to_ports(native: Any, name: str) -> None:
    passes = importlib.import_module("openvino._offline_transformations")
    try:
        passes.stateful_to_stateless_transformation(native)
    except OPENVINO_ERRORS as error:
        raise ShapeError(
            f"{name}: its states are not a KV cache as Optimum exports it: {error_text(error)}"
        ) from None


def _static(parameter: Any, length: int) -> list[int]:
    """The last dynamic dimension is the sequence; one before it is the batch."""
    shape = list(parameter.get_partial_shape())
    sizes = [size.get_length() if size.is_static else 1 for size in shape]
    dynamic = [axis for axis, size in enumerate(shape) if size.is_dynamic]
    if dynamic:
        sizes[dynamic[-1]] = length
    return sizes


def _append_in_place(native: Any, parameter: Any, past: int) -> None:
    readers = [port.get_node() for port in parameter.output(0).get_target_inputs()]
    while converts := [node for node in readers if node.get_type_name() == "Convert"]:
        readers = [port.get_node() for port in converts[0].output(0).get_target_inputs()]
    for concat in readers:
        if concat.get_type_name() != "Concat" or concat.get_input_size() != 2:
            continue
        for port in concat.output(0).get_target_inputs():
            if not past or port.get_node().get_type_name() == "Result":
                port.replace_source_output(concat.input_value(1))
    if not past:  # What still reads the empty cache wants only its shape.
        empty = ov.op.Constant(parameter.get_element_type(), parameter.get_output_shape(0), [])
        parameter.output(0).replace(empty.output(0))
        native.remove_parameter(parameter)


def _keep_last_logits(result: Any, tokens: int) -> None:
    head = result.input_value(0).get_node()
    while head.get_type_name() in _AFTER_HEAD:
        head = head.input_value(0).get_node()
    if head.get_type_name() != "MatMul" or tokens == 1:
        return
    hidden = head.input_value(0)
    if hidden.get_partial_shape().is_static and list(hidden.get_shape())[-2:-1] == [tokens]:
        last = ov.opset8.slice(hidden, [tokens - 1], [tokens], [1], [-2])
        head.input(0).replace_source_output(last.output(0))
