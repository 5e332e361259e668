"""The programs that a shell line would run, seen through wrappers, nested shells and `cd`."""

from __future__ import annotations

import os
from binascii import Error, a2b_base64
from contextlib import suppress

from akashic_aurora.foundation.lexing import MAX_DEPTH, Command, Lexer, Word, known_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

SHELLS = frozenset("sh bash zsh dash ksh fish ash".split())
# Programs that run the rest of their line, each with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset",
    "nice": "-n",
    "ionice": "-c -n",
    "timeout": "-s -k --signal",
    "xargs": "-I -n -P -L -d -a -E -s",
    "exec": "-a",
    "watch": "-n",
    "stdbuf": "-i -o -e",
    "uvx": "--from --with",
} | dict.fromkeys("command builtin busybox nohup setsid time npx pkexec caffeinate".split(), "")
_KEYWORDS = frozenset("! { if then elif else do while until".split())
_PAIRS = frozenset([("uv", "run"), ("poetry", "run"), ("pipx", "run"), ("aurora", "run")])
_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
# Stands for a folder that cannot be told.
UNKNOWN = "/$unknown"


class Invocation:
    """One program with its arguments. `feeds` are those whose output reaches its input."""

    def __init__(self, command: Command, words: Sequence[Word], cwd: str) -> None:
        self.command = command
        self.cwd = cwd
        self.program = _name(words[0]) if words else ""
        self.args = [*words[1:]]
        self.feeds: list[Invocation] = []
        # Those whose output becomes part of an argument, or a file that an argument names.
        self.inside: list[Invocation] = []

    def has(self, *options: str) -> bool:
        """Whether any is given, alone, with a value, or a letter among others."""
        flags = [arg.partition("=")[0] for arg in self._options()]
        letters = "".join(flag[1:] for flag in flags if flag[1:].isalnum())
        return any(each in flags or (len(each) == 2 and each[1] in letters) for each in options)

    def operands(self, valued: str = "") -> list[Word]:
        """The arguments that are neither options nor the values of the options in `valued`."""
        end, takers = len(self._before_dashes()), valued.split()
        pairs = zip(["", *self.args[:end]], self.args[:end], strict=False)
        plain = [arg for before, arg in pairs if not arg.startswith("-") and before not in takers]
        return plain + self.args[end + 1 :]

    def split(self, valued: str) -> tuple[list[Word], list[Word]]:
        """The arguments that give the options in `valued` their values, and all the others.

        A value comes after `-o`, `-so` or `--output`, or is joined, as in `-ox` or `--output=x`.
        """
        takers, args = valued.split(), iter(self.args)
        values, others = list[Word](), list[Word]()
        for arg in args:
            is_cluster = arg.startswith("-") and arg[1:].isalpha()
            if arg not in takers and (arg[:2] in takers or arg.partition("=")[0] in takers):
                values.append(arg)
            elif arg in takers or (is_cluster and f"-{arg[-1]}" in takers):
                values += filter(None, [next(args, None)])
            else:
                others.append(arg)
        return values, others

    def path(self, word: str) -> str:
        return "/" + os.path.normpath(os.path.join(self.cwd, word)).replace("\\", "/").lstrip("/")

    def _options(self) -> list[Word]:
        return [arg for arg in self._before_dashes() if arg.startswith("-")]

    def _before_dashes(self) -> list[Word]:
        return self.args[: self.args.index(Word("--"))] if "--" in self.args else self.args


def invocations(line: str, cwd: str) -> list[Invocation]:
    return [*_Walk(known_values()).line(line, cwd, 0)]


