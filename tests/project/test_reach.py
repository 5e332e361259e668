"""No module is dead: each is imported, at some remove, by a door."""

import re

import grimp
from support.repo import CHECKOUT

from akashic_aurora.drills.table import DRILLS
from akashic_aurora.harnesses import registry
from akashic_aurora.verbs.base.table import VERBS

PACKAGE = "akashic_aurora"


def test_every_module_is_reached_from_a_door():
    graph = grimp.build_graph(PACKAGE, cache_dir=None)
    reached = {f"{PACKAGE}.{name}" for name in ("__main__", "launcher", "doors.cli")}
    # `drill` starts these as programs.
    reached |= {f"{PACKAGE}.drills.{name}" for name in ("scratch", "__main__")}
    # These tables load their modules by name.
    reached |= {verb.module for verb in VERBS.values()}
    reached |= {f"{PACKAGE}.drills.{drill.home.partition(':')[0]}" for drill in DRILLS.values()}
    adapters = [
        *registry.wirings(),
        *registry.histories(),
        *map(registry.event_type, registry.names()),
    ]
    reached |= {each.__module__ for each in adapters}
    for module in [*reached]:
        reached |= graph.find_upstream_modules(module)
    leaves = {module for module in graph.modules if not graph.find_children(module)}
    assert not leaves - reached, sorted(leaves - reached)


def test_every_public_function_and_class_is_used():
    sources = [path.read_text("utf-8") for path in (CHECKOUT / "core").rglob("*.py")]
    defined = {name for text in sources for name in re.findall(r"(?m)^(?:def|class) (\w+)", text)}
    defined -= {verb.function.__name__ for verb in VERBS.values()}  # the table finds these by name
    mentions = {}
    for word in re.findall(r"\w+", "\n".join(sources)):
        mentions[word] = mentions.get(word, 0) + 1
    assert sorted(name for name in defined if mentions[name] == 1) == []
