"""Run under any release of OpenVINO: saves each ONNX file of a folder as the IR that it reads.

PYTHONPATH=WHEEL python read_with_wheel.py GRAPHS OUT
"""

import sys
from contextlib import suppress
from pathlib import Path

# Importing either converter would send a usage event.
sys.modules["openvino.tools.ovc"] = sys.modules["openvino.tools.mo"] = None

import openvino  # noqa: E402

if __name__ == "__main__":
    graphs, out = map(Path, sys.argv[1:])
    core = openvino.Core()
    for graph in graphs.glob("*.onnx"):
        with suppress(Exception):  # A refusal leaves no file.
            model = core.read_model(graph)
            openvino.serialize(model, out / f"{graph.stem}.xml", out / f"{graph.stem}.bin")
