"""Changing some words of a command line, and leaving all the rest as it was typed."""

from __future__ import annotations

from akashic_aurora.shell.steps import parse, spelt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from akashic_aurora.shell.steps import Step

GLOB_MARKS = frozenset("*?[")


def swapped(command: str, old: str, new: str) -> str:
    """The command with `new` words for `old` in each step that has them, or "" if none does."""
    steps = [*parse(old), *parse(new)]
    if not parse(old) or any(step.joint for step in steps):  # an operator changes what runs when
        return ""
    before, after = spelt(steps[0]), [word for step in steps[1:] for word in spelt(step)]
    return _rewritten(command, lambda step: _swapped_words(step, before, after))


def with_globs_quoted(command: str, error: str) -> str:
    """Other globs may be meant, so only an option's value and the word in the error are quoted."""

    def quote(word: str) -> str:
        option, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
        is_bare = GLOB_MARKS.intersection(value) and not {*"\"'\\$`~{"} & {*word}
        is_literal = option or (f": {word}\n" in f"{error}\n" and "*" not in word)
        return f"{option}{equals}'{value}'" if is_bare and is_literal else word

    return _rewritten(command, lambda step: [*map(quote, spelt(step))])


def _swapped_words(step: Step, old: list[str], new: list[str]) -> list[str]:
    words = spelt(step)
    kept = next((at for at, word in enumerate(old) if [word] != new[at : at + 1]), len(old))
    is_done = {*new} - {*old} and {*new} <= {*words}
    # `poetry run pytest` has a launcher of its own, and needs no other.
    is_launched = new and not kept and old[0] in step.words[1:]
    places = _places(step, old, dropped_from=kept if kept == len(new) else len(old))
    if is_done or is_launched or not places:
        return words
    gone = places[kept:]
    put = gone[0] if gone else places[-1] + 1
    rest = [word for at, word in enumerate(words) if at >= put and at not in gone]
    return [*words[:put], *new[kept:], *rest]


def _places(step: Step, wanted: list[str], dropped_from: int) -> list[int]:
    """Where each of the words stands in a step, or [] unless all do.

    The first is no later than the program. An option may stand anywhere after the word before it,
    and one that is dropped takes its value with it, whatever that is.
    """
    words = spelt(step)
    if wanted[0] not in words[: len(words) - len(step.args)]:
        return []
    places = [words.index(wanted[0])]
    for position, word in enumerate(wanted[1:], 1):
        is_option, start = word.startswith("-"), places[-1] + 1
        is_any_value = position > dropped_from and not is_option
        ahead = enumerate(words[start:] if is_option else words[start : start + 1], start)
        found = [at for at, each in ahead if is_any_value or word in (each, each.partition("=")[0])]
        if not found:
            return []
        places.append(found[0])
    return places


def _rewritten(command: str, change: Callable[[Step], list[str]]) -> str:
    """The line with each step's words changed. "" if none are, or if it cannot be done safely."""
    line, rest = "", command
    for step in parse(command):
        old, new = spelt(step), change(step)
        before, text, rest = rest.partition(step.text)
        if new != old:
            # The same text in a comment or a here-document must not be taken for the step.
            is_ambiguous = ("<<" in command or "#" in command) and command.count(text) > 1
            if is_ambiguous or not new or text.split() != " ".join(old).split():
                return ""
            text = " ".join(new)
        line += before + text
    return "" if line + rest == command else line + rest
