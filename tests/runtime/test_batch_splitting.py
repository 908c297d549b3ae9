import random

import numpy as np
import pytest

from tests.graphs import random_floats, read
from xpusim.driver_versions.behaviours import Behaviours
from xpusim.runtime.driver.batching import model_to_split
from xpusim.runtime.execution.executor import Executor, unfused

# Every size is 3, so that shapes alone cannot tell the batch from any other axis.
STEPS = (
    "{y} = Tanh({x})",
    "{y} = Transpose<perm=[1,0,2]>({x})",
    "{y} = Transpose<perm=[0,2,1]>({x})",
    "{y} = Softmax<axis={axis}>({x})",
    "{y} = CumSum({x}, axis{axis})",
    "{y} = MatMul({x}, w)",
    "{y} = Add({x}, x)",
    "{y} = Gather<axis={axis}>({x}, order)",
    "{y}m = ReduceMean({x}, axes{axis}) {y} = Sub({x}, {y}m)",
    "{y} = Trilu({x})",
)
CONSTANTS = {
    "w": random_floats(3, 3),
    "order": np.array([2, 0, 1]),
    **{f"axis{axis}": np.array(axis) for axis in range(3)},
    **{f"axes{axis}": np.array([axis]) for axis in range(3)},
}


def test_a_split_batch_always_computes_what_the_whole_one_does():
    draw, values, split_count = random.Random(0), random_floats(3, 3, 3), 0
    for _ in range(25):
        names = ("x", "a", "b", "y")
        body = " ".join(
            draw.choice(STEPS).format(x=names[step], y=names[step + 1], axis=draw.randrange(3))
            for step in range(3)
        )
        model = read(f"(float[3,3,3] x) => (float[3,3,3] y) {{ {body} }}", **CONSTANTS)
        single = model_to_split(model, "AUTO", Behaviours())
        if single is not None:
            split_count += 1
            one = Executor(unfused(single.graph))
            found = np.concatenate([one.run({"x": sample[None]})["y"] for sample in values])
            expected = Executor(unfused(model.graph)).run({"x": values})["y"]
            assert found == pytest.approx(expected, abs=1e-5), body
    assert split_count >= 5
