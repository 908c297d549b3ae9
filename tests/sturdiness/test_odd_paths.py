import json
import os
import sys
from pathlib import Path

import onnx
import pytest

from tests.graphs import parse

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's file system")


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse("(float[1,4] x) => (float[1,4] y) { y = Relu(x) }"), "a.onnx")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("matrix", "-o", "a.onnx", "zoo:llama"), "names a model"),
        (("profile", "zoo:llama", "-o", "ir.xml"), "names a model"),
        (("profile", "zoo:llama", "--trace", "a.onnx"), "names a model"),
        (("profile", "a.onnx", "-o", "new/"), "is a folder"),
        (("profile", "a.onnx", "-o", "x.json", "--trace", "./x.json"), "different files"),
        (("profile", "a.onnx", "--versus", "hardware=h.yaml", "-o", "h.yaml"), "is an input"),
        (("profile", "a.onnx", "-o", "x" * 300), "cannot write"),
        (("matrix", "x" * 300), "cannot read"),
        (("matrix", ""), "is empty"),
        (("matrix", "a.onnx", "--slowdown", "nan"), "not a percentage"),
    ],
)
def test_a_slip_gets_one_error_and_costs_no_file(cli, words, cause):
    Path("ir.xml").write_text('<net name="model"></net>')
    Path("h.yaml").write_text("schema: 1\ntiles: 2\n")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    result = cli(*words)
    assert (result.status, cause in result.err) == (2, True)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@on_linux
def test_a_file_name_need_not_be_utf_8(cli):
    name = os.fsdecode(b"caf\xe9.onnx")
    Path("a.onnx").rename(name)
    Path(os.fsdecode(b"empty\xe9.onnx")).touch()
    for command in ("profile", "bisect", "infer"):
        assert json.loads(cli(command, name, "--format", "json").out)
    result = cli("matrix", ".", "--platform", "cpu", "--openvino", "latest", "--format", "json")
    verdicts = [cell["verdict"] for cell in json.loads(result.out)["cells"]]
    assert (result.status, verdicts) == (0, ["compiles", "unreadable"])


@on_linux
def test_a_report_can_go_to_a_redirected_descriptor(cli):
    with Path("log").open("w") as log:
        print("before", file=log, flush=True)
        assert cli("profile", "a.onnx", "-o", f"/dev/fd/{log.fileno()}").status == 0
    assert Path("log").read_text().startswith("before\na.onnx on")
