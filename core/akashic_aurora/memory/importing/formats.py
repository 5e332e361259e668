"""The files that `import` reads, as numbered records."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from akashic_aurora.memory.importing.records import json_records, yaml_records
from akashic_aurora.util.encodings import decode_text

MAX_BYTES = 128 << 20
NOTES = (".md", ".markdown", ".mdc", ".cursorrules")
YAML = (".yaml", ".yml")


def records(data: bytes, name: str) -> Iterator[tuple[int, object]]:
    """Each record with its line. The format goes by the file's name, and is JSON by default."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES >> 20} MB, so split it")
    text = decode_text(data)
    if name.lower().endswith(NOTES):
        from akashic_aurora.memory.importing.markdown import markdown_records

        return markdown_records(text, name)
    return yaml_records(text) if name.lower().endswith(YAML) else json_records(text)


def files_in(path: Path) -> list[Path]:
    """The file itself, or the notes and YAML directly inside a folder."""
    if not path.is_dir():
        return [path]
    return sorted(each for each in path.iterdir() if each.suffix.lower() in NOTES + YAML)
