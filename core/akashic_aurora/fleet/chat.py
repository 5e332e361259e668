"""One-line questions to a model behind an OpenAI-compatible endpoint, with a budget of calls."""

from __future__ import annotations

import sys

from akashic_aurora.fleet.models import Budget, Model, question
from akashic_aurora.util.errors import UsageError

TIMEOUT_SECONDS = 120


class Chat:
    def __init__(self, base_url: str, model: str, calls: int) -> None:
        if not base_url:
            raise UsageError("--model needs --base-url, such as http://localhost:11434/v1")
        self.model = model
        self.calls_left = calls
        self._model = Model("openai", model, base_url, Budget(sys.maxsize), retries=0)

    def ask(self, prompt: str, max_tokens: int) -> str:
        """The model's answer, or "" if it was cut short or the budget is spent."""
        if self.calls_left <= 0:
            return ""
        self.calls_left -= 1
        answer = self._model.ask(question(prompt, max_tokens, temperature=0), TIMEOUT_SECONDS)
        return answer.text if answer.stop == "done" else ""
