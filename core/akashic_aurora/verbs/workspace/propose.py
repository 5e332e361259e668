"""The `aurora workspace propose` verb."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import one_line
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.workspace.paths import name_in, workspace_tree
from akashic_aurora.workspace import goals, proposals

MAX_TEXT = 4_000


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
    tree, name = workspace_tree(context), name_in(context, path)
    said = arguments.text(text, "TEXT", MAX_TEXT, required=True)
    before = page.text if (page := tree.page(name)) else ""
    if goals.is_profile(tree, name):
        fact = f"- {one_line(said).removeprefix('- ')}"
        gap = "\n" if before[-1:] not in "\n" else ""
        after = before if fact in before.splitlines() else f"{before}{gap}{fact}\n"
    elif page and goals.is_spec(tree, name):
        after = goals.restated(before, said)
    else:
        raise UsageError(f"{path} is not me/profile.md or a project's spec.md: name one of those")
    if after.split() == before.split():
        raise AuroraError(f"{name} says that already: there is nothing to propose")
    author = context.acting(agent).agent
    return Proposed(proposals.propose(context.store, tree, name, after, author), name)
