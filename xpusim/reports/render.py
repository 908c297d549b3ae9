"""A matrix or a profile in the format that the user asked for."""

import html
from collections.abc import Sequence

from xpusim.compiler.checks.diagnostics import Verdict
from xpusim.driver_versions.errors import unknown_name
from xpusim.reports.documents import cell_table, layer_table, matrix_tables, profile_tables
from xpusim.reports.junit import Case, junit_xml
from xpusim.reports.support import headline
from xpusim.reports.tables import Table, csv_table, html_table, markdown_table, markdown_text
from xpusim.results import Cell, Matrix, Profile

FORMATS = ("table", "json", "md", "csv", "html", "junit")


def render(result: Matrix | Profile, format: str) -> str:
    """The text of a report, in one of `FORMATS`."""
    match format.lower():
        case "table":
            return str(result)
        case "json":
            return result.to_json()
        case "md":
            return markdown(*_outline(result))
        case "csv" if isinstance(result, Profile) and result.layers:
            return csv_table(layer_table(result))
        case "csv":
            return csv_table(cell_table(_cells(result)))
        case "junit":
            return junit_xml("xpusim", _cases(_cells(result)))
        case "html":
            return _page(result)
    raise unknown_name("format", format, FORMATS)


def notebook(result: Matrix | Profile) -> str:
    return html_fragment(*_outline(result))


def markdown(summary: str, tables: Sequence[Table]) -> str:
    return "\n".join([f"**xpusim**: {markdown_text(summary)}\n", *map(markdown_table, tables)])


def html_fragment(summary: str, tables: Sequence[Table]) -> str:
    body = f"<p>{html.escape(summary)}</p>{''.join(map(html_table, tables))}"
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _outline(result: Matrix | Profile) -> tuple[str, list[Table]]:
    if isinstance(result, Profile):
        return f"{result.model} on {result.target_text}.", profile_tables(result)
    return headline(result), matrix_tables(result)


def _cells(result: Matrix | Profile) -> Sequence[Cell]:
    return (result,) if isinstance(result, Profile) else result.cells


def _page(result: Matrix | Profile) -> str:
    # Only these need the template engine.
    from xpusim.reports.matrix_page import matrix_page
    from xpusim.reports.profile_page import profile_page

    return profile_page(result) if isinstance(result, Profile) else matrix_page(result)


def _cases(cells: Sequence[Cell]) -> list[Case]:
    """They fail exactly when `--check` does, so also for a model that no target serves."""
    judged = {cell.model for cell in cells if cell.verdict is not Verdict.UNSUPPORTED}
    return [_case(cell, is_needed=cell.model not in judged) for cell in cells]


def _case(cell: Cell, is_needed: bool) -> Case:
    if cell.verdict is Verdict.COMPILES:
        return Case(cell.model, cell.target_text)
    first = cell.diagnostic
    message = f"{cell.verdict}: {first.message}" if first else str(cell.verdict)
    if cell.verdict is Verdict.UNSUPPORTED and not is_needed:
        return Case(cell.model, cell.target_text, "skipped", message)
    facts = {name: getattr(first, name, None) for name in ("node", "detail", "remedy", "source")}
    details = "\n".join(
        f"{name}: {fact}" for name, fact in (facts | {"basis": cell.basis}).items() if fact
    )
    is_error = cell.verdict is Verdict.UNREADABLE
    return Case(cell.model, cell.target_text, "error" if is_error else "failure", message, details)
