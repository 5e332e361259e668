"""The `aurora workspace status` verb."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.util.text import clean
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.workspace.paths import workspace_tree
from akashic_aurora.verbs.workspace.views import Waiting
from akashic_aurora.workspace import propagation, proposals
from akashic_aurora.workspace.layout import APP, PROJECT, Layout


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
        if self.apps:
            lines.append(f"Apps: {', '.join(self.apps)}")
        lines += [f"Stale: {each.path}, after {', '.join(each.changed)}" for each in self.stale]
        lines += [each.text() for each in self.proposals]
        if self.proposals:
            lines.append("The owner decides with `aurora workspace confirm ID [--decline]`.")
        return clean("\n".join(lines))


def status(context: Context) -> Status:
    """List the projects and apps, the stale reports, and the proposals that wait for the owner."""
    tree = workspace_tree(context)
    scopes = Layout(tree).scopes
    return Status(
        [scope[:-1] for scope, kind in scopes.items() if kind == PROJECT],
        [scope[:-1] for scope, kind in scopes.items() if kind == APP],
        [Stale(*each) for each in propagation.stale(context.store, tree).items()],
        [*map(Waiting.of, proposals.waiting(context.store))],
    )
