"""The interface that `init`, `uninstall`, `doctor` and `harnesses` need from an adapter."""

from __future__ import annotations

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from akashic_aurora.harnesses import git
from akashic_aurora.harnesses.site import Site
from akashic_aurora.store.project import Project

Transport = Literal["command", "resident"]
TIMEOUT_SECONDS = 10
FEATURES = ("recall", "credit", "capture", "locks", "mail", "mcp", "mining", "resident")


@dataclass(frozen=True)
class Request:
    """What the person asked for. With no `transport`, it is the best that the client has."""

    mcp: bool = True
    transport: Transport | None = None


@dataclass(frozen=True)
class Installed:
    """What is wired at one site. `hooks` has each event's shell command, or "" if it has none."""

    file: Path
    hooks: Mapping[str, str]
    server: Sequence[str] = ()
    transport: Transport = "command"
    is_plugin: bool = False


class Wiring(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    # Its executables, and the files or folders that show a project to be using it.
    programs: ClassVar[Sequence[str]]
    signs: ClassVar[Sequence[str]]
    # The version of the real client that the tests drive, or "" if we have only its docs.
    verified: ClassVar[str]
    # The FEATURES that it cannot carry, and what else its users should know.
    lacks: ClassVar[Sequence[str]] = ("resident",)
    limits: ClassVar[Sequence[str]] = ()

    def is_on_path(self) -> bool:
        return any(map(shutil.which, self.programs))

    def is_detected(self, project: Project) -> bool:
        """A new worktree has no signs of its own yet."""
        places = (Path(root, sign) for root in git.worktrees(project) for sign in self.signs)
        return self.is_on_path() or any(map(os.path.exists, places))

    def client(self) -> str | None:
        """The installed client's version, if the wiring depends on it."""
        return None

    @abstractmethod
    def install(self, site: Site, request: Request) -> None:
        """Wire it, or bring the wiring up to date. A trust step goes in the notes, never taken.

        Raises AuroraError, with nothing written, if a file cannot be read.
        """

    @abstractmethod
    def uninstall(self, site: Site) -> None:
        """Restore every file that holds something of ours, and open no other."""

    @abstractmethod
    def installed(self, site: Site) -> Installed:
        """Its `hooks` are empty if it is not wired there."""

    def plugin(self, project: Project) -> Installed | None:
        """Aurora as the harness's own plugin, which `init` and `uninstall` leave alone."""
        return None

    def obstacles(self, site: Site) -> list[str]:
        """What keeps the installed hooks from running, each with its remedy."""
        return []

    def session_start(self, project: Project, session: str) -> tuple[str, dict[str, Any]]:
        """An event that is answered with the brief, and its payload, for `doctor` to rehearse."""
        payload = {"session_id": session, "cwd": project.root, "source": "startup"}
        return "SessionStart", payload | {"hook_event_name": "SessionStart"}
