"""`aurora mcp`: serve the agent verbs over MCP on standard input and output."""

from __future__ import annotations

from typing import Annotated

from akashic_aurora.verbs.base.context import Context, Result


def mcp(
    context: Context,
    *,
    all: Annotated[bool, "List one tool for every agent verb."] = False,
) -> Result:
    """Serve the agent verbs over MCP on standard input and output.

    Replies are text for a model. With `--json` they also carry the verb's JSON fields as
    `structuredContent`, for a program.
    """
    context.serve(context.project, all)
    return Result()
