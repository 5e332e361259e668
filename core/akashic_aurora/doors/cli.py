"""The command line, made from the verb table."""

import errno
import gc
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import partial
from io import TextIOWrapper
from typing import Annotated, Any

import typer

from akashic_aurora import __version__
from akashic_aurora.doors.error_messages import explain, safe
from akashic_aurora.doors.help_screen import ABOUT, overview
from akashic_aurora.store.project import Project, locate
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import clean
from akashic_aurora.verbs.base.context import Context, Result, Web
from akashic_aurora.verbs.base.table import GROUPS, VERBS, Parameter, Verb

JSON = Parameter("json", bool, "Print the result as JSON.", False, positional=False)


def main() -> None:
    gc.set_threshold(200_000)  # the default spends a quarter of a large import on finding no cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """The error boundary: 0 for success, 1 for a refusal or failure, 2 for wrong usage."""
    if arguments in ([], ["--help"], ["-h"]):
        if not os.environ.get("_AURORA_COMPLETE"):
            print(overview())
            return 0
        arguments = ["--help"]
    if f"{arguments[0]} list" in VERBS and arguments[1:] in ([], ["--json"]):
        arguments = [arguments[0], "list", *arguments[1:]]
    # Only the verb that was named is loaded, which keeps start-up flat as verbs are added.
    named = [verb for verb in VERBS.values() if verb.name.split()[0] == arguments[0]]
    try:
        if not (named or arguments[0].startswith("-")):
            raise UsageError(_unknown(arguments[0]))
        command = typer.main.get_command(build(named or VERBS.values(), arguments))
        status = command.main(arguments, "aurora", standalone_mode=False, windows_expand_args=False)
    except typer.TyperException as error:
        depth = 2 if " ".join(arguments[:2]) in VERBS else 1 if named else 0
        hint = " ".join(["aurora", *arguments[:depth], "--help"])
        _say(f"{error.format_message().rstrip('.')} (see `{hint}`)")
        return error.exit_code
    except Exception as error:
        if os.environ.get("AURORA_DEBUG"):
            raise
        _say(explain(error))
        return 2 if isinstance(error, UsageError) else 1
    return status if isinstance(status, int) else 0


def build(verbs: Iterable[Verb], words: list[str]) -> typer.Typer:
    app = typer.Typer(help=ABOUT, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback()(_root)
    groups: dict[str, typer.Typer] = {}
    for verb in verbs:
        group, _, name = verb.name.rpartition(" ")
        if group and group not in groups:
            groups[group] = typer.Typer(help=GROUPS[group])
            app.add_typer(groups[group], name=group, rich_help_panel=verb.group)
        groups.get(group, app).command(
            name,
            help=verb.help,
            epilog=f"Example: aurora {verb.example}",
            rich_help_panel=verb.group,
            context_settings={"allow_interspersed_args": not verb.wraps},
        )(_command(verb, words))
    return app


def _unknown(word: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(
        word, {"--help", "--version", *(name.split()[0] for name in VERBS)}, 1
    )
    hint = f"Did you mean {close[0]!r}?" if close else "`aurora --help` lists them"
    return f"there is no verb {word!r}. {hint}"


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"aurora {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


def _command(verb: Verb, words: list[str]) -> Callable[..., None]:
    def command(**given: Any) -> None:
        as_json = given.pop("json")
        if agent := given.pop("agent_option", ""):
            given["agent"] = agent
        context = Context(
            locate(os.getcwd()),
            _warn,
            for_person=True,
            as_json=as_json,
            serve=partial(_serve, as_json=as_json),
            web=_web,
            words=words,
        )
        with closing(context), context.until_printed:
            arguments = given if verb.wraps else {name: _repaired(v) for name, v in given.items()}
            with _sandbox_advice(verb, context.project):
                result = verb.function(context, **arguments)
            is_data = as_json and type(result) is not Result  # a server has printed its own
            if output := json.dumps(asdict(result)) if is_data else clean(result.text()):
                print(output, flush=True)
        if failure := result.failure():
            raise AuroraError(failure)
        if status := result.exit_status():
            raise typer.Exit(status)

    declared = [_declare(each, each.name, each.spelling) for each in (*verb.parameters, JSON)]
    for each in verb.parameters:
        if each.name == "agent" and each.positional:
            declared.insert(-1, _declare(each, "agent_option", "--agent"))
    command.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in declared}
    return command


@contextmanager
def _sandbox_advice(verb: Verb, project: Project) -> Iterator[None]:
    """Codex's shell may not write to `.git`, where the store is, but its MCP servers may."""
    try:
        yield
    except OSError as error:
        barred = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
        if verb.operator or not (barred and str(error.filename).startswith(project.store)):
            raise
        tool = f"`{verb.tool}`" if verb.listed else f"`run` with the verb `{verb.tool}`"
        raise AuroraError(
            f"the store {project.store} is read-only here, as it is in a sandbox:"
            f" call Aurora's MCP tool {tool} instead, or run `aurora doctor`"
        ) from None


def _declare(parameter: Parameter, name: str, spelling: str) -> inspect.Parameter:
    shown = bool(parameter.default) and not parameter.required
    if spelling.startswith("--"):
        value = "" if parameter.type is bool else None  # `<bool>` would ask for one
        info = typer.Option(spelling, help=parameter.help, show_default=shown, metavar=value)
    else:
        info = typer.Argument(help=parameter.help, show_default=shown)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=parameter.default,
        annotation=Annotated[parameter.type, info],
    )


def _repaired(value: Any) -> Any:
    """Text as it was typed, where a locale that is not UTF-8 left its bytes undecoded."""
    if isinstance(value, list):
        return [*map(_repaired, value)]
    if isinstance(value, str):
        return value.encode(errors="surrogateescape").decode(errors="replace")
    return value


def _serve(project: Project, every_verb: bool, *, as_json: bool) -> None:
    from akashic_aurora.doors.mcp_stdio import Wire
    from akashic_aurora.doors.resident import Resident

    # It shows that it is up before the protocol library loads, which takes seconds.
    with closing(Resident(project)) as resident:
        from akashic_aurora.doors.mcp import serve

        serve(project, every_verb, Wire(resident), as_json=as_json)


def _web() -> Web:
    from akashic_aurora.doors import web

    return web


def _warn(message: str) -> None:
    _say(f"warning: {message}")


def _say(message: str) -> None:
    print(f"aurora: {safe(message)}", file=sys.stderr)
