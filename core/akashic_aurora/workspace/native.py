"""The orient files that a harness loads by itself, as its real client was seen to."""

from __future__ import annotations

import os

from akashic_aurora.util.harness_table import (
    BY_FAMILY,
    DOWN_TO_START,
    EVERY,
    IN_PLACE_OF_ITS_OWN,
    Harness,
)
from akashic_aurora.workspace.file_tree import base_name, folder_of
from akashic_aurora.workspace.precheck import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.workspace.file_tree import FileTree, TextFile


def loads(tree: FileTree, page: TextFile, family: str) -> bool:
    if not (harness := BY_FAMILY.get(family)):
        return False
    folder, own = folder_of(page.name), harness.instruction_files
    if base_name(page.name) == AGENTS and _reads_agents(tree, folder, harness):
        return True
    above = {folder_of(folder[:end]) for end in range(len(folder) + 1)}
    carriers = (tree.page(each + name) for each in above for name in own)
    return any(_carries(tree, carrier, page) for carrier in carriers if carrier)


def _reads_agents(tree: FileTree, folder: str, harness: Harness) -> bool:
    if harness.reads_agents_md == IN_PLACE_OF_ITS_OWN:
        own = harness.instruction_files
        return not any(tree.has(each + name) for each in ("", folder) for name in own)
    if harness.reads_agents_md == DOWN_TO_START:  # which is where its hooks run
        return not folder or os.path.join(os.getcwd(), "").startswith(tree.path(folder))
    return harness.reads_agents_md == EVERY


def _carries(tree: FileTree, carrier: TextFile, page: TextFile) -> bool:
    """A symlink or a copy carries the page, and so does an import. A Markdown link does not."""
    if page.text.strip() and page.text.strip() in carrier.text:
        return True
    prose = " ".join(carrier.text.split("`")[::2])  # in code, an @ imports nothing
    imports = (word[1:] for word in prose.split() if word[0] == "@" and word.isprintable())
    real = tree.real(page.name)
    return any(tree.real(folder_of(carrier.name) + each) == real for each in imports)
