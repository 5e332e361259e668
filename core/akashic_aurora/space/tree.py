"""The stored tree at one version, and a working copy on top of it.

Each entry of a map is a row, and an array is one row. A commit adds rows and never changes one, so
any version can be read while others commit, and a fork needs none of its own.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from akashic_aurora.space import paths, values
from akashic_aurora.space.paths import Address

Rows = Callable[..., list[Any]]
# The row of a map. One whose value is None marks a removal.
MAP = "{}"


class SpaceTree:
    """`nodes` and `size` are its totals, changes included. A space that is new has version 0."""

    def __init__(self, rows: Rows, space: str, version: int | None = None) -> None:
        self._rows = rows
        self.space = space
        self.version = head(rows, space) if version is None else version
        query = "SELECT ancestor, min(upto, ?) FROM space_lineage WHERE heir = ? ORDER BY distance"
        # The spaces whose rows it is made of, nearest first, each with the last version to count.
        self.layers: list[tuple[str, int]] = [
            (space, self.version),
            *rows(query, self.version, space),
        ]
        totals = self._nearest("SELECT nodes, size FROM space_commits WHERE")
        self.nodes: int = totals[0] if totals else 0
        self.size: int = totals[1] if totals else 0
        self._changed: dict[str, dict[str, str | None]] = defaultdict(dict)

    def row(self, address: Address) -> str | None:
        if len(address) == 1:
            return MAP
        parent, name = paths.show(address[:-1]), address[-1]
        if name in self._changed.get(parent, ()):
            return self._changed[parent][name]
        query = "SELECT value FROM space_nodes WHERE parent = ? AND name = ? AND"
        found = self._nearest(query, parent, name)
        return found[0] if found else None

    def children(self, address: Address) -> dict[str, str]:
        """The rows of a map's entries, in the order of their names."""
        parent, found = paths.show(address), dict[str, str | None]()
        query = """SELECT name, value, max(version) FROM space_nodes
                   WHERE parent = ? AND space = ? AND version <= ? GROUP BY name"""
        for layer in reversed(self.layers):
            found.update(row[:2] for row in self._rows(query, parent, *layer))
        found.update(self._changed.get(parent, ()))
        return {name: row for name, row in sorted(found.items()) if row is not None}

    def entries(self, address: Address) -> dict[str, Any]:
        """A map with all that is below it."""
        return {
            name: self.entries((*address, name)) if row == MAP else json.loads(row)
            for name, row in self.children(address).items()
        }

    def put(self, address: Address, value: Any) -> None:
        """Whatever is above it becomes a map."""
        for end in range(2, len(address)):
            if self.row(address[:end]) != MAP:
                self.put(address[:end], {})
        self.drop(address)
        self._add(address, value)

    def drop(self, address: Address) -> None:
        """A root is emptied, and stays."""
        self._remove(address, self.row(address))

    def changed_rows(self) -> Iterator[tuple[str, str, str | None]]:
        for parent, entries in self._changed.items():
            yield from ((parent, name, row) for name, row in entries.items())

    def _add(self, address: Address, value: Any) -> None:
        is_map = isinstance(value, dict)
        self._set(address, MAP if is_map else values.canonical(value), {} if is_map else value)
        for name, each in value.items() if is_map else ():
            self._add((*address, name), each)

    def _remove(self, address: Address, row: str | None) -> None:
        if row is not None:
            for name, each in self.children(address).items() if row == MAP else ():
                self._remove((*address, name), each)
            self._set(address, None, json.loads(row))

    def _set(self, address: Address, row: str | None, weighed: Any) -> None:
        if len(address) == 1:
            return
        self._changed[paths.show(address[:-1])][address[-1]] = row
        if paths.is_writable(address):
            (nodes, size), sign = values.weight(weighed), -1 if row is None else 1
            self.nodes += sign * nodes
            self.size += sign * (size + len(address[-1].encode()))

    def _nearest(self, query: str, *arguments: str) -> Any:
        query += " space = ? AND version <= ? ORDER BY version DESC LIMIT 1"
        found = (row for layer in self.layers for row in self._rows(query, *arguments, *layer))
        return next(found, None)


def head(rows: Rows, space: str) -> int:
    return rows("SELECT max(version) FROM space_commits WHERE space = ?", space)[0][0] or 0
