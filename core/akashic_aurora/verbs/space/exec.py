"""The `aurora space exec` verb."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from akashic_aurora.space.sandbox import Script
from akashic_aurora.space.script_run import Activation
from akashic_aurora.space.spaces import MAIN, Request
from akashic_aurora.space.transaction import Transaction
from akashic_aurora.verbs.base.context import Agent, Context
from akashic_aurora.verbs.space.requests import (
    Answer,
    Expect,
    Name,
    RequestId,
    parsed,
    require_one_script,
    submit,
    text_of,
)


def exec_(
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
    code = text_of(context, script) if script else source
    given = None if input is None else parsed(input, "--input")

    def work(transaction: Transaction) -> Any:
        label = Path(script).name or "the script"
        chosen = transaction.script(name) if name else Script(label, code, transaction.limits)
        return Activation(transaction).run(chosen, given)

    asked = Request("exec", work, [name, code, given], expect, request, dry_run)
    return submit(context, space, agent, asked)
