"""Stored events, checked against the payloads that are declared for their kinds."""

from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from akashic_aurora.store import kinds

PAYLOADS = {get_args(kind)[0]: payload for kind, payload in map(get_args, get_args(kinds.Declared))}


def misfits(records):
    return [each for each in records if not fits(each["data"], PAYLOADS[each["kind"]])]


def fits(value, hint):
    origin, arguments = get_origin(hint), get_args(hint)
    if is_typeddict(hint):
        fields = get_type_hints(hint)
        is_named = isinstance(value, dict) and hint.__required_keys__ <= {*value} <= {*fields}
        return is_named and all(fits(item, fields[name]) for name, item in value.items())
    if origin is UnionType:
        return any(fits(value, each) for each in arguments)
    if origin is list:
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    if origin is tuple:
        is_as_long = isinstance(value, list) and len(value) == len(arguments)
        return is_as_long and all(map(fits, value, arguments))
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, arguments[1]) for item in value.values())
    return hint is Any or type(value) is hint or (hint is float and type(value) is int)
