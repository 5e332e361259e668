"""What the options of common programs mean, where more than one reader of commands must know."""

from __future__ import annotations

from akashic_aurora.shell.invocations import git_verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.shell.invocations import Invocation

RSYNC_VALUED = """-e -f -B -M -T --rsh --rsync-path --filter --exclude --exclude-from --include
    --include-from --files-from --backup-dir --suffix --temp-dir --partial-dir --compare-dest
    --copy-dest --link-dest --log-file --log-file-format --out-format --password-file --chmod
    --chown --usermap --groupmap --timeout --contimeout --port --address --bwlimit --max-size
    --min-size --max-delete --block-size --modify-window --compress-level --skip-compress --info
    --debug --iconv --sockopts --remote-option --write-batch --read-batch"""
# Where `-n` means a dry run.
_DRY_BY_N = ("rsync", "gsutil rsync", "git rm", "git mv", "git clean", "git push")


def is_dry_run(call: Invocation) -> bool:
    """Whether it only says what it would do."""
    name = call.program
    if name == "git":
        call = git_verb(call)
        name = f"git {call.program}"
    elif name == "gsutil" and "rsync" in call.args:
        name = "gsutil rsync"
    is_asked = call.has("--dry-run", "--dryrun", "--list-only", "--help", "--version")
    return is_asked or (name in _DRY_BY_N and call.has("-n"))
