"""Walking a tree whose maps are looked into only when they are needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from akashic_aurora.space import paths
from akashic_aurora.space.limits import RefusalError
from akashic_aurora.space.paths import Address

_KINDS = {bool: "boolean", int: "integer", float: "float", str: "text", list: "array"}


class MissingError(RefusalError):
    def __init__(self, address: Address) -> None:
        super().__init__(
            f"there is nothing at {paths.show(address)}: see what there is with `space discover`"
        )


@dataclass(frozen=True)
class Branch:
    """`child` raises KeyError for a name that it lacks. One with no `whole` is too large for it."""

    names: Callable[[], Iterable[str]]
    child: Callable[[str], Any]
    whole: Callable[[], dict[str, Any]] | None = None

    @classmethod
    def of(cls, makers: Mapping[str, Callable[[], Any]]) -> Branch:
        return cls(makers.keys, lambda name: makers[name]())


def find(node: Any, address: Address) -> Any:
    try:
        for name in address:
            node = _child(node, name)
    except KeyError:
        raise MissingError(address) from None
    return node


def names(node: Any) -> list[str]:
    """A map's in sorted order, and an array's positions."""
    if isinstance(node, Branch | dict):
        return sorted(node.names() if isinstance(node, Branch) else node)
    return [*map(str, range(len(node)))] if isinstance(node, list) else []


def value(node: Any, address: Address) -> Any:
    if not isinstance(node, Branch):
        return node
    if not node.whole:
        raise RefusalError(f"{paths.show(address)} is a folder: list it with `space discover`")
    return node.whole()


def kind(node: Any) -> str:
    return "map" if isinstance(node, Branch | dict) else _KINDS.get(type(node), "null")


def descend(node: Any, address: Address) -> Iterator[tuple[Address, Any]]:
    """A node and all that can be read below it, in order."""
    yield address, node
    node = node.whole() if isinstance(node, Branch) and node.whole else node
    for name in names(node):
        with suppress(KeyError, RefusalError):
            yield from descend(_child(node, name), (*address, name))


def _child(node: Any, name: str) -> Any:
    if isinstance(node, Branch):
        return node.child(name)
    if isinstance(node, dict):
        return node[name]
    if isinstance(node, list) and (at := paths.position(node, name)) is not None:
        return node[at]
    raise KeyError(name)
