"""Spaces by name: looking into one, committing to it and forking it."""

from __future__ import annotations

import hashlib
import json
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from akashic_aurora.coordination import identity
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.space import outbox, tables, values
from akashic_aurora.space.limits import RefusalError
from akashic_aurora.space.tables import SPACES
from akashic_aurora.space.thread import THREAD
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.tree import SpaceTree, head
from akashic_aurora.space.view import View
from akashic_aurora.store.masking import mask
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

MAIN = "main"
# How often a request that names no version is run, while other commits keep overtaking it.
MAX_ATTEMPTS = 50


@dataclass(frozen=True)
class Request:
    """`work` makes the changes and gives the output. `content` is what a retry must repeat."""

    action: str
    work: Callable[[Transaction], Any]
    content: object = None
    expect: int | None = None
    id: str = ""
    dry_run: bool = False


@dataclass
class Receipt:
    """`version` is the one that was committed, or else the one that the space is at."""

    status: Literal["committed", "rejected", "conflict", "dry-run"]
    space: str
    version: int
    output: Any = None
    logs: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    masked: list[str] = field(default_factory=list)
    replayed: bool = False
    error: str = ""


@dataclass
class Commit:
    space: str
    version: int
    time: int
    agent: str
    action: str
    changed: list[str]
    messages: list[str]


