"""The whole tree as one agent sees it: what is stored, and what is read from elsewhere."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from akashic_aurora.coordination import mailbox
from akashic_aurora.gates.screening import screen_input, screen_mail
from akashic_aurora.space import mounts, paths, thread, walking
from akashic_aurora.space.limits import Limits
from akashic_aurora.space.paths import LIB, LIMITS, MEMORY, MOUNTS, Address
from akashic_aurora.space.tree import MAP, SpaceTree
from akashic_aurora.space.walking import Branch, MissingError
from akashic_aurora.store.store import Store

MAX_INBOX = 200
_MESSAGE_FIELDS = "id thread kind sender task text".split()


class View:
    def __init__(self, store: Store, tree: SpaceTree, agent: str) -> None:
        self.store = store
        self.tree = tree
        self.agent = agent
        self.limits = Limits.of(tree.entries((LIMITS,)))
        # The messages that the activation under way has queued.
        self.outbox: list[dict[str, str]] = []

    def find(self, address: Address) -> Any:
        roots: dict[str, Callable[[], Any]] = {
            MEMORY: partial(self._stored, (MEMORY,)),
            LIB: partial(self._stored, (LIB,)),
            MOUNTS: lambda: mounts.branch(self.store, self.tree.entries((MOUNTS,)), self.limits),
            "inbox": self._inbox,
            "thread": self._thread,
            "system": self._system,
        }
        return walking.find(Branch.of(roots), address)

    def read(self, address: Address) -> Any:
        return walking.value(self.find(address), address)

    def discover(self, address: Address) -> list[str]:
        """Each name as a path spells it."""
        return [*map(paths.escape, walking.names(self.find(address)))]

    def stat(self, address: Address) -> dict[str, Any]:
        node = self.find(address)
        return {
            "kind": walking.kind(node),
            "size": len(node if isinstance(node, str) else walking.names(node)),
            "writable": paths.is_writable(address),
        }

    def source(self, name: str) -> tuple[str, str]:
        """The path and the text of a script, given its name or its path."""
        address = paths.parse(name if name.startswith(f"/{LIB}/") else f"/{LIB}/{name}")
        if not isinstance(source := self.find(address), str):
            raise MissingError(address)
        return paths.show(address), source

    def _stored(self, address: Address) -> Any:
        tree = self.tree
        if (row := tree.row(address)) is None:
            raise KeyError(address[-1])
        if row != MAP:
            return json.loads(row)
        return Branch(
            partial(tree.children, address),
            lambda name: self._stored((*address, name)),
            partial(tree.entries, address),
        )

    def _inbox(self) -> list[dict[str, Any]]:
        """The oldest unread mail. Looking at it does not mark it as read."""
        unread = mailbox.peek(self.store.index, self.agent).consume(MAX_INBOX)[0]
        screened = screen_mail(self.store, unread)
        return [{name: getattr(each, name) for name in _MESSAGE_FIELDS} for each in screened]

    def _thread(self) -> list[dict[str, Any]]:
        entries = thread.entries(self.store.index, self.tree.space)
        for each in (each for each in entries if each["kind"] == "heard"):
            screened = screen_input(self.store, each["text"], f"message {each['subject']}")
            each["text"] = screened.applied_to(each["text"])
        return entries

    def _system(self) -> dict[str, Any]:
        tree = self.tree
        return {
            "identity": {"space": tree.space, "version": tree.version, "agent": self.agent},
            "limits": asdict(self.limits),
            "lineage": [{"space": space, "version": at} for space, at in tree.layers[1:]],
            "mounts": tree.entries((MOUNTS,)),
            "outbox": self.outbox,
            "usage": {"nodes": tree.nodes, "bytes": tree.size},
        }
