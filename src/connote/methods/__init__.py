"""Recipes that turn evidence and seeds into a lexicon. Each is a module with `learn(materials)`."""

from importlib import import_module
from types import ModuleType


def method_named(name: str) -> ModuleType:
    return import_module(f"connote.methods.{name.replace('-', '_')}")
