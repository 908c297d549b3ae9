"""Which known failures a log shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from xpusim.driver_versions.behaviours import Failure
from xpusim.driver_versions.datafiles import read_records
from xpusim.driver_versions.log_matching import Log, Match
from xpusim.driver_versions.spans import BehaviourTable, Definition, Span, behaviour_table

_FAILED_PASS = re.compile(r"\b([A-Z]\w{1,80}) Pass failed|Failed Pass ([A-Z]\w*)")
# A message this long is particular enough to count whichever pass raised it.
_UNMISTAKABLE_CHARACTERS = 32


@dataclass(frozen=True)
class Sighting:
    """A known failure's text in a log."""

    table: BehaviourTable
    definition: Definition
    span: Span
    failure: Failure
    match: Match

    @property
    def is_predicted(self) -> bool:
        """Whether a check finds it in a model; otherwise it is known by its text alone."""
        return self.table is behaviour_table()

    @property
    def names_a_cause(self) -> bool:
        return self.is_predicted or self.failure.outcome != "unknown"


@cache
def log_error_table() -> BehaviourTable:
    return BehaviourTable(read_records("log_errors.yaml", Definition))


def failed_passes(log: Log) -> list[str]:
    return list(dict.fromkeys(m[1] or m[2] for m in _FAILED_PASS.finditer(log.text)))


def identify(log: Log) -> list[list[Sighting]]:
    """For each known message, in the log's order, the failures that print it."""
    passes = set(failed_passes(log))

    def rank(sighting: Sighting) -> tuple[int, bool, bool]:
        in_its_pass = sighting.failure.pass_name in passes
        return sighting.match.characters, in_its_pass, sighting.is_predicted

    def is_plausible(sighting: Sighting) -> bool:
        own_pass = sighting.failure.pass_name
        in_another_pass = own_pass and passes and own_pass not in passes
        return not in_another_pass or sighting.match.characters >= _UNMISTAKABLE_CHARACTERS

    groups: list[list[Sighting]] = []
    seen = set()
    for sighting in sorted(filter(is_plausible, _sightings(log)), key=rank, reverse=True):
        if sighting.definition.name in seen:
            continue
        rivals = next((group for group in groups if group[0].match.overlaps(sighting.match)), None)
        if rivals is None:
            groups.append([sighting])
        elif rank(rivals[0]) == rank(sighting):
            rivals.append(sighting)
        else:
            continue
        seen.add(sighting.definition.name)
    return sorted(groups, key=lambda group: group[0].match.start)


def _sightings(log: Log) -> Iterator[Sighting]:
    find = cache(log.find)
    for table in (behaviour_table(), log_error_table()):
        for definition in table.definitions.values():
            for span in definition.spans:
                if failure := span.failure:
                    for match in filter(None, map(find, (failure.message, *failure.log))):
                        yield Sighting(table, definition, span, failure, match)
