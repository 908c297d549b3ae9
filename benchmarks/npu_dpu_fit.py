"""Fit the DPU formulas to the tasks in the real compiler's schedules of whole models."""

import json
import math
import re
from collections import defaultdict
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

from benchmarks.npu_engine_fit import fit_geometric
from benchmarks.npu_records import family_of, model_records, tensors, trace_events
from xpusim.sim.npu.costs import ConvolutionCost, DpuCosts, WindowCost
from xpusim.sim.npu.hardware import architecture_facts

_STARTS = {
    "convolution": ConvolutionCost(300, 0.05, 0.1, 0.2, 0.1, 1.2, 0.2, 0.2, 8),
    "depthwise": WindowCost(300, 1.0, 50, 0.3, 0.2),
    "elementwise": WindowCost(300, 1.2),
    "permute": WindowCost(300, 1.2),
}
_FREE_PARAMETERS = {"convolution": 9, "depthwise": 5, "elementwise": 2, "permute": 2}
# Depthwise weights are padded to a multiple of 16 taps.
_TAPS_BY_PADDED_SIZE = {16: 9, 32: 25, 64: 49}


def _extent(variants: list[dict]) -> list[int]:
    """The width, rows and channels that a task's workloads span."""
    starts, ends = ([json.loads(v[edge]) for v in variants] for edge in ("outStart", "outEnd"))
    return [max(e[axis] for e in ends) - min(s[axis] for s in starts) + 1 for axis in range(3)]


def _sample(task: dict, variants: list[dict], facts: dict, reads_image: bool):
    """The formula's name, whether it is int8, and its arguments; None if they are not evident."""
    inputs = tensors(task["args"]["Input tensors"])
    (first, dtype), (result, result_type) = inputs[0], tensors(task["args"]["Output tensors"])[0]
    step = task["name"].partition("?t_")[2]
    width, rows, channels = _extent(variants)
    if len(first) != 4 or "PermuteQuantize" in step or "expand_input" in step:
        return None
    is_int8 = dtype != "f16"
    if len(inputs) == 1:
        flat = (4, rows * width * channels // 64, 16, 1, 1)
        return ("permute", is_int8, flat) if "to_maxpool" in step else None
    weights = inputs[1][0]
    if weights == first:
        return "elementwise", is_int8, (rows, width, channels, 1, 1)
    if step.startswith("GroupConvolution") and weights[1] in _TAPS_BY_PADDED_SIZE:
        stride = max(round(first[3] / result[3]), 1)
        return (
            "depthwise",
            is_int8,
            (rows, width, channels, _TAPS_BY_PADDED_SIZE[weights[1]], stride),
        )
    if re.match("Add|Multiply", step) and weights[1:] == (16, 1, 1):
        return "depthwise", is_int8, (rows, width, channels, 1, 1)
    if not re.match("Convolution|MatMul|ScaledDot", step):
        return None
    rate = facts["int8_macs_per_cycle"] // (1 if is_int8 else 2)
    bits = 8 if result_type.endswith("i8") else 16
    depth, taps = weights[1], weights[2] * weights[3]
    if reads_image and first[1] <= 4:  # The weights of one output channel are packed in a row.
        depth, taps = 3, math.isqrt(taps // first[1]) ** 2
    elif reads_image and depth == 48:  # Sixteen pixels of a row are folded into the channels.
        folded = 8 if weights[3] < weights[2] else 16
        depth, taps, width, channels = 3, weights[2] ** 2, width * folded, channels // folded
    elif depth != first[1]:
        return None
    elif reads_image and depth == 16:
        depth = 3
    return "convolution", is_int8, (rows, width, channels, depth, taps, bits, rate)


def _scaled_window(cost: WindowCost, factor: float) -> WindowCost:
    names = ("write_cycles", "tap_cycles", "skip_cycles")
    return replace(cost, **{name: getattr(cost, name) * factor for name in names})


class DpuFit:
    def __init__(self, shared: Path) -> None:
        # By architecture, formula and type: the cycles and the families of each distinct task.
        self._tasks = defaultdict(dict)
        for record in model_records(shared):
            self._read(record, trace_events(shared, record))

    def _read(self, record: dict, events: list[dict]) -> None:
        facts = architecture_facts()[record["platform"]]
        tasks, variants = {}, defaultdict(list)
        for event in events:
            if event.get("cat") == "DPU":
                name, is_variant, _ = event["name"].rpartition("/variant_")
                if is_variant:
                    variants[name].append(event["args"])
                else:  # A name that comes twice cannot be matched with its workloads.
                    tasks[event["name"]] = None if event["name"] in tasks else event
        convolutions = [t for t in tasks.values() if t and "?t_Convolution" in t["name"]]
        first = min(convolutions, key=lambda task: task["ts"], default={"name": "?"})
        image_layer = first["name"].partition("?")[0] + "?"
        for name, task in tasks.items():
            if not (task and task["dur"] and variants[name]):
                continue
            found = _sample(task, variants[name], facts, name.startswith(image_layer))
            if found:
                known = self._tasks[record["platform"], *found[:2]]
                entry = known.setdefault(found[2], (task["dur"] * facts["clock_mhz"], set()))
                entry[1].add(family_of(record["name"]))

    def costs(self, architecture: str, without_family: str | None = None) -> dict[str, DpuCosts]:
        fitted = {}
        for is_int8, key in enumerate(("dpu_fp16", "dpu_int8")):
            formulas = {}
            for formula, start in _STARTS.items():
                count = _FREE_PARAMETERS[formula]
                samples = self._samples(architecture, formula, is_int8, without_family)
                if is_int8 and len(samples) < 10:  # Too few in int8: it takes the fp16 figures.
                    formulas[formula] = getattr(fitted["dpu_fp16"], formula)
                elif is_int8 and formula == "depthwise":
                    # All recorded ones are 3x3, which cannot tell taps from writes.
                    scaled = partial(_scaled_window, fitted["dpu_fp16"].depthwise)
                    formulas[formula] = fit_geometric(scaled, samples, [0.6])
                else:
                    formulas[formula] = fit_geometric(type(start), samples, astuple(start)[:count])
            fitted[key] = DpuCosts(**formulas)
        return fitted

    def _samples(self, architecture, formula, is_int8, without_family):
        return [
            (lambda cost, arguments=arguments: cost.cycles(*arguments), cycles)
            for arguments, (cycles, families) in self._tasks[architecture, formula, is_int8].items()
            if without_family not in families and math.prod(arguments)
        ]
