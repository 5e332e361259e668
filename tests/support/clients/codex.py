"""Codex, and the Responses protocol.

Beyond the common steps there are `{"patch": TEXT}`, `{"tool": NAME, "arguments": {...}}`, and a
list of steps, which is one reply. With the option `code_mode`, a reply is one script. The option
`subagent` has the steps of a spawned agent. A step's `arguments` may be filled in with `{last}`,
the id of the process or agent that was last started.
"""

import itertools
import json
import re

from support.clients import Client, events

OFFLINE = {
    "model_provider": "mock",
    "model_providers.mock.name": "mock",
    "model_providers.mock.wire_api": "responses",
    "model_providers.mock.env_key": "MOCK_KEY",
    "approval_policy": "never",
    "sandbox_mode": "workspace-write",
    "allow_login_shell": False,
    # A scripted model would call a tool before its server had started.
    "mcp_optional_startup_grace_ms": 60_000,
    "web_search": "disabled",
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "otel.metrics_exporter": "none",
    "features.apps": False,
    "features.plugins": False,
    "features.remote_plugin": False,
    "features.daemon_auto_start": False,
    "features.daemon_updates": False,
    "features.api_key_model_discovery": False,
    "features.unbounded_connection_retries": False,
}
STARTED = re.compile(r'(?:session ID |"session_id":)(\d+)|"agent_id":("[^"]+")')
TABLE = "[mcp_servers.aurora]\n"
APPROVAL = 'default_tools_approval_mode = "approve"\n'
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


class Codex(Client):
    harness = "codex"
    program = "codex/node_modules/.bin/codex"

    def launch(self, project, home, url, options):
        self.code_mode, self.numbers = options.get("code_mode"), itertools.count()
        self.subagent = iter(options.get("subagent", ()))
        settings = OFFLINE | {
            "model": "gpt-6.3-astra" if self.code_mode else "gpt-5.5",
            "model_providers.mock.base_url": f"{url}/v1",
        }
        settings |= options.get("settings", {})
        flags = [f"--config={name}={json.dumps(value)}" for name, value in settings.items()]
        # The steps that `init` leaves to the person.
        for file in (folder / ".codex" / "config.toml" for folder in (project, home)):
            if file.exists() and APPROVAL not in (text := file.read_text()):
                file.write_text(text.replace(TABLE, TABLE + APPROVAL))
        trust = options.get("trust", ["--trust", "--dangerously-bypass-hook-trust"])
        prompt = options.get("prompt", "Run the scripted steps.")
        return ["exec", "--json", *flags, *trust, prompt], {"MOCK_KEY": "none"}

    def respond(self, path, body, next_step):
        if not path.endswith("/responses"):
            return None
        if "x-openai-subagent" in body.get("client_metadata", {}):
            step = next(self.subagent, {"text": "done"})
        else:
            step = _filled(next_step(body["input"]), body["input"])
        name = f"response_{next(self.numbers)}"
        return events(
            {"type": "response.created", "response": {"id": name}},
            *({"type": "response.output_item.done", "item": item} for item in self._items(step)),
            {"type": "response.completed", "response": {"id": name, "usage": USAGE}},
        )

    def _items(self, step):
        if "text" in step:
            content = [{"type": "output_text", "text": step["text"]}]
            return [{"type": "message", "role": "assistant", "content": content}]
        calls = [*map(_call, step if isinstance(step, list) else [step])]
        if self.code_mode:
            script = (f"text(await tools.{name}({json.dumps(given)}));" for name, given in calls)
            calls = [("exec", "\n".join(script))]
        return [_item(*call) | {"call_id": f"call_{next(self.numbers)}"} for call in calls]


def patch(*sections):
    return "\n".join(["*** Begin Patch", *sections, "*** End Patch"])


def _filled(step, conversation):
    ids = STARTED.findall(" ".join(str(item.get("output")) for item in conversation))
    return json.loads(json.dumps(step).replace('"{last}"', "".join(ids[-1]))) if ids else step


def _call(step):
    if "shell" in step:
        return "exec_command", {"cmd": step["shell"]}
    if "write" in step:
        return "apply_patch", patch(f"*** Add File: {step['write']}\n+{step['content']}")
    if "patch" in step:
        return "apply_patch", step["patch"]
    return step.get("tool") or f"mcp__aurora__{step['mcp']}", step["arguments"]


def _item(name, given):
    if isinstance(given, str):
        return {"type": "custom_tool_call", "name": name, "input": given}
    namespace, _, name = name.rpartition("__")
    item = {"type": "function_call", "name": name, "arguments": json.dumps(given)}
    return item | ({"namespace": namespace} if namespace else {})


CLIENT = Codex()
