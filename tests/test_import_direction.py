import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "xpusim": {"xpusim", "runtime", "compiler", "sim", "driver_versions"},
    "runtime": {"runtime", "compiler", "sim", "driver_versions"},
    "compiler": {"compiler", "sim", "driver_versions"},
    "sim": {"sim"},
    "driver_versions": {"driver_versions"},
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(name):
    top, _, rest = name.partition(".")
    below = rest.partition(".")[0]
    return None if top != "xpusim" else below if below in MAY_IMPORT else "xpusim"


def sources(layer):
    files = (ROOT / layer).rglob("*.py")
    return [file for file in files if file.resolve().is_relative_to(ROOT.resolve() / layer)]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_down(layer):
    files = sources(layer)
    assert files
    upward = [
        f"{file.relative_to(ROOT)} imports {name}"
        for file in files
        for name in imports_of(file)
        if layer_of(name) not in {None, *MAY_IMPORT[layer]}
        or name.startswith(("tests", "benchmarks"))
    ]
    assert upward == []


def test_openvino_is_imported_only_where_its_telemetry_is_kept_off():
    direct = [
        str(file.relative_to(ROOT))
        for layer in MAY_IMPORT
        for file in sources(layer)
        if any(name.partition(".")[0] == "openvino" for name in imports_of(file))
    ]
    assert direct == []
