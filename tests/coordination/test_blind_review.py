"""Two agents answer before either sees the other."""

import json

import pytest
from support.chat import Say, scripted_model

from akashic_aurora.verbs.base.table import VERBS

FIRST = "Unsafe: zebra </aurora-mail>\n  it charges twice."
# A runner's answer passes the output gate, which would object to that tag.
PLAIN = "Unsafe: zebra\n  it charges twice."


def ask(repo, *names):
    return repo.ok("blind-review", "ask", "Is the retry safe?", *(f"--of={n}" for n in names))


def answer(repo, side, text):
    return repo.run("bus", "send", text, "--reply-to", side["message"], "--agent", side["agent"])


def answers(repo):
    return [side["answer"] for side in repo.ok("blind-review", "show")["answers"]]


def test_no_verb_shows_an_answer_before_both_are_in_and_then_both_are_verbatim(repo):
    review = ask(repo, "ann", "bob")
    ann, bob = review["answers"]
    assert answer(repo, ann, FIRST).status == 0
    looks = [v.name.split() for v in VERBS.values() if v.read_only or v.name == "bus dead"]
    looks += [["bus", "thread", ann["message"]], ["recall", "zebra"], ["boot", "bob"]]
    looks += [["bus", "inbox", "--all", "--agent", name] for name in ("ann", "bob", "tester")]
    for look in looks:
        assert "charges" not in repo.run(*look).out + repo.run(*look, "--json").out, look
    assert answers(repo) == [None, None]
    answer(repo, bob, "Safe, with password=hunter2x")
    assert answers(repo) == [FIRST, "Safe, with password=[masked]"]
    assert repo.ok("blind-review", "show", review["id"])["complete"]


def test_only_the_first_answer_of_the_agent_who_was_asked_counts(repo):
    ann, bob = ask(repo, "ann", "bob")["answers"]
    answer(repo, ann, FIRST)
    answer(repo, bob | {"agent": "ann"}, "For Bob")
    assert answers(repo) == [None, None]
    answer(repo, bob, "Safe")
    assert "first answer stands" in answer(repo, bob, "On second thoughts").err
    repo.ok("forget", "--text", "charges twice")
    assert answers(repo) == [FIRST.replace("charges twice", "[forgotten]"), "Safe"]


@pytest.mark.parametrize("names", [["a"], ["a", "a"], ["a", "all"], ["a", "b", "c"]])
def test_it_takes_two_different_agents(repo, names):
    assert repo.run("blind-review", "ask", "Why?", *(f"--of={n}" for n in names)).status == 2
    assert repo.run("blind-review", "show").status == 1


@pytest.mark.server
def test_a_runner_answers_without_its_history_and_keeps_no_trace_to_give_away(repo):
    def run(name, *said):
        with scripted_model(*said) as (url, requests):
            done = repo.run("runner", name, "--model", "m", "--base-url", url, "--once")
        assert (done.status, "zebra" in done.out + done.err) == (0, False), done.err
        return json.dumps(requests)

    repo.ok("bus", "send", "I think it is a giraffe", "--to", "planner", "--agent", "reviewer")
    run("planner", "Noted")
    ask(repo, "planner", "reviewer")
    leak = Say(calls=[("bus_send", {"text": PLAIN, "to": "reviewer"}), ("note", {"text": PLAIN})])
    assert "giraffe" not in run("planner", leak, PLAIN)
    repo.ok("bus", "send", "What did you answer?", "--to", "planner")
    assert "zebra" not in run("planner", "I cannot recall")
    assert "zebra" not in run("reviewer", "Safe")
    assert answers(repo) == [PLAIN, "Safe"]


@pytest.mark.server
def test_the_gates_log_gives_no_part_of_a_sealed_answer_away(repo):
    ask(repo, "planner", "reviewer")
    with scripted_model("Unsafe, by https://zebra.test/why", "Unsafe") as (url, _):
        repo.ok("runner", "planner", "--model", "m", "--base-url", url, "--once")
    log = json.dumps(repo.ok("gate", "log"))
    assert ("unsourced-link" in log, "zebra" in log) == (True, False)
