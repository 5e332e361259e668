"""Bounded, masked logs, and reading a child's output so that it never has to wait."""

from __future__ import annotations

import os
import re
import threading
from contextlib import suppress

from akashic_aurora.store.masking import mask
from akashic_aurora.util import files
from akashic_aurora.util.text import clean

MAX_BYTES = 512 << 10
MAX_BACKLOG = 128 << 10
LEFT_OUT = b"[output was left out here]\n"
_UNFINISHED_KEY = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY(?!.*-----END)", re.DOTALL)


def write(path: str, text: str) -> str:
    """Returns the text as it was logged. One older file is kept. A full disk loses only lines."""
    text = mask(clean(text))
    with suppress(OSError):
        if text and files.append(path, text.encode(errors="replace")) > MAX_BYTES:
            os.replace(path, f"{path}.1")
    return text


class Drain(threading.Thread):
    """Empties a pipe as fast as it fills, and drops the oldest lines if nobody takes them in time.

    Only whole lines are given out or dropped, as half a secret could no longer be recognised.
    """

    def __init__(self, descriptor: int, keep: int = 0) -> None:
        super().__init__(daemon=True)
        # The first `keep` bytes, whatever is dropped.
        self.head = bytearray()
        self._descriptor = descriptor
        self._keep = keep
        self._backlog = bytearray()
        self._has_gap = self._is_mid_line = False
        self._lock = threading.Lock()
        self.start()

    def run(self) -> None:
        while chunk := os.read(self._descriptor, 64 << 10):
            self.head += chunk[: self._keep - len(self.head)]
            with self._lock:
                self._backlog += chunk
                if (excess := len(self._backlog) - MAX_BACKLOG) > 0 or self._is_mid_line:
                    end = self._backlog.find(b"\n", 0 if excess <= 0 else excess) + 1
                    del self._backlog[: end or None]
                    self._has_gap, self._is_mid_line = True, not end

    def take(self, *, rest: bool = False) -> str:
        with self._lock:
            backlog = self._backlog
            end = len(backlog) if rest else backlog.rfind(b"\n") + 1
            if not rest and (key := _UNFINISHED_KEY.search(backlog, 0, end)):
                end = backlog.rfind(b"\n", 0, key.start()) + 1
            taken = (LEFT_OUT if self._has_gap else b"") + backlog[:end]
            del backlog[:end]
            self._has_gap = False
        return taken.decode(errors="replace").removesuffix("\n") + "\n" if taken else ""
