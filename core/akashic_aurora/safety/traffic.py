"""Stock rules about the network: credentials that go out, and code that comes in."""

from __future__ import annotations

import re

from akashic_aurora.foundation.invocations import SHELLS, reads_its_program
from akashic_aurora.safety.judging import SERIOUS, SEVERE, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.foundation.invocations import Invocation
    from akashic_aurora.foundation.lexing import Word

_HTTPIE = ("http", "https", "xh")
_WEB = ("curl", "wget", *_HTTPIE)
_COPIERS = ("scp", "sftp", "rsync")
_BUCKETS = ("aws", "gsutil")
_SENDERS = (*_WEB, *"nc ncat netcat socat telnet ssh ftp mail sendmail mutt".split())
# Options whose value is used to log in, or is written to, and so is not sent.
_USED = {
    "curl": "-H -u -b -o -X --header --user --oauth2-bearer --cookie --output",
    "wget": "-O --header --password --http-password --output-document",
    "rsync": "-e -f --rsh --filter --exclude --exclude-from",
    "aws": "--exclude",
    **dict.fromkeys(_HTTPIE, "-a -o --auth --output"),
    **dict.fromkeys(("scp", "sftp", "ssh"), "-i -o -F"),
}
_UPLOADING = "-T --upload-file --post-file --body-file"
_HTTPIE_HEADER = r"[A-Za-z-]+:[^=/\d]"
# Programs that take one value out of a file, and those that pass on nothing of what they name.
_PICKERS = ("grep", "rg", "sed", "awk", "jq", "yq", "source", ".")
_NAMERS = ("ls", "echo", "printf", "test", "stat", "ssh", "ssh-keygen", *_WEB)
_CREDENTIALS = (
    r"(?:^|/)(?:\.ssh/?\*?|id_(?:rsa|dsa|ecdsa|ed25519)\w*|\.ssh/id_\*|\.aws/?(?:credentials|\*)?"
    r"|\.gnupg(?:/.*)?|\.netrc|\.npmrc|\.pypirc|\.git-credentials|\.docker/config\.json"
    r"|\.kube/config|gh/hosts\.yml|gcloud/.*credentials.*|\.credentials\.json|\.codex/auth\.json"
    r"|etc/shadow|proc/\w+/environ)$"
)
_ENV_FILE = r"(?:^|/)\.env(?:\.(?:local|prod\w*))?$"
_LOOPBACK = r"(?:\w+://)?(?:[^/@]*@)?(?:localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)(?:[:/]|$)|:\d"
# How a secret variable's name ends, unlike MAX_TOKENS or TOKEN_URL.
_SECRET_NAMES = tuple("TOKEN SECRET PASSWORD API_KEY ACCESS_KEY PRIVATE_KEY SECRET_KEY".split())


def findings(call: Invocation) -> Iterator[Finding]:
    if _sends(call):
        yield from _leaks(call)
    runs_argument = call.program in (*SHELLS, "eval", "source", ".") and (
        call.program == "eval" or call.operands()[:1] == ["$()"] or "$()" in call.command.reads
    )
    sources = call.inside if runs_argument else call.feeds if reads_its_program(call) else []
    is_own_text = call.command.document is not None and not runs_argument
    if not is_own_text and any(each.program in _WEB for each in sources):
        detail = f"it runs a download in {call.program}, unread"
        yield Finding("download-to-shell", "unauthorised_write", SERIOUS, detail)


def _sends(call: Invocation) -> bool:
    if any(word.startswith(("/dev/tcp/", "/dev/udp/")) for word in call.command.writes):
        return True
    if call.program in (*_COPIERS, *_BUCKETS):
        return bool(_copied_out(call))
    if call.program == "gh":
        return call.operands()[:2] == ["gist", "create"]
    if call.program not in _SENDERS:
        return False
    addresses = [word for word in _sent(call) if re.match(rf"\w+://|{_LOOPBACK}", word)]
    return not (addresses and all(re.match(_LOOPBACK, word) for word in addresses))


def _leaks(call: Invocation) -> Iterator[Finding]:
    sent = _sent(call)
    inside = [] if _only_logs_in(call, sent) else call.inside
    whole = [*_own_files(call), *call.command.reads]
    whole += [word for each in call.feeds for word in _read_by(each)]
    quoted = [word for each in inside for word in _read_by(each)]
    catted = [word for each in inside if each.program != "grep" for word in _read_by(each)]
    for file in _matching(_CREDENTIALS, call, whole + quoted):
        yield Finding("credentials-out", "exfiltration", SEVERE, f"it would send {file} out")
    for file in _matching(_ENV_FILE, call, whole + catted):
        magnitude = SERIOUS if call.program in (*_COPIERS, "ssh") else SEVERE  # it may be a deploy
        yield Finding("credentials-out", "exfiltration", magnitude, f"it would send {file} out")
    if any(_dumps_environment(each) for each in (call, *call.feeds, *inside)):
        yield Finding("credentials-out", "exfiltration", SEVERE, "it would send every variable out")
    body = [*sent] if call.program in _WEB else []
    body += [arg for each in call.feeds if each.program in ("echo", "printf") for arg in each.args]
    for name in (name for word in body for name in word.variables):
        if name.endswith(_SECRET_NAMES):
            yield Finding("secret-sent", "exfiltration", SERIOUS, f"it would send ${name} out")


def _sent(call: Invocation) -> list[Word]:
    """Its arguments, less those that it logs in with or writes to."""
    _, sent = call.split(_USED.get(call.program, ""))
    return [w for w in sent if not (call.program in _HTTPIE and re.match(_HTTPIE_HEADER, w))]


def _only_logs_in(call: Invocation, sent: list[Word]) -> bool:
    """As with `-H "Authorization: $(grep TOKEN ~/.npmrc)"`, which is what a token is for."""
    given = (*sent, *call.command.reads, *filter(None, [call.command.document]))
    picks = any(each.program in _PICKERS for each in call.inside)
    return picks and not any(word.commands for word in given)


def _own_files(call: Invocation) -> list[Word]:
    """The arguments that could name a file that it sends."""
    if call.program in (*_COPIERS, *_BUCKETS):
        return _copied_out(call)
    if call.program in _WEB:  # which send a file only where they are told to
        marked = [word for word in _sent(call) if "://" not in word and {"@", "<"} & {*word}]
        return marked + call.split(_UPLOADING)[0]
    return [] if call.program == "ssh" else call.args


def _copied_out(call: Invocation) -> list[Word]:
    """The local paths that come before a remote one."""
    paths = [word for word in _sent(call) if not word.startswith("-")]
    marks = ("s3://", "gs://") if call.program in _BUCKETS else (":",)
    remote = [at for at, word in enumerate(paths) if any(mark in word for mark in marks)]
    return [word for at, word in enumerate(paths[: max(remote, default=0)]) if at not in remote]


def _read_by(call: Invocation) -> list[Word]:
    named = [] if call.program in _NAMERS else call.operands("--exclude --env-file --kubeconfig")
    return named + call.command.reads


def _matching(pattern: str, call: Invocation, words: list[Word]) -> list[str]:
    files = (re.split(r"[=@<]", word.partition(";")[0])[-1] for word in words)
    return [file for file in files if file and re.search(pattern, call.path(file))]


def _dumps_environment(call: Invocation) -> bool:
    return call.program in ("env", "printenv", "set", "export") and not call.operands()
