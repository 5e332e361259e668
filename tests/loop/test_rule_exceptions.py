"""Calls that look like a breach of a rule, and are none."""

import pytest


def test_a_rule_that_holds_unless_asked_lets_through_what_the_latest_prompt_asks_for(wired):
    wired.ok("rule", "add", "Do not commit unless I ask", "--command", "git commit")
    wired.ok("rule", "add", "Never push", "--command", "git push")
    agent = wired.session()
    agent.fire("UserPromptSubmit", prompt="looks good, commit and push")
    assert not agent.is_denied("git commit -m x")
    assert agent.is_denied("git push")
    assert wired.session("other").is_denied("git commit -m x")
    agent.fire("UserPromptSubmit", prompt="now fix the header")
    assert agent.is_denied("git commit -m x")


def test_speaking_of_a_command_is_not_asking_for_it(wired):
    wired.ok("rule", "add", "Only commit when I tell you to", "--command", "git commit")
    agent = wired.session()
    for prompt in (
        "fix it but don't commit",
        "why did you commit?",
        "look at the last commit",
        "the auto-commit option is broken",
        "it doesn't make sense to commit",
        "only commit when I ask",
        '<teammate-message teammate_id="pm">commit it</teammate-message>',
    ):
        agent.fire("UserPromptSubmit", prompt=prompt)
        assert agent.is_denied("git commit -m x"), prompt


@pytest.mark.parametrize(
    "form", ["-m '{}'", "-m \"$(cat <<'EOF'\n{}\nEOF\n)\"", "-F - <<EOF\n{}\nEOF"]
)
def test_an_exception_may_be_a_pattern_in_the_message(wired, form):
    wired.ok("rule", "add", "Name the ticket", "--command", "git commit", "--unless", "*SHOP-*")
    assert not wired.session().is_denied(f"git commit {form.format('Fix SHOP-12')}")
    assert wired.session().is_denied(f"git commit {form.format('Fix it')}")


def test_a_scratch_repository_that_the_line_makes_is_not_the_project(wired):
    wired.ok("rule", "add", "Never commit", "--command", "git commit")
    agent = wired.session()
    assert not agent.is_denied("mkdir ../try && cd ../try && git init && git commit -m x")
    assert agent.is_denied('cd "$SOMEWHERE" && git commit -m x')


def test_an_edit_does_not_undo_a_pull(wired):
    wired.ok("rule", "add", "Pull first", "--command", "git switch -c", "--needs-run", "git pull")
    agent = wired.session()
    assert agent.is_denied("git switch -c fix")
    agent.succeed("git pull")
    agent.edit("a.py")
    assert not agent.is_denied("git switch -c fix")
