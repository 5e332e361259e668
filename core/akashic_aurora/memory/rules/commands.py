"""Whether a program that a shell line would run is the one that a rule names."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from akashic_aurora.memory.rules.keys import SHORT_VERBS
from akashic_aurora.shell.invocations import SHELLS
from akashic_aurora.shell.launchers import KEYWORDS, is_assignment, launched_at, program_name
from akashic_aurora.shell.options import is_dry_run
from akashic_aurora.shell.parser import Lexer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from akashic_aurora.shell.invocations import Invocation

# Options that take a value, and may stand before a subcommand.
_LEADING = frozenset(
    """-C -c -n -w -F -R -f -H -p --prefix --filter --cwd --dir --directory --project --namespace
    --context --kubeconfig --workspace --repo --profile --region --file --host --git-dir --python
    --work-tree --registry --env-file --project-name --config --manifest-path""".split()
)
# What follows these is prose, whatever it looks like.
_PROSE = ("-m", "-am", "--message", "--body", "--title", "--notes")
# Another way to give an option, by the command that it belongs to.
_SAME_OPTIONS: dict[str, list[tuple[str, ...]]] = {
    "git push": [("--force", "-f"), ("--delete", "-d")],
    "git commit": [("--no-verify", "-n"), ("--all", "-a"), ("--signoff", "-s")],
    "git add": [("--all", "-A"), ("--force", "-f")],
    "git clean": [("--force", "-f")],
    "gh pr": [("--draft", "-d")],
    "npm install": [("--global", "-g")],
    "rm": [("--recursive", "-r", "-R"), ("--force", "-f")],
}
# Their options are words after a single dash, and never a run of letters.
_WORDY = ("find", "go", "java", "terraform", "gcc", "clang", "ffmpeg", "xcodebuild")
_ONLY_LOOKING = (["stash", "list"], ["stash", "show"])
# A launcher that changes nothing of what the program is.
_TRANSPARENT = ("sudo", "env", "time", "timeout", "command", "exec", "xargs", "watch", "nice")
_NEGATIVE = (
    r"(?i)\b(?:not|never|no|don.?t|avoid|instead of|rather than|over|stop|forbid\w*|ban\w*)\b"
)
_RULED_OUT = r"(?i)\b(?:is|are|must) (?:not|never|forbidden|banned|prohibited|off.limits)\b"


def runs(call: Invocation, named: str, rule_text: str = "") -> bool:
    """Whether a call is the `named` program, with the leading words and options given.

    A form that the rule's own text advises is not: "use `uv run python`, not python".
    """
    program, *words = _split(named)
    defines_function = call.command.joint == "(" and not call.args
    if call.is_remote or defines_function or (_only_asks(call) and not _asks(words)):
        return False
    advised = _advised(rule_text)
    for launchers, typed, args in _forms(call):
        if _is_program(typed, program) and _has_words(program_name(typed), args, words):
            is_respelt = typed != program and typed in advised
            return not (is_respelt or any(each in advised for each in launchers))
    return False


def has_any(call: Invocation, words: Sequence[str], earlier: Sequence[Invocation] = ()) -> bool:
    """Whether one of these options or words is among a call's arguments.

    A pattern may also fit its message, which an `earlier` here-document can supply.
    """
    args = _without_prose(call.args)
    sources = [call, *earlier] if "$()" in call.args else [call]
    texts = [*call.args, *(each.command.document or "" for each in sources)]
    if any(fnmatchcase(text, word) for word in words if "*" in word for text in texts):
        return True
    return any(
        _has_option(call.program, args, word)
        if word.startswith("-")
        else any(_fits(word, arg) for arg in args)
        for word in words
    )


def _split(named: str) -> list[str]:
    commands = Lexer(named, None).commands()
    return [*map(str, commands[0].words)] if commands and commands[0].words else named.split()


def _forms(call: Invocation) -> Iterator[tuple[list[str], str, Sequence[str]]]:
    """Each launcher, the program, and a shell's script: with earlier launchers and arguments."""
    words, at, launchers = call.command.words, 0, list[str]()
    while at < len(words):
        name = program_name(words[at])
        if words[at] in KEYWORDS or is_assignment(words[at]):
            at += 1
            continue
        is_last = name == call.program and words[at + 1 :] == call.args[: len(words) - at - 1]
        inner = 0 if is_last else launched_at(name, words, at)
        if not (is_last or inner):
            break
        yield launchers, words[at], call.args if is_last else words[at + 1 :]
        if is_last:
            break
        if name not in _TRANSPARENT:
            launchers = [*launchers, "-m" if name == "python" else name]
        at = inner
    # Under `find -exec`, the words are those of `find`.
    if words and at < len(words) and program_name(words[at]) != call.program:
        yield [], call.program, call.args
    is_script = call.program in (*SHELLS, "source", ".") and not call.has("-c", "-n")
    if is_script and call.args:
        yield [], call.args[0], call.args[1:]


