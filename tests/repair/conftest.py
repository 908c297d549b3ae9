import onnx
import onnxruntime
import pytest

from xpusim.compiler.frontend.toolkit import core, ov


@pytest.fixture
def save(tmp_path):
    """Writes an ONNX proto as `.onnx`, or as OpenVINO converts it to `.xml`."""

    def write(proto, suffix=".onnx", name="model", **options):
        path = tmp_path / f"{name}{suffix}"
        if suffix == ".onnx":
            onnx.save(proto, path, **options)
        else:
            ov.serialize(
                core().read_model(proto.SerializeToString()), path, path.with_suffix(".bin")
            )
        return path

    return write


@pytest.fixture
def run_elsewhere():
    """A file's outputs, from code that is not ours: ONNX Runtime, or OpenVINO's CPU plugin."""

    def run(path, inputs):
        if path.suffix == ".xml":
            compiled = core().compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
            return list(compiled(inputs).values())
        onnx.checker.check_model(path, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        return onnxruntime.InferenceSession(path, options).run(None, inputs)

    return run
