"""What a lesson earns follows from what was done with it, and from what became of its own error."""

import pytest
from support.experiment import arms, warm_up
from support.repo import DB_ERROR, DB_LESSON

OTHER = "AssertionError: expected 1 to be 2"
NO_PYTHON = "bash: python: command not found"
MIGRATE = DB_LESSON["fix"]
PYTHON3 = "Use `python3` instead of `python`."
PROSE = "The database needs its tables."
TEST, STUCK = ("make test", None), ("make test", DB_ERROR)
STEP, ASIDE = ("make migrate", None), ("./seed.sh", None)
HELPED, UNSEEN, IN_VAIN, IGNORED, NOTHING = (1, 1, 0), (0, 1, 0), (1, 0, 1), (0, 0, 1), (0, 0, 0)


def play(repo, fix, calls, session="s"):
    """The first call is the failure that the lesson is for. Returns followed, helped and missed."""
    repo.teach({"id": "it", "trigger": "It fails", "fix": fix, "error": calls[0][1]})
    agent = repo.session(session)
    for command, error in calls:
        agent.fail(command, error) if error else agent.succeed(command)
    agent.captured("session_end")
    lesson = repo.lesson("it")
    return lesson["followed"], lesson["helped"], lesson["missed"]


@pytest.mark.parametrize(
    ("fix", "then", "earned"),
    [
        (MIGRATE, [STEP, ("make test", OTHER)], HELPED),
        (MIGRATE, [STEP, *[("make test", OTHER)] * 6], HELPED),
        (MIGRATE, [STEP, ("make test", OTHER), ASIDE, TEST], HELPED),
        (MIGRATE, [STEP, STUCK, ("sleep 5", None), TEST], HELPED),
        (MIGRATE, [STEP, STUCK], IN_VAIN),
        (MIGRATE, [STEP, ("make test", f"{OTHER}\n{DB_ERROR}")], IN_VAIN),
        (MIGRATE, [STEP, STUCK, ASIDE, TEST], IN_VAIN),
        (MIGRATE, [STEP, ("make test", "bash: make: command not found")], IN_VAIN),
        (MIGRATE, [STUCK], IGNORED),
        (MIGRATE, [TEST], NOTHING),
        (MIGRATE, [ASIDE, TEST], NOTHING),
        (MIGRATE, [ASIDE, ("make test", OTHER)], NOTHING),
        (PROSE, [ASIDE, TEST], UNSEEN),
        (PROSE, [("cat Makefile", None), TEST], NOTHING),
        ("It is flaky, so retry.", [TEST], UNSEEN),
        ("Use `create_all()` in the fixture.", [("sed -i s/a/b/ db.py", None), TEST], UNSEEN),
        ("Run `chmod +x FILE` first.", [("chmod +x seed.sh", None), TEST], HELPED),
        ("Run `pip install x` first.", [(".venv/bin/pip install x", None), TEST], HELPED),
    ],
)
def test_a_step_to_take(wired, fix, then, earned):
    assert play(wired, fix, [STUCK, *then]) == earned


@pytest.mark.parametrize(
    ("fix", "calls", "earned"),
    [
        (PYTHON3, [("python t.py", NO_PYTHON), ("python3 t.py", OTHER)], HELPED),
        (PYTHON3, [("python t.py", NO_PYTHON), ("uv run python t.py", None)], NOTHING),
        (
            PYTHON3,
            [("python t.py", NO_PYTHON), ("python3 t.py", "bash: python3: command not found")],
            IN_VAIN,
        ),
        (
            "Drop `--stat` from `gh pr diff`.",
            [("gh pr diff 8 --stat", "unknown flag: --stat"), ("gh pr diff 8", None)],
            HELPED,
        ),
    ],
)
def test_a_change_to_the_command(wired, fix, calls, earned):
    assert play(wired, fix, calls) == earned


def test_a_cleared_error_is_not_told_as_a_recovery(wired):
    play(wired, MIGRATE, [STUCK, STEP, ("make test", OTHER)])
    assert wired.ok("stats")["recovered"] == 0
    assert "Got past an error after being shown the lesson it" in wired.run("story").out
    assert "its error went away, although another came next" in wired.run("why", "it").out


def test_a_fix_that_was_never_run_has_no_track_record(wired):
    play(wired, MIGRATE, [STUCK, ASIDE, TEST])
    assert "its fix was not seen to be followed" in wired.run("why", "it").out
    assert "helped" not in wired.session("later").fail(*STUCK)


@pytest.mark.parametrize("last", [("make test", OTHER), TEST])
def test_the_same_calls_have_the_same_result_in_both_arms(wired, last):
    wired.ok("settings", "set", "holdout", "0.5")
    warm_up(wired)
    for withheld in (False, True):
        play(wired, MIGRATE, [STUCK, STEP, last], next(arms(0.5, withheld=withheld)))
    shown, control = (event["data"] for event in wired.events("verdict"))
    assert (shown["helped"], control["arm"], control["helped"]) == (["it"], "withheld", [])
    for field in ("recovered", "calls", "failures", "eligible", "first_due"):
        assert shown[field] == control[field]
