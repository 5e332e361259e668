"""The six operations on a space's tree."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from akashic_aurora.space import limits, paths
from akashic_aurora.space.activation import Activation
from akashic_aurora.space.paths import LIB, LIMITS
from akashic_aurora.space.sandbox import Script
from akashic_aurora.space.spaces import MAIN, Receipt, Request, Space
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.view import View
from akashic_aurora.util.encodings import decode_text
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result
from akashic_aurora.verbs.import_export import read_bytes

Place = Annotated[str, "A path in the tree, such as /memory/count."]
Name = Annotated[str, "The space."]
At = Annotated[int | None, "An earlier version. Default: the latest."]
Expect = Annotated[int | None, "Commit only if the space is still at this version."]
RequestId = Annotated[str, "An id for this request. Repeating it gives the first answer again."]
MAX_SHOWN = 10


@dataclass
class Answer(Receipt, Result):
    def text(self) -> str:
        lines = [*self.logs, *[_shown(self.output)] * (self.output is not None)]
        if self.error:
            return "\n".join(lines)
        did = "Already committed" if self.replayed else "Committed"
        did = "Would commit on" if self.status == "dry-run" else did
        parts = [*self.changed[:MAX_SHOWN]]
        parts += [f"{len(self.changed) - MAX_SHOWN:,} more"] * (len(self.changed) > MAX_SHOWN)
        parts += [count(len(self.messages), "message")] * bool(self.messages)
        lines.append(
            f"{did} version {self.version} of {self.space}: {', '.join(parts) or 'no change'}."
        )
        lines += [f"A secret was masked in {', '.join(self.masked)}."] * bool(self.masked)
        return "\n".join(lines)

    def failure(self) -> str:
        return self.error and f"{self.status}: {self.error}"


@dataclass
class Value(Result):
    value: Any
    version: int

    def text(self) -> str:
        return _shown(self.value)


def read(
    context: Context, path: Place, *, at: At = None, space: Name = MAIN, agent: Agent = ""
) -> Value:
    """Read a value from a space, where agents keep their own memory and scripts."""
    view = look(context, space, agent, at)
    return Value(view.read(paths.parse(path)), view.tree.version)


@dataclass
class Children(Result):
    names: list[str]
    total: int
    version: int

    def text(self) -> str:
        more = self.total - len(self.names)
        lines = [*self.names, *[f"[{more:,} more: raise --limit.]"] * bool(more)]
        return "\n".join(lines) or "There is nothing below it."


def discover(
    context: Context,
    path: Place = "/",
    *,
    limit: Annotated[int, "The most names to list."] = 1_000,
    at: At = None,
    space: Name = MAIN,
    agent: Agent = "",
) -> Children:
    """List the names below a path of a space."""
    view = look(context, space, agent, at)
    names = view.discover(paths.parse(path))
    return Children(names[: arguments.limit(limit)], len(names), view.tree.version)


@dataclass
class Stat(Result):
    """`size` counts a text's characters, and the entries of a map or an array."""

    kind: str
    size: int
    writable: bool
    version: int

    def text(self) -> str:
        access = "writable" if self.writable else "read-only"
        return f"{self.kind}, size {self.size:,}, {access}, at version {self.version}"


def stat(
    context: Context, path: Place, *, at: At = None, space: Name = MAIN, agent: Agent = ""
) -> Stat:
    """Give the kind and size of what is at a path of a space."""
    view = look(context, space, agent, at)
    return Stat(**view.stat(paths.parse(path)), version=view.tree.version)


def write(
    context: Context,
    path: Place,
    value: Annotated[str | None, "JSON or plain text. Under /lib, a script's source."] = None,
    *,
    file: Annotated[str, "Take the value from this file, on the command line only."] = "",
    expect: Expect = None,
    request: RequestId = "",
    space: Name = MAIN,
    agent: Agent = "",
) -> Answer:
    """Store a value under /memory, or a script as /lib/NAME.

    A person can also set a limit, as /system/limits/NAME.
    """
    if (value is None) == (not file):
        raise UsageError("give the value, or else --file")
    text = _text_of(context, file) if value is None else value
    given = text if paths.parse(path)[:1] == (LIB,) else parsed(text, "the value")

    def work(transaction: Transaction) -> None:
        transaction.write(path, given)

    chosen = _limit_change(context, path, given) or work
    return submit(context, space, agent, Request("write", chosen, [path, given], expect, request))


def remove(
    context: Context,
    path: Place,
    *,
    expect: Expect = None,
    request: RequestId = "",
    space: Name = MAIN,
    agent: Agent = "",
) -> Answer:
    """Remove a value or a script from a space, with all that is below it."""
    work = _limit_change(context, path) or (lambda transaction: transaction.remove(path))
    return submit(context, space, agent, Request("remove", work, path, expect, request))


def execute(
    context: Context,
    name: Annotated[str, "A script in /lib."] = "",
    *,
    script: Annotated[str, "A script's file, on the command line only."] = "",
    source: Annotated[str, "Python that defines main(input). It is not stored."] = "",
    input: Annotated[str | None, "What main is given: JSON or plain text."] = None,
    expect: Expect = None,
    request: RequestId = "",
    dry_run: Annotated[bool, "Run it, and commit nothing."] = False,
    space: Name = MAIN,
    agent: Agent = "",
) -> Answer:
    """Run a sandboxed script that calls read(path) and write(path, value), as one transaction.

    Its writes and messages are committed together as the next version, or not at all. It can also
    call remove, discover, stat, search, exec, send, ack, log and helpers.
    """
    require_one_script(name, script, source)
    code = _text_of(context, script) if script else source
    given = None if input is None else parsed(input, "--input")

    def work(transaction: Transaction) -> Any:
        label = Path(script).name or "the script"
        chosen = transaction.script(name) if name else Script(label, code, transaction.limits)
        return Activation(transaction).run(chosen, given)

    asked = Request("exec", work, [name, code, given], expect, request, dry_run)
    return submit(context, space, agent, asked)


def require_one_script(name: str, script: str, source: str) -> None:
    if sum(map(bool, (name, script, source))) != 1:
        raise UsageError(
            "give exactly one script: its name in /lib, --script FILE or --source TEXT"
        )


def parsed(text: str, name: str) -> Any:
    """JSON, or else the text itself, unless that looks like JSON with a slip in it."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        if text.lstrip().startswith(("{", "[", '"')):
            raise UsageError(
                f"{name} is not JSON ({error}): mend it, or quote it as a JSON string"
            ) from None
        return text


def look(context: Context, space: str, agent: str, at: int | None) -> View:
    return Space(context.store, space, context.caller(agent)).view(at)


def submit(context: Context, space: str, agent: str, request: Request) -> Answer:
    return Answer(**vars(Space(context.store, space, context.acting(agent)).submit(request)))


def _limit_change(
    context: Context, path: str, *number: Any
) -> Callable[[Transaction], None] | None:
    """Setting the limit that a path names, or with no number giving it its default again."""
    address = paths.parse(path)
    if address[:-1] != ("system", LIMITS):
        return None
    context.require_person("change a space's limits")

    def work(transaction: Transaction) -> None:
        limits.check(address[-1], number[0] if number else 1)
        if number:
            transaction.put(address[1:], *number)
        else:
            transaction.drop(address[1:])

    return work


def _text_of(context: Context, file: str) -> str:
    if not context.for_person:
        raise AuroraError("only the command line reads a file: give the text itself")
    try:
        return decode_text(read_bytes(context, Path(file)))
    except ValueError as error:
        raise AuroraError(f"{file}: {error}") from None


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
