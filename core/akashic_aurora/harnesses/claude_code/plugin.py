"""Finding Aurora among Claude Code's plugins."""

from __future__ import annotations

from pathlib import Path

from akashic_aurora.harnesses.config import Config
from akashic_aurora.store.project import Project

NAME = "aurora@akashic-aurora"


def root(project: Project, home: Path) -> str:
    """Its folder, if it is on in this project, or "". `home` is the client's own folder."""
    copies = Config(home / "plugins/installed_plugins.json").get("plugins", NAME)
    roots = [each.get("installPath") for each in copies or () if isinstance(each, dict)]
    return roots[-1] if roots and roots[-1] and _is_on(project, home) else ""


def _is_on(project: Project, home: Path) -> bool:
    """The narrowest settings that mention it decide."""
    own = Path(project.root, ".claude")
    files = own / "settings.local.json", own / "settings.json", home / "settings.json"
    choices = (Config(path).get("enabledPlugins", NAME) for path in files)
    return bool(next((each for each in choices if each is not None), False))