def _is_program(typed: str, named: str) -> bool:
    if named.startswith("/"):
        return typed == named
    name = named.rpartition("/")[2]
    if name != program_name(named):  # with a version: `python2` is not `python3`
        return f"{typed.rpartition('/')[2]}.".startswith(f"{name}.")
    return _fits(name, program_name(typed))


def _has_words(program: str, given: Sequence[str], words: list[str]) -> bool:
    args = _without_prose(given)
    operands = _operands(program, args)
    # Subcommands come first and in order. Options and files may stand anywhere after them.
    loose = (at for at, word in enumerate(words) if word.startswith("-") or "/" in word)
    split = next(loose, len(words))
    leading = [_verb(program, word) for word in words[:split]]
    options = [word for word in words[split:] if word.startswith("-") and word != "--"]
    later = [word for word in words[split:] if word not in options]
    if program == "git" and operands[:2] in _ONLY_LOOKING and len(leading) < 2:
        return False
    values = [*args, *(arg.partition("=")[2] for arg in args if arg.startswith("-"))]
    return (
        len(operands) >= len(leading)
        and all(map(_fits, leading, operands))
        and all(any(_fits(word, value) for value in values) for word in later)
        and all(_has_option(program, args, word) for word in options)
    )


def _operands(program: str, args: Sequence[str]) -> list[str]:
    operands: list[str] = []
    for before, arg in zip(["", *args], args, strict=False):
        takes_value = before in _LEADING and program not in ("rm", "cp", "mv", "mkdir")
        if not arg.startswith(("-", "+")) and (operands or not takes_value):
            operands.append(arg if operands else _verb(program, arg))
    return operands


def _verb(program: str, word: str) -> str:
    return SHORT_VERBS.get(word, word) if program in ("npm", "pnpm", "bun") else word


def _has_option(program: str, args: Sequence[str], option: str) -> bool:
    given = [arg for arg in args[: args.index("--") if "--" in args else None] if arg[:1] == "-"]
    if any(_fits(option, arg) or _fits(option, arg.partition("=")[0]) for arg in given):
        return True
    if program in _WORDY:
        return False
    own = {arg.partition("=")[0] for arg in given}
    for arg in given:
        letters = arg.partition("m")[0] if program == "git" else arg  # a message may be joined on
        own.update(f"-{letter}" for letter in letters[1:] if _is_cluster(letters))
    command = " ".join([program, *_operands(program, args)[:1]])
    for same in _SAME_OPTIONS.get(command) or _SAME_OPTIONS.get(program) or []:
        if own.intersection(same):
            own.update(same)
    return own.issuperset(
        [f"-{letter}" for letter in option[1:]] if _is_cluster(option) else [option]
    )


def _is_cluster(option: str) -> bool:
    return option[1:].isalpha() and len(option) <= 5


def _fits(pattern: str, word: str) -> bool:
    pattern, word = pattern.removeprefix("./") or ".", word.removeprefix("./") or "."
    if pattern.rstrip("/") == word.rstrip("/"):
        return True
    return ("*" in pattern or "?" in pattern) and fnmatchcase(word, pattern)


def _without_prose(args: Sequence[str]) -> list[str]:
    pairs = zip(["", *args], args, strict=False)
    return [str(arg) for at, (before, arg) in enumerate(pairs) if at < 2 or before not in _PROSE]


def _only_asks(call: Invocation) -> bool:
    """Whether it prints its help or version, or says what it would do."""
    args = _without_prose(call.args)
    if "--version" in args[:-1]:  # it is given one, as in `helm install --version 2`
        return "--help" in args
    is_dry = is_dry_run(call) and len(args) == len(call.args)
    return is_dry or _asks(args)


def _asks(args: Sequence[str]) -> bool:
    asking = {"--help", "--version", "--dry-run"}
    return bool(asking.intersection(args)) or [*args[-1:]] == ["-h"] or [*args[:1]] == ["help"]


def _advised(text: str) -> set[str]:
    """The words of a rule that stand before any "not" in their clause."""
    sentences = re.split(r"[.;:!](?:\s|$)|,? (?=(?:but |always )?(?:use|run|prefer) )|\n", text)
    kept = []
    for before, sentence in zip(["", *sentences], sentences, strict=False):
        # "never use", "do not run": the verb belongs to the "not" before it.
        is_negated = re.search(f"{_NEGATIVE}(?: ever| to)?$", before)
        if not (is_negated or re.search(_RULED_OUT, sentence)):
            kept.append(re.split(_NEGATIVE, sentence)[0])
    return {word.strip("`'\",()") for word in " ".join(kept).split()}
