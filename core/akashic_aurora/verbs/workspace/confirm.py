"""The `aurora workspace confirm` verb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import clean, count
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.workspace.views import Waiting
from akashic_aurora.workspace import propagation, proposals
from akashic_aurora.workspace.file_tree import FileTree


@dataclass
class Decided(Result):
    """`conflicts` says why each of the others still waits."""

    confirmed: list[Waiting]
    declined: list[Waiting]
    conflicts: list[str]
    stale: list[str]

    def text(self) -> str:
        lines = [f"Confirmed {each.text()}" for each in self.confirmed]
        lines += [f"Declined {each.id}, for {each.path}" for each in self.declined]
        if self.stale:
            lines.append(f"Now stale: {', '.join(self.stale)}")
        return clean("\n".join(lines)) or "No proposal was decided."

    def failure(self) -> str:
        more = f" ({count(len(self.conflicts), 'proposal')} still waiting)"
        return self.conflicts[0] + more if self.conflicts else ""


def confirm(
    context: Context,
    id: Annotated[str, "The proposal, from `workspace status`."] = "",
    *,
    all_: Annotated[bool, "Every proposal that waits, the oldest first."] = False,
    decline: Annotated[bool, "Turn it down, and leave the file as it is."] = False,
) -> Decided:
    """Write a proposed goal or fact into its file, or decline it. Only a person may."""
    context.require_person("decide on a proposal")
    if bool(id) == all_:
        raise UsageError("give a proposal's id, or --all: `aurora workspace status` lists them")
    store, decided = context.store, Decided([], [], [], [])
    with store.deciding():
        chosen = [each for each in proposals.waiting(store) if all_ or each.id == id.strip()]
        if id and not chosen:
            raise AuroraError(f"no proposal {id!r} waits: `aurora workspace status` lists them")
        for proposal in chosen:
            tree, reports = FileTree(context.project.root), []
            if not decline:
                try:
                    proposals.apply(tree, proposal)
                except AuroraError as conflict:
                    decided.conflicts.append(str(conflict))
                    continue
                reports = propagation.Dependents(tree, proposal.path).reports
            closed = store.event("proposal-closed", {"proposal": proposal.id, "declined": decline})
            store.commit(closed, *propagation.outdate(store, tree, proposal.path, reports))
            (decided.declined if decline else decided.confirmed).append(Waiting.of(proposal))
            decided.stale += [each for each in reports if each not in decided.stale]
    return decided
