"""Decoding text files: UTF-8, UTF-16 and UTF-32, with or without a BOM, and any line ends."""

from json import detect_encoding

from akashic_aurora.util.text import without_bom


def decode_text(data: bytes) -> str:
    """The text, with `\\n` line ends.

    Raises ValueError naming the line for what is not Unicode: a code page could only be guessed.
    """
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not valid Unicode: save the file as UTF-8") from error
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # Files that were joined together carry a BOM at the start of each part.
    return "\n".join(map(without_bom, lines))
