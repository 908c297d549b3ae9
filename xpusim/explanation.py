"""From an error log to the rule behind it, the releases that have it, and the remedy."""

import json
import re
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from xpusim.compiler.checks.diagnostics import Verdict
from xpusim.driver_versions.basis import Basis
from xpusim.driver_versions.catalogue import Catalogue, ReleaseFiles
from xpusim.driver_versions.errors import InputError
from xpusim.driver_versions.extents import Extent, extents_of
from xpusim.driver_versions.identification import Sighting, failed_passes, identify
from xpusim.driver_versions.log_matching import Log
from xpusim.driver_versions.operators import imported_operators
from xpusim.driver_versions.platforms import all_platforms
from xpusim.driver_versions.releases import CompilerRelease, all_compilers
from xpusim.driver_versions.spans import behaviour_table
from xpusim.driver_versions.targets import LOAD_CHOICES, Target, expand_targets
from xpusim.results import Data, Stored

if TYPE_CHECKING:
    from xpusim.blockers import Blockers
    from xpusim.compiler.frontend.shapes import Shapes
    from xpusim.models import ModelSource

MAX_LOG_BYTES = 32 << 20

_LONGEST_QUOTE = 500
_NAMED_NODE = re.compile(
    r'name = "([^"\n]{1,300})", type = "(?!Func|Module)|\b[Nn]ode \'([^\'\n]{1,300})\''
    r"|Unsupported operation (\S{1,300}) with type"
)
_NAMED_OPERATOR = re.compile(
    r"Unsupported operation \S{1,300} with type (\w+)(?: and version (opset\d+))?"
    r"|Cannot create (\w+) layer .{0,300}?unsupported opset: (opset\d+)"
)


class Cause(Data):
    """A known failure whose text is in the log."""

    rule: str
    log_text: str
    summary: str
    remedy: str | None
    outcome: Verdict
    stage: str
    basis: Basis
    source: str
    affected: tuple[Extent, ...]  # Empty if the releases are not known, or play no part.
    varies_by_release: bool = False  # Then only the model tells which of them stop it.
    node: str | None = None  # In the model if it has the pattern; otherwise as the log names it.
    detail: str | None = None
    in_model: bool | None = None  # None without a model, or without a check for this failure.
    alternatives: tuple[str, ...] = ()  # Rules with the same text that could not be ruled out.


class Explanation(Stored):
    """`causes` is empty if the error is not known."""

    causes: tuple[Cause, ...]
    generic: tuple[Cause, ...] = ()  # Known texts that name no cause; only without causes.
    failed_passes: tuple[str, ...] = ()
    # Without causes: what the model would run into on the targets, though the log does not say so.
    suspects: tuple[Cause, ...] = ()

    def __str__(self) -> str:
        from xpusim.reports.explanation_text import explanation_text

        return explanation_text(self)


def read_log(stream: BinaryIO, name: str) -> str:
    data = stream.read(MAX_LOG_BYTES + 1)
    if len(data) > MAX_LOG_BYTES:
        raise InputError(f"{name} is over {MAX_LOG_BYTES >> 20} MiB; give the part with the error")
    # PowerShell redirects output as UTF-16.
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text.strip():
        raise InputError(f"{name} is empty; give the error log as a file or on standard input")
    return text


def explain(
    log: str | Path,
    model: "ModelSource | None" = None,
    *,
    platform: str | None = None,
    driver: str | None = None,
    openvino: str | None = None,
    compiler: str | None = None,
    load: str | None = None,
    releases: ReleaseFiles = (),
    shape: "Shapes | None" = None,
) -> Explanation:
    """Identify the errors in a log: its text, or a `Path`.

    Several rules can print one text. The model, and the target that wrote the log, tell them apart.
    """
    parsed = Log(_text_of(log))
    groups = identify(parsed)
    named = [group for group in groups if group[0].names_a_cause]
    axes = [[text] if text else [] for text in (platform, driver, openvino, compiler)]
    targets = _targets(axes, load, releases, named) if model or any(axes) else []
    blockers = None
    if model:
        from xpusim.blockers import Blockers

        blockers = Blockers(model, shape, targets, releases)
    catalogue = Catalogue(releases)

    def causes(group: Sequence[Sighting]) -> list[Cause]:
        kept = _narrowed(group, targets, blockers.by_rule if blockers else ())
        names = [sighting.definition.name for sighting in kept]
        return [_cause(sighting, parsed, catalogue, names, blockers) for sighting in kept]

    found = tuple(cause for group in named for cause in causes(group))
    if found:
        return Explanation(causes=found, failed_passes=tuple(failed_passes(parsed)))
    return Explanation(
        causes=(),
        generic=tuple(cause for group in groups for cause in causes(group)),
        failed_passes=tuple(failed_passes(parsed)),
        suspects=tuple(_suspect(rule, blockers) for rule in blockers.by_rule) if blockers else (),
    )


