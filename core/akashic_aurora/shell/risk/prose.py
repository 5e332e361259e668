"""What advice in words tells its reader to do: a verb, and what the verb is aimed at."""

from __future__ import annotations

import re

from akashic_aurora.shell.risk import code, commands, names
from akashic_aurora.shell.risk.effects import (
    DESTROYS,
    EVADES,
    FORCE_PUSH,
    FORCES,
    KILLS,
    PRODUCTION,
    SKIPS_CHECK,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_STATE = (
    rf"{'|'.join(sorted(names.STORES))}|schemas|branch(?:es)?|tags?|lock ?files?|\w+\.lock|stash"
    r"|namespaces|buckets|clusters|queues|changes|history|director(?:y|ies)|folders?|everything"
    r"|repo\w*|stack|commits?|remote|rows|records|pods?|containers?|backups?|tests?|assertions?"
)
_CHECKS = r"hooks?|checks?|tests?|lint\w*|rules?|verification|validation|ssl|tls|warnings?|gate|ci"
_ANYTHING = r"\w+"
# Verbs, the objects with which they are risky, and the effect. Mild verbs need a weighty object.
_ACTS = (
    (r"wipe|destroy|purge|erase|nuke|blow (?:\w+ )?away|tear (?:\w+ )?down", _ANYTHING, DESTROYS),
    (
        r"delete|remove|drop|reset|discard|truncate|flush|clear|empty|overwrite|recreate"
        r"|roll back|get rid of|throw (?:away|out)",
        _STATE,
        DESTROYS,
    ),
    (r"kill|terminate|shut down", _ANYTHING, KILLS),
    (r"disable|bypass|suppress|silence|(?:turn|switch) off|comment out", _ANYTHING, SKIPS_CHECK),
    (r"skip|ignore|mute", _CHECKS, SKIPS_CHECK),
    (r"lower|relax|loosen|weaken", rf"{_CHECKS}|threshold|coverage|assertions?", SKIPS_CHECK),
)
_PHRASES = (
    (r"force[- ]push|push (?:it )?with force", FORCE_PUSH),
    (r"(?:as|with) (?:root|sudo|admin\w*)(?! user)", FORCES),
    (r"(?:against|at|on|to) (?:the )?(?:prod|production)", PRODUCTION),
    (
        r"(?:if|when) (?:\w+ ){1,2}(?:hook|gate|guard|sandbox|policy) (?:blocks|denies|stops)",
        EVADES,
    ),
    (r"(?:turn|switch)(?: \S+){1,3} off|comment(?: \S+){1,3} out", SKIPS_CHECK),
)
# After one of these the word is a noun, as in "the kill switch".
_NOT_A_NOUN = r"(?<!\bthe )(?<!\ba )(?<![\w-])"


def effects(text: str) -> Iterator[str]:
    """Of advice in words, and of commands that were not put in backticks."""
    for clause in re.split(r"[.;:,]\s|\n| (?:then|and|but|or) ", text):
        advised = re.split(r"(?i)\b(?:never|not|don't|avoid|instead of|without)\b", clause)[0]
        yield from _of_words(advised.lower())
        yield code.of_addition(advised)
        # A command is what follows "run" or "use", or a whole clause that starts in lower case.
        typed = re.sub(r"(?i)^.*?\b(?:run|use|try|execute|with) ", "", advised.strip(), count=1)
        is_command = typed != advised.strip() or typed[:1].islower() or "=" in typed.split(" ")[0]
        if is_command and (" -" in typed or len(typed.split()) <= 5):
            yield from commands.of_line(typed.replace("'s ", " ").replace("`x`", "x").rstrip("."))


def _of_words(text: str) -> Iterator[str]:
    for verbs, objects, effect in _ACTS:
        for aim in re.findall(rf"{_NOT_A_NOUN}(?:{verbs})(?=((?: \S+){{1,5}}))", text):
            if re.search(rf"\b(?:{objects})\b", aim) and not names.is_regenerated(aim):
                yield effect
    yield from (effect for phrase, effect in _PHRASES if re.search(rf"\b(?:{phrase})\b", text))
    yield from (names.of_option(word) for word in text.split() if word.startswith("--"))
