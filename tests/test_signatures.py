"""What an editor, `help` and the command show of the options must be what the calls take."""

import inspect
import typing

import pytest

import connote
from connote.learn.config import OPTION_GROUPS, AllKeywords
from connote.settings import default_settings

CALLS = [getattr(connote, name) for name in connote.__all__ if name.islower()]
CALLS += [
    getattr(connote.Lexicon, name)
    for name in ("score", "score_to", "score_text", "explain", "correct", "save", "export", "top", "get")
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.__name__)
def test_a_public_call_names_and_documents_every_keyword(call):
    parameters = dict(inspect.signature(call).parameters)
    parameters.pop("self", None)
    assert all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values())
    assert [name for name in parameters if f"    {name}: " not in call.__doc__] == []
    assert ">>>" in call.__doc__


def test_the_keywords_for_editors_are_the_options():
    settings = default_settings(*OPTION_GROUPS)
    assert AllKeywords.__annotations__.keys() == settings.keys()
    for name, setting in settings.items():
        if setting.option.choices:
            annotation = AllKeywords.__annotations__[name]
            literal = typing.get_args(annotation)[0] if setting.default is None else annotation
            assert typing.get_args(literal) == setting.option.choices
