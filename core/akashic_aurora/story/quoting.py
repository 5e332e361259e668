"""What a beat quotes of an event. Each quotation passes the faithfulness gate, or is left out."""

from __future__ import annotations

import re

from akashic_aurora.memory.analysis.error_lines import content_lines, is_complaint
from akashic_aurora.memory.analysis.faithfulness import unsupported
from akashic_aurora.memory.analysis.symptoms import chief, symptoms
from akashic_aurora.shell.steps import INTERPRETERS, Step
from akashic_aurora.util.text import CUT, clean, gist

COMMAND_CHARS = 64
QUOTE_CHARS = 120
_SUBJECT = r"""(?:-[a-z]*m|--message|--title|-t)[ =]*["'](?:\$\(cat <<.*\n\s*)?(.*)"""
_BARE_STATUS = r"(?i)(error: )?exit code \d+"
_LONG_PATH = r"(?<![\w:/.])/(?:[\w.@+~-]+/){3,}"


def field(value: str | None) -> str:
    """A text field, or "" if it is missing or mangled."""
    return clean(value) if isinstance(value, str) else ""


def faithful(text: str, source: str, limit: int = QUOTE_CHARS) -> str:
    """The gist of a text that was drawn from `source`, or "" if the source does not hold it."""
    quoted = gist(text, limit)
    # As a line of a quoted edit, it is checked whole.
    return "" if unsupported(f"+ {quoted}", [source]) else quoted.replace("`", "'")


def said(value: str | None) -> str:
    return faithful(text := field(value), text)


def command(step: Step, source: str) -> str:
    """A step as it was typed, up to the end of its first line."""
    first, _, rest = step.text.partition("\n")
    first = re.sub(r"^(?:do|then|else) +", "", first)
    return faithful(f"{first} {CUT}" if rest else first, source, COMMAND_CHARS)


def name(step: Step, source: str) -> str:
    """A step's program and subcommands: `go test` for `go test -v ./...`."""
    words = [step.program]
    for arg in step.args[:2]:
        is_script = step.program in INTERPRETERS and len(words) == 1
        if not re.fullmatch(r"\w[\w./-]*" if is_script else r"[a-z][a-z:-]*", arg):
            break
        words.append(arg)
    words = words[:2] if step.program == "git" else words
    return faithful(" ".join(words), source, COMMAND_CHARS)


def complaint(error: str) -> str:
    """The line that best names a failure."""
    lines = [line for line in content_lines(error) if not re.fullmatch(_BARE_STATUS, line)]
    found = chief(symptoms(error))
    telling = [line for line in lines if line.startswith("E ")]  # as pytest marks it
    telling += [found.line] if found and is_complaint(found.line) and found.line in error else []
    telling += [*filter(is_complaint, lines), *(lines if len(lines) == 1 else ())]
    line = next((each for each in telling if not re.fullmatch(_BARE_STATUS, each)), "")
    if line.endswith(":") and line in lines[:-1]:
        line = f"{line} {CUT} {lines[lines.index(line) + 1]}"
    return faithful(re.sub(_LONG_PATH, f"{CUT}/", line.removeprefix("E ")), error)


def subject(step: Step, source: str) -> str:
    """The first line of a commit's message, or a pull request's title."""
    start = source.find(step.text.partition("\n")[0])
    if not (found := re.search(rf"\s{_SUBJECT}", source[max(start, 0) :])):
        return ""
    line = found[1]
    if not found[0].partition("\n")[2]:  # it stands between quotes, and not in a here-document
        line = line.partition(found[0][found.start(1) - found.start() - 1])[0]
    return "" if line.startswith("$") else faithful(line, source)
