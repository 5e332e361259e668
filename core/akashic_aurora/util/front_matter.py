"""Splitting a Markdown file into its YAML front matter and its body. Hooks use it too."""

from __future__ import annotations


def split_front_matter(text: str) -> tuple[int, str, str] | None:
    """The number of lines above the YAML, the YAML and the body, or None without both fences."""
    lines = text.split("\n")
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if lines[start].strip() != "---":
        return None
    in_block_text = False  # under `key: |`, where an indented `---` is text
    for at in range(start + 1, len(lines)):
        line = lines[at].rstrip()
        if not line or (in_block_text and line[0].isspace()):
            continue
        if line.strip() in ("---", "..."):
            source = "".join(f"{each}\n" for each in lines[start + 1 : at])
            return start + 1, source, "\n".join(lines[at + 1 :])
        value = line.partition(":")[2].strip()
        in_block_text = not line[0].isspace() and value.startswith(("|", ">"))
    return None
