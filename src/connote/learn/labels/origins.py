"""Where a post's label can come from."""

from enum import IntEnum


class Origin(IntEnum):
    NONE = 0
    COLUMN = 1  # the user's own
    EMOTICONS = 2
    TRANSFER = 3  # the starting lexicon's, or a model's of another corpus
    SEED_WORDS = 4  # the majority of the polar ones in the post
    TEACHER = 5

    @property
    def title(self) -> str:
        """As cards and summaries name it."""
        return self.name.lower().replace("_", " ")


TEACHING = (Origin.COLUMN, Origin.TEACHER, Origin.EMOTICONS)  # those that owe nothing to a lexicon, best first
