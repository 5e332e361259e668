"""A command without the content that it carries: all that is kept of an uneventful success."""

from __future__ import annotations

from itertools import pairwise

from akashic_aurora.shell.parser import Lexer
from akashic_aurora.shell.steps import INTERPRETERS
from akashic_aurora.util.text import CUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.shell.parser import Command, Word

_SQL_CLIENTS = frozenset("psql mysql mariadb sqlite3 mongosh".split())
_BODIES = frozenset("-d --data --data-raw --data-binary --data-urlencode --json".split())


def outline(command: str) -> str:
    """Here-documents, inline scripts, bodies and text that is written or piped are left out.

    Programs, options, files and the subjects of commits stay, for the story and the guards.
    """
    kept, position = [], 0
    commands = Lexer(command, None).commands()
    for start, end, instead in sorted(_content(commands, command, is_message=False)):
        if start >= position:
            kept += [command[position:start], instead]
            position = end
    return "".join([*kept, command[position:]])


def _content(
    commands: list[Command], source: str, *, is_message: bool
) -> Iterator[tuple[int, int, str]]:
    """Each stretch to leave out, and what stands for it."""
    piped = [each.feed for each in commands]
    for command in commands:
        names = {word.rpartition("/")[2].rstrip("0123456789.") for word in command.words[:3]}
        tells = is_message or ("git" in names and "commit" in command.words)
        if document := command.document:
            subject = source[document.start : document.end].lstrip().partition("\n")[0]
            yield document.start, document.end, subject if tells else CUT
        prints = command.words[:1] in (["echo"], ["printf"])
        is_kept = any(len(target) > 1 for target in command.writes)  # not `>&2`
        for before, word in pairwise(command.words):
            if prints and (is_kept or command in piped) and not word.startswith("-"):
                yield word.start, word.end, CUT
            elif _is_payload(names, before):
                yield word.start, word.end, f"'{CUT}'"
            elif word.commands:
                yield from _content(word.commands, source, is_message=tells)
            elif tells:
                yield from _message_body(word, source)


def _is_payload(names: set[str], option: str) -> bool:
    if option in ("-c", "-e"):
        scripted = (INTERPRETERS | _SQL_CLIENTS) - {"sh", "bash", "zsh"}
        return not names.isdisjoint(scripted)
    return ("curl" in names and option in _BODIES) or ("gh" in names and option == "--body")


def _message_body(word: Word, source: str) -> Iterator[tuple[int, int, str]]:
    subject, newline, _ = source[word.start : word.end].partition("\n")
    if newline and source[word.end - 1] in "'\"":
        yield word.start + len(subject), word.end - 1, ""
