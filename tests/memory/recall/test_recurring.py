"""What a session is told before its first call."""

from support.session import sources
from support.transcripts import bad, claude_rows, ok, write

from akashic_aurora.util import clock


def history(repo, *sessions, days_ago=1):
    then = clock.iso(clock.now() - days_ago * 24 * 60 * clock.MINUTE)
    for number, calls in enumerate(sessions):
        rows = claude_rows(calls, f"past{number}", timestamp=then)
        write(repo.root.parent / "past" / f"{number}.jsonl", rows)
    repo.ok("mine", repo.root.parent / "past")


def missing(program):
    return [
        bad(f"{program} a.txt", f"zsh: command not found: {program}"),
        ok(f"npx {program} a.txt"),
    ]


def test_the_brief_names_the_causes_that_recur_the_most_and_stays_short(wired):
    programs = [f"tool{letter}" for letter in "abcdefghij"]
    history(wired, *map(missing, ["once", *programs, *programs, "toolc"]))
    brief = wired.session().begin().partition("</aurora-notes>")[0]
    assert brief.split("\n")[2].startswith("- Use `npx toolc` instead of `toolc`.")
    assert "`once`" not in brief
    assert len(brief) < 500


def test_the_recipe_for_an_everyday_job_needs_no_second_session(wired):
    history(wired, [bad("npm test", 'npm error Missing script: "test"'), ok("npx vitest run")])
    assert "Use `npx vitest run` instead of `npm test`." in wired.session().begin()


def test_a_fix_that_the_command_alone_does_not_call_for_comes_with_its_error(wired):
    error = "Error: connect ECONNREFUSED 127.0.0.1:3000"
    history(wired, *([bad("npm run e2e", error), ok("make up"), ok("npm run e2e")] for _ in "abc"))
    assert "ECONNREFUSED" in wired.session().begin()


def test_a_cause_leaves_the_brief_once_its_command_works(wired):
    history(wired, *map(missing, ["fmtr", "fmtr", "lnt", "lnt"]))
    assert len(sources(wired.session("a").begin())) == 2
    wired.session("a").succeed("fmtr b.txt")
    assert len(sources(wired.session("b").begin())) == 1


def test_a_cause_that_is_long_past_is_not_in_the_brief(wired):
    history(wired, missing("fmtr"), missing("fmtr"), days_ago=100)
    assert sources(wired.session().begin()) == []


def test_the_brief_goes_through_the_holdout(wired, monkeypatch):
    history(wired, missing("fmtr"), missing("fmtr"))
    for number in range(21):
        wired.session(f"warm{number}").fire("SessionEnd", reason="other")
    monkeypatch.setenv("AURORA_HOLDOUT", "1")
    assert sources(wired.session().begin()) == []
    [impression] = wired.events("impression")
    assert (impression["data"]["arm"], len(impression["data"]["eligible"])) == ("withheld", 1)
