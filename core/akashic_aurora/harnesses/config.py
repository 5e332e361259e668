"""A harness's JSON settings file, edited reversibly."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from akashic_aurora.harnesses import jsontext
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import BOM, without_bom


class UnreadableError(AuroraError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} was left untouched, as {reason}: fix it and run this again")
        self.path = path


class Config:
    """Edits stay in memory until `save`, so a refusal leaves the file untouched.

    No backup is taken, as settings often hold tokens. Instead `blanks` remembers the text of the
    containers that were empty before we filled them, by path; any other that we empty is removed.
    `comments` says whether the harness itself accepts them in this file.
    """

    def __init__(
        self, path: Path, blanks: dict[str, str] | None = None, *, comments: bool = False
    ) -> None:
        self.path = path
        self.blanks = {} if blanks is None else blanks
        self.existed = path.exists()
        try:
            self._saved = path.read_bytes().decode() if self.existed else ""
            content = without_bom(self._saved)
            self._text = content if content.strip() else "{}\n"
            if comments and not jsontext.plain(self._text).strip():
                self._text += "\n{}\n"
            root = json.loads(jsontext.plain(self._text) if comments else self._text)
        except ValueError as error:
            raise UnreadableError(
                path, f"it is not {'' if comments else 'plain '}JSON in UTF-8 ({error})"
            ) from None
        if not isinstance(root, dict):
            raise UnreadableError(path, "it does not hold a JSON object")
        if self.existed and not root:
            self.blanks[""] = self._saved

    def get(self, *path: str | int) -> Any:
        value = json.loads(jsontext.plain(self._text))
        for key in path:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def add(self, path: list[str], key: str | None, value: object) -> None:
        """Add a member to an object, or with no key an element to a list, making it if need be."""
        container, wanted = self.get(*path), dict if key else list
        if container is None:
            return self.add(path[:-1], path[-1], {key: value} if key else [value])
        if not isinstance(container, wanted) or (key and key in container):
            raise UnreadableError(
                self.path, f"`{'.'.join([*path, key or '']).strip('.')}` has an unusual value"
            )
        if path and not container:
            self.blanks["/".join(path)] = self._text[slice(*jsontext.span(self._text, path))]
        self._text = jsontext.insert(self._text, path, key, value)
        return None

    def remove(self, *path: str | int) -> None:
        self._text = jsontext.delete(self._text, path)
        parent = path[:-1]
        if parent and not self.get(*parent):
            if (blank := self.blanks.get("/".join(map(str, parent)))) is None:
                return self.remove(*parent)
            start, end = jsontext.span(self._text, parent)
            self._text = self._text[:start] + blank + self._text[end:]
        return None

    def save(self) -> bool:
        """Returns whether anything changed."""
        text = BOM + self._text if self._saved.startswith(BOM) else self._text
        if not self.get():
            text = self.blanks.get("", "{}\n" if self.existed and self.path.is_symlink() else "")
        if text == self._saved:
            return False
        write(self.path, text.encode() if text or "" in self.blanks else None)
        return True


def write(path: Path, content: bytes | None) -> None:
    """Write through any symlink, keeping the file's mode. With no content, remove the file."""
    if content is None:
        return path.unlink()
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = target.stat().st_mode & 0o777 if target.exists() else None
    files.replace(str(target), content, 0o644 if mode is None else mode)
    if mode is not None:
        os.chmod(target, mode)
    return None
