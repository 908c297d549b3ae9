"""Finds the changes that clear a model's blockers.

Each round rewrites every guilty node at once, reads the model again and asks the rules. A rewrite
may bring a blocker of its own, which a later round may clear. One that leads nowhere, or changes
the values, is barred, and the search goes back to the round before it.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from xpusim.compiler.checks.assess import Checker
from xpusim.compiler.checks.diagnostics import Diagnostic
from xpusim.compiler.frontend.model import UnreadableModelError
from xpusim.compiler.graph import Node
from xpusim.compiler.options import CompileOptions
from xpusim.driver_versions.targets import Target
from xpusim.repair.builder import Builder, Edit, Permission, Rewrite, UnfitError
from xpusim.repair.cures import CURES
from xpusim.repair.draft import Draft
from xpusim.repair.equivalence import EditComparer, tolerance
from xpusim.repair.overhauls import Overhaul
from xpusim.runtime.execution.distance import Distance

_MOST_REWRITES_OF_A_NODE = 4
_MOST_ROUNDS = 120


@dataclass(frozen=True, eq=False)
class Step:
    """One change. `site` is None for a whole model, and `parent` made the node at `site`."""

    rule: str
    summary: str
    needs: frozenset[Permission]
    site: str | None = None
    op: str | None = None
    key: Hashable = None
    parent: "Step | None" = None
    rules_before: frozenset[str] = frozenset()  # All that blocked the site.
    difference: Distance | None = None

    def lineage(self) -> list["Step"]:
        return [*(self.parent.lineage() if self.parent else ()), self]


@dataclass(frozen=True, eq=False)
class State:
    draft: Draft
    blockers: Sequence[Diagnostic]
    steps: Sequence[Step] = ()
    made_by: Mapping[str, Step] = field(default_factory=dict)


class Search:
    def __init__(
        self,
        targets: Sequence[Target],
        options: CompileOptions,
        allowed: frozenset[Permission],
        seed: int,
    ) -> None:
        self._targets = [target for target in targets if target.served]
        self._options = options
        self._allowed = allowed
        self._seed = seed
        self.wanted_permission = False  # Whether a change was passed over for lack of one.

    def run(self, draft: Draft) -> State:
        """The best that can be done. Whole models change only where no local rewrite helps."""
        base = State(draft, self._blockers(draft))
        best, tried = self._rewritten(base), set[str]()
        while found := next(self._overhauled(base, best, tried), None):
            base, best = found
        return best

    def _blockers(self, draft: Draft) -> list[Diagnostic]:
        checker = Checker(draft.model)
        found: dict[Hashable, Diagnostic] = {}
        for target in self._targets:
            for diagnostic in checker.assess(target, self._options).diagnostics:
                found.setdefault((diagnostic.rule, diagnostic.node, diagnostic.op), diagnostic)
        return list(found.values())

    def _permits(self, needs: frozenset[Permission]) -> bool:
        self.wanted_permission |= not needs <= self._allowed
        return needs <= self._allowed

    def _overhauled(
        self, base: State, best: State, tried: set[str]
    ) -> Iterator[tuple[State, State]]:
        for rule, count in Counter(blocker.rule for blocker in best.blockers).items():
            overhauls = (cure for cure in CURES.get(rule, ()) if isinstance(cure, Overhaul))
            for proposal in (p for overhaul in overhauls for p in overhaul.propose(base.draft)):
                if proposal.summary in tried or not self._permits(proposal.needs):
                    continue
                tried.add(proposal.summary)
                step = Step(rule, proposal.summary, proposal.needs)
                try:
                    draft = proposal.apply(base.draft)
                    changed = State(draft, self._blockers(draft), (*base.steps, step))
                except (UnfitError, UnreadableModelError):
                    continue
                result = self._rewritten(changed)
                if sum(blocker.rule == rule for blocker in result.blockers) < count:
                    yield changed, result

    def _rewritten(self, base: State) -> State:
        history, barred = [base], set[Hashable]()
        for _ in range(_MOST_ROUNDS):
            state = history[-1]
            if proposals := self._proposals(state, barred):
                following, failed = self._applied(state, proposals)
                barred.update(step.key for step in failed)
                history += [following] if following else []
            elif failed := list(_dead_ends(state)):
                barred.update(step.key for step in failed)
                while any(step.key in barred for step in history[-1].steps):
                    history.pop()
            else:
                return state
        return next(state for state in reversed(history) if not any(_dead_ends(state)))

    def _proposals(self, state: State, barred: set[Hashable]) -> list[tuple[Step, Edit]]:
        """At most one edit for each of the user's nodes."""
        rules_at: dict[str, set[str]] = {}
        for blocker in state.blockers:
            for site in blocker.nodes:
                rules_at.setdefault(site, set()).add(blocker.rule)
        proposals, touched = [], set[str]()
        for blocker in state.blockers:
            for site, nodes in _suspects(state.draft, blocker).items():
                found = (
                    None
                    if site in touched
                    else self._first_edit(state, blocker, site, nodes, barred)
                )
                if found and touched.isdisjoint(found[1].touched):
                    touched |= found[1].touched
                    proposals.append(
                        (replace(found[0], rules_before=frozenset(rules_at[site])), found[1])
                    )
        return proposals

    def _first_edit(
        self, state: State, blocker: Diagnostic, site: str, nodes: list[Node], barred: set[Hashable]
    ) -> tuple[Step, Edit] | None:
        parent = state.made_by.get(site)
        lineage = parent.lineage() if parent else []
        if len(lineage) >= _MOST_REWRITES_OF_A_NODE:
            return None
        for cure in CURES.get(blocker.rule, ()):
            key = (parent and parent.key, site, blocker.op, cure)
            if not isinstance(cure, Rewrite) or key in barred:
                continue
            if any((s.summary, s.op) == (cure.summary, blocker.op) for s in lineage):
                continue
            edit = edit_of(state.draft, site, nodes, cure)
            if edit and self._permits(edit.needs):
                return Step(
                    blocker.rule, cure.summary, edit.needs, site, blocker.op, key, parent
                ), edit
            barred.add(key)
        return None

    def _applied(
        self, state: State, proposals: Sequence[tuple[Step, Edit]]
    ) -> tuple[State | None, list[Step]]:
        """The next state, or else the steps that spoil it."""
        try:
            draft, new_names = state.draft.spliced([edit for _, edit in proposals])
            comparer = EditComparer(state.draft.graph, draft.graph, self._seed)
        except (UnfitError, UnreadableModelError):
            if len(proposals) == 1:
                return None, [proposals[0][0]]
            return self._applied(state, proposals[: len(proposals) // 2])
        steps = [replace(step, difference=comparer.difference(edit)) for step, edit in proposals]
        if wrong := [step for step in steps if _is_wrong(step)]:
            return None, wrong
        made = {name: step for step, names in zip(steps, new_names, strict=True) for name in names}
        following = State(
            draft, self._blockers(draft), (*state.steps, *steps), {**state.made_by, **made}
        )
        return following, []


def edit_of(draft: Draft, site: str, nodes: Sequence[Node], rewrite: Rewrite) -> Edit | None:
    """The rewrite of those nodes that it suits, if the model's format can express that."""
    builder = Builder(draft.graph, site)
    for node in nodes:
        try:
            builder.rewrite(node, rewrite)
        except UnfitError:
            continue
    try:
        edit = builder.finish()
        draft.check(edit)
    except UnfitError:
        return None
    return edit


def _suspects(draft: Draft, blocker: Diagnostic) -> dict[str, list[Node]]:
    """A rule sees fused nodes. Among their parts, those of the same type are suspected first."""
    at = {site: draft.nodes_at.get(site, []) for site in blocker.nodes}
    alike = {site: [node for node in nodes if node.op == blocker.op] for site, nodes in at.items()}
    chosen = alike if any(alike.values()) else at
    return {site: nodes for site, nodes in chosen.items() if nodes}


def _is_wrong(step: Step) -> bool:
    return step.difference is not None and not step.difference.relative_error <= tolerance(
        step.needs
    )


def _dead_ends(state: State) -> Iterator[Step]:
    """The steps whose nodes are still blocked, other than by what they did not set out to cure."""
    for blocker in state.blockers:
        for step in filter(None, map(state.made_by.get, blocker.nodes)):
            first = step.lineage()[0]
            is_cured_here = any(earlier.rule == blocker.rule for earlier in step.lineage())
            if is_cured_here or blocker.rule not in first.rules_before:
                yield step
