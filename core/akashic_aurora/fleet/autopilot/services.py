"""The services that the person has asked the autopilot to supervise.

It may name any program, so it is kept out of the ledger: no backup or restore moves it.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from akashic_aurora.store.store import Store
from akashic_aurora.util import files
from akashic_aurora.util.errors import AuroraError

FILE = "services.json"


def new_revision() -> str:
    return os.urandom(4).hex()


@dataclass
class Service:
    """A new `revision` starts it afresh. `tripped` is why its breaker is open, and `heard` is the
    id and time of the last delivery that a listener has dealt with."""

    kind: Literal["runner", "shift", "listener"]
    command: str
    agent: str
    limit: int = 0
    revision: str = field(default_factory=new_revision)
    tripped: str = ""
    heard: tuple[str, int] = ("", 0)


_SERVICES = TypeAdapter(dict[str, Service])


def load(store: Store) -> dict[str, Service]:
    path = Path(store.file(FILE))
    try:
        return _SERVICES.validate_json(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise AuroraError(f"{path} is damaged: delete it, and add each service again") from None


@contextmanager
def editing(store: Store) -> Iterator[dict[str, Service]]:
    with store.deciding():
        services = load(store)
        yield services
        files.replace(store.file(FILE), _SERVICES.dump_json(services, indent=2))
