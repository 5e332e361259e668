"""Lists of lessons, for browsing, export and curation."""

from __future__ import annotations

from akashic_aurora.memory.lessons.catalog import BINDING, HELD, select
from akashic_aurora.memory.lessons.lesson import CONSTRAINT, DECISION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from akashic_aurora.memory.lessons.catalog import CatalogEntry
    from akashic_aurora.store.index import Index

# For a row of `lessons`: whether it is active, and `is_testable` as Lesson has it.
TESTABLE = f"""active AND kind NOT IN ('{CONSTRAINT}', '{DECISION}') AND NOT {HELD}
               AND NOT {BINDING}"""
_BY_RECORD = """SELECT number FROM records CROSS JOIN lessons USING (id) WHERE {0} AND active
                ORDER BY {0} DESC, id"""
_ORDERS = {
    "newest": "SELECT number FROM lessons WHERE active ORDER BY number DESC",
    "helped": _BY_RECORD.format("helped"),
    "surfaced": _BY_RECORD.format("surfaced"),
    "retired": """SELECT number FROM lessons INDEXED BY lessons_by_kind WHERE NOT active
                  ORDER BY number DESC""",
}


def ids(index: Index) -> set[str]:
    """Of those that are active or retired."""
    return {lesson_id for (lesson_id,) in index.rows("SELECT id FROM lessons")}


def versions(index: Index) -> dict[str, str]:
    """Each active lesson's id, by the event that wrote it, newest first."""
    return dict(index.rows("SELECT event, id FROM lessons WHERE active ORDER BY time DESC"))


def everything(index: Index) -> list[CatalogEntry]:
    """Active or retired."""
    return select(index, "")


def active(index: Index) -> list[CatalogEntry]:
    """In order of id."""
    return select(index, "WHERE active ORDER BY id")


def active_without_decisions(index: Index) -> list[CatalogEntry]:
    return select(index, "WHERE active AND kind != ?", DECISION)


def active_in_batches(index: Index, size: int) -> Iterator[list[CatalogEntry]]:
    """Oldest first, with no more than `size` in memory at once."""
    [(last,)] = index.rows("SELECT coalesce(max(number), 0) FROM lessons")
    batch = "WHERE number > ? AND number <= ? AND active ORDER BY number"
    for start in range(0, last, size):
        yield select(index, batch, start, start + size)


def page(index: Index, order: str, start: int, limit: int) -> list[CatalogEntry]:
    """`order` is newest, helped, surfaced or retired."""
    numbers = index.rows(f"{_ORDERS[order]} LIMIT ? OFFSET ?", limit, start)
    return [entry for (number,) in numbers for entry in select(index, "WHERE number = ?", number)]


def from_source(index: Index, source: str) -> list[CatalogEntry]:
    return select(index, "WHERE active AND json_extract(fields, '$.source') = ?", source)


def own_sources(index: Index, prefix: str) -> list[str]:
    """The sources with a prefix, of the active lessons that were written here."""
    query = """SELECT DISTINCT json_extract(fields, '$.source') AS source FROM lessons
               WHERE active AND instr(source, ?) = 1 AND json_extract(fields, '$.origin') IS NULL"""
    return [source for (source,) in index.rows(query, prefix)]


def most_surfaced(index: Index, limit: int) -> list[CatalogEntry]:
    """Active ones, less decisions, in no particular order."""
    clause = """WHERE number IN (SELECT number FROM lessons LEFT JOIN records USING (id)
        WHERE active AND kind != 'decision' ORDER BY surfaced DESC, number DESC LIMIT ?)"""
    return select(index, clause, limit)


def most_repeated(index: Index, limit: int) -> list[CatalogEntry]:
    """Those sighted in the most sessions that are not held. Of equals, one that spells its fix."""
    clause = f"""JOIN (SELECT lesson AS id, count(DISTINCT session) AS times,
                              max(remedy != '') AS told FROM sightings GROUP BY 1) USING (id)
                 WHERE active AND NOT {HELD} ORDER BY times DESC, told DESC, time DESC LIMIT ?"""
    return select(index, clause, limit)


def most_needed(index: Index, limit: int) -> list[CatalogEntry]:
    """Testable ones: those sighted in the most sessions, and then the newest."""
    sessions = "(SELECT count(DISTINCT session) FROM sightings WHERE lesson = id)"
    return select(index, f"WHERE {TESTABLE} ORDER BY {sessions} DESC, time DESC LIMIT ?", limit)


def refuted(index: Index, times: int) -> list[CatalogEntry]:
    """Active ones whose fix was tried, and failed, at least so many times."""
    clause = """WHERE active AND id IN (SELECT lesson FROM trials WHERE NOT worked
                                        GROUP BY lesson HAVING count(*) >= ?)"""
    return select(index, clause, times)


def perhaps_idle(index: Index, showings: int, limit: int) -> list[CatalogEntry]:
    """Testable ones shown that often with no credit, and merged ones, whose counts are pooled."""
    clause = f"""WHERE {TESTABLE} AND id IN (
                     SELECT id FROM records WHERE surfaced >= ? AND helped + followed + useful = 0
                     UNION SELECT merged FROM merges) ORDER BY surfaced DESC LIMIT ?"""
    return select(index, clause, showings, limit)
