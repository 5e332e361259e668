"""Both providers' real libraries, against a scripted server."""

import json

import pytest
from support.chat import HANG, Fail, Say, scripted_model

from akashic_aurora.fleet.dialogue import Prompt, Tool, Turn
from akashic_aurora.fleet.models import (
    Budget,
    BudgetError,
    Model,
    ModelError,
    ModelTimeoutError,
    question,
)

pytestmark = pytest.mark.server

HELLO = question("Hello", 50)


@pytest.fixture(params=["openai", "anthropic"])
def model(request):
    return lambda url, tokens=10_000: Model(request.param, "m", url, Budget(tokens))


def test_a_tool_call_and_its_result_make_the_round_trip(model):
    tools, asked = [Tool("look", "Looks.", {"type": "object"})], Turn("user", "Look")
    with scripted_model(Say(calls=[("look", {"at": "x"})]), "Seen") as (url, requests):
        [call] = model(url).ask(Prompt([asked], 50, "Be brief.", tools)).calls
        turns = [asked, Turn("assistant", "", [call]), Turn("tool", "an x", answers=call.id)]
        answer = model(url).ask(Prompt(turns, 50, tools=tools))
    assert (call.arguments, answer.text, answer.tokens) == ({"at": "x"}, "Seen", 100)
    assert json.dumps(requests[1]["messages"]).count(call.id) == 2


@pytest.mark.parametrize("stop", ["cut", "refused"])
def test_the_calls_of_a_reply_that_did_not_finish_are_dropped(model, stop):
    with scripted_model(Say("Part", [("look", {})], stop)) as (url, _):
        answer = model(url).ask(HELLO)
    assert (answer.stop, answer.calls) == (stop, [])


def test_a_rate_limit_is_retried_and_a_wrong_key_is_not(model):
    with scripted_model(Fail(429), "Now", Fail(401), then=Fail(429)) as (url, requests):
        assert model(url).ask(HELLO).text == "Now"
        for passes in (False, True):
            with pytest.raises(ModelError) as failure:
                model(url).ask(HELLO)
            assert failure.value.passes == passes
    assert len(requests) == 6


def test_a_hang_an_overflow_and_a_spent_budget_each_have_their_own_answer(model):
    with scripted_model(Fail(400, "prompt is too long"), "One", then=HANG) as (url, _):
        assert model(url).ask(HELLO).stop == "overflow"
        (frugal := model(url, tokens=120)).ask(HELLO)
        with pytest.raises(BudgetError):
            frugal.ask(HELLO)
        with pytest.raises(ModelTimeoutError):
            model(url).ask(HELLO, seconds=0.2)


def test_neither_a_providers_key_nor_a_secret_goes_to_another_address(model, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "private")
    with scripted_model("Hi") as (url, requests):
        model(url).ask(question("Use password=private", 50))
    assert "private" not in json.dumps(requests)


@pytest.mark.parametrize("reason", ["tool_use", "pause_turn"])
def test_thinking_blocks_and_a_paused_turn_go_back_as_they_came(reason, monkeypatch):
    content = [
        {"type": "thinking", "thinking": "Hmm", "signature": "signed"},
        {"type": "redacted_thinking", "data": "opaque"},
        {"type": "tool_use", "id": "1", "name": "look", "input": {}},
    ]
    reply = {"content": content, "stop_reason": reason, "usage": {}}
    monkeypatch.setattr("support.chat._anthropic", lambda _: reply)
    with scripted_model(then="Any") as (url, requests):
        model = Model("anthropic", "m", url, Budget(10_000))
        answer = model.ask(HELLO)
        model.ask(Prompt([*HELLO.turns, answer.turn], 50))
    assert answer.paused == (reason == "pause_turn") == (not answer.calls)
    assert requests[1]["messages"][-1] == {"role": "assistant", "content": content}
