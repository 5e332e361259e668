"""What `init` and `uninstall` share: choosing harnesses, and going on when one refuses."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from akashic_aurora.harnesses import registry
from akashic_aurora.harnesses.wiring import Wiring
from akashic_aurora.util.errors import AuroraError, UsageError

NAMES = ", ".join(registry.names())


@contextmanager
def noting_refusal(refused: list[str], wiring: Wiring) -> Iterator[None]:
    """One harness's trouble must not hold up the others."""
    try:
        yield
    except AuroraError as refusal:
        refused.append(str(refusal))
    except OSError as error:
        cause = f"cannot use {error.filename or 'its settings'} ({error.strerror})"
        refused.append(f"{wiring.title} was skipped, as Aurora {cause}: fix it and run this again")


def named_wirings(names: list[str] | None) -> list[Wiring]:
    known = {each.name: each for each in registry.wirings()}
    wanted = dict.fromkeys(part.strip() for name in names or () for part in name.split(","))
    if unknown := [name for name in wanted if name not in known]:
        raise UsageError(f"there is no harness {unknown[0]!r}: choose from {NAMES}")
    return [known[name] for name in wanted]
