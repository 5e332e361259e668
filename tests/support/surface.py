"""The public surface, a line for each thing that a program may depend on.

python tests/support/surface.py    adds what is new to tests/released/surface.txt
"""

import dataclasses
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import akashic_aurora
from akashic_aurora.doors import mcp
from akashic_aurora.doors.web.allowlist import ALLOWED
from akashic_aurora.store.settings import REGISTRY
from akashic_aurora.verbs.base.table import VERBS

SNAPSHOT = Path(__file__).parents[1] / "released" / "surface.txt"


def current():
    lines = {f"export {name}" for name in akashic_aurora.__all__}
    lines |= {f"setting {name}" for name in REGISTRY}
    lines |= {f"listed tool {tool.name}" for tool in mcp.offered(every_verb=False)}
    for verb in VERBS.values():
        said = [f"json {field}" for field in _fields(verb.result, ())] + ["exists"]
        for at, each in enumerate(verb.parameters):
            said.append(f"argument {at + 1}" if each.positional else f"option {each.spelling}")
            if not each.required:
                said.append(f"optional {each.name}")
            if not verb.operator:
                said.append(f"tool parameter {each.name}")
            said += [f"choice {each.name}={choice}" for choice in _choices(each.type)]
        lines |= {
            f"verb {verb.name}: {fact}" for fact in said + (["tool"] if not verb.operator else [])
        }
    return lines | {f"route /api/{name}" for name in ALLOWED}


def _fields(hint, inside):
    if dataclasses.is_dataclass(hint) and hint not in inside:
        hints = get_type_hints(hint)
        for field in dataclasses.fields(hint):
            yield field.name
            yield from (
                f"{field.name}.{each}" for each in _fields(hints[field.name], (*inside, hint))
            )
    for part in get_args(hint):
        yield from _fields(part, inside)


def _choices(hint):
    parts = get_args(hint)
    return parts if get_origin(hint) is Literal else [c for part in parts for c in _choices(part)]


def released():
    return set(SNAPSHOT.read_text("utf-8").splitlines()) if SNAPSHOT.exists() else set()


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(released() | current())), "utf-8")
