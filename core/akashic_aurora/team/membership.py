"""Which team a store is in. Its password is kept apart, in the user's own configuration."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from akashic_aurora.store.store import TEAM_FILE, Store
from akashic_aurora.util import files, homes
from akashic_aurora.util.errors import AuroraError, UsageError

Mode = Literal["hybrid", "redis"]
PASSWORD_VARIABLE = "AURORA_REDIS_PASSWORD"
# Options of the URL that name files.
_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_OPTIONS = (*_FILES, "db", "username")
_FORM = "the URL must look like redis://HOST:PORT, rediss://USER@HOST or unix:///PATH"


@dataclass(frozen=True)
class Membership:
    """`url` holds no password. Observations are shared from `raw_since` on, if that is not 0."""

    url: str
    project: str
    backend: Mode = "hybrid"
    joined: int = 0
    raw_since: int = 0
    cluster: bool = False
    allow_unsafe: bool = False

    @property
    def server(self) -> str:
        """The server's name for people, without the user's."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def password(self) -> str:
        if given := os.environ.get(PASSWORD_VARIABLE):
            return given
        with suppress(FileNotFoundError):
            return self._vault().read_text("utf-8")
        return ""

    def save(self, store: Store, password: str = "") -> None:
        if password:
            self._vault().parent.mkdir(files.PRIVATE_FOLDER, parents=True, exist_ok=True)
            files.replace(str(self._vault()), password.encode())
        files.replace(store.file(TEAM_FILE), json.dumps(asdict(self)).encode())

    def _vault(self) -> Path:
        from hashlib import sha256

        return Path(homes.config("passwords", sha256(self.url.encode()).hexdigest()[:16]))


def of(store: Store) -> Membership | None:
    try:
        saved = json.loads(Path(store.file(TEAM_FILE)).read_bytes())
        return Membership(**{key: saved[key] for key in Membership.__annotations__})
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError):
        raise AuroraError(
            f"{store.file(TEAM_FILE)} is damaged: delete it, and join again"
        ) from None


def split_url(given: str, ca_cert: Path | None = None) -> tuple[str, str]:
    """The URL without its password, and the password. No error quotes either."""
    try:
        parts = urlsplit(given.strip())
        is_placed = parts.path if parts.scheme == "unix" else parts.hostname and parts.port != 0
    except ValueError:
        raise UsageError(f"{_FORM}, with any / ? # or @ in a password percent-encoded") from None
    if parts.scheme not in ("redis", "rediss", "unix") or not is_placed or parts.fragment:
        raise UsageError(_FORM)
    if parts.scheme != "unix" and not re.fullmatch(r"(/\d*)?", parts.path):
        raise UsageError(f"{_FORM}, with at most a database number after it")
    options = dict(parse_qsl(parts.query)) | ({"ssl_ca_certs": str(ca_cert)} if ca_cert else {})
    password = options.pop("password", "") or unquote(parts.password or "")
    if options.keys() - set(_OPTIONS):
        raise UsageError(f"the URL may have only these options: password, {', '.join(_OPTIONS)}")
    for name in options.keys() & set(_FILES):
        if parts.scheme != "rediss" or not os.path.isfile(options[name]):
            raise UsageError(f"{name} needs a rediss:// URL, and a file that exists")
        options[name] = os.path.abspath(options[name])
    place = (f"{parts.username}@" if parts.username else "") + parts.netloc.rpartition("@")[2]
    query = f"?{urlencode(options)}" if options else ""
    return f"{parts.scheme}://{place}{parts.path}{query}", password


def check_name(project: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,63}", project):
        raise UsageError("--project takes up to 64 letters, digits and ._/-")
    return project
