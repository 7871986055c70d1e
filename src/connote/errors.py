"""What bad input raises, and what doubtful input warns of."""


class ConnoteError(ValueError):
    """Input or settings that can't be used. The message names the cause and the remedy."""


class LanguageWarning(UserWarning):
    """Texts were scored with a lexicon for another language."""


class EntryWarning(UserWarning):
    """Some entries of a word table were left out, or don't score as they were written."""


class DamageWarning(UserWarning):
    """Some records of a dump could not be read. The rest were."""
