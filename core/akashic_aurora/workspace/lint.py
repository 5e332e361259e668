"""Holding a workspace to its layout, and its pages to being short, readable and said once."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rapidfuzz import fuzz, process
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from akashic_aurora.util.text import gist
from akashic_aurora.workspace import lint_layout, lint_routes
from akashic_aurora.workspace.file_tree import (
    CONTRACT,
    PROFILE,
    REPORTS,
    SPEC,
    FileTree,
    TextFile,
    base_name,
    folder_of,
    is_orient,
    is_procedure,
    managed,
)
from akashic_aurora.workspace.findings import WARNING, LintFinding
from akashic_aurora.workspace.front_matter import APPEND_ONLY, KEYS, READ_ONLY, key_of
from akashic_aurora.workspace.layout import PROJECT, SECTIONS, Layout
from akashic_aurora.workspace.markdown import Document
from akashic_aurora.workspace.precheck import ORIENT

MAX_ORIENT_LINES = 80
# A spec should stay near 500 words.
MAX_SPEC_WORDS = 650
# Shorter statements are labels, which any two pages may share.
MIN_WORDS = 6
ALIKE = 94
MISSPELT = 80


def check(tree: FileTree) -> list[LintFinding]:
    """Of a repository with no workspace, only the orient files are read."""
    layout, found = Layout(tree), []
    is_laid_out = tree.is_workspace or tree.has(PROFILE) or not any(map(is_orient, layout.files))
    if is_laid_out:
        found += [*lint_layout.missing(tree, layout), *lint_layout.misplaced(tree, layout)]
    names = (
        name for name in layout.files if is_orient(name) or (is_laid_out and _is_page(layout, name))
    )
    documents = {page: Document(page) for page in filter(None, map(tree.page, names))}
    for page, document in documents.items():
        found += _readable(page)
        found += _shape(layout, page, document)
        found += lint_routes.routes(tree, layout, page, document)
    return sorted({*found, *_duplicates(documents)})


def _is_page(layout: Layout, name: str) -> bool:
    """Sources are other people's writing, and are not held to anything."""
    folder = layout.reference_folder(name)
    is_source = folder and not folder.endswith(f"/{REPORTS}/") and name != folder + CONTRACT
    return name.endswith(".md") and layout.is_ours(name) and not is_source


def _readable(page: TextFile) -> Iterator[LintFinding]:
    for line, problem in page.problems:
        cause, _, remedy = problem.partition(": ")
        rule = "unreadable" if problem == page.fault else "front-matter"
        yield LintFinding(page.name, line, rule, cause, remedy)
    has_rules = {READ_ONLY, APPEND_ONLY}.intersection(page.front.lists)
    if has_rules and not is_orient(page.name) and base_name(page.name).lower() != ORIENT.lower():
        message = "rules hold only in an orient file"
        yield LintFinding(
            page.name, 1, "front-matter", message, "move them to the folder's AGENT.md"
        )
    if page.front.source.strip() and not page.front.problems:
        yield from _against_yaml(page)


def _against_yaml(page: TextFile) -> Iterator[LintFinding]:
    """The hook's reading must be the one that any other tool would give."""
    try:
        fields = YAML(typ="base", pure=True).load(page.front.source)
    except (YAMLError, RecursionError, TypeError) as error:
        if page.front.lists:
            reading = "; ".join(f"{key} {', '.join(v)}" for key, v in page.front.lists.items())
            message = f"it is not valid YAML ({getattr(error, 'problem', error)})"
            remedy = f"put paths in quotes, and indent with spaces. Aurora reads it as: {reading}"
            yield LintFinding(page.name, 1, "front-matter", message, remedy, WARNING)
        return
    for name, value in fields.items() if isinstance(fields, dict) else ():
        if key := key_of(str(name)):
            meant = [
                each
                for each in (value if isinstance(value, list) else [value])
                if each not in ("", "~", "null", ".", "./", "/")
            ]
            if any(each not in page.front.lists.get(key, ()) for each in meant):
                message = f"Aurora reads `{key}` otherwise than YAML does"
                yield LintFinding(page.name, 1, "front-matter", message, "write it as [one, two]")
        elif near := process.extractOne(
            str(name).lower(), KEYS, scorer=fuzz.ratio, score_cutoff=MISSPELT
        ):
            yield LintFinding(
                page.name, 1, "front-matter", f"`{name}` is no rule", f"write `{near[0]}`"
            )


def _shape(layout: Layout, page: TextFile, document: Document) -> Iterator[LintFinding]:
    name, base = page.name, base_name(page.name)
    if is_orient(name) and (lines := len(page.body.strip().splitlines())) > MAX_ORIENT_LINES:
        message = f"it has {lines} lines, and every agent that enters is given them all"
        remedy = f"keep about {MAX_ORIENT_LINES}, and move the steps into a run-NAME.md"
        yield LintFinding(name, 0, "oversized", message, remedy, WARNING)
    if layout.scopes.get(folder_of(name)) != PROJECT or not page.text.strip():
        return
    if base == SPEC and (words := len(page.body.split())) > MAX_SPEC_WORDS:
        remedy = "keep about 500, and move the detail into a report"
        yield LintFinding(name, 0, "oversized", f"it has {words} words", remedy, WARNING)
    headings = " ".join(document.headings).lower()
    if absent := [each for each in SECTIONS.get(base, ()) if each.lower() not in headings]:
        message = f"it has no heading for {', '.join(absent)}"
        yield LintFinding(name, 0, "missing-section", message, "add each as `## Name`", WARNING)


def _duplicates(documents: dict[TextFile, Document]) -> Iterator[LintFinding]:
    """An instruction that an agent has already been given, by an orient file above or beside it."""
    said = {
        page.name: [
            (line, text) for line, text in document.statements if len(text.split()) >= MIN_WORDS
        ]
        for page, document in documents.items()
        if is_orient(page.name) or is_procedure(page.name)
    }
    for name, statements in said.items():
        above = [each for each in said if is_orient(each) and _comes_before(each, name)]
        earlier = {(each, line): _bare(text) for each in above for line, text in said[each]}
        for line, text in statements:
            if same := process.extractOne(
                _bare(text), earlier, scorer=fuzz.ratio, score_cutoff=ALIKE
            ):
                source, at = same[2]
                message = f'{source}, line {at}, already says "{gist(text, 60)}"'
                yield LintFinding(name, line, "duplicate", message, "keep it in one place", WARNING)


def _comes_before(orient: str, name: str) -> bool:
    if folder_of(orient) != folder_of(name):
        return name.startswith(folder_of(orient))
    return is_procedure(name) or (orient != name and orient == managed(name))


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))
