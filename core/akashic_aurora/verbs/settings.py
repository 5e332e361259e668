"""`aurora settings`: show and change settings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.store.settings import REGISTRY, find, spelt
from akashic_aurora.util.text import table
from akashic_aurora.verbs.base.context import Context, Result

Name = Annotated[str, "The setting's name."]


@dataclass
class Value(Result):
    name: str
    value: bool | float | str
    source: str
    help: str

    def text(self) -> str:
        return table([self.row()])

    def row(self) -> list[str]:
        return [self.name, spelt(self.value), self.source, self.help]


@dataclass
class Values(Result):
    settings: list[Value]

    def text(self) -> str:
        return table([value.row() for value in self.settings])


def list_(context: Context) -> Values:
    """List each setting with its value and where that comes from."""
    return Values([_value(context, name) for name in REGISTRY])


def set_(context: Context, name: Name, value: Annotated[str, "Its new value."]) -> Value:
    """Change a setting for this store."""
    return _record(context, name, str(find(name).parse(name, value)))


def unset(context: Context, name: Name) -> Value:
    """Undo `settings set`."""
    find(name)
    return _record(context, name, "")


def _record(context: Context, name: str, value: str) -> Value:
    context.store.commit(context.store.event("setting", {"name": name, "value": value}))
    current = _value(context, name)
    if current.source.startswith("AURORA_"):
        context.warn(f"{current.source} is set, and wins over the stored value")
    return current


def _value(context: Context, name: str) -> Value:
    settings = context.settings
    return Value(name, getattr(settings, name), settings.sources[name], REGISTRY[name].help)
