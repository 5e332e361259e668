"""Which harnesses are installed and wired, and in which scope, for the verbs that report it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from akashic_aurora.harnesses import git, registry
from akashic_aurora.harnesses.config import UnreadableError
from akashic_aurora.harnesses.site import SCOPES, Site, holds_ours
from akashic_aurora.harnesses.wiring import Installed, Wiring
from akashic_aurora.store.project import Project, locate
from akashic_aurora.util.errors import AuroraError


class Connection(NamedTuple):
    wiring: Wiring
    site: Site
    installed: Installed

    @property
    def scope(self) -> str:
        return "plugin" if self.installed.is_plugin else self.site.scope


def connections(
    project: Project, warn: Callable[[str], None] = lambda _: None
) -> Iterator[Connection]:
    """Each harness at each scope where it has hooks of ours. A broken file of them is warned of."""
    for wiring in registry.wirings():
        for site in (Site(project, scope) for scope in SCOPES):
            try:
                if (installed := wiring.installed(site)).hooks:
                    yield Connection(wiring, site, installed)
                if site.scope == "user" and (plugin := wiring.plugin(project)):
                    yield Connection(wiring, site, plugin)
            except UnreadableError as error:
                if holds_ours(error.path):
                    warn(str(error))
            except (AuroraError, OSError) as error:
                warn(str(error))


def elsewhere(project: Project) -> dict[str, list[Connection]]:
    """The connections of each other worktree, by its root."""
    others = (root for root in git.worktrees(project)[1:] if Path(root, ".git").exists())
    return {root: [*connections(locate(root))] for root in others}
