"""Path globs, read as .gitignore reads them."""

from __future__ import annotations

from fnmatch import fnmatchcase

ANY = "path:*"
_AROUND = "\"'`()<>,;:!?@"


def matches(glob: str, path: str) -> bool:
    """`*` stays in one folder and `**` crosses them. A bare name matches at any depth, and a
    folder matches everything in it."""
    return _match(_segments(glob), path.lstrip("/").split("/"))


def glob_key(glob: str) -> str:
    """An index term that every path matching `glob` has among its `path_keys`."""
    segments = _segments(glob)
    literal = [segment for segment in segments if not _is_wild(segment)]
    if literal:
        return f"path:{literal[-1]}"
    _, dot, extension = segments[-1].rpartition(".")
    return f"path:*.{extension}" if dot and not _is_wild(extension) else ANY


def path_keys(path: str) -> list[str]:
    segments = path.split("/")
    extensions = [f"path:*.{segment.rpartition('.')[2]}" for segment in segments if "." in segment]
    return [*(f"path:{segment}" for segment in segments), *extensions, ANY]


def fixed_part(glob: str) -> str:
    """The file or folder that a glob stays inside, or "" if it could be anywhere."""
    segments = glob.removeprefix("**/").removeprefix("./").strip("/").split("/")
    wild = next(
        (at for at, segment in enumerate(segments) if "*" in segment or "?" in segment), None
    )
    return "/".join(segments[:wild])


def example(glob: str) -> str:
    """A path that a glob matches, unless it has a set of characters in brackets."""
    return "/".join(_segments(glob)).replace("**", "*").replace("*", "x").replace("?", "x")


def mentioned(text: str) -> list[str]:
    """The words of a text that look like files or folders."""
    found = []
    for word in (word for word in text.split() if "." in word or "/" in word):
        word = word.lstrip(_AROUND).rstrip(f"{_AROUND}.").removeprefix("./").partition(":")[0]
        name, _, extension = word.rpartition("/")[2].rpartition(".")
        is_file = name and extension.isalnum() and extension.islower() and len(extension) <= 5
        if (is_file and len(word) > 3) or (word.endswith("/") and len(word) > 1):
            found.append(word)
    return found


def _segments(glob: str) -> list[str]:
    glob = glob.replace("\\", "/").rstrip("/")
    anywhere = [] if "/" in glob else ["**"]
    return anywhere + glob.removeprefix("./").lstrip("/").split("/")


def _is_wild(segment: str) -> bool:
    return "*" in segment or "?" in segment or "[" in segment


def _match(glob: list[str], path: list[str]) -> bool:
    reached = {0}  # how many segments of the path the glob so far can have consumed
    for part in glob:
        if part == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and _fits(part, path[at])}
        if not reached:
            return False
    return True


def _fits(part: str, segment: str) -> bool:
    # Equality comes first because real names hold brackets, as `[id].tsx` does.
    return part == segment or (_is_wild(part) and fnmatchcase(segment, part))
