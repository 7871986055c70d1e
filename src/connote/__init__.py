"""Learn a sentiment lexicon from your own posts, and score text with it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from connote.errors import ConnoteError, DamageWarning, EntryWarning, LanguageWarning
from connote.runtime import forks  # noqa: F401  (it must see every fork, also one before the first call)

if TYPE_CHECKING:
    from connote.api.building import build, update
    from connote.api.evaluating import drift, evaluate_posts, evaluate_words
    from connote.api.findings import compare, measure, targets
    from connote.api.loading import load, read, tag
    from connote.api.reviewing import review
    from connote.api.sampling import sample
    from connote.lexicon.lexicon import Lexicon
    from connote.lexicon.sets import LexiconSet

__all__ = [
    "ConnoteError",
    "DamageWarning",
    "EntryWarning",
    "LanguageWarning",
    "Lexicon",
    "LexiconSet",
    "build",
    "compare",
    "drift",
    "evaluate_posts",
    "evaluate_words",
    "load",
    "measure",
    "read",
    "review",
    "sample",
    "tag",
    "targets",
    "update",
]
# Imported on first use, so that `connote --help` starts at once and scoring never loads what building needs.
_MODULES = {
    "api.building": ("build", "update"),
    "api.evaluating": ("drift", "evaluate_posts", "evaluate_words"),
    "api.findings": ("compare", "measure", "targets"),
    "api.loading": ("load", "read", "tag"),
    "api.reviewing": ("review",),
    "api.sampling": ("sample",),
    "lexicon.lexicon": ("Lexicon",),
    "lexicon.sets": ("LexiconSet",),
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("connote")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"connote.{module}"), name)
    raise AttributeError(f"module 'connote' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
