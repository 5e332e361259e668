"""Running one script in pydantic-monty, with no file, network, clock or randomness."""

from __future__ import annotations

import ast
import atexit
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from akashic_aurora.space.limits import MOST, LimitError, Limits, RefusalError
from akashic_aurora.util import extras
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import gist, last

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontySession

HELPERS = "read write remove discover stat search exec send ack log helpers".split()
# A function or a cycle would reach the host as ordinary text, so `_plain` looks while it is inside.
_PRELUDE = f"""
import json as _json
def _plain(value):
    try:
        _json.dumps(value)
    except (TypeError, ValueError, RecursionError) as error:
        _host("unfit", str(error))
    return value
def read(path, default=None):
    found = _host("read", path)
    return found[0] if found else default
def write(path, value): return _host("write", path, _plain(value))
def remove(path): return _host("remove", path)
def discover(path="/"): return _host("discover", path)
def stat(path): return _host("stat", path)
def search(text, path="/memory"): return _host("search", text, path)
def exec(name, input=None): return _host("exec", name, _plain(input))
def send(to, text, kind="", reply_to=""): return _host("send", to, _plain(text), kind, reply_to)
def ack(id): return _host("ack", id)
def log(*parts): print(*parts)
def helpers(): return {HELPERS}
"""
# This is the one limit that a script can catch without the host's hearing of it.
_WATCH = 'except RecursionError: _host("too_deep")'
_SCRIPT = "<python-input-1>"


class Script:
    def __init__(self, name: str, source: str, limits: Limits) -> None:
        self._name = name
        self._limits = limits
        limits.require("script_bytes", len(source.encode(errors="replace")), f"the size of {name}")
        source = source.replace("\r\n", "\n").replace("\r", "\n")
        # Each line to run, with its number in the source.
        self._lines = [*enumerate(source.split("\n"), 1)]
        blocks = [each for each in ast.walk(self._parse(source)) if isinstance(each, ast.Try)]
        ends = [(e.body[-1].end_lineno or 0, -e.col_offset, e.lineno) for e in blocks]
        watches = [(end, self._lines[at - 1][1][:-col] if col else "") for end, col, at in ends]
        for end, indent in sorted(watches, key=lambda each: (-each[0], len(each[1]))):
            self._lines.insert(end, (end, indent + _WATCH))
        self._code = "\n".join(line for _, line in self._lines)

    def compile(self) -> None:
        """Monty compiles all of it, and then waits at the first call for an answer."""
        with self._session() as session:
            session.feed_start(f"_host()\n{self._code}", print_callback=lambda *_: None)

    def run(self, input: Any, host: Callable[..., Any], printed: Callable[[str], None]) -> Any:
        with self._session() as session:

            def feed(code: str, **inputs: Any) -> Any:
                return session.feed_run(
                    code,
                    inputs=inputs,
                    external_lookup={"_host": host},
                    print_callback=lambda _, text: printed(text),
                )

            feed(_PRELUDE)
            return feed(f"{self._code}\n_plain(main(_input))", _input=input)

    def _parse(self, source: str) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(source)
        except SyntaxError as error:
            raise RefusalError(f"{self._name}, line {error.lineno or 1}: {error.msg}") from None
        except (ValueError, RecursionError, MemoryError):
            raise RefusalError(f"{self._name} is nested too deeply, or is no text") from None
        if not any(isinstance(e, ast.FunctionDef) and e.name == "main" for e in module.body):
            raise RefusalError(f"{self._name} has no main: begin it with `def main(input):`")
        return module

    @contextmanager
    def _session(self) -> Iterator[MontySession]:
        pool, limits = _pool(), self._limits
        import pydantic_monty as monty

        try:
            with pool.checkout(
                limits={
                    "max_feed_duration_secs": limits.milliseconds / 1000,
                    "max_memory": limits.heap_bytes,
                    "max_recursion_depth": limits.call_depth,
                    "max_suspensions": 2 * limits.operations + 100,  # the host counts first
                },
                # With no `os` handler, to call the host is to be refused.
                os_policy={
                    "datetime": "call_host",
                    "sleep": "call_host",
                    "random_start": "call_host",
                },
            ) as session:
                yield session
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            lines = [each.line for each in error.traceback() if each.filename == _SCRIPT]
            raise self._failure(error.exception(), str(error), lines) from None
        except monty.MontyError as error:
            raise LimitError(f"{self._name} ended its sandbox: {gist(str(error), 300)}") from None

    def _failure(self, cause: BaseException, message: str, lines: list[int]) -> RefusalError:
        for kind, limit, what in (
            (TimeoutError, "milliseconds", "running time, in ms,"),
            (MemoryError, "heap_bytes", "memory"),
            (RecursionError, "call_depth", "call depth"),
        ):
            if isinstance(cause, kind):
                return self._limits.broken(limit, f"the {what} of {self._name}")
        places = [f", line {self._lines[at - 1][0]}" for at in lines if at <= len(self._lines)]
        return RefusalError(f"{self._name}{last(places)}: {gist(message, 500)}")


@cache
def _pool() -> Monty:
    """Its workers are kept warm, and end with this process."""
    try:
        from pydantic_monty import Monty

        pool = Monty(
            max_processes=4 * MOST["exec_depth"],  # each nested script holds a worker
            request_timeout=2 * MOST["milliseconds"] / 1000,
            # Where it can be had, processor time keeps a busy machine from failing a script.
            execution_clock="cpu" if sys.platform == "linux" else "wall",
        ).__enter__()
    except (ImportError, FileNotFoundError):
        raise AuroraError(f"a script {extras.missing('space')}") from None
    atexit.register(pool.__exit__, None, None, None)
    return pool
