"""All the options of one build."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from connote.errors import ConnoteError
from connote.keywords import LabellingKeywords, OriginKeyword, ReadingKeywords
from connote.learn.labels.origins import Origin
from connote.learn.method import Method
from connote.learn.methods import METHODS, MethodChoice, MethodKeywords, method_from
from connote.settings import Options, Reading, Setting, Settings, refuse_unknown

OPTION_GROUPS: tuple[type[Options], ...] = (MethodChoice, Settings, *METHODS, Reading)


class BuildKeywords(MethodKeywords, LabellingKeywords, ReadingKeywords, total=False):
    corrections: Any
    teacher: Any
    teacher_posts: int | None
    teacher_labels: str | None


class AllKeywords(BuildKeywords, OriginKeyword, total=False):
    pass


@dataclass(frozen=True)
class Config:
    method: Method
    settings: Settings
    reading: Reading

    def __post_init__(self) -> None:
        for setting in self.settings.items():
            is_for_transfer = setting.name in ("transfer_from", "threshold")
            if is_for_transfer and not setting.is_default and Origin.TRANSFER not in self.label_origins:
                raise ConnoteError(f"{setting.flag} has no effect without --labels transfer")
            if setting.name.startswith("teacher_") and not setting.is_default and self.settings.teacher is None:
                raise ConnoteError(f"{setting.flag} has no effect without --teacher")
        if self.settings.teacher is not None and self.settings.labels not in ("auto", "transfer"):
            raise ConnoteError(f"--teacher has no effect with --labels {self.settings.labels}")
        if self.settings.poles:
            self._refuse_what_knows_only_sentiment()

    def _refuse_what_knows_only_sentiment(self) -> None:
        chosen = {
            f"--method {self.method.name}": not self.method.learns_any_dimension,
            "--labels emoticons": self.settings.labels == "emoticons",
            "--teacher default": isinstance(self.settings.teacher, str) and self.settings.teacher == "default",
        }
        if refused := [option for option, is_chosen in chosen.items() if is_chosen]:
            raise ConnoteError(f"{refused[0]} knows only sentiment, so it can't be used with --poles")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Config":
        refuse_unknown(name for name in keywords if name not in AllKeywords.__annotations__)
        return cls(method_from(keywords), Settings.among(keywords), Reading.among(keywords))

    @property
    def label_origins(self) -> tuple[Origin, ...]:
        """Where a post may get its label, best first."""
        by_teacher = () if self.settings.teacher is None else (Origin.TEACHER,)
        if self.settings.labels == "auto":
            return (Origin.COLUMN, *by_teacher, *self.method.fallback_labels)
        return (
            *by_teacher,
            Origin[self.settings.labels.upper()],
        )

    def learning_options(self) -> list[Setting]:
        """All but the reading options."""
        (choice,) = MethodChoice().items()
        return [choice._replace(value=self.method.name), *self.settings.items(), *self.method.items()]

    def paths(self) -> list[Any]:
        """Of the files that the options may name."""
        return [path for setting in self.learning_options() for path in setting.paths()]

    def described(self) -> dict[str, Any]:
        """For a card."""
        return {setting.name: setting.described() for setting in (*self.learning_options(), *self.reading.items())}
