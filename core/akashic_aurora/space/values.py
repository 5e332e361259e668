"""What a space can hold: JSON, with 64-bit integers and finite floats."""

from __future__ import annotations

import json
import math
from typing import Any

from akashic_aurora.space.limits import LimitError, Limits
from akashic_aurora.store.masking import MASK, mask
from akashic_aurora.store.secrets.values import names_a_secret

canonical = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, sort_keys=True).encode


def checked(value: object, limits: Limits, depth: int = 0) -> Any:
    """A plain copy of a value that will stand `depth` levels down.

    It counts as it goes, since a list that holds another twice, 60 times over, is tiny in a script.
    """
    entries = size = 0

    def copy(item: object, level: int) -> Any:
        nonlocal entries, size
        limits.require("value_depth", level, "a value's depth")
        if isinstance(item, str):
            size += _size(item)
            limits.require("value_bytes", size, "a value's text")
            return item
        if isinstance(item, dict | list | tuple):
            entries += len(item)
            limits.require("value_entries", entries, "the number of a value's entries")
            if not isinstance(item, dict):
                return [copy(each, level + 1) for each in item]
            if not all(isinstance(key, str) for key in item):
                raise LimitError("a map's keys must be text: convert them with str()")
            return {copy(key, level): copy(each, level + 1) for key, each in item.items()}
        if isinstance(item, float) and not math.isfinite(item):
            raise LimitError(f"{item} cannot be stored: give a finite number")
        if isinstance(item, int) and not -(1 << 63) <= item < 1 << 63:
            raise LimitError("an integer does not fit 64 bits: store it as text")
        if item is None or isinstance(item, int | float):
            return item
        raise LimitError(f"a {type(item).__name__} cannot be stored: give a value that JSON has")

    return copy(value, depth)


def masked(value: Any, key: str = "") -> Any:
    """Without secrets, in its keys too. Text under a `key` such as "password" is one."""
    if isinstance(value, str):
        return MASK if value and names_a_secret(key) else mask(value)
    if isinstance(value, list):
        return [masked(each, key) for each in value]
    if not isinstance(value, dict):
        return value
    hidden = {mask(name): masked(each, name) for name, each in value.items()}
    if len(hidden) < len(value):
        raise LimitError("two keys of a map are alike once their secrets are masked: rename one")
    return hidden


def weight(value: Any) -> tuple[int, int]:
    """Its nodes, and its bytes of text."""
    if not isinstance(value, dict | list):
        return 1, _size(value) if isinstance(value, str) else 0
    parts = [*map(weight, value.values() if isinstance(value, dict) else value)]
    keys = sum(map(_size, value)) if isinstance(value, dict) else 0
    return 1 + sum(nodes for nodes, _ in parts), keys + sum(size for _, size in parts)


def packed(value: Any) -> Any:
    """As the ledger holds it: with keys among the values, which are all that `forget` looks at."""
    if isinstance(value, dict):
        return {"keys": [*value], "values": [*map(packed, value.values())]}
    return [*map(packed, value)] if isinstance(value, list) else value


def unpacked(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(value["keys"], map(unpacked, value["values"]), strict=False))
    return [*map(unpacked, value)] if isinstance(value, list) else value


def _size(text: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        raise LimitError("a text is not valid Unicode: remove its lone surrogates") from None
