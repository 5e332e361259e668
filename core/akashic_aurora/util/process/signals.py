"""SIGTERM and SIGINT handling."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

ENDINGS = (signal.SIGTERM, signal.SIGINT)


@contextmanager
def handling(handler: Callable[[], None], numbers: Iterable[int] = ENDINGS) -> Iterator[None]:
    """The earlier handlers are back when the block ends."""
    before = {number: signal.signal(number, lambda *_: handler()) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
