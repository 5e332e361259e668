"""Sessions written down as Claude Code and Codex write them."""

import json
import re
from pathlib import Path

from support.session import shell, tool


def ok(command, output=""):
    return shell(command) | {"output": output}


def bad(command, error):
    return shell(command) | {"failure": error}


def edit(path, old, new):
    return tool("Edit", file_path=path, old_string=old, new_string=new)


def claude_rows(calls, session="s1", cwd="/project", **extra):
    base = {"sessionId": session, "cwd": str(cwd)} | extra
    for call in calls:
        if "type" in call:
            yield base | call
            continue
        use = {"id": call["tool_use_id"], "name": call["tool_name"], "input": call["tool_input"]}
        failed = "failure" in call
        content = f"Exit code 1\n{call['failure']}" if failed else call.get("output", "")
        result = {"tool_use_id": use["id"], "content": call.get("refusal", content)}
        result["is_error"] = failed or "refusal" in call
        place = {"cwd": call["cwd"]} if "cwd" in call else {}
        yield (
            base
            | place
            | {"type": "assistant", "message": {"content": [use | {"type": "tool_use"}]}}
        )
        yield base | {"type": "user", "message": {"content": [result | {"type": "tool_result"}]}}


def write(path, rows, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)
    return path


def claude_folder(cwd):
    return Path.home() / ".claude" / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(cwd))
