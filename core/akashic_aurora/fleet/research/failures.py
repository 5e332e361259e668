"""Exceptions for the ways in which a research task ends without a draft."""

from __future__ import annotations

from typing import Literal

from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import clean, gist

Cause = Literal[
    "private", "offline", "sources", "quotes", "citations", "timeout", "writer", "crash"
]
MAX_REASONS = 8


class TaskError(AuroraError):
    """The task has failed."""

    def __init__(self, cause: Cause, *reasons: str) -> None:
        self.cause = cause
        self.reasons = [gist(mask(clean(reason)), 300) for reason in reasons[:MAX_REASONS]]
        super().__init__("; ".join(self.reasons))


class FetchError(AuroraError):
    """One page cannot be had."""

    def __init__(self, message: str, cause: Cause = "sources", status: int = 0) -> None:
        super().__init__(message)
        self.cause = cause
        self.status = status


class PostponedError(AuroraError):
    """The task cannot run in this shift, through no fault of its own."""
