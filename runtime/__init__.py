"""Running models on emulated devices: the driver API `ze`, and what `xpusim.Core` hands out."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xpusim.runtime.driver.results import (
        BuildError,
        CompilerCrashError,
        WrongResultsWarning,
        ZeError,
    )
    from xpusim.runtime.plugin.compiled import CompiledModel
    from xpusim.runtime.plugin.request_queue import AsyncInferQueue
    from xpusim.runtime.plugin.requests import InferRequest

__all__ = [
    "AsyncInferQueue",
    "BuildError",
    "CompiledModel",
    "CompilerCrashError",
    "InferRequest",
    "WrongResultsWarning",
    "ZeError",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "AsyncInferQueue": "plugin.request_queue",
    "BuildError": "driver.results",
    "CompiledModel": "plugin.compiled",
    "CompilerCrashError": "driver.results",
    "InferRequest": "plugin.requests",
    "WrongResultsWarning": "driver.results",
    "ZeError": "driver.results",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
