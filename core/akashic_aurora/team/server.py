"""The connection to a team's Redis: quick to fail, and never retrying by itself."""

from __future__ import annotations

import gc
import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha1
from typing import Any

from akashic_aurora.team.membership import PASSWORD_VARIABLE, Membership
from akashic_aurora.util import extras
from akashic_aurora.util.errors import AuroraError

TIMEOUT_SECONDS = 2.0
# For the few scripts that go through a whole ledger.
LONG_TIMEOUT_SECONDS = 120.0
# Leases are judged by each machine's own clock.
MAX_SKEW_SECONDS = 5
# A closed client leaves 13 KB in cycles, and the CLI seldom collects those by itself. That adds
# up in an MCP server, which has a client for each call.
CLIENTS_TO_A_COLLECTION = 50
_closings = itertools.count(1)


class OutageError(AuroraError):
    """The server did not do what was asked, or, if it `timed_out`, did not say so."""

    timed_out = False


class Server:
    """Nothing is imported or opened until the first command."""

    def __init__(self, membership: Membership, password: str = "") -> None:
        self._membership = membership
        self._password = password
        self._clients: dict[float, Any] = {}

    def run(
        self, script: str, keys: Sequence[str], *arguments: object, timeout: float = TIMEOUT_SECONDS
    ) -> Any:
        with self.client(timeout) as client:
            from redis.exceptions import NoScriptError

            with suppress(NoScriptError):
                digest = sha1(script.encode(), usedforsecurity=False).hexdigest()
                return client.evalsha(digest, len(keys), *keys, *arguments)
            return client.eval(script, len(keys), *keys, *arguments)

    @contextmanager
    def client(self, timeout: float = TIMEOUT_SECONDS) -> Iterator[Any]:
        """The error boundary: whatever goes wrong inside is an OutageError."""
        try:
            from redis import exceptions
        except ImportError:
            raise OutageError(f"team mode {extras.missing('redis')}") from None
        try:
            if timeout not in self._clients:
                self._clients[timeout] = self._connect(timeout)
            yield self._clients[timeout]
        except (exceptions.RedisError, exceptions.RedisClusterException) as error:
            self.close()
            reason = " ".join(str(error).split()).partition(" script: ")[0].rstrip(".")[:200]
            if isinstance(error, exceptions.AuthenticationError):
                reason = f"it refused the user or password: join again, or set {PASSWORD_VARIABLE}"
            outage = OutageError(
                f"cannot use the team's server {self._membership.server}: {reason}"
            )
            outage.timed_out = isinstance(error, exceptions.TimeoutError)
            raise outage from None

    def is_cluster(self) -> bool:
        return bool(self._info("cluster").get("cluster_enabled"))

    def hazards(self) -> tuple[list[str], list[str]]:
        """The settings under which a lock could be granted twice, and those it would not show."""
        settings = self._config("appendonly") | self._config("appendfsync")
        if "appendonly" not in settings and "aof_enabled" in (info := self._info("persistence")):
            settings["appendonly"] = "yes" if info["aof_enabled"] else "no"
        if policy := self._info("memory").get("maxmemory_policy"):
            settings["maxmemory-policy"] = policy
        wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
        wrong = [f"{name} {v}" for name, v in wanted.items() if settings.get(name, v) != v]
        return wrong, [f"{name} {value}" for name, value in wanted.items() if name not in settings]

    def skew(self) -> float:
        """Seconds by which this machine's clock is surely off the server's."""
        before = time.time()
        seconds, micros = map(int, self.run("return redis.call('TIME')", []))
        theirs = seconds + micros / 1e6
        return max(before - theirs, theirs - time.time(), 0)

    def close(self) -> None:
        while self._clients:
            self._clients.popitem()[1].close()
            if next(_closings) % CLIENTS_TO_A_COLLECTION == 0:
                gc.collect(0)

    def _info(self, section: str) -> dict[str, Any]:
        return self._if_allowed("info", section)

    def _config(self, name: str) -> dict[str, Any]:
        return self._if_allowed("config_get", name)

    def _if_allowed(self, command: str, argument: str) -> dict[str, Any]:
        """Hosted servers and ACLs often hide these."""
        with self.client() as client:
            from redis.exceptions import ResponseError

            with suppress(ResponseError):
                return dict(getattr(client, command)(argument))
        return {}

    def _connect(self, timeout: float) -> Any:
        from redis import Redis, RedisCluster
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        # A retry could write twice, and would keep an agent waiting for seconds. A cluster needs
        # one to follow a slot that has moved, and every script here is safe to run again.
        kind = RedisCluster if self._membership.cluster else Redis
        return kind.from_url(
            self._membership.url,
            password=self._password or self._membership.password() or None,
            socket_timeout=timeout,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), int(self._membership.cluster)),
        )
