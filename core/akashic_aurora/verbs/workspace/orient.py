"""The `aurora workspace orient` verb."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Annotated

from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.text import clean
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.workspace.paths import name_in
from akashic_aurora.workspace.file_tree import FileTree, is_orient, overlay_of
from akashic_aurora.workspace.rules import rules_in


@dataclass
class Chain(Result):
    """`files` have a `path` and a `text`, and `rules` a `kind`, a `glob` and a `source`."""

    files: list[dict[str, str]]
    rules: list[dict[str, str]]

    def text(self) -> str:
        pages = (f"==> {each['path']} <==\n{each['text'].strip()}" for each in self.files)
        return "\n\n".join(pages) or "No orient file lies on the way there."


def orient(context: Context, path: Annotated[str, "A file or folder."] = ".") -> Chain:
    """Print the orient files from the root down to a path, each with its overlay."""
    tree = FileTree(context.project.root)
    name = name_in(context, path)
    if not os.path.exists(tree.path(name)):
        raise AuroraError(f"{path} is not there: `aurora workspace status` lists the projects")
    chain = {each: tree.with_overlay(each) for each in tree.chain([name] if name else [])}
    pages = [page for each in chain.values() for page in each]
    if name not in chain and (overlay := tree.page(overlay_of(name))):
        pages.append(overlay)
    for page in pages:
        for line, problem in page.problems:
            context.warn(f"{page.name}, line {line}: {problem}")
    return Chain(
        [{"path": page.name, "text": mask(clean(page.text))} for page in pages if page.text],
        [vars(rule) for each in filter(is_orient, chain) for rule in rules_in(chain[each])],
    )
