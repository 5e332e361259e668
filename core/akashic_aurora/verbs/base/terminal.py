"""The check that `ui` and `watch` make: a person, at a terminal."""

from __future__ import annotations

from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.base.readers import is_person


def require_terminal(context: Context, act: str) -> None:
    """Stricter than `require_person`: one approved call would here be a standing permission."""
    if not is_person(context):
        raise AuroraError(f"only a person may {act}, from a terminal: ask with `aurora page`")
