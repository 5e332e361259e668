"""`aurora uninstall`: take out what `init` added, and keep the data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.harnesses import git_guard, registry, wiring_status
from akashic_aurora.harnesses.site import Scope, Site
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.wiring import named_wirings, noting_refusal


@dataclass
class Unwired(Result):
    changed: list[str]
    store: str
    refused: list[str]

    def text(self) -> str:
        lines = [f"Restored {path}" for path in self.changed] or ["Nothing was wired here."]
        return "\n".join([*lines, f"The data is kept in {self.store}"])

    def failure(self) -> str:
        return "; ".join(self.refused)


def uninstall(
    context: Context,
    *,
    harness: Annotated[list[str] | None, "Only this harness. Repeatable."] = None,
    scope: Annotated[Scope, "From this project's settings, or from the user's."] = "project",
) -> Unwired:
    """Take out what `init` added, and keep the data."""
    project, chosen = context.project, named_wirings(harness) or registry.wirings()
    site, refused = Site(project, scope), list[str]()
    for wiring in chosen:
        with noting_refusal(refused, wiring):
            wiring.uninstall(site)
    for wiring, other, installed in wiring_status.connections(project):
        if wiring in chosen and installed.is_plugin:
            context.warn(f"{wiring.title} still has the plugin: `claude plugin uninstall aurora`")
        elif wiring in chosen and other.scope != scope:
            context.warn(
                f"{wiring.title} is still wired at {other.scope} scope:"
                f" `aurora uninstall --scope {other.scope}` takes that out"
            )
    # All worktrees run one git guard, so the last to be unwired takes it along.
    scopes = {
        each.site.scope for wired in wiring_status.elsewhere(project).values() for each in wired
    }
    guard = (
        [] if harness or scope == "user" or "project" in scopes else git_guard.uninstall(project)
    )
    return Unwired(site.changed + guard, project.store, refused)
