"""Seeded single operators, against ONNX Runtime and ONNX's reference."""

from contextlib import suppress

import pytest

from benchmarks.reading.expected import expected_outputs, first_fault, outputs_of
from benchmarks.reading.operators import DRAWS, generate
from xpusim.compiler.checks.assess import Checker
from xpusim.compiler.checks.misreadings import as_defined, misreadings_of
from xpusim.compiler.frontend.model import UnreadableModelError
from xpusim.compiler.frontend.reading import read_onnx
from xpusim.compiler.misreadings.correction import misread, nodes_of, respelt
from xpusim.compiler.misreadings.table import MISREADINGS
from xpusim.driver_versions.targets import expand_targets, resolve_target

OF_ANY_RELEASE = misreadings_of(expand_targets(["cpu"]))
SEEDS = {"Resize": 24, "AveragePool": 14, "MaxPool": 16, "DFT": 10, "LSTM": 10, "Cast": 3}
WATCHED = sorted({op for each in OF_ANY_RELEASE for op in each.params["onnx_ops"]} & DRAWS.keys())


def cases(op):
    found = []
    for seed in range(SEEDS.get(op, 6)):
        case = generate(f"{op}_{seed}")
        with suppress(UnreadableModelError):
            if expected := expected_outputs(case):
                found.append((seed, case, read_onnx(case.model), expected))
    assert found
    return found


def is_flagged(model, platform):
    found = Checker(model).assess(resolve_target(platform)).diagnostics
    return any((each.outcome, each.stage) == ("wrong_results", "read") for each in found)


def test_each_misreading_has_a_behaviour_and_the_reverse():
    assert {each.name for each in OF_ANY_RELEASE} == MISREADINGS.keys()


@pytest.mark.parametrize("op", [*WATCHED, "LRN", "LogSoftmax", "Unique"])
def test_no_output_is_wrong_without_the_verdict_saying_so(op):
    for seed, case, model, expected in cases(op):
        for reading, platform in ((model, "cpu"), (as_defined(model), "template")):
            if not is_flagged(reading, platform):
                assert first_fault(outputs_of(reading.graph, case), expected) is None, seed


@pytest.mark.parametrize("op", WATCHED)
def test_another_spelling_computes_the_same_and_ends_the_misreading(op):
    for seed, case, model, expected in cases(op):
        behaviours = [b for b in OF_ANY_RELEASE if b.failure and op in b.params["onnx_ops"]]
        changed, changes = respelt(model, behaviours)
        if changes and not is_flagged(changed, "cpu"):
            assert first_fault(outputs_of(changed.graph, case), expected) is None, seed
        for behaviour in behaviours:
            if any(change.rule == behaviour.name for change in changes):
                ours = behaviour.params | {"onnx_ops": [op]}
                assert not misread(nodes_of(changed), behaviour.name, **ours), seed
