"""What the `space` verbs share: their arguments, reading a space, and submitting a change."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from akashic_aurora.space import limits, paths
from akashic_aurora.space.paths import LIMITS
from akashic_aurora.space.spaces import Receipt, Request, Space
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.view import View
from akashic_aurora.util.encodings import decode_text
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.input_files import read_bytes

Place = Annotated[str, "A path in the tree, such as /memory/count."]
Name = Annotated[str, "The space."]
At = Annotated[int | None, "An earlier version. Default: the latest."]
Expect = Annotated[int | None, "Commit only if the space is still at this version."]
RequestId = Annotated[str, "An id for this request. Repeating it gives the first answer again."]
MAX_SHOWN = 10


@dataclass
class Answer(Receipt, Result):
    def text(self) -> str:
        lines = [*self.logs, *([shown_value(self.output)] if self.output is not None else [])]
        if self.error:
            return "\n".join(lines)
        did = "Already committed" if self.replayed else "Committed"
        did = "Would commit on" if self.status == "dry-run" else did
        parts = [*self.changed[:MAX_SHOWN]]
        if len(self.changed) > MAX_SHOWN:
            parts.append(f"{len(self.changed) - MAX_SHOWN:,} more")
        if self.messages:
            parts.append(count(len(self.messages), "message"))
        lines.append(
            f"{did} version {self.version} of {self.space}: {', '.join(parts) or 'no change'}."
        )
        if self.masked:
            lines.append(f"A secret was masked in {', '.join(self.masked)}.")
        return "\n".join(lines)

    def failure(self) -> str:
        return self.error and f"{self.status}: {self.error}"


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


def limit_change(context: Context, path: str, *number: Any) -> Callable[[Transaction], None] | None:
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


def text_of(context: Context, file: str) -> str:
    if not context.for_person:
        raise AuroraError("only the command line reads a file: give the text itself")
    try:
        return decode_text(read_bytes(context, Path(file)))
    except ValueError as error:
        raise AuroraError(f"{file}: {error}") from None


def shown_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
