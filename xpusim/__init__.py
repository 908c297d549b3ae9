"""Predict how a model fares on Intel NPUs and GPUs, per driver version.

Each name is imported on first use, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_EXPORTS = {
    "bisection": ["bisect"],
    "comparison": ["compare"],
    "compiler.checks.diagnostics": ["Verdict"],
    "compiler.frontend.model": ["Model"],
    "driver_versions.basis": ["Basis"],
    "driver_versions.errors": ["InputError", "XpusimError"],
    "models": ["load_model"],
    "profiling": ["profile"],
    "results": ["Cell", "Matrix", "Profile"],
    "stripping": ["strip"],
    "sweep": ["matrix"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'xpusim' has no attribute {name!r}")
        return getattr(importlib.import_module(f"xpusim.{_MODULE_OF[name]}"), name)
