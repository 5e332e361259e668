"""Gemini CLI: its captured payloads and its settings."""

import json
from pathlib import Path

import pytest
from support.captured import CAPTURES, WRONG_VALUES, files_of, outcomes
from support.gemini import INIT, NO_MATCH, SETTINGS, Gemini
from support.repo import Repo

from akashic_aurora.harnesses import registry
from akashic_aurora.harnesses.gemini.wiring import WIRING

THEIRS = """// my settings
{
  "hooks": {
    "BeforeTool": [{"hooks": [{"type": "command", "command": "mine"}]}] // keep
  },
  /* and a server */
  "mcpServers": {"other": {"command": "x"}}
}
"""


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project's")


@pytest.fixture
def gemini(repo):
    repo.ok(*INIT)
    return Gemini(repo, WIRING)


def test_each_result_is_read_for_what_it_is(repo, gemini):
    for name in ("shell_success", "shell_failure", "write", "read_failure", "mcp", "mcp_failure"):
        assert gemini.fire(f"{name}.after") == {}
    assert [(each["status"], each.get("error")) for each in outcomes(repo)] == [
        ("ok", None),
        ("failed", "cat: missing.txt: No such file or directory"),
        ("ok", None),
        ("failed", f"File not found: {repo.root}/missing.txt"),
        ("ok", None),
        ("failed", "lookup failed"),
    ]


@pytest.mark.parametrize(
    ("content", "status"),
    [
        ("Output: Exit Code: 2\nall well\nProcess Group PGID: 9", "ok"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 9", "unknown"),
        ("Command moved to background (PID: 9). Output hidden.", "unknown"),
        ("Command was automatically cancelled because it exceeded the timeout", "unknown"),
        ("Command was cancelled by user before it could complete.", "cancelled"),
        ("A model's summary of the output.", "unknown"),
    ],
)
def test_a_success_is_never_guessed(repo, gemini, content, status):
    wrapped = f"<untrusted_context>\n{content}\n</untrusted_context>"
    gemini.fire("shell_success.after", tool_response={"llmContent": wrapped})
    assert [each["status"] for each in outcomes(repo)] == [status]


def test_fields_of_the_wrong_type_cause_no_fault(repo, gemini):
    for name in ("edit.before", "edit_failure.after", "shell_failure.after", "before_agent"):
        payload = gemini.payload(name)
        kept = {key: payload[key] for key in ("session_id", "hook_event_name")}
        for value in WRONG_VALUES:
            assert gemini.fire(name, **dict.fromkeys(payload, value) | kept) == {}
            assert gemini.fire(name, tool_input=value, tool_response=value) == {}
    assert repo.ok("status")["faults"] == 0


def test_a_lock_denies_in_the_shape_that_blocks_also_from_a_commands_own_folder(repo, gemini):
    assert gemini.fire("edit.before") == {}
    for path in ("notes.txt", "src/a.py"):
        repo.ok("lock", path, "--agent", "rival")
    answer = gemini.fire("edit.before")
    assert answer == {"decision": "deny", "reason": answer["reason"]}
    inside = {"command": "echo x > a.py", "dir_path": "src"}
    assert "src/a.py is locked" in gemini.fire("shell_failure.before", tool_input=inside)["reason"]


def test_an_error_that_the_client_acts_on_is_not_rewritten(repo, gemini):
    repo.teach(NO_MATCH)
    repo.ok("bus", "send", "Lunch", "--to", "all", "--agent", "cook")
    error = {"message": NO_MATCH["error"], "type": "sandbox_expansion_required"}
    assert gemini.fire("edit_failure.after", tool_response={"error": error}) == {}
    assert repo.lesson("reread")["surfaced"] == 0


def test_the_brief_waits_for_a_prompt_after_clear_and_after_compress(repo, gemini):
    repo.ok("note", "We keep the schema out of git.")
    assert gemini.fire("session_start", source="clear") == {}
    assert "the schema" in gemini.fire("before_agent")["hookSpecificOutput"]["additionalContext"]
    gemini.fire("session_start", hook_event_name="PreCompress", trigger="auto")
    assert gemini.fire("before_agent") == {}
    gemini.fire("session_start", hook_event_name="PreCompress", trigger="manual")
    assert "the schema" in str(gemini.fire("before_agent"))


def test_our_own_words_are_not_taken_for_a_prompt(repo, gemini):
    words = "rotate the signing keys of the release pipeline"
    repo.teach({"id": "keys", "trigger": words, "fix": "Use the vault."})
    assert gemini.fire("before_agent", prompt=f"<hook_context>{words}</hook_context>\n\nHi") == {}
    assert gemini.fire("before_agent", prompt=f"<aurora-mail>\n{words}\n</aurora-mail>") == {}
    assert "(source: keys)" in str(gemini.fire("before_agent", prompt=words))


def test_user_scope_works_alone_and_with_the_project_an_event_counts_once(repo, gemini):
    repo.ok(*INIT, "--scope", "user")
    Gemini(repo, WIRING, "user").fire("shell_failure.after")
    assert len(outcomes(repo)) == 1
    gemini.fire("shell_failure.after")
    assert len(outcomes(repo)) == 1
    repo.ok("uninstall", "--scope", "user")
    assert files_of(Path.home()) == {}


def test_hooks_that_were_migrated_from_claude_code_are_known_to_be_geminis(gemini, monkeypatch):
    payload = gemini.payload("session_start")
    monkeypatch.setenv("GEMINI_SESSION_ID", payload["session_id"])
    assert registry.sender("claude-code", payload) == "gemini"


@pytest.mark.parametrize("original", [None, THEIRS])
def test_installing_twice_and_uninstalling_restores_every_byte(repo, original):
    if original:
        repo.write(SETTINGS, original)
    before = files_of(repo.root)
    assert "trust" in repo.ok(*INIT)["notes"][0]
    assert repo.ok(*INIT)["changed"] == []
    text = (repo.root / SETTINGS).read_text()
    assert '"timeout": 10000' in text
    assert not original or all(part in text for part in ("// keep", '"mine"', '"other"'))
    assert repo.ok("doctor")["ok"]
    repo.ok("uninstall")
    assert files_of(repo.root) == before
    assert files_of(Path.home()) == {}


def test_settings_that_cannot_be_read_are_left_untouched(repo):
    path = repo.write(SETTINGS, '{"hooks": ')
    assert "left untouched" in repo.run(*INIT).err
    assert path.read_text() == '{"hooks": '


@pytest.mark.parametrize(
    ("file", "content", "named"),
    [
        ("settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("settings.json", {"hooksConfig": {"disabled": ["aurora"]}}, "/hooks enable"),
        ("trustedFolders.json", {"/": "DO_NOT_TRUST"}, "not to trust"),
    ],
)
def test_doctor_names_what_keeps_the_hooks_from_running(repo, gemini, file, content, named):
    repo.write(Path.home() / ".gemini" / file, json.dumps(content))
    assert named in repo.run("doctor").err


def test_a_transcript_is_mined_with_each_call_once_and_no_denial_as_a_failure(repo):
    mined = repo.ok("mine", CAPTURES / "gemini" / "transcript.jsonl")
    assert (mined["sessions"], mined["failures"], mined["unknown_rows"]) == (1, 4, 0)
