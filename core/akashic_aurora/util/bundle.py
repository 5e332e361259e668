"""The bytecode cache of the modules that hooks import, in one file, for a fast start.

Finding and reading over 100 small files, ours and the standard library's, is a sixth of a cold
hook's time. Like the rest of `__pycache__`, the bundle fills as it is used, is checked against each
source, and may be missing.
"""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    Stamp = tuple[int, int, int]
else:
    ModuleSpec = type(__spec__)  # importing it by name would cost a sixth of what is saved

PACKAGE = os.path.dirname(os.path.dirname(__file__))
PATH = os.path.join(PACKAGE, "__pycache__", f"hooks.{sys.implementation.cache_tag}.bundle")
# Two installations of one Python version may share the file, so each checks a source's folder.
HOMES = (PACKAGE + os.sep, os.path.dirname(os.__file__) + os.sep)
READABLE = 0o644


class Bundle:
    """A finder and a loader, for `sys.meta_path`. What it lacks is imported in the usual way."""

    def __init__(self) -> None:
        # By a module's name: its source, that file's stamp, and its marshalled code.
        self._entries: dict[str, tuple[str, Stamp, bytes]] = {}
        self._missed: list[str] = []
        try:  # `contextlib` is among the modules that it holds
            with open(PATH, "rb") as file:
                self._entries = dict(marshal.loads(file.read()))
        except (OSError, EOFError, ValueError, TypeError):
            return

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        source, stamp, _ = self._entries.get(name, ("", None, b""))
        if not (source and stamp == _stamp(source)):
            self._missed.append(name)
            return None
        # With `has_location`, importlib would work out the path of a .pyc that is never read.
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [source[: -len("/__init__.py")]]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__, _, code = self._entries[module.__name__]
        exec(marshal.loads(code), vars(module))

    def save(self) -> None:
        """Take in the modules that it lacked, and drop those whose source has changed or gone."""
        missed = [each for each in map(sys.modules.get, self._missed) if each and _fits(each)]
        if not (missed and os.access(os.path.dirname(PATH), os.W_OK)):
            return
        from contextlib import suppress

        from akashic_aurora.util import files

        entries = {name: each for name, each in self._entries.items() if each[1] == _stamp(each[0])}
        with suppress(OSError, ImportError, SyntaxError):
            for module in missed:
                # The stamp comes first, so that a source that changes meanwhile is stale.
                if (source := module.__file__) and (stamp := _stamp(source)):
                    code = module.__loader__.get_code(module.__name__)  # type: ignore[union-attr]
                    entries[module.__name__] = source, stamp, marshal.dumps(code)
            files.replace(PATH, marshal.dumps(entries), READABLE)


def _fits(module: ModuleType) -> bool:
    """Whether it came from a source file of ours or of the standard library."""
    source = (module.__spec__ and module.__spec__.origin) or ""
    return source.endswith(".py") and source.startswith(HOMES)


def _stamp(source: str) -> Stamp | None:
    """None for a file that is gone, or that belongs to the installation of which this is a copy."""
    if not source.startswith(HOMES):
        return None
    try:
        status = os.stat(source)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size
