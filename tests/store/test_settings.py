import pytest
from support.repo import DB_ERROR, DB_LESSON
from support.session import sources


def setting(repo, name="max_lessons"):
    found = next(each for each in repo.ok("settings")["settings"] if each["name"] == name)
    return found["value"], found["source"]


def test_later_sources_win(repo, monkeypatch):
    assert setting(repo) == (3, "default")
    repo.write("aurora.toml", "\ufeffmax_lessons = 4\r\n")
    assert setting(repo) == (4, "aurora.toml")
    repo.ok("settings", "set", "max_lessons", "5")
    assert setting(repo) == (5, "settings set")
    monkeypatch.setenv("AURORA_MAX_LESSONS", "6")
    assert setting(repo) == (6, "AURORA_MAX_LESSONS")
    monkeypatch.delenv("AURORA_MAX_LESSONS")
    assert repo.ok("settings", "unset", "max_lessons")["value"] == 4


@pytest.mark.parametrize("wrong", [("max_lessons", "0"), ("floor", "nan"), ("nope", "1")])
def test_a_wrong_value_is_refused(repo, wrong):
    assert repo.run("settings", "set", *wrong).status == 2
    assert not repo.store.exists()


def test_hooks_follow_the_project_file_as_it_changes_and_outlive_a_broken_one(wired):
    wired.teach(*(DB_LESSON | {"id": name} for name in "abc"))
    for number, (content, shown) in enumerate([("= 1", 1), ("= 2", 2), ("= [", 3), ("= 99", 3)]):
        wired.write("aurora.toml", f"max_lessons {content}")
        call = {"tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "t"}
        context = wired.session(f"s{number}").fire("PostToolUseFailure", **call, error=DB_ERROR)
        assert len(sources(context)) == shown
    assert "aurora.toml: max_lessons must be" in wired.run("status").err
    assert wired.run("doctor").status == 1


def test_the_sensorium_and_orient_files_can_be_turned_off(wired):
    wired.ok("workspace", "init")
    assert (
        "<aurora-sensorium>" in (start := wired.session().begin())
    ) and "<aurora-orient>" in start
    wired.write("aurora.toml", "sensorium = false\norient = false")
    assert wired.session("s2").begin() == ""
