"""Reading and editing one YAML file, which a person may have edited too."""

from __future__ import annotations

import io
import os
import re
import stat
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode
from ruamel.yaml.scalarstring import (
    FoldedScalarString,
    LiteralScalarString,
    SingleQuotedScalarString,
)

from akashic_aurora.memory.importing.records import yaml_nodes
from akashic_aurora.util import files
from akashic_aurora.util.encodings import decode_text

MAX_BYTES = 512 << 10
MAX_DEPTH = 4
WIDTH = 92
# Text to us, but something else to the many tools that read YAML 1.1.
_AMBIGUOUS = re.compile(r"(?i)y|n|yes|no|on|off|[\d:._]+")
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
# Tabs that can only be meant as layout, and that the library refuses.
_TABS = re.compile(r"^\t+(?:-\t+)?|^\w+: *\t+", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)(#.*)")


class Document:
    """A file's text. With no `data` it is a new one."""

    def __init__(self, data: bytes = b"") -> None:
        self.data = data
        self.text = _TABS.sub(lambda found: found[0].replace("\t", "  "), decode_text(data))

    @classmethod
    def read(cls, path: str) -> Document:
        """Raises ValueError, with what to do about it."""
        try:
            if not stat.S_ISREG(os.lstat(path).st_mode):
                raise ValueError("it is a link or a folder: put a plain file there")
            with open(path, "rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ValueError(error.strerror) from None
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 10} KB: shorten it")
        return cls(data)

    def fields(self) -> dict[str, Any]:
        """Every value as the text that was typed, so that `no` and `1.10` stay what they are."""
        if marker := _CONFLICT.search(self.text):
            line = self.text.count("\n", 0, marker.start()) + 1
            raise ValueError(f"line {line} has a conflict marker: finish the merge")
        roots = [each for each in (_plain(root, set()) for root in yaml_nodes(self.text)) if each]
        if len(roots) != 1 or not isinstance(roots[0], dict):
            raise ValueError("expected one list of `field: value` lines")
        return {name.strip().lower(): value for name, value in roots[0].items()}

    def edited(self, changes: Mapping[str, Any], after: Mapping[str, str]) -> Document:
        """A copy with these values, and all else as it was. A new key goes `after` another."""
        yaml, old = _yaml(), self.fields() if self.text else {}
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = yaml.load(self.text) or CommentedMap()
        except (YAMLError, ValueError) as error:
            raise ValueError(f"a value cannot be kept as it is: quote it ({error})") from None
        for name, value in changes.items():
            _put(tree, name, value, after.get(name, ""))
        # The library respells a few words that it takes for other types, such as `True`.
        for name, value in _dumped(yaml, tree).fields().items():
            if name not in changes and value != old.get(name):
                _put(tree, name, old.get(name), "")
        text = _dumped(yaml, tree).text
        # A comment inside a value that was replaced has lost its place, and moves to the top.
        kept = "\n".join([text, *_texts(old)])
        lost = [each for each in _COMMENT.findall(self.text) if each.strip() not in kept]
        text = "".join(f"{each}\n" for each in lost) + text
        return Document(text.replace("\n", "\r\n" if b"\r\n" in self.data else "\n").encode())

    def write(self, path: str, mode: int) -> None:
        if len(self.data) > MAX_BYTES:
            raise ValueError(f"it would be over the limit of {MAX_BYTES >> 10} KB")
        if os.path.islink(folder := os.path.dirname(path)):
            raise ValueError("its folder is a link: put a plain folder there")
        os.makedirs(folder, exist_ok=True)
        files.replace(path, self.data, mode)


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = MAX_BYTES  # lines stay as long as their writer made them
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _dumped(yaml: YAML, tree: CommentedMap) -> Document:
    stream = io.BytesIO()
    yaml.dump(tree, stream)
    return Document(stream.getvalue())


def _plain(node: Any, seen: set[int], depth: int = 0) -> Any:
    line = node.start_mark.line + 1
    if not isinstance(node, MappingNode | SequenceNode):
        return None if node.tag.endswith(":null") else node.value
    if id(node) in seen or depth > MAX_DEPTH:  # aliases can multiply a small file without end
        raise ValueError(f"line {line} is nested too deep, or is repeated by an alias")
    seen.add(id(node))
    if isinstance(node, SequenceNode):
        return [_plain(item, seen, depth + 1) for item in node.value]
    found: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key.value, str) or key.value in found:
            raise ValueError(f"line {key.start_mark.line + 1} repeats a key, or has none")
        found[key.value] = _plain(value, seen, depth + 1)
    return found


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif value:
        yield value


def _put(tree: CommentedMap, name: str, value: Any, after: str) -> None:
    keys = {str(key).strip().lower(): key for key in tree}
    if name not in keys:
        position = [*keys].index(after) + 1 if after in keys else len(tree)
        tree.insert(position, name, _styled(value))
    elif isinstance(items := tree[keys[name]], list) and isinstance(value, list):
        # Item by item, since each holds its own comments.
        for position in reversed(range(len(items))):
            if items[position] not in value:
                del items[position]
        for position, item in enumerate(value):
            if items[position : position + 1] != [item]:
                items.insert(position, _styled(item))
        while len(items) > len(value):
            del items[len(items) - 1]
    else:
        tree[keys[name]] = _styled(value)


def _styled(value: Any) -> Any:
    """A value in the form that reads best in a pull request."""
    if isinstance(value, dict):
        return {name: _styled(each) for name, each in value.items()}
    if isinstance(value, list):
        return [*map(_styled, value)]
    if not isinstance(value, str) or not value.replace("\n", "").isprintable():
        return value
    if "\n" in value:
        return LiteralScalarString(value)
    if len(value) <= WIDTH or value != " ".join(value.split()):
        return SingleQuotedScalarString(value) if _AMBIGUOUS.fullmatch(value) else value
    folded = FoldedScalarString(value)
    lines = textwrap.wrap(value, WIDTH, break_long_words=False, break_on_hyphens=False)
    folded.fold_pos = [len(" ".join(lines[:end])) for end in range(1, len(lines))]
    return folded
