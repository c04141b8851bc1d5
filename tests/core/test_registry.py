"""The registry is complete and lazy, and modules have no import cycle."""

import graphlib
import pkgutil
import subprocess
import sys
from importlib import import_module

import grimp
import pytest

import vectutor.features
from vectutor.core.command import Command
from vectutor.features.catalog import REGISTRY

LOOKUP_SCRIPT = """
import sys
from vectutor.__main__ import main
try:
    main()
finally:
    print(*sys.modules)
"""


def list_defined_commands():
    modules = pkgutil.walk_packages(vectutor.features.__path__, "vectutor.features.")
    return [
        value
        for module in modules
        for value in vars(import_module(module.name)).values()
        if isinstance(value, Command)
    ]


def test_every_defined_command_is_registered():
    commands = list_defined_commands()
    assert commands
    for command in commands:
        assert REGISTRY.commands.get(command.name) is command, command.name
        assert REGISTRY.find_command(command.name.split()) is command, command.name


def test_feature_tables_list_first_word_of_every_visible_command():
    # `find_command` imports every module for an unlisted word, which would hide an omission.
    assert REGISTRY._first_words
    for module, first_words in REGISTRY._first_words.items():
        values = vars(import_module(module)).values()
        commands = [value for value in values if isinstance(value, Command)]
        visible_words = {command.name.split()[0] for command in commands if not command.hidden}
        all_words = {command.name.split()[0] for command in commands}
        assert visible_words <= set(first_words) <= all_words, module


@pytest.mark.usefixtures("settings")
def test_one_shot_lookup_imports_no_other_feature_commands():
    arguments = [sys.executable, "-c", LOOKUP_SCRIPT, "similar", "dog"]
    process = subprocess.run(arguments, capture_output=True, encoding="utf-8", check=True)
    modules = process.stdout.splitlines()[-1].split()
    features = {
        module.split(".")[2]
        for module in modules
        if module.startswith("vectutor.features.") and "commands" in module.split(".")
    }
    assert features == {"words"}


def test_modules_have_no_import_cycle():
    graph = grimp.build_graph(
        "vectutor", "vectutor_cogs", exclude_type_checking_imports=True, cache_dir=None
    )
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    sorted_modules = list(graphlib.TopologicalSorter(imports).static_order())  # raises CycleError
    assert "vectutor.core.runner" in sorted_modules
