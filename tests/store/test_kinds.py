"""The declaration of event kinds is whole, and true of what is stored."""

import ast
import shutil
from types import SimpleNamespace
from typing import get_args, get_overloads, get_type_hints

import pytest
from support import specimen
from support.payloads import PAYLOADS, misfits
from support.repo import CHECKOUT

from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.store import kinds
from akashic_aurora.store.kind_policy import LABELS, LOCAL, POLICY, PROSE, policy_of

PACKAGE = CHECKOUT / "core" / "akashic_aurora"
FIELDS = {name for payload in PAYLOADS.values() for name in get_type_hints(payload)}


def kind_of(typed_event):
    return get_args(get_args(typed_event)[0])[0]


def sources():
    paths = (path for path in PACKAGE.rglob("*.py") if path.parent.name != "drills")
    return [(path, ast.parse(path.read_bytes())) for path in paths]


def test_every_kind_has_a_payload_a_row_of_policy_and_a_way_to_be_written():
    assert set(get_args(kinds.Kind)) == set(PAYLOADS) == set(POLICY)
    call = SimpleNamespace(__module__=kinds.__name__, __qualname__="NewEvent.__call__")
    written = {}
    for hints in map(get_type_hints, get_overloads(call)):
        assert get_args(hints["return"]) == (hints["k"], hints["d"])
        written[kind_of(hints["return"])] = hints["d"]
    assert written == PAYLOADS


def test_the_policy_names_only_declared_fields():
    assert {*PROSE, *LABELS} <= FIELDS
    for kind, policy in POLICY.items():
        fields = get_type_hints(PAYLOADS[kind])
        assert {*policy.private} <= {*fields}, kind
        assert "id" in fields or not policy.versioned, kind
        assert policy.team == LOCAL or ("origin" if policy.lesson else "via") in fields, kind


def test_a_kind_from_a_later_version_stays_in_its_store():
    assert policy_of("prophecy").team == LOCAL


@pytest.mark.parametrize("projection", PROJECTIONS, ids=lambda each: each.name)
def test_a_projection_takes_the_kinds_that_its_fold_is_checked_for(projection):
    [events] = get_args(eval(projection.fold.__annotations__["events"], {"kinds": kinds}))
    if events == kinds.Declared:
        assert projection.kinds <= set(PAYLOADS)
    else:
        members = [events] if hasattr(events, "kind") else get_args(events)
        assert projection.kinds == set(map(kind_of, members))


@pytest.mark.parametrize(
    "ledger", sorted(specimen.RELEASED.glob("*/ledger")), ids=lambda path: path.parent.name
)
def test_the_events_of_each_release_fit_their_declarations(repo, ledger):
    shutil.copytree(ledger.parent, repo.store)
    assert repo.events()
    assert misfits(repo.events()) == []


def test_the_events_of_a_session_fit_their_declarations(repo):
    specimen.make(repo)
    assert {"outcome", "verdict", "sighting", "task"} <= {each["kind"] for each in repo.events()}
    assert misfits(repo.events()) == []


def test_what_mypy_lets_pass_is_declared_too():
    """It allows any field in `get` and `in`, and any kind or field of a bare `Event`."""
    unknown = []
    for path, tree in sources():
        for node in ast.walk(tree):
            match node:
                case (
                    ast.Call(
                        ast.Attribute(ast.Attribute(attr="data"), "get"), [ast.Constant(name), *_]
                    )
                    | ast.Subscript(ast.Attribute(attr="data"), ast.Constant(name))
                    | ast.Compare(ast.Constant(name), _, [ast.Attribute(attr="data")])
                ) if isinstance(name, str) and name not in FIELDS:
                    unknown.append((path.name, name))
                case ast.Compare(ast.Attribute(ast.Name("event"), "kind"), _, [other]):
                    named = (
                        each.value for each in ast.walk(other) if isinstance(each, ast.Constant)
                    )
                    unknown += [
                        (path.name, each) for each in named if each and each not in PAYLOADS
                    ]
    assert unknown == []


def test_the_declarations_cost_nothing_at_run_time():
    for path, tree in sources():
        for node in tree.body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("akashic_aurora.store"):
                names = {node.module.rpartition(".")[2], *(each.name for each in node.names)}
                assert path.name == "kinds.py" or not names & {"kinds", "payloads"}, path
