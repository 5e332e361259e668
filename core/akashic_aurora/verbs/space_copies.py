"""Verbs for a space as a whole: its history, forks, snapshots and mounts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from akashic_aurora.space import mounts, snapshots, spaces
from akashic_aurora.space.branches import MissingError
from akashic_aurora.space.paths import MOUNTS
from akashic_aurora.space.spaces import MAIN, Request, Space
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.tree import Tree
from akashic_aurora.store.masking import mask
from akashic_aurora.util import clock, files
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count, gist, table
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.import_export import read_bytes
from akashic_aurora.verbs.space import Answer, At, Expect, Name, submit


@dataclass
class CommitView:
    space: str
    version: int
    time: str
    agent: str
    action: str
    changed: list[str]
    messages: list[str]

    def row(self) -> list[str]:
        what = gist(" ".join([*self.changed, *self.messages]), 80)
        return [self.space, str(self.version), self.time, self.agent, self.action, what]


@dataclass
class History(Result):
    commits: list[CommitView]

    def text(self) -> str:
        return table([each.row() for each in self.commits]) or "Nothing has been committed."


def history(
    context: Context, *, limit: Annotated[int, "The most commits to list."] = 20, space: Name = MAIN
) -> History:
    """List a space's commits, the newest first, and those that it inherited."""
    commits = Space(context.store, space, context.caller()).history(arguments.limit(limit))
    shown: list[dict[str, Any]] = [vars(e) | {"time": clock.iso(e.time)} for e in commits]
    return History([CommitView(**each) for each in shown])


@dataclass
class SpaceView(Result):
    """`parent` is "" unless it is a fork."""

    space: str
    version: int
    nodes: int
    parent: str
    forked_at: int | None

    @classmethod
    def of(cls, tree: Tree) -> Self:
        parent, forked_at = tree.layers[1] if tree.layers[1:] else ("", None)
        return cls(tree.space, tree.version, tree.nodes, parent, forked_at)

    def row(self) -> list[str]:
        origin = f"forked from {self.parent} at {self.forked_at}" * bool(self.parent)
        return [self.space, f"version {self.version}", count(self.nodes, "node"), origin]

    def text(self) -> str:
        return table([self.row()])


def fork(
    context: Context,
    name: Annotated[str, "The new space."],
    *,
    at: At = None,
    space: Annotated[str, "The space to fork."] = MAIN,
    agent: Agent = "",
) -> SpaceView:
    """Start a space with another's memory and scripts, which then change apart."""
    return SpaceView.of(Space(context.store, space, context.acting(agent)).fork(name, at))


@dataclass
class Spaces(Result):
    spaces: list[SpaceView]

    def text(self) -> str:
        rows = [each.row() for each in self.spaces]
        return table(rows) or "There is none yet: `aurora space write` starts one."


def list_spaces(context: Context) -> Spaces:
    """List the spaces, with their versions and parents."""
    return Spaces([*map(SpaceView.of, spaces.every_tree(context.store))])


@dataclass
class Snapshot(Result):
    space: str
    version: int
    hash: str
    file: str

    def text(self) -> str:
        return f"Saved version {self.version} of {self.space} to {self.file} ({self.hash[:12]})."


def snapshot(
    context: Context,
    *,
    to: Annotated[Path, "The file to write."],
    at: At = None,
    space: Name = MAIN,
) -> Snapshot:
    """Save a space's memory, scripts and limits as one file, with its hash tree."""
    if to.is_dir() or not to.parent.is_dir():
        raise UsageError("--to must name a file in a folder that exists")
    if snapshots.would_destroy(to):
        raise AuroraError(f"{to} is there, and is no snapshot: choose another name")
    (source := Space(context.store, space, context.caller())).require()
    digest, content = snapshots.take(tree := source.view(at).tree)
    files.replace(str(to.resolve()), content)
    return Snapshot(tree.space, tree.version, digest, str(to))


def restore(
    context: Context,
    file: Annotated[Path, "What `space snapshot` wrote, or - for stdin."],
    *,
    expect: Expect = None,
    space: Name = MAIN,
) -> Answer:
    """Check a snapshot, and commit its state as a space's next version. Only a person may.

    Its mounts come back detached. The version before it stays in the history.
    """
    context.require_person("restore a space")
    work = partial(snapshots.restore, snapshots.load(read_bytes(context, file)))
    return submit(context, space, "", Request("restore", work, expect=expect))


def mount(
    context: Context,
    name: Annotated[str, "Its name under /mounts."],
    folder: Annotated[Path | None, "The folder."] = None,
    *,
    remove: Annotated[bool, "Take the mount away."] = False,
    space: Name = MAIN,
) -> Answer:
    """Let a space read a folder, as /mounts/NAME. Only a person may."""
    context.require_person("mount a folder")
    if remove == bool(folder):
        raise UsageError("give the folder, or else --remove")
    if not name.replace("-", "_").isidentifier() or mask(name) != name:
        raise UsageError("a mount's name is a word, such as docs")
    if name in mounts.BUILT_IN:
        raise AuroraError(f"/mounts/{name} is built in: choose another name")
    source = folder and mounts.chosen_folder(context.project, folder)

    def work(transaction: Transaction) -> None:
        if source:
            transaction.put((MOUNTS, name), mounts.descriptor(source))
        elif transaction.tree.row((MOUNTS, name)):
            transaction.drop((MOUNTS, name))
        else:
            raise MissingError((MOUNTS, name))

    return submit(context, space, "", Request("mount", work))
