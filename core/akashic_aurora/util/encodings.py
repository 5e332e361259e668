"""Text files as people's editors and shells save them."""

import codecs

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def marked(data: bytes) -> str:
    """The UTF-8 or UTF-16 codec that reads and writes the mark at its start, or ""."""
    if data.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else ""


def decode_text(data: bytes) -> str:
    """Unicode text in any of its encodings, with `\\n` line ends.

    Raises ValueError naming the line for anything else: a legacy code page could only be guessed.
    """
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if not encoding and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not valid Unicode: save the file as UTF-8") from error
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files that were joined together carry a mark at the start of each part.
    return text.replace("\n\ufeff", "\n").lstrip("\ufeff")
