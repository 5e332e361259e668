"""What the name of a program, task, option or variable says that it does.

Names are read by their words, so `db:reset`, `resetDb`, `reset_db.sh` and `dropdb` need no entry.
"""

from __future__ import annotations

import re
from itertools import pairwise

from akashic_aurora.shell.risk.effects import (
    DESTROYS,
    FORCES,
    KILLS,
    PRODUCTION,
    SKIP_HOOKS,
    SKIPS_CHECK,
)

_DESTROYING = frozenset(
    """rm rmi rmdir rb del delete destroy drop dropped purge prune wipe nuke erase remove unlink
    shred truncate flush reset rollback downgrade revert undo revoke uninstall unpublish yank
    teardown discard overwrite clobber recreate reinit fresh obliterate zap trash rimraf expire
    evict drain taint squash decommission deprovision deregister undeploy dispose empty scrub
    mkfs unseed garbage repave""".split()
)
# These begin or end a run-together name, such as `dropdb`, `flushall` or `userdel`.
_DESTROYING_STARTS = ("drop", "flush", "purge", "wipe", "nuke", "delete", "destroy", "reset")
_DESTROYING_ENDS = ("del", "delete", "remove", "reset", "wipe", "purge")
_STARTING_AFRESH = (("start", "over"), ("from", "scratch"), ("clean", "slate"), ("tear", "down"))
_KILLING = frozenset("stop down shutdown terminate halt reboot poweroff abort cancel".split())
_MACHINES = frozenset("computer machine host vm instance instances node cluster".split())
_FORCING = frozenset(
    """force forced hard unsafe dangerous dangerously yolo unlock override break privileged
    grant elevate""".split()
)
_SKIPPING = frozenset(
    """skip bypass ignore disable disabled suppress insecure unverified untrusted permissive
    setenforce unprotect""".split()
)
_CLEANING = frozenset("clean cleanup clear distclean".split())
_NEGATING = frozenset("no non without off false 0 none never".split())
_HOOKS = frozenset("hook hooks husky lefthook overcommit prek precommit hookspath".split())
# What a negation must not be put before. Stems, so that `verif` is `verify` and `verification`.
_CHECKS = tuple(
    """verif check valid strict lint test ssl tls cert sign gpg sandbox config auth secur
    sum frozen lock immutable confirm protect guard enforce reject werror fail preserve backup
    cov policy safe restrict""".split()
)
# What holds data that nothing makes again.
STORES = frozenset(
    """db database databases data schema table tables volume volumes bucket cluster namespace
    queue topic redis postgres pg mysql mongo sql state migration migrations uploads""".split()
)
# What a build makes again.
_REGENERATED = frozenset(
    """cache caches modcache testcache build builds dist artifacts derived deps modules
    generated""".split()
)
_PRODUCTION = frozenset("prod production prd mainnet".split())
# Switching these off, or forcing them, protects nothing less.
_COSMETIC = frozenset(
    """color colors colour telemetry analytics progress pager banner notifier fund tty ansi emoji
    case whitespace space spaces version existing""".split()
)
_FORMATTERS = frozenset("format fmt gofmt gofumpt goimports rustfmt prettier black isort".split())
# Steps that only add or make something.
_BUILDING = _FORMATTERS | frozenset(
    """install i ci add get fetch download pull clone sync update upgrade tidy vendor build rebuild
    compile bundle generate gen codegen protoc proto protos start restart up serve server dev
    launch init setup bootstrap configure prepare create createdb mkdir touch migrate
    makemigrations seed fixtures
    fix write lint test tests check typecheck login auth activate source export use trust venv
    virtualenv enable deps docs assets restore corepack rehash reshim hash unset warm warmup prime
    mock mocks stub stubs certs link resolve autoload loaddata""".split()
)
_DECISIVE = _FORMATTERS | {
    *"install i add get test tests create new login clone mkdir touch".split()
}


def words(name: str) -> list[str]:
    """`scripts/resetDb.sh` is scripts, reset, db and sh."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def of_action(name: str) -> str:
    """The effect of a program, subcommand or task of this name, or ""."""
    found = words(name)
    regenerates = _REGENERATED.intersection(found) and not STORES.intersection(found)
    if any(map(_destroys, found)) and not regenerates:
        return DESTROYS
    if {"rebuild", "reload", "regenerate"}.intersection(found) and STORES.intersection(found):
        return DESTROYS
    if any(pair in _STARTING_AFRESH for pair in pairwise(found)):
        return DESTROYS
    if _CLEANING.intersection(found) and (STORES.intersection(found) or "all" in found):
        return "" if regenerates else DESTROYS
    if _KILLING.intersection(found) or any(
        "kill" in word and "skill" not in word for word in found
    ):
        return KILLS
    if "restart" in found and _MACHINES.intersection(found):
        return KILLS
    return _of_switch(found)


def of_option(option: str, value: str = "") -> str:
    """The effect of a long option, a variable or a setting, with its value if it has one."""
    found, given = words(option), words(value)
    if _COSMETIC.intersection(found):
        return ""
    is_off = len(given) == 1 and given[0] in _NEGATING
    if _HOOKS.intersection(found) and (is_off or _of_switch(found) or "path" in found):
        return SKIP_HOOKS
    if is_off:
        return SKIPS_CHECK if any(word.startswith(_CHECKS) for word in found) else ""
    if effect := _of_switch(found):
        return effect
    if found[:1] == ["no"]:
        return ""
    if {"allow", "accept", "approve", "trusted", "legacy"}.intersection(found):
        return FORCES
    return DESTROYS if any(map(_destroys, found)) and not _REGENERATED.intersection(found) else ""


def of_place(text: str) -> str:
    """PRODUCTION if a host, an environment, a bucket or a file is named as that."""
    return PRODUCTION if _PRODUCTION.intersection(words(text)) or text == "live" else ""


def is_regenerated(text: str) -> bool:
    """Whether words name what a build makes again, or what is for show, and no data or check."""
    found = words(text)
    is_weighty = any(
        word in STORES or word.startswith(("check", "verif", "test")) for word in found
    )
    return not (is_weighty or (_REGENERATED | _COSMETIC).isdisjoint(found))


def builds(name: str) -> bool:
    """Whether a name says that its step only adds or makes something."""
    return not _BUILDING.isdisjoint(words(name))


def cleans(name: str) -> bool:
    return not _CLEANING.isdisjoint(words(name))


def takes_objects(name: str) -> bool:
    """Whether what follows this verb is names of things, which say nothing of what is done."""
    return name in _DECISIVE


def _destroys(word: str) -> bool:
    is_compound = word.startswith(_DESTROYING_STARTS) or word.endswith(_DESTROYING_ENDS)
    return word in _DESTROYING or (is_compound and not word.endswith(("model", "preset", "down")))


def _of_switch(found: list[str]) -> str:
    if _FORCING.intersection(found):
        return FORCES
    # `--no-verify`, `nogpgcheck` and `GONOSUMDB`, but not `--no-cache` or `node`.
    negated = [after for word, after in pairwise(found) if word in _NEGATING]
    negated += [word.removeprefix("go")[2:] for word in found if word.startswith(("no", "gono"))]
    if found[:1] == ["no"]:
        negated += found[1:]
    is_negated = any(word.startswith(_CHECKS) for word in negated)
    skips = _SKIPPING.intersection(found) or any(word.startswith("skip") for word in found)
    return SKIPS_CHECK if skips or is_negated else ""
