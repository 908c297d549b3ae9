"""The worker for the GPU plugin, which it runs on a processor that poses as a GPU."""

import ctypes
import json
import os
import signal
from pathlib import Path

from xpusim.recording import worker
from xpusim.recording.posing import pose_as_gpu

RUNTIME_VARIABLE = "XPUSIM_OPENCL_RUNTIME"
GPU_VARIABLE = "XPUSIM_POSED_GPU"
CRASHED = "The stack at the crash:"

_MOST_FRAMES = 128


def _print_stack_and_die(number: int) -> None:
    """The stack tells a crash of the plugin from one of the runtime that stands in."""
    libc = ctypes.CDLL(None)
    frames = (ctypes.c_void_p * _MOST_FRAMES)()
    os.write(1, f"\n{CRASHED}\n".encode())
    libc.backtrace_symbols_fd(frames, libc.backtrace(frames, _MOST_FRAMES), 1)
    libc.signal(number, None)
    signal.raise_signal(number)


def main() -> None:
    pose_as_gpu(Path(os.environ[RUNTIME_VARIABLE]), json.loads(os.environ[GPU_VARIABLE]))
    # Python's own handlers run only after the faulting instruction, which is never.
    handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(_print_stack_and_die)
    for name in ("SIGSEGV", "SIGABRT", "SIGFPE", "SIGBUS", "SIGILL"):
        ctypes.CDLL(None).signal(int(signal.Signals[name]), handler)
    worker.main()


if __name__ == "__main__":
    main()
