"""A project in which `python` has failed in two sessions, and `python3` has put it right."""

from support.transcripts import bad, claude_rows, ok, write


def learn_swap(repo, old="python", new="python3"):
    """Returns the id of the lesson that mining makes."""
    past = repo.root.parent / f"past-{old}"
    for number, file in enumerate(("a.py", "b.py")):
        calls = [bad(f"{old} {file}", f"bash: {old}: command not found"), ok(f"{new} {file}")]
        rows = claude_rows(calls, f"{old}{number}", timestamp=f"2026-01-0{number + 1}T00:00:00Z")
        write(past / f"{number}.jsonl", rows)
    repo.ok("mine", past)
    return repo.ids("recall", f"{old} command not found")[0]
