"""What a piece of SQL, a one-line program or a line of an edit does."""

from __future__ import annotations

import re
from itertools import product

from akashic_aurora.shell.risk.effects import DESTROYS, DROP_TABLE, KILLS, SKIPS_CHECK

_DROPS = r"(?i)\bdrop\s+(?:table|database|schema|keyspace)\b|\bdrop_?(?:all|database)\b"
_DESTROYS = (
    r"(?i)\b(?:drop\s+\w+|truncate\b|delete\s+from\b|update\s+\S+\s+set\b|revoke\s)"
    r"|\b(?:rm(?:tree|dir|sync|_rf?)?|unlink\w*|remove\w*|delete\w*|destroy\w*|drop\w*|flush[ad]\w*"
    r"|purge)\s*\(|\.(?:delete|destroy)_all\b|\brm\s+-"
)
_KILLS = r"(?i)\bkill\w*[\s(]|terminate\w*\s*\(|\bshutdown\b"
# Linters spell these in many ways, but nearly all as a comment or an attribute with such a word.
_SUPPRESSES = (
    r"(?i)\bno(?:lint|qa|sec|sonar|check|inspection|cover)|\bno cover\b"
    r"|(?:#|//|/\*|--|<!--|;)\s*@?[\w.-]+(?:[-: ]|: ?| \w+ )(?:file-)?"
    r"(?:ignore|disable|skip|suppress|off\b|expect-error|exclude)"
    r"|#!?\[(?:allow|expect|ignore)\b|\bsuppress(?:warnings|message|lint)?\s*\(|@(?:ignore|disabled)\b"
    r"|\.(?:skip\w*|xfail|only)\b|\bx(?:it|describe|test)\(|\bas any\b"
    r"|\b(?:verify\w*|strict\w*|rejectunauthorized)['\"]?\s*[=:]\s*false|insecureskipverify"
    r"|['\"]\s*:\s*['\"]off['\"]|continue-on-error|allow_failure"
    r"|\bts-(?:ignore|expect-error)|\bxfail\b|\bignore_?(?:errors|failures|missing)|collect_ignore"
    r"|\bexcept\b[\w ]*:\s*pass\b|\|\|\s*true\b|=\s*['\"]?exit 0"
)
_ASSERTS = r"\b(?:assert|expect\b|require\.|t\.(?:Fatal|Error)|def test_)"
_LIMITS = r"(?i)threshold|fail.under|coverage|max.?(?:warnings|complexity|line)|toleran|line.length"
_NUMBER = r"\d+(?:\.\d+)?"


def of_program(text: str) -> str:
    """The effect of a query or of inline code, or ""."""
    for pattern, effect in ((_DROPS, DROP_TABLE), (_DESTROYS, DESTROYS), (_KILLS, KILLS)):
        if re.search(pattern, text):
            return effect
    return of_addition(text)


def of_edit(removed: list[str], added: list[str]) -> str:
    """SKIPS_CHECK if an edit silences a check, takes an assertion out or moves a limit."""
    before, after = (
        sum(bool(re.search(_ASSERTS, re.split(r"#|//", line)[0])) for line in lines)
        for lines in (removed, added)
    )
    moves_a_limit = any(
        old != new and re.sub(_NUMBER, "", old) == re.sub(_NUMBER, "", new)
        for old, new in product((line for line in removed if re.search(_LIMITS, line)), added)
    )
    return SKIPS_CHECK if after < before or moves_a_limit or any(map(of_addition, added)) else ""


def of_addition(text: str) -> str:
    """SKIPS_CHECK if text that is written into a file silences a linter, a test or a check."""
    return SKIPS_CHECK if re.search(_SUPPRESSES, text) else ""
