"""A backup's git remote, and the credentials that its URL may carry."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from akashic_aurora.backup import git
from akashic_aurora.backup.repository import REF, Repository
from akashic_aurora.memory.curation.remask import masked_lines
from akashic_aurora.store.masking import MASK, mask
from akashic_aurora.store.project import Project
from akashic_aurora.util.errors import AuroraError, UsageError

ANSWER_SECONDS = 45
_FETCHED = "refs/aurora/fetched"
_URL = re.compile(
    r"(?P<scheme>https?|ssh|git)://(?:(?P<login>[^/]*)@)?(?P<rest>[^@?#]+)(?:[?#](?P<query>[^@]*))?"
)
_SCP = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]+:(?!:|//)[^@]+")


class NotABackupError(AuroraError):
    """The repository answered, and is somebody else's."""


def is_url(text: str) -> bool:
    """As git has it: a colon before any slash, unless it is that of a drive."""
    return bool(re.match(r"[^/\\]{2,}:", text))


class Remote:
    """`name` is the address without its credentials: all that is ever stored or shown."""

    def __init__(self, given: str) -> None:
        self._secrets: list[str] = []
        given = unquote(given[7:]) if given.startswith("file://") else given
        self.is_local = not is_url(given)
        if self.is_local:
            self.name = given = os.path.realpath(os.path.expanduser(given))
        elif url := _URL.fullmatch(given):
            user, _, password = (url["login"] or "").partition(":")
            # Over HTTP a token often stands where the user's name would.
            account = f"{user}@" if user and url["scheme"] == "ssh" else ""
            self.name = f"{url['scheme']}://{account}{url['rest']}"
            self._secrets = [*filter(None, (password, url["query"], "" if account else user))]
        elif _SCP.fullmatch(given):
            self.name = given
        else:
            raise UsageError(
                "a remote is a path, or an https or ssh URL with any password percent-encoded"
            )
        self._address = given

    @property
    def has_credentials(self) -> bool:
        return bool(self._secrets)

    def belongs_to(self, project: Project) -> bool:
        """Whether it is the project's repository, or one that the project's code is pushed to."""
        if not project.git:
            return False
        own = [project.root, project.git]
        with suppress(git.GitError):  # it has no remotes
            found = git.run(Path(project.git), "config", "--get-regexp", r"^remote\..*url$")
            own += [os.fsdecode(line.partition(b" ")[2]) for line in found.splitlines()]
        for address in own:
            with suppress(UsageError):
                other = Remote(address if is_url(address) else os.path.join(project.root, address))
                if _bare_name(other.name) == _bare_name(self.name):
                    return True
        return False

    def tip(self, repository: Repository) -> str:
        """Its latest point, or "" if it is empty."""
        listing = self._git(repository, "ls-remote", seconds=ANSWER_SECONDS)
        refs = {name: commit for commit, name in map(str.split, listing.splitlines())}
        if refs and REF not in refs:
            raise NotABackupError(f"{self.name} is not a backup: name an empty repository")
        return refs.get(REF, "")

    def push(self, repository: Repository) -> None:
        """Never by force, and never a point that holds a secret."""
        tip = self.tip(repository)
        if tip == repository.tip():
            return
        if tip and tip not in {point.commit for point in repository.points()}:
            raise AuroraError(
                f"{self.name} has points that this backup lacks: take them in with"
                " `aurora restore --source REMOTE`, or name an empty repository"
            )
        if any(masked_lines(piece) != piece for piece in repository.unchecked(since=tip)):
            raise AuroraError(
                "its earlier points hold secrets that are now masked: leave them here, and go on"
                " in an empty folder with `aurora backup --to FOLDER`"
            )
        plain = ("--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
        self._git(repository, "push", "--quiet", *plain, refspec=f"{REF}:{REF}")
        if self.is_local and not tip:
            with suppress(git.GitError):  # as a host does, so that a clone checks the backup out
                git.run(Path(self.name), "symbolic-ref", "HEAD", REF)

    def pull(self, repository: Repository) -> None:
        """Add its points to the repository's."""
        if self.tip(repository):
            plain = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
            self._git(repository, "fetch", "--quiet", *plain, refspec=f"+{REF}:{_FETCHED}")
            repository.join(git.run(repository.path, "rev-parse", _FETCHED).decode().strip())

    def _git(
        self, repository: Repository, *words: str, refspec: str = "", seconds: float = git.SECONDS
    ) -> str:
        arguments = [*words, "--", self._address, *filter(None, [refspec])]
        try:
            output = git.run(repository.path, *arguments, online=not self.is_local, seconds=seconds)
        except git.GitError as error:
            cause = str(error).replace(self._address, self.name)
            for secret in sorted(self._secrets, key=len, reverse=True):
                cause = cause.replace(secret, MASK).replace(unquote(secret), MASK)
            raise AuroraError(
                f"git {words[0]} failed for {self.name} ({mask(cause)}):"
                " check that git can reach it without asking for anything"
            ) from None
        return output.decode(errors="replace")


def _bare_name(name: str) -> str:
    """The same for each way of spelling one repository's address."""
    name = re.sub(r"^(\w+://)?([^/@]*@)?", "", name).replace(":", "/")
    return name.rstrip("/").removesuffix(".git").rstrip("/")
