"""Verbs that lay out a workspace, read it and check it."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Annotated

from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import clean, count
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.workspace import scaffolding
from akashic_aurora.workspace.findings import ERROR, Finding
from akashic_aurora.workspace.pages import Tree, is_orient, overlay_of
from akashic_aurora.workspace.rules import rules_in


@dataclass
class Scaffolded(Result):
    created: list[str]
    kept: list[str]

    def text(self) -> str:
        kept = [f"Kept {count(len(self.kept), 'file')} as found."] * bool(self.kept)
        return "\n".join([*(f"Created {name}" for name in self.created), *kept])


def init(
    context: Context, *, example: Annotated[bool, "Add a worked example, allotment/."] = False
) -> Scaffolded:
    """Start a workspace: AGENT.md, me/profile.md and me/todo.md. No file is ever overwritten."""
    return Scaffolded(**vars(scaffolding.init(Tree(context.project.root), example=example)))


def add_project(context: Context, name: Annotated[str, "The project's folder."]) -> Scaffolded:
    """Add a project, with its orient file, spec, plan and procedures, or restore missing ones."""
    return Scaffolded(**vars(scaffolding.add_project(Tree(context.project.root), name)))


def add_app(context: Context, path: Annotated[str, "PROJECT/APP."]) -> Scaffolded:
    """Add an app to a project: a folder with an orient file, a state file and a procedure."""
    return Scaffolded(**vars(scaffolding.add_app(Tree(context.project.root), path)))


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
    tree = Tree(context.project.root)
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


@dataclass
class Linted(Result):
    errors: int
    warnings: int
    findings: list[Finding]

    def text(self) -> str:
        lines = (
            f"{each.path}{f':{each.line}' * bool(each.line)}: {each.severity}: {each.message}"
            f" [{each.rule}]\n  {each.remedy}"
            for each in self.findings
        )
        return clean("\n".join(lines)) or "The workspace is in order."

    def failure(self) -> str:
        return f"{count(self.errors, 'error')}: each has its remedy below it" * bool(self.errors)


def lint(context: Context) -> Linted:
    """Check the layout, routes, rules and length of the workspace. It exits 1 on an error."""
    from akashic_aurora.workspace.lint import check  # its parsers are slow to load

    findings = [
        replace(each, message=mask(each.message), remedy=mask(each.remedy))
        for each in check(Tree(context.project.root))
    ]
    errors = sum(each.severity == ERROR for each in findings)
    return Linted(errors, len(findings) - errors, findings)


def name_in(context: Context, path: str) -> str:
    """A path from the working folder, or failing that from the root, as the workspace names it."""
    tree = Tree(context.project.root)
    if not path.isprintable():
        raise UsageError(f"{path!r} is not a path: give a file or folder of the project")
    here = os.path.abspath(path)
    is_local = context.for_person and os.path.exists(here) and tree.real(here) is not None
    if (name := tree.real(here if is_local else path)) is None:
        raise UsageError(f"{path} is outside the project: give a path inside {tree.root}")
    return name
