"""A table is queried only by its own package, and no modules import each other in a circle."""

import ast
import graphlib
import importlib
import re
import sqlite3
from collections import defaultdict
from contextlib import closing

import grimp
import pytest
from support.repo import CHECKOUT

from akashic_aurora.store.index import Projection

PACKAGE = "akashic_aurora"
# Keywords in capitals, or a comparison as only SQL writes one.
SQL = re.compile(
    r"\b(SELECT|FROM|WHERE|JOIN|INTO|UPDATE|ORDER BY|GROUP BY) |^\s*(AND|OR) "
    r"|^[\w .]+ (= [?':]|[<>!]=? \?|IN \(|IS (NOT )?NULL)"
)
TABLES = re.compile(
    r"\b(?:FROM|JOIN|INTO|UPDATE|TABLE|IN|ON(?= \w+ \())\s+([a-z_]+(?:\s*,\s*[a-z_]+)*)"
)


@pytest.fixture(scope="module")
def sources():
    core = CHECKOUT / "core"
    return {
        ".".join(path.relative_to(core).with_suffix("").parts): path.read_text("utf-8")
        for path in (core / PACKAGE).rglob("*.py")
    }


@pytest.fixture(scope="module")
def rule(sources):
    return Rule(sources)


class Rule:
    """Who owns each table and column, and which functions and constants carry SQL."""

    def __init__(self, sources):
        self.tables, self.columns = defaultdict(set), defaultdict(set)
        self.carriers = set()
        for module, source in sources.items():
            tree = ast.parse(source)
            self.carriers |= {f"{module}.{name}" for name in carriers(tree)}
            for _, text in sql_in(tree):
                for alias in re.findall(r"\bAS ([a-z_]+)", text):
                    self.columns[alias].add(package(module))
            for name in projections(tree):
                self._own(package(module), getattr(importlib.import_module(module), name))

    def _own(self, owner, projection):
        with closing(sqlite3.connect(":memory:")) as db:
            for table, definition in projection.tables.items():
                db.execute(f"CREATE TABLE {table} {definition}")
                self.tables[table].add(owner)
                for (column,) in db.execute("SELECT name FROM pragma_table_info(?)", [table]):
                    self.columns[column].add(owner)

    def breaches(self, module, source):
        tree, own = ast.parse(source), package(module)
        for line, text in sql_in(tree):
            text = re.sub(r"'[^']*'", "", text)
            named = {name for names in TABLES.findall(text) for name in re.findall(r"\w+", names)}
            # A fragment names no table, so it is judged by its columns.
            owners = self.tables if named else self.columns
            for name in named or set(re.findall(r"\w+", text)):
                if own not in owners.get(name, {own}):
                    yield f"{module}:{line} names {name}"
        for line, name in imported_uses(tree):
            if name in self.carriers and package(name) != own:
                yield f"{module}:{line} uses {name}"


def package(module):
    return module.split(".")[1]


def projections(tree):
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(Projection.__name__))):
                yield name


def sql_in(tree):
    """The strings that read as SQL, with a gap for each field of an f-string. No docstrings."""
    skipped = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            skipped.add(node.value)
        elif isinstance(node, ast.JoinedStr | ast.Constant) and node not in skipped:
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            skipped.update(parts)
            text = "".join(p.value if isinstance(p.value, str) else "{}" for p in parts)
            if SQL.search(text):
                yield node.lineno, text


def carriers(tree):
    """The names of a module's SQL constants, and of its functions that put an argument in SQL."""
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name)], value) if not isinstance(value, ast.Call):
                if any(sql_in(value)):
                    yield name
            case ast.FunctionDef(name, arguments):
                given = {each.arg for each in (*arguments.args, *arguments.kwonlyargs)}
                queries = [e for e in ast.walk(node) if isinstance(e, ast.JoinedStr)]
                fields = (
                    field for query in queries if any(sql_in(query)) for field in query.values
                )
                if any(getattr(field.value, "id", None) in given for field in fields):
                    yield name


def imported_uses(tree):
    """The full name of all that is imported, and of each attribute that is taken from it."""
    imported = {}
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            imported[alias.asname or alias.name] = name = f"{node.module}.{alias.name}"
            yield node.lineno, name
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name(name), attribute) if name in imported:
                yield node.lineno, f"{imported[name]}.{attribute}"


def test_a_table_is_queried_only_by_its_own_package(sources, rule):
    found = [each for module, source in sources.items() for each in rule.breaches(module, source)]
    assert not found, "ask the owner by a named query:\n" + "\n".join(found)


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("loop", 'index.rows("SELECT 1 FROM locks")'),
        ("sharing", 'index.rows(f"SELECT {what} FROM agreements JOIN lessons USING (id)")'),
        ("sharing", 'index.rows("SELECT 1 FROM agreements, lessons")'),
        ("verbs", 'clause = "WHERE active ORDER BY id"'),
        ("verbs", 'clause = "AND token = ?"'),
        ("verbs", "clause = \"status = 'claimed'\""),
        # These columns are also in tables of space's own.
        ("space", 'from akashic_aurora.coordination import bus\nbus.select(i, "WHERE id = ?", 1)'),
        ("space", "from akashic_aurora.memory.lessons.catalog import select as s"),
        ("why", "from akashic_aurora.coordination import tasks\nprint(tasks.ORDER)"),
    ],
)
def test_a_query_or_a_fragment_outside_its_owner_is_caught(rule, module, source):
    assert [*rule.breaches(f"{PACKAGE}.{module}.example", source)]


def test_no_modules_import_each_other_even_lazily_or_for_types():
    graph = grimp.build_graph(PACKAGE, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # A cycle raises an error that names its modules.
    assert set(graphlib.TopologicalSorter(imports).static_order()) == graph.modules
