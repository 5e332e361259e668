"""The lists of paths in a page's front matter.

A hook cannot afford a YAML library, so this reads the forms that a list of paths takes, and says
where it meets any other. The lint uses the same reading, and checks it against a real parser.
"""

from __future__ import annotations

import re

from akashic_aurora.util.front_matter import split_front_matter
from akashic_aurora.util.text import first

READ_ONLY = "read-only"
APPEND_ONLY = "append-only"
DEPENDS_ON = "depends-on"
KEYS = (READ_ONLY, APPEND_ONLY, DEPENDS_ON)
# How far down a page a misplaced fence is looked for.
NEAR_THE_TOP = 8
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
_NOT_PATHS = ("true", "false", "yes", "no", "on", "off")


class FrontMatter:
    """`lists` has the paths under each of KEYS, and `problems` a line number and cause for each
    that cannot be read. `source` is the YAML, and `end` the number of lines before the body."""

    def __init__(self, text: str) -> None:
        self.lists: dict[str, list[str]] = {}
        self.problems: list[tuple[int, str]] = []
        self.source, self.end = "", 0
        lines = [line.rstrip() for line in text.replace("\xa0", " ").split("\n")]
        if found := split_front_matter("\n".join(lines)):
            above, source, _ = found
            inside = lines[above : above + source.count("\n")]
            self.source, self.end = "\n".join(inside), above + len(inside) + 1
            self._read(inside, above + 1)
        else:
            start = next((at for at, line in enumerate(lines) if line), 0)
            self._find_strays(lines[: start + NEAR_THE_TOP])

    def _read(self, lines: list[str], first: int) -> None:
        said = [(at, line) for at, line in enumerate(lines, first) if line.strip()[:1] not in "#"]
        margin = min((_indent(line) for _, line in said), default=0)
        entries: list[tuple[int, str, list[str]]] = []
        for number, line in said:
            key, is_inner = key_of(line), _indent(line) > margin or line[margin] in "-]"
            fields = [line] if is_inner else []
            if "{" in line:
                fields = line.replace("{", ",").split(",")[1:]
            if nested := next(filter(None, (key_of(each) for each in fields if ":" in each)), ""):
                self.problems.append((number, f"`{nested}` is nested: start a line with it"))
            elif not is_inner:
                entries.append((number, key, [line.partition(":")[2] if ":" in line else "?"]))
            elif entries:
                entries[-1][2].append(line)
        for number, key, value in entries:
            if key:
                try:
                    paths = _paths(value)
                    self.lists[key] = [*self.lists.get(key, ()), *paths]
                except ValueError as error:
                    self.problems.append((number, f"`{key}` cannot be read: {error}"))

    def _find_strays(self, lines: list[str]) -> None:
        fenced = False
        for number, line in enumerate(lines, 1):
            if line.startswith(("```", "~~~")):
                return
            if fenced and (":" in line or "=" in line) and (key := key_of(line)):
                advice = "put it between two lines of --- at the very top"
                self.problems.append((number, f"`{key}` is not in front matter: {advice}"))
            fenced |= line.strip().startswith(("--", "+++", "\u2014"))


def key_of(line: str) -> str:
    """Which of KEYS a line starts with, however it is spelt, or ""."""
    name = line.partition(":")[0] if ":" in line else first(line.split()).partition("=")[0]
    letters = "".join(filter(str.isalpha, name)).lower()
    return next((key for key in KEYS if key.replace("-", "") == letters), "")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _paths(lines: list[str]) -> list[str]:
    first, *rest = value = [_uncommented(line.strip()) for line in lines]
    joined = " ".join(value).strip()
    if joined.startswith("["):
        if not joined.endswith("]"):
            raise ValueError("its list has no closing ]")
        items = re.findall(rf"\s*((?:{_QUOTED})(?=\s*(?:,|$))|[^,]+)", joined[1:-1])
    elif rest and not first and all(line.startswith("-") for line in rest):
        items = [line[1:] for line in rest]
    elif len([*filter(None, value)]) > 1:
        raise ValueError("start each path's line with `- `")
    else:
        items = [] if joined in ("~", "null") else [joined]
    return [_path(item.strip()) for item in items if item.strip()]


def _uncommented(line: str) -> str:
    if "#" not in line:
        return line
    return re.sub(rf"((?<!\w)(?:{_QUOTED}))|(?:^|\s)#.*", r"\1", line).strip()


def _path(item: str) -> str:
    if item[0] in "'\"":
        if not re.fullmatch(_QUOTED, item):
            raise ValueError("a quote is not closed")
        inner = item[1:-1]
        item = inner.replace("''", "'") if item[0] == "'" else re.sub(r'\\([\\"])', r"\1", inner)
    elif item.lower() in _NOT_PATHS:
        raise ValueError('list paths, or "**" for the whole folder')
    elif item[0] in "\u201c\u201d\u2018\u2019`":
        raise ValueError("use straight quotes")
    elif item[0] in "[{&|>?" or item.startswith("- ") or item.endswith(":") or ": " in item:
        raise ValueError("write it as [one, two], with quotes around an unusual name")
    elif "," in item or ";" in item:
        raise ValueError("write several paths as [one, two]")
    if not item.strip() or item.startswith(("!", "~")) or ".." in re.split(r"[/\\]", item):
        raise ValueError("each path must lie inside this folder, and none can be an exception")
    return "**" if item in (".", "./", "/") else item
