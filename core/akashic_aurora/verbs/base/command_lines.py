"""Checking a command line when it is stored, so that a slip does not wait for the night."""

from __future__ import annotations

import argparse
import shlex
from typing import Any, NoReturn, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.text import clean, first
from akashic_aurora.verbs.base.table import VERBS, Parameter, Verb

MAX_LINE = 8_000


def stored(words: list[str]) -> str:
    """The words as one line. A secret is refused, since masking it would break the command."""
    line = shlex.join(words)
    if any(mask(text) != text for text in (line, *words)):
        raise UsageError(
            "the command seems to hold a secret, and none is stored:"
            " put it in the autopilot's environment instead"
        )
    if len(line) > MAX_LINE or clean(line) != line:
        raise UsageError(f"the command must be printable, and at most {MAX_LINE:,} characters")
    return line


class VerbLine:
    """A verb with arguments that it takes. `given` has them by the names of its parameters."""

    def __init__(self, words: list[str]) -> None:
        self.words = words[1:] if words[:1] == ["aurora"] else [*words]
        if "--" in self.words:
            raise UsageError("the command cannot hold a second `--`: leave it out")
        self.verb = _named(self.words)
        self.given = _parse(self.verb, self.words[len(self.verb.name.split()) :])


def _named(words: list[str]) -> Verb:
    if verb := VERBS.get(" ".join(words[:2])) or VERBS.get(first(words)):
        return verb
    raise UsageError(
        f"`{' '.join(words[:2])}` is not a verb of Aurora's: `aurora discover` lists them"
    )


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog} would not run: {message} (see `aurora {self.prog} --help`)")


def _parse(verb: Verb, words: list[str]) -> dict[str, Any]:
    parser = _Parser(verb.name, add_help=False, allow_abbrev=False)
    parser.add_argument("--json", action="store_true")
    for each in verb.parameters:
        is_list = any(get_origin(kind) is list for kind in (each.type, *get_args(each.type)))
        if each.positional:
            many, one = ("+", None) if each.required else ("*", "?")
            nargs = many if is_list else one
            parser.add_argument(each.name, nargs=nargs, default=argparse.SUPPRESS)
        if not each.positional or each.name == "agent":
            parser.add_argument(
                "--agent" if each.positional else each.spelling,
                action="store_true" if each.type is bool else "append" if is_list else "store",
                dest=each.name,
                required=each.required and not each.positional,
                default=argparse.SUPPRESS,
            )
    given = vars(parser.parse_args(words))
    return {e.name: _typed(parser, e, given[e.name]) for e in verb.parameters if e.name in given}


def _typed(parser: _Parser, parameter: Parameter, value: object) -> Any:
    try:
        return TypeAdapter(parameter.type).validate_python(value)
    except ValidationError as error:
        parser.error(f"{parameter.spelling}: {error.errors()[0]['msg']}")
