"""Reading a file of JSON or YAML records, in the layouts that people and tools produce."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

_GAP = re.compile(r"[\s,\x1a]*")
_WRAPPER = re.compile(r'\s*(?:\[|(\{)\s*"lessons"\s*:\s*\[)')


def json_records(text: str) -> Iterator[tuple[int, object]]:
    """Each record with the line that it starts on. Raises ValueError naming a bad line.

    Records may be JSON Lines, pretty-printed objects, an array, or `{"lessons": [...]}`.
    """
    decode = json.JSONDecoder().raw_decode
    wrapper = _WRAPPER.match(text)
    position = wrapper.end() if wrapper else 0
    line, counted = 1, 0
    while True:
        position = _skip(text, position)
        line += text.count("\n", counted, position)
        counted = position
        if wrapper and text.startswith("]", position):
            if "".join(text[position + 1 :].split()) != ("}" if wrapper[1] else ""):
                raise ValueError(f"line {line}: unexpected text after the end of the list")
            return
        if position == len(text):
            if wrapper:
                raise ValueError(f"line {line}: the list is never closed; is the file cut short?")
            return
        try:
            record, position = decode(text, position)
        except json.JSONDecodeError as error:
            detail = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise ValueError(f"line {line}: not valid JSON ({detail})") from None
        except (RecursionError, ValueError):
            raise ValueError(f"line {line}: the value is too deep or too large") from None
        yield line, record


def yaml_records(text: str) -> Iterator[tuple[int, object]]:
    """Each record of a list, a `lessons:` list or a series of documents, with its line.

    Every value is read as the text that was typed, so that `no` and `1.10` stay what they are.
    """
    from ruamel.yaml.nodes import MappingNode, SequenceNode

    def plain(node: Any, depth: int = 0) -> object:
        # Nothing deeper is ever a lesson's field, and aliases can nest without end.
        if isinstance(node, MappingNode):
            return {str(k.value): plain(v, depth + 1) for k, v in node.value if depth == 0}
        if isinstance(node, SequenceNode):
            return [plain(item, depth + 1) for item in node.value if depth == 1]
        return None if node.tag.endswith(":null") else node.value

    for root in yaml_nodes(text):
        members = root.value if isinstance(root, MappingNode) else ()
        root = next((value for key, value in members if key.value == "lessons"), root)
        for node in root.value if isinstance(root, SequenceNode) else [root]:
            if (record := plain(node)) is not None:
                yield node.start_mark.line + 1, record


def yaml_nodes(text: str) -> list[Any]:
    """The root node of each document. Raises ValueError naming a bad line."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        # The round-trip reader would leave a control character at each fold of a `>` text.
        return list(YAML(typ="safe", pure=True).compose_all(text))
    except (YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line, problem = mark.line + 1 if mark else 1, getattr(error, "problem", "unreadable")
        raise ValueError(f"line {line}: not valid YAML ({problem})") from None


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position
