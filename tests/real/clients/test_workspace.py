"""The workspace in real clients. The assertions are on the requests that the model received."""

import pytest
from support import clients
from support.claude import bash, client, drive
from support.workspaces import lay_out, text

SCOPES = {"ROOT": "", "GARDEN": "garden/", "WATERING": "garden/watering/"}
SIBLINGS = {"COMPOST": "garden/compost/", "TAXES": "taxes/"}
DEED = "garden/watering/sources/deed.txt"
STATE = "garden/watering/state.md"


@pytest.fixture
def home(repo):
    lay_out(repo).write(DEED, "Signed.\n")
    for mark, folder in (SCOPES | SIBLINGS).items():
        repo.write(f"{folder}AGENT.md", f"{text(repo, f'{folder}AGENT.md')}\nMARK-{mark}\n")
    repo.write("garden/reports/week.md", "Old.")
    return repo


def marks(request):
    return {mark: n for mark in SCOPES | SIBLINGS if (n := request.count(f"MARK-{mark}"))}


def call(name, path, **more):
    return {"tool": name, "input": {"file_path": f"{{project}}/{path}", **more}}


@pytest.mark.parametrize("transport", ["resident", "command"])
def test_an_app_brings_its_chain_and_no_siblings_and_a_read_only_file_stays(home, transport):
    home.ok("init", "--harness", "claude-code", "--transport", transport)
    steps = [
        call("Read", STATE),
        call("Read", DEED),
        call("Edit", DEED, old_string="Signed", new_string="Forged"),
        call("Write", DEED, content="Forged"),
        bash(f"echo Forged >> {DEED}"),
        call("Write", STATE, content="Ten litres."),
        bash("echo Sowed. >> garden/journal.md"),
    ]
    requests = drive(client("current"), home, steps)["main"]

    assert marks(requests[0]) == {"ROOT": 1}
    assert marks(requests[1]) == marks(requests[-1]) == dict.fromkeys(SCOPES, 1)
    assert requests[5].count(f"Aurora stopped this write to {DEED}") == 3
    assert text(home, DEED) == "Signed.\n"
    assert "stale until they are rewritten: garden/reports/week.md" in requests[6]
    assert text(home, "garden/journal.md").endswith("Sowed.\n")
    assert (home.ok("stats")["episodes"], home.ok("status")["faults"]) == (0, 0)


@pytest.mark.parametrize("top", ["", "Be brief.", "@AGENTS.md"])
def test_each_nested_agents_file_reaches_claude_code_exactly_once(repo, top):
    repo.ok("init", "--harness", "claude-code")
    folders = ["plain", "imported", "symlinked", "linked"]
    for folder in [".", *folders, "sibling"]:
        repo.write(f"{folder}/AGENTS.md", f"MARK-{folder}")
        repo.write(f"{folder}/a.txt", "a")
    if top:
        repo.write("CLAUDE.md", top)
    repo.write("imported/CLAUDE.md", "See @AGENTS.md\n")
    repo.write("linked/CLAUDE.md", "See [the rules](AGENTS.md)\n")
    (repo.root / "symlinked/CLAUDE.md").symlink_to("AGENTS.md")
    last = drive(client("current"), repo, [call("Read", f"{e}/a.txt") for e in folders])["main"][-1]
    assert [last.count(f"MARK-{each}") for each in [".", *folders, "sibling"]] == [1] * 5 + [0]


@pytest.mark.parametrize("name", clients.names())
def test_the_other_clients(home, name):
    home.ok("init", "--harness", clients.load(name).harness)
    steps = [
        {"shell": f"cat {STATE}"},
        {"write": DEED, "content": "Forged"},
        {"write": "garden/watering/notes.md", "content": "Ten litres."},
    ]
    requests = clients.run(name, home, steps)
    assert marks(requests[1]) == marks(requests[-1]) == dict.fromkeys(SCOPES, 1)
    assert f"Aurora stopped this write to {DEED}" in requests[2]
    assert text(home, DEED) == "Signed.\n"
    assert requests[-1].count("You changed garden/watering/notes.md") == 1
