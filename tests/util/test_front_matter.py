"""The one splitter behind roles, research tasks, workspace pages and imported notes."""

import pytest

from akashic_aurora.util.front_matter import split_front_matter


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("---\na: 1\n---\nBody\n---\n", (1, "a: 1\n", "Body\n---\n")),
        ("\n\n--- \na: 1\n...", (3, "a: 1\n", "")),
        ("---\n---\nBody", (1, "", "Body")),
        ("  ---\n  a: 1\n  ---\nBody", (1, "  a: 1\n", "Body")),
        ("---\na: |\n  x\n\n  ---\n---\nBody", (1, "a: |\n  x\n\n  ---\n", "Body")),
        ("---\na: 1\n", None),
        ("Title\n---\na: 1\n---\n", None),
        ("", None),
    ],
)
def test_front_matter_lies_between_two_fences_at_the_top(text, parts):
    assert split_front_matter(text) == parts
