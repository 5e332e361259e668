"""The options by which `research shift` and `research review` reach a model."""

from __future__ import annotations

from typing import Annotated, Literal

from akashic_aurora.fleet.models import Budget, Model, Provider, usual_provider
from akashic_aurora.util import clock
from akashic_aurora.verbs.base import arguments

BaseUrl = Annotated[str, "The model's server. Its key, if it has one, is $AURORA_API_KEY."]
Api = Annotated[
    Literal["auto", "openai", "anthropic"],
    "Which API to speak. Default: Anthropic's for a claude model with no --base-url.",
]
Tokens = Annotated[int, "The most tokens to spend in all."]


def connect(
    provider: Literal["auto"] | Provider, name: str, base_url: str, budget: Budget
) -> Model:
    api = usual_provider(name, base_url) if provider == "auto" else provider
    return Model(api, arguments.text(name, "--model", 200, required=True), base_url, budget)


def in_seconds(given: str, name: str) -> float:
    return arguments.duration(given, name) / clock.SECOND
