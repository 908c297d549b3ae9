"""Fit the SHAVE and DMA formulas to the tasks of single operators. No whole model enters."""

import csv
import gzip
import math
import re
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks.npu_records import tensors
from xpusim.sim.npu.costs import KernelCost, RouteCost
from xpusim.sim.npu.hardware import architecture_facts

# Intel's measured lines, by the operator that runs the kernel.
_MEASURED_KERNELS = {
    "acos": "Acos",
    "acosh": "Acosh",
    "asin": "Asin",
    "asinh": "Asinh",
    "atan": "Atan",
    "atanh": "Atanh",
    "ceiling": "Ceiling",
    "cos": "Cos",
    "cosh": "Cosh",
    "cumsum": "CumSum",
    "floor": "Floor",
    "hsigmoid": "HSigmoid",
    "hswish": "HSwish",
    "prelu": "PRelu",
    "round": "Round",
    "selu": "Selu",
    "sign": "Sign",
    "sinh": "Sinh",
    "tan": "Tan",
}
# A kernel with no figure costs what the most similar measured one does.
_LIKE_MEASURED = {"Convert": "abs", "PRelu": "hswish"}
_RECORDED_UNDER = {"Power": "Multiply", "Transpose": None, "Gather": None}


def fit_geometric(formula, samples, start, most=np.inf):
    """The non-negative parameters with the least relative error, shrugging off outliers."""

    def residuals(parameters):
        model = formula(*parameters)
        return [math.log(max(predict(model), 1e-9) / seen) for predict, seen in samples]

    scale = np.maximum(start, 0.1)
    fit = least_squares(
        residuals, start, bounds=(0, most), loss="soft_l1", f_scale=0.1, x_scale=scale, ftol=1e-5
    )
    return formula(*(value if value > 1e-4 else 0.0 for value in fit.x.tolist()))


def _fit_kernels(rows, facts, measured, fallback):
    samples = defaultdict(dict)
    for row in rows:
        op = _RECORDED_UNDER.get(row["layer_type"], row["layer_type"])
        if op and float(row["dur_us"]) > 0 and "prefetch" not in row["step"]:
            elements = math.prod(tensors(row["inputs"])[0][0])
            samples[op][elements] = float(row["dur_us"]) * facts["clock_mhz"]
    kernels = {}
    for op, own in samples.items():
        pairs = [(lambda cost, n=n: cost.cycles(n), seen) for n, seen in own.items()]
        if len(own) >= 2:
            kernels[op] = fit_geometric(KernelCost, pairs, [1000, 2])
    # The compiler's own figure for a kernel that it has no model of.
    kernels["default"] = kernels["Multiply"]
    for op, name in [*((op, n) for n, op in _MEASURED_KERNELS.items()), *_LIKE_MEASURED.items()]:
        if name in measured:
            kernels.setdefault(op, measured[name])
    return fallback | kernels


def placeholder_kernels(shared: Path) -> dict[str, KernelCost]:
    """Measured on NPU 3720. Whole models on NPU 4000 agree with as many cycles there."""
    measured = _measured_kernels(shared, "NPU3720")
    return {"Gelu": measured["gelu"], "Swish": measured["swish"]}


def _measured_kernels(shared, device):
    with (shared / "silicon/npu_shave_fits.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["device"] == device]
    return {
        row["kernel"]: KernelCost(
            round(float(row["intercept_us"]) * float(row["dpu_mhz"])),
            round(float(row["slope_us_per_byte"]) * 2 * float(row["dpu_mhz"]), 3),
        )
        for row in rows
    }


def _fit_dma(rows):
    routes = {
        "DDR>CMX": "ddr_cmx",
        "CMX>DDR": "ddr_cmx",
        "DDR>DDR": "ddr_ddr",
        "CMX>CMX": "cmx_cmx",
    }
    samples = defaultdict(dict)
    for row in rows:
        if float(row["dur_us"]) > 0 and re.fullmatch(r"\[[\dx]+ui8\]", row["outputs"]):
            size = math.prod(tensors(row["outputs"])[0][0])
            samples[routes[row["route"]]][size] = float(row["dur_us"])
    return {
        route: asdict(
            fit_geometric(
                RouteCost,
                [(lambda cost, n=n: cost.time_us(n), seen) for n, seen in samples[route].items()],
                [0.5, 30],
            )
        )
        for route in ("ddr_cmx", "ddr_ddr", "cmx_cmx")
    }


def fit_shave_and_dma(shared: Path) -> dict:
    rows = defaultdict(list)
    with gzip.open(shared / "records/tasks_ops.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            rows[row["platform"], row["engine"]].append(row)
    fitted, newer_kernels = {}, {}
    # Newest first: a kernel that only a newer compiler costs is taken to need as many cycles.
    for architecture, facts in reversed(architecture_facts().items()):
        measured = _measured_kernels(shared, "NPU3720" if architecture == "3720" else "NPU4000")
        kernels = _fit_kernels(rows[architecture, "Shave"], facts, measured, newer_kernels)
        newer_kernels = {"Interpolate": kernels["Interpolate"]}
        fitted[architecture] = {
            "kernels": {op: asdict(cost) for op, cost in sorted(kernels.items())},
            "dma": _fit_dma(rows[architecture, "DMA"]),
        }
    return dict(reversed(fitted.items()))
