"""The one exception that bad input raises."""


class ConnoteError(ValueError):
    """Input or settings that can't be used. The message names the cause and the remedy."""
