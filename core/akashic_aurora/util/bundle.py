"""The bytecode cache of the modules that hooks import, in one file, for a fast start.

Finding and reading some 80 small files is an eighth of a cold hook's time. Like the rest of
`__pycache__`, the bundle fills as it is used, is checked against each source, and may be missing.
"""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress

from akashic_aurora.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    Stamp = tuple[int, int, int]
else:
    ModuleSpec = type(__spec__)  # importing it by name would cost a sixth of what is saved

PACKAGE = os.path.dirname(os.path.dirname(__file__))
PATH = os.path.join(PACKAGE, "__pycache__", f"hooks.{sys.implementation.cache_tag}.bundle")
READABLE = 0o644


class Bundle:
    """A finder and a loader, for `sys.meta_path`. What it lacks is imported in the usual way."""

    def __init__(self) -> None:
        # By a module's name: its source, that file's stamp, and its marshalled code.
        self._entries: dict[str, tuple[str, Stamp, bytes]] = {}
        self._missed: list[str] = []
        with suppress(OSError, EOFError, ValueError, TypeError), open(PATH, "rb") as file:
            self._entries = dict(marshal.loads(file.read()))

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        source, stamp, _ = self._entries.get(name, ("", None, b""))
        if not (source and stamp == _stamp(source)):
            if name.startswith("akashic_aurora."):
                self._missed.append(name)
            return None
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        spec.has_location = True
        if source.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(source)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(marshal.loads(self._entries[module.__name__][2]), vars(module))

    def save(self) -> None:
        """Take in the modules that it lacked."""
        if not (self._missed and os.access(os.path.dirname(PATH), os.W_OK)):
            return
        with suppress(OSError, ImportError, SyntaxError):
            for module in filter(None, map(sys.modules.get, self._missed)):
                # The stamp comes first, so that a source that changes meanwhile is stale.
                if (source := module.__file__) and (stamp := _stamp(source)):
                    code = module.__loader__.get_code(module.__name__)  # type: ignore[union-attr]
                    self._entries[module.__name__] = source, stamp, marshal.dumps(code)
            files.replace(PATH, marshal.dumps(self._entries), READABLE)


def _stamp(source: str) -> Stamp | None:
    """None for a file that is gone, or that belongs to the installation of which this is a copy."""
    with suppress(OSError):
        if source.startswith(PACKAGE + os.sep):
            status = os.stat(source)
            return status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return None
