"""Filters on events. Each has a cheap test of stored bytes, and an exact one of the event."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from akashic_aurora.coordination import presence
from akashic_aurora.coordination.identity import derived_name
from akashic_aurora.coordination.queries import has_task
from akashic_aurora.memory.effect import holdout
from akashic_aurora.store.events import Event
from akashic_aurora.store.index import Index
from akashic_aurora.store.scan import FOREVER, literal, pair

# With more sessions than this, one look at all that a segment names beats a search for each.
_FEW = 3
_NAMING_LESSONS = ("id", "lesson", "lessons", "eligible", "episodes", "merges")


@dataclass(frozen=True)
class Filter:
    """Of a segment in lower case, `signs` gives the bytes of which a matching line holds one."""

    signs: Callable[[bytes], Sequence[bytes]]
    matches: Callable[[Event], bool]


@dataclass(frozen=True)
class Query:
    filters: Sequence[Filter] = ()
    since: int = 0
    until: int = FOREVER

    def matches(self, event: Event) -> bool:
        in_time = self.since <= event.wall < self.until
        return in_time and all(each.matches(event) for each in self.filters)


def of_kind(*kinds: str) -> Filter:
    return _plain([pair("kind", kind) for kind in kinds], lambda event: event.kind in kinds)


def of_session(index: Index, session: str) -> Filter:
    """By its id, or failing that by the start of it."""
    is_whole = session in _sessions(index)
    sign = pair("session", session)
    return _plain(
        [sign if is_whole else sign[:-1]],
        lambda event: _names(event.data.get("session"), session, is_whole),
    )


def of_agent(index: Index, agent: str) -> Filter:
    """What it did under its name or in any of its sessions, and mail to it."""
    sessions = {session for session, name in _sessions(index).items() if name == agent}
    marks = {pair("session", session).lower()[1:] for session in sessions}

    def signs(content: bytes) -> list[bytes]:
        named = re.findall(rb'session":"[^"]*"', content) if len(marks) > _FEW else marks
        return [_quoted(agent).lower(), *marks.intersection(named)]

    def matches(event: Event) -> bool:
        named = (event.data.get(name) for name in ("agent", "author", "to", "holder"))
        return agent in named or str(event.data.get("session")) in sessions

    return Filter(signs, matches)


def of_lesson(lesson: str) -> Filter:
    def matches(event: Event) -> bool:
        return lesson in _strings([event.data.get(name) for name in _NAMING_LESSONS])

    return _plain([_quoted(lesson)], matches)


def of_task(index: Index, task: str) -> Filter:
    """By its id, or by the start of one of ours."""
    is_whole = not task.startswith("t-") or has_task(index, task)

    def matches(event: Event) -> bool:
        return _names(event.data.get("id" if event.kind == "task" else "task"), task, is_whole)

    return _plain([_quoted(task) if is_whole else _quoted(task)[:-1]], matches)


def of_path(path: str) -> Filter:
    """A file, or a folder with all inside it, as an event's subject or as a word of its command."""
    word = re.compile(rf"(?<![\w.-]){re.escape(path)}(?![\w-]|\.\w)")

    def matches(event: Event) -> bool:
        subjects = _strings([event.data.get(name) for name in ("path", "paths", "folder")])
        is_subject = any(f"{each}/".startswith(f"{path}/") for each in subjects)
        return is_subject or bool(word.search(str(event.data.get("command", ""))))

    return _plain([literal(path)], matches)


def with_text(text: str) -> Filter:
    """In any value and any case. Only ASCII can be put in lower case as bytes."""
    wanted = text.lower()
    plain = literal(max(re.findall(r"[\0-\x7f]*", wanted), key=len))
    forms = [plain] if plain else [literal(wanted[0]), literal(wanted[0].upper())]
    # The name of a field is on nearly every line.
    in_value = re.compile(re.escape(plain) + rb'(?!\w*":)')

    def signs(content: bytes) -> list[bytes]:
        first = content.find(plain)
        return forms if first >= 0 and in_value.search(content, first) else []

    def matches(event: Event) -> bool:
        return any(wanted in each.lower() for each in _strings([event.id, event.kind, event.data]))

    return Filter(signs, matches)


def _plain(signs: Collection[bytes], matches: Callable[[Event], bool]) -> Filter:
    lowered = [sign.lower() for sign in signs]
    return Filter(lambda _: lowered, matches)


def _quoted(text: str) -> bytes:
    return b'"%b"' % literal(text)


def _names(value: object, given: str, is_whole: bool) -> bool:
    return isinstance(value, str) and (value == given if is_whole else value.startswith(given))


def _sessions(index: Index) -> dict[str, str]:
    """Each session with its agent."""
    derived = {session: derived_name(str(session)) for session in holdout.sessions(index)}
    return derived | presence.agents_by_session(index)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
