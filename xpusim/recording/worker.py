"""A script for the Windows Python: compiles each request on standard input with the real compiler.

It runs apart from xpusim, because the compiler can kill its process, and may import only the
standard library and the wheel under test. Its arguments are the folders to import from.
"""

import ctypes
import importlib
import json
import sys
import time
from typing import Any

REPLY_PREFIX = "xpusim-reply:"


def reply(**fields: Any) -> None:
    # The compiler's log is buffered by the C runtime, and must arrive before the reply.
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
    print(f"\n{REPLY_PREFIX}{json.dumps(fields)}", flush=True)


def compile_one(openvino: Any, core: Any, request: dict[str, Any]) -> dict[str, Any]:
    try:
        model = core.read_model(request["path"])
        if request["shapes"]:
            shapes = request["shapes"].items()
            model.reshape({name or 0: openvino.PartialShape(text) for name, text in shapes})
    except Exception as error:
        return {"verdict": "unreadable", "error": str(error)}
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    try:
        core.compile_model(model, "NPU", request["config"])
        outcome: dict[str, Any] = {"verdict": "compiles"}
    except Exception as error:
        outcome = {"verdict": "rejected", "error": str(error)}
    outcome["compile_s"] = round(time.perf_counter() - started_s, 3)
    outcome["cpu_s"] = round(time.process_time() - started_cpu_s, 3)
    return outcome


def main() -> None:
    sys.path[:0] = sys.argv[1:]
    # Importing this module would send a telemetry event.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    openvino = importlib.import_module("openvino")
    core = openvino.Core()
    reply(ready=True)
    for line in sys.stdin:
        reply(**compile_one(openvino, core, json.loads(line)))


if __name__ == "__main__":
    main()
