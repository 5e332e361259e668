"""What weaker rules let into a store is masked by an upgrade, and never leaves the machine.

`cases/weakly-masked` is a ledger that 0.2.0 wrote. Its password is made up.
"""

import json
import shutil
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.repo import CHECKOUT
from support.unmasked import SECRET, slip_in
from support.waiting import eventually

from akashic_aurora.fleet.models import Budget, Model, ModelError, question
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.memory.curation import forget
from akashic_aurora.store import masking
from akashic_aurora.store.project import locate
from akashic_aurora.store.segments import Segment
from akashic_aurora.store.store import Store

OLD = CHECKOUT / "tests" / "cases" / "weakly-masked"


@pytest.fixture
def old(wired):
    """The old ledger, with an index of it and a log."""
    shutil.rmtree(wired.store)
    shutil.copytree(OLD, wired.store)
    (wired.store / "faults.log").write_bytes(b"2026-01-01 DBPASS=" + SECRET + b"\n")
    with closing(Store(locate(str(wired.root)), PROJECTIONS)) as store:
        store.ledger.pack()
        store.index.catch_up()
    assert SECRET in (wired.store / "index.sqlite").read_bytes()
    return wired


def test_the_first_verb_masks_the_store_and_loses_nothing(old):
    before = [event["id"] for event in old.events()]
    lesson = old.lesson("login")
    assert "admin:[masked] https" in lesson["fix"]
    assert lesson["accepted"]
    assert SECRET not in old.stored_bytes()
    assert [event["id"] for event in old.events()][: len(before)] == before
    assert old.ok("verify")["ok"]


def test_a_session_starts_the_upgrade_in_the_background(old):
    old.session().begin()
    eventually(lambda: not masking.is_outdated(str(old.store)))
    assert SECRET not in old.stored_bytes()


@pytest.mark.parametrize("place", [(Segment, "pack"), (forget, "drop_derived")])
def test_an_upgrade_that_is_cut_short_is_finished(old, monkeypatch, place):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(*place, full)
        old.run("stats")
    assert masking.is_outdated(str(old.store))
    assert old.lesson("login")["accepted"]
    assert SECRET not in old.stored_bytes()


def test_exports_shared_files_and_backups_are_checked_on_the_way_out(wired, tmp_path):
    wired.ok("stats")
    slip_in(wired)
    remote, page = tmp_path / "remote.git", tmp_path / "report.html"
    wired.git("init", "--bare", str(remote))
    wired.ok("backup", "--remote", str(remote))
    wired.ok("ui", "--export", str(page))
    wired.ok("share", "slipped")
    pushed = subprocess.check_output(["git", "-C", remote, "log", "-p", "--all"])
    shared = b"".join(each.read_bytes() for each in wired.root.rglob("*.yaml"))
    for copy in (pushed, shared, page.read_bytes(), wired.run("export").out.encode()):
        assert b"DBPASS=[masked]" in copy
        assert SECRET not in copy


@pytest.mark.server
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_another_address_gets_no_setting_that_was_meant_for_the_provider(provider, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID", "WORKSPACE_ID"):
        monkeypatch.setenv(f"{provider.upper()}_{name}", "ambient")
    custom = "X-Gateway: ambient\nAuthorization: ambient\nX-Api-Key: ambient\nUser-Agent: ambient"
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", custom)
    monkeypatch.setenv("AURORA_API_KEY", "meant")
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append([dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))])
            self.send_error(400)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        model = Model(provider, "m", f"http://127.0.0.1:{server.server_port}/v1", Budget(999))
        with pytest.raises(ModelError):
            model.ask(question("Hello", 9, system=f"DBPASS={SECRET.decode()}"))
    [(headers, body)] = seen
    assert "meant" in json.dumps(headers)
    assert "ambient" not in json.dumps(headers)
    assert SECRET not in body