class _Walk:
    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def line(self, line: str, cwd: str, depth: int) -> Iterator[Invocation]:
        if depth <= MAX_DEPTH:
            yield from self._commands(Lexer(line, self._values).commands(), cwd, depth)

    def _commands(self, commands: list[Command], cwd: str, depth: int) -> Iterator[Invocation]:
        folders: list[str] = [cwd]
        seen: dict[Command | None, Invocation] = {}
        for command in commands:
            folders = (folders + folders[-1:] * command.depth)[: command.depth + 1]
            words, by_xargs = _unwrapped(command.words)
            seen[command] = call = Invocation(command, words, folders[-1])
            if feed := seen.get(command.feed):
                call.feeds = [feed, *feed.feeds[:20]]
                call.args += feed.operands() if by_xargs and feed.program == "echo" else []
            if by_xargs and command.document:
                call.args.append(command.document)
            for word in (*command.words, *command.reads, *filter(None, [command.document])):
                call.inside += self._commands(word.commands, call.cwd, depth + 1)
            yield from (*call.inside, call)
            if call.program in ("cd", "pushd"):
                goal = (
                    "".join(call.operands()[:1]) or "-" * ("-" in call.args) or self._values["HOME"]
                )
                folders[-1] = UNKNOWN if "$" in goal or goal == "-" else call.path(goal)
            elif call.program == "popd":
                folders[-1] = UNKNOWN
            if script := _script(call):
                yield from self.line(
                    script, UNKNOWN if call.program == "ssh" else call.cwd, depth + 1
                )


def reads_its_program(call: Invocation) -> bool:
    """Whether an interpreter takes its program from its input."""
    if call.program in SHELLS:
        return not call.has("-c", "-n") and (call.has("-s") or not call.operands("-o"))
    is_interpreter = call.program in ("python", "perl", "ruby", "node", "php")
    return is_interpreter and call.args[:1] in ([], ["-"])


def _script(call: Invocation) -> str:
    """The shell line that an invocation is given to run."""
    if call.program == "eval":
        return " ".join(call.args)
    if call.program == "ssh":
        host = call.operands(_SSH_VALUED)[:1]
        return " ".join(call.args[call.args.index(host[0]) + 1 :]) if host else ""
    if call.program == "su" and "-c" in call.args[:-1]:
        return call.args[call.args.index(Word("-c")) + 1]
    if call.program in SHELLS and call.has("-c"):
        return "".join(call.operands("-o -eo -euo")[:1])
    if call.program in SHELLS and reads_its_program(call):
        return call.command.document or _piped_text(call.feeds)
    return ""


def _piped_text(feeds: list[Invocation]) -> str:
    if not feeds:
        return ""
    source = feeds[0]
    if source.program == "base64" and source.has("-d", "-D", "--decode"):
        with suppress(Error, ValueError):
            encoded = source.command.document or _piped_text(feeds[1:])
            return a2b_base64(encoded).decode(errors="replace")
    if source.program in ("echo", "printf"):
        return " ".join(source.args[source.args[:1] in (["-n"], ["-e"]) :])
    return source.command.document or ""


def _unwrapped(words: list[Word]) -> tuple[list[Word], bool]:
    """The words from the real program on, and whether `xargs` will add to them."""
    by_xargs = False
    while words:
        name, rest = _name(words[0]), words[1:]
        if words[0] in _KEYWORDS or ("=" in words[0] and words[0].partition("=")[0].isidentifier()):
            words = rest
        elif name == "python" and rest[:1] == ["-m"]:
            words = rest[1:]
        elif name == "python" and rest and _name(rest[0]) == "aurora":
            words = rest
        elif (name, "".join(rest[:1])) in _PAIRS:
            words = _after_options(rest[1:], "--agent --with --project")
        elif name in _WRAPPERS and not (name == "command" and rest[:1] in (["-v"], ["-V"])):
            inner = _after_options(rest, _WRAPPERS[name])[name == "timeout" :]
            if not inner:
                break
            words, by_xargs = inner, by_xargs or name == "xargs"
        else:
            break
    return words, by_xargs


def _after_options(words: list[Word], valued: str) -> list[Word]:
    while words and words[0].startswith("-"):
        words = words[1 + (words[0] in valued.split()) :]
    return words


def _name(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe")
    if name in ("agent_cli.py", "akashic_aurora"):
        return "aurora"
    return "python" if name.rstrip("0123456789.") == "python" else name
