"""A model in its file's own terms, of which changed copies can be made and written."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from xpusim.compiler.dtypes import Array, DType
from xpusim.compiler.frontend.extraction import extract
from xpusim.compiler.frontend.model import Model
from xpusim.compiler.frontend.opened import OpenedModel
from xpusim.compiler.frontend.reading import naming_failures, read_opened
from xpusim.compiler.frontend.shapes import Shapes
from xpusim.compiler.frontend.simplification import fold_decompression, guard_folding
from xpusim.compiler.graph import Graph, Node, Port, Shape, Weight
from xpusim.recording.staging import seeded_chunks
from xpusim.repair.builder import Edit

SEEDED = "seeded"


def seeded_weight(name: str, dtype: DType, shape: Shape) -> Weight:
    return Weight(SEEDED, lambda: b"".join(seeded_chunks(name, dtype, shape)))


class Draft(ABC):
    """Immutable. Where weights are missing it reads with seeded ones, and writes none."""

    name: str
    files: tuple[Path, ...]
    suffix: str
    # Bounds that the format cannot hold, which the application must give when it loads the model.
    load_shapes: Shapes

    @cached_property
    def model(self) -> Model:
        with naming_failures(self.name):
            return read_opened(self._open, self.name, self.load_shapes)

    @cached_property
    def graph(self) -> Graph:
        """The nodes as they were read, with small constants folded but nothing fused."""
        source, opened = self.model.source, self.model.reopen()
        origins: dict[int, tuple[str, ...]] = {}

        def find_origins(operation: Any, _: Node) -> tuple[str, ...]:
            return origins.get(operation.get_instance_id(), ())

        with naming_failures(self.name):
            _, natives = extract(opened.native, opened.weights, find_origins)
            for node, operation in zip(source.nodes, natives, strict=True):
                origins[operation.get_instance_id()] = node.origins
            guard_folding(opened.native, source, natives)
            passes = importlib.import_module("openvino.passes")
            manager = passes.Manager()
            manager.register_pass(passes.ConstantFolding())
            manager.run_passes(opened.native)
            folded, _ = extract(opened.native, opened.weights, find_origins, like=source)
        return fold_decompression(folded)

    @cached_property
    def nodes_at(self) -> Mapping[str, list[Node]]:
        """The nodes of `graph` by the user's node that they came from, in order."""
        found: dict[str, list[Node]] = {}
        for node in self.graph.nodes:
            found.setdefault(node.origin, []).append(node)
        return found

    @property
    @abstractmethod
    def has_weights(self) -> bool: ...

    @abstractmethod
    def _open(self) -> OpenedModel: ...

    @abstractmethod
    def check(self, edit: Edit) -> None:
        """Raise UnfitError if the format cannot express an edit."""

    @abstractmethod
    def spliced(self, edits: Sequence[Edit]) -> tuple[Self, list[list[str]]]:
        """With edits that touch different nodes. Also gives the names of each one's new nodes."""

    @abstractmethod
    def with_shapes(self, shapes: Shapes) -> Self: ...

    @abstractmethod
    def with_inputs_pinned(self, values: Mapping[Port, Array]) -> Self: ...

    @abstractmethod
    def with_port_reshaped(self, port: Port, shape: Shape) -> Self:
        """With the same elements of an input or output under another shape."""

    @abstractmethod
    def retyped(self, old: DType, new: DType) -> Self:
        """With another type for every tensor of one type, inputs and outputs too."""

    @abstractmethod
    def excerpt(self, kept: Collection[str]) -> Self:
        """Some of the user's nodes alone, with none of the user's names or metadata."""

    @abstractmethod
    def write(self, path: Path, *, seed_missing_weights: bool = False) -> None:
        """Write the model at `path`, and its weights beside it."""
