"""Compile options from what a user typed, with a mistyped property refused."""

from collections.abc import Mapping
from pathlib import Path

from xpusim.compiler.options import CompileOptions
from xpusim.runtime.plugin.settings import ALL_PROPERTIES, checked


def user_options(
    hint: str | None = None,
    config: Mapping[str, object] | None = None,
    hardware: str | Path | None = None,
) -> CompileOptions:
    """One device's property is no error on another, as a matrix may hold both."""
    return CompileOptions.of(hint, checked(config, ALL_PROPERTIES, "any device"), hardware)
