"""Which folders and hooks the person has trusted in Codex. It is only ever read."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from akashic_aurora.harnesses.config import Config
from akashic_aurora.harnesses.payloads import fields_of
from akashic_aurora.harnesses.site import our_hooks


def trusts(settings: dict[str, Any], roots: Iterable[str]) -> bool:
    """The first of `roots` that the user's settings have an opinion of decides."""
    projects = fields_of(settings.get("projects"))
    levels = (fields_of(projects.get(root)).get("trust_level") for root in roots)
    return next(filter(None, levels), None) == "trusted"


def unapproved(settings: dict[str, Any], hooks: Config) -> list[str]:
    """The events whose hook of ours is new, changed since its approval, or switched off."""
    states, events = fields_of(fields_of(settings.get("hooks")).get("state")), []
    for path in our_hooks(hooks):
        event = re.sub(r"(?<=.)(?=[A-Z])", "_", str(path[1])).lower()
        state = fields_of(states.get(f"{hooks.path}:{event}:{path[2]}:{path[-1]}"))
        hook = {"async": False} | fields_of(hooks.get(*path))
        group = fields_of(hooks.get(*path[:3])) | {"event_name": event, "hooks": [hook]}
        if state.get("trusted_hash") != _hash(group) or state.get("enabled") is False:
            events.append(str(path[1]))
    return events


def _hash(group: dict[str, Any]) -> str:
    text = json.dumps(group, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
