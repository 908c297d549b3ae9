"""How well a fact is known."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from pydantic import ConfigDict, with_config


class Basis(StrEnum):
    """Strongest first."""

    RECORDED = "recorded"  # Seen in that real compiler.
    REPORTED = "reported"  # A public report shows it.
    SOURCE = "source"  # Read in that release's source.
    INFERRED = "inferred"  # Carried over from another release, or reasoned.


_WEAKNESS = {basis: position for position, basis in enumerate(Basis)}


def weakest(*bases: Basis) -> Basis:
    return max(bases, key=_WEAKNESS.__getitem__)


def strongest(*bases: Basis) -> Basis:
    return min(bases, key=_WEAKNESS.__getitem__)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Evidence:
    basis: Basis
    source: str


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, kw_only=True)
class Sourced:
    """A record whose basis and source cover every field that `evidence` does not list."""

    basis: Basis = field(compare=False, repr=False)
    source: str = field(compare=False, repr=False)
    evidence: Mapping[str, Evidence] = field(default_factory=dict, compare=False, repr=False)

    def evidence_for(self, field_name: str) -> Evidence:
        return self.evidence.get(field_name) or Evidence(self.basis, self.source)