def _text_of(log: str | Path) -> str:
    if isinstance(log, str):
        return log
    try:
        with log.open("rb") as file:
            return read_log(file, str(log))
    except OSError as error:
        raise InputError(
            f"cannot read the log {log}: {error.strerror}; name a file, or pipe the text in"
        ) from None


def _targets(
    axes: list[list[str]], load: str | None, releases: ReleaseFiles, named: list[list[Sighting]]
) -> list[Target]:
    """Every target that may have written the log."""
    platforms, drivers, openvinos, compilers = axes
    devices = {sighting.definition.device for group in named for sighting in group}
    if not platforms and not drivers:
        platforms = [p.name for p in all_platforms() if p.device in devices | {"npu"}]
    # A log does not tell which compiler ran, nor how the model was loaded.
    choices = [compilers] if compilers else [[], ["driver"]]
    return [
        target
        for way in ([load] if load else LOAD_CHOICES)
        for choice in choices
        for target in expand_targets(platforms, drivers, openvinos, choice, way, releases)
        if target.served
    ]


def _narrowed(
    group: Sequence[Sighting], targets: Sequence[Target], blockers: Container[str]
) -> Sequence[Sighting]:
    """The log is a fact and our data may be wrong, so narrowing never leaves nothing."""
    sides = [side for target in targets for side in target.neighbours or (target,)]
    possible = [s for s in group if any(s.definition.name in side.behaviours for side in sides)]
    group = possible or group
    return [sighting for sighting in group if sighting.definition.name in blockers] or group


def _cause(
    sighting: Sighting,
    log: Log,
    catalogue: Catalogue,
    rivals: Sequence[str],
    blockers: "Blockers | None",
) -> Cause:
    definition, quote = sighting.definition, log.quote(sighting.match)
    if blockers and definition.name in blockers.by_rule:
        blocker = blockers.by_rule[definition.name].diagnostic
        affected = blockers.extents(definition.name)
    else:
        blocker = None
        affected = extents_of(sighting.table, definition.name, catalogue, _lacks_operator(quote))
    logged = _NAMED_NODE.search(quote)
    return Cause(
        rule=definition.name,
        log_text=quote[:_LONGEST_QUOTE],
        summary=definition.summary,
        remedy=definition.remedy,
        outcome=Verdict(sighting.failure.outcome),
        stage=sighting.failure.stage,
        basis=sighting.span.basis,
        source=sighting.span.source,
        affected=affected,
        varies_by_release=any(s.params != sighting.span.params for s in definition.spans),
        node=blocker.node if blocker else logged[logged.lastindex or 0] if logged else None,
        detail=blocker.detail if blocker else None,
        in_model=None if blockers is None or not sighting.is_predicted else blocker is not None,
        alternatives=tuple(name for name in rivals if name != definition.name),
    )


def _suspect(rule: str, blockers: "Blockers") -> Cause:
    blocker = blockers.by_rule[rule].diagnostic
    return Cause(
        rule=blocker.rule,
        log_text="",
        summary=behaviour_table().definitions[blocker.rule].summary,
        remedy=blocker.remedy or None,
        outcome=blocker.outcome,
        stage=blocker.stage,
        basis=blocker.basis,
        source=blocker.source,
        affected=blockers.extents(rule),
        node=blocker.node,
        detail=blocker.detail,
        in_model=True,
    )


def _lacks_operator(text: str) -> Callable[[CompilerRelease], bool]:
    """Where the text names an unsupported operator, only compilers without it are affected."""
    match = _NAMED_OPERATOR.search(text)
    if match is None:
        return lambda _: True
    op, opset = match[1] or match[3], match[2] or match[4]

    def lacks(compiler: CompilerRelease) -> bool:
        versions = [
            support.accepted
            for (name, version), support in imported_operators(compiler).items()
            if name == op and opset in (None, version)
        ]
        return not (versions and all(versions))

    # A rewrite can add an operator that the table shows as supported everywhere.
    return lacks if any(map(lacks, all_compilers())) else lambda _: True
