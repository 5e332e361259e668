"""SIGTERM and Ctrl-C handling for a shift, which never interrupts a write."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


class Stopped(BaseException):
    """Not an Exception, so that no library takes it for a fault to retry."""


class Stopper:
    def __init__(self) -> None:
        self.asked = False
        self._is_safe = False

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Inside, a signal raises Stopped. Elsewhere it only sets `asked`."""
        self._is_safe = True
        try:
            if self.asked:
                raise Stopped
            yield
        finally:
            self._is_safe = False

    def ask(self) -> None:
        self.asked = True
        if self._is_safe:
            self._is_safe = False
            raise Stopped
