"""Time and memory on large models, how they grow with the graph, and the cost of a first run.

python -m benchmarks.size
"""

import shutil
import tempfile
from pathlib import Path

from benchmarks.processes import byte_compiled_environment, least_usage, usage
from xpusim.terminal import table

DECODER = "zoo:llama:size=8b,precision=int4"
LARGE = {
    "8B int4, one decode step": [f"{DECODER},past=1023"],
    "8B int4 in groups of 128": [f"{DECODER},past=1023,group=128"],
    "8B int4, prefill and decode": [f"{DECODER},dynamic=true", "--prompt-tokens", 1024],
    "8B int4 on a GPU": [f"{DECODER},past=1023", "--platform", "b580"],
}
GROWING = {
    "bert_base": ("zoo:bert_base:layers={}", 12),
    "llama": ("zoo:llama:size=1b,layers={}", 12),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = byte_compiled_environment(folder)
        rows = []
        for title, words in {"ResNet-50": ["zoo:resnet50"], **LARGE}.items():
            usage(["profile", *words], environment)
            shutil.rmtree(folder / "cache", ignore_errors=True)
            first = usage(["profile", *words], environment)
            later = usage(["profile", *words], environment)
            rows.append((title, later.cpu_s, later.peak_mb, first.cpu_s - later.cpu_s))
        print(table(("profile of", "CPU s", "peak MB", "first run, extra s"), rows), end="\n\n")

        # The process's fixed cost would hide growth, so it is taken off both sizes.
        fixed = least_usage(["profile", "zoo:bert_base:layers=1,tokens=8"], environment)
        rows = []
        for title, (pattern, layers) in GROWING.items():
            small, large = (
                least_usage(["profile", pattern.format(count)], environment)
                for count in (layers, 10 * layers)
            )
            growth = (large.cpu_s - fixed.cpu_s) / (small.cpu_s - fixed.cpu_s)
            rows.append((title, large.cpu_s / small.cpu_s, growth, large.peak_mb / small.peak_mb))
        print(table(("ten times the layers of", "time", "time past start-up", "memory"), rows))


if __name__ == "__main__":
    main()
