from . import ze as ze
from .driver.results import BuildError as BuildError
from .driver.results import CompilerCrashError as CompilerCrashError
from .driver.results import WrongResultsWarning as WrongResultsWarning
from .driver.results import ZeError as ZeError
from .plugin.compiled import CompiledModel as CompiledModel
from .plugin.request_queue import AsyncInferQueue as AsyncInferQueue
from .plugin.requests import InferRequest as InferRequest
