"""Fine-tune a transformer on a CPU, as a teacher whose labels train the small bundled models."""

import random
from collections.abc import Callable, Iterator, Sequence

import torch
from rich.progress import track

BASE = "FacebookAI/roberta-base"
Loss = Callable[[torch.Tensor, list[int]], torch.Tensor]  # of a batch's logits and its rows


def by_length(ids: Sequence[Sequence[int]], size: int) -> list[list[int]]:
    """Batches of rows of like length, so that little time goes on padding."""
    order = sorted(range(len(ids)), key=lambda row: len(ids[row]))
    return [order[start : start + size] for start in range(0, len(order), size)]


def padded(rows: Sequence[Sequence[int]], fill: int) -> torch.Tensor:
    # Few distinct widths keep the matrix library's kernel cache small.
    width = -(-max(map(len, rows)) // 4) * 4
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows])


def _logits(model, ids: Sequence[Sequence[int]], batch: list[int]) -> torch.Tensor:
    inputs = padded([ids[row] for row in batch], model.config.pad_token_id)
    return model(input_ids=inputs, attention_mask=inputs != model.config.pad_token_id).logits.float()


def fine_tune(model, ids, loss: Loss, *, epochs: int, batch_size: int, rate: float, frozen_layers: int) -> None:
    torch.manual_seed(0)
    for module in (model.roberta.embeddings, *model.roberta.encoder.layer[:frozen_layers]):
        module.requires_grad_(False)
    steps = by_length(ids, batch_size) * epochs
    random.Random(0).shuffle(steps)
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=len(steps), pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    model.train()
    for batch in track(steps, "fine-tuning"):
        with torch.autocast("cpu", torch.bfloat16):
            logits = _logits(model, ids, batch)
        loss(logits, batch).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def predict(
    model, ids: Sequence[Sequence[int]], *, as_probabilities: bool = True
) -> Iterator[tuple[int, torch.Tensor]]:
    """Each row's number and class probabilities, or else its logits, in no particular order."""
    model.eval().to(torch.bfloat16)
    with torch.inference_mode():
        for batch in by_length(ids, 48):
            logits = _logits(model, ids, batch)
            yield from zip(batch, logits.softmax(-1) if as_probabilities else logits, strict=True)
