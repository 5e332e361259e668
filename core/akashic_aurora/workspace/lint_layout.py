"""The lint's checks of where files are."""

from __future__ import annotations

from collections.abc import Iterator

from akashic_aurora.workspace.file_tree import (
    CONTRACT,
    PLAN,
    SPEC,
    STATE,
    FileTree,
    base_name,
    folder_of,
    is_procedure,
    managed,
)
from akashic_aurora.workspace.findings import WARNING, LintFinding
from akashic_aurora.workspace.layout import APP, PROJECT, REQUIRED, ROOT, Layout
from akashic_aurora.workspace.precheck import ORIENT

_RESTORES = {ROOT: "init", PROJECT: "add-project", APP: "add-app"}


def missing(tree: FileTree, layout: Layout) -> Iterator[LintFinding]:
    contracts = {layout.reference_folder(name) for name in layout.files} - {""}
    for scope, kind in layout.scopes.items():
        restore = f"run `{f'aurora workspace {_RESTORES[kind]} {scope[:-1]}'.strip()}`"
        wanted = [scope + name for name in REQUIRED[kind]]
        wanted += [each + CONTRACT for each in contracts if layout.scope_of(each) == scope]
        for name in wanted:
            base, beside = base_name(name), layout.inside[folder_of(name)]
            if base in beside and tree.has(name):
                continue
            rule = {ORIENT: "missing-orient", CONTRACT: "missing-contract"}.get(
                base, "missing-file"
            )
            alike = [each for each in beside - {base} if each.lower() in _misspellings(base)]
            remedy = "say in it what belongs in the folder" if base == CONTRACT else restore
            remedy = f"rename {alike[0]} to {base}" if alike else remedy
            yield LintFinding(
                name, 0, rule, f"this {'folder' if base == CONTRACT else kind} needs it", remedy
            )
        if kind == APP and not any(map(is_procedure, layout.inside[scope])):
            yield LintFinding(
                f"{scope}run-update.md", 0, "missing-file", "an app needs a procedure", restore
            )


def misplaced(tree: FileTree, layout: Layout) -> Iterator[LintFinding]:
    for name in layout.files:
        base, scope = base_name(managed(name)), layout.scope_of(name)
        kind = layout.scopes.get(folder_of(name))
        if is_procedure(name) and (reference := layout.reference_folder(name)):
            message = f"{reference} is for material, not for procedures"
            yield LintFinding(name, 0, "procedure-in-reference", message, f"move it to {scope}")
        elif base in (SPEC, PLAN) and kind in (ROOT, APP):
            remedy = "merge it into the project's" if kind == APP else "move it into a project"
            yield LintFinding(name, 0, "misplaced", f"only a project has a {base}", remedy)
        elif base == STATE and kind == PROJECT:
            remedy = f"move it into an app, or merge it into {SPEC}"
            yield LintFinding(name, 0, "misplaced", "only an app has a state file", remedy)
        elif base == "profile.md" and kind in (PROJECT, APP):
            message, remedy = "the owner has one profile", "merge it into me/profile.md"
            yield LintFinding(name, 0, "misplaced", message, remedy)
        elif base == ORIENT and scope and not kind:
            message = "it is in neither a project nor an app"
            yield LintFinding(name, 0, "misplaced", message, f"merge it into {scope}{ORIENT}")
        elif _is_orphan(tree, layout, name):
            message = f"it overlays {base}, which is not here"
            yield LintFinding(name, 0, "misplaced", message, f"move it beside {base}", WARNING)


def _is_orphan(tree: FileTree, layout: Layout, name: str) -> bool:
    is_overlay = name != managed(name) and not layout.reference_folder(name)
    return is_overlay and layout.is_ours(name) and not tree.has(managed(name))


def _misspellings(name: str) -> tuple[str, ...]:
    return name.lower(), f"{name.lower()}.txt", name.lower().replace(".md", ".markdown")
