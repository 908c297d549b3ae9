"""Rules about ONNX nodes that a release of OpenVINO misreads or refuses, whatever the device.

They are the behaviours with the parameter `onnx_ops`. Their conditions need the onnx package,
which is slow to import, so those are loaded only for an ONNX model.
"""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

from xpusim.compiler.checks.subject import Finding, Findings, Rule, Subject, Voice
from xpusim.compiler.frontend.model import Model
from xpusim.driver_versions.behaviours import Behaviour, Outcome
from xpusim.driver_versions.spans import list_behaviours
from xpusim.driver_versions.targets import Target, resolve_target

_MARK = "onnx_ops"

_references: WeakKeyDictionary[Model, Model | None] = WeakKeyDictionary()


def misreadings_of(targets: Iterable[Target]) -> list[Behaviour]:
    found = (each for target in targets for each in target.behaviours.values())
    return list({each.effect: each for each in found if _MARK in each.params}.values())


@cache
def lasting_misreadings() -> list[Behaviour]:
    """Those of the OpenVINO that reads every model here."""
    return misreadings_of([resolve_target("cpu")])


@cache
def lasting_names() -> frozenset[str]:
    return frozenset(each.name for each in lasting_misreadings())


def as_defined(model: Model) -> Model:
    """The model that its file describes, where OpenVINO reads another."""
    if model.onnx_file is None:
        return model
    if model not in _references:
        from xpusim.compiler.misreadings.correction import respelt

        reference, changes = respelt(model, lasting_misreadings())
        _references[reference] = None  # So that it is not searched again on its way to a device.
        if changes:
            _references[model] = reference
    return _references[model] or model


def as_received(model: Model, target: Target) -> Model:
    """A device gets OpenVINO's reading, and the reference device gets the right one."""
    return as_defined(model) if target.platform.device == "template" else model


def _find(rule: str, subject: Subject, **params: Any) -> Findings:
    if subject.model.onnx_file is not None:
        from xpusim.compiler.misreadings.correction import misread

        for node in misread(subject.analysis(_nodes), rule, **params):
            yield Finding(node.name, op=node.op)


def _nodes(subject: Subject) -> Any:
    from xpusim.compiler.misreadings.correction import nodes_of

    return nodes_of(subject.model)


def misreading_rules(outcome: Outcome, device: str) -> list[Rule]:
    found = [
        Rule(each.name, partial(_find, each.name), Voice.EXCEPTION)
        for each in list_behaviours()
        if _MARK in each.params and each.failure and each.failure.outcome == outcome
    ]
    if device != "template" or outcome == "rejected":
        return found
    # The reference is wrong only where the reader still is, and no other spelling helps.
    return [rule for rule in found if rule.name in lasting_names()]
