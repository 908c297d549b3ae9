import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper

import xpusim
from tests.graphs import parse, random_floats
from xpusim.zoo.catalog import build

NEGATE = "(float[N,2] x) => (float[N,2] y) { y = Neg(x) }"


def save(path, values, name=""):
    path.parent.mkdir(exist_ok=True)
    onnx.save_tensor(numpy_helper.from_array(np.float32(values), name), path)


@pytest.fixture
def folder(tmp_path):
    onnx.save(parse(NEGATE), tmp_path / "model.onnx")
    save(tmp_path / "test_data_set_0/input_0.pb", [[1, 2]])
    save(tmp_path / "test_data_set_0/output_0.pb", [[-1, -2]])
    return tmp_path


def test_squeezenet_in_the_layout_of_the_zoo(tmp_path, cli):
    proto, image = build("zoo:squeezenet:size=32").filled(), random_floats(1, 3, 32, 32)
    (logits,) = onnxruntime.InferenceSession(proto.SerializeToString()).run(None, {"image": image})
    onnx.save(proto, tmp_path / "model.onnx")
    for number, expected in ((0, logits), (10, logits * 1.2), (9, None)):
        save(tmp_path / f"test_data_set_{number}/input_0.pb", image, "data_0")
        if expected is not None:
            save(tmp_path / f"test_data_set_{number}/output_0.pb", expected)
    run = cli("perf-test", tmp_path, "--format", "json")
    report = json.loads(run.out)
    assert [row["status"] for row in report["data_sets"]] == ["passed", "unchecked", "failed"]
    assert run.status == 1
    assert report["latency_ms"] == pytest.approx(xpusim.profile(tmp_path / "model.onnx").latency_ms)
    assert report["throughput_fps"] >= 999 / report["latency_ms"]


@pytest.mark.parametrize("inside", [".", "model.onnx", "test_data_set_0"])
def test_the_path_is_the_folder_the_model_or_one_data_set(folder, inside):
    assert xpusim.perf_test(folder / inside).counts["passed"] == 1


def test_every_format_and_no_report_over_the_data(folder, cli):
    for name in ("table", "md", "csv", "html", "junit"):
        run = cli("perf-test", folder, "--format", name)
        assert (run.status, "test_data_set_0" in run.out) == (0, True)
    tensor = folder / "test_data_set_0/output_0.pb"
    assert "never overwritten" in cli("perf-test", folder, "-o", tensor).err


def test_a_dynamic_model_is_compiled_at_the_shapes_of_each_data_set(folder):
    save(folder / "test_data_set_1/inputs.pb", np.ones((50_000, 2)))
    save(folder / "test_data_set_1/outputs.pb", -np.ones((50_000, 2)))
    small, large = xpusim.perf_test(folder, platform="lnl-gpu").data_sets
    assert (small.status, large.status) == ("passed", "passed")
    assert large.cell.latency_ms > small.cell.latency_ms


@pytest.mark.parametrize("is_named", [False, True])
def test_tensors_match_by_name_or_else_in_numeric_order(tmp_path, is_named):
    names = [f"x{number}" for number in range(12)]
    ports = ", ".join(f"float[1] {name}" for name in names)
    text = f"({ports}) => (float[12] y) {{ y = Concat<axis=0>({', '.join(names)}) }}"
    onnx.save(parse(text), tmp_path / "model.onnx")
    for number, name in enumerate(names):
        place = 11 - number if is_named else number
        save(tmp_path / f"test_data_set_0/input_{place}.pb", [number], name * is_named)
    save(tmp_path / "test_data_set_0/output_0.pb", range(12))
    assert xpusim.perf_test(tmp_path).counts["passed"] == 1


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-3], "it is truncated"),
        (lambda data: data[:6], "it is truncated"),
        (lambda data: b"", "the file is empty"),
        (lambda data: b"0.1, 0.2\r\n", "it is a text file"),
        (lambda data: "0.1 0.2".encode("utf-16"), "it is a text file"),
        (lambda data: parse(NEGATE).SerializeToString(), "it is an ONNX model"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\n", "it is a Git LFS pointer"),
    ],
)
def test_a_broken_tensor_is_named_with_its_cause(folder, cli, damage, cause):
    file = folder / "test_data_set_0/input_0.pb"
    file.write_bytes(damage(file.read_bytes()))
    run = cli("perf-test", folder)
    assert run.status == 2
    assert f"{file}: {cause}" in run.err


def test_a_folder_without_test_data_says_what_it_should_hold(tmp_path, cli):
    onnx.save(parse(NEGATE), tmp_path / "model.onnx")
    assert "expected test_data_set_0/input_0.pb" in cli("perf-test", tmp_path).err


def test_a_rejection_fails_the_data_set(tmp_path):
    save(tmp_path / "input_0.pb", np.ones((1, 3, 64, 64)))
    result = xpusim.perf_test(
        "zoo:yolov4_tiny:size=64", data=tmp_path, platform="3720", driver=2408
    )
    assert not result.passed
    assert result.data_sets[0].message.startswith("rejected: ConvertShapeTo4D")


def test_a_batch_is_timed_as_the_matrix_times_it(tmp_path):
    model = "zoo:squeezenet:size=32,batch=2"
    save(tmp_path / "input_0.pb", np.ones((2, 3, 32, 32)))
    result = xpusim.perf_test(model, data=tmp_path)
    assert result.latency_ms == xpusim.profile(model).latency_ms
    assert result.throughput_fps >= 999 / result.latency_ms
