"""`aurora roles`: list the roles that a runner can take, and check their files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.fleet.runner.role import known, locate, own_folder, read
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import one_line, table
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.role_verbs import verbs_for


@dataclass
class RoleView:
    name: str
    file: str
    description: str
    provider: str | None
    model: str
    tools: list[str]
    commands: list[str]
    takes_tasks: bool
    budget: dict[str, int]


@dataclass
class Roles(Result):
    roles: list[RoleView]
    folder: str
    problems: list[str]

    def text(self) -> str:
        rows = [[each.name, each.model, one_line(each.description)] for each in self.roles]
        return f"{table(rows)}\nYour own go in {self.folder}.".strip()

    def failure(self) -> str:
        return "; ".join(self.problems)


def roles(
    context: Context,
    role: Annotated[str, "Check only this role, by name or path. Default: all."] = "",
) -> Roles:
    """List the roles that a runner can take, and check their files."""
    views, problems = [], []
    for name, path in [locate(role)] if role else known().items():
        try:
            verbs_for(context.project, found := read(path), path)
        except UsageError as error:
            problems.append(str(error))
        else:
            shown = found.model_dump(exclude={"prompt", "base_url"})
            views.append(RoleView(name, str(path), **shown))
    return Roles(views, str(own_folder()), problems)
