"""What bad input raises, and what doubtful input warns of."""

import sys
import warnings


class ConnoteError(ValueError):
    """Input or settings that can't be used. The message names the cause and the remedy."""


class LanguageWarning(UserWarning):
    """Texts were scored with a lexicon for another language."""


class EntryWarning(UserWarning):
    """Some entries of a word table were left out, or don't score as they were written."""


class DamageWarning(UserWarning):
    """Some records of a dump could not be read. The rest were."""


def warn(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called connote, however deep inside it the cause was found."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("connote."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