class Space:
    """It comes to exist with its first commit, and until then is empty at version 0."""

    def __init__(self, store: Store, name: str, caller: Caller) -> None:
        self.name = _tidy(name)
        self._store = store
        self._caller = caller
        self._rows = store.index.rows
        _open(store)

    def require(self) -> None:
        """A copy of a misspelt name would be empty, and pass for the real one."""
        if not (self.name == MAIN or self._exists(self.name)):
            raise AuroraError(f"there is no space {self.name}: see `aurora space list`")

    def view(self, version: int | None = None) -> View:
        return View(self._store, self._tree(version), self._caller.agent)

    def submit(self, request: Request) -> Receipt:
        """The work is done outside the decision lock, and counts only if nothing came between."""
        for attempt in range(MAX_ATTEMPTS):
            tree = self._tree()
            if receipt := self._earlier(request):
                return receipt
            if request.expect not in (None, tree.version):
                break
            transaction = Transaction(self._store, tree, self._caller)
            receipt = self._attempt(request, transaction)
            if receipt.status != "committed" or self._commit(request, transaction, receipt):
                return receipt
            time.sleep(random.uniform(0, 0.01 * attempt))
            self._store.index.catch_up()
        version = head(self._rows, self.name)
        error = f"{self.name} is at version {version} now: read it again, and then retry"
        return Receipt("conflict", self.name, version, error=error)

    def fork(self, name: str, version: int | None = None) -> SpaceTree:
        store, name = self._store, _tidy(name)
        with store.deciding():
            if name == self.name or self._exists(name):
                raise AuroraError(f"there is a space {name} already: choose another name")
            self.require()
            version = self._tree(version).version
            fork: payloads.SpaceFork = {
                "space": name,
                "agent": self._caller.agent,
                "parent": self.name,
                "version": version,
            }
            store.commit(store.event("space-fork", fork))
        store.index.catch_up()
        return SpaceTree(self._rows, name, version)

    def history(self, limit: int) -> list[Commit]:
        """The newest first, running on into the history that it shares with its ancestors."""
        query = """SELECT space, version, time, agent, action, changed, messages FROM space_commits
                   WHERE space = ? AND version <= ? ORDER BY version DESC LIMIT ?"""
        rows: list[Any] = []
        for layer in self._tree().layers:
            rows += self._rows(query, *layer, limit - len(rows))
        return [Commit(*row[:5], *map(json.loads, row[5:])) for row in rows]

    def _tree(self, version: int | None = None) -> SpaceTree:
        latest = head(self._rows, self.name)
        if version is not None and not 0 <= version <= latest:
            raise AuroraError(f"{self.name} has no version {version}: give one from 0 to {latest}")
        return SpaceTree(self._rows, self.name, latest if version is None else version)

    def _exists(self, name: str) -> bool:
        return bool(self._rows("SELECT 1 FROM space_commits WHERE space = ? LIMIT 1", name))

    def _attempt(self, request: Request, transaction: Transaction) -> Receipt:
        version = transaction.tree.version
        try:
            output = request.work(transaction)
            transaction.validate()
        except RefusalError as error:
            logs, reason = transaction.logs, mask(str(error))
            return Receipt("rejected", self.name, version, logs=logs, error=reason)
        receipt = Receipt("committed", self.name, version + 1, output, transaction.logs)
        receipt.messages = [each["id"] for each in transaction.outbox]
        receipt.changed = tables.changed_paths(transaction.changes)
        receipt.masked = sorted(transaction.masked)
        return replace(receipt, status="dry-run", version=version) if request.dry_run else receipt

    def _commit(self, request: Request, transaction: Transaction, receipt: Receipt) -> bool:
        store, agent, letters = self._store, self._caller.agent, transaction.outbox
        # Only a request with an id can be asked after again, so only its answer is kept.
        kept = {"output": values.packed(receipt.output), "logs": receipt.logs}
        data: payloads.SpaceCommit = {
            "space": self.name,
            "version": receipt.version,
            "agent": agent,
            "action": request.action,
            "request": request.id and _digest(request.id),
            "digest": request.id and _fingerprint(request),
            "letters": [{k: v for k, v in each.items() if k != "text"} for each in letters],
            "acks": transaction.acks,
            "body": {
                "changes": transaction.changes,
                "texts": [each["text"] for each in letters],
                "receipt": kept | {"masked": receipt.masked} if request.id else {},
            },
        }
        commit = store.event("space-commit", data)  # masking a large one should hold up nobody
        with store.deciding():
            if head(self._rows, self.name) != transaction.tree.version:
                return False
            mail = [outbox.event(store, agent, each) for each in (*letters, *transaction.acks)]
            store.commit(commit, *mail)
        return True

    def _earlier(self, request: Request) -> Receipt | None:
        query = """SELECT digest, version, receipt, changed, messages
                   FROM space_receipts AS r JOIN space_commits USING (space, version)
                   WHERE space = ? AND r.agent = ? AND request = ?"""
        key = (self.name, self._caller.agent, _digest(request.id))
        if not (request.id and (found := self._rows(query, *key))):
            return None
        digest, version, *stored = found[0]
        if digest != _fingerprint(request):
            error = (
                f"that request id was used for other content, in version {version}: pick a new one"
            )
            return Receipt("rejected", self.name, head(self._rows, self.name), error=error)
        kept, changed, messages = map(json.loads, stored)
        kept |= {
            "output": values.unpacked(kept["output"]),
            "changed": changed,
            "messages": messages,
        }
        return Receipt("committed", self.name, version, replayed=True, **kept)


def every_tree(store: Store) -> list[SpaceTree]:
    """The spaces that have a commit or a thread."""
    _open(store)
    query = "SELECT space FROM space_commits UNION SELECT agent FROM runner_conversation ORDER BY 1"
    return [SpaceTree(store.index.rows, name) for (name,) in store.index.rows(query)]


def _open(store: Store) -> None:
    index = store.index
    index.projections = [*dict.fromkeys((*index.projections, SPACES, THREAD))]
    index.catch_up()
    outbox.recover(store)


def _tidy(name: str) -> str:
    if not (tidied := identity.tidy(name)):
        raise UsageError("a space needs a name: give one, such as main")
    return tidied


def _fingerprint(request: Request) -> str:
    """A digest of a secret would let it be guessed."""
    return _digest(
        mask(json.dumps([request.action, request.content, request.expect], sort_keys=True))
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
