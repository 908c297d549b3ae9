"""Seeded random graphs for comparing verdicts with the real compiler.

A graph is named FAMILY_SEED, and the name alone rebuilds it.
"""

import math
import random
from dataclasses import dataclass

import onnx

from benchmarks.verdicts.chain import Chain, UnfitError
from benchmarks.verdicts.steps import COMMON_TYPES, RARE_TYPES, STEP_WEIGHTS

SMALL_DIMS = (1, 1, 2, 2, 3, 4, 4, 5, 6, 7, 8, 8, 12, 16, 16, 32)
LARGE_DIMS = (4096, 8192, 8193, 20_000, 100_000, 300_000, 500_000, 1_000_000, 2_000_000)


@dataclass(frozen=True)
class Family:
    steps: tuple[int, int]
    rare_type_share: float
    runtime_share: float
    """How often an operand that is usually constant becomes an input."""
    dynamic_share: float = 0.0
    unusual_dims: tuple[int, ...] = ()
    """One input dimension is drawn from these."""
    max_elements: int = 60_000


FAMILIES = {
    "chain": Family((3, 6), rare_type_share=0.12, runtime_share=0.06, dynamic_share=0.04),
    "single": Family((1, 1), rare_type_share=0.55, runtime_share=0.12),
    "pair": Family((2, 2), rare_type_share=0.05, runtime_share=0.03),
    "dynamic": Family((1, 2), rare_type_share=0.0, runtime_share=0.0, dynamic_share=1.0),
    "large": Family((1, 1), 0.0, 0.0, unusual_dims=LARGE_DIMS, max_elements=4_200_000),
    "empty": Family((1, 2), 0.0, 0.0, unusual_dims=(0,)),
}


@dataclass(frozen=True)
class Case:
    model: onnx.ModelProto
    shapes: dict[str, str]
    """Bounds of dynamic inputs, as `--shape` takes them."""


def generate(name: str) -> Case:
    """The graph called `name`."""
    family, rng = FAMILIES[name.partition("_")[0]], random.Random(name)
    while True:
        try:
            chain = _grow(family, rng)
        except UnfitError:
            continue
        shapes = _make_dynamic(chain) if chain.chance(family.dynamic_share) else {}
        return Case(chain.model(), shapes)


def _input_shape(family: Family, rng: random.Random) -> list[int]:
    rank = rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 4, 4, 4, 5, 5, 5))
    shape = [rng.choice(SMALL_DIMS) for _ in range(rank)]
    if rank > 2 and rng.random() < 0.5:
        shape[0] = 1
    if family.unusual_dims:
        shape = [min(dim, rng.choice((1, 2, 4))) for dim in shape]
        shape[rng.randrange(rank)] = rng.choice(family.unusual_dims)
    if math.prod(shape) > family.max_elements:
        raise UnfitError
    return shape


def _grow(family: Family, rng: random.Random) -> Chain:
    types = RARE_TYPES if rng.random() < family.rare_type_share else COMMON_TYPES + ("float32",) * 4
    chain = Chain(rng, _input_shape(family, rng), rng.choice(types), family.runtime_share)
    steps, weights = list(STEP_WEIGHTS), list(STEP_WEIGHTS.values())
    remaining = rng.randint(*family.steps)
    while remaining:
        inputs, constants = len(chain.inputs), len(chain.constants)
        try:
            rng.choices(steps, weights)[0](chain)
        except UnfitError:
            del chain.inputs[inputs:], chain.constants[constants:]
            continue
        remaining -= 1
        if math.prod(chain.shape) > 2 * family.max_elements or chain.rank > 8:
            raise UnfitError
    # An output above rank 5 is refused at the door, which would hide all that is inside.
    if chain.rank > 5 and chain.chance(0.9):
        shape = [math.prod(chain.shape[:-2]), *chain.shape[-2:]]
        chain.apply("Reshape", chain.constant(shape), shape=shape)
    return chain


def _make_dynamic(chain: Chain) -> dict[str, str]:
    first = chain.inputs[0]
    dims = first.type.tensor_type.shape.dim
    spelled = [str(dim.dim_value) for dim in dims]
    count = min(len(dims), chain.rng.choice((1, 1, 1, 2)))
    for axis in chain.rng.sample(range(len(dims)), count):
        spelled[axis] = f"1..{max(dims[axis].dim_value, 2)}"
        dims[axis].dim_param = f"d{axis}"
    return {first.name: ",".join(spelled)} if chain.chance(0.8) else {}
