"""Optional semantic search by embeddings, for `recall` and `boot`. No hook loads it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

from akashic_aurora.memory.lessons import catalog, listings
from akashic_aurora.memory.recall.matches import Match
from akashic_aurora.store.store import Store
from akashic_aurora.util import files

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CACHE = "embeddings.sqlite"
# Below this cosine, this model's neighbours are rarely about the same thing.
FLOOR = 0.35
NEIGHBOURS = 20
# The most lessons that one call embeds, so that the first call on a large store still returns.
BATCH = 2_000
WORDS_WEIGHT = 0.5


def installed() -> bool:
    return find_spec("sentence_transformers") is not None


def nearest(store: Store, text: str, warn: Callable[[str], None]) -> list[Match]:
    """The lessons closest in meaning, with their cosine as relevance. On any trouble, none."""
    versions = listings.versions(store.index)
    if not versions:
        return []
    try:
        vectors = _vectors(store, versions, warn)
        query = _embed([text])[0]
    except (ImportError, OSError, RuntimeError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.DatabaseError):
            files.remove(store.file(CACHE))
        warn(f"searched by words only, as {MODEL} is unavailable ({type(error).__name__})")
        return []
    import numpy

    cosines = (
        numpy.frombuffer(b"".join(vectors.values()), "float32").reshape(len(vectors), -1) @ query
    )
    best = sorted(zip(cosines.tolist(), vectors, strict=True), reverse=True)[:NEIGHBOURS]
    entries = ((catalog.get(store.index, versions[event]), cosine) for cosine, event in best)
    return [
        Match(e.lesson, cosine, "close in meaning")
        for e, cosine in entries
        if e and cosine >= FLOOR
    ]


def fused(by_words: list[Match], by_meaning: list[Match]) -> list[Match]:
    """One list, each lesson scored by a weighted sum of the two signals."""
    matches: dict[str, Match] = {}
    for share, found in ((WORDS_WEIGHT, by_words), (1 - WORDS_WEIGHT, by_meaning)):
        top = max((match.relevance for match in found), default=1)
        for match in found:
            total = matches.setdefault(match.lesson.id, Match(match.lesson, 0, match.reason))
            total.relevance += share * match.relevance / top
    return list(matches.values())


def _vectors(
    store: Store, versions: dict[str, str], warn: Callable[[str], None]
) -> dict[str, bytes]:
    """An embedding for each lesson version, from the cache where it has one."""
    path = store.file(CACHE) if store.index.path else None
    if path and not os.path.exists(path):
        os.close(files.open_private(path, os.O_WRONLY))
    with closing(sqlite3.connect(path or ":memory:")) as db:
        db.execute("CREATE TABLE IF NOT EXISTS vectors (event TEXT PRIMARY KEY, vector BLOB)")
        known = {
            event: vector
            for event, vector in db.execute("SELECT * FROM vectors")
            if event in versions
        }
        missing = [event for event in versions if event not in known]
        entries = [*filter(None, (catalog.get(store.index, versions[e]) for e in missing[:BATCH]))]
        texts = [f"{e.lesson.situation}\n{e.lesson.error}\n{e.lesson.fix}"[:1000] for e in entries]
        new = dict(
            zip((e.event for e in entries), map(bytes, _embed(texts) if texts else ()), strict=True)
        )
        with db:
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", new.items())
    if len(missing) > BATCH:
        warn(f"{len(missing) - BATCH:,} older lessons are not embedded yet: later calls will do it")
    return known | new


def _embed(texts: list[str]) -> Any:
    return _model().encode(texts, normalize_embeddings=True, show_progress_bar=False)


@cache
def _model() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from sentence_transformers import SentenceTransformer

    with suppress(OSError):  # the network is asked only the first time
        return SentenceTransformer(MODEL, local_files_only=True)
    return SentenceTransformer(MODEL)
