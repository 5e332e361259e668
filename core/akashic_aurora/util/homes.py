"""The user's own config and data folders, for what belongs to no one project."""

import os


def data(*inside: str) -> str:
    return os.path.join(_base("XDG_DATA_HOME", ".local", "share"), "aurora", *inside)


def config(*inside: str) -> str:
    return os.path.join(_base("XDG_CONFIG_HOME", ".config"), "aurora", *inside)


def _base(variable: str, *usual: str) -> str:
    chosen = os.environ.get(variable, "")
    return chosen if os.path.isabs(chosen) else os.path.join(os.path.expanduser("~"), *usual)
