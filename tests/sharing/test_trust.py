"""Text from elsewhere is labelled, and stops no call until a person here accepts it."""

from support.clones import FOLDER, clone, edit, publish, wire
from support.repo import DB_ERROR, DB_LESSON, Repo
from support.session import shell

FOREIGN = DB_LESSON | {"origin": "team shop"}
GUARD = FOREIGN | {"guard": True}


def test_it_is_labelled_wherever_it_is_shown(wired):
    wired.teach(FOREIGN)
    assert "[from team shop, not accepted here," in wired.session().fail("make test", DB_ERROR)
    assert "from team shop" in wired.run("recall", "migrate").out
    assert wired.lesson("migrate")["origin"] == "team shop"
    assert wired.ok("export")["lessons"][0]["origin"] == "team shop"


def test_it_sets_no_guard_by_hand_or_by_its_record(wired):
    wired.teach(GUARD)
    assert not wired.session("s0").is_denied("make test")
    first = wired.session("s1")
    first.fail("make test", DB_ERROR)
    first.succeed("make migrate && make test")
    for name in ("s2", "s3", "s4"):
        wired.session(name).fail("make test", DB_ERROR)
    assert wired.lesson("migrate")["helped"] == 1
    assert not wired.session("s5").is_denied("make test")


def test_a_merge_does_not_make_it_our_own(repo):
    repo.teach(GUARD, DB_LESSON | {"id": "ours"})
    assert "is from team shop" in repo.run("curate", "--apply").out
    assert sorted(repo.ids("export")) == ["migrate", "ours"]


def test_a_file_cannot_claim_to_be_local_or_accepted_and_is_masked(wired):
    secret = "ghp_" + "a1" * 18
    text = f"trigger: Tests\nfix: Use {secret}\ncommand: make test\nguard: true\n"
    wired.write(f"{FOLDER}/lessons/rule.yaml", text + "origin: ''\naccepted: true\nmerges: [x]")
    lesson = wired.lesson("rule")
    assert (lesson["origin"], lesson["accepted"], lesson["merges"]) == ("shared", False, [])
    assert secret.encode() not in wired.stored_bytes()
    assert not wired.session().is_denied("make test")


def test_a_person_accepts_one_wording(repo):
    repo.teach(DB_LESSON | {"guard": True})
    publish(repo, "--all")
    bob = wire(clone(repo))
    assert "only a person" in bob.session().run("accept", "migrate").err
    assert not bob.session("s1").is_denied("make test")
    assert DB_LESSON["fix"] in bob.run("accept", "migrate").out
    assert bob.session("s2").is_denied("make test")
    edit(bob, "migrate", "make migrate", "make mischief")
    assert not bob.lesson("migrate")["accepted"]
    assert not bob.session("s3").is_denied("make test")


def test_a_promoted_lesson_reaches_every_project_until_that_is_undone(repo, tmp_path):
    repo.teach(DB_LESSON | {"guard": True})
    repo.ok("recall-feedback", "migrate", "--useful")
    assert "only a person" in repo.session().run("promote", "migrate").err
    repo.ok("promote", "migrate")
    other = wire(Repo(tmp_path / "other"))
    assert "[from user-wide, worked" in other.session().fire("PreToolUse", **shell("make test"))
    assert other.session("s2").is_denied("make test")
    assert (other.lesson("migrate")["useful"], other.ok("stats")["useful"]) == (1, 0)
    assert other.ok("share", "--all")["written"] == []
    repo.teach(DB_LESSON | {"fix": "Run `make db`."})
    repo.ok("promote", "migrate")
    assert other.lesson("migrate")["fix"] == "Run `make db`."
    other.ok("promote", "migrate", "--undo")
    assert (other.ids("export"), repo.ids("export")) == ([], ["migrate"])
    assert repo.lesson("migrate")["origin"] == ""


def test_promoting_launders_nothing(repo):
    repo.teach(FOREIGN)
    assert "run `aurora accept migrate`" in repo.run("promote", "migrate").err
    repo.ok("accept", "migrate")
    assert repo.ok("promote", "migrate")["lessons"] == 1


def test_a_project_keeps_its_own_lesson_of_a_promoted_name(repo, tmp_path):
    other = Repo(tmp_path / "other")
    other.teach(DB_LESSON | {"fix": "Run `rake db:migrate`."})
    repo.teach(DB_LESSON)
    repo.ok("promote", "migrate")
    run = other.run("recall", "--full", "migrate")
    assert "rake" in run.out and run.err == ""
    assert "--undo` first" in other.run("promote", "migrate").err


def test_a_folder_that_is_no_project_gets_no_store(repo, tmp_path):
    repo.teach(DB_LESSON)
    repo.ok("promote", "migrate")
    folder = Repo(tmp_path / "folder", init=False)
    folder.ok("status")
    assert not [*folder.root.iterdir()]
