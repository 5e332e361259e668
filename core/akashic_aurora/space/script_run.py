"""One run of a script and those that it calls, on one transaction and against one deadline."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from akashic_aurora.space import paths, values, walking
from akashic_aurora.space.limits import LimitError, RefusalError
from akashic_aurora.space.sandbox import Script
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.space.walking import MissingError
from akashic_aurora.util.text import clean, gist

# The sandbox times only a script's own code. This is for the host's work and a busy machine.
GRACE_SECONDS = 5
MAX_FOUND = 100


class Activation:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._limits = transaction.limits
        self._deadline = time.monotonic() + self._limits.milliseconds / 1000 + GRACE_SECONDS
        self._depth = self._operations = 0
        self._printed = ""
        # A script can catch what the host raises, so the host remembers what must not be survived.
        self._fault: BaseException | None = None
        self._helpers: dict[str, Callable[..., Any]] = {
            "read": self._read,
            "write": transaction.write,
            "remove": self._remove,
            "discover": self._discover,
            "stat": self._stat,
            "search": self._search,
            "exec": self._exec,
            "send": transaction.send,
            "ack": transaction.ack,
            "unfit": self._unfit,
            "too_deep": self._too_deep,
        }

    def run(self, script: Script, input: object) -> Any:
        """The script's output. Its logs are left on the transaction, even if it fails."""
        try:
            return self._transaction.hide(self._run(script, input), "output")
        finally:
            # Masked whole, since a secret can span lines.
            self._transaction.logs = self._transaction.hide(
                clean(self._printed), "logs"
            ).splitlines()

    def _run(self, script: Script, input: object) -> Any:
        try:
            output = script.run(values.checked(input, self._limits), self._call, self._print)
        except RefusalError as error:
            self._fault = self._fault or error
        if self._fault:
            raise self._fault
        return values.checked(output, self._limits)

    def _call(self, helper: str, *arguments: object) -> Any:
        try:
            if self._fault:
                raise self._fault
            self._operations += 1
            self._limits.require("operations", self._operations, "the number of operations")
            self._check_time()
            return self._helpers[helper](*arguments)
        except BaseException as error:  # noqa: BLE001
            if isinstance(error, RefusalError) and not isinstance(error, LimitError):
                raise ValueError(str(error)) from None
            self._fault = self._fault or error
            raise RuntimeError("the activation has failed") from None

    def _print(self, text: str) -> None:
        if self._fault:
            return
        printed = self._printed + text
        if printed.count("\n") > self._limits.logs:
            self._fault = self._limits.broken("logs", "the number of lines logged")
        elif len(printed) > self._limits.value_bytes:
            self._fault = self._limits.broken("value_bytes", "the text logged")
        else:
            self._printed = printed

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise self._limits.broken("milliseconds", "the activation's running time, in ms,")

    def _read(self, path: object) -> list[Any]:
        with suppress(MissingError):
            return [self._transaction.read(paths.parse(path))]
        return []

    def _remove(self, path: object) -> bool:
        with suppress(MissingError):
            self._transaction.remove(path)
            return True
        return False

    def _discover(self, path: object) -> list[str]:
        with suppress(MissingError):
            return self._transaction.discover(paths.parse(path))
        return []

    def _stat(self, path: object) -> dict[str, Any] | None:
        with suppress(MissingError):
            return self._transaction.stat(paths.parse(path))
        return None

    def _search(self, text: object, path: object) -> list[str]:
        """The paths whose last name or whose text holds `text`, in any case."""
        if not isinstance(text, str):
            raise RefusalError("search takes a text, and then a path")
        start, wanted, found = paths.parse(path), text.casefold(), list[str]()
        with suppress(MissingError):
            for address, node in walking.descend(self._transaction.find(start), start):
                self._check_time()
                texts = [*address[len(start) :][-1:], *([node] if isinstance(node, str) else [])]
                if any(wanted in each.casefold() for each in texts):
                    found.append(paths.show(address))
                if len(found) == MAX_FOUND:
                    break
        return found

    def _exec(self, name: object, input: object) -> Any:
        if not isinstance(name, str):
            raise RefusalError("exec takes the name of a script in /lib")
        self._limits.require("exec_depth", self._depth + 1, "the depth of nested scripts")
        script = self._transaction.script(name)
        self._depth += 1
        try:
            return self._run(script, input)
        finally:
            self._depth -= 1

    def _unfit(self, reason: object) -> None:
        reason = gist(reason, 200) if isinstance(reason, str) else ""
        raise LimitError(f"a value cannot be stored ({reason}): give one that JSON has")

    def _too_deep(self) -> None:
        raise self._limits.broken("call_depth", "the call depth")
