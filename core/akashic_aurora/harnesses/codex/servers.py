"""Our MCP server's table in config.toml, edited as text so that every other byte stays."""

from __future__ import annotations

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from akashic_aurora.harnesses.payloads import fields_of
from akashic_aurora.harnesses.site import SERVER, SIGN
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import without_bom

TABLE = f"mcp_servers.{SERVER}"
# There is no closing mark: Codex would write its own new tables above it, inside the block.
MARK = "# Added by `aurora init`"
# A server gets only those variables that are named.
EXTRAS = {"env_vars": ["AURORA_AGENT", "AURORA_HOME", "AURORA_SEMANTIC"], "startup_timeout_sec": 30}
# Our table or one below it, up to its last line that is neither blank nor a comment.
_SECTION = re.compile(
    rf"(?:(?P<gap>\r?\n)?{MARK}\r?\n)?^\[{re.escape(TABLE)}(?:\..*)?\].*\n?"
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#\[].*\n?)*",
    re.MULTILINE,
)


class Toml:
    """One config.toml. Its methods give the file's next content, or None if it should not exist."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = path.read_bytes().decode() if path.exists() else ""
            self.values = _parse(self._text)
        except ValueError as error:
            raise self._refusal(f"it is not TOML in UTF-8 ({error})") from None
        self.server = _server(self.values)
        self.is_ours = SIGN in str(self.server)
        self._newline = "\r\n" if "\r\n" in self._text else "\n"

    def command(self) -> list[str]:
        arguments = self.server.get("args")
        words = [self.server.get("command"), *(arguments if isinstance(arguments, list) else ())]
        return [str(word) for word in words if word]

    def with_server(self, command: list[str]) -> bytes:
        """A table of ours that is there keeps all else that the person has put in it."""
        launch = {"command": command[0], "args": command[1:]}
        if self.server:
            old = {name: self.server.get(name) for name in launch}
            text = self._text.replace(self._lines(old), self._lines(launch))
        else:
            # The gap also tells a file that was empty from one that we made.
            gap = [""] if self.path.exists() else []
            heading = [*gap, MARK, f"[{TABLE}]", self._lines(launch | EXTRAS)]
            text = self._text + self._newline.join(heading)
        return self._checked(text, (self.server or EXTRAS) | launch)

    def without_server(self) -> bytes | None:
        def cut(found: re.Match[str]) -> str:
            ends_a_line = self._text[found.start() - 1] != "\n" and found.end() < len(self._text)
            return (found["gap"] or "") if ends_a_line else ""

        content = self._checked(_SECTION.sub(cut, self._text), {})
        return content if content or not self._text.startswith(MARK) else None

    def _lines(self, values: dict[str, Any]) -> str:
        pairs = ((name, json.dumps(value, ensure_ascii=False)) for name, value in values.items())
        return "".join(f"{name} = {value}{self._newline}" for name, value in pairs)

    def _checked(self, text: str, server: dict[str, Any]) -> bytes:
        try:
            values = _parse(text)
            if _server(values) == server and _others(values) == _others(self.values):
                return text.encode()
        except ValueError:
            pass
        raise self._refusal(f"`{TABLE}` cannot be edited in the form that it has there")

    def _refusal(self, reason: str) -> AuroraError:
        return AuroraError(
            f"{self.path} was left untouched, as {reason}: fix it and run this again"
        )


def _parse(text: str) -> dict[str, Any]:
    # As text, floats compare equal even if they are nan.
    return tomllib.loads(without_bom(text), parse_float=str)


def _server(values: dict[str, Any]) -> dict[str, Any]:
    return fields_of(fields_of(values.get("mcp_servers")).get(SERVER))


def _others(values: dict[str, Any]) -> dict[str, Any]:
    return values | {"mcp_servers": fields_of(values.get("mcp_servers")) | {SERVER: None}}
