"""How far one array is from another."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from xpusim.compiler.dtypes import Array


@dataclass(frozen=True)
class Distance:
    """Equal infinities and NaNs agree. Any other makes the errors infinite, as does a shape."""

    cosine: float = 1.0
    max_abs_error: float = 0.0
    relative_error: float = 0.0  # The norm of the difference over that of the expected values.


_APART = Distance(0.0, math.inf, math.inf)


def distance(actual: Array, expected: Array) -> Distance:
    if actual.shape != expected.shape:
        return _APART
    if expected.dtype.kind in "USO":
        return Distance() if np.array_equal(actual, expected) else _APART
    ours, theirs = (values.astype(np.float64).ravel() for values in (actual, expected))
    finite = np.isfinite(ours) & np.isfinite(theirs)
    if not finite.all():
        if not np.array_equal(ours[~finite], theirs[~finite], equal_nan=True):
            return _APART
        ours, theirs = ours[finite], theirs[finite]
    difference = ours - theirs
    if not difference.any():
        return Distance()
    our_norm, their_norm = float(np.linalg.norm(ours)), float(np.linalg.norm(theirs))
    return Distance(
        float(ours @ theirs) / (our_norm * their_norm) if our_norm and their_norm else 0.0,
        float(np.abs(difference).max()),
        float(np.linalg.norm(difference)) / their_norm if their_norm else math.inf,
    )


def worst(distances: Iterable[Distance]) -> Distance:
    found = [Distance(), *distances]
    return Distance(
        min(each.cosine for each in found),
        max(each.max_abs_error for each in found),
        max(each.relative_error for each in found),
    )
