"""`replay`: coverage under each policy, learning only from the past."""

import pytest
from support.repo import DB_ERROR, DB_LESSON
from support.transcripts import bad, claude_rows, ok, write

MISSING = "bash: line 1: eslint: command not found"


def policies(result):
    return {
        each["name"]: (each["covered"]["count"], each["false_injections"]["count"])
        for each in result["policies"]
    }


@pytest.fixture
def folder(tmp_path):
    """The names of the files run against the order of time."""

    def fill(*sessions):
        for day, calls in enumerate(sessions, 1):
            rows = claude_rows(calls, f"s{day}", timestamp=f"2026-01-{day:02}T10:00:00Z")
            write(tmp_path / "runs" / f"{99 - day}.jsonl", rows)
        return tmp_path / "runs"

    return fill


def test_a_repeat_is_covered_only_after_its_fix_was_seen(repo, folder):
    def failing():
        return bad("eslint src/app", MISSING)

    runs = folder(
        [failing()],
        [failing(), ok("npx eslint src/app")],
        [failing(), failing(), ok("npx eslint src/app")],
        [ok("git status")],
    )
    result = repo.ok("replay", runs)
    assert (result["sessions"], result["failures"], result["repeats"]) == (4, 4, 2)
    assert policies(result) == {
        "off": (0, 0),
        "session-start": (1, 1),
        "at-action": (1, 0),
        "at-action-with-counters": (1, 0),
    }
    off, brief, at_action, _ = (each["characters"] for each in result["policies"])
    assert 0 == off["count"] < at_action["count"] < brief["count"]
    assert at_action["low"] <= at_action["value"] <= at_action["high"]
    stability = {name: (each["count"], each["of"]) for name, each in result["stability"].items()}
    assert stability["paths"] == stability["numbers"] == (2, 2)
    assert "coverage, not cause" in repo.run("replay", runs).out
    assert not repo.store.exists()
    assert policies(repo.ok("replay", runs, "--last", "2"))["at-action"] == (1, 0)


def test_the_ledger_is_replayed_with_each_lesson_from_when_it_was_written(wired):
    warning = {
        "id": "no",
        "kind": "anti-pattern",
        "trigger": "x",
        "fix": "Never run `make migrate`.",
    }
    for name in ("first", "second"):
        wired.session(name).fail("make test", DB_ERROR)
    wired.teach(DB_LESSON, warning)
    wired.session("third").fail("make test", DB_ERROR)
    wired.ok("retire", "migrate")
    wired.session("fourth").fail("make test", DB_ERROR)
    events = wired.events()

    result = wired.ok("replay")

    assert result["repeats"] == 3
    assert policies(result)["at-action"] == (1, 0)
    assert policies(result)["at-action-with-counters"] == (1, 1)
    assert wired.events() == events


def test_with_nothing_to_replay_it_says_what_to_do(repo):
    assert "--transcripts" in repo.run("replay").out
    assert "not a file or folder" in repo.run("replay", "nowhere").err
