"""A bisection as text. Platforms with the same history share a paragraph."""

from collections.abc import Sequence

from xpusim.bisection import Bisection, History, Stretch
from xpusim.compiler.checks.diagnostics import Verdict
from xpusim.reports.release_text import span_text
from xpusim.results import Finding
from xpusim.terminal import printable, table, wrapped


def bisection_text(bisection: Bisection) -> str:
    groups: dict[tuple[str, str], list[str]] = {}
    findings: dict[str | None, Finding] = {}
    sound = []
    for history in bisection.histories:
        if [stretch.verdict for stretch in history.stretches] == [Verdict.COMPILES]:
            (only,) = history.stretches
            sound.append(
                (history.platform, span_text(only.versions), only.basis, _line_name(history))
            )
            continue
        groups.setdefault((_line_name(history), _body(history)), []).append(history.platform)
        for stretch in history.stretches:
            if stretch.diagnostic:
                findings.setdefault(stretch.diagnostic.rule, stretch.diagnostic)
    blocks = [f"{', '.join(names)}: {line}\n{body}" for (line, body), names in groups.items()]
    if sound:
        blocks.append(f"Compiles throughout\n{_indented_table(sound)}")
    return "\n\n".join([printable(bisection.model), *blocks, *map(_rule_text, findings.values())])


def _line_name(history: History) -> str:
    if history.axis == "openvino":
        return "OpenVINO versions" + (f", with driver {history.held}" if history.held else "")
    openvino = f"OpenVINO {history.held}" if history.held else "the OpenVINO that fits each"
    return f"{(history.os or '').title()} drivers, with {openvino}"


def _body(history: History) -> str:
    rows = [
        (span_text(stretch.versions), stretch.verdict, stretch.basis, _reason(stretch))
        for stretch in history.stretches
    ]
    return f"{_indented_table(rows)}\n  {_conclusion(history)}"


def _indented_table(rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(f"  {line}" for line in table([""] * len(rows[0]), rows).splitlines()[1:])


def _reason(stretch: Stretch) -> str:
    if stretch.diagnostic:
        reason = stretch.diagnostic.rule or ""
    else:
        reason = f"without {_names(stretch.rules_lost)}" if stretch.rules_lost else ""
    return reason + (f" (with OpenVINO {stretch.needs_openvino})" if stretch.needs_openvino else "")


def _names(rules: Sequence[str]) -> str:
    return rules[0] + (f" and {len(rules) - 1} more" if len(rules) > 1 else "")


def _conclusion(history: History) -> str:
    if history.first_bad is None:
        return "no release is known to fail"
    start = f"last good {history.last_good}" if history.last_good else "no good one before it"
    end = f"first fixed {history.first_fixed}" if history.first_fixed else "not fixed"
    again = [
        stretch.versions[0]
        for stretch in history.stretches
        if stretch.event == "breaks" and stretch.versions[0] != history.first_bad
    ]
    text = f"first bad {history.first_bad} ({start}); {end}"
    return text + (f"; bad again from {' and '.join(again)}" if again else "")


def _rule_text(finding: Finding) -> str:
    place = f" at {finding.node}" if finding.node else ""
    details = (finding.message, finding.detail, finding.remedy and f"Remedy: {finding.remedy}")
    lines = [wrapped(text, "  ") for text in dict.fromkeys(details) if text]
    return "\n".join([printable(f"{finding.rule}{place}"), *lines])
