"""The quick look by which most calls skip the tool gate, and the loading of its code."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.foundation.actions import Action

CHARTER = ".aurora/gate.toml"
# Every stock rule needs one of these words. A project's commitments may name more rules than
# these lead to, so with a charter every call is looked at.
_WORDS = frozenset(
    """rm rmtree rmSync rm_rf delete mv shred unlink chmod chown chgrp kill dd mkfs mke2fs mkswap
    wipefs blkdiscard sgdisk diskutil curl wget nc ncat netcat socat telnet scp sftp rsync ssh ftp
    http https xh mail sendmail mutt gist s3 gsutil tcp udp aurora agent_cli akashic_aurora base64
    """.split()
)
# Each of these is noted in some of its forms.
_GIT_VERBS = frozenset(
    "push reset clean checkout restore switch verify hooksPath hookspath".split()
)
_SIGNS = ("/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/disk", "/dev/mmc", "$'")
_SEPARATE = str.maketrans(dict.fromkeys("/.;&|()`<>=-${},:", " ") | dict.fromkeys("'\"\\"))


def has_charter(root: str) -> bool:
    return os.path.exists(os.path.join(root, CHARTER))


def could_matter(action: Action, root: str) -> bool:
    text = action.typed or action.path
    if not text:
        return False
    if "gate.toml" in text or has_charter(root):
        return True
    command = action.typed
    is_bomb = "|" in command and "&" in command and "(){" in command.replace(" ", "")
    words = command.translate(_SEPARATE).split()
    if is_bomb or not _WORDS.isdisjoint(words) or any(map(command.__contains__, _SIGNS)):
        return True
    return "drop" in command.lower() or ("git" in words and _git_could_matter(command, words))


def _git_could_matter(command: str, words: list[str]) -> bool:
    if "commit" in words:  # its hooks are skipped by `-n`, or by a variable
        for word in command.split():
            is_short = word[0] == "-" and word[1:].isalpha()
            if (is_short and "n" in word) or ("=" in word and word.partition("=")[0].isupper()):
                return True
    return not _GIT_VERBS.isdisjoint(words)
