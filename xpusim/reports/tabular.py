"""Results that are a headline and some tables, in each of the formats."""

import html
from abc import abstractmethod

from xpusim.driver_versions.errors import unknown_name
from xpusim.reports.junit import Case, junit_xml
from xpusim.reports.tables import Table, csv_table, html_table, markdown_table, markdown_text
from xpusim.results import Stored
from xpusim.terminal import printable, table

FORMATS = ("table", "json", "md", "csv", "html", "junit")


class Tabular(Stored):
    @property
    @abstractmethod
    def headline(self) -> str: ...

    @abstractmethod
    def tables(self, brief: bool = False) -> list[Table]:
        """With `brief`, what suits a terminal."""

    @abstractmethod
    def records(self) -> Table:
        """One row for each test."""

    @abstractmethod
    def junit_cases(self) -> list[Case]: ...

    def render(self, format: str) -> str:
        """The report as table, json, md, csv, html or junit."""
        match format.lower():
            case "table":
                return str(self)
            case "json":
                return self.to_json()
            case "md":
                heading = f"**xpusim**: {markdown_text(self.headline)}\n"
                return "\n".join([heading, *map(markdown_table, self.tables())])
            case "csv":
                return csv_table(self.records())
            case "junit":
                return junit_xml("xpusim", self.junit_cases())
            case "html":
                from xpusim.reports.pages import tables_page

                return tables_page(type(self).__name__, self.headline, self.tables())
        raise unknown_name("format", format, FORMATS)

    def __str__(self) -> str:
        parts = [
            f"{printable(each.title)}\n{table(each.header, each.rows)}".lstrip("\n")
            for each in self.tables(brief=True)
        ]
        return "\n\n".join([*parts, printable(self.headline)])

    def _repr_html_(self) -> str:
        tables = "".join(map(html_table, self.tables(brief=True)))
        return f'<p class="tex2jax_ignore mathjax_ignore">{html.escape(self.headline)}</p>{tables}'
