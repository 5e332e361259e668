"""Verbs for what waits in a workspace: stale reports, and proposals for the owner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Self

from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import clean, count, one_line
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.workspace import name_in
from akashic_aurora.workspace import goals, propagation, proposals
from akashic_aurora.workspace.layout import APP, PROJECT, Layout
from akashic_aurora.workspace.pages import Tree
from akashic_aurora.workspace.scaffolding import require_workspace

MAX_TEXT = 4_000


@dataclass
class Waiting:
    """`new` would take the place of `old`, or go at the end of the file if nothing is old."""

    id: str
    path: str
    old: str
    new: str
    agent: str
    time: str

    @classmethod
    def of(cls, proposal: proposals.Proposal) -> Self:
        return cls(**vars(proposal) | {"time": clock.iso(proposal.time)})

    def text(self) -> str:
        sides = ("-", self.old), ("+", self.new)
        lines = (f"  {sign} {line}" for sign, text in sides for line in text.splitlines())
        return "\n".join([f"{self.id}: {self.agent} would change {self.path}", *lines])


@dataclass
class Stale:
    path: str
    changed: list[str]


@dataclass
class Status(Result):
    projects: list[str]
    apps: list[str]
    stale: list[Stale]
    proposals: list[Waiting]

    def text(self) -> str:
        lines = [f"Projects: {', '.join(self.projects) or 'none'}"]
        lines += [f"Apps: {', '.join(self.apps)}"] * bool(self.apps)
        lines += [f"Stale: {each.path}, after {', '.join(each.changed)}" for each in self.stale]
        lines += [each.text() for each in self.proposals]
        if self.proposals:
            lines.append("The owner decides with `aurora workspace confirm ID [--decline]`.")
        return clean("\n".join(lines))


def status(context: Context) -> Status:
    """List the projects and apps, the stale reports, and the proposals that wait for the owner."""
    tree = _workspace(context)
    scopes = Layout(tree).scopes
    return Status(
        [scope[:-1] for scope, kind in scopes.items() if kind == PROJECT],
        [scope[:-1] for scope, kind in scopes.items() if kind == APP],
        [Stale(*each) for each in propagation.stale(context.store, tree).items()],
        [*map(Waiting.of, proposals.waiting(context.store))],
    )


@dataclass
class Proposed(Result):
    id: str
    path: str

    def text(self) -> str:
        return f"It waits for the owner, who can run `aurora workspace confirm {self.id}`."


def propose(
    context: Context,
    path: Annotated[str, "me/profile.md, or a project's spec.md."],
    text: Annotated[str, "A fact about the owner, or the project's new goal."],
    *,
    agent: Agent = "",
) -> Proposed:
    """Suggest a fact about the owner, or a goal. Nothing changes until the owner confirms it."""
    tree, name = _workspace(context), name_in(context, path)
    said = arguments.text(text, "TEXT", MAX_TEXT, required=True)
    before = page.text if (page := tree.page(name)) else ""
    if goals.is_profile(tree, name):
        fact = f"- {one_line(said).removeprefix('- ')}"
        gap = "\n" * (before[-1:] not in "\n")
        after = before if fact in before.splitlines() else f"{before}{gap}{fact}\n"
    elif page and goals.is_spec(tree, name):
        after = goals.restated(before, said)
    else:
        raise UsageError(f"{path} is not me/profile.md or a project's spec.md: name one of those")
    if after.split() == before.split():
        raise AuroraError(f"{name} says that already: there is nothing to propose")
    author = context.acting(agent).agent
    return Proposed(proposals.propose(context.store, tree, name, after, author), name)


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
        lines += [f"Now stale: {', '.join(self.stale)}"] * bool(self.stale)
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
            tree, reports = Tree(context.project.root), []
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


def _workspace(context: Context) -> Tree:
    return require_workspace(Tree(context.project.root))
