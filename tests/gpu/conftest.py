import pytest

from xpusim.compiler.gpu.backend import build
from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.targets import resolve_target


@pytest.fixture
def on_gpu():
    def compile_model(model, platform="mtl-gpu", openvino=None, driver=None, hint=None, **config):
        target = resolve_target(platform, driver, openvino)
        return build(model.graph, target, CompileOptions.of(hint, config))

    return compile_model
