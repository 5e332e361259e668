"""The word that a user types finds the code."""

import pkgutil

from akashic_aurora import verbs
from akashic_aurora.verbs.base.table import FOLDERS, VERBS


def test_each_file_or_folder_in_verbs_is_named_for_a_word_of_the_command_line():
    found = {each.name.rstrip("_"): each.ispkg for each in pkgutil.iter_modules(verbs.__path__)}
    words = {name.split()[0].replace("-", "_") for name in VERBS}
    assert found == {word: word in FOLDERS for word in words} | {"base": True}


def test_each_verb_is_defined_in_the_file_that_its_name_gives():
    elsewhere = [name for name, verb in VERBS.items() if verb.function.__module__ != verb.module]
    assert elsewhere == []
