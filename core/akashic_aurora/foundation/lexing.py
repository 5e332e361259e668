"""A shell line as the shell would split and expand it, so that quoted text is never a command.

`foundation.shell` is quicker, but forgets the quoting, on which `rm -r ~` and `rm -r '~'` differ.
"""

from __future__ import annotations

import os
import re

_OPERATOR = re.compile(r"\d*(?:<<<|<<-?|<>|>>|>\||[<>]&?)(?!\()|&>>?|&&|\|\||\|&|[;&|\n()]")
_PLAIN = re.compile(r"""[^\s;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r"""[^"\\$`]+""")
_VARIABLE = re.compile(r"\$(?:\{(\w+)[^}]*\}|(\w+))")
# Marks where an unquoted variable breaks a word in two.
_SPLIT = "\0"
MAX_DEPTH = 12


class Word(str):
    """Its expanded text, with the `variables` that could not be, and the `commands` inside it.

    `line[start:end]` is the word as typed, quotes and all, in the line that its lexer was given.
    """

    start: int
    end: int
    variables: list[str]
    commands: list[Command]


class Command:
    """`feed` is the command that is piped into it, and `document` any text given as its input."""

    def __init__(self, feed: Command | None) -> None:
        self.feed = feed
        self.words: list[Word] = []
        self.reads: list[Word] = []
        self.writes: list[Word] = []
        self.document: Word | None = None
        # How many subshells it is inside.
        self.depth = 0


class Lexer:
    """`values` are the variables that are known, to which the line's own assignments are added."""

    def __init__(self, line: str, values: dict[str, str], depth: int = 0) -> None:
        self._text = line
        # Here-documents that begin on the next line, each with the word that ends it.
        self._awaited: list[tuple[Command, str]] = []
        self._values = values
        self._depth = depth
        self._at = 0

    def commands(self, closer: str = "") -> list[Command]:
        found: list[Command] = []
        current, redirect, depth = Command(None), "", 0
        while self._at < len(self._text) and self._depth <= MAX_DEPTH:
            letter = self._text[self._at]
            if letter == closer and not depth:
                self._at += 1
                break
            if letter in " \t\r" or self._text.startswith("\\\n", self._at):
                self._at += 1 + (letter == "\\")
            elif letter == "#":
                self._at = (self._text + "\n").index("\n", self._at)
            elif not (operator := self._take(_OPERATOR)):
                self._place(current, self._word(closer), redirect)
                redirect, current.depth = "", depth
            elif "<" in operator[0] or ">" in operator[0]:
                redirect = operator[0].lstrip("0123456789&")
            else:
                if operator[0] == "\n":
                    self._read_documents()
                depth = max(depth + (operator[0] == "(") - (operator[0] == ")"), 0)
                last = current if current.words else found[-1] if found else None
                found += [current] * bool(current.words or current.writes)
                feed = None if current.words else current.feed
                current = Command(last if operator[0] in ("|", "|&") else feed)
        return found + [current] * bool(current.words or current.writes)

    def _place(self, command: Command, word: Word, redirect: str) -> None:
        if redirect == "<<<":
            command.document = word
        elif redirect.startswith("<<"):
            self._awaited.append((command, word))
        elif redirect:
            (command.reads if redirect == "<" else command.writes).append(word)
        else:
            name, equals, value = word.partition("=")
            if equals and name.isidentifier() and command.words in ([], ["export"]):
                self._values[name] = value.replace(_SPLIT, " ")
            elif word in self._values and word != "HOME" and {"for", "read"} & {*command.words[:3]}:
                del self._values[word]  # it takes a value that cannot be told
            elif _SPLIT in word:
                for piece in filter(None, word.split(_SPLIT)):
                    command.words.append(_word(piece, word.start, word.end, word.variables, []))
                return
            command.words.append(word)
        return

    def _read_documents(self) -> None:
        for command, ending in self._awaited:
            closing = re.compile(rf"\n[ \t]*{re.escape(ending)}[ \t\r]*(?:\n|(?=\))|$)")
            if end := closing.search(self._text, self._at - 1):
                start, stop = self._at, max(end.start(), self._at)
                command.document = _word(self._text[start:stop], start, stop, [], [])
                self._at = end.end()
        self._awaited.clear()

    def _word(self, closer: str) -> Word:
        parts: list[str] = []
        variables: list[str] = []
        inside: list[Command] = []
        quoted, start = False, self._at
        while self._at < len(self._text):
            letter = self._text[self._at]
            if plain := self._take(_QUOTED if quoted else _PLAIN):
                parts.append(self._home(plain[0]) if plain.start() == start else plain[0])
            elif letter == '"':
                quoted, self._at = not quoted, self._at + 1
            elif letter == "\\":
                parts.append(self._text[self._at + 1 : self._at + 2].strip("\n"))
                self._at += 2
            elif not quoted and self._text.startswith(("'", "$'"), self._at):
                parts.append(self._literal())
            elif letter != closer and self._text.startswith(("$(", "`", "<(", ">("), self._at):
                inside += (commands := self._substitution())
                parts.append(_output(commands))
            elif variable := self._take(_VARIABLE):
                name = variable[1] or variable[2]
                variables += [name] * (name not in self._values)
                value = self._values.get(name, f"${{{name}}}")
                parts.append(value if quoted or name == "HOME" else value.replace(" ", _SPLIT))
            elif letter == "$" or quoted or self._at == start:
                parts.append(letter)
                self._at += 1
            else:
                break
        return _word("".join(parts), start, min(self._at, len(self._text)), variables, inside)

    def _literal(self) -> str:
        escaped = self._text[self._at] == "$"
        start = self._at + 1 + escaped
        text = self._text.replace("\\\\", "__").replace("\\'", "__") if escaped else self._text
        self._at = (text + "'").index("'", start) + 1
        text = self._text[start : self._at - 1]
        hexadecimal = r"\\x([0-9a-fA-F]{2})"
        return re.sub(hexadecimal, lambda m: chr(int(m[1], 16)), text) if escaped else text

    def _substitution(self) -> list[Command]:
        is_old_style = self._text[self._at] == "`"
        self._at += 1 if is_old_style else 2
        self._depth += 1
        commands = self.commands("`" if is_old_style else ")")
        self._depth -= self._depth <= MAX_DEPTH  # past the limit, the rest is not read
        return commands

    def _home(self, text: str) -> str:
        name, equals, value = text.partition("=")
        if equals and name.isidentifier():
            return f"{name}={self._home(value)}"
        user, slash, rest = text.partition("/")
        if not user.startswith("~"):
            return text
        return (f"/home/{user[1:]}" if user[1:] else self._values["HOME"]) + slash + rest

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match


def known_values() -> dict[str, str]:
    return {"HOME": os.path.expanduser("~"), "PWD": ".", "IFS": " "}


def _word(text: str, start: int, end: int, variables: list[str], commands: list[Command]) -> Word:
    word = Word(text)
    word.start, word.end, word.variables, word.commands = start, end, variables, commands
    return word


def _output(commands: list[Command]) -> str:
    """What a substitution gives, where that is plain to see."""
    words = commands[0].words if len(commands) == 1 else []
    if words[:1] in (["echo"], ["which"]):
        return " ".join(words[1:])
    return "." if words == ["pwd"] else "$()"
