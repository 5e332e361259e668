"""What lesson files and task files have in common."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from akashic_aurora.memory.lessons.history import was_forgotten
from akashic_aurora.memory.lessons.lesson import digest
from akashic_aurora.sharing.comparing import Copy, Past
from akashic_aurora.sharing.shelves import Shelf
from akashic_aurora.store.events import Event, map_text
from akashic_aurora.store.masking import mask
from akashic_aurora.util import clock
from akashic_aurora.util.text import clean

STAMP = "_changed"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
Model = TypeVar("Model", bound=BaseModel)


@dataclass
class Sheet(Copy):
    """A file's values. `rest` is what it says that is never compared."""

    id: str = ""
    rest: dict[str, Any] = field(default_factory=dict)


class Kind(ABC):
    """Lessons or tasks: how they are read from a shelf's files and put into its store."""

    part: str
    # The fields that are compared, in the order of a new file, and what each is if left out.
    defaults: dict[str, Any]
    # The other fields that a file may have.
    others: tuple[str, ...]
    # Those that a new file spells out even at their defaults.
    always: tuple[str, ...]

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.store = shelf.store
        self.index = shelf.store.index
        project = shelf.store.project
        checkout = project.git and project.git.removesuffix(f"{os.sep}.git")
        places = {os.path.expanduser("~"): "~", checkout or "": ".", project.root: "."}
        self._places = {path: short for path, short in places.items() if len(path) > 1}
        longest_first = sorted(self._places, key=len, reverse=True)
        known = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._place = re.compile(rf"(?<![\w.~-])({known})(?![\w-]|\.\w)")

    @abstractmethod
    def parse(self, fields: dict[str, Any], stem: str) -> Sheet:
        """Raises ValueError for a faulty file."""

    @abstractmethod
    def here(self, item_id: str, sheet: Sheet | None) -> Copy | None:
        """The store's side, to be compared with a file's."""

    @abstractmethod
    def take(self, sheet: Sheet, news: Collection[str]) -> list[Event]:
        """The events that give the store these of a file's values."""

    @abstractmethod
    def additions(self, item_id: str, sheet: Sheet | None) -> dict[str, Any]:
        """Those of the `others` that its file lacks."""

    @abstractmethod
    def stem(self, item_id: str) -> str:
        """The name for a new file."""

    def past(self, item_id: str) -> Past:
        return Past(self.store, f"{self.shelf.origin} {self.part} {item_id}")

    def is_forgotten(self, item_id: str) -> bool:
        """One that was written again after its forgetting is not."""
        return was_forgotten(self.index, item_id) and not self.here(item_id, None)

    def public(self, value: Any) -> Any:
        """A value without secrets, or the paths of this machine. Both sides are compared so."""

        def tidy(text: str) -> str:
            return self._place.sub(lambda found: self._places[found[1]], mask(clean(text)))

        return map_text(value, tidy)

    def stamps(self, fields: dict[str, Any]) -> dict[str, int]:
        stamped = (name for name in self.defaults if fields.get(name + STAMP))
        return {name: moment(fields[name + STAMP], name + STAMP) for name in stamped}

    def unused(self, fields: Collection[str]) -> list[str]:
        known = {*self.defaults, *self.others}
        return [name for name in fields if name.removesuffix(STAMP) not in known]


def validated(model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate({k: v for k, v in fields.items() if v not in (None, "")})
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"`{problem['loc'][0]}`: {problem['msg']}") from None


def file_stem(item_id: str, name: str = "") -> str:
    """Ids may hold `/` and `:`, and differ only in case, which file names cannot everywhere."""
    # Five letters are more than any name that Windows reserves.
    if not name and re.fullmatch(r"[a-z0-9][a-z0-9_-]{4,}", item_id):
        return item_id
    words = re.findall(r"[a-z0-9]+", (name or item_id).lower())
    return f"{'-'.join(words)[:60].rstrip('-') or 'item'}.{digest(item_id)[:6]}"


def moment(given: object, name: str) -> int:
    try:
        parsed = datetime.fromisoformat(str(given))
    except ValueError:
        raise ValueError(f"`{name}` must be a date, such as 2026-01-31") from None
    time = (parsed.replace(tzinfo=parsed.tzinfo or UTC) - _EPOCH) // _MICROSECOND
    if not 0 <= time < clock.now() + 365 * clock.DAY:
        raise ValueError(f"`{name}` is far from now: correct it")
    return time


def spelt(time: int) -> str:
    return f"{_EPOCH + time * _MICROSECOND:%Y-%m-%dT%H:%M:%S.%fZ}"
