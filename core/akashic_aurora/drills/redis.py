"""A redis-server of our own on a loopback port, which can be killed, frozen and flushed."""

from __future__ import annotations

import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from akashic_aurora.util.errors import AuroraError

SAFE = ("--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction")
START_SECONDS = 30


class ScratchRedis:
    """It keeps its files in `folder`, and its port from one start to the next."""

    def __init__(self, folder: Path, *options: str, safe: bool = True) -> None:
        if not (program := shutil.which("redis-server")):
            raise AuroraError(
                "this needs redis-server on PATH: on Debian, apt install redis-server"
            )
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self._log = folder / "redis.log"
        place = ("--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder))
        self._command = [program, *place, "--save", "", *(SAFE if safe else ()), *options]
        self.start()

    def start(self) -> None:
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)
        deadline = time.monotonic() + START_SECONDS
        # Its own word is waited for: whatever answers on the port may be another program.
        while b"eady to accept connections" not in self._log.read_bytes():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AuroraError(f"redis-server did not start: {self._log.read_text()[-300:]}")
            time.sleep(0.01)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def freeze(self) -> None:
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def command(self, *words: object) -> Any:
        from redis import Redis

        with Redis.from_url(self.url) as client:
            return client.execute_command(*words)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(ProcessLookupError):
            self.kill()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
