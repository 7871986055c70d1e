"""Teachers from Hugging Face: any text classifier, and the default one. Only this module needs PyTorch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl
import torch
import transformers
from scipy.special import log_expit, softmax

from connote.errors import ConnoteError
from connote.learn.teacher.head import ENCODER, ENCODER_LAYERS, Head
from connote.runtime.kernels import Array
from connote.text.markup import clean

WINDOW, MOST_WINDOWS = 128, 8  # pieces of words; a longer text is read a window at a time, and its end left out
LONGEST_TEXT = 8 * WINDOW * MOST_WINDOWS  # letters, which is more than those windows hold
BATCH = 32  # windows
PADDED_TO = 4  # few distinct widths keep the matrix library's kernel cache small


def plain(texts: list[str]) -> list[str]:
    """As such models saw their posts in training: without links and leading mentions, and with no user's name."""
    column = clean(pl.Series(texts, dtype=pl.String).str.head(LONGEST_TEXT))
    column = column.str.replace_all(r"https?://\S+|^(RT )?(@\w+:? )+", "").str.replace_all(r"@\w+", "@user")
    return column.str.replace_all(r"\s+", " ").str.strip_chars().to_list()


def _number_type(device: torch.device) -> torch.dtype:
    """bfloat16 is three times as fast on a processor that has it, and far slower on others."""
    has_bfloat16 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if has_bfloat16 else torch.float32


@contextmanager
def _quiet() -> Iterator[None]:
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


class _Transformer:
    def __init__(self, name: str, kind: Any) -> None:
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        options: dict[str, Any] = {"trust_remote_code": False}
        try:
            with _quiet():
                model, self.loading = kind.from_pretrained(
                    name, dtype=_number_type(self.device), output_loading_info=True, **options
                )
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise ConnoteError(f"the teacher {name} could not be loaded: {cause}") from error
        self.model = model.to(self.device).eval()

    def averaged(self, texts: list[str], of_batch: Callable[[Any], torch.Tensor]) -> Array:
        """A row for each text: the mean of its windows' rows, by their lengths."""
        window = min(WINDOW, self.tokenizer.model_max_length)
        cut = self.tokenizer(plain(texts), truncation=True, max_length=window, return_overflowing_tokens=True)
        owners, ids = np.array(cut["overflow_to_sample_mapping"]), cut["input_ids"]
        lengths = np.array([len(window) for window in ids])
        read = np.flatnonzero(np.arange(len(owners)) - np.searchsorted(owners, owners) < MOST_WINDOWS)
        read = read[np.argsort(lengths[read], kind="stable")]  # so that little time goes on padding

        rows = []
        with torch.inference_mode(), _quiet():
            for start in range(0, len(read), BATCH):
                batch = {"input_ids": [ids[k] for k in read[start : start + BATCH]]}
                inputs = self.tokenizer.pad(batch, pad_to_multiple_of=PADDED_TO, return_tensors="pt")
                rows.append(of_batch(inputs.to(self.device)).float().cpu().numpy())
        totals = np.zeros((len(texts), rows[0].shape[1]), np.float32)
        np.add.at(totals, owners[read], np.concatenate(rows) * lengths[read, None])
        return totals / np.bincount(owners[read], lengths[read])[:, None].astype(np.float32)


class Classifier(_Transformer):
    """A text classifier, by its name on the hub or its folder."""

    def __init__(self, name: str) -> None:
        super().__init__(name, transformers.AutoModelForSequenceClassification)
        if self.loading["missing_keys"]:
            raise ConnoteError(f"{name} is not a trained text classifier; name one that is, or use --teacher default")

    def __call__(self, texts: list[str]) -> Any:
        logits = self.averaged(texts, lambda inputs: self.model(**inputs).logits)
        if logits.shape[1] == 1:  # it predicts a rating
            return logits[:, 0]
        names = [self.model.config.id2label[k] for k in range(logits.shape[1])]
        if self.model.config.problem_type == "multi_label_classification":
            logits = log_expit(logits)  # each label has odds of its own
        return [dict(zip(names, row, strict=True)) for row in softmax(logits, axis=1).tolist()]


class Encoder(_Transformer):
    """The default teacher's. A text's vector is the mean of its tokens', in each of some layers."""

    def __init__(self) -> None:
        super().__init__(ENCODER, transformers.AutoModel)

    def _vectors(self, inputs: Any) -> torch.Tensor:
        layers = self.model(**inputs, output_hidden_states=True).hidden_states
        mask = inputs["attention_mask"][..., None]
        return torch.cat([(layers[layer].float() * mask).sum(1) / mask.sum(1) for layer in ENCODER_LAYERS], 1)

    def __call__(self, texts: list[str]) -> Array:
        return self.averaged(texts, self._vectors)


class DefaultTeacher:
    def __init__(self) -> None:
        self.encoder, self.head = Encoder(), Head.bundled()

    def __call__(self, texts: list[str]) -> Array:
        return self.head.probabilities(self.encoder(texts))
