"""A model on loopback whose answers are scripted. It speaks both OpenAI's API and Anthropic's."""

import contextlib
import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STOPS = {
    "done": ("stop", "end_turn"),
    "tools": ("tool_calls", "tool_use"),
    "cut": ("length", "max_tokens"),
    "refused": ("content_filter", "refusal"),
}


@dataclass
class Say:
    """`calls` are (name, arguments)."""

    text: str = ""
    calls: list = field(default_factory=list)
    stop: str = ""


@dataclass
class Fail:
    status: int
    message: str = "scripted"


HANG = object()


@contextlib.contextmanager
def scripted_model(*answers, then=None):
    """Gives its base URL and the requests that it gets.

    An answer is a text, a Say, a Fail, HANG, or a function of the request that returns one. When
    none is left, `then` answers, or else it fails.
    """
    requests, waiting, over = [], list(answers), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            keys = {
                "authorization": self.headers["Authorization"],
                "key": self.headers["X-Api-Key"],
            }
            requests.append(body | keys)
            answer = waiting.pop(0) if waiting else then or Fail(500)
            answer = answer(body) if callable(answer) else answer
            if answer is HANG:
                over.wait()
                return
            if isinstance(answer, Fail):
                status, reply = answer.status, {"error": {"message": answer.message}}
            else:
                render = _anthropic if self.path.endswith("/messages") else _openai
                status, reply = 200, render(Say(answer) if isinstance(answer, str) else answer)
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        def do_GET(self):
            """A page that holds its own query, for a model that is to quote one."""
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(self.path.partition("?")[2].replace("+", " ").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            over.set()
            server.shutdown()


def _stop(say):
    return STOPS[say.stop or ("tools" if say.calls else "done")]


def _openai(say):
    calls = [
        {"id": uuid.uuid4().hex, "function": {"name": name, "arguments": json.dumps(arguments)}}
        for name, arguments in say.calls
    ]
    message = {"content": say.text, "tool_calls": [call | {"type": "function"} for call in calls]}
    choice = {"message": message, "finish_reason": _stop(say)[0]}
    return {"choices": [choice], "usage": {"total_tokens": 100}}


def _anthropic(say):
    uses = [
        {"type": "tool_use", "id": uuid.uuid4().hex, "name": name, "input": arguments}
        for name, arguments in say.calls
    ]
    content = ([{"type": "text", "text": say.text}] if say.text else []) + uses
    usage = {"input_tokens": 90, "output_tokens": 10}
    return {"type": "message", "content": content, "stop_reason": _stop(say)[1], "usage": usage}
