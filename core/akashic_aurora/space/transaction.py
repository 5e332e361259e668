"""The changes of one request, checked as they are made to a working copy."""

from __future__ import annotations

import hashlib
from typing import Any

from akashic_aurora.coordination import bus, identity, seats
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.coordination.mailbox import RUNNER
from akashic_aurora.space import paths, tables, values
from akashic_aurora.space.limits import RefusalError
from akashic_aurora.space.paths import LIB, Address
from akashic_aurora.space.sandbox import Script
from akashic_aurora.space.tree import MAP, SpaceTree
from akashic_aurora.space.view import View
from akashic_aurora.store.store import Store
from akashic_aurora.util.ids import short_id
from akashic_aurora.util.text import clean

KINDS = ("note", "request", "reply", "handoff", "blocker", "decision")


class Transaction(View):
    """`masked` says where a secret was taken out."""

    def __init__(self, store: Store, tree: SpaceTree, caller: Caller) -> None:
        super().__init__(store, tree, caller.agent)
        self.changes: list[dict[str, Any]] = []
        self.acks: list[dict[str, str]] = []
        self.logs: list[str] = []
        self.masked: set[str] = set()
        self._caller = caller
        self._staged: set[str] = set()
        self._before = tree.nodes, tree.size
        self._written = 0, 0

    def write(self, path: object, value: object) -> None:
        address = self._writable(path)
        value = values.checked(value, self.limits, len(address) - 1)
        if address[0] == LIB and (len(address) != 2 or not isinstance(value, str)):
            raise RefusalError("a script is text, and goes in /lib/NAME")
        if len(address) == 1 and not isinstance(value, dict):
            raise RefusalError("/memory is a map: write to a name below it")
        value = self.hide(value, paths.show(address), address[-1])
        if address != paths.names(path):
            self.masked.add(paths.show(address))
        if address[0] == LIB:
            self._staged.add(address[1])
            self.limits.require("scripts", len(self._staged), "the number of scripts written")
        holder = self._holder(address)
        self.put(holder, value if holder == address else self._edited(holder, address, value))

    def remove(self, path: object) -> None:
        address = self._writable(path)
        self.find(address)
        if (holder := self._holder(address)) == address:
            self.drop(address)
        else:
            self.put(holder, self._edited(holder, address))

    def put(self, address: Address, value: Any) -> None:
        """For the host, which has checked the value and may change any root."""
        if paths.is_writable(address):
            self._count(address, value)
        self.tree.put(address, value)
        self.changes.append(tables.change(address, value))

    def drop(self, address: Address) -> None:
        self.tree.drop(address)
        self.changes.append(tables.change(address))

    def send(self, to: object, text: object, kind: object, reply_to: object) -> str:
        self.limits.require("messages", len(self.outbox) + 1, "the number of messages")
        if not (isinstance(to, str) and isinstance(text, str) and isinstance(reply_to, str)):
            raise RefusalError("send takes an agent's name and a text")
        to, text = identity.EVERYONE if to == "*" else identity.tidy(to), clean(text).strip()
        if to in ("", identity.BIFROST) or not 0 < len(text) <= bus.MAX_TEXT:
            raise RefusalError(f"send needs an agent, and 1 to {bus.MAX_TEXT:,} characters")
        kind = kind or ("reply" if reply_to else "note")
        if not isinstance(kind, str) or kind not in KINDS or (kind == "reply" and not reply_to):
            raise RefusalError(f"a message is one of {', '.join(KINDS)}; a reply needs reply_to")
        if reply_to:  # which acknowledges it
            reply_to = self._own_mail(reply_to)
        letter = {"to": to, "kind": kind, "reply_to": reply_to, "text": self.hide(text, "messages")}
        id = self._id("msg", len(self.outbox), letter)
        self.outbox.append({"id": id} | letter)
        return id

    def ack(self, message_id: object) -> None:
        message = self._own_mail(message_id)
        if (ack := {"id": self._id("ack", message), "message": message}) not in self.acks:
            self.acks.append(ack)

    def hide(self, value: Any, place: str, key: str = "") -> Any:
        if (hidden := values.masked(value, key)) != value:
            self.masked.add(place)
        return hidden

    def validate(self) -> None:
        """A tree that is over a lowered limit can still be changed, as long as it does not grow."""
        if self.tree.nodes > self._before[0]:
            self.limits.require("tree_nodes", self.tree.nodes, "the number of the tree's nodes")
        if self.tree.size > self._before[1]:
            self.limits.require("tree_bytes", self.tree.size, "the tree's text")
        for name in sorted(self._staged):
            if self.tree.row((LIB, name)):
                self.script(paths.show((LIB, name))).compile()

    def script(self, name: str) -> Script:
        path, source = self.source(name)
        return Script(path + (", as masked" if path in self.masked else ""), source, self.limits)

    def _count(self, address: Address, value: Any) -> None:
        """Every write is recorded, so those that undo each other count too."""
        nodes, size = values.weight(value)
        nodes += self._written[0] - (len(address) == 1)  # a root is no node
        size += self._written[1] + len("".join(address[1:]))
        self.limits.require("tree_nodes", nodes, "the number of nodes written")
        self.limits.require("tree_bytes", size, "the text written")
        self._written = nodes, size

    def _writable(self, path: object) -> Address:
        address = paths.parse(path)
        if not paths.is_writable(address):
            raise RefusalError(f"{paths.show(address)} is read-only: use /memory or /lib")
        return address

    def _holder(self, address: Address) -> Address:
        """The row that a write changes: its own, or that of the array that it is in."""
        above = (address[:end] for end in range(2, len(address)))
        return next((each for each in above if self.tree.row(each) not in (MAP, None)), address)

    def _edited(self, holder: Address, address: Address, *value: Any) -> Any:
        """The array at `holder`, with the value at `address` replaced, or else removed."""
        node = whole = self.read(holder)
        for end in range(len(holder), len(address)):
            name = address[end]
            key = paths.position(node, name) if isinstance(node, list) else name
            if key is None or not isinstance(node, dict | list):
                raise RefusalError(
                    f"{paths.show(address[:end])} has no place for {name!r}: write it whole"
                )
            place: Any = node
            if end < len(address) - 1:
                node = place.setdefault(key, {}) if isinstance(node, dict) else place[key]
            elif value:
                place[key] = value[0]
            else:
                del place[key]
        return values.checked(whole, self.limits, len(holder) - 1)

    def _own_mail(self, message_id: object) -> str:
        if self._caller.session.startswith(RUNNER):
            raise RefusalError("a runner answers its own mail: leave that out of the script")
        id = message_id if isinstance(message_id, str) else ""
        found = bus.get(self.store.index, id)
        if not found or found.recipient not in (self.agent, identity.EVERYONE) or found.review:
            raise RefusalError(f"{id!r} is no mail that a script of {self.agent}'s can answer")
        if self._caller.session:
            seats.checked(self.store.index, self._caller)
        return id

    def _id(self, prefix: str, *parts: object) -> str:
        seed = values.canonical([self.tree.space, self.tree.version, self.agent, *parts])
        return short_id(prefix, hashlib.sha256(seed.encode()).digest())
