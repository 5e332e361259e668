"""The lessons' tables as plain rows, by which `verify` and the drills compare two indexes."""

from akashic_aurora.store.index import Index

_RECORDS = "SELECT * FROM records ORDER BY id"


def exact(index: Index) -> dict[str, object]:
    """What folding the same ledger again must give."""
    return {
        "lessons": index.rows("SELECT id, event, active, fields FROM lessons ORDER BY id"),
        "records": index.rows(_RECORDS),
        "totals": index.rows("SELECT * FROM totals ORDER BY name"),
    }


def timeless(index: Index) -> dict[str, object]:
    """What the same operations give on any backend: no times, and no label of a teammate's."""
    lessons = "SELECT id, active, json_remove(fields, '$.origin') FROM lessons ORDER BY id"
    return {
        "lessons": index.rows(lessons),
        "records": index.rows(_RECORDS),
        "totals": index.rows("SELECT * FROM totals WHERE name != 'characters' ORDER BY name"),
    }


def replicated(index: Index) -> dict[str, object]:
    """What a team's stores agree on once they have synced."""
    return {"counts": index.rows("SELECT id, useful FROM records WHERE useful ORDER BY id")}


def fixes(index: Index) -> list[str]:
    query = "SELECT json_extract(fields, '$.fix') FROM lessons ORDER BY 1"
    return [fix for (fix,) in index.rows(query)]


def useful_votes(index: Index) -> list[str]:
    """A lesson's id for each."""
    query = "SELECT lesson FROM marks WHERE what = 'useful' ORDER BY 1"
    return [lesson for (lesson,) in index.rows(query)]
