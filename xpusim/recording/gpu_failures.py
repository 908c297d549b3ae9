"""Tells a failure of the GPU plugin from one of the OpenCL runtime that stands in for the GPU."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from xpusim.compiler.checks.diagnostics import Verdict
from xpusim.recording.gpu_worker import CRASHED
from xpusim.recording.worker import INFERRING

_STAND_IN = "the OpenCL runtime that stands in for the GPU"

_BUILD_FAILURE = re.compile(r"CL_BUILD_PROGRAM_FAILURE|Program build failed")
_SOURCE_ERROR = re.compile(r":\d+:\d+: error: (.*)")
_GPU_ONLY = re.compile(r"intel_|__builtin_IB|cl_khr_")
# The last is oneDNN, which takes the LSTMs of every GPU, and works on a real one only.
_OPENCL_STATUS = re.compile(
    r"\bCL_[A-Z_]+|\bcl[A-Z]\w+, error code|\[CL ext\]|not create (an )?engine"
)
_FRAMING = re.compile(r"Exception from |Check '.*' failed at \S+$|.*ProgramBuilder build failed")
_NODE = re.compile(r"(?:occured for: \w+:|Operation: )(.+?)(?: of type |$)", re.MULTILINE)
_RUNTIME_FRAME = re.compile(r"intel-ocl-cpu|libOpenCL")


def refusal(error: str, log: Sequence[str]) -> tuple[Verdict, str]:
    """The verdict for an exception, and the text that states its cause."""
    if _BUILD_FAILURE.search(error):
        # A GPU's driver parses the source with clang too; what comes after is its own.
        causes = _SOURCE_ERROR.findall("\n".join(log))
        if causes and not any(map(_GPU_ONLY.search, causes)):
            return Verdict.REJECTED, f"Program build failed: {causes[0]}"
        return Verdict.UNKNOWN, f"{_STAND_IN} cannot build a kernel"
    lines = [line for line in error.splitlines() if line.strip() and not _FRAMING.match(line)]
    message = " ".join(" ".join(lines or error.splitlines()[-1:]).split())
    if _OPENCL_STATUS.search(error):
        return Verdict.UNKNOWN, f"{_STAND_IN} refuses a call: {message}"
    return Verdict.REJECTED, message


def crash(error: str, log: Sequence[str]) -> tuple[Verdict, str]:
    """A crash is the plugin's only if its stack is in OpenVINO and not in the runtime."""
    stack = list(dropwhile(lambda line: line != CRASHED, log))
    # Signal handlers, the runtime's among them, are each called from one place in the C library.
    caller = next((frame for frame in stack if "libc.so" in frame), None)
    frames = list(takewhile(lambda frame: frame != caller, reversed(stack)))[::-1]
    # A kernel that writes past a buffer damages the heap here, and not on a GPU.
    suspects = frames[:1] if INFERRING in log else frames
    if any("libopenvino" in f for f in suspects) and not any(map(_RUNTIME_FRAME.search, frames)):
        return Verdict.CRASHES, error
    return Verdict.UNKNOWN, f"{error}, perhaps in {_STAND_IN}"


def guilty_node(error: str) -> str | None:
    match = _NODE.search(error)
    return match[1] if match else None
