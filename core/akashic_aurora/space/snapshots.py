"""A space's state as one canonical file: equal states give equal bytes."""

from __future__ import annotations

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from akashic_aurora.space import limits, mounts, paths, values
from akashic_aurora.space.limits import Limits, RefusalError
from akashic_aurora.space.paths import LIB, LIMITS, MOUNTS, Address
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.tree import SpaceTree
from akashic_aurora.util.encodings import decode_text

FORMAT = 1
# How far down the file lists the hash tree, which is how closely it can place damage.
LISTED_DEPTH = 2
_AGAIN = "make it again with `aurora space snapshot`"


def take(tree: SpaceTree) -> tuple[str, bytes]:
    """Its hash and its bytes. Which folders were mounted is authority, and stays behind."""
    state = {root: tree.entries((root,)) for root in paths.STORED}
    state[MOUNTS] = {name: mounts.descriptor() for name in state[MOUNTS]}
    hashes = hash_tree(state)
    text = values.canonical({"format": FORMAT, "hashes": hashes, "state": state})
    return hashes["/"], f"{text}\n".encode()


def would_destroy(path: Path) -> bool:
    """Whether saving there would replace anything but a snapshot."""
    if not path.is_file():
        return path.exists()
    with path.open("rb") as file:
        head = file.read(100)
    return bool(head) and not re.match(rb'{"format":\d+,"hashes":', head)


def hash_tree(state: dict[str, Any]) -> dict[str, str]:
    """SHA-256: of a map's names with their hashes, and of any other value's canonical JSON."""
    hashes = {}

    def visit(value: Any, address: Address) -> str:
        if isinstance(value, dict):
            value = {name: visit(each, (*address, name)) for name, each in value.items()}
        digest = hashlib.sha256(values.canonical(value).encode(errors="replace")).hexdigest()
        if len(address) <= LISTED_DEPTH:
            hashes[paths.show(address)] = digest
        return digest

    visit(state, ())
    return hashes


def load(data: bytes) -> dict[str, Any]:
    """The state in a file, if it is the one that was saved."""
    try:
        file = json.loads(decode_text(data))
        if file["format"] > FORMAT:
            raise RefusalError("the snapshot has a newer format: upgrade akashic-aurora")
        state, listed = file["state"], {**file["hashes"]}
        shape = {root: type(each) for root, each in state.items()}
        if (file["format"], shape) != (FORMAT, dict.fromkeys(paths.STORED, dict)):
            raise TypeError
        found = hash_tree(state)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"the snapshot is not JSON ({error}): {_AGAIN}") from None
    except (KeyError, TypeError, AttributeError):
        raise RefusalError(f"that file is not a snapshot: {_AGAIN}") from None
    if wrong := sorted(e for e in found.keys() | listed.keys() if found.get(e) != listed.get(e)):
        raise RefusalError(f"the snapshot was changed or damaged at {wrong[-1]}: {_AGAIN}")
    return {**state}


def restore(state: dict[str, Any], transaction: Transaction) -> None:
    """Anybody can compute a hash, so all of it is checked as if it were written now."""
    for name, number in state[LIMITS].items():
        limits.check(name, number)
    transaction.limits = Limits.of(state[LIMITS])
    if not all(isinstance(source, str) for source in state[LIB].values()):
        raise RefusalError(f"a script in the snapshot is not text: {_AGAIN}")
    detached = {name: mounts.descriptor() for name in state[MOUNTS]}
    for root, entries in (state | {MOUNTS: detached}).items():
        if root in paths.WRITABLE:
            _check(entries, transaction.limits, 0)
        else:
            values.checked(entries, Limits())
        transaction.put((root,), transaction.hide(entries, f"/{root}"))
    for name in transaction.discover((LIB,)):
        transaction.script(f"/{LIB}/{name}").compile()


def _check(value: object, limits: Limits, depth: int) -> None:
    """A map can grow an entry at a time, so only the tree's limits bound its size."""
    if not isinstance(value, dict):
        values.checked(value, limits, depth)
        return
    for name, each in value.items():
        values.checked(name, limits, depth + 1)
        _check(each, limits, depth + 1)
