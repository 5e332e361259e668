"""A drill's fixtures: scratch clones and a Redis server, which the keeper clears away."""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from akashic_aurora.drills.redis import ScratchRedis
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.team import syncer_start
from akashic_aurora.util.git import run_git
from akashic_aurora.util.process.spawn import LAUNCHER

AURORA = (sys.executable, "-P", "-m", "akashic_aurora")
FILE, REDIS, HYBRID = "file", "redis", "hybrid"
PATIENCE_SECONDS = 60


class BrokenPromiseError(Exception):
    """What a drill found."""


def require(kept: object, otherwise: str) -> None:
    if not kept:
        raise BrokenPromiseError(otherwise)


def wait_until(condition: Callable[[], object], otherwise: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        require(time.monotonic() < deadline, otherwise())
        time.sleep(0.01)


class Clone:
    """A repository and its store, as on one machine."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.store = root / ".git" / "aurora"
        self.syncer: subprocess.Popen[bytes] | None = None
        if run_git(os.curdir, "init", "--quiet", "--template=", str(root)) is None:
            raise OSError(f"git could not make a repository in {root}")

    def run(self, *words: str) -> Any:
        """The JSON of a verb that must succeed."""
        done = subprocess.run(
            [*AURORA, *words, "--json"], cwd=self.root, capture_output=True, text=True
        )
        require(not done.returncode, f"`aurora {' '.join(words)}` failed: {done.stderr.strip()}")
        return json.loads(done.stdout)

    def opened(self) -> closing[Store]:
        store = Store(locate(str(self.root)), PROJECTIONS)
        store.index.catch_up()
        return closing(store)

    def start_syncer(self) -> None:
        """As a hook would, but so that we know its process. The product starts any successor."""
        (self.store / syncer_start.WANTED).touch()
        self.syncer = subprocess.Popen([sys.executable, "-I", LAUNCHER, "sync", self.root])


class Stage:
    def __init__(self, folder: Path, seed: int, soak_seconds: float = 0) -> None:
        self.folder = folder
        self.random = random.Random(seed)
        self.soak_seconds = soak_seconds

    @cached_property
    def redis(self) -> ScratchRedis:
        return ScratchRedis(self.folder / "server")

    def clones(self, *backends: str, project: str = "drill", under: str = "") -> list[Clone]:
        """One for each backend. Those that need the server make one team."""
        clones = [Clone(self.folder / under / f"{project}-{n}") for n in range(len(backends))]
        for clone, backend in zip(clones, backends, strict=True):
            if backend != FILE:
                clone.run(
                    "team", "join", self.redis.url, "--project", project, "--backend", backend
                )
                clone.start_syncer()
        return clones
