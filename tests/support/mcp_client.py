"""An MCP client, with the real server in the same process."""

import anyio
from mcp import Client

from akashic_aurora.doors import mcp
from akashic_aurora.store.project import locate


def over_mcp(repo, talk, every_verb=False):
    async def session():
        async with Client(mcp.build(locate(str(repo.root)), every_verb, as_json=True)) as client:
            return await talk(client)

    return anyio.run(session)


def call(repo, tool, **arguments):
    return over_mcp(repo, lambda client: client.call_tool(tool, arguments))
