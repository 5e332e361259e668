"""The SSRF guard: which hosts and IP addresses a shift may connect to."""

from __future__ import annotations

import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import quote, urlsplit

from akashic_aurora.fleet.research.failures import FetchError
from akashic_aurora.util.errors import UsageError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], list[str]]

MAX_URL = 2_000
_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some releases of Python call parts of these global: protocol assignments, Teredo and 6to4.
_SPECIAL = [*map(ip_network, ("192.0.0.0/24", "2001::/23", "2002::/16"))]


@dataclass(frozen=True)
class Target:
    is_secure: bool
    host: str
    port: int
    path: str

    @classmethod
    def of(cls, url: str) -> Target:
        try:
            parts = urlsplit(url)
            host, port = _ascii(parts.hostname or ""), parts.port or _PORTS[parts.scheme]
            if parts.scheme not in _PORTS or not host or len(url) > MAX_URL:
                raise ValueError
            path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            path = quote(path, safe="%/:=&?~+!$,;'@()*[]")
        except (ValueError, KeyError):
            raise FetchError("it is not an http or https address") from None
        if parts.username is not None:
            raise FetchError("it holds a user name or a password")
        return cls(parts.scheme == "https", host, port, path)


def system_resolver(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class Reach:
    """Public addresses, and the hosts that a person named as `HOST` or `HOST:PORT`."""

    def __init__(self, allowed: Iterable[str] = (), resolve: Resolver = system_resolver) -> None:
        self._allowed = set(map(_host_and_port, allowed))
        self._resolve = resolve

    def addresses(self, target: Target) -> list[str]:
        """The host's addresses, from one lookup. Connect to these, never to its name."""
        literal = numeric(target.host)
        found = [literal] if literal else [*map(ip_address, self._resolve(target.host))]
        is_named = self._allowed & {(target.host, None), (target.host, target.port)}
        if not (is_named or all(map(is_public, found))):
            advice = f"if you trust it, pass --allow-host {target.host}"
            raise FetchError(f"{target.host} is a private address: {advice}", "private")
        return list(dict.fromkeys(map(str, found)))


def numeric(host: str) -> Address | None:
    """The address that a host spells, in any form: `2130706433`, `0x7f.1` and `0177.0.0.1` too."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST:
            return False
    is_special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not is_special


def _ascii(host: str) -> str:
    if not host.isprintable() or " " in host:
        raise ValueError(host)
    return host.rstrip(".").encode("idna").decode()


def _host_and_port(given: str) -> tuple[str, int | None]:
    is_bare_ipv6 = given.count(":") > 1 and "[" not in given and "/" not in given
    with suppress(ValueError):
        parts = urlsplit(f"//[{given}]" if is_bare_ipv6 else f"//{given}")
        if parts.hostname and not parts.path and "*" not in given:
            return _ascii(parts.hostname), parts.port
    raise UsageError(f"--allow-host takes one HOST or HOST:PORT, such as wiki.lan, not {given!r}")
