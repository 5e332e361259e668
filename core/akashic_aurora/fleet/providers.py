"""Model providers: the OpenAI and Anthropic APIs, each through its own library."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from akashic_aurora.fleet.dialogue import Answer, Prompt, Stop, ToolCall, Turn

KEY_VARIABLE = "AURORA_API_KEY"
API_VERSION = "2023-06-01"  # of the Messages API


def _credentials(base_url: str) -> dict[str, Any]:
    """Another address gets AURORA_API_KEY alone, so that a provider's own key never goes there."""
    if base_url:  # the libraries refuse an empty key
        return {"base_url": base_url, "api_key": os.environ.get(KEY_VARIABLE) or "none"}
    return {}


def _connection(library: Any, options: dict[str, Any], headers: dict[str, str]) -> dict[str, Any]:
    """A client's options. Another address gets these `headers`, and none of the library's.

    The libraries add headers from the environment and from profiles, such as custom headers and
    the ids of an organisation and a project. Those are meant for the provider's own service.
    """
    if "base_url" not in options:
        return options

    def replace_headers(request: Any) -> None:
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "akashic-aurora",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.read())),
            }
        )
        if request.url.host == urlsplit(options["base_url"]).hostname:  # and not a redirect's
            request.headers.update(headers)

    client = library.DefaultHttpxClient(event_hooks={"request": [replace_headers]})
    return options | {"http_client": client}


class OpenAI:
    """Chat Completions, which llama.cpp, Ollama and vLLM also serve."""

    _STOPS: tuple[tuple[str, Stop], ...] = (("length", "cut"), ("content_filter", "refused"))

    def __init__(self, base_url: str, retries: int) -> None:
        import openai

        self.error: type[Exception] = openai.OpenAIError
        self._options: dict[str, Any] = _credentials(base_url) | {"max_retries": retries}
        self._limit = "max_tokens" if base_url else "max_completion_tokens"

    def connect(self) -> Any:
        import openai

        headers = {"Authorization": f"Bearer {self._options.get('api_key')}"}
        return openai.OpenAI(**_connection(openai, self._options, headers))

    def ask(self, client: Any, model: str, prompt: Prompt) -> Answer:
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        request: dict[str, Any] = {self._limit: prompt.max_tokens}
        if prompt.tools:
            request["tools"] = [
                {
                    "type": "function",
                    "function": {
                        "name": t.name,
                        "description": t.description,
                        "parameters": t.schema,
                    },
                }
                for t in prompt.tools
            ]
        if prompt.schema:
            form = {"name": "answer", "schema": prompt.schema}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        if prompt.temperature is not None:
            request["temperature"] = prompt.temperature
        messages = [*system, *map(self._message, prompt.turns)]
        reply = client.chat.completions.create(model=model, messages=messages, **request)
        choice, tokens = reply.choices[0], getattr(reply.usage, "total_tokens", 0) or 0
        text, refusal = choice.message.content or "", choice.message.refusal
        if stop := "refused" if refusal else dict(self._STOPS).get(choice.finish_reason):
            return Answer(refusal or text, stop, tokens=tokens)
        calls = [
            ToolCall(call.id, call.function.name, _object(call.function.arguments))
            for call in choice.message.tool_calls or ()
        ]
        return Answer(text, "tools" if calls else "done", calls, tokens)

    def _message(self, turn: Turn) -> dict[str, Any]:
        message: dict[str, Any] = {"role": turn.role, "content": turn.text}
        if turn.answers:
            message["tool_call_id"] = turn.answers
        if turn.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments or {})},
                }
                for call in turn.calls
            ]
        return message


class Anthropic:
    """The Messages API, which takes no temperature."""

    _STOPS: tuple[tuple[str, Stop], ...] = (
        ("max_tokens", "cut"),
        ("pause_turn", "cut"),
        ("schema_enforcement_failed", "cut"),
        ("refusal", "refused"),
        ("model_context_window_exceeded", "overflow"),
    )

    def __init__(self, base_url: str, retries: int) -> None:
        import anthropic

        self.error: type[Exception] = anthropic.AnthropicError
        self._options = _credentials(base_url.rstrip("/").removesuffix("/v1"))
        self._options["max_retries"] = retries

    def connect(self) -> Any:
        import anthropic

        headers = {"X-Api-Key": self._options.get("api_key", ""), "anthropic-version": API_VERSION}
        return anthropic.Anthropic(**_connection(anthropic, self._options, headers))

    def ask(self, client: Any, model: str, prompt: Prompt) -> Answer:
        request: dict[str, Any] = {"system": prompt.system} if prompt.system else {}
        if prompt.tools:
            request["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
                for tool in prompt.tools
            ]
        if prompt.schema:
            request["output_config"] = {"format": {"type": "json_schema", "schema": prompt.schema}}
        reply = client.messages.create(
            model=model, max_tokens=prompt.max_tokens, messages=self._messages(prompt), **request
        )
        used = ("input", "output", "cache_creation_input", "cache_read_input")
        tokens = sum(getattr(reply.usage, f"{each}_tokens", 0) or 0 for each in used)
        text = "".join(block.text for block in reply.content if block.type == "text")
        verbatim = [block.to_dict(mode="json") for block in reply.content]
        if stop := dict(self._STOPS).get(reply.stop_reason):
            paused = reply.stop_reason == "pause_turn"
            return Answer(text, stop, [], tokens, paused, verbatim if paused else [])
        uses = (block for block in reply.content if block.type == "tool_use")
        calls = [ToolCall(use.id, use.name, _object(use.input)) for use in uses]
        return Answer(text, "tools" if calls else "done", calls, tokens, verbatim=verbatim)

    def _messages(self, prompt: Prompt) -> list[dict[str, Any]]:
        """Roles must alternate, and the results of one reply's calls must come together."""
        messages: list[dict[str, Any]] = []
        for turn in prompt.turns:
            role = "assistant" if turn.role == "assistant" else "user"
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += self._blocks(turn)
        return messages

    def _blocks(self, turn: Turn) -> list[dict[str, Any]]:
        if turn.verbatim:
            return turn.verbatim
        if turn.role == "tool":
            result = {"tool_use_id": turn.answers, "content": turn.text, "is_error": turn.failed}
            return [{"type": "tool_result"} | result]
        uses = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}}
            for call in turn.calls
        ]
        text = turn.text if turn.text.strip() or uses else "(nothing)"  # an empty block is refused
        return [*([{"type": "text", "text": text}] if text.strip() else []), *uses]


def _object(arguments: object) -> dict[str, Any] | None:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments or "{}")
    return arguments if isinstance(arguments, dict) else None
